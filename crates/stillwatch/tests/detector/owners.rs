//! Owners, passers-by, people who wait, and vehicles.

use crate::harness::*;
use stillwatch::EventKind::{Abandoned, Cleared};
use stillwatch::{ClearReason, Config, Label};
use stillwatch_scene::{Actor, Scene};

/// Somebody who stops at `x` after 5 s, puts the bag down, and then goes `onward`.
fn owner(x: i32, onward: &[(f64, i32)]) -> Scene {
    let path = [(3.0, -20), (5.0, x)].into_iter().chain(onward.iter().copied());
    square()
        .with(Actor::walker(20, 52).path(path.map(|(time, x)| (time, x, 48))).fidgeting())
        .with(bag(5.5..999.0))
}

fn run(settings: &[(&str, &str)]) -> Run {
    let mut config = Config::default();
    settings.iter().for_each(|(key, value)| config.set(key, value).unwrap());
    Run::with(config).at_rate(8.0)
}

#[test]
fn a_bag_is_abandoned_when_its_owner_has_been_away_for_the_alarm_time() {
    // The first owner touches the bag, and the second stands apart.
    for x in [51, 42] {
        let mut run = run(&[]);
        run.play(125.0, &owner(x, &[(85.0, x), (88.0, -25)]));
        assert_eq!(run.kinds(), [Abandoned], "{x}");
        let (alarm, left) = (run.events[0], run.events[0].owner_left.unwrap().as_secs_f64());
        assert!(
            (85.0..88.0).contains(&left) && (seconds(&alarm) - left - 30.0).abs() < 0.5,
            "{alarm:?}"
        );
        assert!(alarm.bounds.iou(BAG) > 0.6 && alarm.since.as_secs_f64() < 7.0, "{alarm:?}");
        assert!(alarm.confidence.unwrap().get() > 0.6, "{alarm:?}");
    }
}

#[test]
fn the_owners_distance_is_a_setting_and_zero_switches_the_rule_off() {
    let far = owner(42, &[(8.0, 42), (10.0, 4)]);
    for (scene, distance, alarms) in [(&far, "0.5", 1), (&far, "1.5", 0), (&owner(42, &[]), "0", 1)]
    {
        let mut run = run(&[("owner_distance", distance)]);
        run.play(50.0, scene);
        assert_eq!(run.kinds(), vec![Abandoned; alarms], "{distance}");
    }
}

#[test]
fn an_owner_who_comes_back_in_time_stops_the_alarm() {
    let mut run = run(&[]);
    run.play(120.0, &owner(42, &[(10.0, 42), (13.0, -25), (25.0, -25), (28.0, 42)]));
    assert_eq!(run.kinds(), []);
}

#[test]
fn passers_by_and_strangers_neither_stop_the_timer_nor_take_the_owners_place() {
    let crowd = |scene| {
        (0..14).map(|index| 12.0 + 3.5 * f64::from(index)).fold(scene, |scene: Scene, start| {
            scene.with(walker(start..start + 3.0).colour([40, 130, 60]))
        })
    };
    let stranger = Actor::walker(20, 52)
        .colour([200, 180, 60])
        .path([(15.0, 170, 48), (18.0, 98, 48)])
        .fidgeting();
    for scene in [
        crowd(owner(42, &[(8.0, 42), (11.0, -25)])),
        owner(42, &[(8.0, 42), (11.0, -25)]).with(stranger),
    ] {
        let mut run = run(&[]);
        run.play(60.0, &scene);
        assert!(
            run.kinds() == [Abandoned] && (38.0..42.0).contains(&seconds(&run.events[0])),
            "{:?}",
            run.events
        );
    }
    let mut run = run(&[]);
    run.play(70.0, &crowd(owner(42, &[])));
    assert_eq!(run.kinds(), []);
}

#[test]
fn people_who_wait_are_no_objects_however_still() {
    let person = |x| {
        Actor::walker(20, 52).path([(3.0, -20, 48), (6.0, x, 48), (80.0, x, 48), (83.0, 170, 48)])
    };
    let queue = square().with(person(40).fidgeting()).with(person(62)).with(person(84).fidgeting());
    for scene in [square().with(person(60)), square().with(person(60).fidgeting()), queue] {
        let mut run = run(&[]);
        run.play(79.0, &scene);
        assert_eq!(run.detector.objects().count(), 0);
        run.play(95.0, &scene);
        assert_eq!(run.kinds(), []);
    }
}

#[test]
fn a_parked_vehicle_is_reported_with_its_label() {
    let mut run = run(&[]);
    run.play(
        40.0,
        &square()
            .with(Actor::car(56, 26).path([(3.0, -56, 70), (6.0, 50, 70)]))
            .with(bag(3.0..99.0).at(130, 50)),
    );
    assert_eq!(
        run.events.iter().map(|event| event.label).collect::<Vec<_>>(),
        [None, Some(Label::VEHICLE)]
    );
}

#[test]
fn a_clearance_says_when_the_object_was_last_seen_though_its_place_shows_later() {
    let taker = Actor::walker(34, 70).path([
        (38.0, -34, 40),
        (40.0, 62, 40),
        (46.0, 62, 40),
        (48.0, 170, 40),
    ]);
    let mut run = run(&[]);
    run.play(55.0, &square().with(bag(4.0..41.0)).with(taker));
    assert_eq!(run.kinds(), [Abandoned, Cleared]);
    let (cleared, taken_at) = (run.events[1], run.events[1].taken_at.unwrap().as_secs_f64());
    assert_eq!(cleared.reason, Some(ClearReason::Taken));
    assert!((39.0..41.5).contains(&taken_at) && seconds(&cleared) < 49.0, "{cleared:?}");
}
