//! A detector's results for each pixel, written into the caller's buffer.

use crate::boundary::bytes_mut;
use crate::{
    Outcome, guard, pixel_format, pixel_range, stillwatch_detector, stillwatch_format,
    stillwatch_range, stillwatch_status,
};
use stillwatch::{Bitmap, Detector, Frame, Layout, PixelFormat, Size};

/// The scene.
pub const STILLWATCH_CLASS_BACKGROUND: u8 = 0;
/// A pixel of the ignore mask.
pub const STILLWATCH_CLASS_IGNORED: u8 = 32;
/// The scene in more light.
pub const STILLWATCH_CLASS_HIGHLIGHT: u8 = 64;
/// The scene in less light.
pub const STILLWATCH_CLASS_SHADOW: u8 = 127;
/// Foreground that is at rest.
pub const STILLWATCH_CLASS_STATIC: u8 = 200;
/// All other foreground.
pub const STILLWATCH_CLASS_MOVING: u8 = 255;

/// Writes a plane of `size` with each bitmap's value where it is set, and 0 elsewhere.
pub(crate) fn write_bitmaps(
    size: Size,
    bitmaps: &[(&Bitmap, u8)],
    out: &mut [u8],
    stride: usize,
) -> Outcome {
    // A buffer that can be read as a grey frame can be written as one.
    Frame::strided(Layout::new(PixelFormat::Gray8, size.width, size.height), out, stride)?;
    for (y, row) in out.chunks_mut(stride).enumerate().take(size.height) {
        row[..size.width].fill(0);
        for &(bitmap, value) in bitmaps {
            bitmap.runs(y).for_each(|run| row[run].fill(value));
        }
    }
    Ok(())
}

unsafe fn write(
    detector: Option<&stillwatch_detector>,
    out: *mut u8,
    size: usize,
    write: &dyn Fn(&Detector, &mut [u8]) -> Outcome,
) -> stillwatch_status {
    // SAFETY: the caller lends the buffer.
    guard(|| write(stillwatch_detector::get(detector)?, unsafe { bytes_mut(out, size) }?))
}

/// Writes the last frame's mask at the frame's size: 255 for foreground and 0 for the rest. `out`
/// has `size` bytes, in rows `stride` apart, whose padding is left as it is. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_write_mask(
    detector: Option<&stillwatch_detector>,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    // SAFETY: the caller lends the buffer.
    unsafe {
        write(detector, out, size, &|detector, out| Ok(detector.mask().write_to(out, stride)?))
    }
}

/// The same with 127 for shadows, as OpenCV's subtractors have it. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_write_mask_and_shadows(
    detector: Option<&stillwatch_detector>,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    // SAFETY: the caller lends the buffer.
    unsafe {
        write(detector, out, size, &|detector, out| {
            Ok(detector.write_mask_and_shadows(out, stride)?)
        })
    }
}

/// The same with a STILLWATCH_CLASS_ value for each pixel. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_write_classes(
    detector: Option<&stillwatch_detector>,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    // SAFETY: the caller lends the buffer.
    unsafe { write(detector, out, size, &|detector, out| Ok(detector.write_classes(out, stride)?)) }
}

/// The same with each pixel's probability of being foreground, from 0 to 255. It needs the setting
/// `probability`. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_write_probability(
    detector: Option<&stillwatch_detector>,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    // SAFETY: the caller lends the buffer.
    unsafe {
        write(detector, out, size, &|detector, out| Ok(detector.write_probability(out, stride)?))
    }
}

/// Writes the background at the frames' size, in any format. Chroma planes follow the luma, as in a
/// stillwatch_frame with one buffer. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_write_background(
    detector: Option<&stillwatch_detector>,
    format: stillwatch_format,
    range: stillwatch_range,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    let background = |detector: &Detector, out: &mut [u8]| {
        let format = pixel_format(format)?;
        Ok(detector.write_background(format, pixel_range(range, format)?, out, stride)?)
    };
    // SAFETY: the caller lends the buffer.
    unsafe { write(detector, out, size, &background) }
}
