//! The settings of a summary.

use crate::{Error, Event};
use alloc::{borrow::ToOwned, format, string::String, string::ToString, vec::Vec};
use core::time::Duration;

pub(crate) const A_TIME: &str = "a time such as 90, 1:30 or 1:02:03.5";

/// How fast a summary runs, and what it slows down for. Speeds are multiples of real time.
///
/// ```
/// let mut pace = stillwatch_summarize::Pace::default();
/// pace.max_speed = 64.0;
/// pace.set("kinds", "abandoned, motion")?;
/// pace.set("from", "1:30")?;
/// assert_eq!(pace.from.as_secs(), 90);
/// # Ok::<(), stillwatch_summarize::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// The summary's frames a second.
    pub frame_rate: f64,
    /// The speed while nothing happens. It may be infinite.
    pub max_speed: f64,
    /// β: the [markers](crate::ForegroundCue) that a change of the whole frame would set. Zero
    /// ignores the foreground.
    pub change_weight: f64,
    /// α: the share of the foreground's score that outlasts a 25th of a second.
    pub retention: f64,
    /// The greatest speed while anything [moves](crate::MotionCue). It may be infinite.
    pub motion_speed: f64,
    /// The speed at an event.
    pub event_speed: f64,
    /// How long it stays slow after an event is reported.
    pub event_hold: Duration,
    /// How long it is slow on each side of an event's [moment](Event::moment). This needs an index.
    pub event_margin: Duration,
    /// The [names](Event::is) of the events that count. `None` is every kind, with motion slowing
    /// the summary only to `motion_speed`.
    pub kinds: Option<Vec<String>>,
    /// Where the summary starts.
    pub from: Duration,
    /// Where it ends.
    pub to: Duration,
}

impl Default for Pace {
    /// The settings of Heras Evangelio (2014), with a margin, which needs hindsight, and a speed for
    /// motion.
    fn default() -> Self {
        Self {
            frame_rate: 25.0,
            max_speed: 32.0,
            change_weight: 25.0,
            retention: 1.0,
            motion_speed: 6.0,
            event_speed: 1.0,
            event_hold: Duration::from_secs(1),
            event_margin: Duration::from_secs(1),
            kinds: None,
            from: Duration::ZERO,
            to: Duration::MAX,
        }
    }
}

impl Pace {
    /// The keys of [`set`](Self::set), which are the fields' names.
    pub const KEYS: &[&str] = &[
        "frame_rate",
        "max_speed",
        "change_weight",
        "retention",
        "event_speed",
        "event_hold",
        "event_margin",
        "kinds",
        "from",
        "to",
        "motion_speed",
    ];

    /// Changes one setting. Times are as for [`parse_time`], and `kinds` is a list with commas, or
    /// `none`. After an error nothing has changed.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let known = Self::KEYS.iter().find(|&&known| known == key);
        let key = *known.ok_or_else(|| Error::UnknownKey(key.to_owned()))?;
        let refusal = |expected| Error::Value { key, value: value.to_owned(), expected };
        let digits = value.trim().trim_end_matches(['x', '×']);
        let number = || digits.parse().map_err(|_| refusal("a number"));
        let time = || parse_time(value).ok_or_else(|| refusal(A_TIME));
        let mut pace = self.clone();
        match key {
            "frame_rate" => pace.frame_rate = number()?,
            "max_speed" => pace.max_speed = number()?,
            "change_weight" => pace.change_weight = number()?,
            "retention" => pace.retention = number()?,
            "motion_speed" => pace.motion_speed = number()?,
            "event_speed" => pace.event_speed = number()?,
            "event_hold" => pace.event_hold = time()?,
            "event_margin" => pace.event_margin = time()?,
            "from" => pace.from = time()?,
            "to" => pace.to = time()?,
            _ => {
                let names = value.split([',', ' ']).filter(|name| !["", "none"].contains(name));
                pace.kinds = Some(names.map(String::from).collect());
            }
        }
        pace.validate().map(|()| *self = pace)
    }

    /// Checks that each setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        for (key, value, range, expected) in [
            ("frame_rate", self.frame_rate, 0.001..=10_000.0, "from 0.001 to 10000"),
            ("max_speed", self.max_speed, 1.0..=f64::INFINITY, "1 or more"),
            ("motion_speed", self.motion_speed, 1.0..=f64::INFINITY, "1 or more"),
            ("change_weight", self.change_weight, 0.0..=1e6, "from 0 to 1000000"),
            ("retention", self.retention, 0.0..=1.0, "from 0 to 1"),
            ("event_speed", self.event_speed, 1.0..=1e6, "from 1 to 1000000"),
        ] {
            if !range.contains(&value) {
                return Err(Error::Value { key, value: value.to_string(), expected });
            }
        }
        if self.to <= self.from {
            let value = format!("{}", self.to.as_secs_f64());
            return Err(Error::Value { key: "to", value, expected: "later than `from`" });
        }
        Ok(())
    }

    /// Whether the summary covers `time`.
    pub fn covers(&self, time: Duration) -> bool {
        (self.from..=self.to).contains(&time)
    }

    /// Whether the summary covers any of the time from `event`'s moment to its report.
    pub fn covers_event(&self, event: &Event) -> bool {
        event.moment() <= self.to && event.time >= self.from
    }

    /// Whether the summary slows down for `event`.
    pub fn slows_for(&self, event: &Event) -> bool {
        self.covers_event(event) && self.counts(event)
    }

    /// Whether `event` is of one of the [kinds](Self::kinds) that count, whatever its time.
    pub fn counts(&self, event: &Event) -> bool {
        let is_named = |names: &Vec<String>| names.iter().any(|name| event.is(name));
        self.kinds.as_ref().map_or(!event.is("motion"), is_named)
    }
}

/// Reads seconds, `MM:SS` or `H:MM:SS`, each with or without a fraction, or a number with `s`, `m`
/// or `h` after it.
pub fn parse_time(text: &str) -> Option<Duration> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|it| it.is_sign_positive());
    let text = text.trim();
    let with_unit = [("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0)]
        .into_iter()
        .find_map(|(unit, seconds)| Some(number(text.strip_suffix(unit)?)? * seconds));
    let on_a_clock = || {
        let mut parts = text.splitn(3, ':').map(number);
        let first = parts.next()??;
        parts.try_fold(first, |sum, part| Some(sum * 60.0 + part.filter(|&it| it < 60.0)?))
    };
    Duration::try_from_secs_f64(with_unit.or_else(on_a_clock)?).ok()
}
