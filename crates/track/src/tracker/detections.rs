//! Boxes from the host's object detector, which start, split, size and name tracks.

use super::evidence::Source;
use super::history::SPAN;
use super::recognition::{Candidate, MAX_CANDIDATES};
use super::target::Target;
use super::{Step, Tracker};
use crate::Label;
use crate::extent::{Extent, X, Y};
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Rect, Size};

/// A detector's box of a person holds the swing of the limbs, and is wider than the mask's by this.
const LOOSENESS: f32 = 1.07;
/// A box that comes within this share of an examined part's edge may go on beyond it.
const EDGE: f32 = 0.02;
/// The longest side of a box, in those of the frame.
const LARGEST: f32 = 10.0;

/// An object that a detector has found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Detection {
    /// Its `x`, `y`, `width` and `height`. The box may lie between pixels, or partly outside the frame.
    pub bounds: [f32; 4],
    /// What it is.
    pub label: Label,
    /// The detector's confidence, from 0 to 1.
    pub score: f32,
}

persist!(Detection { bounds, label, score });

impl Detection {
    fn extent(&self) -> Extent {
        let [x, y, width, height] = self.bounds;
        // Less than a pixel cannot be followed.
        let size = [width.max(1.0), height.max(1.0)];
        Extent { centre: [x + width / 2.0, y + height / 2.0], size }
    }

    /// What is wrong with it, if it cannot be an object in a frame of this size.
    pub fn fault(&self, frame: Size) -> Option<&'static str> {
        let [x, y, width, height] = self.bounds;
        let (columns, rows) = (frame.width as f32, frame.height as f32);
        Some(if !self.bounds.iter().all(|number| number.is_finite()) {
            "its box is not four finite numbers"
        } else if width <= 0.0 || height <= 0.0 {
            "its width and height must be above 0"
        } else if width.max(height) <= 1.0 {
            "its box is no larger than a pixel; give pixels, and not shares of the frame"
        } else if x >= columns || y >= rows || x + width <= 0.0 || y + height <= 0.0 {
            "its box is outside the frame"
        } else if width.max(height) > LARGEST * columns.max(rows) {
            "its box is many times the size of the frame"
        } else if !(0.0..=1.0).contains(&self.score) {
            "its score must be from 0 to 1"
        } else {
            return None;
        })
    }

    /// The pixels of a frame of this size that the box covers.
    pub fn within(&self, frame: Size) -> Rect {
        self.extent().within(frame)
    }
}

/// One run of a detector, on a frame or on a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Look<'a> {
    /// The part that was examined.
    pub area: Rect,
    /// The time of the frame.
    pub time: Duration,
    /// All that was found there, the best first.
    pub detections: &'a [Detection],
}

impl Look<'_> {
    /// Whether a box reaches an edge of the examined part at which the frame goes on.
    fn cuts(&self, extent: Extent, frame: Size) -> bool {
        let (area, limits) = (Extent::from(self.area), [frame.width, frame.height]);
        [X, Y].into_iter().any(|axis| {
            let margin = EDGE * area.size[axis];
            area.low(axis) > 0.0 && extent.low(axis) < area.low(axis) + margin
                || area.high(axis) < limits[axis] as f32
                    && extent.high(axis) > area.high(axis) - margin
        })
    }
}

impl Tracker {
    pub(super) fn take_look(&mut self, look: Look<'_>, step: &Step<'_>) {
        let delay = step.now.saturating_sub(look.time).as_secs_f32();
        if delay > SPAN {
            return;
        }
        let candidates = look.detections.iter().map(|found| {
            let Extent { centre, size: [width, height] } = found.extent();
            let width = if found.label == Label::PERSON { width / LOOSENESS } else { width };
            Candidate {
                extent: Extent { centre, size: [width, height] },
                label: found.label,
                score: found.score,
                whole: !look.cuts(found.extent(), self.size),
            }
        });
        // Boxes on scenery must not crowd out the rest.
        let matters = |found: &Candidate| {
            let near = |target: &Target| target.extent_before(delay).share_in(&found.extent) > 0.0;
            self.targets.iter().any(near) || step.sight.foreground_in(found.extent) > 0.0
        };
        self.candidates.clear();
        self.candidates.extend(candidates.filter(matters).take(MAX_CANDIDATES));
        self.recognise(Source::Detector, look.area.into(), delay, step);
    }
}
