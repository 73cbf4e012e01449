//! A fixed number of reduced frames that reach far back: many recent ones, and fewer old ones.

use crate::{Error, Frame, Layout, PixelFormat, Range, Rect};
use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;
use stillwatch_compute::Memory;
use stillwatch_frame::{Picture, export};

/// The frames that are kept.
pub const FRAMES: usize = 48;
/// The most blobs that are remembered of a frame, the largest first.
pub const BLOBS: usize = 32;
/// Frames of about this age or less are thinned evenly. Older ones are thinned by their age.
const RECENT: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub struct Still {
    pub time: Duration,
    /// In input pixels.
    pub blobs: Vec<Rect>,
    layout: Layout,
    /// Packed, full-range I420.
    data: Box<[u8]>,
}

impl Still {
    /// Y, Cb and Cr of one pixel.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let (luma, chroma) = (self.layout.size(), self.layout.size().reduced(2));
        let cb = luma.area() + y / 2 * chroma.width + x / 2;
        [y * luma.width + x, cb, cb + chroma.area()].map(|at| self.data[at])
    }
}

#[derive(Debug)]
pub struct History {
    /// The first `len` are in use, oldest first.
    stills: Vec<Still>,
    len: usize,
    scratch: Picture,
    pub scale: usize,
}

impl History {
    pub fn new(memory: &mut Memory, input: Layout, scale: usize) -> Result<Self, Error> {
        let size = input.size().reduced(scale);
        let layout = Layout::new(PixelFormat::I420, size.width, size.height);
        let mut stills = memory.list(FRAMES)?;
        for _ in 0..FRAMES {
            let (blobs, data) = (memory.list(BLOBS)?, memory.filled(layout.packed_len(), 0)?);
            stills.push(Still { time: Duration::ZERO, blobs, layout, data });
        }
        let scratch = Picture::new(memory, size, input.format.has_colour())?;
        Ok(Self { stills, len: 0, scratch, scale })
    }

    /// Oldest first, and no two of one time.
    pub fn stills(&self) -> &[Still] {
        &self.stills[..self.len]
    }

    pub fn at(&self, time: Duration) -> Option<&Still> {
        self.stills().iter().find(|still| still.time == time)
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds the frame that `detector` has just analysed, in the place of the one that is missed least.
    pub fn push(
        &mut self,
        frame: &Frame<'_>,
        detector: &crate::Detector,
        is_pinned: impl Fn(Duration) -> bool,
    ) -> Result<(), Error> {
        let now = detector.time();
        if self.stills().last().is_some_and(|last| last.time == now) {
            self.len -= 1;
        } else if self.len == FRAMES {
            let spare = self.least_missed(now, is_pinned);
            self.stills[spare..].rotate_left(1);
            self.len -= 1;
        }
        let (still, picture) = (&mut self.stills[self.len], &mut self.scratch);
        picture.import(&detector.engine, &frame.following(&mut { detector.window }), self.scale);
        let layout = still.layout;
        export(layout, Range::Full, &mut still.data, layout.width, |x, y| picture.pixel(x, y))?;
        still.time = now;
        still.blobs.clear();
        still.blobs.extend(detector.blobs().take(BLOBS).map(|blob| blob.bounds));
        self.len += 1;
        Ok(())
    }

    /// The frame that leaves the shortest gap for its age. The oldest goes only once it is stale.
    fn least_missed(&self, now: Duration, is_pinned: impl Fn(Duration) -> bool) -> usize {
        const STALE: Duration = Duration::from_secs(180);
        let time = |index: usize| self.stills.get(index).map_or(now, |still| still.time);
        let loss = |index: usize| {
            let age = now.saturating_sub(time(index));
            let Some(earlier) = index.checked_sub(1) else {
                return if age > STALE { 0 } else { u128::MAX };
            };
            let gap = time(index + 1).saturating_sub(time(earlier));
            if age > STALE { 0 } else { gap.as_nanos() / age.max(RECENT).as_millis() }
        };
        let spare = (0..FRAMES).filter(|&index| !is_pinned(time(index)));
        spare.min_by_key(|&index| loss(index)).unwrap_or(0)
    }
}
