//! Resuming a detector from a snapshot file, and saving it to one.

use crate::analysis::{self, Recorder};
use crate::input::Input;
use crate::output::{Destination, is_stream};
use crate::span::Span;
use crate::video::{VideoFrame, timecode};
use crate::{console, settings};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};
use stillwatch::{Config, Detector, Layout, MAX_SNAPSHOT_BYTES};

/// After an event about an object, the next save comes this soon. A crash would otherwise bring
/// back a detector that knows nothing of the alarm.
const SAVE_AFTER_ALARM: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(next_help_heading = "Saved state")]
#[group(skip)]
pub struct Args {
    /// Go on from a snapshot, with its settings unless others are given. If --save names the same
    /// file, it need not exist yet
    #[arg(long, value_name = "FILE", conflicts_with = "index")]
    resume: Option<PathBuf>,
    /// Save a snapshot at the end, and now and then on the way
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Time between saves, by the wall clock
    #[arg(long, value_name = "SECONDS", default_value_t = 300, requires = "save")]
    save_every: u64,
    /// Save under 1 MB, for flash memory: the objects, and a reduced picture of the background
    #[arg(long, requires = "save")]
    save_small: bool,
}

impl Args {
    /// The file that is read, unless it is also the one that is written.
    pub fn input(&self) -> Option<&Path> {
        let is_saved = |path: &Path| {
            let same = |save: &Path| same_file::is_same_file(path, save).unwrap_or(path == save);
            self.save.as_deref().is_some_and(same)
        };
        self.resume.as_deref().filter(|path| !is_saved(path))
    }

    /// Where a log of lines goes: after the earlier run's when resuming, and else in its place.
    pub fn log(&self, path: &Path) -> Result<Destination> {
        if self.resume.is_some() { Destination::appended(path) } else { Destination::live(path) }
    }

    /// The settings to use, and the saved detector if there is one to resume.
    pub fn restore<'a>(
        &self,
        settings: &'a settings::Args,
    ) -> Result<(Config, Option<Restored<'a>>)> {
        let config = settings.config()?;
        let is_due = |path: &&Path| path.exists() || self.input().is_some();
        let Some(path) = self.resume.as_deref().filter(is_due) else { return Ok((config, None)) };
        let restore = || -> Result<_> {
            let file = fs::metadata(path)?;
            ensure!(file.is_file(), "it is not a file");
            ensure!(file.len() <= MAX_SNAPSHOT_BYTES as u64, "it is too large to be a snapshot");
            Ok(Detector::restore_with_threads(&fs::read(path)?, config.threads)?)
        };
        let detector =
            restore().with_context(|| format!("cannot resume from {}", path.display()))?;
        Ok((
            settings.config_over(detector.config().clone())?,
            Some(Restored { detector, settings }),
        ))
    }

    /// Finds out now, and not after hours of analysis, whether the file can be written.
    pub fn saver(&self) -> Result<Option<Saver<'_>>> {
        let Some(path) = &self.save else { return Ok(None) };
        ensure!(!is_stream(path), "--save needs a file, which {} is not", path.display());
        Ok(Some(Saver {
            path,
            next_version: Rc::new(Destination::versions(path)?),
            small: self.save_small,
            has_news: false,
            interval: Duration::from_secs(self.save_every),
            last: Instant::now(),
        }))
    }
}

/// A saved detector, and the settings that this run gives it.
pub struct Restored<'a> {
    detector: Detector,
    settings: &'a settings::Args,
}

/// The detector for a video of `layout`: the restored one, if there is one.
pub fn detector(
    restored: Option<Restored<'_>>,
    layout: Layout,
    mut config: Config,
) -> Result<Detector> {
    let Some(Restored { mut detector, settings }) = restored else {
        return Ok(Detector::new(layout, config)?);
    };
    let (frames, saved) = (detector.frames(), detector.layout());
    console::note(format!("resuming at frame {frames} ({})", timecode(detector.time())));
    if saved != layout {
        console::note(format!("the video changes from {saved} to {layout}"));
        detector.restart(layout)?;
    }
    // Saved zones and size limits have now been stretched. Those of this run are in the new pixels.
    let given = settings.config_over(detector.config().clone())?;
    (config.min_area, config.max_area) = (given.min_area, given.max_area);
    (config.zones, config.lines) = (given.zones, given.lines);
    // A line that an earlier run had may have turned it on.
    config.tracking |= detector.config().tracking;
    detector.reconfigure(config).context("cannot resume with these settings")?;
    Ok(detector)
}

/// [`analysis::run`], from where a resumed detector was, with saves on the way and at the end.
pub fn run<'a>(
    saver: Option<Saver<'a>>,
    input: &mut Input,
    detector: &mut Detector,
    mut recorders: Vec<Box<dyn Recorder + 'a>>,
    span: Span,
) -> Result<()> {
    if detector.frames() > 0 {
        input.start_at(detector.time().saturating_add(input.stream().rate.interval()));
    }
    let Some(saver) = saver else { return analysis::run_span(input, detector, recorders, span) };
    // Last, so that no snapshot is ahead of the events that have been written.
    recorders.push(Box::new(saver.clone()));
    let analysed = analysis::run_span(input, detector, recorders, span);
    // What was learnt is worth keeping even if the input has failed.
    let saved = saver.save(detector);
    analysed.and(saved.map(|()| console::note(format!("wrote {}", saver.path.display()))))
}

#[derive(Clone)]
pub struct Saver<'a> {
    path: &'a Path,
    next_version: Rc<dyn Fn() -> Result<Destination> + 'a>,
    small: bool,
    /// Whether an object has had an event since the last save.
    has_news: bool,
    interval: Duration,
    last: Instant,
}

impl Saver<'_> {
    /// The new snapshot reaches the disk before it takes the old one's name, so a kill or a power
    /// cut at any moment leaves one of the two whole.
    fn save(&self, detector: &Detector) -> Result<()> {
        let destination = (self.next_version)()?;
        let write = || -> Result<()> {
            let mut file = File::create(destination.working_path())?;
            match self.small {
                true => file.write_all(&detector.small_snapshot()?)?,
                false => detector
                    .write_snapshot(|part| file.write_all(part).map_err(anyhow::Error::from))?,
            }
            Ok(file.sync_all()?)
        };
        write().with_context(|| destination.failure())?;
        destination.commit().map(drop)
    }
}

impl Recorder for Saver<'_> {
    fn record(&mut self, _: &VideoFrame, detector: &Detector) -> Result<()> {
        self.has_news |= detector.events().iter().any(|event| event.id != 0);
        let waited = self.last.elapsed();
        if waited >= self.interval || (self.has_news && waited >= SAVE_AFTER_ALARM) {
            // A full disk is no reason to stop watching.
            if let Err(error) = self.save(detector) {
                console::note(format!("warning: {error:#}"));
            }
            (self.last, self.has_news) = (Instant::now(), false);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(None)
    }
}
