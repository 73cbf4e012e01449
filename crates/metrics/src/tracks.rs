//! Scoring tracks by CLEAR MOT (Bernardin and Stiefelhagen, 2008) and IDF1 (Ristani et al., 2016),
//! with the rules of MOTChallenge's TrackEval.
//!
//! ```
//! use stillwatch_metrics::{Bounds, tracks::{Sighting, score}};
//!
//! let seen = |frame, id| Sighting { frame, id, bounds: Bounds([0.0, 0.0, 10.0, 30.0]) };
//! let score = score(&[seen(1, 7), seen(2, 8)], &[seen(1, 1), seen(2, 1)])?;
//! assert_eq!((score.switches, score.mota(), score.idf1()), (1, Some(0.5), Some(0.5)));
//! # Ok::<(), stillwatch_metrics::tracks::Error>(())
//! ```

use crate::Bounds;
use crate::matching::{Edge, heaviest_matching};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// The least overlap at which two boxes may be the same object.
const MIN_IOU: f64 = 0.5 - f64::EPSILON;
/// The gain for keeping an earlier pairing, which outweighs any better overlap.
const CONTINUITY: f64 = 1000.0;
/// The most pairs of a true and a reported box that may overlap in one frame.
pub const MAX_OVERLAPS: usize = 1_000_000;

/// Why tracks cannot be scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One object is in two places.
    #[error("id {id} appears twice in frame {frame} of the {side}")]
    RepeatedId {
        /// `truth` or `result`.
        side: &'static str,
        /// The frame's number.
        frame: u64,
        /// The object's identity.
        id: i64,
    },
    /// The frame of this number is past [`MAX_OVERLAPS`].
    #[error("more than {MAX_OVERLAPS} pairs of boxes overlap in frame {0}")]
    TooManyOverlaps(u64),
}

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
pub fn score(reported: &[Sighting], truth: &[Sighting]) -> Result<Score, Error> {
    let (mut last_track, mut last_frame) = (BTreeMap::new(), BTreeMap::new());
    let mut shared_frames = BTreeMap::new();
    let (mut matched, mut switches) = (0, 0);
    for [objects, tracks] in by_frame(reported, truth)? {
        let ids = |edge: &Edge| (objects[edge.row].id, tracks[edge.column].id);
        let mut edges = overlaps(&objects, &tracks)?;
        for edge in &mut edges {
            let (object, track) = ids(edge);
            *shared_frames.entry((object, track)).or_insert(0.0) += 1.0;
            if last_frame.get(&object) == Some(&track) {
                edge.weight += CONTINUITY;
            }
        }
        last_frame = heaviest_matching(&edges).iter().map(ids).collect();
        for (&object, &track) in &last_frame {
            matched += 1;
            let last = last_track.insert(object, track);
            switches += usize::from(last.is_some_and(|last| last != track));
        }
    }

    let mut places = [BTreeMap::new(), BTreeMap::new()];
    let mut place = |side: usize, id: i64| {
        let next = places[side].len();
        *places[side].entry(id).or_insert(next)
    };
    let edges = Vec::from_iter(shared_frames.into_iter().map(|((object, track), weight)| Edge {
        row: place(0, object),
        column: place(1, track),
        weight,
    }));
    let identified = heaviest_matching(&edges).iter().map(|edge| edge.weight as usize).sum();
    let (missed, spurious) = (truth.len() - matched, reported.len() - matched);
    Ok(Score { matched, missed, spurious, switches, identified })
}

/// `reported`, less the boxes that lie on a distractor, such as a reflection or a seated person.
/// `annotated` is every row of the truth, whether it is scored or not.
pub fn without_distractors(
    reported: &[Sighting],
    annotated: &[Sighting],
    is_distractor: impl Fn(&Sighting) -> bool,
) -> Result<Vec<Sighting>, Error> {
    let mut kept = BTreeMap::from_iter(reported.iter().map(|&it| ((it.frame, it.id), it)));
    for [objects, tracks] in by_frame(reported, annotated)? {
        for Edge { row, column, .. } in heaviest_matching(&overlaps(&objects, &tracks)?) {
            if is_distractor(&objects[row]) {
                kept.remove(&(tracks[column].frame, tracks[column].id));
            }
        }
    }
    Ok(kept.into_values().collect())
}

/// The true and the reported boxes of each frame that has both, from left to right.
fn by_frame(
    reported: &[Sighting],
    truth: &[Sighting],
) -> Result<impl Iterator<Item = [Vec<Sighting>; 2]>, Error> {
    let mut frames: BTreeMap<u64, [Vec<Sighting>; 2]> = BTreeMap::new();
    for (side, sightings) in [truth, reported].into_iter().enumerate() {
        sightings.iter().for_each(|&it| frames.entry(it.frame).or_default()[side].push(it));
    }
    for (boxes, side) in frames.values_mut().flat_map(|it| it.iter_mut().zip(["truth", "result"])) {
        boxes.sort_by_key(|it| it.id);
        if let Some(&[Sighting { frame, id, .. }, _]) =
            boxes.windows(2).find(|pair| pair[0].id == pair[1].id)
        {
            return Err(Error::RepeatedId { side, frame, id });
        }
        boxes.sort_by(|a, b| a.bounds.0[0].total_cmp(&b.bounds.0[0]));
    }
    Ok(frames.into_values().filter(|sides| sides.iter().all(|boxes| !boxes.is_empty())))
}

/// The pairs of one frame that may be the same object, weighted by their overlap.
fn overlaps(objects: &[Sighting], tracks: &[Sighting]) -> Result<Vec<Edge>, Error> {
    let mut edges = Vec::new();
    for (row, object) in objects.iter().enumerate() {
        // A box that starts more than a width away cannot overlap by half.
        let Bounds([left, _, width, _]) = object.bounds;
        let first = tracks.partition_point(|track| track.bounds.0[0] < left - 1.01 * width);
        let near = (first..).zip(&tracks[first..]);
        let pairs = near
            .take_while(|(_, track)| track.bounds.0[0] < left + width)
            .map(|(column, track)| Edge { row, column, weight: object.bounds.iou(track.bounds) });
        edges.extend(pairs.filter(|edge| edge.weight >= MIN_IOU));
        if edges.len() > MAX_OVERLAPS {
            return Err(Error::TooManyOverlaps(object.frame));
        }
    }
    Ok(edges)
}
