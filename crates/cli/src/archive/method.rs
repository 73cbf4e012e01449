//! How recordings are analysed: by the flags, or as an earlier index was.

use super::{ADVICE, Args, times};
use crate::input::{Stream, Timing};
use crate::pictures;
use crate::record::index_settings;
use crate::video::{Rate, VideoFrame};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use stillwatch::summarize::Index;
use stillwatch::{Config, Detector};

/// The keys of an index's settings that are not a detector's.
const TIMES_KEY: &str = "times";
const RATE_KEY: &str = "--frame-rate";
const PICTURES_KEY: &str = "scene images";

#[derive(Clone, Serialize, Deserialize)]
pub struct Method {
    /// As an index keeps them.
    pub settings: Vec<(String, String)>,
    threads: u32,
    pictures: pictures::Args,
    pub times: times::Args,
}

impl Method {
    /// Without flags, an index's own settings hold. With any, all must be what it was made with.
    pub fn new(args: &Args, config: &Config, earlier: Option<&Index>) -> Result<Self> {
        let Args { pictures, frame_rate, times, .. } = args;
        let mut settings = index_settings(config, pictures, *frame_rate)?;
        let has_times = *times != times::Args::default();
        settings.extend(has_times.then_some((TIMES_KEY.into(), serde_json::to_string(times)?)));
        let (threads, pictures, times) = (config.threads, pictures.clone(), times.clone());
        let mut method = Self { settings, threads, pictures, times };
        let Some(index) = earlier else { return Ok(method) };

        let has_flags = args.settings.shape_the_analysis()
            || args.pictures.files().count() > 0
            || frame_rate.is_some();
        let given = std::mem::replace(&mut method.settings, index.settings().to_vec());
        let [then, now] =
            [&method.settings, &given].map(|it| BTreeMap::from_iter(it.iter().cloned()));
        let matters = |key: &&String| match key.as_str() {
            TIMES_KEY => has_times,
            // Tracks are an addition that `stillwatch index` makes by default.
            "tracking" if !args.settings.names("tracking") => false,
            RATE_KEY | PICTURES_KEY => has_flags,
            // A setting that only one of two releases has cannot be compared.
            key => {
                has_flags && (key.contains('.') || then.contains_key(key) && now.contains_key(key))
            }
        };
        let mut keys = then.keys().chain(now.keys()).filter(matters);
        if let Some(key) = keys.find(|&key| then.get(key) != now.get(key)) {
            let [then, now] = [&then, &now].map(|it| it.get(key).map_or("none", String::as_str));
            bail!("it was made with {key} = {then}, not {now}; {ADVICE}");
        }
        method.times =
            method.get(TIMES_KEY).map(serde_json::from_str).transpose()?.unwrap_or_default();
        Ok(method)
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.settings.iter().find(|it| it.0 == key).map(|it| it.1.as_str())
    }

    /// How the frames of `index` got their times.
    pub fn timing_of(index: &Index) -> Timing {
        timing(index.settings())
    }

    pub fn timing(&self) -> Timing {
        timing(&self.settings)
    }

    pub fn config(&self) -> Result<Config> {
        ensure!(
            self.get(PICTURES_KEY).is_some() == (self.pictures.files().count() > 0),
            "the index was made with images of the scene; give the same flags again to add to it"
        );
        let mut config = Config::default();
        let is_the_detector_s =
            |it: &&(String, String)| ![TIMES_KEY, RATE_KEY, PICTURES_KEY].contains(&it.0.as_str());
        for (key, value) in self.settings.iter().filter(is_the_detector_s) {
            config.set(key, value).context("the index has a setting that this release lacks")?;
        }
        config.threads = self.threads;
        Ok(config)
    }

    /// A detector for a video that starts with `frame`.
    pub fn detector(&self, stream: Stream, frame: &VideoFrame) -> Result<Detector> {
        let mut detector = Detector::new(frame.layout(), self.config()?)?;
        self.pictures.apply(&mut detector, stream)?;
        Ok(detector)
    }
}

fn timing(settings: &[(String, String)]) -> Timing {
    let rate = |key: &str| settings.iter().find(|it| it.0 == key)?.1.parse::<Rate>().ok();
    rate(RATE_KEY).map_or(Timing::Own(rate("frame_rate").unwrap_or(Rate::DEFAULT)), Timing::Fixed)
}
