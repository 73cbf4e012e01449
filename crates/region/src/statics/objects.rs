//! Confirmed objects: their alarms, their changing shapes, and their going.

use super::layer::{Census, Layer};
use super::{Moment, Report, ReportKind, Review};
use crate::Outlines;
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Rect, Size};

/// The most objects that are followed at once.
pub const MAX_OBJECTS: usize = 64;
/// An object has gone when less than this share of it is in the mask...
const GONE_SHARE: f32 = 0.25;
/// ...and less than this share has its colour, which a fainter light leaves it.
const GONE_ALIKE_SHARE: f32 = 0.6;
const GONE_TIME: Duration = Duration::from_millis(600);
/// An object is in plain view when this share of its foreground shows it.
const PLAIN_VIEW: f32 = 0.85;
/// An object that has been smaller, in plain view, for this long has lost a part, such as its owner.
const RESHAPE_TIME: Duration = Duration::from_millis(1500);
/// Unexplained foreground around an object, as a share of its area, at which it is not left alone.
const COMPANY_SHARE: f32 = 0.2;
/// Luggage is left alone for this long, and a waiting person seldom is.
const ALONE_TIME: Duration = Duration::from_millis(1500);
/// The most that company can put off an alarm.
const GRACE: Duration = Duration::from_millis(7000);
/// The share of its outline that an object in company must have free, as a part of a person has not.
const LEAST_FREEDOM: f32 = 0.5;

/// A thing that has come to rest in the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Object {
    /// Unique among all objects and removals.
    pub id: u64,
    /// Its box when it was last in plain view.
    pub bounds: Rect,
    /// Its number of pixels then.
    pub area: usize,
    /// When it came to rest.
    pub since: Moment,
    /// Whether its alarm has been raised.
    pub abandoned: bool,
    /// The zone of its alarm, once raised.
    pub zone: Option<usize>,
    pub(super) label: u8,
    /// A box around every pixel that it has ever owned.
    pub(super) extent: Rect,
    last_present: Moment,
    last_whole: Moment,
    last_in_company: Moment,
    dismissed: bool,
}

persist!(Object {
    id,
    bounds,
    area,
    since,
    abandoned,
    zone,
    label,
    extent,
    last_present,
    last_whole,
    last_in_company,
    dismissed
});

impl Object {
    pub(super) fn dismiss(&mut self) {
        self.dismissed = true;
    }

    fn report(&self, kind: ReportKind) -> Report {
        Report { kind, id: self.id, bounds: self.bounds, since: self.since.stream, zone: self.zone }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ids {
    pub last: u64,
}

persist!(Ids { last });

impl Ids {
    pub fn take(&mut self) -> u64 {
        self.last = self.last.wrapping_add(1);
        self.last
    }
}

#[derive(Debug)]
pub struct Objects {
    pub list: Vec<Object>,
    pub layer: Layer,
    pub ids: Ids,
}

persist!(Objects { list, layer, ids });

impl Objects {
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            list: memory.list(MAX_OBJECTS)?,
            layer: Layer::new(memory, size, colour)?,
            ids: Ids::default(),
        })
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.layer.clear();
    }

    /// Makes region `index` an object. With the list full, it waits for a place.
    pub fn confirm(&mut self, review: &Review<'_>, index: usize) {
        let free = (0..MAX_OBJECTS as u8)
            .find(|&label| self.list.iter().all(|object| object.label != label));
        let Some(label) = free else { return };
        let (bench, now) = (&*review.bench, review.input.now);
        let bounds = bench.region(index).bounds;
        self.list.push(Object {
            id: self.ids.take(),
            bounds,
            area: self.layer.claim(label, bench.components.runs(index), review.input.views.picture),
            since: now.before(bench.age(index, review.rest)),
            label,
            extent: bounds,
            last_present: now,
            last_whole: now,
            last_in_company: now,
            ..Object::default()
        });
    }

    /// Adds region `index` to object `at` of the list, or renews the looks of the part that it covers.
    pub fn extend(&mut self, review: &Review<'_>, index: usize, at: usize) {
        let (object, bench) = (&mut self.list[at], &*review.bench);
        let region = bench.region(index);
        let gained = self.layer.claim(
            object.label,
            bench.components.runs(index),
            review.input.views.picture,
        );
        object.extent = object.extent.union(region.bounds);
        if !object.abandoned && 2 * region.area > object.area {
            // So much has changed that the whole has rested no longer than this part.
            object.since = review.input.now.before(bench.age(index, review.rest));
        }
        object.area = object.area.saturating_add(gained);
    }

    pub fn review(&mut self, review: &mut Review<'_>, novel: &Bitmap) {
        let Self { list, layer, .. } = self;
        let (input, now) = (review.input, review.input.now);
        layer.refresh(review.engine, input.views);
        list.retain_mut(|object| {
            layer.select(review.engine, object.label, object.extent, &mut review.bench.pixels);
            let census = layer.census(&review.bench.pixels, object.extent, input.views.mask);
            let in_plain_view =
                census.visible > 0 && census.visible as f32 >= PLAIN_VIEW * census.solid as f32;
            if follow(object, &census, in_plain_view, now) {
                layer.release(&review.bench.pixels, object.extent, Some(input.views.mask));
            }
            let around = object.bounds.grown(input.settings.reach, novel.size());
            if novel.count_in(around) as f32 > COMPANY_SHARE * object.area as f32 {
                object.last_in_company = now;
            }

            let expired =
                input.settings.absorb_after.is_some_and(|limit| now.since(object.since) >= limit);
            let absorbed = (object.dismissed || expired) && in_plain_view && !input.frozen;
            if absorbed || now.since(object.last_present) >= GONE_TIME {
                layer.release(&review.bench.pixels, object.extent, None);
                if absorbed {
                    review.bench.heal_pixels(object.extent);
                }
                if !absorbed {
                    review.removals.expect(object.extent, now);
                }
                if object.abandoned && !object.dismissed {
                    review.reports.push(object.report(ReportKind::Cleared));
                }
                return false;
            }
            if !object.abandoned && !object.dismissed && in_plain_view && object.last_present == now
            {
                raise_alarm_if_due(object, review);
            }
            true
        });
    }
}

/// Brings the object up to date with what shows of it. True if it has just become smaller.
fn follow(object: &mut Object, census: &Census, in_plain_view: bool, now: Moment) -> bool {
    let share = |pixels: usize| pixels as f32 / object.area.max(1) as f32;
    let present = share(census.solid) >= GONE_SHARE || share(census.alike) >= GONE_ALIKE_SHARE;
    let whole = share(census.solid) >= 0.8;
    if present {
        object.last_present = now;
    }
    if whole && in_plain_view {
        object.bounds = census.bounds;
    }
    if whole || !in_plain_view || share(census.solid) < GONE_SHARE {
        object.last_whole = now;
    }
    let reshaped = now.since(object.last_whole) >= RESHAPE_TIME;
    if reshaped {
        (object.area, object.bounds) = (census.solid, census.bounds);
    }
    reshaped
}

fn raise_alarm_if_due(object: &mut Object, review: &mut Review<'_>) {
    let (input, pixels) = (review.input, &review.bench.pixels);
    let Some((zone, alarm_after)) = input.policy.rule(object.bounds, object.area) else { return };
    let Some(overdue) = input.now.since(object.since).checked_sub(alarm_after) else { return };
    let alone = input.now.since(object.last_in_company) >= ALONE_TIME.min(alarm_after / 4);
    if !alone {
        let rows = object.bounds.intersection(object.extent).intersection(pixels.size().rect());
        let runs = rows.rows().flat_map(|y| pixels.runs(y).map(move |columns| (y, columns)));
        if overdue < GRACE
            || Outlines::probe(input.views, pixels, rows, runs, input.settings.reach)
                .whole
                .freedom()
                < LEAST_FREEDOM
        {
            return;
        }
    }
    (object.abandoned, object.zone) = (true, zone);
    review.reports.push(object.report(ReportKind::Abandoned));
}
