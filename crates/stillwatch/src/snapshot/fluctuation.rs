//! How much leaves and water fluctuate beyond their modes. Without it they would be taken for motion
//! until it had been learnt again.

use crate::{Detector, Rect};
use core::time::Duration;
use stillwatch_compute::LANES;
use stillwatch_gmm_core::Turn;
use stillwatch_snapshot::{Region, RegionBuilder};

/// A variance inflation of one squared grey level.
const UNIT: i16 = 16;
/// The greatest standard deviation whose inflation fits.
const MOST: u8 = 45;

impl Detector {
    /// Each cell of the reduced picture has the value of its most fluctuating pixel.
    pub(super) fn describe_fluctuation(&self) -> Region {
        let Some(dynamic) = &self.pipeline.segmenter.dynamic else { return Region::default() };
        let (inflation, size, side) =
            (dynamic.inflation(), self.plan.size, self.plan.reduced_side());
        let grid = self.plan.grid_at(side * self.plan.scale);
        let mut cells = RegionBuilder::new(grid);
        for row in 0..grid.rows {
            for column in 0..grid.columns {
                let (cell, mut most) = (Rect::new(column, row, 1, 1).enlarged(side, size), 0);
                for y in cell.rows() {
                    let row = &inflation[y * size.row_blocks()..];
                    most =
                        cell.columns().fold(most, |most, x| most.max(row[x / LANES].0[x % LANES]));
                }
                if let sigma @ 2.. = (most / UNIT).isqrt() {
                    cells.push(column, row, Some([sigma as u8, 128, 128]));
                }
            }
        }
        cells.finish()
    }

    pub(super) fn rebuild_fluctuation(&mut self, cells: &Region) {
        let Some(dynamic) = &mut self.pipeline.segmenter.dynamic else { return };
        let (inflation, grid) = (dynamic.inflation_mut(), self.plan.grid());
        for span in cells.resampled(grid).spans(grid) {
            let row = &mut inflation[span.y * self.plan.size.row_blocks()..];
            for (x, &[sigma, ..]) in span.columns.zip(span.colours) {
                row[x / LANES].0[x % LANES] = UNIT * i16::from(sigma.min(MOST)).pow(2) + UNIT / 2;
            }
        }
        // An instant in which nothing happens has the stage find its dynamic areas.
        let (nothing, instant) =
            (&self.pipeline.segmenter.mask, Turn::whole(Duration::from_nanos(1)));
        dynamic.update(&self.engine, nothing, nothing, instant, 1.0);
    }
}
