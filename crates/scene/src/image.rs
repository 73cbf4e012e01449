//! A rendered picture, and its encoding as a camera's buffer.

use crate::hash;
use std::time::Duration;
use stillwatch_frame::{Frame, FrameError, Layout, PixelFormat, Range, Rect, Size, export};

/// Full-range BT.601 YCbCr for a colour given as red, green and blue.
pub fn ycbcr(rgb: [u8; 3]) -> [u8; 3] {
    let [red, green, blue] = rgb.map(f32::from);
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    [luma, 128.0 + (blue - luma) / 1.772, 128.0 + (red - luma) / 1.402].map(|v| (v + 0.5) as u8)
}

/// The same surface under `gain` times the light.
#[inline]
pub(crate) fn lit([luma, cb, cr]: [u8; 3], gain: f32) -> [u8; 3] {
    let chroma = |value: u8| ((f32::from(value) - 128.0) * gain + 128.5) as u8;
    [(f32::from(luma) * gain + 0.5) as u8, chroma(cb), chroma(cr)]
}

/// Pixels in full-range YCbCr, and the time at which they were seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    size: Size,
    pub(crate) planes: [Vec<u8>; 3],
    pub(crate) time: Duration,
}

impl Image {
    /// The image whose pixel `(x, y)` is `pixel(x, y)`, at time zero.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(usize, usize) -> [u8; 3]) -> Self {
        let planes = [(); 3].map(|()| vec![0; size.area()]);
        Self { size, planes, time: Duration::ZERO }.map(|x, y, _| pixel(x, y))
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Y, Cb and Cr of one pixel.
    #[inline]
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.planes.each_ref().map(|plane| plane[y * self.size.width + x])
    }

    /// Sets Y, Cb and Cr of one pixel.
    #[inline]
    pub fn set_pixel(&mut self, x: usize, y: usize, pixel: [u8; 3]) {
        for (plane, value) in self.planes.iter_mut().zip(pixel) {
            plane[y * self.size.width + x] = value;
        }
    }

    /// Replaces each pixel with `change(x, y, pixel)`.
    pub fn map(mut self, mut change: impl FnMut(usize, usize, [u8; 3]) -> [u8; 3]) -> Self {
        let width = self.size.width;
        let [luma, cb, cr] = self.planes.each_mut().map(|plane| plane.chunks_exact_mut(width));
        for (y, ((luma, cb), cr)) in luma.zip(cb).zip(cr).enumerate() {
            for (x, ((luma, cb), cr)) in luma.iter_mut().zip(cb).zip(cr).enumerate() {
                [*luma, *cb, *cr] = change(x, y, [*luma, *cb, *cr]);
            }
        }
        self
    }

    /// Multiplies the light everywhere by `gain`.
    pub fn gain(self, gain: f32) -> Self {
        self.relight(|_, _| gain)
    }

    /// Multiplies the light at each pixel by `gain(x, y)`.
    pub fn relight(self, gain: impl Fn(usize, usize) -> f32) -> Self {
        self.map(|x, y, pixel| lit(pixel, gain(x, y)))
    }

    /// Takes away the colour.
    pub fn grey(self) -> Self {
        self.map(|_, _, [luma, ..]| [luma, 128, 128])
    }

    /// Moves the view's content `right` and `down`, repeating the edge into the gap.
    pub fn shift(&self, right: isize, down: isize) -> Self {
        let from = |at: usize, by: isize, len: usize| at.saturating_add_signed(-by).min(len - 1);
        let Size { width, height } = self.size;
        self.clone().map(|x, y, _| self.pixel(from(x, right, width), from(y, down, height)))
    }

    /// Averages each pixel with those within `radius` of it, as a lens out of focus does.
    pub fn blur(&self, radius: usize) -> Self {
        self.clone().map(|x, y, _| {
            let near = Rect::new(x, y, 1, 1).grown(radius, self.size);
            self.planes.each_ref().map(|plane| {
                let pixels =
                    near.rows().flat_map(|y| &plane[y * self.size.width..][near.columns()]);
                (pixels.map(|&level| usize::from(level)).sum::<usize>() / near.area()) as u8
            })
        })
    }

    /// Replaces the timestamp.
    pub fn stamped(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Packed, full-range I420: the quickest encoding.
    pub fn i420(&self) -> Encoded {
        let Size { width, height } = self.size;
        let layout = Layout::new(PixelFormat::I420, width, height);
        let mut data = Vec::with_capacity(layout.packed_len());
        data.extend_from_slice(&self.planes[0]);
        for rows in self.planes[1..].iter().flat_map(|plane| plane.chunks(2 * width)) {
            let (upper, odd_upper) = rows[..width].as_chunks::<2>();
            let (lower, odd_lower) = rows[rows.len() - width..].as_chunks::<2>();
            let mean = |[a, b]: [u8; 2], [c, d]: [u8; 2]| {
                ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) / 4) as u8
            };
            data.extend(upper.iter().zip(lower).map(|(&upper, &lower)| mean(upper, lower)));
            data.extend(odd_upper.iter().zip(odd_lower).map(|(&a, &c)| mean([a; 2], [c; 2])));
        }
        Encoded { data, layout, range: Range::Full, stride: width, time: self.time }
    }

    /// Packed rows of any format.
    pub fn encode(&self, format: PixelFormat, range: Range) -> Encoded {
        let stride = Layout::new(format, self.size.width, self.size.height).packed_stride();
        self.encode_strided(format, range, stride).expect("packed rows fit their own stride")
    }

    /// Rows `stride` bytes apart, with fresh noise in the padding.
    pub fn encode_strided(
        &self,
        format: PixelFormat,
        range: Range,
        stride: usize,
    ) -> Result<Encoded, FrameError> {
        let layout = Layout::new(format, self.size.width, self.size.height);
        let len = if stride == layout.packed_stride() {
            layout.packed_len()
        } else {
            layout.planes().map(|(_, rows)| rows * (stride + 3)).sum()
        };
        let key = self.time.as_micros() as u64;
        let mut data: Vec<u8> = (0..len as u64).map(|at| hash([key, at]) as u8).collect();
        export(layout, range, &mut data, stride, |x, y| self.pixel(x, y))?;
        Ok(Encoded { data, layout, range, stride, time: self.time })
    }
}

/// A buffer as a camera would deliver it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoded {
    data: Vec<u8>,
    layout: Layout,
    range: Range,
    stride: usize,
    time: Duration,
}

impl Encoded {
    /// The buffer as a frame, with its range and timestamp.
    pub fn frame(&self) -> Frame<'_> {
        Frame::strided(self.layout, &self.data, self.stride)
            .expect("the buffer was sized for this layout")
            .with_range(self.range)
            .with_timestamp(self.time)
    }

    /// The format and size.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The bytes, plane after plane.
    pub fn data(&self) -> &[u8] {
        &self.data
    }
}
