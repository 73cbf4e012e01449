//! Tracks, and what they tell about static objects: who left one, and which are people.

use super::plan::{Plan, seconds};
use super::{Detections, Movement, Pipeline};
use crate::{MAX_OBJECTS, Rect};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_region::statics::{Policy, StaticObjects};
use stillwatch_track::{Footprints, Options, Sight, Tracker};

/// Looked up once, when the object is confirmed, as its alarm may come after the footprints have gone.
#[derive(Clone, Copy, Debug, Default)]
struct Bearer {
    object: u64,
    track: Option<u64>,
}

persist!(Bearer { object, track });

#[derive(Debug)]
pub struct Tracking {
    pub tracker: Tracker,
    detections: Option<Detections>,
    footprints: Footprints,
    bearers: Vec<Bearer>,
}

persist!(Tracking { tracker, footprints, bearers } if_built { detections });

impl Pipeline {
    /// What the host's object detector has found, if there is one.
    pub fn detections(&self) -> Option<&Detections> {
        self.movement.as_ref()?.tracking.as_ref()?.detections()
    }

    pub fn detections_mut(&mut self) -> Option<&mut Detections> {
        let tracking = self.movement.as_mut()?.tracking.as_mut()?;
        tracking.detections.as_mut().filter(|_| cfg!(feature = "detections"))
    }
}

impl Tracking {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        Ok(Self {
            tracker: Tracker::new(memory, plan.size)?,
            detections: (cfg!(feature = "detections") && plan.config.detections)
                .then(|| Detections::new(memory))
                .transpose()?,
            footprints: Footprints::new(memory)?,
            bearers: memory.list(MAX_OBJECTS)?,
        })
    }

    pub fn detections(&self) -> Option<&Detections> {
        self.detections.as_ref().filter(|_| cfg!(feature = "detections"))
    }

    pub fn clear(&mut self) {
        self.detections.iter_mut().for_each(Detections::clear);
        self.tracker.clear();
        self.footprints.clear();
    }

    pub fn update(
        &mut self,
        plan: &Plan,
        sight: &Sight<'_>,
        statics: Option<&StaticObjects>,
        now: Duration,
        elapsed: Duration,
    ) {
        let options = Options {
            clusters: plan.config.track_clusters,
            perspective: plan.config.track_perspective,
            memory: seconds(plan.config.track_memory),
            min_area: plan.least_blob(None),
        };
        match self.detections.as_ref().filter(|_| cfg!(feature = "detections")) {
            Some(found) => {
                self.tracker.update_with(sight, found.arrived(now), now, elapsed, options)
            }
            None => self.tracker.update(sight, now, elapsed, options),
        }
        self.footprints.record(now, self.tracker.tracks());

        let objects = || statics.into_iter().flat_map(StaticObjects::objects);
        self.bearers.retain(|bearer| objects().any(|object| object.id == bearer.object));
        for object in objects() {
            let known = self.bearers.iter().any(|bearer| bearer.object == object.id);
            if !known && self.bearers.len() < MAX_OBJECTS {
                let track = self.footprints.nearest(object.bounds, object.since.stream);
                self.bearers.push(Bearer { object: object.id, track });
            }
        }
    }

    /// Takes it as known that `track` left the static object with this id.
    pub fn set_bearer(&mut self, object: u64, track: Option<u64>) {
        self.bearers.push(Bearer { object, track });
    }

    /// The track that left the static object with this id.
    pub fn bearer_of(&self, object: u64) -> Option<u64> {
        self.bearers.iter().find(|bearer| bearer.object == object)?.track
    }
}

/// The plan's policy, but for people who stand still.
pub struct Excusing<'a> {
    plan: &'a Plan,
    tracker: Option<&'a Tracker>,
}

impl<'a> Excusing<'a> {
    pub fn new(plan: &'a Plan, movement: Option<&'a Movement>) -> Self {
        let tracker = movement.and_then(|movement| Some(&movement.tracking.as_ref()?.tracker));
        Self { plan, tracker: tracker.filter(|_| plan.config.excuse_people) }
    }
}

impl Policy for Excusing<'_> {
    fn rule(&self, bounds: Rect, area: usize) -> Option<(Option<usize>, Duration)> {
        let excused = self.tracker.is_some_and(|tracker| tracker.is_standing_person(bounds));
        self.plan.rule(bounds, area).filter(|_| !excused)
    }
}
