//! Finding the speeds that give a summary a wanted length.

use crate::scheduler::Playhead;
use crate::{
    Cue, Error, EventCue, ForegroundCue, Index, MaxSpeed, MotionCue, Pace, Scheduler, Shot,
};
use alloc::vec::Vec;
use core::time::Duration;

/// The share of the length that events cannot take from the rest.
const RESERVED_SHARE: f64 = 0.1;
/// Speeds are scaled by at most two to this power, either way. An infinite one starts from there.
const OCTAVES: f64 = 32.0;
/// The search ends when the length is off by no more than this share.
const TOLERANCE: f64 = 0.002;
const MAX_TRIALS: usize = 32;

/// What the cues said of a frame, kept so that each trial is quick.
struct Sample {
    step: f32,
    speed: f32,
    is_event: bool,
}

struct Samples {
    first_frame: u64,
    samples: Vec<Sample>,
}

impl Samples {
    fn new(index: &Index, pace: &Pace) -> Result<Self, Error> {
        let top_speed = MaxSpeed(pace.max_speed.min(libm::exp2(OCTAVES)));
        let mut others = Scheduler::without_cues(pace)?
            .with(ForegroundCue::new(pace))
            .with(top_speed)
            .with(MotionCue::with_hindsight(pace, index));
        let mut events = EventCue::with_hindsight(pace, index);
        let samples = index.plain_observations().filter_map(|observation| {
            let is_event = events.speed(&observation).is_finite();
            let (_, step, speed) = others.consult(&observation)?;
            Some(Sample { step: step as f32, speed: speed as f32, is_event })
        });
        Ok(Self { first_frame: index.frame_at(pace.from), samples: samples.collect() })
    }

    /// The summary frames that the events, or the rest, take at the speeds that `speed` gives.
    fn length_of(&self, events: bool, speed: impl Fn(&Sample) -> f64) -> f64 {
        let chosen = self.samples.iter().filter(|sample| sample.is_event == events);
        chosen.map(|sample| f64::from(sample.step) / speed(sample)).sum()
    }

    /// The shots when speeds are scaled by `factor`, and events run at no more than `event_speed`.
    fn shots(&self, factor: f64, event_speed: f64) -> impl Iterator<Item = Shot> {
        let mut playhead = Playhead::default();
        self.samples.iter().zip(self.first_frame..).filter_map(move |(sample, frame)| {
            let speed = (f64::from(sample.speed) * factor).max(1.0);
            let speed = if sample.is_event { speed.min(event_speed) } else { speed };
            Some(Shot { frame, position: playhead.advance(sample.step.into(), speed)?, speed })
        })
    }
}

pub fn shots(index: &Index, pace: &Pace, length: Duration) -> Result<Vec<Shot>, Error> {
    let samples = Samples::new(index, pace)?;
    let wanted = libm::round(length.as_secs_f64() * pace.frame_rate).max(1.0);
    let reserved = samples.length_of(false, |it| it.speed.into()).min(wanted * RESERVED_SHARE);
    let event_speed = pace.event_speed.max(samples.length_of(true, |_| 1.0) / (wanted - reserved));

    // The length falls as the factor grows, so its logarithm is found by bisection.
    let (mut low, mut high, mut best) = (-OCTAVES, OCTAVES, (f64::INFINITY, 1.0));
    for _ in 0..MAX_TRIALS {
        let middle = (low + high) / 2.0;
        let factor = libm::exp2(middle);
        let last = samples.shots(factor, event_speed).last();
        let excess = last.map_or(0.0, |shot| shot.position as f64 + 1.0) - wanted;
        if excess.abs() <= best.0 {
            best = (excess.abs(), factor);
        }
        if best.0 <= wanted * TOLERANCE {
            break;
        }
        *(if excess > 0.0 { &mut low } else { &mut high }) = middle;
    }
    Ok(samples.shots(best.1, event_speed).collect())
}
