//! Open motion and tracks, to and from the terms of a snapshot.

use super::values::{bounds, nanoseconds, rect};
use crate::{Detector, MAX_OBJECTS, MAX_ZONES, Point, ZoneId};
use core::time::Duration;
use stillwatch_snapshot::{Motion, State, Track};

impl Detector {
    /// Adds to a state that has its objects.
    pub(super) fn describe_movement(&self, state: &mut State) {
        let Some(movement) = &self.pipeline.movement else { return };
        for (place, mut zone) in movement.motion.iter().flat_map(|motion| motion.zones).enumerate()
        {
            // Ending a copy tells of the motion that is open.
            let open = zone.update(None, self.time(), Duration::ZERO, Duration::ZERO);
            state.motion.extend(open.map(|open| Motion {
                zone: self.plan.name_of_zone(self.plan.areas.ids.get(place).copied()),
                since: nanoseconds(open.since),
                bounds: bounds(open.bounds),
            }));
        }
        let Some(tracking) = &movement.tracking else { return };
        state.last_track_id = tracking.tracker.last_id();
        state.objects.iter_mut().for_each(|object| object.owner = tracking.owner_of(object.id));
        state.tracks.extend(self.tracks().map(|track| {
            Track {
                id: track.id,
                since: nanoseconds(track.since),
                bounds: bounds(track.bounds),
                velocity_x: track.velocity.x,
                velocity_y: track.velocity.y,
                label: track
                    .label
                    .filter(|_| self.config().detections)
                    .map_or_else(Default::default, |label| label.name().into()),
            }
        }));
    }

    pub(super) fn rebuild_movement(&mut self, state: &State) {
        let (plan, Some(movement)) = (&self.plan, &mut self.pipeline.movement) else { return };
        if let Some(motion) = &mut movement.motion {
            for open in &state.motion {
                let (bounds, since) =
                    (rect(open.bounds, state.grid(1)), Duration::from_nanos(open.since));
                let place = plan.zone_named(&open.zone).and_then(|id| plan.areas.place(ZoneId(id)));
                let zone = &mut motion.zones[place.unwrap_or(MAX_ZONES)];
                zone.update(Some(bounds), since, Duration::ZERO, Duration::ZERO);
            }
        }
        let Some(tracking) = &mut movement.tracking else { return };
        tracking.tracker.skip_ids(state.last_track_id);
        for object in state.objects.iter().take(MAX_OBJECTS) {
            tracking.set_owner(object.id, object.owner);
        }
        for track in &state.tracks {
            let (bounds, scale) = (rect(track.bounds, plan.grid()), plan.scale as f32);
            let velocity = Point { x: track.velocity_x / scale, y: track.velocity_y / scale };
            tracking.tracker.resume(
                track.id,
                Duration::from_nanos(track.since),
                bounds,
                velocity,
                crate::Label::new(&track.label).ok(),
            );
        }
    }
}
