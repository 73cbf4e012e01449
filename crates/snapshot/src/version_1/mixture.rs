//! A mixture of version 1. Within each band, all first modes lay together, then all second modes.

use super::values::{BAND_ROWS, BLOCK, Input, TIME};
use crate::error::Flaw;
use crate::{Grid, Mode, Pixel};

/// The bytes of one value of each pixel of a block.
const VALUES: usize = 2 * BLOCK;
const MAX_MODES: usize = 5;

pub struct Modes<'a> {
    /// The standard deviation of a new mode.
    pub sigma: f32,
    grid: Grid,
    modes: usize,
    channels: usize,
    variances: usize,
    /// For each mode of each block, its means and then its variances.
    gaussians: &'a [u8],
    /// For each mode of each block, its weights and then its inverse counts.
    weights: &'a [u8],
}

impl<'a> Modes<'a> {
    pub fn read_colours(input: &mut Input<'a>) -> Result<Self, Flaw> {
        let channels = if input.colour { 3 } else { 1 };
        let variances = if input.settings.is_on("per_channel") { channels } else { 1 };
        Self::read(input, input.settings.number("modes", MAX_MODES)?, channels, variances)
    }

    pub fn read(
        input: &mut Input<'a>,
        modes: usize,
        channels: usize,
        variances: usize,
    ) -> Result<Self, Flaw> {
        let sigma = input.bytes.f32()?;
        // The first estimate of the noise.
        input.bytes.skip(24 * 24 * 3)?;
        input.skip_optional(4)?;
        // Whether that has converged, the age, each band's visits and each block's header.
        input.bytes.skip(1 + TIME + 2 * input.bands() + 21 * input.blocks())?;
        let plane = input.blocks() * modes * VALUES;
        let gaussians = input.bytes.take(plane.saturating_mul(channels + variances))?;
        let weights = input.bytes.take(2 * plane)?;
        Ok(Self { sigma, grid: input.grid, modes, channels, variances, gaussians, weights })
    }

    /// Fills in the modes of one pixel, whose scales were those of a [`Mode`]. Returns how many.
    pub fn pixel(&self, x: usize, y: usize, out: &mut Pixel) -> usize {
        let (row_blocks, top) = (self.grid.columns.div_ceil(BLOCK), y - y % BAND_ROWS);
        let band_blocks = row_blocks * BAND_ROWS.min(self.grid.rows - top);
        let first_slot = (top * self.modes + y - top) * row_blocks + x / BLOCK;
        let value = |bytes: &[u8], plane: usize| {
            i16::from_le_bytes(bytes.as_chunks().0[plane * BLOCK + x % BLOCK])
        };
        let mut count = 0;
        for slot in (0..self.modes).map(|mode| first_slot + mode * band_blocks) {
            let (mut mode, planes) = (Mode::default(), self.channels + self.variances);
            (mode[0], mode[1]) = (value(self.weights, 2 * slot), value(self.weights, 2 * slot + 1));
            let places = (2..2 + self.channels).chain(5..5 + self.variances);
            for (place, plane) in places.zip(slot * planes..) {
                mode[place] = value(self.gaussians, plane);
            }
            if mode[0] > 0 {
                out[count] = mode;
                count += 1;
            }
        }
        count
    }
}
