//! When a target earns an id, and when it ends.

use super::measurement::GOOD_FIT;
use super::recognition::LEAST_FOREGROUND;
use super::target::Target;
use super::{Step, TrackState, Tracker};
use crate::extent::{Extent, X, Y};

/// A blob or an outline is confirmed after this many frames, these seconds, and this share of its length.
const CONFIRMING_SIGHTINGS: u32 = 3;
const CONFIRMING_TIME: f32 = 0.13;
const BLOB_TRAVEL: f32 = 0.15;
const OUTLINE_TRAVEL: f32 = 0.054;
/// A detector's box is confirmed at once with this score, unless it shares this much with a track.
/// Otherwise it must be found for these seconds.
const SURE_SCORE: f32 = 0.9;
const CROWDED: f32 = 0.44;
const DOUBTFUL_TIME: f32 = 0.17;
/// A box is a second one on a known object if less than this share of its foreground is its own.
const OWN_SHARE: f32 = 0.3;
/// A newly recognised target takes over from an unproven blob that shares this much with it.
const SUCCEEDING_SHARE: f32 = 0.7;

/// Two tracks are one when they overlap this much, at speeds this close, for these seconds.
const DUPLICATE_OVERLAP: f32 = 0.33;
const DUPLICATE_SPEED: f32 = 0.53;
const DUPLICATE_TIME: f32 = 0.8;
/// Seconds for which a box keeps its target, whatever the mask shows.
const DETECTOR_GRACE: f32 = 0.5;
const OUTLINE_GRACE: f32 = 0.18;
/// Seconds of misses that end a target for which the mask does not vouch.
const DETECTOR_PATIENCE: f32 = 1.7;
const OUTLINE_PATIENCE: f32 = 1.7;
/// Seconds without foreground after which a detector's boxes are on scenery, such as a poster.
const SCENERY_TIME: f32 = 5.0;
/// Seconds for which a target may find no room in its group.
const REDUNDANT_TIME: f32 = 1.5;
/// A hidden track has left once less than this share of its box is in the frame.
const IN_FRAME: f32 = 0.8;
/// A track below this share of the least area has gone into the distance, once it is not plain to see.
const FADED_SHARE: f32 = 0.75;

impl Tracker {
    /// Gives ids to the targets whose boxes have proved them.
    pub(super) fn confirm_recognised(&mut self, step: &Step<'_>) {
        let mut index = 0;
        while let Some(target) = self.targets.get(index) {
            if !target.is_confirmed() && target.is_recognised() && self.has_earned_id(target, step)
            {
                let parent = self.targets.iter().position(|it| {
                    it.is_confirmed()
                        && !it.is_anchored()
                        && !it.is_proven()
                        && it.extent().containment(&target.extent()) > SUCCEEDING_SHARE
                });
                if let Some(parent) = parent {
                    let Target { id, since, .. } = self.targets[parent];
                    self.targets[parent] = Target { id, since, ..*target };
                    self.targets.remove(index);
                    continue;
                }
                self.targets[index].id = self.take_id();
            }
            index += 1;
        }
    }

    fn has_earned_id(&self, target: &Target, step: &Step<'_>) -> bool {
        let (extent, Target { detector, outline, .. }) = (target.extent(), target);
        let known = self
            .targets
            .iter()
            .filter(|it| it.is_confirmed() && (it.is_anchored() || it.is_proven()));
        let known = known.map(Target::extent);
        let is_sure = target.votes >= SURE_SCORE
            && known.clone().all(|it| it.containment(&extent) <= CROWDED);
        let by_detector = detector.hits > 1 && detector.hit_for >= DOUBTFUL_TIME;
        let by_outline = outline.hits >= CONFIRMING_SIGHTINGS
            && outline.hit_for >= CONFIRMING_TIME
            && target.travel >= OUTLINE_TRAVEL
            && !detector.is_missing(0.0);
        (is_sure || by_detector || by_outline)
            && step.sight.unexplained(extent, known) >= OWN_SHARE * step.sight.foreground_in(extent)
    }

    /// Ends the targets that are gone, and gives ids to the blobs that have proved themselves.
    pub(super) fn review(&mut self, step: &Step<'_>) {
        for index in 0..self.targets.len() {
            let target = &self.targets[index];
            let is_duplicate = self.targets.iter().any(|older| duplicates(target, older));
            let is_bare = target.label.is_some()
                && step.sight.foreground_in(target.extent()) < LEAST_FOREGROUND / 2.0;
            let target = &mut self.targets[index];
            let change = if is_duplicate { step.seconds } else { -step.seconds };
            target.duplicate_for = (target.duplicate_for + change).max(0.0);
            target.bare_for = if is_bare { target.bare_for + step.seconds } else { 0.0 };
        }
        let frame = Extent::from(self.size.rect());
        self.targets.retain(|target| goes_on(target, frame, step));
        for index in 0..self.targets.len() {
            let Target { id, sightings, seen_for, travel, .. } = self.targets[index];
            if id == 0
                && sightings >= CONFIRMING_SIGHTINGS
                && seen_for >= CONFIRMING_TIME
                && travel >= BLOB_TRAVEL
                && self.targets[index].state == TrackState::Visible
            {
                self.targets[index].id = self.take_id();
            }
        }
    }
}

fn duplicates(target: &Target, older: &Target) -> bool {
    let extent = target.extent();
    let in_step = |axis: usize| {
        (older.axes[axis].velocity - target.axes[axis].velocity).abs()
            < DUPLICATE_SPEED * extent.length()
    };
    target.is_confirmed()
        && older.is_confirmed()
        && target.is_recognised()
        && older.seen_for > target.seen_for
        && older.extent().iou(&extent) > DUPLICATE_OVERLAP
        && in_step(X)
        && in_step(Y)
}

fn goes_on(target: &Target, frame: Extent, step: &Step<'_>) -> bool {
    // A track gets no more benefit of the doubt than its past has earned.
    let earned = |seconds: f32| seconds.min(target.seen_for);
    let Target { detector, outline, state, .. } = *target;
    if target.duplicate_for > earned(DUPLICATE_TIME) || target.bare_for > SCENERY_TIME {
        return false;
    }
    let in_frame = target.extent().share_in(&frame);
    if in_frame > 0.5 && (detector.hit_within(DETECTOR_GRACE) || outline.hit_within(OUTLINE_GRACE))
    {
        return true;
    }
    let undetected = !target.is_clean() && detector.is_missing(earned(DETECTOR_PATIENCE));
    let fragment = state == TrackState::Merged
        && !target.is_proven()
        && target.label.is_none()
        && outline.is_missing(OUTLINE_PATIENCE);
    let refuted =
        (undetected || fragment) && target.fit <= GOOD_FIT && state != TrackState::Resting;
    let faded = target.area() < step.options.min_area as f32 * FADED_SHARE
        && !target.is_recognised()
        && state != TrackState::Visible;
    let memory = step.options.memory.as_secs_f32().min(2.0 * target.seen_for);
    target.lost_for <= if target.is_confirmed() && in_frame >= IN_FRAME { memory } else { 0.0 }
        && target.redundant_for <= earned(REDUNDANT_TIME)
        && !refuted
        && !faded
}
