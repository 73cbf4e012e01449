//! Events that a host hands back, for an index or a summary.

use crate::boundary::text;
use crate::event::*;
use crate::{Outcome, Stop};
use std::ffi::c_char;
use std::time::Duration;
use stillwatch::{
    ClearReason, Confidence, Direction, Label, MAX_SIDE, NamedEvent, SceneCause, Size,
};

impl stillwatch_event {
    /// A copy that owns its names. The caller lends those of the zone and the line.
    pub(crate) unsafe fn to_named(self, kind: &str, time: Duration) -> Outcome<NamedEvent> {
        let name = |pointer: *const c_char, field| {
            // SAFETY: the caller lends the text.
            (!pointer.is_null()).then(|| unsafe { text(pointer, field) }.map(String::from))
        };
        let given = |bit, number: u64| (self.has & bit != 0).then_some(number);
        let time_if = |bit, nanos| given(bit, nanos).map(Duration::from_nanos);
        let label =
            (self.label[0] != 0).then(|| Label::from_bytes(bytemuck::cast_slice(&self.label)));
        Ok(NamedEvent {
            id: self.id,
            since: Duration::from_nanos(self.since_ns),
            bounds: self.bounds.within(Size::new(MAX_SIDE, MAX_SIDE)),
            zone: name(self.zone.name, "zone.name").transpose()?,
            track: Some(self.track).filter(|&id| id != 0),
            timestamp: time_if(STILLWATCH_HAS_TIMESTAMP, self.timestamp_ns),
            label: label.transpose().map_err(|error| Stop::argument(&error))?,
            confidence: (self.has & STILLWATCH_HAS_CONFIDENCE != 0)
                .then(|| Confidence::new(self.confidence)),
            owner_left: time_if(STILLWATCH_HAS_OWNER_LEFT, self.owner_left_ns),
            taken_at: time_if(STILLWATCH_HAS_TAKEN_AT, self.taken_at_ns),
            reason: word(ClearReason::ALL, self.reason),
            cause: word(SceneCause::ALL, self.cause),
            line: name(self.line.name, "line.name").transpose()?,
            direction: word(Direction::ALL, self.direction),
            count: given(STILLWATCH_HAS_COUNT, self.count),
            occupancy: given(STILLWATCH_HAS_OCCUPANCY, self.occupancy),
            ..NamedEvent::new(kind, self.frame, time)
        })
    }
}
