//! Averaging squares of pixels.
//!
//! Conversion is linear, so rows are averaged as they come, and only their mean is converted.
//! Columns are averaged after that, when each plane has one byte a pixel.

use super::convert::{Encoding, convert};
use super::{Planes, Rows, SPAN, SPAN_BYTES, Spare, span};
use crate::{Frame, PixelFormat, Window};
use stillwatch_compute::{Isa, LANES, Level, dispatch};

/// In 32,768ths.
const THIRD: i16 = 10_923;

pub struct Reducer {
    /// For each byte of a span, plane after plane.
    sums: [u16; SPAN_BYTES],
    means: [u8; SPAN_BYTES],
    converted: [[u8; SPAN]; 3],
}

impl Reducer {
    pub const EMPTY: Self =
        Self { sums: [0; SPAN_BYTES], means: [0; SPAN_BYTES], converted: [[0; SPAN]; 3] };

    /// Writes row `y` of the reduced picture, and anything into its padding.
    pub fn row(
        &mut self,
        level: Level,
        frame: &Frame<'_>,
        y: usize,
        scale: usize,
        spare: &mut Spare,
        mut out: Planes<'_>,
    ) {
        let layout = frame.layout();
        let rows = y * scale..layout.height.min((y + 1) * scale);
        // Samples of two bytes cannot be added bytewise. They are cut to one as they are added.
        let (format, window) = match layout.format {
            PixelFormat::Gray16 => (PixelFormat::Gray8, Some(frame.window())),
            PixelFormat::P010 => (PixelFormat::Nv12, Some(frame.window())),
            format => (format, None),
        };
        let encoding = Encoding { format, ..Encoding::of(frame) };
        let cells = SPAN / (LANES * scale) * LANES;
        for first_cell in (0..out[0].len()).step_by(cells) {
            let x = first_cell * scale;
            let len = (cells * scale).min(layout.width - x);
            // Each plane's bytes start on a whole vector.
            let (mut starts, mut used) = ([0; 3], 0);
            for (start, plane) in starts.iter_mut().zip(format.planes()) {
                *start = used;
                used += plane.row_bytes(len).next_multiple_of(2 * LANES);
            }
            dispatch!(level, _ => {
                for y in rows.clone() {
                    add(&mut self.sums, starts, span(frame, x, y, len, spare), window, y == rows.start);
                }
                divide(&self.sums[..used], rows.len(), &mut self.means);
            });
            let [luma, cb, cr] = &mut self.converted;
            convert(level, encoding, starts.map(|start| &self.means[start..]), len, [luma, cb, cr]);
            for (row, out) in self.converted.iter().zip(&mut out).filter(|(_, out)| !out.is_empty())
            {
                dispatch!(level, isa => average_columns(isa, row, len, scale, &mut out[first_cell..]));
            }
        }
    }
}

#[inline(always)]
fn add(
    sums: &mut [u16],
    starts: [usize; 3],
    rows: Rows<'_>,
    window: Option<Window>,
    is_first: bool,
) {
    let kept = if is_first { 0 } else { u16::MAX };
    for (start, row) in starts.into_iter().zip(rows) {
        let sums = sums[start..].iter_mut();
        if let Some(window) = window {
            for (sum, &bytes) in sums.zip(row.as_chunks().0) {
                *sum = (*sum & kept).wrapping_add(window.level(u16::from_ne_bytes(bytes)).into());
            }
        } else {
            for (sum, &byte) in sums.zip(row) {
                *sum = (*sum & kept).wrapping_add(byte.into());
            }
        }
    }
}

#[inline(always)]
fn divide(sums: &[u16], count: usize, out: &mut [u8]) {
    let mean = mean_of(count);
    for (out, &sum) in out.iter_mut().zip(sums) {
        *out = mean(sum);
    }
}

/// The rounded mean of `count` bytes from their sum, by a 16-bit multiplication.
#[inline(always)]
fn mean_of(count: usize) -> impl Fn(u16) -> u8 {
    // A sum of one is raised by one, as its reciprocal falls just short of 65,536.
    let (half, reciprocal) = (
        (count / 2).max(1) as u16,
        u16::try_from((1_u32 << 16).div_ceil(count as u32)).unwrap_or(u16::MAX),
    );
    #[inline(always)]
    move |sum| (u32::from(sum.wrapping_add(half)).wrapping_mul(reciprocal.into()) >> 16) as u8
}

/// Averages each `scale` of the first `len` values of `row`, in whole blocks.
#[inline(always)]
fn average_columns(isa: impl Isa, row: &[u8; SPAN], len: usize, scale: usize, out: &mut [u8]) {
    #[inline(always)]
    fn cells(row: &[u8], scale: usize, out: &mut [u8]) {
        let mean = mean_of(scale);
        for (out, cell) in out.iter_mut().zip(row.chunks_exact(scale)) {
            *out = mean(cell.iter().fold(0, |sum: u16, &value| sum.wrapping_add(value.into())));
        }
    }
    let (whole, rest) = (len / scale, len % scale);
    let blocks = &mut out[..whole.next_multiple_of(LANES)];
    // Constant widths let the usual scales vectorise.
    match scale {
        2 => {
            for (out, row) in
                blocks.as_chunks_mut().0.iter_mut().zip(row.as_chunks::<{ 2 * LANES }>().0)
            {
                let [left, right] = isa.widen_pairs(row);
                *out = ((left + right + 1) >> 1).bytes();
            }
        }
        3 => {
            for (out, row) in
                blocks.as_chunks_mut().0.iter_mut().zip(row.as_chunks::<{ 3 * LANES }>().0)
            {
                let [left, middle, right] = isa.widen_triples(row);
                *out = (left + middle + right).mul_round(THIRD).bytes();
            }
        }
        4 => cells(row, 4, blocks),
        5 => cells(row, 5, blocks),
        6 => cells(row, 6, blocks),
        8 => cells(row, 8, blocks),
        _ => cells(&row[..len], scale, blocks),
    }
    if rest > 0 {
        cells(&row[len - rest..len], rest, &mut out[whole..]);
    }
}
