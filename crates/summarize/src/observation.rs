//! What an analysis says about one frame.

use alloc::vec::Vec;
use core::time::Duration;
pub use stillwatch_event::NamedEvent as Event;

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
