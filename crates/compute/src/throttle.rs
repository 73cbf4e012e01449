//! Running a stage less often than frames come.

use crate::persist;
use core::time::Duration;

/// The time since a stage last ran. Light and resting objects change far more slowly than a fast camera's frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Throttle {
    waited: Duration,
}

persist!(Throttle { waited });

impl Throttle {
    /// Takes in a frame that came `elapsed` after the last. If it is the nearest to an `interval`
    /// since the stage last ran, the stage is to run, and this gives the time since then.
    pub fn due(&mut self, elapsed: Duration, interval: Duration) -> Option<Duration> {
        self.waited = self.waited.saturating_add(elapsed);
        (self.waited.saturating_add(elapsed / 2) >= interval)
            .then(|| core::mem::take(&mut self.waited))
    }
}
