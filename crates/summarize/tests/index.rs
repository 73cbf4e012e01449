//! The index format.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::time::Duration;
use stillwatch_frame::{Rect, Size};
use stillwatch_summarize::{Error, Event, Index, IndexWriter, Observation, Source};

/// Written by the first release, from [`story`]. Never write it again.
const VERSION_1: &[u8] = include_bytes!("version-1.swi");

fn story() -> Vec<Observation> {
    let at = |frame: u16| Duration::from_millis(500 * u64::from(frame));
    let mut story: Vec<_> =
        (0..30).map(|frame| Observation::new(at(frame), f32::from(frame) / 64.0)).collect();
    let mut bag = Event::new("abandoned", 12, at(12));
    (bag.id, bag.since, bag.bounds) = (3, at(2), Rect::new(10, 20, 30, 40));
    (bag.zone, bag.track) = (Some("Tür".into()), Some(0));
    story[12].events = vec![bag, Event::new("motion_end", 12, at(12))];
    story[25].events = vec![Event::new("door_opened", 25, at(25))];
    story
}

fn write(observations: &[Observation]) -> Vec<u8> {
    let (mut writer, mut file) = (IndexWriter::new([("alarm_after", "5")]), Vec::new());
    for (frame, observation) in observations.iter().enumerate() {
        if frame % 20 == 0 {
            let mut source = Source::new(format!("{frame}.mp4"), Size::new(320, 240), 2.0);
            source.fingerprint = format!("mark {frame}");
            writer.begin_source(&source);
        }
        writer.push(observation);
        file.extend(writer.take());
    }
    [file, writer.finish()].concat()
}

/// An index whose one record is `body`, framed as the manual says.
fn with_record(body: &[u8]) -> Vec<u8> {
    let checksum = twox_hash::XxHash64::oneshot(0, body) as u32;
    let length = body.len() as u32;
    [&b"SWINDEX\0\x01\0\0\0"[..], &length.to_le_bytes(), &checksum.to_le_bytes(), body].concat()
}

#[test]
fn an_index_of_the_first_release_still_reads() {
    let index = Index::parse(VERSION_1).unwrap();
    assert!(index.is_complete());
    assert_eq!(index.observations().collect::<Vec<_>>(), story());
    assert_eq!(index.settings(), [("alarm_after".into(), "5".into())]);
    let [first, second] = index.sources() else { panic!("there are two sources") };
    assert_eq!((first.first_frame, first.size, first.frame_rate), (0, Size::new(320, 240), 2.0));
    assert_eq!(
        (second.first_frame, &*second.name, &*second.fingerprint),
        (20, "20.mp4", "mark 20")
    );
    assert_eq!(Index::parse(&write(&story())).unwrap(), index);
}

#[test]
fn an_index_cut_anywhere_opens_with_the_frames_before_the_cut() {
    let (story, file) = (story(), write(&story()));
    let mut counts = Vec::new();
    for length in 12..file.len() {
        // A file system may leave zeros where it had no time to write.
        for padding in [0, 64] {
            let index = Index::parse(&[&file[..length], &vec![0; padding]].concat()).unwrap();
            assert!(!index.is_complete());
            assert!(story.starts_with(&index.observations().collect::<Vec<_>>()));
            counts.push(index.frames());
        }
    }
    counts.sort_unstable();
    counts.dedup();
    assert_eq!(counts, [0, 11, 13, 20, 26]);
}

#[test]
fn a_damaged_byte_ends_the_index_and_invents_nothing() {
    let (story, file) = (story(), write(&story()));
    for at in 12..file.len() {
        let mut file = file.clone();
        file[at] ^= 0x10;
        let index = Index::parse(&file).unwrap();
        assert!(!index.is_complete());
        assert!(story.starts_with(&index.observations().collect::<Vec<_>>()));
    }
}

#[test]
fn fields_of_a_later_release_are_skipped() {
    let frame = b"\x1a\x01\x07\x22\x04\0\0\0\x3f";
    let event_with_field_99 = b"\x2a\x08\x0a\x03new\x98\x06\x2a";
    let field_14 = b"\x72\x02hi";
    let file = with_record(&[&frame[..], event_with_field_99, field_14].concat());
    let index = Index::parse(&file).unwrap();
    assert_eq!((index.time(0), index.foreground()), (Some(Duration::from_nanos(7)), &[0.5][..]));
    assert_eq!(index.events()[0].kind, "new");
}

#[test]
fn other_files_versions_and_broken_rules_are_named() {
    assert_eq!(Index::parse(b""), Err(Error::NotAnIndex));
    assert_eq!(Index::parse(b"YUV4MPEG2 W320 H240"), Err(Error::NotAnIndex));
    assert_eq!(Index::parse(b"SWINDEX\0\x03\0\0\0"), Err(Error::Version(3)));
    let step_without_share = &b"\x1a\x01\x07"[..];
    let share_of_two = b"\x1a\x01\x07\x22\x04\0\0\0\x40";
    let event_without_frame = b"\x2a\x00";
    for body in [step_without_share, share_of_two, event_without_frame] {
        assert_eq!(Index::parse(&with_record(body)), Err(Error::Malformed(12)));
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn any_observations_read_back_in_order_and_in_range(frames: Vec<(Duration, f32)>) {
        let given: Vec<_> = frames.iter().map(|&(time, share)| Observation::new(time, share)).collect();
        let index = Index::parse(&write(&given)).unwrap();
        prop_assert_eq!(index.frames(), given.len() as u64);
        prop_assert!(index.observations().map(|it| it.time).is_sorted());
        prop_assert!(index.foreground().iter().all(|share| (0.0..=1.0).contains(share)));
    }
}

#[test]
fn every_field_of_an_event_is_kept() {
    use stillwatch_event::{ClearReason, Confidence, Direction, Label, NamedEvent, SceneCause};
    let time = Duration::from_secs;
    let mut observation = Observation::new(time(9), 0.0);
    observation.events.push(NamedEvent {
        timestamp: Some(time(109)),
        label: Some(Label::VEHICLE),
        confidence: Some(Confidence::new(0.57)),
        owner_left: Some(time(0)),
        taken_at: Some(time(8)),
        reason: Some(ClearReason::LostView),
        cause: Some(SceneCause::Covered),
        line: Some("gate".into()),
        direction: Some(Direction::RightToLeft),
        count: Some(6),
        occupancy: Some(0),
        ..NamedEvent::new("own", 0, time(9))
    });
    let mut writer = IndexWriter::new([("", ""); 0]);
    writer.push(&observation);
    assert_eq!(Index::parse(&writer.finish()).unwrap().events(), observation.events);
}
