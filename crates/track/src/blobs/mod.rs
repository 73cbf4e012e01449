//! The regions of a mask, and the test that tells those that move from rain, ghosts and clutter.

mod clutter;
mod trail;

pub use trail::{Trail, translation};

use alloc::vec::Vec;
use clutter::Clutter;
use core::{ops::Range, time::Duration};
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Point, Rect, Size};
use stillwatch_region::{Component, Components};

/// The most blobs of one mask. The largest are kept.
pub const MAX_BLOBS: usize = 64;

/// A connected region of foreground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blob {
    /// The smallest box around it.
    pub bounds: Rect,
    /// The number of its pixels.
    pub area: usize,
    /// The mean of its pixels' centres.
    pub centroid: Point,
    /// Whether it has lasted, and has lately moved.
    pub moving: bool,
}

persist!(Blob { bounds, area, centroid, moving });

/// Finds the blobs of each mask, and follows them just far enough to say which move.
///
/// ```
/// use std::time::Duration;
/// use stillwatch_compute::Memory;
/// use stillwatch_frame::{Bitmap, Rect, Size};
/// use stillwatch_track::Blobs;
///
/// let size = Size::new(64, 48);
/// let mut blobs = Blobs::new(&mut Memory::default(), size)?;
/// for frame in 0..10 {
///     let (walker, ghost) = (Rect::new(3 * frame, 20, 8, 20), Rect::new(50, 2, 6, 6));
///     blobs.find(&Bitmap::from_fn(size, |x, y| walker.contains(x, y) || ghost.contains(x, y))?, None, 4);
///     blobs.follow(Duration::from_millis(100), Duration::from_millis(500));
/// }
/// assert_eq!(blobs.iter().map(|blob| blob.moving).collect::<Vec<_>>(), [true, false]);
/// # Ok::<(), stillwatch_compute::OutOfMemory>(())
/// ```
#[derive(Debug)]
pub struct Blobs {
    mask: Bitmap,
    components: Components,
    trails: Vec<Trail>,
    earlier: Vec<Trail>,
    clutter: Clutter,
}

persist!(Blobs { trails, clutter });

impl Blobs {
    /// A finder for masks of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            mask: Bitmap::new(memory, size)?,
            components: Components::new(memory, size, MAX_BLOBS)?,
            trails: memory.list(MAX_BLOBS)?,
            earlier: memory.list(MAX_BLOBS)?,
            clutter: Clutter::default(),
        })
    }

    /// Finds the blobs of `min_area` pixels or more in `mask`, less the pixels of `left_out`.
    ///
    /// # Panics
    /// If a mask is not of the size given to [`new`](Self::new).
    pub fn find(&mut self, mask: &Bitmap, left_out: Option<&Bitmap>, min_area: usize) {
        self.mask.copy_from(mask);
        if let Some(left_out) = left_out {
            self.mask.combine(left_out, |mask, left_out| mask & !left_out);
        }
        self.components.label(&self.mask, min_area);
        core::mem::swap(&mut self.trails, &mut self.earlier);
        self.trails.clear();
        self.trails.extend(self.components.list().iter().map(
            |&Component { bounds, area, centroid }| {
                Trail::new(Blob { bounds, area, centroid, moving: false })
            },
        ));
    }

    /// Links the blobs just found to those of the mask `elapsed` earlier. None moves before it has
    /// lasted for `delay`. Where this call is left out, every blob starts anew.
    pub fn follow(&mut self, elapsed: Duration, delay: Duration) {
        let frame = self.mask.size();
        for trail in &mut self.trails {
            let near = self.earlier.iter().filter_map(|earlier| {
                Some((earlier.distance(&trail.blob, frame, elapsed)?, earlier))
            });
            if let Some((_, earlier)) = near.min_by(|a, b| a.0.total_cmp(&b.0)) {
                *trail = earlier.followed_to(trail.blob, frame, elapsed, delay);
                trail.blob.moving = trail.blob.moving && !self.clutter.explains(trail, frame);
            }
        }
        self.clutter.update(&self.trails, frame, elapsed);
    }

    /// Takes it that the blobs which are `spurious` do not move.
    pub fn discount(&mut self, spurious: impl Fn(&Trail) -> bool) {
        for trail in &mut self.trails {
            trail.blob.moving = trail.blob.moving && !spurious(trail);
        }
    }

    /// Forgets every blob, and where things stir.
    pub fn clear(&mut self) {
        self.trails.clear();
        self.clutter = Clutter::default();
    }

    /// The blobs with their pasts, the largest first.
    pub fn trails(&self) -> &[Trail] {
        &self.trails
    }

    /// The blobs, the largest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Blob> + Clone {
        self.trails.iter().map(|trail| &trail.blob)
    }

    /// The blob at this place in [`iter`](Self::iter).
    pub fn get(&self, index: usize) -> &Blob {
        &self.trails[index].blob
    }

    /// The row and columns of each run of a blob that the last [`find`](Self::find) found.
    pub fn runs(&self, index: usize) -> impl Iterator<Item = (usize, Range<usize>)> + Clone + '_ {
        self.components.runs(index)
    }

    /// The pixels in which blobs were last looked for.
    pub fn mask(&self) -> &Bitmap {
        &self.mask
    }
}
