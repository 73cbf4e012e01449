//! The last minutes of video, small enough to keep in memory.

use crate::output;
use crate::video::{Rate, VideoFrame};
use anyhow::Result;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;
use stillwatch::{Layout, PixelFormat, Range, Size};
use stillwatch_compute::{Engine, Memory};
use stillwatch_frame::{Picture, export};

pub const RATE: Rate = Rate { frames: 5, seconds: 1 };
/// A clip shows this long on each side of its moment.
pub const AROUND: Duration = Duration::from_secs(5);
const LONGEST_SIDE: usize = 640;
const QUALITY: u8 = 75;
const MAX_AGE: Duration = Duration::from_secs(180);
const MAX_BYTES: usize = 16_000_000;

#[derive(Clone)]
pub struct Shot {
    pub time: Duration,
    /// Input pixels for each of its own, across and down.
    pub scale: usize,
    pub pixel_aspect: Option<(u32, u32)>,
    pub jpeg: Arc<[u8]>,
}

#[derive(Default)]
pub struct Film {
    /// Oldest first.
    shots: VecDeque<Shot>,
    bytes: usize,
    size: Size,
}

impl Film {
    /// Keeps `frame` if a shot is due, and forgets those that are too old.
    pub fn push(&mut self, frame: &VideoFrame, time: Duration) -> Result<()> {
        let layout = frame.layout();
        if layout.size() != self.size {
            *self = Self { size: layout.size(), ..Self::default() };
        }
        let tick = |time: Duration| time.as_micros() / RATE.interval().as_micros();
        if self.shots.back().is_some_and(|last| tick(last.time) == tick(time)) {
            return Ok(());
        }
        let scale = layout.width.max(layout.height).div_ceil(LONGEST_SIDE);
        let size = self.size.reduced(scale);
        let mut picture = Picture::new(&mut Memory::default(), size, layout.format.has_colour())?;
        picture.import(&Engine::default(), &frame.borrowed(), scale);
        let (layout, mut reduced) =
            (Layout::new(PixelFormat::I420, size.width, size.height), VideoFrame::default());
        reduced.appearance = frame.appearance;
        export(layout, Range::Full, reduced.reshape(layout, Range::Full)?, size.width, |x, y| {
            picture.pixel(x, y)
        })?;
        let jpeg: Arc<[u8]> = output::jpeg(&reduced, QUALITY)?.into();

        self.bytes += jpeg.len();
        self.shots.push_back(Shot {
            time,
            scale,
            pixel_aspect: frame.appearance.pixel_aspect,
            jpeg,
        });
        while let Some(oldest) = (self.shots)
            .pop_front_if(|it| self.bytes > MAX_BYTES || time.saturating_sub(it.time) > MAX_AGE)
        {
            self.bytes -= oldest.jpeg.len();
        }
        Ok(())
    }

    pub fn around(&self, moment: Duration) -> Vec<Shot> {
        self.shots.iter().filter(|shot| shot.time.abs_diff(moment) <= AROUND).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_five_shots_a_second_for_three_minutes() {
        let (mut film, mut frame) = (Film::default(), VideoFrame::default());
        frame.reshape(Layout::new(PixelFormat::Gray8, 8, 8), Range::Full).unwrap();
        for index in 0..300 * 12 {
            film.push(&frame, Duration::from_secs(index) / 12).unwrap();
        }
        let shots = [100, 200].map(|moment| film.around(Duration::from_secs(moment)).len());
        assert_eq!((shots, film.shots.len()), ([0, 51], 901));
        assert_eq!(film.bytes, film.shots.iter().map(|shot| shot.jpeg.len()).sum::<usize>());
    }
}
