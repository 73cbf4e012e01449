//! Giving a background that was saved as a reduced picture its detail again.
//!
//! Only the mean colour of each cell was saved. Once a frame shows a cell with that mean, nothing is
//! in front of it, and the frame's pixels there become the background. Until then the cell keeps its
//! mean, so whatever stands on it is still foreground.

use super::values::{bitmap, region};
use crate::{Bitmap, Detector, Frame, MAX_SIDE, Rect};
use stillwatch_compute::{LANES, Memory, OutOfMemory, set_lanes};
use stillwatch_frame::{MAX_SCALE, Picture};
use stillwatch_snapshot::{Background, Region};

/// The greatest summed difference of Y, Cb and Cr between two means of the same cell.
const SAME_MEAN: u32 = 10;
/// Cells along each side of the grid on which the light is compared.
const LIGHT_SAMPLES: usize = 15;
const UNIT_GAIN: u32 = 256;

#[derive(Debug)]
pub struct CoarseCells {
    /// Analysed pixels along each side of a cell.
    side: usize,
    /// One bit for each cell that lacks its detail.
    pending: Bitmap,
    /// Whether no frame has come yet.
    awaits_frame: bool,
    /// The pixels that take their detail from this frame.
    chosen: Bitmap,
    no_pixels: Bitmap,
}

pub fn cell_mean(picture: &Picture, cell: Rect) -> [u8; 3] {
    let (mut sums, area) = ([0; 3], cell.area().max(1) as u64);
    for y in cell.rows() {
        for x in cell.columns() {
            sums.iter_mut()
                .zip(picture.pixel(x, y))
                .for_each(|(sum, value)| *sum += u64::from(value));
        }
    }
    sums.map(|sum| ((sum + area / 2) / area) as u8)
}

/// Brings `picture` to the light of `background`, which may have changed while the camera was off.
fn match_light(picture: &mut Picture, background: &Picture, side: usize) {
    let (size, mut gains) = (picture.size(), [0; LIGHT_SAMPLES * LIGHT_SAMPLES]);
    for (gain, (x, y)) in gains.iter_mut().zip(size.reduced(side).grid(LIGHT_SAMPLES)) {
        let cell = Rect::new(x, y, 1, 1).enlarged(side, size);
        let [known, seen] = [background, picture].map(|it| u32::from(cell_mean(it, cell)[0]) + 1);
        *gain = (UNIT_GAIN * known + seen / 2) / seen;
    }
    let gain = *gains.select_nth_unstable(LIGHT_SAMPLES * LIGHT_SAMPLES / 2).1 as i32;
    for (plane, black) in picture.planes_mut().into_iter().zip([0, 128, 128]) {
        for value in plane {
            let scaled =
                ((i32::from(*value) - black) * gain + UNIT_GAIN as i32 / 2) >> UNIT_GAIN.ilog2();
            *value = (black + scaled).clamp(0, 255) as u8;
        }
    }
}

impl Detector {
    pub(super) fn resume_sharpening(
        &mut self,
        cells: &Region,
        awaits_frame: bool,
    ) -> Result<(), OutOfMemory> {
        if cells.is_empty() {
            return Ok(());
        }
        let (plan, memory) = (&self.plan, &mut Memory::default());
        let side = (cells.scale as usize).div_ceil(plan.scale).clamp(1, MAX_SIDE / MAX_SCALE);
        self.coarse = Some(CoarseCells {
            side,
            pending: bitmap(cells, None, plan.grid_at(side * plan.scale))?,
            awaits_frame,
            chosen: Bitmap::new(memory, plan.size)?,
            no_pixels: Bitmap::new(memory, plan.size)?,
        });
        Ok(())
    }

    pub(super) fn describe_sharpening(&self, background: &mut Background) {
        if let Some(cells) = &self.coarse {
            background.coarse =
                region(&cells.pending, None, self.plan.grid_at(cells.side * self.plan.scale));
            background.awaits_frame = cells.awaits_frame;
        }
    }

    /// Runs before `frame` is analysed. A first frame would otherwise be foreground at every edge.
    pub(crate) fn sharpen_before(&mut self, frame: &Frame<'_>) {
        let Some(cells) = self.coarse.as_mut().filter(|cells| cells.awaits_frame) else { return };
        cells.awaits_frame = false;
        self.pipeline.camera.picture.import(&self.engine, frame, self.plan.scale);
        match_light(
            &mut self.pipeline.camera.picture,
            &self.pipeline.models.background,
            cells.side,
        );
        self.sharpen();
    }

    /// Takes detail from the pipeline's picture, which is in the background's place and light.
    pub(crate) fn sharpen(&mut self) {
        let Some(mut cells) = self.coarse.take() else { return };
        let grid = cells.pending.size();
        cells.chosen.fill(false);
        for (index, word) in cells.pending.words_mut().iter_mut().enumerate() {
            for lane in set_lanes(*word) {
                let (x, y) = (index % grid.row_blocks() * LANES + lane, index / grid.row_blocks());
                let cell = Rect::new(x, y, 1, 1).enlarged(cells.side, self.plan.size);
                if self.shows_the_scene(cell) {
                    *word &= !(1 << lane);
                    cells.chosen.fill_rect(cell, true);
                }
            }
        }
        // Detail is no change of the background, so the do-not-learn mask does not hold it up.
        let (picture, models) = (&self.pipeline.camera.picture, &mut self.pipeline.models);
        core::mem::swap(&mut models.protected, &mut cells.no_pixels);
        models.heal(&self.engine, picture, &cells.chosen);
        core::mem::swap(&mut models.protected, &mut cells.no_pixels);
        self.coarse = (!cells.pending.is_empty()).then_some(cells);
    }

    fn shows_the_scene(&self, cell: Rect) -> bool {
        let [known, seen] =
            [self.empty_scene(), &self.pipeline.camera.picture].map(|it| cell_mean(it, cell));
        known.iter().zip(seen).map(|(known, seen)| u32::from(known.abs_diff(seen))).sum::<u32>()
            <= SAME_MEAN
    }
}
