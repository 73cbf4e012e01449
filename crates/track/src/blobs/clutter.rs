//! Learning what stirs without going anywhere: swaying shade, a thread, a screen, rain and snow.

use super::Trail;
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Rect, Size};

/// Cells along each side of the map.
const SIDE: usize = 16;
/// Seconds of stirring that make a cell cluttered, and the most that it remembers.
const CLUTTERED: f32 = 2.0;
const MOST_STIRRING: f32 = 8.0;
/// Seconds over which stirring is forgotten.
const STIRRING_MEMORY: f32 = 90.0;
/// In clutter, a blob moves for this long after it has last travelled.
const JOURNEY_MEMORY: Duration = Duration::from_millis(3000);
/// Seconds over which specks are counted, and the share of the frames that must have one.
const SPECK_MEMORY: f32 = 3.0;
const SPECKLED: f32 = 0.3;
/// Among specks, a blob must have this many times their usual area.
const SPECK_AREAS: f32 = 4.0;
/// Larger blobs than this part of the frame are no specks.
const SPECK_PART: usize = 400;

#[derive(Clone, Debug)]
pub struct Clutter {
    /// For each cell, the seconds for which it has lately held a blob that goes nowhere.
    stirring: [f32; SIDE * SIDE],
    /// The share of recent frames in which a small blob came from nowhere, and their mean area.
    speckled: f32,
    speck_area: f32,
}

persist!(Clutter { stirring, speckled, speck_area });

impl Default for Clutter {
    fn default() -> Self {
        Self { stirring: [0.0; SIDE * SIDE], speckled: 0.0, speck_area: 0.0 }
    }
}

fn cells(bounds: Rect, frame: Size) -> impl Iterator<Item = usize> {
    let span = |from: usize, to: usize, side: usize| {
        from * SIDE / side..(to * SIDE).div_ceil(side).min(SIDE)
    };
    let columns = span(bounds.x, bounds.right(), frame.width);
    span(bounds.y, bounds.bottom(), frame.height)
        .flat_map(move |row| columns.clone().map(move |column| row * SIDE + column))
}

impl Clutter {
    /// Whether a blob is no more than what usually stirs where it is.
    pub fn explains(&self, trail: &Trail, frame: Size) -> bool {
        if self.speckled > SPECKLED && (trail.blob.area as f32) < SPECK_AREAS * self.speck_area {
            return true;
        }
        let (mut cluttered, mut all) = (0, 0);
        for cell in cells(trail.blob.bounds, frame) {
            (cluttered, all) = (cluttered + usize::from(self.stirring[cell] > CLUTTERED), all + 1);
        }
        (if trail.since_journey.is_some() { 5 } else { 2 }) * cluttered >= all
            && !trail.creeps()
            && trail.since_journey.is_none_or(|since| since > JOURNEY_MEMORY)
    }

    pub fn update(&mut self, trails: &[Trail], frame: Size, elapsed: Duration) {
        let seconds = elapsed.as_secs_f32().min(1.0);
        let mut stirred = [false; SIDE * SIDE];
        for trail in trails.iter().filter(|trail| !trail.advances()) {
            for cell in cells(trail.blob.bounds, frame) {
                // A car that parks under a branch stirs with it.
                let joins = |since| since > JOURNEY_MEMORY && self.stirring[cell] > CLUTTERED / 4.0;
                stirred[cell] |= trail.since_journey.is_none_or(joins);
            }
        }
        for (stirring, stirred) in self.stirring.iter_mut().zip(stirred) {
            let gained = if stirred { seconds } else { -*stirring * seconds / STIRRING_MEMORY };
            // Rounding to zero keeps the arithmetic off slow, subnormal numbers.
            *stirring = (*stirring + gained - 1e-6).clamp(0.0, MOST_STIRRING);
        }

        let is_speck =
            |trail: &&Trail| trail.sightings == 1 && trail.blob.area < frame.area() / SPECK_PART;
        let largest = trails.iter().filter(is_speck).map(|trail| trail.blob.area).max();
        let weight = seconds / SPECK_MEMORY;
        self.speckled = (self.speckled + weight * (f32::from(largest.is_some()) - self.speckled)
            - 1e-6)
            .max(0.0);
        if let Some(area) = largest {
            self.speck_area +=
                (weight / self.speckled.max(weight)).min(1.0) * (area as f32 - self.speck_area);
        }
    }
}
