//! When the tracks of an index crossed a line.

use super::{Hit, HitKind, Query};
use crate::Index;
use crate::index::TrackPoint;
use alloc::vec::Vec;
use stillwatch_event::Direction;
use stillwatch_frame::Point;

/// A track is on one side once it is this share of its width from the line, so that someone who
/// dithers on the line counts once.
const CLEARANCE: f32 = 0.25;
/// How far down its box a track's feet are, as for the detector's own lines.
const FEET: f32 = 0.95;

/// Where a track's feet are from a line.
#[derive(Clone, Copy)]
struct Offset {
    /// From 0 at the line's first point to 1 at its second.
    along: f32,
    /// In pixels, to the right, with the picture turned so that the line runs downwards.
    right: f32,
}

fn offset(point: &TrackPoint, [from, to]: [Point; 2]) -> Offset {
    let feet = point.bounds.y as f32 + FEET * point.bounds.height as f32;
    let (x, y) = (point.bounds.centre().x - from.x, feet - from.y);
    let (run, rise) = (to.x - from.x, to.y - from.y);
    let square = run * run + rise * rise;
    Offset {
        along: (x * run + y * rise) / square,
        right: (x * rise - y * run) / libm::sqrtf(square),
    }
}

impl Index {
    pub(super) fn crossings(&self, query: &Query, line: [Point; 2]) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.each_track(query, |track, label| {
            // The side that it was last clear on, and its last step over the line between the ends.
            let (mut side, mut step) = (None, None);
            for (&from, &to) in track[..1].iter().chain(track).zip(track) {
                let [before, now] = [from, to].map(|point| offset(point, line));
                let is_right = now.right > 0.0;
                if (before.right > 0.0) != is_right {
                    let share = before.right / (before.right - now.right);
                    let along = before.along + share * (now.along - before.along);
                    step = (0.0..=1.0).contains(&along).then_some((from, to));
                }
                if now.right.abs() < CLEARANCE * to.bounds.width as f32 {
                    continue;
                }
                let has_crossed = side.replace(is_right) == Some(!is_right);
                hits.extend(step.take().filter(|_| has_crossed).map(|(from, to)| Hit {
                    id: to.id,
                    bounds: to.bounds,
                    label,
                    direction: Some(if is_right {
                        Direction::LeftToRight
                    } else {
                        Direction::RightToLeft
                    }),
                    ..Hit::new(HitKind::Crossing, self.time_of(from.frame), self.time_of(to.frame))
                }));
            }
        });
        hits
    }
}
