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
/// Healed pixels count as part of the scene after one to two times this.
const PROBATION: Duration = Duration::from_millis(10_000);

#[derive(Debug)]
pub struct Standing {
    /// Pixels whose background is not proven yet.
    pub unproven: Bitmap,
    /// Pixels healed in this period of probation or in the one before.
    pub on_probation: Bitmap,
    lately_healed: Bitmap,
    period: Duration,
    balance: Box<[u8]>,
    /// Time too short to count in the balances yet.
    remainder: Duration,
}

persist!(Standing { unproven, on_probation, lately_healed, period, balance, remainder });

impl Standing {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            unproven: Bitmap::new(memory, size)?,
            on_probation: Bitmap::new(memory, size)?,
            lately_healed: Bitmap::new(memory, size)?,
            period: Duration::ZERO,
            balance: memory.filled(size.blocks() * LANES, START)?,
            remainder: Duration::ZERO,
        })
    }

    /// Starts again, with nothing proven or, for a background that is known to be right, everything.
    pub fn reset(&mut self, proven: bool) {
        self.unproven.fill(!proven);
        self.on_probation.fill(false);
        self.lately_healed.fill(false);
        self.balance.fill(START);
        (self.period, self.remainder) = Default::default();
    }

    pub fn note_healing(&mut self, healed: &Bitmap) {
        self.unproven.combine(healed, |unproven, healed| unproven | healed);
        self.on_probation.combine(healed, |earlier, healed| earlier | healed);
        self.lately_healed.combine(healed, |earlier, healed| earlier | healed);
        for y in 0..healed.size().height {
            let row = &mut self.balance[y * healed.size().row_blocks() * LANES..];
            healed.runs(y).for_each(|columns| row[columns].fill(START));
        }
    }

    /// Credits the background that `mask` shows, and debits the rest, for `elapsed` time.
    pub fn update(&mut self, engine: &Engine, mask: &Bitmap, elapsed: Duration, warm_up: Duration) {
        self.period = self.period.saturating_add(elapsed);
        if self.period >= PROBATION {
            self.on_probation.copy_from(&self.lately_healed);
            self.lately_healed.fill(false);
            self.period = Duration::ZERO;
        }
        let unit = (warm_up / (PROVEN as u32 - u32::from(START))).max(Duration::from_micros(1));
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
                *unproven &= moved.lt(PROVEN).bits();
            }
        });
    }
}
