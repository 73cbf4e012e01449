//! Placing several objects within one blob.

use super::sight::Sight;
use super::target::Target;
use crate::extent::{Extent, Region, X, Y};
use crate::{Cluster, MAX_CLUSTERS, Sample, Tint, fit_clusters};
use alloc::vec::Vec;
use core::array;

const SAMPLES_PER_OBJECT: usize = 64;
pub const MAX_SAMPLES: usize = 2 * SAMPLES_PER_OBJECT * MAX_CLUSTERS;
/// Rounds of EM in each frame. It starts from the prediction, and goes on in the next.
const ROUNDS: usize = 3;
/// The standard deviation of an object's pixels, as a share of each side of its box.
const SPREAD: [f32; 2] = [0.25, 0.27];
/// The most by which a group's boxes are taken to be too small or too large for their blob.
const STRETCH: f32 = 1.5;
/// A member's pixels lie in its box, enlarged by this.
const REACH: f32 = 1.1;

/// For each of `members`, its box in `blob` and the number of its pixels that show.
pub fn locate(
    members: &[&Target],
    blob: usize,
    sight: &Sight<'_>,
    samples: &mut Vec<Sample>,
) -> [Region; MAX_CLUSTERS] {
    let whole = Extent::from(sight.blobs.get(blob).bounds);
    let mut places: [Extent; MAX_CLUSTERS] =
        array::from_fn(|index| members[index % members.len()].extent().nested_with(&whole));
    let mut clusters = places.map(|Extent { centre, size }| Cluster {
        centre,
        spread: [X, Y].map(|axis| size[axis] * SPREAD[axis]),
        mass: 0.0,
    });
    let pixels_per_sample = gather(members, &places, blob, sight, samples);
    fit_clusters(&mut clusters[..members.len()], samples, ROUNDS);
    let found = &mut places[..members.len()];
    for (place, cluster) in found.iter_mut().zip(clusters) {
        *place = Extent { centre: cluster.centre, ..*place }.nested_with(&whole);
    }
    // Objects that come nearer or go away together can only be measured together.
    let stretch = [X, Y].map(|axis| {
        let low = found.iter().map(|place| place.low(axis)).fold(f32::MAX, f32::min);
        let high = found.iter().map(|place| place.high(axis)).fold(f32::MIN, f32::max);
        (whole.size[axis] / (high - low)).clamp(1.0 / STRETCH, STRETCH)
    });
    array::from_fn(|index| {
        let size = [X, Y].map(|axis| places[index].size[axis] * stretch[axis]);
        Region {
            extent: Extent { size, ..places[index] },
            area: clusters[index].mass * pixels_per_sample,
        }
    })
}

/// The share of the samples that lie in no member's box.
pub fn stray_share(members: &[&Target], samples: &[Sample]) -> f32 {
    let is_stray =
        |it: &&Sample| !members.iter().any(|member| member.extent().scaled(REACH).contains(it.at));
    samples.iter().filter(is_stray).count() as f32 / samples.len().max(1) as f32
}

/// Samples the blob on a square grid, and returns the pixels that each sample stands for.
fn gather(
    members: &[&Target],
    places: &[Extent],
    blob: usize,
    sight: &Sight<'_>,
    samples: &mut Vec<Sample>,
) -> f32 {
    let (area, bounds) = (sight.blobs.get(blob).area, sight.blobs.get(blob).bounds);
    let step = (area / (SAMPLES_PER_OBJECT * members.len())).isqrt() + 1;
    let rows = sight.blobs.runs(blob).filter(|(y, _)| (y - bounds.y) % step == step / 2);
    let pixels = rows.flat_map(|(y, columns)| {
        (columns.start.next_multiple_of(step)..columns.end).step_by(step).map(move |x| (x, y))
    });
    samples.clear();
    samples.extend(pixels.take(MAX_SAMPLES).map(|(x, y)| {
        let at = [x as f32 + 0.5, y as f32 + 0.5];
        let mut affinity = [1.0; MAX_CLUSTERS];
        if let Some(pixel) = sight.picture.map(|picture| picture.pixel(x, y)) {
            for ((affinity, member), place) in affinity.iter_mut().zip(members).zip(places) {
                let down = ((at[Y] - place.low(Y)) / place.size[Y]).clamp(0.0, 1.0);
                // The root tempers a model that was learnt from few pixels.
                *affinity = libm::sqrtf(member.colours.density(Tint::new(pixel, down)));
            }
        }
        Sample { at, probability: sight.probability(x, y), affinity }
    }));
    (step * step) as f32
}
