//! Objects at rest, to and from the terms of a snapshot.

use super::values::{bounds, nanoseconds, rect};
use crate::pipeline::plan::Plan;
use crate::{Detector, MAX_OBJECTS};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_objects::{Record, Records, Report};
use stillwatch_snapshot::{Object, RegionBuilder, State};

impl Detector {
    pub(super) fn describe_objects(&self, state: &mut State) {
        let pending = |report: &Report| Object {
            id: report.id,
            alarm: Some(bounds(report.bounds)),
            bounds: bounds(report.bounds),
            since: nanoseconds(report.since),
            zone: self.plan.name_of_zone(report.zone),
            ..Object::default()
        };
        state.pending_clears = self.pending_clears.iter().map(pending).collect();

        let Some(statics) = &self.pipeline.statics else { return };
        let Records { objects, last_id, trusted } =
            statics.export(self.clock.now, &self.plan.object_settings());
        state.objects = objects.into_iter().map(|record| stored(record, &self.plan)).collect();
        state.last_object_id = last_id;
        state.background.iter_mut().for_each(|background| background.trusted = trusted);
    }

    pub(super) fn rebuild_objects(&mut self, state: &State) {
        let Self { plan, clock, pipeline, pending_clears, .. } = self;
        pending_clears.extend(state.pending_clears.iter().take(MAX_OBJECTS).map(|object| {
            let (bounds, since) =
                (rect(object.bounds, state.grid(1)), Duration::from_nanos(object.since));
            Report::lost_view(object.id, bounds, since, plan.zone_named(&object.zone))
        }));

        // No detector has had both at once.
        let objects = state.objects.iter().take(MAX_OBJECTS - pending_clears.len());
        let records = Records {
            objects: objects.map(|object| record(object, plan)).collect(),
            last_id: state.last_object_id,
            trusted: state.background.as_ref().is_some_and(|background| background.trusted),
        };
        if let Some(statics) = &mut pipeline.statics {
            statics.import(
                &records,
                clock.now,
                &pipeline.models.background,
                &plan.object_settings(),
            );
        }
    }
}

fn stored(record: Record, plan: &Plan) -> Object {
    let mut pixels = RegionBuilder::new(plan.grid());
    record.pixels.iter().for_each(|&(x, y, colour)| pixels.push(x.into(), y.into(), Some(colour)));
    Object {
        id: record.id,
        alarm: record.alarm.map(|alarm| bounds(plan.to_input(alarm))),
        dismissed: record.dismissed,
        bounds: bounds(plan.to_input(record.bounds)),
        pixels: pixels.finish(),
        since: nanoseconds(record.since),
        rested: nanoseconds(record.rested),
        unattended: nanoseconds(record.unattended),
        zone: plan.name_of_zone(record.zone),
        owner: record.owner,
        label: record.label,
        confidence: record.confidence,
        owner_left: record.owner_left.map(nanoseconds),
    }
}

fn record(object: &Object, plan: &Plan) -> Record {
    let (grid, mut pixels) = (plan.grid(), Vec::new());
    for span in object.pixels.resampled(grid).spans(grid) {
        span.columns
            .zip(span.colours)
            .for_each(|(x, &colour)| pixels.push((x as u16, span.y as u16, colour)));
    }
    Record {
        id: object.id,
        alarm: object.alarm.map(|alarm| rect(alarm, grid)),
        dismissed: object.dismissed,
        bounds: rect(object.bounds, grid),
        pixels,
        since: Duration::from_nanos(object.since),
        rested: Duration::from_nanos(object.rested),
        unattended: Duration::from_nanos(object.unattended),
        zone: plan.zone_named(&object.zone),
        owner: object.owner,
        label: object.label.clone(),
        confidence: object.confidence,
        owner_left: object.owner_left.map(Duration::from_nanos),
    }
}
