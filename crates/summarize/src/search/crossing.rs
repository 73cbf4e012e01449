//! When the tracks of an index crossed a line, by the rule of a detector's own lines.

use super::{Hit, HitKind, Query};
use crate::Index;
use alloc::vec::Vec;
use stillwatch_event::geometry::{Segment, crossing_direction, feet, is_clear_of};

impl Index {
    pub(super) fn crossings(&self, query: &Query, line: Segment) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.each_track(query, |track, label| {
            // A step over the line counts once the track is clear of it or ends. One back cancels it.
            let mut pending: Option<Hit> = None;
            for [from, to] in track.array_windows() {
                let step = [from, to].map(|point| feet(point.bounds));
                let direction = crossing_direction(step, &line);
                if direction.is_some() && pending.take_if(|it| it.direction != direction).is_none()
                {
                    let [start, end] = [from, to].map(|point| self.time_of(point.frame));
                    let hit = Hit::new(HitKind::Crossing, start, end);
                    pending.get_or_insert(Hit {
                        id: to.id,
                        bounds: to.bounds,
                        label,
                        direction,
                        ..hit
                    });
                }
                hits.extend(pending.take_if(|_| is_clear_of(line, to.bounds, step[1])));
            }
            hits.extend(pending);
        });
        hits
    }
}
