//! GStreamer's video as the library's frames.

use gst_video::prelude::*;
use gst_video::{VideoCapsBuilder, VideoColorRange, VideoFormat, VideoFrameRef, VideoInfo};
use stillwatch::{Frame, FrameError, Layout, MAX_SIDE, PixelFormat, PlaneRef, Range};

const FORMATS: &[(VideoFormat, PixelFormat)] = &[
    (VideoFormat::Nv12, PixelFormat::Nv12),
    (VideoFormat::I420, PixelFormat::I420),
    (VideoFormat::Nv21, PixelFormat::Nv21),
    (VideoFormat::Yv12, PixelFormat::Yv12),
    (VideoFormat::Nv16, PixelFormat::Nv16),
    (VideoFormat::Yuy2, PixelFormat::Yuyv),
    (VideoFormat::Uyvy, PixelFormat::Uyvy),
    (VideoFormat::Yvyu, PixelFormat::Yvyu),
    (VideoFormat::Rgb, PixelFormat::Rgb),
    (VideoFormat::Bgr, PixelFormat::Bgr),
    (VideoFormat::Rgbx, PixelFormat::Rgba),
    (VideoFormat::Bgrx, PixelFormat::Bgra),
    (VideoFormat::Rgba, PixelFormat::Rgba),
    (VideoFormat::Bgra, PixelFormat::Bgra),
    (VideoFormat::Gray8, PixelFormat::Gray8),
    #[cfg(target_endian = "little")]
    (VideoFormat::P01010le, PixelFormat::P010),
    #[cfg(target_endian = "little")]
    (VideoFormat::Gray16Le, PixelFormat::Gray16),
];

pub fn video_caps() -> gst::Caps {
    let (formats, sides) = (FORMATS.iter().map(|(format, _)| *format), 1..=MAX_SIDE as i32);
    VideoCapsBuilder::new()
        .format_list(formats)
        .width_range(sides.clone())
        .height_range(sides)
        .build()
}

pub fn mask_caps() -> gst::Caps {
    VideoCapsBuilder::new().format(VideoFormat::Gray8).build()
}

/// The masks of this video.
pub fn mask_info(video: &VideoInfo) -> Result<VideoInfo, gst::glib::BoolError> {
    let builder = VideoInfo::builder(VideoFormat::Gray8, video.width(), video.height());
    builder.fps(video.fps()).par(video.par()).build()
}

pub fn layout(info: &VideoInfo) -> Option<Layout> {
    let (_, format) = FORMATS.iter().find(|(format, _)| *format == info.format())?;
    Some(Layout::new(*format, info.width() as usize, info.height() as usize))
}

/// Borrows the pixels where they lie, with the strides that the buffer states.
pub fn frame<'a>(
    video: &'a VideoFrameRef<&gst::BufferRef>,
    layout: Layout,
) -> Result<Frame<'a>, FrameError> {
    let (data, strides) = (video.planes_data(), video.plane_stride());
    let planes: [_; 3] = std::array::from_fn(|index| PlaneRef {
        data: data[index],
        stride: strides.get(index).map_or(0, |&stride| stride.max(0) as usize),
    });
    let frame = Frame::from_planes(layout, &planes[..strides.len()])?;
    Ok(match video.info().colorimetry().range() {
        VideoColorRange::Range0_255 => frame.with_range(Range::Full),
        VideoColorRange::Range16_235 => frame.with_range(Range::Limited),
        _ => frame,
    })
}
