//! Feedback that makes restless pixels less sensitive, and leaves calm ones as they are.

use alloc::boxed::Box;
use stillwatch_compute::{Block, Engine, Isa, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Size};
use stillwatch_gmm_core::Turn;

/// Slack gained by one false alarm, in 16ths of a squared grey level.
const STEP: i16 = 32;
/// The further 256ths of itself that it gains.
const GROWTH: i16 = 24;
/// Seconds over which slack fades to 1/e.
const CALMING_TIME: f32 = 10.0;

/// For each pixel, slack for [`Observation`](stillwatch_gmm_core::Observation) that grows when the
/// pixel blinks outside any object, and fades when it does not.
#[derive(Debug)]
pub struct Restlessness {
    slack: Box<[Block]>,
    last_raw: Bitmap,
    last_mask: Bitmap,
}

persist!(Restlessness { slack, last_raw, last_mask });

impl Restlessness {
    /// All calm.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            slack: memory.filled(size.blocks(), Block::default())?,
            last_raw: Bitmap::new(memory, size)?,
            last_mask: Bitmap::new(memory, size)?,
        })
    }

    /// Makes every pixel calm again.
    pub fn clear(&mut self) {
        self.slack.fill(Block::default());
        self.last_raw.fill(false);
        self.last_mask.fill(false);
    }

    /// The slack of each block.
    pub fn slack(&self) -> &[Block] {
        &self.slack
    }

    /// Takes in a frame's foreground before and after its clean-up.
    pub fn update(&mut self, engine: &Engine, raw: &Bitmap, mask: &Bitmap, turn: Turn) {
        let blocks = raw.size().band_blocks();
        let blinks = &mut self.last_raw;
        blinks.combine(raw, |last, raw| last ^ raw);
        blinks.combine(mask, |blinks, mask| blinks & !mask);
        blinks.combine(&self.last_mask, |blinks, mask| blinks & !mask);
        engine.for_each(
            self.slack.chunks_mut(blocks).zip(blinks.words().chunks(blocks)).enumerate(),
            |(band, (slack, blinks))| {
                let fading = turn
                    .of(band)
                    .map(|elapsed| (elapsed.as_secs_f32() / CALMING_TIME * 65_536.0) as i16);
                dispatch!(engine.level(), isa => adjust(isa, slack, blinks, fading));
            },
        );
        self.last_raw.copy_from(raw);
        self.last_mask.copy_from(mask);
    }
}

#[inline(always)]
fn adjust(isa: impl Isa, slack: &mut [Block], blinks: &[u32], fading: Option<i16>) {
    for (block, &blinks) in slack.iter_mut().zip(blinks) {
        if blinks != 0 {
            let slack = isa.load(block);
            *block = isa
                .mask(blinks)
                .select(slack.saturating_add(slack.mul_high(GROWTH << 8) + STEP), slack)
                .block();
        }
    }
    if let Some(fading) = fading {
        for block in slack {
            let slack = isa.load(block);
            *block = (slack - slack.mul_high(fading) - 1).max(0).block();
        }
    }
}
