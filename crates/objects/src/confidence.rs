//! How far each pixel's background can be trusted.
//!
//! A background that was started from one frame holds whatever passed by then. It is proven once it
//! has been seen for the warm-up time longer than it has been hidden.

use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist, set_lanes};
use stillwatch_frame::{Bitmap, Occupied, Picture, Rect, Size};

/// A pixel's balance at the start. It can fall by this much, and is proven at [`PROVEN`].
const START: u8 = 128;
const PROVEN: i16 = 192;
/// The balance of a place from which a ghost has been healed. Other healing may have been a mistake.
const UNCOVERED: u8 = 115;
/// The least time for one step of a balance. A healed pixel starts from zero, so it takes over 20 s.
const SHORTEST_STEP: Duration = Duration::from_millis(160);

#[derive(Debug)]
pub struct BackgroundConfidence {
    /// Pixels whose background is not proven yet.
    pub unproven: Bitmap,
    balance: Box<[u8]>,
    /// Time too short to count in the balances yet.
    /// Unproven pixels whose proven background was healed over, and the luma that it had.
    replaced: Bitmap,
    former: Box<[u8]>,
    remainder: Duration,
}

persist!(BackgroundConfidence { unproven, balance, replaced, former, remainder });

impl BackgroundConfidence {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            unproven: Bitmap::new(memory, size)?,
            balance: memory.filled(size.blocks() * LANES, START)?,
            replaced: Bitmap::new(memory, size)?,
            former: memory.filled(size.blocks() * LANES, 0)?,
            remainder: Duration::ZERO,
        })
    }

    /// Starts again, with nothing proven or, for a background that is known to be right, everything.
    pub fn reset(&mut self, proven: bool) {
        self.unproven.fill(!proven);
        self.balance.fill(START);
        self.replaced.fill(false);
        self.remainder = Duration::ZERO;
    }

    /// Takes note that these pixels of `background` are about to be `healed`.
    pub fn note_healing(&mut self, background: &Picture, healed: &Bitmap, uncovered: &Bitmap) {
        for (block, &healed) in healed.words().iter().enumerate().filter(|(_, word)| **word != 0) {
            let proven = healed & !self.unproven.words()[block];
            self.replaced.words_mut()[block] |= proven;
            for at in set_lanes(proven).map(|lane| block * LANES + lane) {
                self.former[at] = background.luma()[at];
            }
        }
        self.unproven.combine(healed, |unproven, healed| unproven | healed);
        for y in healed.occupied_rows() {
            let row = &mut self.balance[y * healed.size().row_blocks() * LANES..];
            healed.runs(y).for_each(|columns| row[columns].fill(0));
            uncovered.runs(y).for_each(|columns| row[columns].fill(UNCOVERED));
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
        self.replaced.combine(&self.unproven, |replaced, unproven| replaced & unproven);
    }

    /// Takes note that the background within `bounds` has been given a light that may have been a mistake.
    pub fn doubt(&mut self, bounds: Rect) {
        let (size, bounds) =
            (self.unproven.size(), bounds.intersection(self.unproven.size().rect()));
        self.unproven.fill_rect(bounds, true);
        for y in bounds.rows() {
            let row = &mut self.balance[y * size.row_blocks() * LANES..];
            row[bounds.columns()].iter_mut().for_each(|balance| *balance = UNCOVERED.min(*balance));
        }
    }

    /// Moves from `pixels` to `restored` those that show again what they showed before they were healed.
    /// What was healed was then somebody who stood there. True if there are any.
    pub fn restore(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        tolerance: i16,
        pixels: &mut Bitmap,
        restored: &mut Bitmap,
    ) -> bool {
        let (mut any, mut occupied) = (0, Occupied::default());
        dispatch!(engine.level(), isa => while let Some(block) = occupied.next(self.replaced.words()) {
            let change = isa.widen(&picture.luma()[block * LANES..]) - isa.widen(&self.former[block * LANES..]);
            let back = self.replaced.words()[block] & pixels.words()[block] & change.abs().lt(tolerance).bits();
            pixels.words_mut()[block] &= !back;
            restored.words_mut()[block] |= back;
            self.replaced.words_mut()[block] &= !back;
            any |= back;
        });
        any != 0
    }
}
