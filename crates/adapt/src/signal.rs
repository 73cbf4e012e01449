//! Telling a broken picture from a scene: a stream that has frozen, and rows that a decoder has smeared.

use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{BAND_ROWS, Picture, Size};

/// A pixel has changed when it moves by this many grey levels. An encoder's refinements are smaller.
const CHANGE: i16 = 14;
/// A picture has frozen when the changed pixels fall to this part of the last frame's...
const HALT: u32 = 16;
/// ...and the others differ by less than this on average, which no sensor's noise allows.
const REPEAT: f32 = 1.0;
/// This part of the pixels must have changed before it, and this share of the usual number: what
/// really stops slows down first. Frames further apart than this do not show that.
const LEAST_PART: usize = 500;
const ABRUPT: f32 = 0.6;
const LONGEST_INTERVAL: Duration = Duration::from_millis(600);
/// When more than this part has changed, it was the light, which does stop at once.
const MOST_PART: usize = 3;
/// A shorter freeze is a hiccup, or a frame that was repeated to fill the rate.
const LOST: Duration = Duration::from_millis(3000);
/// A smeared row differs from the last row by less than this part of what the background's does...
const SMEAR: i32 = 4;
/// ...and by less than this many grey levels.
const SMEAR_LEVELS: i32 = 5;
/// The fewest bands of a smear.
const SMEAR_BANDS: usize = 3;
/// No decoder waits longer for a key frame. What looks smeared for longer is really there.
const LONGEST_SMEAR: Duration = Duration::from_millis(10_000);

/// Watches one row of each band for a picture that has stopped showing the scene.
///
/// Codecs also repeat a quiet scene exactly, and then its timers must run. So a stream has frozen only
/// if it starts to repeat a picture in which something was moving.
#[derive(Debug)]
pub struct SignalWatch {
    rows: Box<[u8]>,
    changed: u32,
    usually_changed: f32,
    frozen: bool,
    /// Whether the last picture differed from the one before.
    stirred: bool,
    /// Whether frames have differed by noise, as those of a camera do and drawn ones may not.
    noisy: bool,
    frozen_for: Duration,
    smeared_for: Duration,
}

persist!(SignalWatch {
    rows,
    changed,
    usually_changed,
    frozen,
    stirred,
    noisy,
    frozen_for,
    smeared_for
});

fn row(picture: &Picture, y: usize) -> &[u8] {
    &picture.luma()[y * picture.stride()..][..picture.stride()]
}

impl SignalWatch {
    /// A watch for pictures of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        let rows = memory.filled(size.height.div_ceil(BAND_ROWS) * size.row_blocks() * LANES, 0)?;
        Ok(Self {
            rows,
            changed: 0,
            usually_changed: 0.0,
            frozen: false,
            stirred: false,
            noisy: false,
            frozen_for: Duration::ZERO,
            smeared_for: Duration::ZERO,
        })
    }

    /// Whether the last picture was frozen.
    pub fn is_frozen(&self) -> bool {
        self.frozen
    }

    /// Takes in the first picture of a view.
    pub fn start(&mut self, picture: &Picture) {
        for (band, last) in self.rows.chunks_mut(picture.stride()).enumerate() {
            last.copy_from_slice(row(picture, band * BAND_ROWS));
        }
        self.changed = 0;
    }

    /// Takes in a picture that came `elapsed` after one in which something was `moving`, or not.
    /// Returns true when a freeze has lasted, and false when such a one ends.
    pub fn update(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        moving: bool,
        elapsed: Duration,
    ) -> Option<bool> {
        let (mut changed, mut noise) = (0, 0);
        dispatch!(engine.level(), isa => for (band, last) in self.rows.chunks_mut(picture.stride()).enumerate() {
            let (pixels, levels) = differences(isa, row(picture, band * BAND_ROWS), last, picture.size().width);
            (changed, noise) = (changed + pixels, noise + i64::from(levels));
            last.copy_from_slice(row(picture, band * BAND_ROWS));
        });
        let samples = picture.size().height.div_ceil(BAND_ROWS) * picture.size().width;
        let repeats = (noise as f32) < REPEAT * samples as f32;
        // Once frozen, `changed` stays that of the last live frame.
        let before = self.changed.min(self.usually_changed as u32);
        let halted = repeats && changed <= before / HALT;
        let abrupt = before as usize > samples / LEAST_PART
            && (self.changed as usize) < samples / MOST_PART
            && self.changed as f32 > ABRUPT * self.usually_changed
            && elapsed <= LONGEST_INTERVAL;
        self.frozen = match self.frozen {
            // A key frame codes the same picture afresh, but only once.
            true => halted || !self.stirred && changed < before / 2,
            false => halted && moving && self.noisy && abrupt,
        };
        self.stirred = !halted;
        if !self.frozen {
            self.noisy |= noise > i64::from(CHANGE) * i64::from(changed);
            self.usually_changed += (self.changed as f32 + 1.0 - self.usually_changed) / 4.0;
            self.changed = changed;
        }
        let was_lost = self.frozen_for >= LOST;
        self.frozen_for =
            if self.frozen { self.frozen_for.saturating_add(elapsed) } else { Duration::ZERO };
        (was_lost != (self.frozen_for >= LOST)).then_some(!was_lost)
    }

    /// The first row of a smear: after lost packets, one row is repeated down to the bottom.
    pub fn find_smear(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        background: &Picture,
        elapsed: Duration,
    ) -> Option<usize> {
        let Size { width, height } = picture.size();
        let difference = |picture: &Picture, y: usize, other: usize| {
            let (rows, mut levels) = (row(picture, y).chunks(LANES), 0);
            dispatch!(engine.level(), isa => for (row, last) in rows.zip(row(picture, other).chunks(LANES)) {
                levels += (isa.widen(row) - isa.widen(last)).abs().sum();
            });
            levels
        };
        let last = height.saturating_sub(2);
        let copies = (0..last)
            .rev()
            .step_by(BAND_ROWS)
            .take_while(|&y| difference(picture, y, last) < SMEAR_LEVELS * width as i32);
        let top = copies.last().filter(|&top| {
            let floor = SMEAR * difference(picture, top, last).max(width as i32);
            // A cover has no detail along its rows either.
            let streaks = row(picture, last)[..width]
                .windows(3)
                .map(|near| i32::from(near[0].abs_diff(near[2])));
            last - top >= SMEAR_BANDS * BAND_ROWS
                && difference(background, top, last) > floor
                && streaks.sum::<i32>() > difference(picture, last - 2, last) * 2
        });
        self.smeared_for = top.map_or(Duration::ZERO, |_| self.smeared_for.saturating_add(elapsed));
        top.filter(|_| self.smeared_for <= LONGEST_SMEAR).map(|top| top.saturating_sub(BAND_ROWS))
    }
}

/// How many of the first `width` pixels of two rows differ plainly, and the summed difference of the rest.
#[inline(always)]
fn differences(isa: impl Isa, row: &[u8], last: &[u8], width: usize) -> (u32, i32) {
    let (mut changed, mut noise) = (0, isa.splat(0));
    for at in (0..width).step_by(LANES) {
        let inside = isa.mask(u32::MAX >> LANES.saturating_sub(width - at));
        let difference = inside.select((isa.widen(&row[at..]) - isa.widen(&last[at..])).abs(), 0);
        changed += difference.gt(CHANGE).bits().count_ones();
        noise = noise + difference.gt(CHANGE).select(0, difference);
    }
    (changed, noise.sum())
}
