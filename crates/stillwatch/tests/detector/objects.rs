//! Things that are left and taken.

use crate::harness::*;
use stillwatch::EventKind::{Abandoned, Cleared, Removed};
use stillwatch::{Error, Rect, Zone};
use stillwatch_scene::Actor;

const BAG_BODY: Rect = Rect::new(BAG.x + 3, BAG.y + 6, BAG.width - 6, BAG.height - 8);

fn case(x: i32, y: i32, colour: [u8; 3], from: f64, until: f64) -> Actor {
    Actor::block(16, 16).colour(colour).at(x, y).during(from..until)
}

#[test]
fn an_object_stays_for_ten_minutes_under_one_id_while_people_cross() {
    let crowd = (0..40).map(|index| 12.0 + 15.0 * f64::from(index));
    let scene = crowd.fold(square().with(bag(4.0..1000.0)), |scene, start| {
        scene.with(walker(start..start + 5.0))
    });
    for preset in OBJECT_PRESETS {
        let mut run = Run::new(preset).at_rate(5.0);
        run.play(5.0, &scene);
        run.watch(
            610.0,
            |time| scene.render(time),
            |time, mask| assert!(share(mask, BAG_BODY) > 0.8, "{preset} at {time}"),
        );
        assert_eq!(run.kinds(), [Abandoned], "{preset}");
        let event = run.events[0];
        assert!(
            (9.0..10.0).contains(&seconds(&event)) && event.bounds.iou(BAG) > 0.6,
            "{preset}: {event:?}"
        );
        assert!((event.since.as_secs_f64() - 4.0).abs() < 0.5, "{preset}: {event:?}");
        assert_eq!(
            run.detector.objects().map(|object| (object.id, object.abandoned)).collect::<Vec<_>>(),
            [(event.id, true)]
        );
    }
}

#[test]
fn picking_up_after_the_light_has_drifted_clears_at_once_and_leaves_no_ghost() {
    let scene = square().with(bag(4.0..130.0));
    for (preset, drift) in [("default", -0.35), ("default", 0.25), ("sgmm-sod", -0.2)] {
        let film = |time| {
            scene.render(time).relight(|x, _| {
                1.0 + drift * progress(time, 10.0..125.0) * (0.5 + x as f32 / 160.0)
            })
        };
        let mut run = Run::new(preset).at_rate(10.0);
        run.watch(133.0, film, |_, _| ());
        assert_eq!(run.kinds(), [Abandoned, Cleared], "{preset} {drift}");
        assert!(run.events[0].id == run.events[1].id && seconds(&run.events[1]) > 130.0);
        run.watch(145.0, film, |time, mask| {
            assert_eq!(share(mask, BAG), 0.0, "{preset} at {time}")
        });
        assert_eq!(run.events.len(), 2);
    }
}

#[test]
fn a_walker_in_the_first_frame_leaves_no_ghost_and_no_event() {
    for speed in [15.0, 40.0] {
        let scene =
            square().with(Actor::walker(20, 52).path([(0.0, 40, 54), (140.0 / speed, 180, 54)]));
        let mut run = Run::new("default");
        run.play(3.0, &scene);
        run.score(20.0, &scene, |time| scene.render(time)).assert_clean();
        assert_eq!(run.kinds(), []);
    }
}

#[test]
fn a_car_that_was_there_from_the_start_is_removed_once_and_its_spot_heals() {
    let spot = Rect::new(40, 70, 56, 26);
    for preset in OBJECT_PRESETS {
        for (leaves, takes) in [(3.0, 2.0), (20.0, 8.0)] {
            let scene = square().with(
                Actor::car(spot.width, spot.height)
                    .path([(leaves, 40, 70), (leaves + takes, 170, 70)]),
            );
            let mut run = Run::new(preset);
            run.play(leaves + takes + 15.0, &scene);
            assert_eq!(run.kinds(), [Removed], "{preset} at {leaves}");
            assert!(
                run.events[0].bounds.iou(spot) > 0.5
                    && seconds(&run.events[0]) < leaves + takes + 3.0,
                "{:?}",
                run.events
            );
            assert_eq!(run.detector.mask().count(), 0, "{preset} at {leaves}");
        }
    }
}

#[test]
fn objects_side_by_side_each_get_an_alarm_and_a_clearance() {
    let scene = square().with(case(60, 80, [200, 30, 30], 4.0, 30.0)).with(case(
        76,
        80,
        [30, 40, 200],
        7.0,
        22.0,
    ));
    for preset in OBJECT_PRESETS {
        let mut run = Run::new(preset);
        run.play(35.0, &scene);
        assert_eq!(run.kinds(), [Abandoned, Abandoned, Cleared, Cleared], "{preset}");
        let [first, second, second_gone, first_gone] = run.events[..] else { unreachable!() };
        assert!(
            first.bounds.iou(Rect::new(60, 80, 16, 16)) > 0.7
                && second.bounds.iou(Rect::new(76, 80, 16, 16)) > 0.7
        );
        assert!(first.id != second.id && second_gone.id == second.id && first_gone.id == first.id);
    }
}

#[test]
fn objects_that_barely_touch_are_two_even_if_they_come_together() {
    let strap = Actor::block(8, 3).colour([200, 30, 30]).at(66, 90).during(4.0..99.0);
    let scene = square()
        .with(case(50, 80, [200, 30, 30], 4.0, 99.0))
        .with(case(74, 80, [200, 30, 30], 4.0, 99.0))
        .with(strap);
    let mut run = Run::new("default");
    run.play(15.0, &scene);
    assert!(
        run.kinds() == [Abandoned; 2] && run.events.iter().all(|event| event.bounds.width < 24),
        "{:?}",
        run.events
    );
}

#[test]
fn an_object_put_in_front_of_another_comes_and_goes_on_its_own() {
    let scene = square().with(case(60, 80, [200, 30, 30], 4.0, 50.0)).with(case(
        66,
        85,
        [30, 40, 200],
        12.0,
        35.0,
    ));
    for preset in OBJECT_PRESETS {
        let mut run = Run::new(preset).at_rate(12.0);
        run.play(55.0, &scene);
        assert_eq!(run.kinds(), [Abandoned, Abandoned, Cleared, Cleared], "{preset}");
        let ids: Vec<_> = run.events.iter().map(|event| event.id).collect();
        assert!(ids[0] != ids[1] && ids[2] == ids[1] && ids[3] == ids[0], "{:?}", run.events);
        assert!((35.0..38.0).contains(&seconds(&run.events[2])) && seconds(&run.events[3]) > 50.0);
    }
}

#[test]
fn somebody_who_stands_before_an_object_for_long_does_not_end_it() {
    let visitor = Actor::walker(30, 70)
        .path([(12.0, -30, 40), (14.0, 64, 40), (34.0, 64, 40), (36.0, 170, 40)])
        .fidgeting();
    let scene = square().with(bag(4.0..100.0)).with(visitor);
    let mut run = Run::new("default").at_rate(12.0);
    run.play(50.0, &scene);
    let first = run.events[0];
    assert!(
        run.events[1..].iter().all(|event| event.id != first.id && event.bounds.iou(BAG) < 0.3),
        "{:?}",
        run.events
    );
    assert_eq!(run.detector.objects().map(|object| object.id).collect::<Vec<_>>(), [first.id]);
}

#[test]
fn an_object_that_goes_before_its_alarm_is_never_mentioned() {
    for preset in OBJECT_PRESETS {
        let mut run = Run::new(preset);
        let scene = square().with(bag(4.0..8.5));
        run.play(8.0, &scene);
        assert_eq!(
            run.detector.objects().map(|object| object.abandoned).collect::<Vec<_>>(),
            [false],
            "{preset}"
        );
        run.play(20.0, &scene);
        assert_eq!((run.kinds(), run.detector.objects().count()), (vec![], 0), "{preset}");
    }
}

#[test]
fn a_long_alarm_time_is_kept_to() {
    for preset in OBJECT_PRESETS {
        let mut config = config(preset);
        config.alarm_after = 400.0;
        let mut run = Run::with(config).at_rate(3.0);
        run.play(420.0, &square().with(bag(10.0..1000.0)));
        assert_eq!(run.kinds(), [Abandoned], "{preset}");
        assert!((seconds(&run.events[0]) - 410.0).abs() < 1.5, "{preset}: {:?}", run.events);
    }
}

#[test]
fn a_dismissed_object_becomes_part_of_the_scene() {
    let scene = square().with(bag(4.0..45.0));
    for preset in ["default", "sgmm-sod", "dual"] {
        let mut run = Run::new(preset).at_rate(12.0);
        run.play(12.0, &scene);
        assert_eq!(run.detector.dismiss(99), Err(Error::UnknownObject(99)));
        run.detector.dismiss(run.events[0].id).unwrap();
        run.play(13.0, &scene);
        run.watch(
            44.0,
            |time| scene.render(time),
            |time, mask| assert_eq!(mask.count(), 0, "{preset} at {time}"),
        );
        assert_eq!((run.kinds(), run.detector.objects().count()), (vec![Abandoned], 0), "{preset}");
    }
    let mut run = Run::new("default");
    run.play(12.0, &scene);
    run.detector.dismiss(run.events[0].id).unwrap();
    run.play(50.0, &scene);
    assert_eq!(run.kinds(), [Abandoned, Removed]);
}

#[test]
fn an_object_is_absorbed_at_its_time_limit() {
    let mut config = config("default");
    config.absorb_after = 10.0;
    let mut run = Run::with(config);
    run.play(25.0, &square().with(bag(4.0..100.0)));
    assert_eq!((run.kinds(), run.detector.mask().count()), (vec![Abandoned, Cleared], 0));
    assert!((14.0..15.0).contains(&seconds(&run.events[1])));
}

#[test]
fn zones_have_their_own_alarm_times_and_sizes() {
    let strip = |name, left: f32| {
        Zone::new(name, [(left, 0.0), (left + 40.0, 0.0), (left + 40.0, 120.0), (left, 120.0)])
    };
    let mut config = config("default");
    config.zones = vec![strip("usual", 0.0), strip("patient", 40.0), strip("large things", 80.0)];
    config.zones[1].alarm_after = 12.0;
    config.zones[2].min_area = 600;
    let scene = [12, 52, 92, 132]
        .into_iter()
        .fold(square(), |scene, x| scene.with(case(x, 80, [200, 30, 30], 4.0, 99.0)));
    let mut run = Run::with(config);
    run.play(25.0, &scene);
    let alarms: Vec<_> = run
        .events
        .iter()
        .map(|event| (event.zone, seconds(event).round(), event.bounds.x / 40))
        .collect();
    assert_eq!(alarms, [(Some(0), 9.0, 0), (Some(1), 16.0, 1)]);
    assert_eq!(run.detector.objects().count(), 2);
}

#[test]
fn dual_models_stick_neither_after_a_change_of_light_nor_on_an_object_that_comes_back() {
    let scene = square().with(bag(4.0..150.0));
    let mut run = Run::new("dual").at_rate(4.0);
    run.watch(
        175.0,
        |time| scene.render(time).gain(1.0 - 0.3 * progress(time, 10.0..140.0)),
        |_, _| (),
    );
    assert_eq!((run.kinds(), run.share_of(BAG)), (vec![Abandoned, Cleared], 0.0));

    let mut run = Run::new("dual").at_rate(4.0);
    run.play(170.0, &scene.with(bag(156.0..999.0)));
    assert_eq!(run.kinds(), [Abandoned, Cleared, Abandoned]);
}

#[test]
fn dual_models_hold_an_object_that_both_have_absorbed_and_let_it_go() {
    let scene = square().with(bag(4.0..150.0));
    let mut blind = config("dual");
    blind.set("static_model", "off").unwrap();
    let (mut dual, mut blind) = (Run::new("dual").at_rate(6.0), Run::with(blind).at_rate(6.0));
    dual.play(149.0, &scene);
    blind.play(149.0, &scene);
    assert!(blind.share_of(BAG_BODY) == 0.0 && dual.share_of(BAG_BODY) > 0.9);
    dual.play(160.0, &scene);
    assert_eq!((dual.kinds(), dual.detector.mask().count()), (vec![Abandoned, Cleared], 0));
}
