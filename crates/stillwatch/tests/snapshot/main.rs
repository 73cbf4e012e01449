//! Saving and restoring a detector, which includes field case 23.

mod damage;
mod lasting;
mod records;
mod sequel;
mod size;
mod story;
mod version_1;

use records::with_state;
use stillwatch::ndarray::Array2;
use stillwatch::{
    Bitmap, Config, Detector, Error, Event, EventKind, Layout, PixelFormat, Size, StaticModel,
};
use stillwatch_scene::{Actor, Encoded, Scene};
use stillwatch_snapshot::Setting;

const RATE: f64 = 25.0;
/// After a preset's name, this switches on tracking, probability and depth.
const EXTRAS: &str = " with extras";

fn presets() -> impl Iterator<Item = &'static str> {
    Config::PRESETS.iter().copied().chain(["default with extras"])
}

/// A bag is left just before frame 500 and taken after it. A car leaves, walkers pass, the camera
/// shakes and the light falls.
fn busy_clip() -> Vec<Encoded> {
    let scene = Scene::new(Size::new(126, 90), 5)
        .with(Actor::car(30, 16).path([(0.0, 8, 40), (21.0, 8, 40), (22.0, -30, 40)]))
        .with(Actor::bag(14, 12).at(70, 66).during(17.0..27.0))
        .with(Actor::walker(12, 32).path([(3.0, -12, 50), (7.0, 126, 50)]).shadow(0.7))
        .with(Actor::walker(12, 32).path([(18.0, 126, 52), (23.0, -12, 52)]).shadow(0.7));
    let render = |frame: u32| {
        let light = scene.render_clean(f64::from(frame) / RATE);
        let light = if (300..310).contains(&frame) { light.shift(2, 1) } else { light };
        scene.add_noise(if frame >= 200 { light.gain(0.6) } else { light }).i420()
    };
    (0..780).map(render).collect()
}

fn detector(preset: &str, layout: Layout) -> Detector {
    let mut config = Config::preset(preset.trim_end_matches(EXTRAS)).unwrap();
    config.alarm_after = 5.0;
    if preset.ends_with(EXTRAS) {
        (config.tracking, config.probability, config.depth) = (true, true, true);
    }
    Detector::new(layout, config).unwrap()
}

fn outputs(detector: &mut Detector, picture: &Encoded) -> (Vec<u8>, Vec<Event>) {
    let (size, frame) = (detector.layout().size(), picture.frame());
    // Darker is nearer, which gives moving things a depth of their own.
    let depth = detector.config().depth.then(|| {
        let distance = |(y, x)| 1000 + 8 * u16::from(picture.data()[y * size.width + x]);
        Array2::from_shape_fn((size.height, size.width), distance)
    });
    let frame = depth.as_ref().map_or(frame, |depth| frame.with_depth(depth.view()).unwrap());
    detector.apply(&frame).unwrap();
    let mut classes = vec![0; size.area()];
    detector.write_classes(&mut classes, size.width).unwrap();
    (classes, detector.events().to_vec())
}

fn tiny_scene() -> Scene {
    Scene::new(Size::new(32, 24), 2).with(Actor::bag(8, 7).at(12, 14).during(3.0..60.0))
}

/// A detector that has watched a bag rest for three of the five seconds before its alarm.
fn tiny_snapshot() -> Vec<u8> {
    let scene = tiny_scene();
    let mut detector = detector("default", scene.render(0.0).i420().layout());
    for frame in 0..60 {
        detector.apply(&scene.render(f64::from(frame) / 10.0).i420().frame()).unwrap();
    }
    detector.snapshot().unwrap()
}

#[test]
fn case_23_every_preset_goes_on_identically_after_a_restore() {
    let clip = busy_clip();
    for preset in presets() {
        let [mut original, mut restored] = [(); 2].map(|()| detector(preset, clip[0].layout()));
        let mut later_events = Vec::new();
        for (frame, picture) in clip.iter().enumerate() {
            // Other moments as well, so that each stage is caught in the middle of its work.
            if frame == 500 || frame % 13 == 0 || (198..206).contains(&frame) {
                let snapshot = restored.snapshot().unwrap();
                assert!(snapshot == original.snapshot().unwrap(), "{preset}, frame {frame}");
                restored = Detector::restore(&snapshot).unwrap();
            }
            let expected = outputs(&mut original, picture);
            assert!(outputs(&mut restored, picture) == expected, "{preset}, frame {frame}");
            assert!(restored.objects().eq(original.objects()), "{preset}, frame {frame}");
            assert!(restored.blobs().eq(original.blobs()), "{preset}, frame {frame}");
            assert!(restored.tracks().eq(original.tracks()), "{preset}, frame {frame}");
            later_events.extend(expected.1.iter().filter(|_| frame >= 500).map(|event| event.kind));
        }
        if original.config().static_model != StaticModel::Off {
            assert!(later_events.contains(&EventKind::Abandoned), "{preset}: {later_events:?}");
        }
    }
}

#[test]
fn settings_zones_masks_and_a_pending_restart_are_restored() {
    let scene = tiny_scene();
    let mut original = detector("default", Layout::new(PixelFormat::Gray8, 8, 8));
    original.apply(&stillwatch::Frame::packed(original.layout(), &[9; 64]).unwrap()).unwrap();
    original.restart(scene.render(0.0).i420().layout()).unwrap();
    original.set("zone.Tür 1.polygon", "0,0 30.5,0 30,20").unwrap();
    original.set("sensitivity", "0.123456").unwrap();
    original.set_ignore_mask(Some(&Bitmap::from_fn(scene.size(), |x, _| x < 5).unwrap())).unwrap();
    original.set_frozen(true);

    let mut restored = Detector::restore(&original.snapshot().unwrap()).unwrap();
    assert_eq!(restored.config(), original.config());
    assert!(restored.is_frozen());
    let picture = scene.render(1.0).i420();
    assert_eq!(outputs(&mut restored, &picture), outputs(&mut original, &picture));
    assert_eq!(restored.events()[0].kind, EventKind::SceneChange);
}

#[test]
fn the_caller_can_choose_the_threads_and_the_cache_still_serves() {
    let many = with_state(&tiny_snapshot(), |state| {
        state.settings.push(Setting { key: "threads".into(), value: "9".into() });
    });
    assert!(
        Detector::restore_with_threads(&many, 1).unwrap().snapshot().unwrap() == tiny_snapshot()
    );
    std::assert_matches!(Detector::restore_with_threads(&many, 0), Err(Error::Config(_)));
}

#[test]
fn true_snapshots_of_any_shape_are_accepted_and_smaller_than_their_detector() {
    let layouts = [(1, 1), (1, 16_384), (16_384, 1), (960, 540)]
        .map(|(width, height)| Layout::new(PixelFormat::Gray8, width, height));
    for (preset, layout) in presets().flat_map(|name| layouts.map(|at| (name, at))) {
        let detector = detector(preset, layout);
        let snapshot = detector.snapshot().unwrap();
        assert!(snapshot.len() < Detector::memory_needed(layout, detector.config()).unwrap());
        assert_eq!(Detector::restore(&snapshot).unwrap().layout(), layout, "{preset}");
    }
}

#[test]
fn a_version_1_snapshot_still_remembers_its_bag() {
    assert_alarm_follows(&version_1::fixture("tiny"));
}

#[test]
fn a_bag_left_before_the_snapshot_raises_its_alarm_on_time() {
    assert_alarm_follows(&tiny_snapshot());
}

fn assert_alarm_follows(snapshot: &[u8]) {
    let (scene, mut detector) = (tiny_scene(), Detector::restore(snapshot).unwrap());
    assert_eq!(detector.frames(), 60);
    let alarms: Vec<_> = (60..100)
        .flat_map(|frame| outputs(&mut detector, &scene.render(f64::from(frame) / 10.0).i420()).1)
        .filter(|event| event.kind == EventKind::Abandoned)
        .collect();
    let [alarm] = alarms[..] else { panic!("expected one alarm, not {alarms:?}") };
    assert!((alarm.time.as_secs_f64() - 8.0).abs() < 1.0, "{alarm:?}");
    assert!(alarm.bounds.iou(scene.bounds(0, 8.0).unwrap()) > 0.5, "{alarm:?}");
}
