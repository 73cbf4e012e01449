//! From a speckled mask to solid shapes.

use crate::{Components, RankFilter};
use core::ops::Range;
use stillwatch_compute::{Engine, Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, Size};

/// The most holes that are filled in one mask. The largest are taken.
const MAX_HOLES: usize = 128;

/// The steps of a clean-up, in their order. Radii are in pixels, and zero skips a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The first vote, which removes specks.
    pub vote_radius: usize,
    /// The share of its window that the first vote needs. A half makes it a median.
    pub vote_share: f32,
    /// Gaps up to twice this wide are closed.
    pub closing_radius: usize,
    /// Holes up to this many pixels are filled.
    pub largest_hole: usize,
    /// A last median, which smooths outlines.
    pub smoothing_radius: usize,
}

/// Cleans masks by a [`Recipe`].
#[derive(Debug)]
pub struct Cleaner {
    spare: Bitmap,
    holes: Components,
}

impl Cleaner {
    /// A cleaner for masks of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            spare: Bitmap::new(memory, size)?,
            holes: Components::new(memory, size, MAX_HOLES)?,
        })
    }

    /// Writes the cleaned `raw` mask to `out`.
    pub fn clean(&mut self, engine: &Engine, raw: &Bitmap, recipe: Recipe, out: &mut Bitmap) {
        RankFilter::share(recipe.vote_radius, recipe.vote_share).vote(engine, raw, out);
        if recipe.closing_radius > 0 {
            RankFilter::any(recipe.closing_radius).vote(engine, out, &mut self.spare);
            RankFilter::all(recipe.closing_radius).vote(engine, &self.spare, out);
        }
        if recipe.largest_hole > 0 {
            self.fill_holes(out, recipe.largest_hole);
        }
        if recipe.smoothing_radius > 0 {
            RankFilter::majority(recipe.smoothing_radius).vote(engine, out, &mut self.spare);
            core::mem::swap(out, &mut self.spare);
        }
    }

    /// A hole is made of gaps between the runs of its rows, and has the mask above and below it.
    fn fill_holes(&mut self, mask: &mut Bitmap, largest: usize) {
        let (gaps, size) = (&mut self.spare, mask.size());
        gaps.fill(false);
        for y in mask.occupied_rows() {
            let mut runs = mask.runs(y);
            let mut end = runs.next().map_or(0, |first| first.end);
            runs.for_each(|run| {
                gaps.fill_run(y, core::mem::replace(&mut end, run.end)..run.start, true)
            });
        }
        self.holes.label(gaps, 1);
        if !self.holes.is_exact() {
            return;
        }
        gaps.combine(mask, |gaps, mask| gaps | mask);
        for (index, hole) in self.holes.list().iter().enumerate() {
            let roofed = |(y, columns): (usize, Range<usize>)| {
                let covered = |y: usize| {
                    y < size.height && gaps.count_run(y, columns.clone()) == columns.len()
                };
                covered(y.wrapping_sub(1)) && covered(y + 1)
            };
            if hole.area <= largest && self.holes.runs(index).all(roofed) {
                self.holes.runs(index).for_each(|(y, columns)| mask.fill_run(y, columns, true));
            }
        }
    }
}
