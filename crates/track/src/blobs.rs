//! The regions of a mask, and the test that tells those that move from rain, insects and ghosts.

use alloc::vec::Vec;
use core::{ops::Range, time::Duration};
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Point, Rect, Size};
use stillwatch_region::{Component, Components};

/// The most blobs of one mask. The largest are kept.
pub const MAX_BLOBS: usize = 64;
/// Frames in which a blob must be found before it can move.
const LEAST_SIGHTINGS: u32 = 3;
/// A side of a box has moved when it has gone this share of the root of the blob's area.
const STEP_SHARE: f32 = 0.12;
/// Larger blobs need no larger step than one of this part of the frame.
const LARGE_PART: usize = 16;
const LEAST_STEP: usize = 2;
/// A blob moves for this long after its last step.
const STEP_MEMORY: Duration = Duration::from_millis(600);
/// The speed, in roots of its area a second, at which a blob is still known between slow frames.
const TOP_SPEED: f32 = 4.0;
/// The greatest factor between a blob's areas in two frames.
const GROWTH: usize = 3;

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

/// A blob and its past.
#[derive(Clone, Copy, Debug, Default)]
struct Trail {
    blob: Blob,
    /// Its box at its last step.
    anchor: Rect,
    age: Duration,
    sightings: u32,
    /// The time since its last step, once it has covered new ground. A ghost only ever shrinks.
    since_step: Option<Duration>,
}

persist!(Trail { blob, anchor, age, sightings, since_step });

impl Trail {
    /// How far `blob` is from here, if it can be the same thing.
    fn distance(&self, blob: &Blob, elapsed: Duration) -> Option<f32> {
        let known = &self.blob;
        let (small, large) = (known.area.min(blob.area), known.area.max(blob.area));
        let similar = large / GROWTH <= small;
        // What is known to move stays so while it joins and leaves others.
        if !(similar || known.moving && known.bounds.overlaps(blob.bounds)) {
            return None;
        }
        let reach = TOP_SPEED * libm::sqrtf(small as f32) * elapsed.as_secs_f32();
        let (right, down) =
            (blob.centroid.x - known.centroid.x, blob.centroid.y - known.centroid.y);
        let near = |offset: f32, a: usize, b: usize| offset.abs() <= reach + a.max(b) as f32 / 2.0;
        (near(right, known.bounds.width, blob.bounds.width)
            && near(down, known.bounds.height, blob.bounds.height))
        .then_some(right * right + down * down)
    }

    fn followed_to(self, blob: Blob, frame: Size, elapsed: Duration, delay: Duration) -> Self {
        let area = blob.area.min(frame.area() / LARGE_PART);
        let step = ((STEP_SHARE * libm::sqrtf(area as f32)) as usize).max(LEAST_STEP);
        let outgrows = |inner: Rect, outer: Rect| {
            let both = inner.union(outer);
            (both.width - inner.width).max(both.height - inner.height) >= step
        };
        let stepped = outgrows(self.anchor, blob.bounds)
            || self.since_step.is_some() && outgrows(blob.bounds, self.anchor);
        let since_step = if stepped {
            Some(Duration::ZERO)
        } else {
            self.since_step.map(|time| time.saturating_add(elapsed))
        };
        let (age, sightings) = (self.age.saturating_add(elapsed), self.sightings.saturating_add(1));
        // What appears over a few frames and then lies still takes no step once the delay is over.
        let lasting = age >= delay && sightings >= LEAST_SIGHTINGS;
        let moving = lasting && (stepped || self.blob.moving && since_step < Some(STEP_MEMORY));
        let anchor = if stepped { blob.bounds } else { self.anchor };
        Self { blob: Blob { moving, ..blob }, anchor, age, sightings, since_step }
    }
}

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
}

persist!(Blobs { trails });

impl Blobs {
    /// A finder for masks of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            mask: Bitmap::new(memory, size)?,
            components: Components::new(memory, size, MAX_BLOBS)?,
            trails: memory.list(MAX_BLOBS)?,
            earlier: memory.list(MAX_BLOBS)?,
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
            |&Component { bounds, area, centroid }| Trail {
                blob: Blob { bounds, area, centroid, moving: false },
                anchor: bounds,
                sightings: 1,
                ..Trail::default()
            },
        ));
    }

    /// Links the blobs just found to those of the mask `elapsed` earlier. None moves before it has
    /// lasted for `delay`. Where this call is left out, every blob starts anew.
    pub fn follow(&mut self, elapsed: Duration, delay: Duration) {
        for trail in &mut self.trails {
            let near = self
                .earlier
                .iter()
                .filter_map(|earlier| Some((earlier.distance(&trail.blob, elapsed)?, earlier)));
            if let Some((_, earlier)) = near.min_by(|a, b| a.0.total_cmp(&b.0)) {
                *trail = earlier.followed_to(trail.blob, self.mask.size(), elapsed, delay);
            }
        }
    }

    /// Forgets every blob.
    pub fn clear(&mut self) {
        self.trails.clear();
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
