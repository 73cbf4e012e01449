//! The list of regions that are being watched, paired from review to review by their overlap.

use super::workbench::MAX_REGIONS;
use crate::Component;
use crate::assignment::{TwoWay, overlap_cost};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::Rect;

/// A region whose box keeps this much overlap with an earlier one has not moved.
const SAME_PLACE: f32 = 0.75;

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    bounds: Rect,
    /// The box that the region has kept to since `unmoved_since`.
    anchor: Rect,
    pub unmoved_since: Duration,
    last_seen: Duration,
    /// When it was last classified.
    pub last_tried: Duration,
    /// For how long classifying has been tried.
    pub trying: Duration,
    /// The evidence so far.
    pub score: f32,
}

persist!(Entry { bounds, anchor, unmoved_since, last_seen, last_tried, trying, score });

#[derive(Debug)]
pub struct Watchlist {
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    pairing: TwoWay,
}

persist!(Watchlist { entries });

impl Watchlist {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        let capacity = 2 * MAX_REGIONS;
        let pairing = TwoWay::new(memory, MAX_REGIONS, capacity)?;
        Ok(Self { entries: memory.list(capacity)?, spare: memory.list(capacity)?, pairing })
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// The entry of each of `regions`, in their order. Entries that go unseen for `memory` are dropped.
    pub fn update(
        &mut self,
        regions: &[Component],
        now: Duration,
        memory: Duration,
    ) -> &mut [Entry] {
        core::mem::swap(&mut self.entries, &mut self.spare);
        let old = &self.spare;
        let cost =
            |region: usize, entry: usize| overlap_cost(regions[region].bounds, old[entry].bounds);
        let pairs = self.pairing.assign(regions.len(), old.len(), cost);

        self.entries.clear();
        self.entries.extend(regions.iter().enumerate().map(
            |(index, &Component { bounds, .. })| {
                let entry = pairs.column_of(index).map(|entry| old[entry]).unwrap_or_default();
                let entry = Entry { bounds, last_seen: now, ..entry };
                if entry.anchor.iou(bounds) >= SAME_PLACE {
                    entry
                } else {
                    Entry { anchor: bounds, unmoved_since: now, trying: Duration::ZERO, ..entry }
                }
            },
        ));
        let unseen = old.iter().enumerate().filter(|&(index, _)| pairs.row_of(index).is_none());
        let recent = unseen
            .map(|(_, &entry)| entry)
            .filter(|entry| now.saturating_sub(entry.last_seen) < memory);
        self.entries.extend(recent.take(MAX_REGIONS));
        &mut self.entries[..regions.len()]
    }
}
