//! Connected components, by union-find over horizontal runs.

use crate::runs::{self, Run};
use alloc::vec::Vec;
use core::{cmp::Reverse, ops::Range};
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, MAX_SIDE, Point, Rect, Size};

// A run's link has three meanings in turn. While joining, it is an earlier run of the same
// component, or `ROOT` plus the component's area. Then it is the component's place in the list.
// At last it is the component's next run. In the last two, `NONE` stands for no such thing.
const ROOT: u32 = 1 << 31;
const NONE: u32 = u32::MAX;

/// A region of pixels that touch by a side or a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Component {
    /// The smallest box around it.
    pub bounds: Rect,
    /// The number of its pixels.
    pub area: usize,
    /// The mean of its pixels' centres.
    pub centroid: Point,
}

/// A component before its runs are measured. The order puts the largest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    area: Reverse<u32>,
    first_run: u32,
}

/// Finds the 8-connected components of masks of one size.
///
/// It takes 0.3 bytes a pixel, and time in proportion to a mask's words and runs. Labelling is
/// exact up to one run in 32 pixels, and always on masks up to 64 by 64. A mask with more runs
/// than that is noise: its shortest runs are left out, evenly over the frame, until the rest fit.
///
/// ```
/// use stillwatch_compute::Memory;
/// use stillwatch_frame::{Bitmap, Rect, Size};
/// use stillwatch_region::Components;
///
/// let (size, bag) = (Size::new(64, 48), Rect::new(10, 20, 6, 7));
/// let mask = Bitmap::from_fn(size, |x, y| bag.contains(x, y) || (x, y) == (40, 3))?;
/// let mut components = Components::new(&mut Memory::default(), size, 16)?;
/// components.label(&mask, 4);
/// assert_eq!(components.list().len(), 1);
/// assert_eq!(components.list()[0].bounds, bag);
/// assert_eq!(components.runs(0).next(), Some((20, 10..16)));
/// # Ok::<(), stillwatch_compute::OutOfMemory>(())
/// ```
#[derive(Debug)]
pub struct Components {
    size: Size,
    max_components: usize,
    exact: bool,
    runs: Vec<Run>,
    candidates: Vec<Candidate>,
    list: Vec<Component>,
}

impl Components {
    /// A labeller that keeps the `max_components` largest components of each mask.
    ///
    /// # Panics
    /// If a side is longer than [`MAX_SIDE`].
    pub fn new(
        memory: &mut Memory,
        size: Size,
        max_components: usize,
    ) -> Result<Self, OutOfMemory> {
        const { assert!(MAX_SIDE * MAX_SIDE < ROOT as usize) };
        assert!(size.width.max(size.height) <= MAX_SIDE, "{size} is past {MAX_SIDE} pixels a side");
        let max_components = max_components.min(runs::capacity(size));
        Ok(Self {
            size,
            max_components,
            exact: true,
            runs: memory.list(runs::capacity(size))?,
            candidates: memory.list(2 * max_components + 1)?,
            list: memory.list(max_components)?,
        })
    }

    /// Replaces the list with the components of `mask` that have `min_area` pixels or more.
    ///
    /// # Panics
    /// If the mask is not of the size given to [`new`](Self::new).
    pub fn label(&mut self, mask: &Bitmap, min_area: usize) {
        assert_eq!(mask.size(), self.size, "the mask is not of the labeller's size");
        self.exact = runs::collect(mask, &mut self.runs) == 1;
        join_touching(&mut self.runs);
        self.choose_largest(min_area);
        self.chain_runs();
        self.list.clear();
        for candidate in &self.candidates {
            self.list.push(measure(chain(&self.runs, candidate.first_run)));
        }
    }

    /// The components of the last mask: the largest first, and equal ones in reading order.
    pub fn list(&self) -> &[Component] {
        &self.list
    }

    /// The row and columns of each run of component `index` of the list, in reading order.
    #[inline]
    pub fn runs(&self, index: usize) -> impl Iterator<Item = (usize, Range<usize>)> + Clone + '_ {
        chain(&self.runs, self.candidates[index].first_run)
    }

    /// Whether every run of the last mask was taken into account.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    fn choose_largest(&mut self, min_area: usize) {
        let (candidates, kept) = (&mut self.candidates, self.max_components);
        let mut least = u32::try_from(min_area).unwrap_or(u32::MAX).saturating_add(ROOT);
        candidates.clear();
        for (first_run, run) in (0..).zip(&self.runs) {
            if run.link >= least {
                candidates.push(Candidate { area: Reverse(run.link - ROOT), first_run });
                if candidates.len() > 2 * kept {
                    candidates.sort_unstable();
                    least = ROOT + candidates[kept].area.0 + 1;
                    candidates.truncate(kept);
                }
            }
        }
        candidates.sort_unstable();
        candidates.truncate(kept);
    }

    fn chain_runs(&mut self) {
        let runs = &mut self.runs[..];
        // Areas are spent. A chosen root now points past the runs, at its place in the list.
        let count = runs.len() as u32;
        for (place, candidate) in (count..).zip(&mut self.candidates) {
            runs[candidate.first_run as usize].link = place;
            candidate.first_run = NONE;
        }
        for index in 0..runs.len() {
            let link = runs[index].link;
            runs[index].link = match runs.get(link as usize) {
                Some(earlier) => earlier.link,
                None if link < ROOT => link - count,
                None => NONE,
            };
        }
        for (index, run) in runs.iter_mut().enumerate().rev() {
            if let Some(candidate) = self.candidates.get_mut(run.link as usize) {
                run.link = core::mem::replace(&mut candidate.first_run, index as u32);
            }
        }
    }
}

/// Joins each run to those that it touches in the row above.
fn join_touching(runs: &mut [Run]) {
    // Reading order as one number. Rows lie so far apart that runs cannot touch across their ends.
    let place = |y: u16, x: u16| u32::from(y) << 16 | u32::from(x);
    let mut above = 0;
    for index in 0..runs.len() {
        let Run { y, start, end, .. } = runs[index];
        runs[index].link += ROOT;
        let Some(y) = y.checked_sub(1) else { continue };
        while place(runs[above].y, runs[above].end) < place(y, start) {
            above += 1;
        }
        let (mut touching, mut own) = (above, index);
        while place(runs[touching].y, runs[touching].start) <= place(y, end) {
            let other = root(runs, touching);
            if other != own {
                let later = own.max(other);
                own = own.min(other);
                runs[own].link += runs[later].link - ROOT;
                runs[later].link = own as u32;
            }
            touching += 1;
        }
    }
}

/// The first run of the component, found with path splitting.
#[inline]
fn root(runs: &mut [Run], mut index: usize) -> usize {
    while runs[index].link < ROOT {
        let parent = runs[index].link as usize;
        if runs[parent].link < ROOT {
            runs[index].link = runs[parent].link;
        }
        index = parent;
    }
    index
}

#[inline]
fn chain(runs: &[Run], first: u32) -> impl Iterator<Item = (usize, Range<usize>)> + Clone + '_ {
    core::iter::successors(runs.get(first as usize), |run| runs.get(run.link as usize))
        .map(|run| (run.y.into(), run.columns()))
}

fn measure(runs: impl Iterator<Item = (usize, Range<usize>)>) -> Component {
    let (mut left, mut right, mut top, mut bottom) = (usize::MAX, 0, usize::MAX, 0);
    let (mut area, mut twice_x, mut twice_y) = (0, 0, 0);
    for (y, Range { start, end }) in runs {
        (left, right, top, bottom) = (left.min(start), right.max(end), top.min(y), y + 1);
        area += end - start;
        twice_x += (end - start) as u64 * (start + end) as u64;
        twice_y += (end - start) as u64 * (2 * y + 1) as u64;
    }
    let mean = |twice: u64| (twice as f64 / (2 * area) as f64) as f32;
    let centroid = Point { x: mean(twice_x), y: mean(twice_y) };
    Component { bounds: Rect::spanning(left..right, top..bottom), area, centroid }
}
