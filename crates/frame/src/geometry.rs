//! Sizes, points and boxes, in pixels from the top left corner.

use core::{fmt, ops};
use stillwatch_compute::{LANES, persist};

/// Rows in a band: the share of a frame that one thread takes at a time.
pub const BAND_ROWS: usize = 8;

/// The size of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Size {
    /// A size of `width` by `height`.
    #[inline]
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    #[inline]
    pub const fn area(self) -> usize {
        self.width * self.height
    }

    /// Blocks of 32 pixels that cover a row.
    #[inline]
    pub const fn row_blocks(self) -> usize {
        self.width.div_ceil(LANES)
    }

    /// Blocks of 32 pixels that cover a whole band.
    #[inline]
    pub const fn band_blocks(self) -> usize {
        self.row_blocks() * BAND_ROWS
    }

    /// Blocks of 32 pixels that cover the image.
    #[inline]
    pub const fn blocks(self) -> usize {
        self.row_blocks() * self.height
    }

    /// The size at which each pixel stands for `scale` by `scale` of these.
    #[inline]
    pub const fn reduced(self, scale: usize) -> Self {
        Self::new(self.width.div_ceil(scale), self.height.div_ceil(scale))
    }

    /// The middles of the cells of a grid with `cells` along each side, in reading order.
    #[inline]
    pub fn grid(self, cells: usize) -> impl Iterator<Item = (usize, usize)> {
        let middle = move |cell: usize, side: usize| (2 * cell + 1) * side / (2 * cells);
        (0..cells * cells)
            .map(move |cell| (middle(cell % cells, self.width), middle(cell / cells, self.height)))
    }

    /// The box around the whole image.
    #[inline]
    pub const fn rect(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}", self.width, self.height)
    }
}

/// A position, which may lie between pixels. Pixel `(0, 0)` spans 0 to 1 on both axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Distance from the left edge.
    pub x: f32,
    /// Distance from the top edge.
    pub y: f32,
}

persist!(Point { x, y });

/// An upright box of whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub x: usize,
    /// The first row.
    pub y: usize,
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

persist!(Rect { x, y, width, height } valid |rect| {
    [rect.x, rect.y, rect.width, rect.height].iter().all(|&side| side <= crate::MAX_SIDE)
});

impl Rect {
    /// The box with its top left corner at `(x, y)`.
    #[inline]
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { x, y, width, height }
    }

    /// The box that covers these columns and rows. It is empty if either range is.
    #[inline]
    pub fn spanning(columns: ops::Range<usize>, rows: ops::Range<usize>) -> Self {
        Self::new(columns.start, rows.start, columns.len(), rows.len())
    }

    /// One past the last column.
    #[inline]
    pub const fn right(self) -> usize {
        self.x + self.width
    }

    /// One past the last row.
    #[inline]
    pub const fn bottom(self) -> usize {
        self.y + self.height
    }

    /// The columns inside.
    #[inline]
    pub const fn columns(self) -> ops::Range<usize> {
        self.x..self.right()
    }

    /// The rows inside.
    #[inline]
    pub const fn rows(self) -> ops::Range<usize> {
        self.y..self.bottom()
    }

    /// The number of pixels inside.
    #[inline]
    pub const fn area(self) -> usize {
        self.width * self.height
    }

    /// The middle.
    #[inline]
    pub fn centre(self) -> Point {
        Point {
            x: self.x as f32 + self.width as f32 / 2.0,
            y: self.y as f32 + self.height as f32 / 2.0,
        }
    }

    /// Whether pixel `(x, y)` is inside.
    #[inline]
    pub fn contains(self, x: usize, y: usize) -> bool {
        self.columns().contains(&x) && self.rows().contains(&y)
    }

    /// The part that lies in both boxes.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self::spanning(
            self.x.max(other.x)..self.right().min(other.right()),
            self.y.max(other.y)..self.bottom().min(other.bottom()),
        )
    }

    /// Whether the boxes share a pixel.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.intersection(other).area() > 0
    }

    /// The smallest box around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self::spanning(
            self.x.min(other.x)..self.right().max(other.right()),
            self.y.min(other.y)..self.bottom().max(other.bottom()),
        )
    }

    /// The shared area over the area that either covers: 1 for equal boxes, 0 for separate ones.
    #[inline]
    pub fn iou(self, other: Self) -> f32 {
        let shared = self.intersection(other).area();
        shared as f32 / (self.area() + other.area() - shared).max(1) as f32
    }

    /// The box with `margin` more on every side, cut to an image of `size`.
    #[inline]
    pub fn grown(self, margin: usize, size: Size) -> Self {
        Self::spanning(
            self.x.saturating_sub(margin)..(self.right() + margin).min(size.width),
            self.y.saturating_sub(margin)..(self.bottom() + margin).min(size.height),
        )
    }

    /// The same box in an image `scale` times as large, cut to that image's `size`.
    #[inline]
    pub fn enlarged(self, scale: usize, size: Size) -> Self {
        Self::new(self.x * scale, self.y * scale, self.width * scale, self.height * scale)
            .intersection(size.rect())
    }
}
