//! Kernel density estimation over a window of samples (Elgammal, Harwood and Davis, 2000).

use crate::kernel::{Colour, EDGE, distance, follow_noise, load, reciprocal_radius, store};
use crate::{BackgroundModel, Tolerance, WINDOW};
use alloc::boxed::Box;
use stillwatch_compute::{
    Block, Engine, Isa, LANES, Lanes, Memory, OutOfMemory, dispatch, persist,
};
use stillwatch_frame::{Bitmap, Picture, Size};

/// A pixel is background if its density is above that of eight equal samples, which give 64 each.
/// From twice that, its probability is 0.
const CERTAIN: i16 = 2 * 8 * 64;

/// Each pixel's last [`WINDOW`] samples. A pixel is foreground where their density is low.
///
/// The kernel is Epanechnikov's, which needs no exponential. Its radius follows each pixel's noise.
/// The background picture is the sample of the highest density so far.
#[derive(Debug)]
pub struct KernelDensity {
    /// For each block, sample after sample, and within that channel after channel.
    samples: Box<[u8]>,
    /// For each block, which sample of each pixel is the oldest.
    oldest: Box<[Block]>,
    deviation: Box<[Block]>,
    background: Picture,
}

persist!(KernelDensity { samples, oldest, deviation, background });

impl KernelDensity {
    /// A model that awaits its first [picture](BackgroundModel::restart).
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        let channels = if colour { 3 } else { 1 };
        Ok(Self {
            samples: memory.filled(size.blocks().saturating_mul(WINDOW * channels * LANES), 0)?,
            oldest: memory.filled(size.blocks(), Block::default())?,
            deviation: memory.filled(size.blocks(), Block::default())?,
            background: Picture::new(memory, size, colour)?,
        })
    }

    fn bands_mut(&mut self) -> impl Iterator<Item = Band<'_>> + Send {
        let (blocks, window) =
            (self.background.size().band_blocks(), self.samples.len() / self.oldest.len());
        let parts = self.samples.chunks_mut(blocks * window).zip(self.oldest.chunks_mut(blocks));
        let parts = parts.zip(self.deviation.chunks_mut(blocks)).zip(self.background.bands_mut());
        parts.enumerate().map(move |(index, (((samples, oldest), deviation), background))| Band {
            first: index * blocks,
            window,
            samples,
            oldest,
            deviation,
            background,
        })
    }
}

struct Band<'a> {
    first: usize,
    /// The bytes of one block's samples.
    window: usize,
    samples: &'a mut [u8],
    oldest: &'a mut [Block],
    deviation: &'a mut [Block],
    background: [&'a mut [u8]; 3],
}

impl Band<'_> {
    /// The density at `colour`. Summing stops once every pixel has more than `enough`.
    #[inline(always)]
    fn density<I: Isa>(
        &self,
        isa: I,
        block: usize,
        colour: &Colour<I>,
        reciprocal: Lanes<I>,
        enough: i16,
    ) -> Lanes<I> {
        let mut sum = isa.splat(0);
        for sample in
            self.samples[block * self.window..][..self.window].chunks_exact(self.window / WINDOW)
        {
            let (luma, chroma) = sample.split_at(LANES);
            let (cb, cr) = chroma.split_at(chroma.len() / 2);
            let distance = distance(colour, &load(isa, [luma, cb, cr], 0), reciprocal);
            sum = sum + ((isa.splat(EDGE) - distance).max(0) >> 6);
            if !sum.lt(enough).any() {
                break;
            }
        }
        sum
    }

    /// Overwrites sample `index` of the `chosen` pixels.
    #[inline(always)]
    fn put<I: Isa>(&mut self, isa: I, block: usize, index: usize, chosen: u32, colour: Colour<I>) {
        let len = self.window / WINDOW;
        let (luma, chroma) =
            self.samples[block * self.window + index * len..][..len].split_at_mut(LANES);
        let (cb, cr) = chroma.split_at_mut(chroma.len() / 2);
        store(isa, &mut [luma, cb, cr], 0, isa.mask(chosen), colour);
    }

    #[inline(always)]
    fn restart(&mut self, isa: impl Isa, picture: &Picture, pixels: &[u32]) {
        for (block, &word) in pixels.iter().enumerate().filter(|it| *it.1 != 0) {
            let (colour, chosen) =
                (load(isa, picture.planes(), self.first + block), isa.mask(word));
            for index in 0..WINDOW {
                self.put(isa, block, index, word, colour);
            }
            store(isa, &mut self.background, block, chosen, colour);
            self.deviation[block] = chosen.select(0, isa.load(&self.deviation[block])).block();
        }
    }

    #[inline(always)]
    fn classify(&self, isa: impl Isa, picture: &Picture, tolerance: Tolerance, out: &mut [u8]) {
        for (block, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let colour = load(isa, picture.planes(), self.first + block);
            let reciprocal = reciprocal_radius(isa, &self.deviation[block], tolerance);
            let density = self.density(isa, block, &colour, reciprocal, CERTAIN);
            *out = (isa.splat(255) - (density >> 2)).max(0).bytes();
        }
    }

    #[inline(always)]
    fn learn(&mut self, isa: impl Isa, picture: &Picture, tolerance: Tolerance, pixels: &[u32]) {
        for (block, &word) in pixels.iter().enumerate().filter(|it| *it.1 != 0) {
            let (colour, chosen) =
                (load(isa, picture.planes(), self.first + block), isa.mask(word));
            // Pixels that have skipped samples are at other places in their windows.
            let (oldest, mut rest) =
                (isa.load(&self.oldest[block]).clamp(0, WINDOW as i16 - 1), word);
            while rest != 0 {
                let index = oldest.block().0[rest.trailing_zeros() as usize];
                let alike = rest & (oldest - index).abs().lt(1).bits();
                self.put(isa, block, index as usize, alike, colour);
                rest &= !alike;
            }
            let next = oldest.lt(WINDOW as i16 - 1).select(oldest + 1, 0);
            self.oldest[block] = chosen.select(next, oldest).block();

            let known = load(isa, self.background.each_ref().map(|plane| &**plane), block);
            follow_noise(isa, &mut self.deviation[block], chosen, [colour[0], known[0]]);
            let reciprocal = reciprocal_radius(isa, &self.deviation[block], tolerance);
            let new = self.density(isa, block, &colour, reciprocal, i16::MAX);
            let old = self.density(isa, block, &known, reciprocal, i16::MAX);
            store(isa, &mut self.background, block, chosen & new.gt(old), colour);
        }
    }
}

impl BackgroundModel for KernelDensity {
    fn restart(&mut self, engine: &Engine, picture: &Picture, pixels: &Bitmap) {
        let words = pixels.words().chunks(pixels.size().band_blocks());
        engine.for_each(self.bands_mut().zip(words), |(mut band, words)| {
            dispatch!(engine.level(), isa => band.restart(isa, picture, words));
        });
    }

    fn classify(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        tolerance: Tolerance,
        out: &mut Picture,
    ) {
        engine.for_each(self.bands_mut().zip(out.bands_mut()), |(band, [out, ..])| {
            dispatch!(engine.level(), isa => band.classify(isa, picture, tolerance, out));
        });
    }

    fn learn(&mut self, engine: &Engine, picture: &Picture, tolerance: Tolerance, pixels: &Bitmap) {
        let words = pixels.words().chunks(pixels.size().band_blocks());
        engine.for_each(self.bands_mut().zip(words), |(mut band, words)| {
            dispatch!(engine.level(), isa => band.learn(isa, picture, tolerance, words));
        });
    }

    fn background(&self) -> &Picture {
        &self.background
    }
}
