//! One pass of a detector over a video, feeding every output.

use crate::console::{self, Progress};
use crate::input::{Input, Outage};
use crate::interrupt;
use crate::output::Destination;
use crate::signal::Signal;
use crate::span::{self, Span};
use crate::video::{VideoFrame, timecode};
use anyhow::{Result, ensure};
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::time::Instant;
use stillwatch::{Detector, Event, EventKind, Line, LineCounts, Rect, Zone, ZoneCounts};

/// An output that follows the analysis frame by frame.
pub trait Recorder {
    /// Tells `detector` what it should know before the next frame.
    fn prepare(&mut self, _: &mut Detector) -> Result<()> {
        Ok(())
    }

    /// Takes a frame that `detector` has just analysed.
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()>;

    /// Takes an event about the stream, which the detector has not seen.
    fn record_signal(&mut self, _: &Event, _utc: Option<Timestamp>, _: &Detector) -> Result<()> {
        Ok(())
    }

    /// Completes the output, and returns it ready to be committed if it is a file.
    fn finish(self: Box<Self>) -> Result<Option<Destination>>;

    /// The same after an error, for an output that must not pass for whole.
    fn abandon(self: Box<Self>) -> Result<Option<Destination>> {
        self.finish()
    }
}

/// What the summary reports.
#[derive(Default)]
struct Tally {
    frames: u64,
    foreground_shares: f64,
    events: BTreeMap<&'static str, u64>,
}

/// Analyses `input` to its end or to Ctrl-C, puts the outputs in place, and prints a summary.
///
/// After an error, what could be written is kept, but replaces no earlier file.
pub fn run(
    input: &mut Input,
    detector: &mut Detector,
    recorders: Vec<Box<dyn Recorder + '_>>,
) -> Result<()> {
    run_span(input, detector, recorders, span::WHOLE)
}

/// The same for the frames within `span`.
pub fn run_span(
    input: &mut Input,
    detector: &mut Detector,
    mut recorders: Vec<Box<dyn Recorder + '_>>,
    span: Span,
) -> Result<()> {
    let started = Instant::now();
    let outcome = analyse(input, detector, &mut recorders, span);
    let (mut finished, mut failure) = (Vec::new(), None);
    for recorder in recorders {
        match if outcome.is_ok() { recorder.finish() } else { recorder.abandon() } {
            Ok(destination) => finished.extend(destination),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    let tally = outcome.and_then(|tally| failure.map_or(Ok(tally), Err));
    let Ok(tally) = tally else {
        for path in finished.into_iter().filter_map(|output| output.salvage().ok()?) {
            console::note(format!("kept the unfinished {}", path.display()));
        }
        return tally.map(drop);
    };

    if let Some(damage) = input.damage() {
        console::note(format!("warning: {damage}"));
    }
    if interrupt::requested() {
        console::note("stopped early, as asked");
    }
    console::note(summary(input, detector, &tally, started));
    finished.into_iter().try_for_each(commit)
}

/// Puts an output in its place, and says so.
pub fn commit(output: Destination) -> Result<()> {
    if let Some(path) = output.commit()? {
        console::note(format!("wrote {}", path.display()));
    }
    Ok(())
}

fn analyse(
    input: &mut Input,
    detector: &mut Detector,
    recorders: &mut Vec<Box<dyn Recorder + '_>>,
    span: Span,
) -> Result<Tally> {
    let (progress, mut tally) = (Progress::new(input.stream().duration), Tally::default());
    let (mut first, mut signal) = (None, Signal::default());
    while let Some(frame) = input.next_or(|outage: Outage| {
        progress.note(format!("{}  no signal: {}", timecode(detector.time()), outage.cause));
        let Some(event) = signal.lose(&outage, detector) else { return Ok(()) };
        *tally.events.entry(event.kind.name()).or_default() += 1;
        each(recorders, |it| it.record_signal(&event, Some(outage.utc), detector))
    })? {
        let elapsed = frame.time.saturating_sub(*first.get_or_insert(frame.time));
        if elapsed < span.start {
            detector.skip(Some(frame.time));
            progress.advance_to(frame.time);
            continue;
        } else if elapsed >= span.end {
            break;
        }
        let (before, layout) = (detector.layout(), frame.layout());
        if layout != before || frame.source_changed {
            let change = if layout == before {
                "its pixel format".into()
            } else {
                format!("from {before} to {layout}")
            };
            progress.note(format!("{}  the video changes {change}", timecode(frame.time)));
            detector.restart(layout)?;
        }
        each(recorders, |it| it.prepare(detector))?;
        let foreground = detector.apply(&frame.borrowed())?.count();
        tally.frames += 1;
        tally.foreground_shares += foreground as f64 / layout.size().area() as f64;
        let restored = signal.follow(detector);
        for event in restored.iter().chain(detector.events()) {
            *tally.events.entry(event.kind.name()).or_default() += 1;
            describe(event).into_iter().for_each(|line| progress.note(line));
        }
        if let Some(event) = restored {
            each(recorders, |it| it.record_signal(&event, frame.utc, detector))?;
        }
        each(recorders, |it| it.record(frame, detector))?;
        progress.advance_to(frame.time);
    }
    let is_missed = tally.frames == 0 && span != span::WHOLE && !interrupt::requested();
    ensure!(!is_missed, "{} has no frame between --from and --to", input.name());
    Ok(tally)
}

/// Feeds each output. One that has failed cannot be completed, so it is discarded.
fn each(
    recorders: &mut Vec<Box<dyn Recorder + '_>>,
    mut feed: impl FnMut(&mut dyn Recorder) -> Result<()>,
) -> Result<()> {
    (0..recorders.len()).try_for_each(|index| {
        feed(&mut *recorders[index]).inspect_err(|_| drop(recorders.remove(index)))
    })
}

/// A line about an event that is worth the attention of someone at the terminal.
fn describe(event: &Event) -> Option<String> {
    let (time, Rect { x, y, width, height }) = (timecode(event.time), event.bounds);
    match event.kind {
        kind @ (EventKind::Abandoned | EventKind::Cleared | EventKind::Removed) => {
            Some(format!("{time}  {kind} #{}, {width}×{height} at ({x}, {y})", event.id))
        }
        kind @ (EventKind::SceneChange | EventKind::SignalLost | EventKind::SignalRestored) => {
            Some(format!("{time}  {kind}"))
        }
        _ => None,
    }
}

fn summary(input: &Input, detector: &Detector, tally: &Tally, started: Instant) -> String {
    let (frames, seconds) = (tally.frames, started.elapsed().as_secs_f64());
    let events: Vec<_> =
        tally.events.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    format!(
        "{}: {frames} frames ({}, {}) in {seconds:.1} s, {:.0} a second with {}\n\
         foreground: {:.1}%; events: {}{}",
        input.name(),
        input.stream().layout,
        timecode(detector.time()),
        frames as f64 / seconds,
        detector.level(),
        100.0 * tally.foreground_shares / frames.max(1) as f64,
        if events.is_empty() { "none".into() } else { events.join(", ") },
        counts(detector),
    )
}

/// The running counts of each line and zone, each after a line break.
fn counts(detector: &Detector) -> String {
    let lines = detector.lines().iter().filter_map(|Line { name, .. }| {
        let LineCounts { left_to_right, right_to_left, .. } = detector.line_counts(name).ok()?;
        Some(format!("\nline {name}: {left_to_right} left to right, {right_to_left} right to left"))
    });
    let zones =
        detector.zones().iter().filter(|zone| !zone.ignore).filter_map(|Zone { name, .. }| {
            let ZoneCounts { occupancy, entered, exited, .. } = detector.zone_counts(name).ok()?;
            Some(format!("\nzone {name}: {entered} entered, {exited} exited, {occupancy} inside"))
        });
    lines.chain(zones).collect()
}
