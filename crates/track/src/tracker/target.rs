//! All that is known of one object, and how it moves.
//!
//! Distances are in the object's own [lengths](Extent::length), so that nothing depends on how large
//! it looks. Times are in seconds.

use super::TrackState;
use super::evidence::{Evidence, Source};
use super::history::History;
use crate::extent::{Extent, Region, X, Y};
use crate::{ColourModel, Kalman, Label};
use core::{ops::Range, time::Duration};
use stillwatch_compute::persist;

/// How much the velocity changes in a second. Ground is foreshortened, so less from top to bottom.
const PROCESS_NOISE: [f32; 2] = [0.8, 0.4];
/// The share of that which is allowed where the mask is too cluttered to show a turn.
const STIFFNESS: f32 = 0.53;
/// The speed above which process noise grows in step with it, as perspective bends a fast path.
const BRISK_SPEED: f32 = 1.5;
/// The standard deviations of a new object's place and velocity.
pub const FIRST_ERROR: f32 = 0.15;
const FIRST_SPEED: f32 = 3.0;
/// A hidden object's velocity fades over this time, as it may have stopped behind something.
const COASTING_TIME: f32 = 1.0;
/// The time over which a rigid object's growth is measured.
pub const GROWTH_TIME: f32 = 0.4;
/// A target rests when static objects are this share of it, and it is slower than this.
const RESTING_SHARE: f32 = 0.6;
const RESTING_SPEED: f32 = 0.5;
/// Width over height of someone on foot.
const UPRIGHT: Range<f32> = 0.15..0.7;
/// The speed from which a person walks.
const WALKING_SPEED: f32 = 0.3;
/// The way that a blob must have gone alone, and with its shape, to prove itself an object.
pub const PROVING_TRAVEL: f32 = 0.95;
/// Seconds for which a box anchors its target.
const DETECTOR_ANCHOR: f32 = 1.6;
const OUTLINE_ANCHOR: f32 = 0.73;
/// The clutter of a new target, and that below which its mask is clean.
const FIRST_CLUTTER: f32 = 0.3;
const CLEAN: f32 = 0.041;

#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// Zero while the track is tentative.
    pub id: u64,
    pub since: Duration,
    pub state: TrackState,
    pub axes: [Kalman; 2],
    pub history: History,
    pub colours: ColourModel,
    pub size: [f32; 2],
    /// The change in the logarithm of its size in a second, as it comes nearer.
    pub growth: f32,
    /// The number of its pixels, as a share of its box.
    pub fill: f32,
    /// The running mean of its blobs' width over height, or zero before that is known.
    pub aspect: f32,
    pub origin: [f32; 2],
    /// The furthest that it has been from its origin.
    pub travel: f32,
    /// The sum of its steps as a blob of its own size, and the longest that this has been.
    pub solo_path: [f32; 2],
    pub solo_travel: f32,
    pub sightings: u32,
    /// The running mean of the overlap of its box with blobs of its own.
    pub fit: f32,
    /// The running mean of the share of its blob that no track explains, such as ghosts.
    pub clutter: f32,
    /// The share of its box that is behind nearer tracks.
    pub occlusion: f32,
    pub detector: Evidence,
    pub outline: Evidence,
    /// What a detector has called it, and the scores for that less the scores against.
    pub label: Option<Label>,
    pub votes: f32,
    /// For how long, in all, it has had blobs or boxes of its own.
    pub seen_for: f32,
    /// The time since it last had a box, or any part in a blob.
    pub lost_for: f32,
    /// For how long a detector's boxes have held no foreground.
    pub bare_for: f32,
    /// For how long its blob has had no room for it.
    pub redundant_for: f32,
    /// For how long it has gone along with an older track, in the same place.
    pub duplicate_for: f32,
    /// For how long it has looked like two objects.
    pub double_for: f32,
}

persist!(Target {
    id,
    since,
    state,
    axes,
    history,
    colours,
    size,
    growth,
    fill,
    aspect,
    origin,
    travel,
    solo_path,
    solo_travel,
    sightings,
    fit,
    clutter,
    occlusion,
    detector,
    outline,
    label,
    votes,
    seen_for,
    lost_for,
    bare_for,
    redundant_for,
    duplicate_for,
    double_for
});

impl Target {
    pub fn new(Region { extent, area }: Region, since: Duration) -> Self {
        let length = extent.length();
        Self {
            since,
            axes: extent
                .centre
                .map(|at| Kalman::new(at, FIRST_ERROR * length, FIRST_SPEED * length)),
            history: History::new(extent.centre),
            size: extent.size,
            fill: area / extent.area(),
            origin: extent.centre,
            sightings: 1,
            clutter: FIRST_CLUTTER,
            ..Self::default()
        }
    }

    pub fn extent(&self) -> Extent {
        Extent { centre: self.axes.map(|axis| axis.position), size: self.size }
    }

    /// Its box in the frame of `seconds` ago.
    pub fn extent_before(&self, seconds: f32) -> Extent {
        let now = self.extent();
        Extent { centre: self.history.before(now.centre, seconds), ..now }
    }

    pub fn area(&self) -> f32 {
        self.fill * self.extent().area()
    }

    pub fn speed(&self) -> f32 {
        libm::hypotf(self.axes[X].velocity, self.axes[Y].velocity) / self.extent().length()
    }

    pub fn evidence(&mut self, source: Source) -> &mut Evidence {
        match source {
            Source::Detector => &mut self.detector,
            Source::Outline => &mut self.outline,
        }
    }

    pub fn is_confirmed(&self) -> bool {
        self.id != 0
    }

    /// Whether it has ever had a box.
    pub fn is_recognised(&self) -> bool {
        self.label.is_some() || self.outline.hits > 0
    }

    /// Whether it has had one lately.
    pub fn is_anchored(&self) -> bool {
        self.detector.hit_within(DETECTOR_ANCHOR) || self.outline.hit_within(OUTLINE_ANCHOR)
    }

    /// Whether its blob holds nothing but tracks.
    pub fn is_clean(&self) -> bool {
        self.clutter < CLEAN
    }

    /// Whether its boxes are a better guide than its blob.
    pub fn follows_boxes(&self) -> bool {
        self.is_anchored() && !self.is_clean()
    }

    /// Whether the mask alone shows that it is one moving object.
    pub fn is_proven(&self) -> bool {
        self.solo_travel >= PROVING_TRAVEL
    }

    pub fn is_upright(&self) -> bool {
        self.label.map_or(UPRIGHT.contains(&self.aspect), |label| label == Label::PERSON)
    }

    pub fn is_walking(&self) -> bool {
        self.is_confirmed() && self.is_upright() && self.speed() > WALKING_SPEED
    }

    pub fn predict(&mut self, seconds: f32) {
        let follows_boxes = self.follows_boxes();
        if self.state != TrackState::Visible || follows_boxes {
            self.growth *= libm::expf(-seconds / GROWTH_TIME);
        }
        let nearer = libm::expf(self.growth * seconds.min(GROWTH_TIME));
        self.size = self.size.map(|side| side * nearer);
        let scale = self.extent().length()
            * (self.speed() / BRISK_SPEED).max(1.0)
            * if follows_boxes { STIFFNESS } else { 1.0 };
        for (axis, noise) in self.axes.iter_mut().zip(PROCESS_NOISE) {
            // Speed in the picture goes with the square of size, on a straight road.
            axis.velocity *= nearer * nearer;
            if self.state == TrackState::Hidden && !follows_boxes {
                axis.velocity *= libm::expf(-seconds / COASTING_TIME);
            }
            axis.predict(seconds, noise * scale);
        }
        self.history.advance(self.extent().centre, seconds);
        self.detector.advance(seconds);
        self.outline.advance(seconds);
    }

    /// Holds the target still if enough of it is among these `pixels` of static objects.
    pub fn rest_on(&mut self, pixels: f32) {
        if self.is_confirmed()
            && pixels >= RESTING_SHARE * self.area()
            && self.speed() < RESTING_SPEED
        {
            let length = self.extent().length();
            self.axes =
                self.axes.map(|axis| Kalman::new(axis.position, FIRST_ERROR * length, length));
            (self.state, self.lost_for) = (TrackState::Resting, 0.0);
        } else if self.state == TrackState::Resting {
            self.state = TrackState::Hidden;
        }
    }

    /// Makes the target one part of what it was.
    pub fn shrink_to(&mut self, part: Region) {
        for (axis, centre) in self.axes.iter_mut().zip(part.extent.centre) {
            axis.position = centre;
        }
        (self.size, self.fill) = (part.extent.size, part.area / part.extent.area());
        (self.aspect, self.double_for) = (part.extent.aspect(), 0.0);
        self.colours = ColourModel::default();
    }
}
