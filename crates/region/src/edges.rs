//! Canny's edge detector, on luma and chroma together.
//!
//! A window lies flat in memory with its border, so each filter is one pass over whole blocks.
//! What a pass leaves in the border is either never read, or cleared first.

use crate::window::{BORDER, Window};
use alloc::{boxed::Box, vec::Vec};
use stillwatch_compute::{Isa, LANES, Lanes, Level, Memory, OutOfMemory, dispatch, set_lanes};
use stillwatch_frame::Picture;

/// The gradient that the two filters give at an upright step of one grey level.
const GRADIENT_PER_LEVEL: i16 = 12;
/// Colours that look far apart differ by fewer levels of chroma than of luma.
pub(crate) const PLANE_GAINS: [i16; 3] = [1, 2, 2];
/// tan 22.5° in 32,768ths: the boundary between an upright direction and a diagonal one.
const TAN_EIGHTH_TURN: i16 = 13_573;
/// The longer side of a gradient plus this many 32,768ths of the shorter is within 7% of its length.
const SHORTER_SIDE_SHARE: i16 = 11_520;

// A cell's mark. Only `EDGE` has its lowest bit set.
const EDGE: u8 = 1;
const WEAK: u8 = 2;

/// Finds thin edges in a [`Window`] of a picture (Canny, 1986).
///
/// Each plane is smoothed by a 3×3 binomial filter and differentiated by Sobel's. At each cell the
/// plane with the steepest gradient counts, so red on an equally bright grey has an edge.
///
/// ```
/// use stillwatch_compute::Memory;
/// use stillwatch_frame::{Picture, Size};
/// use stillwatch_region::{Edges, Window};
///
/// let (memory, size) = (&mut Memory::default(), Size::new(16, 16));
/// let mut picture = Picture::new(memory, size, false)?;
/// picture.planes_mut()[0][8 * 32..].fill(100);
/// let mut edges = Edges::new(memory, 16)?;
/// edges.find(&picture, Window::covering(size.rect(), 16), 10, 20);
/// assert_eq!(edges.count(), 16);
/// assert!(edges.contains(3, 7));
/// # Ok::<(), stillwatch_compute::OutOfMemory>(())
/// ```
#[derive(Debug)]
pub struct Edges {
    level: Level,
    side: usize,
    window: Window,
    samples: Box<[u8]>,
    smooth: Box<[i16]>,
    magnitude: Box<[i16]>,
    /// The gradient's direction: 0 across, 1 down, 2 down and right, 3 down and left.
    direction: Box<[u8]>,
    marks: Box<[u8]>,
    /// Weak cells, and later those whose neighbours are still to be visited.
    pending: Vec<u32>,
}

impl Edges {
    /// A detector for windows of up to `side` cells each way.
    pub fn new(memory: &mut Memory, side: usize) -> Result<Self, OutOfMemory> {
        let len = Window::buffer_len(side);
        Ok(Self {
            level: Level::best(),
            side,
            window: Window::default(),
            samples: memory.filled(len, 0)?,
            smooth: memory.filled(len, 0)?,
            magnitude: memory.filled(len, 0)?,
            direction: memory.filled(len, 0)?,
            marks: memory.filled(len, 0)?,
            pending: memory.list(len)?,
        })
    }

    /// Chooses the vector level. All levels find the same edges.
    pub fn set_level(&mut self, level: Level) {
        self.level = level;
    }

    /// Finds the edges whose contrast exceeds `high` grey levels, and follows them for as long as it
    /// exceeds `low`. The window's own sides are not edges.
    ///
    /// # Panics
    /// If the window reaches outside the picture, or has more cells than [`new`](Self::new) allowed.
    pub fn find(&mut self, picture: &Picture, window: Window, low: u8, high: u8) {
        let size = window.size();
        assert!(
            size.width.max(size.height) <= self.side,
            "{size} cells, but room for {}",
            self.side
        );
        self.window = window;
        self.marks[..window.span(1).end].fill(0);
        if size.area() == 0 {
            return;
        }
        let (x, y) = window.pixel(size.width - 1, size.height - 1);
        assert!(picture.size().rect().contains(x, y), "the window reaches outside the picture");
        let [low, high] = [low.min(high), high].map(|level| i16::from(level) * GRADIENT_PER_LEVEL);

        self.magnitude[..window.span(1).end].fill(0);
        for (plane, gain) in picture.planes().into_iter().zip(PLANE_GAINS) {
            if !plane.is_empty() {
                self.sample(plane, picture.stride());
                dispatch!(self.level, isa => {
                    self.blur(isa);
                    self.keep_steeper_gradient(isa, gain);
                });
            }
        }
        for y in 0..size.height {
            self.magnitude[window.row(y).end..][..2 * BORDER].fill(0);
        }
        self.magnitude[window.span(0).end..window.span(1).end + LANES].fill(0);
        dispatch!(self.level, isa => self.mark_ridges(isa, low, high));
        self.follow_weak_edges();
    }

    /// The window that was last searched.
    pub fn window(&self) -> Window {
        self.window
    }

    /// Whether cell `(x, y)` is on an edge.
    pub fn contains(&self, x: usize, y: usize) -> bool {
        self.window.size().rect().contains(x, y) && self.marks[self.window.at(x, y)] == EDGE
    }

    /// The number of cells on edges.
    pub fn count(&self) -> usize {
        self.flags().map(u32::from).sum::<u32>() as usize
    }

    /// Whether each place of the buffer is an edge, up to the end of the first ring of the border.
    #[inline]
    pub(crate) fn flags(&self) -> impl Iterator<Item = bool> + '_ {
        self.marks[..self.window.span(1).end].iter().map(|&mark| mark == EDGE)
    }

    /// Copies the window's cells, and repeats the outermost into the border.
    fn sample(&mut self, plane: &[u8], stride: usize) {
        let (window, size) = (self.window, self.window.size());
        let rows = self.samples.chunks_exact_mut(window.stride()).take(size.height + 2 * BORDER);
        for (index, row) in rows.enumerate() {
            let (x, y) = window.pixel(0, index.saturating_sub(BORDER).min(size.height - 1));
            let source = &plane[y * stride + x..][..(size.width - 1) * window.step() + 1];
            let cells = &mut row[BORDER..][..size.width];
            if window.step() == 1 {
                cells.copy_from_slice(source);
            } else {
                cells
                    .iter_mut()
                    .enumerate()
                    .for_each(|(x, cell)| *cell = source[x * window.step()]);
            }
            row[..BORDER].fill(source[0]);
            row[BORDER + size.width..][..BORDER].fill(source[source.len() - 1]);
        }
    }

    /// Smooths the samples, keeping two bits of fraction.
    #[inline(always)]
    fn blur(&mut self, isa: impl Isa) {
        let stride = self.window.stride();
        for at in self.window.span(1).step_by(LANES) {
            let mut sum = isa.splat(0);
            for (row, weight) in [(at - stride, 0), (at, 1), (at + stride, 0)] {
                let row = &self.samples[row - 1..][..LANES + 2];
                sum = sum
                    + (binomial(isa.widen(row), isa.widen(&row[1..]), isa.widen(&row[2..]))
                        << weight);
            }
            self.smooth[at..][..LANES].copy_from_slice(&(sum >> 2).block().0);
        }
    }

    #[inline(always)]
    fn keep_steeper_gradient(&mut self, isa: impl Isa, gain: i16) {
        let stride = self.window.stride();
        for at in self.window.span(0).step_by(LANES) {
            let [above, level, below] = neighbourhood(isa, &self.smooth, at, stride);
            let dx = binomial(above[2] - above[0], level[2] - level[0], below[2] - below[0]);
            let dy = binomial(below[0] - above[0], below[1] - above[1], below[2] - above[2]);
            let (run, rise) = (dx.abs(), dy.abs());
            let magnitude = (run.max(rise) + run.min(rise).mul_round(SHORTER_SIDE_SHARE)) * gain;
            let diagonal = dx.xor(dy).lt(0).select(3, 2);
            let steep = run.gt(rise.mul_round(TAN_EIGHTH_TURN)).select(diagonal, 1);
            let direction = rise.gt(run.mul_round(TAN_EIGHTH_TURN)).select(steep, 0);

            let (magnitudes, directions) =
                (&mut self.magnitude[at..][..LANES], &mut self.direction[at..][..LANES]);
            let before = isa.load_slice(magnitudes);
            let direction = magnitude.gt(before).select(direction, isa.widen(directions));
            magnitudes.copy_from_slice(&magnitude.max(before).block().0);
            directions.copy_from_slice(&direction.bytes());
        }
    }

    /// Marks the cells that are steeper than their neighbours along the gradient.
    #[inline(always)]
    fn mark_ridges(&mut self, isa: impl Isa, low: i16, high: i16) {
        self.pending.clear();
        for at in self.window.span(0).step_by(LANES) {
            let [above, level, below] =
                neighbourhood(isa, &self.magnitude, at, self.window.stride());
            let direction = isa.widen(&self.direction[at..]);
            let (mut before, mut after) = (level[0], level[2]);
            for (code, earlier, later) in
                [(1, above[1], below[1]), (2, above[0], below[2]), (3, above[2], below[0])]
            {
                let chosen = direction.gt(code - 1);
                (before, after) = (chosen.select(earlier, before), chosen.select(later, after));
            }
            // A sharp step is equally steep on both of its sides. The earlier one takes the edge.
            let ridge = level[1].gt(before.max(low)) & !after.gt(level[1]);
            let strong = level[1].gt(high);
            let marks = ridge.select(strong.select(i16::from(EDGE), i16::from(WEAK)), 0);
            self.marks[at..][..LANES].copy_from_slice(&marks.bytes());
            self.pending.extend(set_lanes((ridge & !strong).bits()).map(|lane| (at + lane) as u32));
        }
    }

    /// Hysteresis. Starting from the weak cells spares a visit to every strong one.
    fn follow_weak_edges(&mut self) {
        let (marks, stride) = (&mut self.marks[..], self.window.stride());
        let rows_around = |at: usize| [at - stride - 1, at - 1, at + stride - 1];
        self.pending.retain(|&at| {
            let near = rows_around(at as usize).into_iter().flat_map(|row| &marks[row..row + 3]);
            let joins = near.fold(0, |any, mark| any | mark) & EDGE != 0;
            marks[at as usize] = if joins { EDGE } else { WEAK };
            joins
        });
        while let Some(at) = self.pending.pop() {
            for row in rows_around(at as usize) {
                for (near, mark) in (row as u32..).zip(&mut marks[row..row + 3]) {
                    if *mark == WEAK {
                        *mark = EDGE;
                        self.pending.push(near);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn binomial<I: Isa>(a: Lanes<I>, b: Lanes<I>, c: Lanes<I>) -> Lanes<I> {
    a + b + b + c
}

/// The 3×3 cells around each of the 32 from `at` on, by row.
#[inline(always)]
fn neighbourhood<I: Isa>(isa: I, cells: &[i16], at: usize, stride: usize) -> [[Lanes<I>; 3]; 3] {
    [beside(isa, cells, at - stride), beside(isa, cells, at), beside(isa, cells, at + stride)]
}

#[inline(always)]
fn beside<I: Isa>(isa: I, cells: &[i16], at: usize) -> [Lanes<I>; 3] {
    let cells = &cells[at - 1..][..LANES + 2];
    [isa.load_slice(cells), isa.load_slice(&cells[1..]), isa.load_slice(&cells[2..])]
}
