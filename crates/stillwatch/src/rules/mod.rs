//! Rules about tracks: crossing lines, and entering, leaving and loitering in zones.
//!
//! A track counts as having crossed a line or left a zone only once it is well clear of the
//! boundary, or has ended. So a box that jitters, or a person who dithers, gives one event.

mod line;
mod subject;
mod zone;

pub use line::{Crossing, LineCounts, LineRule};
pub use subject::Subject;
pub use zone::{Phase, Stay, ZoneCounts, ZoneRule};

use crate::config::shape;
use crate::pipeline::areas::Areas;
use crate::pipeline::plan::{Plan, seconds};
use crate::{Config, ConfigError, Detector, Error, Event, MAX_TRACKS, Track, TrackState};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory};

/// Those in view, and as many that have lately gone out of sight.
pub const MAX_SUBJECTS: usize = 2 * MAX_TRACKS;
/// The most events of rules in one frame. Any more come with the next.
pub const MAX_RULE_EVENTS: usize = 2 * MAX_TRACKS;

/// One frame, as a rule sees it.
struct Step<'a> {
    /// The frame's number and times, for its events.
    now: Event,
    /// The time for which the scene has been seen, which timers run on.
    watched: Duration,
    events: &'a mut Vec<Event>,
    room: usize,
}

impl Step<'_> {
    /// Sends an event, unless the frame has no room for it.
    fn send(&mut self, event: Event) -> bool {
        let Some(room) = self.room.checked_sub(1) else { return false };
        self.room = room;
        self.events.push(event);
        true
    }
}

#[derive(Debug)]
pub struct Rules {
    pub subjects: Vec<Subject>,
    /// These two are in the order of the settings.
    pub lines: Vec<LineRule>,
    pub zones: Vec<ZoneRule>,
}

impl Rules {
    /// `None` without tracking, or with no line or zone to apply it to.
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Option<Self>, OutOfMemory> {
        let areas = &plan.areas;
        let is_idle = areas.lines.is_empty() && areas.is_whole_frame();
        if !cfg!(feature = "rules") || !plan.config.tracking || is_idle {
            return Ok(None);
        }
        Ok(Some(Self {
            subjects: memory.list(MAX_SUBJECTS)?,
            lines: areas.lines.iter().map(|_| LineRule::new(memory)).collect::<Result<_, _>>()?,
            zones: areas.zones.iter().map(|_| ZoneRule::new(memory)).collect::<Result<_, _>>()?,
        }))
    }

    /// Goes on from `old`. Lines and zones that keep their names keep their counts and their tracks.
    pub fn succeed(&mut self, areas: &Areas, old: &mut Self, old_areas: &Areas) {
        core::mem::swap(&mut self.subjects, &mut old.subjects);
        for (rule, line) in self.lines.iter_mut().zip(&areas.lines) {
            if let Some(place) = old_areas.lines.iter().position(|old| old.name == line.name) {
                core::mem::swap(rule, &mut old.lines[place]);
            }
        }
        for (rule, &id) in self.zones.iter_mut().zip(&areas.ids) {
            if let Some(place) = old_areas.place(crate::ZoneId(id)) {
                core::mem::swap(rule, &mut old.zones[place]);
            }
        }
    }

    /// Ends every track's stay in the zone at `place`, and gives the `exited` events.
    pub fn vacate(&mut self, place: usize, now: Event) -> impl Iterator<Item = Event> {
        self.zones[place].vacate(&self.subjects, now)
    }

    /// Takes every track to have ended, as the tracker has forgotten them.
    pub fn lose_tracks(&mut self) {
        self.subjects.iter_mut().for_each(|subject| subject.ended = true);
    }

    fn update(&mut self, plan: &Plan, tracks: impl Iterator<Item = Track>, step: &mut Step<'_>) {
        self.follow(&plan.config, tracks, step.watched);
        for (place, (rule, line)) in self.lines.iter_mut().zip(&plan.areas.lines).enumerate() {
            self.subjects.iter().for_each(|subject| rule.update(place, line, subject, step));
        }
        for (rule, (id, zone)) in self.zones.iter_mut().zip(plan.areas.all()) {
            if !zone.ignore {
                self.subjects.iter().for_each(|subject| rule.update(id, zone, subject, step));
            }
        }
        // Without room, the last events of a track that has ended may still be owed.
        self.subjects.retain(|subject| !subject.ended || step.room == 0);
    }

    fn follow(&mut self, config: &Config, tracks: impl Iterator<Item = Track>, watched: Duration) {
        for subject in &mut self.subjects {
            subject.previous = subject.bounds;
        }
        // A prediction is no evidence that anything has crossed.
        for track in tracks.filter(|track| track.state != TrackState::Hidden) {
            let has_room = self.subjects.len() < MAX_SUBJECTS;
            match self.subjects.iter_mut().find(|subject| subject.id == track.id) {
                Some(subject) => subject.see(&track, watched),
                None if has_room => self.subjects.push(Subject::new(&track, watched)),
                None => {}
            }
        }
        let memory = seconds(config.track_memory);
        for subject in &mut self.subjects {
            subject.ended |= watched.saturating_sub(subject.seen) > memory;
        }
    }
}

impl Detector {
    /// Adds the events of rules to those of the frame that `now` describes.
    pub(crate) fn apply_rules(&mut self, now: Event) {
        let Some(mut rules) = self.zoning.rules.take_if(|_| cfg!(feature = "rules")) else {
            return;
        };
        let mut events = core::mem::take(&mut self.events);
        let watched = self.clock.now.watched;
        let mut step = Step { now, watched, events: &mut events, room: MAX_RULE_EVENTS };
        rules.update(&self.plan, self.tracks(), &mut step);
        (self.events, self.zoning.rules) = (events, Some(rules));
    }

    /// How often the line of this name has been crossed.
    ///
    /// ```
    /// use stillwatch::{Config, Detector, Line, Size};
    /// use stillwatch_scene::{Actor, Scene};
    ///
    /// let walker = Actor::walker(18, 48).path([(1.0, -18, 60), (6.0, 160, 60)]);
    /// let scene = Scene::new(Size::new(160, 120), 1).with(walker);
    /// let mut config = Config::default();
    /// config.lines.push(Line::new("gate", [(80.0, 0.0), (80.0, 120.0)]));
    /// let mut detector = Detector::deferred(config)?;
    /// for frame in 0..60 {
    ///     detector.apply(&scene.render(f64::from(frame) / 10.0).i420().frame())?;
    /// }
    /// let counts = detector.line_counts("gate")?;
    /// assert_eq!((counts.left_to_right, counts.right_to_left), (1, 0));
    /// # Ok::<(), stillwatch::Error>(())
    /// ```
    pub fn line_counts(&self, name: &str) -> Result<LineCounts, Error> {
        let place = shape::place(self.lines(), name)?;
        Ok(self.zoning.rules.as_ref().map(|rules| rules.lines[place].counts).unwrap_or_default())
    }

    /// The tracks that are in the zone of this name, and those that have entered and left it. It
    /// needs [`tracking`](Config::tracking).
    pub fn zone_counts(&self, name: &str) -> Result<ZoneCounts, Error> {
        let place = shape::place(self.zones(), name)?;
        if !cfg!(feature = "rules") {
            return Err(ConfigError::NoRules.into());
        } else if !self.config().tracking {
            return Err(Error::SwitchedOff("tracking"));
        }
        Ok(self.zoning.rules.as_ref().map(|rules| rules.zones[place].counts()).unwrap_or_default())
    }

    /// Sets the counts of crossings, entries and exits to zero. Occupancy stays.
    pub fn reset_counts(&mut self) {
        if let Some(rules) = &mut self.zoning.rules {
            rules.lines.iter_mut().for_each(|rule| rule.counts = LineCounts::default());
            rules.zones.iter_mut().for_each(|rule| (rule.entered, rule.exited) = (0, 0));
        }
    }
}
