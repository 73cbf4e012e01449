//! Carrying objects, motion and tracks from one stretch's detector to the next.
//!
//! The two have seen the same frames for a while, so what both know is matched by its place.
//! When an index is extended, an object that came before that is scenery to the later detector,
//! which says `removed` when it goes.

use super::outlook::{SLACK, is_same_place};
use crate::summarize::Subject;
use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::time::Duration;
use stillwatch::summarize::{Event, Observation};
use stillwatch::{ClearReason, Rect, SceneCause};

/// An index holds a point of each track at least this often.
const TRACK_STEP: Duration = Duration::from_millis(1100);

/// From one detector's ids to those of the index.
#[derive(Default)]
struct Ids {
    linked: HashMap<u64, u64>,
    offset: u64,
    greatest: u64,
}

impl Ids {
    fn restart(&mut self) {
        (self.linked, self.offset) = (HashMap::new(), self.greatest);
    }

    fn rename(&mut self, id: &mut u64) {
        *id = self.linked.get(id).copied().unwrap_or(id.saturating_add(self.offset));
        self.greatest = self.greatest.max(*id);
    }
}

/// Where and when each track was last seen, if that was lately.
#[derive(Default)]
struct LateTracks(BTreeMap<u64, (Rect, Duration)>);

impl LateTracks {
    fn note(&mut self, seen: &Observation) {
        self.0.extend(seen.tracks.iter().map(|track| (track.id, (track.bounds, seen.time))));
        self.0.retain(|_, (_, time)| *time + TRACK_STEP >= seen.time);
    }
}

#[derive(Default)]
pub struct Handover {
    objects: Ids,
    tracks: Ids,
    /// The events in the index that have started something that is still going on.
    open: BTreeMap<Subject, Event>,
    /// The index's last few events, and its tracks.
    lately: Vec<Event>,
    late_tracks: LateTracks,
    /// What the new detector has said of the frames that both have seen.
    overheard: Vec<Event>,
    overheard_tracks: LateTracks,
    /// The time of the last handover, and the events from just before it.
    cut: Option<(Duration, Vec<Event>)>,
    /// The objects from before it that the new detector does not know.
    inherited: Vec<Event>,
}

impl Handover {
    pub fn begin_stretch(&mut self) {
        (self.overheard, self.overheard_tracks) = Default::default();
    }

    /// Takes a frame that the index has from an earlier stretch already.
    pub fn overhear(&mut self, seen: Observation) {
        self.overheard_tracks.note(&seen);
        self.overheard.extend(seen.events);
    }

    /// Takes the stretch's first new frame, and adds to it what the earlier stretch, which ended at
    /// `cut`, had yet to report.
    pub fn take_over(&mut self, cut: Duration, seen: &mut Observation) {
        self.objects.restart();
        self.link_tracks();
        self.cut = Some((cut, take(&mut self.lately)));
        self.inherited = self.open.values().filter(|it| it.is("abandoned")).cloned().collect();

        let (mut going_on, mut last_words) = (BTreeMap::new(), Vec::new());
        for event in take(&mut self.overheard) {
            match Subject::of(&event) {
                Some(subject) if event.kind == subject.opened_by => {
                    drop(going_on.insert(subject, event))
                }
                _ if event.time + SLACK < cut => {
                    drop(Subject::of(&event).map(|it| going_on.remove(&it)))
                }
                subject => {
                    subject
                        .and_then(|it| going_on.remove(&it))
                        .inspect(|begun| _ = self.link(begun));
                    last_words.push(event);
                }
            }
        }
        let mut events: Vec<_> = last_words.into_iter().flat_map(|it| self.admit(it)).collect();

        // The new detector will never end a motion or a stay that it does not know.
        let known = going_on.values().filter_map(|event| Subject::of(&self.renamed(event.clone())));
        let known = Vec::from_iter(known);
        let is_over = |subject: &Subject, event: &mut Event| {
            !event.is("abandoned") && !known.contains(subject)
        };
        for (subject, begun) in self.open.extract_if(.., is_over) {
            events.push(Event { kind: subject.closed_by.into(), time: seen.time, ..begun });
        }
        events.extend(going_on.into_values().flat_map(|event| self.admit(event)));
        self.pass(seen);
        seen.events.splice(..0, events);
    }

    fn link_tracks(&mut self) {
        self.tracks.restart();
        let mut ours = take(&mut self.late_tracks).0;
        for (theirs, (bounds, _)) in take(&mut self.overheard_tracks).0 {
            let overlaps =
                ours.iter().map(|(&id, it)| (it.0.iou(bounds), id)).filter(|it| it.0 > 0.0);
            if let Some((_, id)) = overlaps.max_by(|a, b| a.0.total_cmp(&b.0)) {
                ours.remove(&id);
                self.tracks.linked.insert(theirs, id);
            }
        }
    }

    /// Gives a frame's tracks and events the index's ids, and leaves out what the index has already.
    pub fn pass(&mut self, seen: &mut Observation) {
        seen.tracks.iter_mut().for_each(|track| self.tracks.rename(&mut track.id));
        self.late_tracks.note(seen);
        seen.events = take(&mut seen.events).into_iter().flat_map(|it| self.admit(it)).collect();
        self.lately.retain(|event| event.time + 2 * SLACK >= seen.time);
    }

    fn renamed(&mut self, mut event: Event) -> Event {
        Some(&mut event.id)
            .filter(|id| **id > 0)
            .into_iter()
            .for_each(|id| self.objects.rename(id));
        event.track.iter_mut().for_each(|id| self.tracks.rename(id));
        event
    }

    /// Takes the inherited object that is at `bounds`.
    fn claim(&mut self, bounds: Rect) -> Option<Event> {
        let place =
            self.inherited.iter().position(|object| is_same_place(object.bounds, bounds))?;
        Some(self.inherited.remove(place))
    }

    /// Returns whether `event` is the alarm of an inherited object, whose id it then gets.
    fn link(&mut self, event: &Event) -> bool {
        let is_old = self.cut.as_ref().is_some_and(|(cut, _)| event.since <= *cut);
        let object = (is_old && event.is("abandoned")).then(|| self.claim(event.bounds)).flatten();
        object.map(|object| self.objects.linked.insert(event.id, object.id)).is_some()
    }

    /// Whether the earlier stretch has reported this, or the end of what it starts.
    fn is_repeat(&self, event: &Event) -> bool {
        let (subject, mut before) = (Subject::of(event), self.cut.iter().flat_map(|it| &it.1));
        before.any(|it| {
            let is_there = (&it.zone, &it.line) == (&event.zone, &event.line)
                && it.bounds.overlaps(event.bounds);
            let is_same = it.kind == event.kind || it.is_taking() && event.is_taking();
            is_there
                && match &subject {
                    Some(subject) => {
                        event.kind == subject.opened_by
                            && it.kind == subject.closed_by
                            && event.since < it.time
                    }
                    None => {
                        is_same
                            && it.direction == event.direction
                            && it.time.abs_diff(event.time) <= SLACK
                    }
                }
        })
    }

    /// The events that the index gets for one of the detector's.
    fn admit(&mut self, event: Event) -> Vec<Event> {
        if self.link(&event) || self.is_repeat(&event) {
            return Vec::new();
        }
        let event = self.renamed(event);
        let clearing = |object: Event, reason, taken_at| {
            let (kind, time, timestamp) = ("cleared".into(), event.time, event.timestamp);
            Event {
                kind,
                time,
                timestamp,
                reason: Some(reason),
                taken_at,
                confidence: None,
                ..object
            }
        };
        let mut events = match event.is("removed").then(|| self.claim(event.bounds)).flatten() {
            Some(object) => vec![clearing(object, ClearReason::Taken, Some(event.moment()))],
            None => vec![event.clone()],
        };
        if matches!(event.cause, Some(SceneCause::Moved | SceneCause::Format)) {
            events.extend(
                self.inherited.drain(..).map(|it| clearing(it, ClearReason::LostView, None)),
            );
        }
        events.retain_mut(|event| match Subject::of(event) {
            None => true,
            Some(subject) if event.kind == subject.opened_by => {
                let is_new = self.cut.is_none() || !self.open.contains_key(&subject);
                is_new.then(|| self.open.insert(subject, event.clone())).is_some()
            }
            // A single pass is written as it is.
            Some(subject) => match self.open.remove(&subject) {
                Some(begun) if self.cut.is_some() => {
                    event.since = begun.since;
                    true
                }
                _ => self.cut.is_none(),
            },
        });
        self.lately.extend_from_slice(&events);
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CUT: u64 = 100;

    /// Events as their kind, id and second. The earlier stretch ends with second [`CUT`].
    type Story<'a> = &'a [(&'a str, u64, u64)];

    fn joined(earlier: Story<'_>, later: Story<'_>) -> Vec<String> {
        let frame = |story: Story<'_>, second: u64| {
            let mut seen = Observation::new(Duration::from_secs(second), 0.0);
            for &(kind, id, _) in story.iter().filter(|event| event.2 == second) {
                let (since, bounds) = (seen.time - Duration::from_secs(3), Rect::new(5, 5, 20, 20));
                seen.events.push(Event { id, since, bounds, ..Event::new(kind, 0, seen.time) });
            }
            seen
        };
        let (mut handover, mut told) = (Handover::default(), Vec::new());
        for second in 0..2 * CUT {
            let mut seen = frame(if second <= CUT { earlier } else { later }, second);
            if second == CUT + 1 {
                (CUT / 2..=CUT).for_each(|second| handover.overhear(frame(later, second)));
                handover.take_over(Duration::from_secs(CUT), &mut seen);
            } else {
                handover.pass(&mut seen);
            }
            told.extend(seen.events.iter().map(|it| format!("{} {} {second}", it.kind, it.id)));
        }
        told
    }

    #[test]
    fn an_object_keeps_its_id_whether_or_not_the_later_stretch_saw_it_come() {
        let expected = ["abandoned 7 60", "cleared 7 150"];
        assert_eq!(
            joined(&[("abandoned", 7, 60)], &[("abandoned", 1, 61), ("cleared", 1, 150)]),
            expected
        );
        assert_eq!(joined(&[("abandoned", 7, 60)], &[("removed", 1, 150)]), expected);
    }

    #[test]
    fn what_the_two_report_on_each_side_of_the_cut_is_told_once() {
        for kind in ["abandoned", "removed", "scene_change", "motion_start"] {
            assert_eq!(joined(&[], &[(kind, 0, 100)]), [format!("{kind} 0 101")]);
            assert_eq!(joined(&[(kind, 0, 99)], &[(kind, 0, 100)]), [format!("{kind} 0 99")]);
        }
        assert_eq!(joined(&[("abandoned", 2, 100)], &[("abandoned", 1, 102)]), ["abandoned 2 100"]);
        let stay = |end| [("abandoned", 1, 60), ("cleared", 1, end)];
        assert_eq!(joined(&stay(100), &stay(101)), ["abandoned 1 60", "cleared 1 100"]);
        assert_eq!(joined(&stay(101), &stay(100)), ["abandoned 1 60", "cleared 1 101"]);
    }

    #[test]
    fn motion_that_only_the_earlier_stretch_knows_ends_and_later_objects_get_new_ids() {
        let told = joined(&[("removed", 4, 10), ("motion_start", 0, 20)], &[("removed", 1, 150)]);
        assert_eq!(
            told,
            ["removed 4 10", "motion_start 0 20", "motion_end 0 101", "removed 5 150"]
        );
    }
}
