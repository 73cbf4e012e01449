//! The scratch space that reviews share, and what they do to one region.

use super::Input;
use super::rest::Rest;
use crate::outline::contrast;
use crate::{Component, Components, Outline, Outlines, Views};
use core::{ops::Range, time::Duration};
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, Picture, Rect, Size};

/// The most regions that one review looks at. The largest are taken.
pub const MAX_REGIONS: usize = 32;
pub const BOLD_SHARE: f32 = 0.45;
/// A slab needs this many free probes to overrule its region.
const SLAB_PROBES: u32 = 10;
/// The [evidence](Outline::evidence) and sharpness with which it does so.
const PLAIN_OBJECT: f32 = 0.5;
const PLAIN_SHARPNESS: f32 = 30.0;
/// The same for a ghost. A faint object's outline is lost among the background's own edges.
const GHOST_SHARPNESS: f32 = 45.0;
const PLAIN_GHOST: f32 = -0.4;
/// A sharp slab with less evidence than this is left out of an object that it joins.
const DOUBTFUL: f32 = 0.15;

/// The correlations of gradients above and below which two patterns are the same, and differ.
const SAME_PATTERN: f32 = 0.7;
const OTHER_PATTERN: f32 = 0.2;
/// Patterns differ only if one has this many times the power of noise.
const PATTERN_FLOORS: f32 = 6.0;

/// Light keeps a surface's pattern, and an object hides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Same,
    Other,
    Unclear,
}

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

    pub fn outline(&self, index: usize, input: &Input<'_>) -> Outlines {
        let (bounds, runs) = (self.region(index).bounds, self.components.runs(index));
        Outlines::probe(
            input.views,
            &self.pixels,
            bounds,
            runs,
            input.settings.reach,
            self.boldness(index, input.views),
        )
    }

    /// The share of a region that is set in `bitmap`.
    pub fn share(&self, index: usize, bitmap: &Bitmap) -> f32 {
        let set: usize =
            self.components.runs(index).map(|(y, columns)| bitmap.count_run(y, columns)).sum();
        set as f32 / self.region(index).area as f32
    }

    /// How the frame's pattern inside a region compares with the background's.
    pub fn pattern(&self, index: usize, input: &Input<'_>) -> Pattern {
        const SAMPLES: usize = 256;
        const NOISE_POWER: f32 = 8.0;
        let (region, reach, views) = (self.region(index), input.settings.reach, input.views);
        let step = (region.area / SAMPLES).isqrt() + 1;
        let (mut shared, mut seen_power, mut known_power, mut count) = (0.0, 0.0, 0.0, 0.0);
        for (y, columns) in self.components.runs(index).filter(|(y, _)| y.is_multiple_of(step)) {
            for x in columns.step_by(step) {
                for (to_x, to_y) in [(x + reach, y), (x, y + reach)]
                    .into_iter()
                    .filter(|&(x, y)| self.pixels.get(x, y))
                {
                    let gradient = |picture: &Picture| {
                        (f32::from(picture.pixel(to_x, to_y)[0])
                            - f32::from(picture.pixel(x, y)[0]))
                        .clamp(-24.0, 24.0)
                    };
                    let (seen, known) = (gradient(views.picture), gradient(views.background));
                    (shared, count) = (shared + seen * known, count + 1.0);
                    (seen_power, known_power) =
                        (seen_power + seen * seen, known_power + known * known);
                }
            }
        }
        let floor = NOISE_POWER * (count + 16.0);
        match shared / libm::sqrtf((seen_power + floor) * (known_power + floor)) {
            correlation if correlation > SAME_PATTERN => Pattern::Same,
            correlation
                if correlation < OTHER_PATTERN
                    && seen_power.max(known_power) > PATTERN_FLOORS * floor =>
            {
                Pattern::Other
            }
            _ => Pattern::Unclear,
        }
    }

    /// How long most of a region has had its colour.
    pub fn age(&self, index: usize, rest: &Rest) -> Duration {
        self.quantile(index, 0.5, |x, y| rest.age(x, y))
    }

    /// The contrast with the background below which a part of a region is likely its shadow.
    pub fn boldness(&self, index: usize, views: Views<'_>) -> u32 {
        let usual = self.quantile(index, 0.75, |x, y| {
            contrast(views.picture.pixel(x, y), views.background.pixel(x, y))
        });
        (BOLD_SHARE * usual as f32) as u32
    }

    /// A quantile of `value` over evenly spread pixels of a region.
    fn quantile<T: Copy + Default + Ord>(
        &self,
        index: usize,
        share: f32,
        value: impl Fn(usize, usize) -> T,
    ) -> T {
        const SAMPLES: usize = 47;
        let step = self.region(index).area.div_ceil(SAMPLES);
        let (mut values, mut count, mut skip) = ([T::default(); SAMPLES], 0, 0);
        for (y, columns) in self.components.runs(index) {
            while skip < columns.len() {
                (values[count], count, skip) =
                    (value(columns.start + skip, y), count + 1, skip + step);
            }
            skip -= columns.len();
        }
        *values[..count].select_nth_unstable((count as f32 * share) as usize).1
    }

    /// Heals a region, except for slabs of it that are plainly an object. Returns the box and the
    /// number of the healed pixels.
    pub fn heal_region(&mut self, index: usize, outlines: &Outlines) -> (Rect, usize) {
        self.heal_slabs(index, outlines, |slab| !is_plainly_an_object(slab))
    }

    /// Heals the slabs of a region that are plainly a ghost. True if there were any.
    pub fn heal_ghostly_slabs(&mut self, index: usize, outlines: &Outlines) -> bool {
        self.heal_slabs(index, outlines, |slab| {
            slab.free >= SLAB_PROBES
                && slab.sharpness() > GHOST_SHARPNESS
                && slab.evidence(0.3) < PLAIN_GHOST
        })
        .1 > 0
    }

    fn heal_slabs(
        &mut self,
        index: usize,
        outlines: &Outlines,
        chosen: impl Fn(&Outline) -> bool,
    ) -> (Rect, usize) {
        let (mut bounds, mut area) = (None::<Rect>, 0);
        for &(slab, _) in outlines.slabs.iter().filter(|(_, outline)| chosen(outline)) {
            for (y, columns) in runs_within(&self.components, index, slab) {
                area += columns.len();
                self.healed.fill_run(y, columns, true);
            }
            bounds = Some(bounds.map_or(slab, |bounds| bounds.union(slab)));
        }
        self.any_healed |= area > 0;
        (bounds.unwrap_or_default(), area)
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

pub fn is_plainly_an_object(slab: &Outline) -> bool {
    slab.free >= SLAB_PROBES
        && slab.evidence(0.0) >= PLAIN_OBJECT
        && slab.sharpness() >= PLAIN_SHARPNESS
}

pub fn is_doubtful(slab: &Outline) -> bool {
    slab.free >= SLAB_PROBES && slab.sharpness() > GHOST_SHARPNESS && slab.evidence(0.0) < DOUBTFUL
}

/// The parts of a region's runs that lie in `slab`.
pub fn runs_within(
    components: &Components,
    index: usize,
    slab: Rect,
) -> impl Iterator<Item = (usize, Range<usize>)> + '_ {
    let cut = components
        .runs(index)
        .map(move |(y, columns)| (y, columns.start.max(slab.x)..columns.end.min(slab.right())));
    cut.filter(move |(y, columns)| slab.rows().contains(y) && !columns.is_empty())
}
