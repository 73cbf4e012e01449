//! An event log against labels.

use crate::input::{Input, Timing};
use crate::text;
use crate::video::Rate;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Duration;
use stillwatch::Config;
use stillwatch_metrics::events::{self, Kind, Labels, Report};

/// What a file of labels says besides the labels.
#[derive(Deserialize)]
struct About {
    frame_rate: Option<f64>,
    alarm_after: Option<f64>,
    /// From the file's own folder.
    video: Option<PathBuf>,
}

/// The report in a line, unless it is an event of a kind that is not scored.
fn parse_report(line: &str) -> Result<Option<Report>> {
    let event: Value = serde_json::from_str(line)?;
    let kind = event.get("event").context("it has no \"event\"")?;
    Ok(Kind::deserialize(kind).is_ok().then(|| Report::deserialize(&event)).transpose()?)
}

/// The frames of a log's events of one kind.
fn frames_of(log: &Path, kind: &str) -> Result<Vec<u64>> {
    let frame = |line: &str| {
        let event: Value = serde_json::from_str(line)?;
        let frame = || event["frame"].as_u64().context("it has no \"frame\"");
        (event["event"] == kind).then(frame).transpose()
    };
    Ok(text::parse_lines(log, frame)?.into_iter().flatten().collect())
}

pub fn score(
    log: &Path,
    truth: &Path,
    alarm_after: Option<f64>,
    rate: Option<Rate>,
) -> Result<Value> {
    let reports: Vec<_> = text::parse_lines(log, parse_report)?.into_iter().flatten().collect();
    let (json, malformed) = (text::read(truth, 16)?, || format!("cannot read {}", truth.display()));
    let labels: Labels = serde_json::from_str(&json).with_context(malformed)?;
    let about: About = serde_json::from_str(&json).with_context(malformed)?;

    let unknown = || format!("the frame rate of {} is unknown; give --frame-rate", truth.display());
    let frame_rate = match rate.map(Rate::per_second).or(about.frame_rate.filter(|&it| it > 0.0)) {
        Some(frame_rate) => frame_rate,
        None => {
            let video = truth.parent().unwrap_or(truth).join(about.video.with_context(unknown)?);
            Input::open(&video, Timing::default()).with_context(unknown)?.stream().rate.per_second()
        }
    };
    let alarm_after =
        alarm_after.or(about.alarm_after).unwrap_or(Config::default().alarm_after.into());
    let alarm_after = Duration::try_from_secs_f64(alarm_after).context("--alarm-after")?;
    let mut score =
        json!(events::score(&reports, &labels, events::Timing { frame_rate, alarm_after }));
    if let Some(motion) = labels.motion {
        let (starts, ends) = (frames_of(log, "motion_start")?, frames_of(log, "motion_end")?);
        score["bad_motion"] = json!(u8::from(!motion.is_met_by(&starts, &ends)));
    }
    Ok(score)
}
