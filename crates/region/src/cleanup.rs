//! From a speckled mask to solid shapes.

use crate::{Components, Quorum, Vote};
use stillwatch_compute::{Engine, Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, Size};

const SMOOTH_SHARE: f32 = 0.5;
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
    vote: Vote,
    spare: Bitmap,
    holes: Components,
}

impl Cleaner {
    /// A cleaner for masks of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            vote: Vote::new(memory, size)?,
            spare: Bitmap::new(memory, size)?,
            holes: Components::new(memory, size, MAX_HOLES)?,
        })
    }

    /// Writes the cleaned `raw` mask to `out`.
    pub fn clean(&mut self, engine: &Engine, raw: &Bitmap, recipe: Recipe, out: &mut Bitmap) {
        self.vote.apply(engine, raw, Quorum::share(recipe.vote_radius, recipe.vote_share), out);
        if recipe.closing_radius > 0 {
            self.vote.apply(engine, out, Quorum::any(recipe.closing_radius), &mut self.spare);
            self.vote.apply(engine, &self.spare, Quorum::all(recipe.closing_radius), out);
        }
        if recipe.largest_hole > 0 {
            self.fill_holes(out, recipe.largest_hole);
        }
        if recipe.smoothing_radius > 0 {
            self.vote.apply(
                engine,
                out,
                Quorum::share(recipe.smoothing_radius, SMOOTH_SHARE),
                &mut self.spare,
            );
            core::mem::swap(out, &mut self.spare);
        }
    }

    fn fill_holes(&mut self, mask: &mut Bitmap, largest: usize) {
        self.spare.fill(true);
        self.spare.combine(mask, |all, mask| all & !mask);
        self.holes.label(&self.spare, 1);
        if !self.holes.is_exact() {
            return;
        }
        let size = mask.size();
        for (index, hole) in self.holes.list().iter().enumerate() {
            let bounds = hole.bounds;
            let enclosed = bounds.x > 0
                && bounds.y > 0
                && bounds.right() < size.width
                && bounds.bottom() < size.height;
            if enclosed && hole.area <= largest {
                self.holes.runs(index).for_each(|(y, columns)| mask.fill_run(y, columns, true));
            }
        }
    }
}
