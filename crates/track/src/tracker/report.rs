//! Which targets the evidence supports, and what it says that they are.

use super::measurement::GOOD_FIT;
use super::recognition::GREATEST_ODDNESS;
use super::target::{PROVING_TRAVEL, Target};
use super::{Kind, Track, TrackState, Tracker, figures};
use crate::extent::{Extent, X, Y};
use crate::{Build, Label};
use stillwatch_frame::Point;

/// Seconds for which a hidden track is still reported.
const SHOWN_HIDDEN: f32 = 0.5;
/// Seconds of a detector's misses after which a target is withheld, unless the mask vouches for it:
/// one that has a name and has proved itself, and any other.
const PROVEN_MISSES: f32 = 1.7;
const MISSES: f32 = 0.087;
/// Seconds for which an outline supports a target in a blob of its own size, and any other.
const OWN_SUPPORT: f32 = 2.5;
const SHARED_SUPPORT: f32 = 0.27;
/// Seconds of outlines that make a person.
const PERSON_TIME: f32 = 0.1;
/// What is smaller than this share of a person's box at its row is a bird or litter.
const TINY_SHARE: f32 = 0.15;
/// A person at the frame's edge whose box is narrower than this, for its height, is mostly outside.
const SLIVER_ASPECT: f32 = 0.3;
/// A vehicle is this wide for its height, fills this much of its box, and has this many times a
/// person's box. Heads show on it for less than this share of the time.
const VEHICLE_ASPECT: f32 = 0.85;
const VEHICLE_FILL: f32 = 0.55;
const VEHICLE_BULK: f32 = 1.0;
const VEHICLE_HEADS: f32 = 0.2;
/// Cleaning a mask rounds off hands and corners, so boxes from it are reported this much larger.
const PERSON_MARGIN: [f32; 2] = [1.1, 1.0];
const RIGID_MARGIN: [f32; 2] = [1.05, 1.05];

impl Tracker {
    /// The tracks that are in view, or were a moment ago, and that the evidence supports.
    pub fn tracks(&self) -> impl Iterator<Item = Track> + '_ {
        let supported = self.targets.iter().filter(|target| self.is_supported(target));
        supported.map(|target| self.report(target)).filter(|track| track.bounds.area() > 0)
    }

    fn is_supported(&self, target: &Target) -> bool {
        let (extent, Target { detector, outline, .. }) = (target.extent(), target);
        let at_edge = extent.touches_border(self.size);
        let is_sliver = at_edge && Extent::from(extent.within(self.size)).aspect() < SLIVER_ASPECT;
        let in_view = target.lost_for <= if at_edge { 0.0 } else { SHOWN_HIDDEN }
            || detector.hit_within(SHOWN_HIDDEN) && detector.missed_for == 0.0;
        if !target.is_confirmed() || is_sliver || !in_view {
            return false;
        }
        let fits = target.state == TrackState::Visible && target.fit > GOOD_FIT
            || target.state == TrackState::Resting;
        if target.label.is_some() {
            let misses = if target.is_proven() && !at_edge { PROVEN_MISSES } else { MISSES };
            return fits || target.is_clean() || !detector.is_missing(misses);
        }
        let support = if fits { OWN_SUPPORT } else { SHARED_SUPPORT };
        let has_head = outline.hit_within(support) && outline.hit_for >= PERSON_TIME;
        // A detector may not know such things, so its misses do not count against plain motion.
        let is_plain = fits && target.solo_travel > 2.0 * PROVING_TRAVEL;
        (target.is_proven() || has_head)
            && (is_plain || !detector.is_missing(MISSES))
            && self.bulk(target).is_none_or(|bulk| bulk >= TINY_SHARE)
    }

    fn person_at(&self, target: &Target) -> Option<Build> {
        self.perspective.at(target.extent().centre[Y])
    }

    /// The area of its box, in those of people at its row.
    fn bulk(&self, target: &Target) -> Option<f32> {
        self.person_at(target).map(|usual| target.extent().area() / (usual.width * usual.height))
    }

    fn label_by_shape(&self, target: &Target) -> Option<Label> {
        let (usual, height) = (self.person_at(target), target.size[Y]);
        if target.is_upright() {
            let needs_no_head = usual.is_some() || height < figures::LEAST_HEIGHT;
            let is_person =
                target.outline.hit_for >= PERSON_TIME || target.is_proven() && needs_no_head;
            let has_height = usual.is_none_or(|usual| usual.oddness(height) <= GREATEST_ODDNESS);
            return (is_person && has_height).then_some(Label::PERSON);
        }
        let is_vehicle = target.is_proven()
            && target.aspect >= VEHICLE_ASPECT
            && target.fill >= VEHICLE_FILL
            && target.outline.hit_for <= VEHICLE_HEADS * target.seen_for
            && self.bulk(target).is_none_or(|bulk| bulk >= VEHICLE_BULK);
        is_vehicle.then_some(Label::VEHICLE)
    }

    pub(super) fn report(&self, target: &Target) -> Track {
        let label = target.label.or_else(|| self.label_by_shape(target));
        let margin = if target.is_upright() { PERSON_MARGIN } else { RIGID_MARGIN };
        let margin = if target.follows_boxes() { [1.0; 2] } else { margin };
        let size = [X, Y].map(|axis| target.size[axis] * margin[axis]);
        Track {
            id: target.id,
            bounds: Extent { size, ..target.extent() }.within(self.size),
            velocity: Point { x: target.axes[X].velocity, y: target.axes[Y].velocity },
            kind: label.map_or(Kind::Unknown, Kind::of),
            label,
            state: target.state,
            since: target.since,
        }
    }
}
