//! `stillwatch summarize`: hours of video as minutes, and a report of the events.

mod indexing;
mod pace;
mod review;
mod video;

pub use review::{Place, Review, summary_rate};

use crate::output::{Content, Destination, VideoTarget, refuse_clashes};
use crate::video::{Rate, timecode};
use crate::{console, fingerprint, interrupt, pictures, settings};
use anyhow::{Context, Result, ensure};
use indexing::{Recordings, Start};
use std::path::{Path, PathBuf};
use std::time::Duration;
use stillwatch::summarize::{Index, Pace, Schedule};

/// A fit that misses by more than this share is worth a warning.
const FIT_TOLERANCE: f64 = 0.05;

#[derive(clap::Args)]
pub struct Args {
    /// Video files or folders of images from one camera, in the order in which they were recorded
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write the summary: .mp4, .mov, .mkv, .gif, .y4m, a folder of PNG files, or - for Y4M
    #[arg(long, value_name = "VIDEO", required_unless_present_any = ["report", "dry_run"])]
    out: Option<PathBuf>,
    /// Write a page with a timeline, the events and, if VIDEO is .mp4 or .mov, a player
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Reuse the analysis in this file; if there is none yet, save it there
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
    /// Fit the summary to this length, slowing for events first
    #[arg(long, value_name = "SECONDS", value_parser = pace::length, allow_hyphen_values = true)]
    duration: Option<Duration>,
    /// Print the summary's length, and write nothing but the index
    #[arg(long)]
    dry_run: bool,
    /// Take frames to come at this rate, whatever the input says: for images and raw streams
    #[arg(long, value_name = "RATE")]
    frame_rate: Option<Rate>,
    #[command(flatten)]
    pace: pace::Args,
    #[command(flatten)]
    settings: settings::Args,
    #[command(flatten)]
    pictures: pictures::Args,
}

pub fn run(args: &Args) -> Result<()> {
    let (config, mut pace) = (args.settings.config()?, args.pace.pace()?);
    check_paths(args)?;
    let [out, report] = [&args.out, &args.report].map(|it| it.as_deref().filter(|_| !args.dry_run));
    let target = out.map(|path| VideoTarget::new(path, Content::Pictures)).transpose()?;

    let recordings = Recordings::new(args, config);
    let start = recordings.start()?;
    pace::check_kinds(
        &pace,
        if let Start::Indexed(index) = &start { index.events() } else { &[] },
    )?;
    let (size, rate) = start.size_and_rate();
    let rate = summary_rate(rate);
    pace.frame_rate = rate.per_second();
    // An output that cannot be written is better found before hours of analysis than after.
    let writer = target.map(|target| target.create(size, rate)).transpose()?;
    let report = report.map(Destination::file).transpose()?;

    let index = recordings.index(start)?;
    if interrupt::requested() {
        return Ok(());
    }
    let schedule = schedule(&index, &pace, args.duration)?;
    let description = describe(&index, &pace, &schedule);
    if args.dry_run {
        return console::print(description);
    }
    console::note(description);
    let review = Review { index: &index, pace: &pace, schedule: &schedule };
    review.write(|recording| recordings.open(recording), writer.zip(out), report)
}

fn check_paths(args: &Args) -> Result<()> {
    for input in &args.inputs {
        if input != Path::new("-") && !input.to_string_lossy().contains("://") {
            input.metadata().with_context(|| format!("cannot read {}", input.display()))?;
        }
        ensure!(
            fingerprint::is_stored(input),
            "a summary reads its input twice, which a stream does not allow; save it to a file first"
        );
    }
    let inputs = args.inputs.iter().map(PathBuf::as_path);
    let inputs = inputs.chain(args.settings.file()).chain(args.pictures.files());
    let outputs = [&args.out, &args.report, &args.index].into_iter().flat_map(Option::as_deref);
    refuse_clashes(&Vec::from_iter(inputs), &Vec::from_iter(outputs))
}

fn schedule(index: &Index, pace: &Pace, wanted: Option<Duration>) -> Result<Schedule> {
    let schedule = match wanted {
        Some(length) => Schedule::fit(index, pace, length),
        None => Schedule::new(index, pace),
    }?;
    let end = timecode(index.duration());
    ensure!(
        schedule.frames() > 0,
        "no frame lies between --from and --to; the video ends at {end}"
    );
    let length = schedule.length().as_secs_f64();
    if wanted.is_some_and(|it| (length / it.as_secs_f64() - 1.0).abs() > FIT_TOLERANCE) {
        console::note(format!(
            "warning: {length:.2} s is the nearest to --duration that this video allows, \
             since a summary is never slower than real time and has whole frames"
        ));
    }
    Ok(schedule)
}

fn describe(index: &Index, pace: &Pace, schedule: &Schedule) -> String {
    let source = index.duration().min(pace.to).saturating_sub(pace.from);
    let events = index.events().iter().filter(|event| pace.slows_for(event)).count();
    format!(
        "summary: {:.2} s ({} frames) for {} of video, {:.1}× as fast; events: {events}",
        schedule.length().as_secs_f64(),
        schedule.frames(),
        timecode(source),
        source.div_duration_f64(schedule.length()).max(1.0),
    )
}
