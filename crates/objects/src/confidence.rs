//! How far each pixel's background can be trusted.
//!
//! A background that was started from one frame holds whatever passed by then. It is proven once it
//! has been seen for the warm-up time longer than it has been hidden. One that has been healed is
//! unproven too, and what it replaced is remembered meanwhile.

use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist, set_lanes};
use stillwatch_frame::{Bitmap, Occupied, Picture, Rect, Size};

/// The balance of time seen over time hidden, in steps, at which a background is proven.
const PROVEN: u8 = 15;
/// The balance of a first frame, and of a place from which a ghost has been healed. Other healing
/// may have been a mistake, and starts from zero.
const START: u8 = PROVEN - 2;
const UNCOVERED: u8 = PROVEN - 4;
/// The shortest step. It is longer where the warm-up takes more than two.
const SHORTEST_STEP: Duration = Duration::from_millis(1000);

#[derive(Debug)]
pub struct BackgroundConfidence {
    pub unproven: Bitmap,
    /// Unproven pixels whose proven background was healed over.
    replaced: Bitmap,
    /// For each pixel, the balance in the low four bits. Above are the high bits of the replaced luma.
    states: Box<[[u8; LANES]]>,
    remainder: Duration,
}

persist!(BackgroundConfidence { unproven, replaced, states, remainder });

impl BackgroundConfidence {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            unproven: Bitmap::new(memory, size)?,
            replaced: Bitmap::new(memory, size)?,
            states: memory.filled(size.blocks(), [START; LANES])?,
            remainder: Duration::ZERO,
        })
    }

    pub fn reset(&mut self, proven: bool) {
        self.unproven.fill(!proven);
        self.replaced.fill(false);
        self.states.fill([START; LANES]);
        self.remainder = Duration::ZERO;
    }

    /// Takes note that these pixels of `background` are about to be `healed`, and which were a ghost.
    pub fn note_healing(&mut self, background: &Picture, healed: &Bitmap, uncovered: &Bitmap) {
        let mut occupied = Occupied::default();
        while let Some(block) = occupied.next(healed.words()) {
            let (healed, uncovered) = (healed.words()[block], uncovered.words()[block]);
            let proven = healed & !self.unproven.words()[block];
            self.replaced.words_mut()[block] |= proven;
            self.unproven.words_mut()[block] |= healed;
            for lane in set_lanes(healed) {
                let (state, luma) =
                    (&mut self.states[block][lane], background.luma()[block * LANES + lane]);
                let former = if proven >> lane & 1 == 1 { luma } else { *state };
                *state = former & !PROVEN | if uncovered >> lane & 1 == 1 { UNCOVERED } else { 0 };
            }
        }
    }

    /// Takes note that the background within `bounds` has been given a light that may have been a mistake.
    pub fn doubt(&mut self, bounds: Rect) {
        let size = self.unproven.size();
        let bounds = bounds.intersection(size.rect());
        self.unproven.fill_rect(bounds, true);
        for y in bounds.rows() {
            for state in
                &mut self.states[y * size.row_blocks()..].as_flattened_mut()[bounds.columns()]
            {
                *state = *state & !PROVEN | UNCOVERED.min(*state & PROVEN);
            }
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
            let former = isa.widen(&self.states[block]).and(i16::from(!PROVEN)) + i16::from(PROVEN / 2);
            let alike = (isa.widen(&picture.luma()[block * LANES..]) - former).abs().lt(tolerance);
            let back = self.replaced.words()[block] & pixels.words()[block] & alike.bits();
            pixels.words_mut()[block] &= !back;
            restored.words_mut()[block] |= back;
            self.replaced.words_mut()[block] &= !back;
            any |= back;
        });
        any != 0
    }

    /// Takes in the foreground after `elapsed` more time.
    pub fn update(&mut self, engine: &Engine, mask: &Bitmap, elapsed: Duration, warm_up: Duration) {
        let step = (warm_up / u32::from(PROVEN - START)).max(SHORTEST_STEP);
        // Where the warm-up takes fewer steps, a balance needs less.
        let needed = i16::from(START) + warm_up.div_duration_f32(step) as i16;
        let total = self.remainder.saturating_add(elapsed);
        let steps = (total.as_nanos() / step.as_nanos()).min(PROVEN.into()) as i16;
        self.remainder = total.saturating_sub(step * steps as u32).min(step);
        if steps == 0 && needed > START.into() {
            return;
        }
        let mut occupied = Occupied::default();
        dispatch!(engine.level(), isa => while let Some(block) = occupied.next(self.unproven.words()) {
            let (state, most) = (isa.widen(&self.states[block]), i16::from(PROVEN));
            let balance = (state.and(most) + isa.mask(mask.words()[block]).select(-steps, steps)).clamp(0, most);
            self.states[block] = state.and(!most).or(balance).bytes();
            self.unproven.words_mut()[block] &= balance.lt(needed).bits();
        });
        self.replaced.combine(&self.unproven, |replaced, unproven| replaced & unproven);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proven_background_that_was_healed_over_is_restored_when_it_shows_again() {
        let (engine, memory, size) = (Engine::default(), &mut Memory::default(), Size::new(40, 2));
        let plain = |memory: &mut Memory, luma| {
            let mut picture = Picture::new(memory, size, false).unwrap();
            picture.planes_mut()[0].fill(luma);
            picture
        };
        let [none, all] = [false, true].map(|set| Bitmap::from_fn(size, |_, _| set).unwrap());
        for (proven, seen, expected) in [(true, 203, 80), (true, 150, 0), (false, 203, 0)] {
            let mut confidence = BackgroundConfidence::new(memory, size).unwrap();
            confidence.reset(proven);
            confidence.note_healing(&plain(memory, 200), &all, &none);
            let (mut resting, mut restored) = (all.clone(), none.clone());
            confidence.restore(&engine, &plain(memory, seen), 12, &mut resting, &mut restored);
            assert_eq!((restored.count(), resting.count()), (expected, 80 - expected));
        }
    }
}
