//! `stillwatch search`: when something happened in a place, from indexes alone.

use crate::archive::times::{Moment, wall_clock};
use crate::archive::{self, Recordings};
use crate::output::{Content, VideoTarget, refuse_clashes};
use crate::summarize::{Review, summary_rate};
use crate::video::timecode;
use crate::{console, interrupt};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::Duration;
use stillwatch::Rect;
use stillwatch::summarize::{Hit, HitKind, Index, Pace, Query, Schedule};

#[derive(clap::Args)]
pub struct Args {
    /// Files that `index`, `summarize --index` or `detect --index` wrote
    #[arg(required = true, value_name = "INDEX")]
    indexes: Vec<PathBuf>,
    /// Where to look, in pixels [default: everywhere]
    #[arg(long = "box", value_name = "X,Y,W,H", allow_hyphen_values = true)]
    bounds: Option<String>,
    /// Find only lasting changes: something came to rest, or went
    #[arg(long)]
    change: bool,
    /// Find the tracks that cross this line
    #[arg(long, value_name = "X1,Y1,X2,Y2", conflicts_with_all = ["bounds", "change"], allow_hyphen_values = true)]
    line: Option<String>,
    /// Find only what has this label, such as person or vehicle
    #[arg(long)]
    label: Option<String>,
    /// Search from this time, such as 90, 1:30 or "2027-01-04 14:00"
    #[arg(long, value_name = "TIME")]
    from: Option<Moment>,
    /// Search up to this time
    #[arg(long, value_name = "TIME")]
    to: Option<Moment>,
    /// The time that a hit includes on each side of what was found [default: 1]
    #[arg(long, value_name = "SECONDS")]
    margin: Option<String>,
    /// Write each hit as an MP4 file in this folder
    #[arg(long, value_name = "DIR", requires = "video")]
    clips: Option<PathBuf>,
    /// Write all hits as one video, in any format of `summarize --out`
    #[arg(long, value_name = "VIDEO", requires = "video")]
    out: Option<PathBuf>,
    /// The recordings or their folder, for --clips and --out
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    video: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    start: f64,
    end: f64,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    utc: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_in_file: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    track: Option<u64>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    bounds: Option<[usize; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<String>,
}

impl<'a> Line<'a> {
    fn new(hit: &Hit, index: &'a Index, name: Option<&Path>) -> Self {
        let seconds = |time: Duration| (time.as_secs_f64() * 1000.0).round() / 1000.0;
        let (place, Rect { x, y, width, height }) = (index.locate(hit.start), hit.bounds);
        Self {
            start: seconds(hit.start),
            end: seconds(hit.end),
            kind: hit.kind.name(),
            utc: wall_clock(index, hit.start).map(|time| format!("{:.3}", time.timestamp())),
            file: place.map(|(number, _)| index.sources()[number].name.as_str()),
            time_in_file: place.map(|(_, time)| seconds(time)),
            id: matches!(hit.kind, HitKind::Came | HitKind::Went).then_some(hit.id),
            track: (hit.kind == HitKind::Crossing).then_some(hit.id),
            bounds: (hit.bounds.area() > 0).then_some([x, y, width, height]),
            label: hit.label.map(|label| label.to_string()),
            direction: hit.direction.map(|direction| direction.name()),
            index: name.map(|name| name.display().to_string()),
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let mut query = Query::default();
    query.change = args.change;
    let texts = [
        ("box", &args.bounds),
        ("line", &args.line),
        ("label", &args.label),
        ("margin", &args.margin),
    ];
    for (key, text) in texts {
        text.iter()
            .try_for_each(|text| query.set(key, text))
            .with_context(|| format!("--{key}"))?;
    }
    let cuts = args.clips.is_some() || args.out.is_some();
    ensure!(!cuts || args.indexes.len() == 1, "--clips and --out take one index at a time");
    ensure!(
        args.out.as_deref() != Some(Path::new("-")),
        "--out needs a file, as the hits are printed"
    );

    let mut count = 0;
    for path in &args.indexes {
        let failure = || format!("cannot search {}", path.display());
        let index =
            archive::read(path).and_then(|it| it.context("it is empty")).with_context(failure)?;
        if !index.is_complete() {
            let (name, end) = (path.display(), timecode(index.duration()));
            console::note(format!(
                "warning: {name} is unfinished, and ends at {end}; `stillwatch index` finishes it"
            ));
        }
        let hits = search(args, &query, &index).with_context(failure)?;
        let name = (args.indexes.len() > 1).then_some(path.as_path());
        let lines = hits.iter().map(|hit| serde_json::to_string(&Line::new(hit, &index, name)));
        let lines = lines.collect::<Result<Vec<_>, _>>()?;
        count += hits.len();
        if !hits.is_empty() {
            console::print(lines.join("\n"))?;
            cuts.then(|| cut(args, &index, &hits)).transpose()?;
        }
    }
    console::note(format!("hits: {count}"));
    Ok(())
}

fn search(args: &Args, query: &Query, index: &Index) -> Result<Vec<Hit>> {
    let mut query = query.clone();
    query.from = args.from.map_or(Ok(query.from), |it| it.within(index))?;
    query.to = args.to.map_or(Ok(query.to), |it| it.within(index))?;
    // Of several days' indexes, some start after the time that is asked about.
    if query.to.is_zero() && !matches!(args.to, Some(Moment::Elapsed(_))) {
        return Ok(Vec::new());
    }
    Ok(index.search(&query)?)
}

/// Writes the videos of `hits`.
fn cut(args: &Args, index: &Index, hits: &[Hit]) -> Result<()> {
    let number = |time| index.locate(time).map_or(0, |(number, _)| number);
    let spans = Vec::from_iter(hits.iter().map(|hit| number(hit.start)..=number(hit.end)));
    let recordings =
        Recordings::of(index, &args.video, |it| spans.iter().any(|span| span.contains(&it)))?;
    let inputs = archive::list(&args.video)?.into_iter().map(|entry| entry.path);
    let inputs = Vec::from_iter(inputs.chain(args.indexes.iter().cloned()));

    let (source, mut pace) = (&index.sources()[0], Pace::default());
    let rate = summary_rate(source.frame_rate);
    pace.frame_rate = rate.per_second();
    let write = |hits: &[Hit], path: &Path| {
        refuse_clashes(&Vec::from_iter(inputs.iter().map(PathBuf::as_path)), &[path])?;
        // A slow camera may have no frame within a short hit.
        let shown = |hit: &Hit| {
            hit.start..=hit.end.max(index.time(index.frame_at(hit.start)).unwrap_or(hit.end))
        };
        let schedule = Schedule::of_stretches(index, &pace, hits.iter().map(shown))?;
        let writer = VideoTarget::new(path, Content::Pictures)?.create(source.size, rate)?;
        Review { index, pace: &pace, schedule: &schedule }.write(
            &recordings,
            Some((writer, path)),
            None,
        )
    };
    args.out.iter().try_for_each(|path| write(hits, path))?;
    let Some(folder) = &args.clips else { return Ok(()) };
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    for (hit, number) in hits.chunks(1).zip(1..).take_while(|_| !interrupt::requested()) {
        let time = match wall_clock(index, hit[0].start) {
            Some(time) => time.strftime("%F_%H-%M-%S").to_string(),
            None => format!("{}s", hit[0].start.as_secs()),
        };
        write(hit, &folder.join(format!("{number:04}_{time}.mp4")))?;
    }
    Ok(())
}
