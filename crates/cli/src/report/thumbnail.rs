//! Small pictures of an event's place.

use crate::canvas::Canvas;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use image::{RgbImage, codecs::jpeg::JpegEncoder, imageops};
use stillwatch::{Layout, PixelFormat, Range, Rect, Size};

/// Larger frames are reduced to this side while they wait to be chosen from.
const LONGEST_STILL: usize = 1280;
/// The samples along each side of a patch.
const PATCH_SIDE: usize = 16;
const QUALITY: u8 = 78;

/// How a box looks in one frame: Y, Cb and Cr on a grid.
#[derive(Clone)]
pub struct Patch(Vec<u8>);

impl Patch {
    /// The mean difference, in levels.
    pub fn distance(&self, other: &Self) -> f32 {
        let differences = self.0.iter().zip(&other.0).map(|(a, b)| f32::from(a.abs_diff(*b)));
        differences.sum::<f32>() / self.0.len() as f32
    }
}

pub struct Thumbnail {
    pub jpeg: Vec<u8>,
    /// The box, as shares of the picture's sides.
    pub outline: [f32; 4],
}

/// A frame that pictures may be made of.
pub struct Still {
    /// As a canvas holds it, and smaller by `reduction`.
    frame: VideoFrame,
    reduction: usize,
}

impl Still {
    pub fn new(source: &VideoFrame) -> Result<Self> {
        let (mut canvas, mut frame) = (Canvas::default(), VideoFrame::default());
        canvas.load(source)?;
        let size = source.layout().size();
        let reduction = size.width.max(size.height).div_ceil(LONGEST_STILL);
        let [width, height] = [size.width, size.height].map(|side| side.div_ceil(reduction));
        frame.resample(canvas.frame(), Layout::new(PixelFormat::I420, width, height))?;
        Ok(Self { frame, reduction })
    }

    fn reduced(&self, Rect { x, y, width, height }: Rect) -> Rect {
        let [x, y, width, height] = [x, y, width, height].map(|it| it / self.reduction);
        Rect::new(x, y, width, height)
    }

    pub fn patch(&self, bounds: Rect) -> Patch {
        let (bounds, mut plane, mut samples) =
            (self.reduced(bounds), self.frame.data(), Vec::new());
        for ((width, height), step) in self.frame.layout().planes().zip([1, 2, 2]) {
            for (x, y) in Size::new(bounds.width, bounds.height).grid(PATCH_SIDE) {
                let [x, y] = [bounds.x + x, bounds.y + y].map(|it| it / step);
                samples.push(plane[y.min(height - 1) * width + x.min(width - 1)]);
            }
            plane = &plane[width * height..];
        }
        Patch(samples)
    }

    /// A picture of `bounds` and its surroundings.
    pub fn around(&self, bounds: Rect, longest_side: usize) -> Result<Thumbnail> {
        let (bounds, mut rgb) = (self.reduced(bounds), VideoFrame::default());
        let view = view(bounds, self.frame.layout().size());
        rgb.convert(&crop(&self.frame, view)?, PixelFormat::Rgb)?;
        let picture =
            RgbImage::from_raw(view.width as u32, view.height as u32, rgb.data().to_vec())
                .context("a thumbnail has the wrong size")?;
        let longest = view.width.max(view.height).max(longest_side);
        let [width, height] =
            [view.width, view.height].map(|side| (side * longest_side).div_ceil(longest) as u32);
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, QUALITY)
            .encode_image(&imageops::thumbnail(&picture, width, height))?;

        let inside = bounds.intersection(view);
        let across = |pixels: usize| pixels as f32 / view.width as f32;
        let down = |pixels: usize| pixels as f32 / view.height as f32;
        let (x, y) = (inside.x.saturating_sub(view.x), inside.y.saturating_sub(view.y));
        Ok(Thumbnail {
            jpeg,
            outline: [across(x), down(y), across(inside.width), down(inside.height)],
        })
    }
}

/// A part of the frame, of the frame's shape, that shows `bounds` and who is beside it. Its corner
/// is on even pixels, as chroma needs.
fn view(bounds: Rect, size: Size) -> Rect {
    let largest =
        (bounds.width as f32 / size.width as f32).max(bounds.height as f32 / size.height as f32);
    let share = (2.5 * largest).clamp(0.65, 1.0);
    let span = |centre: f32, side: usize, before: f32| {
        let length = (side as f32 * share).ceil() as usize;
        let start = ((centre - length as f32 * before) as usize).min(side - length) & !1;
        start..start + length
    };
    // An object is at its bearer's feet, so most of the picture is above it.
    let centre = bounds.centre();
    Rect::spanning(span(centre.x, size.width, 0.5), span(centre.y, size.height, 0.75))
}

/// The part `view` of a canvas's frame.
fn crop(frame: &VideoFrame, view: Rect) -> Result<VideoFrame> {
    let (layout, mut part) =
        (Layout::new(PixelFormat::I420, view.width, view.height), VideoFrame::default());
    part.appearance = frame.appearance;
    let (mut from, mut to) = (frame.data(), part.reshape(layout, Range::Limited)?.iter_mut());
    for (((stride, rows), (width, height)), step) in
        frame.layout().planes().zip(layout.planes()).zip([1, 2, 2])
    {
        for row in from.chunks(stride).skip(view.y / step).take(height) {
            row[view.x / step..][..width]
                .iter()
                .zip(&mut to)
                .for_each(|(value, out)| *out = *value);
        }
        from = &from[stride * rows..];
    }
    Ok(part)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn any_box_in_any_frame_has_a_picture_that_holds_its_outline(
            width in 1..60_usize, height in 1..60_usize, [x, y, across, down] in [0..70_usize, 0..70, 0..30, 0..30],
        ) {
            let mut frame = VideoFrame::default();
            frame.reshape(Layout::new(PixelFormat::Gray8, width, height), Range::Full).unwrap().fill(200);
            let (still, bounds) = (Still::new(&frame).unwrap(), Rect::new(x, y, across, down));
            prop_assert_eq!(still.patch(bounds).distance(&still.patch(Rect::default())), 0.0);
            let Thumbnail { jpeg, outline: [x, y, across, down] } = still.around(bounds, 40).unwrap();
            let picture = image::load_from_memory(&jpeg).unwrap().into_rgb8();
            prop_assert!(picture.iter().all(|value| value.abs_diff(200) <= 3));
            prop_assert!(across * down == 0.0 || x + across <= 1.001 && y + down <= 1.001);
        }
    }
}
