//! Snapshots that release 0.1.0 wrote. Never write them again.

use crate::records::{resealed, stored};
use crate::sequel::{assert_goes_on, background_error, of_kind};
use crate::story::*;
use stillwatch::ndarray::Array2;
use stillwatch::{Config, Detector, EventKind, PixelFormat};
use stillwatch_snapshot::Snapshot;

pub const PRESETS: [&str; 7] =
    ["default", "embedded", "sgmm", "sgmm-sod", "dual", "cube", "classic"];

pub fn fixture(name: &str) -> Vec<u8> {
    stored(&format!("version-1/{name}"))
}

fn restored(name: &str) -> Detector {
    Detector::restore(&fixture(name)).unwrap()
}

#[test]
fn every_preset_opens_as_todays_with_the_users_settings_and_goes_on() {
    for preset in PRESETS {
        let (detector, mut config) = (restored(preset), Config::preset(preset).unwrap());
        SETTINGS.iter().for_each(|(key, value)| config.set(key, value).unwrap());
        assert!(detector.config().entries().eq(config.entries()), "{preset}");
        assert_goes_on(detector, preset);
    }
}

#[test]
fn only_what_the_user_changed_is_kept_so_the_rest_follows_todays_preset() {
    for preset in PRESETS {
        let state = Snapshot::open(&fixture(preset)).unwrap().state;
        let changes = state.settings.iter().map(|it| (&*it.key, &*it.value));
        // Zones were saved with their unset limits.
        assert!(changes.filter(|&(_, value)| value != "0").eq(SETTINGS), "{preset}");
        assert_eq!(state.preset, preset);
    }
}

#[test]
fn a_setting_that_the_snapshot_lacks_takes_its_default() {
    let lacking = resealed(fixture("tiny"), |bytes| {
        let key = bytes.windows(11).position(|text| text == b"alarm_after").unwrap();
        bytes.drain(key - 4..key + "alarm_after".len() + 4 + "5".len());
        bytes[25] -= 1;
    });
    assert_eq!(*Detector::restore(&lacking).unwrap().config(), Config::default());
}

#[test]
fn a_grey_stream_goes_on() {
    assert_eq!(restored("grey").layout(), layout(PixelFormat::Gray8));
    assert_goes_on(restored("grey"), "grey");
}

#[test]
fn a_track_keeps_its_id_and_a_bag_its_owner() {
    let mut detector = restored("tracking");
    for frames in [SAVED_AT..SAVED_AT, SAVED_AT..SAVED_AT + 15] {
        play(&mut detector, frames);
        let tracks = detector.tracks().map(|track| (track.id, track.since.as_millis()));
        assert_eq!(tracks.collect::<Vec<_>>(), [(3, 16_600)]);
    }
    let events = assert_goes_on(restored("tracking"), "tracking");
    assert_eq!(of_kind(&events, EventKind::Abandoned)[0].track, Some(2));
}

#[test]
fn the_background_of_depths_is_remembered() {
    assert_goes_on(restored("depth"), "depth");

    // Only a remembered depth can show this, in a first frame whose colours are the scene's.
    let (mut detector, picture) = (restored("depth"), scene().render(18.0).i420());
    let distance = |(y, x)| if x > 80 && y < 40 { 1500 } else { 5000 - 20 * y as u16 };
    let depth = Array2::from_shape_fn((SIZE.height, SIZE.width), distance);
    let mask = detector.apply(&picture.frame().with_depth(depth.view()).unwrap()).unwrap();
    assert!(mask.get(100, 24) && !mask.get(66, 24));
}

#[test]
fn the_do_not_learn_mask_still_protects_its_background() {
    let mut detector = restored("sgmm");
    let white = scene().render(18.0).map(|_, _, _| [250, 128, 128]).i420();
    for _ in 0..20 {
        detector.apply_with_rate(&white.frame(), 0.5).unwrap();
    }
    assert!(background_error(&detector, PROTECTED) <= 4);
    assert!(background_error(&detector, WAITING_BAG) > 50);
}

#[test]
fn a_dismissed_object_raises_no_alarm_and_learning_stays_paused() {
    let mut detector = restored("dismissed");
    assert!(detector.is_frozen());
    let events = play(&mut detector, SAVED_AT..END);
    assert_eq!(of_kind(&events, EventKind::Abandoned), []);
    assert_eq!(of_kind(&events, EventKind::Cleared)[0].id, 1);
}

#[test]
fn a_restart_still_reports_what_it_owes_and_ids_go_on() {
    let mut detector = restored("restarted");
    assert_eq!(detector.layout(), layout(PixelFormat::Nv12));
    let first = play(&mut detector, SAVED_AT..SAVED_AT + 1);
    let first: Vec<_> = first.iter().map(|event| (event.kind, event.id, event.zone)).collect();
    assert_eq!(first[..2], [(EventKind::SceneChange, 0, None), (EventKind::Cleared, 1, Some(0))]);
    // The first bag is part of the new background.
    let removals = of_kind(&play(&mut detector, SAVED_AT + 1..END), EventKind::Removed);
    assert!(matches!(removals[..], [removal] if removal.id > 2), "{removals:?}");
}
