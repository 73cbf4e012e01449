//! Correcting a target by a blob, by its place in a group, or by a recognised box.
//!
//! Where the mask is clean it is the best guide, and boxes only nudge the target. Among ghosts and
//! strangers the boxes lead, and the mask carries the target from one to the next.

use super::TrackState;
use super::evidence::Source;
use super::recognition::{Candidate, USUAL_FILL};
use super::target::{FIRST_ERROR, GROWTH_TIME, Target};
use crate::extent::{Extent, Region, X, Y};
use crate::{Build, ColourModel, Kalman};
use stillwatch_frame::Size;

/// The error in the middle of a blob that has the expected size, of one that has not, and of one
/// that has not while boxes lead.
const BLOB_ERROR: f32 = 0.05;
const MISFIT_ERROR: f32 = 0.14;
const CLUTTERED_ERROR: f32 = 0.68;
/// The share by which a side is off when only the blob's edges can be trusted. Limbs swing sideways.
const MISFIT: [f32; 2] = [0.8, 0.3];
/// The error of a place in a group, for an object that shows in full.
const GROUP_ERROR: [f32; 2] = [0.08, 0.12];
/// The shares of stray pixels in a group, and of an object that is hidden, that double that error.
const STRAY_DOUBT: f32 = 0.064;
const OCCLUSION_DOUBT: f32 = 0.52;
/// The error of a recognised box from side to side. It is twice this from top to bottom.
const BOX_ERROR: f32 = 0.05;
/// The factor on that where the mask is clean, and the oddness of height that doubles it.
const CLEAN_DOUBT: f32 = 2.3;
const ODDNESS_DOUBT: f32 = 0.42;
/// Errors in masks, and in boxes, that come closer together than these seconds are much the same.
const MASK_CORRELATION: f32 = 0.1;
const BOX_CORRELATION: f32 = 0.2;
/// The standard deviation of the velocity of a target that starts from a box.
const BOX_SPEED: f32 = 0.9;
/// A first box that overlaps its target by less replaces it.
const REPLACING_OVERLAP: f32 = 0.54;
/// The most votes for a label, so that a wrong one can be outvoted.
const MOST_VOTES: f32 = 3.0;

/// The time in which a size follows its blob: a person's, whose limbs swing; a rigid object's; one
/// at the frame's edge; one in a group; and one that boxes lead.
const PERSON_SIZE_TIME: f32 = 0.3;
const RIGID_SIZE_TIME: f32 = 0.12;
const ENTERING_TIME: f32 = 0.05;
const GROUP_SIZE_TIME: f32 = 0.93;
const CLUTTERED_SIZE_TIME: f32 = 0.57;
/// The time in which it follows a detector's boxes, and outlines.
const DETECTOR_SIZE_TIME: f32 = 0.42;
const OUTLINE_SIZE_TIME: f32 = 0.73;
/// How many times slower a person's box goes to a size that is off the usual by all of it.
const INERTIA: f32 = 28.0;
/// The same for any box that shrinks to a blob of the wrong size.
const SHRINKING_INERTIA: f32 = 3.0;
const TOP_GROWTH: f32 = 1.5;
/// The memories of the running means of shape, fit and clutter.
const SHAPE_TIME: f32 = 2.0;
const FIT_TIME: f32 = 0.22;
const CLUTTER_TIME: f32 = 1.0;
/// A blob that overlaps its target by this much has kept its shape. Below the next, it is cluttered.
const STEADY_FIT: f32 = 0.7;
pub const GOOD_FIT: f32 = 0.55;

/// The share of the way that a running mean with this memory goes in one step.
fn rate(seconds: f32, memory: f32) -> f32 {
    seconds / (memory + seconds).max(f32::MIN_POSITIVE)
}

/// The factor on the error of measurements that are `seconds` apart, so that a higher frame rate
/// does not make them count for more.
fn redundancy(seconds: f32, correlation: f32) -> f32 {
    libm::sqrtf(correlation / seconds.max(correlation / 10.0).min(correlation))
}

/// 1, and the square of `value` in units of that which doubles it.
fn doubt(value: f32, doubling: f32) -> f32 {
    1.0 + value * value / (doubling * doubling)
}

impl Target {
    /// Takes in the blobs that are this object's alone. `usual` is a person's build at their row.
    pub fn observe(&mut self, seen: Region, usual: Option<Build>, frame: Size, seconds: f32) {
        let whole = !seen.extent.touches_border(frame);
        let fit = self.extent().nested_with(&seen.extent).iou(&seen.extent);
        self.fit += rate(seconds, FIT_TIME) * (fit - self.fit);
        self.clutter += rate(seconds, CLUTTER_TIME) * ((GOOD_FIT - fit).max(0.0) - self.clutter);
        if self.follows_boxes() && (whole || self.label.is_some()) {
            self.carry_by(seen.extent, seconds);
        } else {
            self.measure(seen, usual.filter(|_| self.is_upright()), whole, seconds);
        }
        if fit > STEADY_FIT {
            let step = seconds / self.extent().length();
            self.solo_path =
                [X, Y].map(|axis| self.solo_path[axis] + self.axes[axis].velocity * step);
            self.solo_travel =
                self.solo_travel.max(libm::hypotf(self.solo_path[X], self.solo_path[Y]));
        }
        self.seen_for += seconds;
        (self.redundant_for, self.state) = (0.0, TrackState::Visible);
    }

    /// How far each side of a blob is from the target's, from 0 to 1, and where that puts the centre.
    /// A blob of the wrong size is partly hidden, or partly something else.
    fn misfit(&self, seen: Extent) -> ([f32; 2], [f32; 2]) {
        let nested = self.extent().nested_with(&seen);
        let misfit = [X, Y]
            .map(|axis| ((seen.size[axis] / self.size[axis] - 1.0).abs() / MISFIT[axis]).min(1.0));
        let centre = |axis: usize| {
            seen.centre[axis] + misfit[axis] * (nested.centre[axis] - seen.centre[axis])
        };
        (misfit, [X, Y].map(centre))
    }

    fn carry_by(&mut self, seen: Extent, seconds: f32) {
        let (misfit, centre) = self.misfit(seen);
        for axis in [X, Y] {
            let rate = (1.0 - misfit[axis]) * rate(seconds, CLUTTERED_SIZE_TIME);
            self.size[axis] += rate * (seen.size[axis] - self.size[axis]);
        }
        let error = |misfit: f32| BLOB_ERROR + misfit * (CLUTTERED_ERROR - BLOB_ERROR);
        self.correct_by_mask(
            centre,
            misfit.map(|it| error(it) * redundancy(seconds, MASK_CORRELATION)),
        );
    }

    fn measure(&mut self, seen: Region, person: Option<Build>, whole: bool, seconds: f32) {
        let Region { extent: seen, area } = seen;
        let (before, rigid, settled) =
            (self.size, !self.is_upright(), whole && self.is_confirmed());
        let early = 1.0 / (self.sightings as f32 + 1.0);
        let (misfit, centre) = if settled { self.misfit(seen) } else { ([0.0; 2], seen.centre) };
        for axis in [X, Y] {
            let (side, seen_side) = (self.size[axis], seen.size[axis]);
            let inertia = match person.map(|usual| [usual.width, usual.height][axis]) {
                Some(usual) => INERTIA * ((seen_side - usual).abs() - (side - usual).abs()) / usual,
                None if seen_side < side => SHRINKING_INERTIA * misfit[axis],
                None => 0.0,
            };
            let memory = if rigid { RIGID_SIZE_TIME } else { PERSON_SIZE_TIME };
            let memory = if settled { memory * (1.0 + inertia.max(0.0)) } else { ENTERING_TIME };
            self.size[axis] += rate(seconds, memory).max(early) * (seen_side - side);
        }
        self.correct_by_mask(
            centre,
            misfit.map(|it| BLOB_ERROR + it * (MISFIT_ERROR - BLOB_ERROR)),
        );
        // A change along one side only is an occlusion or a turn, and not a change of distance.
        let [wider, taller] = [X, Y].map(|axis| libm::logf(self.size[axis] / before[axis]));
        let both = wider.min(taller).max(0.0) + wider.max(taller).min(0.0);
        let growth = self.growth + both / (GROWTH_TIME + seconds);
        let top = TOP_GROWTH.min(self.speed());
        self.growth = if rigid && whole { growth.max(-top).min(top) } else { 0.0 };
        let shape_rate = rate(seconds, SHAPE_TIME).max(early);
        self.fill += shape_rate * (area / seen.area() - self.fill);
        // What the frame cuts off has another shape, which is better than none after a while.
        if self.aspect == 0.0 && (whole || self.seen_for > SHAPE_TIME) {
            self.aspect = seen.aspect();
        } else if whole {
            self.aspect += shape_rate * (seen.aspect() - self.aspect);
        }
    }

    /// Takes in its place in a group, and the size that it probably has there. `stray` is the share
    /// of the group's blob that lies in no member's box.
    pub fn observe_in_group(
        &mut self,
        place: Region,
        usual: Option<Build>,
        stray: f32,
        seconds: f32,
    ) {
        self.fit -= rate(seconds, CLUTTER_TIME) * self.fit;
        self.clutter += rate(seconds, CLUTTER_TIME) * (stray - self.clutter);
        self.state = TrackState::Merged;
        let mut factor = 1.0 / (place.area / self.area()).clamp(0.1, 1.0);
        if self.follows_boxes() || self.is_recognised() && stray > 2.0 * STRAY_DOUBT {
            factor *= doubt(stray, STRAY_DOUBT) + doubt(self.occlusion, OCCLUSION_DOUBT) - 1.0;
            factor *= redundancy(seconds, MASK_CORRELATION);
        } else {
            let person = usual.filter(|_| self.is_upright());
            let size = person.map_or(place.extent.size, |usual| [usual.width, usual.height]);
            for (side, wanted) in self.size.iter_mut().zip(size) {
                *side += rate(seconds, GROUP_SIZE_TIME) * (wanted - *side);
            }
        }
        self.correct_by_mask(place.extent.centre, GROUP_ERROR.map(|error| error * factor));
    }

    /// Takes in a box from the frame of `delay` seconds ago, whose height is this odd for its row.
    pub fn observe_box(&mut self, found: &Candidate, source: Source, delay: f32, oddness: f32) {
        if found.whole {
            let (then, before) = (self.extent_before(delay), self.extent());
            let (seen, overlap) = (found.extent.moved(then, before), then.iou(&found.extent));
            if !self.is_recognised() && (overlap < REPLACING_OVERLAP || self.sightings == 1) {
                let (error, speed) = (FIRST_ERROR * seen.length(), BOX_SPEED * seen.length());
                let is_moving = self.is_proven();
                for (axis, at) in self.axes.iter_mut().zip(seen.centre) {
                    let velocity = if is_moving { axis.velocity } else { 0.0 };
                    *axis = Kalman::new(at, error, speed);
                    axis.velocity = velocity;
                }
                (self.size, self.origin) = (seen.size, seen.centre);
                (self.fill, self.colours) = (USUAL_FILL, ColourModel::default());
            } else {
                // A box counts for less if it scores low, or if it disagrees with a blob that fits.
                let doubt = doubt(oddness, ODDNESS_DOUBT)
                    + if self.is_clean() { CLEAN_DOUBT - 1.0 } else { 0.0 }
                    + (1.0 - found.score)
                    + (1.0 - overlap) * self.fit;
                self.blend_box(seen, source, doubt, delay);
            }
            self.history.shift([X, Y].map(|axis| self.axes[axis].position - before.centre[axis]));
            self.aspect = self.extent().aspect();
        }
        if source == Source::Detector {
            let agrees = self.label.is_none_or(|label| label == found.label);
            let votes = if agrees { self.votes + found.score } else { self.votes - found.score };
            self.votes = votes.abs().min(MOST_VOTES);
            if agrees || votes < 0.0 {
                self.label = Some(found.label);
            }
        }
        let seconds = self.evidence(source).hit();
        if self.state != TrackState::Visible {
            self.seen_for += seconds;
        }
        (self.lost_for, self.redundant_for) = (0.0, 0.0);
    }

    fn blend_box(&mut self, seen: Extent, source: Source, doubt: f32, delay: f32) {
        let interval = self.evidence(source).since_hit;
        let error =
            BOX_ERROR * doubt * (1.0 + delay) * libm::sqrtf(redundancy(interval, BOX_CORRELATION));
        self.correct(seen.centre, [error, 2.0 * error]);
        let memory =
            if source == Source::Detector { DETECTOR_SIZE_TIME } else { OUTLINE_SIZE_TIME };
        let early = 1.0 / (self.detector.hits as f32 + self.outline.hits as f32 + 1.5);
        let rate = rate(interval.min(memory), memory).max(early) / doubt;
        for axis in [X, Y] {
            self.size[axis] += rate * (seen.size[axis] - self.size[axis]);
        }
    }

    fn correct_by_mask(&mut self, centre: [f32; 2], errors: [f32; 2]) {
        self.correct(centre, errors);
        (self.sightings, self.lost_for) = (self.sightings.saturating_add(1), 0.0);
    }

    fn correct(&mut self, centre: [f32; 2], errors: [f32; 2]) {
        let length = self.extent().length();
        for axis in [X, Y] {
            self.axes[axis].correct(centre[axis], errors[axis] * length);
        }
        let [right, down] = [X, Y].map(|axis| self.axes[axis].position - self.origin[axis]);
        self.travel = self.travel.max(libm::hypotf(right, down) / length);
    }
}
