//! What the tracker reports.

use crate::Label;
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Point, Rect};

/// The broad class of a track's [`Label`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Something else, or there is too little evidence to say.
    Unknown,
    /// A person.
    Pedestrian,
    /// A vehicle of any sort.
    Vehicle,
}

impl Kind {
    /// The class of a label. It knows the vehicles of the COCO data set.
    pub fn of(label: Label) -> Self {
        match label {
            Label::PERSON => Self::Pedestrian,
            _ if label.is_a(Label::VEHICLE) => Self::Vehicle,
            _ => Self::Unknown,
        }
    }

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
    /// What a detector has called it. Without one, `person` or `vehicle` where the mask shows that.
    pub label: Option<Label>,
    /// How its box was found.
    pub state: TrackState,
    /// When it was first seen.
    pub since: Duration,
}
