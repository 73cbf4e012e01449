//! Zones that come and go, are ignored, have their own sensitivity, or are drawn at another size.

use crate::*;
use stillwatch::EventKind::{Abandoned, Cleared, Exited, MotionEnd, MotionStart};
use stillwatch::{Bitmap, Class, ClearReason, Point, Rect};

const WEST: &str = "zone.west.polygon=0,0 80,0 80,120 0,120";
const EAST: &str = "zone.east.polygon=80,0 160,0 160,120 80,120";

/// Each event's kind and the name of its zone, over this span of seconds.
fn told(
    detector: &mut Detector,
    scene: &Scene,
    span: std::ops::Range<f64>,
) -> Vec<(EventKind, String)> {
    let mut told = Vec::new();
    for time in times(span, 25.0) {
        for event in play(detector, [time].into_iter(), |time| scene.render(time)) {
            told.push((event.kind, detector.named(&event).zone.unwrap_or_default()));
        }
    }
    told
}

fn ignored(detector: &Detector) -> Bitmap {
    let mut classes = vec![0; SIZE.area()];
    detector.write_classes(&mut classes, SIZE.width).unwrap();
    Bitmap::from_fn(SIZE, |x, y| classes[y * SIZE.width + x] == Class::Ignored as u8).unwrap()
}

#[test]
fn a_zone_that_is_removed_ends_its_events_under_its_own_name() {
    let scene = square().with(passer_by(1.0, 6.0));
    let mut detector = detector(&format!("tracking=on;{WEST};{EAST}"));
    told(&mut detector, &scene, 0.0..3.0);
    detector.remove_zone("west").unwrap();
    let ends = told(&mut detector, &scene, 3.0..3.04);
    assert_eq!(ends, [(MotionEnd, "west".into()), (Exited, "west".into())]);
    assert_eq!(detector.events()[0].zone, None, "it is no longer in the list");
    assert!(told(&mut detector, &scene, 3.04..10.0).iter().all(|(_, zone)| zone == "east"));
    assert!(detector.remove_zone("west").unwrap_err().to_string().contains("no zone `west`"));
}

#[test]
fn motion_goes_on_in_a_zone_that_changes_its_place_in_the_list() {
    let scene = square().with(passer_by(1.0, 6.0));
    let mut detector = detector(&format!("{EAST};{WEST}"));
    assert_eq!(told(&mut detector, &scene, 0.0..2.5), [(MotionStart, "west".into())]);
    detector.remove_zone("east").unwrap();
    assert!(detector.in_motion(Some(0)));
    assert_eq!(told(&mut detector, &scene, 2.5..9.0), [(MotionEnd, "west".into())]);
}

#[test]
fn an_alarm_is_cleared_once_when_its_zone_goes() {
    let scene = square().with(Actor::bag(18, 16).at(30, 84).during(3.0..12.0));
    let mut detector = detector(&format!("alarm_after=3;motion=off;{WEST};{EAST}"));
    assert_eq!(told(&mut detector, &scene, 0.0..9.0), [(Abandoned, "west".into())]);
    detector.remove_zone("west").unwrap();
    assert_eq!(told(&mut detector, &scene, 9.0..9.04), [(Cleared, "west".into())]);
    assert_eq!(detector.events()[0].reason, Some(ClearReason::Absorbed));
    assert_eq!(told(&mut detector, &scene, 9.04..16.0), []);
}

#[test]
fn an_ignored_zone_hides_what_is_in_it_and_leaves_the_rest_watched() {
    let scene = square().with(passer_by(1.0, 6.0));
    let mut detector = detector(&format!("{WEST};zone.west.ignore=true"));
    assert_eq!((told(&mut detector, &scene, 0.0..3.0), detector.mask().count()), (vec![], 0));
    assert_eq!(told(&mut detector, &scene, 3.0..5.0), [(MotionStart, String::new())]);
}

#[test]
fn ignored_zones_and_the_hosts_mask_change_independently() {
    let (host, west) = (Rect::new(60, 10, 50, 20), Rect::new(0, 0, 80, 120));
    let covering = |areas: &[Rect]| {
        Bitmap::from_fn(SIZE, |x, y| areas.iter().any(|area| area.contains(x, y))).unwrap()
    };
    let mut detector = detector(&format!("stabilise=off;{WEST};zone.west.ignore=true"));
    detector.set_ignore_mask(Some(&covering(&[host]))).unwrap();
    detector.restart(detector.layout()).unwrap();
    let mut detector = Detector::restore(&detector.snapshot().unwrap()).unwrap();
    assert!(ignored(&detector) == covering(&[host, west]));
    detector.set("zone.west.ignore", "false").unwrap();
    assert!(ignored(&detector) == covering(&[host]));
    detector.set("zone.west.ignore", "true").unwrap();
    detector.set_ignore_mask(None).unwrap();
    assert!(ignored(&detector) == covering(&[west]));
}

#[test]
fn the_pixels_of_an_ignored_zone_are_those_that_it_contains() {
    let detector = detector("zone.a.polygon=-9,5.3 170,30 40.2,50 150,130 20,99;zone.a.ignore=on");
    let centre = |x: usize, y: usize| Point { x: x as f32 + 0.5, y: y as f32 + 0.5 };
    let inside = Bitmap::from_fn(SIZE, |x, y| detector.zones()[0].contains(centre(x, y))).unwrap();
    assert!(ignored(&detector) == inside && inside.count() > 5000);
}

#[test]
fn a_zone_finds_what_the_whole_detector_would_at_its_sensitivity() {
    let found = |settings: &str| {
        // The tint would pass for a change of white balance.
        let (mut detector, scene) = (detector(&format!("{settings};follow_light=off")), square());
        play(&mut detector, times(0.0..4.0, 25.0), |time| scene.render(time));
        let faint = |x: usize, y: usize, [luma, cb, cr]: [u8; 3]| {
            [
                luma,
                if (10..70).contains(&(x % 80)) { cb.saturating_add(y as u8 / 6) } else { cb },
                cr,
            ]
        };
        detector.apply(&scene.render(4.0).map(faint).i420().frame()).unwrap();
        let mask = detector.mask().to_array();
        [0, 80].map(|from| {
            mask.indexed_iter().filter(|&((_, x), &set)| set > 0 && x / 80 * 80 == from).count()
        })
    };
    let (dull, keen) = (found("sensitivity=0.1"), found("sensitivity=0.6"));
    assert!(keen[0] > 2 * dull[0] + 100, "{dull:?} {keen:?}");
    for (settings, expected) in [
        (format!("sensitivity=0.1;{WEST};zone.west.sensitivity=0.6"), [keen[0], dull[1]]),
        (format!("sensitivity=0.6;{WEST};zone.west.sensitivity=0.1"), [dull[0], keen[1]]),
    ] {
        let zoned = found(&settings);
        let is_near = |side: usize| zoned[side].abs_diff(expected[side]) <= (keen[0] - dull[0]) / 5;
        assert!(is_near(0) && is_near(1), "{settings}: {zoned:?}, not {expected:?}");
    }
}

#[test]
fn points_with_a_frame_size_fit_frames_of_any_size() {
    let mut detector = detector(
        "zone.a.polygon=0,0 0.5,0 0.5,1;zone.a.frame_size=1,1;\
         line.b.points=960,0 960,1080;line.b.frame_size=1920x1080",
    );
    let ends =
        |detector: &Detector| [detector.zones()[0].polygon[2], detector.lines()[0].points[1]];
    assert_eq!(ends(&detector), [Point { x: 80.0, y: 120.0 }; 2]);
    let settings = detector.config().clone();
    detector.restart(Layout::new(PixelFormat::Gray8, 60, 135)).unwrap();
    assert_eq!((ends(&detector), detector.config()), ([Point { x: 30.0, y: 135.0 }; 2], &settings));
}

#[test]
fn a_zone_or_line_that_could_give_no_events_is_refused_by_name() {
    for (key, points, cause) in [
        ("zone.door.polygon", "200,0 300,0 300,80", "zone `door` covers nothing of the 160×120"),
        ("zone.door.polygon", "160,0 300,0 160,80", "zone `door` covers nothing"),
        ("zone.door.polygon", "150,-30 200,-30 200,20", "zone `door` covers nothing"),
        ("zone.door.polygon", "0.1,0.1 0.9,0.1 0.9,1", "zone `door` lies within one pixel"),
        ("line.gate.points", "300,0 300,575", "line `gate` covers nothing"),
        ("line.gate.points", "9,9 9,9", "line `gate` covers nothing"),
        ("line.gate.points", "0.5,0 0.5,1", "line `gate` lies within one pixel"),
    ] {
        let (mut config, mut running) = (Config::default(), detector("tracking=on"));
        config.set(key, points).unwrap();
        let mut deferred = Detector::deferred(config.clone()).unwrap();
        for error in [
            Detector::new(running.layout(), config).unwrap_err(),
            running.set(key, points).unwrap_err(),
            deferred.apply(&square().render(0.0).i420().frame()).map(drop).unwrap_err(),
        ] {
            assert!(error.to_string().contains(cause), "{error}");
        }
        assert!(deferred.awaits_layout());
    }
    detector("zone.around.polygon=-9,-9 999,-9 999,999 -9,999;line.through.points=-50,-9 300,99");
}

#[test]
fn a_deferred_detector_gives_what_one_that_knew_the_layout_does() {
    let scene =
        square().with(passer_by(1.0, 4.0)).with(Actor::bag(18, 16).at(30, 30).during(3.0..99.0));
    let mask = Bitmap::from_fn(SIZE, |x, y| x > 130 && y % 7 > 0).unwrap();
    let mut known = detector(&format!("alarm_after=3;min_area=100;{WEST};zone.west.max_area=900"));
    let mut deferred = Detector::deferred(known.config().clone()).unwrap();
    let [expected, events] = [&mut known, &mut deferred].map(|detector| {
        detector.set_ignore_mask(Some(&mask)).unwrap();
        play(detector, times(0.0..8.0, 25.0), |time| scene.render(time))
    });
    assert!(kinds(&expected).contains(&Abandoned) && events == expected);
    assert!(deferred.config() == known.config() && ignored(&deferred) == ignored(&known));

    let half = Scene::new(Size::new(80, 60), 1).render(0.0).i420();
    assert!(deferred.apply(&half.frame()).is_err());
    deferred.restart_at_next_frame();
    deferred.apply(&half.frame()).unwrap();
    assert_eq!(deferred.config().min_area, 25);
}
