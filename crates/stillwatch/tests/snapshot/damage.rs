//! Snapshots of either version that have been cut, altered, or altered and sealed again.

use crate::records::*;
use crate::version_1::fixture;
use crate::{detector, outputs, presets, tiny_scene, tiny_snapshot};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stillwatch::{Detector, Error, SNAPSHOT_VERSION, Size, SnapshotError};
use stillwatch_scene::{Encoded, Scene};
use stillwatch_snapshot::Snapshot;

fn refusal(snapshot: &[u8]) -> SnapshotError {
    match Detector::restore(snapshot).map(drop) {
        Err(Error::Snapshot(reason)) => reason,
        other => panic!("expected a refused snapshot, not {other:?}"),
    }
}

#[test]
fn each_kind_of_damage_is_refused_with_its_reason() {
    assert_eq!(refusal(b"{\"event\":\"abandoned\"}"), SnapshotError::NotASnapshot);
    for (good, top_of_a_length) in [(fixture("tiny"), 15), (tiny_snapshot(), 16)] {
        let (len, with) = (good.len(), |at: usize, value: u8| {
            let mut snapshot = good.clone();
            snapshot[at] = value;
            snapshot
        });
        assert_eq!(refusal(&with(8, 3)), SnapshotError::Version(SNAPSHOT_VERSION + 1));
        assert_eq!(
            refusal(&good[..len - 1]),
            SnapshotError::Truncated { expected: len, given: len - 1 }
        );
        let longer = [&good[..], b"\n"].concat();
        assert_eq!(refusal(&longer), SnapshotError::Overlong { expected: len, given: len + 1 });
        std::assert_matches!(refusal(&with(top_of_a_length, 0x80)), SnapshotError::TooLarge(_));
        assert_eq!(refusal(&with(40, !good[40])), SnapshotError::Checksum);

        let key = good.windows(11).position(|text| text == b"alarm_after").unwrap();
        let newer_key = resealed(with(key, b'x'), |_| ());
        assert!(refusal(&newer_key).to_string().contains("no setting `xlarm_after`"));
    }
}

#[test]
fn impossible_content_is_refused_with_its_reason() {
    let (old, new) = (fixture("tiny"), tiny_snapshot());
    let huge = [8192_u32, 4608].map(u32::to_le_bytes).concat();
    for (snapshot, reason) in [
        (resealed(old.clone(), |bytes| _ = bytes.pop()), "the state ends early"),
        (resealed(old.clone(), |bytes| bytes.push(0)), "the state is too long"),
        (resealed(old, |bytes| bytes[17..25].copy_from_slice(&huge)), "the state ends early"),
        (with_state(&new, |state| state.width = 1 << 20), "impossible frame size"),
        (with_state(&new, |state| state.format = 99), "unknown pixel format"),
        (with_state(&new, |state| state.ignored.runs = vec![0, 1 << 20]), "impossible region"),
        (
            with_records(&new, |records| records.insert(1, (COLOUR_ROW, vec![]))),
            "a mixture has the wrong number of rows",
        ),
    ] {
        assert_eq!(refusal(&snapshot), SnapshotError::State(reason));
    }
}

#[test]
fn every_truncation_is_refused_as_one() {
    for good in [fixture("tiny"), tiny_snapshot()] {
        for len in 0..good.len() {
            assert!(
                matches!(refusal(&good[..len]), SnapshotError::Truncated { .. }),
                "{len} bytes"
            );
        }
    }
}

/// A harmless snapshot gives a detector that takes `clip`, and can be restored after that.
fn assert_refused_or_harmless(damaged: &[u8], clip: &[Encoded], case: &str) {
    // Another size may be a large one, which is slow to make.
    let size =
        |state: stillwatch_snapshot::State| Size::new(state.width as usize, state.height as usize);
    if Snapshot::open(damaged).is_ok_and(|it| size(it.state) != clip[0].layout().size()) {
        return;
    }
    match Detector::restore_with_threads(damaged, 1) {
        Err(error) => assert!(matches!(error, Error::Snapshot(_)), "{case}: {error}"),
        Ok(mut detector) if detector.layout() == clip[0].layout() => {
            clip.iter().for_each(|picture| drop(outputs(&mut detector, picture)));
            for again in [detector.snapshot(), detector.small_snapshot()] {
                let again = Detector::restore(&again.unwrap());
                assert!(again.is_ok(), "{case}: {:?}", again.err());
            }
        }
        Ok(_) => {}
    }
}

#[test]
fn resealed_damage_is_refused_or_harmless() {
    let (scene, whole) = (tiny_scene(), tiny_snapshot());
    let clip: Vec<_> = (60..66).map(|frame| scene.render(f64::from(frame) / 10.0).i420()).collect();
    let small = Detector::restore(&whole).unwrap().small_snapshot().unwrap();
    for good in [fixture("tiny"), of_another_revision(&whole), whole, small] {
        let config = ProptestConfig {
            cases: 300,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let edits = prop::collection::vec((SIGNATURE_BYTES..good.len() - 8, any::<u8>()), 1..6);
        proptest!(config, |(edits in edits)| {
            let edit = |bytes: &mut Vec<u8>| edits.iter().for_each(|&(at, value)| bytes[at] = value);
            assert_refused_or_harmless(&resealed(good.clone(), edit), &clip, "random edits");
        });
    }
}

#[test]
fn damage_past_the_ends_of_rows_is_refused_or_harmless() {
    let scene = Scene::new(Size::new(18, 16), 2);
    let clip: Vec<_> = (0..8).map(|frame| scene.render(f64::from(frame)).i420()).collect();
    for preset in presets() {
        let mut original = detector(preset, clip[0].layout());
        clip[..4].iter().for_each(|picture| drop(outputs(&mut original, picture)));
        let good = original.snapshot().unwrap();
        // The step is odd, so that each byte of a word has its turn.
        for at in (SIGNATURE_BYTES..good.len() - 8).step_by(37) {
            let damaged = resealed(good.clone(), |bytes| bytes[at] ^= 0x40);
            assert_refused_or_harmless(&damaged, &clip[4..], &format!("{preset}, byte {at}"));
        }
    }
}
