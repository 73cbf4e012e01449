//! Tracks from pictures, and what they tell about objects at rest.

use crate::*;
use std::collections::BTreeSet;
use stillwatch::{Track, TrackKind, TrackState};

/// The track whose box fits actor number `actor` at `time`.
fn track_on(detector: &Detector, scene: &Scene, actor: usize, time: f64) -> Track {
    let truth = scene.bounds(actor, time).unwrap();
    let found = detector.tracks().find(|track| track.bounds.iou(truth) > 0.5);
    found.unwrap_or_else(|| {
        panic!("none of {:?} is on {truth:?}", Vec::from_iter(detector.tracks()))
    })
}

#[test]
fn a_walker_and_a_car_get_their_kinds_and_speeds_in_input_pixels() {
    let scene = square()
        .with(passer_by(1.0, 6.0))
        .with(Actor::car(44, 20).path([(1.0, 160, 30), (6.0, -44, 30)]));
    for settings in ["tracking=on", "tracking=on;analysis_pixels=5000"] {
        let mut detector = detector(settings);
        play(&mut detector, times(0.0..4.1, 10.0), |time| scene.render(time));
        let [walker, car] = [0, 1].map(|actor| track_on(&detector, &scene, actor, 4.0));
        assert_eq!((walker.kind, car.kind), (TrackKind::Pedestrian, TrackKind::Vehicle));
        assert!((walker.velocity.x - 35.6).abs() < 5.0 && (car.velocity.x + 40.8).abs() < 5.0);
    }
}

#[test]
fn people_who_meet_and_turn_back_keep_their_ids_by_colour() {
    let turning = |from, y| {
        Actor::walker(18, 48).path([(1.0, from, y), (4.0, 71, y), (5.0, 71, y), (8.0, from, y)])
    };
    let scene = square().with(turning(-18, 56)).with(turning(160, 62).colour([200, 60, 40]));
    let mut detector = detector("tracking=on");
    let ids = [0.0..2.6, 2.6..6.6].map(|span| {
        play(&mut detector, times(span.clone(), 10.0), |time| scene.render(time));
        [0, 1].map(|actor| track_on(&detector, &scene, actor, span.end - 0.1).id)
    });
    assert_eq!(ids[0], ids[1]);
}

#[test]
fn an_abandoned_bag_names_its_owner_and_not_who_passed_later() {
    let owner =
        Actor::walker(18, 48).path([(1.0, -18, 56), (4.0, 60, 56), (5.0, 60, 56), (8.0, 160, 40)]);
    let bag = Actor::bag(14, 12).path([(1.0, -30, 84), (4.0, 48, 84), (4.4, 46, 94)]);
    let scene = square().with(owner).with(bag).with(passer_by(8.0, 12.0));
    let mut detector = detector("tracking=on;alarm_after=12");
    play(&mut detector, times(0.0..7.1, 10.0), |time| scene.render(time));
    let owner = track_on(&detector, &scene, 0, 7.0).id;
    let events = play(&mut detector, times(7.1..22.0, 10.0), |time| scene.render(time));
    let alarms = events.iter().filter(|event| event.kind == EventKind::Abandoned);
    assert_eq!(Vec::from_iter(alarms.map(|alarm| alarm.track)), [Some(owner)]);
}

#[test]
fn an_object_that_nobody_brought_names_no_track() {
    let scene =
        square().with(Actor::bag(16, 14).at(70, 20).during(3.0..60.0)).with(passer_by(1.0, 6.0));
    let events = play(&mut detector("tracking=on;alarm_after=5"), times(0.0..10.0, 10.0), |time| {
        scene.render(time)
    });
    let alarm = events.iter().find(|event| event.kind == EventKind::Abandoned).unwrap();
    assert_eq!(alarm.track, None);
}

#[test]
fn a_car_that_parks_keeps_its_id_and_is_its_own_bearer() {
    let path = [(1.0, -44, 70), (4.0, 60, 70), (14.0, 60, 70), (17.0, 160, 70)];
    let (scene, mut detector) =
        (square().with(Actor::car(44, 20).path(path)), detector("tracking=on;alarm_after=5"));
    let (mut ids, mut bearers) = (BTreeSet::new(), Vec::new());
    for time in times(0.0..17.0, 10.0) {
        bearers.extend(
            play(&mut detector, [time].into_iter(), |time| scene.render(time))
                .iter()
                .filter_map(|event| event.track),
        );
        ids.extend(detector.tracks().map(|track| track.id));
        if time == 13.0 {
            assert_eq!(track_on(&detector, &scene, 0, time).state, TrackState::Resting);
        }
    }
    assert_eq!((Vec::from_iter(ids), bearers), (vec![1], vec![1]));
}

#[test]
fn someone_who_walks_in_and_stands_still_is_not_abandoned() {
    let scene = square().with(Actor::walker(18, 48).path([(1.0, -18, 60), (4.0, 70, 60)]));
    let alarms = |settings| {
        let events =
            play(&mut detector(settings), times(0.0..20.0, 10.0), |time| scene.render(time));
        events.iter().filter(|event| event.kind == EventKind::Abandoned).count()
    };
    assert_eq!(alarms("alarm_after=5;tracking=on"), 0);
    assert_eq!(alarms("alarm_after=5;tracking=on;excuse_people=off"), 1);
}

#[test]
fn ids_go_on_after_a_reset_and_a_restart() {
    let (scene, mut detector) = (square().with(passer_by(1.0, 6.0)), detector("tracking=on"));
    for id in 1..=3 {
        play(&mut detector, times(0.0..3.1, 10.0), |time| scene.render(time));
        assert_eq!(track_on(&detector, &scene, 0, 3.0).id, id);
        if id == 1 {
            detector.reset()
        } else {
            detector.restart(detector.layout()).unwrap()
        }
        assert_eq!(detector.tracks().count(), 0);
    }
}

#[test]
fn a_detector_restored_in_a_crossing_goes_on_alike() {
    let scene = square()
        .with(passer_by(1.0, 6.0))
        .with(Actor::walker(18, 48).path([(1.0, 160, 54), (6.0, -18, 54)]));
    let mut original = detector("tracking=on;probability=on");
    play(&mut original, times(0.0..3.5, 10.0), |time| scene.render(time));
    assert_eq!(original.tracks().filter(|track| track.state == TrackState::Merged).count(), 2);
    let mut restored = Detector::restore(&original.snapshot().unwrap()).unwrap();
    for time in times(3.5..9.0, 10.0) {
        let [first, second] = [&mut original, &mut restored].map(|detector| {
            let before = (
                Vec::from_iter(detector.tracks()),
                Vec::from_iter(detector.blobs()),
                detector.motion_cells().cloned(),
            );
            (before, play(detector, [time].into_iter(), |time| scene.render(time)))
        });
        assert_eq!(first, second);
    }
}
