//! Motion events, blobs and cells, which includes field cases 6 to 11.

use crate::*;
use stillwatch::EventKind::{MotionEnd, MotionStart, SceneChange};
use stillwatch::Rect;
use stillwatch_scene::hash;

/// The events of seven seconds of `scene`, with `disturb` applied to each picture.
fn disturbed(scene: &Scene, disturb: impl Fn(f64, Image) -> Image) -> Vec<Event> {
    let render = |time| disturb(time, scene.render(time));
    play(&mut detector(""), times(0.0..7.0, 25.0), render)
}

fn motion(events: &[Event]) -> Vec<EventKind> {
    kinds(events).into_iter().filter(|kind| [MotionStart, MotionEnd].contains(kind)).collect()
}

fn dimming(time: f64, image: Image) -> Image {
    image.gain(1.0 - 0.6 * ((time - 3.0) / 0.12).clamp(0.0, 1.0) as f32)
}

fn infrared(time: f64, image: Image) -> Image {
    if time >= 3.0 { image.grey().gain(0.8) } else { image }
}

#[test]
fn a_passer_by_gives_one_start_and_one_end_at_any_frame_rate() {
    let scene = square().with(passer_by(3.0, 8.0));
    for rate in [2.0, 5.0, 30.0] {
        let events = play(&mut detector(""), times(0.0..12.0, rate), |time| scene.render(time));
        assert_eq!(kinds(&events), [MotionStart, MotionEnd], "at {rate} a second");
        let [start, end] = [0, 1].map(|at| events[at].time.as_secs_f64());
        assert!(
            (3.5..=4.5).contains(&start) && (9.4..=10.2).contains(&end),
            "{start} to {end} at {rate}"
        );
        assert_eq!(events[1].since, events[0].time);
        assert!(events[1].bounds.width > 110 && events[1].bounds.height < 55, "{:?}", events[1]);
    }
}

#[test]
fn a_pause_shorter_than_the_hold_time_does_not_end_motion() {
    let path = [(2.0, -18, 60), (4.0, 60, 60), (7.5, 60, 60), (10.0, 160, 60)];
    let scene = square().with(Actor::walker(18, 48).path(path));
    let run =
        |settings| play(&mut detector(settings), times(0.0..15.0, 10.0), |time| scene.render(time));
    assert_eq!(kinds(&run("motion_hold=4")), [MotionStart, MotionEnd]);
    assert_eq!(kinds(&run("motion_hold=2")), [MotionStart, MotionEnd, MotionStart, MotionEnd]);
}

#[test]
fn each_zone_has_motion_of_its_own() {
    let scene = square().with(passer_by(2.0, 10.0));
    // The second zone is much smaller than the walker, and the fourth wants larger things.
    let mut detector = detector(
        "zone.sky.polygon=0,0 160,0 160,50 0,50;zone.bell.polygon=30,75 34,75 34,79 30,79;\
         zone.gate.polygon=130,50 160,50 160,120;zone.road.polygon=0,0 160,0 160,120 0,120;zone.road.min_area=2000",
    );
    let mut events = play(&mut detector, times(0.0..4.0, 10.0), |time| scene.render(time));
    assert_eq!(
        [None, Some(1), Some(2), Some(99)].map(|zone| detector.in_motion(zone)),
        [true, true, false, false]
    );
    events.extend(play(&mut detector, times(4.0..13.0, 10.0), |time| scene.render(time)));
    let told: Vec<_> = events.iter().map(|event| (event.kind, event.zone.unwrap())).collect();
    assert_eq!(told, [(MotionStart, 1), (MotionEnd, 1), (MotionStart, 2), (MotionEnd, 2)]);
}

#[test]
fn blobs_and_cells_lie_on_the_walker_in_input_pixels() {
    let scene = square().with(passer_by(1.0, 6.0));
    for settings in ["", "analysis_pixels=5000"] {
        let mut detector = detector(&format!("motion_columns=8;motion_rows=6;{settings}"));
        play(&mut detector, times(0.0..3.6, 10.0), |time| scene.render(time));
        let (truth, blobs) = (scene.bounds(0, 3.5).unwrap(), Vec::from_iter(detector.blobs()));
        let [blob] = blobs[..] else { panic!("{blobs:?}") };
        assert!(blob.moving && blob.bounds.iou(truth) > 0.7, "{blob:?}");
        assert!(blob.area.abs_diff(scene.truth(3.5).count()) < blob.area / 4);
        assert!((blob.centroid.x - truth.centre().x).abs() < 2.0);
        let cells = detector.motion_cells().unwrap();
        assert_eq!((cells.count(), cells.count_in(Rect::new(3, 3, 2, 3))), (6, 6));
    }
}

#[test]
fn a_bag_ends_motion_and_then_is_no_blob() {
    let scene = square().with(Actor::bag(16, 14).path([(2.0, -16, 90), (4.0, 70, 90)]));
    let mut detector = detector("alarm_after=5");
    let events = play(&mut detector, times(0.0..12.0, 10.0), |time| scene.render(time));
    assert_eq!(kinds(&events), [MotionStart, MotionEnd, EventKind::Abandoned]);
    assert!(detector.mask().count() > 100 && detector.blobs().count() == 0);
}

#[test]
fn motion_gets_its_end_after_a_restart_at_another_size() {
    let (scene, small) = (square().with(passer_by(1.0, 6.0)), Scene::new(Size::new(64, 48), 1));
    let mut detector = detector("");
    play(&mut detector, times(0.0..4.0, 10.0), |time| scene.render(time));
    detector.restart(small.render(0.0).i420().layout()).unwrap();
    let events = play(&mut detector, times(4.0..7.0, 10.0), |time| small.render(time));
    assert_eq!(kinds(&events), [SceneChange, MotionEnd]);
}

#[test]
fn what_is_switched_off_takes_no_memory_and_says_nothing() {
    let memory = |settings: &str| {
        let detector = detector(settings);
        Detector::memory_needed(detector.layout(), detector.config()).unwrap()
    };
    for part in ["motion=on", "tracking=on", "probability=on", "depth=on"] {
        assert!(memory(&format!("motion=off;{part}")) > memory("motion=off"), "{part}");
    }
    let (scene, mut off) = (square().with(passer_by(1.0, 6.0)), detector("motion=off"));
    assert_eq!(play(&mut off, times(0.0..4.0, 10.0), |time| scene.render(time)), []);
    assert!(off.blobs().count() + off.tracks().count() == 0 && off.motion_cells().is_none());
}

#[test]
fn a_ghost_of_the_first_frame_is_not_motion() {
    let scene = square().with(Actor::walker(18, 48).at(60, 60).during(0.0..0.01));
    for settings in ["", "ghost_test=off", "static_model=off"] {
        let events =
            play(&mut detector(settings), times(0.0..8.0, 15.0), |time| scene.render(time));
        assert_eq!(motion(&events), [], "{settings}");
    }
}

#[test]
fn lights_and_infrared_are_a_scene_change_and_not_motion() {
    assert_eq!(kinds(&disturbed(&square(), dimming)), [SceneChange]);
    assert_eq!(
        kinds(&disturbed(&square(), |time, image| dimming(6.12 - time, image))),
        [SceneChange]
    );
    assert_eq!(kinds(&disturbed(&square(), infrared)), [SceneChange]);
}

#[test]
fn a_walkers_motion_goes_on_through_a_change_of_light() {
    let scene = square().with(passer_by(1.0, 8.0));
    assert_eq!(motion(&disturbed(&scene, dimming)), [MotionStart]);
    assert_eq!(motion(&disturbed(&scene, infrared)), [MotionStart]);
}

#[test]
fn a_cloud_is_not_motion() {
    let cloud = |time: f64, image: Image| {
        let depth = 0.3 * ((time - 2.5) / 3.0).clamp(0.0, 1.0) as f32;
        image.relight(|x, _| 1.0 - depth * ((90.0 - x as f32) / 20.0).clamp(0.0, 1.0))
    };
    assert_eq!(motion(&disturbed(&square(), cloud)), []);
}

#[test]
fn a_visitor_close_to_the_lens_is_motion() {
    let visitor =
        Actor::block(136, 120).path([(3.0, -136, 0), (3.6, 0, 0), (5.0, 20, 0), (7.0, 0, 0)]);
    assert_eq!(kinds(&disturbed(&square().with(visitor), |_, image| image)), [MotionStart]);
}

#[test]
fn a_knock_to_the_camera_is_not_motion() {
    let other = Scene::new(SIZE, 7);
    let knock = |time, image| if time < 3.0 { image } else { other.render(time).shift(30, 20) };
    assert_eq!(motion(&disturbed(&square(), knock)), []);
}

/// Paints `count` bright boxes of this size, in other places in each frame.
fn speckled(time: f64, mut image: Image, count: u64, width: usize, height: usize) -> Image {
    for speck in 0..count {
        let [x, y] = [0, 1].map(|axis| hash([(time * 1000.0) as u64, speck, axis]) as usize % 9973);
        let place = Rect::new(x % (SIZE.width - width), y % (SIZE.height - height), width, height);
        place
            .rows()
            .for_each(|y| place.columns().for_each(|x| image.set_pixel(x, y, [240, 128, 128])));
    }
    image
}

#[test]
fn rain_is_not_motion() {
    for (streaks, width) in [(30, 1), (6, 4)] {
        let rain = |time, image| {
            if time < 2.0 { image } else { speckled(time, image, streaks, width, 24) }
        };
        assert_eq!(disturbed(&square(), rain), [], "{streaks} streaks of width {width}");
    }
}

#[test]
fn an_insect_is_not_motion() {
    let insect = Actor::block(30, 22).colour([235, 235, 225]).path([(3.0, 10, 30), (3.3, 90, 60)]);
    assert_eq!(disturbed(&square().with(insect.during(3.0..3.3)), |_, image| image), []);
}

#[test]
fn key_frames_and_corrupt_blocks_are_not_motion() {
    let codec = |time: f64, image: Image| match (time * 25.0).round() as u32 % 25 {
        0 => image.gain(1.08),
        12 => speckled(time, image, 5, 16, 16),
        _ => image,
    };
    assert_eq!(disturbed(&square(), codec), []);
}
