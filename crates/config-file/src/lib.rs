//! TOML config files, as the command and the GStreamer element read them.
//!
//! ```
//! let config = stillwatch_config_file::parse("alarm_after = 60", None)?;
//! assert_eq!(config.alarm_after, 60.0);
//! # Ok::<(), stillwatch_config_file::Error>(())
//! ```

use stillwatch::{Config, ConfigError};
use toml::{Table, Value};

/// Why a file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is not TOML.
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    /// A setting is unknown or out of range.
    #[error(transparent)]
    Setting(#[from] ConfigError),
    /// The key holds `[[tables]]`, which have no names.
    #[error(
        "`{0}` is a list of tables; write each zone as [zone.NAME], and each line as [line.NAME]"
    )]
    ListOfTables(String),
}

/// The config in a file. `preset`, if there is one, stands in for the file's own.
pub fn parse(text: &str, preset: Option<Config>) -> Result<Config, Error> {
    let mut table: Table = text.parse()?;
    let named = table.remove("preset").map(|name| Config::preset(&plain(&name))).transpose()?;
    let mut config = preset.or(named).unwrap_or_default();
    table.iter().try_for_each(|(key, value)| assign(&mut config, key, value))?;
    Ok(config)
}

fn assign(config: &mut Config, key: &str, value: &Value) -> Result<(), Error> {
    match value {
        Value::Table(table) => table
            .iter()
            .try_for_each(|(inner, value)| assign(config, &format!("{key}.{inner}"), value)),
        Value::Array(items) if items.iter().any(Value::is_table) => {
            Err(Error::ListOfTables(key.to_owned()))
        }
        value => Ok(config.set(key, &plain(value))?),
    }
}

/// A value as `Config::set` takes it: `[[1, 2], [3, 4]]` is `1,2 3,4`.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_array) { " " } else { "," };
            items.iter().map(plain).collect::<Vec<_>>().join(separator)
        }
        other => other.to_string(),
    }
}
