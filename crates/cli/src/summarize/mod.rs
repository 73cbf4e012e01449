//! `stillwatch summarize`: hours of video as minutes, and a report of the events.

mod episode;
mod pace;
mod review;
mod video;

pub use episode::{Episode, Subject, episodes};
pub use review::{Footage, Review, summary_rate};

use crate::archive::{self, Archive};
use crate::output::{Content, Destination, VideoTarget};
use crate::video::timecode;
use crate::{console, interrupt};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::time::Duration;
use stillwatch::summarize::{Index, Pace, Schedule};

/// A fit that misses by more than this share is worth a warning.
const FIT_TOLERANCE: f64 = 0.05;

#[derive(clap::Args)]
pub struct Args {
    /// Write the summary: .mp4, .mov, .mkv, .gif, .y4m, a folder of PNG files, or - for Y4M
    #[arg(long, value_name = "VIDEO", required_unless_present_any = ["report", "dry_run"])]
    out: Option<PathBuf>,
    /// Write a page with a timeline, the events and, if VIDEO is .mp4 or .mov, a player
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Keep the analysis in this file. What is there already is reused, finished or extended
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
    /// Fit the summary to this length, slowing for events first
    #[arg(long, value_name = "SECONDS", value_parser = pace::length, allow_hyphen_values = true)]
    duration: Option<Duration>,
    /// Print the summary's length, and write nothing but the index
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    archive: archive::Args,
    #[command(flatten)]
    pace: pace::Args,
}

pub fn run(args: &Args) -> Result<()> {
    let (config, pace) = (args.archive.settings.config()?, args.pace.pace(None)?);
    let outputs = Vec::from_iter([&args.out, &args.report].into_iter().flat_map(Option::as_deref));
    let [out, report] = [&args.out, &args.report].map(|it| it.as_deref().filter(|_| !args.dry_run));
    let target = out.map(|path| VideoTarget::new(path, Content::Pictures)).transpose()?;

    let mut archive = Archive::open(&args.archive, &config, args.index.as_deref(), &outputs)?;
    pace::check_kinds(&pace, archive.earlier().map_or(&[], Index::events))?;
    let first = archive.recordings.first();
    let (size, rate) = (first.size, summary_rate(first.frame_rate));
    // An output that cannot be written is better found before hours of analysis than after.
    let writer = target.map(|target| target.create(size, rate)).transpose()?;
    let report = report.map(Destination::file).transpose()?;

    let index = archive.index(None)?;
    if interrupt::requested() {
        return Ok(());
    }
    let mut pace = args.pace.pace(Some(&index))?;
    pace.frame_rate = rate.per_second();
    let schedule = schedule(&index, &pace, args.duration)?;
    let review = Review { index: &index, pace: &pace, schedule: &schedule };
    let description = describe(review);
    if args.dry_run {
        return console::print(description);
    }
    console::note(description);
    review.write(&archive.recordings, writer.zip(out), report)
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

fn describe(review: Review<'_>) -> String {
    let Review { index, pace, schedule } = review;
    let events = index.events().iter().filter(|event| pace.slows_for(event)).count();
    let episodes = episodes(index, pace);
    format!(
        "summary: {:.2} s ({} frames) for {} of video, {:.1}× as fast; events: {events}; stretches of motion: {}",
        schedule.length().as_secs_f64(),
        schedule.frames(),
        timecode(review.recorded()),
        review.recorded().div_duration_f64(schedule.length()).max(1.0),
        episodes.iter().filter(|episode| episode.first.is("motion")).count(),
    )
}
