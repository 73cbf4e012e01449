//! Settings as text.

use crate::harness::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stillwatch::{Config, ConfigError, Detector, MAX_ZONES, Point, Size, Zone};
use stillwatch_scene::{Actor, Scene};

fn refusal(key: &str, value: &str) -> String {
    let mut config = Config::default();
    let message = config.set(key, value).unwrap_err().to_string();
    assert_eq!(config, Config::default(), "a refusal changes nothing");
    message
}

#[test]
fn every_preset_is_valid_and_survives_a_trip_through_text() {
    for preset in Config::PRESETS {
        let mut config = Config::preset(preset).unwrap();
        config.set("zone.a.b c.polygon", "[[0, 0], [10.5, 0], [10, 8]]").unwrap();
        config.set("zone.a.b c.min_area", "40").unwrap();
        config.validate().unwrap();
        let mut copy = Config::default();
        config.entries().for_each(|(key, value)| copy.set(&key, &value).unwrap());
        assert_eq!(copy, config);
    }
}

#[test]
fn refusals_name_the_key_and_the_cause() {
    assert_eq!(
        refusal("alarm-after", "5"),
        "there is no setting `alarm-after`; the nearest is `alarm_after`"
    );
    assert!(
        refusal("sensitivty", "1").ends_with("`sensitivity`")
            && refusal("zone.door.poligon", "1").ends_with("`zone.door.polygon`")
    );
    assert_eq!(
        refusal("sensitivity", "1.5"),
        "`sensitivity` must be a number from 0 to 1, not `1.5`"
    );
    assert_eq!(refusal("modes", "2.5"), "`modes` must be a whole number from 2 to 5, not `2.5`");
    assert!(
        refusal("threshold", "NaN").contains("`threshold`")
            && refusal("stabilise", "maybe").contains("true or false")
    );
    assert!(
        refusal("static_model", "both").contains("`dual`")
            && refusal("zone.door.polygon", "0,0 5,5").contains("corners")
    );
    assert!(Config::preset("fast").unwrap_err().to_string().contains("sgmm-sod"));
}

#[test]
fn values_may_be_typed_loosely() {
    let mut config = Config::default();
    for (key, value) in
        [("alarm_after", " 5 "), ("modes", "4.0"), ("stabilise", "False"), ("static_model", "DUAL")]
    {
        config.set(key, value).unwrap();
    }
    assert_eq!((config.alarm_after, config.modes, config.stabilise), (5.0, 4, false));
}

#[test]
fn fields_that_are_assigned_directly_are_checked_too() {
    let refused = |change: fn(&mut Config)| {
        let mut config = Config::default();
        change(&mut config);
        Detector::new(LAYOUT, config).unwrap_err().to_string()
    };
    assert!(refused(|config| config.frame_rate = f32::NAN).contains("frame_rate"));
    assert!(refused(|config| config.min_sigma = 40.0).contains("max_sigma"));
    assert!(refused(|config| (config.min_area, config.max_area) = (9, 8)).contains("max_area"));
    assert!(
        refused(|config| config.zones.push(Zone::new("door", []))).contains("zone.door.polygon")
    );
    assert!(
        refused(|config| config.zones = vec![Zone::new("a", [(0.0, 0.0); 3]); 2])
            .contains("two zones")
    );
}

#[test]
fn zones_are_limited_in_number_and_corners() {
    let mut config = Config::default();
    (0..MAX_ZONES)
        .for_each(|index| config.set(&format!("zone.{index}.polygon"), "0,0 1,0 1,1").unwrap());
    assert_eq!(config.set("zone.more.polygon", "0,0 1,0 1,1"), Err(ConfigError::TooManyZones));
    assert!(
        config.set("zone.0.polygon", &"1,2 ".repeat(256)).is_ok()
            && config.set("zone.0.polygon", &"1,2 ".repeat(257)).is_err()
    );
}

#[test]
fn a_concave_zone_leaves_out_its_notch() {
    let zone = Zone::new(
        "u",
        [
            (0.0, 0.0),
            (3.0, 0.0),
            (3.0, 7.0),
            (6.0, 7.0),
            (6.0, 0.0),
            (9.0, 0.0),
            (9.0, 9.0),
            (0.0, 9.0),
        ],
    );
    let inside = [(1.0, 1.0), (4.0, 1.0), (4.0, 8.0), (7.0, 7.0), (10.0, 7.0)]
        .map(|(x, y)| zone.contains(Point { x, y }));
    assert_eq!(inside, [true, false, true, true, false]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_settings_that_are_accepted_can_run(
        preset in prop::sample::select(Config::PRESETS),
        changes in prop::collection::vec((
            prop::sample::select(Config::SETTINGS),
            prop::sample::select(&["0", "0.001", "0.01", "0.2", "0.5", "1", "2", "5", "31", "45", "1e6", "100000000", "true", "dual"][..]),
        ), 0..60),
        (width, height) in (1..90_usize, 1..70_usize),
    ) {
        let mut config = Config::preset(preset).unwrap();
        changes.iter().filter(|(setting, _)| setting.key != "threads").for_each(|(setting, value)| _ = config.set(setting.key, value));
        let scene = Scene::new(Size::new(width, height), 1).with(Actor::block(12, 12).at(5, 5).during(3.0..9.0));
        let valid = config.validate().is_ok();
        let detector = Detector::new(scene.render(0.0).i420().layout(), config);
        prop_assert_eq!(detector.is_ok(), valid);
        for mut detector in detector.into_iter() {
            for frame in 0..40 {
                let image = scene.render(f64::from(frame) * 0.3).gain(if frame < 35 { 1.0 } else { 0.3 });
                let mask = detector.apply(&image.i420().frame()).unwrap();
                prop_assert_eq!(mask.to_array().iter().filter(|&&value| value != 0).count(), mask.count());
            }
        }
    }
}
