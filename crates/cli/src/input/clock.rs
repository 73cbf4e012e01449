//! From a source's timestamps to times that start at zero and never go back.

use crate::video::Rate;
use std::time::Duration;

/// A step back of more microseconds than this is a clock that was reset, not frames out of order.
const RESET: i64 = 1_000_000;

pub struct Clock {
    rate: Rate,
    /// What is added to a timestamp to give a time.
    offset: Option<i64>,
    /// The time of the last frame that had a timestamp, and the frames since.
    anchor: i64,
    frames_since: u64,
    latest: i64,
}

impl Clock {
    pub fn new(rate: Rate) -> Self {
        Self { rate, offset: None, anchor: 0, frames_since: 0, latest: 0 }
    }

    /// The time of the next frame, whose timestamp is in microseconds.
    pub fn tick(&mut self, timestamp: Option<i64>) -> Duration {
        let elapsed = self.rate.time_of(self.frames_since).as_micros().try_into();
        let mut time = self.anchor.saturating_add(elapsed.unwrap_or(i64::MAX));
        if let Some(timestamp) = timestamp {
            match self.offset.map(|offset| timestamp.saturating_add(offset)) {
                Some(stated) if stated >= self.latest - RESET => time = stated.max(self.latest),
                _ => self.offset = Some(time.saturating_sub(timestamp)),
            }
            (self.anchor, self.frames_since) = (time, 0);
        }
        self.frames_since += 1;
        self.latest = time;
        Duration::from_micros(time.unsigned_abs())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    fn times<const N: usize>(milliseconds: [Option<i64>; N]) -> [u128; N] {
        let mut clock = Clock::new(Rate::DEFAULT);
        milliseconds.map(|stamp| clock.tick(stamp.map(|stamp| stamp * 1000)).as_millis())
    }

    #[test]
    fn gaps_are_kept_and_missing_timestamps_follow_the_rate() {
        assert_eq!(times([Some(-80), Some(120), None, None, Some(900)]), [0, 200, 240, 280, 980]);
    }

    #[test]
    fn frames_out_of_order_cause_no_drift() {
        assert_eq!(times([0, 80, 40, 120, 120, 200].map(Some)), [0, 80, 80, 120, 120, 200]);
    }

    #[test]
    fn time_goes_on_after_the_source_clock_is_reset() {
        assert_eq!(times([9000, 9040, 0, 100].map(Some)), [0, 40, 80, 180]);
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn time_never_goes_back(timestamps: Vec<Option<i64>>) {
            let mut clock = Clock::new(Rate::DEFAULT);
            let times: Vec<_> = timestamps.into_iter().map(|stamp| clock.tick(stamp)).collect();
            prop_assert!(times.is_sorted());
        }
    }
}
