//! From any pixel format to a [`Picture`], at full or reduced size.

use crate::{BAND_ROWS, Frame, Picture, PixelFormat, Range};
use stillwatch_compute::{Engine, dispatch};

/// The greatest factor by which [`Picture::import`] reduces a frame.
pub const MAX_SCALE: usize = 64;
/// Pixels converted at a time, which bounds the scratch space on the stack.
const SPAN: usize = 2048;
/// Pixels in the widest vector. Spans are converted in multiples of it, leaving no scalar tail.
const VECTOR: usize = 64;

type Planes<'a> = [&'a mut [u8]; 3];

impl Picture {
    /// Overwrites the picture with `frame`, averaging each `scale` by `scale` pixels into one.
    ///
    /// # Panics
    /// If the picture's size is not the frame's [reduced](crate::Size::reduced) by `scale`, if
    /// `scale` is past [`MAX_SCALE`], or if only one of the two has colour.
    pub fn import(&mut self, engine: &Engine, frame: &Frame<'_>, scale: usize) {
        let layout = frame.layout();
        assert!(
            scale <= MAX_SCALE && self.size() == layout.size().reduced(scale),
            "the sizes differ"
        );
        assert_eq!(self.has_colour(), layout.format.has_colour(), "only one has colour");
        let (stride, width) = (self.stride(), self.size().width);
        engine.for_each(self.bands_mut().enumerate(), |(band, mut planes)| {
            let mut importer = Importer { engine, frame, spare: [0; SPAN * 4] };
            for row in 0..planes[0].len() / stride {
                let y = band * BAND_ROWS + row;
                let mut out = part(&mut planes, row * stride, stride);
                if scale == 1 {
                    importer.full_row(y, &mut out);
                } else {
                    importer.reduced_row(y, scale, &mut out);
                }
                for row in out.into_iter().filter(|row| !row.is_empty()) {
                    let last = row[width - 1];
                    row[width..].fill(last);
                }
            }
        });
    }
}

/// The same stretch of each plane. Absent chroma planes stay empty.
#[inline(always)]
fn part<'a>(planes: &'a mut Planes<'_>, start: usize, len: usize) -> Planes<'a> {
    let [luma, cb, cr] = planes;
    let chroma = |plane: &'a mut [u8]| plane.get_mut(start..start + len).unwrap_or_default();
    [&mut luma[start..start + len], chroma(cb), chroma(cr)]
}

struct Importer<'a> {
    engine: &'a Engine,
    frame: &'a Frame<'a>,
    spare: [u8; SPAN * 4],
}

impl Importer<'_> {
    fn full_row(&mut self, y: usize, out: &mut Planes<'_>) {
        let width = self.frame.layout().width;
        for x in (0..width).step_by(SPAN) {
            self.span(x, y, part(out, x, SPAN.min(width - x)));
        }
    }

    fn reduced_row(&mut self, y: usize, scale: usize, out: &mut Planes<'_>) {
        let layout = self.frame.layout();
        let rows = y * scale..layout.height.min((y + 1) * scale);
        let channels = if layout.format.has_colour() { 3 } else { 1 };
        let step = SPAN / (2 * scale) * (2 * scale);
        let mut converted = [[0; SPAN]; 3];
        for x in (0..layout.width).step_by(step) {
            let len = step.min(layout.width - x);
            let mut sums = [[0_u16; SPAN]; 3];
            for y in rows.clone() {
                self.span(x, y, converted.each_mut().map(|plane| &mut plane[..len]));
                for (sums, row) in sums.iter_mut().zip(&converted).take(channels) {
                    dispatch!(self.engine.level(), _ => accumulate(sums, &row[..len]));
                }
            }
            for (sums, out) in sums.iter().zip(out.iter_mut()).take(channels) {
                let out = &mut out[x / scale..];
                dispatch!(self.engine.level(), _ => average(&sums[..len], scale, rows.len(), out));
            }
        }
    }

    /// Converts the pixels of row `y` from the even column `x` on.
    fn span(&mut self, x: usize, y: usize, mut out: Planes<'_>) {
        let (format, len) = (self.frame.layout().format, out[0].len());
        let mut rows: [&[u8]; 3] = [&[]; 3];
        let mut spare = &mut self.spare[..];
        for ((row, source), plane) in rows.iter_mut().zip(&self.frame.planes).zip(format.planes()) {
            // Only formats with one plane come from arrays, which may need the spare row.
            let bytes = plane.row_bytes(x)..plane.row_bytes(x + len);
            *row = source.row(y / plane.rows, bytes, core::mem::take(&mut spare));
        }
        let whole = len / VECTOR * VECTOR;
        // The last piece overlaps the one before, and starts on an even column for chroma's sake.
        let last = len.saturating_sub(VECTOR) & !1;
        let pieces = [(0, whole), (last, if whole == len { 0 } else { len - last })];
        for (start, len) in pieces.into_iter().filter(|&(_, len)| len > 0) {
            let mut rows = rows;
            for (row, plane) in rows.iter_mut().zip(format.planes()) {
                *row = &row[plane.row_bytes(start)..plane.row_bytes(start + len)];
            }
            let [luma, cb, cr] = part(&mut out, start, len);
            dispatch!(self.engine.level(), _ => convert(self.frame, rows, luma, cb, cr));
        }
    }
}

#[inline(always)]
fn accumulate(sums: &mut [u16], row: &[u8]) {
    for (sum, &value) in sums.iter_mut().zip(row) {
        *sum = sum.wrapping_add(value.into());
    }
}

/// Averages each `scale` column sums, each of which covers `rows` rows.
#[inline(always)]
fn average(sums: &[u16], scale: usize, rows: usize, out: &mut [u8]) {
    #[inline(always)]
    fn cells(sums: &[u16], scale: usize, rows: usize, out: &mut [u8]) {
        let reciprocal = (1_u32 << 22) / (scale * rows) as u32;
        for (out, cell) in out.iter_mut().zip(sums.chunks_exact(scale)) {
            let sum = cell.iter().fold(0_u32, |sum, &column| sum.wrapping_add(column.into()));
            *out = (sum.wrapping_mul(reciprocal).wrapping_add(1 << 21) >> 22) as u8;
        }
    }
    // Constant widths let the usual scales vectorise.
    match scale {
        2 => cells(sums, 2, rows, out),
        3 => cells(sums, 3, rows, out),
        4 => cells(sums, 4, rows, out),
        _ => cells(sums, scale, rows, out),
    }
    let (whole, rest) = (sums.len() / scale, sums.len() % scale);
    if rest > 0 {
        cells(&sums[whole * scale..], rest, rows, &mut out[whole..]);
    }
}

#[inline(always)]
fn convert(
    frame: &Frame<'_>,
    [first, second, third]: [&[u8]; 3],
    luma: &mut [u8],
    cb: &mut [u8],
    cr: &mut [u8],
) {
    match frame.layout().format {
        PixelFormat::Gray8 => luma.copy_from_slice(first),
        PixelFormat::Gray16 => {
            let shift = frame.bit_depth - 8;
            for (out, &bytes) in luma.iter_mut().zip(first.as_chunks().0) {
                *out = u16::from_ne_bytes(bytes).wrapping_shr(shift).min(255) as u8;
            }
        }
        PixelFormat::I420 => {
            luma.copy_from_slice(first);
            doubled::<1, 0>(second, cb);
            doubled::<1, 0>(third, cr);
        }
        format @ (PixelFormat::Nv12 | PixelFormat::Nv21) => {
            let (even, odd) = if format == PixelFormat::Nv12 {
                (&mut *cb, &mut *cr)
            } else {
                (&mut *cr, &mut *cb)
            };
            luma.copy_from_slice(first);
            doubled::<2, 0>(second, even);
            doubled::<2, 1>(second, odd);
        }
        PixelFormat::Yuyv => {
            alternate::<0>(first, luma);
            doubled::<4, 1>(first, cb);
            doubled::<4, 3>(first, cr);
        }
        PixelFormat::Uyvy => {
            alternate::<1>(first, luma);
            doubled::<4, 0>(first, cb);
            doubled::<4, 2>(first, cr);
        }
        PixelFormat::Rgb => from_rgb::<3>(first, luma, [(cr, RED), (cb, BLUE)]),
        PixelFormat::Bgr => from_rgb::<3>(first, luma, [(cb, BLUE), (cr, RED)]),
        PixelFormat::Rgba => from_rgb::<4>(first, luma, [(cr, RED), (cb, BLUE)]),
        PixelFormat::Bgra => from_rgb::<4>(first, luma, [(cb, BLUE), (cr, RED)]),
    }
    if frame.range() == Range::Limited {
        let is_rgb = frame.layout().format.usual_range() == Range::Full;
        stretch_luma(luma);
        // Limited RGB has the luma's 219 steps in every channel; limited chroma has 224.
        let (reach, factor) = if is_rgb { (109, 298) } else { (112, 291) };
        stretch_chroma(cb, reach, factor);
        stretch_chroma(cr, reach, factor);
    }
}

#[inline(always)]
fn alternate<const AT: usize>(row: &[u8], out: &mut [u8]) {
    for (out, &pair) in out.iter_mut().zip(row.as_chunks().0) {
        *out = (u16::from_le_bytes(pair) >> (8 * AT)) as u8;
    }
}

/// Writes byte `AT` of every `STEP` to two pixels.
#[inline(always)]
fn doubled<const STEP: usize, const AT: usize>(row: &[u8], out: &mut [u8]) {
    let (samples, (pairs, odd)) = (row.as_chunks::<STEP>().0, out.as_chunks_mut::<2>());
    for (pair, sample) in pairs.iter_mut().zip(samples) {
        // Reading the whole sample keeps the loop free of gaps, which would need a scalar tail.
        let mut word = [0; 4];
        word[..STEP].copy_from_slice(sample);
        *pair =
            ((u32::from_le_bytes(word) >> (8 * AT)) as u16 & 255).wrapping_mul(0x101).to_le_bytes();
    }
    if let ([last], Some(sample)) = (odd, samples.last()) {
        *last = sample[AT];
    }
}

/// A primary's share of luma, and the scale of its colour difference, in 256ths (BT.601).
type Primary = (u16, i16);
const RED: Primary = (77, 182);
const GREEN_SHARE: u16 = 150;
const BLUE: Primary = (29, 144);

/// `outer` holds the chroma plane and the primary of the first and the third byte.
#[inline(always)]
fn from_rgb<const STEP: usize>(row: &[u8], luma: &mut [u8], outer: [(&mut [u8], Primary); 2]) {
    let [(first_chroma, first), (third_chroma, third)] = outer;
    let out = luma.iter_mut().zip(first_chroma).zip(third_chroma);
    for (((luma, first_chroma), third_chroma), pixel) in out.zip(row.as_chunks::<STEP>().0) {
        let share = |channel: usize, share: u16| u16::from(pixel[channel]).wrapping_mul(share);
        let y =
            share(0, first.0).wrapping_add(share(1, GREEN_SHARE)).wrapping_add(share(2, third.0));
        let y = y.wrapping_add(128) >> 8;
        *luma = y as u8;
        *first_chroma = centred(i16::from(pixel[0]).wrapping_sub(y as i16), first.1);
        *third_chroma = centred(i16::from(pixel[2]).wrapping_sub(y as i16), third.1);
    }
}

/// The chroma byte for a colour difference times `factor` 256ths.
#[inline(always)]
fn centred(difference: i16, factor: i16) -> u8 {
    (difference.wrapping_mul(factor).wrapping_add(128) >> 8) as u8 ^ 128
}

#[inline(always)]
fn stretch_luma(row: &mut [u8]) {
    for value in row {
        *value = (u16::from(value.saturating_sub(16).min(219)).wrapping_mul(298).wrapping_add(128)
            >> 8) as u8;
    }
}

#[inline(always)]
fn stretch_chroma(row: &mut [u8], reach: i8, factor: i16) {
    for value in row {
        *value = centred(((*value ^ 128) as i8).max(-reach).min(reach).into(), factor);
    }
}
