//! From any pixel format to a [`Picture`], at full or reduced size.

mod convert;
mod reduce;

use crate::{BAND_ROWS, Frame, Picture};
use convert::{Encoding, convert};
use reduce::Reducer;
use stillwatch_compute::{Engine, Isa, LANES, Level, dispatch};

/// The greatest factor by which [`Picture::import`] reduces a frame.
pub const MAX_SCALE: usize = 64;
/// Pixels converted at a time, which bounds the scratch space on the stack.
const SPAN: usize = MAX_SCALE * LANES;
/// The most bytes that a span takes, over all planes.
const SPAN_BYTES: usize = 4 * SPAN;

/// Bytes from each of a frame's planes. Those that the format lacks are empty.
type Rows<'a> = [&'a [u8]; 3];
/// Y, Cb and Cr. The last two are empty in a grey picture.
type Planes<'a> = [&'a mut [u8]; 3];
/// Room to gather a span of an array that scatters it. It is made when first needed.
pub(crate) type Spare = Option<[u8; SPAN_BYTES]>;

impl Picture {
    /// Overwrites the picture with `frame`, averaging each `scale` by `scale` pixels into one.
    ///
    /// # Panics
    /// If the picture's size is not the frame's [reduced](crate::Size::reduced) by `scale`, if
    /// `scale` is 0 or past [`MAX_SCALE`], or if only one of the two has colour.
    pub fn import(&mut self, engine: &Engine, frame: &Frame<'_>, scale: usize) {
        let (layout, level) = (frame.layout(), engine.level());
        assert!(
            (1..=MAX_SCALE).contains(&scale),
            "the scale must be 1 to {MAX_SCALE}, not {scale}"
        );
        assert_eq!(self.size(), layout.size().reduced(scale), "the sizes differ");
        assert_eq!(self.has_colour(), layout.format.has_colour(), "only one has colour");
        let (stride, width) = (self.stride(), self.size().width);
        // Where neither side pads its rows, a band is one long row.
        let unbroken = frame.unbroken().filter(|_| scale == 1 && width == stride);
        engine.for_each(self.bands_mut().enumerate(), |(band, mut planes)| {
            let rows = (0..planes[0].len()).step_by(stride).zip(band * BAND_ROWS..);
            if let Some(bytes) = unbroken {
                let rows = [&bytes[band * BAND_ROWS * layout.packed_stride()..], &[], &[]];
                return convert(level, Encoding::of(frame), rows, planes[0].len(), planes);
            } else if scale == 1 {
                let mut spare = None;
                for (start, y) in rows {
                    full_row(level, frame, y, &mut spare, part(&mut planes, start, stride));
                }
            } else {
                reduce_rows(level, frame, rows, scale, &mut planes, stride);
            }
            if width < stride {
                dispatch!(level, isa => pad(isa, planes, width, stride));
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

/// The bytes of `len` pixels of row `y`, from the even column `x` on.
#[inline(always)]
fn span<'a>(frame: &Frame<'a>, x: usize, y: usize, len: usize, spare: &'a mut Spare) -> Rows<'a> {
    let planes = frame.layout().format.planes();
    let bytes = |index: usize| planes[index].row_bytes(x)..planes[index].row_bytes(x + len);
    // Only formats with one plane come from arrays.
    let chroma = |index: usize| match planes.get(index) {
        Some(plane) => {
            frame.planes[index].contiguous(plane.row_of(y), bytes(index)).unwrap_or_default()
        }
        None => &[],
    };
    let first = frame.planes[0].row(y, bytes(0), spare);
    if planes.len() == 1 { [first, &[], &[]] } else { [first, chroma(1), chroma(2)] }
}

#[inline(always)]
fn full_row(level: Level, frame: &Frame<'_>, y: usize, spare: &mut Spare, mut out: Planes<'_>) {
    let width = frame.layout().width;
    for x in (0..width).step_by(SPAN) {
        let len = SPAN.min(width - x);
        convert(
            level,
            Encoding::of(frame),
            span(frame, x, y, len, spare),
            len,
            part(&mut out, x, len),
        );
    }
}

/// Kept out of line, so that bands at full size do not pay for its large stack frame.
#[inline(never)]
fn reduce_rows(
    level: Level,
    frame: &Frame<'_>,
    rows: impl Iterator<Item = (usize, usize)>,
    scale: usize,
    planes: &mut Planes<'_>,
    stride: usize,
) {
    let (mut reducer, mut spare) = (Reducer::EMPTY, None);
    for (start, y) in rows {
        reducer.row(level, frame, y, scale, &mut spare, part(planes, start, stride));
    }
}

/// Repeats the last pixel of each row up to the end of its block.
#[inline(always)]
fn pad(isa: impl Isa, planes: Planes<'_>, width: usize, stride: usize) {
    let padding = isa.mask(u32::MAX << (width % LANES));
    for plane in planes {
        for start in (0..plane.len()).step_by(stride) {
            let last = i16::from(plane[start + width - 1]);
            let block = &mut plane[start + stride - LANES..][..LANES];
            block.copy_from_slice(&padding.select(last, isa.widen(block)).bytes());
        }
    }
}
