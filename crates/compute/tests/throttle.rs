//! A throttled stage runs about as often as it asks to, and is told all of the time.

use std::time::Duration;
use stillwatch_compute::Throttle;

#[test]
fn a_stage_runs_on_the_frame_nearest_its_interval() {
    for (period, frames) in [(10, 8), (33, 2), (40, 2), (66, 1), (1000, 1)] {
        let (period, mut throttle) = (Duration::from_millis(period), Throttle::default());
        let runs: Vec<_> =
            (0..48).filter_map(|_| throttle.due(period, Duration::from_millis(80))).collect();
        assert_eq!(runs, vec![period * frames; 48 / frames as usize]);
    }
}
