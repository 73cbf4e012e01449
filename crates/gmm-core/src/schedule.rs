//! Which bands learn from a frame.
//!
//! Learning costs several times as much as classifying, and a background changes little between
//! frames. So bands take turns, each learning a few times a second at a rate to match.

use core::time::Duration;
use stillwatch_compute::persist;

/// Groups of bands that take turns.
const GROUPS: usize = 16;

/// For each group of bands that learns from one frame, the time since it last did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    elapsed: [Duration; GROUPS],
    frame: Duration,
}

impl Turn {
    /// Every band learns from a frame that came `elapsed` after the last.
    pub fn whole(elapsed: Duration) -> Self {
        Self { elapsed: [elapsed; GROUPS], frame: elapsed }
    }

    /// The time that the frame stands for in band `index`, if it is that band's turn.
    pub fn of(&self, index: usize) -> Option<Duration> {
        Some(self.elapsed[index % GROUPS]).filter(|elapsed| !elapsed.is_zero())
    }

    /// The time since the last frame.
    pub fn frame_time(&self) -> Duration {
        self.frame
    }
}

/// Spreads learning evenly over frames, at any frame rate.
#[derive(Clone, Debug, Default)]
pub struct UpdateSchedule {
    waited: [Duration; GROUPS],
    credit: Duration,
    next: usize,
}

persist!(UpdateSchedule { waited, credit, next } valid |schedule| schedule.next < GROUPS);

impl UpdateSchedule {
    /// The turn for a frame that came `elapsed` after the last, if each band is to learn once in
    /// every `interval`. Where frames are further apart than that, every band learns from each.
    pub fn advance(&mut self, elapsed: Duration, interval: Duration) -> Turn {
        let (mut turn, slot) =
            (Turn { frame: elapsed, ..Turn::default() }, interval / GROUPS as u32);
        self.waited.iter_mut().for_each(|waited| *waited = waited.saturating_add(elapsed));
        self.credit = self.credit.saturating_add(elapsed).min(interval);
        for _ in 0..GROUPS {
            let Some(rest) = self.credit.checked_sub(slot) else { break };
            // Striding by three keeps the bands of one turn apart.
            let group = self.next * 3 % GROUPS;
            turn.elapsed[group] = core::mem::take(&mut self.waited[group]);
            (self.credit, self.next) = (rest, (self.next + 1) % GROUPS);
        }
        turn
    }
}
