//! Saving and restoring a detector, which includes field case 23.

mod sequel;
mod story;
mod version_1;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stillwatch::ndarray::Array2;
use stillwatch::{
    Bitmap, Config, Detector, Error, Event, EventKind, Layout, PixelFormat, SNAPSHOT_VERSION, Size,
    SnapshotError, StaticModel,
};
use stillwatch_scene::{Actor, Encoded, Scene};
use twox_hash::XxHash64;

const RATE: f64 = 25.0;
const HEADER_BYTES: usize = 16;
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

/// Makes the length and the checksum right again after `edit`.
fn resealed(mut snapshot: Vec<u8>, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    snapshot.truncate(snapshot.len() - 8);
    edit(&mut snapshot);
    let length = snapshot.len() as u32 + 8;
    snapshot[12..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    snapshot.extend(XxHash64::oneshot(0, &snapshot).to_le_bytes());
    snapshot
}

fn refusal(snapshot: &[u8]) -> SnapshotError {
    match Detector::restore(snapshot).map(drop) {
        Err(Error::Snapshot(reason)) => reason,
        other => panic!("expected a refused snapshot, not {other:?}"),
    }
}

fn position(snapshot: &[u8], text: &str) -> usize {
    snapshot.windows(text.len()).position(|bytes| bytes == text.as_bytes()).unwrap()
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
fn the_caller_can_choose_the_threads() {
    let many = resealed(tiny_snapshot(), |bytes| {
        let value = position(bytes, "threads") + "threads".len() + 4;
        bytes[value] = b'9';
    });
    assert_eq!(Detector::restore_with_threads(&many, 1).unwrap().config().threads, 1);
    assert!(matches!(Detector::restore_with_threads(&many, 0), Err(Error::Config(_))));
}

#[test]
fn a_setting_that_the_snapshot_lacks_takes_its_default() {
    let older = resealed(tiny_snapshot(), |bytes| {
        let key = position(bytes, "alarm_after");
        bytes.drain(key - 4..key + "alarm_after".len() + 4 + "5".len());
        bytes[HEADER_BYTES + 9] -= 1;
    });
    assert_eq!(*Detector::restore(&older).unwrap().config(), Config::default());
}

#[test]
fn each_kind_of_damage_is_refused_with_its_reason() {
    let good = tiny_snapshot();
    let (len, with) = (good.len(), |at: usize, value: u8| {
        let mut snapshot = good.clone();
        snapshot[at] = value;
        snapshot
    });
    assert_eq!(refusal(b"{\"event\":\"abandoned\"}"), SnapshotError::NotASnapshot);
    assert_eq!(refusal(&with(8, 2)), SnapshotError::Version(SNAPSHOT_VERSION + 1));
    assert_eq!(refusal(&good[..100]), SnapshotError::Truncated { expected: len, given: 100 });
    let longer = [&good[..], b"\n"].concat();
    assert_eq!(refusal(&longer), SnapshotError::Overlong { expected: len, given: len + 1 });
    assert!(matches!(refusal(&with(15, 0x80)), SnapshotError::TooLarge(_)));
    assert_eq!(refusal(&with(len / 2, !good[len / 2])), SnapshotError::Checksum);

    let short = resealed(good.clone(), |bytes| bytes.truncate(len - 9));
    assert_eq!(refusal(&short), SnapshotError::State("the state ends early"));
    let long = resealed(good.clone(), |bytes| bytes.push(0));
    assert_eq!(refusal(&long), SnapshotError::State("the state is too long"));
    let newer_key = resealed(with(position(&good, "alarm_after"), b'x'), |_| ());
    assert!(refusal(&newer_key).to_string().contains("no setting `xlarm_after`"));
}

#[test]
fn every_truncation_is_refused_as_one() {
    let good = tiny_snapshot();
    for len in 0..good.len() {
        assert!(matches!(refusal(&good[..len]), SnapshotError::Truncated { .. }), "{len} bytes");
    }
}

#[test]
fn a_small_snapshot_cannot_ask_for_a_huge_detector() {
    let huge = resealed(tiny_snapshot(), |bytes| {
        let sides = [8192_u32, 4608].map(u32::to_le_bytes).concat();
        bytes[HEADER_BYTES + 1..][..8].copy_from_slice(&sides);
    });
    assert!(matches!(refusal(&huge), SnapshotError::Hollow { .. }));
}

#[test]
fn true_snapshots_of_any_shape_are_accepted_and_fit_the_room_reserved_for_them() {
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

/// A harmless snapshot gives a detector that takes `clip`, and can be restored after each frame.
fn assert_refused_or_harmless(damaged: &[u8], clip: &[Encoded], case: &str) {
    match Detector::restore_with_threads(damaged, 1) {
        Err(error) => assert!(matches!(error, Error::Snapshot(_)), "{case}: {error}"),
        Ok(mut detector) if detector.layout() == clip[0].layout() => {
            for picture in clip {
                outputs(&mut detector, picture);
                let again = Detector::restore(&detector.snapshot().unwrap());
                assert!(again.is_ok(), "{case}: {:?}", again.err());
            }
        }
        Ok(_) => {}
    }
}

#[test]
fn resealed_damage_is_refused_or_harmless() {
    let (good, scene) = (tiny_snapshot(), tiny_scene());
    let clip: Vec<_> = (60..66).map(|frame| scene.render(f64::from(frame) / 10.0).i420()).collect();
    let config = ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let edits = prop::collection::vec((HEADER_BYTES..good.len() - 8, any::<u8>()), 1..12);
    proptest!(config, |(edits in edits)| {
        let edit = |bytes: &mut Vec<u8>| edits.iter().for_each(|&(at, value)| bytes[at] = value);
        assert_refused_or_harmless(&resealed(good.clone(), edit), &clip, "random edits");
    });
}

#[test]
fn damage_past_the_ends_of_rows_is_refused_or_harmless() {
    let scene = Scene::new(Size::new(18, 16), 2);
    let clip: Vec<_> = (0..8).map(|frame| scene.render(f64::from(frame)).i420()).collect();
    for preset in presets() {
        let mut original = detector(preset, clip[0].layout());
        clip[..4].iter().for_each(|picture| drop(outputs(&mut original, picture)));
        let good = original.snapshot().unwrap();
        // The step is odd, so that each byte of a word has its turn.
        for at in (HEADER_BYTES..good.len() - 8).step_by(37) {
            let damaged = resealed(good.clone(), |bytes| bytes[at] ^= 0x40);
            assert_refused_or_harmless(&damaged, &clip[4..], &format!("{preset}, byte {at}"));
        }
    }
}
