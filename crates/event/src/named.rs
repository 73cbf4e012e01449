//! Events that stand alone, as indexes, files and messages hold them.

use crate::{ClearReason, Record};
use alloc::string::String;
use core::time::Duration;
use stillwatch_frame::Rect;

/// About how long a detector takes to be sure that an object has gone.
const CLEARING_DELAY: Duration = Duration::from_secs(1);

/// An event with its kind, zone and line by name, so that a host can add kinds of its own.
pub type NamedEvent = Record<String, String>;

/// The value of one of an event's [fields](NamedEvent::fields).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A name.
    Text(&'a str),
    /// An id or a frame's number.
    Number(u64),
    /// A time.
    Time(Duration),
    /// A number from 0 to 1.
    Share(f64),
    /// A box.
    Box(Rect),
}

impl NamedEvent {
    /// An event that is reported as it happens, with no object and no box.
    pub fn new(kind: impl Into<String>, frame: u64, time: Duration) -> Self {
        Self::bare(kind.into(), frame, time)
    }

    /// Each field that has a value, under its name in event files. The kind is not among them.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Value<'_>)> {
        use Value::{Number, Share, Text, Time};
        let fields = [
            ("id", Some(Number(self.id))),
            ("frame", Some(Number(self.frame))),
            ("time", Some(Time(self.time))),
            ("since", Some(Time(self.since))),
            ("box", Some(Value::Box(self.bounds))),
            ("zone", self.zone.as_deref().map(Text)),
            ("track", self.track.map(Number)),
            ("line", self.line.as_deref().map(Text)),
            ("direction", self.direction.map(|direction| Text(direction.name()))),
            ("count", self.count.map(Number)),
            ("occupancy", self.occupancy.map(Number)),
            ("label", self.label.as_ref().map(|label| Text(label.name()))),
            ("confidence", self.confidence.map(|it| Share(f64::from(it.percent()) / 100.0))),
            ("owner_left", self.owner_left.map(Time)),
            ("taken_at", self.taken_at.map(Time)),
            ("reason", self.reason.map(|reason| Text(reason.name()))),
            ("cause", self.cause.map(|cause| Text(cause.name()))),
            ("timestamp", self.timestamp.map(Time)),
            ("since_timestamp", self.since_timestamp().map(Time)),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// When there was something to see, which may be long before it was reported.
    pub fn moment(&self) -> Duration {
        match self.kind.as_str() {
            // These end something, and their `since` is its start.
            "cleared" => self.taken_at.unwrap_or(self.time.saturating_sub(CLEARING_DELAY)),
            "motion_end" | "exited" | "signal_restored" => self.time,
            _ => self.since,
        }
        .min(self.time)
    }

    /// Whether it tells that something was taken from its place.
    pub fn is_taking(&self) -> bool {
        let is_taken = self.reason.is_none_or(|reason| reason == ClearReason::Taken);
        self.kind == "removed" || self.kind == "cleared" && is_taken
    }

    /// Whether `name` is its kind, or the first word of it: `motion` names `motion_start` too.
    pub fn is(&self, name: &str) -> bool {
        self.kind.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    }
}

impl Default for NamedEvent {
    fn default() -> Self {
        Self::new("", 0, Duration::ZERO)
    }
}
