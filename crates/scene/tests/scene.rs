//! Scenes are repeatable, and their truth is true.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use stillwatch_frame::{Bitmap, PixelFormat, Range, Rect, Size};
use stillwatch_scene::{Actor, Scene, hash};

fn street(size: Size, seed: u64) -> Scene {
    Scene::new(size, seed)
        .with(Actor::car(60, 24).at(90, 44))
        .with(Actor::bag(16, 14).at(70, 90).during(4.0..9.0))
        .with(Actor::walker(18, 48).path([(2.0, -18, 60), (6.0, 160, 60)]).shadow(0.7).fidgeting())
}

const SIZE: Size = Size::new(160, 120);

#[test]
fn a_seed_gives_the_same_bytes_on_every_cpu() {
    let encoded = street(SIZE, 1).render(4.5).i420();
    let digest = encoded.data().iter().fold(0, |sum, &byte| hash([sum, byte.into()]));
    assert_eq!(digest, 7_732_353_754_682_577_687);
    assert_ne!(encoded, street(SIZE, 2).render(4.5).i420());
}

#[test]
fn noise_has_the_given_deviation_and_is_new_in_each_frame() {
    let scene = Scene::new(SIZE, 1).noise(5.0);
    let [first, second] = [0.0, 0.04].map(|time| scene.render(time).i420());
    let pairs = first.data().iter().zip(second.data()).take(SIZE.area());
    let squares: f64 = pairs.map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
    let sigma = (squares / SIZE.area() as f64 / 2.0).sqrt();
    assert!((sigma - 5.0).abs() < 0.15, "{sigma}");
}

#[test]
fn actors_follow_their_keyframes_while_they_exist() {
    let block = Actor::block(10, 8).path([(1.0, -5, 0), (3.0, 35, 20)]).during(0.5..9.0);
    let scene = Scene::new(SIZE, 1).with(block);
    assert_eq!(scene.bounds(0, 0.0), None);
    assert_eq!(scene.bounds(0, 0.5), Some(Rect::new(0, 0, 5, 8)));
    assert_eq!(scene.bounds(0, 2.0), Some(Rect::new(15, 10, 10, 8)));
    assert_eq!(scene.bounds(0, 8.0), Some(Rect::new(35, 20, 10, 8)));
    assert_eq!(scene.bounds(0, 9.0), None);
}

#[test]
fn the_truth_is_the_pixels_that_actors_change() {
    let scene = Scene::plain(SIZE, 1, [220, 220, 220]).with(Actor::walker(18, 48).at(30, 30));
    let image = scene.render_clean(1.0);
    let changed = Bitmap::from_fn(SIZE, |x, y| image.pixel(x, y) != scene.backdrop().pixel(x, y));
    assert_eq!(scene.truth(1.0), changed.unwrap());
    assert!(scene.truth(1.0).count() > 400);
}

#[test]
fn a_shadow_dims_the_ground_and_is_not_foreground() {
    let scene = Scene::new(SIZE, 1).with(Actor::walker(18, 48).at(30, 50).shadow(0.5));
    let luma = scene.render_clean(0.0).pixel(58, 98)[0];
    assert_eq!(luma, scene.backdrop().pixel(58, 98)[0].div_ceil(2));
    assert!(!scene.truth(0.0).get(58, 98));
}

#[test]
fn only_a_fidgeting_walker_moves_on_the_spot() {
    let moves = |actor: Actor| {
        let scene = Scene::new(SIZE, 1).with(actor.at(30, 30));
        scene.truth(0.0) != scene.truth(0.5)
    };
    assert!(moves(Actor::walker(18, 48).fidgeting()));
    assert!(!moves(Actor::walker(18, 48)));
}

proptest! {
    #![proptest_config(Config {
        cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn quick_i420_equals_the_general_encoding(width in 1..40_usize, height in 1..9_usize, seed: u64) {
        let image = street(Size::new(width, height), seed).render(2.5);
        prop_assert_eq!(image.i420(), image.encode(PixelFormat::I420, Range::Full));
    }

    #[test]
    fn padding_leaves_the_pixels_alone(width in 1..9_usize, height in 1..9_usize, padding in 0..5_usize) {
        let image = street(Size::new(width, height), 1).render(0.0);
        for format in PixelFormat::ALL {
            let packed = image.encode(format, Range::Limited);
            let stride = packed.layout().packed_stride() + padding;
            let padded = image.encode_strided(format, Range::Limited, stride).unwrap();
            for plane in 0..3 {
                prop_assert_eq!(packed.frame().plane(plane), padded.frame().plane(plane));
            }
        }
    }
}
