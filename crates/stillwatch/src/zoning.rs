//! Zones and lines on a running detector: their names, and what happens when they change.

use crate::ignored::IgnoredZones;
use crate::pipeline::plan::Plan;
use crate::pipeline::zone_sensitivity::ZoneSensitivity;
use crate::rules::{MAX_RULE_EVENTS, Rules};
use crate::{ClearReason, Detector, Error, Event, EventKind, Line, Zone, ZoneId};
use alloc::{string::String, vec::Vec};
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory};

/// What a detector keeps about its zones and lines, beside its stages.
#[derive(Debug)]
pub struct Zoning {
    pub ignored: Option<IgnoredZones>,
    pub rules: Option<Rules>,
    /// The ends of what was open in zones that have gone, for the next frame to report.
    pub closings: Vec<Event>,
    /// The ids and names of zones that have gone, while events still refer to them.
    pub retired: Vec<(usize, String)>,
}

impl Zoning {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        Ok(Self {
            ignored: IgnoredZones::new(memory, plan)?,
            rules: Rules::new(memory, plan)?,
            closings: Vec::new(),
            retired: Vec::new(),
        })
    }

    /// Takes over the counts, stays and unsent events of `old`.
    pub fn succeed(&mut self, plan: &Plan, old: &mut Self, old_plan: &Plan) {
        if let (Some(rules), Some(old)) = (&mut self.rules, &mut old.rules) {
            rules.succeed(&plan.areas, old, &old_plan.areas);
        }
        core::mem::swap(&mut self.closings, &mut old.closings);
        core::mem::swap(&mut self.retired, &mut old.retired);
    }

    /// The most events that zones and lines can add to the next frame.
    pub fn most_events(&self, plan: &Plan) -> usize {
        plan.areas.zones.len()
            + self.closings.len()
            + self.rules.as_ref().map_or(0, |_| MAX_RULE_EVENTS)
    }
}

impl Detector {
    /// The zones of the settings, with their corners in input pixels.
    pub fn zones(&self) -> &[Zone] {
        &self.plan.areas.zones
    }

    /// The lines of the settings, with their points in input pixels.
    pub fn lines(&self) -> &[Line] {
        &self.plan.areas.lines
    }

    /// The id and name of each zone, and of those just removed that events still refer to.
    pub fn zone_names(&self) -> impl Iterator<Item = (ZoneId, &str)> {
        let present = self.plan.areas.all().map(|(id, zone)| (id, &zone.name));
        let retired = self.zoning.retired.iter().map(|(id, name)| (*id, name));
        present.chain(retired).map(|(id, name)| (ZoneId(id), name.as_str()))
    }

    /// The name of an event's zone, even if the event says that the zone has been removed.
    pub fn zone_name(&self, event: &Event) -> Option<&str> {
        self.zone_names().find(|&(id, _)| Some(id) == event.zone_id).map(|(_, name)| name)
    }

    /// Removes a zone. The next frame ends what was open in it, with `motion_end`, `exited` and
    /// `cleared`. The objects that it had reported become part of the scene.
    pub fn remove_zone(&mut self, name: &str) -> Result<(), Error> {
        let mut config = self.config().clone();
        config.remove_zone(name)?;
        self.reconfigure(config)
    }

    /// Removes a line and its counts.
    pub fn remove_line(&mut self, name: &str) -> Result<(), Error> {
        let mut config = self.config().clone();
        config.remove_line(name)?;
        self.reconfigure(config)
    }

    /// Completes the events of the frame that `now` describes. Stages give a zone by its id.
    pub(crate) fn apply_zoning(&mut self, now: Event) {
        let Event { frame, time, timestamp, .. } = now;
        let closings = self.zoning.closings.drain(..);
        let closed = closings.len();
        self.events.extend(closings.map(|event| Event { frame, time, timestamp, ..event }));
        // A zone that was removed and added again ends before it starts.
        self.events.rotate_right(closed);
        self.apply_rules(now);
        for event in &mut self.events {
            event.zone_id = event.zone.map(ZoneId);
            event.zone = event.zone_id.and_then(|id| self.plan.areas.place(id));
        }
    }

    /// Changes to a plan that differs only in live settings.
    pub(crate) fn replan(&mut self, mut plan: Plan) -> Result<(), OutOfMemory> {
        plan.areas.inherit_ids(&self.plan.areas);
        let mut memory = Memory::default();
        let mut zoning = Zoning::new(&mut memory, &plan)?;
        self.pipeline.segmenter.zone_sensitivity = ZoneSensitivity::new(&mut memory, &plan)?;

        for place in 0..self.plan.areas.ids.len() {
            if plan.areas.watched().all(|(id, _)| id != self.plan.areas.ids[place]) {
                self.close_zone(place);
            }
        }
        self.follow_places(&plan);
        zoning.succeed(&plan, &mut self.zoning, &self.plan);
        let old = core::mem::replace(&mut self.zoning, zoning);
        self.plan = plan;
        self.change_ignore_mask(|_, mask| old.ignored.iter().for_each(|old| old.take_from(mask)));
        self.make_room_for_events();
        Ok(())
    }

    /// Ends all that is open in the zone at `place`.
    fn close_zone(&mut self, place: usize) {
        let id = self.plan.areas.ids[place];
        let now = Event {
            zone: Some(id),
            bounds: self.layout().size().rect(),
            ..Event::new(EventKind::MotionEnd, 0, Duration::ZERO)
        };
        let motion = self.pipeline.movement.as_mut().and_then(|movement| movement.motion.as_mut());
        if let Some(end) = motion.and_then(|motion| motion.end(place)) {
            let bounds = end.bounds.intersection(now.bounds);
            self.zoning.closings.push(Event { since: end.since, bounds, ..now });
        }
        if let Some(rules) = self.zoning.rules.as_mut().filter(|_| cfg!(feature = "rules")) {
            self.zoning.closings.extend(rules.vacate(place, now));
        }
        let alarms: Vec<_> = self.open_alarms(now).filter(|it| it.zone == Some(id)).collect();
        for cleared in alarms {
            // It was listed a moment ago, so this cannot fail.
            _ = self.dismiss(cleared.id);
            self.zoning.closings.push(Event { reason: Some(ClearReason::Absorbed), ..cleared });
        }
    }

    /// Moves what is kept by a zone's or line's place in the settings to its place in `plan`.
    fn follow_places(&mut self, plan: &Plan) {
        let (old, new) = (&self.plan.areas, &plan.areas);
        if let Some(motion) = self.pipeline.movement.as_mut().and_then(|it| it.motion.as_mut()) {
            motion.reorder(new.ids.iter().map(|&id| old.place(ZoneId(id))));
        }
        for event in &mut self.events {
            event.zone = event.zone_id.and_then(|id| new.place(id));
            let name = event.line.map(|place| &old.lines[place].name);
            event.line = new.lines.iter().position(|line| Some(&line.name) == name);
        }
        let gone = old.all().filter(|&(id, _)| new.place(ZoneId(id)).is_none());
        self.zoning.retired.extend(gone.map(|(id, zone)| (id, zone.name.clone())));
        self.zoning.retired.retain(|&(id, _)| {
            self.events.iter().any(|event| event.zone_id == Some(ZoneId(id)))
                || self.zoning.closings.iter().any(|event| event.zone == Some(id))
                || self.pending_clears.iter().any(|report| report.zone == Some(id))
        });
    }
}
