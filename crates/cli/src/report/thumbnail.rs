//! Small pictures of an event's place, from before and after it.

use crate::canvas::Canvas;
use crate::summarize::Review;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use image::{RgbImage, codecs::jpeg::JpegEncoder, imageops};
use std::{cmp::Reverse, time::Duration};
use stillwatch::summarize::Event;
use stillwatch::{Layout, PixelFormat, Range, Rect, Size};

/// How long before an event's moment its first picture is taken.
const BEFORE: Duration = Duration::from_secs(2);
/// How long a change of scene takes to settle. Other events are reported once they have.
const SETTLING: Duration = Duration::from_secs(1);
/// The most events with pictures, of those that the summary slows for and of the others. More would
/// make a page that a phone cannot open.
const MAX_CHOSEN: usize = 2000;
const MAX_OTHERS: usize = 300;
const LONGEST_SIDE: usize = 320;
const QUALITY: u8 = 78;

pub struct Wanted {
    pub frame: u64,
    /// Its place in the report's events.
    pub event: usize,
    pub side: &'static str,
}

/// The pictures to take, with the earliest last.
pub fn wanted(review: Review<'_>, events: &[&Event]) -> Vec<Wanted> {
    let (chosen, others): (Vec<_>, Vec<_>) =
        (0..events.len()).partition(|&event| review.pace.slows_for(events[event]));
    let spread = |events: Vec<usize>, most: usize| {
        let step = events.len().div_ceil(most).max(1);
        events.into_iter().step_by(step)
    };
    let mut wanted = Vec::new();
    for event in spread(chosen, MAX_CHOSEN).chain(spread(others, MAX_OTHERS)) {
        let it = events[event];
        let before = review.frame_at(it.moment().saturating_sub(BEFORE));
        let after =
            if it.is("scene_change") { review.frame_at(it.time + SETTLING) } else { it.frame };
        // A slow camera may have no frame between the two times.
        let before = before.min(review.frame_at(it.moment()).saturating_sub(1));
        wanted.push(Wanted { frame: before, event, side: "before" });
        wanted.push(Wanted { frame: after, event, side: "after" });
    }
    wanted.sort_by_key(|wanted| Reverse(wanted.frame));
    wanted
}

/// A JPEG picture of `bounds` and its surroundings, and the box as shares of the picture's sides.
pub fn around(bounds: Rect, frame: &VideoFrame) -> Result<(Vec<u8>, [f32; 4])> {
    let view = view(bounds, frame.layout().size());
    let (mut canvas, mut rgb) = (Canvas::default(), VideoFrame::default());
    canvas.load(frame)?;
    rgb.convert(&crop(canvas.frame(), view)?, PixelFormat::Rgb)?;
    let picture = RgbImage::from_raw(view.width as u32, view.height as u32, rgb.data().to_vec())
        .context("a thumbnail has the wrong size")?;
    let longest = view.width.max(view.height).max(LONGEST_SIDE);
    let [width, height] =
        [view.width, view.height].map(|side| (side * LONGEST_SIDE).div_ceil(longest) as u32);
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, QUALITY)
        .encode_image(&imageops::thumbnail(&picture, width, height))?;

    let inside = bounds.intersection(view);
    let across = |pixels: usize| pixels as f32 / view.width as f32;
    let down = |pixels: usize| pixels as f32 / view.height as f32;
    let (x, y) = (inside.x.saturating_sub(view.x), inside.y.saturating_sub(view.y));
    Ok((jpeg, [across(x), down(y), across(inside.width), down(inside.height)]))
}

/// A part of the frame, of the frame's shape, that shows `bounds` and who is beside it. Its corner
/// is on even pixels, as chroma needs.
fn view(bounds: Rect, size: Size) -> Rect {
    let largest =
        (bounds.width as f32 / size.width as f32).max(bounds.height as f32 / size.height as f32);
    let share = (2.5 * largest).clamp(0.65, 1.0);
    let span = |centre: f32, side: usize| {
        let length = (side as f32 * share).ceil() as usize;
        let start = ((centre - length as f32 / 2.0) as usize).min(side - length) & !1;
        start..start + length
    };
    Rect::spanning(span(bounds.centre().x, size.width), span(bounds.centre().y, size.height))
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
            let (jpeg, [x, y, across, down]) = around(Rect::new(x, y, across, down), &frame).unwrap();
            let picture = image::load_from_memory(&jpeg).unwrap().into_rgb8();
            prop_assert!(picture.iter().all(|value| value.abs_diff(200) <= 3));
            prop_assert!(across * down == 0.0 || x + across <= 1.001 && y + down <= 1.001);
        }
    }
}
