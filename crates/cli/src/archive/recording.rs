//! The recordings of one camera: which can be read, when each was made, and their order.

use super::listing::{Entry, has_extension};
use super::times::{self, Origin, Start};
use crate::input::{Input, Timing};
use crate::video::timecode;
use crate::{console, fingerprint, interrupt};
use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{process::Command, time::Duration};
use stillwatch::Size;
use stillwatch::summarize::{Index, Source};

/// Containers with a table of their frames, whose timestamps never start again.
const SEEKABLE: &[&str] = &["m4v", "mkv", "mov", "mp4", "webm"];
/// Names are rounded, and recorders start the next file early. A file that overlaps the one before
/// by more than this, and by more than half, must be wrongly dated or from another camera.
const OVERLAP_TOLERANCE: Duration = Duration::from_secs(2);

#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    pub path: PathBuf,
    pub name: String,
    pub fingerprint: String,
    pub start: Option<Start>,
    /// As the file states it, or zero.
    pub duration: Duration,
    size: (usize, usize),
    frame_rate: f64,
    #[serde(skip)]
    pub is_from_folder: bool,
}

impl Recording {
    /// The file `entry`, which an index knows as `source`.
    pub fn indexed(entry: &Entry, source: &Source, duration: Duration) -> Self {
        Self {
            path: entry.path.clone(),
            name: entry.name.clone(),
            fingerprint: source.fingerprint.clone(),
            start: Start::of(source),
            duration,
            size: (source.size.width, source.size.height),
            frame_rate: source.frame_rate,
            is_from_folder: entry.is_from_folder,
        }
    }

    pub fn source(&self) -> Source {
        let size = Size::new(self.size.0, self.size.1);
        let mut source = Source::new(&self.name, size, self.frame_rate);
        source.fingerprint.clone_from(&self.fingerprint);
        Start::assign(self.start, &mut source);
        source
    }

    pub fn can_seek(&self, timing: Timing) -> bool {
        matches!(timing, Timing::Own(_))
            && has_extension(&self.path, SEEKABLE)
            && self.path.is_file()
    }

    /// Its frames from about `from`, or from the first, with their times from its start.
    pub fn open(&self, timing: Timing, from: Duration) -> Result<Input> {
        let whole = Input::open(&self.path, timing)?;
        let origin = whole.stream().first_timestamp;
        let Some(origin) = origin.filter(|_| !from.is_zero() && self.can_seek(timing)) else {
            return Ok(whole);
        };
        // A file that was cut short ends before its table says, and has no frame to start from.
        let Ok(mut part) = Input::open_at(&self.path, timing, from) else { return Ok(whole) };
        let skipped = part.stream().first_timestamp.and_then(|it| (it - origin).try_into().ok());
        let Some(skipped) = skipped else { return Ok(whole) };
        part.start_at(Duration::from_micros(skipped));
        Ok(part)
    }
}

/// The creation time that a file states.
pub fn created(path: &Path) -> Option<Timestamp> {
    has_extension(path, SEEKABLE).then_some(())?;
    let mut ffprobe = Command::new("ffprobe");
    ffprobe.args(["-v", "quiet", "-show_entries", "format_tags=creation_time"]);
    ffprobe.args(["-of", "default=nw=1:nk=1"]).arg(std::path::absolute(path).ok()?);
    String::from_utf8(ffprobe.output().ok()?.stdout).ok()?.trim().parse().ok()
}

/// The recordings among `entries`, in order. Of several, one that cannot be read is passed over.
/// What `earlier` knows of a file is not found out again.
pub fn survey(
    entries: &[Entry],
    timing: Timing,
    times: &times::Args,
    earlier: Option<&Index>,
) -> Result<Vec<Recording>> {
    let mut known = HashMap::new();
    for index in earlier.iter() {
        let ends = index.sources().iter().skip(1).map(|next| next.first_frame);
        for (source, end) in index.sources().iter().zip(ends) {
            let [start, end] = [source.first_frame, end.saturating_sub(1)].map(|it| index.time(it));
            let duration = end.unwrap_or_default().saturating_sub(start.unwrap_or_default());
            known.insert(&source.fingerprint, (source, duration));
        }
    }
    let probe = |entry: &Entry| {
        ensure!(!interrupt::requested(), "stopped as asked");
        let fingerprint = fingerprint::of_path(&entry.path)?;
        if let Some(&(source, duration)) = known.get(&fingerprint) {
            return Ok(Recording::indexed(entry, source, duration));
        }
        let stream = Input::open(&entry.path, timing)?.stream();
        let mut source = Source::new("", stream.layout.size(), stream.rate.per_second());
        source.fingerprint = fingerprint;
        Ok(Recording::indexed(entry, &source, stream.duration.unwrap_or_default()))
    };
    let mut recordings = Vec::new();
    for found in entries.par_iter().map(probe).collect::<Vec<Result<_>>>() {
        match found {
            Ok(recording) => recordings.push(recording),
            Err(error) if entries.len() == 1 || interrupt::requested() => return Err(error),
            Err(error) => console::note(format!("warning: {error:#}; passing over it")),
        }
    }
    ensure!(!recordings.is_empty(), "none of the {} recordings can be read", entries.len());
    date(&mut recordings, times)?;
    Ok(recordings)
}

/// Gives the recordings their starts and sorts them by those, or else leaves all without one.
fn date(recordings: &mut Vec<Recording>, times: &times::Args) -> Result<()> {
    let (zone, count) = (times.zone()?, recordings.len());
    let wanted = times.times.or(times.name_format.as_ref().map(|_| Origin::Name));
    let mut doubt = None;
    for origin in wanted.map_or(vec![Origin::Name, Origin::Container], |it| vec![it]) {
        let start = |it: &Recording| match origin {
            Origin::Name => times.start_in_name(&it.name, &zone),
            Origin::Container => Ok(it
                .start
                .or_else(|| Start::new(&created(&it.path)?.to_zoned_datetime(zone.clone())))),
            Origin::None => Ok(None),
        };
        let starts: Vec<_> = recordings.par_iter().map(start).collect::<Result<_>>()?;
        let (mut dated, undated): (Vec<_>, Vec<_>) = (recordings.iter().zip(starts))
            .map(|(it, start)| Recording { start, ..it.clone() })
            .partition(|it| it.start.is_some());
        let place = if origin == Origin::Name { "name" } else { "container" };
        // A few strays in a recorder's folder, such as an earlier summary, are not its recordings.
        let are_strays = 2 * undated.len() < count && undated.iter().all(|it| it.is_from_folder);
        if let Some(first) = undated.first().filter(|_| !are_strays && origin != Origin::None) {
            let lack = format!("{} has no start time in its {place}", first.name);
            ensure!(wanted.is_none(), "{lack}");
            doubt = doubt.or((!dated.is_empty() || first.is_from_folder).then_some(lack));
            continue;
        }
        dated.sort_by_key(|it| it.start);
        match overlap(&dated) {
            // Copying and exporting often set a container's time anew.
            Some(clash) if wanted.is_none() && origin == Origin::Container => doubt = Some(clash),
            Some(clash) => bail!("{clash}; give one camera's files at a time, or use --times none"),
            None if dated.is_empty() => {}
            None => {
                for Recording { name, .. } in undated {
                    console::note(format!(
                        "warning: {name} has no start time in its {place}; passing over it"
                    ));
                }
                *recordings = dated;
                return Ok(());
            }
        }
    }
    if let Some(doubt) = doubt.filter(|_| count > 1) {
        console::note(format!(
            "warning: {doubt}, so each recording follows the one before, with no gap; \
             --name-format reads other names"
        ));
    }
    recordings.iter_mut().for_each(|it| it.start = None);
    Ok(())
}

/// Says which two of the sorted `recordings` cannot both have started when they say.
fn overlap(recordings: &[Recording]) -> Option<String> {
    recordings.iter().zip(recordings.iter().skip(1)).find_map(|(first, second)| {
        let apart = second.start?.utc - first.start?.utc;
        let shared = first.duration.saturating_sub(apart);
        (shared > OVERLAP_TOLERANCE.max(apart))
            .then(|| format!("{} and {} overlap by {}", first.name, second.name, timecode(shared)))
    })
}
