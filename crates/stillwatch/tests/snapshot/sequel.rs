//! What a detector that was saved in the middle of the [story](crate::story) must know, and do next.
//! It asks for no exact mask, so that it holds for any algorithm.

use crate::story::*;
use std::time::Duration;
use stillwatch::{Class, Detector, Event, EventKind, PixelFormat, Range, Rect, StaticModel};

pub fn of_kind(events: &[Event], kind: EventKind) -> Vec<Event> {
    events.iter().filter(|event| event.kind == kind).copied().collect()
}

/// The mean difference in luma between the detector's background and the empty scene, in `place`.
/// Squares of four pixels are compared, as a preset may analyse no finer.
pub fn background_error(detector: &Detector, place: Rect) -> usize {
    let (mut luma, scene) = (vec![0; SIZE.area()], scene());
    detector.write_background(PixelFormat::Gray8, Range::Full, &mut luma, SIZE.width).unwrap();
    let error = |x: usize, y: usize| {
        let pixels = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
        let known: usize = pixels.iter().map(|&(x, y)| usize::from(luma[y * SIZE.width + x])).sum();
        known.abs_diff(
            pixels.iter().map(|&(x, y)| usize::from(scene.backdrop().pixel(x, y)[0])).sum(),
        )
    };
    let row = |y| place.columns().step_by(2).map(|x| error(x, y)).sum::<usize>();
    place.rows().step_by(2).map(row).sum::<usize>() / place.area()
}

fn count_of(class: Class, detector: &Detector, place: Rect) -> usize {
    let mut classes = vec![0; SIZE.area()];
    detector.write_classes(&mut classes, SIZE.width).unwrap();
    let row = |y| place.columns().filter(|x| classes[y * SIZE.width + x] == class as u8).count();
    place.rows().map(row).sum()
}

/// Checks the detector, plays the rest of the story, and returns the events of that.
pub fn assert_goes_on(mut detector: Detector, case: &str) -> Vec<Event> {
    assert_eq!(detector.frames(), SAVED_AT.into(), "{case}");
    assert_eq!(detector.time(), Duration::from_millis(17_900), "{case}");
    assert!(detector.is_warm() && !detector.is_frozen(), "{case}");
    for (key, value) in SETTINGS {
        assert_eq!(detector.config().get(key).unwrap(), value, "{case}");
    }
    // The background of `cube` is blurred.
    let error = background_error(&detector, Rect::new(50, 10, 70, 24));
    assert!(error <= if case.contains("cube") { 12 } else { 4 }, "{case}: {error}");
    let finds_objects = detector.config().static_model != StaticModel::Off;
    if finds_objects {
        assert_holds_both_bags(&detector, case);
    }
    assert_eq!(detector.in_motion(Some(0)), detector.config().motion, "{case}");

    let mut events = play(&mut detector, SAVED_AT..SAVED_AT + 5);
    let (mask, walker) = (detector.mask(), scene().bounds(4, 18.4).unwrap());
    let found = |place: Rect| {
        place.rows().flat_map(move |y| place.columns().filter(move |&x| mask.get(x, y))).count()
    };
    assert!(found(walker) > walker.area() / 4, "{case}: the walker is missed");
    assert_eq!(found(Rect::new(70, 0, 56, 30)), 0, "{case}: the scene is foreground");
    assert_eq!(count_of(Class::Ignored, &detector, SIZE.rect()), CLOCK.area(), "{case}");
    assert_eq!(count_of(Class::Ignored, &detector, CLOCK), CLOCK.area(), "{case}");

    events.extend(play(&mut detector, SAVED_AT + 5..END));
    for unwanted in [EventKind::SceneChange, EventKind::Removed] {
        assert_eq!(of_kind(&events, unwanted), [], "{case}");
    }
    if finds_objects {
        assert_one_alarm_and_one_clearance(&events, case);
    }
    if detector.config().motion {
        // The walker's motion in the first zone had begun, and does not begin again.
        let first = events
            .iter()
            .find(|it| {
                it.zone == Some(0) && it.kind != EventKind::Entered && it.kind != EventKind::Exited
            })
            .unwrap();
        assert_eq!(first.kind, EventKind::MotionEnd, "{case}");
        assert_eq!(first.since, Duration::from_millis(17_200), "{case}");
    }
    events
}

fn assert_holds_both_bags(detector: &Detector, case: &str) {
    let objects: Vec<_> = detector.objects().collect();
    let facts: Vec<_> =
        objects.iter().map(|it| (it.id, it.abandoned, it.since.as_secs(), it.zone)).collect();
    assert_eq!(facts, [(1, true, 5, Some(0)), (2, false, 13, Some(1))], "{case}");
    for (object, bag) in objects.iter().zip([ALARMED_BAG, WAITING_BAG]) {
        assert!(object.bounds.iou(bag) > 0.7, "{case}: {object:?}");
    }
}

fn assert_one_alarm_and_one_clearance(events: &[Event], case: &str) {
    let expected = [
        (EventKind::Abandoned, 2, 13, WAITING_BAG, 20.5..22.0),
        (EventKind::Cleared, 1, 5, ALARMED_BAG, 24.0..27.0),
    ];
    for (kind, id, since, bag, due) in expected {
        let [event] = of_kind(events, kind)[..] else { panic!("{case}: {events:#?}") };
        assert_eq!((event.id, event.since.as_secs()), (id, since), "{case}");
        assert!(due.contains(&event.time.as_secs_f64()), "{case}: {event:?}");
        assert!(event.bounds.iou(bag) > 0.7, "{case}: {event:?}");
    }
}
