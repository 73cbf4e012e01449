//! Stays in one zone.

use super::{MAX_SUBJECTS, Step, Subject};
use crate::geometry::sides;
use crate::pipeline::plan::seconds;
use crate::{Event, EventKind, Zone};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory};

/// A track that never gets clear of the boundary, as in a narrow zone, enters after this long inside.
const ENTRY_TIME: Duration = Duration::from_millis(250);
/// One that waits just outside has left after this long.
const EXIT_TIME: Duration = Duration::from_secs(3);

/// The tracks that are in a zone, and those that have come and gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ZoneCounts {
    /// Those that are in it now.
    pub occupancy: u64,
    /// Entries so far.
    pub entered: u64,
    /// Exits so far.
    pub exited: u64,
}

/// What has been reported of a stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Arriving,
    Entered,
    Loitering,
}

#[derive(Clone, Copy, Debug)]
pub struct Stay {
    pub track: u64,
    pub phase: Phase,
    /// The stream time of its start.
    pub since: Duration,
    /// The watched times of its start, and of the last frame in which the track was inside.
    pub first_inside: Duration,
    pub last_inside: Duration,
}

#[derive(Debug)]
pub struct ZoneRule {
    pub entered: u64,
    pub exited: u64,
    pub stays: Vec<Stay>,
}

impl ZoneRule {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self { entered: 0, exited: 0, stays: memory.list(MAX_SUBJECTS)? })
    }

    pub fn counts(&self) -> ZoneCounts {
        let occupancy = self.stays.iter().filter(|stay| stay.phase != Phase::Arriving).count();
        ZoneCounts { occupancy: occupancy as u64, entered: self.entered, exited: self.exited }
    }

    pub(super) fn update(
        &mut self,
        id: usize,
        zone: &Zone,
        subject: &Subject,
        step: &mut Step<'_>,
    ) {
        let is_inside = !subject.ended && zone.contains(subject.step(zone.anchor)[1]);
        let at = match self.stays.iter().position(|stay| stay.track == subject.id) {
            Some(at) => at,
            None if is_inside => self.begin(subject, step),
            None => return,
        };
        if is_inside {
            self.stays[at].last_inside = subject.seen;
        }
        let (stay, occupancy) = (self.stays[at], self.counts().occupancy);
        if stay.phase == Phase::Arriving && !is_inside {
            self.stays.swap_remove(at);
            return;
        }
        let Some(kind) = stay.due(zone, subject, is_inside) else { return };
        let occupancy = match kind {
            EventKind::Entered => occupancy + 1,
            EventKind::Exited => occupancy - 1,
            _ => occupancy,
        };
        let event = subject.event(kind, stay.since, step.now);
        if !step.send(Event { zone: Some(id), occupancy: Some(occupancy), ..event }) {
            return;
        }
        match kind {
            EventKind::Entered => {
                (self.stays[at].phase, self.entered) =
                    (Phase::Entered, self.entered.saturating_add(1));
            }
            EventKind::Exited => {
                self.stays.swap_remove(at);
                self.exited = self.exited.saturating_add(1);
            }
            _ => self.stays[at].phase = Phase::Loitering,
        }
    }

    fn begin(&mut self, subject: &Subject, step: &Step<'_>) -> usize {
        self.stays.push(Stay {
            track: subject.id,
            phase: Phase::Arriving,
            since: step.now.time,
            first_inside: subject.seen,
            last_inside: subject.seen,
        });
        self.stays.len() - 1
    }

    /// Ends every stay, and gives an event for each that was reported.
    pub(super) fn vacate(
        &mut self,
        subjects: &[Subject],
        now: Event,
    ) -> impl Iterator<Item = Event> {
        self.stays.retain(|stay| stay.phase != Phase::Arriving);
        let occupancy = self.stays.len() as u64;
        self.exited = self.exited.saturating_add(occupancy);
        self.stays.drain(..).zip((0..occupancy).rev()).filter_map(move |(stay, left)| {
            let subject = subjects.iter().find(|subject| subject.id == stay.track)?;
            Some(Event {
                occupancy: Some(left),
                ..subject.event(EventKind::Exited, stay.since, now)
            })
        })
    }
}

impl Stay {
    /// The event that the stay has come to, if any. Its timers run only while the track is seen.
    fn due(&self, zone: &Zone, subject: &Subject, is_inside: bool) -> Option<EventKind> {
        let is_clear = || subject.is_clear_of(sides(&zone.polygon), zone.anchor);
        let stayed = self.last_inside.saturating_sub(self.first_inside);
        if !is_inside {
            let outside = subject.seen.saturating_sub(self.last_inside);
            (subject.ended || outside >= EXIT_TIME || is_clear()).then_some(EventKind::Exited)
        } else if self.phase == Phase::Arriving {
            let counts =
                subject.is_among(&zone.labels) && subject.fits(zone.min_area, zone.max_area);
            (counts && (stayed >= ENTRY_TIME || is_clear())).then_some(EventKind::Entered)
        } else {
            let is_long = zone.loiter_after > 0.0 && stayed >= seconds(zone.loiter_after);
            (self.phase == Phase::Entered && is_long).then_some(EventKind::Loitering)
        }
    }
}
