//! One mode of 32 pixels in registers, and its match against a sample.
//!
//! `C` is the number of channels and `V` the number of variances.

use crate::rules::{MEAN_BITS, Rules};
use crate::{Band, Observation};
use core::ops::Range;
use stillwatch_compute::{Block, Bytes, Isa, LANES, Lanes, Mask};

/// 32 pixels of a picture, on the scale of means.
#[derive(Clone, Copy)]
pub struct Sample<I: Isa, const C: usize> {
    pub colour: [Lanes<I>; C],
    /// Added to every variance when matching.
    pub variance_inflation: Lanes<I>,
}

/// One band of a picture. Its planes have one length, so a loop over them checks few bounds.
#[derive(Clone, Copy)]
pub struct Samples<'a, const C: usize> {
    planes: [&'a [[u8; LANES]]; C],
    variance_inflation: &'a [Block],
}

impl<'a, const C: usize> Samples<'a, C> {
    #[inline(always)]
    pub fn of(seen: Observation<'a>, blocks: Range<usize>) -> Self {
        let mut planes = [&[][..]; C];
        for (blocks_of_band, plane) in planes.iter_mut().zip(seen.picture.planes()) {
            *blocks_of_band = &plane.as_chunks().0[blocks.clone()];
        }
        Self { planes, variance_inflation: seen.variance_inflation.map_or(&[], |all| &all[blocks]) }
    }

    #[inline(always)]
    pub fn bytes(&self, channel: usize, block: usize) -> Bytes {
        Bytes(self.planes[channel][block])
    }

    #[inline(always)]
    pub fn load<I: Isa>(&self, isa: I, block: usize) -> Sample<I, C> {
        let mut colour = [isa.splat(0); C];
        for (colour, plane) in colour.iter_mut().zip(self.planes) {
            *colour = isa.widen(&plane[block]) << MEAN_BITS;
        }
        let variance_inflation = match self.variance_inflation.get(block) {
            Some(variance_inflation) => isa.load(variance_inflation),
            None => isa.splat(0),
        };
        Sample { colour, variance_inflation }
    }
}

#[derive(Clone, Copy)]
pub struct Gaussian<I: Isa, const C: usize, const V: usize> {
    pub mean: [Lanes<I>; C],
    pub variance: [Lanes<I>; V],
}

/// A difference of means as a squared distance.
#[inline(always)]
pub fn squared<I: Isa>(difference: Lanes<I>) -> Lanes<I> {
    difference.mul_round(difference)
}

impl<I: Isa, const C: usize, const V: usize> Gaussian<I, C, V> {
    /// A new mode at the sample.
    #[inline(always)]
    pub fn at(isa: I, sample: &Sample<I, C>, rules: &Rules) -> Self {
        let mut variance = [isa.splat(rules.initial_variance); V];
        for (variance, floor) in variance.iter_mut().zip(rules.min_variance) {
            *variance = variance.max(floor);
        }
        Self { mean: sample.colour, variance }
    }

    /// The squared distance that each variance answers for.
    #[inline(always)]
    pub fn distances(&self, sample: &Sample<I, C>, rules: &Rules) -> [Lanes<I>; V] {
        let mut squares = sample.colour;
        for (square, mean) in squares.iter_mut().zip(self.mean) {
            *square = squared(*square - mean);
        }
        let mut distances = [squares[0]; V];
        if V == C {
            distances.copy_from_slice(&squares);
        } else {
            let chroma = squares[C - 2].saturating_add(squares[C - 1]).min(rules.chroma_limit);
            distances[0] = squares[0].saturating_add(chroma * rules.chroma_weight);
        }
        distances
    }

    /// The greatest squared distance that matches, for each variance.
    #[inline(always)]
    pub fn limits(&self, sample: &Sample<I, C>, rules: &Rules) -> [Lanes<I>; V] {
        let brightness_noise = squared(self.mean[0]).mul_round(rules.brightness_noise);
        let variance_inflation = sample.variance_inflation.saturating_add(brightness_noise);
        let mut limits = self.variance;
        for (limit, reach) in limits.iter_mut().zip(rules.reach) {
            *limit = limit.saturating_add(variance_inflation).mul_round(reach);
        }
        limits
    }

    /// The pixels that lie too far from the mode to match it.
    #[inline(always)]
    pub fn misses(&self, sample: &Sample<I, C>, rules: &Rules) -> Mask<I> {
        let (distances, limits) = (self.distances(sample, rules), self.limits(sample, rules));
        let mut misses = distances[0].gt(limits[0]);
        for index in 1..V {
            misses = misses | distances[index].gt(limits[index]);
        }
        misses
    }
}

impl Band<'_> {
    #[inline(always)]
    pub(crate) fn gaussian<I: Isa, const C: usize, const V: usize>(
        &self,
        isa: I,
        slot: usize,
    ) -> Gaussian<I, C, V> {
        let planes = &self.gaussians[slot * (C + V)..][..C + V];
        let mut gaussian = Gaussian { mean: [isa.splat(0); C], variance: [isa.splat(0); V] };
        for (mean, plane) in gaussian.mean.iter_mut().zip(planes) {
            *mean = isa.load(plane);
        }
        for (variance, plane) in gaussian.variance.iter_mut().zip(&planes[C..]) {
            *variance = isa.load(plane);
        }
        gaussian
    }

    /// Stores `gaussian` for the chosen `pixels` only.
    #[inline(always)]
    pub(crate) fn put_gaussian<I: Isa, const C: usize, const V: usize>(
        &mut self,
        isa: I,
        slot: usize,
        pixels: Mask<I>,
        gaussian: &Gaussian<I, C, V>,
    ) {
        let (means, variances) = self.gaussians[slot * (C + V)..][..C + V].split_at_mut(C);
        for (plane, mean) in means.iter_mut().zip(gaussian.mean) {
            *plane = pixels.select(mean, isa.load(plane)).block();
        }
        for (plane, variance) in variances.iter_mut().zip(gaussian.variance) {
            *plane = pixels.select(variance, isa.load(plane)).block();
        }
    }
}
