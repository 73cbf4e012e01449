//! Scoring tracks by CLEAR MOT (Bernardin and Stiefelhagen, 2008) and IDF1 (Ristani et al., 2016).
//!
//! ```
//! use stillwatch_metrics::{Bounds, tracks::{Sighting, score}};
//!
//! let seen = |frame, id| Sighting { frame, id, bounds: Bounds([0.0, 0.0, 10.0, 30.0]) };
//! let score = score(&[seen(1, 7), seen(2, 8)], &[seen(1, 1), seen(2, 1)])?;
//! assert_eq!((score.switches, score.mota(), score.idf1()), (1, Some(0.5), Some(0.5)));
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```

use crate::Bounds;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_region::assignment::Optimal;

/// The least overlap at which two boxes may be the same object.
const MIN_IOU: f64 = 0.5;
/// The gain for keeping an earlier pairing, which outweighs any better overlap.
const CONTINUITY: f64 = 1000.0;

/// One object in one frame: a row of a MOTChallenge file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// The frame's number.
    pub frame: u64,
    /// The object's identity.
    pub id: i64,
    /// Where it is.
    pub bounds: Bounds,
}

/// How a tracker's boxes and identities compare with the truth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Score {
    /// True boxes that were paired with a reported one.
    pub matched: usize,
    /// True boxes that were not.
    pub missed: usize,
    /// Reported boxes that were not paired.
    pub spurious: usize,
    /// Times that an object was paired with another track than the time before.
    pub switches: usize,
    /// Boxes that match when each object has one track for the whole video.
    pub identified: usize,
}

impl Score {
    /// Multiple object tracking accuracy: 1 less the errors for each true box.
    pub fn mota(&self) -> Option<f64> {
        let (errors, wanted) =
            (self.missed + self.spurious + self.switches, self.matched + self.missed);
        (wanted > 0).then(|| 1.0 - errors as f64 / wanted as f64)
    }

    /// The share of all boxes, true and reported, that are rightly identified.
    pub fn idf1(&self) -> Option<f64> {
        let boxes = 2 * self.matched + self.missed + self.spurious;
        (boxes > 0).then(|| 2.0 * self.identified as f64 / boxes as f64)
    }
}

/// Scores `reported` against `truth`. Both may be in any order.
pub fn score(reported: &[Sighting], truth: &[Sighting]) -> Result<Score, OutOfMemory> {
    let mut frames: BTreeMap<u64, [Vec<&Sighting>; 2]> = BTreeMap::new();
    for (side, sightings) in [truth, reported].into_iter().enumerate() {
        sightings.iter().for_each(|it| frames.entry(it.frame).or_default()[side].push(it));
    }
    let (mut last_track, mut overlaps) = (BTreeMap::new(), BTreeMap::new());
    let (mut matched, mut switches) = (0, 0);
    for [objects, tracks] in frames.values() {
        let overlap = |object: &Sighting, track: &Sighting| {
            Some(object.bounds.iou(track.bounds)).filter(|&iou| iou >= MIN_IOU)
        };
        for object in objects {
            for track in tracks.iter().filter(|track| overlap(object, track).is_some()) {
                *overlaps.entry((object.id, track.id)).or_insert(0) += 1;
            }
        }
        let gain = |object: &Sighting, track: &Sighting| {
            let continues = last_track.get(&object.id) == Some(&track.id);
            Some(overlap(object, track)? + if continues { CONTINUITY } else { 0.0 })
        };
        for (object, track) in best_pairs(objects, tracks, gain)? {
            matched += 1;
            let last = last_track.insert(object.id, track.id);
            switches += usize::from(last.is_some_and(|last| last != track.id));
        }
    }

    let (objects, tracks): (BTreeSet<i64>, BTreeSet<i64>) = overlaps.keys().copied().unzip();
    let [objects, tracks] = [objects, tracks].map(Vec::from_iter);
    let gain = |object, track| overlaps.get(&(object, track)).map(|&frames: &usize| frames as f64);
    let identified = best_pairs(&objects, &tracks, gain)?.iter().map(|pair| overlaps[pair]).sum();
    let (missed, spurious) = (truth.len() - matched, reported.len() - matched);
    Ok(Score { matched, missed, spurious, switches, identified })
}

/// The pairs with the greatest total gain.
fn best_pairs<T: Copy>(
    rows: &[T],
    columns: &[T],
    gain: impl Fn(T, T) -> Option<f64>,
) -> Result<Vec<(T, T)>, OutOfMemory> {
    let mut solver = Optimal::new(&mut Memory::default(), rows.len(), columns.len())?;
    // Forbidding a pair would make the solver put the number of pairs before their gain.
    let cost =
        |row: usize, column: usize| Some(-gain(rows[row], columns[column]).unwrap_or(0.0) as f32);
    let pairs = solver.assign(rows.len(), columns.len(), cost).pairs();
    let pairs = pairs.map(|(row, column)| (rows[row], columns[column]));
    Ok(pairs.filter(|&(row, column)| gain(row, column).is_some()).collect())
}
