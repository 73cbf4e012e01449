//! A grid of samples from part of a picture, and how it lies in memory.

use core::ops::Range;
use stillwatch_compute::LANES;
use stillwatch_frame::{Rect, Size};

/// Cells kept around the grid, so that two 3×3 filters in a row need no special case at its sides.
pub(crate) const BORDER: usize = 2;

/// Every `step`-th pixel of a box, in both directions. Each such pixel is a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    area: Rect,
    size: Size,
    step: usize,
}

impl Window {
    /// The finest window over `area` that has at most `side` cells each way.
    pub fn covering(area: Rect, side: usize) -> Self {
        let step = area.width.max(area.height).div_ceil(side.max(1)).max(1);
        let size =
            if area.area() == 0 { Size::default() } else { Size::new(area.width, area.height) };
        Self { area, size: size.reduced(step), step }
    }

    /// Columns and rows of cells.
    pub fn size(self) -> Size {
        self.size
    }

    /// Pixels from one cell to the next.
    pub fn step(self) -> usize {
        self.step
    }

    /// The pixel that cell `(x, y)` stands on.
    #[inline]
    pub fn pixel(self, x: usize, y: usize) -> (usize, usize) {
        (self.area.x + x * self.step, self.area.y + y * self.step)
    }

    /// The length of a buffer that suits every window of up to `side` cells each way.
    pub(crate) fn buffer_len(side: usize) -> usize {
        let padded = side.saturating_add(2 * BORDER + 1);
        padded.saturating_mul(padded).saturating_add(LANES)
    }

    #[inline]
    pub(crate) fn stride(self) -> usize {
        self.size.width + 2 * BORDER
    }

    /// Where cell `(x, y)` lies in a buffer.
    #[inline]
    pub(crate) fn at(self, x: usize, y: usize) -> usize {
        (y + BORDER) * self.stride() + x + BORDER
    }

    /// The pixel of the cell nearest to a place in a buffer.
    #[inline]
    pub(crate) fn nearest_pixel(self, place: usize) -> (usize, usize) {
        let cell = |padded: usize, cells: usize| padded.saturating_sub(BORDER).min(cells - 1);
        self.pixel(
            cell(place % self.stride(), self.size.width),
            cell(place / self.stride(), self.size.height),
        )
    }

    /// Where the cells of row `y` lie.
    #[inline]
    pub(crate) fn row(self, y: usize) -> Range<usize> {
        self.at(0, y)..self.at(self.size.width, y)
    }

    /// The stretch of a buffer that holds all cells and `rings` rings of the border.
    #[inline]
    pub(crate) fn span(self, rings: usize) -> Range<usize> {
        let reach = rings * (self.stride() + 1);
        self.at(0, 0) - reach..self.at(self.size.width, self.size.height) - self.stride() + reach
    }
}
