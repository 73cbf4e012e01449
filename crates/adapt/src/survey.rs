//! A sparse comparison of a frame with the background: its noise, its light, and whether the view is
//! the same.

use crate::patch::{BLOCK_CELLS, CELL, Patch, Pattern, baseline, compare};
use stillwatch_compute::{Engine, dispatch};
use stillwatch_frame::{Bitmap, Picture, Size};

const BLOCKS: usize = 5;
const COLUMNS: usize = BLOCKS * BLOCK_CELLS;
const ROWS: usize = 8;
const CELLS: usize = COLUMNS * ROWS;
/// Rounding alone leaves this much error between two cells.
const LEAST_NOISE: f32 = 1.0;
/// Cells within this many levels of each other are one tone.
const EVEN_TONE: f32 = 10.0;
/// A share of fewer cells than this means nothing.
const LEAST_CELLS: usize = 6;
/// A cell has colour when its chroma is this far from neutral.
const LEAST_CHROMA: f32 = 3.0;
/// A cell has lost its detail when less than this share of the background's is left.
const FEATURELESS: f32 = 0.5;
/// A cell's brightness is as it was within this factor.
const SAME_BRIGHTNESS: f32 = 1.15;

/// How a frame compares with the background as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// How many times brighter the frame is in the median cell whose pattern does not conflict.
    pub gain: f32,
    /// The mean difference in gradient, in grey levels, that noise alone leaves between the two.
    pub noise: f32,
    /// The frame's mean luma.
    pub brightness: f32,
    /// The share of the cells that have colour, in the frame and in the background.
    pub colourfulness: [f32; 2],
    /// Whether the frame is one even tone and the background is not: darkness, a cover or a lost signal.
    pub blank: bool,
    /// Whether the background has enough pattern to be recognised by.
    pub has_pattern: bool,
    /// The share of the background's patterned cells that the frame still shows.
    pub recognised: f32,
    /// The share of them that have lost their detail and kept their brightness.
    pub blurred: f32,
    /// The share of them that show another pattern.
    pub foreign: f32,
    /// The share of all cells that show something else, which has no detail.
    pub covered: f32,
    /// Whether a whole row or column of cells is as it was, which a moved camera does not leave.
    pub partly_intact: bool,
    /// Which cells have a pattern that the frame does not show.
    unrecognised: [bool; CELLS],
}

/// The band and the block that hold a cell of the survey.
fn place(cell: usize, size: Size) -> (usize, usize) {
    let bands = (size.height / CELL).max(1);
    let block = cell % COLUMNS / BLOCK_CELLS * (size.row_blocks() - 1) / (BLOCKS - 1);
    (cell / COLUMNS * (bands - 1) / (ROWS - 1), block)
}

/// The value a `part` of the way from the least to the greatest. None may be negative.
fn quantile(values: impl Iterator<Item = f32>, part: usize) -> Option<f32> {
    let mut sorted = [0; CELLS];
    // Positive floats sort as their bits do, and far faster.
    let len = sorted.iter_mut().zip(values).map(|(bits, value)| *bits = value.to_bits()).count();
    (len >= LEAST_CELLS).then(|| f32::from_bits(*sorted[..len].select_nth_unstable(len / part).1))
}

impl Survey {
    /// Compares two pictures of one size, but for the `blind` pixels. The noise is known to be no more
    /// than `most_noise`, which keeps another view from passing for a noisy one.
    pub fn take(
        engine: &Engine,
        picture: &Picture,
        background: &Picture,
        blind: Option<&Bitmap>,
        most_noise: f32,
    ) -> Self {
        let (mut patches, across) = ([None; CELLS], baseline(picture.size()));
        let blocks = patches.as_chunks_mut::<BLOCK_CELLS>().0.iter_mut().enumerate();
        dispatch!(engine.level(), isa => for (index, out) in blocks {
            let (band, block) = place(index * BLOCK_CELLS, picture.size());
            *out = compare(isa, [picture, background], blind, across, band, block);
        });
        Self::of(&patches, most_noise)
    }

    fn of(patches: &[Option<Patch>; CELLS], most_noise: f32) -> Self {
        let seen = || patches.iter().flatten();
        // Black bars and burnt-out sky have no noise, and objects and leaves only add to an error.
        let exposed = || seen().filter(|patch| !patch.is_clipped() && patch.detail[0] > 0.0);
        let noise = quantile(exposed().map(|patch| patch.error), 3)
            .unwrap_or(0.0)
            .min(most_noise)
            .max(LEAST_NOISE);
        // A plain cell may show a plain visitor, so the patterned ones decide if there are enough.
        let same = exposed().filter(|patch| patch.pattern(noise) == Pattern::Same).count();
        let lit = exposed().filter(|patch| match patch.pattern(noise) {
            Pattern::Same => true,
            Pattern::Plain => same < LEAST_CELLS,
            Pattern::Other => false,
        });
        let gain = quantile(lit.map(|patch| patch.gain), 2).unwrap_or(1.0);

        let (mut unrecognised, mut intact) = ([false; CELLS], [false; CELLS]);
        let [mut cells, mut patterned, mut blurred, mut covered, mut foreign] = [0_usize; 5];
        let (mut coloured, mut tones, mut luma) = ([0_u16; 2], [(f32::MAX, 0.0_f32); 2], 0.0);
        let mut kept = 0.0;
        for (index, patch) in patches.iter().enumerate() {
            let Some(patch) = patch else { continue };
            let as_bright = patch.gain < SAME_BRIGHTNESS && patch.gain * SAME_BRIGHTNESS > 1.0;
            if patch.has_pattern(noise) {
                unrecognised[index] = patch.pattern(noise) == Pattern::Other;
                intact[index] = as_bright && !unrecognised[index];
                patterned += 1;
                foreign += usize::from(
                    unrecognised[index]
                        && patch.detail[0] > (0.7 * patch.detail[1]).max(1.5 * noise),
                );
                blurred +=
                    usize::from(as_bright && patch.detail[0] < FEATURELESS * patch.detail[1]);
            }
            let bare = patch.detail[0] < (FEATURELESS * patch.detail[1]).max(1.5 * noise);
            let [cb, cr] = patch.tint();
            covered += usize::from(bare && (!as_bright || cb.abs().max(cr.abs()) > EVEN_TONE));
            for (side, [luma, cb, cr]) in [patch.frame, patch.background].into_iter().enumerate() {
                // Colours fade with the light, and are still colours.
                let dimming = luma / patch.frame[0].max(patch.background[0]).max(1.0);
                coloured[side] +=
                    u16::from(cb.abs().max(cr.abs()) > LEAST_CHROMA * dimming.max(0.3));
                tones[side] = (tones[side].0.min(luma), tones[side].1.max(luma));
            }
            kept += f32::from((patch.frame[0] - patch.background[0]).abs() < EVEN_TONE);
            (cells, luma) = (cells + 1, luma + patch.frame[0]);
        }
        let count = |flags: &[bool], first: usize, step: usize, len: usize| {
            flags[first..].iter().step_by(step).take(len).filter(|&&flag| flag).count()
        };
        let is_intact = |first, step, len| {
            count(&intact, first, step, len) >= 3 && count(&unrecognised, first, step, len) <= 1
        };
        let [frame_tones, known_tones] = tones.map(|(least, most)| most - least);
        let has_pattern = patterned >= LEAST_CELLS;
        let of_patterned =
            |part: usize| if has_pattern { part as f32 / patterned as f32 } else { 0.0 };
        let cells = cells.max(1) as f32;
        Self {
            gain,
            noise,
            brightness: luma / cells,
            colourfulness: coloured.map(|coloured| f32::from(coloured) / cells),
            // A plain view from which its one thing has been taken is not blank.
            blank: frame_tones < EVEN_TONE && known_tones > 3.0 * EVEN_TONE && kept < 0.9 * cells,
            has_pattern,
            recognised: 1.0 - of_patterned(count(&unrecognised, 0, 1, CELLS)),
            // A lens blurs the whole view, and not just the place of its one patterned thing.
            blurred: if 8 * blurred > CELLS { of_patterned(blurred) } else { 0.0 },
            foreign: of_patterned(foreign),
            covered: covered as f32 / cells,
            partly_intact: (0..ROWS).any(|row| is_intact(row * COLUMNS, 1, COLUMNS))
                || (0..COLUMNS).any(|column| is_intact(column, COLUMNS, ROWS)),
            unrecognised,
        }
    }

    /// The share of the unrecognised cells that `mask` covers. Something before the lens covers
    /// nearly all. In another view, many happen to keep their colour.
    pub fn hidden_by(&self, mask: &Bitmap) -> f32 {
        let cells = || (0..CELLS).filter(|&cell| self.unrecognised[cell]);
        let hidden = cells().filter(|&cell| {
            let (band, block) = place(cell, mask.size());
            let column = block * BLOCK_CELLS + cell % BLOCK_CELLS;
            mask.get(column * CELL + CELL / 2, band * CELL + CELL / 2)
        });
        hidden.count() as f32 / cells().count().max(1) as f32
    }
}
