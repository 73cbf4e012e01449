//! Long footage as stretches that can be analysed side by side, on one machine or on many.

use super::chain::Position;
use super::outlook::Outlook;
use super::pass::{Finding, Pass};
use super::{Method, Recording};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use stillwatch::summarize::{Index, IndexWriter};
use twox_hash::XxHash64;

/// The time in which a new detector comes to see as one that has been running does.
const SETTLING: Duration = Duration::from_secs(60);
/// By default a stretch is this many times its overlap with the one before.
const OVERLAPS_A_STRETCH: u32 = 10;
/// The setting under which a saved stretch keeps its [`Ends`].
const ENDS_KEY: &str = "stretch";

/// All that is needed to analyse one stretch.
#[derive(Serialize, Deserialize)]
pub struct Stretch {
    method: Method,
    /// Those from `from` to `to`. Positions count from the archive's first recording.
    recordings: Vec<Recording>,
    /// Whether the archive has only one recording.
    is_alone: bool,
    /// This is before `cut` by the overlap.
    from: Position,
    /// Where the stretch before ends.
    cut: Position,
    to: Option<Position>,
}

/// What is needed to join a saved stretch to its neighbours.
#[derive(Serialize, Deserialize)]
pub struct Ends {
    pub first_frame: Position,
    pub at_cut: Outlook,
    pub at_end: Outlook,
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
        let last = to.map_or(recordings.len() - 1, |to| to.recording);
        let (own, is_alone) = (recordings[from.recording..=last].to_vec(), recordings.len() == 1);
        Stretch { method: method.clone(), recordings: own, is_alone, from, cut, to }
    };
    Ok(cuts.iter().enumerate().map(stretch).collect())
}

impl Stretch {
    /// The name under which its result is saved. Other settings or recordings give another.
    pub fn file_name(&self) -> String {
        let Self { method, recordings, from, to, .. } = self;
        let sources =
            Vec::from_iter(recordings.iter().map(|it| (&it.name, &it.fingerprint, it.start)));
        let identity =
            serde_json::json!([env!("CARGO_PKG_VERSION"), method.settings, sources, from, to]);
        format!("{:016x}.swi", XxHash64::oneshot(0, identity.to_string().as_bytes()))
    }

    /// Analyses the overlap with the stretch before.
    pub fn begin(&self, report: impl FnMut(Finding) -> Result<()>) -> Result<(Pass, Outlook)> {
        let (method, recordings) = (self.method.clone(), self.recordings.clone());
        let mut pass = Pass::new(method, recordings, self.from, self.is_alone);
        pass.advance(Some(self.cut), report).map(|outlook| (pass, outlook))
    }

    /// Takes a pass from the cut to the end. It may be this stretch's own, or an earlier one's.
    pub fn finish(
        &self,
        pass: &mut Pass,
        report: impl FnMut(Finding) -> Result<()>,
    ) -> Result<Outlook> {
        pass.extend(self.from.recording, &self.recordings);
        pass.advance(self.to, report)
    }

    /// Analyses it, and returns what it finds as the bytes of an index.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut findings = Vec::new();
        let mut keep = |finding| {
            findings.push(finding);
            Ok(())
        };
        let (mut pass, at_cut) = self.begin(&mut keep)?;
        let at_end = self.finish(&mut pass, keep)?;
        let first_frame = match findings.first() {
            Some(Finding::Recording(position, _)) => *position,
            _ => self.from,
        };
        let ends = serde_json::to_string(&Ends { first_frame, at_cut, at_end })?;
        let mut writer = IndexWriter::new([(ENDS_KEY, ends)]);
        for finding in findings {
            match finding {
                Finding::Recording(_, source) => writer.begin_source(&source),
                Finding::Frame(seen) => writer.push(&seen),
            }
        }
        Ok(writer.finish())
    }
}

impl Ends {
    pub fn of(saved: &Index) -> Result<Self> {
        let ends = saved.settings().iter().find(|it| it.0 == ENDS_KEY);
        ends.and_then(|it| serde_json::from_str(&it.1).ok()).context("it is not a saved stretch")
    }
}

/// Hands `report` what `index`, which starts at `position`, holds of its first `count` recordings.
pub fn replay(
    index: &Index,
    mut position: Position,
    count: usize,
    mut report: impl FnMut(Finding) -> Result<()>,
) -> Result<()> {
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
