//! A track, as the rules remember it.

use crate::geometry::{Segment, feet, is_clear_of};
use crate::{Anchor, Event, EventKind, Label, Rect, Track};
use core::time::Duration;

#[derive(Debug)]
pub struct Subject {
    pub id: u64,
    /// Its box when it was last seen, and in the frame before this one.
    pub bounds: Rect,
    pub previous: Rect,
    pub label: Option<Label>,
    /// The watched time at which it was last seen.
    pub seen: Duration,
    pub ended: bool,
}

impl Subject {
    pub fn new(track: &Track, seen: Duration) -> Self {
        let Track { id, bounds, .. } = *track;
        Self { id, bounds, previous: bounds, label: track.label, seen, ended: false }
    }

    pub fn see(&mut self, track: &Track, seen: Duration) {
        (self.bounds, self.label, self.seen) = (track.bounds, track.label.or(self.label), seen);
    }

    /// Where it was in the frame before, and where it is.
    pub fn step(&self, anchor: Anchor) -> Segment {
        [self.previous, self.bounds].map(match anchor {
            Anchor::Feet => feet,
            Anchor::Centre => Rect::centre,
        })
    }

    /// Whether it is too far from `boundary` for jitter or a shuffle to bring it back.
    pub fn is_clear_of(&self, mut boundary: impl Iterator<Item = Segment>, anchor: Anchor) -> bool {
        let [_, at] = self.step(anchor);
        boundary.all(|segment| is_clear_of(segment, self.bounds, at))
    }

    /// Whether the area of its box is within these limits. A `max_area` of zero is no limit.
    pub fn fits(&self, min_area: u32, max_area: u32) -> bool {
        let area = self.bounds.area();
        area >= min_area as usize && (max_area == 0 || area <= max_area as usize)
    }

    /// Whether it has one of `labels`, or the list is empty.
    pub fn is_among(&self, labels: &[Label]) -> bool {
        labels.is_empty()
            || self.label.is_some_and(|label| labels.iter().any(|&wanted| label.is_a(wanted)))
    }

    /// An event about it in the frame that `now` describes.
    pub fn event(&self, kind: EventKind, since: Duration, now: Event) -> Event {
        let bounds = self.bounds.intersection(now.bounds);
        Event { kind, since, bounds, track: Some(self.id), label: self.label, ..now }
    }
}
