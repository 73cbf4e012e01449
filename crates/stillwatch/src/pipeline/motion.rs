//! Motion in each zone, and in each cell of a grid.

use super::Finding;
use super::plan::{Plan, seconds};
use crate::{Bitmap, MAX_ZONES, Point, Rect, Size, Zone};
use core::time::Duration;
use stillwatch_adapt::Shift;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_track::{Blobs, Debounce, Switch, mark_cells};

/// Points along each side of the grid on which a blob and a zone are tested for overlap.
const PROBES: usize = 5;

#[derive(Debug)]
pub struct Motion {
    pub cells: Bitmap,
    /// One for each zone, and last that of a frame without zones.
    pub zones: [Debounce; MAX_ZONES + 1],
}

persist!(Motion { cells, zones });

impl Motion {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        let grid = Size::new(plan.config.motion_columns as usize, plan.config.motion_rows as usize);
        Ok(Self { cells: Bitmap::new(memory, grid)?, zones: [Debounce::default(); MAX_ZONES + 1] })
    }

    pub fn update(
        &mut self,
        plan: &Plan,
        blobs: &Blobs,
        shift: Shift,
        now: Duration,
        elapsed: Duration,
        report: &mut dyn FnMut(Finding),
    ) {
        let (zones, hold) = (&plan.areas.zones, seconds(plan.config.motion_hold));
        mark_cells(blobs, plan.least_blob(None), &mut self.cells);
        for (index, debounce) in self.zones.iter_mut().enumerate() {
            let zone = zones.get(index).filter(|zone| !zone.ignore);
            let watched = zone.is_some() || index == MAX_ZONES && plan.areas.is_whole_frame();
            if !watched && !debounce.is_on() {
                continue;
            }
            let (least, around) = (plan.least_blob(zone), zone.map(|zone| (zone, around(zone))));
            let moving = blobs.iter().filter(|blob| watched && blob.moving && blob.area >= least);
            let inside = moving.filter(|blob| {
                around.is_none_or(|(zone, around)| {
                    let shared = plan.to_input(blob.bounds).intersection(around);
                    overlap(zone, blobs.mask(), shared, plan.scale)
                })
            });
            let motion = inside.map(|blob| plan.to_frame(blob.bounds, shift)).reduce(Rect::union);
            if let Some(switch) = debounce.update(motion, now, elapsed, hold) {
                report(Finding::Motion(plan.areas.ids.get(index).copied(), switch));
            }
        }
    }

    /// Ends the motion in the zone at `place` at once, if there is any.
    pub fn end(&mut self, place: usize) -> Option<Switch> {
        self.zones[place].update(None, Duration::ZERO, Duration::ZERO, Duration::ZERO)
    }

    /// Follows a change of zones. `places` tells where each of them was before, if anywhere.
    pub fn reorder(&mut self, places: impl Iterator<Item = Option<usize>>) {
        let old = self.zones;
        self.zones[..MAX_ZONES].fill(Debounce::default());
        for (zone, place) in self.zones.iter_mut().zip(places) {
            *zone = place.map(|place| old[place]).unwrap_or_default();
        }
    }
}

/// The box around a zone.
fn around(zone: &Zone) -> Rect {
    let corners =
        zone.polygon.iter().map(|corner| Rect::new(corner.x as usize, corner.y as usize, 1, 1));
    corners.reduce(Rect::union).unwrap_or_default()
}

/// Whether `mask` reaches into `zone` within `place`, which is in input pixels.
fn overlap(zone: &Zone, mask: &Bitmap, place: Rect, scale: usize) -> bool {
    let along =
        |start: usize, len: usize, probe: usize| start + (2 * probe + 1) * len / (2 * PROBES);
    place.area() > 0
        && (0..PROBES * PROBES).any(|probe| {
            let x = along(place.x, place.width, probe % PROBES);
            let y = along(place.y, place.height, probe / PROBES);
            mask.get(x / scale, y / scale)
                && zone.contains(Point { x: x as f32 + 0.5, y: y as f32 + 0.5 })
        })
}

impl Plan {
    /// The fewest analysed pixels of a blob that counts, in a zone or outside any.
    pub fn least_blob(&self, zone: Option<&Zone>) -> usize {
        let own = zone.map(|zone| zone.min_area as usize).filter(|&area| area > 0);
        own.unwrap_or(self.min_area()) / (self.scale * self.scale)
    }

    /// An analysed box in the input pixels of a frame that had moved by `shift`.
    pub fn to_frame(&self, bounds: Rect, shift: Shift) -> Rect {
        let moved = |span: core::ops::Range<usize>, by: i16| {
            span.start.saturating_add_signed(by.into())..span.end.saturating_add_signed(by.into())
        };
        self.to_input(Rect::spanning(
            moved(bounds.columns(), shift.x),
            moved(bounds.rows(), shift.y),
        ))
    }
}
