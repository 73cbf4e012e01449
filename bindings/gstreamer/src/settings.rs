//! The element's properties, and the `Config` that they make.

use anyhow::{Context, Result};
use gst::glib::{ParamSpec, ParamSpecString};
use gst::prelude::*;
use std::collections::BTreeMap;
use std::fs;
use stillwatch::Config;

const OWN: [(&str, &str); 3] = [
    ("preset", "The settings to start from"),
    ("config-file", "A TOML file of settings, zones and lines, as the command takes"),
    (
        "set",
        "KEY=VALUE pairs with semicolons between them, such as zone.door.polygon=0,0 90,0 90,70",
    ),
];

/// One for each of the library's settings, as text, so that the two can never differ.
pub fn properties() -> Vec<ParamSpec> {
    let settings = Config::SETTINGS.iter().map(|it| (it.key.replace('_', "-"), it.doc, it.live));
    let own = OWN.map(|(name, doc)| (name.to_owned(), doc, true));
    let property = |(name, doc, is_live): (String, &str, bool)| {
        let builder = ParamSpecString::builder(&name).blurb(doc);
        if is_live { builder.mutable_playing() } else { builder.mutable_ready() }.build()
    };
    own.into_iter().chain(settings).map(property).collect()
}

#[derive(Default)]
pub struct Settings {
    /// The properties that are set.
    pub values: BTreeMap<String, String>,
    /// Whether the detector has yet to hear of a change.
    pub have_changed: bool,
}

impl Settings {
    /// Each overrides the one before: the preset, the file, `set`, and the single settings.
    pub fn config(&self) -> Result<Config> {
        let preset = self.values.get("preset").map(|name| Config::preset(name)).transpose()?;
        let mut config = match self.values.get("config-file") {
            Some(path) => {
                let text =
                    fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
                stillwatch_config_file::parse(&text, preset)
                    .with_context(|| format!("in {path}"))?
            }
            None => preset.unwrap_or_default(),
        };
        let pairs = self.values.get("set").into_iter().flat_map(|pairs| pairs.split(';'));
        for pair in pairs.map(str::trim).filter(|pair| !pair.is_empty()) {
            let (key, value) = pair
                .split_once('=')
                .with_context(|| format!("`set` takes KEY=VALUE, not `{pair}`"))?;
            config.set(key, value)?;
        }
        for (name, value) in &self.values {
            if OWN.iter().all(|(own, _)| own != name) {
                config.set(&name.replace('-', "_"), value)?;
            }
        }
        config.validate()?;
        Ok(config)
    }
}
