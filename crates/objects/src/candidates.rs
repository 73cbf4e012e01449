//! Following patches of settled pixels from review to review, and judging them.
//!
//! The steps are never inlined, which keeps the build quick and the firmware small.

use crate::classifier::{Class, Cues, Figure};
use crate::look::Look;
use crate::objects::{admit, renew};
use crate::owner::Owner;
use crate::parameters::{CLEAR_OUTLINE, LOOK_LIMIT, MOST_GROWTH, SAME_SHAPE, STEADY, SURE};
use crate::patches::{MAX_PATCHES, Patches, Shape, outline_cues};
use crate::region::{Region, State};
use crate::removals::Removals;
use crate::review::Review;
use crate::{Input, REVIEW_INTERVAL, healing};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_adapt::Pattern;
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, Rect, Size};
use stillwatch_region::assignment::{TwoWay, overlap_cost};
use stillwatch_region::{Chamfer, Outline, Verdict};
use stillwatch_track::translation;

/// Cells along each side of the chamfer window. A larger region is reduced to fit.
const WINDOW: usize = 48;
/// Nothing is passing through a patch when this share of it shows its colour.
const CLEAR_VIEW: f32 = 0.7;
/// For this long after a region takes its shape, a mover beside it may be what brought it.
const ARRIVAL: Duration = Duration::from_millis(1000);
/// An object is still there while the frame correlates with its look by more than this: as a rule,
/// and where its outline is a ghost's.
const STILL_THERE: [f32; 2] = [0.4, 0.65];
/// A region is as bright as its background within this share of the contrast that noise can make.
const TINTED: f32 = 0.3;
/// The most looks that one counts for, however long it was waited for.
const LONGEST_LOOK: f32 = 3.0;

/// The scratch space in which candidates are found and measured.
#[derive(Debug)]
pub struct Candidates {
    patches: Patches,
    pairs: TwoWay,
    chamfer: Chamfer,
}

impl Candidates {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            patches: Patches::new(memory, size)?,
            pairs: TwoWay::new(memory, MAX_PATCHES, MAX_PATCHES)?,
            chamfer: Chamfer::new(memory, WINDOW)?,
        })
    }

    pub fn review(
        &mut self,
        review: &mut Review<'_>,
        regions: &mut Vec<Region>,
        removals: &mut Removals,
    ) {
        let Input { settings, eligible, .. } = review.input;
        review.rest.select(review.engine, settings.rest_time, &mut self.patches.pixels);
        if let Some(eligible) = eligible {
            self.patches.pixels.combine(eligible, |pixels, eligible| pixels & eligible);
        }
        healing::restore(review, &mut self.patches.pixels);
        self.patches.label(settings.min_area / 2);
        self.patches.split(settings.reach, settings.min_area / 2);
        self.pair(review, regions);
        review.feedback.held.copy_from(&review.feedback.owned);

        // Candidates are now last in the list, in the order of their patches.
        let count = self.patches.list().len();
        let turn =
            (review.input.now.watched.as_millis() / review.interval.as_millis().max(1)) as usize;
        for index in (0..count).rev() {
            let (shape, at) = (self.patches.shape(index), regions.len() - 1);
            let mut region = regions.remove(at);
            // One trial of the edges a review bounds the work.
            let chamfer = (turn % count == index).then_some(&mut self.chamfer);
            if judge(review, &mut region, shape, chamfer, regions, removals) {
                regions.insert(regions.len() - index, region);
            }
        }
    }

    /// Gives each patch the candidate that it continues, or a new one, and drops the others.
    #[inline(never)]
    fn pair(&mut self, review: &Review<'_>, regions: &mut Vec<Region>) {
        let (mut known, mut count) = ([0; MAX_PATCHES], 0);
        // Zipping `known` with a filter would be unrolled into a chain of loops, on which LLVM stalls.
        for (at, region) in regions.iter().enumerate() {
            if region.state == State::Candidate && count < MAX_PATCHES {
                (known[count], count) = (at, count + 1);
            }
        }
        let (patches, old) = (self.patches.list(), regions.len());
        let pairs = self.pairs.assign(patches.len(), count, |patch, candidate| {
            overlap_cost(patches[patch].bounds, regions[known[candidate]].extent)
        });
        for (index, patch) in patches.iter().enumerate() {
            let earlier = pairs.column_of(index).map(|candidate| regions[known[candidate]]);
            let (shape, extent) = (self.patches.shape(index), patch.bounds);
            let region = match earlier {
                Some(region) if has_kept_its_place(review, region.first_extent, extent) => region,
                _ => form(review, shape, earlier),
            };
            regions.push(Region { extent, area: shape.component.area, ..region });
        }
        let mut at = 0;
        regions.retain(|region| {
            at += 1;
            at > old || region.state != State::Candidate
        });
    }
}

fn has_kept_its_place(review: &Review<'_>, first: Rect, now: Rect) -> bool {
    let moved = translation(first, now, review.size());
    first.iou(now) >= SAME_SHAPE
        && moved.x.abs().max(moved.y.abs()) <= review.input.settings.reach as f32
}

/// A candidate for a patch that is new, or that has changed since the `earlier` one.
fn form(review: &Review<'_>, shape: Shape<'_>, earlier: Option<Region>) -> Region {
    let (now, extent) = (review.input.now, shape.component.bounds);
    let since = now.before(shape.age(review.rest));
    let earlier = earlier.unwrap_or_default();
    // Pixels that rested long before they formed this shape were part of another, which attended them.
    let settled = now.before(review.input.settings.rest_time + review.interval);
    let attended = if earlier.area > 0 || settled.since(since) > ARRIVAL { settled } else { since };
    Region {
        bounds: extent,
        first_extent: extent,
        since,
        attended: if review.input.settings.owner_distance > 0.0 { attended } else { since },
        formed: now,
        evidence: earlier.evidence.after_change(earlier.extent.iou(extent)),
        carrier: earlier.carrier,
        visitor: earlier.visitor,
        opinion: earlier.opinion,
        owner: earlier.owner.filter(|owner| owner.near),
        ..Region::default()
    }
}

/// Takes one look at a candidate, and acts on a verdict. True if it stays a candidate.
#[inline(never)]
fn judge(
    review: &mut Review<'_>,
    region: &mut Region,
    shape: Shape<'_>,
    chamfer: Option<&mut Chamfer>,
    regions: &mut Vec<Region>,
    removals: &mut Removals,
) -> bool {
    let Input { settings, now, views, tolerance, .. } = review.input;
    let steady_for = now.since(region.formed);
    if steady_for <= ARRIVAL {
        note_arrival(review, region);
    }
    review.attend(region);
    if region.evidence.may_be_a_thing() {
        shape.paint(region.extent, &mut review.feedback.held);
    }
    if shape.share(&review.rest.still) < CLEAR_VIEW {
        return true;
    }

    let bold = shape.boldness(views);
    let outlines = shape.outlines(views, settings.reach, bold, tolerance);
    let cues = measure(review, region, shape, &outlines.whole, bold, chamfer);
    let weight = review.interval.div_duration_f32(REVIEW_INTERVAL).clamp(1.0, LONGEST_LOOK);
    region.evidence.add(&cues, weight);
    (region.bounds, region.seen, region.occupied) = (outlines.core, now, now);
    if !settings.tests.outline {
        region.evidence.present += cues.chamfer;
    }
    watch_figure(review, region, shape, bold);

    let (person, overdue) = (
        region.person(settings),
        steady_for >= settings.patience
            || settings.tests.outline
                && steady_for >= STEADY
                && now.since(region.since) >= settings.patience,
    );
    let verdict = region.evidence.verdict(person).or_else(|| {
        // There is no hurry about what is still crawling along.
        (overdue && !(settings.tests.outline && is_moving(review, region))).then(|| {
            if settings.tests.outline { region.evidence.best_guess(person) } else { Class::Scenery }
        })
    });
    // On an object that is still there, a new look is its own, whatever it seems to be.
    let is_there = |known: &Region| {
        known.is_object()
            && known.extent.overlaps(region.extent)
            && known.look.likeness(views)
                > STILL_THERE[usize::from(cues.presence < -1.5 * LOOK_LIMIT)]
    };
    let spared = verdict.is_some_and(|class| class != Class::Object && class != Class::Person)
        && regions.iter().any(is_there);
    if spared && shape.share(&review.feedback.owned) > 0.5 {
        renew(review, region, shape, regions);
        return false;
    }
    match verdict {
        Some(class @ (Class::Ghost | Class::Light | Class::Scenery))
            if review.can_heal(region.extent) =>
        {
            let healed = healing::heal_region(review, region, class, shape, &outlines);
            if spared {
                review
                    .feedback
                    .healed
                    .combine(&review.feedback.owned, |healed, owned| healed & !owned);
            }
            if class == Class::Ghost {
                removals.add(review, region, shape, &cues, healed, regions);
            }
            if class == Class::Light {
                review.history.note_lit(region.extent, review.size(), now.watched);
            } else {
                review.history.note(region.extent, review.size(), now.watched);
            }
            false
        }
        Some(Class::Object) if region.area >= settings.min_area => {
            let alone = region.owner.is_none_or(|owner| !owner.near)
                && !review.is_crossed(region)
                && !is_moving(review, region);
            // What is large can creep for longer before that shows.
            let steady = STEADY
                .mul_f32((region.area as f32 / (20 * settings.min_area) as f32).clamp(1.0, 2.5));
            let ready = (steady_for >= steady || !settings.tests.outline)
                && region.look.is_taken()
                && (alone || !settings.tests.outline || is_isolated(review, region));
            if ready && cues.closure[0].min(cues.closure[1]) > 0.75 && region.visitor {
                removals.add_swap(review, region, shape, &cues, regions);
            }
            !(ready && admit(review, region, shape, regions, removals))
        }
        None | Some(Class::Person)
            if steady_for >= STEADY / 2
                && shape.share(&review.feedback.owned) == 0.0
                && settings.tests.outline
                && review.can_heal(region.extent) =>
        {
            healing::heal_ghostly_parts(review, shape, &outlines);
            true
        }
        _ => true,
    }
}

/// Notes what moves at a region that has just taken its shape.
fn note_arrival(review: &Review<'_>, region: &mut Region) {
    let extent = region.extent;
    for trail in review.movers_at(extent).filter(|trail| trail.since_journey.is_some()) {
        region.carrier = true;
        region.visitor |= !trail.origin.overlaps(extent);
        if trail.blob.bounds.overlaps(extent) && region.figure.wholeness.is_none() {
            region.figure.wholeness = Some(region.area as f32 / trail.usual_area.max(1.0));
        }
    }
    region.carrier |= review
        .movers_at(extent)
        .any(|trail| trail.blob.bounds.overlaps(extent) && trail.blob.area > 3 * region.area);
    if region.owner.is_none_or(|owner| !owner.near) {
        // What was part of a larger figure had an owner, though they are gone before it shows alone.
        let parted = region.carrier && region.attended.since(region.since) > ARRIVAL;
        region.owner = review.find_owner(region).or(region.owner).or(parted.then(Owner::default));
    }
}

#[inline(never)]
fn measure(
    review: &Review<'_>,
    region: &Region,
    shape: Shape<'_>,
    outline: &Outline,
    bold: u32,
    chamfer: Option<&mut Chamfer>,
) -> Cues {
    let Input { settings, now, views, tolerance, noise, .. } = review.input;
    let mut cues = Cues::default();
    if settings.tests.outline {
        cues = outline_cues(outline, tolerance);
        // Somebody who walks through a pool of light has not brought it.
        let too_large =
            region.figure.wholeness > Some(MOST_GROWTH) && cues.contrast < CLEAR_OUTLINE;
        cues.carrier = region.carrier && !too_large;
        cues.unproven = shape.share(&review.confidence.unproven);
    }
    if settings.tests.light {
        let (interior, hue) = shape.interior(views, settings.reach);
        let change = (interior.frame[0] - interior.background[0]).abs();
        cues.relit = review.history.relit(region.extent, review.size(), now.watched);
        cues.pattern = interior.pattern(noise);
        cues.hue = (2.0 - hue / (1.0 + noise / 2.0 + change / 40.0)).clamp(-1.0, 1.0);
        // A new white balance can reach plain surfaces late, through the codec. It leaves their brightness.
        let noise_level = tolerance as f32;
        if change < TINTED * noise_level
            && hue < 1.5 * noise_level
            && cues.pattern != Pattern::Other
        {
            cues.hue = 1.0;
        }
        // In the dark, and in grey, all things have the same hue.
        let darker = interior.frame[0].min(interior.background[0]);
        cues.hue = if review.input.colourless { 0.0 } else { cues.hue.min(darker / 40.0) };
        // No shadow leaves less than a quarter of the brightness.
        cues.depth = (libm::log2f(interior.gain).abs() - 1.2).clamp(0.0, 1.0);
        let sharpness = outline.sharpness() / (2.0 * bold as f32).clamp(1.0, 80.0);
        cues.softness = (0.6 - sharpness).clamp(-0.5, 0.5) * (1.0 - cues.blocked);
    }
    if settings.tests.scenery {
        let dynamic = review.input.dynamic.map_or(0.0, |dynamic| shape.share(dynamic));
        // Noise makes a whole view dynamic. Leaves and water have no outline that the background lacks.
        let dynamic = dynamic * (1.0 - (cues.closure[0] - cues.closure[1]).max(0.0));
        cues.history =
            review.history.changes(region.extent, review.size(), now.watched) + 2.0 * dynamic;
    } else {
        cues.closure = [0.0; 2];
    }
    if let Some((chamfer, ratio)) = chamfer.zip(settings.chamfer_ratio)
        && is_well_formed(review, region)
    {
        chamfer.set_level(review.engine.level());
        let edges = chamfer.measure(views.picture, views.background, shape.pixels, region.extent);
        cues.chamfer = match edges.verdict(ratio) {
            Some(Verdict::NewObject) => SURE,
            Some(Verdict::RemovedObject) => -SURE,
            None => edges.score(),
        };
    }
    cues
}

/// Still and isolated, or still for half of the time that classifying has (Heras Evangelio, 2014, 5.3.3).
fn is_well_formed(review: &Review<'_>, region: &Region) -> bool {
    let (steady_for, patience) =
        (review.input.now.since(region.formed), review.input.settings.patience);
    steady_for >= (STEADY / 3).min(patience / 4)
        && (steady_for >= patience / 2 || is_isolated(review, region))
}

/// Whether the pixels that border on a region's box are background, or other objects.
fn is_isolated(review: &Review<'_>, region: &Region) -> bool {
    let inner = region.extent.grown(review.input.settings.reach, review.size());
    let ring =
        |pixels: &Bitmap| pixels.count_in(inner.grown(1, review.size())) - pixels.count_in(inner);
    ring(review.foreground) <= ring(&review.feedback.owned) && !is_moving(review, region)
}

/// Whether the region is the inside of something that creeps along.
fn is_moving(review: &Review<'_>, region: &Region) -> bool {
    let centre = region.extent.centre();
    let holds = |bounds: Rect| bounds.contains(centre.x as usize, centre.y as usize);
    review.input.trails.iter().any(|trail| trail.blob.moving && holds(trail.blob.bounds))
}

#[inline(never)]
fn watch_figure(review: &Review<'_>, region: &mut Region, shape: Shape<'_>, bold: u32) {
    let Input { settings, now, views, tolerance, .. } = review.input;
    let Rect { width, height, .. } = region.bounds;
    region.figure = Figure {
        uprightness: Some(height as f32 / width.max(1) as f32),
        stature: review.heights.at(region.bounds, review.size()).map(|usual| height as f32 / usual),
        ..region.figure
    };
    if !region.evidence.may_be_a_thing() {
        return;
    }
    if !region.look.is_taken() {
        region.set_look(Look::take(views, shape.pixels, region.extent, settings.reach, bold), now);
    } else if !review.is_crossed(region) {
        region.clear = now;
        region.note_fidgeting(&region.look.compare(views, review.foreground, tolerance), now);
    }
}
