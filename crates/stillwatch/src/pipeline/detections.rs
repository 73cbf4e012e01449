//! The host's detections that have arrived since the last frame, for any stage to read.

use crate::{Detection, Rect};
use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;
use stillwatch_adapt::Shift;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_track::Look;

/// The most detections that may arrive between two frames.
pub const MAX_DETECTIONS: usize = 1024;
/// The most calls of [`add_detections`](crate::Detector::add_detections) between two frames.
pub const MAX_LOOKS: usize = 64;
/// The most frames by which detections may be late.
pub const MAX_DETECTION_DELAY: u64 = 512;

/// When a frame came, and how far the camera had shaken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stamp {
    /// One more than its index, so that zero marks a free slot.
    count: u64,
    pub time: Duration,
    pub shift: Shift,
}

persist!(Stamp { count, time, shift });

/// A part of a frame that the host has examined.
#[derive(Clone, Copy, Debug, Default)]
struct Examined {
    area: Rect,
    time: Duration,
    /// How many detections it gave.
    count: usize,
}

persist!(Examined { area, time, count });

/// Boxes are in analysed pixels, and times are stream times.
#[derive(Debug)]
pub struct Detections {
    arrived: Vec<Examined>,
    found: Vec<Detection>,
    /// The latest parts that were examined, oldest first.
    earlier: Vec<Examined>,
    stamps: Box<[Stamp]>,
}

persist!(Detections { arrived, found, earlier, stamps } valid |it| {
    it.arrived.iter().try_fold(0, |sum: usize, look| sum.checked_add(look.count)) == Some(it.found.len())
});

impl Detections {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self {
            arrived: memory.list(MAX_LOOKS)?,
            found: memory.list(MAX_DETECTIONS)?,
            earlier: memory.list(MAX_LOOKS)?,
            stamps: memory.filled(MAX_DETECTION_DELAY as usize, Stamp::default())?,
        })
    }

    /// What is new to the frame at time `now`. A look that found nothing is an answer too.
    pub fn arrived(&self, now: Duration) -> impl Iterator<Item = Look<'_>> {
        self.arrived.iter().scan(&self.found[..], move |rest, look| {
            let detections = rest.split_off(..look.count)?;
            Some(Look { area: look.area, time: look.time.min(now), detections })
        })
    }

    /// Whether all of `place` has been examined, in a frame of `time` or later.
    pub fn has_examined(&self, place: Rect, time: Duration) -> bool {
        let mut looks = self.arrived.iter().chain(&self.earlier);
        looks.any(|look| look.time >= time && look.area.intersection(place) == place)
    }

    /// Adds all of `found`, or nothing if an item is an error or if there is no room.
    pub fn add<E>(
        &mut self,
        area: Rect,
        time: Duration,
        mut found: impl Iterator<Item = Result<Detection, E>>,
        full: impl Fn() -> E,
    ) -> Result<(), E> {
        let start = self.found.len();
        if self.arrived.len() == MAX_LOOKS {
            return Err(full());
        }
        let added = found.try_for_each(|detection| match self.found.len() {
            MAX_DETECTIONS => Err(full()),
            _ => detection.map(|detection| self.found.push(detection)),
        });
        added.inspect_err(|_| self.found.truncate(start))?;
        self.found[start..].sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        self.arrived.push(Examined { area, time, count: self.found.len() - start });
        Ok(())
    }

    /// The frame of this index, unless it was skipped or its scene has been forgotten.
    pub fn stamp(&self, frame: u64) -> Option<Stamp> {
        let stamp = self.stamps[(frame % MAX_DETECTION_DELAY) as usize];
        (stamp.count == frame.wrapping_add(1)).then_some(stamp)
    }

    /// Ends the frame of this index, whose stages have all read what had arrived.
    pub fn end_frame(&mut self, frame: u64, time: Duration, shift: Shift) {
        self.stamps[(frame % MAX_DETECTION_DELAY) as usize] =
            Stamp { count: frame + 1, time, shift };
        self.earlier.drain(..(self.earlier.len() + self.arrived.len()).saturating_sub(MAX_LOOKS));
        self.earlier
            .extend(self.arrived.drain(..).map(|it| Examined { time: it.time.min(time), ..it }));
        self.found.clear();
    }

    pub fn clear(&mut self) {
        self.arrived.clear();
        self.found.clear();
        self.earlier.clear();
        self.stamps.fill(Stamp::default());
    }
}
