//! The modes of a few rows: the unit of work for one thread.
//!
//! Within a band, all first modes lie together, then all second modes, and so on. Most pixels match
//! their first mode, so a frame reads little else.

use crate::rules::{MEAN_BITS, RATE_ONE, Rules, WEIGHT_ONE, sigma};
use crate::{MAX_MODES, Params, Shape};
use core::{ops::Range, time::Duration};
use stillwatch_compute::{Block, Level, persist};

/// What a block of 32 pixels needs to skip the modes that none of them uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Modes that any of the pixels has. Later modes have no weight.
    pub used: u8,
    /// For each mode, the pixels whose background it is part of.
    pub background: [u32; MAX_MODES],
}

persist!(Header { used, background });

impl Header {
    #[inline(always)]
    pub fn modes(&self) -> usize {
        self.used.into()
    }
}

/// The parts of a mode that only learning reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModeWeights {
    /// Zero marks a free slot.
    pub weight: Block,
    /// 1/η as a rate, where η counts the mode's observations, the next one included.
    pub inverse_count: Block,
}

/// One pixel's mode in plain numbers, for inspection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    /// The share of recent observations that matched.
    pub weight: f32,
    /// Y, Cb and Cr.
    pub mean: [f32; 3],
    /// The standard deviation of the summed distance, or of luma.
    pub sigma: f32,
    /// The inverse of the number of observations, the next one included.
    pub inverse_count: f32,
    /// Whether the mode is part of the background.
    pub background: bool,
}

/// The mixtures of [`BAND_ROWS`](stillwatch_frame::BAND_ROWS) rows.
///
/// Masks that its methods take or fill hold one word for each of its [blocks](Self::blocks).
#[derive(Debug)]
pub struct Band<'a> {
    pub(crate) level: Level,
    pub(crate) shape: Shape,
    pub(crate) params: &'a Params,
    pub(crate) rules: &'a Rules,
    pub(crate) age: Duration,
    pub(crate) first_block: usize,
    pub(crate) visits: &'a mut u16,
    pub(crate) headers: &'a mut [Header],
    /// Each mode's means, then its variances.
    pub(crate) gaussians: &'a mut [Block],
    pub(crate) mode_weights: &'a mut [ModeWeights],
}

/// Runs a kernel method at the band's vector level, for its numbers of channels and variances.
macro_rules! specialise {
    ($band:ident.$kernel:ident($($argument:expr),*)) => {
        match ($band.shape.channels(), $band.shape.variances()) {
            (1, _) => stillwatch_compute::dispatch!($band.level, isa => $band.$kernel::<_, 1, 1>(isa, $($argument),*)),
            (_, 1) => stillwatch_compute::dispatch!($band.level, isa => $band.$kernel::<_, 3, 1>(isa, $($argument),*)),
            _ => stillwatch_compute::dispatch!($band.level, isa => $band.$kernel::<_, 3, 3>(isa, $($argument),*)),
        }
    };
}
pub(crate) use specialise;

impl Band<'_> {
    /// The band's blocks, as indices into the words of a whole [`Bitmap`](stillwatch_frame::Bitmap).
    pub fn blocks(&self) -> Range<usize> {
        self.first_block..self.first_block + self.headers.len()
    }

    #[inline(always)]
    pub(crate) fn slot(&self, block: usize, mode: usize) -> usize {
        mode * self.headers.len() + block
    }

    #[inline(always)]
    pub(crate) fn planes(&self) -> usize {
        self.shape.channels() + self.shape.variances()
    }

    /// The modes of one pixel, heaviest first.
    pub fn modes(&self, block: usize, lane: usize) -> impl Iterator<Item = Mode> {
        let modes = (0..self.headers[block].modes()).map(move |mode| {
            let slot = self.slot(block, mode);
            let plane = |plane: usize| self.gaussians[slot * self.planes() + plane].0[lane];
            let channels = self.shape.channels();
            let mean = |channel| f32::from(plane(channel)) / (1 << MEAN_BITS) as f32;
            Mode {
                weight: f32::from(self.mode_weights[slot].weight.0[lane]) / f32::from(WEIGHT_ONE),
                mean: core::array::from_fn(
                    |channel| if channel < channels { mean(channel) } else { 128.0 },
                ),
                sigma: sigma(plane(channels)),
                inverse_count: f32::from(self.mode_weights[slot].inverse_count.0[lane]) / RATE_ONE,
                background: self.headers[block].background[mode] >> lane & 1 == 1,
            }
        });
        modes.filter(|mode| mode.weight > 0.0)
    }
}
