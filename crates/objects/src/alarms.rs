//! When an object is worth an alarm. This is policy, and has no say in what a region is.

use crate::region::{Alarm, Region, State};
use crate::{Input, Report};
use stillwatch_event::{ClearReason, EventKind};

fn report(kind: EventKind, object: &Region, Alarm { bounds, shift, zone }: Alarm) -> Report {
    let Region { id, label, since, .. } = *object;
    Report { id, shift, zone, label, ..Report::new(kind, bounds, since.stream) }
}

/// Raises the alarm of an object in plain view, if it has been unattended for long enough.
pub fn raise_if_due(object: &mut Region, input: &Input<'_>) -> Option<Report> {
    let (zone, alarm_after) =
        object.rule(input.policy, input.settings).filter(|_| object.state == State::Object)?;
    if input.now.since(object.attended) < alarm_after
        || object.owner.is_some_and(|owner| owner.may_be_back())
        || !object.opinion.veto(input.now).is_zero()
        || input.settings.second_opinion && object.opinion.is_awaited(input.now)
    {
        return None;
    }
    let alarm = Alarm { bounds: object.bounds, shift: input.shift, zone };
    (object.state, object.alarm) = (State::Alarmed, Some(alarm));
    Some(Report {
        confidence: Some(object.confidence(input.settings)),
        owner_left: object.owner_left(),
        ..report(EventKind::Abandoned, object, alarm)
    })
}

/// The clearance that is owed when an object is no longer followed, if its alarm is still open.
pub fn clearance(object: &Region, reason: ClearReason) -> Option<Report> {
    let alarm = object.alarm.filter(|_| !object.dismissed)?;
    Some(Report {
        reason: Some(reason),
        taken_at: (reason == ClearReason::Taken).then_some(object.seen.stream),
        ..report(EventKind::Cleared, object, alarm)
    })
}
