//! The weights of a block's modes: their update, their order, and which make up the background.
//!
//! On 32-bit Arm, which has one vector level and little flash, all kernels share one copy of these steps.

use crate::learn::Step;
use crate::rules::{Rules, WEIGHT_ONE};
use crate::{Band, MAX_MODES};
use stillwatch_compute::{Block, Isa, Lanes, Mask};

impl Band<'_> {
    #[inline(always)]
    pub(crate) fn weight<I: Isa>(&self, isa: I, block: usize, mode: usize) -> Lanes<I> {
        isa.load(&self.mode_weights[self.slot(block, mode)].weight)
    }

    #[inline(always)]
    pub(crate) fn set_weight<I: Isa>(&mut self, block: usize, mode: usize, weight: Lanes<I>) {
        self.mode_weights[self.slot(block, mode)].weight = weight.block();
    }

    /// ω += α(M − ω − c), where M is 1 for the winning mode. A mode that reaches zero is pruned.
    #[cfg_attr(not(target_arch = "arm"), inline(always))]
    pub(crate) fn update_weights<I: Isa>(
        &mut self,
        isa: I,
        rules: &Rules,
        step: Step<I>,
        winners: &[u32; MAX_MODES],
    ) {
        for (mode, &winners) in (0..self.headers[step.block].modes()).zip(winners) {
            let weight = self.weight(isa, step.block, mode);
            let target = isa.mask(winners).select(WEIGHT_ONE - rules.prior, -rules.prior);
            let moved = weight + (target - weight).mul_dithered(step.rate, step.dither);
            self.set_weight(step.block, mode, moved.max(i16::from(mode == 0)));
        }
    }

    /// Scales the weights by 2 − Σω, which stands for 1/Σω when the sum is near 1. It is further off
    /// only after a heavy mode was replaced, and each repeat squares the error.
    #[cfg_attr(not(target_arch = "arm"), inline(always))]
    pub(crate) fn normalise<I: Isa>(&mut self, isa: I, step: Step<I>) {
        let modes = self.headers[step.block].modes();
        for _ in 0..4 {
            let mut missing = isa.splat(WEIGHT_ONE);
            for mode in 0..modes {
                missing = missing - self.weight(isa, step.block, mode);
            }
            let growth = step.rate.gt(0).select(missing.clamp(-8191, 8191) << 1, 0);
            for mode in 0..modes {
                let weight = self.weight(isa, step.block, mode);
                let scaled = weight + weight.mul_dithered(growth, step.dither);
                self.set_weight(step.block, mode, scaled.max(i16::from(mode == 0)));
            }
            if !growth.abs().gt(512).any() {
                break;
            }
        }
    }

    /// Sorts the modes by weight and brings the header up to date. Only one mode of a pixel gains
    /// weight at a time, so one pass from the lightest is enough.
    #[cfg_attr(not(target_arch = "arm"), inline(always))]
    pub(crate) fn rank<I: Isa>(&mut self, isa: I, block: usize, planes: usize) {
        for mode in (1..self.headers[block].modes()).rev() {
            let overtaking = self.weight(isa, block, mode).gt(self.weight(isa, block, mode - 1));
            if overtaking.any() {
                self.swap_with_previous(isa, block, mode, planes, overtaking);
            }
        }
        self.mark_background(isa, block);
    }

    #[cfg_attr(not(target_arch = "arm"), inline(always))]
    pub(crate) fn swap_with_previous<I: Isa>(
        &mut self,
        isa: I,
        block: usize,
        mode: usize,
        planes: usize,
        pixels: Mask<I>,
    ) {
        let (earlier, later) = (self.slot(block, mode - 1), self.slot(block, mode));
        let (front, back) = self.gaussians.split_at_mut(later * planes);
        for (first, second) in front[earlier * planes..][..planes].iter_mut().zip(back) {
            swap(isa, pixels, first, second);
        }
        let (front, back) = self.mode_weights.split_at_mut(later);
        swap(isa, pixels, &mut front[earlier].weight, &mut back[0].weight);
        swap(isa, pixels, &mut front[earlier].inverse_count, &mut back[0].inverse_count);
    }

    /// The background is the fewest of the heaviest modes whose weights exceed the share T.
    #[cfg_attr(not(target_arch = "arm"), inline(always))]
    pub(crate) fn mark_background<I: Isa>(&mut self, isa: I, block: usize) {
        let (mut heavier, mut used) = (self.weight(isa, block, 0), 1);
        let mut background = [0; MAX_MODES];
        background[0] = u32::MAX;
        for (mode, background) in (1..self.headers[block].modes()).zip(&mut background[1..]) {
            let weight = self.weight(isa, block, mode);
            let alive = weight.gt(0);
            *background = (alive & !heavier.gt(self.rules.background_share)).bits();
            used = if alive.any() { mode + 1 } else { used };
            heavier = heavier + weight;
        }
        self.headers[block].used = used as u8;
        self.headers[block].background = background;
    }
}

#[inline(always)]
fn swap<I: Isa>(isa: I, pixels: Mask<I>, first: &mut Block, second: &mut Block) {
    let (a, b) = (isa.load(first), isa.load(second));
    (*first, *second) = (pixels.select(b, a).block(), pixels.select(a, b).block());
}
