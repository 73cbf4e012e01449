//! One blob's past, as far as it takes to say whether it moves and whether it goes anywhere.

use super::Blob;
use core::{ops::Range, time::Duration};
use stillwatch_compute::persist;
use stillwatch_frame::{Point, Rect, Size};

/// Frames in which a blob must be found before it can move, unless it is large.
const LEAST_SIGHTINGS: u32 = 3;
/// A blob is large from this part of the frame on. Rain and noise are not.
const LARGE_PART: usize = 64;
/// A large blob that sweeps this share of the frame's width or height has not been an insect.
const CROSSING: f32 = 0.72;
/// A side of a box has moved when it has gone this share of the root of the blob's area.
const STEP_SHARE: f32 = 0.12;
const LEAST_STEP: usize = 2;
/// A blob moves for this long after its last step.
const STEP_MEMORY: Duration = Duration::from_millis(600);
/// A blob that has made no way for this long has ended its run.
const STOPPED: Duration = Duration::from_millis(1000);
/// The longest that one which keeps its heading may take for a step.
const SLOWEST_STEP: Duration = Duration::from_millis(10_000);
/// A blob wavers for this long after it has turned back.
const WAVERING: Duration = Duration::from_millis(4000);
/// The speed, in roots of its area a second, at which a blob is still known between slow frames.
const TOP_SPEED: f32 = 4.0;
/// The same for a large blob, in widths of the frame.
const TOP_CROSSING_SPEED: f32 = 3.0;
/// The greatest factor between a blob's areas in two frames.
const GROWTH: usize = 3;
/// A blob travels when it has gone its own size, and this share of the frame's width, in one direction.
const JOURNEY: f32 = 0.06;
/// Seconds over which the size of a travelling blob is averaged.
const SIZE_MEMORY: f32 = 1.5;

/// A blob and its past.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trail {
    /// The blob as it is now.
    pub blob: Blob,
    /// Its box when it was first seen.
    pub origin: Rect,
    /// The time since it last travelled, if it ever has. What stirs in place never does.
    pub since_journey: Option<Duration>,
    /// Its usual area while it travelled.
    pub usual_area: f32,
    /// Its box at its last step.
    anchor: Rect,
    /// Where its present straight run began.
    start: Point,
    progress: Progress,
    pub(super) age: Duration,
    pub(super) sightings: u32,
    /// The time since its last step, once it has covered new ground. A ghost only ever shrinks.
    since_step: Option<Duration>,
}

persist!(Trail {
    blob,
    origin,
    since_journey,
    usual_area,
    anchor,
    start,
    progress,
    age,
    sightings,
    since_step
});

/// The course of a box, however slow: both of its sides must move the same way.
#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    /// The box when it had last moved on, the way that it went, and the time since.
    anchor: Rect,
    heading: Point,
    since: Duration,
    /// How long that counts: longer than it took, if the move before went the same way.
    memory: Duration,
    /// How long it has kept its heading, and how much longer it wavers.
    run: Duration,
    wavering: Duration,
}

persist!(Progress { anchor, heading, since, memory, run, wavering });

impl Progress {
    fn turns_back(&mut self, bounds: Rect, frame: Size, elapsed: Duration) -> bool {
        (self.since, self.wavering) =
            (self.since.saturating_add(elapsed), self.wavering.saturating_sub(elapsed));
        let Point { x, y } = translation(self.anchor, bounds, frame);
        if x.abs().max(y.abs()) < LEAST_STEP as f32 {
            return false;
        }
        let agreement = dot(Point { x, y }, self.heading);
        if agreement < 0.0 {
            self.wavering = WAVERING;
        }
        (self.memory, self.run) =
            match agreement > 0.0 && self.wavering.is_zero() && self.since < SLOWEST_STEP {
                true => (
                    self.since.saturating_mul(3).min(SLOWEST_STEP),
                    self.run.saturating_add(self.since),
                ),
                false => Default::default(),
            };
        (self.anchor, self.heading, self.since) = (bounds, Point { x, y }, Duration::ZERO);
        agreement < 0.0
    }
}

/// How far both sides of a box have moved together. A side at the frame's edge says nothing.
pub fn translation(from: Rect, to: Rect, frame: Size) -> Point {
    let along = |from: Range<usize>, to: Range<usize>, side: usize| {
        let (start, end) = (to.start as f32 - from.start as f32, to.end as f32 - from.end as f32);
        match (from.start.min(to.start) == 0, from.end.max(to.end) >= side) {
            (true, false) => end,
            (false, true) => start,
            _ => start.min(end).max(0.0) + start.max(end).min(0.0),
        }
    };
    Point {
        x: along(from.columns(), to.columns(), frame.width),
        y: along(from.rows(), to.rows(), frame.height),
    }
}

fn offset(from: Point, to: Point) -> Point {
    Point { x: to.x - from.x, y: to.y - from.y }
}

fn dot(a: Point, b: Point) -> f32 {
    a.x * b.x + a.y * b.y
}

impl Trail {
    pub(super) fn new(blob: Blob) -> Self {
        let (origin, start) = (blob.bounds, blob.centroid);
        Self {
            blob,
            origin,
            anchor: origin,
            start,
            progress: Progress { anchor: origin, ..Progress::default() },
            sightings: 1,
            ..Self::default()
        }
    }

    /// Whether it is on its way somewhere, however slowly.
    pub(super) fn advances(&self) -> bool {
        self.progress.since < self.progress.memory
    }

    /// Whether it advances more slowly, or has done for longer, than anything sways.
    pub fn creeps(&self) -> bool {
        self.advances() && self.progress.run.max(self.progress.memory) >= WAVERING
    }

    /// How badly `blob` continues this trail, if it can be the same thing.
    pub(super) fn distance(&self, blob: &Blob, frame: Size, elapsed: Duration) -> Option<f32> {
        let known = &self.blob;
        let (small, large) = (known.area.min(blob.area), known.area.max(blob.area));
        let (step, overlap) =
            (offset(known.centroid, blob.centroid), known.bounds.overlaps(blob.bounds));
        let is_large = small >= frame.area() / LARGE_PART / 2 && large >= frame.area() / LARGE_PART;
        let speed = match is_large {
            true => TOP_CROSSING_SPEED * frame.width as f32,
            false => TOP_SPEED * libm::sqrtf(small as f32),
        };
        let reach = speed * elapsed.as_secs_f32();
        let near = |offset: f32, a: usize, b: usize| offset.abs() <= reach + a.max(b) as f32 / 2.0;
        // What is known to move stays so while it joins and leaves others.
        let alike = large / GROWTH <= small + if overlap { LEAST_STEP * LEAST_STEP } else { 0 }
            || (known.moving || self.since_journey.is_some()) && overlap
            || is_large && !overlap;
        (alike
            && near(step.x, known.bounds.width, blob.bounds.width)
            && near(step.y, known.bounds.height, blob.bounds.height))
        .then(|| (1.0 + dot(step, step)) * large as f32 / small as f32)
    }

    pub(super) fn followed_to(
        mut self,
        blob: Blob,
        frame: Size,
        elapsed: Duration,
        delay: Duration,
    ) -> Self {
        let before = core::mem::replace(&mut self.blob, blob);
        (self.age, self.sightings) =
            (self.age.saturating_add(elapsed), self.sightings.saturating_add(1));
        self.since_step = self.since_step.map(|time| time.saturating_add(elapsed));
        self.since_journey = self.since_journey.map(|time| time.saturating_add(elapsed));
        let area = blob.area.min(4 * frame.area() / LARGE_PART);
        let step = ((STEP_SHARE * libm::sqrtf(area as f32)) as usize).max(LEAST_STEP);
        let turned = self.progress.turns_back(blob.bounds, frame, elapsed);
        // Otherwise every flicker of a parked car's outline would continue its journey.
        if turned || self.progress.since > STOPPED && !self.advances() {
            self.start = blob.centroid;
        }
        let stepped = self.step(step);
        self.travel(before, frame, stepped, elapsed);

        let swept = self.origin.union(blob.bounds);
        let large = blob.area.max(before.area) >= frame.area() / LARGE_PART;
        let sweeps = |swept: usize, own: usize, side: usize| {
            swept as f32 > CROSSING * side as f32 && swept > 2 * own
        };
        let crossed = large
            && (sweeps(swept.width, blob.bounds.width.max(self.origin.width), frame.width)
                || sweeps(swept.height, blob.bounds.height.max(self.origin.height), frame.height));
        let leapt = large && !self.origin.overlaps(blob.bounds);
        // A longer delay than a crossing takes is the user's wish to hear of no such thing.
        let lasting = self.age >= delay && (self.sightings >= LEAST_SIGHTINGS || leapt)
            || crossed && delay <= STEP_MEMORY;
        // What appears over a few frames and then lies still takes no step once the delay is over.
        self.blob.moving = lasting
            && (stepped || self.advances() || before.moving && self.since_step < Some(STEP_MEMORY));
        self
    }

    /// Whether the box has moved on from the anchor, which then follows.
    fn step(&mut self, step: usize) -> bool {
        let bounds = self.blob.bounds;
        let outgrows = |inner: Rect, outer: Rect| {
            let both = inner.union(outer);
            (both.width - inner.width).max(both.height - inner.height) >= step
        };
        let stepped = outgrows(self.anchor, bounds)
            || self.since_step.is_some() && outgrows(bounds, self.anchor);
        if stepped {
            (self.anchor, self.since_step) = (bounds, Some(Duration::ZERO));
        }
        stepped
    }

    fn travel(&mut self, before: Blob, frame: Size, stepped: bool, elapsed: Duration) {
        let Blob { area, centroid, .. } = self.blob;
        // A blob that joins or leaves another has not gone anywhere.
        if area.max(before.area) > 2 * area.min(before.area)
            && before.bounds.overlaps(self.blob.bounds)
        {
            self.start = centroid;
        }
        let (run, size) = (offset(self.start, centroid), libm::sqrtf(area as f32));
        let journey =
            size.max(JOURNEY * frame.width as f32).min(4.0 * JOURNEY * frame.width as f32);
        if stepped && dot(run, run) >= journey * journey {
            let weight =
                self.since_journey.map_or(1.0, |_| (elapsed.as_secs_f32() / SIZE_MEMORY).min(1.0));
            self.usual_area += weight * (area as f32 - self.usual_area);
            self.since_journey = Some(Duration::ZERO);
        }
    }
}
