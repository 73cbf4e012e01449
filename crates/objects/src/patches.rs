//! The connected patches of pixels at rest, and what is measured on one of them.

use crate::classifier::Cues;
use crate::rest::Rest;
use core::{ops::Range, time::Duration};
use stillwatch_adapt::Patch;
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, Rect, Size};
use stillwatch_region::{Component, Components, Outlines, Views, contrast, deepest_valley};

/// The most patches that one review looks at. The largest are taken.
pub const MAX_PATCHES: usize = 24;
/// Pixels of a patch that are sampled.
const SAMPLES: usize = 63;
/// Parts with less than this share of a patch's contrast are likely its shadow.
pub const BOLD_SHARE: f32 = 0.45;
/// Columns in which a patch is summed to find a neck, which is thinner than this share of both sides.
const BINS: usize = 24;
const NECK: f32 = 0.4;
/// An outline of fewer probes than this counts for less.
const FEW_PROBES: f32 = 12.0;

#[derive(Debug)]
pub struct Patches {
    /// The pixels that are grouped.
    pub pixels: Bitmap,
    components: Components,
}

/// One connected patch.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub component: Component,
    pub pixels: &'a Bitmap,
    components: &'a Components,
    index: usize,
}

impl Patches {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            pixels: Bitmap::new(memory, size)?,
            components: Components::new(memory, size, MAX_PATCHES)?,
        })
    }

    pub fn label(&mut self, min_area: usize) {
        self.components.label(&self.pixels, min_area);
    }

    /// Parts things that stand side by side and barely touch, such as a bag and its seated owner. Level
    /// necks are not cut, as they are common within one thing.
    pub fn split(&mut self, reach: usize, min_area: usize) {
        let mut any_cut = false;
        for (index, &Component { bounds, area, .. }) in self.components.list().iter().enumerate() {
            let least = (area / 6).max(8 * min_area);
            if area < 2 * least {
                break;
            }
            let (width, mut bins) = (bounds.width.div_ceil(BINS).max(reach + 1), [0; BINS]);
            for (_, columns) in self.components.runs(index) {
                let (start, end) = (columns.start - bounds.x, columns.end - bounds.x);
                for (bin, pixels) in
                    bins.iter_mut().enumerate().take(end.div_ceil(width)).skip(start / width)
                {
                    *pixels += (end.min((bin + 1) * width) - start.max(bin * width)) as u32;
                }
            }
            if let Some((bin, _)) =
                deepest_valley(&bins[..bounds.width.div_ceil(width)], least as u32)
                    .filter(|&(_, floor)| floor < NECK)
            {
                self.pixels.fill_rect(Rect { x: bounds.x + bin * width, width, ..bounds }, false);
                any_cut = true;
            }
        }
        if any_cut {
            self.label(min_area);
        }
    }

    pub fn list(&self) -> &[Component] {
        self.components.list()
    }

    pub fn shape(&self, index: usize) -> Shape<'_> {
        Shape {
            component: self.list()[index],
            pixels: &self.pixels,
            components: &self.components,
            index,
        }
    }
}

impl Shape<'_> {
    pub fn runs(&self) -> impl Iterator<Item = (usize, Range<usize>)> + Clone + '_ {
        self.components.runs(self.index)
    }

    /// Sets the patch's pixels that lie `within` a box, and counts them.
    pub fn paint(&self, within: Rect, out: &mut Bitmap) -> usize {
        let runs = self.runs().filter(|(y, _)| within.rows().contains(y));
        runs.map(|(y, columns)| {
            let columns = columns.start.max(within.x)..columns.end.min(within.right());
            out.fill_run(y, columns.clone(), true);
            columns.len()
        })
        .sum()
    }

    /// The share of the patch that is set in `bitmap`.
    pub fn share(&self, bitmap: &Bitmap) -> f32 {
        let set: usize = self.runs().map(|(y, columns)| bitmap.count_run(y, columns)).sum();
        set as f32 / self.component.area as f32
    }

    /// Visits evenly spread pixels, of which there are from one to [`SAMPLES`].
    fn sample(&self, mut visit: impl FnMut(usize, usize)) {
        let (step, mut skip) = (self.component.area.div_ceil(SAMPLES), 0);
        for (y, columns) in self.runs() {
            while skip < columns.len() {
                visit(columns.start + skip, y);
                skip += step;
            }
            skip -= columns.len();
        }
    }

    fn quantile(&self, share: f32, value: impl Fn(usize, usize) -> u32) -> u32 {
        let (mut values, mut count) = ([0; SAMPLES], 0);
        self.sample(|x, y| (values[count], count) = (value(x, y), count + 1));
        *values[..count].select_nth_unstable((count as f32 * share) as usize).1
    }

    /// How long most of the patch has had its colour.
    pub fn age(&self, rest: &Rest) -> Duration {
        Duration::from_millis(self.quantile(0.5, |x, y| rest.age(x, y).as_millis() as u32).into())
    }

    /// The contrast with the background above which a pixel is part of the thing itself.
    pub fn boldness(&self, views: Views<'_>) -> u32 {
        let usual = self.quantile(0.75, |x, y| {
            contrast(views.picture.pixel(x, y), views.background.pixel(x, y))
        });
        (BOLD_SHARE * usual as f32) as u32
    }

    pub fn outlines(&self, views: Views<'_>, reach: usize, bold: u32, noise: u32) -> Outlines {
        Outlines::probe(
            views,
            self.pixels,
            self.component.bounds,
            self.runs(),
            reach,
            [bold, noise],
        )
    }

    /// The patch's inside, in the frame and in the background, and the mean error in hue that light leaves.
    pub fn interior(&self, views: Views<'_>, reach: usize) -> (Patch, f32) {
        let (mut patch, mut count, mut hue) = (Patch::default(), 0.0, 0.0);
        let colours = |x, y| {
            [views.picture, views.background].map(|picture| {
                let [luma, cb, cr] = picture.pixel(x, y).map(f32::from);
                [luma + 1.0, cb - 128.0, cr - 128.0]
            })
        };
        let mut pairs = 0.0;
        self.sample(|x, y| {
            let [seen, known] = colours(x, y);
            for channel in 0..3 {
                patch.frame[channel] += seen[channel];
                patch.background[channel] += known[channel];
            }
            // Both are brought to the darker, where the noise is as it was measured.
            let darker = seen[0].min(known[0]);
            let scales = [darker / seen[0], darker / known[0]];
            let error =
                |channel: usize| (seen[channel] * scales[0] - known[channel] * scales[1]).abs();
            (count, hue) = (count + 1.0, hue + error(1) + error(2));
            // Pairs keep clear of the outline, whose edge would pass for a pattern.
            let [left, above] = [x, y].map(|at| at.wrapping_sub(2 * reach));
            let deep = [(left, y), (x, above), (x + 2 * reach, y), (x, y + 2 * reach)]
                .into_iter()
                .all(|(x, y)| self.pixels.get(x, y));
            for (right, down) in [(reach, 0), (0, reach)] {
                if deep && self.pixels.get(x + 3 * right, y + 3 * down) {
                    let [next_seen, next_known] = colours(x + right, y + down);
                    let gradients = [
                        (next_seen[0] - seen[0]) * scales[0],
                        (next_known[0] - known[0]) * scales[1],
                    ];
                    patch.detail = [0, 1].map(|side| patch.detail[side] + gradients[side].abs());
                    (pairs, patch.error) =
                        (pairs + 1.0, patch.error + (gradients[0] - gradients[1]).abs());
                }
            }
        });
        // A few pairs say little.
        let pairs = pairs + FEW_PROBES / 2.0;
        let patch = Patch {
            frame: patch.frame.map(|sum| sum / count),
            background: patch.background.map(|sum| sum / count),
            gain: patch.frame[0] / patch.background[0],
            detail: patch.detail.map(|sum| sum / pairs),
            error: patch.error / pairs,
        };
        (patch, hue / count)
    }
}

/// What an outline says, where `noise` is the contrast that noise alone can make.
pub fn outline_cues(outline: &stillwatch_region::Outline, noise: u32) -> Cues {
    let support = (outline.free as f32 / FEW_PROBES).min(1.0);
    Cues {
        presence: outline.presence() * support,
        blocked: 1.0 - outline.freedom(),
        contrast: outline.sharpness() / noise.max(1) as f32,
        closure: outline.closure().map(|share| share * support),
        ..Cues::default()
    }
}
