//! Settings that earlier releases had. Config files, snapshots and programs may still name them.

/// Each row is an old `key` or `key=value`, and what takes its place: a `key` that gets the same
/// value, a `key=value`, or nothing. The first row that fits decides, and names a setting of today.
const RETIRED: &[(&str, &str)] = &[];

/// The setting of today that stands for this one, unless it has been dropped.
pub fn successor<'a>(key: &'a str, value: &'a str) -> Option<(&'a str, &'a str)> {
    look_up(RETIRED, key, value)
}

fn look_up<'a>(
    table: &[(&str, &'a str)],
    key: &'a str,
    value: &'a str,
) -> Option<(&'a str, &'a str)> {
    let fits = |old: &str| old.split_once('=').unwrap_or((old, value)) == (key, value);
    match table.iter().find(|(old, _)| fits(old)) {
        None => Some((key, value)),
        Some((_, "")) => None,
        Some((_, new)) => Some(new.split_once('=').unwrap_or((new, value))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    #[test]
    fn a_retired_setting_is_renamed_mapped_or_dropped() {
        let table =
            [("wait", "delay"), ("model=old", "model=new"), ("fast=true", "speed=9"), ("fast", "")];
        assert_eq!(look_up(&table, "wait", "3"), Some(("delay", "3")));
        assert_eq!(look_up(&table, "model", "old"), Some(("model", "new")));
        assert_eq!(look_up(&table, "model", "other"), Some(("model", "other")));
        assert_eq!(look_up(&table, "fast", "true"), Some(("speed", "9")));
        assert_eq!(look_up(&table, "fast", "false"), None);
    }

    #[test]
    fn every_successor_exists_and_no_setting_of_today_is_shadowed() {
        let is_setting = |key: &str| Config::SETTINGS.iter().any(|setting| setting.key == key);
        for (old, new) in RETIRED {
            assert!(!is_setting(old), "{old}");
            assert!(new.is_empty() || new.split('=').next().is_some_and(is_setting), "{new}");
        }
    }
}
