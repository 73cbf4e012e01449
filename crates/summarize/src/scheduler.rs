//! Keeping or skipping each frame as it arrives.

use crate::{Cue, Error, EventCue, ForegroundCue, MaxSpeed, MotionCue, Observation, Pace};
use alloc::{boxed::Box, vec::Vec};
use core::{fmt, time::Duration};

/// A step between frames counts for at most this many seconds, or twice the step before if that is
/// more. Otherwise a gap in the recording would freeze the summary.
const LONGEST_SURPRISE: f64 = 1.0;

/// A frame that the summary keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The source's frame, from 0.
    pub frame: u64,
    /// The summary's frame, from 0, at which it appears. It stays until the next shot's, which is
    /// more than one later where the source has too few frames to fill the summary's rate.
    pub position: u64,
    /// The speed at this frame, as a multiple of real time.
    pub speed: f64,
}

/// Decides for each frame, as it arrives, whether a summary keeps it.
///
/// ```
/// use std::time::Duration;
/// use stillwatch_summarize::{Observation, Pace, Scheduler};
///
/// let crowded = |seen: &Observation| if seen.foreground > 0.2 { 4.0 } else { f64::INFINITY };
/// let mut scheduler = Scheduler::new(&Pace::default())?.with(crowded);
/// let kept: Vec<_> = (0..10)
///     .filter_map(|frame| scheduler.push(&Observation::new(Duration::from_millis(frame * 40), 0.3)))
///     .map(|shot| shot.frame)
///     .collect();
/// assert_eq!(kept, [0, 4, 8]);
/// # Ok::<(), stillwatch_summarize::Error>(())
/// ```
pub struct Scheduler {
    pub(crate) pace: Pace,
    cues: Vec<Box<dyn Cue + Send>>,
    steps: Steps,
    playhead: Playhead,
    frames: u64,
}

impl Scheduler {
    /// A scheduler with the usual cues: foreground change, motion, events and a maximum speed.
    pub fn new(pace: &Pace) -> Result<Self, Error> {
        Self::with_usual_cues(pace, EventCue::new(pace), MotionCue::new(pace))
    }

    pub(crate) fn with_usual_cues(
        pace: &Pace,
        events: EventCue,
        motion: MotionCue,
    ) -> Result<Self, Error> {
        let scheduler = Self::without_cues(pace)?.with(events).with(motion);
        Ok(scheduler.with(ForegroundCue::new(pace)).with(MaxSpeed(pace.max_speed)))
    }

    /// A scheduler that takes only `frame_rate`, `from` and `to` from `pace`.
    pub fn without_cues(pace: &Pace) -> Result<Self, Error> {
        pace.validate()?;
        let (steps, playhead) = Default::default();
        Ok(Self { pace: pace.clone(), cues: Vec::new(), steps, playhead, frames: 0 })
    }

    /// Adds a cue. The slowest sets the speed (equation 6.1), which is never below 1.
    pub fn with(mut self, cue: impl Cue + Send + 'static) -> Self {
        self.cues.push(Box::new(cue));
        self
    }

    /// Takes the next frame, and returns its place in the summary if it is kept.
    pub fn push(&mut self, observation: &Observation) -> Option<Shot> {
        let (frame, step, speed) = self.consult(observation)?;
        Some(Shot { frame, position: self.playhead.advance(step, speed)?, speed })
    }

    /// The frame's number, its step in summary frames at normal speed, and the cues' speed, if the
    /// summary covers it.
    pub(crate) fn consult(&mut self, observation: &Observation) -> Option<(u64, f64, f64)> {
        let speeds = self.cues.iter_mut().map(|cue| cue.speed(observation));
        let speed = speeds.fold(f64::INFINITY, f64::min).max(1.0);
        let (frame, step) = (self.frames, self.steps.to(observation.time));
        self.frames += 1;
        self.pace.covers(observation.time).then_some((frame, step * self.pace.frame_rate, speed))
    }

    /// The length of the summary so far.
    pub fn length(&self) -> Duration {
        time_at(self.playhead.length, self.pace.frame_rate)
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Scheduler");
        fields.field("pace", &self.pace).field("frames", &self.frames).finish_non_exhaustive()
    }
}

pub(crate) fn time_at(position: u64, frame_rate: f64) -> Duration {
    Duration::try_from_secs_f64(position as f64 / frame_rate).unwrap_or(Duration::MAX)
}

/// From times to the seconds between them, with gaps cut short.
#[derive(Default)]
pub(crate) struct Steps {
    latest: Option<Duration>,
    last_step: f64,
}

impl Steps {
    pub fn to(&mut self, time: Duration) -> f64 {
        let latest = self.latest.unwrap_or(time);
        self.latest = Some(latest.max(time));
        let longest = LONGEST_SURPRISE.max(2.0 * self.last_step);
        self.last_step = time.saturating_sub(latest).as_secs_f64().min(longest);
        self.last_step
    }
}

/// How far the summary has come. At a steady whole speed it keeps the same frames as figure 6.6,
/// and it also follows fractional speeds and uneven timestamps.
#[derive(Default)]
pub(crate) struct Playhead {
    /// In summary frames.
    place: f64,
    /// One past the last position that was given out.
    pub length: u64,
    is_at_normal_speed: bool,
}

impl Playhead {
    /// Moves on by `step` summary frames at `speed`, and returns the position if it is a new one.
    pub fn advance(&mut self, step: f64, speed: f64) -> Option<u64> {
        let advance = if self.length == 0 { 0.0 } else { step / speed };
        self.place += advance;
        // Each position takes the frame that is nearest to it.
        let position = (self.place + advance.min(1.0) / 2.0) as u64;
        let was_at_normal_speed = core::mem::replace(&mut self.is_at_normal_speed, speed == 1.0);
        if self.is_at_normal_speed && !was_at_normal_speed {
            // In step with the positions, no jitter in the timestamps can drop a frame.
            self.place = position as f64;
        }
        (position >= self.length).then(|| {
            self.length = position.saturating_add(1);
            position
        })
    }
}
