//! Taking a mixture's modes out, pixel by pixel, and putting them back.

use super::Mixture;
use crate::MAX_MODES;
use crate::band::Header;
use crate::noise::NoiseEstimate;
use crate::rules::{MEAN_BITS, RATE_ONE, VARIANCE_BITS, WEIGHT_ONE};
use core::time::Duration;
use stillwatch_compute::{Corrupt, Engine, LANES, Persist, Reader, Sink, dispatch, layout};
use stillwatch_frame::BAND_ROWS;

/// One mode in fixed point: its weight in 16,384ths, its inverse count in 32,768ths, three means in
/// 128ths and three variances in 16ths. Those that the mixture's shape lacks are zero.
pub type FixedMode = [i16; 8];

const MEANS: usize = 2;
const VARIANCES: usize = 5;

// Stored snapshots have these scales. If the kernels' change, convert them here.
const _: () =
    assert!(WEIGHT_ONE == 16_384 && RATE_ONE == 32_768.0 && MEAN_BITS == 7 && VARIANCE_BITS == 4);

impl Mixture {
    /// The slot of each mode of a pixel.
    #[inline]
    fn slots(&self, x: usize, y: usize) -> impl Iterator<Item = usize> + use<> {
        let (row_blocks, top) = (self.size.row_blocks(), y - y % BAND_ROWS);
        let band_blocks = row_blocks * BAND_ROWS.min(self.size.height - top);
        let first = (top * self.shape.modes + y - top) * row_blocks + x / LANES;
        (0..self.shape.modes).map(move |mode| first + mode * band_blocks)
    }

    /// Fills in the modes of one pixel, heaviest first, and returns how many there are. A free slot
    /// among them is all zero. `out` has room for [`MAX_MODES`].
    pub fn get_modes(&self, x: usize, y: usize, out: &mut [FixedMode]) -> usize {
        let (channels, variances, lane) =
            (self.shape.channels(), self.shape.variances(), x % LANES);
        let used = self.headers[y * self.size.row_blocks() + x / LANES].modes();
        let mut count = 0;
        for (rank, (slot, out)) in self.slots(x, y).zip(out).enumerate().take(used) {
            let weights = &self.mode_weights[slot];
            *out = FixedMode::default();
            if weights.weight.0[lane] > 0 {
                let planes =
                    &self.gaussians[slot * (channels + variances)..][..channels + variances];
                let (means, variances) = planes.split_at(channels);
                (out[0], out[1]) = (weights.weight.0[lane], weights.inverse_count.0[lane]);
                for channel in 0..3 {
                    out[MEANS + channel] = means.get(channel).map_or(0, |plane| plane.0[lane]);
                    out[VARIANCES + channel] =
                        variances.get(channel).map_or(0, |plane| plane.0[lane]);
                }
                count = rank + 1;
            }
        }
        count
    }

    /// Replaces the modes of one pixel with as many of these as fit. They may come from a mixture of
    /// another shape. [`resume`](Self::resume) or loading must follow.
    pub fn set_modes(&mut self, x: usize, y: usize, modes: &[FixedMode]) {
        let (channels, variances, lane) =
            (self.shape.channels(), self.shape.variances(), x % LANES);
        for (rank, slot) in self.slots(x, y).enumerate() {
            let weights = &mut self.mode_weights[slot];
            let Some(mode) = modes.get(rank) else {
                weights.weight.0[lane] = 0;
                continue;
            };
            (weights.weight.0[lane], weights.inverse_count.0[lane]) = (mode[0], mode[1]);
            let planes =
                &mut self.gaussians[slot * (channels + variances)..][..channels + variances];
            let (means, variances) = planes.split_at_mut(channels);
            means.iter_mut().zip(&mode[MEANS..]).for_each(|(plane, &mean)| plane.0[lane] = mean);
            for (plane, &variance) in variances.iter_mut().zip(&mode[VARIANCES..]) {
                plane.0[lane] = if variance == 0 { mode[VARIANCES] } else { variance };
            }
        }
    }

    /// Goes on from the modes that have been set, which were learnt over `age` with this initial σ.
    pub fn resume(&mut self, engine: &Engine, age: Duration, sigma: f32) {
        (self.age, self.sigma) = (age, if sigma.is_finite() { sigma } else { 0.0 });
        self.noise.stop();
        for mut band in self.bands_mut(engine) {
            for block in 0..band.headers.len() {
                band.headers[block].used = band.shape.modes as u8;
                dispatch!(band.level, isa => band.mark_background(isa, block));
            }
        }
    }

    /// Leaves the picture's modes out of the saved state, for a caller that stores them itself.
    pub fn save_modes_apart(&mut self) {
        self.modes_saved_apart = true;
    }

    /// The pixels whose modes are in the saved state. Those that pad each row always are.
    fn saved_pixels(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let first = if self.modes_saved_apart { self.size.width } else { 0 };
        let columns = first..self.size.row_blocks() * LANES;
        (0..self.size.height).flat_map(move |y| columns.clone().map(move |x| (x, y)))
    }
}

impl Persist for Mixture {
    const LAYOUT: u64 =
        layout("sigma noise age visits headers modes", &[NoiseEstimate::LAYOUT, Header::LAYOUT]);

    fn save(&self, out: &mut dyn Sink) {
        self.sigma.save(out);
        self.noise.save(out);
        self.age.save(out);
        self.visits.save(out);
        self.headers.save(out);
        let mut modes = [FixedMode::default(); MAX_MODES];
        for (x, y) in self.saved_pixels() {
            let count = self.get_modes(x, y, &mut modes);
            (count as u8).save(out);
            modes[..count].as_flattened().save(out);
        }
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        const IMPOSSIBLE: Corrupt = Corrupt("impossible Mixture");
        self.sigma.load(input)?;
        self.noise.load(input)?;
        self.age.load(input)?;
        self.visits.load(input)?;
        self.headers.load(input)?;
        let mut modes = [FixedMode::default(); MAX_MODES];
        for (x, y) in self.saved_pixels() {
            let modes = modes.get_mut(..input.read::<u8>()?.into()).ok_or(IMPOSSIBLE)?;
            modes.as_flattened_mut().load(input)?;
            self.set_modes(x, y, modes);
        }
        let fits = self.headers.iter().all(|header| header.modes() <= self.shape.modes);
        if fits && self.sigma.is_finite() { Ok(()) } else { Err(IMPOSSIBLE) }
    }
}
