//! Timestamps, formats and sizes, as real streams deliver them.

use crate::harness::*;
use std::time::Duration;
use stillwatch::EventKind::{Abandoned, Cleared, Removed, SceneChange, SignalLost, SignalRestored};
use stillwatch::{Config, Detector, Error, Frame, Layout, PixelFormat, Range, Size};
use stillwatch_scene::{Actor, Image, Scene};

#[test]
fn the_first_mask_is_empty_and_what_moves_is_found_at_once() {
    let scene = square().with(Actor::block(24, 40).path([(0.0, -24, 60), (2.0, 120, 60)]));
    for preset in presets_with_a_background() {
        let mut run = Run::new(preset);
        assert!(!run.detector.is_warm());
        run.play(0.04, &scene);
        assert_eq!(run.detector.mask().count(), 0, "{preset}");
        run.watch(
            1.9,
            |time| scene.render(time),
            |time, mask| {
                assert!(
                    mask.count() < SIZE.area() / 4 && (time < 0.3 || mask.count() > 150),
                    "{preset} at {time}: {}",
                    mask.count()
                );
            },
        );
        assert!(!run.detector.is_warm(), "{preset}");
        run.play(2.04, &scene);
        assert!(run.detector.is_warm(), "{preset}");
    }
}

#[test]
fn a_first_frame_that_is_black_is_soon_forgotten() {
    let scene = square().with(walker(4.0..8.0));
    let film = |time| scene.render(time).gain(if time < 0.1 { 0.0 } else { 1.0 });
    let mut run = Run::new("default");
    run.watch(2.0, film, |time, mask| assert!(mask.count() < SIZE.area() / 2, "{time}"));
    run.score(15.0, &scene, film).assert_found_and_clean();
    assert!(run.kinds().iter().all(|&kind| kind == SceneChange));
}

#[test]
fn events_come_at_the_same_times_when_the_rate_drops() {
    let scene =
        square().with(bag(6.0..16.0)).with(Actor::block(24, 20).at(20, 60).during(0.0..20.0));
    for preset in OBJECT_PRESETS {
        let runs = [30.0, 5.0].map(|rate| {
            let mut run = Run::new(preset).at_rate(30.0);
            run.play(4.0, &scene);
            run.rate = rate;
            run.play(26.0, &scene);
            assert_eq!(run.kinds(), [Abandoned, Cleared, Removed], "{preset} at {rate}");
            run.events
        });
        assert!(
            runs[0].iter().zip(&runs[1]).all(|(a, b)| (seconds(a) - seconds(b)).abs() <= 1.0),
            "{preset}: {runs:?}"
        );
    }
}

#[test]
fn wild_timestamps_raise_no_false_alarm_and_lose_no_true_one() {
    let scene =
        square().with(Actor::block(20, 20).at(20, 60).during(4.0..7.5)).with(bag(10.0..100.0));
    let stamps: [fn(f64) -> f64; 5] = [
        |_| 77.0,
        f64::floor,
        |time| if time < 7.0 { time + 5000.0 } else { time },
        |time| if time < 7.0 { time } else { time + 3600.0 },
        |time| 1e4 - time,
    ];
    for preset in OBJECT_PRESETS {
        for (index, stamp) in stamps.iter().enumerate() {
            let mut run = Run::new(preset);
            run.watch(
                20.0,
                |time| scene.render(time).stamped(Duration::from_secs_f64(stamp(time + 1e-6))),
                |_, _| (),
            );
            assert_eq!(run.kinds(), [Abandoned], "{preset} {index}");
            assert!(
                run.events[0].frame.abs_diff(15 * 25) <= 25 && run.events[0].bounds.iou(BAG) > 0.5,
                "{preset} {index}"
            );
        }
    }
}

#[test]
fn the_largest_timestamps_are_taken() {
    let mut run = Run::new("default");
    for stamp in [Duration::ZERO, Duration::MAX, Duration::ZERO, Duration::MAX, Duration::MAX] {
        run.show(&square().render(0.0).stamped(stamp));
    }
    assert_eq!((run.kinds(), run.detector.frames()), (vec![], 5));
}

#[test]
fn a_frozen_picture_makes_no_luggage_of_a_walker() {
    let scene = square().with(walker(3.0..8.0));
    let film = |time: f64| {
        scene
            .render(if time < 5.0 { time } else { (time - 20.0).max(5.0) })
            .stamped(Duration::from_secs_f64(time))
    };
    for preset in OBJECT_PRESETS {
        let mut run = Run::new(preset);
        run.watch(35.0, film, |_, _| ());
        assert_eq!(run.kinds(), [SignalLost, SignalRestored], "{preset}");
    }
}

#[test]
fn a_quiet_scene_that_a_codec_repeats_exactly_keeps_its_timers() {
    let scene = square().with(bag(4.0..100.0));
    let repeated = |time: f64| scene.render(time.min(4.5)).stamped(Duration::from_secs_f64(time));
    let noiseless = |time: f64| scene.render_clean(time);
    for film in [&repeated as &dyn Fn(f64) -> _, &noiseless] {
        let mut run = Run::new("default");
        run.watch(11.0, film, |_, _| ());
        assert_eq!(run.kinds(), [Abandoned]);
    }
}

#[test]
fn frames_without_timestamps_are_a_frame_period_apart() {
    let mut config = config("sgmm");
    config.frame_rate = 8.0;
    let mut detector = Detector::new(LAYOUT, config).unwrap();
    let image = square().render(0.0).i420();
    (0..17)
        .for_each(|_| _ = detector.apply(&Frame::packed(LAYOUT, image.data()).unwrap()).unwrap());
    assert_eq!(detector.time(), Duration::from_secs(2));
}

#[test]
fn another_size_is_refused_until_a_restart() {
    let (scene, larger) =
        (square().with(bag(3.0..100.0)), Scene::new(Size::new(200, 150), 1).with(bag(14.0..100.0)));
    let mut run = Run::new("default");
    run.play(10.0, &scene);
    let (before, frame) = (
        run.detector.snapshot().unwrap(),
        larger.render(10.0).encode(PixelFormat::Nv12, Range::Limited),
    );
    let error = run.detector.apply(&frame.frame()).unwrap_err();
    std::assert_matches!(error, Error::LayoutChanged { .. });
    assert!(
        ["160×120 I420", "200×150 NV12"].iter().all(|layout| error.to_string().contains(layout))
    );
    assert!(run.detector.snapshot().unwrap() == before);

    run.detector.restart(larger.render(0.0).i420().layout()).unwrap();
    run.play(21.0, &larger);
    assert_eq!(run.kinds(), [Abandoned, SceneChange, Cleared, Abandoned]);
    assert!(run.events[1].frame == 250 && run.events[3].id > run.events[0].id);
}

#[test]
fn padding_never_changes_a_mask() {
    for (width, height, padding) in [(630, 36, 10), (97, 61, 5), (33, 2, 31), (3, 41, 2), (1, 1, 7)]
    {
        let actor = Actor::block(width / 4 + 1, height / 2 + 1)
            .path([(0.2, 0, 0), (1.0, width as i32 * 3 / 4, 0)]);
        let scene = Scene::new(Size::new(width, height), 5).with(actor.during(0.2..9.0));
        for (format, preset) in PixelFormat::ALL.into_iter().zip(Config::PRESETS.iter().cycle()) {
            let layout = Layout::new(format, width, height);
            let [mut packed, mut padded] =
                [(); 2].map(|()| Detector::new(layout, config(preset)).unwrap());
            let mut found = 0;
            for time in (0..20).map(|frame| f64::from(frame) / 25.0) {
                let (image, range) = (scene.render(time), format.usual_range());
                let expected =
                    packed.apply(&image.encode(format, range).frame()).unwrap().to_array();
                let strided =
                    image.encode_strided(format, range, layout.packed_stride() + padding).unwrap();
                assert_eq!(
                    padded.apply(&strided.frame()).unwrap().to_array(),
                    expected,
                    "{layout} {preset}"
                );
                found += packed.mask().count();
            }
            assert!(found > 0 || width < 50, "{layout} {preset}");
        }
    }
}

#[test]
fn every_format_and_range_gives_the_same_masks_and_a_right_background() {
    let scene = square().with(walker(2.0..5.0));
    // Chroma at half size, so that every colour format can hold the same picture.
    let coarse = |image: Image| {
        image.clone().map(|x, y, [luma, ..]| {
            let [_, cb, cr] = image.pixel(x & !1, y & !1);
            [luma, cb, cr]
        })
    };
    let film = |time| coarse(scene.render(time));
    let masks = |format: PixelFormat, range| {
        let mut detector = Detector::new(Layout { format, ..LAYOUT }, Config::default()).unwrap();
        let frames = (0..60).map(|frame| film(f64::from(frame) / 15.0).encode(format, range));
        let masks: Vec<_> =
            frames.flat_map(|frame| detector.apply(&frame.frame()).unwrap().to_array()).collect();

        let expected = coarse(scene.backdrop().clone()).encode(format, range);
        let mut background = vec![0; expected.data().len()];
        detector
            .write_background(format, range, &mut background, expected.layout().packed_stride())
            .unwrap();
        let error: usize =
            background.iter().zip(expected.data()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error < 2 * background.len(), "{format} {range:?}: {error}");
        masks
    };
    let (colour, grey) =
        (masks(PixelFormat::I420, Range::Full), masks(PixelFormat::Gray8, Range::Full));
    for format in PixelFormat::ALL {
        for range in [Range::Limited, Range::Full] {
            let expected = if format.has_colour() { &colour } else { &grey };
            let differing =
                masks(format, range).iter().zip(expected).filter(|(a, b)| a != b).count();
            let foreground = expected.iter().filter(|&&value| value != 0).count();
            assert!(
                foreground > 5000 && differing < foreground / 12,
                "{format} {range:?}: {differing} of {foreground}"
            );
        }
    }
}
