//! From the light of cells to that of pixels.
//!
//! A shadow's edge can run through a cell. So a pixel may have any gain between those of the cells
//! around it. Where nearly all of a cell fits such a gain, the frame shows its new background.

use super::cell::Cell;
use super::{ATTENTION, Illumination, Sighting, around, count_by_cells};
use crate::patch::{BLOCK_CELLS, CELL};
use stillwatch_compute::{Engine, Isa, LANES, Lanes, dispatch, spread};
use stillwatch_frame::{Bitmap, Picture};
use stillwatch_gmm_core::LightChange;

/// How far a pixel may lie from the estimate: in multiples of the noise, and as a share of its brightness.
const NOISE_TOLERANCE: f32 = 3.0;
const GAIN_TOLERANCE: f32 = 0.04;
/// The further share of the change itself, which no two surfaces take quite alike.
const CHANGE_TOLERANCE: f32 = 0.3;
/// Grey levels by which its chroma may be off.
const CHROMA_TOLERANCE: i16 = 7;
/// After less change than this, scaling the background is exact enough.
const FAINT: f32 = 0.08;
/// Every cell counts as changed by this many times the mean over the view.
const UNREST: f32 = 10.0;
/// A cell holds part of an object if more pixels fit no gain than this times its recent change, or than this.
const MISFITS: f32 = 60.0;
const MOST_MISFITS: f32 = 50.0;
/// Luma above this may have been cut off by the sensor.
const CLIPPED: i16 = 243;

fn fixed(value: f32) -> i16 {
    (value * f32::from(LightChange::ONE) + 0.5_f32.copysign(value)) as i16
}

impl Illumination {
    /// Works out, for the light that [`estimate`](Self::estimate) has just found, the
    /// [changes](Self::changes) and the pixels at which the frame `shows` the background.
    pub fn resolve(
        &mut self,
        engine: &Engine,
        seen: Sighting<'_>,
        background: &Picture,
        shows: &mut Bitmap,
    ) {
        let hidden = seen.hidden;
        let (cells, attention, recent) = (&*self.cells, &*self.attention, &*self.recent);
        let (stride, columns, blocks) = (self.stride, self.size.width, hidden.size().row_blocks());
        let unrest = UNREST * self.unrest;
        let [frame_colour, known_colour] = seen.survey.colourfulness;
        let unchanged = LightChange {
            grey: seen.recoloured && frame_colour < known_colour,
            ..LightChange::default()
        };
        engine.for_each(shows.bands_mut().zip(self.changes.chunks_mut(blocks)).enumerate(), |(band, (shows, changes))| {
            shows.fill(0);
            for (block, change) in changes.iter_mut().enumerate() {
                let (mut range, mut allowed) = ([[0; BLOCK_CELLS]; 2], [None; BLOCK_CELLS]);
                *change = unchanged;
                for lane in 0..BLOCK_CELLS.min(columns - block * BLOCK_CELLS) {
                    let cell = (band + 1) * stride + 1 + block * BLOCK_CELLS + lane;
                    if attention[cell] == ATTENTION as u16 || seen.recoloured {
                        let strength = around(cell, stride).into_iter().fold(unrest, |most, near| most.max(recent[near].strength()));
                        allowed[lane] = (strength > FAINT || seen.recoloured).then_some((strength * MISFITS).min(MOST_MISFITS) as u8);
                        let near = around(cell, stride).into_iter().map(|near| &cells[near]);
                        let light = if cells[cell].is_known() { cells[cell].light } else { Cell::STEADY.light };
                        [range[0][lane], range[1][lane]] = gains_among(light.gain, near, seen.drift());
                        change.gain[lane] = fixed(light.gain);
                        [change.tint[0][lane], change.tint[1][lane]] = light.tint.map(|tint| fixed(tint.clamp(-1.0, 1.0)));
                    }
                }
                if allowed == [None; BLOCK_CELLS] {
                    continue;
                }
                let first = band * hidden.size().band_blocks();
                let rows = (block..shows.len()).step_by(blocks);
                let mut misfits = [0; CELL];
                if !seen.recoloured {
                    let rows = rows.clone().map(|at| first + at);
                    dispatch!(engine.level(), isa => find_misfits(isa, seen, background, change, range, rows, &mut misfits));
                }
                let counts = count_by_cells(misfits.into_iter());
                let clear = |lane: usize| Some(counts[lane]) <= allowed[lane];
                let clear = u32::from_le_bytes(core::array::from_fn(|lane| 255 * u8::from(clear(lane))));
                for (at, misfits) in rows.zip(misfits) {
                    shows[at] = clear & !misfits & !hidden.words()[first + at];
                }
            }
        });
        shows.trim();
    }

    /// The last change that was [resolved](Self::resolve), for each block of each band in turn.
    pub fn changes(&self) -> &[LightChange] {
        &self.changes
    }
}

/// The least and the greatest gain of a pixel whose cell has `own`, in fixed point.
fn gains_among<'a>(own: f32, near: impl Iterator<Item = &'a Cell>, drift: f32) -> [i16; 2] {
    let gains = near.filter(|near| near.is_known()).map(|near| near.light.gain);
    let (least, most) =
        gains.fold((own, own), |(least, most), gain| (least.min(gain), most.max(gain)));
    let slack = |gain: f32| {
        gain * (GAIN_TOLERANCE + drift) + CHANGE_TOLERANCE * (gain - 1.0).abs() * gain.min(1.0)
    };
    [least - slack(least), most + slack(most)].map(fixed)
}

#[inline(always)]
fn scaled<I: Isa>(levels: Lanes<I>, gain: Lanes<I>) -> Lanes<I> {
    (levels << 3).mul_round(gain)
}

/// Sets, for each of the `blocks`, the pixels whose colour no gain in the `range` explains.
#[inline(always)]
fn find_misfits<I: Isa>(
    isa: I,
    seen: Sighting<'_>,
    background: &Picture,
    change: &LightChange,
    range: [[i16; BLOCK_CELLS]; 2],
    blocks: impl Iterator<Item = usize>,
    out: &mut [u32],
) {
    let (gain, least, most) =
        (spread(isa, change.gain), spread(isa, range[0]), spread(isa, range[1]));
    let tints = [spread(isa, change.tint[0]), spread(isa, change.tint[1])];
    let tolerance = (NOISE_TOLERANCE * seen.survey.noise).min(255.0) as i16 + 1;
    let (frame, background) = (seen.picture.planes(), background.planes());
    for (at, out) in blocks.map(|block| block * LANES).zip(out) {
        let (luma, known) = (isa.widen(&frame[0][at..]), isa.widen(&background[0][at..]));
        // How bright a clipped pixel really was is not known.
        let brightest = known.gt(CLIPPED).select(255, scaled(known, most));
        let mut misfit =
            luma.gt(brightest + tolerance) | luma.lt(scaled(known, least).min(255) - tolerance);
        for channel in 1..if seen.picture.has_colour() { 3 } else { 1 } {
            let (chroma, cast) =
                (isa.widen(&background[channel][at..]) - 128, scaled(luma, tints[channel - 1]));
            let error = isa.widen(&frame[channel][at..]) - 128 - scaled(chroma, gain) - cast;
            misfit = misfit
                | error
                    .abs()
                    .gt((scaled(chroma.abs(), most - least) >> 1) + cast.abs() + CHROMA_TOLERANCE);
        }
        *out = misfit.bits();
    }
}
