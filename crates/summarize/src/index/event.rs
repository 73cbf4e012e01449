//! An event to and from its place in a record.

use super::wire::{self, nanoseconds};
use crate::Event;
use core::time::Duration;
use stillwatch_event::{ClearReason, Confidence, Direction, Label, SceneCause};
use stillwatch_frame::{MAX_SIDE, Rect};

pub fn encode(event: &Event) -> wire::Event {
    let Rect { x, y, width, height } = event.bounds;
    let [x, y, width, height] = [x, y, width, height].map(|pixels| pixels.min(MAX_SIDE) as u32);
    wire::Event {
        kind: event.kind.clone(),
        id: event.id,
        since: nanoseconds(event.since),
        x,
        y,
        width,
        height,
        zone: event.zone.clone(),
        track: event.track,
        timestamp: event.timestamp.map(nanoseconds),
        label: event.label.map(|label| label.name().into()),
        confidence: event.confidence.map(Confidence::get),
        owner_left: event.owner_left.map(nanoseconds),
        taken_at: event.taken_at.map(nanoseconds),
        reason: event.reason.map(|reason| reason.name().into()),
        cause: event.cause.map(|cause| cause.name().into()),
        line: event.line.clone(),
        direction: event.direction.map(|direction| direction.name().into()),
        count: event.count,
        occupancy: event.occupancy,
    }
}

/// Returns `None` for an impossible box. A word that only a later version knows is left out.
pub fn decode(event: wire::Event, frame: u64, time: Duration) -> Option<Event> {
    let side = |pixels: u32| Some(pixels as usize).filter(|&pixels| pixels <= MAX_SIDE);
    Some(Event {
        id: event.id,
        since: Duration::from_nanos(event.since),
        bounds: Rect::new(side(event.x)?, side(event.y)?, side(event.width)?, side(event.height)?),
        zone: event.zone,
        track: event.track,
        timestamp: event.timestamp.map(Duration::from_nanos),
        label: event.label.and_then(|text| Label::new(&text).ok()),
        confidence: event.confidence.map(Confidence::new),
        owner_left: event.owner_left.map(Duration::from_nanos),
        taken_at: event.taken_at.map(Duration::from_nanos),
        reason: event.reason.as_deref().and_then(ClearReason::from_name),
        cause: event.cause.as_deref().and_then(SceneCause::from_name),
        line: event.line,
        direction: event.direction.as_deref().and_then(Direction::from_name),
        count: event.count,
        occupancy: event.occupancy,
        ..Event::new(event.kind, frame, time)
    })
}
