//! A Kalman filter for steady motion along one axis.

use stillwatch_compute::persist;

/// A position and a velocity, with their covariance. Acceleration is white noise, so the filter
/// behaves the same at any frame rate.
///
/// ```
/// let mut filter = stillwatch_track::Kalman::new(0.0, 1.0, 100.0);
/// for step in 1..=20 {
///     filter.predict(0.1, 1.0);
///     filter.correct(3.0 * step as f32, 1.0);
/// }
/// assert!((filter.velocity - 30.0).abs() < 0.1);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Kalman {
    /// Where the object is.
    pub position: f32,
    /// How far it goes in a second.
    pub velocity: f32,
    position_variance: f32,
    covariance: f32,
    velocity_variance: f32,
}

persist!(Kalman { position, velocity, position_variance, covariance, velocity_variance });

impl Kalman {
    /// A filter at rest, with these standard deviations of its position and velocity.
    pub fn new(position: f32, position_sigma: f32, velocity_sigma: f32) -> Self {
        Self {
            position,
            position_variance: position_sigma * position_sigma,
            velocity_variance: velocity_sigma * velocity_sigma,
            ..Self::default()
        }
    }

    /// Moves on by `seconds`. `agility` is the standard deviation of a second's change in velocity.
    pub fn predict(&mut self, seconds: f32, agility: f32) {
        let noise = agility * agility * seconds;
        self.position += self.velocity * seconds;
        self.position_variance +=
            seconds * (2.0 * self.covariance + seconds * (self.velocity_variance + noise / 3.0));
        self.covariance += seconds * (self.velocity_variance + noise / 2.0);
        self.velocity_variance += noise;
    }

    /// Takes in a measured position, whose error has the standard deviation `sigma`.
    pub fn correct(&mut self, measured: f32, sigma: f32) {
        let total = self.position_variance + sigma * sigma;
        let (gain, velocity_gain) = (self.position_variance / total, self.covariance / total);
        let surprise = measured - self.position;
        self.position += gain * surprise;
        self.velocity += velocity_gain * surprise;
        self.velocity_variance -= velocity_gain * self.covariance;
        self.position_variance *= 1.0 - gain;
        self.covariance *= 1.0 - gain;
    }

    /// The variance of the position.
    pub fn variance(&self) -> f32 {
        self.position_variance
    }
}
