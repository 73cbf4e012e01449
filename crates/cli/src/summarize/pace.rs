//! The flags that shape a summary.

use anyhow::{Context, Result, ensure};
use std::time::Duration;
use stillwatch::summarize::{Event, Pace, parse_time};

const KINDS: &[&str] =
    &["abandoned", "cleared", "removed", "scene_change", "motion", "motion_start", "motion_end"];

#[derive(clap::Args)]
#[command(next_help_heading = "Pace (none of these needs a new analysis)")]
#[group(skip)]
pub struct Args {
    /// The events to slow down for, with commas: abandoned, cleared, removed, scene_change, motion,
    /// or none [default: all but motion]
    #[arg(long, value_name = "KINDS")]
    kinds: Option<String>,
    /// Leave out the video and the events before this time, such as 90 or 1:30
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Leave out those after this time
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// The speed while nothing happens; --duration scales it [default: 32]
    #[arg(long, value_name = "SPEED")]
    max_speed: Option<String>,
    /// How much a change in the amount of foreground slows it; 0 is not at all [default: 25]
    #[arg(long, value_name = "WEIGHT")]
    change_weight: Option<String>,
    /// The speed at an event [default: 1]
    #[arg(long, value_name = "SPEED")]
    event_speed: Option<String>,
    /// How long it stays slow after an event is reported [default: 1]
    #[arg(long, value_name = "SECONDS")]
    event_hold: Option<String>,
    /// How long it is slow on each side of the moment an object was left or taken [default: 1]
    #[arg(long, value_name = "SECONDS")]
    event_margin: Option<String>,
}

impl Args {
    pub fn pace(&self) -> Result<Pace> {
        let mut pace = Pace::default();
        for (key, value) in [
            ("kinds", &self.kinds),
            ("from", &self.from),
            ("to", &self.to),
            ("max_speed", &self.max_speed),
            ("change_weight", &self.change_weight),
            ("event_speed", &self.event_speed),
            ("event_hold", &self.event_hold),
            ("event_margin", &self.event_margin),
        ] {
            let Some(value) = value else { continue };
            pace.set(key, value).with_context(|| format!("--{}", key.replace('_', "-")))?;
        }
        Ok(pace)
    }
}

/// Reads the value of `--duration`.
pub fn length(text: &str) -> Result<Duration> {
    let length = parse_time(text).filter(|length| !length.is_zero());
    length.context("a length is above zero, and written like 90, 1:30 or 5m")
}

/// Refuses a kind that neither the detector nor the `indexed` events have, as it must be a slip.
pub fn check_kinds(pace: &Pace, indexed: &[Event]) -> Result<()> {
    for name in pace.kinds.iter().flatten() {
        let is_known = KINDS.contains(&name.as_str()) || indexed.iter().any(|it| it.is(name));
        ensure!(is_known, "--kinds: `{name}` is not one of {}", KINDS.join(", "));
    }
    Ok(())
}
