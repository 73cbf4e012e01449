//! From the host's timestamps, whatever they do, to time that only runs forward.

use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_objects::Moment;

/// A step between frames counts for at most this, or twice the step before if that is more.
const LONGEST_SURPRISE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct Clock {
    pub now: Moment,
    /// Frames so far.
    pub frames: u64,
    /// The stream time between the last two.
    pub interval: Duration,
    pub last_timestamp: Option<Duration>,
    /// Frames since the timestamp last moved. Their time is taken off the next step.
    repeats: u32,
    repeat_period: Option<Duration>,
    /// Stream time that has not been watched yet.
    unwatched: Duration,
    last_step: Duration,
}

persist!(Clock { now, frames, last_timestamp, repeats, repeat_period, unwatched, last_step });

impl Clock {
    /// Moves stream time on to a frame. One that has no timestamp, or none later than the last, comes
    /// a `period` after the last.
    pub fn arrive(&mut self, timestamp: Option<Duration>, period: Duration) {
        let step = match (timestamp, self.last_timestamp) {
            _ if self.frames == 0 => Duration::ZERO,
            (Some(now), Some(last)) if now > last => {
                let (gap, repeats) = (now - last, core::mem::take(&mut self.repeats));
                let counted = self.repeat_period.unwrap_or(period).saturating_mul(repeats);
                // Coarse timestamps tell the true period better than the settings do.
                self.repeat_period =
                    (repeats > 1).then(|| (gap / repeats.saturating_add(1)).min(LONGEST_SURPRISE));
                gap.saturating_sub(counted)
            }
            (Some(now), Some(last)) if now < last => {
                (self.repeats, self.repeat_period) = (0, None);
                period
            }
            (_, last) => {
                self.repeats = self.repeats.saturating_add(last.is_some().into());
                self.repeat_period.unwrap_or(period)
            }
        };
        self.last_timestamp = timestamp.or(self.last_timestamp);
        self.interval = step;
        self.frames = self.frames.saturating_add(1);
        self.now.stream = self.now.stream.saturating_add(step);
        self.unwatched = self.unwatched.saturating_add(step);
    }

    /// A stream time on the host's clock.
    pub fn timestamp_at(&self, time: Duration) -> Option<Duration> {
        Some(self.last_timestamp?.saturating_sub(self.now.stream.saturating_sub(time)))
    }

    /// Moves watched time on to the last frame, and returns the step. A gap counts as a short one,
    /// because nobody saw what happened in it.
    pub fn watch(&mut self) -> Duration {
        let step = core::mem::take(&mut self.unwatched)
            .min(LONGEST_SURPRISE.max(self.last_step.saturating_mul(2)));
        self.last_step = step;
        self.now.watched = self.now.watched.saturating_add(step);
        step
    }
}
