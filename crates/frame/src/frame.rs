//! A frame that borrows the host's pixels.

use crate::import::Spare;
use crate::{FrameError, Layout, PixelFormat, Range, Window};
use core::{ops, time::Duration};
use ndarray::{ArrayBase, ArrayView2, ArrayView3, Axis, Ix2, Ix3, ShapeBuilder, ViewRepr};

/// The bytes of one plane, and the distance from each row to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlaneRef<'a> {
    /// The bytes, from the first pixel on. The last row needs no padding.
    pub data: &'a [u8],
    /// Bytes from the start of one row to the start of the next.
    pub stride: usize,
}

/// Distances from the camera for each pixel, in any one unit. Zero marks an invalid reading.
pub type DepthPlane<'a> = View<'a, u16, Ix2>;

/// An `ArrayView` with its element type spelt out, which lets its lifetime shrink like a slice's.
type View<'a, T, D> = ArrayBase<ViewRepr<&'a T>, D, T>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source<'a> {
    Rows(PlaneRef<'a>),
    Bytes(View<'a, u8, Ix3>),
    Words(View<'a, u16, Ix2>),
}

impl<'a> Source<'a> {
    /// Part of row `y`, unless an array scatters it.
    #[inline(always)]
    pub fn contiguous(&self, y: usize, bytes: ops::Range<usize>) -> Option<&'a [u8]> {
        let row = match self {
            Self::Rows(plane) => &plane.data[y * plane.stride..],
            Self::Bytes(array) => array.index_axis_move(Axis(0), y).to_slice()?,
            Self::Words(array) => {
                bytemuck::cast_slice(array.index_axis_move(Axis(0), y).to_slice()?)
            }
        };
        Some(&row[bytes])
    }

    /// Part of row `y`. It is gathered into `spare` only if an array scatters it.
    #[inline(always)]
    pub fn row(&self, y: usize, bytes: ops::Range<usize>, spare: &'a mut Spare) -> &'a [u8] {
        self.contiguous(y, bytes.clone()).unwrap_or_else(|| self.gather(y, bytes, spare))
    }

    fn gather(&self, y: usize, bytes: ops::Range<usize>, spare: &'a mut Spare) -> &'a [u8] {
        let spare = &mut spare.get_or_insert_with(bytemuck::Zeroable::zeroed)[..bytes.len()];
        match self {
            Self::Rows(_) => unreachable!("rows are contiguous"),
            Self::Bytes(array) => {
                let row = array.index_axis(Axis(0), y);
                let channels = row.ncols();
                for (channel, values) in row.columns().into_iter().enumerate() {
                    for (pixel, x) in spare.chunks_exact_mut(channels).zip(bytes.start / channels..)
                    {
                        pixel[channel] = values[x];
                    }
                }
            }
            Self::Words(array) => {
                for (pixel, x) in spare.as_chunks_mut().0.iter_mut().zip(bytes.start / 2..) {
                    *pixel = array[[y, x]].to_ne_bytes();
                }
            }
        }
        spare
    }
}

/// One video frame, borrowed from the host. Nothing keeps it after the call that it is passed to.
///
/// ```
/// use std::time::Duration;
/// use stillwatch_frame::{Frame, Layout, PixelFormat, Range};
///
/// // 630 pixels a row in rows of 640 bytes, with the chroma plane after the luma.
/// let buffer = vec![128; 640 * 360 * 3 / 2];
/// let frame = Frame::strided(Layout::new(PixelFormat::Nv12, 630, 360), &buffer, 640)?
///     .with_range(Range::Full)
///     .with_timestamp(Duration::from_millis(40));
/// assert_eq!(frame.layout().width, 630);
/// # Ok::<(), stillwatch_frame::FrameError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    layout: Layout,
    pub(crate) planes: [Source<'a>; 3],
    range: Range,
    window: Option<Window>,
    timestamp: Option<Duration>,
    depth: Option<DepthPlane<'a>>,
}

impl<'a> Frame<'a> {
    fn new(layout: Layout, planes: [Source<'a>; 3]) -> Self {
        let range = layout.format.usual_range();
        Self { layout, planes, range, window: None, timestamp: None, depth: None }
    }

    /// A frame with no padding, whose planes follow each other. `data` must be exactly that long.
    pub fn packed(layout: Layout, data: &'a [u8]) -> Result<Self, FrameError> {
        let needed = layout.validate()?.packed_len();
        if data.len() != needed {
            return Err(FrameError::PackedLength { layout, needed, given: data.len() });
        }
        Self::strided(layout, data, layout.packed_stride())
    }

    /// A frame in one buffer, with rows `stride` bytes apart. Chroma planes follow the luma, with
    /// the same stride for NV12, NV21, NV16 and P010 (rounded up to a whole pair), and half of it
    /// for I420 and YV12.
    pub fn strided(layout: Layout, data: &'a [u8], stride: usize) -> Result<Self, FrameError> {
        let places = layout.locate_planes(stride, data.len())?;
        Ok(Self::new(
            layout,
            places.map(|(offset, stride)| Source::Rows(PlaneRef { data: &data[offset..], stride })),
        ))
    }

    /// A frame whose planes each have their own buffer and stride.
    pub fn from_planes(layout: Layout, planes: &[PlaneRef<'a>]) -> Result<Self, FrameError> {
        let (format, needed) = (layout.format, layout.format.planes().len());
        if planes.len() != needed {
            return Err(FrameError::PlaneCount { format, needed, given: planes.len() });
        }
        let mut sources = [Source::Rows(PlaneRef::default()); 3];
        for (plane, &bytes) in planes.iter().enumerate() {
            let (needed, given) = (layout.plane_len(plane, bytes.stride)?, bytes.data.len());
            if given < needed {
                return Err(FrameError::ShortBuffer { plane, needed, given });
            }
            sources[plane] = Source::Rows(bytes);
        }
        Ok(Self::new(layout, sources))
    }

    /// A grey or RGB frame from an array of rows, columns and channels, with any strides.
    pub fn from_array(format: PixelFormat, array: ArrayView3<'a, u8>) -> Result<Self, FrameError> {
        let (height, width, channels) = array.dim();
        let layout = Layout::new(format, width, height);
        match format.planes() {
            [plane] if plane.columns == 1 && plane.bytes == channels => match array.to_slice() {
                Some(bytes) => Self::packed(layout, bytes),
                None => Ok(Self::new(layout.validate()?, [Source::Bytes(array); 3])),
            },
            _ => Err(FrameError::Channels { format, channels }),
        }
    }

    /// A plane as an array of rows, samples and the bytes of each sample. There is none past the
    /// format's planes, or for a frame that was made from an array of `u16`.
    pub fn plane(&self, index: usize) -> Option<ArrayView3<'a, u8>> {
        let bytes = self.layout.format.planes().get(index)?.bytes;
        let (row, rows) = self.layout.planes().nth(index)?;
        match self.planes[index] {
            Source::Rows(PlaneRef { data, stride }) => {
                ArrayView3::from_shape((rows, row / bytes, bytes).strides((stride, bytes, 1)), data)
                    .ok()
            }
            Source::Bytes(array) => Some(array),
            Source::Words(_) => None,
        }
    }

    /// The bytes of a frame that has one plane and no gaps between its rows.
    pub(crate) fn unbroken(&self) -> Option<&'a [u8]> {
        match (self.planes[0], self.layout.format.planes()) {
            (Source::Rows(plane), [_]) if plane.stride == self.layout.packed_stride() => {
                Some(plane.data)
            }
            _ => None,
        }
    }

    /// Sets when the frame was taken, on any clock that runs at the true speed.
    pub fn with_timestamp(self, timestamp: Duration) -> Self {
        Self { timestamp: Some(timestamp), ..self }
    }

    /// Sets the range, where it is not [the format's usual one](PixelFormat::usual_range).
    pub fn with_range(self, range: Range) -> Self {
        Self { range, ..self }
    }

    /// Says that only the low `bits` of each [`PixelFormat::Gray16`] sample are in use.
    /// Without this, a detector finds them by a [`Window`].
    pub fn with_bit_depth(self, bits: u32) -> Result<Self, FrameError> {
        let window = Window::new(0, bits.wrapping_sub(8)).ok_or(FrameError::BitDepth(bits))?;
        Ok(Self { window: Some(window), ..self })
    }

    /// Gives a [`PixelFormat::Gray16`] frame that states no bit depth the window of its `stream`,
    /// which [follows](Window::follow) the frames. One that does state it sets the stream's.
    pub fn following(self, stream: &mut Option<Window>) -> Self {
        if self.layout.format != PixelFormat::Gray16 {
            return self;
        }
        let sample = |index: usize| {
            let (x, y) = (index % self.layout.width, index / self.layout.width);
            match self.planes[0] {
                Source::Rows(rows) => {
                    u16::from_ne_bytes(rows.data[y * rows.stride..].as_chunks().0[x])
                }
                Source::Bytes(array) => u16::from_ne_bytes([array[[y, x, 0]], array[[y, x, 1]]]),
                Source::Words(array) => array[[y, x]],
            }
        };
        *stream =
            self.window.or_else(|| Window::follow(*stream, self.layout.size().area(), sample));
        Self { window: *stream, ..self }
    }

    /// How samples of two bytes become levels.
    pub(crate) fn window(&self) -> Window {
        self.window.filter(|_| self.layout.format == PixelFormat::Gray16).unwrap_or_default()
    }

    /// Adds a depth plane of the frame's size.
    pub fn with_depth(self, depth: DepthPlane<'a>) -> Result<Self, FrameError> {
        let (height, width) = depth.dim();
        if (width, height) != (self.layout.width, self.layout.height) {
            return Err(FrameError::DepthSize { width, height, layout: self.layout });
        }
        Ok(Self { depth: Some(depth), ..self })
    }

    /// The format and size.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The byte values of black and white.
    pub fn range(&self) -> Range {
        self.range
    }

    /// When the frame was taken, if that is known.
    pub fn timestamp(&self) -> Option<Duration> {
        self.timestamp
    }

    /// The depth plane, if there is one.
    pub fn depth(&self) -> Option<DepthPlane<'a>> {
        self.depth
    }
}

impl<'a> TryFrom<ArrayView2<'a, u8>> for Frame<'a> {
    type Error = FrameError;

    fn try_from(array: ArrayView2<'a, u8>) -> Result<Self, FrameError> {
        Self::from_array(PixelFormat::Gray8, array.insert_axis(Axis(2)))
    }
}

impl<'a> TryFrom<ArrayView2<'a, u16>> for Frame<'a> {
    type Error = FrameError;

    fn try_from(array: ArrayView2<'a, u16>) -> Result<Self, FrameError> {
        let layout = Layout::new(PixelFormat::Gray16, array.ncols(), array.nrows());
        Ok(Self::new(layout.validate()?, [Source::Words(array); 3]))
    }
}
