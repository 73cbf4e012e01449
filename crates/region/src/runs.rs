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
    let mut counts = [0; PIXELS_PER_RUN];
    // A word starts 16 runs at most, so counting is needed only where many words are occupied.
    let occupied = mask.words().iter().map(|&word| u32::from(word != 0)).sum::<u32>() as usize;
    if occupied * LANES / 2 > runs.capacity() {
        for_each_word(mask, |_, _, starts, _| counts[0] += starts.count_ones() as usize);
    }
    if counts[0] > runs.capacity() {
        for_each_word(mask, |_, _, mut starts, ahead| {
            for (extra, count) in counts.iter_mut().enumerate().skip(1) {
                starts &= (ahead >> extra) as u32;
                *count += starts.count_ones() as usize;
            }
        });
    }
    let shortest = 1 + counts.iter().take_while(|&&count| count > runs.capacity()).count();

    runs.clear();
    for_each_word(mask, |y, index, mut starts, ahead| {
        for extra in 1..shortest {
            starts &= (ahead >> extra) as u32;
        }
        while starts != 0 {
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
    shortest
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
    let (mut occupied, mut y) = (Occupied::default(), 0);
    while let Some(at) = occupied.next(words) {
        while at >= (y + 1) * stride {
            y += 1;
        }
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
