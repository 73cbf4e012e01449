//! Crossings of one line.

use super::{MAX_SUBJECTS, Step, Subject};
use crate::geometry::{crossing_direction, segments};
use crate::{Direction, Event, EventKind, Line};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory};

/// How often a line has been crossed in each [`Direction`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCounts {
    /// From its left to its right.
    pub left_to_right: u64,
    /// The other way.
    pub right_to_left: u64,
}

/// A crossing that the track may yet take back.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub track: u64,
    pub direction: Direction,
    pub time: Duration,
}

#[derive(Debug)]
pub struct LineRule {
    pub counts: LineCounts,
    pub pending: Vec<Crossing>,
}

impl LineRule {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self { counts: LineCounts::default(), pending: memory.list(MAX_SUBJECTS)? })
    }

    pub(super) fn update(
        &mut self,
        place: usize,
        line: &Line,
        subject: &Subject,
        step: &mut Step<'_>,
    ) {
        self.note_crossing(line, subject, step.now.time);
        let Some(at) = self.pending_of(subject) else { return };
        let awaits_label = subject.label.is_none() && !line.labels.is_empty();
        let is_clear = subject.is_clear_of(segments(&line.points), line.anchor);
        if !subject.ended && (awaits_label || !is_clear) {
            return;
        }
        let Crossing { direction, time, .. } = self.pending[at];
        if line.direction.is_none_or(|only| only == direction)
            && subject.is_among(&line.labels)
            && subject.fits(line.min_area, line.max_area)
        {
            let count = match direction {
                Direction::LeftToRight => &mut self.counts.left_to_right,
                _ => &mut self.counts.right_to_left,
            };
            let event = Event {
                line: Some(place),
                direction: Some(direction),
                count: Some(count.saturating_add(1)),
                ..subject.event(EventKind::LineCrossed, time, step.now)
            };
            if !step.send(event) {
                return;
            }
            *count = count.saturating_add(1);
        }
        self.pending.swap_remove(at);
    }

    fn pending_of(&self, subject: &Subject) -> Option<usize> {
        self.pending.iter().position(|crossing| crossing.track == subject.id)
    }

    /// A step over the line starts a crossing, and a step back cancels it.
    fn note_crossing(&mut self, line: &Line, subject: &Subject, time: Duration) {
        let step = subject.step(line.anchor);
        let Some(direction) = crossing_direction(step, &line.points) else { return };
        match self.pending_of(subject) {
            Some(at) if self.pending[at].direction != direction => _ = self.pending.swap_remove(at),
            Some(_) => {}
            None => self.pending.push(Crossing { track: subject.id, direction, time }),
        }
    }
}
