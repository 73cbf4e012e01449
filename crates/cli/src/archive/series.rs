//! Recordings as the one input of `detect`.

use super::chain::{Chain, Position};
use super::listing::{Entry, is_video, list};
use super::recording::{created, survey};
use super::times;
use crate::fingerprint::is_stored;
use crate::input::{Input, Timing};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

/// Several recordings, or one whose true time is known.
pub struct Series<'a> {
    entries: Vec<Entry>,
    times: &'a times::Args,
}

impl<'a> Series<'a> {
    /// The series in `inputs`, unless they are one stream or one plain video.
    pub fn find(inputs: &[PathBuf], times: &'a times::Args) -> Result<Option<Self>> {
        let has_flags = *times != times::Args::default();
        if matches!(inputs, [only] if !is_stored(only)) && !has_flags {
            return Ok(None);
        }
        let is_stream = |path: &PathBuf| path == "-" || path.to_string_lossy().contains("://");
        ensure!(
            !inputs.iter().any(is_stream),
            "a stream is the only input, and takes no flags for the times of recordings"
        );
        let entries = list(inputs)?;
        let is_plain = match &entries[..] {
            [only] if !only.is_from_folder => {
                let in_name = times.start_in_name(&only.name, &times.zone()?)?;
                !is_video(&only.path) || in_name.is_none() && created(&only.path).is_none()
            }
            _ => false,
        };
        Ok((!is_plain || has_flags).then_some(Self { entries, times }))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| entry.path.as_path())
    }

    pub fn open(&self, timing: Timing) -> Result<Input> {
        let recordings = survey(&self.entries, timing, self.times, None)?;
        let name = match &recordings[..] {
            [first, .., last] => format!("{} to {}", first.name, last.name),
            _ => recordings[0].name.clone(),
        };
        let is_alone = recordings.len() == 1;
        Input::from_decoder(&name, Chain::new(recordings, timing, Position::default(), is_alone))
    }
}
