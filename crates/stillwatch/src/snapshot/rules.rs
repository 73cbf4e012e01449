//! Counts, crossings and stays, to and from the terms of a snapshot.

use super::values::{bounds, label, label_text, nanoseconds, rect};
use crate::rules::{Crossing, LineRule, MAX_SUBJECTS, Phase, Rules, Stay, Subject, ZoneRule};
use crate::{Direction, LineCounts};
use core::time::Duration;
use stillwatch_snapshot::{Grid, zoning as saved};

pub fn describe(rules: &Rules) -> saved::Rules {
    let subject = |subject: &Subject| saved::Subject {
        id: subject.id,
        bounds: bounds(subject.bounds),
        label: label_text(subject.label),
        seen: nanoseconds(subject.seen),
        ended: subject.ended,
    };
    saved::Rules {
        subjects: rules.subjects.iter().map(subject).collect(),
        lines: rules.lines.iter().map(describe_line).collect(),
        zones: rules.zones.iter().map(describe_zone).collect(),
    }
}

fn describe_line(rule: &LineRule) -> saved::LineRule {
    let crossing = |crossing: &Crossing| saved::Crossing {
        track: crossing.track,
        left_to_right: crossing.direction == Direction::LeftToRight,
        time: nanoseconds(crossing.time),
    };
    saved::LineRule {
        left_to_right: rule.counts.left_to_right,
        right_to_left: rule.counts.right_to_left,
        pending: rule.pending.iter().map(crossing).collect(),
    }
}

fn describe_zone(rule: &ZoneRule) -> saved::ZoneRule {
    let stay = |stay: &Stay| saved::Stay {
        track: stay.track,
        entered: stay.phase != Phase::Arriving,
        loitering: stay.phase == Phase::Loitering,
        since: nanoseconds(stay.since),
        first_inside: nanoseconds(stay.first_inside),
        last_inside: nanoseconds(stay.last_inside),
    };
    let stays = rule.stays.iter().map(stay).collect();
    saved::ZoneRule { entered: rule.entered, exited: rule.exited, stays }
}

/// Fills new rules.
pub fn restore(rules: &mut Rules, saved: &saved::Rules, frame: Grid) {
    rules.subjects.extend(saved.subjects.iter().take(MAX_SUBJECTS).map(|subject| Subject {
        id: subject.id,
        bounds: rect(subject.bounds, frame),
        previous: rect(subject.bounds, frame),
        label: label(&subject.label),
        seen: Duration::from_nanos(subject.seen),
        ended: subject.ended,
    }));
    rules.lines.iter_mut().zip(&saved.lines).for_each(|(rule, saved)| restore_line(rule, saved));
    rules.zones.iter_mut().zip(&saved.zones).for_each(|(rule, saved)| restore_zone(rule, saved));
}

fn restore_line(rule: &mut LineRule, saved: &saved::LineRule) {
    let saved::LineRule { left_to_right, right_to_left, .. } = *saved;
    rule.counts = LineCounts { left_to_right, right_to_left };
    rule.pending.extend(saved.pending.iter().take(MAX_SUBJECTS).map(|crossing| Crossing {
        track: crossing.track,
        direction: match crossing.left_to_right {
            true => Direction::LeftToRight,
            false => Direction::RightToLeft,
        },
        time: Duration::from_nanos(crossing.time),
    }));
}

fn restore_zone(rule: &mut ZoneRule, saved: &saved::ZoneRule) {
    (rule.entered, rule.exited) = (saved.entered, saved.exited);
    rule.stays.extend(saved.stays.iter().take(MAX_SUBJECTS).map(|stay| Stay {
        track: stay.track,
        phase: match (stay.entered, stay.loitering) {
            (_, true) => Phase::Loitering,
            (true, _) => Phase::Entered,
            _ => Phase::Arriving,
        },
        since: Duration::from_nanos(stay.since),
        first_inside: Duration::from_nanos(stay.first_inside),
        last_inside: Duration::from_nanos(stay.last_inside),
    }));
}
