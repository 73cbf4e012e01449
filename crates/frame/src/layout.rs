//! Pixel formats, and where their bytes lie.

use crate::{FrameError, Size};
use core::fmt;
use stillwatch_compute::persist;

/// The greatest width or height of a frame.
pub const MAX_SIDE: usize = 16_384;
/// The greatest number of pixels in a frame: enough for 8K.
pub const MAX_PIXELS: usize = 8192 * 4608;

/// How a frame's bytes hold its pixels. Chroma of odd sizes is rounded up to a whole sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PixelFormat {
    /// One byte of grey.
    #[default]
    Gray8,
    /// Two bytes of grey, in the CPU's byte order.
    Gray16,
    /// A luma plane, then a half-size plane of Cb, Cr pairs.
    Nv12,
    /// A luma plane, then a half-size plane of Cr, Cb pairs.
    Nv21,
    /// A luma plane, then half-size Cb and Cr planes.
    I420,
    /// Y, Cb, Y, Cr for each two pixels.
    Yuyv,
    /// Cb, Y, Cr, Y for each two pixels.
    Uyvy,
    /// Red, green, blue.
    Rgb,
    /// Blue, green, red, as in OpenCV.
    Bgr,
    /// Red, green, blue and an unused byte.
    Rgba,
    /// Blue, green, red and an unused byte.
    Bgra,
    /// A luma plane, then a plane of Cb, Cr pairs of half the width and the full height.
    Nv16,
    /// NV12 in samples of two bytes, in the CPU's byte order, whose high bits are in use.
    P010,
    /// A luma plane, then half-size Cr and Cb planes.
    Yv12,
    /// Y, Cr, Y, Cb for each two pixels.
    Yvyu,
}

persist!(
    enum PixelFormat {
        Gray8,
        Gray16,
        Nv12,
        Nv21,
        I420,
        Yuyv,
        Uyvy,
        Rgb,
        Bgr,
        Rgba,
        Bgra,
        Nv16,
        P010,
        Yv12,
        Yvyu,
    }
);

/// The byte values that stand for black and white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Range {
    /// Luma from 16 to 235 and chroma from 16 to 240, as in most video.
    Limited,
    /// Everything from 0 to 255.
    #[default]
    Full,
}

persist!(
    enum Range {
        Limited,
        Full,
    }
);

/// One plane of a format: `bytes` for every `columns` by `rows` pixels.
#[derive(Clone, Copy)]
pub(crate) struct Sampling {
    pub bytes: usize,
    pub columns: usize,
    pub rows: usize,
}

// Columns and rows are 1 or 2, so shifts can stand in for divisions on every row of a frame.
impl Sampling {
    #[inline]
    pub fn row_bytes(self, width: usize) -> usize {
        (width - (width >> 1) * (self.columns - 1)) * self.bytes
    }

    #[inline]
    pub fn row_of(self, y: usize) -> usize {
        y >> (self.rows - 1)
    }
}

impl PixelFormat {
    /// Every format.
    pub const ALL: [Self; 15] = {
        use PixelFormat::*;
        [Gray8, Gray16, Nv12, Nv21, I420, Yuyv, Uyvy, Rgb, Bgr, Rgba, Bgra, Nv16, P010, Yv12, Yvyu]
    };

    /// The name in messages, such as `NV12`.
    pub const fn name(self) -> &'static str {
        [
            "GRAY8", "GRAY16", "NV12", "NV21", "I420", "YUYV", "UYVY", "RGB", "BGR", "RGBA",
            "BGRA", "NV16", "P010", "YV12", "YVYU",
        ][self as usize]
    }

    /// Whether the format can hold colour.
    pub const fn has_colour(self) -> bool {
        !matches!(self, Self::Gray8 | Self::Gray16)
    }

    /// The range that a frame has unless it says otherwise: limited for YCbCr, else full.
    pub const fn usual_range(self) -> Range {
        match self {
            Self::Gray8 | Self::Gray16 | Self::Rgb | Self::Bgr | Self::Rgba | Self::Bgra => {
                Range::Full
            }
            _ => Range::Limited,
        }
    }

    #[inline]
    pub(crate) const fn planes(self) -> &'static [Sampling] {
        const fn each(bytes: usize, columns: usize, rows: usize) -> Sampling {
            Sampling { bytes, columns, rows }
        }
        match self {
            Self::Gray8 => const { &[each(1, 1, 1)] },
            Self::Gray16 => const { &[each(2, 1, 1)] },
            Self::Nv12 | Self::Nv21 => const { &[each(1, 1, 1), each(2, 2, 2)] },
            Self::Nv16 => const { &[each(1, 1, 1), each(2, 2, 1)] },
            Self::P010 => const { &[each(2, 1, 1), each(4, 2, 2)] },
            Self::I420 | Self::Yv12 => const { &[each(1, 1, 1), each(1, 2, 2), each(1, 2, 2)] },
            Self::Yuyv | Self::Uyvy | Self::Yvyu => const { &[each(4, 2, 1)] },
            Self::Rgb | Self::Bgr => const { &[each(3, 1, 1)] },
            Self::Rgba | Self::Bgra => const { &[each(4, 1, 1)] },
        }
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The format and size that all frames of a stream share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// How bytes hold pixels.
    pub format: PixelFormat,
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

persist!(Layout { format, width, height });

impl Layout {
    /// Frames of `width` by `height` pixels in `format`.
    pub const fn new(format: PixelFormat, width: usize, height: usize) -> Self {
        Self { format, width, height }
    }

    /// The width and height.
    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// Refuses sizes that are empty or past [`MAX_SIDE`] or [`MAX_PIXELS`].
    pub fn validate(self) -> Result<Self, FrameError> {
        let Self { width, height, .. } = self;
        if width == 0 || height == 0 {
            Err(FrameError::Empty { width, height })
        } else if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
            Err(FrameError::TooLarge { width, height })
        } else {
            Ok(self)
        }
    }

    /// The bytes in a row and the number of rows, for each plane of a valid layout.
    pub fn planes(self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let shape =
            move |plane: &Sampling| (plane.row_bytes(self.width), self.height.div_ceil(plane.rows));
        self.format.planes().iter().map(shape)
    }

    /// The bytes in a row of the first plane, without padding.
    pub fn packed_stride(self) -> usize {
        self.format.planes()[0].row_bytes(self.width)
    }

    /// The bytes in a frame of a valid layout, without padding.
    pub fn packed_len(self) -> usize {
        self.planes().map(|(row, rows)| row * rows).sum()
    }

    /// The bytes from the first of a plane's pixels to the last, when its rows are `stride` apart.
    pub fn plane_len(self, plane: usize, stride: usize) -> Result<usize, FrameError> {
        let mut planes = self.validate()?.planes();
        let missing =
            FrameError::PlaneCount { format: self.format, needed: planes.len(), given: plane + 1 };
        let (row, rows) = planes.nth(plane).ok_or(missing)?;
        if stride < row {
            return Err(FrameError::ShortStride { plane, stride, row });
        }
        match stride.checked_mul(rows) {
            Some(padded) if padded <= isize::MAX as usize => Ok(padded - stride + row),
            _ => Err(FrameError::HugeStride { plane, stride }),
        }
    }

    /// The offset and stride of each plane, when they follow each other in a buffer of `len` bytes
    /// and the first has `stride`. Chroma strides follow it, as in V4L2.
    pub(crate) fn locate_planes(
        self,
        stride: usize,
        len: usize,
    ) -> Result<[(usize, usize); 3], FrameError> {
        let (mut places, mut offset) = ([(0, 0); 3], 0_usize);
        for (plane, sampling) in self.format.planes().iter().enumerate() {
            let columns = stride.div_ceil(self.format.planes()[0].bytes);
            let stride = if plane == 0 { stride } else { sampling.row_bytes(columns) };
            let (needed, given) = (self.plane_len(plane, stride)?, len.saturating_sub(offset));
            if given < needed {
                return Err(FrameError::ShortBuffer { plane, needed, given });
            }
            places[plane] = (offset, stride);
            offset += stride * self.height.div_ceil(sampling.rows);
        }
        Ok(places)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.size(), self.format)
    }
}
