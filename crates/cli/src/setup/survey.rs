//! What watching a camera for a while shows: its emptiest picture, and where things happen.

use crate::video::VideoFrame;
use anyhow::Result;
use image::{ImageFormat, RgbaImage};
use std::io::Cursor;
use std::time::Duration;
use stillwatch::{Detector, Size};

/// The heat map has cells of whole pixels, and at most this many along a side.
const MAX_CELLS: usize = 320;
/// From rare to constant activity. Lightness rises all the way, so colour-blind users can read it.
const RAMP: [[f32; 4]; 3] =
    [[90.0, 40.0, 220.0, 70.0], [245.0, 60.0, 90.0, 165.0], [255.0, 235.0, 70.0, 210.0]];

#[derive(Default)]
pub struct Survey {
    /// The frame with the least foreground, and how much that is.
    emptiest: Option<(VideoFrame, usize)>,
    size: Size,
    /// Foreground pixels in each cell, over all frames.
    counts: Vec<u64>,
    watched: Duration,
}

impl Survey {
    pub fn add(&mut self, frame: &VideoFrame, detector: &Detector) {
        let (mask, size) = (detector.mask(), frame.layout().size());
        if size != self.size {
            *self = Self { size, ..Self::default() };
            self.counts = vec![0; size.reduced(self.cell()).area()];
        }
        self.watched = detector.time();
        // During warm-up, the mask takes whoever was in the first frame for background.
        let foreground = if detector.is_warm() { mask.count() } else { usize::MAX };
        if self.emptiest.as_ref().is_none_or(|(_, least)| foreground < *least) {
            self.emptiest = Some((frame.clone(), foreground));
        }
        let cell = self.cell();
        for y in 0..size.height {
            let row = &mut self.counts[y / cell * size.width.div_ceil(cell)..];
            mask.runs(y).flatten().for_each(|x| row[x / cell] += 1);
        }
    }

    fn cell(&self) -> usize {
        self.size.width.max(self.size.height).div_ceil(MAX_CELLS)
    }

    pub fn picture(&self) -> Option<&VideoFrame> {
        Some(&self.emptiest.as_ref()?.0)
    }

    pub fn watched(&self) -> Duration {
        self.watched
    }

    /// A PNG image that is clear where nothing has happened.
    pub fn heat_map(&self) -> Result<Vec<u8>> {
        // One restless spot, such as a clock, must not make all the rest look quiet.
        let mut active: Vec<_> = self.counts.iter().copied().filter(|&count| count > 0).collect();
        active.sort_unstable();
        let busy = active.get(active.len() * 19 / 20).copied().unwrap_or(1);
        let Size { width, height } = self.size.reduced(self.cell());
        let image = RgbaImage::from_fn(width as u32, height as u32, |x, y| {
            let count = self.counts[y as usize * width + x as usize];
            if count == 0 { [0; 4] } else { colour(count as f32 / busy as f32) }.into()
        });
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png)?;
        Ok(png.into_inner())
    }
}

fn colour(share: f32) -> [u8; 4] {
    let place = 2.0 * share.min(1.0);
    let step = usize::from(place > 1.0);
    let (from, to) = (RAMP[step], RAMP[step + 1]);
    std::array::from_fn(|at| (from[at] + (to[at] - from[at]) * (place - step as f32)) as u8)
}
