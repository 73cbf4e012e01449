//! Regions that have rested: when they are well formed, whose they are, and what they are.

use super::objects::{Object, Objects};
use super::watchlist::{Entry, Watchlist};
use super::workbench::{Pattern, is_plainly_an_object};
use super::{Review, necks};
use crate::outline::contrast;
use crate::{Chamfer, Outlines, Verdict};
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::Bitmap;

/// Cells along each side of the chamfer window. A larger region is reduced to fit.
const WINDOW: usize = 48;
/// How long a region must keep its box, unless classifying has less time than four times this.
const STILLNESS: Duration = Duration::from_millis(1000);
/// Nothing is passing through a region when this share of it shows its colour.
const CLEAR_VIEW: f32 = 0.8;
/// The outline's contrast must lean this far the same way for one trial of the edges to decide.
const AGREEMENT: f32 = 0.15;
/// The most that trials add up to, and what each point counts beside the outline's contrast.
const MOST_SCORE: f32 = 4.0;
const SCORE_WEIGHT: f32 = 0.12;
/// The sharpness at which that contrast counts in full.
const SURE_SHARPNESS: f32 = 70.0;
/// The sum of the two that decides.
const DECISIVE: f32 = 0.25;
/// No region is healed with less of its outline free than this.
const LEAST_FREEDOM: f32 = 0.5;
/// Evidence that makes a region an object even on a background that was never proven.
const CERTAIN_PRESENCE: f32 = 0.7;

/// A region with this share of its pixels on an object is that object, looking different.
const SAME_OBJECT_SHARE: f32 = 0.7;
/// A rim is no thicker than this many reaches, and this many times as long as it is thick.
const THIN_REACHES: f32 = 2.5;
const THIN_ELONGATION: f32 = 2.5;
/// A scrap that touches an object, and came to rest within this time of it, is part of it.
const SAME_ONSET: Duration = Duration::from_millis(1500);
/// Neighbouring pixels of one object differ by less than this on average.
const SAME_COLOUR: u32 = 20;

#[derive(Debug)]
pub struct Arrivals {
    regions: Watchlist,
    chamfer: Chamfer,
}

persist!(Arrivals { regions });

impl Arrivals {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self { regions: Watchlist::new(memory)?, chamfer: Chamfer::new(memory, WINDOW)? })
    }

    pub fn clear(&mut self) {
        self.regions.clear();
    }

    pub fn review(&mut self, review: &mut Review<'_>, novel: &Bitmap, objects: &mut Objects) {
        let (input, now) = (review.input, review.input.now.watched);
        let rest_time = input.settings.rest_time;
        review.bench.pixels.copy_from(novel);
        if let Some(eligible) = input.eligible {
            review.bench.pixels.combine(eligible, |pixels, eligible| pixels & eligible);
        }
        review.rest.retain_older(review.engine, rest_time, &mut review.bench.pixels);
        review.bench.label(input.settings.min_area);
        necks::cut(review.bench, review.foreground, input.settings.reach, input.settings.min_area);

        // One trial a review bounds the work. The region that has waited longest gets it.
        let entries = self.regions.update(review.bench.components.list(), now, rest_time);
        let ready = entries
            .iter_mut()
            .enumerate()
            .filter(|(index, entry)| is_well_formed(review, *index, entry));
        let Some((index, entry)) = ready.min_by_key(|(_, entry)| entry.last_tried) else { return };
        entry.trying =
            entry.trying.saturating_add(now.saturating_sub(entry.last_tried).min(rest_time / 4));
        entry.last_tried = now;

        let outlines = review.bench.outline(index, &input);
        let outline = outlines.whole;
        let owner = known_owner(review, index, objects);
        if let Some(owner) = owner.filter(|_| outline.presence() >= -AGREEMENT) {
            return objects.extend(review, index, owner);
        }
        // What rests on a background that was never proven is more likely the scene than news.
        let unproven = review.bench.share(index, &review.standing.unproven) > 0.5
            && outline.evidence(1.0) < CERTAIN_PRESENCE;
        let pattern = review.bench.pattern(index, &input);
        if unproven || pattern == Pattern::Same {
            review.retract_if_changed_back(index);
            review.bench.heal_region(index, &outlines);
            return;
        }
        let has_object = outlines.slabs.iter().any(|(_, slab)| slab.evidence(0.0) > 0.0);
        if has_object && review.bench.heal_ghostly_slabs(index, &outlines)
            || review.is_only_light(index, pattern)
            || is_a_by_product(review, index, objects)
        {
            return;
        }

        self.chamfer.set_level(review.engine.level());
        let bounds = review.bench.region(index).bounds;
        let evidence = self.chamfer.measure(
            input.views.picture,
            input.views.background,
            &review.bench.pixels,
            bounds,
        );
        entry.score = (entry.score + evidence.score()).clamp(-MOST_SCORE, MOST_SCORE);
        let out_of_time = entry.trying >= rest_time / 2;
        let verdict = match evidence.verdict(input.settings.chamfer_ratio) {
            Some(Verdict::NewObject) if outline.presence() > AGREEMENT => Some(Verdict::NewObject),
            Some(Verdict::RemovedObject) if outline.presence() < -AGREEMENT => {
                Some(Verdict::RemovedObject)
            }
            _ if out_of_time => soft_verdict(entry.score, &outlines),
            _ => return,
        };
        match verdict {
            Some(Verdict::NewObject) => match owner {
                Some(owner) => objects.extend(review, index, owner),
                None => objects.confirm(review, index, &outlines),
            },
            _ if outline.freedom() < LEAST_FREEDOM => return,
            Some(Verdict::RemovedObject) => review.heal_ghost(index, &outlines, objects),
            None if input.settings.absorb_unclassified && entry.trying >= rest_time => {
                _ = review.bench.heal_region(index, &outlines)
            }
            None => return,
        }
        *entry = Entry::default();
    }
}

/// Weighs the accumulated score of the edges against the outline's contrast, which says less the
/// fainter it is.
fn soft_verdict(score: f32, outlines: &Outlines) -> Option<Verdict> {
    let outline = outlines.whole;
    let total =
        SCORE_WEIGHT * score + outline.presence() * (outline.sharpness() / SURE_SHARPNESS).min(1.0);
    if total > DECISIVE
        || outlines.slabs.iter().any(|(_, slab)| is_plainly_an_object(slab)) && total > -DECISIVE
    {
        Some(Verdict::NewObject)
    } else {
        (total < -DECISIVE).then_some(Verdict::RemovedObject)
    }
}

/// Still and isolated, or still for half of the time that classifying has; and in clear view.
fn is_well_formed(review: &Review<'_>, index: usize, entry: &Entry) -> bool {
    let (settings, mask) = (review.input.settings, review.input.views.mask);
    let unmoved = review.input.now.watched.saturating_sub(entry.unmoved_since);
    if unmoved < STILLNESS.min(settings.rest_time / 4) {
        return false;
    }
    let isolated = || {
        let inner = review.bench.region(index).bounds.grown(settings.reach, mask.size());
        mask.count_in(inner.grown(1, mask.size())) == mask.count_in(inner)
    };
    (unmoved >= settings.rest_time / 2 || isolated())
        && review.bench.share(index, &review.rest.still) >= CLEAR_VIEW
}

/// Whether a region is a thin rim, or the shadow or reflection of a bolder object close by.
fn is_a_by_product(review: &Review<'_>, index: usize, objects: &Objects) -> bool {
    let (region, views) = (review.bench.region(index), review.input.views);
    let length = region.bounds.width.max(region.bounds.height);
    let thickness = region.area as f32 / length as f32;
    let is_thin = thickness < THIN_REACHES * review.input.settings.reach as f32
        && length as f32 > THIN_ELONGATION * thickness;
    let boldness = review.bench.boldness(index, views);
    let casts_it = |object: &Object| {
        2 * boldness < object.bold.unsigned_abs().into()
            && region.area < object.area
            && object.bounds.grown(length, views.mask.size()).overlaps(region.bounds)
    };
    is_thin || objects.list.iter().any(casts_it)
}

/// The place in the list of the object that region `index` is part of, if any.
fn known_owner(review: &Review<'_>, index: usize, objects: &Objects) -> Option<usize> {
    let (region, layer) = (review.bench.region(index), &objects.layer);
    let (picture, reach) = (review.input.views.picture, review.input.settings.reach);
    let covering = review.bench.share(index, layer.owned()) >= SAME_OBJECT_SHARE;
    let near =
        objects.list.iter().enumerate().filter(|(_, object)| {
            object.extent.grown(reach, picture.size()).overlaps(region.bounds)
        });
    let (at, object) = near.max_by(|(_, a), (_, b)| {
        a.bounds.iou(region.bounds).total_cmp(&b.bounds.iou(region.bounds))
    })?;

    let inside = object.bounds.grown(reach, picture.size()).intersection(region.bounds).area();
    let onset = review.input.now.before(review.bench.age(index, review.rest)).watched;
    let scrap = 3 * region.area < object.area && onset.abs_diff(object.since.watched) < SAME_ONSET;
    if covering || scrap || inside as f32 >= SAME_OBJECT_SHARE * region.bounds.area() as f32 {
        return Some(at);
    }
    // A part that was hidden when the object was confirmed joins it with no edge between them.
    let (mut joins, mut edge) = (0, 0);
    for (y, columns) in review.bench.components.runs(index) {
        let (first, last, middle) =
            (columns.start, columns.end - 1, columns.start.midpoint(columns.end));
        let sides = [
            (first, first.wrapping_sub(reach), y),
            (last, last + reach, y),
            (middle, middle, y.wrapping_sub(reach)),
            (middle, middle, y + reach),
        ];
        for (x, beyond_x, beyond_y) in sides {
            if layer.owner(beyond_x, beyond_y) == Some(object.label)
                && !review.bench.pixels.get(beyond_x, beyond_y)
            {
                joins += 1;
                edge += contrast(picture.pixel(x, y), layer.colour(beyond_x, beyond_y));
            }
        }
    }
    (joins > 0 && edge < SAME_COLOUR * joins && region.area < object.area).then_some(at)
}
