//! Each stage alone, on generated pictures.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::time::Duration;
use stillwatch_adapt::{
    Change, DisplacementCheck, DynamicBackground, Illumination, SceneWatch, Shift, Sighting, Signs,
    Stabiliser, Survey, TextureCheck, colourfulness,
};
use stillwatch_compute::{Engine, Memory};
use stillwatch_event::SceneCause;
use stillwatch_frame::{Bitmap, Picture, PixelFormat, Range, Rect, Size};
use stillwatch_gmm_core::{Segmentation, Turn};
use stillwatch_scene::{Actor, Image, Scene, hash};

const SIZE: Size = Size::new(320, 240);
const PATCH: Rect = Rect::new(100, 120, 80, 60);
const FRAME: Duration = Duration::from_millis(40);

fn picture(image: &Image) -> Picture {
    let mut picture = Picture::new(&mut Memory::default(), SIZE, true).unwrap();
    picture.import(&Engine::default(), &image.encode(PixelFormat::Rgb, Range::Full).frame(), 1);
    picture
}

fn covering(area: Rect) -> Bitmap {
    Bitmap::from_fn(SIZE, |x, y| area.contains(x, y)).unwrap()
}

fn survey(scene: &Scene, frame: &Image) -> Survey {
    Survey::take(
        &Engine::default(),
        &picture(frame),
        &picture(scene.backdrop()),
        None,
        scene_noise(scene),
    )
}

/// The noise that a survey of the unchanged scene finds.
fn scene_noise(scene: &Scene) -> f32 {
    let (frame, background) = (scene.add_noise(scene.backdrop().clone()), scene.backdrop());
    Survey::take(&Engine::default(), &picture(&frame), &picture(background), None, f32::MAX).noise
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_shift_is_found_and_undone_despite_a_walker(seed in 0..99_u64, x in -16..=16_i16, y in -16..=16_i16) {
        let scene = Scene::new(SIZE, seed).with(Actor::walker(60, 160).at(90, 60));
        let (still, background) = (scene.render(1.0), picture(scene.backdrop()));
        let mut frame = picture(&still.shift(x.into(), y.into()));
        let shift = Stabiliser::default().find_shift(&Engine::default(), &frame, &background);
        prop_assert_eq!(shift, Shift { x, y });

        let (mut blind, expected) = (covering(PATCH), picture(&still));
        shift.align(&mut frame);
        shift.blind_spots(None, &mut blind);
        prop_assert_eq!(SIZE.area() - blind.count(), (320 - x.unsigned_abs() as usize) * (240 - y.unsigned_abs() as usize));
        prop_assert!((0..SIZE.area()).map(|at| (at % 320, at / 320)).all(|(x, y)| blind.get(x, y) || frame.pixel(x, y) == expected.pixel(x, y)));
    }

    #[test]
    fn something_entering_a_plain_view_is_no_shift(seed in 0..99_u64, depth in 12..40_usize, noise in 0.0..3.0_f32) {
        let wall = Scene::plain(SIZE, seed, [90; 3]).noise(noise);
        let background = picture(&wall.render(0.0));
        let frame = picture(&wall.with(Actor::block(320, depth).colour([200; 3]).at(0, 0)).render(1.0));
        prop_assert_eq!(Stabiliser::default().find_shift(&Engine::default(), &frame, &background), Shift::default());
    }

    #[test]
    fn the_light_is_found_cell_by_cell_and_behind_an_object(seed in 0..99_u64, left in 0.4..0.8_f32, right in 1.1..1.3_f32) {
        let scene = Scene::new(SIZE, seed).with(Actor::block(40, 40).at(40, 140));
        let frame = scene.add_noise(scene.render_clean(0.0).relight(|x, _| if x < 164 { left } else { right }));
        let (engine, memory, survey) = (Engine::default(), &mut Memory::default(), &survey(&scene, &frame));
        let (frame, background, nothing) = (picture(&frame), picture(scene.backdrop()), covering(Rect::default()));
        let seen = Sighting { picture: &frame, blind: None, hidden: &nothing, survey, elapsed: FRAME, recoloured: false };
        let (mut light, mut shows) = (Illumination::new(memory, SIZE).unwrap(), nothing.clone());
        let mut unexplained = Segmentation::new(memory, SIZE).unwrap();
        (unexplained.shadow, unexplained.highlight) = (covering(Rect::new(0, 0, 164, 240)), covering(Rect::new(164, 0, 156, 240)));
        // A sudden shade must stay for half a second.
        prop_assert!((0..15).any(|_| light.estimate(&engine, seen, &background, &unexplained)));
        light.resolve(&engine, seen, &background, &mut shows);

        let gain = |x: usize, y: usize| f32::from(light.changes()[y / 8 * 10 + x / 32].gain[x % 32 / 8]) / 4096.0;
        for (x, y, expected) in [(100, 200, left), (60, 160, left), (260, 200, right)] {
            prop_assert!((gain(x, y) / expected - 1.0).abs() < 0.06, "{} at {x}, {y}", gain(x, y));
        }
        let (object, edge) = (Rect::new(40, 140, 40, 40), Rect::new(160, 100, 8, 100));
        prop_assert!(shows.count_in(object) < object.area() / 20 && shows.count_in(edge) > edge.area() * 9 / 10);
    }

    #[test]
    fn the_gain_is_that_of_the_scene_and_not_of_a_visitor(seed in 0..99_u64, gain in 0.35..1.3_f32, cover in 0..220_usize) {
        let scene = Scene::new(SIZE, seed).with(Actor::block(cover + 1, 240).colour([70; 3]).texture(0.0).at(0, 0));
        let found = survey(&scene, &scene.add_noise(scene.render_clean(0.0).gain(gain)));
        prop_assert!((found.gain / gain - 1.0).abs() < 0.02, "{found:?}");
    }
}

#[test]
fn the_survey_measures_noise_and_tells_a_cloud_from_another_view() {
    for sigma in [1.5, 6.0] {
        let scene = Scene::new(SIZE, 1).noise(sigma);
        // The mean size of the difference between two samples of noise.
        let expected = sigma * 2.0 / std::f32::consts::PI.sqrt();
        assert!(
            (survey(&scene, &scene.render(0.0)).noise / expected - 1.0).abs() < 0.25,
            "{sigma}"
        );
    }
    let scene = Scene::new(SIZE, 1);
    let cloud = survey(&scene, &scene.render(0.0).relight(|x, _| if x < 130 { 0.7 } else { 1.0 }));
    assert!((cloud.gain - 1.0).abs() < 0.02 && cloud.recognised > 0.8, "{cloud:?}");
    let elsewhere = survey(&scene, &scene.render(0.0).shift(37, 29));
    assert!(elsewhere.recognised < 0.3 && !elsewhere.partly_intact, "{elsewhere:?}");
}

#[test]
fn grey_has_no_colour_in_any_format() {
    assert_eq!(colourfulness(&picture(&Scene::new(SIZE, 1).render(0.0).grey()), None), 0.0);
    assert!(colourfulness(&picture(Scene::new(SIZE, 1).backdrop()), None) > 0.3);
}

#[test]
fn a_shadow_keeps_the_texture_that_a_dark_object_hides() {
    let scene = Scene::new(SIZE, 1).noise(1.0);
    let wall = Rect::new(100, 6, 80, 40);
    let foreground = |frame: Image| {
        let mut masks = Segmentation::new(&mut Memory::default(), SIZE).unwrap();
        masks.shadow.fill_rect(wall, true);
        let mut check = TextureCheck::new(&mut Memory::default(), SIZE).unwrap();
        check.apply(
            &Engine::default(),
            &picture(&scene.add_noise(frame)),
            &picture(scene.backdrop()),
            0.0,
            1.0,
            &mut masks,
        );
        assert_eq!(masks.foreground.count() + masks.shadow.count(), wall.area());
        masks.foreground.count() as f32 / wall.area() as f32
    };
    assert!(foreground(scene.render_clean(0.0).gain(0.6)) < 0.02);
    assert!(foreground(scene.render_clean(0.0).map(|_, _, _| [70, 128, 128])) > 0.8);
}

#[test]
fn scenery_that_has_moved_by_a_pixel_is_dropped_and_an_object_is_kept() {
    let scene = Scene::new(SIZE, 1).with(Actor::block(PATCH.width, PATCH.height).at(100, 120));
    let (frame, background) =
        (picture(&scene.render_clean(0.0).shift(0, 1)), picture(scene.backdrop()));
    let differing =
        Bitmap::from_fn(SIZE, |x, y| frame.pixel(x, y)[0].abs_diff(background.pixel(x, y)[0]) > 12)
            .unwrap();
    let mut check = DisplacementCheck::new(&mut Memory::default(), SIZE).unwrap();
    let believed = check.apply(&Engine::default(), &frame, &background, &differing);
    let scenery = |mask: &Bitmap| mask.count() - mask.count_in(PATCH.grown(6, SIZE));
    assert!(
        scenery(&differing) > 3000 && scenery(believed) < scenery(&differing) / 20,
        "{}",
        scenery(believed)
    );
    assert!(believed.count_in(PATCH) > differing.count_in(PATCH) * 49 / 50);
}

#[test]
fn blinking_makes_an_area_dynamic_until_it_stops() {
    let (engine, mut dynamic) =
        (Engine::default(), DynamicBackground::new(&mut Memory::default(), SIZE).unwrap());
    let (empty, road) = (covering(Rect::default()), covering(Rect::new(200, 20, 60, 60)));
    let specks = |frame: u64| {
        Bitmap::from_fn(SIZE, |x, y| {
            (PATCH.contains(x, y) || road.get(x, y))
                && hash([frame, x as u64, y as u64]).is_multiple_of(4)
        })
        .unwrap()
    };
    // The road blinks as much, but inside the cleaned mask.
    (0..50)
        .for_each(|frame| dynamic.update(&engine, &specks(frame), &road, Turn::whole(FRAME), 1.0));
    assert!(dynamic.area().count_in(PATCH) > PATCH.area() * 9 / 10);
    assert_eq!(dynamic.area().count(), dynamic.area().count_in(PATCH.grown(4, SIZE)));

    let (mut raw, object) = (specks(50), Rect::new(150, 135, 24, 30));
    raw.fill_rect(object, true);
    let filtered = dynamic.filter(&engine, &raw);
    assert_eq!(
        (filtered.count_in(object), filtered.count_in(Rect::new(105, 125, 30, 50))),
        (object.area(), 0)
    );

    (0..200).for_each(|_| dynamic.update(&engine, &empty, &empty, Turn::whole(10 * FRAME), 1.0));
    assert!(
        dynamic.area().is_empty() && dynamic.inflation().iter().all(|block| block.0 == [0; 32])
    );
}

#[test]
fn leaves_earn_the_same_inflation_at_a_fifth_of_the_frame_rate() {
    let (engine, empty) = (Engine::default(), covering(Rect::default()));
    let [usual, slow] = [1, 5].map(|step| {
        let mut dynamic = DynamicBackground::new(&mut Memory::default(), SIZE).unwrap();
        for frame in 0..30 / step {
            let raw = Bitmap::from_fn(SIZE, |x, y| {
                hash([x as u64, y as u64, frame.into()]).is_multiple_of(5)
            });
            dynamic.update(&engine, &raw.unwrap(), &empty, Turn::whole(step * FRAME), 1.0);
        }
        dynamic.inflation().iter().flat_map(|block| block.0).map(f64::from).sum::<f64>()
    });
    assert!((slow / usual - 1.0).abs() < 0.25, "{slow} against {usual}");
}

#[test]
fn a_quick_change_of_light_is_news_once_and_a_slow_one_never() {
    let scene = Scene::new(SIZE, 1);
    let survey = survey(&scene, &scene.render(0.0));
    let changes = |brightening: f32, frames: usize| {
        let mut watch = SceneWatch::default();
        let (shift, size) = (Shift::default(), SIZE);
        let signs = Signs {
            elapsed: FRAME,
            young: false,
            hidden: 0.0,
            size,
            survey,
            brightening,
            shift,
            recoloured: false,
            foreground: 0.0,
            unmatched: 0.0,
        };
        (0..frames)
            .map(|_| watch.update(&signs))
            .filter(|change| *change != Change::default())
            .collect::<Vec<_>>()
    };
    assert_eq!(changes(0.8, 4), [Change { cause: Some(SceneCause::Light), new_view: false }]);
    assert_eq!(changes(0.996, 500), []);
}
