//! Dynamic background: leaves, water and noise get a higher matching threshold, and calm pixels keep theirs.

use crate::scaled_length;
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Block, Engine, Isa, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Occupied, Size};
use stillwatch_gmm_core::Turn;
use stillwatch_region::RankFilter;

/// Variance inflation gained by one blink, in 16ths of a squared grey level.
const STEP: f32 = 32.0;
/// The further share of itself that it gains.
const GROWTH: f32 = 0.11;
/// A frame stands for one blink in each of these seconds, up to a limit, so that its rate does not matter.
const BLINK_TIME: f32 = 0.04;
const HEAVIEST_BLINK: f32 = 5.0;
/// How far around an object blinks are its own, at 320×240.
const RIM: f32 = 1.0;
/// Seconds over which inflation fades to 1/e.
const CALMING_TIME: f32 = 12.0;
/// A pixel with more inflation than this is dynamic.
const DYNAMIC_INFLATION: i16 = 400;
/// The window, at 320×240, and the share of it that must be dynamic to make a dynamic area.
const AREA_RADIUS: f32 = 7.5;
const AREA_SHARE: f32 = 0.24;
/// The window and the share of it that foreground must fill to be believed in such an area.
const STRICT_RADIUS: f32 = 6.0;
const STRICT_SHARE: f32 = 0.85;
/// Seconds for which a new background learns faster.
const BOOST_TIME: f32 = 4.0;
/// The limits on that boost: for the background, and for inflation.
const MOST_BOOST: f32 = 8.0;
const MOST_BLINK_BOOST: f32 = 1.5;

/// Inflates the variance of each pixel that blinks, flipping between foreground and background, and
/// lets that fade when it stops. Blinks in and around objects do not count, so that heavy traffic
/// does not dull its own road.
#[derive(Debug)]
pub struct DynamicBackground {
    inflation: Box<[Block]>,
    last_raw: Bitmap,
    last_mask: Bitmap,
    dynamic: Bitmap,
    area: Bitmap,
    solid: Bitmap,
    filtered: Bitmap,
}

persist!(DynamicBackground { inflation, last_raw, last_mask, dynamic, area });

impl DynamicBackground {
    /// All calm.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            inflation: memory.filled(size.blocks(), Block::default())?,
            last_raw: Bitmap::new(memory, size)?,
            last_mask: Bitmap::new(memory, size)?,
            dynamic: Bitmap::new(memory, size)?,
            area: Bitmap::new(memory, size)?,
            solid: Bitmap::new(memory, size)?,
            filtered: Bitmap::new(memory, size)?,
        })
    }

    /// Makes every pixel calm again.
    pub fn clear(&mut self) {
        self.inflation.fill(Block::default());
        for bitmap in [&mut self.last_raw, &mut self.last_mask, &mut self.dynamic, &mut self.area] {
            bitmap.fill(false);
        }
    }

    /// The inflation of each block, for going on from a snapshot.
    pub fn inflation_mut(&mut self) -> &mut [Block] {
        &mut self.inflation
    }

    /// The inflation of each block.
    pub fn inflation(&self) -> &[Block] {
        &self.inflation
    }

    /// Where most pixels are dynamic.
    pub fn area(&self) -> &Bitmap {
        &self.area
    }

    /// `raw`, less what is not solid enough to be believed in a dynamic area.
    pub fn filter<'a>(&'a mut self, engine: &Engine, raw: &'a Bitmap) -> &'a Bitmap {
        self.solid.copy_from(raw);
        self.solid.combine(&self.area, |raw, area| raw & area);
        if self.solid.is_empty() {
            return raw;
        }
        let radius = scaled_length(STRICT_RADIUS, raw.size());
        RankFilter::sampled(radius, STRICT_SHARE).vote(engine, raw, &mut self.solid);
        RankFilter::any(radius + radius / 3).vote(engine, &self.solid, &mut self.filtered);
        self.filtered.combine(&self.area, |near_solid, area| near_solid | !area);
        self.filtered.combine(raw, |believed, raw| believed & raw);
        &self.filtered
    }

    /// How many times as often as usual a background of this `age` should learn. Dynamic scenery has
    /// many looks, and is foreground until they have been seen.
    pub fn boost(age: Duration) -> f32 {
        (BOOST_TIME / age.as_secs_f32()).clamp(1.0, MOST_BOOST)
    }

    /// Takes in a frame's foreground before and after its clean-up, at a [`boost`](Self::boost).
    pub fn update(&mut self, engine: &Engine, raw: &Bitmap, mask: &Bitmap, turn: Turn, boost: f32) {
        let (size, blocks) = (raw.size(), raw.size().band_blocks());
        let (blinks, objects) = (&mut self.last_raw, &mut self.solid);
        self.last_mask.combine(mask, |last, mask| last | mask);
        RankFilter::any(scaled_length(RIM, size)).vote(engine, &self.last_mask, objects);
        blinks.combine(raw, |last, raw| last ^ raw);
        blinks.combine(objects, |blinks, objects| blinks & !objects);
        let weight = (boost.min(MOST_BLINK_BOOST) * turn.frame_time().as_secs_f32() / BLINK_TIME)
            .min(HEAVIEST_BLINK);
        let gains = [STEP, GROWTH * 32_768.0].map(|gain| (gain * weight) as i16);
        let bands =
            self.inflation.chunks_mut(blocks).zip(blinks.bands_mut()).zip(self.dynamic.bands_mut());
        engine.for_each(bands.enumerate(), |(band, ((inflation, blinks), dynamic))| {
            dispatch!(engine.level(), isa => inflate(isa, inflation, blinks, gains));
            if let Some(elapsed) = turn.of(band) {
                let fading = (elapsed.as_secs_f32() / CALMING_TIME * 32_768.0) as i16;
                dispatch!(engine.level(), isa => calm(isa, inflation, fading, dynamic));
            }
        });
        // A forged snapshot can hold inflation past the width.
        self.dynamic.trim();
        if turn.of(0).is_some() {
            let filter = RankFilter::sampled(scaled_length(AREA_RADIUS, size), AREA_SHARE);
            filter.vote(engine, &self.dynamic, &mut self.area);
        }
        self.last_raw.copy_from(raw);
        self.last_mask.copy_from(mask);
    }
}

#[inline(always)]
fn inflate(isa: impl Isa, inflation: &mut [Block], blinks: &[u32], [step, growth]: [i16; 2]) {
    let mut blinking = Occupied::default();
    while let Some(block) = blinking.next(blinks) {
        let before = isa.load(&inflation[block]);
        let after = before.saturating_add(before.mul_round(growth) + step);
        inflation[block] = isa.mask(blinks[block]).select(after, before).block();
    }
}

#[inline(always)]
fn calm(isa: impl Isa, inflation: &mut [Block], fading: i16, dynamic: &mut [u32]) {
    for (block, dynamic) in inflation.iter_mut().zip(dynamic) {
        let inflation = isa.load(block);
        *block = (inflation - inflation.mul_round(fading) - 1).max(0).block();
        *dynamic = inflation.gt(DYNAMIC_INFLATION).bits();
    }
}
