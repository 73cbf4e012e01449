//! What the tracker reports.

use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Point, Rect};

/// What an object's shape suggests that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Neither of the others, or not yet wholly in view.
    Unknown,
    /// Much taller than wide.
    Pedestrian,
    /// About as wide as tall, or wider.
    Vehicle,
}

impl Kind {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Pedestrian => "pedestrian",
            Self::Vehicle => "vehicle",
        }
    }
}

/// How a track's box was found in the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TrackState {
    /// From blobs of its own.
    #[default]
    Visible,
    /// Within a blob that it shares with other tracks.
    Merged,
    /// By prediction alone.
    Hidden,
    /// It has stopped for so long that it is a static object.
    Resting,
}

persist!(
    enum TrackState {
        Visible,
        Merged,
        Hidden,
        Resting,
    }
);

impl TrackState {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Visible => "visible",
            Self::Merged => "merged",
            Self::Hidden => "hidden",
            Self::Resting => "resting",
        }
    }
}

/// One object in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Track {
    /// From 1, and never given out again. Static objects have ids of their own.
    pub id: u64,
    /// Its box, cut to the frame.
    pub bounds: Rect,
    /// Pixels a second to the right and down.
    pub velocity: Point,
    /// What it seems to be.
    pub kind: Kind,
    /// How its box was found.
    pub state: TrackState,
    /// When it was first seen.
    pub since: Duration,
}
