//! Cues, schedules and fitting.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::ops::Range;
use std::time::Duration;
use stillwatch_summarize::{
    Event, Index, IndexWriter, MaxSpeed, Observation, Pace, Schedule, Scheduler, parse_time,
};

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

/// `length` seconds at `rate`, with events as their kind, their `since` and their time.
fn footage(
    rate: f64,
    length: f64,
    foreground: impl Fn(f64) -> f64,
    events: &[(&str, f64, f64)],
) -> Vec<Observation> {
    let mut frames: Vec<_> = (0..(length * rate) as u32)
        .map(|frame| f64::from(frame) / rate)
        .map(|time| Observation::new(seconds(time), foreground(time) as f32))
        .collect();
    for &(kind, since, time) in events {
        let frame = (time * rate) as usize;
        let mut event = Event::new(kind, frame as u64, frames[frame].time);
        event.since = seconds(since);
        frames[frame].events.push(event);
    }
    frames
}

fn index(frames: &[Observation]) -> Index {
    let mut writer = IndexWriter::new([("", ""); 0]);
    frames.iter().for_each(|frame| writer.push(frame));
    Index::parse(&writer.finish()).unwrap()
}

fn pace(settings: &[(&str, &str)]) -> Pace {
    let mut pace = Pace::default();
    settings.iter().for_each(|(key, value)| pace.set(key, value).unwrap());
    pace
}

fn schedule(frames: &[Observation], settings: &[(&str, &str)]) -> Schedule {
    Schedule::new(&index(frames), &pace(settings)).unwrap()
}

fn kept(schedule: &Schedule, frames: Range<u64>) -> usize {
    schedule.shots().iter().filter(|shot| frames.contains(&shot.frame)).count()
}

/// The first and last frame of each stretch at normal speed.
fn slow_stretches(schedule: &Schedule) -> Vec<(u64, u64)> {
    let slow = schedule.shots().iter().filter(|shot| shot.speed == 1.0);
    let frames: Vec<_> = slow.map(|shot| shot.frame).collect();
    frames.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()
}

/// Someone comes in from second 20 to 22, and stays.
fn entry(time: f64) -> f64 {
    ((time - 20.0) / 2.0).clamp(0.0, 1.0) * 0.4
}

#[test]
fn a_steady_scene_runs_at_the_maximum_speed_however_crowded() {
    let schedule = schedule(&footage(25.0, 8.0, |_| 0.6, &[]), &[]);
    let shots: Vec<_> = schedule.shots().iter().map(|it| (it.frame, it.position)).collect();
    assert_eq!(shots, (0..7).map(|position| (32 * position, position)).collect::<Vec<_>>());
    assert_eq!(schedule.length(), Duration::from_millis(7 * 40));
}

#[test]
fn an_entry_and_an_exit_both_slow_it_down() {
    let visit = |time| entry(time) - entry(time - 20.0);
    let schedule = schedule(&footage(25.0, 60.0, visit, &[]), &[]);
    // A change of 0.4 at a weight of 25 is a marker in every 5 or 6 frames, and speeds of 1 to 6.
    for start in [500, 1000] {
        assert!((14..=20).contains(&kept(&schedule, start..start + 50)));
    }
    assert_eq!(kept(&schedule, 640..960), 10);
}

#[test]
fn a_retention_below_one_forgets_slow_drift() {
    let frames = footage(25.0, 20.0, |time| time / 20.0, &[]);
    let length = |retention| schedule(&frames, &[("retention", retention)]).frames();
    assert!(length("1") > 60);
    assert_eq!(length("0.9"), 16);
}

#[test]
fn the_length_hardly_depends_on_the_camera_s_rate() {
    let length = |rate| {
        let frames = footage(rate, 300.0, entry, &[("abandoned", 100.0, 130.0)]);
        schedule(&frames, &[]).length().as_secs_f64()
    };
    for rate in [1.0, 5.0, 60.0] {
        assert!((length(rate) / length(25.0) - 1.0).abs() < 0.05, "{rate}: {}", length(rate));
    }
}

#[test]
fn hindsight_adds_the_moment_of_rest_to_the_alarm() {
    let frames =
        footage(25.0, 60.0, |_| 0.0, &[("abandoned", 10.0, 40.0), ("cleared", 10.0, 50.0)]);
    let online = Schedule::replay(&index(&frames), Scheduler::new(&Pace::default()).unwrap());
    assert_eq!(slow_stretches(&online), [(1000, 1024), (1250, 1274)]);
    assert_eq!(slow_stretches(&schedule(&frames, &[])), [(225, 274), (1000, 1024), (1200, 1274)]);
    assert_eq!(schedule(&frames, &[("event_margin", "0")]), online);
}

#[test]
fn a_mover_is_seen_however_small_or_brief_it_is() {
    let shown = |length: f64, settings| {
        let events = [("motion_start", 20.0, 20.4), ("motion_end", 20.0, 20.0 + length)];
        let schedule = schedule(&footage(25.0, 60.0, |_| 0.0, &events), settings);
        assert_eq!(kept(&schedule, 1000..1320), 10);
        kept(&schedule, 500..500 + (length * 25.0) as u64)
    };
    assert!((80..=90).contains(&shown(15.0, &[])) && shown(0.6, &[]) >= 11);
    assert!(shown(15.0, &[("kinds", "abandoned")]) <= 12);
    assert!(shown(15.0, &[("motion_speed", "inf")]) <= 12);
}

#[test]
fn the_owner_s_leaving_and_the_pick_up_play_at_normal_speed() {
    let mut frames =
        footage(25.0, 120.0, |_| 0.0, &[("abandoned", 10.0, 70.0), ("cleared", 10.0, 100.0)]);
    frames[1750].events[0].owner_left = Some(seconds(40.0));
    frames[2500].events[0].taken_at = Some(seconds(94.0));
    let expected = [(225, 274), (975, 1024), (1750, 1774), (2325, 2374), (2500, 2524)];
    assert_eq!(slow_stretches(&schedule(&frames, &[])), expected);
}

#[test]
fn stretches_play_one_after_another_and_share_what_overlaps() {
    let index = index(&footage(5.0, 60.0, |_| 0.0, &[]));
    let stretches = [(10.0, 12.0), (11.0, 13.0), (40.0, 41.0)];
    let stretches = stretches.map(|(start, end)| seconds(start)..=seconds(end));
    let schedule = Schedule::of_stretches(&index, &Pace::default(), stretches).unwrap();
    assert_eq!(slow_stretches(&schedule), [(50, 65), (200, 205)]);
    assert_eq!(schedule.frames(), 21 * 5 + 1);
}

#[test]
fn motion_is_an_event_only_when_asked_and_other_kinds_unless_left_out() {
    let frames = footage(25.0, 60.0, |_| 0.0, &[("motion_start", 10.0, 10.0), ("own", 30.0, 30.0)]);
    assert_eq!(slow_stretches(&schedule(&frames, &[("motion_speed", "inf")])), [(725, 774)]);
    assert_eq!(slow_stretches(&schedule(&frames, &[("kinds", "motion")])), [(225, 274)]);
    assert_eq!(slow_stretches(&schedule(&frames, &[("kinds", "none")])), []);
}

#[test]
fn from_and_to_bound_the_summary() {
    let index =
        index(&footage(25.0, 60.0, |_| 0.0, &[("removed", 5.0, 5.0), ("removed", 30.0, 30.0)]));
    let pace = pace(&[("from", "0:20"), ("to", "40")]);
    for schedule in [Schedule::new(&index, &pace), Schedule::fit(&index, &pace, seconds(4.0))] {
        let schedule = schedule.unwrap();
        assert_eq!((schedule.shots()[0].frame, schedule.shots()[0].position), (500, 0));
        assert_eq!((kept(&schedule, 1001..1500), slow_stretches(&schedule)), (0, vec![(725, 774)]));
    }
}

#[test]
fn the_slowest_cue_wins_but_never_below_real_time() {
    let index = index(&footage(25.0, 4.0, |_| 0.0, &[]));
    let speeds = |own: f64| {
        let scheduler = Scheduler::without_cues(&Pace::default()).unwrap().with(MaxSpeed(10.0));
        Schedule::replay(&index, scheduler.with(move |_: &Observation| own)).shots()[1].speed
    };
    assert_eq!([4.0, 20.0, f64::NAN, 0.0, -3.0].map(speeds), [4.0, 10.0, 10.0, 1.0, 1.0]);
}

#[test]
fn a_slow_camera_plays_an_event_in_real_time() {
    let schedule = schedule(&footage(5.0, 60.0, |_| 0.0, &[("removed", 30.0, 30.0)]), &[]);
    let position = |frame| schedule.shot_at(frame).unwrap().position;
    assert_eq!(position(151) - position(146), 25);
}

#[test]
fn a_gap_in_the_recording_does_not_freeze_the_summary() {
    let mut frames = footage(25.0, 64.0, |_| 0.0, &[]);
    frames[800..].iter_mut().for_each(|frame| frame.time += seconds(3600.0));
    assert_eq!(schedule(&frames, &[]).frames(), 51);
}

#[test]
fn fitting_takes_from_the_rest_before_it_takes_from_events() {
    let index = index(&footage(25.0, 600.0, entry, &[("abandoned", 100.0, 130.0)]));
    let fit = |length| Schedule::fit(&index, &Pace::default(), seconds(length)).unwrap();
    for length in [3.5, 10.0, 60.0] {
        assert_eq!(kept(&fit(length), 2475..2525) + kept(&fit(length), 3250..3275), 75);
    }
    let speed = |frame| fit(2.0).shot_at(frame).unwrap().speed;
    assert!(speed(2500) < 2.0 && speed(9000) > 1000.0, "{} {}", speed(2500), speed(9000));
    assert_eq!(fit(1e6).frames(), index.frames());
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    let mut pace = pace(&[("from", "60")]);
    let before = pace.clone();
    for (key, value, part) in [
        ("speed", "2", "max_speed"),
        ("max_speed", "0.5", "1 or more"),
        ("max_speed", "nan", "1 or more"),
        ("event_speed", "fast", "a number"),
        ("event_hold", "-1", "a time"),
        ("to", "30", "later than"),
    ] {
        let message = pace.set(key, value).unwrap_err().to_string();
        assert!(message.contains(key) && message.contains(part), "{message}");
    }
    assert_eq!(pace, before);
}

#[test]
fn times_read_as_people_type_them() {
    for text in ["90", " 90.0 ", "1:30", "00:01:30", "90s", "1.5m", "1.5 min", "0.025h"] {
        assert_eq!(parse_time(text), Some(seconds(90.0)), "{text}");
    }
    for text in ["", "1:", "-0:30", "1:75", "1:2:3:4", "inf", "nan", "5ms"] {
        assert_eq!(parse_time(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Config::default()
    })]

    #[test]
    fn a_fit_is_within_two_percent_or_a_frame(
        rate in 1.0..40.0,
        restlessness in 0.0..1.0,
        length in 0.5..110.0,
        times in prop::collection::vec(6.0..115.0, 0..40),
        max_speed in prop::sample::select(&["1", "32", "inf"]),
    ) {
        let events: Vec<_> = times.iter().map(|&time| ("abandoned", time - 5.0, time)).collect();
        let index = index(&footage(rate, 120.0, |time| restlessness * (time * time).sin().abs(), &events));
        let schedule = Schedule::fit(&index, &pace(&[("max_speed", max_speed)]), seconds(length)).unwrap();
        let error = (schedule.length().as_secs_f64() - length).abs();
        prop_assert!(error <= (0.02 * length).max(0.04), "{:?}", schedule.length());
    }

    #[test]
    fn no_frame_of_an_event_is_dropped_when_timestamps_are_rounded(time in 2.0..18.0) {
        let mut frames = footage(29.97, 20.0, |_| 0.0, &[("removed", time, time)]);
        frames.iter_mut().for_each(|it| it.time = Duration::from_millis(it.time.as_millis() as u64));
        let (schedule, frame) = (schedule(&frames, &[("frame_rate", "29.97")]), (time * 29.97) as u64);
        let position = |frame| schedule.shot_at(frame).unwrap().position;
        prop_assert_eq!(kept(&schedule, frame - 25..frame + 25), 50);
        prop_assert_eq!(position(frame + 25) - position(frame - 25), 50);
    }

    #[test]
    fn shots_go_forward_whatever_is_observed(frames: Vec<(Duration, f32)>) {
        let mut scheduler = Scheduler::new(&Pace::default()).unwrap();
        let pushed = frames.iter().map(|&(time, share)| scheduler.push(&Observation::new(time, share)));
        let shots: Vec<_> = pushed.flatten().collect();
        prop_assert!(shots.is_sorted_by(|a, b| a.frame < b.frame && a.position <= b.position));
        prop_assert!(shots.iter().all(|shot| (1.0..=32.0).contains(&shot.speed)));
    }
}
