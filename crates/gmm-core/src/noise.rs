//! The first estimate of σ, from the differences between the first frames.

use crate::variance_control::median;
use alloc::boxed::Box;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::Picture;

/// Pixels along each side of the grid that is compared.
const GRID: usize = 24;
/// The median absolute difference of two Gaussian samples, in standard deviations.
const MEDIAN_DIFFERENCE: f32 = 0.68 * core::f32::consts::SQRT_2;
/// Added when two estimates disagree, in case the lower came from a repeated frame.
const DISAGREEMENT_OFFSET: f32 = 3.0;
/// ln(σ/2), the test of convergence, is negative for σ < 2.
const LEAST_TOLERANCE: f32 = 0.25;

#[derive(Debug)]
pub struct NoiseEstimate {
    previous: Box<[[u8; 3]]>,
    sigma: Option<f32>,
    converged: bool,
}

persist!(NoiseEstimate { previous, sigma, converged });

fn grid(picture: &Picture) -> impl Iterator<Item = [u8; 3]> + '_ {
    picture.size().grid(GRID).map(|(x, y)| picture.pixel(x, y))
}

impl NoiseEstimate {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self { previous: memory.filled(GRID * GRID, [0; 3])?, sigma: None, converged: true })
    }

    pub fn start(&mut self, picture: &Picture) {
        self.previous.iter_mut().zip(grid(picture)).for_each(|(previous, pixel)| *previous = pixel);
        (self.sigma, self.converged) = (None, false);
    }

    /// Ends the estimate, for a mixture whose σ is known.
    pub fn stop(&mut self) {
        self.converged = true;
    }

    /// The estimate after one more frame, or `None` once it has converged. `weights` are those of
    /// the channels in the distance.
    pub fn refine(&mut self, picture: &Picture, weights: [f32; 3]) -> Option<f32> {
        if self.converged {
            return None;
        }
        let latest = self.measure(picture, weights);
        let sigma = self.sigma.map_or(latest, |sigma| {
            let (difference, lower) = ((sigma - latest).abs(), sigma.min(latest));
            let mean = (sigma + latest) / 2.0;
            self.converged =
                difference <= lower && difference < libm::logf(mean / 2.0).max(LEAST_TOLERANCE);
            if difference <= lower { mean } else { lower + DISAGREEMENT_OFFSET }
        });
        self.sigma = Some(sigma);
        self.sigma
    }

    fn measure(&mut self, picture: &Picture, weights: [f32; 3]) -> f32 {
        let mut histograms = [[0; 64]; 3];
        for (previous, pixel) in self.previous.iter_mut().zip(grid(picture)) {
            for (channel, histogram) in histograms.iter_mut().enumerate() {
                histogram[usize::from(previous[channel].abs_diff(pixel[channel])).min(63)] += 1;
            }
            *previous = pixel;
        }
        // Bin `n` holds differences from n − ½ to n + ½.
        let sigmas = histograms.map(|histogram| {
            (median(&histogram).unwrap_or(0.0) - 0.5).max(0.0) / MEDIAN_DIFFERENCE
        });
        libm::sqrtf(sigmas.iter().zip(weights).map(|(sigma, weight)| weight * sigma * sigma).sum())
    }
}
