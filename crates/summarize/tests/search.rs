//! The places in an index, and searches of them.
#![cfg(feature = "search")]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::time::Duration;
use stillwatch_event::{ClearReason, Label};
use stillwatch_frame::{Rect, Size};
use stillwatch_summarize::{
    Cells, Error, Event, Hit, HitKind, Index, IndexWriter, Observation, Query, Sighting,
};

const SIZE: Size = Size::new(640, 480);

fn write(frames: impl IntoIterator<Item = Observation>) -> Vec<u8> {
    let mut writer = IndexWriter::new([("tracking", "true")]);
    frames.into_iter().for_each(|frame| writer.push(&frame));
    writer.finish()
}

/// A minute at ten frames a second, in which a person is wherever `place` puts their feet.
fn walk(place: impl Fn(f64) -> Option<(f64, f64)>) -> Vec<Observation> {
    let observe = |frame: u64| {
        let mut seen = Observation::new(Duration::from_millis(100 * frame), 0.0);
        seen.size = SIZE;
        if let Some((x, y)) = place(frame as f64 / 10.0) {
            let bounds = Rect::new(x as usize - 10, y as usize - 60, 20, 60);
            seen.activity.push(bounds);
            seen.tracks.push(Sighting { id: 7, bounds, label: Some(Label::PERSON) });
        }
        seen
    };
    (0..600).map(observe).collect()
}

/// To the right until second 30, and back. The middle is passed in seconds 15 and 45.
fn there_and_back(time: f64) -> Option<(f64, f64)> {
    Some((620.0 - 20.0 * (time - 30.0).abs(), 300.0))
}

fn search(frames: &[Observation], settings: &[(&str, &str)]) -> Result<Vec<Hit>, Error> {
    let mut query = Query::default();
    settings.iter().try_for_each(|(key, value)| query.set(key, value))?;
    Index::parse(&write(frames.iter().cloned()))?.search(&query)
}

fn spans(frames: &[Observation], settings: &[(&str, &str)]) -> Vec<(u64, u64)> {
    let nearest = |time: Duration| time.as_secs_f64().round() as u64;
    search(frames, settings)
        .unwrap()
        .iter()
        .map(|it| (nearest(it.start), nearest(it.end)))
        .collect()
}

#[test]
fn activity_is_found_by_place_time_and_label() {
    let (frames, place) = (walk(there_and_back), ("box", "300,260,40,20"));
    assert_eq!(spans(&frames, &[place]), [(12, 18), (42, 48)]);
    assert_eq!(spans(&frames, &[place, ("margin", "0")]), [(13, 17), (43, 47)]);
    assert_eq!(spans(&frames, &[place, ("from", "15"), ("to", "0:30")]), [(15, 18)]);
    assert_eq!(spans(&frames, &[place, ("label", "person")]), [(12, 18), (42, 48)]);
    assert_eq!(spans(&frames, &[place, ("label", "vehicle")]), []);
    assert_eq!(spans(&frames, &[("box", "300,0,40,200")]), []);
    assert_eq!(spans(&frames, &[]), [(0, 60)]);
}

#[test]
fn what_came_or_went_is_a_change_and_what_was_only_lost_from_view_is_not() {
    let mut frames = walk(|_| None);
    for (kind, since, frame, x, reason) in [
        ("abandoned", 5, 200, 100, None),
        ("cleared", 5, 310, 100, Some(ClearReason::Taken)),
        ("removed", 40, 420, 400, None),
        ("cleared", 5, 500, 100, Some(ClearReason::LostView)),
    ] {
        let mut event = Event::new(kind, 0, Duration::ZERO);
        (event.since, event.bounds) = (Duration::from_secs(since), Rect::new(x, 100, 30, 30));
        event.reason = reason;
        frames[frame].events.push(event);
    }
    let kinds = search(&frames, &[("change", "true")]).unwrap().into_iter().map(|hit| hit.kind);
    assert_eq!(Vec::from_iter(kinds), [HitKind::Came, HitKind::Went, HitKind::Went]);
    for change in ["true", "false"] {
        assert_eq!(
            spans(&frames, &[("box", "90,90,20,20"), ("change", change)]),
            [(4, 6), (29, 31)]
        );
    }
}

#[test]
fn a_crossing_has_a_direction_and_needs_the_line_s_own_length() {
    let frames = walk(there_and_back);
    let hits = search(&frames, &[("line", "325,0,325,480"), ("margin", "0")]).unwrap();
    let told = hits.iter().map(|hit| (hit.start.as_secs(), hit.id, hit.direction.unwrap().name()));
    assert_eq!(Vec::from_iter(told), [(15, 7, "left_to_right"), (44, 7, "right_to_left")]);
    assert_eq!(spans(&frames, &[("line", "325,0,325,200")]), []);
}

#[test]
fn someone_who_dithers_on_a_line_crosses_it_once() {
    let dither = |time: f64| match time {
        ..10.0 => 220.0 + 10.0 * time,
        ..50.0 => 320.0 + 4.0 * (2.0 * time).sin(),
        _ => 320.0 + 10.0 * (time - 50.0),
    };
    assert_eq!(
        spans(&walk(|time| Some((dither(time), 300.0))), &[("line", "320,0,320,480")]).len(),
        1
    );
}

#[test]
fn a_question_that_cannot_be_answered_is_refused_with_the_reason() {
    let frames = walk(there_and_back);
    for (settings, reason) in [
        (&[("box", "640,0,10,10")][..], "640×480"),
        (&[("box", "1,2,3")], "X,Y,W,H"),
        (&[("box", "0.1,0.1,0.5,0.5")], "in pixels"),
        (&[("line", "5,5,5,5")], "two points"),
        (&[("line", "0,0,9,9"), ("change", "true")], "no `change`"),
        (&[("place", "1")], "box, change, line"),
    ] {
        let message = search(&frames, settings).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    let (old, mut query) =
        (Index::parse(include_bytes!("version-1.swi")).unwrap(), Query::default());
    assert!(old.search(&query).unwrap_err().to_string().contains("no places"));
    query.change = true;
    assert_eq!(old.search(&query).unwrap()[0].id, 3);
}

#[test]
fn an_index_that_is_written_again_keeps_its_places() {
    let index =
        Index::parse(&write(walk(|time| there_and_back(time).filter(|_| time < 33.35)))).unwrap();
    assert_eq!(index.observation(333).unwrap().tracks.len(), 1);
    assert_eq!(Index::parse(&write(index.observations())).unwrap(), index);
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn frames_read_back_exactly_and_no_activity_is_missed(
        width in 1..2000_usize,
        frames in prop::collection::vec((1..700_000_u64, 0..1000_usize, [0..2000_usize, 0..500, 1..300, 1..300]), 1..60),
    ) {
        let (size, mut time) = (Size::new(width, 500), Duration::ZERO);
        let given = Vec::from_iter(frames.iter().map(|&(step, pixels, [x, y, across, down])| {
            time += Duration::from_micros(step);
            let mut seen = Observation::new(time, pixels.min(size.area()) as f32 / size.area() as f32);
            (seen.size, seen.activity) = (size, vec![Rect::new(x % width, y, across, down)]);
            seen
        }));
        let index = Index::parse(&write(given.clone())).unwrap();
        for (seen, frame) in given.iter().zip(0..) {
            prop_assert_eq!((index.time(frame), index.foreground()[frame as usize]), (Some(seen.time), seen.foreground));
            let mut cells = Cells::default();
            let same_second = given.iter().filter(|it| it.time.as_secs() == seen.time.as_secs());
            same_second.for_each(|it| cells.add(&Cells::under(it.activity[0], size)));
            prop_assert_eq!(index.activity_at(frame).unwrap().cells, cells);
        }
    }
}
