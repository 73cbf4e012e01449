//! Sets of pixels, with or without their colours, at any resolution.

use alloc::{vec, vec::Vec};
use core::ops::Range;
use prost::Message;

/// A frame, cut into square cells from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    frame: [usize; 2],
    /// Input pixels along each side of a cell.
    pub scale: usize,
    /// Cells in a row.
    pub columns: usize,
    /// Rows of cells.
    pub rows: usize,
}

impl Grid {
    /// The cells of `scale` by `scale` pixels that cover a frame. A scale of 0 counts as 1.
    pub fn new(width: usize, height: usize, scale: usize) -> Self {
        let scale = scale.max(1);
        let (columns, rows) = (width.div_ceil(scale), height.div_ceil(scale));
        Self { frame: [width, height], scale, columns, rows }
    }

    /// The same frame with other cells.
    pub fn at_scale(self, scale: usize) -> Self {
        Self::new(self.frame[0], self.frame[1], scale)
    }
}

/// Some cells of a [`Grid`].
#[derive(Clone, PartialEq, Message)]
pub struct Region {
    /// The grid's scale.
    #[prost(uint32, tag = "1")]
    pub scale: u32,
    /// In raster order, how many cells are outside the region and how many inside, in turn.
    #[prost(uint32, repeated, tag = "2")]
    pub runs: Vec<u32>,
    /// Full-range Y, Cb and Cr of each cell inside, or nothing.
    #[prost(bytes = "vec", tag = "3")]
    pub colours: Vec<u8>,
}

/// Neighbouring cells of one row of a [`Region`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    /// The row.
    pub y: usize,
    /// The columns.
    pub columns: Range<usize>,
    /// Their colours, if the region has any.
    pub colours: &'a [[u8; 3]],
}

/// Takes cells in raster order, and makes a [`Region`] of them.
#[derive(Debug)]
pub struct RegionBuilder {
    region: Region,
    columns: usize,
    /// The place in raster order after the last cell.
    end: usize,
}

impl RegionBuilder {
    /// An empty region.
    pub fn new(grid: Grid) -> Self {
        let region = Region { scale: grid.scale as u32, ..Region::default() };
        Self { region, columns: grid.columns, end: 0 }
    }

    /// Adds a cell that comes after all so far. Either every cell has a colour, or none has.
    pub fn push(&mut self, x: usize, y: usize, colour: Option<[u8; 3]>) {
        let at = y * self.columns + x;
        match self.region.runs.last_mut() {
            Some(inside) if at == self.end => *inside += 1,
            _ => self.region.runs.extend([(at - self.end) as u32, 1]),
        }
        self.end = at + 1;
        self.region.colours.extend_from_slice(colour.as_slice().as_flattened());
    }

    /// The region.
    pub fn finish(self) -> Region {
        self.region
    }
}

impl Region {
    /// The cells of `grid` for which `is_inside` holds, each with its `colour` if there are any.
    pub fn from_fn(
        grid: Grid,
        is_inside: &dyn Fn(usize, usize) -> bool,
        colour: Option<&dyn Fn(usize, usize) -> [u8; 3]>,
    ) -> Self {
        let mut builder = RegionBuilder::new(grid);
        for y in 0..grid.rows {
            for x in (0..grid.columns).filter(|&x| is_inside(x, y)) {
                builder.push(x, y, colour.map(|colour| colour(x, y)));
            }
        }
        builder.finish()
    }

    /// Whether it has no cell.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub(crate) fn fits(&self, frame: Grid) -> bool {
        let (grid, (pairs, odd)) =
            (frame.at_scale(self.scale as usize), self.runs.as_chunks::<2>());
        let all: u64 = self.runs.iter().map(|&run| u64::from(run)).sum();
        let inside: u64 = pairs.iter().map(|&[_, inside]| u64::from(inside)).sum();
        odd.is_empty()
            && all <= (grid.columns * grid.rows) as u64
            && [0, 3 * inside].contains(&(self.colours.len() as u64))
    }

    /// Its cells, from the top. `frame` is any grid of the frame that it lies in.
    pub fn spans(&self, frame: Grid) -> Vec<Span<'_>> {
        let width = frame.at_scale(self.scale as usize).columns;
        let (mut spans, mut at, mut colours) = (Vec::new(), 0, self.colours.as_chunks().0);
        for &[outside, inside] in self.runs.as_chunks().0 {
            at += outside as usize;
            let end = at + inside as usize;
            while at < end {
                let (y, x) = (at / width, at % width);
                let len = (end - at).min(width - x);
                let colours = colours.split_off(..len).unwrap_or_default();
                spans.push(Span { y, columns: x..x + len, colours });
                at += len;
            }
        }
        spans
    }

    /// The cells of `grid` that cover any of this region, each with the mean colour of that part.
    pub fn resampled(&self, grid: Grid) -> Self {
        let (from, to) = (self.scale.max(1) as usize, grid.scale);
        if from == to {
            return self.clone();
        }
        let covering =
            |at: usize, from: usize, to: usize| at * from / to..((at + 1) * from).div_ceil(to);
        let (spans, mut builder) = (self.spans(grid), RegionBuilder::new(grid));
        // The sums of Y, Cb and Cr, and their count.
        let mut sums = vec![[0_u64; 4]; grid.columns];
        for y in 0..grid.rows {
            let rows = covering(y, to, from);
            let [first, end] =
                [rows.start, rows.end].map(|y| spans.partition_point(|span| span.y < y));
            for span in &spans[first..end] {
                for (index, x) in span.columns.clone().enumerate() {
                    let [luma, cb, cr] = span.colours.get(index).copied().unwrap_or_default();
                    let columns = covering(x, from, to);
                    for sum in &mut sums[columns.start..columns.end.min(grid.columns)] {
                        sum.iter_mut()
                            .zip([luma, cb, cr, 1])
                            .for_each(|(sum, more)| *sum += u64::from(more));
                    }
                }
            }
            for (x, sum) in sums.iter_mut().enumerate().filter(|(_, sum)| sum[3] > 0) {
                let [colour @ .., count] = core::mem::take(sum);
                let mean = colour.map(|sum| ((sum + count / 2) / count) as u8);
                builder.push(x, y, (!self.colours.is_empty()).then_some(mean));
            }
        }
        builder.finish()
    }
}
