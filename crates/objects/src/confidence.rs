//! How far each pixel's background can be trusted.
//!
//! A background that was started from one frame holds whatever passed by then. It is proven once it
//! has been seen for the warm-up time longer than it has been hidden.

use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Size};

/// A pixel's balance at the start. It can fall by this much, and is proven at [`PROVEN`].
const START: u8 = 128;
const PROVEN: i16 = 192;
/// The least time for one step of a balance. A healed pixel starts from zero, so it takes over 20 s.
const SHORTEST_STEP: Duration = Duration::from_millis(160);

#[derive(Debug)]
pub struct BackgroundConfidence {
    /// Pixels whose background is not proven yet.
    pub unproven: Bitmap,
    balance: Box<[u8]>,
    /// Time too short to count in the balances yet.
    remainder: Duration,
}

persist!(BackgroundConfidence { unproven, balance, remainder });

impl BackgroundConfidence {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            unproven: Bitmap::new(memory, size)?,
            balance: memory.filled(size.blocks() * LANES, START)?,
            remainder: Duration::ZERO,
        })
    }

    /// Starts again, with nothing proven or, for a background that is known to be right, everything.
    pub fn reset(&mut self, proven: bool) {
        self.unproven.fill(!proven);
        self.balance.fill(START);
        self.remainder = Duration::ZERO;
    }

    pub fn note_healing(&mut self, healed: &Bitmap) {
        self.unproven.combine(healed, |unproven, healed| unproven | healed);
        for y in healed.occupied_rows() {
            let row = &mut self.balance[y * healed.size().row_blocks() * LANES..];
            healed.runs(y).for_each(|columns| row[columns].fill(0));
        }
    }

    /// Credits the background that `mask` shows, and debits the rest, for `elapsed` time.
    pub fn update(&mut self, engine: &Engine, mask: &Bitmap, elapsed: Duration, warm_up: Duration) {
        let unit = (warm_up / (PROVEN as u32 - u32::from(START))).max(SHORTEST_STEP);
        // Where the warm-up takes fewer steps, the first start is worth the difference.
        let head_start = PROVEN - i16::from(START) - warm_up.div_duration_f32(unit) as i16;
        let total = self.remainder.saturating_add(elapsed);
        let steps = (total.as_nanos() / unit.as_nanos()).min(255) as i16;
        self.remainder = total.saturating_sub(unit * steps as u32).min(unit);

        let blocks = self
            .unproven
            .words_mut()
            .iter_mut()
            .zip(mask.words())
            .zip(self.balance.as_chunks_mut::<LANES>().0);
        dispatch!(engine.level(), isa => for ((unproven, &mask), balance) in blocks {
            if *unproven != 0 {
                let moved = (isa.widen(balance) + isa.mask(mask).select(-steps, steps)).clamp(0, PROVEN);
                *balance = moved.bytes();
                *unproven &= moved.lt(PROVEN - head_start).bits();
            }
        });
    }
}
