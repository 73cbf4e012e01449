//! The scratch space that reviews share, and what they do to one region.

use super::Input;
use super::rest::Rest;
use crate::{Component, Components, Outline};
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, Rect, Size};

/// The most regions that one review looks at. The largest are taken.
pub const MAX_REGIONS: usize = 48;

#[derive(Debug)]
pub struct Workbench {
    /// The pixels that a review groups into regions.
    pub pixels: Bitmap,
    pub components: Components,
    healed: Bitmap,
    any_healed: bool,
}

impl Workbench {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            pixels: Bitmap::new(memory, size)?,
            components: Components::new(memory, size, MAX_REGIONS)?,
            healed: Bitmap::new(memory, size)?,
            any_healed: false,
        })
    }

    /// Groups `pixels` into regions, leaving out those that this frame has already healed.
    pub fn label(&mut self, min_area: usize) {
        if self.any_healed {
            self.pixels.combine(&self.healed, |pixels, healed| pixels & !healed);
        }
        self.components.label(&self.pixels, min_area);
    }

    pub fn region(&self, index: usize) -> Component {
        self.components.list()[index]
    }

    pub fn outline(&self, index: usize, input: &Input<'_>) -> Outline {
        let (bounds, runs) = (self.region(index).bounds, self.components.runs(index));
        Outline::probe(input.views, &self.pixels, bounds, runs, input.settings.reach)
    }

    /// The share of a region that is set in `bitmap`.
    pub fn share(&self, index: usize, bitmap: &Bitmap) -> f32 {
        let set: usize =
            self.components.runs(index).map(|(y, columns)| bitmap.count_run(y, columns)).sum();
        set as f32 / self.region(index).area as f32
    }

    /// How long most of a region has had its colour: a median over the middles of its runs.
    pub fn age(&self, index: usize, rest: &Rest) -> Duration {
        const SAMPLES: usize = 31;
        let runs = self.components.runs(index);
        let step = runs.clone().count().div_ceil(SAMPLES);
        let (mut ages, mut count) = ([Duration::ZERO; SAMPLES], 0);
        for (age, (y, columns)) in ages.iter_mut().zip(runs.step_by(step)) {
            (*age, count) = (rest.age(columns.start.midpoint(columns.end), y), count + 1);
        }
        *ages[..count].select_nth_unstable(count / 2).1
    }

    pub fn heal_region(&mut self, index: usize) {
        self.components.runs(index).for_each(|(y, columns)| self.healed.fill_run(y, columns, true));
        self.any_healed = true;
    }

    /// Heals those of `pixels` that lie in the rows of `bounds`.
    pub fn heal_pixels(&mut self, bounds: Rect) {
        for y in bounds.intersection(self.pixels.size().rect()).rows() {
            self.pixels.runs(y).for_each(|columns| self.healed.fill_run(y, columns, true));
        }
        self.any_healed = true;
    }

    pub fn healed(&self) -> Option<&Bitmap> {
        self.any_healed.then_some(&self.healed)
    }

    pub fn forget_healing(&mut self) {
        if core::mem::take(&mut self.any_healed) {
            self.healed.fill(false);
        }
    }
}
