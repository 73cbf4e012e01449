//! Long footage as stretches that can be analysed side by side, on one machine or on many.

use super::chain::{Chain, Position};
use super::{Method, Recording};
use crate::video::VideoFrame;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use stillwatch::Detector;
use stillwatch::summarize::{Index, IndexWriter, Observation, Source};
use twox_hash::XxHash64;

/// The time in which a new detector comes to see as one that has been running does.
const SETTLING: Duration = Duration::from_secs(60);
/// By default a stretch is this many times its overlap with the one before.
const OVERLAPS_A_STRETCH: u32 = 10;
/// It runs on for at most this many overlaps, for an object that is yet to be judged.
const OVERLAPS_OF_RUN_ON: u32 = 5;
/// The setting under which a saved stretch notes where its first frame is.
const START_KEY: &str = "stretch starts at";

/// What the analysis of a stretch gives, in order.
pub enum Finding {
    /// The next frame is the stretch's first from a recording, and is at this place.
    Recording(Position, Source),
    Frame(Observation),
}

/// All that is needed to analyse one stretch.
#[derive(Serialize, Deserialize)]
pub struct Stretch {
    method: Method,
    /// The number among all recordings of the first one here. Positions count from it.
    first: usize,
    recordings: Vec<Recording>,
    /// This is before the end of the stretch before, by the overlap.
    from: Position,
    to: Option<Position>,
    overlap: Duration,
}

/// The place that comes `by` after `from` in recorded time, if there is one.
fn after(recordings: &[Recording], from: Position, by: Duration) -> Option<Position> {
    let mut time = from.time.saturating_add(by);
    for (recording, Recording { duration, .. }) in
        recordings.iter().enumerate().skip(from.recording)
    {
        if time < *duration {
            return Some(Position { recording, time });
        }
        time -= *duration;
    }
    None
}

/// The place that comes `by` before `from` in recorded time, or else the start.
fn before(recordings: &[Recording], mut from: Position, mut by: Duration) -> Position {
    while by > from.time && from.recording > 0 {
        by -= from.time;
        from = Position {
            recording: from.recording - 1,
            time: recordings[from.recording - 1].duration,
        };
    }
    Position { time: from.time.saturating_sub(by), ..from }
}

/// Equal stretches of at most about `length`, from `start` to the end of `recordings`.
pub fn plan(
    recordings: &[Recording],
    method: &Method,
    start: Position,
    length: Option<Duration>,
) -> Result<Vec<Stretch>> {
    let config = method.config()?;
    let alarms = config.zones.iter().map(|zone| zone.alarm_after).chain([config.alarm_after]);
    // An object that a stretch sees come must have time to raise its alarm.
    let overlap = SETTLING + 2 * Duration::from_secs_f32(alarms.fold(0.0, f32::max));
    let length = length.unwrap_or(overlap * OVERLAPS_A_STRETCH);
    let total = recordings[start.recording..].iter().map(|it| it.duration).sum::<Duration>();
    let total = total.saturating_sub(start.time);
    let count = total.div_duration_f64(length).ceil().max(1.0) as u32;

    let mut cuts = vec![start];
    for mut cut in (1..count).map_while(|it| after(recordings, start, total / count * it)) {
        let recording = &recordings[cut.recording];
        // Each stretch in such a file would have to decode all that comes before it.
        if recording.duration > length && !recording.can_seek(method.timing()) {
            cut = Position { recording: cut.recording + 1, time: Duration::ZERO };
        }
        cuts.extend(Some(cut).filter(|cut| cut.recording < recordings.len()));
    }
    cuts.dedup();
    let stretch = |(number, &cut): (usize, &Position)| {
        let (from, to) = (before(recordings, cut, overlap), cuts.get(number + 1).copied());
        let last = to.and_then(|to| after(recordings, to, overlap * OVERLAPS_OF_RUN_ON));
        let (first, last) = (from.recording, last.map_or(recordings.len() - 1, |it| it.recording));
        let own = |it: Position| Position { recording: it.recording - first, ..it };
        let (method, recordings) = (method.clone(), recordings[first..=last].to_vec());
        Stretch { method, first, recordings, from: own(from), to: to.map(own), overlap }
    };
    Ok(cuts.iter().enumerate().map(stretch).collect())
}

impl Stretch {
    /// The name under which its result is saved. Other settings or recordings give another.
    pub fn file_name(&self) -> String {
        let Self { method, first, recordings, from, to, .. } = self;
        let sources =
            Vec::from_iter(recordings.iter().map(|it| (&it.name, &it.fingerprint, it.start)));
        let identity = serde_json::json!([
            env!("CARGO_PKG_VERSION"),
            method.settings,
            first,
            sources,
            from,
            to
        ]);
        format!("{:016x}.swi", XxHash64::oneshot(0, identity.to_string().as_bytes()))
    }

    /// Hands what it finds to `report`, until its end, Ctrl-C or an error.
    pub fn analyse(&self, mut report: impl FnMut(Finding) -> Result<()>) -> Result<()> {
        let config = self.method.config()?;
        let mut chain = Chain::new(self.recordings.clone(), self.method.timing(), self.from);
        let (mut frame, mut detector, mut ended) = (VideoFrame::default(), None, None);
        while let Some(position) = chain.next(&mut frame)? {
            let detector = match &mut detector {
                None => detector.insert(self.method.detector(
                    chain.stream().context("no recording is open")?,
                    &frame,
                    config.clone(),
                )?),
                Some(detector) if self.to.is_some_and(|to| position >= to) => {
                    let ended = *ended.get_or_insert(detector.time());
                    if !self.must_run_on(detector, ended) {
                        break;
                    }
                    detector
                }
                Some(detector) => detector,
            };
            if let Some(source) = frame.recording.take() {
                let position = Position { recording: self.first + position.recording, ..position };
                report(Finding::Recording(position, *source))?;
            }
            if frame.layout() != detector.layout() || frame.source_changed {
                detector.restart(frame.layout())?;
            }
            detector.apply(&frame.borrowed())?;
            report(Finding::Frame(detector.observation()))?;
        }
        Ok(())
    }

    /// Whether an object is waiting for its alarm that came too early for the next stretch to see.
    fn must_run_on(&self, detector: &Detector, ended: Duration) -> bool {
        let mut waiting = detector.objects().filter(|object| !object.abandoned);
        detector.time() < ended + self.overlap * OVERLAPS_OF_RUN_ON
            && waiting.any(|object| object.since + self.overlap < ended + SETTLING)
    }

    /// Analyses it, and returns what it finds as the bytes of an index.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut writer = None;
        self.analyse(|finding| {
            match finding {
                Finding::Recording(position, source) => {
                    let start = serde_json::to_string(&position)?;
                    writer
                        .get_or_insert_with(|| IndexWriter::new([(START_KEY, start)]))
                        .begin_source(&source);
                }
                Finding::Frame(seen) => writer.iter_mut().for_each(|writer| writer.push(&seen)),
            }
            Ok(())
        })?;
        Ok(writer.unwrap_or_else(|| IndexWriter::new([(START_KEY, "")])).finish())
    }
}

/// Hands `report` what an index or a saved stretch holds of its first `count` recordings.
pub fn replay(
    index: &Index,
    count: usize,
    mut report: impl FnMut(Finding) -> Result<()>,
) -> Result<()> {
    let start = index.settings().iter().find(|it| it.0 == START_KEY && index.frames() > 0);
    let start = start.map(|it| serde_json::from_str(&it.1)).transpose();
    let mut position: Position = start.context("it is not a saved stretch")?.unwrap_or_default();
    let ends = index.sources().iter().skip(1).map(|next| next.first_frame).chain([index.frames()]);
    for (source, end) in index.sources().iter().zip(ends).take(count) {
        ensure!(!crate::interrupt::requested(), "stopped as asked");
        report(Finding::Recording(position, source.clone()))?;
        for seen in (source.first_frame..end).map_while(|frame| index.observation(frame)) {
            report(Finding::Frame(seen))?;
        }
        position = Position { recording: position.recording + 1, time: Duration::ZERO };
    }
    Ok(())
}
