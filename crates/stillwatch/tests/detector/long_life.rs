//! Objects over a camera's long life: field cases 34 to 45.

use crate::harness::*;
use stillwatch::EventKind::{Abandoned, Cleared, Removed, SceneChange};
use stillwatch::{ClearReason, Config, Detector, Event, Rect, Size};
use stillwatch_scene::{Actor, Scene};

fn alarms(run: &Run) -> Vec<Event> {
    run.events.iter().copied().filter(|event| event.kind != SceneChange).collect()
}

fn kinds(run: &Run) -> Vec<stillwatch::EventKind> {
    alarms(run).iter().map(|event| event.kind).collect()
}

#[test]
fn a_faint_bag_has_the_same_box_at_any_alarm_time() {
    let scene =
        square().with(Actor::block(18, 16).colour([112, 104, 112]).at(70, 84).during(5.0..999.0));
    let boxes = [5.0, 30.0, 60.0, 300.0].map(|alarm_after| {
        let mut config = Config::default();
        config.alarm_after = alarm_after;
        let mut run = Run::with(config).at_rate(3.0);
        run.play(f64::from(alarm_after) + 8.0, &scene);
        assert_eq!(run.kinds(), [Abandoned], "{alarm_after}");
        run.events[0].bounds
    });
    assert!(boxes.iter().all(|&bounds| bounds == boxes[0]) && boxes[0].iou(BAG) > 0.7, "{boxes:?}");
}

#[test]
fn a_bag_is_reported_though_its_place_goes_into_or_out_of_shade() {
    let scene = square().with(bag(5.0..999.0));
    for (before, after) in [(1.0, 0.5), (0.5, 1.0)] {
        let film = |time| {
            let light = before + (after - before) * progress(time, 10.0..10.5);
            scene.add_noise(
                scene
                    .render_clean(time)
                    .relight(|x, y| if (40..125).contains(&x) && y > 60 { light } else { 1.0 }),
            )
        };
        let mut run = Run::with(Config::default()).at_rate(8.0);
        run.watch(45.0, film, |_, _| ());
        assert_eq!(kinds(&run), [Abandoned], "from {before}");
        assert!(
            alarms(&run)[0].bounds.iou(BAG) > 0.6 && seconds(&alarms(&run)[0]) < 37.0,
            "{:?}",
            run.events
        );
    }
}

#[test]
fn a_car_is_cleared_from_under_a_deep_shadow_and_a_bag_found_there() {
    let car =
        Actor::car(56, 26).path([(3.0, -56, 78), (5.0, 50, 78), (100.0, 50, 78), (102.0, 170, 78)]);
    let scene = square().with(car).with(bag(130.0..999.0));
    let film = |time| {
        let edge = 170.0 * progress(time, 20.0..80.0);
        scene.add_noise(
            scene
                .render_clean(time)
                .relight(|x, _| 1.0 - 0.65 * ((edge - x as f32) / 3.0).clamp(0.0, 1.0)),
        )
    };
    let mut run = Run::new("default").at_rate(6.0);
    run.watch(145.0, film, |_, _| ());
    assert_eq!(kinds(&run), [Abandoned, Cleared, Abandoned], "{:?}", run.events);
    let alarms = alarms(&run);
    assert!(
        (100.0..111.0).contains(&seconds(&alarms[1])) && alarms[2].bounds.iou(BAG) > 0.5,
        "{alarms:?}"
    );
}

#[test]
fn cars_get_one_alarm_and_one_clearance_each_through_a_night() {
    let car = |y, comes: f64, goes: f64| {
        Actor::car(50, 24).path([
            (comes, -50, y),
            (comes + 3.0, 60, y),
            (goes, 60, y),
            (goes + 3.0, 170, y),
        ])
    };
    let scene = square()
        .noise(1.0)
        .with(car(52, 10.0, 4000.0))
        .with(car(88, 1900.0, 4050.0).colour([240; 3]));
    let film = |time| {
        let dark = progress(time, 60.0..1860.0) - progress(time, 2100.0..3900.0);
        scene.add_noise(scene.render_clean(time).gain(1.0 - 0.9 * dark))
    };
    let mut run = Run::with(Config::default());
    for (until, rate) in [(60.0, 4.0), (1890.0, 0.5), (1950.0, 4.0), (3990.0, 0.5), (4070.0, 4.0)] {
        run.rate = rate;
        run.watch(until, film, |_, _| ());
    }
    assert_eq!(kinds(&run), [Abandoned, Abandoned, Cleared, Cleared], "{:?}", run.events);
    assert!(seconds(&alarms(&run)[2]) > 4000.0);
}

#[test]
fn a_bag_is_found_in_front_of_a_door_that_was_left_open() {
    let door = Actor::block(60, 70).colour([70, 50, 30]).at(50, 40).during(4.0..9999.0);
    let scene = square()
        .with(door)
        .with(walker(3599.0..3604.0))
        .with(bag(3601.5..9999.0).colour([40, 160, 200]));
    let mut run = Run::new("default");
    for (until, rate) in [(20.0, 6.0), (3590.0, 0.2), (3620.0, 6.0)] {
        run.rate = rate;
        run.play(until, &scene);
    }
    assert_eq!(run.kinds(), [Abandoned; 2]);
    assert!(run.events[1].bounds.iou(BAG) > 0.6, "{:?}", run.events);
}

#[test]
fn the_oldest_of_eighty_parcels_make_way_for_a_bag_and_say_so() {
    let parcel = |index: i32| {
        Actor::block(7, 7)
            .at(8 + index % 10 * 15, 3 + index / 10 * 12)
            .during(3.0 + f64::from(index)..999.0)
    };
    let last = Rect::new(70, 104, 14, 12);
    let scene = (0..80)
        .map(parcel)
        .fold(square(), Scene::with)
        .with(Actor::block(14, 12).at(70, 104).during(95.0..999.0));
    let mut run = Run::new("default").at_rate(6.0);
    run.play(105.0, &scene);
    let (raised, cleared): (Vec<Event>, Vec<_>) =
        run.events.iter().partition(|event| event.kind == Abandoned);
    assert!(
        raised.len() == 81 && raised[80].bounds.iou(last) > 0.6,
        "{} {:?}",
        raised.len(),
        raised.last()
    );
    assert_eq!(cleared.len(), 81 - stillwatch::MAX_OBJECTS);
    for (cleared, raised) in cleared.iter().zip(raised) {
        assert_eq!((cleared.id, cleared.reason), (raised.id, Some(ClearReason::Absorbed)));
    }
}

#[test]
fn objects_are_reported_at_one_frame_a_minute() {
    let scene =
        square().with(bag(630.0..1530.0)).with(Actor::block(24, 20).at(20, 60).during(0.0..1830.0));
    let mut run = Run::with(Config::default()).at_rate(1.0 / 60.0);
    run.play(2400.0, &scene);
    assert_eq!(run.kinds(), [Abandoned, Cleared, Removed]);
    assert!(seconds(&run.events[0]) <= 900.0, "{:?}", run.events);
}

#[test]
fn a_bag_that_slumps_topples_or_is_nudged_keeps_its_id_and_timer() {
    let upright = Rect::new(70, 76, 14, 24);
    for after in [
        Rect::new(68, 84, 18, 16),
        Rect::new(72, 86, 24, 14),
        Rect::new(75, 76, 14, 24),
        Rect::new(82, 77, 14, 24),
    ] {
        let bag = |at: Rect, life| {
            Actor::block(at.width, at.height).at(at.x as i32, at.y as i32).during(life)
        };
        let mut run = Run::with(Config::default()).at_rate(8.0);
        let scene = square().with(bag(upright, 5.0..20.0)).with(bag(after, 20.0..999.0));
        run.play(19.0, &scene);
        let id = run.detector.objects().next().unwrap().id;
        run.play(60.0, &scene);
        assert_eq!(run.kinds(), [Abandoned], "{after:?}");
        let alarm = run.events[0];
        assert!(
            alarm.id == id && seconds(&alarm) < 36.0 && alarm.bounds.iou(after) > 0.65,
            "{after:?}: {alarm:?}"
        );
    }
}

#[test]
fn a_swap_is_a_removal_and_an_alarm_and_what_is_put_back_only_a_removal() {
    let original = |life| Actor::block(22, 20).colour([30, 40, 200]).at(68, 82).during(life);
    let scene = square().with(original(0.0..12.0)).with(walker(9.5..14.5));
    let mut run = Run::new("default").at_rate(12.0);
    run.play(
        30.0,
        &scene.clone().with(
            Actor::block(22, 20).colour([200, 30, 30]).texture(0.05).at(68, 82).during(12.0..99.0),
        ),
    );
    assert_eq!(run.kinds(), [Removed, Abandoned]);

    let mut run = Run::new("default").at_rate(12.0);
    run.play(70.0, &scene.with(original(42.0..99.0)).with(walker(39.5..44.5)));
    assert_eq!((run.kinds(), run.detector.mask().count()), (vec![Removed], 0));
}

#[test]
fn people_who_are_there_at_the_start_are_not_removed_when_they_walk_off() {
    for (waits, fidgets, speed) in
        [(0.0, false, 6.0), (4.0, false, 30.0), (8.0, true, 30.0), (40.0, true, 20.0)]
    {
        let person =
            Actor::walker(20, 52).path([(waits, 60, 54), (waits + 110.0 / speed, 170, 54)]);
        let mut run = Run::new("default").at_rate(12.0);
        run.play(waits + 35.0, &square().with(if fidgets { person.fidgeting() } else { person }));
        assert_eq!((run.kinds(), run.detector.mask().count()), (vec![], 0), "after {waits} s");
    }
}

#[test]
fn a_thin_umbrella_is_abandoned_and_a_small_cup_removed() {
    let (umbrella, cup) = (Rect::new(80, 150, 50, 4), Rect::new(200, 170, 10, 14));
    let scene = Scene::new(Size::new(320, 240), 7)
        .with(
            Actor::block(umbrella.width, umbrella.height)
                .colour([20, 20, 40])
                .at(80, 150)
                .during(4.0..99.0),
        )
        .with(
            Actor::block(cup.width, cup.height)
                .colour([200, 30, 30])
                .at(200, 170)
                .during(0.0..11.0),
        );
    let mut run = Run::new("default").at_rate(8.0);
    run.detector = Detector::new(scene.render(0.0).i420().layout(), config("default")).unwrap();
    run.play(15.0, &scene);
    assert_eq!(run.kinds(), [Abandoned, Removed]);
    assert!(
        run.events[0].bounds.iou(umbrella) > 0.6 && run.events[1].bounds.iou(cup) > 0.6,
        "{:?}",
        run.events
    );
}

#[test]
fn an_alarmed_bag_keeps_its_id_when_the_camera_looks_away_and_back() {
    let (scene, elsewhere) = (square().with(bag(3.0..50.0)), Scene::new(SIZE, 3));
    let film = |time| {
        if (12.0..18.0).contains(&time) {
            elsewhere.render(time).shift(30, 20)
        } else {
            scene.render(time)
        }
    };
    let mut run = Run::new("default").at_rate(12.0);
    run.watch(49.0, film, |_, _| ());
    assert_eq!(
        run.detector.objects().map(|object| object.id).collect::<Vec<_>>(),
        [run.events[0].id]
    );
    run.watch(56.0, film, |_, _| ());
    assert_eq!(run.kinds(), [Abandoned, SceneChange, SceneChange, Cleared]);
    assert_eq!(
        (run.events[3].id, run.events[3].reason),
        (run.events[0].id, Some(ClearReason::Taken))
    );
}
