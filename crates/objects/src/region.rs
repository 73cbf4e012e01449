//! One region at rest, and all that is known of it.

use crate::classifier::{Evidence, Figure};
use crate::look::{Look, Visibility};
use crate::opinion::Opinion;
use crate::owner::Owner;
use crate::{Moment, Policy, Settings};
use core::time::Duration;
use stillwatch_adapt::Shift;
use stillwatch_compute::persist;
use stillwatch_event::{Confidence, Label};
use stillwatch_frame::Rect;

/// The time over which fidgeting is measured, and the number of measurements that are averaged.
const FIDGET_STEP: Duration = Duration::from_millis(800);
const FIDGET_MEMORY: u8 = 20;
/// The most that one of them counts. Somebody may be standing in the way.
const MOST_FIDGET: f32 = 0.07;

/// Where a region is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// Pixels have settled. Their shape may still change, and they may be a ghost, light or a person.
    #[default]
    Candidate,
    /// It is a thing, and owns its pixels.
    Object,
    /// Its alarm has been raised.
    Alarmed,
    /// It has left its place. It may turn up close by, nudged or toppled.
    Gone,
    /// The camera is looking elsewhere, and may turn back.
    OutOfView,
}

persist!(
    enum State {
        Candidate,
        Object,
        Alarmed,
        Gone,
        OutOfView,
    }
);

/// An alarm that has not been cleared yet.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alarm {
    /// The box that was reported.
    pub bounds: Rect,
    /// How far that frame had moved.
    pub shift: Shift,
    /// The zone that the [`Policy`](crate::Policy) named.
    pub zone: Option<usize>,
}

persist!(Alarm { bounds, shift, zone });

/// A region at rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Region {
    /// Unique among all objects and removals. A candidate has none yet.
    pub id: u64,
    /// Where it is in its life.
    pub state: State,
    /// Its box, without its shadow.
    pub bounds: Rect,
    /// Its number of pixels.
    pub area: usize,
    /// When it came to rest.
    pub since: Moment,
    /// When it was last attended.
    pub attended: Moment,
    /// Its open alarm.
    pub alarm: Option<Alarm>,
    /// What it is, where that is known.
    pub label: Option<Label>,
    /// The box around all of its pixels.
    pub(crate) extent: Rect,
    /// When it took its present shape, and its box then.
    pub(crate) formed: Moment,
    pub(crate) first_extent: Rect,
    /// When it was last seen, and when its place was last not empty.
    pub(crate) seen: Moment,
    pub(crate) occupied: Moment,
    /// When no part of its place was last empty.
    pub(crate) whole: Moment,
    /// When it was last in view with nobody crossing it.
    pub(crate) clear: Moment,
    pub(crate) opinion: Opinion,
    pub(crate) evidence: Evidence,
    /// What a snapshot gave in place of that evidence.
    pub(crate) stored_confidence: Option<f32>,
    pub(crate) figure: Figure,
    /// Whether something that travels was there when it settled.
    pub(crate) carrier: bool,
    /// Whether that was more than a mover that started from here.
    pub(crate) visitor: bool,
    pub(crate) owner: Option<Owner>,
    /// Whether it had an owner beside it in a snapshot, who has not been looked for since.
    pub(crate) seeks_owner: bool,
    pub(crate) look: Look,
    /// The last measurement of fidgeting: when, the probes that had changed, and how many there have been.
    pub(crate) fidget: Fidget,
    /// Whether it is to become scenery: at the host's wish, or to make room.
    pub(crate) dismissed: bool,
    pub(crate) evicted: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Fidget {
    measured: Moment,
    changed: [u64; 2],
    count: u8,
}

persist!(Fidget { measured, changed, count });
persist!(Region {
    id,
    state,
    bounds,
    area,
    since,
    attended,
    alarm,
    label,
    extent,
    formed,
    first_extent,
    seen,
    occupied,
    whole,
    clear,
    opinion,
    evidence,
    stored_confidence,
    figure,
    carrier,
    visitor,
    owner,
    seeks_owner,
    look,
    fidget,
    dismissed,
    evicted
});

impl Region {
    /// Whether it is a thing that is known to be in its place.
    pub fn is_object(&self) -> bool {
        matches!(self.state, State::Object | State::Alarmed)
    }

    /// The state of a thing that is in its place.
    pub(crate) fn present_state(&self) -> State {
        if self.alarm.is_some() { State::Alarmed } else { State::Object }
    }

    /// The evidence that it is a person.
    pub(crate) fn person(&self, settings: &Settings) -> f32 {
        if settings.tests.people { self.figure.person() } else { f32::MIN }
    }

    /// Its zone and its alarm time, unless nothing would be reported about it.
    pub(crate) fn rule(
        &self,
        policy: &dyn Policy,
        settings: &Settings,
    ) -> Option<(Option<usize>, Duration)> {
        // A faint halo lies outside the box, and must not lift a speck over the least area.
        policy
            .rule(self.bounds, self.area.min(self.bounds.area()))
            .filter(|_| self.person(settings) <= 0.0)
    }

    /// How long it is until the alarm, if nothing changes. `None` if there would be none, or has been.
    pub fn time_to_alarm(
        &self,
        policy: &dyn Policy,
        settings: &Settings,
        now: Moment,
    ) -> Option<Duration> {
        let (_, alarm_after) =
            self.rule(policy, settings).filter(|_| self.state == State::Object)?;
        Some(alarm_after.saturating_sub(now.since(self.attended)).max(self.opinion.veto(now)))
    }

    /// The zone, if any, in which it has been reported or would be. `None` if it would not be.
    pub fn zone(&self, policy: &dyn Policy, settings: &Settings) -> Option<Option<usize>> {
        self.alarm.map(|alarm| alarm.zone).or_else(|| Some(self.rule(policy, settings)?.0))
    }

    /// How sure it is that this is an object.
    pub fn confidence(&self, settings: &Settings) -> Confidence {
        let judged = || self.evidence.confidence(self.person(settings));
        Confidence::new(self.stored_confidence.unwrap_or_else(judged))
    }

    /// The stream time at which its owner went away, if it had one and they have.
    pub fn owner_left(&self) -> Option<Duration> {
        self.owner.as_ref().filter(|owner| owner.has_left()).map(|_| self.attended.stream)
    }

    /// Takes a new look, against which later changes are measured.
    pub(crate) fn set_look(&mut self, look: Look, now: Moment) {
        (self.look, self.fidget) = (look, Fidget { measured: now, changed: [0; 2], ..self.fidget });
    }

    /// Measures its fidgeting afresh.
    pub(crate) fn forget_fidgeting(&mut self) {
        (self.figure.fidget, self.fidget.count) = (None, 0);
    }

    /// Takes in a view of the region that nobody is crossing.
    pub(crate) fn note_fidgeting(&mut self, view: &Visibility, now: Moment) {
        if now.since(self.fidget.measured) >= FIDGET_STEP {
            let (change, count) = (
                view.change_since(self.fidget.changed).min(MOST_FIDGET),
                self.fidget.count.min(FIDGET_MEMORY) + 1,
            );
            let usual = self.figure.fidget.unwrap_or(change);
            self.figure.fidget = Some(usual + (change - usual) / f32::from(count));
            self.fidget = Fidget { measured: now, changed: view.changed, count };
        }
    }
}
