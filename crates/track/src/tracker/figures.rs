//! Finding upright people in a blob by their heads and shoulders.
//!
//! A head is a narrow peak of the blob's top outline, with a body beneath it. That finds people who
//! share a blob, and passes over ghosts, shadows and vehicles.

use crate::Blobs;
use crate::extent::{Extent, X, Y};
use core::ops::Range;
use stillwatch_frame::Rect;

/// The most columns of an outline. Wider blobs put several pixels in each.
const COLUMNS: usize = 256;
/// Below this many pixels of height, a head cannot be told from the noise of an outline.
pub const LEAST_HEIGHT: f32 = 40.0;

// A person's proportions, as shares of their height.
const WIDTH: f32 = 0.35;
/// How far to either side of the crown the feet are.
const STRIDE: f32 = 0.16;
/// The least and the most width of a head, at this depth below the crown.
const NARROWEST_HEAD: f32 = 0.085;
const WIDEST_HEAD: f32 = 0.27;
const HEAD_DEPTH: f32 = 0.079;
/// The trunk and the legs: their rows, their width, and the least share of them that is foreground.
const BODY: [(Range<f32>, f32, f32); 2] = [(0.2..0.55, 0.2, 0.75), (0.6..0.95, 0.3, 0.5)];

/// The first row of each column of a blob, and one past its last.
struct Outline {
    bounds: Rect,
    step: usize,
    spans: [[u16; 2]; COLUMNS],
}

impl Outline {
    fn of(blobs: &Blobs, index: usize) -> Self {
        let bounds = blobs.get(index).bounds;
        let (step, mut spans) = (bounds.width.div_ceil(COLUMNS), [[u16::MAX, 0]; COLUMNS]);
        for (y, run) in blobs.runs(index) {
            let columns = (run.start - bounds.x) / step..(run.end - bounds.x).div_ceil(step);
            for [top, bottom] in &mut spans[columns] {
                (*top, *bottom) = ((*top).min(y as u16), (*bottom).max(y as u16 + 1));
            }
        }
        Self { bounds, step, spans }
    }

    fn len(&self) -> usize {
        self.bounds.width.div_ceil(self.step)
    }

    /// The columns within `reach` pixels of one.
    fn around(&self, column: usize, reach: f32) -> Range<usize> {
        let reach = (reach / self.step as f32 + 0.5) as usize;
        column.saturating_sub(reach)..(column + reach + 1).min(self.len())
    }

    fn top(&self, column: usize) -> f32 {
        self.spans[column][0].into()
    }

    fn bottom(&self, columns: Range<usize>) -> f32 {
        self.spans[columns].iter().fold(0, |lowest, span| span[1].max(lowest)).into()
    }

    /// The box of the person whose crown is at this column, if the outline is that of a head.
    fn figure_at(&self, crown: usize) -> Option<Extent> {
        let top = self.top(crown);
        let is_highest =
            |reach| self.around(crown, reach).all(|at| (top, crown) <= (self.top(at), at));
        if !is_highest(self.step as f32) {
            return None;
        }
        let height_near = |height: f32| self.bottom(self.around(crown, STRIDE * height)) - top;
        let height = height_near(height_near(self.bounds.height as f32));
        if height < LEAST_HEIGHT || !is_highest(HEAD_DEPTH * height) {
            return None;
        }
        let in_head = |at: &usize| (top..top + HEAD_DEPTH * height).contains(&self.top(*at));
        let left = crown - (0..crown).rev().take_while(in_head).count();
        let right = crown + (crown..self.len()).take_while(in_head).count();
        let rises = |at: usize| at < self.len() && self.top(at) < top;
        let width = ((right - left) * self.step) as f32 / height;
        let is_head = !rises(left.wrapping_sub(1))
            && !rises(right)
            && (NARROWEST_HEAD..WIDEST_HEAD).contains(&width);
        let x = self.bounds.x as f32 + ((left + right) * self.step) as f32 / 2.0;
        is_head
            .then_some(Extent { centre: [x, top + height / 2.0], size: [WIDTH * height, height] })
    }
}

/// The boxes of the people whose heads show in `blobs`.
pub fn find(blobs: &Blobs) -> impl Iterator<Item = Extent> {
    let tall =
        (0..).zip(blobs.iter()).filter(|(_, blob)| blob.bounds.height as f32 >= LEAST_HEIGHT);
    let heads = tall.flat_map(|(index, _)| {
        let outline = Outline::of(blobs, index);
        (0..outline.len()).filter_map(move |crown| outline.figure_at(crown))
    });
    heads.filter(|figure| {
        let (mask, height) = (blobs.mask(), figure.size[Y]);
        BODY.iter().all(|(rows, width, fill)| {
            let part = Extent {
                centre: [figure.centre[X], figure.low(Y) + height * (rows.start + rows.end) / 2.0],
                size: [width * height, (rows.end - rows.start) * height],
            };
            mask.count_in(part.within(mask.size())) as f32 >= fill * part.area()
        })
    })
}
