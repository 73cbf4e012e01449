//! Confirmed objects: their alarms, their changing shapes, and their going.

use super::layer::{Census, Layer};
use super::workbench::{is_doubtful, is_plainly_an_object, runs_within};
use super::{Input, Moment, Report, ReportKind, Review};
use crate::Outlines;
use crate::outline::contrast;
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
const RESHAPE_TIME: Duration = Duration::from_millis(800);
/// What is left is another object if its box overlaps the reported one by less: the alarm was about
/// the owner, and their bag needs its own.
const SAME_OBJECT: f32 = 0.3;
/// With less than this, it is let go and judged afresh, as it may be a ghost or a shadow.
const SCRAP: f32 = 0.12;
/// Something stirs at one side of an object when this share of its area differs plainly from both the
/// object and the background there.
const STIRRING_SHARE: f32 = 0.01;
/// Older pixels are at rest themselves.
const STIRRING_AGE: Duration = Duration::from_millis(1500);
/// An object's own pixel that has had another colour for this long was remembered with a passer-by's.
const STRAY_AGE: Duration = Duration::from_millis(1500);
/// Seconds over which stirring is averaged.
const STIRRING_MEMORY: f32 = 3.0;
/// A side that stirs for more than this share of the time is restless.
pub const RESTLESS: f32 = 0.25;
/// How long an alarm waits with one side restless, as luggage is beside its owner.
const GRACE: Duration = Duration::from_millis(5000);
/// How long it waits with both, as a person is who waits, or luggage in a dense crowd.
const LONGEST_GRACE: Duration = Duration::from_millis(60_000);

/// An object is small below this many times the least area.
const SMALL_REGIONS: usize = 8;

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
    /// Its box in that alarm.
    pub(super) reported: Rect,
    /// A box around every pixel that it has ever owned.
    pub(super) extent: Rect,
    /// The contrast above which its pixels count for its box.
    pub(super) bold: i16,
    pub(super) last_present: Moment,
    pub(super) last_whole: Moment,
    /// The share of recent time for which its left and its right side have stirred.
    pub(super) stirring: [f32; 2],
    pub(super) dismissed: bool,
}

persist!(Object {
    id,
    bounds,
    area,
    since,
    abandoned,
    zone,
    label,
    reported,
    extent,
    bold,
    last_present,
    last_whole,
    stirring,
    dismissed
});

impl Object {
    pub(super) fn dismiss(&mut self) {
        self.dismissed = true;
    }

    /// The clearance that is owed when it is no longer followed, if its alarm is still open.
    pub fn farewell(&self) -> Option<Report> {
        (self.abandoned && !self.dismissed).then(|| self.report(ReportKind::Cleared))
    }

    fn report(&self, kind: ReportKind) -> Report {
        Report {
            kind,
            id: self.id,
            bounds: self.reported,
            since: self.since.stream,
            zone: self.zone,
        }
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

persist!(Objects { list, layer, ids } valid |objects| {
    objects.list.iter().all(|object| object.extent.x <= objects.layer.owned().size().width)
});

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

    /// Makes region `index` an object, but for slabs that may be a ghost beside it.
    /// With the list full it waits, and an object that would never be reported makes way.
    pub fn confirm(&mut self, review: &Review<'_>, index: usize, outlines: &Outlines) {
        let free = (0..MAX_OBJECTS as u8)
            .find(|&label| self.list.iter().all(|object| object.label != label));
        let Some(label) = free else {
            let unreportable = |object: &&mut Object| {
                !object.abandoned && review.input.policy.rule(object.bounds, object.area).is_none()
            };
            return self
                .list
                .iter_mut()
                .filter(|object| !object.dismissed)
                .filter(unreportable)
                .take(1)
                .for_each(Object::dismiss);
        };
        let (bench, now) = (&*review.bench, review.input.now);
        let bounds = bench.region(index).bounds;
        let has_plain_part = outlines.slabs.iter().any(|(_, slab)| is_plainly_an_object(slab));
        let slabs =
            outlines.slabs.iter().filter(|(_, slab)| !(has_plain_part && is_doubtful(slab)));
        let runs = slabs.flat_map(|&(slab, _)| runs_within(&bench.components, index, slab));
        self.list.push(Object {
            id: self.ids.take(),
            bounds,
            area: self.layer.claim(label, runs, review.input.views.picture),
            since: now.before(bench.age(index, review.rest)),
            label,
            extent: bounds,
            bold: bench.boldness(index, review.input.views) as i16,
            last_present: now,
            last_whole: now,
            stirring: [RESTLESS; 2],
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
        let age = bench.age(index, review.rest);
        // A change of light renews every look, and is no sign that the object has moved.
        if !object.abandoned
            && 2 * region.area > object.area
            && age + RESHAPE_TIME < review.input.background_age
        {
            object.since = review.input.now.before(age);
        }
        object.area = object.area.saturating_add(gained);
    }

    pub fn review(&mut self, review: &mut Review<'_>, novel: &Bitmap) {
        let Self { list, layer, ids } = self;
        let (input, now) = (review.input, review.input.now);
        layer.refresh(review.engine, input.views);
        list.retain_mut(|object| {
            layer.select(review.engine, object.label, object.extent, &mut review.bench.pixels);
            let census = layer.census(
                review.engine,
                &review.bench.pixels,
                object.extent,
                input.views,
                object.bold,
            );
            let in_plain_view =
                census.visible > 0 && census.visible as f32 >= PLAIN_VIEW * census.solid as f32;
            // Larger parts form regions of their own, which are judged before they are renewed.
            if (1..input.settings.min_area).contains(&(census.solid - census.visible)) {
                let is_stray = |x, y| review.rest.age(x, y) >= STRAY_AGE;
                layer.renew(&review.bench.pixels, object.extent, input.views, is_stray);
            }
            if follow(object, &census, in_plain_view, now) {
                layer.release(&review.bench.pixels, object.extent, Some(input.views.mask));
                match object.abandoned.then(|| object.bounds.iou(object.reported)) {
                    Some(overlap) if overlap < SCRAP => object.last_present = now.before(GONE_TIME),
                    // The box of something small says too little, and would raise alarm after alarm.
                    Some(overlap) if overlap < SAME_OBJECT && !is_small(object, &input) => {
                        review.reports.extend(object.farewell());
                        (object.id, object.abandoned) = (ids.take(), false);
                    }
                    _ => {}
                }
            }
            if !object.abandoned {
                let weight = (input.interval().as_secs_f32() / STIRRING_MEMORY).min(1.0);
                for (stirring, pixels) in object.stirring.iter_mut().zip(stirred_pixels(
                    object.bounds,
                    layer,
                    novel,
                    review,
                )) {
                    *stirring += weight
                        * (f32::from(pixels as f32 > 2.0 + STIRRING_SHARE * object.area as f32)
                            - *stirring);
                }
            }

            let expired =
                input.settings.absorb_after.is_some_and(|limit| now.since(object.since) >= limit);
            let absorbed = (object.dismissed || expired || is_a_leaf(object, &input))
                && in_plain_view
                && !input.frozen
                && input.protected.count_in(object.bounds) == 0;
            if absorbed || now.since(object.last_present) >= GONE_TIME {
                layer.release(&review.bench.pixels, object.extent, None);
                if absorbed {
                    review.bench.heal_pixels(object.extent);
                }
                if object.abandoned && !absorbed {
                    review.removals.expect(object.extent, now);
                }
                review.reports.extend(object.farewell());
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
        object.bounds = census.bounds.unwrap_or(object.bounds);
    }
    if whole || !in_plain_view || share(census.solid) < GONE_SHARE {
        object.last_whole = now;
    }
    let reshaped = now.since(object.last_whole) >= RESHAPE_TIME;
    if reshaped {
        // What stirred was the part that has left.
        object.stirring = [0.0; 2];
        (object.area, object.bounds) = (census.solid, census.bounds.unwrap_or(object.bounds));
    }
    reshaped
}

/// Estimates the pixels at the left and at the right of `bounds` that have lately and plainly stopped
/// showing the object or the background. Weak changes come and go around any faint object.
fn stirred_pixels(bounds: Rect, layer: &Layer, novel: &Bitmap, review: &Review<'_>) -> [usize; 2] {
    let (input, views) = (review.input, review.input.views);
    let around = bounds.grown(input.settings.reach, novel.size());
    let (across, down, third) =
        (around.width / 48 + 1, around.height / 24 + 1, around.width.div_ceil(3));
    let has_stirred = |x: usize, y: usize| {
        let expected = match layer.owned().get(x, y) {
            true if !layer.alike().get(x, y) => layer.colour(x, y),
            false if novel.get(x, y) && review.rest.age(x, y) < STIRRING_AGE => {
                views.background.pixel(x, y)
            }
            _ => return false,
        };
        contrast(views.picture.pixel(x, y), expected) > 2 * u32::from(input.tolerance)
    };
    [around.x, around.right() - third].map(|left| {
        let row = |y| (left..left + third).step_by(across).filter(|&x| has_stirred(x, y)).count();
        across * down * around.rows().step_by(down).map(row).sum::<usize>()
    })
}

fn is_small(object: &Object, input: &Input<'_>) -> bool {
    object.area < SMALL_REGIONS * input.settings.min_area
}

/// Something small amid restless scenery is a leaf that has paused.
fn is_a_leaf(object: &Object, input: &Input<'_>) -> bool {
    !object.abandoned
        && is_small(object, input)
        && input.restless.is_some_and(|restless| {
            let around =
                object.bounds.grown(object.bounds.width.max(object.bounds.height), restless.size());
            3 * restless.count_in(around) > around.area()
        })
}

fn raise_alarm_if_due(object: &mut Object, review: &mut Review<'_>) {
    let input = review.input;
    // A faint halo lies outside the box, and must not lift a speck over the least area.
    let area = object.area.min(object.bounds.area());
    let Some((zone, alarm_after)) = input.policy.rule(object.bounds, area) else { return };
    let restless_sides = object.stirring.iter().filter(|&&stirring| stirring > RESTLESS).count();
    if input.now.since(object.since)
        >= alarm_after + [Duration::ZERO, GRACE, LONGEST_GRACE][restless_sides]
    {
        (object.abandoned, object.zone, object.reported) = (true, zone, object.bounds);
        review.reports.push(object.report(ReportKind::Abandoned));
    }
}
