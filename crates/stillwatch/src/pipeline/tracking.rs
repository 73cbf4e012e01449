//! Tracks, and which of them left each object.

use super::plan::{Plan, seconds};
use super::{Detections, Pipeline};
use crate::MAX_OBJECTS;
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_objects::StaticObjects;
use stillwatch_track::{Footprints, Options, Sight, Tracker};

/// Looked up once, when the object is confirmed, as its alarm may come after the footprints have gone.
#[derive(Clone, Copy, Debug, Default)]
struct OwnerTrack {
    object: u64,
    track: Option<u64>,
}

persist!(OwnerTrack { object, track });

#[derive(Debug)]
pub struct Tracking {
    pub tracker: Tracker,
    detections: Option<Detections>,
    footprints: Footprints,
    owners: Vec<OwnerTrack>,
}

persist!(Tracking { tracker, footprints, owners } if_built { detections });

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
            owners: memory.list(MAX_OBJECTS)?,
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
        self.owners.retain(|owner| objects().any(|object| object.id == owner.object));
        for object in objects() {
            let known = self.owners.iter().any(|owner| owner.object == object.id);
            if !known && self.owners.len() < MAX_OBJECTS {
                let track = self.footprints.nearest(object.bounds, object.since.stream);
                self.owners.push(OwnerTrack { object: object.id, track });
            }
        }
    }

    /// Takes it as known that `track` left the static object with this id.
    pub fn set_owner(&mut self, object: u64, track: Option<u64>) {
        self.owners.push(OwnerTrack { object, track });
    }

    /// The track that left the static object with this id.
    pub fn owner_of(&self, object: u64) -> Option<u64> {
        self.owners.iter().find(|owner| owner.object == object)?.track
    }
}
