//! An adaptive mixture of an object's colours (after McKenna, Raja and Gong, 1999).

use crate::gaussian::gaussian;
use core::array;
use stillwatch_compute::persist;

const MODES: usize = 4;
const AXES: usize = 4;
/// Luma that is added before dividing by it, as the hue of a dark pixel is mostly noise.
const DARKNESS: f32 = 48.0;
/// The least standard deviation along each axis of a [`Tint`].
const LEAST_SIGMA: [f32; AXES] = [0.025, 0.025, 0.06, 0.12];
/// The density of colours that the model has never seen. It keeps a few from ruling a match.
const OUTLIER_DENSITY: f32 = 1.0;
/// Seconds over which the past fades to 1/e.
const MEMORY: f32 = 3.0;
/// A match this far below the usual one stops adaptation.
const POOR: f32 = 1.0;
/// Seconds over which the usual match follows even a poor one, so that a lasting change is learnt.
const PATIENCE: f32 = 2.0;

/// A pixel's colour, and its height on the object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tint([f32; AXES]);

impl Tint {
    /// From full-range Y, Cb and Cr, and how far down the object the pixel is, from 0 to 1.
    ///
    /// Hue and saturation are kept as the angle and length of a vector, so that hue has no seam and
    /// counts for less as saturation falls. Intensity is kept too, as many coats have no hue.
    pub fn new(pixel: [u8; 3], down: f32) -> Self {
        let [luma, cb, cr] = pixel.map(f32::from);
        let light = 1.0 / (luma + DARKNESS);
        Self([(cb - 128.0) * light, (cr - 128.0) * light, luma * light, down])
    }
}

/// A Gaussian, kept as the running means of what it is estimated from.
#[derive(Clone, Copy, Debug, Default)]
struct Mode {
    weight: f32,
    sums: [f32; AXES],
    squares: [f32; AXES],
}

persist!(Mode { weight, sums, squares });

impl Mode {
    fn add(&mut self, Tint(tint): Tint, weight: f32) {
        self.weight += weight;
        self.sums = array::from_fn(|axis| self.sums[axis] + weight * tint[axis]);
        self.squares = array::from_fn(|axis| self.squares[axis] + weight * tint[axis] * tint[axis]);
    }

    fn blend(&mut self, other: &Self, keep: f32, take: f32) {
        self.weight = keep * self.weight + take * other.weight;
        self.sums = array::from_fn(|axis| keep * self.sums[axis] + take * other.sums[axis]);
        self.squares =
            array::from_fn(|axis| keep * self.squares[axis] + take * other.squares[axis]);
    }

    fn gaussian(&self) -> Gaussian {
        let share = 1.0 / self.weight.max(1e-6);
        let mean = self.sums.map(|sum| sum * share);
        let precision: [f32; AXES] = array::from_fn(|axis| {
            let variance = (self.squares[axis] * share - mean[axis] * mean[axis]).max(0.0);
            1.0 / (variance + LEAST_SIGMA[axis] * LEAST_SIGMA[axis])
        });
        let normal = 4.0 * core::f32::consts::PI * core::f32::consts::PI;
        let peak = self.weight * libm::sqrtf(precision.iter().product()) / normal;
        Gaussian { mean, precision, peak }
    }
}

/// A [`Mode`] in the form that is quick to evaluate.
#[derive(Clone, Copy, Debug, Default)]
struct Gaussian {
    mean: [f32; AXES],
    precision: [f32; AXES],
    peak: f32,
}

persist!(Gaussian { mean, precision, peak });

impl Gaussian {
    fn density(&self, Tint(tint): Tint) -> f32 {
        let [a, b, c, d] = array::from_fn(|axis| {
            let offset = tint[axis] - self.mean[axis];
            offset * offset * self.precision[axis]
        });
        self.peak * gaussian((a + b) + (c + d))
    }
}

/// A Gaussian mixture over one object's [`Tint`]s, which follows slow changes of light and pose.
///
/// Adaptation is selective: it stops while the match is much poorer than usual, as when something
/// else is in front.
///
/// ```
/// use stillwatch_track::{ColourModel, Tint};
///
/// let coat = |pixel| (0..20).map(|row| Tint::new(pixel, row as f32 / 20.0)).collect::<Vec<_>>();
/// let (red, blue) = (coat([80, 105, 195]), coat([70, 170, 110]));
/// let mut model = ColourModel::default();
/// assert!(model.adapt(&red, 0.1) && model.adapt(&red, 0.1));
/// assert!(model.mismatch(&red) < 0.1 && model.mismatch(&blue) > 2.0);
/// assert!(!model.adapt(&blue, 0.1));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ColourModel {
    modes: [Mode; MODES],
    gaussians: [Gaussian; MODES],
    /// The running mean of the log-likelihood of a pixel.
    usual: f32,
    /// The frames that were learnt.
    updates: u32,
}

persist!(ColourModel { modes, gaussians, usual, updates });

impl ColourModel {
    /// The density of the object's pixels at `tint`.
    pub fn density(&self, tint: Tint) -> f32 {
        self.gaussians.iter().fold(OUTLIER_DENSITY, |sum, gaussian| sum + gaussian.density(tint))
    }

    fn log_likelihood(&self, tints: &[Tint]) -> f32 {
        // Densities stay below 2¹³, so eight can share a logarithm.
        let product = |tints: &[Tint]| tints.iter().map(|&tint| self.density(tint)).product();
        tints.chunks(8).map(|tints| libm::logf(product(tints))).sum::<f32>() / tints.len() as f32
    }

    /// How far the mean log-likelihood of `tints` lies below the usual. Zero with nothing to go by.
    pub fn mismatch(&self, tints: &[Tint]) -> f32 {
        if tints.is_empty() { 0.0 } else { (self.usual - self.log_likelihood(tints)).max(0.0) }
    }

    /// Learns from a frame that stands for `seconds`, unless it matches poorly. True if it did.
    pub fn adapt(&mut self, tints: &[Tint], seconds: f32) -> bool {
        if tints.is_empty() {
            return false;
        }
        if self.updates == 0 {
            // Modes start as bands from head to foot.
            self.learn(tints, 1.0, |_, Tint([.., down])| {
                let band = ((down * MODES as f32) as usize).min(MODES - 1);
                array::from_fn(|mode| if mode == band { 1.0 } else { 0.01 })
            });
            self.usual = self.log_likelihood(tints);
            return true;
        }
        let (likelihood, early) = (self.log_likelihood(tints), 1.0 / (self.updates as f32 + 1.0));
        let poor = likelihood < self.usual - POOR;
        self.usual += (likelihood - self.usual) * (seconds / PATIENCE).max(early).min(1.0);
        if !poor {
            self.learn(tints, (seconds / MEMORY).max(early).min(1.0), |gaussians, tint| {
                gaussians.each_ref().map(|gaussian| gaussian.density(tint) + 1e-3)
            });
        }
        !poor
    }

    /// One step of EM, which moves the modes by `rate` towards this frame's estimate.
    fn learn(
        &mut self,
        tints: &[Tint],
        rate: f32,
        claims: impl Fn(&[Gaussian; MODES], Tint) -> [f32; MODES],
    ) {
        let mut seen = [Mode::default(); MODES];
        for &tint in tints {
            let claims = claims(&self.gaussians, tint);
            let share = 1.0 / claims.iter().sum::<f32>();
            seen.iter_mut().zip(claims).for_each(|(mode, claim)| mode.add(tint, claim * share));
        }
        for (mode, seen) in self.modes.iter_mut().zip(&seen) {
            mode.blend(seen, 1.0 - rate, rate / tints.len() as f32);
        }
        self.gaussians = self.modes.each_ref().map(Mode::gaussian);
        self.updates = self.updates.saturating_add(1);
    }
}
