//! The fields of an event.

use crate::{ClearReason, Confidence, Direction, EventKind, Label, SceneCause};
use core::time::Duration;
use stillwatch_frame::Rect;

/// An event as a detector gives it. A zone or line is its place in the settings' list.
pub type Event = Record<EventKind, usize>;

/// A zone's identity within one detector. It stays while other zones come and go, and is never
/// given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ZoneId(pub usize);

/// Something that happened in one frame. Times count from the first frame; boxes are input pixels.
///
/// `Kind` says what happened, and `Name` stands for a zone or a line. Later versions add fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<Kind, Name> {
    /// What happened.
    pub kind: Kind,
    /// The object, from 1. An object's events share its id. Zero where there is no object.
    pub id: u64,
    /// The frame, from 0.
    pub frame: u64,
    /// That frame's time.
    pub time: Duration,
    /// When the object came to rest, its place was uncovered, or the motion or the stay started.
    pub since: Duration,
    /// The box of the object or track, the box around all of the motion so far, or the whole frame.
    pub bounds: Rect,
    /// The zone that it happened in. An [`Event`] has `None` if the zone has just been removed.
    pub zone: Option<Name>,
    /// The same zone, removed or not. Only an [`Event`] has this; elsewhere the name serves.
    pub zone_id: Option<ZoneId>,
    /// The track that left the object, crossed the line, or is in the zone.
    pub track: Option<u64>,
    /// The timestamp that the host gave the frame.
    pub timestamp: Option<Duration>,
    /// What the object or track is.
    pub label: Option<Label>,
    /// How sure an alarm is.
    pub confidence: Option<Confidence>,
    /// When the owner went away from an abandoned object.
    pub owner_left: Option<Duration>,
    /// When a cleared object was picked up, which is some time before it is reported.
    pub taken_at: Option<Duration>,
    /// Why an alarm was cleared.
    pub reason: Option<ClearReason>,
    /// Why the scene changed.
    pub cause: Option<SceneCause>,
    /// The line that was crossed.
    pub line: Option<Name>,
    /// Which way it was crossed.
    pub direction: Option<Direction>,
    /// How often it has been crossed that way, this time included.
    pub count: Option<u64>,
    /// How many tracks are in the zone after an entry or exit, or while one loiters.
    pub occupancy: Option<u64>,
    /// Unlike `#[non_exhaustive]`, this lets the stages' crates write `Event { kind, ..now }`.
    #[doc(hidden)]
    pub more: (),
}

impl Event {
    /// An event that is reported as it happens, with no object and no box.
    pub fn new(kind: EventKind, frame: u64, time: Duration) -> Self {
        Self::bare(kind, frame, time)
    }
}

impl<Kind, Name> Record<Kind, Name> {
    pub(crate) fn bare(kind: Kind, frame: u64, time: Duration) -> Self {
        Self {
            kind,
            id: 0,
            frame,
            time,
            since: time,
            bounds: Rect::default(),
            zone: None,
            zone_id: None,
            track: None,
            timestamp: None,
            label: None,
            confidence: None,
            owner_left: None,
            taken_at: None,
            reason: None,
            cause: None,
            line: None,
            direction: None,
            count: None,
            occupancy: None,
            more: (),
        }
    }

    /// The same event, with its kind, zone and line in another form.
    pub fn renamed<K, N>(&self, kind: K, zone: Option<N>, line: Option<N>) -> Record<K, N> {
        Record {
            kind,
            zone,
            zone_id: None,
            line,
            id: self.id,
            frame: self.frame,
            time: self.time,
            since: self.since,
            bounds: self.bounds,
            track: self.track,
            timestamp: self.timestamp,
            label: self.label,
            confidence: self.confidence,
            owner_left: self.owner_left,
            taken_at: self.taken_at,
            reason: self.reason,
            cause: self.cause,
            direction: self.direction,
            count: self.count,
            occupancy: self.occupancy,
            more: (),
        }
    }

    /// An earlier time, such as [`taken_at`](Self::taken_at), on the host's clock. It is counted
    /// back from this frame's timestamp, so it follows any jump that the clock has made since.
    pub fn timestamp_at(&self, time: Duration) -> Option<Duration> {
        Some(self.timestamp?.saturating_sub(self.time.saturating_sub(time)))
    }

    /// [`since`](Self::since) on the host's clock.
    pub fn since_timestamp(&self) -> Option<Duration> {
        self.timestamp_at(self.since)
    }
}
