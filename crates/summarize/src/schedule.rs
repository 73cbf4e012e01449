//! A whole summary, planned from an index.

use crate::scheduler::{Playhead, Steps, time_at};
use crate::{Error, EventCue, Index, MotionCue, Observation, Pace, Scheduler, Shot, fit};
use alloc::vec::Vec;
use core::{ops::RangeInclusive, time::Duration};

/// The frames of a summary, known before any is decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    shots: Vec<Shot>,
    frame_rate: f64,
}

impl Schedule {
    /// The summary of `index` at `pace`, with the usual cues and with hindsight.
    pub fn new(index: &Index, pace: &Pace) -> Result<Self, Error> {
        let events = EventCue::with_hindsight(pace, index);
        let scheduler =
            Scheduler::with_usual_cues(pace, events, MotionCue::with_hindsight(pace, index))?;
        Ok(Self::run(index.plain_observations(), scheduler))
    }

    /// The summary that a new `scheduler`, with any cues, makes of `index`.
    pub fn replay(index: &Index, scheduler: Scheduler) -> Self {
        Self::run(index.observations(), scheduler)
    }

    fn run(frames: impl Iterator<Item = Observation>, mut scheduler: Scheduler) -> Self {
        let shots = frames.filter_map(|seen| scheduler.push(&seen)).collect();
        Self { shots, frame_rate: scheduler.pace.frame_rate }
    }

    /// Only these stretches of `index`, such as the hits of a search, each at normal speed. They are
    /// in the order of their starts, and may overlap. Of `pace`, only the frame rate counts.
    pub fn of_stretches(
        index: &Index,
        pace: &Pace,
        stretches: impl IntoIterator<Item = RangeInclusive<Duration>>,
    ) -> Result<Self, Error> {
        pace.validate()?;
        let (mut shots, mut playhead, mut frame) = (Vec::new(), Playhead::default(), 0);
        for stretch in stretches {
            frame = index.frame_at(*stretch.start()).max(frame);
            let mut steps = Steps::default();
            steps.to(index.time(frame.saturating_sub(1)).unwrap_or_default());
            while let Some(time) = index.time(frame).filter(|time| time <= stretch.end()) {
                let position = playhead.advance(steps.to(time) * pace.frame_rate, 1.0);
                shots.extend(position.map(|position| Shot { frame, position, speed: 1.0 }));
                frame += 1;
            }
        }
        Ok(Self { shots, frame_rate: pace.frame_rate })
    }

    /// The summary that comes nearest to `length`. Nothing is slower than real time, so it is no
    /// longer than the source.
    ///
    /// Events keep their speed, and all other speeds are scaled by one factor. Only if events would
    /// leave the rest less than a tenth of the length do they run faster too.
    pub fn fit(index: &Index, pace: &Pace, length: Duration) -> Result<Self, Error> {
        Ok(Self { shots: fit::shots(index, pace, length)?, frame_rate: pace.frame_rate })
    }

    /// The frames that are kept, in order.
    pub fn shots(&self) -> &[Shot] {
        &self.shots
    }

    /// The shot that stands for the source's `frame`: its own, or else the last one before it.
    pub fn shot_at(&self, frame: u64) -> Option<&Shot> {
        self.shots[..self.shots.partition_point(|shot| shot.frame <= frame)].last()
    }

    /// The summary's frames a second.
    pub fn frame_rate(&self) -> f64 {
        self.frame_rate
    }

    /// The number of the summary's frames, with those that repeat a shot.
    pub fn frames(&self) -> u64 {
        self.shots.last().map_or(0, |shot| shot.position.saturating_add(1))
    }

    /// How long the summary plays.
    pub fn length(&self) -> Duration {
        self.time_at(self.frames())
    }

    /// The summary's time at a [position](Shot::position).
    pub fn time_at(&self, position: u64) -> Duration {
        time_at(position, self.frame_rate)
    }
}
