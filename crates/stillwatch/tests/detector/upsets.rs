//! Alarms stay right through what goes wrong with the picture or is done by the host.

use crate::harness::*;
use std::time::Duration;
use stillwatch::EventKind::{Abandoned, Cleared, Removed, SceneChange};
use stillwatch::{Bitmap, ClearReason, Config, Rect, Size, Zone};
use stillwatch_scene::{Actor, Image, Scene};

fn covering(area: Rect) -> Bitmap {
    Bitmap::from_fn(SIZE, |x, y| area.contains(x, y)).unwrap()
}

#[test]
fn a_grey_yard_is_no_infrared_even_with_noise_or_a_red_car() {
    for noise in [2.0, 4.0] {
        let car = Actor::block(56, 34).colour([200, 20, 20]).path([(4.0, -56, 40), (6.0, 60, 40)]);
        let mut run = Run::new("default");
        run.play(20.0, &Scene::plain(SIZE, 1, [120; 3]).noise(noise).with(car));
        assert_eq!(run.kinds(), [Abandoned], "{noise}");
    }
}

#[test]
fn heavy_noise_does_not_make_a_bag_changing_scenery() {
    let mut run = Run::new("default");
    run.play(
        30.0,
        &Scene::plain(SIZE, 1, [120; 3]).noise(9.0).with(bag(10.0..99.0).colour([10, 10, 220])),
    );
    assert_eq!(run.kinds(), [Abandoned]);
}

#[test]
fn infrared_delays_no_alarm_and_needs_no_unmasked_view() {
    let scene = square().with(bag(10.0..99.0).colour([90, 10, 10]));
    for switch in [5.0, 18.0, 28.0] {
        let mut run = Run::with(Config::default()).at_rate(12.0);
        run.detector.set_ignore_mask(Some(&covering(Rect::new(0, 0, 160, 26)))).unwrap();
        run.watch(
            55.0,
            |time| if time < switch { scene.render(time) } else { scene.render(time).grey() },
            |_, _| (),
        );
        assert_eq!(run.kinds(), [SceneChange, Abandoned], "{switch}");
        assert!((39.5..41.0).contains(&seconds(&run.events[1])), "{switch}: {:?}", run.events);
    }
}

#[test]
fn darkness_or_a_lost_signal_loses_no_object() {
    let scene = square().with(bag(3.0..40.0));
    let blanks: [fn(&Scene, f64) -> Image; 2] = [
        |scene, time| scene.add_noise(scene.render_clean(time).gain(0.03)),
        |scene, time| scene.render(time).map(|_, _, _| [40, 240, 110]),
    ];
    for blank in blanks {
        let film = |time| {
            if (12.0..30.0).contains(&time) { blank(&scene, time) } else { scene.render(time) }
        };
        let mut run = Run::new("default");
        run.watch(45.0, film, |time, mask| assert!(mask.count() < 2 * BAG.area(), "{time}"));
        assert_eq!(run.kinds(), [Abandoned, SceneChange, SceneChange, Cleared]);
        assert!(seconds(&run.events[3]) > 40.0);
    }
}

#[test]
fn one_bad_frame_changes_nothing_at_any_rate() {
    let scene = square().with(bag(6.0..99.0));
    for rate in [0.5, 10.0] {
        for spoil in [Image::grey, |image: Image| image.map(|_, _, _| [255, 128, 128])] {
            let mut run = Run::new("default").at_rate(rate);
            run.watch(
                30.0,
                |time| {
                    if (time - 8.0).abs() < 0.01 {
                        spoil(scene.render(time))
                    } else {
                        scene.render(time)
                    }
                },
                |_, _| (),
            );
            assert_eq!(run.kinds(), [Abandoned], "{rate}");
        }
    }
}

#[test]
fn an_alarm_is_closed_when_its_object_is_lost_with_the_view() {
    let scene = square().with(bag(3.0..99.0));
    let mut run = Run::new("default");
    run.watch(30.0, |time| scene.render(time).shift(if time < 10.0 { 0 } else { 5 }, 0), |_, _| ());
    assert_eq!(run.kinds(), [Abandoned, SceneChange, Cleared]);
    assert_eq!(
        (run.events[0].id, Some(ClearReason::LostView)),
        (run.events[2].id, run.events[2].reason)
    );
}

#[test]
fn a_black_first_frame_is_forgotten_between_black_bars_too() {
    let scene = square();
    let film = |time: f64| {
        scene.render(time).map(|_, y, [luma, ..]| {
            [if time > 0.0 && (15..105).contains(&y) { luma } else { 0 }, 128, 128]
        })
    };
    Run::new("default").watch(5.0, film, |time, mask| assert_eq!(mask.count(), 0, "{time}"));
}

#[test]
fn a_cloud_in_grey_video_is_nothing() {
    let scene = square();
    let film = |time| {
        let cover = progress(time, 5.0..8.0) - progress(time, 13.0..16.0);
        scene
            .add_noise(
                scene
                    .render_clean(time)
                    .relight(|x, _| 1.0 - 0.3 * cover * ((x as f32 - 72.0) / 16.0).clamp(0.0, 1.0)),
            )
            .grey()
    };
    let mut run = Run::new("default");
    let score = run.score(30.0, &scene, film);
    assert!(
        run.kinds().is_empty() && score.most_strays < SIZE.area() / 20,
        "{:?} {score:?}",
        run.kinds()
    );
}

#[test]
fn objects_outside_the_zones_make_way_for_one_inside() {
    let litter = (0..70).map(|index| {
        Actor::block(7, 7)
            .at(6 + index % 10 * 14, 4 + index / 10 * 13)
            .during(3.0 + f64::from(index) / 3.0..999.0)
    });
    let scene = litter
        .fold(square(), Scene::with)
        .with(Actor::block(14, 12).at(70, 104).during(45.0..999.0));
    let mut config = config("default");
    config
        .zones
        .push(Zone::new("floor", [(0.0, 100.0), (160.0, 100.0), (160.0, 120.0), (0.0, 120.0)]));
    let mut run = Run::with(config).at_rate(8.0);
    run.play(60.0, &scene);
    assert_eq!(run.kinds(), [Abandoned]);
}

#[test]
fn a_dismissal_waits_for_a_protected_background() {
    let scene = square().with(bag(3.0..99.0));
    let mut run = Run::new("default");
    run.detector.set_do_not_learn_mask(Some(&covering(BAG))).unwrap();
    run.play(10.0, &scene);
    run.detector.dismiss(run.events[0].id).unwrap();
    run.play(25.0, &scene);
    run.detector.set_do_not_learn_mask(None).unwrap();
    run.play(26.0, &scene);
    assert_eq!((run.kinds(), run.detector.mask().count()), (vec![Abandoned], 0));
}

#[test]
fn a_removal_is_reported_when_somebody_has_stopped_covering_its_place() {
    let taker = Actor::walker(30, 70)
        .path([(6.2, 90, 40), (7.0, 64, 40), (40.0, 64, 40), (42.0, 170, 40)])
        .during(6.2..99.0)
        .fidgeting();
    let mut run = Run::new("default");
    run.play(50.0, &square().with(bag(0.0..5.0)).with(taker));
    assert_eq!(run.kinds().iter().filter(|&&kind| kind == Removed).count(), 1, "{:?}", run.events);
}

#[test]
fn zones_follow_a_restart_and_a_change_of_settings() {
    let mut config = config("default");
    config.zones = ["far", "floor"]
        .map(|name| Zone::new(name, [(0.0, 60.0), (160.0, 60.0), (160.0, 120.0), (0.0, 120.0)]))
        .into();
    config.zones[0].min_area = 5000;
    let scene = Scene::new(Size::new(320, 240), 1)
        .with(Actor::block(30, 30).at(250, 190).during(3.0..12.0));
    let mut run = Run::with(config).at_rate(10.0);
    run.detector.restart(scene.render(0.0).i420().layout()).unwrap();
    run.play(10.0, &scene);
    let mut config = run.detector.config().clone();
    assert_eq!(config.zones.remove(0).min_area, 20_000);
    run.detector.reconfigure(config).unwrap();
    run.play(15.0, &scene);
    assert_eq!(
        run.events.iter().map(|event| (event.kind, event.zone)).collect::<Vec<_>>(),
        [(Abandoned, Some(1)), (Cleared, Some(0))]
    );
}

#[test]
fn whole_second_timestamps_keep_time_at_any_rate() {
    let still = square().render(0.0);
    for rate in [5.0, 60.0] {
        let mut run = Run::new("sgmm").at_rate(rate);
        run.watch(
            10.0,
            |time| still.clone().stamped(Duration::from_secs((time + 1e-6) as u64)),
            |_, _| (),
        );
        assert!(
            (run.detector.time().as_secs_f64() - 10.0).abs() < 1.5,
            "{rate}: {:?}",
            run.detector.time()
        );
    }
}
