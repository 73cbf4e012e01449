//! The chamfer 3-4 distance transform.

use crate::{Edges, Window};
use alloc::boxed::Box;
use stillwatch_compute::{Memory, OutOfMemory};

pub(crate) const STRAIGHT: i16 = 3;
const DIAGONAL: i16 = 4;
const FAR: i16 = i16::MAX - DIAGONAL;

/// The distance from each cell of a window to the nearest edge, counting 3 for a straight step and
/// 4 for a diagonal one (Borgefors, 1986).
#[derive(Debug)]
pub struct Distances {
    window: Window,
    cells: Box<[i16]>,
}

impl Distances {
    /// Takes room for windows of up to `side` cells each way.
    pub fn new(memory: &mut Memory, side: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { window: Window::default(), cells: memory.filled(Window::buffer_len(side), FAR)? })
    }

    /// Measures the distances to `edges`.
    ///
    /// # Panics
    /// If their window does not fit the room that [`new`](Self::new) took.
    pub fn measure(&mut self, edges: &Edges) {
        let window = edges.window();
        let (stride, height) = (window.stride(), window.size().height);
        self.window = window;
        for (cell, is_edge) in self.cells[..window.span(1).end].iter_mut().zip(edges.flags()) {
            *cell = if is_edge { 0 } else { FAR };
        }
        for y in 0..height {
            let (done, rest) = self.cells.split_at_mut(window.row(y).start);
            let row = &mut rest[..window.size().width];
            step_across(&done[done.len() - stride - 1..], row);
            step_along(row.iter_mut());
        }
        for y in (0..height).rev() {
            let (rest, done) = self.cells.split_at_mut(window.row(y).start + stride - 1);
            let row = &mut rest[window.row(y)];
            step_across(done, row);
            step_along(row.iter_mut().rev());
        }
    }

    /// The distance from cell `(x, y)`, or `None` outside the window and where there is no edge.
    pub fn get(&self, x: usize, y: usize) -> Option<u16> {
        let inside = self.window.size().rect().contains(x, y);
        inside
            .then(|| self.at(self.window.at(x, y)))
            .filter(|&cell| cell < FAR)
            .map(i16::unsigned_abs)
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> i16 {
        self.cells[index]
    }
}

/// Shortens `row` by steps from the row beside it, which `other` holds from one cell earlier.
#[inline]
fn step_across(other: &[i16], row: &mut [i16]) {
    let (left, middle, right) =
        (&other[..row.len()], &other[1..=row.len()], &other[2..row.len() + 2]);
    for (((cell, left), middle), right) in row.iter_mut().zip(left).zip(middle).zip(right) {
        *cell = (*cell)
            .min(middle.wrapping_add(STRAIGHT))
            .min((*left).min(*right).wrapping_add(DIAGONAL));
    }
}

#[inline]
fn step_along<'a>(row: impl Iterator<Item = &'a mut i16>) {
    let mut distance = i32::from(FAR);
    for cell in row {
        distance = (distance + i32::from(STRAIGHT)).min(i32::from(*cell));
        *cell = distance as i16;
    }
}
