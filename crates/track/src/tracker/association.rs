//! Which blobs belong to which objects. Costs are roughly negative log-likelihoods.

use super::sight::{MAX_TINTS, Sight};
use super::target::Target;
use super::{MAX_TRACKS, TrackState};
use crate::extent::{Extent, X, Y};
use crate::{Blob, MAX_BLOBS, Tint};
use alloc::boxed::Box;
use core::array;
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_region::assignment::Optimal;

/// The cost of having no blob.
const MISS: f32 = 7.0;
/// The further cost of sharing a blob, while one of the object's own size goes unexplained.
const SHARING: f32 = 3.0;
/// The share of its box that an object must have in a blob to share it.
const SHARED_SHARE: f32 = 0.4;
/// How much a tentative track's claim counts beside a confirmed one's.
const TENTATIVE_WEIGHT: f32 = 0.2;
/// The least and the most variance of a predicted position, in areas of the box.
const VARIANCE: [f32; 2] = [0.04, 0.54];
/// The cost of a blob that is smaller, or larger, by a factor of e.
const SMALLER: f32 = 0.75;
const LARGER: f32 = 0.3;
/// The cost of each second for which an object has been out of sight.
const ABSENCE: f32 = 1.0;
const COLOUR_WEIGHT: f32 = 2.0;
/// A loose blob is a piece of an object when this share of it lies in the box, enlarged by this.
const PIECE_SHARE: f32 = 0.55;
const PIECE_REACH: f32 = 1.2;

#[derive(Debug)]
pub struct Association {
    /// For each target, its blob. Several may have the same.
    blob_of: [Option<usize>; MAX_TRACKS],
    /// For each blob that no target has, the target that it is a loose piece of.
    pub piece_of: [Option<usize>; MAX_BLOBS],
    /// For each target and blob or box, how much the pair would lower the total cost.
    pub gains: Box<[[f32; MAX_BLOBS]]>,
    optimal: Optimal,
}

impl Association {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self {
            blob_of: [None; MAX_TRACKS],
            piece_of: [None; MAX_BLOBS],
            gains: memory.filled(MAX_TRACKS, [0.0; MAX_BLOBS])?,
            optimal: Optimal::new(memory, MAX_TRACKS, MAX_BLOBS)?,
        })
    }

    /// The targets that have `blob`.
    pub fn holders(&self, blob: usize) -> impl Iterator<Item = usize> + '_ {
        (0..MAX_TRACKS).filter(move |&target| self.blob_of[target] == Some(blob))
    }

    /// Gives each blob to one target at most. With `sharing`, the others may then join one.
    pub fn update(&mut self, targets: &[Target], sight: &Sight<'_>, sharing: bool) {
        let (blobs, gains) = (sight.blobs.iter().len(), &mut self.gains);
        self.blob_of.fill(None);
        for ((target, gains), shared) in targets.iter().zip(&mut *gains).zip(&mut self.blob_of) {
            *shared = weigh(target, sight, sharing, &mut gains[..blobs]);
        }
        let own = self.assign(targets.len(), blobs);
        self.blob_of = array::from_fn(|target| own[target].or(self.blob_of[target]));
        // A tentative track gives way to a confirmed one that can explain its blob.
        for (index, _) in targets.iter().enumerate().filter(|(_, target)| !target.is_confirmed()) {
            self.blob_of[index] = self.blob_of[index].filter(|&blob| {
                let whole = self.whole_of(targets, sight, blob);
                self.holders(blob).count() == 1
                    && whole.is_none_or(|whole| !targets[whole].is_confirmed())
            });
        }
        self.piece_of = array::from_fn(|blob| {
            let loose = blob < blobs && self.holders(blob).next().is_none();
            loose.then(|| self.whole_of(targets, sight, blob)).flatten()
        });
    }

    /// For each target, its column in the one-to-one pairing that has the greatest sum of `gains`.
    pub fn assign(&mut self, targets: usize, columns: usize) -> [Option<usize>; MAX_TRACKS] {
        let gains = &self.gains;
        // Every pair is allowed, so that it is not the number of pairs that is maximised.
        let matching = self.optimal.assign(targets, columns, |row, at| Some(-gains[row][at]));
        array::from_fn(|target| matching.column_of(target).filter(|&at| gains[target][at] > 0.0))
    }

    /// The target that `blob` is most likely a piece of, beside the blob that it has or rests on.
    fn whole_of(&self, targets: &[Target], sight: &Sight<'_>, blob: usize) -> Option<usize> {
        let piece = Extent::from(sight.blobs.get(blob).bounds);
        let shares = targets.iter().enumerate().filter_map(|(index, target)| {
            let mut place = target.extent();
            if target.state != TrackState::Resting {
                let own = sight.blobs.get(self.blob_of[index].filter(|&own| own != blob)?);
                place = place.nested_with(&own.bounds.into());
            }
            Some((piece.share_in(&place.scaled(PIECE_REACH)), index))
        });
        let inside = shares.filter(|&(share, _)| share > PIECE_SHARE);
        inside.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }
}

/// Fills in what `target` gains from having each blob to itself. Returns the one it would else share.
fn weigh(target: &Target, sight: &Sight<'_>, sharing: bool, gains: &mut [f32]) -> Option<usize> {
    let (mut shared, mut least) = (None, MISS);
    for (index, (blob, slot)) in sight.blobs.iter().zip(&mut *gains).enumerate() {
        *slot = cost(target, blob, sight);
        let inside = || target.extent().share_in(&blob.bounds.into()) > SHARED_SHARE;
        if sharing && target.is_confirmed() && *slot < least && inside() {
            (shared, least) = (Some(index), *slot);
        }
    }
    let weight = if target.is_confirmed() { 1.0 } else { TENTATIVE_WEIGHT };
    for (blob, slot) in sight.blobs.iter().zip(gains) {
        let unexplained = (blob.area as f32 / target.area()).min(1.0);
        let otherwise = (least + SHARING * unexplained).min(MISS);
        *slot = (weight * (otherwise - *slot)).max(0.0);
    }
    shared
}

/// The cost of `target` being in `blob`, which may hold only a part of it, or others as well.
fn cost(target: &Target, blob: &Blob, sight: &Sight<'_>) -> f32 {
    let expected = target.extent();
    let placed = expected.nested_with(&blob.bounds.into());
    let mut cost = ABSENCE * target.lost_for.min(MISS / 2.0);
    for axis in [X, Y] {
        let offset = placed.centre[axis] - expected.centre[axis];
        let variance =
            (target.axes[axis].variance() / expected.area() + VARIANCE[0]).min(VARIANCE[1]);
        cost += 0.5 * offset * offset / (variance * expected.area());
    }
    if cost >= MISS || target.state == TrackState::Resting {
        return MISS;
    }
    let growth = libm::logf(blob.area as f32 / target.area());
    // With no recent place to go by, size counts for more.
    cost += (-SMALLER * growth).max(LARGER * growth) * (1.0 + target.lost_for.min(1.0));
    if target.is_confirmed() && cost < MISS {
        let mut tints = [Tint::default(); MAX_TINTS];
        cost += COLOUR_WEIGHT * target.colours.mismatch(sight.tints(placed, &mut tints));
    }
    cost
}
