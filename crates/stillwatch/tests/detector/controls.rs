//! What the host can do to a running detector.

use crate::harness::*;
use std::time::Duration;
use stillwatch::EventKind::{Abandoned, Cleared, Removed};
use stillwatch::{
    Bitmap, Class, ClearReason, Config, ConfigError, Error, FrameError, PixelFormat, Range, Rect,
    SceneCause, Size,
};
use stillwatch_scene::Actor;

fn covering(area: Rect) -> Bitmap {
    Bitmap::from_fn(SIZE, |x, y| area.contains(x, y)).unwrap()
}

fn background(run: &Run) -> Vec<u8> {
    let mut out = vec![0; SIZE.area() * 3];
    run.detector.write_background(PixelFormat::Rgb, Range::Full, &mut out, SIZE.width * 3).unwrap();
    out
}

#[test]
fn a_frozen_detector_keeps_its_background_and_still_reports() {
    let scene =
        square().with(bag(6.0..100.0)).with(Actor::block(24, 20).at(20, 60).during(0.0..20.0));
    let mut run = Run::new("default");
    run.play(4.0, &scene);
    run.detector.set_frozen(true);
    run.play(44.0, &scene);
    assert!(run.detector.is_frozen() && run.share_of(Rect::new(22, 62, 20, 16)) > 0.9);
    assert_eq!(run.kinds(), [Abandoned]);
    run.detector.set_frozen(false);
    run.play(48.0, &scene);
    assert_eq!(
        (run.kinds(), run.share_of(Rect::new(20, 60, 24, 20))),
        (vec![Abandoned, Removed], 0.0)
    );
}

#[test]
fn the_background_under_a_do_not_learn_box_stays_clean() {
    let (scene, area) = (square().with(bag(3.0..100.0)), BAG.grown(2, SIZE));
    for preset in presets_with_a_background() {
        let [protected, unprotected] = [true, false].map(|protect| {
            let mut config = config(preset);
            (config.absorb_after, config.learning_time) = (6.0, 4.0);
            let mut run = Run::with(config).at_rate(10.0);
            run.play(2.5, &scene);
            run.detector.set_do_not_learn_mask(protect.then(|| covering(area)).as_ref()).unwrap();
            let before = background(&run);
            run.play(25.0, &scene);
            let after = background(&run);
            let bytes = area
                .rows()
                .flat_map(|y| 3 * (y * SIZE.width + area.x)..3 * (y * SIZE.width + area.right()));
            bytes.map(|at| before[at].abs_diff(after[at])).max().unwrap()
        });
        assert!(protected <= 3 && unprotected > 40, "{preset}: {protected} {unprotected}");
    }
}

#[test]
fn pixels_that_stop_being_ignored_start_from_what_they_show() {
    let scene = square().with(bag(2.0..100.0)).with(walker(6.0..10.0));
    let mut run = Run::new("default");
    run.detector.set_ignore_mask(Some(&covering(BAG.grown(4, SIZE)))).unwrap();
    run.play(5.0, &scene);
    run.detector.set_ignore_mask(None).unwrap();
    run.watch(6.0, |time| scene.render(time), |_, mask| assert_eq!(mask.count(), 0));
    run.play(8.0, &scene);
    assert!(run.share_of(BAG) > 0.3);
}

#[test]
fn an_empty_scene_finds_what_is_there_from_the_first_frame() {
    let scene = square().with(bag(0.0..100.0));
    for preset in ["default", "sgmm-sod", "dual"] {
        let mut run = Run::new(preset);
        run.detector
            .set_empty_scene(&scene.backdrop().encode(PixelFormat::Rgb, Range::Full).frame())
            .unwrap();
        run.play(0.04, &scene);
        assert!(run.detector.is_warm() && run.share_of(BAG) > 0.6, "{preset}");
        run.play(7.0, &scene);
        assert_eq!(run.kinds(), [Abandoned], "{preset}");
    }
}

#[test]
fn a_reset_forgets_the_scene_and_its_objects() {
    let scene = square().with(bag(3.0..100.0));
    let mut run = Run::new("default");
    run.play(10.0, &scene);
    run.detector.reset();
    assert!(!run.detector.is_warm() && run.detector.objects().count() == 0);
    run.watch(20.0, |time| scene.render(time), |_, mask| assert_eq!(mask.count(), 0));
    assert_eq!((run.kinds(), run.detector.frames()), (vec![Abandoned, Cleared], 500));
}

#[test]
fn live_settings_change_without_losing_the_model_and_others_are_refused() {
    let scene = square().with(bag(3.0..100.0));
    let mut run = Run::with(Config::default());
    run.play(6.0, &scene);
    run.detector.set("sensitivity", "0.6").unwrap();
    run.detector.set("alarm_after", "7").unwrap();
    assert_eq!(run.detector.set("modes", "5"), Err(Error::Config(ConfigError::Fixed("modes"))));
    assert!(
        run.detector.set("threshold", "-1").is_err() && run.detector.config().sensitivity == 0.6
    );
    run.play(12.0, &scene);
    assert!(
        run.kinds() == [Abandoned] && (10.0..10.5).contains(&seconds(&run.events[0])),
        "{:?}",
        run.events
    );
}

#[test]
fn more_sensitivity_finds_more() {
    let faint = |x: usize, y: usize, [luma, cb, cr]: [u8; 3]| {
        [luma, if y < 60 { cb } else { cb.saturating_add(x as u8 / 7) }, cr]
    };
    let found = [0.0, 0.2, 0.4, 0.6].map(|sensitivity| {
        let mut config = Config::default();
        // The tint would pass for a change of white balance.
        (config.sensitivity, config.follow_light) = (sensitivity, false);
        let mut run = Run::with(config);
        run.play(4.0, &square());
        run.show(&square().render(4.0).map(faint));
        run.detector.mask().count()
    });
    assert!(found.is_sorted_by(|a, b| a < b), "{found:?}");
}

#[test]
fn classes_tell_moving_from_static_and_ignored() {
    let scene = square()
        .with(bag(3.0..100.0))
        .with(Actor::block(20, 20).texture(0.5).path([(5.0, -20, 20), (7.0, 140, 20)]));
    let mut run = Run::new("default");
    run.detector.set_ignore_mask(Some(&covering(Rect::new(0, 110, 160, 10)))).unwrap();
    run.play(6.04, &scene);
    let mut classes = vec![9; 170 * SIZE.height];
    run.detector.write_classes(&mut classes, 170).unwrap();
    let class = |x: usize, y: usize| classes[y * 170 + x];
    let expected =
        [Class::Static, Class::Moving, Class::Ignored, Class::Background].map(|class| class as u8);
    assert_eq!([class(79, 95), class(78, 30), class(5, 115), class(150, 70)], expected);
    assert_eq!(class(165, 0), 9, "padding is left alone");
    let mask = run.detector.mask().to_array();
    assert!(
        mask.indexed_iter()
            .all(|((y, x), &set)| (set == 255) == (class(x, y) >= Class::Static as u8))
    );
}

#[test]
fn wrong_buffers_and_masks_are_refused() {
    let mut run = Run::new("default");
    let small = Bitmap::from_fn(Size::new(4, 4), |_, _| true).unwrap();
    assert_eq!(
        run.detector.set_ignore_mask(Some(&small)),
        Err(Error::MaskSize { expected: SIZE, given: small.size() })
    );
    assert!(run.detector.set_do_not_learn_mask(Some(&small)).is_err());
    let mut out = vec![0; SIZE.area() - 1];
    assert!(matches!(
        run.detector.mask().write_to(&mut out, 160),
        Err(Error::Frame(FrameError::ShortBuffer { .. }))
    ));
    assert!(matches!(
        run.detector.write_classes(&mut out, 159),
        Err(Error::Frame(FrameError::ShortStride { .. }))
    ));
}

#[test]
fn a_reduced_analysis_reports_in_input_pixels() {
    let scene = stillwatch_scene::Scene::new(Size::new(481, 361), 7)
        .with(Actor::block(48, 42).at(210, 250).during(3.0..99.0));
    let mut config = config("default");
    config.analysis_pixels = 20_000;
    let detector = stillwatch::Detector::new(scene.render(0.0).i420().layout(), config).unwrap();
    let mut run = Run { detector, ..Run::new("default").at_rate(8.0) };
    run.play(9.0, &scene);
    let (truth, mask) = (Rect::new(210, 250, 48, 42), run.detector.mask());
    assert!(
        run.kinds() == [Abandoned] && run.events[0].bounds.iou(truth) > 0.8,
        "{:?}",
        run.events
    );
    assert!(share(mask, truth) > 0.9 && mask.count() < truth.area() * 5 / 4);
    assert_eq!(mask.to_array().iter().filter(|&&value| value == 255).count(), mask.count());
}

#[test]
fn events_give_the_hosts_own_timestamps() {
    let (scene, start) = (square().with(bag(3.0..100.0)), Duration::from_secs(1_800_000_000));
    let (mut detector, mut events) = (Run::new("default").detector, Vec::new());
    for frame in 0..100 {
        let image = scene.render(f64::from(frame) / 10.0).i420();
        let timestamp = start + frame * Duration::from_millis(100);
        detector.apply(&image.frame().with_timestamp(timestamp)).unwrap();
        events.extend_from_slice(detector.events());
    }
    let alarm = events.iter().find(|event| event.kind == Abandoned).unwrap();
    assert_eq!(alarm.timestamp, Some(start + alarm.time));
    assert_eq!(alarm.since_timestamp(), Some(start + alarm.since));
    assert_eq!(detector.timestamp_at(alarm.since), alarm.since_timestamp());
}

#[test]
fn a_restart_says_why_the_scene_changed_and_the_alarm_ended() {
    let scene = square().with(bag(3.0..100.0));
    let mut run = Run::new("default").at_rate(10.0);
    run.play(10.0, &scene);
    run.detector.restart(LAYOUT).unwrap();
    run.play(10.1, &scene);
    let why: Vec<_> = run.events[1..].iter().map(|event| (event.cause, event.reason)).collect();
    assert_eq!(why, [(Some(SceneCause::Format), None), (None, Some(ClearReason::LostView))]);
}
