//! Bringing the modes to another light.

use crate::Band;
use crate::rules::MEAN_BITS;
use stillwatch_compute::{Isa, LANES, Lanes, dispatch, spread};
use stillwatch_frame::Picture;

const NEUTRAL: i16 = 128 << MEAN_BITS;

/// A change of light in the four cells of 8×8 pixels that one block covers through a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LightChange {
    /// The factor on each cell's colours. Zero leaves the cell as it is.
    pub gain: [i16; 4],
    /// What is then added to Cb and to Cr, as a share of the luma.
    pub tint: [[i16; 4]; 2],
    /// Whether the cells lose all colour.
    pub grey: bool,
}

impl LightChange {
    /// A gain or a share of one.
    pub const ONE: i16 = 4096;

    /// Whether any cell changes.
    pub fn is_any(&self) -> bool {
        self.gain != [0; 4]
    }

    /// Y, Cb and Cr of a block in this light. All are in 128ths of a level, and chroma is less neutral.
    #[inline(always)]
    pub fn applied<I: Isa>(&self, isa: I, mut colour: [Lanes<I>; 3]) -> [Lanes<I>; 3] {
        let gain = spread(isa, self.gain);
        let relit = gain.gt(0);
        colour[0] = relit.select(times(colour[0], gain).min(255 << MEAN_BITS), colour[0]);
        for channel in 1..3 {
            let cast = times(colour[0], spread(isa, self.tint[channel - 1]));
            let chroma =
                times(colour[channel], gain).saturating_add(cast).clamp(-NEUTRAL, 127 << MEAN_BITS);
            colour[channel] =
                relit.select(if self.grey { isa.splat(0) } else { chroma }, colour[channel]);
        }
        colour
    }

    /// Applies the change to one block of a picture's `planes`.
    #[inline(always)]
    pub fn paint(&self, isa: impl Isa, planes: &mut [&mut [u8]; 3], block: usize) {
        let (mut colour, at) = ([isa.splat(0); 3], block * LANES);
        let channels = if planes[1].is_empty() { 1 } else { 3 };
        for channel in 0..channels {
            colour[channel] = (isa.widen(&planes[channel][at..]) << MEAN_BITS) - black(channel);
        }
        colour = self.applied(isa, colour);
        for channel in 0..channels {
            let levels = (colour[channel] + black(channel) + (1 << (MEAN_BITS - 1))) >> MEAN_BITS;
            planes[channel][at..][..LANES].copy_from_slice(&levels.bytes());
        }
    }
}

fn black(channel: usize) -> i16 {
    if channel == 0 { 0 } else { NEUTRAL }
}

/// `values` times a gain, held within 16 bits.
#[inline(always)]
fn times<I: Isa>(values: Lanes<I>, gain: Lanes<I>) -> Lanes<I> {
    values.mul_round(gain).clamp(-4095, 4095) << 3
}

impl Band<'_> {
    /// Applies `changes`, one for each block of a row, to every mode. Where `picture` `shows` the
    /// background, the heaviest mode takes its colour instead.
    pub fn relight(&mut self, changes: &[LightChange], picture: &Picture, shows: &[u32]) {
        dispatch!(self.level, isa => self.relight_lanes(isa, changes, picture, shows));
    }

    #[inline(always)]
    fn relight_lanes(
        &mut self,
        isa: impl Isa,
        changes: &[LightChange],
        picture: &Picture,
        shows: &[u32],
    ) {
        let (planes, channels, rules) = (self.planes(), self.shape.channels(), *self.rules);
        for (column, change) in changes.iter().enumerate().filter(|(_, change)| change.is_any()) {
            let gain = spread(isa, change.gain);
            for block in (column..self.headers.len()).step_by(changes.len()) {
                for mode in 0..self.headers[block].modes() {
                    let first = self.slot(block, mode) * planes;
                    let (means, variances) =
                        self.gaussians[first..][..planes].split_at_mut(channels);
                    let mut colour = [isa.splat(0); 3];
                    for (channel, mean) in means.iter().enumerate() {
                        colour[channel] = isa.load(mean) - black(channel);
                    }
                    colour = change.applied(isa, colour);
                    let shown = isa.mask(if mode == 0 { shows[block] } else { 0 });
                    for (channel, mean) in means.iter_mut().enumerate() {
                        let seen = isa.widen(
                            &picture.planes()[channel][(self.first_block + block) * LANES..],
                        );
                        *mean = shown
                            .select(seen << MEAN_BITS, colour[channel] + black(channel))
                            .block();
                    }
                    for (variance, floor) in variances.iter_mut().zip(rules.min_variance) {
                        let scaled = times(times(isa.load(variance), gain), gain)
                            .clamp(floor, rules.max_variance);
                        *variance = gain.gt(0).select(scaled, isa.load(variance)).block();
                    }
                }
            }
        }
    }
}
