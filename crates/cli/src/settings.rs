//! From presets, config files and flags to a `Config`, and back to text.

use crate::{console, text};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use stillwatch::{Config, Line, Setting, Zone};
use stillwatch_config_file::parse as from_toml;

/// The detector's settings. Each flag overrides those above it.
#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
#[group(skip)]
pub struct Args {
    #[arg(long, value_name = "NAME", help = format!("The settings to start from: {}", Config::PRESETS.join(", ")))]
    preset: Option<String>,
    /// A TOML file of settings, such as `stillwatch settings` prints
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// Change one setting; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// How long an object rests before it is reported as abandoned
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    alarm_after: Option<String>,
    /// Threads for the analysis; decoding has its own
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    threads: Option<String>,
}

impl Args {
    /// The file that is read, if any.
    pub fn file(&self) -> Option<&Path> {
        self.config.as_deref()
    }

    /// Whether any flag was given that can change what is found.
    pub fn shape_the_analysis(&self) -> bool {
        let Self { preset, config, set, alarm_after, threads: _ } = self;
        preset.is_some() || config.is_some() || !set.is_empty() || alarm_after.is_some()
    }

    /// Whether `key` is set by name, and not just by a preset or by default.
    pub fn names(&self, key: &str) -> bool {
        let table = |path| text::read(path, 1).ok()?.parse::<toml_edit::DocumentMut>().ok();
        self.set.iter().any(|pair| pair.split('=').next().map(str::trim) == Some(key))
            || self.file().and_then(table).is_some_and(|table| table.contains_key(key))
    }

    pub fn config(&self) -> Result<Config> {
        self.config_over(Config::default())
    }

    /// The settings, starting from `base` unless a preset or a file is named.
    pub fn config_over(&self, base: Config) -> Result<Config> {
        let preset = self.preset.as_deref().map(Config::preset).transpose()?;
        let mut config = match self.file() {
            Some(path) => from_toml(&text::read(path, 1)?, preset)
                .with_context(|| format!("in {}", path.display()))?,
            None => preset.unwrap_or(base),
        };
        for pair in &self.set {
            let (key, value) = pair
                .split_once('=')
                .with_context(|| format!("--set takes KEY=VALUE, not `{pair}`"))?;
            config.set(key, value)?;
        }
        for (key, value) in [("alarm_after", &self.alarm_after), ("threads", &self.threads)] {
            value.as_ref().map(|value| config.set(key, value)).transpose()?;
        }
        config.validate()?;
        Ok(config)
    }
}

/// `text` as a TOML value, quoted unless it is a number or a truth value.
fn literal(text: &str) -> String {
    let is_bare = text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
    if is_bare { text.to_owned() } else { quoted(text) }
}

/// JSON's escapes are TOML's too, and keep the text on one line, as a key needs.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

const PREAMBLE: &str = "\
# Times are in seconds. Most users need only the first group, and the zones and lines at the end.
# A setting can change on a running detector, and with --resume, unless it is marked as fixed.
";

fn heading(text: &str) -> String {
    format!("\n# ==== {text} ====\n")
}

/// A setting's explanation, and then its value under `key`.
fn entry(setting: &Setting, key: &str, value: &str) -> String {
    let fixed = if setting.live { "" } else { " (Fixed.)" };
    format!("\n# {}{fixed}\n{key} = {}\n", setting.doc, literal(value))
}

/// The entries of one zone or line of `config`.
fn shape(config: &Config, noun: &str, name: &str, settings: &[Setting]) -> Result<String> {
    let entries = settings.iter().map(|setting| {
        let value = config.get(&format!("{noun}.{name}.{}", setting.key))?;
        Ok(entry(setting, &format!("{noun}.{}.{}", quoted(name), setting.key), &value))
    });
    entries.collect()
}

fn commented_out(text: String) -> String {
    let comment = |line: &str| if line.is_empty() || line.starts_with('#') { "" } else { "# " };
    text.lines().map(|line| format!("{}{line}\n", comment(line))).collect()
}

/// A config file that gives `config` again, with each setting explained.
fn to_toml(config: &Config) -> Result<String> {
    let mut text = PREAMBLE.to_owned();
    for group in Config::SETTINGS.chunk_by(|a, b| a.group == b.group) {
        text += &heading(group[0].group);
        for setting in group {
            text += &entry(setting, setting.key, &config.get(setting.key)?);
        }
    }
    let mut example = Config::default();
    example.zones.push(Zone::new("door", [(10.0, 10.0), (300.0, 10.0), (300.0, 200.0)]));
    example.lines.push(Line::new("gate", [(150.0, 0.0), (150.0, 240.0)]));

    text += &heading("Zones");
    for zone in &config.zones {
        text += &shape(config, "zone", &zone.name, Zone::SETTINGS)?;
    }
    if config.zones.is_empty() {
        text += &commented_out(shape(&example, "zone", "door", Zone::SETTINGS)?);
    }
    text += &heading("Lines");
    for line in &config.lines {
        text += &shape(config, "line", &line.name, Line::SETTINGS)?;
    }
    if config.lines.is_empty() {
        text += &commented_out(shape(&example, "line", "gate", Line::SETTINGS)?);
    }
    Ok(text)
}

/// `stillwatch settings`
pub fn print(args: &Args) -> Result<()> {
    console::print(to_toml(&args.config()?)?.trim_end())
}

/// `stillwatch presets`
pub fn print_presets() -> Result<()> {
    let presets = Config::PRESETS.iter().map(|name| Config::preset(name));
    let presets = presets.collect::<Result<Vec<_>, _>>()?;
    let mut rows = vec![[""].iter().chain(Config::PRESETS).map(|&name| name.into()).collect()];
    let mut group = "";
    for setting in Config::SETTINGS {
        let values = presets.iter().map(|preset| preset.get(setting.key));
        let mut values = values.collect::<Result<Vec<_>, _>>()?;
        if values.iter().any(|value| *value != values[0]) {
            if std::mem::replace(&mut group, setting.group) != group {
                rows.push(vec![format!("# {group}")]);
            }
            values.insert(0, setting.key.into());
            rows.push(values);
        }
    }
    console::print(console::table(&rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_settings_read_back_the_same() {
        for name in Config::PRESETS {
            let mut config = Config::preset(name).unwrap();
            for zone in ["gate 2.1", "7", "\"back\" door\\", "it's\n\"new\""] {
                config.set(&format!("zone.{zone}.polygon"), "0,0 9.5,0 9,9").unwrap();
                config.set(&format!("line.{zone}.points"), "0,0 9,9").unwrap();
                config.set(&format!("line.{zone}.labels"), "person,teddy bear").unwrap();
            }
            assert_eq!(from_toml(&to_toml(&config).unwrap(), None).unwrap(), config);
        }
    }

    #[test]
    fn tables_and_arrays_become_keys_in_their_order() {
        let text = "preset = 'sgmm'\nmodes = 4.0\n[zone.gate]\npolygon = [[0, 0], [9.5, 0], [9, 9]]\n\
                    alarm_after = 5\n[zone.door]\npolygon = '1,1 2,1 2,2'";
        let mut expected = Config::preset("sgmm").unwrap();
        expected.modes = 4;
        expected.set("zone.gate.polygon", "0,0 9.5,0 9,9").unwrap();
        expected.set("zone.gate.alarm_after", "5").unwrap();
        expected.set("zone.door.polygon", "1,1 2,1 2,2").unwrap();
        assert_eq!(from_toml(text, None).unwrap(), expected);
    }
}
