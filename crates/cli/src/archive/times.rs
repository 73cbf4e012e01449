//! When a recording was made, by its name or its container, and wall-clock times in an index.

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime, civil};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use stillwatch::summarize::{Index, Source, parse_time};

/// Numbers in a name are a date only within these years.
const YEARS: std::ops::Range<i16> = 1990..2100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The date and time in each file's name
    Name,
    /// The creation time that each file states
    Container,
    /// Neither: each recording follows the one before
    None,
}

#[derive(clap::Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[command(next_help_heading = "True times of recordings")]
#[group(skip)]
pub struct Args {
    /// Where recordings' start times come from [default: their names, or else their containers]
    #[arg(long, value_name = "WHERE")]
    pub times: Option<Origin>,
    /// How names hold the time, as for strftime and without the extension: cam1_%d.%m.%Y_%H%M
    #[arg(long, value_name = "FORMAT", conflicts_with = "times")]
    pub name_format: Option<String>,
    /// The day, such as 2027-01-04, for a --name-format that has only the time
    #[arg(long, value_name = "DATE", requires = "name_format")]
    pub date: Option<civil::Date>,
    /// The zone of the camera's clock: UTC, +01:00 or Europe/Rome [default: this computer's]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub time_zone: Option<String>,
}

/// The time of a recording's first frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Start {
    /// Since 1970.
    pub utc: Duration,
    pub offset_seconds: i32,
}

impl Start {
    pub fn new(time: &ZonedDateTime) -> Option<Self> {
        let utc = time.timestamp().as_duration().try_into().ok()?;
        YEARS
            .contains(&time.year())
            .then_some(Self { utc, offset_seconds: time.offset().seconds() })
    }

    pub fn of(source: &Source) -> Option<Self> {
        Some(Self { utc: source.started?, offset_seconds: source.utc_offset })
    }

    pub fn assign(start: Option<Self>, source: &mut Source) {
        source.started = start.map(|start| start.utc);
        source.utc_offset = start.map_or(0, |start| start.offset_seconds);
    }
}

impl Args {
    pub fn zone(&self) -> Result<TimeZone> {
        let Some(name) = &self.time_zone else { return Ok(TimeZone::system()) };
        let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name);
        zone.with_context(|| {
            format!("--time-zone: `{name}` is not like UTC, +01:00 or Europe/Rome")
        })
    }

    /// The start that a recording's `name`, which may have folders in it, states.
    pub fn start_in_name(&self, name: &str, zone: &TimeZone) -> Result<Option<Start>> {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let own = stem.rsplit('/').next().unwrap_or(stem);
        let Some(format) = &self.name_format else {
            let time = time_in(own, zone).or_else(|| time_in(stem, zone));
            return Ok(time.as_ref().and_then(Start::new));
        };
        // The format may be for the name's end, its start or its middle.
        let is_boundary = |&at: &usize| !stem[..at].ends_with(|it: char| it.is_ascii_digit());
        let mut places = stem.char_indices().map(|(at, _)| at).filter(is_boundary);
        let found = places.find_map(|at| BrokenDownTime::parse_prefix(format, &stem[at..]).ok());
        let Some((parts, _)) = found else { return Ok(None) };
        if let Ok(instant) = parts.to_timestamp() {
            return Ok(Start::new(&instant.to_zoned_datetime(zone.clone())));
        }
        let date = parts.to_date().ok().or(self.date);
        let date = date.context("--name-format has no whole date; give the day with --date")?;
        Ok(Start::new(&date.to_datetime(parts.to_time()?).to_zoned_datetime(zone.clone())?))
    }
}

/// The first time in `text` that cannot be misread: year to second in that order, or a Unix time.
fn time_in(text: &str, zone: &TimeZone) -> Option<ZonedDateTime> {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let starts = || (0..text.len()).filter(|&at| is_digit(at) && (at == 0 || !is_digit(at - 1)));
    let unix = |at: usize| {
        let digits = text[at..].split(|it: char| !it.is_ascii_digit()).next()?;
        let scale = [(10, 1000), (13, 1)].into_iter().find(|it| it.0 == digits.len())?.1;
        let time = Timestamp::from_millisecond(digits.parse::<i64>().ok()? * scale).ok()?;
        // Later ones start with 20, as a year, month, day and hour do.
        (1_000_000_000..2_000_000_000)
            .contains(&time.as_second())
            .then(|| time.to_zoned_datetime(zone.clone()))
    };
    starts().find_map(|at| date_and_time(&text[at..], zone)).or_else(|| starts().find_map(unix))
}

/// Reads a year, month, day, hour, minute and perhaps a second, with or without marks between them.
fn date_and_time(mut text: &str, zone: &TimeZone) -> Option<ZonedDateTime> {
    let mut field = |digits: usize| {
        let unmarked = text.trim_start_matches(['-', '_', '.', ':', '/', ' ', 'T', 'h', 'm']);
        let (number, rest) = unmarked.split_at_checked(digits)?;
        number.bytes().all(|byte| byte.is_ascii_digit()).then(|| text = rest)?;
        number.parse::<i16>().ok()
    };
    let year = field(4).filter(|year| YEARS.contains(year))?;
    let [month, day, hour, minute, second] = [2; 5].map(|digits| field(digits).map(|it| it as i8));
    let time =
        civil::DateTime::new(year, month?, day?, hour?, minute?, second.unwrap_or(0), 0).ok()?;
    let is_utc =
        text.starts_with('Z') || text.trim_start_matches(['-', '_', ' ']).starts_with("UTC");
    let instant = time.to_zoned_datetime(if is_utc { TimeZone::UTC } else { zone.clone() }).ok()?;
    Some(instant.with_time_zone(zone.clone()))
}

/// What the clocks at the camera showed at an index's `time`, if that is known.
pub fn wall_clock(index: &Index, time: Duration) -> Option<ZonedDateTime> {
    let offset = Offset::from_seconds(index.sources()[index.locate(time)?.0].utc_offset).ok()?;
    let instant = Timestamp::UNIX_EPOCH.checked_add(index.utc(time)?).ok()?;
    Some(instant.to_zoned_datetime(offset.to_time_zone()))
}

/// A time that a user has typed: from the start of the recordings, or by the wall clock.
#[derive(Clone, Copy)]
pub enum Moment {
    Elapsed(Duration),
    /// By the clocks at the camera.
    Local(civil::DateTime),
    Instant(Timestamp),
}

impl std::str::FromStr for Moment {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let local = || text.trim().parse().ok().map(Self::Local);
        let dated = || text.trim().parse().ok().map(Self::Instant).or_else(local);
        let moment = parse_time(text).map(Self::Elapsed).or_else(dated);
        moment.context("a time is written like 90, 1:30, 5m or \"2027-01-04 14:00\"")
    }
}

impl Moment {
    /// Its time in `index`. One before the first recording is zero.
    pub fn within(self, index: &Index) -> Result<Duration> {
        if let Self::Elapsed(time) = self {
            return Ok(time);
        }
        ensure!(!index.sources().is_empty(), "the index has no true times");
        let mut time = Duration::ZERO;
        for source in index.sources() {
            let instant = match self {
                Self::Local(local) => {
                    Offset::from_seconds(source.utc_offset)?.to_timestamp(local)?
                }
                Self::Instant(instant) => instant,
                Self::Elapsed(_) => continue,
            };
            let Some(started) = source.started else {
                bail!(
                    "the time of {} is not known, so give times from the start, like 1:30",
                    source.name
                )
            };
            let utc = Duration::try_from(instant.as_duration()).unwrap_or_default();
            if let (Some(within), Some(start)) =
                (utc.checked_sub(started), index.time(source.first_frame))
            {
                time = start + within;
            }
        }
        Ok(time)
    }
}

/// Lays recordings out in time, with the gaps between them.
#[derive(Default)]
pub struct Timeline {
    /// The wall clock at time zero.
    origin: Option<Duration>,
    /// One frame after the last so far.
    end: Duration,
}

impl Timeline {
    /// When the next recording starts: at its true time, unless that is unknown or already past.
    pub fn begin(&mut self, started: Option<Duration>) -> Duration {
        let Some(started) = started else { return self.end };
        let origin = *self.origin.get_or_insert(started.saturating_sub(self.end));
        self.end.max(started.saturating_sub(origin))
    }

    /// Notes a frame at `time`, which lasts for `interval`.
    pub fn pass(&mut self, time: Duration, interval: Duration) {
        self.end = time.saturating_add(interval);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(args: &Args, name: &str) -> Option<String> {
        let start = args.start_in_name(name, &Offset::constant(1).to_time_zone()).unwrap()?;
        Some(Timestamp::UNIX_EPOCH.checked_add(start.utc).unwrap().to_string())
    }

    #[test]
    fn the_names_that_recorders_give_are_read_and_ambiguous_ones_are_not() {
        for name in [
            "2027-01-04_08-30-00.mp4",
            "cam 2 2027.01.04 08h30m.mkv",
            "ch01_20270104083000_20270104090000.dav",
            "20270104T073000Z.mp4",
            "2027-01-04/08/30.00.mp4",
            "2001/yard-1799047800.ts",
            "1799047800000.mp4",
        ] {
            assert_eq!(
                read(&Args::default(), name).as_deref(),
                Some("2027-01-04T07:30:00Z"),
                "{name}"
            );
        }
        for name in
            ["04-01-2027_08-30.mp4", "0830.mp4", "2027010408.mp4", "20271304083000.mp4", "é.mp4"]
        {
            assert_eq!(read(&Args::default(), name), None, "{name}");
        }
    }

    #[test]
    fn a_format_settles_what_is_ambiguous() {
        let with =
            |format: &str, date| Args { name_format: Some(format.into()), date, ..Args::default() };
        let expected = Some("2027-01-04T07:30:00Z".to_owned());
        assert_eq!(read(&with("%d-%m-%Y_%H-%M", None), "gate 04-01-2027_08-30 hd.mp4"), expected);
        assert_eq!(read(&with("%H%M", Some(civil::date(2027, 1, 4))), "0830.mp4"), expected);
        assert!(with("%H%M", None).start_in_name("0830.mp4", &TimeZone::UTC).is_err());
    }
}
