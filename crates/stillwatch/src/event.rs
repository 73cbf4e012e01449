//! What a detector reports.

use crate::Rect;
use core::{fmt, time::Duration};

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// A new object has been at rest for its alarm time. It is sent once for each object.
    Abandoned,
    /// An abandoned object has gone again, has reached `absorb_after`, or was lost with the view.
    Cleared,
    /// Something that was part of the scene has gone. It is sent once for each object.
    Removed,
    /// The lighting, the day or night mode, or the view has changed as a whole.
    SceneChange,
    /// Something has begun to move, in a zone if there are any.
    MotionStart,
    /// Nothing has moved there for [`motion_hold`](crate::Config::motion_hold).
    MotionEnd,
}

impl EventKind {
    /// The name in event files, such as `scene_change`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Abandoned => "abandoned",
            Self::Cleared => "cleared",
            Self::Removed => "removed",
            Self::SceneChange => "scene_change",
            Self::MotionStart => "motion_start",
            Self::MotionEnd => "motion_end",
        }
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Something that happened in one frame. Times count from the first frame; boxes are input pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The object, from 1. An object's events share its id. Zero where there is no object.
    pub id: u64,
    /// The frame, from 0.
    pub frame: u64,
    /// That frame's time.
    pub time: Duration,
    /// When the object came to rest or, if it was removed, when its place was uncovered. For
    /// motion, when it started.
    pub since: Duration,
    /// The object's box, the box around all of the motion so far, or the whole frame.
    pub bounds: Rect,
    /// The place in [`Config::zones`](crate::Config::zones) of the zone that it happened in.
    pub zone: Option<usize>,
    /// The track that left the object, where tracking is on and one is known.
    pub track: Option<u64>,
}

/// An object that is at rest in the scene now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StaticObject {
    /// The id that its events carry.
    pub id: u64,
    /// Its box, in input pixels.
    pub bounds: Rect,
    /// When it came to rest.
    pub since: Duration,
    /// Whether it has been reported as abandoned.
    pub abandoned: bool,
    /// The place in [`Config::zones`](crate::Config::zones) of the zone that holds it.
    pub zone: Option<usize>,
}
