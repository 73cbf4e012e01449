//! The online update: match, move, split and insert. Weights are in `weights`.

use crate::band::specialise;
use crate::gaussian::{Gaussian, Sample, Samples};
use crate::rules::{Rates, Rules, SPLIT_SHRINK, VARIANCE_BITS};
use crate::{Band, MAX_MODES, Observation, Statistics};
use core::time::Duration;
use stillwatch_compute::{Isa, Lanes, Mask};

/// The inverse count of a new mode: its next observation is its second.
pub const NEW: i16 = 16_384;
/// The inverse count of a mode that was split, whose old estimate counts as seven observations.
const AFTER_SPLIT: i16 = 4096;

/// Pixels that learn slowly or not at all, as mask words. An empty slice stands for none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gate<'a> {
    /// These learn at [`Params::slowed_learning_time`](crate::Params::slowed_learning_time).
    pub slowed: &'a [u32],
    /// These are left exactly as they are.
    pub held: &'a [u32],
}

impl Gate<'_> {
    /// The part of a whole frame's gate that belongs to `band`.
    pub fn within(self, band: &Band<'_>) -> Self {
        Self {
            slowed: self.slowed.get(band.blocks()).unwrap_or_default(),
            held: self.held.get(band.blocks()).unwrap_or_default(),
        }
    }
}

/// One block's learning step.
#[derive(Clone, Copy)]
pub struct Step<I: Isa> {
    pub block: usize,
    /// The learning rate α, which is zero for pixels that do not learn.
    pub rate: Lanes<I>,
    pub slowed: Mask<I>,
    pub dither: i16,
}

impl Band<'_> {
    /// Learns from a picture that stands for the `elapsed` time since this band last learnt.
    pub fn learn(
        &mut self,
        seen: Observation<'_>,
        elapsed: Duration,
        gate: Gate<'_>,
    ) -> Statistics {
        let rates = Rates::new(self.params, elapsed, self.age);
        *self.visits = self.visits.wrapping_add(1);
        // Steps of the golden ratio cover all thresholds evenly, in any stretch of visits.
        let dither = self.visits.wrapping_mul(40_503) as i16;
        specialise!(self.learn_blocks(seen, rates, dither, gate))
    }

    #[inline(always)]
    fn learn_blocks<I: Isa, const C: usize, const V: usize>(
        &mut self,
        isa: I,
        seen: Observation<'_>,
        rates: Rates,
        dither: i16,
        gate: Gate<'_>,
    ) -> Statistics {
        let (rules, mut statistics) = (*self.rules, Statistics::default());
        let samples = Samples::<C>::of(seen, self.blocks());
        for (block, watched) in (0..self.headers.len()).zip(seen.watched(self.first_block)) {
            let learning = watched & !gate.held.get(block).unwrap_or(&0);
            if learning != 0 {
                let slowed = isa.mask(*gate.slowed.get(block).unwrap_or(&0));
                let rate = isa.mask(learning).select(slowed.select(rates.slowed, rates.usual), 0);
                let step = Step { block, rate, slowed, dither };
                let sample = samples.load(isa, block);
                statistics.pixels += learning.count_ones();
                self.learn_block::<I, C, V>(isa, &rules, step, &sample, &mut statistics);
            }
        }
        statistics
    }

    #[inline(always)]
    fn learn_block<I: Isa, const C: usize, const V: usize>(
        &mut self,
        isa: I,
        rules: &Rules,
        step: Step<I>,
        sample: &Sample<I, C>,
        statistics: &mut Statistics,
    ) {
        let header = self.headers[step.block];
        let (mut unmatched, mut split) = (step.rate.gt(0), isa.mask(0));
        let mut winners = [0; MAX_MODES];
        for (mode, winners) in (0..header.modes()).zip(&mut winners) {
            let slot = self.slot(step.block, mode);
            // A first mode always has weight, so the usual block never reads it.
            let candidates = if mode == 0 {
                unmatched
            } else {
                unmatched & isa.load(&self.mode_weights[slot].weight).gt(0)
            };
            if !candidates.any() {
                break;
            }
            let mut gaussian = self.gaussian::<I, C, V>(isa, slot);
            let matched = candidates & !gaussian.misses(sample, rules);
            *winners = matched.bits();
            unmatched = unmatched & !matched;

            let inverse_count = isa.load(&self.mode_weights[slot].inverse_count);
            // A new mode learns at 1/η, which would override the slow rate of a slowed pixel.
            let inverse_count_in_use =
                if mode == 0 { step.slowed.select(0, inverse_count) } else { inverse_count };
            move_towards(&mut gaussian, sample, inverse_count_in_use, step, rules);
            let too_wide = matched & split_if_wide(&mut gaussian, rules);
            split = split | too_wide;
            self.put_gaussian(isa, slot, matched, &gaussian);
            self.mode_weights[slot].inverse_count = too_wide
                .select(AFTER_SPLIT, matched.select(aged(inverse_count), inverse_count))
                .block();

            let wider = gaussian.variance[0].gt(rules.initial_variance).bits();
            let narrower = gaussian.variance[0].lt(rules.initial_variance).bits();
            let variances = &self.gaussians[slot * (C + V) + C];
            statistics.count_updates(*winners, header.background[mode], wider, narrower, variances);
        }

        let newcomers = unmatched | split;
        // A lone mode that matched keeps the whole weight.
        if header.modes() > 1 || newcomers.any() {
            self.update_weights(isa, rules, step, &winners);
            statistics.created += newcomers.bits().count_ones();
            self.insert(isa, step, newcomers, &Gaussian::<I, C, V>::at(isa, sample, rules));
            self.normalise(isa, step);
            // After a split, two modes have gained weight.
            for _ in 0..1 + usize::from(split.any()) {
                self.rank(isa, step.block, C + V);
            }
        }
    }

    /// Puts `gaussian` in each pixel's first free slot, or else in place of its lightest mode.
    #[inline(always)]
    fn insert<I: Isa, const C: usize, const V: usize>(
        &mut self,
        isa: I,
        step: Step<I>,
        mut pixels: Mask<I>,
        gaussian: &Gaussian<I, C, V>,
    ) {
        for mode in 1..self.shape.modes {
            if !pixels.any() {
                break;
            }
            let slot = self.slot(step.block, mode);
            let weights = &mut self.mode_weights[slot];
            let weight = isa.load(&weights.weight);
            let here = if mode + 1 == self.shape.modes { pixels } else { pixels & weight.lt(1) };
            weights.weight = here.select((step.rate >> 1).max(1), weight).block();
            weights.inverse_count = here.select(NEW, isa.load(&weights.inverse_count)).block();
            self.put_gaussian(isa, slot, here, gaussian);
            self.headers[step.block].used = self.headers[step.block].modes().max(mode + 1) as u8;
            pixels = pixels & !here;
        }
    }
}

/// Moves the mean and variance towards the sample at the mode's own rate, ρ = (1 − α)/η + α.
#[inline(always)]
fn move_towards<I: Isa, const C: usize, const V: usize>(
    gaussian: &mut Gaussian<I, C, V>,
    sample: &Sample<I, C>,
    inverse_count: Lanes<I>,
    step: Step<I>,
    rules: &Rules,
) {
    let rate = (inverse_count - inverse_count.mul_round(step.rate)).saturating_add(step.rate);
    let distances = gaussian.distances(sample, rules);
    for (mean, colour) in gaussian.mean.iter_mut().zip(sample.colour) {
        *mean = *mean + (colour - *mean).mul_dithered(rate, step.dither);
    }
    for ((variance, distance), floor) in
        gaussian.variance.iter_mut().zip(distances).zip(rules.min_variance)
    {
        let observed = distance.min(i16::MAX >> (VARIANCE_BITS + 1)) << (VARIANCE_BITS + 1);
        let moved = *variance + (observed - *variance).mul_dithered(rate, step.dither);
        *variance = moved.clamp(floor, rules.max_variance);
    }
}

/// Narrows modes that have grown to dominate, and tells where. The sample gets a mode of its own.
#[inline(always)]
fn split_if_wide<I: Isa, const C: usize, const V: usize>(
    gaussian: &mut Gaussian<I, C, V>,
    rules: &Rules,
) -> Mask<I> {
    let too_wide = gaussian.variance[0].gt(rules.split_variance);
    for (variance, floor) in gaussian.variance.iter_mut().zip(rules.min_variance) {
        *variance = too_wide.select(variance.mul_round(SPLIT_SHRINK).max(floor), *variance);
    }
    too_wide
}

/// 1/(η + 1) from r = 1/η with no division: r − r²(1 − ⅔r) is exact at both ends of the range, and
/// within 2% between them.
#[inline(always)]
fn aged<I: Isa>(inverse_count: Lanes<I>) -> Lanes<I> {
    let square = inverse_count.mul_round(inverse_count);
    let fall = square - square.mul_round(inverse_count.mul_round(21_845));
    (inverse_count - fall.max(1)).max(0)
}
