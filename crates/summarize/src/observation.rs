//! What an analysis says about one frame.

use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_event::Label;
pub use stillwatch_event::NamedEvent as Event;
use stillwatch_frame::{Rect, Size};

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
    /// The frame's size. Without one, an index takes the frame's places to be unknown.
    pub size: Size,
    /// The boxes of the things that are moving, in input pixels.
    pub activity: Vec<Rect>,
    /// The tracks that are in sight.
    pub tracks: Vec<Sighting>,
}

/// A track in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sighting {
    /// The track.
    pub id: u64,
    /// Its box, in input pixels.
    pub bounds: Rect,
    /// What it is, if that is known.
    pub label: Option<Label>,
}

impl Observation {
    /// A frame without events or places.
    pub const fn new(time: Duration, foreground: f32) -> Self {
        Self {
            time,
            foreground,
            events: Vec::new(),
            size: Size::new(0, 0),
            activity: Vec::new(),
            tracks: Vec::new(),
        }
    }

    /// The foreground within its range. What is not a number counts as none.
    pub(crate) fn share(&self) -> f32 {
        if self.foreground > 0.0 { self.foreground.min(1.0) } else { 0.0 }
    }
}
