//! Light is not motion, and movers are at any speed: field cases 26 to 33.

use crate::harness::*;
use std::time::Duration;
use stillwatch::EventKind::{MotionEnd, MotionStart, SceneChange, SignalLost, SignalRestored};
use stillwatch::{Config, Rect};
use stillwatch_scene::{Actor, Image, Scene, hash};

fn run(rate: f64) -> Run {
    Run::with(Config::default()).at_rate(rate)
}

/// `scene` in the `light` that a time and a place have, with its noise on top.
fn lit(scene: &Scene, time: f64, light: impl Fn(f32, f32) -> f32) -> Image {
    scene.add_noise(scene.render_clean(time).relight(|x, y| light(x as f32, y as f32)))
}

#[test]
fn a_change_of_white_balance_is_absorbed_and_a_walker_kept() {
    let scene = square().with(walker(9.0..14.0));
    let film = |time| {
        let shift = 0.15 * progress(time, 5.0..6.0);
        scene.render(time).map(|_, _, [luma, cb, cr]| {
            let [y, u, v] = [f32::from(luma), f32::from(cb) - 128.0, f32::from(cr) - 128.0];
            let (red, blue) = (shift * (y + 1.402 * v), -shift * (y + 1.772 * u));
            let gained = 0.299 * red + 0.114 * blue;
            [y + gained, 128.0 + u + (blue - gained) / 1.772, 128.0 + v + (red - gained) / 1.402]
                .map(|level| level.round() as u8)
        })
    };
    let mut run = run(12.0);
    run.score(9.0, &scene, film).assert_clean();
    assert_eq!(run.motion, []);
    run.score(14.0, &scene, film).assert_found_and_clean();
    assert!(run.kinds().is_empty() || run.kinds() == [SceneChange]);
}

#[test]
fn hard_edged_sun_comes_and_goes_without_a_word() {
    let scene = square();
    for (first, last) in [(0.0, 1.0), (1.0, 0.0)] {
        let film = |time| {
            let sun = 0.6 * (first + (last - first) * progress(time, 8.0..10.0));
            lit(&scene, time, |x, y| {
                let inside = (22.0 - (x + y / 3.0 - 90.0).abs()).min(16.0 - (y - 75.0).abs());
                0.6 * (1.0 + sun * (inside / 2.0).clamp(0.0, 1.0))
            })
        };
        let mut run = run(8.0);
        run.watch(55.0, film, |time, mask| assert!(time < 12.0 || mask.count() == 0, "{time}"));
        assert_eq!((run.kinds(), run.motion), (vec![], vec![]), "from {first}");
    }
}

#[test]
fn a_creeping_shadow_is_nothing() {
    let scene = square();
    for speed in [0.2, 2.0] {
        let film = |time: f64| {
            let edge = 30.0 + speed * time as f32;
            lit(&scene, time, |x, y| 1.0 - 0.4 * ((edge - x - y / 5.0) / 2.0).clamp(0.0, 1.0))
        };
        let mut run = run(4.0);
        run.watch(f64::from(40.0 / speed).max(60.0), film, |_, _| ());
        assert_eq!((run.kinds(), run.motion), (vec![], vec![]), "{speed}");
    }
}

#[test]
fn a_vehicle_that_flashes_by_is_one_motion() {
    for (rate, seconds) in [(25.0, 0.45), (5.0, 0.8), (1.0, 2.5)] {
        let car = Actor::car(50, 26).path([(5.5, -50, 70), (5.5 + seconds, 160, 70)]);
        let mut run = run(rate);
        run.play(14.0, &square().with(car));
        assert_eq!((run.kinds(), run.motion), (vec![], vec![MotionStart, MotionEnd]), "{rate}");
    }
}

#[test]
fn a_creeping_lorry_is_one_motion_and_no_alarm() {
    for speed in [1.0, 2.0] {
        let lorry = Actor::car(56, 30).path([(3.0, -56, 70), (3.0 + 140.0 / speed, 84, 70)]);
        let mut run = run(4.0);
        run.play(140.0 / speed, &square().with(lorry));
        assert_eq!((run.kinds(), run.motion), (vec![], vec![MotionStart]), "{speed}");
    }
}

#[test]
fn a_branch_before_a_parked_car_is_no_motion() {
    let scene = square().with(Actor::car(56, 26).path([(20.0, -56, 70), (23.0, 50, 70)]));
    let film = |time: f64| {
        scene.render(time).map(|x, y, pixel| {
            let sway = 5.0 * (2.2 * time).sin() + 2.0 * (5.3 * time + y as f64 / 9.0).sin();
            let along = (x as f64 + 20.0 + sway) as usize;
            let leaf = Rect::new(84, 56, 28, 34).contains(along, y)
                && hash([along as u64 / 4, y as u64 / 4]).is_multiple_of(2);
            if leaf { [60, 112, 118] } else { pixel }
        })
    };
    let mut run = run(10.0);
    run.watch(32.0, film, |_, _| ());
    assert_eq!(run.motion.last(), Some(&MotionEnd));
    run.motion.clear();
    run.watch(80.0, film, |_, _| ());
    assert_eq!(run.motion, []);
}

#[test]
fn a_frozen_picture_is_a_lost_signal_though_an_encoder_refines_it() {
    let scene = square()
        .with(walker(3.0..8.0))
        .with(Actor::car(40, 20).path([(3.0, 160, 30), (8.0, -40, 30)]));
    let film = |time: f64| {
        // Each key frame rounds the same picture another way.
        let key = |x: usize, y: usize| (hash([time as u64 / 4, x as u64, y as u64]) % 3) as u8;
        let shown = scene.render(if time < 5.5 { time } else { (time - 44.5).max(5.5) });
        shown
            .map(|x, y, [luma, cb, cr]| [luma.saturating_add(key(x, y)), cb, cr])
            .stamped(Duration::from_secs_f64(time))
    };
    let mut run = run(10.0);
    run.watch(60.0, film, |_, _| ());
    assert_eq!(run.kinds(), [SignalLost, SignalRestored]);
    assert!(seconds(&run.events[0]) < 9.0 && (50.0..50.5).contains(&seconds(&run.events[1])));
}

#[test]
fn smeared_rows_are_no_object_and_hide_none_for_good() {
    let scene = square().with(bag(3.0..99.0));
    let film = |time: f64| {
        let (image, smeared) = (scene.render(time), time > 4.0 && time % 6.0 < 2.0);
        image.clone().map(|x, y, pixel| if smeared && y > 48 { image.pixel(x, 48) } else { pixel })
    };
    let mut run = run(8.0);
    run.watch(50.0, film, |time, mask| assert!(mask.count() < 2 * BAG.area(), "{time}"));
    assert_eq!((run.kinds(), run.motion), (vec![stillwatch::EventKind::Abandoned], vec![]));
}

#[test]
fn a_new_view_is_learnt_by_a_host_that_learns_every_tenth_frame() {
    let (scene, other) = (square(), Scene::new(SIZE, 3));
    let mut run = run(25.0);
    for frame in 0..400 {
        let time = f64::from(frame) / 25.0;
        run.detector.set_frozen(frame % 10 != 0);
        run.show(&if time < 6.0 { scene.render(time) } else { other.render(time).shift(30, 20) });
        assert!(time < 9.0 || run.detector.mask().count() < SIZE.area() / 100, "{time}");
    }
    assert_eq!(run.kinds(), [SceneChange]);
}

#[test]
fn a_walker_is_found_as_well_with_the_lights_cut() {
    let scene = square().noise(1.0).with(walker(8.0..13.0).colour([112, 104, 128]));
    let [day, night] = [1.0, 0.4].map(|light| {
        let film = |time| scene.render(time).gain(if time < 4.0 { 1.0 } else { light });
        let mut run = run(12.0);
        run.watch(8.0, film, |_, _| ());
        run.score(13.0, &scene, film)
    });
    night.assert_found_and_clean();
    assert!(night.recall() > day.recall() - 0.03, "{night:?} against {day:?}");
}
