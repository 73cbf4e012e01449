//! The first pass: an index of the recordings, made now or found and checked.

use super::Args;
use crate::input::{Input, Timing};
use crate::record::{IndexLog, index_settings};
use crate::video::{Rate, timecode};
use crate::{analysis, console, fingerprint, interrupt};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::{fs::File, io::Read, path::Path, time::Duration};
use stillwatch::summarize::{INDEX_MAGIC, Index};
use stillwatch::{Config, Detector, Size};

const ADVICE: &str = "name another file with --index, or delete this one to analyse again";

pub enum Start {
    Indexed(Index),
    /// The first recording, ready to be analysed.
    Unseen(Box<Input>),
}

impl Start {
    /// The first recording's size and frames a second.
    pub fn size_and_rate(&self) -> (Size, f64) {
        match self {
            Self::Indexed(index) => (index.sources()[0].size, index.sources()[0].frame_rate),
            Self::Unseen(input) => (input.stream().layout.size(), input.stream().rate.per_second()),
        }
    }
}

pub struct Recordings<'a> {
    args: &'a Args,
    config: Config,
}

impl<'a> Recordings<'a> {
    pub fn new(args: &'a Args, config: Config) -> Self {
        Self { args, config }
    }

    pub fn open(&self, recording: usize) -> Result<Input> {
        let own = Timing::Own(Rate::from_per_second(self.config.frame_rate.into()));
        Input::open(&self.args.inputs[recording], self.args.frame_rate.map_or(own, Timing::Fixed))
    }

    /// The index that can be reused, or else the first recording.
    pub fn start(&self) -> Result<Start> {
        if let Some(path) = self.args.index.as_deref().filter(|path| path.is_file()) {
            let failure = || format!("cannot use {}", path.display());
            if let Some(index) = read(path).with_context(failure)? {
                self.check_sources(&index).with_context(failure)?;
                self.check_settings(&index).with_context(failure)?;
                if !index.is_complete() {
                    let (name, end) = (path.display(), timecode(index.duration()));
                    console::note(format!(
                        "warning: {name} is unfinished or damaged, so the summary ends at {end}; {ADVICE}"
                    ));
                }
                return Ok(Start::Indexed(index));
            }
        }
        Ok(Start::Unseen(Box::new(self.open(0)?)))
    }

    pub fn index(&self, start: Start) -> Result<Index> {
        let first = match start {
            Start::Indexed(index) => return Ok(index),
            Start::Unseen(input) => *input,
        };
        let mut detector = Detector::new(first.stream().layout, self.config.clone())?;
        self.args.pictures.apply(&mut detector, first.stream())?;
        let mut log = IndexLog::create(self.args.index.as_deref(), self.settings()?)?.with_copy();
        self.analyse(first, &mut detector, &mut log)?;
        let (bytes, file) = log.close()?;
        file.into_iter().try_for_each(analysis::commit)?;
        Ok(Index::parse(&bytes)?)
    }

    /// Runs one detector through all of the recordings, so that its model and timers carry across.
    fn analyse(&self, first: Input, detector: &mut Detector, log: &mut IndexLog) -> Result<()> {
        let later = (1..self.args.inputs.len()).take_while(|_| !interrupt::requested());
        let inputs = [Ok(first)].into_iter().chain(later.map(|recording| self.open(recording)));
        let mut start = Duration::ZERO;
        for (input, path) in inputs.zip(&self.args.inputs) {
            let mut input = input?;
            input.start_at(start);
            log.begin(path, &input)?;
            analysis::run(&mut input, detector, vec![log.part()])?;
            start = detector.time().saturating_add(input.stream().rate.interval());
        }
        Ok(())
    }

    fn settings(&self) -> Result<Vec<(String, String)>> {
        index_settings(&self.config, &self.args.pictures, self.args.frame_rate)
    }

    fn check_sources(&self, index: &Index) -> Result<()> {
        let (sources, inputs) = (index.sources(), &self.args.inputs);
        ensure!(sources.first().is_some_and(|it| it.first_frame == 0), "it names no recording");
        let names = sources.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
        ensure!(
            sources.len() == inputs.len() || sources.len() < inputs.len() && !index.is_complete(),
            "it was made from another number of recordings ({names}); {ADVICE}"
        );
        for (recording, (source, path)) in sources.iter().zip(inputs).enumerate() {
            let found = match fingerprint::is_of_first_frame(&source.fingerprint) {
                true => self.open(recording)?.next()?.map(fingerprint::of_first_frame),
                false => Some(fingerprint::of_path(path)?),
            };
            ensure!(
                found.as_ref() == Some(&source.fingerprint),
                "it was made from another video than {}: {} as it was then; {ADVICE}",
                path.display(),
                source.name
            );
        }
        Ok(())
    }

    /// Without flags, an index's own settings hold. With any, all must be what it was made with.
    fn check_settings(&self, index: &Index) -> Result<()> {
        let Args { settings, pictures, frame_rate, .. } = self.args;
        if !settings.shape_the_analysis() && pictures.files().count() == 0 && frame_rate.is_none() {
            return Ok(());
        }
        let then = BTreeMap::from_iter(index.settings().iter().cloned());
        let now = BTreeMap::from_iter(self.settings()?);
        if let Some(key) = then.keys().chain(now.keys()).find(|&key| then.get(key) != now.get(key))
        {
            let [then, now] = [&then, &now].map(|it| it.get(key).map_or("none", String::as_str));
            bail!("it was made with {key} = {then}, not {now}; {ADVICE}");
        }
        Ok(())
    }
}

/// The index in a file, unless it is empty or ended before its first frame.
fn read(path: &Path) -> Result<Option<Index>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(INDEX_MAGIC.len() as u64).read_to_end(&mut bytes)?;
    // Any other file may be a video of many gigabytes.
    if bytes == INDEX_MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    let index = (!bytes.is_empty()).then(|| Index::parse(&bytes)).transpose()?;
    Ok(index.filter(|index| index.frames() > 0))
}
