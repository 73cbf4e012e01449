//! An animation that needs no ffmpeg to write, and no player to watch.

use super::Encoder;
use crate::video::{Rate, VideoFrame};
use anyhow::Result;
use std::io::Write;
use stillwatch_frame::{PixelFormat, Rect, Size};

/// A pixel is sent again once a channel is this far from what was last sent. Redrawing sensor
/// noise would make the file many times as large.
const VISIBLE_CHANGE: u8 = 16;
/// Browsers stretch delays below this many hundredths of a second.
const MIN_DELAY: u128 = 2;
/// The palette is fitted to one pixel in this many.
const PALETTE_SAMPLING: i32 = 10;

pub struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    rate: Rate,
    rgb: VideoFrame,
    shown: Vec<Option<[u8; 3]>>,
    /// Hundredths of a second written so far.
    elapsed: u128,
}

impl<W: Write> Gif<W> {
    pub fn new(out: W, size: Size, rate: Rate) -> Result<Self> {
        let mut encoder =
            gif::Encoder::new(out, size.width.try_into()?, size.height.try_into()?, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let shown = vec![None; size.area()];
        Ok(Self { encoder, rate, rgb: VideoFrame::default(), shown, elapsed: 0 })
    }
}

fn is_stale(shown: Option<[u8; 3]>, pixel: [u8; 3]) -> bool {
    shown.is_none_or(|shown| (0..3).any(|at| shown[at].abs_diff(pixel[at]) >= VISIBLE_CHANGE))
}

impl<W: Write> Encoder for Gif<W> {
    fn write(&mut self, frame: &VideoFrame) -> Result<()> {
        let end = (frame.time + self.rate.interval()).as_millis() / 10;
        let delay = end.saturating_sub(self.elapsed).max(MIN_DELAY);
        self.elapsed += delay;

        self.rgb.convert(frame, PixelFormat::Rgb)?;
        let (pixels, width) = (self.rgb.data().as_chunks::<3>().0, frame.layout().width);
        let changed = (0..pixels.len())
            .filter(|&at| is_stale(self.shown[at], pixels[at]))
            .map(|at| Rect::new(at % width, at / width, 1, 1))
            .reduce(Rect::union)
            .unwrap_or(Rect::new(0, 0, 1, 1));
        let mut rgba = Vec::with_capacity(changed.area() * 4);
        for at in changed.rows().flat_map(|y| changed.columns().map(move |x| y * width + x)) {
            let pixel @ [red, green, blue] = pixels[at];
            if is_stale(self.shown[at], pixel) {
                self.shown[at] = Some(pixel);
                rgba.extend([red, green, blue, 255]);
            } else {
                rgba.extend([0; 4]);
            }
        }

        let [left, top, width, height] =
            [changed.x, changed.y, changed.width, changed.height].map(|side| side as u16);
        let patch = gif::Frame::from_rgba_speed(width, height, &mut rgba, PALETTE_SAMPLING);
        let delay = delay.try_into().unwrap_or(u16::MAX);
        Ok(self.encoder.write_frame(&gif::Frame { left, top, delay, ..patch })?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
