//! Changes that come from outside the mixture: restarts, and copies between models.

use crate::band::specialise;
use crate::gaussian::{Gaussian, Samples};
use crate::learn::NEW;
use crate::rules::{MEAN_BITS, WEIGHT_ONE};
use crate::{Band, MAX_MODES, Observation};
use stillwatch_compute::{Isa, LANES, dispatch};
use stillwatch_frame::Picture;

/// The blocks that hold any of `pixels`, each with its word.
fn chosen(pixels: &[u32]) -> impl Iterator<Item = (usize, u32)> + '_ {
    pixels.iter().copied().enumerate().filter(|&(_, word)| word != 0)
}

impl Band<'_> {
    /// Gives `pixels` one new mode, at their colour in `picture`.
    pub fn restart(&mut self, picture: &Picture, pixels: &[u32]) {
        for (block, pixels) in chosen(pixels) {
            self.restart_block(picture, block, pixels);
        }
    }

    pub(crate) fn restart_block(&mut self, picture: &Picture, block: usize, pixels: u32) {
        specialise!(self.restart_lanes(picture, block, pixels));
    }

    #[inline(always)]
    fn restart_lanes<I: Isa, const C: usize, const V: usize>(
        &mut self,
        isa: I,
        picture: &Picture,
        block: usize,
        pixels: u32,
    ) {
        let pixels = isa.mask(pixels);
        let sample = Samples::<C>::of(Observation::of(picture), self.blocks()).load(isa, block);
        self.put_gaussian(isa, block, pixels, &Gaussian::<I, C, V>::at(isa, &sample, self.rules));
        self.mode_weights[block].inverse_count =
            pixels.select(NEW, isa.load(&self.mode_weights[block].inverse_count)).block();
        for mode in 0..self.headers[block].modes().max(1) {
            let weight = if mode == 0 { WEIGHT_ONE } else { 0 };
            self.set_weight(block, mode, pixels.select(weight, self.weight(isa, block, mode)));
        }
        self.mark_background(isa, block);
    }

    /// Gives `pixels` the modes that they have in the same band of a mixture of the same shape.
    pub fn copy_from(&mut self, other: &Band<'_>, pixels: &[u32]) {
        assert!(self.shape == other.shape && self.blocks() == other.blocks(), "the bands differ");
        for (block, pixels) in chosen(pixels) {
            self.copy_block(other, block, pixels);
        }
    }

    fn copy_block(&mut self, other: &Band<'_>, block: usize, pixels: u32) {
        dispatch!(self.level, isa => self.copy_lanes(isa, other, block, pixels));
    }

    #[inline(always)]
    fn copy_lanes(&mut self, isa: impl Isa, other: &Band<'_>, block: usize, pixels: u32) {
        let (pixels, planes) = (isa.mask(pixels), self.planes());
        self.headers[block].used =
            self.headers[block].modes().max(other.headers[block].modes()) as u8;
        for mode in 0..self.headers[block].modes() {
            let slot = self.slot(block, mode);
            let (weights, source) = (&mut self.mode_weights[slot], &other.mode_weights[slot]);
            weights.weight =
                pixels.select(isa.load(&source.weight), isa.load(&weights.weight)).block();
            weights.inverse_count = pixels
                .select(isa.load(&source.inverse_count), isa.load(&weights.inverse_count))
                .block();
            for plane in slot * planes..(slot + 1) * planes {
                let (ours, theirs) = (&mut self.gaussians[plane], &other.gaussians[plane]);
                *ours = pixels.select(isa.load(theirs), isa.load(ours)).block();
            }
        }
        self.mark_background(isa, block);
    }

    /// Copies `pixels` from `other`, less the background mode that they match there, whose weight
    /// the remaining background modes share. A pixel with no such modes keeps its own.
    pub fn propagate_and_drop(&mut self, other: &Band<'_>, seen: Observation<'_>, pixels: &[u32]) {
        assert!(self.shape == other.shape && self.blocks() == other.blocks(), "the bands differ");
        for (block, pixels) in chosen(pixels) {
            let background = other.headers[block].background;
            let matched =
                specialise!(other.matching_background(seen, block, pixels & background[1]));
            let pixels = matched.iter().fold(0, |all, pixels| all | pixels);
            if pixels != 0 {
                self.copy_block(other, block, pixels);
                dispatch!(self.level, isa => self.drop_modes(isa, block, pixels, matched, background));
            }
        }
    }

    /// For each mode, those of `pixels` for which it is the first background mode to match.
    #[inline(always)]
    fn matching_background<I: Isa, const C: usize, const V: usize>(
        &self,
        isa: I,
        seen: Observation<'_>,
        block: usize,
        mut pixels: u32,
    ) -> [u32; MAX_MODES] {
        let sample = Samples::<C>::of(seen, self.blocks()).load(isa, block);
        let mut matched = self.headers[block].background;
        for (mode, matched) in matched.iter_mut().enumerate().take(self.shape.modes) {
            *matched &= pixels
                & !self
                    .gaussian::<I, C, V>(isa, self.slot(block, mode))
                    .misses(&sample, self.rules)
                    .bits();
            pixels &= !*matched;
        }
        matched
    }

    #[inline(always)]
    fn drop_modes(
        &mut self,
        isa: impl Isa,
        block: usize,
        pixels: u32,
        dropped: [u32; MAX_MODES],
        background: [u32; MAX_MODES],
    ) {
        let modes = self.headers[block].modes();
        let (mut freed, mut remaining) = (isa.splat(0), isa.splat(0));
        for mode in 0..modes {
            freed = isa.mask(dropped[mode]).select(self.weight(isa, block, mode), freed);
            remaining = remaining + isa.mask(background[mode] & !dropped[mode]).select(1, 0);
        }
        let mut share = freed;
        for count in 2..MAX_MODES as i16 {
            share = remaining
                .lt(count)
                .select(share, freed.mul_round((32_767 / i32::from(count)) as i16));
        }
        for mode in 0..modes {
            let weight = self.weight(isa, block, mode)
                + isa.mask(pixels & background[mode]).select(share, 0);
            self.set_weight(block, mode, isa.mask(dropped[mode]).select(0, weight));
        }
        for mode in 1..modes {
            let emptied = self.weight(isa, block, mode - 1).lt(1) & isa.mask(pixels);
            self.swap_with_previous(isa, block, mode, self.planes(), emptied);
        }
        self.mark_background(isa, block);
    }

    /// Writes each pixel's heaviest mean into the band's rows of a picture.
    pub fn render(&self, planes: [&mut [u8]; 3]) {
        dispatch!(self.level, isa => self.render_lanes(isa, planes));
    }

    #[inline(always)]
    fn render_lanes(&self, isa: impl Isa, planes: [&mut [u8]; 3]) {
        for (channel, plane) in planes.into_iter().enumerate().take(self.shape.channels()) {
            let gaussians = self.gaussians.chunks_exact(self.planes());
            for (out, gaussian) in plane.as_chunks_mut::<LANES>().0.iter_mut().zip(gaussians) {
                *out = (isa.load(&gaussian[channel]).saturating_add(1 << (MEAN_BITS - 1)).max(0)
                    >> MEAN_BITS)
                    .bytes();
            }
        }
    }
}
