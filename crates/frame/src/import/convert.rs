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
    // Each format gets its own loop, in which all lengths are constants. Giving each only its own
    // step, and not a match on all, makes this crate several times quicker to compile.
    macro_rules! each_format {
        ($($step:ident: $($format:ident)*;)*) => {
            match format {
                $($(PixelFormat::$format => dispatch!(level, isa => {
                    let encoding = Encoding { format: PixelFormat::$format, ..encoding };
                    each_chunk(encoding, rows, len, out, #[inline(always)] |rows, out| {
                        $step(isa, rows, out)
                    })
                }),)*)*
                _ => unreachable!("it shares a loop"),
            }
        };
    }
    each_format! {
        grey: Gray8;
        deep_grey: Gray16;
        planar: I420;
        semi_planar: Nv12;
        deep_semi_planar: P010;
        packed: Yuyv Uyvy;
        triples: Rgb Bgr;
        quadruples: Rgba Bgra;
    }
}

#[inline(always)]
fn each_chunk(
    encoding: Encoding,
    rows: Rows<'_>,
    len: usize,
    out: Planes<'_>,
    step: impl Fn(Rows<'_>, Chunk<'_>),
) {
    let ([luma, cb, cr], format) = (out, encoding.format);
    for chunk in 0..len.div_ceil(CHUNK) {
        // The last chunk overlaps the one before.
        let x = (chunk * CHUNK).min(len - CHUNK);
        let source = |index: usize| match format.planes().get(index) {
            Some(plane) => {
                &rows[index][x / plane.columns * plane.bytes..][..plane.row_bytes(CHUNK)]
            }
            None => &[],
        };
        let chroma: [&mut [u8]; 2] = if format.has_colour() {
            [&mut cb[x..][..CHUNK], &mut cr[x..][..CHUNK]]
        } else {
            [&mut [], &mut []]
        };
        let out = Chunk { encoding, luma: &mut luma[x..][..CHUNK], chroma };
        step([source(0), source(1), source(2)], out);
    }
}

#[inline(always)]
fn grey(isa: impl Isa, [luma, ..]: Rows<'_>, mut out: Chunk<'_>) {
    out.luma_bytes(isa, luma);
}

#[inline(always)]
fn deep_grey(isa: impl Isa, [luma, ..]: Rows<'_>, mut out: Chunk<'_>) {
    out.luma_bytes(isa, &narrow(luma, out.encoding.window));
}

#[inline(always)]
fn planar(isa: impl Isa, [luma, cb, cr]: Rows<'_>, mut out: Chunk<'_>) {
    out.luma_bytes(isa, luma);
    out.halved_chroma([isa.widen(cb), isa.widen(cr)]);
}

#[inline(always)]
fn semi_planar(isa: impl Isa, [luma, chroma, _]: Rows<'_>, mut out: Chunk<'_>) {
    out.luma_bytes(isa, luma);
    out.halved_chroma(isa.widen_pairs(chroma));
}

#[inline(always)]
fn deep_semi_planar(isa: impl Isa, [luma, chroma, _]: Rows<'_>, out: Chunk<'_>) {
    let window = Window::default();
    semi_planar(isa, [&narrow(luma, window), &narrow(chroma, window), &[]], out);
}

#[inline(always)]
fn packed(isa: impl Isa, [bytes, ..]: Rows<'_>, out: Chunk<'_>) {
    let [even, odd] = unzip(isa, bytes);
    let is_luma_first = out.encoding.format == PixelFormat::Yuyv;
    let (luma, chroma) = if is_luma_first { (even, odd) } else { (odd, even) };
    semi_planar(isa, [luma.as_flattened(), chroma.as_flattened(), &[]], out);
}

#[inline(always)]
fn triples(isa: impl Isa, [bytes, ..]: Rows<'_>, mut out: Chunk<'_>) {
    out.rgb(0, isa.widen_triples(bytes));
    out.rgb(1, isa.widen_triples(&bytes[3 * LANES..]));
}

#[inline(always)]
fn quadruples(isa: impl Isa, [bytes, ..]: Rows<'_>, mut out: Chunk<'_>) {
    out.rgb(0, without_alpha(isa, bytes));
    out.rgb(1, without_alpha(isa, &bytes[4 * LANES..]));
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

/// The first three of each four bytes, for one block.
#[inline(always)]
fn without_alpha<I: Isa>(isa: I, bytes: &[u8]) -> [Lanes<I>; 3] {
    let [even, odd] = unzip(isa, bytes);
    let [first, third] = isa.widen_pairs(even.as_flattened());
    [first, isa.widen_pairs(odd.as_flattened())[0], third]
}

/// Where a chunk goes, and what its bytes mean.
struct Chunk<'a> {
    encoding: Encoding,
    luma: &'a mut [u8],
    chroma: [&'a mut [u8]; 2],
}

impl Chunk<'_> {
    #[inline(always)]
    fn luma_bytes(&mut self, isa: impl Isa, bytes: &[u8]) {
        if self.encoding.range == Range::Full {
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
            if self.encoding.range == Range::Limited {
                samples = centred((samples - 128).clamp(-112, 112) * CHROMA_STRETCH);
            }
            out.copy_from_slice(bytemuck::bytes_of(&(samples * 0x101).block()));
        }
    }

    #[inline(always)]
    fn rgb<I: Isa>(&mut self, block: usize, [first, mut green, third]: [Lanes<I>; 3]) {
        let is_red_first = matches!(self.encoding.format, PixelFormat::Rgb | PixelFormat::Rgba);
        let (mut red, mut blue) = if is_red_first { (first, third) } else { (third, first) };
        if self.encoding.range == Range::Limited {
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
