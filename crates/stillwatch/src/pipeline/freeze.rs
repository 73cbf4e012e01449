//! Telling a stream that has frozen from a scene that is still.
//!
//! A frozen picture would make every passer-by an abandoned object. Yet codecs repeat a quiet scene
//! exactly, and its timers must run. A stream has frozen when a camera that shows noise repeats a
//! picture in which something was moving.

use alloc::boxed::Box;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{BAND_ROWS, Bitmap, Picture, Size};

#[derive(Debug)]
pub struct FreezeWatch {
    /// A checksum of one row of each band.
    rows: Box<[u32]>,
    /// Whether the scene changed between two frames where the mask showed nothing.
    noisy: bool,
    /// How many of those rows changed in the last frame.
    changed_rows: usize,
    in_motion: bool,
}

persist!(FreezeWatch { rows, noisy, in_motion });

impl FreezeWatch {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            rows: memory.filled(size.height.div_ceil(BAND_ROWS), 0)?,
            noisy: false,
            changed_rows: 0,
            in_motion: false,
        })
    }

    pub fn is_frozen(&mut self, picture: &Picture) -> bool {
        self.changed_rows = 0;
        for (last, band) in
            self.rows.iter_mut().zip(picture.luma().chunks(BAND_ROWS * picture.stride()))
        {
            let words =
                band[..picture.stride()].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
            let checksum = words
                .zip(0_u32..)
                .fold(0_u32, |sum, (word, at)| sum.wrapping_add(word.wrapping_mul(at << 1 | 1)));
            self.changed_rows += usize::from(core::mem::replace(last, checksum) != checksum);
        }
        self.changed_rows == 0 && self.in_motion && self.noisy
    }

    /// Takes it that nothing was moving, so that the next repeat is analysed.
    pub fn calm(&mut self) {
        self.in_motion = false;
    }

    /// Takes note of a frame that was analysed, and of the mask before it.
    pub fn note(&mut self, in_motion: bool, masks: [&Bitmap; 2]) {
        self.in_motion = in_motion;
        if !self.noisy {
            let occupied =
                |y: &usize| masks.iter().any(|mask| mask.row(*y).iter().any(|&word| word != 0));
            self.noisy = self.changed_rows
                > 2 + 2 * (0..masks[0].size().height).step_by(BAND_ROWS).filter(occupied).count();
        }
    }
}
