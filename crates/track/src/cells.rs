//! The coarse grid of cells that recorders draw and search motion by.

use crate::Blobs;
use core::ops::Range;
use stillwatch_frame::{Bitmap, Rect};

/// Lays the grid `cells` evenly over the mask, and sets the cells that a moving blob of
/// `min_area` pixels or more reaches into.
pub fn mark_cells(blobs: &Blobs, min_area: usize, cells: &mut Bitmap) {
    cells.fill(false);
    let (size, grid) = (blobs.mask().size(), cells.size());
    let rescaled = |span: Range<usize>, from: usize, to: usize| {
        span.start * to / from..(span.end * to).div_ceil(from)
    };
    for (index, _) in
        blobs.iter().enumerate().filter(|(_, blob)| blob.moving && blob.area >= min_area)
    {
        // Runs are gathered for each row of cells, which spares most of the divisions.
        let mut mark = |pixels: Rect| {
            let columns = rescaled(pixels.columns(), size.width, grid.width);
            let rows = rescaled(pixels.rows(), size.height, grid.height);
            cells.fill_rect(Rect::spanning(columns, rows), true);
        };
        let (mut gathered, mut next_row) = (None::<Rect>, 0);
        for (y, columns) in blobs.runs(index) {
            let run = Rect::spanning(columns, y..y + 1);
            match &mut gathered {
                Some(pixels)
                    if y < next_row && run.x <= pixels.right() && pixels.x <= run.right() =>
                {
                    *pixels = pixels.union(run);
                }
                _ => {
                    gathered.replace(run).into_iter().for_each(&mut mark);
                    next_row = (y * grid.height / size.height + 1) * size.height / grid.height;
                }
            }
        }
        gathered.into_iter().for_each(mark);
    }
}
