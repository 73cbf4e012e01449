//! Pairing the items of two lists, called rows and columns, by a cost for each pair.
//!
//! A cost of `None`, or one that is not finite, forbids the pair. The closure is asked about a pair
//! more than once, and must give the same answer each time.
//!
//! ```
//! use stillwatch_compute::Memory;
//! use stillwatch_frame::Rect;
//! use stillwatch_region::assignment::{TwoWay, overlap_cost};
//!
//! let known = [Rect::new(0, 0, 10, 10), Rect::new(50, 50, 10, 10)];
//! let seen = [Rect::new(90, 0, 5, 5), Rect::new(1, 0, 10, 10)];
//! let mut two_way = TwoWay::new(&mut Memory::default(), 8, 8)?;
//! let matching = two_way.assign(2, 2, |row, column| overlap_cost(known[row], seen[column]));
//! assert_eq!(matching.column_of(0), Some(1));
//! assert_eq!(matching.column_of(1), None);
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```

mod optimal;
mod two_way;

pub use optimal::Optimal;
pub use two_way::TwoWay;

use alloc::vec::Vec;
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_frame::Rect;

/// The area that either box covers over the area that they share: 1 for equal boxes, and `None`
/// for separate ones (Heras Evangelio, 2014, equation 5.3).
#[inline]
pub fn overlap_cost(a: Rect, b: Rect) -> Option<f32> {
    let shared = a.intersection(b).area();
    (shared > 0).then(|| (a.area() + b.area() - shared) as f32 / shared as f32)
}

/// Pairs of a row and a column, in which neither appears twice.
#[derive(Debug)]
pub struct Matching {
    columns_of_rows: Vec<Option<usize>>,
    rows_of_columns: Vec<Option<usize>>,
}

impl Matching {
    fn new(memory: &mut Memory, max_rows: usize, max_columns: usize) -> Result<Self, OutOfMemory> {
        Ok(Self {
            columns_of_rows: memory.list(max_rows)?,
            rows_of_columns: memory.list(max_columns)?,
        })
    }

    fn reset(&mut self, rows: usize, columns: usize) {
        for (list, len) in [(&mut self.columns_of_rows, rows), (&mut self.rows_of_columns, columns)]
        {
            assert!(len <= list.capacity(), "{len} items, but room for {}", list.capacity());
            list.clear();
            list.resize(len, None);
        }
    }

    fn pair(&mut self, row: usize, column: usize) {
        self.columns_of_rows[row] = Some(column);
        self.rows_of_columns[column] = Some(row);
    }

    /// The column that `row` is paired with.
    #[inline]
    pub fn column_of(&self, row: usize) -> Option<usize> {
        *self.columns_of_rows.get(row)?
    }

    /// The row that `column` is paired with.
    #[inline]
    pub fn row_of(&self, column: usize) -> Option<usize> {
        *self.rows_of_columns.get(column)?
    }

    /// Every `(row, column)`, by row.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.columns_of_rows.iter().enumerate().filter_map(|(row, &column)| Some((row, column?)))
    }
}

#[inline]
fn allowed(cost: Option<f32>) -> Option<f32> {
    cost.filter(|cost| cost.is_finite())
}
