//! Frames that the command owns, and how often they come.

use crate::colour::ColourTags;
use anyhow::{Context, Result};
use std::{str::FromStr, time::Duration};
use stillwatch_compute::{Engine, Memory};
use stillwatch_frame::{Frame, Layout, Picture, PixelFormat, Range, export};

/// So many frames in so many seconds. Neither is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub frames: u32,
    pub seconds: u32,
}

impl Rate {
    pub const DEFAULT: Self = Self { frames: 25, seconds: 1 };

    /// Reads a ratio such as `30000/1001`. Headers use zeros for an unknown rate.
    pub fn from_ratio(text: &str, separator: char) -> Option<Self> {
        let (frames, seconds) = text.split_once(separator)?;
        let rate = Self { frames: frames.parse().ok()?, seconds: seconds.parse().ok()? };
        (rate.frames > 0 && rate.seconds > 0).then_some(rate)
    }

    /// The nearest rate in thousandths that is above zero.
    pub fn from_per_second(frames: f64) -> Self {
        Self { frames: ((frames * 1000.0).round() as u32).max(1), seconds: 1000 }
    }

    pub fn per_second(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// When frame number `index` comes.
    pub fn time_of(self, index: u64) -> Duration {
        let micros = u128::from(index) * u128::from(self.seconds) * 1_000_000;
        Duration::from_micros((micros / u128::from(self.frames)).try_into().unwrap_or(u64::MAX))
    }

    pub fn interval(self) -> Duration {
        self.time_of(1)
    }
}

impl FromStr for Rate {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = || text.parse().ok().filter(|&frames| frames > 0.0).map(Self::from_per_second);
        Self::from_ratio(text, '/')
            .or_else(number)
            .filter(|rate| (0.001..=1000.0).contains(&rate.per_second()))
            .context("a frame rate is from 0.001 to 1000, written like 12.5 or 30000/1001")
    }
}

/// How a frame's pixels are meant to be shown. It travels with the frame, into every output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Appearance {
    /// A pixel's width and height, if it is not square.
    pub pixel_aspect: Option<(u32, u32)>,
    pub colour: ColourTags,
}

/// Reads a pixel aspect such as `16:11`. Headers use zeros for an unknown one.
pub fn parse_aspect(text: &str, separator: char) -> Option<(u32, u32)> {
    let ratio = Rate::from_ratio(text, separator)?;
    (ratio.frames != ratio.seconds).then_some((ratio.frames, ratio.seconds))
}

/// One packed frame in a buffer that is used again and again.
#[derive(Clone, Debug, Default)]
pub struct VideoFrame {
    layout: Layout,
    range: Range,
    data: Vec<u8>,
    /// The time since the first frame.
    pub time: Duration,
    /// When it was taken, where the wall clock is known.
    pub utc: Option<jiff::Timestamp>,
    /// Of several recordings, the one that starts with this frame.
    pub recording: Option<Box<stillwatch::summarize::Source>>,
    /// The source changed its pixel format here, though the decoder converts both to the same one.
    pub source_changed: bool,
    pub appearance: Appearance,
}

impl VideoFrame {
    /// Makes room for a frame of `layout`, and returns the bytes to fill.
    pub fn reshape(&mut self, layout: Layout, range: Range) -> Result<&mut [u8]> {
        self.data.resize(layout.validate()?.packed_len(), 0);
        (self.layout, self.range) = (layout, range);
        Ok(&mut self.data)
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn range(&self) -> Range {
        self.range
    }

    pub fn data(&self) -> &[u8] {
        &self.data
    }

    pub fn data_mut(&mut self) -> &mut [u8] {
        &mut self.data
    }

    /// The frame as the library takes it.
    pub fn borrowed(&self) -> Frame<'_> {
        Frame::packed(self.layout, &self.data)
            .expect("the buffer was reshaped before use")
            .with_range(self.range)
            .with_timestamp(self.time)
    }

    /// Becomes `source` in another pixel format, at that format's usual range.
    pub fn convert(&mut self, source: &Self, format: PixelFormat) -> Result<()> {
        let is_rgb = format.has_colour() && format.usual_range() == Range::Full;
        let colour = if is_rgb { ColourTags::default() } else { source.appearance.colour };
        self.convert_to(source, format, colour)
    }

    /// The same, with the colours written for the matrix of `tags`.
    pub fn convert_to(
        &mut self,
        source: &Self,
        format: PixelFormat,
        tags: ColourTags,
    ) -> Result<()> {
        let (layout, range) = (Layout { format, ..source.layout }, format.usual_range());
        (self.time, self.appearance) =
            (source.time, Appearance { colour: tags, ..source.appearance });
        let from = source.appearance.colour;
        let is_same_matrix = from.weights() == tags.weights();
        let data = self.reshape(layout, range)?;
        if (source.layout, source.range) == (layout, range) && is_same_matrix {
            data.copy_from_slice(&source.data);
            return Ok(());
        }
        let colour = source.layout.format.has_colour();
        let mut picture = Picture::new(&mut Memory::default(), layout.size(), colour)?;
        picture.import(&Engine::default(), &source.borrowed(), 1);
        if !is_same_matrix {
            for (x, y) in (0..layout.height).flat_map(|y| (0..layout.width).map(move |x| (x, y))) {
                picture.set_pixel(x, y, from.recode(picture.pixel(x, y), tags));
            }
        }
        Ok(export(layout, range, data, layout.packed_stride(), |x, y| picture.pixel(x, y))?)
    }

    /// Becomes `source`, which is grey or I420, at the size of `layout`, inventing no new values.
    pub fn resample(&mut self, source: &Self, layout: Layout) -> Result<()> {
        (self.time, self.appearance) = (source.time, source.appearance);
        let (mut from, mut to) = (source.data(), self.reshape(layout, source.range)?.iter_mut());
        for ((from_width, from_height), (width, height)) in
            source.layout.planes().zip(layout.planes())
        {
            for y in 0..height {
                let row = &from[y * from_height / height * from_width..];
                (0..width).zip(&mut to).for_each(|(x, out)| *out = row[x * from_width / width]);
            }
            from = &from[from_width * from_height..];
        }
        Ok(())
    }
}

/// A time as `1:02:03.4`, or as `02:03.4` within the first hour.
pub fn timecode(time: Duration) -> String {
    let (seconds, tenths) = (time.as_secs(), time.subsec_millis() / 100);
    let hours = if seconds >= 3600 { format!("{}:", seconds / 3600) } else { String::new() };
    format!("{hours}{:02}:{:02}.{tenths}", seconds / 60 % 60, seconds % 60)
}
