//! A damaged index with right checksums is refused, or can be searched and scheduled in any way.
#![no_main]

use arbitrary::Arbitrary;
use std::sync::LazyLock;
use std::time::Duration;
use stillwatch::summarize::{Index, IndexWriter, Pace, Query, Schedule, Source};
use stillwatch::{Config, Detector};
use stillwatch_fuzz::{CLIP, Edit};
use twox_hash::XxHash64;

const SIGNATURE_BYTES: usize = 12;

static INDEX: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut config = Config::default();
    config.alarm_after = 2.0;
    let mut detector = Detector::new(CLIP[0].layout(), config).unwrap();
    let mut writer = IndexWriter::new([("alarm_after", "2")]);
    writer.begin_source(&Source::new("clip", detector.layout().size(), 4.0));
    for picture in CLIP.iter() {
        detector.apply(&picture.frame()).unwrap();
        writer.push(&detector.observation());
    }
    writer.finish()
});

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    edits: Vec<Edit>,
    pace: Vec<(u8, &'a str)>,
    query: Vec<(u8, &'a str)>,
    length_ns: u64,
    /// The body of a record to put before the others.
    record: &'a [u8],
}

/// Each record is its length, a checksum and its body.
fn reseal(mut records: &mut [u8]) -> Option<()> {
    loop {
        let (length, rest) = records.split_first_chunk_mut()?;
        let (checksum, rest) = rest.split_first_chunk_mut()?;
        let (body, rest) = rest.split_at_mut_checked(u32::from_le_bytes(*length) as usize)?;
        (*checksum, records) = ((XxHash64::oneshot(0, body) as u32).to_le_bytes(), rest);
    }
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (signature, records) = INDEX.split_at(SIGNATURE_BYTES);
    let header = (input.record.len() as u64).to_le_bytes();
    let mut file = [signature, &header, input.record, records].concat();
    input.edits.iter().for_each(|edit| edit.apply(&mut file));
    reseal(&mut file[SIGNATURE_BYTES..]);
    let Ok(index) = Index::parse(&file) else { return };
    assert_eq!(index.observations().count() as u64, index.frames());

    let mut query = Query::default();
    for (key, value) in input.query {
        let _ = query.set(Query::KEYS[usize::from(key) % Query::KEYS.len()], value);
    }
    assert!(index.search(&query).unwrap_or_default().is_sorted_by_key(|hit| hit.start));

    let mut pace = Pace::default();
    for (key, value) in input.pace {
        let _ = pace.set(Pace::KEYS[usize::from(key) % Pace::KEYS.len()], value);
    }
    let length = Duration::from_nanos(input.length_ns);
    for schedule in
        [Schedule::new(&index, &pace), Schedule::fit(&index, &pace, length)].iter().flatten()
    {
        assert!(schedule.shots().is_sorted_by(|a, b| a.frame < b.frame && a.position < b.position));
        assert!(schedule.shots().iter().all(|shot| shot.frame < index.frames()));
        std::hint::black_box(schedule.length());
    }
});
