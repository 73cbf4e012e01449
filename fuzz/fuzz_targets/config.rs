//! Any settings are refused, or survive being written as text and give a detector that never panics.
#![no_main]

use arbitrary::Arbitrary;
use stillwatch::{Config, Detector};
use stillwatch_fuzz::{CLIP, exercise};

#[derive(Arbitrary, Debug)]
enum Change<'a> {
    Text(&'a str, &'a str),
    Word(u8, &'a str),
    Whole(u8, u8),
    Number(u8, f32),
    Zone(&'a str, Vec<[f32; 2]>),
}

impl Change<'_> {
    fn entry(&self, config: &Config) -> (String, String) {
        let key = |index: &u8| {
            let mut entries: Vec<_> = config.entries().collect();
            entries.swap_remove(usize::from(*index) % entries.len()).0
        };
        match self {
            Self::Text(key, value) => (key.to_string(), value.to_string()),
            Self::Word(index, value) => (key(index), value.to_string()),
            Self::Whole(index, value) => (key(index), value.to_string()),
            Self::Number(index, value) => (key(index), value.to_string()),
            Self::Zone(name, corners) => (format!("zone.{name}.polygon"), format!("{corners:?}")),
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<Change>, Vec<Change>)| {
    let (preset, before, during) = input;
    let preset = Config::PRESETS[usize::from(preset) % Config::PRESETS.len()];
    let mut config = Config::preset(preset).unwrap();
    for change in before {
        let ((key, value), old) = (change.entry(&config), config.clone());
        assert!(config.set(&key, &value).is_ok() || config == old);
    }
    config.threads = 1;
    let Ok(mut detector) = Detector::new(CLIP[0].layout(), config) else { return };
    exercise(&mut detector, &CLIP[4..24]);
    for change in during {
        let (key, value) = change.entry(detector.config());
        let _ = detector.set(&key, &value);
    }
    let mut restored = Detector::restore(&detector.snapshot().unwrap()).unwrap();
    assert_eq!(restored.config(), detector.config());
    exercise(&mut restored, &CLIP[24..36]);
});
