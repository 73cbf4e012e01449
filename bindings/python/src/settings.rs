//! Settings from keyword arguments.

use crate::arrays::format_named;
use crate::errors::OrRaise;
use crate::records;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use stillwatch::{Config, Detector, Layout, Line, Setting, Zone};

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

/// Every setting with its default and what it does, by group. The groups `Zone` and `Line` come
/// last if `zones_and_lines` is true, with `NAME` in their keys.
#[pyfunction]
#[pyo3(signature = (zones_and_lines = false))]
pub fn settings(py: Python<'_>, zones_and_lines: bool) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let mut defaults = Config::default();
    if zones_and_lines {
        defaults.zones.push(Zone::new("NAME", []));
        defaults.lines.push(Line::new("NAME", []));
    }
    let settings = Config::SETTINGS.iter().chain(Zone::SETTINGS).chain(Line::SETTINGS);
    let describe = |((key, default), it): (_, &Setting)| {
        records::make(py, "Setting", (key, default, it.live, it.doc, it.group))
    };
    defaults.entries().zip(settings).map(describe).collect()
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
