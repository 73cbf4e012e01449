//! Gaussian clusters on a map of foreground probability, fitted by EM (after Pece, 2002).

use crate::gaussian::gaussian;

/// The most clusters that are fitted together.
pub const MAX_CLUSTERS: usize = 8;
/// The background cluster is as dense as an object's is at about three standard deviations.
const BACKGROUND_DENSITY: f32 = 0.01;

/// A pixel that may belong to an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Its column and row.
    pub at: [f32; 2],
    /// How probable it is that the pixel is foreground.
    pub probability: f32,
    /// For each cluster, how well the pixel's looks suit it. One is neutral.
    pub affinity: [f32; MAX_CLUSTERS],
}

/// The pixels of one object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cluster {
    /// Their mean column and row.
    pub centre: [f32; 2],
    /// Their standard deviations, which stay fixed: a free cluster swallows its neighbour.
    pub spread: [f32; 2],
    /// The summed probability of the samples that the last fit gave it.
    pub mass: f32,
}

impl Cluster {
    /// The density at a place, as a share of that at the centre.
    fn density(&self, at: [f32; 2]) -> f32 {
        let [right, down] = [0, 1].map(|axis| (at[axis] - self.centre[axis]) / self.spread[axis]);
        gaussian(right * right + down * down)
    }
}

/// Moves the first [`MAX_CLUSTERS`] clusters onto the samples, in `rounds` of expectation and
/// maximisation. A uniform background cluster takes what none of them explains.
///
/// ```
/// use stillwatch_track::{Cluster, MAX_CLUSTERS, Sample, fit_clusters};
///
/// // Two people, each 10 by 30, stand shoulder to shoulder in one blob.
/// let at = |index: u16| [f32::from(index % 20) + 0.5, f32::from(index / 20) + 0.5];
/// let samples: Vec<_> =
///     (0..600).map(|index| Sample { at: at(index), probability: 1.0, affinity: [1.0; MAX_CLUSTERS] }).collect();
/// let mut people = [8.0, 11.0].map(|x| Cluster { centre: [x, 12.0], spread: [2.9, 8.7], mass: 0.0 });
/// fit_clusters(&mut people, &samples, 8);
/// assert!((people[0].centre[0] - 5.0).abs() < 0.5 && (people[1].centre[0] - 15.0).abs() < 0.5);
/// ```
pub fn fit_clusters(clusters: &mut [Cluster], samples: &[Sample], rounds: usize) {
    for _ in 0..rounds {
        let mut sums = [[0.0; 3]; MAX_CLUSTERS];
        for sample in samples {
            let (mut densities, mut total) = ([0.0; MAX_CLUSTERS], BACKGROUND_DENSITY);
            for ((density, cluster), affinity) in
                densities.iter_mut().zip(&*clusters).zip(sample.affinity)
            {
                *density = cluster.density(sample.at) * affinity;
                total += *density;
            }
            let weight = sample.probability / total;
            for ([mass, x, y], density) in sums.iter_mut().zip(densities).take(clusters.len()) {
                let share = density * weight;
                (*mass, *x, *y) =
                    (*mass + share, *x + share * sample.at[0], *y + share * sample.at[1]);
            }
        }
        for (cluster, [mass, x, y]) in clusters.iter_mut().zip(sums) {
            cluster.mass = mass;
            if mass >= 1.0 {
                cluster.centre = [x / mass, y / mass];
            }
        }
    }
}
