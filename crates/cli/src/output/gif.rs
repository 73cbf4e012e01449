//! An animation that needs no ffmpeg to write, and no player to watch.

use super::Encoder;
use crate::video::{Rate, VideoFrame};
use anyhow::Result;
use color_quant::NeuQuant;
use std::io::Write;
use stillwatch::{PixelFormat, Rect, Size};

/// A pixel is sent again once a channel is this far from what was last sent. Redrawing sensor
/// noise would make the file many times as large.
const VISIBLE_CHANGE: u8 = 14;
/// Browsers stretch delays below this many hundredths of a second.
const MIN_DELAY: u128 = 2;
/// Each frame's palette is fitted to this many of its changed pixels.
const SAMPLES: u64 = 3000;
const TRANSPARENT: u8 = 255;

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
        let stale: Vec<_> =
            (0..pixels.len()).filter(|&at| is_stale(self.shown[at], pixels[at])).collect();
        let rgba = |at: usize| [pixels[at][0], pixels[at][1], pixels[at][2], 255];
        // A frame needs a pixel, and a palette a colour, even if nothing has changed.
        let stale = if stale.is_empty() { vec![0] } else { stale };
        let samples = (0..SAMPLES)
            .flat_map(|sample| rgba(stale[(sample * stale.len() as u64 / SAMPLES) as usize]));
        let quantiser = NeuQuant::new(1, TRANSPARENT.into(), &Vec::from_iter(samples));
        let mut palette = quantiser.color_map_rgb();
        palette.extend([0; 3]);

        let places = stale.iter().map(|at| Rect::new(at % width, at / width, 1, 1));
        let patch = places.reduce(Rect::union).unwrap_or_default();
        let mut indices = vec![TRANSPARENT; patch.area()];
        for at in stale {
            let index = quantiser.index_of(&rgba(at));
            indices[(at / width - patch.y) * patch.width + at % width - patch.x] = index as u8;
            // Remembering the palette's colour lets a later frame mend a poor match.
            self.shown[at] = Some(palette.as_chunks().0[index]);
        }

        let [left, top, width, height] =
            [patch.x, patch.y, patch.width, patch.height].map(|side| side as u16);
        let patch =
            gif::Frame::from_palette_pixels(width, height, indices, palette, Some(TRANSPARENT));
        let delay = delay.try_into().unwrap_or(u16::MAX);
        Ok(self.encoder.write_frame(&gif::Frame { left, top, delay, ..patch })?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
