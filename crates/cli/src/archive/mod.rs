//! An archive of one camera's recordings, and bringing its index up to date.

mod chain;
mod handover;
mod join;
mod listing;
mod method;
mod outlook;
mod pass;
mod recording;
mod series;
mod stretch;
pub mod times;
mod work;

pub use listing::list;
pub use series::Series;
pub use stretch::Stretch;

use crate::input::{Input, Timing};
use crate::output::refuse_clashes;
use crate::summarize::Footage;
use crate::video::Rate;
use crate::{fingerprint, pictures, settings};
use anyhow::{Context, Result, bail, ensure};
use chain::Position;
use method::Method;
use recording::{Recording, survey};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs::File, io::Read, time::Duration};
use stillwatch::Config;
use stillwatch::summarize::{INDEX_MAGIC, Index, Source, parse_time};

const ADVICE: &str = "name another file for the index, or delete this one to analyse again";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Recordings from one camera: video files, folders of them, or folders of images
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Take frames to come at this rate, whatever the input says: for images and raw streams
    #[arg(long, value_name = "RATE")]
    frame_rate: Option<Rate>,
    /// Stretches of long footage to analyse at once; 1 is a single pass [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The length of those stretches [default: ten times their overlap, which is 20m at first]
    #[arg(long, value_name = "TIME", value_parser = stretch_length)]
    stretch: Option<Duration>,
    #[command(flatten)]
    times: times::Args,
    #[command(flatten)]
    pub settings: settings::Args,
    #[command(flatten)]
    pictures: pictures::Args,
}

fn stretch_length(text: &str) -> Result<Duration> {
    parse_time(text)
        .filter(|it| it.as_secs() > 0)
        .context("a stretch is a second or more, like 20m")
}

/// Recordings, and how their frames get their times.
pub struct Recordings {
    list: Vec<Recording>,
    timing: Timing,
}

impl Footage for Recordings {
    fn open(&self, recording: usize, from: Duration) -> Result<Input> {
        self.list[recording].open(self.timing, from)
    }

    fn can_seek(&self, recording: usize) -> bool {
        self.list[recording].can_seek(self.timing)
    }
}

impl Recordings {
    pub fn first(&self) -> Source {
        self.list[0].source()
    }

    /// The recordings of `index`, found among `inputs`. Only those that `is_needed` must be there.
    pub fn of(
        index: &Index,
        inputs: &[PathBuf],
        is_needed: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let (entries, timing, mut list) = (list(inputs)?, Method::timing_of(index), Vec::new());
        ensure!(
            index.sources().first().is_some_and(|it| it.first_frame == 0),
            "it names no recording"
        );
        for (number, source) in index.sources().iter().enumerate() {
            // Its own name is tried first, since each try reads some megabytes.
            let mut candidates = entries.iter().filter(|it| it.name == source.name).chain(&entries);
            let is_it = |entry: &&listing::Entry| {
                !is_needed(number) || is_same(source, &entry.path, None, timing)
            };
            let entry = candidates.find(is_it);
            let entry = entry
                .with_context(|| format!("{} as it was indexed is not in --video", source.name))?;
            list.push(Recording::indexed(entry, source, Duration::ZERO));
        }
        Ok(Self { list, timing })
    }
}

/// Whether the file at `path`, whose fingerprint may be `known`, is the recording `source`.
fn is_same(source: &Source, path: &Path, known: Option<&str>, timing: Timing) -> bool {
    let first_frame =
        || Some(fingerprint::of_first_frame(Input::open(path, timing).ok()?.next().ok()??));
    let found = match known {
        _ if fingerprint::is_of_first_frame(&source.fingerprint) => first_frame(),
        Some(known) => Some(known.to_owned()),
        None => fingerprint::of_path(path).ok(),
    };
    found.as_ref() == Some(&source.fingerprint)
}

pub struct Archive<'a> {
    args: &'a Args,
    /// Where the index is kept.
    path: Option<&'a Path>,
    pub recordings: Recordings,
    method: Method,
    /// What is in that file now, and how many of its recordings can stay as they are.
    earlier: Option<(Index, usize)>,
}

impl<'a> Archive<'a> {
    /// Finds the recordings, and checks any index at `path` against them and against `config`.
    pub fn open(
        args: &'a Args,
        config: &Config,
        path: Option<&'a Path>,
        outputs: &[&Path],
    ) -> Result<Self> {
        let entries = list(&args.inputs)?;
        let inputs = entries.iter().map(|entry| entry.path.as_path());
        let inputs = inputs.chain(args.settings.file()).chain(args.pictures.files());
        refuse_clashes(
            &Vec::from_iter(inputs),
            &Vec::from_iter(outputs.iter().copied().chain(path)),
        )?;

        let failure = || format!("cannot use {}", path.unwrap_or(Path::new("the index")).display());
        let earlier =
            path.filter(|path| path.is_file()).map(read).transpose().with_context(failure)?;
        let earlier = earlier.flatten().filter(|index| index.frames() > 0);
        let method = Method::new(args, config, earlier.as_ref()).with_context(failure)?;
        let timing = method.timing();
        let recordings =
            Recordings { list: survey(&entries, timing, &method.times, earlier.as_ref())?, timing };
        let kept = earlier.as_ref().map(|index| reusable(index, &recordings));
        let earlier = earlier.zip(kept.transpose().with_context(failure)?);
        Ok(Self { args, path, recordings, method, earlier })
    }

    /// The index as it is in its file, if there is one.
    pub fn earlier(&self) -> Option<&Index> {
        self.earlier.as_ref().map(|(index, _)| index)
    }

    /// Where the analysis has to go on from, unless the index is up to date.
    fn resume_at(&self) -> Option<Position> {
        let Some((index, kept)) = &self.earlier else { return Some(Position::default()) };
        let counts = [index.sources().len(), self.recordings.list.len()];
        if index.is_complete() && counts == [*kept; 2] {
            return None;
        }
        let end = index.sources().get(*kept).map_or(index.frames(), |next| next.first_frame);
        let last = end.checked_sub(1).and_then(|frame| index.locate(index.time(frame)?));
        Some(last.map(|(recording, time)| Position { recording, time }).unwrap_or_default())
    }

    /// The stretches that are yet to be analysed. They are one unless they are to be `shared` out.
    pub fn stretches(&self, shared: bool) -> Result<Vec<Stretch>> {
        let Some(start) = self.resume_at() else { return Ok(Vec::new()) };
        let length = if shared { self.args.stretch } else { Some(Duration::MAX) };
        stretch::plan(&self.recordings.list, &self.method, start, length)
    }
}

/// How many recordings at the start of `index` are the first of `recordings`. The rest of it is made
/// again, so all that it covers must still be there, in order.
fn reusable(index: &Index, Recordings { list, timing }: &Recordings) -> Result<usize> {
    let sources = index.sources();
    ensure!(sources.first().is_some_and(|it| it.first_frame == 0), "it names no recording");
    let is_it = |source, it: &Recording| is_same(source, &it.path, Some(&it.fingerprint), *timing);
    let mut rest = list.iter();
    for (number, source) in sources.iter().enumerate() {
        // A recorder may have been writing the newest file of its folder.
        let has_grown = |it: &Recording| {
            number + 1 == sources.len() && it.is_from_folder && it.name == source.name
        };
        if !rest.any(|it| is_it(source, it) || has_grown(it)) {
            let Some(other) = list.get(number).filter(|_| list.len() >= sources.len()) else {
                bail!(
                    "it was made from {} recordings, and {} is missing; {ADVICE}",
                    sources.len(),
                    source.name
                )
            };
            let other = other.path.display();
            bail!(
                "it was made from another video than {other}: {} as it was then; {ADVICE}",
                source.name
            );
        }
    }
    Ok(sources.iter().zip(list).take_while(|(source, it)| is_it(source, it)).count())
}

/// The index in a file, unless the file is empty.
pub fn read(path: &Path) -> Result<Option<Index>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(INDEX_MAGIC.len() as u64).read_to_end(&mut bytes)?;
    // Any other file may be a video of many gigabytes.
    if bytes == INDEX_MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok((!bytes.is_empty()).then(|| Index::parse(&bytes)).transpose()?)
}
