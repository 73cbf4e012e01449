//! Comparing a frame with the background in cells of 8×8 pixels.
//!
//! Light changes a cell's brightness and tint, and leaves its pattern. So the gradients of the two
//! pictures are compared after bringing them to one brightness.

use crate::scaled_length;
use stillwatch_compute::{Isa, LANES, Lanes, spread};
use stillwatch_frame::{BAND_ROWS, Bitmap, Picture, Size};

/// Pixels along each side of a cell.
pub const CELL: usize = BAND_ROWS;
/// Cells side by side in one block of lanes.
pub const BLOCK_CELLS: usize = LANES / CELL;
/// The rows of a cell that are sampled. Their gradients reach the others.
const ROWS: [usize; 4] = [0, 1, 4, 5];
/// The distance over which gradients are taken, at 320×240.
const BASELINE: f32 = 1.6;
/// Grey levels added to both sides of a ratio, so that black has one.
const BLACK: f32 = 1.0;
/// A cell this bright may have been cut off by the sensor, so its gain is unknown.
const CLIPPED: f32 = 243.0;
/// Two patterns are the same when they differ by less than this share of the background's.
const SAME_PATTERN: f32 = 0.55;
/// A cell has a pattern when its gradients are this many times the noise's.
const LEAST_PATTERN: f32 = 1.6;
/// Patterns may differ by this many times the noise, and this share of their strength, and not conflict.
const CONFLICT_NOISE: f32 = 1.5;
const CONFLICT_SHARE: f32 = 0.35;

/// What a cell's pattern says about a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pattern {
    /// The background's pattern is there, so any change is one of light.
    Same,
    /// There is too little pattern to tell.
    #[default]
    Plain,
    /// The patterns differ.
    Other,
}

/// One cell of a frame beside the same cell of the background.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patch {
    /// The frame's mean Y, and its mean Cb and Cr less neutral.
    pub frame: [f32; 3],
    /// The same for the background.
    pub background: [f32; 3],
    /// How many times brighter the frame is.
    pub gain: f32,
    /// The mean gradient of the frame and of the background, at the brightness of the darker.
    pub detail: [f32; 2],
    /// The mean difference of those gradients.
    pub error: f32,
}

impl Patch {
    /// The chroma that the gain does not explain, in grey levels.
    pub fn tint(&self) -> [f32; 2] {
        [1, 2].map(|channel| self.frame[channel] - self.gain * self.background[channel])
    }

    /// Whether either picture may have been cut off by the sensor.
    pub fn is_clipped(&self) -> bool {
        self.frame[0].max(self.background[0]) > CLIPPED
    }

    /// Whether the background has a pattern, where `noise` is the error of an unchanged cell.
    pub fn has_pattern(&self, noise: f32) -> bool {
        self.detail[1] > LEAST_PATTERN * noise
    }

    /// How the patterns compare, at that noise.
    pub fn pattern(&self, noise: f32) -> Pattern {
        if self.has_pattern(noise) && self.error < SAME_PATTERN * self.detail[1] {
            Pattern::Same
        } else if self.error < CONFLICT_NOISE * noise + CONFLICT_SHARE * self.detail[1] {
            Pattern::Plain
        } else {
            Pattern::Other
        }
    }
}

#[inline(always)]
fn sums<I: Isa>(lanes: Lanes<I>) -> [f32; BLOCK_CELLS] {
    let cells: [[u64; 2]; BLOCK_CELLS] = bytemuck::cast(lanes.block());
    let mut sums = [0.0; BLOCK_CELLS];
    for (sum, [left, right]) in sums.iter_mut().zip(cells) {
        // The product's top quarter is the sum of all four. No sum overflows.
        *sum = ((left.wrapping_add(right).wrapping_mul(0x0001_0001_0001_0001) >> 48) as u16).into();
    }
    sums
}

/// The words of `bitmap` in one column of blocks, through the rows of one band.
#[inline(always)]
pub fn column(bitmap: &Bitmap, band: usize, block: usize) -> impl Iterator<Item = u32> + '_ {
    let size = bitmap.size();
    let words = &bitmap.words()[band * size.band_blocks() + block..];
    words.iter().step_by(size.row_blocks()).take(BAND_ROWS).copied()
}

/// The distance over which gradients are taken in a picture of this size.
pub fn baseline(size: Size) -> usize {
    scaled_length(BASELINE, size)
}

/// The cells of one block of one band, with gradients taken `across` a [`baseline`]. Those with `blind`
/// pixels, or past the width, are `None`.
#[inline(always)]
pub fn compare<I: Isa>(
    isa: I,
    pictures: [&Picture; 2],
    blind: Option<&Bitmap>,
    across: usize,
    band: usize,
    block: usize,
) -> [Option<Patch>; BLOCK_CELLS] {
    let (size, stride) = (pictures[0].size(), pictures[0].stride());
    let (width, len) = ((size.width - block * LANES).min(LANES), pictures[0].luma().len());
    let inside = isa.mask(u32::MAX >> (LANES - width));
    let starts = ROWS.map(|row| (band * CELL + row).min(size.height - 1) * stride + block * LANES);

    let mut levels = [[[0.0; BLOCK_CELLS]; 3]; 2];
    for (levels, picture) in levels.iter_mut().zip(pictures) {
        for (level, plane) in levels.iter_mut().zip(picture.planes()) {
            let mut sum = isa.splat(128 * ROWS.len() as i16);
            if !plane.is_empty() {
                sum = isa.splat(0);
                for at in starts {
                    sum = sum + isa.widen(&plane[at..]);
                }
            }
            *level = sums(inside.select(sum, 0));
        }
    }
    let (mut patches, mut scales) = ([Patch::default(); BLOCK_CELLS], [[0; BLOCK_CELLS]; 2]);
    let shares: [f32; BLOCK_CELLS] = core::array::from_fn(|cell| {
        1.0 / (width.saturating_sub(cell * CELL).clamp(1, CELL) * ROWS.len()) as f32
    });
    for (cell, patch) in patches.iter_mut().enumerate() {
        let mean = |[luma, cb, cr]: &[[f32; BLOCK_CELLS]; 3]| {
            let share = shares[cell];
            [luma[cell] * share, cb[cell] * share - 128.0, cr[cell] * share - 128.0]
        };
        (patch.frame, patch.background) = (mean(&levels[0]), mean(&levels[1]));
        patch.gain = (patch.frame[0] + BLACK) / (patch.background[0] + BLACK);
        // The casts saturate, which leaves the darker picture as it is.
        scales[0][cell] = (32_768.0 / patch.gain) as i16;
        scales[1][cell] = (32_768.0 * patch.gain) as i16;
    }

    let scales = [spread(isa, scales[0]), spread(isa, scales[1])];
    let last = block + 1 == size.row_blocks();
    let [frame, background] = pictures.map(Picture::luma);
    let (mut error, mut detail) = (isa.splat(0), [isa.splat(0); 2]);
    for at in starts {
        // Gradients turn back at the picture's sides.
        let beside = if last { at.saturating_sub(across) } else { at + across };
        let below = Some(at + across * stride).filter(|&below| below < len);
        let (seen, known) = (isa.widen(&frame[at..]), isa.widen(&background[at..]));
        for to in [beside, below.or(at.checked_sub(across * stride)).unwrap_or(at)] {
            let seen = ((isa.widen(&frame[to..]) - seen) << 1).mul_round(scales[0]);
            let known = ((isa.widen(&background[to..]) - known) << 1).mul_round(scales[1]);
            error = error + (seen - known).abs();
            detail = [detail[0] + seen.abs(), detail[1] + known.abs()];
        }
    }
    let error = sums(inside.select(error, 0));
    let detail = [sums(inside.select(detail[0], 0)), sums(inside.select(detail[1], 0))];
    let hidden = blind.map_or(0, |blind| column(blind, band, block).fold(0, |any, row| any | row));
    core::array::from_fn(|cell| {
        // There are two gradients for each sample, in half levels.
        let share = shares[cell] / 4.0;
        (cell * CELL < width && hidden.to_le_bytes()[cell] == 0).then_some(Patch {
            detail: [detail[0][cell] * share, detail[1][cell] * share],
            error: error[cell] * share,
            ..patches[cell]
        })
    })
}
