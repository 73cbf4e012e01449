//! The cone test for shadow and highlight.
//!
//! Light scales a colour along the ray from black, in YCbCr as in RGB. The luma gives the scale,
//! and the chroma must then agree with it.

use crate::band::specialise;
use crate::gaussian::{Gaussian, Sample, Samples, squared};
use crate::rules::{ConeRules, MEAN_BITS};
use crate::{Band, Observation};
use stillwatch_compute::Isa;
use stillwatch_frame::Occupied;

const NEUTRAL_CHROMA: i16 = 128 << MEAN_BITS;

impl Band<'_> {
    /// Moves the foreground pixels that lie in a background mode's cone to shadow or highlight.
    pub(crate) fn find_lighting(&self, seen: Observation<'_>, masks: [&mut [u32]; 3]) {
        if let Some(cone) = self.rules.cone.filter(|cone| self.shape.colour || cone.on_grey) {
            specialise!(self.test_cones(cone, seen, masks));
        }
    }

    #[inline(always)]
    fn test_cones<I: Isa, const C: usize, const V: usize>(
        &self,
        isa: I,
        cone: ConeRules,
        seen: Observation<'_>,
        [foreground, shadow, highlight]: [&mut [u32]; 3],
    ) {
        let (samples, mut occupied) = (Samples::of(seen, self.blocks()), Occupied::default());
        while let Some(block) = occupied.next(foreground) {
            let foreground = &mut foreground[block];
            for mode in 0..self.shape.modes {
                let candidates = *foreground & self.headers[block].background[mode];
                if candidates == 0 {
                    break;
                }
                let sample = samples.load(isa, block);
                let gaussian = self.gaussian::<I, C, V>(isa, self.slot(block, mode));
                let lit = within_cone(isa, cone, &gaussian, &sample, candidates);
                let darker = sample.colour[0].lt(gaussian.mean[0]).bits();
                *foreground &= !lit;
                shadow[block] |= lit & darker;
                highlight[block] |= lit & !darker;
            }
        }
    }
}

#[inline(always)]
fn within_cone<I: Isa, const C: usize, const V: usize>(
    isa: I,
    cone: ConeRules,
    gaussian: &Gaussian<I, C, V>,
    sample: &Sample<I, C>,
    candidates: u32,
) -> u32 {
    let (luma, mean_luma) = (sample.colour[0] >> MEAN_BITS, gaussian.mean[0] >> MEAN_BITS);
    let outside =
        (luma << 6).lt(mean_luma * cone.darkest) | (luma << 6).gt(mean_luma * cone.brightest);
    let candidates = candidates & !outside.bits();
    if candidates == 0 {
        return 0;
    }
    // One is 16,384 here, and the half step undoes the rounding down.
    let scale = (luma.ratio(mean_luma) << 8) + 128;
    let mut residual = isa.splat(0);
    for channel in 1..C {
        let expected = (gaussian.mean[channel] - NEUTRAL_CHROMA).mul_round(scale) << 1;
        let error =
            (sample.colour[channel] - NEUTRAL_CHROMA).saturating_sub(expected).max(-i16::MAX);
        residual = residual.saturating_add(squared(error));
    }
    let squared_scale = scale.mul_round(scale).min(16_383) << 1;
    let radius = gaussian.variance[V - 1].mul_round(cone.reach).mul_round(squared_scale);
    let slope = squared(sample.colour[0]).mul_round(cone.slope);
    candidates & !residual.gt(radius.saturating_add(radius).saturating_add(slope)).bits()
}
