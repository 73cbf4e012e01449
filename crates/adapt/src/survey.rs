//! A sparse comparison of a frame with the background: its gain, and whether the view is the same.
//!
//! Light changes brightness but not pattern. So patches whose gradients agree with the background's
//! vote on the gain, and a visitor who fills the view does not.

use crate::scaled_length;
use core::ops::Range;
use stillwatch_compute::{Engine, Isa, LANES, Lanes, dispatch};
use stillwatch_frame::{Bitmap, Picture, Size};

const COLUMNS: usize = 14;
const ROWS: usize = 10;
const PATCH_WIDTH: usize = 8;
const PATCH_ROWS: usize = LANES / PATCH_WIDTH;
/// The mean squared gradient above which a patch has a pattern.
const LEAST_PATTERN: f32 = 12.0;
/// The correlation of gradients above which two patterns are the same.
const SAME_PATTERN: f32 = 0.6;
/// Ratios within this share of each other are one vote.
const SAME_RATIO: f32 = 0.025;
/// A patch without a pattern votes only for a gain within this share of the last one.
const PLAIN_REACH: f32 = 0.08;
/// The share of all patches that must agree on a gain.
const LEAST_SUPPORT: f32 = 0.06;
/// A patch whose ratio is within this share of the gain is lit like the rest.
const SAME_LIGHT: f32 = 0.13;
/// Patches within this many levels of each other are one tone.
const EVEN_TONE: u8 = 10;
/// A share of fewer patches than this means nothing.
const LEAST_PATCHES: f32 = 6.0;
/// The light is uneven when this share of the recognised patches are not.
const UNEVEN: f32 = 0.15;

#[derive(Clone, Copy, Debug, Default)]
struct Patch {
    /// The frame's brightness over the background's. Zero if either is too dark or bright to tell.
    ratio: f32,
    /// The mean luma of the frame and of the background, if the patch was measured.
    levels: Option<[u8; 2]>,
    /// The variance of what a gain cannot explain in the frame's gradients. Zero if not measured.
    residual: f32,
    has_pattern: bool,
    same_pattern: bool,
}

/// How a frame compares with the background as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// How many times brighter the frame is.
    pub gain: f32,
    /// The standard deviation of the noise between the two, in grey levels.
    pub noise: f32,
    /// Whether the frame is one even tone and the background is not: darkness, a cover or a lost signal.
    pub blank: bool,
    /// Whether the background has enough pattern to be recognised by.
    pub has_pattern: bool,
    /// The share of the background's patterned patches that the frame still shows.
    pub recognised: f32,
    /// The share of those whose light has not changed by the gain.
    pub relit: f32,
    /// Whether a whole row or column of patches is as it was, which a moved camera does not leave.
    pub partly_intact: bool,
    /// Which patches have a pattern that the frame does not show.
    unrecognised: [bool; COLUMNS * ROWS],
}

impl Survey {
    /// Compares two pictures of one size. Where nothing can be told, the gain stays at `last_gain`.
    pub fn take(
        engine: &Engine,
        picture: &Picture,
        background: &Picture,
        ignored: Option<&Bitmap>,
        last_gain: f32,
    ) -> Self {
        let mut patches = [Patch::default(); COLUMNS * ROWS];
        dispatch!(engine.level(), isa => measure(isa, picture, background, ignored, &mut patches));
        let gain = commonest_ratio(&patches, last_gain).unwrap_or(last_gain);

        let count = |test: &dyn Fn(&Patch) -> bool| {
            patches.iter().filter(|patch| test(patch)).count() as f32
        };
        let off_gain =
            |patch: &Patch| patch.ratio > 0.0 && (patch.ratio / gain - 1.0).abs() > SAME_LIGHT;
        let (patterned, same) =
            (count(&|patch| patch.has_pattern), count(&|patch| patch.same_pattern));
        let intact = |first: usize, step: usize, len: usize| {
            let line = || patches[first..].iter().step_by(step).take(len);
            let changed = line()
                .filter(|patch| off_gain(patch) || patch.has_pattern && !patch.same_pattern)
                .count();
            changed <= 1 && line().filter(|patch| patch.same_pattern).count() >= 3
        };
        let spread = |picture: usize| {
            let levels = patches.iter().filter_map(|patch| Some(patch.levels?[picture]));
            levels.clone().max().unwrap_or(0) - levels.min().unwrap_or(0)
        };
        let blank = spread(0) < EVEN_TONE && spread(1) > 3 * EVEN_TONE;
        Self {
            gain: if blank { last_gain } else { gain },
            blank,
            noise: noise(&patches),
            unrecognised: patches.map(|patch| patch.has_pattern && !patch.same_pattern),
            has_pattern: patterned >= LEAST_PATCHES,
            recognised: if patterned < LEAST_PATCHES { 1.0 } else { same / patterned },
            relit: count(&|patch| patch.same_pattern && off_gain(patch)) / same.max(LEAST_PATCHES),
            partly_intact: (0..ROWS).any(|row| intact(row * COLUMNS, 1, COLUMNS))
                || (0..COLUMNS).any(|column| intact(column, COLUMNS, ROWS)),
        }
    }

    /// Whether one gain explains the light, with no cloud or lamp on a good part of the view.
    pub fn has_even_light(&self) -> bool {
        self.relit < UNEVEN
    }

    /// The share of the unrecognised patches that `mask` covers. Something before the lens covers
    /// nearly all. In another view, many happen to keep their colour.
    pub fn hidden_by(&self, mask: &Bitmap) -> f32 {
        let Size { width, height } = mask.size();
        let patches = || (0..COLUMNS * ROWS).filter(|&index| self.unrecognised[index]);
        let middle = |step: usize, steps: usize, side: usize| {
            side / 32 + step * (side - 1 - side / 16) / (steps - 1)
        };
        let hidden = patches().filter(|index| {
            mask.get(middle(index % COLUMNS, COLUMNS, width), middle(index / COLUMNS, ROWS, height))
        });
        hidden.count() as f32 / patches().count().max(1) as f32
    }
}

#[inline(always)]
fn measure<I: Isa>(
    isa: I,
    picture: &Picture,
    background: &Picture,
    ignored: Option<&Bitmap>,
    patches: &mut [Patch],
) {
    let (size, stride) = (picture.size(), picture.stride());
    let (spacing, baseline) = (scaled_length(1.0, size), scaled_length(2.0, size));
    let (Some(right), Some(bottom)) = (
        size.width.checked_sub(PATCH_WIDTH + baseline),
        size.height.checked_sub(PATCH_ROWS * spacing + baseline),
    ) else {
        return;
    };
    for (index, patch) in patches.iter_mut().enumerate() {
        let (x, y) =
            (index % COLUMNS * right / (COLUMNS - 1), index / COLUMNS * bottom / (ROWS - 1));
        if ignored.is_some_and(|ignored| {
            ignored.get(x, y) || ignored.get(x + PATCH_WIDTH, y + PATCH_ROWS * spacing - 1)
        }) {
            continue;
        }
        // Gradients run along the two diagonals in turn, so that no direction of edge is missed.
        let (corner, below) = (y * stride + x, (y + baseline) * stride + x);
        let (from, to) = if (index + index / COLUMNS).is_multiple_of(2) {
            (corner, below + baseline)
        } else {
            (corner + baseline, below)
        };
        let (seen, known) =
            (gather(isa, picture, from, spacing), gather(isa, background, from, spacing));
        let seen_gradient = (gather(isa, picture, to, spacing) - seen).clamp(-127, 127);
        let known_gradient = (gather(isa, background, to, spacing) - known).clamp(-127, 127);

        let (seen_power, known_power) = (
            (seen_gradient * seen_gradient).sum() as f32,
            (known_gradient * known_gradient).sum() as f32,
        );
        let shared = (seen_gradient * known_gradient).sum() as f32;
        let has_pattern = known_power > LEAST_PATTERN * LANES as f32;
        let same_pattern = has_pattern
            && shared * shared.abs() > SAME_PATTERN * SAME_PATTERN * seen_power * known_power;
        let residual = (seen_power - shared * shared / known_power.max(1.0)) / LANES as f32;
        let clipped = (seen.max(known).gt(250)).bits().count_ones() > 4;
        let (seen, known) = (seen.sum(), known.sum());
        let usable = !clipped && seen.min(known) > 12 * LANES as i32;
        *patch = Patch {
            ratio: if usable { seen as f32 / known as f32 } else { 0.0 },
            levels: Some([seen, known].map(|sum| (sum / LANES as i32) as u8)),
            residual,
            has_pattern,
            same_pattern,
        };
    }
}

#[inline(always)]
fn gather<I: Isa>(isa: I, picture: &Picture, start: usize, spacing: usize) -> Lanes<I> {
    let mut bytes = [0; LANES];
    for (row, out) in bytes.as_chunks_mut::<PATCH_WIDTH>().0.iter_mut().enumerate() {
        out.copy_from_slice(
            &picture.luma()[start + row * spacing * picture.stride()..][..PATCH_WIDTH],
        );
    }
    isa.widen(&bytes)
}

/// From the quieter patches, since objects and leaves only add to a residual.
fn noise(patches: &[Patch; COLUMNS * ROWS]) -> f32 {
    let mut residuals = patches
        .map(|patch| if patch.ratio > 0.0 { patch.residual.max(0.0).to_bits() } else { u32::MAX });
    let measured = residuals.iter().filter(|&&residual| residual != u32::MAX).count();
    let quiet = *residuals.select_nth_unstable(measured / 3).1;
    // A gradient holds the noise of two pixels.
    if measured == 0 { 0.0 } else { libm::sqrtf(f32::from_bits(quiet) / 2.0) }
}

/// The middle of the densest cluster of the voters' ratios.
fn commonest_ratio(patches: &[Patch], last_gain: f32) -> Option<f32> {
    let (mut ratios, mut voters) = ([0; COLUMNS * ROWS], 0);
    for patch in patches.iter().filter(|patch| patch.ratio > 0.0) {
        if patch.same_pattern
            || !patch.has_pattern && (patch.ratio / last_gain - 1.0).abs() < PLAIN_REACH
        {
            // Positive floats sort as their bits do, and far faster.
            (ratios[voters], voters) = (patch.ratio.to_bits(), voters + 1);
        }
    }
    let ratios = &mut ratios[..voters];
    ratios.sort_unstable();
    let middle =
        |cluster: &Range<usize>| f32::from_bits(ratios[cluster.start.midpoint(cluster.end)]);
    let (mut best, mut best_support, mut end) = (0..0, 0, 0);
    for start in 0..voters {
        let limit = (f32::from_bits(ratios[start]) * (1.0 + 2.0 * SAME_RATIO)).to_bits();
        end += ratios[end..].iter().take_while(|&&ratio| ratio <= limit).count();
        // Where two halves are lit differently, this keeps the gain with one: the unchanged one.
        let near = |gain: f32, reach: f32| (middle(&(start..end)) / gain - 1.0).abs() < reach;
        let support = (end - start)
            * (1 + usize::from(near(last_gain, PLAIN_REACH))
                + usize::from(near(1.0, SAME_RATIO / 2.0)));
        if support > best_support {
            (best, best_support) = (start..end, support);
        }
    }
    (best.len() as f32 >= LEAST_SUPPORT * patches.len() as f32).then(|| middle(&best))
}
