//! The coarse grid of cells that recorders draw and search motion by.

use crate::Blobs;
use core::ops::Range;
use stillwatch_frame::{Bitmap, Rect};

/// The steps of a side of `to` steps that `span` of a side of `from` steps touches.
fn rescaled(span: Range<usize>, from: usize, to: usize) -> Range<usize> {
    span.start * to / from..(span.end * to).div_ceil(from)
}

/// Lays the grid `cells` evenly over the mask, and sets the cells that hold foreground within the
/// box of a moving blob of `min_area` pixels or more.
pub fn mark_cells(blobs: &Blobs, min_area: usize, cells: &mut Bitmap) {
    cells.fill(false);
    let (mask, size, grid) = (blobs.mask(), blobs.mask().size(), cells.size());
    for blob in blobs.iter().filter(|blob| blob.moving && blob.area >= min_area) {
        let bounds = blob.bounds.intersection(size.rect());
        for row in rescaled(bounds.rows(), size.height, grid.height) {
            let rows = rescaled(row..row + 1, grid.height, size.height);
            for column in rescaled(bounds.columns(), size.width, grid.width) {
                let columns = rescaled(column..column + 1, grid.width, size.width);
                let part = Rect::spanning(columns, rows.clone()).intersection(bounds);
                if part.rows().any(|y| mask.count_run(y, part.columns()) > 0) {
                    cells.fill_run(row, column..column + 1, true);
                }
            }
        }
    }
}
