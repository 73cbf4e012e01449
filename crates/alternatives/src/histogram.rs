//! The most frequent value of each pixel as its background.

use crate::kernel::{distance, follow_noise, load, reciprocal_radius, store};
use crate::{BackgroundModel, Tolerance, WINDOW};
use alloc::boxed::Box;
use stillwatch_compute::{
    Block, Engine, Isa, LANES, Lanes, Memory, OutOfMemory, dispatch, persist,
};
use stillwatch_frame::{Bitmap, Picture, Size};

/// Levels from the centre of one bin to the next.
const STEP: i16 = 8;
const BINS: usize = 256 / STEP as usize + 1;
/// A sample adds `STEP << 5` in all, so counts sum to [`WINDOW`] times that at most: 25,600.
const SAMPLE_SHIFT: u32 = 5;
/// The share of each count that a sample takes away, in 32,768ths.
const DECAY: i16 = (32_768 / WINDOW + 1) as i16;

/// A histogram for each pixel and channel, whose past fades over [`WINDOW`] samples. A pixel is
/// foreground where it is far from their peaks.
///
/// A sample is shared between its two nearest bins, so the peak is found to a level, not to a bin.
#[derive(Debug)]
pub struct Histogram {
    /// For each block, channel after channel, and within that bin after bin.
    counts: Box<[Block]>,
    deviation: Box<[Block]>,
    background: Picture,
}

persist!(Histogram { counts, deviation, background });

/// What a sample does to a pixel's histograms.
#[derive(Clone, Copy, PartialEq)]
enum Update {
    Replace,
    Add,
}

impl Histogram {
    /// A model that awaits its first [picture](BackgroundModel::restart).
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        let channels = if colour { 3 } else { 1 };
        Ok(Self {
            counts: memory.filled(size.blocks() * channels * BINS, Block::default())?,
            deviation: memory.filled(size.blocks(), Block::default())?,
            background: Picture::new(memory, size, colour)?,
        })
    }

    fn update(&mut self, engine: &Engine, picture: &Picture, pixels: &Bitmap, update: Update) {
        let (blocks, per_block) =
            (pixels.size().band_blocks(), self.counts.len() / self.deviation.len());
        let bands =
            self.counts.chunks_mut(blocks * per_block).zip(self.deviation.chunks_mut(blocks));
        let bands = bands.zip(self.background.bands_mut()).enumerate();
        engine.for_each(bands, |(band, ((counts, deviation), mut background))| {
            dispatch!(engine.level(), isa => {
                for (block, counts) in counts.chunks_exact_mut(per_block).enumerate() {
                    let word = pixels.words()[band * blocks + block];
                    if word == 0 {
                        continue;
                    }
                    let (colour, chosen) = (load(isa, picture.planes(), band * blocks + block), isa.mask(word));
                    let mut peaks = colour;
                    for (peak, counts) in peaks.iter_mut().zip(counts.as_chunks_mut().0) {
                        count(isa, counts, word, *peak, update);
                        *peak = find_peak(isa, counts);
                    }
                    store(isa, &mut background, block, chosen, peaks);
                    follow_noise(isa, &mut deviation[block], chosen, [colour[0], peaks[0]]);
                    if update == Update::Replace {
                        deviation[block] = chosen.select(0, isa.load(&deviation[block])).block();
                    }
                }
            });
        });
    }
}

#[inline(always)]
fn count<I: Isa>(isa: I, counts: &mut [Block; BINS], pixels: u32, value: Lanes<I>, update: Update) {
    for (bin, count) in (0..).zip(counts) {
        let (old, share) = (isa.load(count), (isa.splat(STEP) - (value - bin * STEP).abs()).max(0));
        let kept = if update == Update::Add { old - old.mul_round(DECAY) } else { isa.splat(0) };
        *count = isa.mask(pixels).select(kept + (share << SAMPLE_SHIFT), old).block();
    }
}

/// The mean of the two neighbouring bins that hold the most.
#[inline(always)]
fn find_peak<I: Isa>(isa: I, counts: &[Block; BINS]) -> Lanes<I> {
    let [mut most, mut lower, mut upper_count] = [isa.splat(0); 3];
    for (bin, pair) in (0..).zip(counts.windows(2)) {
        let upper = isa.load(&pair[1]);
        let sum = isa.load(&pair[0]) + upper;
        let better = sum.gt(most);
        (most, lower) = (most.max(sum), better.select(bin * STEP, lower));
        upper_count = better.select(upper, upper_count);
    }
    // The upper bin's share of STEP, to the nearest, by counting the halfway marks that it passes.
    let mut peak = lower;
    for step in 0..STEP {
        peak = upper_count
            .gt(most.mul_round((2 * step + 1) * (i16::MAX / (2 * STEP) + 1)))
            .select(peak + 1, peak);
    }
    peak.min(255)
}

impl BackgroundModel for Histogram {
    fn restart(&mut self, engine: &Engine, picture: &Picture, pixels: &Bitmap) {
        self.update(engine, picture, pixels, Update::Replace);
    }

    fn classify(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        tolerance: Tolerance,
        out: &mut Picture,
    ) {
        let blocks = picture.size().band_blocks();
        engine.for_each(out.bands_mut().enumerate(), |(band, [out, ..])| {
            dispatch!(engine.level(), isa => {
                for (block, out) in (band * blocks..).zip(out.as_chunks_mut::<LANES>().0) {
                    let (seen, known) = (load(isa, picture.planes(), block), load(isa, self.background.planes(), block));
                    let reciprocal = reciprocal_radius(isa, &self.deviation[block], tolerance);
                    *out = (distance(&seen, &known, reciprocal) >> 5).min(255).bytes();
                }
            });
        });
    }

    fn learn(&mut self, engine: &Engine, picture: &Picture, _: Tolerance, pixels: &Bitmap) {
        self.update(engine, picture, pixels, Update::Add);
    }

    fn background(&self) -> &Picture {
        &self.background
    }
}
