//! Asking the host's object detector where to look, and taking its boxes.

use crate::pipeline::{Detections, MAX_DETECTION_DELAY, MAX_DETECTIONS, MAX_LOOKS};
use crate::{Detection, Detector, Error, Rect, RequestReason, Size};
use core::{cmp::Ordering, time::Duration};

/// The most [requests](Detector::requests) of one frame.
pub const MAX_REQUESTS: usize = 8;
/// A detector needs the surroundings too. A crop's side is this many times its subject's longer one:
/// more for an object, which may be the feet or the head of someone.
const OBJECT_CONTEXT: usize = 3;
const TRACK_CONTEXT: usize = 2;
const LEAST_SIDE: usize = 96;
/// One crop serves another subject too, unless its side is this many times the subject's.
const MOST_CONTEXT: usize = 6;
/// An object is asked about from this long before its alarm, and again at these intervals.
const NOTICE: Duration = Duration::from_secs(5);
const RECHECK: Duration = Duration::from_secs(2);

/// A part of the last frame that is worth a detector's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The part to examine, in input pixels. It is square if the frame allows.
    pub area: Rect,
    /// The index of the frame.
    pub frame: u64,
    /// Why.
    pub reason: RequestReason,
    /// The id of the static object for an alarm, and otherwise of the track.
    pub id: u64,
    /// The box of that object or track.
    pub subject: Rect,
}

/// Why detections were refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DetectionError {
    /// A box or its score is impossible.
    #[error("the detection {:?} of score {} cannot be in a {frame} frame: {fault}", .detection.bounds, .detection.score)]
    Impossible {
        /// The detection.
        detection: Detection,
        /// The frames' size.
        frame: Size,
        /// What is wrong.
        fault: &'static str,
    },
    /// The examined part is empty, or reaches outside a frame of this size.
    #[error("the examined area must have pixels, and lie within the {0} frame")]
    Area(Size),
    /// The frame is not yet due, or is long past.
    #[error(
        "detections may be for the next frame, {next}, or the {MAX_DETECTION_DELAY} before it, but not for {given}"
    )]
    Frame {
        /// The index that was given.
        given: u64,
        /// The index of the next frame.
        next: u64,
    },
    /// Too many have come since the last frame.
    #[error(
        "at most {MAX_DETECTIONS} detections, from {MAX_LOOKS} examined areas, may come between two frames"
    )]
    TooMany,
}

impl DetectionError {
    /// Refuses a detection that cannot be in a frame of this size.
    pub fn check(detection: Detection, frame: Size) -> Result<Detection, Self> {
        detection
            .fault(frame)
            .map_or(Ok(detection), |fault| Err(Self::Impossible { detection, frame, fault }))
    }
}

impl Detector {
    /// Takes all that an object detector found in `area` of the frame of this index, or in the whole
    /// frame. Boxes are in the frame's pixels. They take effect in the next call of
    /// [`apply`](Self::apply), and `frame` may be that call's. It needs
    /// [`detections`](crate::Config::detections) to be on.
    ///
    /// Give an empty list if nothing was found. Detections for a frame that was skipped, or that came
    /// before the scene was forgotten, are dropped.
    ///
    /// ```
    /// use stillwatch::{Config, Detection, Detector, Label, Size};
    /// use stillwatch_scene::{Actor, Scene};
    ///
    /// let car = Actor::car(44, 20).path([(1.0, -44, 60), (6.0, 160, 60)]);
    /// let scene = Scene::new(Size::new(160, 120), 1).with(car);
    /// let mut config = Config::default();
    /// config.detections = true;
    /// let mut detector = Detector::new(scene.render(0.0).i420().layout(), config)?;
    /// for time in (0..40).map(|frame| f64::from(frame) / 10.0) {
    ///     detector.apply(&scene.render(time).i420().frame())?;
    ///     if let Some(request) = detector.requests().next() {
    ///         // A neural network would look at `request.area` here.
    ///         let truth = scene.bounds(0, time).unwrap();
    ///         let bounds = [truth.x, truth.y, truth.width, truth.height].map(|it| it as f32);
    ///         let taxi = Detection { bounds, label: Label::new("taxi")?, score: 0.9 };
    ///         detector.add_detections(request.frame, Some(request.area), [taxi])?;
    ///     }
    /// }
    /// assert_eq!(detector.tracks().next().unwrap().label, Some(Label::new("taxi")?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_detections(
        &mut self,
        frame: u64,
        area: Option<Rect>,
        found: impl IntoIterator<Item = Detection>,
    ) -> Result<(), Error> {
        let (size, scale, next) = (self.plan.layout.size(), self.plan.scale, self.frames());
        let shift = self.pipeline.camera.shift;
        let detections = self.pipeline.detections_mut().ok_or(Error::SwitchedOff("detections"))?;
        let area = area.unwrap_or(size.rect());
        let spans = [(area.x, area.width, size.width), (area.y, area.height, size.height)];
        if spans.iter().any(|&(start, len, limit)| len == 0 || start.saturating_add(len) > limit) {
            return Err(DetectionError::Area(size).into());
        } else if frame > next || next - frame > MAX_DETECTION_DELAY {
            return Err(DetectionError::Frame { given: frame, next }.into());
        }
        let mut found = found.into_iter().map(|it| DetectionError::check(it, size));
        let (time, shift) = match detections.stamp(frame) {
            Some(stamp) => (stamp.time, stamp.shift),
            None if frame == next => (Duration::MAX, shift),
            None => return Ok(found.try_for_each(|it| it.map(drop))?),
        };
        let analysed = |detection: Detection| {
            let [x, y, width, height] = detection.bounds.map(|it| it / scale as f32);
            Detection {
                bounds: [x - f32::from(shift.x), y - f32::from(shift.y), width, height],
                ..detection
            }
        };
        // An edge of the frame stays an edge, however the camera shakes.
        let span = |(start, len, limit): (usize, usize, usize), by: i16| {
            let (end, last) = (start + len, limit.div_ceil(scale));
            let moved = |at: usize| at.saturating_add_signed(-isize::from(by)).min(last);
            (if start == 0 { 0 } else { moved(start / scale) })..if end == limit {
                last
            } else {
                moved(end.div_ceil(scale))
            }
        };
        let area = Rect::spanning(span(spans[0], shift.x), span(spans[1], shift.y));
        Ok(detections
            .add(area, time, found.map(|it| it.map(analysed)), || DetectionError::TooMany)?)
    }

    /// The parts of the last frame that a detector should examine, the most urgent first. A request
    /// stands until [`add_detections`](Self::add_detections) answers it, or the need passes. There are
    /// none unless [`detections`](crate::Config::detections) is on.
    pub fn requests(&self) -> impl Iterator<Item = Request> + use<> {
        let mut chosen = [None::<Request>; MAX_REQUESTS];
        for slot in 0..MAX_REQUESTS {
            let is_served = |subject: Rect| {
                chosen.iter().flatten().any(|Request { area, .. }| {
                    area.intersection(subject) == subject
                        && area.width
                            <= (MOST_CONTEXT * subject.width.max(subject.height)).max(LEAST_SIDE)
                })
            };
            let open = self.pipeline.detections().into_iter().flat_map(|it| self.wanted(it));
            let best = open.filter(|(request, _)| !is_served(request.subject)).min_by(urgency);
            let Some((request, _)) = best else { break };
            chosen[slot] = Some(request);
        }
        chosen.into_iter().flatten()
    }

    /// Every open request, and its claim among those of the same reason.
    fn wanted<'a>(
        &'a self,
        detections: &'a Detections,
    ) -> impl Iterator<Item = (Request, f32)> + 'a {
        let (now, size) = (self.time(), self.plan.layout.size());
        let objects = self.nearing_alarm().filter(move |&(_, place, _)| {
            !detections.has_examined(place, now.saturating_sub(RECHECK))
        });
        let objects =
            objects.map(|(id, place, left)| (RequestReason::Alarm, id, place, -left.as_secs_f32()));
        let tracks = self.tracking().into_iter().flat_map(|tracking| tracking.tracker.uncertain());
        // The tracker hears of an answer only with the next frame.
        let tracks = tracks.filter(move |(track, ..)| {
            !detections
                .arrived(now)
                .any(|look| look.area.intersection(track.bounds) == track.bounds)
        });
        let tracks =
            tracks.map(|(track, reason, overdue)| (reason, track.id, track.bounds, overdue));
        objects.chain(tracks).filter_map(move |(reason, id, place, claim)| {
            let subject = self.plan.to_frame(place, self.pipeline.camera.shift);
            let context =
                if reason == RequestReason::Alarm { OBJECT_CONTEXT } else { TRACK_CONTEXT };
            let (area, frame) =
                (square_around(subject, context, size), self.frames().checked_sub(1)?);
            (subject.area() > 0).then_some((Request { area, frame, reason, id, subject }, claim))
        })
    }

    /// The id and analysed box of each object whose alarm is near, and the time that is left.
    fn nearing_alarm(&self) -> impl Iterator<Item = (u64, Rect, Duration)> + '_ {
        let objects = self.pipeline.statics.iter().flat_map(|statics| statics.objects());
        let settings = self.plan.object_settings();
        objects.filter_map(move |object| {
            let left = object.time_to_alarm(&self.plan, &settings, self.clock.now)?;
            (left <= NOTICE).then_some((object.id, object.bounds, left))
        })
    }

    /// Called when every stage has seen the last frame.
    pub(crate) fn retire_detections(&mut self) {
        let (frame, time, shift) = (self.frames() - 1, self.time(), self.pipeline.camera.shift);
        if let Some(detections) = self.pipeline.detections_mut() {
            detections.end_frame(frame, time, shift);
        }
    }
}

fn urgency((a, a_claim): &(Request, f32), (b, b_claim): &(Request, f32)) -> Ordering {
    a.reason.cmp(&b.reason).then(b_claim.total_cmp(a_claim))
}

fn square_around(subject: Rect, context: usize, frame: Size) -> Rect {
    let side = (context * subject.width.max(subject.height)).max(LEAST_SIDE);
    let span = |start: usize, len: usize, limit: usize| {
        let side = side.min(limit);
        let first = ((2 * start + len).saturating_sub(side) / 2).min(limit - side);
        first..first + side
    };
    Rect::spanning(
        span(subject.x, subject.width, frame.width),
        span(subject.y, subject.height, frame.height),
    )
}
