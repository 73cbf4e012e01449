//! Zones' ids, unsent events and the host's own ignore mask, to and from the terms of a snapshot.
//!
//! None of this is in the cache, so it is restored in the same way with or without one.

use super::values::{bitmap, bounds, label, label_text, nanoseconds, rect, region};
use super::{error::refusal, rules};
use crate::{ClearReason, Detector, Error, Event, EventKind};
use core::time::Duration;
use stillwatch_snapshot::State;
use stillwatch_snapshot::zoning::{Closing, Rules, ZoneName, Zoning};

impl Detector {
    pub(super) fn describe_zoning(&self, state: &mut State) {
        let (areas, zoning) = (&self.plan.areas, &self.zoning);
        if let Some(zones) = &zoning.ignored {
            let mut host = self.pipeline.camera.ignored.clone();
            zones.take_from(&mut host);
            state.ignored = region(&host, None, self.plan.grid());
        }
        let named = |id: usize, name: &str| ZoneName { id: id as u32, name: name.into() };
        let rules = zoning.rules.as_ref().filter(|_| cfg!(feature = "rules"));
        state.awaits_layout = self.awaits_layout;
        state.zoning = Some(Zoning {
            zones: areas.all().map(|(id, zone)| named(id, &zone.name)).collect(),
            removed: zoning.retired.iter().map(|(id, name)| named(*id, name)).collect(),
            next_id: areas.next_id as u32,
            closings: zoning.closings.iter().map(stored).collect(),
            rules: rules.map(|rules| rules::describe(rules).to_bytes()).unwrap_or_default(),
        });
    }

    /// Comes before all else, as objects refer to zones by their ids.
    pub(super) fn restore_zoning(&mut self, state: &State) -> Result<(), Error> {
        if let Some(zones) = &mut self.zoning.ignored {
            zones.add_to(&mut bitmap(&state.ignored, None, self.plan.grid())?);
        }
        let Some(saved) = &state.zoning else { return Ok(()) };
        let (areas, zoning) = (&mut self.plan.areas, &mut self.zoning);
        areas.ids.iter_mut().zip(&saved.zones).for_each(|(id, zone)| *id = zone.id as usize);
        areas.next_id = saved.next_id as usize;
        zoning.retired = saved.removed.iter().map(|it| (it.id as usize, it.name.clone())).collect();
        zoning.closings = saved.closings.iter().filter_map(|it| closing(it, state)).collect();
        if let Some(rules) = zoning.rules.as_mut().filter(|_| cfg!(feature = "rules")) {
            rules::restore(
                rules,
                &Rules::from_bytes(&saved.rules).map_err(refusal)?,
                state.grid(1),
            );
        }
        self.make_room_for_events();
        Ok(())
    }
}

fn stored(event: &Event) -> Closing {
    Closing {
        kind: event.kind.name().into(),
        zone: event.zone.unwrap_or_default() as u32,
        object: event.id,
        since: nanoseconds(event.since),
        bounds: bounds(event.bounds),
        track: event.track,
        label: label_text(event.label),
        occupancy: event.occupancy,
    }
}

fn closing(saved: &Closing, state: &State) -> Option<Event> {
    let kind = EventKind::from_name(&saved.kind)?;
    Some(Event {
        zone: Some(saved.zone as usize),
        id: saved.object,
        since: Duration::from_nanos(saved.since),
        bounds: rect(saved.bounds, state.grid(1)),
        track: saved.track,
        label: label(&saved.label),
        occupancy: saved.occupancy,
        reason: (kind == EventKind::Cleared).then_some(ClearReason::Absorbed),
        ..Event::new(kind, 0, Duration::ZERO)
    })
}
