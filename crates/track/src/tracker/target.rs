//! All that is known of one object.
//!
//! Distances are in the object's own [lengths](Extent::length), so that nothing depends on how large
//! it looks. Times are in seconds.

use super::{Kind, Track, TrackState};
use crate::extent::{Extent, Patch, X, Y};
use crate::{Build, ColourModel, Kalman};
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Point, Size};

/// How much the velocity changes in a second. Ground is foreshortened, so less from top to bottom.
const AGILITY: [f32; 2] = [0.8, 0.4];
/// The speed above which agility grows in step with it, as perspective bends a fast path.
const BRISK_SPEED: f32 = 1.5;
/// The standard deviation of a new object's velocity.
const FIRST_SPEED: f32 = 3.0;
/// A hidden object's velocity fades over this time, as it may have stopped behind something.
const COASTING_TIME: f32 = 1.0;
/// The error in the middle of a blob that has the expected size, and of one that has not.
const BLOB_ERROR: f32 = 0.05;
const MISFIT_ERROR: f32 = 0.15;
/// The share by which a side is off when only the blob's edges can be trusted. Limbs swing sideways.
const MISFIT: [f32; 2] = [0.8, 0.3];
/// The error of a place in a group, for an object that shows in full.
const GROUP_ERROR: [f32; 2] = [0.08, 0.12];
/// The time in which a box follows its blob: a person's, whose limbs swing; a rigid object's; one
/// at the frame's edge; and one in a group.
const PERSON_SIZE_TIME: f32 = 0.3;
const RIGID_SIZE_TIME: f32 = 0.12;
const ENTERING_TIME: f32 = 0.05;
const GROUP_SIZE_TIME: f32 = 1.0;
/// How many times slower a person's box goes to a size that is off the usual by all of it.
const RELUCTANCE: f32 = 30.0;
/// The same for any box that shrinks to a blob of the wrong size.
const SHRINKING_RELUCTANCE: f32 = 3.0;
/// The time over which a rigid object's growth is measured, and the most that it can be.
const GROWTH_TIME: f32 = 0.4;
const TOP_GROWTH: f32 = 1.5;
const SHAPE_TIME: f32 = 2.0;
/// A target rests when static objects are this share of it, and it is slower than this.
const RESTING_SHARE: f32 = 0.6;
const RESTING_SPEED: f32 = 0.5;
/// The speed from which a person walks, and the way that they must have come to be sure of it.
const WALKING_SPEED: f32 = 0.3;
const WALKED: f32 = 1.0;
/// A person stands at a place that has this share of their height, and this much of itself in their
/// box. Luggage that a track was left on is lower.
const STANDING_SHARE: f32 = 0.75;
/// Cleaning a mask rounds off heads and feet, so boxes are reported this much larger.
const MARGIN: f32 = 1.05;

#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// Zero while the track is tentative.
    pub id: u64,
    pub since: Duration,
    pub state: TrackState,
    pub axes: [Kalman; 2],
    pub colours: ColourModel,
    size: [f32; 2],
    /// The change in the logarithm of its size in a second, as it comes nearer.
    growth: f32,
    /// The number of its pixels, as a share of its box.
    fill: f32,
    /// The running mean of its blobs' width over height, or zero before that is known.
    aspect: f32,
    /// Its height when it last walked, or zero.
    walking_height: f32,
    origin: [f32; 2],
    /// The furthest that it has been from its origin.
    pub travel: f32,
    pub sightings: u32,
    /// For how long, in all, it has had blobs of its own.
    pub alone_for: f32,
    /// The time since it last had any part in a blob.
    pub lost_for: f32,
    /// For how long its blob has had no room for it.
    pub redundant_for: f32,
    /// For how long it has looked like two objects.
    pub double_for: f32,
}

persist!(Target {
    id,
    since,
    state,
    axes,
    colours,
    size,
    growth,
    fill,
    aspect,
    walking_height,
    origin,
    travel,
    sightings,
    alone_for,
    lost_for,
    redundant_for,
    double_for
});

/// The share of the way that a running mean with this memory goes in one step.
fn rate(seconds: f32, memory: f32) -> f32 {
    seconds / (memory + seconds).max(f32::MIN_POSITIVE)
}

impl Target {
    pub fn new(Patch { extent, area }: Patch, since: Duration) -> Self {
        let length = extent.length();
        Self {
            since,
            axes: extent
                .centre
                .map(|at| Kalman::new(at, MISFIT_ERROR * length, FIRST_SPEED * length)),
            size: extent.size,
            fill: area / extent.area(),
            origin: extent.centre,
            sightings: 1,
            ..Self::default()
        }
    }

    pub fn extent(&self) -> Extent {
        Extent { centre: self.axes.map(|axis| axis.position), size: self.size }
    }

    pub fn area(&self) -> f32 {
        self.fill * self.extent().area()
    }

    pub fn is_confirmed(&self) -> bool {
        self.id != 0
    }

    pub fn speed(&self) -> f32 {
        libm::hypotf(self.axes[X].velocity, self.axes[Y].velocity) / self.extent().length()
    }

    pub fn kind(&self) -> Kind {
        match self.aspect {
            0.15..0.7 => Kind::Pedestrian,
            0.85.. => Kind::Vehicle,
            _ => Kind::Unknown,
        }
    }

    pub fn is_walking(&self) -> bool {
        self.is_confirmed() && self.kind() == Kind::Pedestrian && self.speed() > WALKING_SPEED
    }

    pub fn stands_at(&self, place: Extent) -> bool {
        let height = self.walking_height.max(self.size[Y]);
        self.walking_height > 0.0
            && self.kind() == Kind::Pedestrian
            && self.speed() < RESTING_SPEED
            && place.size[Y] >= STANDING_SHARE * height
            && place.share_in(&self.extent()) >= STANDING_SHARE
    }

    pub fn predict(&mut self, seconds: f32) {
        if self.state != TrackState::Visible {
            self.growth *= libm::expf(-seconds / GROWTH_TIME);
        }
        let nearer = libm::expf(self.growth * seconds.min(GROWTH_TIME));
        self.size = self.size.map(|side| side * nearer);
        let length = self.extent().length() * (self.speed() / BRISK_SPEED).max(1.0);
        for (axis, agility) in self.axes.iter_mut().zip(AGILITY) {
            // Speed in the picture goes with the square of size, on a straight road.
            axis.velocity *= nearer * nearer;
            if self.state == TrackState::Hidden {
                axis.velocity *= libm::expf(-seconds / COASTING_TIME);
            }
            axis.predict(seconds, agility * length);
        }
    }

    /// Holds the target still if enough of it is among these `pixels` of static objects.
    pub fn rest_on(&mut self, pixels: f32) {
        if self.is_confirmed()
            && pixels >= RESTING_SHARE * self.area()
            && self.speed() < RESTING_SPEED
        {
            let length = self.extent().length();
            self.axes =
                self.axes.map(|axis| Kalman::new(axis.position, MISFIT_ERROR * length, length));
            (self.state, self.lost_for) = (TrackState::Resting, 0.0);
        } else if self.state == TrackState::Resting {
            self.state = TrackState::Hidden;
        }
    }

    /// Takes in the blobs that are this object's alone. `usual` is a person's build at their row.
    pub fn observe(&mut self, seen: Patch, usual: Option<Build>, frame: Size, seconds: f32) {
        let (Patch { extent: seen, area }, whole) = (seen, !seen.extent.touches_border(frame));
        let early = 1.0 / (self.sightings as f32 + 1.0);
        let person = usual.filter(|_| self.kind() == Kind::Pedestrian);
        let (nested, rigid) = (self.extent().nested_with(&seen), self.kind() != Kind::Pedestrian);
        let (mut centre, mut errors) = (seen.centre, [BLOB_ERROR; 2]);
        for axis in [X, Y] {
            let (side, seen_side) = (self.size[axis], seen.size[axis]);
            let mut memory = ENTERING_TIME;
            if whole && self.is_confirmed() {
                // A blob of the wrong size is partly hidden, or partly something else.
                let doubt = ((seen_side - side).abs() / side / MISFIT[axis]).min(1.0);
                centre[axis] += doubt * (nested.centre[axis] - seen.centre[axis]);
                errors[axis] += doubt * (MISFIT_ERROR - BLOB_ERROR);
                let reluctance = match person.map(|usual| [usual.width, usual.height][axis]) {
                    Some(usual) => {
                        RELUCTANCE * ((seen_side - usual).abs() - (side - usual).abs()) / usual
                    }
                    None if seen_side < side => SHRINKING_RELUCTANCE * doubt,
                    None => 0.0,
                };
                memory = if rigid { RIGID_SIZE_TIME } else { PERSON_SIZE_TIME };
                memory *= 1.0 + reluctance.max(0.0);
            }
            self.size[axis] += rate(seconds, memory).max(early) * (seen_side - side);
        }
        self.correct(centre, errors);
        // A change along one side only is an occlusion or a turn, and not a change of distance.
        let [wider, taller] = [X, Y].map(|axis| libm::logf(self.size[axis] / nested.size[axis]));
        let both = wider.min(taller).max(0.0) + wider.max(taller).min(0.0);
        let growth = self.growth + both / (GROWTH_TIME + seconds);
        let top = TOP_GROWTH.min(self.speed());
        self.growth = if rigid && whole { growth.max(-top).min(top) } else { 0.0 };
        let shape_rate = rate(seconds, SHAPE_TIME).max(early);
        self.fill += shape_rate * (area / seen.area() - self.fill);
        // What the frame cuts off has another shape, which is better than none after a while.
        let aspect = seen.aspect();
        if self.aspect == 0.0 && (whole || self.alone_for > SHAPE_TIME) {
            self.aspect = aspect;
        } else if whole {
            self.aspect += shape_rate * (aspect - self.aspect);
        }
        if self.is_walking() && self.travel >= WALKED {
            let memory = if self.walking_height == 0.0 { 0.0 } else { SHAPE_TIME };
            self.walking_height += rate(seconds, memory) * (self.size[Y] - self.walking_height);
        }
        self.alone_for += seconds;
        (self.redundant_for, self.state) = (0.0, TrackState::Visible);
    }

    /// Takes in its place in a group, and the size that it probably has there.
    pub fn observe_in_group(&mut self, place: Patch, usual: Option<Build>, seconds: f32) {
        let shown = (place.area / self.area()).clamp(0.1, 1.0);
        self.correct(place.extent.centre, GROUP_ERROR.map(|error| error / shown));
        let person = usual.filter(|_| self.kind() == Kind::Pedestrian);
        let size = person.map_or(place.extent.size, |usual| [usual.width, usual.height]);
        for (side, wanted) in self.size.iter_mut().zip(size) {
            *side += rate(seconds, GROUP_SIZE_TIME) * (wanted - *side);
        }
        self.state = TrackState::Merged;
    }

    fn correct(&mut self, centre: [f32; 2], errors: [f32; 2]) {
        let length = self.extent().length();
        for axis in [X, Y] {
            self.axes[axis].correct(centre[axis], errors[axis] * length);
        }
        let [right, down] = [X, Y].map(|axis| self.axes[axis].position - self.origin[axis]);
        self.travel = self.travel.max(libm::hypotf(right, down) / length);
        (self.sightings, self.lost_for) = (self.sightings.saturating_add(1), 0.0);
    }

    /// Makes the target one part of what it was.
    pub fn shrink_to(&mut self, part: Patch) {
        for (axis, centre) in self.axes.iter_mut().zip(part.extent.centre) {
            axis.position = centre;
        }
        (self.size, self.fill) = (part.extent.size, part.area / part.extent.area());
        (self.aspect, self.double_for) = (part.extent.aspect(), 0.0);
        (self.colours, self.walking_height) = (ColourModel::default(), 0.0);
    }

    pub fn report(&self, frame: Size) -> Track {
        Track {
            id: self.id,
            bounds: self.extent().scaled(MARGIN).within(frame),
            velocity: Point { x: self.axes[X].velocity, y: self.axes[Y].velocity },
            kind: self.kind(),
            state: self.state,
            since: self.since,
        }
    }
}
