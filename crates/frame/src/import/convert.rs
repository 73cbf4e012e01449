//! From a row in any pixel format to full-range YCbCr.

use super::{Planes, Rows};
use crate::{Frame, PixelFormat, Range, Window};
use stillwatch_compute::{Isa, LANES, Lanes, Level, dispatch};

/// Pixels converted at a time: those of one block of subsampled chroma.
const CHUNK: usize = 2 * LANES;

// BT.601's factors in 32,768ths. The first is shaved, so that pure blue fits a byte.
const BLUE_TO_CB: i16 = 18_485;
const RED_TO_CR: i16 = 23_372;
/// 255/219 in 256ths.
const LUMA_STRETCH: i16 = 298;
/// 255/224 in 256ths.
const CHROMA_STRETCH: i16 = 291;

/// What the bytes of a row mean.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub format: PixelFormat,
    pub range: Range,
    pub window: Window,
}

impl Encoding {
    #[inline]
    pub fn of(frame: &Frame<'_>) -> Self {
        Self { format: frame.layout().format, range: frame.range(), window: frame.window() }
    }
}

/// Converts the first `len` pixels of `rows`.
#[inline]
pub fn convert(level: Level, encoding: Encoding, rows: Rows<'_>, len: usize, out: Planes<'_>) {
    let [luma, cb, cr] = out;
    let bulk = if len < CHUNK { 0 } else { len & !1 };
    if bulk > 0 {
        chunks(level, encoding, rows, bulk, [luma, cb, cr]);
    }
    // A short row, or the last pixel of an odd one, is padded to a chunk.
    if bulk < len {
        let (mut padded, mut converted) = ([[0; 4 * CHUNK]; 3], [[0; CHUNK]; 3]);
        for ((padded, row), plane) in padded.iter_mut().zip(rows).zip(encoding.format.planes()) {
            let rest = &row[plane.row_bytes(bulk)..plane.row_bytes(len)];
            padded[..rest.len()].copy_from_slice(rest);
        }
        chunks(
            level,
            encoding,
            padded.each_ref().map(|row| &row[..]),
            CHUNK,
            converted.each_mut().map(|row| &mut row[..]),
        );
        for (out, converted) in
            [luma, cb, cr].into_iter().zip(&converted).filter(|(out, _)| !out.is_empty())
        {
            out[bulk..len].copy_from_slice(&converted[..len - bulk]);
        }
    }
}

/// Converts an even number of pixels, and no fewer than a chunk.
fn chunks(level: Level, encoding: Encoding, rows: Rows<'_>, len: usize, out: Planes<'_>) {
    // Rows that are another format's, but for the order of Cb and Cr, share its loop.
    let [luma, cb, cr] = out;
    let (format, out) = match encoding.format {
        PixelFormat::Nv16 => (PixelFormat::Nv12, [luma, cb, cr]),
        PixelFormat::Nv21 => (PixelFormat::Nv12, [luma, cr, cb]),
        PixelFormat::Yv12 => (PixelFormat::I420, [luma, cr, cb]),
        PixelFormat::Yvyu => (PixelFormat::Yuyv, [luma, cr, cb]),
        format => (format, [luma, cb, cr]),
    };
    // Each format gets its own loop, in which all lengths are constants.
    macro_rules! each_format {
        ($($format:ident)*) => {
            match format {
                $(PixelFormat::$format => dispatch!(level, isa => {
                    chunks_of(isa, PixelFormat::$format, encoding, rows, len, out)
                }),)*
                _ => unreachable!("it shares a loop"),
            }
        };
    }
    each_format!(Gray8 Gray16 Nv12 P010 I420 Yuyv Uyvy Rgb Bgr Rgba Bgra)
}

#[inline(always)]
fn chunks_of<I: Isa>(
    isa: I,
    format: PixelFormat,
    encoding: Encoding,
    rows: Rows<'_>,
    len: usize,
    out: Planes<'_>,
) {
    use PixelFormat::*;
    let [luma, cb, cr] = out;
    for chunk in 0..len.div_ceil(CHUNK) {
        // The last chunk overlaps the one before.
        let x = (chunk * CHUNK).min(len - CHUNK);
        let source = |index: usize| match format.planes().get(index) {
            Some(plane) => {
                &rows[index][x / plane.columns * plane.bytes..][..plane.row_bytes(CHUNK)]
            }
            None => &[],
        };
        let (first, second, third) = (source(0), source(1), source(2));
        let (cb, cr): (&mut [u8], &mut [u8]) = if format.has_colour() {
            (&mut cb[x..][..CHUNK], &mut cr[x..][..CHUNK])
        } else {
            (&mut [], &mut [])
        };
        let mut out =
            Chunk { range: encoding.range, luma: &mut luma[x..][..CHUNK], chroma: [cb, cr] };
        match format {
            Gray8 => out.luma_bytes(isa, first),
            Gray16 => out.luma_bytes(isa, &narrow(first, encoding.window)),
            P010 => {
                out.luma_bytes(isa, &narrow(first, Window::default()));
                out.halved_chroma(isa.widen_pairs(&narrow(second, Window::default())));
            }
            I420 | Yv12 => {
                out.luma_bytes(isa, first);
                out.halved_chroma([isa.widen(second), isa.widen(third)]);
            }
            Nv12 | Nv21 | Nv16 => {
                out.luma_bytes(isa, first);
                out.halved_chroma(isa.widen_pairs(second));
            }
            Yuyv | Yvyu | Uyvy => {
                let [even, odd] = unzip(isa, first);
                let (luma, chroma) = if format == Yuyv { (even, odd) } else { (odd, even) };
                out.luma_bytes(isa, luma.as_flattened());
                out.halved_chroma(isa.widen_pairs(chroma.as_flattened()));
            }
            Rgb | Bgr | Rgba | Bgra => {
                let (left, right) = first.split_at(first.len() / 2);
                out.rgb(0, primaries(isa, format, left));
                out.rgb(1, primaries(isa, format, right));
            }
        }
    }
}

/// The levels of a chunk of 16-bit samples.
#[inline(always)]
fn narrow(samples: &[u8], window: Window) -> [u8; CHUNK] {
    let mut levels = [0; CHUNK];
    for (level, &sample) in levels.iter_mut().zip(samples.as_chunks().0) {
        *level = window.level(u16::from_ne_bytes(sample));
    }
    levels
}

/// The even and the odd bytes of four blocks.
#[inline(always)]
fn unzip(isa: impl Isa, bytes: &[u8]) -> [[[u8; LANES]; 2]; 2] {
    let (left, right) = (isa.widen_pairs(bytes), isa.widen_pairs(&bytes[2 * LANES..]));
    [[left[0].bytes(), right[0].bytes()], [left[1].bytes(), right[1].bytes()]]
}

/// Red, green and blue of one block.
#[inline(always)]
fn primaries<I: Isa>(isa: I, format: PixelFormat, bytes: &[u8]) -> [Lanes<I>; 3] {
    let [first, green, third] = if matches!(format, PixelFormat::Rgb | PixelFormat::Bgr) {
        isa.widen_triples(bytes)
    } else {
        let [even, odd] = unzip(isa, bytes);
        let [first, third] = isa.widen_pairs(even.as_flattened());
        [first, isa.widen_pairs(odd.as_flattened())[0], third]
    };
    if matches!(format, PixelFormat::Rgb | PixelFormat::Rgba) {
        [first, green, third]
    } else {
        [third, green, first]
    }
}

/// Where a chunk goes, and the range that it comes in.
struct Chunk<'a> {
    range: Range,
    luma: &'a mut [u8],
    chroma: [&'a mut [u8]; 2],
}

impl Chunk<'_> {
    #[inline(always)]
    fn luma_bytes(&mut self, isa: impl Isa, bytes: &[u8]) {
        if self.range == Range::Full {
            self.luma.copy_from_slice(bytes);
        } else {
            store(self.luma, 0, stretched(isa.widen(bytes)));
            store(self.luma, 1, stretched(isa.widen(&bytes[LANES..])));
        }
    }

    /// Writes each sample of Cb and Cr to two pixels.
    #[inline(always)]
    fn halved_chroma<I: Isa>(&mut self, samples: [Lanes<I>; 2]) {
        for (out, mut samples) in self.chroma.iter_mut().zip(samples) {
            if self.range == Range::Limited {
                samples = centred((samples - 128).clamp(-112, 112) * CHROMA_STRETCH);
            }
            out.copy_from_slice(bytemuck::bytes_of(&(samples * 0x101).block()));
        }
    }

    #[inline(always)]
    fn rgb<I: Isa>(&mut self, block: usize, [mut red, mut green, mut blue]: [Lanes<I>; 3]) {
        if self.range == Range::Limited {
            (red, green, blue) = (stretched(red), stretched(green), stretched(blue));
        }
        let luma = rounded(red * 77 + green * 150 + blue * 29);
        store(self.luma, block, luma);
        store(self.chroma[0], block, (blue - luma).mul_round(BLUE_TO_CB) + 128);
        store(self.chroma[1], block, (red - luma).mul_round(RED_TO_CR) + 128);
    }
}

#[inline(always)]
fn store<I: Isa>(out: &mut [u8], block: usize, values: Lanes<I>) {
    out[block * LANES..][..LANES].copy_from_slice(&values.bytes());
}

/// The full-range level for a limited one.
#[inline(always)]
fn stretched<I: Isa>(level: Lanes<I>) -> Lanes<I> {
    rounded((level - 16).clamp(0, 219) * LUMA_STRETCH)
}

/// The byte nearest to an unsigned number of 256ths.
#[inline(always)]
fn rounded<I: Isa>(value: Lanes<I>) -> Lanes<I> {
    centred(value + i16::MIN)
}

/// The byte nearest to 128 plus a signed number of 256ths.
#[inline(always)]
fn centred<I: Isa>(value: Lanes<I>) -> Lanes<I> {
    ((value + 128) >> 8) + 128
}
