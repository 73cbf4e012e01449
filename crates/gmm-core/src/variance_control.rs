//! Dynamic variance control: keeping the σ of new modes fitted to the scene.

use crate::rules::sigma;
use core::ops::Add;
use stillwatch_compute::Block;

/// Bins of the histogram of foreground modes' σ, one grey level each.
const BINS: usize = 46;
/// The equations are stated for each frame, at this rate.
const FRAMES_PER_SECOND: f32 = 25.0;

/// What one learning step saw. Sums of these do not depend on their order.
#[derive(Clone, Copy, Debug)]
pub struct Statistics {
    pub(crate) pixels: u32,
    pub(crate) created: u32,
    updated: u32,
    /// ν: matched background modes that are wider than new ones, less those that are narrower.
    balance: i32,
    foreground_sigmas: [u32; BINS],
}

impl Default for Statistics {
    fn default() -> Self {
        Self { pixels: 0, created: 0, updated: 0, balance: 0, foreground_sigmas: [0; BINS] }
    }
}

impl Add for Statistics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            pixels: self.pixels + other.pixels,
            created: self.created + other.created,
            updated: self.updated + other.updated,
            balance: self.balance + other.balance,
            foreground_sigmas: core::array::from_fn(|bin| {
                self.foreground_sigmas[bin] + other.foreground_sigmas[bin]
            }),
        }
    }
}

impl Statistics {
    /// Counts the pixels of a block that `matched` one mode, whose variances are now `variances`.
    #[inline(always)]
    pub(crate) fn count_updates(
        &mut self,
        matched: u32,
        background: u32,
        wider: u32,
        narrower: u32,
        variances: &Block,
    ) {
        self.updated += matched.count_ones();
        self.balance += (matched & background & wider).count_ones() as i32;
        self.balance -= (matched & background & narrower).count_ones() as i32;
        let foreground = matched & !background;
        if foreground != 0 {
            // Neighbours are alike, so the first stands for the block.
            let variance = variances.0[foreground.trailing_zeros() as usize];
            let bin = usize::from(variance.unsigned_abs() >> 4).isqrt().min(BINS - 1);
            self.foreground_sigmas[bin] += foreground.count_ones();
        }
    }

    fn foreground_median(&self) -> Option<f32> {
        median(&self.foreground_sigmas).map(|median| median.clamp(0.5, sigma(i16::MAX)))
    }

    /// The σ for new modes, `seconds` after it was `sigma`. It moves only where the background
    /// modes and the foreground modes agree that it is wrong.
    pub(crate) fn control(&self, sigma: f32, seconds: f32) -> f32 {
        let Some(foreground) = self.foreground_median() else { return sigma };
        let balance = self.balance as f32 / self.pixels as f32;
        let step = if self.balance < 0 && foreground < sigma {
            (sigma / foreground - 1.0) * balance
        } else if self.balance > 0 && foreground > sigma {
            (foreground / sigma - 1.0) * balance * self.created as f32 / self.updated as f32
        } else {
            0.0
        };
        // However long the step, it stops at the foreground's median.
        (sigma + step * seconds * FRAMES_PER_SECOND)
            .clamp(sigma.min(foreground), sigma.max(foreground))
    }
}

/// The median of values that are spread evenly over bins of width one.
pub fn median(histogram: &[u32]) -> Option<f32> {
    let mut rank = histogram.iter().sum::<u32>() as f32 / 2.0;
    for (bin, &count) in histogram.iter().enumerate() {
        if count > 0 && rank <= count as f32 {
            return Some(bin as f32 + rank / count as f32);
        }
        rank -= count as f32;
    }
    None
}
