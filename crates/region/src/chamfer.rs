//! Telling a new object from a removed one, by where the outline of its mask shows.

use crate::distance::STRAIGHT;
use crate::edges::PLANE_GAINS;
use crate::{Distances, Edges, Evidence, Fit, Window};
use alloc::{boxed::Box, vec::Vec};
use core::ops::RangeInclusive;
use stillwatch_compute::{LANES, Level, Memory, OutOfMemory, set_lanes};
use stillwatch_frame::{Bitmap, Picture, Rect};

/// Cells around the region's box in which edges are sought.
const MARGIN: usize = 3;
/// The most that one piece of the outline adds to the distance: four cells.
const REACH: i16 = 4 * STRAIGHT;
/// The contrast that starts an edge, in grey levels: above sensor noise, and below that of any
/// plainly visible boundary.
const EDGE_CONTRAST: RangeInclusive<u32> = 6..=40;
/// Pieces of the outline at which the object's contrast is measured.
const CONTRAST_SAMPLES: usize = 64;
/// The sides that a window may have. Places in the largest fit in 16 bits.
const SIDES: RangeInclusive<usize> = 16..=250;

/// A piece of the outline: the places of two cells side by side, one in the region and one not.
#[derive(Clone, Copy, Debug)]
struct Crack {
    inside: u16,
    outside: u16,
}

/// Classifies a region at rest by chamfer matching (Heras Evangelio, 2014, section 5.3.4).
///
/// A larger region than the window is sampled, so the cost of a call is bounded by the window.
///
/// ```
/// use stillwatch_compute::Memory;
/// use stillwatch_frame::{Bitmap, Picture, Rect, Size};
/// use stillwatch_region::{Chamfer, Verdict};
///
/// let (memory, size, cup) = (&mut Memory::default(), Size::new(40, 30), Rect::new(9, 9, 6, 7));
/// let floor = Picture::new(memory, size, true)?;
/// let mut with_cup = floor.clone();
/// for y in cup.rows() {
///     cup.columns().for_each(|x| with_cup.set_pixel(x, y, [60, 110, 200]));
/// }
/// let mask = Bitmap::from_fn(size, |x, y| cup.contains(x, y))?;
///
/// let mut chamfer = Chamfer::new(memory, 64)?;
/// let put_down = chamfer.measure(&with_cup, &floor, &mask, cup);
/// assert_eq!(put_down.verdict(1.5), Some(Verdict::NewObject));
/// let taken = chamfer.measure(&floor, &with_cup, &mask, cup);
/// assert_eq!(taken.verdict(1.5), Some(Verdict::RemovedObject));
/// # Ok::<(), stillwatch_compute::OutOfMemory>(())
/// ```
#[derive(Debug)]
pub struct Chamfer {
    side: usize,
    edges: Edges,
    distances: Distances,
    /// The mask at the cells of the row above, in words.
    above: Box<[u32]>,
    outline: Vec<Crack>,
}

impl Chamfer {
    /// A classifier whose window has `window_side` cells each way, held between 16 and 250.
    pub fn new(memory: &mut Memory, window_side: usize) -> Result<Self, OutOfMemory> {
        let side = window_side.clamp(*SIDES.start(), *SIDES.end());
        Ok(Self {
            side,
            edges: Edges::new(memory, side)?,
            distances: Distances::new(memory, side)?,
            above: memory.filled(side.div_ceil(LANES), 0)?,
            outline: memory.list(2 * side * side)?,
        })
    }

    /// Chooses the vector level. All levels give the same evidence.
    pub fn set_level(&mut self, level: Level) {
        self.edges.set_level(level);
    }

    /// Compares the outline of the part of `mask` within `bounds` with the edges of both pictures.
    ///
    /// Where the region is cut, by the frame's border or by `bounds`, it has no outline.
    ///
    /// # Panics
    /// If the pictures and the mask are not all of one size.
    pub fn measure(
        &mut self,
        frame: &Picture,
        background: &Picture,
        mask: &Bitmap,
        bounds: Rect,
    ) -> Evidence {
        let size = mask.size();
        assert_eq!(
            [frame.size(), background.size()],
            [size; 2],
            "pictures and mask differ in size"
        );
        let bounds = bounds.intersection(size.rect());
        if bounds.area() == 0 {
            return Evidence::default();
        }
        let step = Window::covering(bounds, self.side - 2 * MARGIN).step();
        let window = Window::covering(bounds.grown(MARGIN * step, size), self.side);
        self.trace_outline(mask, bounds, window);
        if self.outline.is_empty() {
            return Evidence::default();
        }
        // The outline is about as strong as the change that it encloses. Fainter edges are texture,
        // which lies near any outline and would blur the comparison.
        let high = (self.contrast(frame, background, window) / 3)
            .clamp(*EDGE_CONTRAST.start(), *EDGE_CONTRAST.end());
        let [frame, background] =
            [frame, background].map(|picture| self.fit(picture, window, high as u8));
        Evidence { outline: self.outline.len(), frame, background }
    }

    fn trace_outline(&mut self, mask: &Bitmap, bounds: Rect, window: Window) {
        let size = window.size();
        self.outline.clear();
        let mut add = |set: (usize, usize), clear: (usize, usize)| {
            let (x, y) = window.pixel(set.0, set.1);
            if bounds.contains(x, y) {
                let [inside, outside] = [set, clear].map(|(x, y)| window.at(x, y) as u16);
                self.outline.push(Crack { inside, outside });
            }
        };
        for y in 0..size.height {
            let mut before = None;
            for (first, above) in (0..size.width).step_by(LANES).zip(&mut self.above) {
                let cells = LANES.min(size.width - first);
                let (column, row) = window.pixel(first, y);
                let row = mask.row(row);
                let columns = (0..cells).rev().map(|cell| column + cell * window.step());
                let word = columns.fold(0, |word, x| word << 1 | row[x / LANES] >> (x % LANES) & 1);

                let left = word << 1 | before.unwrap_or(word & 1);
                let sideways = (word ^ left) & u32::MAX >> (LANES - cells);
                let upward = if y == 0 { 0 } else { word ^ *above };
                for (changes, dx, dy) in [(sideways, 1, 0), (upward, 0, 1)] {
                    for bit in set_lanes(changes) {
                        let (here, there) = ((first + bit, y), (first + bit - dx, y - dy));
                        if word >> bit & 1 == 1 { add(here, there) } else { add(there, here) }
                    }
                }
                (*above, before) = (word, Some(word >> 31));
            }
        }
    }

    /// The mean difference between the pictures just inside the outline, in grey levels.
    fn contrast(&self, frame: &Picture, background: &Picture, window: Window) -> u32 {
        let samples = self.outline.iter().step_by(self.outline.len().div_ceil(CONTRAST_SAMPLES));
        let count = samples.len() as u32;
        let difference = |place: usize| {
            let (x, y) = window.nearest_pixel(place);
            let planes = frame.pixel(x, y).into_iter().zip(background.pixel(x, y)).zip(PLANE_GAINS);
            planes.fold(0, |max, ((a, b), gain)| max.max(u32::from(a.abs_diff(b)) * gain as u32))
        };
        // Masks often overshoot their objects, so look two cells further in as well.
        let differences = samples.map(|crack| {
            let (inside, outside) = (usize::from(crack.inside), usize::from(crack.outside));
            difference(inside).max(difference(3 * inside - 2 * outside))
        });
        differences.sum::<u32>() / count
    }

    fn fit(&mut self, picture: &Picture, window: Window, high: u8) -> Fit {
        self.edges.find(picture, window, high / 2, high);
        self.distances.measure(&self.edges);
        // An edge may fall on either side of the boundary that it marks.
        let distance = |cell: u16| self.distances.at(cell.into());
        let nearest =
            self.outline.iter().map(|crack| distance(crack.inside).min(distance(crack.outside)));
        let total: i32 = nearest.map(|distance| i32::from(distance.min(REACH))).sum();
        let distance = total as f32 / (f32::from(STRAIGHT) * self.outline.len() as f32);
        Fit { edges: self.edges.count(), distance }
    }
}
