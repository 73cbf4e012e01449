//! The frame rate that timestamps show. ffmpeg's own is the finest grid that they all lie on, which
//! is far too high where they jitter.

use crate::video::Rate;

/// A stated rate is believed if the measured one is within this share of it.
const AGREEMENT: f64 = 0.1;
/// A measured rate is rounded to whole or half frames a second if that changes it by less.
const ROUNDING: f64 = 0.03;
/// Microseconds by which a steady rate's steps may differ, in a file that counts milliseconds.
const TICK: f64 = 1500.0;
/// The most frames, and microseconds, that are looked at.
const FRAMES: usize = 48;
const SPAN: i64 = 3_000_000;

fn agrees(stated: Option<Rate>, per_second: f64) -> bool {
    stated.is_some_and(|rate| (per_second / rate.per_second() - 1.0).abs() < AGREEMENT)
}

/// Whether the first frames' `timestamps` settle the rate. Two do, if they bear out the `stated` one.
pub fn is_settled(stated: Option<Rate>, timestamps: &[Option<i64>]) -> bool {
    match *timestamps {
        [.., None] => true,
        [Some(first), .., Some(last)] => {
            let span = last.saturating_sub(first);
            let is_period = |rate: Rate| (span as f64 - 1e6 / rate.per_second()).abs() < TICK;
            let bears_out = timestamps.len() == 2 && stated.is_some_and(is_period);
            bears_out || span >= SPAN || timestamps.len() >= FRAMES
        }
        _ => false,
    }
}

/// The stated rate, unless the timestamps contradict it. Gaps and repeats do not count.
pub fn measure(stated: Option<Rate>, timestamps: &[Option<i64>]) -> Option<Rate> {
    let steps = timestamps.windows(2).filter_map(|pair| pair[1]?.checked_sub(pair[0]?));
    let mut steps: Vec<_> = steps.filter(|&step| step > 0).map(|step| step as f64).collect();
    steps.sort_by(f64::total_cmp);
    // One step may be a gap.
    let Some(&median) = steps.get(steps.len() / 2).filter(|_| steps.len() > 1) else {
        return stated;
    };
    steps.retain(|&step| step < 1.9 * median);
    let rate = 1e6 * steps.len() as f64 / steps.iter().sum::<f64>();
    // The stated rate of jittering frames may be their average, which is a little off.
    let jitters = steps[steps.len() - 1] - steps[0] > TICK;
    if jitters && agrees(stated, rate) {
        return stated.map(|rate| if rate.seconds == 1001 { rate } else { rounded(rate) });
    }
    if agrees(stated, rate) || agrees(stated, 1e6 / median) || rate >= 1000.0 {
        return stated;
    }
    Some(rounded(Rate::from_per_second(rate)))
}

fn rounded(rate: Rate) -> Rate {
    let exact = rate.per_second();
    let round =
        [1, 2].map(|seconds| Rate { frames: (exact * f64::from(seconds)).round() as u32, seconds });
    round
        .into_iter()
        .find(|round| (round.per_second() / exact - 1.0).abs() < ROUNDING)
        .unwrap_or(rate)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measured(stated: &str, milliseconds: impl Iterator<Item = i64>) -> f64 {
        let timestamps: Vec<_> = milliseconds.map(|it| Some(it * 1000)).collect();
        measure(stated.parse().ok(), &timestamps).unwrap().per_second()
    }

    #[test]
    fn jitter_and_gaps_do_not_change_the_rate() {
        let jittered = |period: i64| (0..30).map(move |n| n * period + n * n * 7 % 41 - 20);
        assert_eq!(measured("100", jittered(100)), 10.0);
        assert_eq!(measured("40000/4023", jittered(100)), 10.0);
        assert_eq!(measured("", jittered(80)), 12.5);
        assert_eq!(measured("100", (0..30).map(|n| n * 100 + n / 20 * 60_000)), 10.0);
        assert_eq!(measured("30000/1001", (0..30).map(|n| n * 33)), 30000.0 / 1001.0);
    }
}
