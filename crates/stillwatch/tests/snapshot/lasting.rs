//! Going on from what a snapshot means, when its cache is missing or of no use.

use crate::records::*;
use crate::sequel::{assert_goes_on, of_kind};
use crate::story::*;
use crate::{tiny_snapshot, version_1};
use stillwatch::{Config, Detector, EventKind};
use stillwatch_snapshot::{Setting, Snapshot};

#[test]
fn every_preset_goes_on_under_another_revision_and_from_the_small_form() {
    for preset in version_1::PRESETS {
        let detector = until_saved(Config::preset(preset).unwrap());
        let expected =
            play(&mut Detector::restore(&detector.snapshot().unwrap()).unwrap(), SAVED_AT..END);
        let other = of_another_revision(&detector.snapshot().unwrap());
        for (form, bytes) in [("whole", other), ("small", detector.small_snapshot().unwrap())] {
            let case = format!("{preset}, {form}");
            let events = assert_goes_on(Detector::restore(&bytes).unwrap(), &case);
            assert_eq!(events.len(), expected.len(), "{case}: {events:#?}");
        }
    }
}

/// The first build of version 2 wrote these, with tracking and depth. Never write them again.
#[test]
fn stored_snapshots_of_version_2_go_on() {
    for name in ["version-2/whole", "version-2/small"] {
        let detector = Detector::restore(&stored(name)).unwrap();
        assert!(detector.tracks().map(|track| track.id).eq([3]), "{name}");
        let events = assert_goes_on(detector, name);
        assert_eq!(of_kind(&events, EventKind::Abandoned)[0].track, Some(2), "{name}");
    }
}

#[test]
fn what_a_snapshot_means_survives_being_rebuilt() {
    let mut config = Config::default();
    (config.tracking, config.depth) = (true, true);
    let whole = until_saved(config).snapshot().unwrap();
    let again = Detector::restore(&of_another_revision(&whole)).unwrap().snapshot().unwrap();
    let [mut before, after] = [&whole, &again].map(|bytes| Snapshot::open(bytes).unwrap().state);
    assert_eq!((before.objects.len(), before.motion.len(), before.tracks.len()), (2, 1, 1));
    // A tracker reports its boxes with a margin.
    before.tracks[0].bounds = after.tracks[0].bounds;
    assert_eq!(before, after);
}

#[test]
fn only_the_preset_and_the_users_changes_are_stored() {
    for &preset in Config::PRESETS {
        let mut config = Config::preset(preset).unwrap();
        config.alarm_after = 77.0;
        let detector = Detector::new(layout(stillwatch::PixelFormat::Gray8), config).unwrap();
        let state = Snapshot::open(&detector.snapshot().unwrap()).unwrap().state;
        assert_eq!(state.preset, preset);
        assert_eq!(state.settings, [Setting { key: "alarm_after".into(), value: "77".into() }]);
    }
}

/// A preset that changes between releases has the same effect as these settings.
#[test]
fn a_preset_may_change_its_modes_its_models_and_its_resolution() {
    let [fine, reduced] = ["default", "embedded"]
        .map(|name| until_saved(Config::preset(name).unwrap()).snapshot().unwrap());
    for (bytes, key, value) in [
        (&fine, "modes", "2"),
        (&fine, "modes", "5"),
        (&fine, "per_channel", "true"),
        (&fine, "static_model", "complementary"),
        (&fine, "reduction", "2"),
        (&reduced, "reduction", "1"),
    ] {
        let change = Setting { key: key.into(), value: value.into() };
        let detector =
            Detector::restore(&with_state(bytes, |state| state.settings.push(change))).unwrap();
        assert_eq!(detector.config().get(key).unwrap(), value);
        assert_goes_on(detector, &format!("{key} = {value}"));
    }
}

#[test]
fn a_cache_that_does_not_fit_is_rebuilt() {
    let shorter = with_records(&until_saved(Config::default()).snapshot().unwrap(), |records| {
        records.remove(records.iter().rposition(|(kind, _)| *kind == CACHE).unwrap());
    });
    assert_goes_on(Detector::restore(&shorter).unwrap(), "a shorter cache");
}

#[test]
fn records_and_fields_of_a_later_release_are_skipped() {
    let later = with_records(&tiny_snapshot(), |records| {
        records[0].1.extend(b"\xfa\x07\x02hi");
        records.insert(1, (200, vec![1, 2, 3]));
    });
    assert!(Detector::restore(&later).unwrap().snapshot().unwrap() == tiny_snapshot());
}

#[test]
fn paused_learning_a_dismissal_and_owed_clearances_are_part_of_the_meaning() {
    let mut detector = until_saved(Config::default());
    let waiting = detector.objects().find(|object| !object.abandoned).unwrap();
    detector.dismiss(waiting.id).unwrap();
    detector.set_frozen(true);
    let mut restored = Detector::restore(&detector.small_snapshot().unwrap()).unwrap();
    assert!(restored.is_frozen());
    assert_eq!(of_kind(&play(&mut restored, SAVED_AT..END), EventKind::Abandoned), []);

    detector.restart(layout(stillwatch::PixelFormat::Nv12)).unwrap();
    let mut restored = Detector::restore(&detector.small_snapshot().unwrap()).unwrap();
    let [expected, events] =
        [&mut detector, &mut restored].map(|it| play(it, SAVED_AT..SAVED_AT + 1));
    assert!(events == expected && of_kind(&events, EventKind::Cleared).len() == 1, "{events:?}");
}

#[test]
fn fluctuating_scenery_stays_out_of_the_mask() {
    let scene = stillwatch_scene::Scene::new(SIZE, 5);
    let foreground = |detector: &mut Detector, frames: std::ops::Range<u64>| -> usize {
        let count = |frame: u64| {
            let picture = scene.render(frame as f64 / RATE).map(|x, y, [luma, cb, cr]| {
                let ripple = stillwatch_scene::hash([x as u64 / 4, y as u64 / 4, frame]) % 81;
                [if y < 40 { luma } else { luma.saturating_add_signed(ripple as i8 - 40) }, cb, cr]
            });
            detector.apply(&picture.i420().frame()).unwrap().count()
        };
        frames.map(count).sum()
    };
    let mut original =
        Detector::new(layout(stillwatch::PixelFormat::I420), Config::default()).unwrap();
    foreground(&mut original, 0..200);
    let forms =
        [of_another_revision(&original.snapshot().unwrap()), original.small_snapshot().unwrap()];
    let usual = foreground(&mut original, 200..210);
    for bytes in forms {
        let forgetful = with_state(&bytes, |state| {
            state.background.as_mut().unwrap().fluctuation = Default::default()
        });
        let [kept, lost] =
            [bytes, forgetful].map(|it| foreground(&mut Detector::restore(&it).unwrap(), 200..210));
        assert!(kept <= usual + SIZE.area() / 20 && kept < lost, "{usual}, {kept}, {lost}");
    }
}
