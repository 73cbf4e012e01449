//! OpenCV's conventions for learning rates and shadows.

use stillwatch::{Class, Config, Detector, Frame, Layout, PixelFormat, Size};
use stillwatch_scene::{Actor, Scene};

const SIZE: Size = Size::new(96, 72);

fn started(preset: &str, scene: &Scene) -> Detector {
    let layout = scene.render(0.0).i420().layout();
    let mut detector = Detector::new(layout, Config::preset(preset).unwrap()).unwrap();
    for frame in 0..75 {
        detector.apply(&scene.render(f64::from(frame) / 25.0).i420().frame()).unwrap();
    }
    detector
}

/// How many of 200 frames a new block stays in the mask.
fn frames_in_mask(rate: f64) -> usize {
    let scene = Scene::new(SIZE, 1).with(Actor::block(20, 20).at(30, 40).during(3.0..60.0));
    let mut detector = started("sgmm", &scene);
    let frames = (75..275).filter(|&frame| {
        let picture = scene.render(f64::from(frame) / 25.0).i420();
        detector.apply_with_rate(&picture.frame(), rate).unwrap().count() > 200
    });
    let frames = frames.count();
    assert_eq!(*detector.config(), Config::preset("sgmm").unwrap());
    assert!(!detector.is_frozen());
    frames
}

#[test]
fn a_higher_rate_absorbs_sooner_and_zero_never_does() {
    let [never, slow, fast, at_once] = [0.0, 0.005, 0.05, 1.0].map(frames_in_mask);
    assert_eq!((never, at_once), (200, 0));
    assert!(0 < fast && 3 * fast < slow && slow < never, "{fast} and {slow} frames");
}

#[test]
fn a_negative_rate_is_a_plain_apply() {
    let scene = Scene::new(SIZE, 1);
    let [mut plain, mut rated] = [(); 2].map(|()| started("default", &scene));
    let picture = scene.render(3.0).i420();
    plain.apply(&picture.frame()).unwrap();
    rated.apply_with_rate(&picture.frame(), -1.0).unwrap();
    assert!(plain.snapshot() == rated.snapshot());
}

#[test]
fn a_refused_frame_changes_nothing_at_any_rate() {
    let mut detector = started("default", &Scene::new(SIZE, 1));
    let before = detector.snapshot();
    let wrong = Frame::packed(Layout::new(PixelFormat::Gray8, 1, 1), &[0]).unwrap();
    for rate in [-1.0, 0.0, 0.5, 1.0] {
        assert!(detector.apply_with_rate(&wrong, rate).is_err());
        assert!(detector.snapshot() == before, "rate {rate}");
    }
}

#[test]
fn shadows_are_127_and_all_foreground_is_255() {
    let walker = Actor::walker(14, 36).at(30, 20).during(3.0..9.0).shadow(0.88);
    let scene = Scene::plain(SIZE, 1, [220, 210, 200]).with(walker);
    let mut detector = started("sgmm", &scene);
    detector.apply(&scene.render(3.1).i420().frame()).unwrap();
    let [mut classes, mut mask] = [(); 2].map(|()| vec![1; SIZE.area()]);
    detector.write_classes(&mut classes, SIZE.width).unwrap();
    detector.write_mask_and_shadows(&mut mask, SIZE.width).unwrap();
    assert!(mask.contains(&127) && mask.contains(&255));
    classes
        .iter_mut()
        .filter(|class| **class == Class::Highlight as u8)
        .for_each(|class| *class = 0);
    assert_eq!(mask, classes);
}

#[test]
fn sixteen_bit_frames_need_no_bit_depth_even_after_a_snapshot() {
    let scene = Scene::new(SIZE, 1).with(Actor::block(20, 20).at(30, 40).during(3.0..60.0));
    let layout = Layout::new(PixelFormat::Gray16, SIZE.width, SIZE.height);
    for (black, step) in [(0, 4), (0, 16), (0, 64), (7800, 2)] {
        let samples = |frame: u32| {
            let picture = scene.render(f64::from(frame) / 25.0).i420();
            Vec::from_iter(
                picture.data()[..SIZE.area()].iter().map(|&it| black + step * u16::from(it)),
            )
        };
        let mut detector = Detector::new(layout, Config::default()).unwrap();
        for frame in 0..90 {
            let bytes = Vec::from_iter(samples(frame).into_iter().flat_map(u16::to_ne_bytes));
            let count = detector.apply(&Frame::packed(layout, &bytes).unwrap()).unwrap().count();
            assert!(
                if frame < 75 { count == 0 } else { count.abs_diff(400) < 60 },
                "{step} {frame}: {count}"
            );
            if frame == 80 {
                detector = Detector::restore(&detector.snapshot().unwrap()).unwrap();
            }
        }
        let (mut background, range) = (vec![0; layout.packed_len()], stillwatch::Range::Full);
        detector.write_background(layout.format, range, &mut background, 2 * SIZE.width).unwrap();
        let errors = background.as_chunks().0.iter().zip(samples(0));
        let error: usize = errors
            .map(|(&bytes, sample)| usize::from(u16::from_ne_bytes(bytes).abs_diff(sample) / step))
            .sum();
        assert!(error < 4 * SIZE.area(), "{step}: {error}");
    }
}
