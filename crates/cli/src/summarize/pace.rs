//! The flags that shape a summary.

use crate::archive::times::Moment;
use anyhow::{Context, Result, ensure};
use std::time::Duration;
use stillwatch::EventKind;
use stillwatch::summarize::{Event, Index, Pace, parse_time};

#[derive(clap::Args)]
#[command(next_help_heading = "Pace (none of these needs a new analysis)")]
#[group(skip)]
pub struct Args {
    /// The events to slow down for, with commas, such as abandoned, removed or motion; or none
    /// [default: all, with motion at --motion-speed]
    #[arg(long, value_name = "KINDS")]
    kinds: Option<String>,
    /// Leave out the video and the events before this time, such as 90, 1:30 or "2027-01-04 14:00"
    #[arg(long, value_name = "TIME")]
    from: Option<Moment>,
    /// Leave out those after this time
    #[arg(long, value_name = "TIME")]
    to: Option<Moment>,
    /// The speed while nothing happens; --duration scales it [default: 32]
    #[arg(long, value_name = "SPEED")]
    max_speed: Option<String>,
    /// How much a change in the amount of foreground slows it; 0 is not at all [default: 25]
    #[arg(long, value_name = "WEIGHT")]
    change_weight: Option<String>,
    /// The greatest speed while anything moves; inf is no limit [default: 6]
    #[arg(long, value_name = "SPEED")]
    motion_speed: Option<String>,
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
    /// Times by the wall clock count only once there is an `index` to place them in.
    pub fn pace(&self, index: Option<&Index>) -> Result<Pace> {
        let mut pace = Pace::default();
        for (time, moment) in [(&mut pace.from, self.from), (&mut pace.to, self.to)] {
            match (moment, index) {
                (Some(Moment::Elapsed(given)), _) => *time = given,
                (Some(moment), Some(index)) => *time = moment.within(index)?,
                _ => {}
            }
        }
        ensure!(pace.to > pace.from, "--to must be later than --from, and than the start");
        for (key, value) in [
            ("kinds", &self.kinds),
            ("max_speed", &self.max_speed),
            ("change_weight", &self.change_weight),
            ("motion_speed", &self.motion_speed),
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
    let kinds =
        Vec::from_iter(EventKind::ALL.iter().map(|kind| kind.name()).chain(["motion", "signal"]));
    for name in pace.kinds.iter().flatten() {
        let is_known = kinds.contains(&name.as_str()) || indexed.iter().any(|it| it.is(name));
        ensure!(is_known, "--kinds: `{name}` is not one of {}", kinds.join(", "));
    }
    Ok(())
}
