//! Which of the kept frames show an object's story, and what part of them.

use super::history::Still;
use crate::{Rect, Size};
use core::time::Duration;

/// Whoever left or took an object is looked for this long on each side of the moment.
pub const AROUND: Duration = Duration::from_secs(4);
/// The picture from before is at least this much earlier than the moment.
const LEAD: Duration = Duration::from_secs(2);
/// It goes no further back than this for a clear view.
const LONGEST_LEAD: Duration = Duration::from_secs(60);

/// Frames by their times.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub before: Option<Duration>,
    pub person: Option<Duration>,
    /// The object's box, with the person's.
    pub subject: Rect,
}

impl Choice {
    /// For an object in `bounds` that was left or taken at `moment`.
    pub fn new(stills: &[Still], bounds: Rect, moment: Duration, frame: Size) -> Self {
        let reach = bounds.grown(bounds.width.min(bounds.height) / 2, frame);
        let beside_it = |still: &Still| {
            let touching = still.blobs.iter().filter(|blob| blob.overlaps(reach));
            touching.copied().max_by_key(|blob| blob.area() - blob.intersection(reach).area())
        };

        // Much of a figure, close to the moment. Failing that, the moment itself.
        let score = |still: &Still| {
            let apart = still.time.abs_diff(moment);
            let seen = beside_it(still).filter(|_| apart <= AROUND);
            let area = seen.map_or(0, |blob| blob.area() - blob.intersection(reach).area());
            (area as u128 * 1000 / (1000 + apart.as_millis()), core::cmp::Reverse(apart))
        };
        let person = stills.iter().max_by_key(|still| score(still));
        let figure = person.filter(|still| score(still).0 > 0).and_then(beside_it);

        let earlier = || stills.iter().rev().filter(|still| still.time < moment);
        let is_early = |still: &&Still| still.time + LEAD <= moment;
        let is_clear = |still: &&Still| {
            still.time + LONGEST_LEAD >= moment
                && still.blobs.iter().all(|blob| !blob.overlaps(bounds))
        };
        let before = (earlier().filter(is_early).find(is_clear))
            .or_else(|| earlier().find(is_early))
            .or_else(|| earlier().next_back());
        Self {
            before: before.map(|still| still.time),
            person: person.map(|still| still.time),
            subject: figure.map_or(bounds, |figure| figure.union(bounds)),
        }
    }

    pub fn needs(&self, time: Duration) -> bool {
        [self.before, self.person].contains(&Some(time))
    }

    /// A square around the subject with room to spare, moved and cut to lie within the frame.
    pub fn view(&self, frame: Size) -> Rect {
        let Rect { x, y, width, height } = self.subject;
        let side = (width.max(height) * 3 / 2).max(frame.width.min(frame.height).div_ceil(2));
        let span = |start: usize, len: usize, limit: usize| {
            let side = side.min(limit);
            let start = (start + len / 2).saturating_sub(side / 2).min(limit - side);
            start..start + side
        };
        Rect::spanning(span(x, width, frame.width), span(y, height, frame.height))
    }
}
