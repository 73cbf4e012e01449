//! Memory is known beforehand, bounded, and never grows.

use crate::harness::*;
use allocation_counter::measure;
use std::time::Duration;
use stillwatch::EventKind::{Abandoned, Entered, Exited, LineCrossed};
use stillwatch::{
    Config, CropStore, Detector, Error, FrameError, Layout, MAX_OBJECTS, PixelFormat, Size,
};
use stillwatch_scene::{Actor, Scene, hash};

fn needed(preset: &str, format: PixelFormat, width: usize, height: usize) -> usize {
    Detector::memory_needed(Layout::new(format, width, height), &Config::preset(preset).unwrap())
        .unwrap()
}

#[test]
fn the_memory_that_is_foretold_is_what_is_taken() {
    for preset in Config::PRESETS {
        let (mut detector, mut foretold) = (None, 0);
        let rehearsal = measure(|| foretold = needed(preset, PixelFormat::Nv12, 640, 360));
        let layout = Layout::new(PixelFormat::Nv12, 640, 360);
        let taken = measure(|| detector = Some(Detector::new(layout, config(preset)).unwrap()))
            .bytes_current;
        assert!(
            taken.abs_diff(foretold as i64) < 2048 && rehearsal.bytes_max < 2048,
            "{preset}: {foretold} {taken} {rehearsal:?}"
        );
    }
}

#[test]
fn presets_keep_to_their_budgets() {
    for (width, height) in
        [(320, 240), (1280, 720), (640, 360), (1920, 1080), (3840, 2160), (8192, 4320)]
    {
        let [default, embedded] =
            ["default", "embedded"].map(|preset| needed(preset, PixelFormat::Nv12, width, height));
        assert!(default <= 64 * width * height, "{width}: {default}");
        assert!(embedded <= (24 * width * height).min(8_000_000), "{width}: {embedded}");
    }
}

#[test]
fn sizes_past_the_limits_are_refused_without_allocating() {
    for (width, height) in [(0, 10), (20_000, 10), (10_000, 10_000), (usize::MAX, usize::MAX)] {
        let used = measure(|| {
            let refusal =
                Detector::new(Layout::new(PixelFormat::Bgr, width, height), Config::default())
                    .unwrap_err();
            assert!(matches!(
                refusal,
                Error::Frame(FrameError::Empty { .. } | FrameError::TooLarge { .. })
            ));
        });
        assert!(used.bytes_max < 1024);
    }
}

#[test]
fn no_frame_allocates_even_with_noise_or_hundreds_of_objects() {
    let size = Size::new(320, 240);
    let crates = (0..300).map(|index| {
        Actor::block(9, 9)
            .at(index % 20 * 16, index / 20 * 16)
            .during(3.0 + f64::from(index) / 25.0..22.0)
    });
    let scene = crates.fold(Scene::new(size, 2), Scene::with);
    let film = |time: f64| match time {
        ..24.0 => scene.render(time),
        ..26.0 => scene.render(time).gain(0.3),
        _ => scene
            .render(time)
            .map(|x, y, _| [hash([x as u64 / 3, y as u64 / 3, time.to_bits()]) as u8, 128, 128]),
    };
    let frames: Vec<_> = (0..200).map(|frame| film(f64::from(frame) * 0.16).i420()).collect();
    for preset in Config::PRESETS {
        let mut detector = Detector::new(frames[0].layout(), config(preset)).unwrap();
        let (mut out, mut most_objects) = (vec![0; size.area()], 0);
        let used = measure(|| {
            for frame in &frames {
                detector.apply(&frame.frame()).unwrap().write_to(&mut out, size.width).unwrap();
                detector.write_classes(&mut out, size.width).unwrap();
                most_objects = most_objects.max(detector.objects().count());
            }
        });
        assert_eq!(used.count_total, 0, "{preset}");
        assert!(
            most_objects <= MAX_OBJECTS && (*preset != "default" || most_objects > 20),
            "{preset}: {most_objects}"
        );
    }
}

/// Plays `frames` small frames over 40 days, with a line, a zone and crops, and then leaves a bag.
fn survives_a_month(frames: u64) {
    let passing = Actor::block(8, 12).path([(4.0, -8, 10), (7.0, 48, 10)]);
    let scene = Scene::new(Size::new(48, 32), 1)
        .with(passing)
        .with(Actor::block(10, 8).at(20, 18).during(25.0..99.0));
    let mut images: Vec<_> =
        (0..350).map(|frame| scene.render(f64::from(frame) / 10.0).i420()).collect();
    let ending = images.split_off(200);
    let (layout, mut config) = (ending[0].layout(), config("default"));
    config.set("line.gate.points", "24,0 24,32").unwrap();
    config.set("zone.hall.polygon", "10,0 38,0 38,32 10,32").unwrap();
    let mut detector = Detector::new(layout, config).unwrap();
    let mut crops = CropStore::new(layout, 48).unwrap();
    let (month, bursts) = (Duration::from_secs(40 * 86_400), frames / images.len() as u64);
    let (mut alarms, mut passes) = (0, [0; 3]);
    let used = measure(|| {
        // Bursts of real time, with gaps between them, make up the month.
        let all = (0..bursts).flat_map(|burst| images.iter().map(move |image| (burst, image)));
        for (burst, image) in all.chain(ending.iter().map(|image| (bursts - 1, image))) {
            let time = month / bursts as u32 * burst as u32 + image.frame().timestamp().unwrap();
            let frame = image.frame().with_timestamp(time);
            detector.apply(&frame).unwrap();
            crops.observe(&frame, &detector).unwrap();
            for event in detector.events() {
                let rule = [LineCrossed, Entered, Exited].iter().position(|&it| it == event.kind);
                if let Some(rule) = rule {
                    passes[rule] += 1;
                } else if !event.kind.name().starts_with("motion") {
                    let is_at_the_end = event.frame >= frames && event.time > month * 3 / 4;
                    assert!(event.kind == Abandoned && is_at_the_end, "{event:?}");
                    assert!(crops.crops(event.id).count() >= 2);
                    alarms += 1;
                }
            }
        }
    });
    assert_eq!((alarms, passes, used.count_total), (1, [bursts; 3], 0));
}

#[test]
fn a_bag_is_found_after_a_month() {
    survives_a_month(40_000);
}

#[test]
#[ignore = "takes minutes"]
fn soak_a_bag_is_found_after_ten_million_frames() {
    survives_a_month(10_000_000);
}
