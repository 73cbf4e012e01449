//! [`Params`] in the kernels' fixed point.
//!
//! | Quantity | One is |
//! |---|---|
//! | mean | 128 |
//! | squared distance | ½ |
//! | variance | 16 |
//! | weight | 16,384 |
//! | rate | 32,768 |

use crate::{Cone, Params};
use core::time::Duration;

pub const MEAN_BITS: u32 = 7;
pub const VARIANCE_BITS: u32 = 4;
pub const WEIGHT_ONE: i16 = 1 << 14;
pub const RATE_ONE: f32 = 32_768.0;
/// A split mode keeps this share of its variance (s² for s = 0.7), as a rate.
pub const SPLIT_SHRINK: i16 = 16_056;

/// Rounds, and saturates as `as` does.
fn fixed(value: f32, one: f32) -> i16 {
    libm::roundf(value * one) as i16
}

pub fn variance(sigma: f32) -> i16 {
    fixed(sigma * sigma, (1 << VARIANCE_BITS) as f32)
}

pub fn sigma(variance: i16) -> f32 {
    libm::sqrtf(f32::from(variance) / (1 << VARIANCE_BITS) as f32)
}

/// The factor that turns a variance into the squared distance at `sigmas`.
fn reach(sigmas: f32) -> i16 {
    fixed(sigmas * sigmas, 1024.0)
}

#[derive(Clone, Copy, Debug)]
pub struct ConeRules {
    /// Luma ratios in 64ths.
    pub darkest: i16,
    pub brightest: i16,
    pub reach: i16,
    pub slope: i16,
    pub on_grey: bool,
}

impl From<Cone> for ConeRules {
    fn from(cone: Cone) -> Self {
        Self {
            darkest: fixed(cone.darkest, 64.0),
            brightest: fixed(cone.brightest, 64.0).min(127),
            reach: reach(cone.radius),
            slope: fixed(cone.slope * cone.slope, RATE_ONE),
            on_grey: cone.on_grey,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub background_share: i16,
    pub prior: i16,
    /// By variance: the summed one or luma's, then chroma's.
    pub reach: [i16; 3],
    pub min_variance: [i16; 3],
    /// The same without the floor that follows the scene's noise.
    pub least_variance: [i16; 3],
    pub max_variance: i16,
    pub initial_variance: i16,
    pub split_variance: i16,
    pub chroma_weight: i16,
    /// The greatest squared chroma distance that can be weighted without overflow.
    pub chroma_limit: i16,
    pub brightness_noise: i16,
    pub cone: Option<ConeRules>,
}

impl Rules {
    pub fn new(params: &Params, initial_sigma: f32) -> Self {
        let max_variance = variance(params.max_sigma);
        let spanned = params.sigma_span.map_or(0.0, |span| initial_sigma / span);
        let floor = |sigma: f32| variance(sigma.max(spanned)).min(max_variance);
        let sigmas = [params.min_sigma, params.min_chroma_sigma, params.min_chroma_sigma];
        let chroma_weight = i16::from(params.chroma_weight.max(1));
        Self {
            background_share: fixed(params.background_share, WEIGHT_ONE.into()),
            prior: fixed(params.prior, WEIGHT_ONE.into()).clamp(0, WEIGHT_ONE / 5),
            reach: [params.threshold, params.chroma_threshold, params.chroma_threshold].map(reach),
            min_variance: sigmas.map(floor),
            least_variance: sigmas.map(|sigma| variance(sigma).min(max_variance)),
            max_variance,
            initial_variance: variance(initial_sigma).min(max_variance),
            split_variance: params
                .sigma_span
                .map_or(i16::MAX, |span| variance(initial_sigma * span)),
            chroma_weight,
            chroma_limit: i16::MAX / chroma_weight,
            brightness_noise: fixed(
                params.brightness_noise * params.brightness_noise,
                32.0 * RATE_ONE,
            ),
            cone: params.cone.map(ConeRules::from),
        }
    }
}

/// The learning rates of one visit to a band.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    pub usual: i16,
    pub slowed: i16,
}

impl Rates {
    /// For a visit that stands for `elapsed`, when the mixture has learnt for `age` including it.
    pub fn new(params: &Params, elapsed: Duration, age: Duration) -> Self {
        let (elapsed, age) = (elapsed.as_secs_f32(), age.as_secs_f32());
        let forgetting = |time: f32| -libm::expm1f(-elapsed / time);
        let rate = |rate: f32| fixed(rate.min(0.5), RATE_ONE).max(1);
        // The first frame counts as one more visit.
        let training = if age <= params.training_time { elapsed / (age + elapsed) } else { 0.0 };
        Self {
            usual: rate(forgetting(params.learning_time).max(training)),
            slowed: rate(forgetting(params.slowed_learning_time)),
        }
    }
}
