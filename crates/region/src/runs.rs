//! The horizontal runs of a mask, in a list that cannot overflow.

use alloc::vec::Vec;
use core::ops::Range;
use stillwatch_compute::LANES;
use stillwatch_frame::{Bitmap, Occupied, Size};

/// Runs of 31 pixels or more always fit, as each is followed by a gap.
const PIXELS_PER_RUN: usize = 32;
/// Room for every possible mask of 64 by 64 pixels.
const LEAST_CAPACITY: usize = 2048;

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(2))]
pub(crate) struct Run {
    pub y: u16,
    pub start: u16,
    pub end: u16,
    /// For the labelling to use. It starts as the run's length.
    pub link: u32,
}

impl Run {
    #[inline]
    pub fn columns(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

pub(crate) fn capacity(size: Size) -> usize {
    let possible = size.width.div_ceil(2) * size.height;
    ((size.area() + size.height) / PIXELS_PER_RUN).max(LEAST_CAPACITY).min(possible)
}

/// Lists the runs in row order, leaving out as few of the shortest lengths as will make them fit.
/// Returns the least length that was kept.
pub(crate) fn collect(mask: &Bitmap, runs: &mut Vec<Run>) -> usize {
    if list(mask, 1, runs) {
        return 1;
    }
    let mut counts = [0; PIXELS_PER_RUN];
    for_each_word(mask, |_, _, mut starts, ahead| {
        for (extra, count) in counts.iter_mut().enumerate() {
            starts &= (ahead >> extra) as u32;
            *count += starts.count_ones() as usize;
        }
    });
    let shortest = 1 + counts.iter().take_while(|&&count| count > runs.capacity()).count();
    list(mask, shortest, runs);
    shortest
}

/// Lists the runs that are no shorter than `shortest`. False if they do not fit.
fn list(mask: &Bitmap, shortest: usize, runs: &mut Vec<Run>) -> bool {
    let mut fits = true;
    runs.clear();
    for_each_word(mask, |y, index, mut starts, ahead| {
        for extra in 1..shortest {
            starts &= (ahead >> extra) as u32;
        }
        while starts != 0 {
            if runs.len() == runs.capacity() {
                fits = false;
                return;
            }
            let bit = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            let mut len = (ahead >> bit).trailing_ones() as usize;
            if bit + len == 2 * LANES {
                len += length_from(&mask.row(y)[index + 2..]);
            }
            let start = index * LANES + bit;
            let (y, start, end) = (y as u16, start as u16, (start + len) as u16);
            runs.push(Run { y, start, end, link: len as u32 });
        }
    });
    fits
}

/// The number of set pixels before the first clear one.
fn length_from(words: &[u32]) -> usize {
    let full = words.iter().take_while(|&&word| word == u32::MAX).count();
    full * LANES + words.get(full).map_or(0, |word| word.trailing_ones() as usize)
}

/// Visits each occupied word with its row, its index in the row, the bits that start a run, and
/// the 64 pixels from its first on.
#[inline(always)]
fn for_each_word(mask: &Bitmap, mut visit: impl FnMut(usize, usize, u32, u64)) {
    let (words, stride) = (mask.words(), mask.size().row_blocks());
    let (mut occupied, per_row) = (Occupied::default(), (1_u64 << 40).div_ceil(stride as u64));
    while let Some(at) = occupied.next(words) {
        // The product is exact for every index of a mask, and has no branch to mispredict.
        let y = ((at as u64 * per_row) >> 40) as usize;
        let (word, index) = (words[at], at - y * stride);
        let previous = if index == 0 { 0 } else { words[at - 1] };
        let next = if index + 1 == stride { 0 } else { words[at + 1] };
        visit(
            y,
            index,
            word & !(word << 1 | previous >> 31),
            u64::from(next) << 32 | u64::from(word),
        );
    }
}
