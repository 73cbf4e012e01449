//! The event record, to and from C.

use crate::boundary::Growable;
use crate::{nanos, stillwatch_rect};
use std::ffi::{CStr, c_char};
use std::mem::offset_of;
use std::ptr;
use stillwatch::{ClearReason, Confidence, Direction, EventKind, EventRecord, Label, SceneCause};

/// What happened. Later versions may add kinds.
pub type stillwatch_event_kind = u32;
/// A new object has been at rest for its alarm time. It is sent once for each object.
pub const STILLWATCH_EVENT_ABANDONED: stillwatch_event_kind = 1;
/// An abandoned object has gone again.
pub const STILLWATCH_EVENT_CLEARED: stillwatch_event_kind = 2;
/// Something that was part of the scene has gone. It is sent once for each object.
pub const STILLWATCH_EVENT_REMOVED: stillwatch_event_kind = 3;
/// The lighting, the day or night mode, or the view has changed as a whole.
pub const STILLWATCH_EVENT_SCENE_CHANGE: stillwatch_event_kind = 4;
/// Something has begun to move, in a zone if there are any.
pub const STILLWATCH_EVENT_MOTION_START: stillwatch_event_kind = 5;
/// Nothing has moved there for `motion_hold`.
pub const STILLWATCH_EVENT_MOTION_END: stillwatch_event_kind = 6;
/// The stream has stopped, or its picture has frozen.
pub const STILLWATCH_EVENT_SIGNAL_LOST: stillwatch_event_kind = 7;
/// Live pictures come again.
pub const STILLWATCH_EVENT_SIGNAL_RESTORED: stillwatch_event_kind = 8;
/// A track has crossed a line.
pub const STILLWATCH_EVENT_LINE_CROSSED: stillwatch_event_kind = 9;
/// A track has come into a zone.
pub const STILLWATCH_EVENT_ENTERED: stillwatch_event_kind = 10;
/// A track has left a zone, or has ended in it.
pub const STILLWATCH_EVENT_EXITED: stillwatch_event_kind = 11;
/// A track has stayed in a zone for the zone's `loiter_after`.
pub const STILLWATCH_EVENT_LOITERING: stillwatch_event_kind = 12;

/// Why an alarm has ended, or 0.
pub type stillwatch_reason = u32;
/// The object has gone from its place.
pub const STILLWATCH_REASON_TAKEN: stillwatch_reason = 1;
/// It is still there, and has become part of the scene.
pub const STILLWATCH_REASON_ABSORBED: stillwatch_reason = 2;
/// The view has changed, or the detector was reset or restarted.
pub const STILLWATCH_REASON_LOST_VIEW: stillwatch_reason = 3;

/// Why the scene has changed as a whole, or 0.
pub type stillwatch_cause = u32;
/// The same view has another light.
pub const STILLWATCH_CAUSE_LIGHT: stillwatch_cause = 1;
/// The camera has switched between colour and infrared.
pub const STILLWATCH_CAUSE_INFRARED: stillwatch_cause = 2;
/// The camera looks elsewhere.
pub const STILLWATCH_CAUSE_MOVED: stillwatch_cause = 3;
/// Something hides much of the view.
pub const STILLWATCH_CAUSE_COVERED: stillwatch_cause = 4;
/// The picture has lost its sharpness.
pub const STILLWATCH_CAUSE_DEFOCUSED: stillwatch_cause = 5;
/// The detector was restarted, for frames of a new size or format.
pub const STILLWATCH_CAUSE_FORMAT: stillwatch_cause = 6;

/// Which way a line was crossed, with the picture turned so that the line runs downwards from its
/// first point. Or 0.
pub type stillwatch_direction = u32;
/// From the left of the line to its right.
pub const STILLWATCH_DIRECTION_LEFT_TO_RIGHT: stillwatch_direction = 1;
/// From its right to its left.
pub const STILLWATCH_DIRECTION_RIGHT_TO_LEFT: stillwatch_direction = 2;

/// Bits that tell which of a struct's optional numbers have a value.
pub type stillwatch_has = u32;
/// `timestamp_ns` and `since_timestamp_ns`.
pub const STILLWATCH_HAS_TIMESTAMP: stillwatch_has = 1;
/// `confidence`.
pub const STILLWATCH_HAS_CONFIDENCE: stillwatch_has = 2;
/// `owner_left_ns`.
pub const STILLWATCH_HAS_OWNER_LEFT: stillwatch_has = 4;
/// `taken_at_ns`.
pub const STILLWATCH_HAS_TAKEN_AT: stillwatch_has = 8;
/// `count`.
pub const STILLWATCH_HAS_COUNT: stillwatch_has = 16;
/// `occupancy`.
pub const STILLWATCH_HAS_OCCUPANCY: stillwatch_has = 32;

/// `bit` if there is a value.
pub(crate) fn has<T>(bit: stillwatch_has, value: Option<T>) -> stillwatch_has {
    value.map_or(0, |_| bit)
}

/// The word that a constant stands for. Constants count from 1, in the order of `all`.
pub(crate) fn word<T: Copy>(all: &[T], constant: u32) -> Option<T> {
    all.get(constant.checked_sub(1)? as usize).copied()
}

fn name_or_unknown(name: Option<&'static CStr>) -> *const c_char {
    name.unwrap_or(c"unknown").as_ptr()
}

/// The name of a kind in event files, such as "scene_change", or "unknown". The text is static.
/// Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_event_name(kind: stillwatch_event_kind) -> *const c_char {
    name_or_unknown(word(EventKind::ALL, kind).map(EventKind::c_name))
}

/// The same for a reason. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_reason_name(reason: stillwatch_reason) -> *const c_char {
    name_or_unknown(word(ClearReason::ALL, reason).map(ClearReason::c_name))
}

/// The same for a cause. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_cause_name(cause: stillwatch_cause) -> *const c_char {
    name_or_unknown(word(SceneCause::ALL, cause).map(SceneCause::c_name))
}

/// The same for a direction. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_direction_name(direction: stillwatch_direction) -> *const c_char {
    name_or_unknown(word(Direction::ALL, direction).map(Direction::c_name))
}

/// The zone that something is in, or the line that it crossed.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_zone {
    /// Its name, or NULL for none. The detector owns the text, until its settings next change.
    pub name: *const c_char,
    /// Its place among the zones or the lines, from 0. It is -1 for none, or a zone just removed.
    pub index: isize,
}

impl stillwatch_zone {
    pub(crate) const NONE: Self = Self { name: ptr::null(), index: -1 };
}

/// A label's text and then zeros, or only zeros for none.
pub(crate) fn label_text(label: Option<Label>) -> [c_char; 32] {
    bytemuck::cast(label.map(Label::to_bytes).unwrap_or_default())
}

/// Something that happened in one frame. Times count from the first frame.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_event {
    /// sizeof(stillwatch_event).
    pub struct_size: u32,
    /// What happened.
    pub kind: stillwatch_event_kind,
    /// The object, from 1. An object's events share its id. Zero where there is no object.
    pub id: u64,
    /// The frame, from 0.
    pub frame: u64,
    /// That frame's time.
    pub time_ns: u64,
    /// When the object came to rest, its place was uncovered, or the motion or the stay started.
    pub since_ns: u64,
    /// The track that left the object, crossed the line or is in the zone. Or zero.
    pub track: u64,
    /// The box of the object or track, the box around the motion so far, or the whole frame.
    pub bounds: stillwatch_rect,
    /// Where it happened.
    pub zone: stillwatch_zone,
    /// The line that was crossed.
    pub line: stillwatch_zone,
    /// Which way it was crossed.
    pub direction: stillwatch_direction,
    /// Which of the numbers below have a value. The others are zero.
    pub has: stillwatch_has,
    /// The timestamp that the host gave the frame.
    pub timestamp_ns: u64,
    /// `since_ns` on the host's clock, counted back from that timestamp.
    pub since_timestamp_ns: u64,
    /// When the owner went away from an abandoned object.
    pub owner_left_ns: u64,
    /// When a cleared object was picked up.
    pub taken_at_ns: u64,
    /// How often the line has been crossed that way, this time included.
    pub count: u64,
    /// How many tracks are in the zone after an entry or exit, or while one loiters.
    pub occupancy: u64,
    /// How sure an alarm is, from 0 to 1.
    pub confidence: f32,
    /// Why an alarm was cleared.
    pub reason: stillwatch_reason,
    /// Why the scene changed.
    pub cause: stillwatch_cause,
    /// Zero.
    pub reserved: u32,
    /// What the object or track is, such as "person", or "".
    pub label: [c_char; 32],
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for stillwatch_event {
    const FIRST_SIZE: usize = offset_of!(Self, line);
}

/// An event whose kind C may not know, and whose names C can read.
pub(crate) type Borrowed = EventRecord<Option<EventKind>, stillwatch_zone>;

impl From<Borrowed> for stillwatch_event {
    fn from(event: Borrowed) -> Self {
        Self {
            struct_size: 0,
            kind: event.kind.map_or(0, |kind| kind as u32 + 1),
            id: event.id,
            frame: event.frame,
            time_ns: nanos(event.time),
            since_ns: nanos(event.since),
            track: event.track.unwrap_or(0),
            bounds: event.bounds.into(),
            zone: event.zone.unwrap_or(stillwatch_zone::NONE),
            line: event.line.unwrap_or(stillwatch_zone::NONE),
            direction: event.direction.map_or(0, |direction| direction as u32 + 1),
            has: has(STILLWATCH_HAS_TIMESTAMP, event.timestamp)
                | has(STILLWATCH_HAS_CONFIDENCE, event.confidence)
                | has(STILLWATCH_HAS_OWNER_LEFT, event.owner_left)
                | has(STILLWATCH_HAS_TAKEN_AT, event.taken_at)
                | has(STILLWATCH_HAS_COUNT, event.count)
                | has(STILLWATCH_HAS_OCCUPANCY, event.occupancy),
            timestamp_ns: event.timestamp.map_or(0, nanos),
            since_timestamp_ns: event.since_timestamp().map_or(0, nanos),
            owner_left_ns: event.owner_left.map_or(0, nanos),
            taken_at_ns: event.taken_at.map_or(0, nanos),
            count: event.count.unwrap_or(0),
            occupancy: event.occupancy.unwrap_or(0),
            confidence: event.confidence.map_or(0.0, Confidence::get),
            reason: event.reason.map_or(0, |reason| reason as u32 + 1),
            cause: event.cause.map_or(0, |cause| cause as u32 + 1),
            reserved: 0,
            label: label_text(event.label),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;
    use stillwatch::NamedEvent;

    #[test]
    fn the_header_numbers_each_word_by_its_place() {
        let header = include_str!("../../../include/stillwatch.h");
        let check = |prefix: &str, names: Vec<&str>| {
            for (number, name) in (1..).zip(names) {
                let line = format!("#define STILLWATCH_{prefix}_{} {number}", name.to_uppercase());
                assert!(header.lines().any(|it| it == line), "{line}");
            }
        };
        check("EVENT", EventKind::ALL.iter().map(|it| it.name()).collect());
        check("REASON", ClearReason::ALL.iter().map(|it| it.name()).collect());
        check("CAUSE", SceneCause::ALL.iter().map(|it| it.name()).collect());
        check("DIRECTION", Direction::ALL.iter().map(|it| it.name()).collect());
    }

    #[test]
    fn every_field_goes_to_c_and_back() {
        let time = Duration::from_secs;
        let event = NamedEvent {
            id: 3,
            since: time(2),
            bounds: stillwatch::Rect::new(1, 2, 3, 4),
            zone: Some("yard".into()),
            track: Some(5),
            timestamp: Some(time(109)),
            label: Some(Label::VEHICLE),
            confidence: Some(Confidence::new(0.0)),
            owner_left: Some(time(0)),
            taken_at: Some(time(8)),
            reason: Some(ClearReason::LostView),
            cause: Some(SceneCause::Covered),
            line: Some("gate".into()),
            direction: Some(Direction::RightToLeft),
            count: Some(6),
            occupancy: Some(0),
            ..NamedEvent::new("own", 7, time(9))
        };
        let place = |name: &CStr| Some(stillwatch_zone { name: name.as_ptr(), index: -1 });
        let given = stillwatch_event::from(event.renamed(None, place(c"yard"), place(c"gate")));
        assert_eq!(given.since_timestamp_ns, 102_000_000_000);
        // SAFETY: both names are static.
        assert_eq!(unsafe { given.to_named("own", time(9)) }.ok(), Some(event));
    }
}
