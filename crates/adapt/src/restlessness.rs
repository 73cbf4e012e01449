//! Feedback that makes restless pixels less sensitive, and leaves calm ones as they are.

use crate::scaled_length;
use alloc::boxed::Box;
use stillwatch_compute::{Block, Engine, Isa, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Size};
use stillwatch_gmm_core::Turn;
use stillwatch_region::{Quorum, Vote};

/// Slack gained by one blink, in 16ths of a squared grey level.
const STEP: i16 = 32;
/// The further 256ths of itself that it gains.
const GROWTH: i16 = 24;
const MASKED_STEP: i16 = 0;
const MASKED_GROWTH: i16 = 0;
const ZONE_STEP: i16 = 32;
const ZONE_GROWTH: i16 = 24;
/// Seconds over which slack fades to 1/e.
const CALMING_TIME: f32 = 20.0;
const RESTLESS_SLACK: i16 = 400;
const MOST_SLACK: i16 = 30000;
const AREA_RADIUS: f32 = 6.0;
const AREA_SHARE: f32 = 0.3;
const STRICT_RADIUS: f32 = 6.0;
const STRICT_SHARE: f32 = 0.75;
const REGROW: f32 = 9.0;
const UNSLOW: i16 = 1;

/// For each pixel, slack for [`Observation`](stillwatch_gmm_core::Observation) that grows when the
/// pixel blinks outside any object, and fades when it does not.
#[derive(Debug)]
pub struct Restlessness {
    slack: Box<[Block]>,
    last_raw: Bitmap,
    last_mask: Bitmap,
    restless: Bitmap,
    area: Bitmap,
    spare: [Bitmap; 2],
    vote: Vote,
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
            spare: [Bitmap::new(memory, size)?, Bitmap::new(memory, size)?],
            vote: Vote::new(memory, size)?,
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

    /// The slack of each block.
    pub fn slack(&self) -> &[Block] {
        &self.slack
    }

    /// Where most pixels are restless.
    pub fn area(&self) -> Option<&Bitmap> {
        (UNSLOW > 0).then_some(&self.area)
    }

    /// `raw`, less what is not solid enough to be believed in a restless area.
    pub fn sift(&mut self, engine: &Engine, raw: &Bitmap) -> &Bitmap {
        let [a, b] = &mut self.spare;
        let size = raw.size();
        self.vote.apply(
            engine,
            raw,
            Quorum::share(scaled_length(STRICT_RADIUS, size), STRICT_SHARE),
            a,
        );
        self.vote.apply(engine, a, Quorum::any(scaled_length(REGROW, size)), b);
        b.combine(&self.area, |solid, area| solid | !area);
        b.combine(raw, |allowed, raw| allowed & raw);
        b
    }

    /// Takes in a frame's foreground before and after its clean-up.
    pub fn update(&mut self, engine: &Engine, raw: &Bitmap, mask: &Bitmap, turn: Turn) {
        let (size, blocks) = (raw.size(), raw.size().band_blocks());
        self.last_raw.combine(raw, |last, raw| last ^ raw);
        self.last_mask.combine(mask, |last, mask| last | mask);
        let (blinks, masked, area) =
            (self.last_raw.words(), self.last_mask.words(), self.area.words());
        let bands = self.slack.chunks_mut(blocks).zip(self.restless.bands_mut()).enumerate();
        engine.for_each(bands, |(band, (slack, restless))| {
            let fading = turn.of(band).map(|elapsed| (elapsed.as_secs_f32() / CALMING_TIME * 32_768.0) as i16);
            let first = band * blocks;
            dispatch!(engine.level(), isa => adjust(isa, slack, restless, [&blinks[first..], &masked[first..], &area[first..]], fading));
        });
        if turn.of(0).is_some() {
            self.vote.apply(
                engine,
                &self.restless,
                Quorum::share(scaled_length(AREA_RADIUS, size), AREA_SHARE),
                &mut self.area,
            );
        }
        self.last_raw.copy_from(raw);
        self.last_mask.copy_from(mask);
    }
}

#[inline(always)]
fn adjust(
    isa: impl Isa,
    slack: &mut [Block],
    restless: &mut [u32],
    [blinks, masked, area]: [&[u32]; 3],
    fading: Option<i16>,
) {
    for (((block, &blinks), &masked), &area) in slack.iter_mut().zip(blinks).zip(masked).zip(area) {
        if blinks != 0 {
            let (slack, masked, area) = (isa.load(block), isa.mask(masked), isa.mask(area));
            let growth =
                masked.select(area.select(ZONE_GROWTH << 7, MASKED_GROWTH << 7), GROWTH << 7);
            let step = masked.select(area.select(ZONE_STEP, MASKED_STEP), STEP);
            *block = isa
                .mask(blinks)
                .select(slack.saturating_add(slack.mul_round(growth) + step).min(MOST_SLACK), slack)
                .block();
        }
    }
    if let Some(fading) = fading {
        for (block, restless) in slack.iter_mut().zip(restless) {
            let slack = isa.load(block);
            *block = (slack - slack.mul_round(fading) - 1).max(0).block();
            *restless = slack.gt(RESTLESS_SLACK).bits();
        }
    }
}
