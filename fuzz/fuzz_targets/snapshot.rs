//! A damaged snapshot with a right checksum is refused, or gives a detector that never panics.
#![no_main]

use std::sync::LazyLock;
use stillwatch::{Config, Detector};
use stillwatch_fuzz::{CLIP, Edit, exercise};
use twox_hash::XxHash64;

const SAVED_AT: usize = 28;

/// Each preset, with and without the optional stages.
static SNAPSHOTS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let snapshot = |preset, extras| {
        let mut config = Config::preset(preset).unwrap();
        config.alarm_after = 2.0;
        (config.tracking, config.probability, config.depth) = (extras, extras, extras);
        let mut detector = Detector::new(CLIP[0].layout(), config).unwrap();
        exercise(&mut detector, &CLIP[..SAVED_AT]);
        detector.snapshot().unwrap()
    };
    Config::PRESETS.iter().flat_map(|name| [snapshot(name, true), snapshot(name, false)]).collect()
});

libfuzzer_sys::fuzz_target!(|input: (u8, u8, Vec<Edit>)| {
    let (which, frames, edits) = input;
    let mut snapshot = SNAPSHOTS[usize::from(which) % SNAPSHOTS.len()].clone();
    let (sealed, checksum) = snapshot.split_last_chunk_mut().unwrap();
    edits.iter().for_each(|edit| edit.apply(sealed));
    *checksum = XxHash64::oneshot(0, sealed).to_le_bytes();

    if let Ok(mut detector) = Detector::restore_with_threads(&snapshot, 1)
        && detector.layout() == CLIP[0].layout()
    {
        exercise(&mut detector, &CLIP[SAVED_AT..][..usize::from(frames % 16)]);
        Detector::restore(&detector.snapshot().unwrap()).unwrap();
    }
});
