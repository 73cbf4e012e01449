//! Settings from keyword arguments.

use crate::arrays::format_named;
use crate::errors::OrRaise;
use crate::records;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use stillwatch::{Config, Detector, Layout};

/// `config` with each of `settings` set from the text of its value.
pub fn changed(mut config: Config, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Config> {
    for (key, value) in settings.into_iter().flatten() {
        config.set(key.str()?.to_str()?, value.str()?.to_str()?).or_raise()?;
    }
    config.validate().or_raise()?;
    Ok(config)
}

/// The names of the presets.
#[pyfunction]
pub fn presets() -> Vec<&'static str> {
    Config::PRESETS.to_vec()
}

/// Every setting but those of zones, with its default and what it does.
#[pyfunction]
pub fn settings(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let defaults = Config::default();
    let describe = |setting: &stillwatch::Setting| {
        let default = defaults.get(setting.key).or_raise()?;
        records::make(py, "Setting", (setting.key, default, setting.live, setting.doc))
    };
    Config::SETTINGS.iter().map(describe).collect()
}

/// The bytes that a detector would take for frames of this size, found without taking them.
#[pyfunction]
#[pyo3(signature = (width, height, format = "bgr", preset = "default", **settings))]
pub fn memory_needed(
    width: usize,
    height: usize,
    format: &str,
    preset: &str,
    settings: Option<&Bound<'_, PyDict>>,
) -> PyResult<usize> {
    let config = changed(Config::preset(preset).or_raise()?, settings)?;
    Detector::memory_needed(Layout::new(format_named(format)?, width, height), &config).or_raise()
}
