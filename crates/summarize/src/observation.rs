//! What an analysis says about one frame.

use alloc::{string::String, vec::Vec};
use core::time::Duration;
use stillwatch_frame::Rect;

/// About how long a detector takes to be sure that an object has gone.
const CLEARING_DELAY: Duration = Duration::from_secs(1);

/// All that a summary needs to know of a frame. `Detector::observation` makes one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    /// The time since the first frame. One that goes back is taken to stand still.
    pub time: Duration,
    /// The share of the frame that is foreground, from 0 to 1.
    pub foreground: f32,
    /// What was reported in this frame.
    pub events: Vec<Event>,
}

impl Observation {
    /// A frame without events.
    pub const fn new(time: Duration, foreground: f32) -> Self {
        Self { time, foreground, events: Vec::new() }
    }

    /// The foreground within its range. What is not a number counts as none.
    pub(crate) fn share(&self) -> f32 {
        if self.foreground > 0.0 { self.foreground.min(1.0) } else { 0.0 }
    }
}

/// An event as an index holds it: by names, so that a host can add kinds of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What happened, such as `abandoned`.
    pub kind: String,
    /// The object, from 1. Zero where there is none.
    pub id: u64,
    /// The frame that reported it, from 0. An index takes this from the observation's place.
    pub frame: u64,
    /// That frame's time. An index takes this from the observation.
    pub time: Duration,
    /// When the object came to rest, its place was uncovered or the motion began.
    pub since: Duration,
    /// Where it happened, in input pixels.
    pub bounds: Rect,
    /// The name of the zone that it happened in.
    pub zone: Option<String>,
    /// The track that left the object.
    pub track: Option<u64>,
}

impl Event {
    /// An event that is reported as it happens, with no object and no box.
    pub fn new(kind: impl Into<String>, frame: u64, time: Duration) -> Self {
        Self { kind: kind.into(), frame, time, since: time, ..Self::default() }
    }

    /// When there was something to see, which may be long before it was reported.
    pub fn moment(&self) -> Duration {
        match self.kind.as_str() {
            // These two end something, and their `since` is its start.
            "cleared" => self.time.saturating_sub(CLEARING_DELAY),
            "motion_end" => self.time,
            _ => self.since.min(self.time),
        }
    }

    /// Whether `name` is its kind, or the first word of it: `motion` names `motion_start` too.
    pub fn is(&self, name: &str) -> bool {
        self.kind.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    }
}
