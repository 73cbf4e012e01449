//! From YCbCr pixels back to any pixel format.

use crate::{FrameError, Layout, PixelFormat, Range};

/// Writes the image whose full-range YCbCr at `(x, y)` is `pixel(x, y)` into `out`, which is laid
/// out as for [`Frame::strided`](crate::Frame::strided). Padding is left as it is.
pub fn export(
    layout: Layout,
    range: Range,
    out: &mut [u8],
    stride: usize,
    pixel: impl Fn(usize, usize) -> [u8; 3],
) -> Result<(), FrameError> {
    let places = layout.locate_planes(stride, out.len())?;
    let pixel = |x: usize, y: usize| pixel(x.min(layout.width - 1), y.min(layout.height - 1));
    let narrow = |value: u8, black: i32, steps: i32| match range {
        Range::Full => value,
        Range::Limited => (black + (i32::from(value) * steps + 127) / 255) as u8,
    };
    let level = |value| narrow(value, 16, 219);
    for (index, (plane, (offset, stride))) in layout.format.planes().iter().zip(places).enumerate()
    {
        for y in (0..layout.height).step_by(plane.rows) {
            let row = &mut out[offset + y / plane.rows * stride..][..plane.row_bytes(layout.width)];
            for (sample, x) in row.chunks_exact_mut(plane.bytes).zip((0..).step_by(plane.columns)) {
                let luma = |x| level(pixel(x, y)[0]);
                let chroma = |channel: usize| {
                    let corners =
                        [(x, y), (x + 1, y), (x, y + plane.rows - 1), (x + 1, y + plane.rows - 1)];
                    let sum: u32 =
                        corners.iter().map(|&(x, y)| u32::from(pixel(x, y)[channel])).sum();
                    narrow(((sum + 2) / 4) as u8, 16, 224)
                };
                let bytes = match (layout.format, index) {
                    (PixelFormat::Gray16, _) => [luma(x); 4],
                    (PixelFormat::P010, 0) => bytemuck::cast([u16::from(luma(x)) << 8; 2]),
                    (PixelFormat::P010, _) => {
                        bytemuck::cast([1, 2].map(|it| u16::from(chroma(it)) << 8))
                    }
                    (PixelFormat::Yv12, 1 | 2) => [chroma(3 - index); 4],
                    (PixelFormat::Yvyu, _) => [luma(x), chroma(2), luma(x + 1), chroma(1)],
                    (PixelFormat::Nv12 | PixelFormat::Nv16, 1) => [chroma(1), chroma(2), 0, 0],
                    (PixelFormat::Nv21, 1) => [chroma(2), chroma(1), 0, 0],
                    (PixelFormat::I420, 1 | 2) => [chroma(index); 4],
                    (PixelFormat::Yuyv, _) => [luma(x), chroma(1), luma(x + 1), chroma(2)],
                    (PixelFormat::Uyvy, _) => [chroma(1), luma(x), chroma(2), luma(x + 1)],
                    (PixelFormat::Rgb | PixelFormat::Rgba, _) => {
                        let [red, green, blue] = to_rgb(pixel(x, y)).map(level);
                        [red, green, blue, 255]
                    }
                    (PixelFormat::Bgr | PixelFormat::Bgra, _) => {
                        let [red, green, blue] = to_rgb(pixel(x, y)).map(level);
                        [blue, green, red, 255]
                    }
                    _ => [luma(x); 4],
                };
                sample.iter_mut().zip(bytes).for_each(|(out, byte)| *out = byte);
            }
        }
    }
    Ok(())
}

/// BT.601, in 1024ths.
fn to_rgb([luma, cb, cr]: [u8; 3]) -> [u8; 3] {
    let (luma, cb, cr) = (i32::from(luma) * 1024 + 512, i32::from(cb) - 128, i32::from(cr) - 128);
    [luma + 1436 * cr, luma - 352 * cb - 731 * cr, luma + 1815 * cb]
        .map(|value| (value >> 10).clamp(0, 255) as u8)
}
