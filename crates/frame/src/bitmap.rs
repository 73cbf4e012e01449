//! Masks at one bit a pixel.

use crate::{Rect, Size};
use alloc::boxed::Box;
use core::ops::Range;
use ndarray::{Array2, ArrayView2};
use stillwatch_compute::{LANES, Memory, OutOfMemory, persist};

/// One bit for each pixel, in words of 32 with the leftmost pixel in the lowest bit.
///
/// Each row starts a new word. Bits past the width are always clear, and code that writes whole
/// words keeps them so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bitmap {
    size: Size,
    words: Box<[u32]>,
}

persist!(Bitmap { words } valid |bitmap| {
    (0..bitmap.size.height).all(|y| bitmap.row(y).last().is_none_or(|word| word & !bitmap.last_word_bits() == 0))
});

/// The words that `columns` touch, each with the bits of it that they cover.
#[inline]
fn words_of(columns: Range<usize>) -> impl Iterator<Item = (usize, u32)> {
    let words =
        if columns.is_empty() { 0..0 } else { columns.start / LANES..columns.end.div_ceil(LANES) };
    words.map(move |word| {
        let before = columns.start.saturating_sub(word * LANES);
        let after = ((word + 1) * LANES).saturating_sub(columns.end);
        (word, (u32::MAX << before) & (u32::MAX >> after))
    })
}

impl Bitmap {
    /// A bitmap with every pixel clear.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self { size, words: memory.filled(size.blocks(), 0)? })
    }

    /// The bitmap in which pixel `(x, y)` is `is_set(x, y)`.
    pub fn from_fn(
        size: Size,
        is_set: impl FnMut(usize, usize) -> bool,
    ) -> Result<Self, OutOfMemory> {
        let mut bitmap = Self::new(&mut Memory::default(), size)?;
        bitmap.fill_with(is_set);
        Ok(bitmap)
    }

    /// The bitmap that is set where `array` is not zero.
    pub fn from_array(array: ArrayView2<'_, u8>) -> Result<Self, OutOfMemory> {
        Self::from_fn(Size::new(array.ncols(), array.nrows()), |x, y| array[[y, x]] != 0)
    }

    /// An array of 255 where set and 0 elsewhere.
    pub fn to_array(&self) -> Array2<u8> {
        Array2::from_shape_fn((self.size.height, self.size.width), |(y, x)| {
            255 * u8::from(self.get(x, y))
        })
    }

    /// The width and height.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// All words, row after row.
    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// All words, for writing.
    #[inline]
    pub fn words_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }

    /// The words cut into bands of [`BAND_ROWS`](crate::BAND_ROWS) rows.
    pub fn bands_mut(&mut self) -> core::slice::ChunksMut<'_, u32> {
        self.words.chunks_mut(self.size.band_blocks())
    }

    /// The words of row `y`.
    #[inline]
    pub fn row(&self, y: usize) -> &[u32] {
        &self.words[y * self.size.row_blocks()..][..self.size.row_blocks()]
    }

    /// The words of row `y`, for writing.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [u32] {
        &mut self.words[y * self.size.row_blocks()..][..self.size.row_blocks()]
    }

    /// The bits of a row's last word that lie within the width.
    #[inline]
    pub fn last_word_bits(&self) -> u32 {
        u32::MAX >> (self.size.row_blocks() * LANES - self.size.width)
    }

    /// Whether pixel `(x, y)` is set. Pixels outside the bitmap are not.
    #[inline]
    pub fn get(&self, x: usize, y: usize) -> bool {
        x < self.size.width
            && y < self.size.height
            && self.words[y * self.size.row_blocks() + x / LANES] >> (x % LANES) & 1 == 1
    }

    /// Sets or clears `columns` of row `y`.
    #[inline]
    pub fn fill_run(&mut self, y: usize, columns: Range<usize>, value: bool) {
        let columns = columns.start..columns.end.min(self.size.width);
        let row = self.row_mut(y);
        for (word, bits) in words_of(columns) {
            row[word] = if value { row[word] | bits } else { row[word] & !bits };
        }
    }

    /// Sets or clears the pixels of `rect` that lie in the bitmap.
    pub fn fill_rect(&mut self, rect: Rect, value: bool) {
        for y in rect.intersection(self.size.rect()).rows() {
            self.fill_run(y, rect.columns(), value);
        }
    }

    /// Clears the bits past the width, after writing whole words.
    pub fn trim(&mut self) {
        let (last_word, blocks) = (self.last_word_bits(), self.size.row_blocks());
        self.words.chunks_exact_mut(blocks.max(1)).for_each(|row| row[blocks - 1] &= last_word);
    }

    /// Sets or clears every pixel.
    pub fn fill(&mut self, value: bool) {
        self.words.fill(if value { u32::MAX } else { 0 });
        if value {
            self.trim();
        }
    }

    /// Makes each pixel `(x, y)` equal to `is_set(x, y)`.
    pub fn fill_with(&mut self, mut is_set: impl FnMut(usize, usize) -> bool) {
        let Size { width, height } = self.size;
        for y in 0..height {
            for (word, start) in self.row_mut(y).iter_mut().zip((0..).step_by(LANES)) {
                let columns = start..width.min(start + LANES);
                *word = columns.fold(0, |word, x| word | u32::from(is_set(x, y)) << (x - start));
            }
        }
    }

    /// Replaces each word with `combine(word, the same word of other)`.
    #[inline]
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u32, u32) -> u32) {
        debug_assert_eq!(self.size, other.size);
        for (word, &other) in self.words.iter_mut().zip(&other.words) {
            *word = combine(*word, other);
        }
    }

    /// Copies a bitmap of the same size.
    pub fn copy_from(&mut self, other: &Self) {
        self.words.copy_from_slice(&other.words);
    }

    /// The rows that have any pixel set, from the top.
    #[inline]
    pub fn occupied_rows(&self) -> impl Iterator<Item = usize> + '_ {
        let (blocks, mut next) = (self.size.row_blocks(), 0);
        core::iter::from_fn(move || {
            let rest = &self.words[next * blocks..];
            // Whole vectors of empty words are skipped first.
            let empty = 8 * rest
                .as_chunks::<8>()
                .0
                .iter()
                .take_while(|words| words.iter().fold(0, |any, word| any | word) == 0)
                .count();
            let first = empty + rest[empty..].iter().position(|&word| word != 0)?;
            next += 1 + if first < blocks { 0 } else { first / blocks };
            Some(next - 1)
        })
    }

    /// Whether no pixel is set.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.iter().fold(0, |any, word| any | word) == 0
    }

    /// The number of set pixels.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.words.iter().fold(0_u32, |sum, word| sum.wrapping_add(word.count_ones())) as usize
    }

    /// The number of set pixels among `columns` of row `y`.
    #[inline]
    pub fn count_run(&self, y: usize, columns: Range<usize>) -> usize {
        let row = self.row(y);
        let columns = columns.start..columns.end.min(self.size.width);
        words_of(columns).map(|(word, bits)| (row[word] & bits).count_ones() as usize).sum()
    }

    /// The number of set pixels in `rect`.
    pub fn count_in(&self, rect: Rect) -> usize {
        let (rect, blocks) = (rect.intersection(self.size.rect()), self.size.row_blocks());
        let in_column = |(word, bits): (usize, u32)| -> usize {
            rect.rows().map(|y| (self.words[y * blocks + word] & bits).count_ones() as usize).sum()
        };
        words_of(rect.columns()).map(in_column).sum()
    }

    /// The columns of each unbroken stretch of set pixels in row `y`, from the left.
    #[inline]
    pub fn runs(&self, y: usize) -> impl Iterator<Item = Range<usize>> + '_ {
        let (row, mut x) = (self.row(y), 0);
        // The first column from `x` on whose bit differs from those of `skipped`.
        let seek = move |x: usize, skipped: u32| {
            let mut word = x / LANES;
            let mut bits = (row.get(word)? ^ skipped) & (u32::MAX << (x % LANES));
            while bits == 0 {
                word += 1;
                bits = row.get(word)? ^ skipped;
            }
            Some(word * LANES + bits.trailing_zeros() as usize)
        };
        core::iter::from_fn(move || {
            let start = seek(x, 0)?;
            x = seek(start, u32::MAX).unwrap_or(row.len() * LANES);
            Some(start..x)
        })
    }
}
