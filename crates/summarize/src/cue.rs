//! Reasons to slow down.

use crate::{Event, Index, Observation, Pace};
use alloc::{string::String, vec::Vec};
use core::{cmp::Reverse, ops::Range, time::Duration};

/// The rate at which the thesis's settings for each frame were chosen.
const REFERENCE_RATE: f64 = 25.0;

/// One opinion on how fast the video may run. Any closure of the same shape is a cue.
pub trait Cue {
    /// The greatest speed that suits this frame, as a multiple of real time; infinite for no
    /// opinion. It is called once for each frame, in order.
    fn speed(&mut self, observation: &Observation) -> f64;
}

impl<F: FnMut(&Observation) -> f64> Cue for F {
    fn speed(&mut self, observation: &Observation) -> f64 {
        self(observation)
    }
}

/// A speed that is never exceeded.
#[derive(Clone, Copy, Debug)]
pub struct MaxSpeed(pub f64);

impl Cue for MaxSpeed {
    fn speed(&mut self, _: &Observation) -> f64 {
        self.0
    }
}

/// Slows down as the amount of foreground changes (equations 6.2 and 6.3).
///
/// Changes add up to a score, which sets a marker on passing 1. The speed drops at a marker, and
/// gains 1 with each 25th of a second. So a steady crowd runs fast, and an entry into a room slowly.
#[derive(Clone, Debug)]
pub struct ForegroundCue {
    weight: f64,
    retention: f64,
    last: Option<(Duration, f32)>,
    score: f64,
    /// Frames at the reference rate since the last marker.
    waited: f64,
}

impl ForegroundCue {
    /// A cue with `pace`'s `change_weight` and `retention`.
    pub fn new(pace: &Pace) -> Self {
        Self {
            weight: pace.change_weight,
            retention: pace.retention,
            last: None,
            score: 0.0,
            waited: f64::INFINITY,
        }
    }
}

impl Cue for ForegroundCue {
    fn speed(&mut self, observation: &Observation) -> f64 {
        let (time, share) = (observation.time, observation.share());
        let (last_time, last_share) = self.last.unwrap_or((time, share));
        self.last = Some((time.max(last_time), share));
        let frames = time.saturating_sub(last_time).as_secs_f64() * REFERENCE_RATE;
        if self.retention < 1.0 {
            self.score *= libm::pow(self.retention, frames);
        }
        self.score += self.weight * f64::from((share - last_share).abs());
        let mut ramp = frames;
        if self.score > 1.0 {
            // A score far past 1 stands for several markers, which a slow camera has merged.
            ramp /= self.score;
            (self.score, self.waited) = (0.0, 0.0);
        }
        let start = 1.0 + self.waited;
        self.waited += frames;
        // The mean speed over the ramp, so that the camera's rate makes little difference.
        if ramp > 0.0 { ramp / libm::log1p(ramp / start) } else { start }
    }
}

/// Slows down while anything moves, however small it is: from `motion_start` to `motion_end`.
///
/// The speed starts at 1 and gains 1 with each second, up to `motion_speed`. So what is in view for
/// only a moment is seen too.
#[derive(Clone, Debug)]
pub struct MotionCue {
    top_speed: f64,
    /// When motions that are yet to be reported begin, with the earliest last.
    ahead: Vec<Duration>,
    /// How many have begun and are yet to be reported.
    unreported: usize,
    /// The zones in which motion is going on.
    zones: Vec<Option<String>>,
    latest_start: Duration,
}

impl MotionCue {
    /// A cue that slows down once motion is reported. It has no opinion if `pace` names
    /// [kinds](Pace::kinds), and motion is not among them.
    pub fn new(pace: &Pace) -> Self {
        let is_left_out = |kinds: &Vec<String>| !kinds.iter().any(|it| it.starts_with("motion"));
        let is_off = pace.kinds.as_ref().is_some_and(is_left_out);
        let top_speed = if is_off { f64::INFINITY } else { pace.motion_speed };
        let (ahead, unreported, zones, latest_start) = Default::default();
        Self { top_speed, ahead, unreported, zones, latest_start }
    }

    /// A cue that slows down from when each motion in `index` began, a little before its report.
    pub fn with_hindsight(pace: &Pace, index: &Index) -> Self {
        let starts = index.events().iter().rev().filter(|event| event.is("motion_start"));
        Self { ahead: starts.map(Event::moment).collect(), ..Self::new(pace) }
    }
}

impl Cue for MotionCue {
    fn speed(&mut self, Observation { time, events, .. }: &Observation) -> f64 {
        while let Some(start) = self.ahead.pop_if(|start| *start <= *time) {
            (self.latest_start, self.unreported) = (start, self.unreported + 1);
        }
        for event in events.iter().filter(|event| event.is("motion")) {
            self.zones.retain(|zone| *zone != event.zone);
            if event.is("motion_start") {
                self.zones.push(event.zone.clone());
                self.latest_start = self.latest_start.max(event.moment());
                self.unreported = self.unreported.saturating_sub(1);
            }
        }
        if self.top_speed.is_infinite() || self.zones.is_empty() && self.unreported == 0 {
            return f64::INFINITY;
        }
        self.top_speed.min(1.0 + time.saturating_sub(self.latest_start).as_secs_f64())
    }
}

/// Slows down for events (equation 6.4).
#[derive(Clone, Debug)]
pub struct EventCue {
    pace: Pace,
    /// Slow stretches that are yet to start, with the earliest last.
    ahead: Vec<Range<Duration>>,
    slow_until: Duration,
}

impl EventCue {
    /// A cue that slows down once an event is reported.
    pub fn new(pace: &Pace) -> Self {
        Self { pace: pace.clone(), ahead: Vec::new(), slow_until: Duration::ZERO }
    }

    /// A cue that also slows down around the [moment](Event::moment) of each event in `index`,
    /// and where an object's owner leaves it.
    pub fn with_hindsight(pace: &Pace, index: &Index) -> Self {
        let margin = pace.event_margin;
        let around = |time: Duration| time.saturating_sub(margin)..time.saturating_add(margin);
        let events = index.events().iter().filter(|event| pace.slows_for(event));
        let moments = events.flat_map(|event| event.owner_left.into_iter().chain([event.moment()]));
        let mut ahead: Vec<_> = moments.map(around).collect();
        ahead.sort_unstable_by_key(|stretch| Reverse(stretch.start));
        Self { ahead, ..Self::new(pace) }
    }
}

impl Cue for EventCue {
    fn speed(&mut self, Observation { time, events, .. }: &Observation) -> f64 {
        while let Some(stretch) = self.ahead.pop_if(|stretch| stretch.start <= *time) {
            self.slow_until = self.slow_until.max(stretch.end);
        }
        let is_reported = events.iter().any(|event| self.pace.slows_for(event));
        if is_reported {
            self.slow_until = self.slow_until.max(time.saturating_add(self.pace.event_hold));
        }
        if is_reported || *time < self.slow_until { self.pace.event_speed } else { f64::INFINITY }
    }
}
