//! Boxes from the host's object detector, and the requests for them.

use crate::*;
use proptest::prelude::*;
use stillwatch::{Detection, DetectionError, Error, Label, Rect, RequestReason, TrackKind};

fn found(bounds: Rect, label: &str) -> Detection {
    let bounds = [bounds.x, bounds.y, bounds.width, bounds.height].map(|it| it as f32);
    Detection { bounds, label: Label::new(label).unwrap(), score: 0.95 }
}

/// Plays these frames. After each, `answer` may give the boxes of the whole frame `delay` before.
fn assisted(
    detector: &mut Detector,
    scene: &Scene,
    frames: std::ops::Range<u32>,
    delay: u32,
    answer: impl Fn(u32, f64) -> Option<Vec<Detection>>,
) {
    for frame in frames {
        detector.apply(&scene.render(f64::from(frame) / 10.0).i420().frame()).unwrap();
        if let Some(then) = frame.checked_sub(delay)
            && let Some(boxes) = answer(then, f64::from(then) / 10.0)
        {
            detector.add_detections(then.into(), None, boxes).unwrap();
        }
    }
}

fn labels(detector: &Detector) -> Vec<String> {
    detector.tracks().map(|track| track.label.map_or("".into(), |it| it.to_string())).collect()
}

fn car() -> Actor {
    Actor::car(30, 16).path([(1.0, -30, 20), (6.0, 160, 20)])
}

#[test]
fn one_late_box_names_the_track_that_was_there_then() {
    // By the time of the answer, the second car is where the first was.
    let scene =
        square().with(car()).with(Actor::car(30, 16).path([(2.2, -30, 20), (7.2, 160, 20)]));
    for settings in ["detections=on", "detections=on;reduction=2"] {
        let mut detector = detector(settings);
        assisted(&mut detector, &scene, 0..50, 12, |frame, time| {
            (frame == 30).then(|| vec![found(scene.bounds(0, time).unwrap(), "truck")])
        });
        assert_eq!(labels(&detector), ["truck", "vehicle"]);
        let truck = detector.tracks().next().unwrap();
        assert!(
            truck.bounds.iou(scene.bounds(0, 4.9).unwrap()) > 0.6
                && truck.kind == TrackKind::Vehicle
        );
    }
}

#[test]
fn a_box_on_scenery_starts_nothing_and_a_missed_mover_stays() {
    let (scene, mut detector) = (square().with(car()), detector("detections=on"));
    assisted(&mut detector, &scene, 0..50, 0, |_, _| {
        Some(vec![found(Rect::new(20, 60, 18, 48), "person")])
    });
    assert_eq!(labels(&detector), ["vehicle"]);
}

#[test]
fn a_wrong_label_is_outvoted_and_one_slip_is_not_believed() {
    let (scene, mut detector) = (square().with(car()), detector("detections=on"));
    for (frames, name, expected) in
        [(0..26, "boat", "boat"), (26..36, "car", "car"), (36..38, "bus", "car")]
    {
        assisted(&mut detector, &scene, frames, 0, |frame, time| {
            (frame >= 22).then(|| vec![found(scene.bounds(0, time).unwrap(), name)])
        });
        assert_eq!(labels(&detector), [expected]);
    }
}

#[test]
fn a_line_for_vehicles_counts_a_bus_under_its_own_label() {
    let scene = square().with(car());
    for (name, count) in [("bus", 1), ("cow", 0)] {
        let mut detector =
            detector("detections=on;line.gate.points=100,0 100,119;line.gate.labels=vehicle");
        assisted(&mut detector, &scene, 0..30, 0, |frame, time| {
            (frame == 25).then(|| vec![found(scene.bounds(0, time).unwrap(), name)])
        });
        let events = play(&mut detector, times(3.0..6.0, 10.0), |time| scene.render(time));
        let crossings = events.iter().filter(|event| event.kind == EventKind::LineCrossed);
        assert_eq!(
            Vec::from_iter(crossings.map(|it| it.label)),
            vec![Label::new(name).ok(); count]
        );
    }
}

#[test]
fn a_person_box_holds_an_alarm_back_and_silence_only_delays_it() {
    let scene = square().with(Actor::bag(16, 14).at(70, 80).during(3.0..60.0));
    let alarm = |label: Option<&str>| {
        let mut detector = detector("detections=on;alarm_after=5");
        (0..200).find(|&frame| {
            assisted(&mut detector, &scene, frame..frame + 1, 0, |_, time| {
                Some(vec![found(scene.bounds(0, time)?, label?)])
            });
            detector.events().iter().any(|event| event.kind == EventKind::Abandoned)
        })
    };
    assert_eq!(alarm(Some("person")), None);
    assert!((79..85).contains(&alarm(Some("suitcase")).unwrap()));
    assert!((109..115).contains(&alarm(None).unwrap()));
}

#[test]
fn an_alarm_is_asked_about_first_and_an_answer_ends_a_request() {
    let scene =
        square().with(Actor::bag(16, 14).at(10, 10).during(3.0..60.0)).with(passer_by(7.0, 12.0));
    let mut detector = detector("detections=on;alarm_after=10");
    assisted(&mut detector, &scene, 0..110, 0, |_, _| None);
    for (reason, actor) in [(RequestReason::Alarm, 0), (RequestReason::New, 1)] {
        let request = detector.requests().next().unwrap();
        assert_eq!(
            (request.reason, request.frame, request.area.width),
            (reason, 109, request.area.height)
        );
        assert!(request.subject.iou(scene.bounds(actor, 10.9).unwrap()) > 0.5);
        assert_eq!(request.area.intersection(request.subject), request.subject);
        detector.add_detections(request.frame, Some(request.area), []).unwrap();
    }
    assisted(&mut detector, &scene, 110..115, 0, |_, _| None);
    assert_eq!(detector.requests().count(), 0);
}

#[test]
fn named_people_are_asked_about_again_when_they_merge() {
    let scene = square()
        .with(passer_by(1.0, 6.0))
        .with(Actor::walker(18, 48).path([(1.0, 160, 54), (6.0, -18, 54)]));
    let mut detector = detector("detections=on");
    let both = |frame, time| {
        (frame == 20).then(|| {
            Vec::from_iter((0..2).map(|it| found(scene.bounds(it, time).unwrap(), "person")))
        })
    };
    assisted(&mut detector, &scene, 0..28, 0, both);
    assert_eq!(detector.requests().count(), 0);
    assisted(&mut detector, &scene, 28..36, 0, both);
    assert_eq!(Vec::from_iter(detector.requests().map(|it| it.reason)), [RequestReason::Merged]);
}

#[test]
fn snapshots_keep_labels_and_boxes_that_are_still_to_take_effect() {
    let (scene, mut original) = (square().with(car()), detector("detections=on"));
    assisted(&mut original, &scene, 0..31, 0, |frame, time| {
        (frame == 30).then(|| vec![found(scene.bounds(0, time).unwrap(), "bus")])
    });
    let mut restored = Detector::restore(&original.snapshot().unwrap()).unwrap();
    for detector in [&mut original, &mut restored] {
        assisted(detector, &scene, 31..40, 0, |_, _| None);
    }
    assert!(original.tracks().eq(restored.tracks()));
    assert_eq!(labels(&Detector::restore(&restored.small_snapshot().unwrap()).unwrap()), ["bus"]);
}

#[test]
fn a_refusal_leaves_the_detector_as_it_was() {
    let good = found(Rect::new(5, 5, 10, 30), "person");
    let off = detector("tracking=on").add_detections(0, None, [good]);
    assert_eq!(off, Err(Error::SwitchedOff("detections")));

    let mut detector = detector("detections=on");
    (0..600).for_each(|_| detector.skip(None));
    let before = detector.snapshot().unwrap();
    for given in [87, 601] {
        let refusal = DetectionError::Frame { given, next: 600 };
        assert_eq!(detector.add_detections(given, None, [good]), Err(refusal.into()));
    }
    let outside = Some(Rect::new(usize::MAX, 0, 9, 9));
    assert_eq!(detector.add_detections(600, outside, []), Err(DetectionError::Area(SIZE).into()));
    assert_eq!(
        detector.add_detections(600, None, std::iter::repeat(good)),
        Err(DetectionError::TooMany.into())
    );
    assert!(
        detector.add_detections(600, None, [good, Detection { score: f32::NAN, ..good }]).is_err()
    );
    assert!(detector.snapshot().unwrap() == before);
    let accepted = (0..100).take_while(|_| detector.add_detections(600, None, []).is_ok());
    assert_eq!(accepted.count(), stillwatch::MAX_LOOKS);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_boxes_give_distinct_tracks_in_the_frame_and_allocate_nothing(
        boxes in prop::collection::vec(([-9.0..115.0_f32, -9.0..115.0, 10.0..90.0, 10.0..90.0], 0.0..1.0_f32), 1..600),
        delay in 0..40_u64,
    ) {
        let (scene, mut detector) = (square().with(car()).with(passer_by(1.0, 4.0)), detector("detections=on"));
        for frame in 0..40_u64 {
            let picture = scene.render(frame as f64 / 10.0).i420();
            let some = boxes.iter().step_by(1 + frame as usize % 3);
            let some = some.map(|&(bounds, score)| Detection { bounds, label: Label::PERSON, score });
            let allocations = allocation_counter::measure(|| {
                detector.add_detections(frame.saturating_sub(delay), None, some).unwrap();
                detector.apply(&picture.frame()).unwrap();
                assert!(detector.requests().all(|it| it.area.intersection(SIZE.rect()) == it.area));
            });
            prop_assert_eq!(allocations.count_total, 0);
            let ids = std::collections::BTreeSet::from_iter(detector.tracks().map(|it| it.id));
            prop_assert_eq!(ids.len(), detector.tracks().count());
            prop_assert!(detector.tracks().all(|it| (it.velocity.x + it.velocity.y).is_finite()));
        }
    }
}
