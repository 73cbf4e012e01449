//! How large snapshots are, and what the small form keeps of a large frame.

use stillwatch::{
    Bitmap, Config, Detector, Error, Event, EventKind, Frame, Layout, MAX_SMALL_SNAPSHOT_BYTES,
    PixelFormat, Size,
};
use stillwatch_scene::{Actor, Scene, hash};

const RATE: f64 = 4.0;
const SAVED_AT: u32 = 44;

/// It is reduced by two in a small snapshot. One bag has raised its alarm by then, one has only just
/// been put down, and someone is walking.
fn scene() -> Scene {
    Scene::new(Size::new(480, 360), 3)
        .with(Actor::bag(50, 44).at(100, 280).during(3.0..14.0))
        .with(Actor::bag(50, 44).at(330, 280).during(10.5..99.0))
        .with(Actor::walker(48, 130).path([(8.0, -48, 90), (14.0, 480, 90)]))
}

fn play(detector: &mut Detector, frames: std::ops::Range<u32>, light: f32) -> Vec<Event> {
    let scene = scene();
    let events = |frame| {
        let picture =
            scene.add_noise(scene.render_clean(f64::from(frame) / RATE).gain(light)).i420();
        detector.apply(&picture.frame()).unwrap();
        detector.events().to_vec()
    };
    frames.flat_map(events).collect()
}

fn saved_detector() -> Detector {
    let mut config = Config::default();
    config.alarm_after = 5.0;
    let mut detector = Detector::new(scene().render(0.0).i420().layout(), config).unwrap();
    play(&mut detector, 0..SAVED_AT, 1.0);
    detector
}

#[test]
fn a_snapshot_is_under_half_of_version_1s_and_streams_in_little_memory() {
    /// 114 MB at 1080p.
    const VERSION_1_BYTES_A_PIXEL: usize = 55;
    let (detector, mut length) = (saved_detector(), 0);
    let memory = allocation_counter::measure(|| {
        let count = |part: &[u8]| {
            length += part.len();
            Ok::<_, Error>(())
        };
        detector.write_snapshot(count).unwrap();
    });
    assert_eq!(length, detector.snapshot().unwrap().len());
    assert!(2 * length < VERSION_1_BYTES_A_PIXEL * scene().size().area(), "{length}");
    assert!(memory.bytes_max < 250_000 && length > 1_000_000, "{memory:?}");
}

#[test]
fn a_sink_that_fails_is_not_called_again_and_its_error_is_returned() {
    let mut calls = 0;
    let detector =
        Detector::new(Layout::new(PixelFormat::Gray8, 640, 480), Config::default()).unwrap();
    let outcome = detector.write_snapshot(|_| {
        calls += 1;
        Err(Error::UnknownObject(7))
    });
    assert_eq!((outcome, calls), (Err(Error::UnknownObject(7)), 1));
}

#[test]
fn a_reduced_background_gives_the_same_events_even_in_another_light() {
    let mut original = saved_detector();
    let small = original.small_snapshot().unwrap();
    assert!(small.len() < 200_000, "{}", small.len());
    let summary = |events: Vec<Event>| {
        let mut summary: Vec<_> =
            events.iter().map(|event| (event.id, event.kind.name())).collect();
        summary.retain(|&(_, kind)| kind != EventKind::SceneChange.name());
        summary.sort_unstable();
        summary
    };
    let expected = summary(play(&mut original, SAVED_AT..84, 1.0));
    assert_eq!(expected, [(0, "motion_end"), (1, "cleared"), (2, "abandoned")]);
    for light in [1.0, 0.8] {
        let mut restored = Detector::restore(&small).unwrap();
        assert_eq!(summary(play(&mut restored, SAVED_AT..84, light)), expected, "{light}");
        assert!(restored.mask().count() < 50 * 44 * 5 / 4, "{light}");
    }
}

#[test]
fn a_background_that_is_still_regaining_its_detail_is_restored_exactly() {
    let mut original = Detector::restore(&saved_detector().small_snapshot().unwrap()).unwrap();
    for frame in SAVED_AT..SAVED_AT + 3 {
        let mut restored = Detector::restore(&original.snapshot().unwrap()).unwrap();
        let [first, second] = [&mut original, &mut restored]
            .map(|it| (play(it, frame..frame + 1, 1.0), it.snapshot()));
        assert!(first == second, "frame {frame}");
    }
}

#[test]
fn the_small_form_stays_under_its_limit_with_the_worst_masks() {
    let layout = Layout::new(PixelFormat::Gray8, 1280, 720);
    let mut detector = Detector::new(layout, Config::default()).unwrap();
    let noise: Vec<_> = (0..layout.size().area() as u64).map(|at| hash([at]) as u8).collect();
    detector.apply(&Frame::packed(layout, &noise).unwrap()).unwrap();
    let chequers = Bitmap::from_fn(layout.size(), |x, y| (x + y) % 2 == 0).unwrap();
    detector.set_ignore_mask(Some(&chequers)).unwrap();
    detector.set_do_not_learn_mask(Some(&chequers)).unwrap();
    let small = detector.small_snapshot().unwrap();
    assert!(small.len() < MAX_SMALL_SNAPSHOT_BYTES, "{}", small.len());
    assert_eq!(Detector::restore(&small).unwrap().frames(), 1);
}
