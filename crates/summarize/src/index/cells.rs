//! The grid on which an index keeps where things moved.

use super::bits::{BitReader, BitWriter};
use core::ops::Range;
use stillwatch_frame::{Rect, Size};

const COLUMNS: usize = u32::BITS as usize;
const ROWS: usize = 24;
/// The order of code for the distance between two corners.
const ORDER: u32 = 3;

/// A set of the cells of a [grid](Self::GRID) that lies evenly over the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cells([u32; ROWS]);

/// The steps of a side of `to` steps that `span` of a side of `from` steps touches.
fn touched(span: Range<usize>, from: usize, to: usize) -> Range<usize> {
    span.start * to / from..(span.end * to).div_ceil(from)
}

impl Cells {
    /// The columns and rows.
    pub const GRID: Size = Size::new(COLUMNS, ROWS);

    /// The cells that `bounds` touches in a frame of `size`.
    pub fn under(bounds: Rect, size: Size) -> Self {
        let (bounds, mut cells) = (bounds.intersection(size.rect()), Self::default());
        if bounds.area() > 0 {
            let columns = touched(bounds.columns(), size.width, COLUMNS);
            let word = u32::MAX >> (COLUMNS - columns.len()) << columns.start;
            cells.0[touched(bounds.rows(), size.height, ROWS)].fill(word);
        }
        cells
    }

    /// Each row from the top, with its leftmost cell in the lowest bit.
    pub fn rows(&self) -> &[u32] {
        &self.0
    }

    /// Whether no cell is in the set.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a cell is in both sets.
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    /// Adds the cells of `other`.
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// A box for each unbroken stretch of a row, of the pixels that lie wholly within those cells in
    /// a frame of `size`.
    pub fn boxes(self, size: Size) -> impl Iterator<Item = Rect> {
        let within = |span: Range<usize>, from: usize, to: usize| {
            (span.start * to).div_ceil(from)..span.end * to / from
        };
        self.0.into_iter().enumerate().flat_map(move |(row, mut word)| {
            core::iter::from_fn(move || {
                let start = (word != 0).then(|| word.trailing_zeros())?;
                let end = start + (word >> start).trailing_ones();
                word &= u32::MAX.unbounded_shl(end);
                let columns = within(start as usize..end as usize, COLUMNS, size.width);
                Some(Rect::spanning(columns, within(row..row + 1, ROWS, size.height)))
            })
        })
    }

    /// Writes only the corners of the set, of which a box of any size has four.
    pub(super) fn write(&self, bits: &mut BitWriter) {
        let (mut above, mut last) = (0, 0);
        for (row, &word) in self.0.iter().enumerate() {
            let edges = word ^ core::mem::replace(&mut above, word);
            let corners = edges ^ edges << 1;
            for column in (0..COLUMNS).filter(|column| corners >> column & 1 == 1) {
                let place = row * COLUMNS + column + 1;
                bits.number((place - core::mem::replace(&mut last, place)) as u64, ORDER);
            }
        }
        bits.number(0, ORDER);
    }

    pub(super) fn read(bits: &mut BitReader<'_>) -> Option<Self> {
        let (mut cells, mut place) = (Self::default(), 0_usize);
        while let distance @ 1.. = bits.number(ORDER)? {
            place = place.checked_add(distance.try_into().ok()?)?;
            *cells.0.get_mut((place - 1) / COLUMNS)? ^= u32::MAX << ((place - 1) % COLUMNS);
        }
        for row in 1..ROWS {
            cells.0[row] ^= cells.0[row - 1];
        }
        Some(cells)
    }
}
