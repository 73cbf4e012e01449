//! Lines, stays in zones, and their counts.

use crate::*;
use stillwatch::Direction::{LeftToRight, RightToLeft};
use stillwatch::EventKind::{Entered, Exited, LineCrossed, Loitering};
use stillwatch::{Error, Label};

const GATE: &str = "line.gate.points=80,0 80,120";
const YARD: &str = "zone.yard.polygon=50,0 110,0 110,120 50,120";

/// Someone whose middle is in these columns at these times.
fn walking(path: &[(f64, i32)]) -> Actor {
    Actor::walker(18, 48).path(path.iter().map(|&(time, middle)| (time, middle - 9, 60)))
}

/// The events of rules in this span of seconds, at 10 frames a second.
fn watch(detector: &mut Detector, scene: &Scene, span: std::ops::Range<f64>) -> Vec<Event> {
    let render = |time| scene.render(time).stamped(std::time::Duration::from_secs_f64(time));
    let mut events = play(detector, times(span, 10.0), render);
    events.retain(|event| [LineCrossed, Entered, Exited, Loitering].contains(&event.kind));
    events
}

fn crossings(detector: &Detector, line: &str) -> (u64, u64) {
    let counts = detector.line_counts(line).unwrap();
    (counts.left_to_right, counts.right_to_left)
}

#[test]
fn a_crossing_has_its_direction_track_moment_and_count() {
    let scene = square().with(walking(&[(1.0, -9), (5.0, 140), (8.0, 20), (12.0, 170)]));
    let mut detector = detector(GATE);
    let events = watch(&mut detector, &scene, 0.0..13.0);
    let told: Vec<_> = events.iter().map(|it| (it.direction.unwrap(), it.count.unwrap())).collect();
    assert_eq!(told, [(LeftToRight, 1), (RightToLeft, 1), (LeftToRight, 2)]);
    assert!((events[0].since.as_secs_f64() - 3.4).abs() < 0.25 && events[0].track.is_some());
    assert_eq!(detector.named(&events[0]).line.as_deref(), Some("gate"));
    assert_eq!(crossings(&detector, "gate"), (2, 1));
    detector.reset_counts();
    assert_eq!(crossings(&detector, "gate"), (0, 0));
}

#[test]
fn someone_who_dithers_on_a_line_or_a_zones_edge_counts_once() {
    let shuffles = (0..10).map(|step| (4.0 + 0.7 * f64::from(step), 89 - step % 2 * 18));
    for (last, expected) in [(170, (1, 0)), (-10, (0, 0))] {
        let path: Vec<_> =
            [(1.0, -9)].into_iter().chain(shuffles.clone()).chain([(14.0, last)]).collect();
        let mut detector = detector(&format!("{GATE};zone.east.polygon=80,0 160,0 160,120 80,120"));
        watch(&mut detector, &square().with(walking(&path)), 0.0..19.0);
        let east = detector.zone_counts("east").unwrap();
        assert_eq!((crossings(&detector, "gate"), east.entered, east.exited), (expected, 1, 1));
    }
}

#[test]
fn only_lines_that_are_really_crossed_count_and_by_their_filters() {
    let mut detector = detector(
        "line.short.points=80,0 80,90;line.heads.points=80,0 80,90;line.heads.anchor=centre;\
         line.bent.points=60,0 100,105.6 60,120;line.upward.points=80,120 80,0;\
         line.edge.points=150,0 150,120;\
         line.one_way.points=80,0 80,120;line.one_way.direction=right_to_left;\
         line.large.points=80,0 80,120;line.large.min_area=2000;\
         line.small.points=80,0 80,120;line.small.max_area=200;\
         line.cars.points=80,0 80,120;line.cars.labels=vehicle,bus",
    );
    watch(&mut detector, &square().with(passer_by(1.0, 6.0)), 0.0..11.0);
    for (line, expected) in
        [("heads", (1, 0)), ("bent", (1, 0)), ("upward", (0, 1)), ("edge", (1, 0))]
    {
        assert_eq!(crossings(&detector, line), expected, "{line}");
    }
    for line in ["short", "one_way", "large", "small", "cars"] {
        assert_eq!(crossings(&detector, line), (0, 0), "{line}");
    }
}

#[test]
fn a_label_filter_passes_tracks_with_that_label() {
    let mut detector = detector(&format!("{GATE};line.gate.labels=['person', 'dog']"));
    let events = watch(&mut detector, &square().with(passer_by(1.0, 6.0)), 0.0..10.0);
    assert_eq!(Vec::from_iter(events.iter().map(|event| event.label)), [Some(Label::PERSON)]);
}

#[test]
fn a_long_stay_loiters_once_and_a_short_one_does_not() {
    let settings = format!("{YARD};zone.yard.loiter_after=4");
    let pacing = walking(&[(1.0, -9), (4.0, 95), (6.0, 65), (8.0, 95), (10.0, 65), (13.0, 170)]);
    let (mut slow, scene) = (detector(&settings), square().with(pacing));
    let mut events = watch(&mut slow, &scene, 0.0..9.0);
    assert_eq!(slow.zone_counts("yard").unwrap().occupancy, 1);
    events.extend(watch(&mut slow, &scene, 9.0..14.0));
    let told: Vec<_> = events.iter().map(|it| (it.kind, it.zone, it.occupancy.unwrap())).collect();
    assert_eq!(told, [(Entered, Some(0), 1), (Loitering, Some(0), 1), (Exited, Some(0), 0)]);
    assert!(((events[1].time - events[0].since).as_secs_f64() - 4.0).abs() < 0.15);

    let events = watch(&mut detector(&settings), &square().with(passer_by(1.0, 6.0)), 0.0..8.0);
    assert_eq!(kinds(&events), [Entered, Exited]);
}

#[test]
fn a_restart_ends_stays_and_keeps_counts() {
    let scene = square().with(passer_by(1.0, 6.0));
    let mut detector = detector(&format!("{YARD};line.gate.points=40,0 40,120"));
    assert_eq!(watch(&mut detector, &scene, 0.0..3.8).len(), 2);
    let small = Scene::new(Size::new(80, 60), 1);
    detector.restart(small.render(0.0).i420().layout()).unwrap();
    assert_eq!(kinds(&watch(&mut detector, &small, 3.8..3.9)), [Exited]);
    assert_eq!((crossings(&detector, "gate"), detector.lines()[0].points[1].x), ((1, 0), 20.0));
}

#[test]
fn counts_stay_with_their_line_while_others_come_and_go() {
    let scene = square().with(passer_by(1.0, 6.0));
    let mut detector = detector(&format!("line.sky.points=0,9 160,9;{GATE}"));
    watch(&mut detector, &scene, 0.0..4.5);
    detector.remove_line("sky").unwrap();
    detector.set("line.late.points", "125,0 125,120").unwrap();
    let events = watch(&mut detector, &scene, 4.5..10.0);
    assert_eq!(Vec::from_iter(events.iter().map(|event| event.line)), [Some(1)]);
    assert_eq!([crossings(&detector, "gate"), crossings(&detector, "late")], [(1, 0); 2]);
    assert!(detector.line_counts("sky").is_err());
}

#[test]
fn a_line_turns_tracking_on_in_a_running_detector_that_keeps_its_alarm() {
    let bag = Actor::bag(18, 16).at(30, 20).during(3.0..99.0);
    let (mut detector, scene) =
        (detector("alarm_after=3"), square().with(bag).with(passer_by(9.0, 14.0)));
    watch(&mut detector, &scene, 0.0..8.0);
    let alarms = |detector: &Detector| {
        Vec::from_iter(detector.objects().filter(|it| it.abandoned).map(|it| (it.id, it.since)))
    };
    let before = alarms(&detector);
    detector.set("line.gate.points", "80,0 80,120").unwrap();
    assert_eq!(kinds(&watch(&mut detector, &scene, 8.0..15.0)), [LineCrossed]);
    assert!(before.len() == 1 && alarms(&detector) == before);
}

#[test]
fn a_zone_has_no_counts_without_tracking() {
    assert_eq!(detector(YARD).zone_counts("yard"), Err(Error::SwitchedOff("tracking")));
}

#[test]
fn rules_allocate_nothing_in_a_frame() {
    let scene = square().with(passer_by(1.0, 6.0));
    let mut detector = detector(&format!("{GATE};{YARD};zone.yard.sensitivity=0.6"));
    for time in times(0.0..8.0, 10.0) {
        let image = scene.render(time).i420();
        let used = allocation_counter::measure(|| _ = detector.apply(&image.frame()).unwrap());
        assert_eq!(used.count_total, 0);
    }
    assert_eq!(detector.zone_counts("yard").unwrap().exited, 1);
}

#[test]
fn snapshots_keep_counts_stays_crossings_and_the_ends_of_a_removed_zone() {
    let scene = square().with(passer_by(1.0, 6.0));
    let mut original = detector(&format!(
        "zone.old.polygon=0,0 160,0 160,120 0,120;{YARD};zone.yard.loiter_after=1.2;\
         line.early.points=30,0 30,120;{GATE}"
    ));
    // The walker is now just past the gate.
    watch(&mut original, &scene, 0.0..3.8);
    original.remove_zone("old").unwrap();
    let [mut whole, mut small] = [original.snapshot(), original.small_snapshot()]
        .map(|it| Detector::restore(&it.unwrap()).unwrap());
    assert_eq!(crossings(&small, "gate"), (0, 0));

    let expected = watch(&mut original, &scene, 3.8..3.9);
    assert_eq!(watch(&mut whole, &scene, 3.8..3.9), expected);
    assert_eq!((expected[0].kind, whole.zone_name(&expected[0])), (Exited, Some("old")));
    let expected = watch(&mut original, &scene, 3.9..10.0);
    assert!([LineCrossed, Loitering, Exited].iter().all(|kind| kinds(&expected).contains(kind)));
    assert_eq!(watch(&mut whole, &scene, 3.9..10.0), expected);

    watch(&mut small, &scene, 3.8..10.0);
    assert_eq!([crossings(&small, "early"), crossings(&small, "gate")], [(1, 0); 2]);
    assert_eq!(small.zone_counts("yard"), original.zone_counts("yard"));
}
