//! What a detector reports.

use crate::Rect;
use core::time::Duration;
pub use stillwatch_event::{
    ClearReason, Confidence, Direction, Event, EventKind, Label, LabelError, NamedEvent,
    Record as EventRecord, SceneCause, Value as EventValue, ZoneId,
};

/// An object that is at rest in the scene now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StaticObject {
    /// The id that its events carry.
    pub id: u64,
    /// Its box, in input pixels.
    pub bounds: Rect,
    /// When it came to rest.
    pub since: Duration,
    /// Whether it has been reported as abandoned.
    pub abandoned: bool,
    /// The place in [`Config::zones`](crate::Config::zones) of the zone that holds it.
    pub zone: Option<usize>,
    /// What it is.
    pub label: Option<Label>,
    /// How sure it is that this is an object.
    pub confidence: Option<Confidence>,
    /// When its owner went away from it.
    pub owner_left: Option<Duration>,
}
