//! Feedback that makes restless pixels less sensitive, and leaves calm ones as they are.

use crate::scaled_length;
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Block, Engine, Isa, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Occupied, Size};
use stillwatch_gmm_core::Turn;
use stillwatch_region::Quorum;

/// Slack gained by one blink, in 16ths of a squared grey level.
const STEP: f32 = 32.0;
/// The further share of itself that it gains.
const GROWTH: f32 = 0.11;
/// A frame stands for one blink in each of these seconds, up to a limit, so that its rate does not matter.
const BLINK_TIME: f32 = 0.04;
const HEAVIEST_BLINK: f32 = 5.0;
/// How far around an object blinks are its own, at 320×240.
const RIM: f32 = 1.0;
/// Seconds over which slack fades to 1/e.
const CALMING_TIME: f32 = 12.0;
/// A pixel with more slack than this is restless.
const RESTLESS_SLACK: i16 = 400;
/// The window, at 320×240, and the share of it that must be restless to make a restless area.
const AREA_RADIUS: f32 = 7.5;
const AREA_SHARE: f32 = 0.24;
/// The window and the share of it that foreground must fill to be believed in such an area.
const STRICT_RADIUS: f32 = 6.0;
const STRICT_SHARE: f32 = 0.85;
/// Seconds for which a new background learns in haste.
const HASTY_TIME: f32 = 4.0;
/// The limits on that haste: for the background, and for slack.
const MOST_HASTE: f32 = 8.0;
const MOST_BLINK_HASTE: f32 = 1.5;

/// For each pixel, slack for [`Observation`](stillwatch_gmm_core::Observation) that grows when the
/// pixel blinks, and fades when it does not. Blinks in and around objects do not count, so that
/// heavy traffic does not dull its own road.
#[derive(Debug)]
pub struct Restlessness {
    slack: Box<[Block]>,
    last_raw: Bitmap,
    last_mask: Bitmap,
    restless: Bitmap,
    area: Bitmap,
    solid: Bitmap,
    sifted: Bitmap,
}

persist!(Restlessness { slack, last_raw, last_mask, restless, area });

impl Restlessness {
    /// All calm.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            slack: memory.filled(size.blocks(), Block::default())?,
            last_raw: Bitmap::new(memory, size)?,
            last_mask: Bitmap::new(memory, size)?,
            restless: Bitmap::new(memory, size)?,
            area: Bitmap::new(memory, size)?,
            solid: Bitmap::new(memory, size)?,
            sifted: Bitmap::new(memory, size)?,
        })
    }

    /// Makes every pixel calm again.
    pub fn clear(&mut self) {
        self.slack.fill(Block::default());
        for bitmap in [&mut self.last_raw, &mut self.last_mask, &mut self.restless, &mut self.area]
        {
            bitmap.fill(false);
        }
    }

    /// The slack of each block, for going on from a snapshot.
    pub fn slack_mut(&mut self) -> &mut [Block] {
        &mut self.slack
    }

    /// The slack of each block.
    pub fn slack(&self) -> &[Block] {
        &self.slack
    }

    /// Where most pixels are restless.
    pub fn area(&self) -> &Bitmap {
        &self.area
    }

    /// `raw`, less what is not solid enough to be believed in a restless area.
    pub fn sift<'a>(&'a mut self, engine: &Engine, raw: &'a Bitmap) -> &'a Bitmap {
        self.solid.copy_from(raw);
        self.solid.combine(&self.area, |raw, area| raw & area);
        if self.solid.is_empty() {
            return raw;
        }
        let radius = scaled_length(STRICT_RADIUS, raw.size());
        Quorum::share(radius, STRICT_SHARE).vote(engine, raw, &mut self.solid);
        Quorum::any(radius + radius / 3).vote(engine, &self.solid, &mut self.sifted);
        self.sifted.combine(&self.area, |near_solid, area| near_solid | !area);
        self.sifted.combine(raw, |believed, raw| believed & raw);
        &self.sifted
    }

    /// How many times as often as usual a background of this `age` should learn. Restless scenery has
    /// many looks, and is foreground until they have been seen.
    pub fn haste(age: Duration) -> f32 {
        (HASTY_TIME / age.as_secs_f32()).clamp(1.0, MOST_HASTE)
    }

    /// Takes in a frame's foreground before and after its clean-up, at a [`haste`](Self::haste).
    pub fn update(&mut self, engine: &Engine, raw: &Bitmap, mask: &Bitmap, turn: Turn, haste: f32) {
        let (size, blocks) = (raw.size(), raw.size().band_blocks());
        let (blinks, objects) = (&mut self.last_raw, &mut self.solid);
        self.last_mask.combine(mask, |last, mask| last | mask);
        Quorum::any(scaled_length(RIM, size)).vote(engine, &self.last_mask, objects);
        blinks.combine(raw, |last, raw| last ^ raw);
        blinks.combine(objects, |blinks, objects| blinks & !objects);
        let weight = (haste.min(MOST_BLINK_HASTE) * turn.frame_time().as_secs_f32() / BLINK_TIME)
            .min(HEAVIEST_BLINK);
        let gains = [STEP, GROWTH * 32_768.0].map(|gain| (gain * weight) as i16);
        let bands =
            self.slack.chunks_mut(blocks).zip(blinks.bands_mut()).zip(self.restless.bands_mut());
        engine.for_each(bands.enumerate(), |(band, ((slack, blinks), restless))| {
            dispatch!(engine.level(), isa => stir(isa, slack, blinks, gains));
            if let Some(elapsed) = turn.of(band) {
                let fading = (elapsed.as_secs_f32() / CALMING_TIME * 32_768.0) as i16;
                dispatch!(engine.level(), isa => calm(isa, slack, fading, restless));
            }
        });
        // A forged snapshot can hold slack past the width.
        self.restless.trim();
        if turn.of(0).is_some() {
            let quorum = Quorum::share(scaled_length(AREA_RADIUS, size), AREA_SHARE);
            quorum.vote(engine, &self.restless, &mut self.area);
        }
        self.last_raw.copy_from(raw);
        self.last_mask.copy_from(mask);
    }
}

#[inline(always)]
fn stir(isa: impl Isa, slack: &mut [Block], blinks: &[u32], [step, growth]: [i16; 2]) {
    let mut blinking = Occupied::default();
    while let Some(block) = blinking.next(blinks) {
        let before = isa.load(&slack[block]);
        let after = before.saturating_add(before.mul_round(growth) + step);
        slack[block] = isa.mask(blinks[block]).select(after, before).block();
    }
}

#[inline(always)]
fn calm(isa: impl Isa, slack: &mut [Block], fading: i16, restless: &mut [u32]) {
    for (block, restless) in slack.iter_mut().zip(restless) {
        let slack = isa.load(block);
        *block = (slack - slack.mul_round(fading) - 1).max(0).block();
        *restless = slack.gt(RESTLESS_SLACK).bits();
    }
}
