//! Frames, planes and boxes as C describes them.

use crate::boundary::{Growable, bytes, choose, read_struct};
use crate::{Outcome, Stop};
use std::ffi::c_void;
use std::time::Duration;
use stillwatch::ndarray::{ArrayView2, ShapeBuilder};
use stillwatch::{Bitmap, DepthPlane, Frame, Layout, PixelFormat, PlaneRef, Range, Rect, Size};

/// How a frame's bytes hold its pixels. Chroma of odd sizes is rounded up to a whole sample.
pub type stillwatch_format = u32;
/// One byte of grey.
pub const STILLWATCH_FORMAT_GRAY8: stillwatch_format = 0;
/// Two bytes of grey, in the CPU's byte order.
pub const STILLWATCH_FORMAT_GRAY16: stillwatch_format = 1;
/// A luma plane, then a half-size plane of Cb, Cr pairs.
pub const STILLWATCH_FORMAT_NV12: stillwatch_format = 2;
/// A luma plane, then a half-size plane of Cr, Cb pairs.
pub const STILLWATCH_FORMAT_NV21: stillwatch_format = 3;
/// A luma plane, then half-size Cb and Cr planes.
pub const STILLWATCH_FORMAT_I420: stillwatch_format = 4;
/// Y, Cb, Y, Cr for each two pixels.
pub const STILLWATCH_FORMAT_YUYV: stillwatch_format = 5;
/// Cb, Y, Cr, Y for each two pixels.
pub const STILLWATCH_FORMAT_UYVY: stillwatch_format = 6;
/// Red, green, blue.
pub const STILLWATCH_FORMAT_RGB: stillwatch_format = 7;
/// Blue, green, red, as in OpenCV.
pub const STILLWATCH_FORMAT_BGR: stillwatch_format = 8;
/// Red, green, blue and an unused byte.
pub const STILLWATCH_FORMAT_RGBA: stillwatch_format = 9;
/// Blue, green, red and an unused byte.
pub const STILLWATCH_FORMAT_BGRA: stillwatch_format = 10;
/// A luma plane, then a plane of Cb, Cr pairs of half the width and the full height.
pub const STILLWATCH_FORMAT_NV16: stillwatch_format = 11;
/// NV12 in samples of two bytes, in the CPU's byte order, whose high bits are in use.
pub const STILLWATCH_FORMAT_P010: stillwatch_format = 12;
/// A luma plane, then half-size Cr and Cb planes.
pub const STILLWATCH_FORMAT_YV12: stillwatch_format = 13;
/// Y, Cr, Y, Cb for each two pixels.
pub const STILLWATCH_FORMAT_YVYU: stillwatch_format = 14;

/// The byte values that stand for black and white.
pub type stillwatch_range = u32;
/// Limited for YCbCr formats, and full for the others.
pub const STILLWATCH_RANGE_USUAL: stillwatch_range = 0;
/// Luma from 16 to 235 and chroma from 16 to 240.
pub const STILLWATCH_RANGE_LIMITED: stillwatch_range = 1;
/// Everything from 0 to 255.
pub const STILLWATCH_RANGE_FULL: stillwatch_range = 2;

/// The format and size that all frames of a stream share.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_layout {
    /// How bytes hold pixels.
    pub format: stillwatch_format,
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

/// Borrowed rows of pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_plane {
    /// The first pixel.
    pub data: *const c_void,
    /// The bytes that may be read from there. The last row needs no padding.
    pub size: usize,
    /// Bytes from the start of one row to the start of the next.
    pub stride: usize,
}

/// One borrowed video frame.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_frame {
    /// sizeof(stillwatch_frame).
    pub struct_size: u32,
    /// Its format and size.
    pub layout: stillwatch_layout,
    /// Its black and white.
    pub range: stillwatch_range,
    /// How many low bits of each GRAY16 sample are in use, from 8 to 16. With zero, a detector finds
    /// that out from the frames, and other handles take 16.
    pub bit_depth: u32,
    /// Not zero if timestamp_ns is set. Frames without one are a period of `frame_rate` apart.
    pub has_timestamp: u32,
    /// Zero.
    pub reserved: u32,
    /// When it was taken, on any clock that runs at the true speed.
    pub timestamp_ns: u64,
    /// Its planes. If the second's data is NULL, the chroma follows the luma in the first's buffer:
    /// with the same stride for NV12, NV21, NV16 and P010 (rounded up to a whole pair), and half
    /// of it for I420 and YV12.
    pub planes: [stillwatch_plane; 3],
    /// A uint16_t distance for each pixel, with 0 for an invalid reading, or NULL data for none.
    /// It needs the setting `depth`.
    pub depth: stillwatch_plane,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for stillwatch_frame {}

/// A box, in input pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_rect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl From<Rect> for stillwatch_rect {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x: x as u32, y: y as u32, width: width as u32, height: height as u32 }
    }
}

#[cfg(any(feature = "stages", feature = "summaries"))]
impl stillwatch_rect {
    /// The part that lies in an image of `size`.
    pub(crate) fn within(self, size: Size) -> Rect {
        let span = |start: u32, len: u32, limit: usize| {
            (start as usize).min(limit)..(start.saturating_add(len) as usize).min(limit)
        };
        Rect::spanning(span(self.x, self.width, size.width), span(self.y, self.height, size.height))
    }
}

impl From<Layout> for stillwatch_layout {
    fn from(Layout { format, width, height }: Layout) -> Self {
        Self { format: format as u32, width: width as u32, height: height as u32 }
    }
}

impl stillwatch_layout {
    pub(crate) fn checked(self) -> Outcome<Layout> {
        let (width, height) = (self.width as usize, self.height as usize);
        Ok(Layout::new(pixel_format(self.format)?, width, height).validate()?)
    }
}

pub(crate) fn pixel_format(format: stillwatch_format) -> Outcome<PixelFormat> {
    choose(&PixelFormat::ALL, format, "pixel format")
}

pub(crate) fn pixel_range(range: stillwatch_range, format: PixelFormat) -> Outcome<Range> {
    choose(&[format.usual_range(), Range::Limited, Range::Full], range, "range")
}

impl stillwatch_plane {
    unsafe fn borrow<'a>(&self, name: &str) -> Outcome<PlaneRef<'a>> {
        // SAFETY: the caller lends the plane's bytes.
        let data = unsafe { bytes(self.data.cast(), self.size, name) }?;
        Ok(PlaneRef { data, stride: self.stride })
    }

    /// The plane, once it is known to hold a grey picture of `size`.
    unsafe fn grey<'a>(
        &self,
        format: PixelFormat,
        size: Size,
        name: &str,
    ) -> Outcome<PlaneRef<'a>> {
        // SAFETY: the caller lends the plane's bytes.
        let plane = unsafe { self.borrow(name) }?;
        Frame::from_planes(Layout::new(format, size.width, size.height), &[plane])?;
        Ok(plane)
    }

    /// The pixels whose byte is not zero.
    pub(crate) unsafe fn to_bitmap(self, size: Size) -> Outcome<Bitmap> {
        // SAFETY: the caller lends the plane's bytes.
        let PlaneRef { data, stride } =
            unsafe { self.grey(PixelFormat::Gray8, size, "mask.data") }?;
        Ok(Bitmap::from_fn(size, |x, y| data[y * stride + x] != 0)?)
    }

    unsafe fn to_depth<'a>(self, size: Size) -> Outcome<DepthPlane<'a>> {
        // SAFETY: the caller lends the plane's bytes.
        let PlaneRef { data, stride } =
            unsafe { self.grey(PixelFormat::Gray16, size, "depth.data") }?;
        let words =
            bytemuck::try_cast_slice(&data[..data.len() & !1]).ok().filter(|_| stride % 2 == 0);
        let shape = (size.height, size.width).strides((stride / 2, 1));
        words
            .and_then(|words| ArrayView2::from_shape(shape, words).ok())
            .ok_or_else(|| Stop::argument(&"the depth plane's address and stride must be even"))
    }
}

pub(crate) unsafe fn borrow_frame<'a>(
    pointer: *const stillwatch_frame,
    name: &str,
) -> Outcome<Frame<'a>> {
    // SAFETY: the caller lends the struct.
    let given = unsafe { read_struct(pointer, name) }?;
    if given.reserved != 0 {
        return Err(Stop::argument(&"`reserved` must be zero"));
    }
    let layout = given.layout.checked()?;
    let count = if given.planes[1].data.is_null() { 1 } else { layout.planes().len() };
    let mut planes = [PlaneRef::default(); 3];
    let names = ["planes[0].data", "planes[1].data", "planes[2].data"];
    for index in 0..count {
        // SAFETY: the caller lends the planes that the format has.
        planes[index] = unsafe { given.planes[index].borrow(names[index]) }?;
    }
    let mut frame = match &planes[..count] {
        [only] => Frame::strided(layout, only.data, only.stride),
        several => Frame::from_planes(layout, several),
    }?
    .with_range(pixel_range(given.range, layout.format)?);
    if given.bit_depth != 0 {
        frame = frame.with_bit_depth(given.bit_depth).map_err(|error| Stop::argument(&error))?;
    }
    if given.has_timestamp != 0 {
        frame = frame.with_timestamp(Duration::from_nanos(given.timestamp_ns));
    }
    if !given.depth.data.is_null() {
        // SAFETY: the caller lends the depth plane.
        frame = frame.with_depth(unsafe { given.depth.to_depth(layout.size()) }?)?;
    }
    Ok(frame)
}

/// A frame for a handle that was made for `expected` and cannot follow a change.
#[cfg(feature = "stages")]
pub(crate) unsafe fn borrow_frame_of<'a>(
    expected: Layout,
    pointer: *const stillwatch_frame,
    name: &str,
) -> Outcome<Frame<'a>> {
    // SAFETY: the caller lends the frame.
    let frame = unsafe { borrow_frame(pointer, name) }?;
    if frame.layout() == expected {
        return Ok(frame);
    }
    let reason =
        format_args!("`{name}` is {}, but the handle was made for {expected}", frame.layout());
    Err(Stop::new(crate::STILLWATCH_ERROR_LAYOUT_CHANGED, &reason))
}

/// Times reach C as nanoseconds, which hold 584 years.
pub(crate) fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}
