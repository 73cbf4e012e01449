//! A damaged snapshot of any version or form, with a right checksum, is refused or gives a detector
//! that never panics.
#![no_main]

use std::{io::Read, sync::LazyLock};
use stillwatch::{Config, Detector, Size};
use stillwatch_fuzz::{CLIP, Edit, exercise};
use stillwatch_scene::{Actor, Scene};
use stillwatch_snapshot::Snapshot;
use twox_hash::XxHash64;

const SAVED_AT: usize = 28;
/// A snapshot may ask for any size, and larger ones only make the search slow.
const MOST_PIXELS: u32 = 20_000;

/// Each preset, with and without the optional stages, whole and small; and every fixture of version 1.
static SNAPSHOTS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let forms = |preset, extras| {
        let mut config = Config::preset(preset).unwrap();
        config.alarm_after = 2.0;
        (config.tracking, config.probability, config.depth) = (extras, extras, extras);
        let mut detector = Detector::new(CLIP[0].layout(), config).unwrap();
        exercise(&mut detector, &CLIP[..SAVED_AT]);
        [detector.snapshot().unwrap(), detector.small_snapshot().unwrap()]
    };
    let today = Config::PRESETS.iter().flat_map(|name| [forms(name, true), forms(name, false)]);

    let folder =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/stillwatch/tests/snapshot/version-1");
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    let unpacked = |path| {
        let (file, mut bytes) = (std::fs::File::open(path).unwrap(), Vec::new());
        flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
        bytes
    };
    today.flatten().chain(paths.iter().map(unpacked)).collect()
});

libfuzzer_sys::fuzz_target!(|input: (u8, u8, Vec<(u8, Edit)>)| {
    let (which, frames, edits) = input;
    let mut snapshot = SNAPSHOTS[usize::from(which) % SNAPSHOTS.len()].clone();
    let (sealed, checksum) = snapshot.split_last_chunk_mut().unwrap();
    for (part, edit) in edits {
        // An edit reaches 64 KiB, so `part` chooses where in a longer snapshot those begin.
        let start = (usize::from(part) << 16) % sealed.len().next_multiple_of(1 << 16);
        edit.apply(&mut sealed[start..]);
    }
    *checksum = XxHash64::oneshot(0, sealed).to_le_bytes();

    if Snapshot::open(&snapshot).is_ok_and(|it| it.state.width * it.state.height <= MOST_PIXELS)
        && let Ok(mut detector) = Detector::restore_with_threads(&snapshot, 1)
    {
        let (layout, frames) = (detector.layout(), usize::from(frames % 16));
        if layout == CLIP[0].layout() {
            exercise(&mut detector, &CLIP[SAVED_AT..][..frames]);
        } else {
            let scene = Scene::new(Size::new(layout.width, layout.height), 5)
                .with(Actor::bag(16, 14).at(26, 58));
            let render = |frame| {
                scene
                    .render(18.0 + frame as f64 / 4.0)
                    .encode(layout.format, layout.format.usual_range())
            };
            exercise(&mut detector, &(0..frames / 4).map(render).collect::<Vec<_>>());
        }
        for again in [detector.snapshot(), detector.small_snapshot()] {
            Detector::restore(&again.unwrap()).unwrap();
        }
    }
});
