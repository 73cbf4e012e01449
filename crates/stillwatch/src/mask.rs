//! Results for each pixel, at the input's size.

use crate::ndarray::Array2;
use crate::{Bitmap, Error, FrameError, Layout, PixelFormat, Size};
use core::ops::Range;
use stillwatch_adapt::Shift;
use stillwatch_compute::Engine;

/// Rows that are cleared and painted together, while they are in the cache.
const PIECE_ROWS: usize = 64;

/// What a pixel shows, as [`Detector::write_classes`](crate::Detector::write_classes) writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Class {
    /// The scene.
    Background = 0,
    /// A pixel of the ignore mask.
    Ignored = 32,
    /// The scene in more light.
    Highlight = 64,
    /// The scene in less light.
    Shadow = 127,
    /// Foreground that is at rest.
    Static = 200,
    /// All other foreground.
    Moving = 255,
}

/// The foreground of one frame, at the frame's size. Shadows and highlights are not part of it.
///
/// It borrows the detector's bits, and is only spread to bytes when asked.
#[derive(Clone, Copy, Debug)]
pub struct Mask<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) bits: &'a Bitmap,
    pub(crate) shift: Shift,
    pub(crate) scale: usize,
    pub(crate) size: Size,
}

impl<'a> Mask<'a> {
    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether pixel `(x, y)` is foreground.
    pub fn get(&self, x: usize, y: usize) -> bool {
        let source =
            |at: usize, shift: i16| (at / self.scale).wrapping_add_signed(-isize::from(shift));
        self.size.rect().contains(x, y)
            && self.bits.get(source(x, self.shift.x), source(y, self.shift.y))
    }

    /// The columns of each unbroken stretch of foreground in row `y`, from the left.
    pub fn runs(&self, y: usize) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let (mask, source) =
            (*self, (y / self.scale).wrapping_add_signed(-isize::from(self.shift.y)));
        (y < self.size.height && source < self.bits.size().height)
            .then(|| mask.runs_from(source))
            .into_iter()
            .flatten()
    }

    #[inline]
    fn runs_from(&self, source: usize) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let Self { bits, shift, scale, size, .. } = *self;
        let column =
            move |x: usize| (x.saturating_add_signed(shift.x.into()) * scale).min(size.width);
        bits.runs(source)
            .map(move |run| column(run.start)..column(run.end))
            .filter(|run| !run.is_empty())
    }

    /// The number of foreground pixels.
    pub fn count(&self) -> usize {
        if self.scale == 1 && self.shift == Shift::default() {
            return self.bits.count();
        }
        (0..self.size.height).flat_map(|y| self.runs(y)).map(|run| run.len()).sum()
    }

    /// Writes 255 for foreground and 0 for the rest, in rows `stride` bytes apart.
    pub fn write_to(&self, out: &mut [u8], stride: usize) -> Result<(), Error> {
        let pieces = plane(self.size, out, stride)?.chunks_mut(stride.saturating_mul(PIECE_ROWS));
        self.engine.for_each(pieces.enumerate(), |(piece, out)| {
            zero(out, self.size.width, stride);
            for (y, row) in (piece * PIECE_ROWS..).zip(out.chunks_mut(stride)) {
                self.runs(y).for_each(|run| row[run].fill(255));
            }
        });
        Ok(())
    }

    /// An array of rows and columns, with 255 for foreground and 0 for the rest.
    pub fn to_array(&self) -> Array2<u8> {
        let mut array = Array2::zeros((self.size.height, self.size.width));
        self.paint(255, array.as_slice_mut().expect("a new array is contiguous"), self.size.width);
        array
    }

    /// Writes `value` to the set pixels of a buffer that [`clear`] has accepted.
    pub(crate) fn paint(&self, value: u8, out: &mut [u8], stride: usize) {
        for source in self.bits.occupied_rows() {
            let Some(top) = source.checked_add_signed(self.shift.y.into()) else { continue };
            for y in top * self.scale..self.size.height.min((top + 1) * self.scale) {
                self.runs_from(source).for_each(|run| out[y * stride..][run].fill(value));
            }
        }
    }
}

/// Zeroes a plane of bytes, but not its padding, or refuses a buffer that cannot hold one.
pub(crate) fn clear(size: Size, out: &mut [u8], stride: usize) -> Result<(), FrameError> {
    plane(size, out, stride).map(|plane| zero(plane, size.width, stride))
}

fn plane(size: Size, out: &mut [u8], stride: usize) -> Result<&mut [u8], FrameError> {
    let needed = Layout::new(PixelFormat::Gray8, size.width, size.height).plane_len(0, stride)?;
    let given = out.len();
    out.get_mut(..needed).ok_or(FrameError::ShortBuffer { plane: 0, needed, given })
}

fn zero(rows: &mut [u8], width: usize, stride: usize) {
    if stride == width {
        rows.fill(0);
    } else {
        rows.chunks_mut(stride).for_each(|row| row[..width].fill(0));
    }
}
