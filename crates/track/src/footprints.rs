//! Where tracks have lately been, to name the one that left an object.

use crate::{Track, TrackState};
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::Rect;

/// Room for 16 tracks over 50 seconds.
const CAPACITY: usize = 2048;
const INTERVAL: Duration = Duration::from_millis(400);
/// How long before or after an object came to rest its bearer is looked for.
const WINDOW: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, Default)]
struct Footprint {
    /// Zero marks a free slot.
    track: u64,
    time: Duration,
    bounds: [u16; 4],
}

persist!(Footprint { track, time, bounds });

/// A ring of the recent boxes of all tracks.
#[derive(Debug)]
pub struct Footprints {
    ring: Box<[Footprint]>,
    next: usize,
    due: Duration,
}

persist!(Footprints { ring, next, due } valid |footprints| footprints.next < CAPACITY);

impl Footprints {
    /// An empty record.
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self {
            ring: memory.filled(CAPACITY, Footprint::default())?,
            next: 0,
            due: Duration::ZERO,
        })
    }

    /// Takes note of the tracks at time `now`.
    pub fn record(&mut self, now: Duration, tracks: impl Iterator<Item = Track>) {
        if now < self.due {
            return;
        }
        self.due = now.saturating_add(INTERVAL);
        for Track { id, bounds, .. } in tracks.filter(|track| track.state != TrackState::Resting) {
            let bounds = [bounds.x, bounds.y, bounds.width, bounds.height].map(|side| side as u16);
            self.ring[self.next] = Footprint { track: id, time: now, bounds };
            self.next = (self.next + 1) % CAPACITY;
        }
    }

    /// The track that came nearest to `place` around `time`, if any came within its own width.
    pub fn nearest(&self, place: Rect, time: Duration) -> Option<u64> {
        let recent = |print: &&Footprint| print.track != 0 && print.time.abs_diff(time) <= WINDOW;
        let scored = self.ring.iter().filter(recent).filter_map(|print| {
            let [x, y, width, height] = print.bounds.map(usize::from);
            let both = Rect::new(x, y, width, height).union(place);
            let gap = (both.width.saturating_sub(width + place.width))
                .max(both.height.saturating_sub(height + place.height));
            let reach = width.min(height).max(1);
            let lateness = print.time.abs_diff(time).div_duration_f32(WINDOW);
            (gap <= reach).then(|| (gap as f32 / reach as f32 + lateness, print.track))
        });
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, track)| track)
    }

    /// Forgets all footprints.
    pub fn clear(&mut self) {
        self.ring.fill(Footprint::default());
    }
}
