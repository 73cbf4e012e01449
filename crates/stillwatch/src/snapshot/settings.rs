//! A config as a preset and the user's changes, so that all else follows the preset of the day.

use crate::{Config, ConfigError};
use alloc::vec::Vec;
use stillwatch_snapshot::Setting;

/// The preset that the fewest settings differ from, and those settings.
pub fn split(config: &Config) -> (&'static str, Vec<Setting>) {
    let changes = |&name: &&'static str| {
        let preset = Config::preset(name).ok()?;
        let changed = config.entries().filter(|(key, value)| preset.get(key).as_ref() != Ok(value));
        Some((name, changed.map(|(key, value)| Setting { key, value }).collect::<Vec<_>>()))
    };
    Config::PRESETS
        .iter()
        .filter_map(changes)
        .min_by_key(|(_, changes)| changes.len())
        .unwrap_or_default()
}

pub fn join(preset: &str, changes: &[Setting]) -> Result<Config, ConfigError> {
    let mut config = Config::preset(preset)?;
    changes.iter().try_for_each(|Setting { key, value }| config.set(key, value))?;
    config.validate().map(|()| config)
}
