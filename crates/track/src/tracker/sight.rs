//! One frame as the tracker sees it, and the few pixels of it that are read.

use crate::extent::{Extent, X, Y};
use crate::{Blobs, Tint};
use stillwatch_frame::{Bitmap, Picture};

/// The grid on which an object's colours are read.
const TINT_COLUMNS: usize = 5;
const TINT_ROWS: usize = 12;
pub const MAX_TINTS: usize = TINT_COLUMNS * TINT_ROWS;

/// What is known of one frame. Every part has the tracker's size.
#[derive(Clone, Copy, Debug)]
pub struct Sight<'a> {
    /// The foreground.
    pub blobs: &'a Blobs,
    /// The frame, for colour models.
    pub picture: Option<&'a Picture>,
    /// A grey picture of each pixel's probability of being foreground, from 0 to 255.
    pub probability: Option<&'a Picture>,
    /// The mask with the static objects that were left out of the blobs. Tracks wait on those.
    pub whole_mask: Option<&'a Bitmap>,
}

impl<'a> Sight<'a> {
    /// Blobs alone.
    pub fn of(blobs: &'a Blobs) -> Self {
        Self { blobs, picture: None, probability: None, whole_mask: None }
    }

    pub(super) fn probability(&self, x: usize, y: usize) -> f32 {
        self.probability.map_or(1.0, |map| f32::from(map.luma()[y * map.stride() + x]) / 255.0)
    }

    pub(super) fn is_probable(&self, x: usize, y: usize) -> bool {
        self.blobs.mask().get(x, y)
            && self.probability.is_none_or(|map| map.luma()[y * map.stride() + x] >= 128)
    }

    /// The pixels in `extent` that were left out of the blobs.
    pub(super) fn resting_in(&self, extent: Extent) -> f32 {
        let blobs = self.blobs.mask();
        let place = extent.within(blobs.size());
        self.whole_mask
            .map_or(0, |whole| whole.count_in(place).saturating_sub(blobs.count_in(place)))
            as f32
    }

    /// The share of `extent` that is foreground, static objects included.
    pub(super) fn foreground_in(&self, extent: Extent) -> f32 {
        let mask = self.whole_mask.unwrap_or(self.blobs.mask());
        mask.count_in(extent.within(mask.size())) as f32 / extent.area()
    }

    /// The same, roughly, for the foreground that lies in none of `others`.
    pub(super) fn unexplained(&self, extent: Extent, others: impl Iterator<Item = Extent>) -> f32 {
        const SIDE: usize = u64::BITS.isqrt() as usize;
        let cells = |test: &dyn Fn([f32; 2]) -> bool| {
            (0..SIDE * SIDE).fold(0, |set, cell| {
                let share = [cell % SIDE, cell / SIDE].map(|at| (at as f32 + 0.5) / SIDE as f32);
                let point = [X, Y].map(|axis| extent.low(axis) + share[axis] * extent.size[axis]);
                set | u64::from(test(point)) << cell
            })
        };
        let mask = self.whole_mask.unwrap_or(self.blobs.mask());
        let mut left = cells(&|[x, y]| x >= 0.0 && y >= 0.0 && mask.get(x as usize, y as usize));
        for other in others.filter(|other| other.share_in(&extent) > 0.0) {
            left &= !cells(&|point| other.contains(point));
        }
        left.count_ones() as f32 / (SIDE * SIDE) as f32
    }

    /// The colours of the foreground in `extent`.
    pub(super) fn tints<'b>(&self, extent: Extent, out: &'b mut [Tint; MAX_TINTS]) -> &'b [Tint] {
        let Some(picture) = self.picture else { return &[] };
        let mut found = 0;
        for row in 0..TINT_ROWS {
            let down = (row as f32 + 0.5) / TINT_ROWS as f32;
            let y = extent.low(Y) + down * extent.size[Y];
            for column in 0..TINT_COLUMNS {
                let across = (column as f32 + 1.0) / (TINT_COLUMNS + 1) as f32;
                let x = extent.low(X) + across * extent.size[X];
                let (column, row) = (x as usize, y as usize);
                if x >= 0.0 && y >= 0.0 && self.is_probable(column, row) {
                    out[found] = Tint::new(picture.pixel(column, row), down);
                    found += 1;
                }
            }
        }
        &out[..found]
    }
}
