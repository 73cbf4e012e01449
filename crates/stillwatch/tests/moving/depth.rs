//! Depth beside colour, where either alone fails.

use crate::*;
use stillwatch::ndarray::Array2;
use stillwatch::{Bitmap, Error};
use stillwatch_scene::hash;

const WALL: [u8; 3] = [150, 125, 95];

/// Millimetres to a slanted wall and to the actors `ahead` of it, with noise of up to 1%. Of a
/// hundred readings `missing` are lost, and those of the first columns always are.
fn distances(scene: &Scene, time: f64, ahead: f32, missing: u64) -> Array2<u16> {
    let actors = scene.truth(time);
    Array2::from_shape_fn((SIZE.height, SIZE.width), |(y, x)| {
        let random = hash([x as u64, y as u64, (time * 1000.0) as u64]);
        let exact = 3500.0 + 6.0 * x as f32 - if actors.get(x, y) { ahead } else { 0.0 };
        let noise = (random >> 32 & 0xff) as f32 / 12_800.0 - 0.01;
        if x < 4 || random % 100 < missing { 0 } else { (exact * (1.0 + noise)) as u16 }
    })
}

/// The F-measure of the masks over four seconds.
fn score(
    settings: &str,
    scene: &Scene,
    render: impl Fn(f64) -> Image,
    depth: impl Fn(f64) -> Array2<u16>,
) -> f64 {
    let (mut detector, mut hits, mut claims) = (detector(settings), 0, 0);
    for time in times(0.0..6.0, 10.0) {
        let (picture, depth) = (render(time).i420(), depth(time));
        let frame = if detector.config().depth {
            picture.frame().with_depth(depth.view()).unwrap()
        } else {
            picture.frame()
        };
        let (mask, truth) = (detector.apply(&frame).unwrap(), scene.truth(time));
        hits += Bitmap::from_fn(SIZE, |x, y| mask.get(x, y) && truth.get(x, y)).unwrap().count();
        claims += mask.count() + truth.count();
    }
    2.0 * hits as f64 / claims as f64
}

/// The scores of colour alone, of depth alone and of both.
fn compare(scene: &Scene, ahead: f32, missing: u64) -> [f64; 3] {
    let (empty, depth) =
        (Scene::plain(SIZE, 1, WALL), |time| distances(scene, time, ahead, missing));
    let scores = [("", scene), ("depth=on", &empty), ("depth=on", scene)]
        .map(|(settings, seen)| score(settings, scene, |time| seen.render(time), depth));
    println!("colour, depth and both: {scores:.2?}");
    scores
}

fn crossing(actor: Actor) -> Scene {
    Scene::plain(SIZE, 1, WALL).with(actor.path([(2.0, -30, 40), (6.0, 130, 40)]))
}

#[test]
fn depth_finds_what_is_camouflaged() {
    let [colour, _, both] =
        compare(&crossing(Actor::block(30, 50).colour(WALL).texture(0.02)), 1200.0, 5);
    assert!(colour < 0.3 && both > 0.9);
}

#[test]
fn depth_clears_a_shadow_too_deep_for_colour() {
    let [colour, _, both] = compare(&crossing(Actor::walker(22, 60).shadow(0.2)), 1200.0, 5);
    assert!(both > 0.88 && both > colour + 0.08);
}

#[test]
fn colour_finds_what_is_flat_against_the_wall() {
    let [_, depth, both] = compare(&crossing(Actor::block(30, 50)), 20.0, 5);
    assert!(depth < 0.1 && both > 0.9);
}

#[test]
fn colour_fills_in_for_missing_readings() {
    let [_, depth, both] = compare(&crossing(Actor::walker(22, 60)), 1200.0, 80);
    assert!(depth < 0.3 && both > 0.88);
}

#[test]
fn any_unit_and_scale_will_do_and_planes_may_begin_late() {
    let scene = crossing(Actor::block(30, 50).colour(WALL).texture(0.02));
    for (factor, settings) in
        [(0.1, "depth=on"), (14.0, "depth=on"), (1.0, "depth=on;analysis_pixels=5000")]
    {
        let depth = |time| {
            let missing = if time < 1.0 { 100 } else { 0 };
            distances(&scene, time, 1200.0, missing)
                .mapv(|reading| (f32::from(reading) * factor) as u16)
        };
        assert!(
            score(settings, &scene, |time| scene.render(time), depth) > 0.9,
            "{factor} with {settings}"
        );
    }
}

#[test]
fn someone_in_the_first_frame_leaves_no_ghost_in_depth() {
    let scene = square().with(Actor::walker(22, 60).path([(0.0, 60, 40), (2.0, 160, 40)]));
    let mut detector = detector("depth=on");
    for time in times(0.0..4.0, 10.0) {
        let (picture, depth) = (scene.render(time).i420(), distances(&scene, time, 1200.0, 5));
        detector.apply(&picture.frame().with_depth(depth.view()).unwrap()).unwrap();
    }
    assert_eq!(detector.mask().count(), 0);
}

#[test]
fn a_restored_detector_remembers_distances() {
    let scene = crossing(Actor::block(30, 50).colour(WALL).texture(0.02));
    let mut detectors = vec![detector("depth=on")];
    for time in times(0.0..5.0, 10.0) {
        if time == 3.5 {
            detectors.push(Detector::restore(&detectors[0].snapshot().unwrap()).unwrap());
        }
        let (picture, depth) = (scene.render(time).i420(), distances(&scene, time, 1200.0, 5));
        for detector in &mut detectors {
            detector.apply(&picture.frame().with_depth(depth.view()).unwrap()).unwrap();
        }
    }
    assert!(detectors[1].mask().count() > 1000);
    assert!(detectors[0].snapshot().unwrap() == detectors[1].snapshot().unwrap());
}

#[test]
fn a_depth_plane_without_the_setting_is_refused_by_name() {
    let (picture, depth) = (square().render(0.0).i420(), distances(&square(), 0.0, 0.0, 0));
    let refusal = detector("").apply(&picture.frame().with_depth(depth.view()).unwrap()).err();
    assert_eq!(refusal, Some(Error::SwitchedOff("depth")));
}

/// A time-of-flight camera's readings are noisy, and some are far off. Colour sees nothing here, and
/// no clean-up hides false pixels.
#[cfg(feature = "alternatives")]
#[test]
fn each_model_finds_an_object_in_noisy_depth() {
    let (scene, empty) = (crossing(Actor::block(30, 50)), Scene::plain(SIZE, 1, WALL));
    for outliers in [0, 2] {
        let depth = |time: f64| {
            let mut plane = distances(&scene, time, 1200.0, 5);
            for ((y, x), reading) in plane.indexed_iter_mut() {
                let random = hash([x as u64, y as u64, time.to_bits(), 1]);
                let spread = if random % 100 < outliers { 0.6 } else { 0.06 };
                *reading = (f32::from(*reading)
                    * (1.0 + spread * ((random >> 40) as f32 / 16_777_216.0 - 0.5)))
                    as u16;
            }
            plane
        };
        for model in ["mixture", "kde", "histogram"] {
            let bare =
                "vote_radius=0;closing_radius=0;largest_hole=0;smoothing_radius=0;static_model=off";
            let settings =
                format!("depth=on;follow_light=off;threshold=4;background_model={model};{bare}");
            let score = score(&settings, &scene, |time| empty.render(time), depth);
            println!("{model}, {outliers}% outliers: {score:.3}");
            assert!(score > 0.75, "{model}");
        }
    }
}
