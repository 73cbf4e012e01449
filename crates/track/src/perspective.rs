//! How large a person looks at each row, learnt from those who walk alone.

use stillwatch_compute::persist;

/// Seconds of walking that are needed for an answer, and over which the past then fades.
const LEAST_EVIDENCE: f32 = 1.0;
const MEMORY: f32 = 300.0;
/// The spread of rows, in heights, below which the slope is drawn towards zero.
const LEAST_SPREAD: f32 = 0.12;
/// A sighting whose height or bulk is off by this share counts for a quarter.
const TOLERANCE: f32 = 0.2;

/// The size of a person's blob.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Build {
    /// The width of its box.
    pub width: f32,
    /// The height of its box.
    pub height: f32,
    /// The number of its pixels.
    pub area: f32,
}

impl Build {
    /// How far `height` is from this one, as the size of the logarithm of their ratio.
    pub(crate) fn oddness(&self, height: f32) -> f32 {
        libm::logf(height / self.height).abs()
    }
}

/// A robust straight line from the row of a person's middle to their height, which is what a camera
/// sees of level ground.
///
/// ```
/// use stillwatch_track::{Build, Perspective};
///
/// let mut perspective = Perspective::default();
/// assert_eq!(perspective.at(100.0), None);
/// for row in (100..300).cycle().step_by(37).take(100) {
///     let height = row as f32 / 4.0;
///     perspective.learn(row as f32, Build { width: height / 3.0, height, area: height * height / 5.0 }, 0.1);
/// }
/// assert!((perspective.at(280.0).unwrap().height - 70.0).abs() < 3.0);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Perspective {
    evidence: f32,
    row: f32,
    height: f32,
    row_variance: f32,
    covariance: f32,
    /// Width over height, and area over the square of height.
    shape: [f32; 2],
}

persist!(Perspective { evidence, row, height, row_variance, covariance, shape });

impl Perspective {
    /// The usual build of a person whose middle is at `row`, once enough have been seen.
    pub fn at(&self, row: f32) -> Option<Build> {
        let spread = LEAST_SPREAD * self.height;
        let slope = self.covariance / (self.row_variance + spread * spread);
        let height = (self.height + slope * (row - self.row)).max(self.height / 4.0);
        let (width, area) = (self.shape[0] * height, self.shape[1] * height * height);
        (self.evidence >= LEAST_EVIDENCE).then_some(Build { width, height, area })
    }

    /// Takes in one person, who was seen for `seconds` with their middle at `row`.
    pub fn learn(&mut self, row: f32, build: Build, seconds: f32) {
        let shape = [build.width / build.height, build.area / (build.height * build.height)];
        let weight = self.at(row).map_or(1.0, |usual| {
            let off = [build.height / usual.height, libm::sqrtf(shape[1] / self.shape[1])]
                .map(|ratio| (ratio - 1.0) / TOLERANCE);
            let trust = 1.0 / (1.0 + off[0] * off[0] + off[1] * off[1]);
            trust * trust
        }) * seconds;
        self.evidence = (self.evidence + weight).min(MEMORY);
        let rate = (weight / self.evidence.max(f32::MIN_POSITIVE)).min(1.0);
        let (down, taller) = (row - self.row, build.height - self.height);
        self.row += rate * down;
        self.height += rate * taller;
        self.row_variance = (1.0 - rate) * (self.row_variance + rate * down * down);
        self.covariance = (1.0 - rate) * (self.covariance + rate * down * taller);
        self.shape.iter_mut().zip(shape).for_each(|(usual, seen)| *usual += rate * (seen - *usual));
    }
}
