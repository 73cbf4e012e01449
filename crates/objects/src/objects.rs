//! Objects: taking one in, watching over it, and noticing when it goes.

use crate::look::Look;
use crate::parameters::{PARTLY_VACANT, VACANT};
use crate::patches::Shape;
use crate::region::{Region, State};
use crate::removals::Removals;
use crate::review::Review;
use crate::{Input, MAX_OBJECTS, alarms};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_event::{ClearReason, Label};
use stillwatch_frame::Rect;
use stillwatch_region::contrast;

/// An object is in plain view when this share of it shows.
const PLAIN_VIEW: f32 = 0.7;
/// How long its place must be empty for it to have gone.
const GONE: Duration = Duration::from_millis(500);
/// How long it may then take to turn up close by: with nothing there yet, and with something to judge.
const TURN_UP: [Duration; 2] = [Duration::from_millis(700), Duration::from_millis(4000)];
/// How long after an object has taken its shape its owner may first be seen.
const HIDDEN_OWNER: Duration = Duration::from_millis(10_000);
/// How long the camera may look elsewhere.
pub const OUT_OF_VIEW: Duration = Duration::from_millis(15_000);

fn covers(outer: Rect, inner: Rect) -> bool {
    10 * outer.intersection(inner).area() >= 7 * inner.area()
}

/// How a new thing belongs to a known object.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// It is the object, moved or in another light.
    Same,
    /// It is a part that was hidden.
    Part,
    /// It is the object's shadow, or a change in its looks.
    Detail,
}

/// Whether a thing of some size meets the objects beside it at no more than a neck.
fn barely_touches(review: &Review<'_>, new: &Region) -> bool {
    let owned = |bounds: Rect| review.feedback.owned.count_in(bounds);
    let around = new.extent.grown(1, review.size());
    let beside = owned(Rect { x: around.x, width: around.width, ..new.extent });
    new.area >= 4 * review.input.settings.min_area
        && beside == owned(around)
        && (1..=new.extent.height / 4).contains(&beside)
}

fn relation(review: &Review<'_>, new: &Region, known: &Region) -> Option<Relation> {
    let Input { views, tolerance, settings, .. } = review.input;
    let (size, reach) = (review.size(), settings.reach);
    let near = |margin: usize| known.extent.grown(margin, size).overlaps(new.extent);
    let alike = contrast(new.look.colour(), known.look.colour()) < tolerance + known.look.bold / 2;
    let comparable = new.area.max(known.area) < 3 * new.area.min(known.area);
    if known.state == State::Gone {
        return (alike
            && (comparable
                || covers(known.extent.grown(4 * reach, size), new.extent)
                    && new.area < known.area)
            && near(known.bounds.width.max(known.bounds.height)))
        .then_some(Relation::Same);
    }
    if !known.is_object() || !near(new.extent.width.max(new.extent.height) / 2) {
        return None;
    }
    let inside = covers(known.extent.grown(reach, size), new.extent);
    if comparable
        && known.extent.iou(new.extent) > 0.3
        && known.look.compare(views, review.foreground, tolerance).shown < 0.3
    {
        Some(Relation::Same)
    } else if inside {
        // A bag can stand in front of a door or a car.
        let unlike = contrast(new.look.colour(), known.look.colour()) > 5 * tolerance;
        let its_own = 4 * new.area < known.area
            && new.area > 8 * settings.min_area
            && (new.carrier || unlike);
        (!its_own).then_some(Relation::Detail)
    } else if alike && near(reach) && new.area < 3 * known.area && !barely_touches(review, new) {
        Some(Relation::Part)
    } else {
        let faint = 2 * new.look.bold < known.look.bold && new.area < known.area;
        (faint && near(3 * reach)).then_some(Relation::Detail)
    }
}

/// Makes a candidate an object, or part of one that is known. False if it has to wait for room.
pub fn admit(
    review: &mut Review<'_>,
    new: &mut Region,
    shape: Shape<'_>,
    regions: &mut Vec<Region>,
    removals: &mut Removals,
) -> bool {
    let Input { views, settings, now, .. } = review.input;
    let related = regions
        .iter()
        .enumerate()
        .find_map(|(at, known)| Some((at, relation(review, new, known)?)));
    if related.is_none() {
        if review.can_heal(new.extent) && removals.is_put_back(review, new) {
            review.feedback.any_healed |= shape.paint(new.extent, &mut review.feedback.healed) > 0;
            return true;
        }
        if !make_room(review, regions) {
            return false;
        }
    }
    for pixels in [&mut review.feedback.owned, &mut review.feedback.held, &mut review.rest.claimed]
    {
        shape.paint(new.extent, pixels);
    }
    let Some((at, relation)) = related else {
        let label = new
            .figure
            .is_vehicle()
            .then_some(Label::VEHICLE)
            .filter(|_| new.area > 16 * settings.min_area);
        let at = regions.iter().take_while(|region| region.state != State::Candidate).count();
        regions.insert(
            at,
            Region {
                id: review.next_id(),
                state: State::Object,
                whole: now,
                label: new.label.or(label),
                ..*new
            },
        );
        return true;
    };
    let known = &mut regions[at];
    match relation {
        Relation::Same => {
            if known.state == State::Gone {
                known.extent = new.extent;
            } else if known.alarm.is_none() && !new.carrier {
                review.history.note(new.extent, review.size(), now.watched);
            }
            // What has left a smaller part behind was attending it.
            if 10 * new.area < 7 * known.area && new.carrier {
                (known.attended, known.owner, known.figure) = (new.attended, new.owner, new.figure);
            } else if new.owner.is_some_and(|owner| owner.near) && known.owner.is_none() {
                known.owner = new.owner;
            }
            (known.bounds, known.area, known.state) = (new.bounds, new.area, known.present_state());
        }
        Relation::Part => {
            (known.bounds, known.area) = (known.bounds.union(new.bounds), known.area + new.area)
        }
        Relation::Detail => {}
    }
    (known.extent, known.seen, known.occupied, known.whole) =
        (known.extent.union(new.extent), now, now, now);
    let bold = if relation == Relation::Same { new.look.bold } else { known.look.bold };
    if relation != Relation::Detail || known.bounds.overlaps(new.bounds) {
        known.set_look(
            Look::take(views, &review.feedback.owned, known.bounds, settings.reach, bold),
            now,
        );
    }
    true
}

/// Gives the objects under a patch its pixels, as their own new look.
pub fn renew(review: &mut Review<'_>, patch: &Region, shape: Shape<'_>, regions: &mut [Region]) {
    let Input { views, settings, now, .. } = review.input;
    for object in
        regions.iter_mut().filter(|known| known.is_object() && known.extent.overlaps(patch.extent))
    {
        shape.paint(object.extent, &mut review.rest.claimed);
        let bold = object.look.bold.min(shape.boldness(views));
        object.set_look(
            Look::take(views, &review.feedback.owned, object.bounds, settings.reach, bold),
            now,
        );
    }
    review.rest.claimed.combine(&review.feedback.owned, |claimed, owned| claimed & owned);
}

/// With the list full, the object that matters least becomes scenery: one that would never be
/// reported, or else the oldest.
fn make_room(review: &Review<'_>, regions: &mut [Region]) -> bool {
    let objects =
        || regions.iter().enumerate().filter(|(_, region)| region.state != State::Candidate);
    if objects().count() < MAX_OBJECTS {
        return true;
    }
    let matters =
        |region: &Region| region.zone(review.input.policy, review.input.settings).is_some();
    let least = objects()
        .min_by_key(|(_, region)| (!region.evicted, matters(region), region.since.watched));
    if let Some((at, _)) = least {
        regions[at].evicted = true;
    }
    false
}

/// What becomes of an object in one review.
enum Fate {
    Stays,
    /// It lets go of its pixels, which are judged afresh.
    Leaves,
    /// It has gone from a place whose light has drifted, and whose pixels become background.
    Uncovers,
    /// Part of it has gone. The rest keeps its timers, and is outlined afresh.
    Shrinks,
    Absorbed,
    Forgotten(ClearReason),
}

pub fn review(review: &mut Review<'_>, regions: &mut Vec<Region>, removals: &mut Removals) {
    for at in (0..regions.len()).rev() {
        let (now, extent) = (review.input.now, regions[at].extent);
        let fate = match regions[at].state {
            State::Candidate => continue,
            State::Object | State::Alarmed => watch(review, &mut regions[at]),
            State::Gone => {
                let around = extent.grown(extent.width.max(extent.height), review.size());
                let awaited = regions.iter().any(|other| {
                    other.state == State::Candidate
                        && other.evidence.present > 0.0
                        && covers(around, other.extent)
                        && contrast(other.look.colour(), regions[at].look.colour())
                            < review.input.tolerance + regions[at].look.bold / 2
                });
                let waited =
                    now.since(regions[at].occupied) >= GONE + TURN_UP[usize::from(awaited)];
                if waited { Fate::Forgotten(ClearReason::Taken) } else { Fate::Stays }
            }
            State::OutOfView if now.since(regions[at].occupied) < OUT_OF_VIEW => Fate::Stays,
            State::OutOfView => Fate::Forgotten(ClearReason::LostView),
        };
        if matches!(fate, Fate::Leaves | Fate::Shrinks | Fate::Uncovers | Fate::Absorbed) {
            regions[at].state = State::Gone;
            let others = regions.iter().filter(|other| other.is_object()).map(|other| other.bounds);
            review.release(extent, others, matches!(fate, Fate::Uncovers | Fate::Absorbed));
        }
        let reason = match fate {
            Fate::Stays | Fate::Shrinks => continue,
            Fate::Leaves | Fate::Uncovers => {
                removals.expect(extent, now);
                continue;
            }
            Fate::Absorbed => ClearReason::Absorbed,
            Fate::Forgotten(reason) => reason,
        };
        let region = regions.remove(at);
        review.reports.extend(alarms::clearance(&region, reason));
    }
}

fn watch(review: &mut Review<'_>, object: &mut Region) -> Fate {
    let Input { views, settings, now, tolerance, .. } = review.input;
    let view = object.look.compare(views, review.foreground, tolerance);
    // The light may have drifted behind the object, and a grey coat may pass for that.
    let vacant = if review.is_crossed(object) { view.vacant } else { view.vacant_or_lit };
    // After changes of light, much of a faint object's look may be no different from its background.
    let faded = view.vacant > VACANT / 4.0
        && view.shown < PLAIN_VIEW
        && (views.mask.count_in(object.bounds) as f32)
            < VACANT * object.area.min(object.bounds.area()) as f32;
    if vacant < VACANT && !faded {
        object.occupied = now;
    }
    if view.shown >= PLAIN_VIEW / 2.0 {
        object.seen = now;
    }
    if now.since(object.occupied) >= GONE {
        let relit = view.vacant < VACANT && view.vacant_or_lit > PLAIN_VIEW;
        return if relit && review.can_heal(object.bounds) { Fate::Uncovers } else { Fate::Leaves };
    }
    if view.vacant < PARTLY_VACANT || view.shown < PLAIN_VIEW / 2.0 || object.alarm.is_some() {
        object.whole = now;
    } else if now.since(object.whole) >= 2 * GONE {
        return Fate::Shrinks;
    }
    if object.state == State::Object {
        if core::mem::take(&mut object.seeks_owner) {
            object.owner = review.find_owner_among(object, review.input.trails.iter());
        }
        // Whoever has parted from it unseen may just have been hidden behind it.
        if object.owner.is_some_and(|owner| owner.is_unseen())
            && now.since(object.formed) < HIDDEN_OWNER
        {
            object.owner = review.find_owner(object).or(object.owner);
        }
        review.attend(object);
        if !review.is_crossed(object) && view.shown >= PLAIN_VIEW / 2.0 {
            object.clear = now;
            if view.shown >= PLAIN_VIEW {
                object.note_fidgeting(&view, now);
            }
        }
    }
    if view.shown < PLAIN_VIEW {
        return Fate::Stays;
    }
    if 2 * review.feedback.owned.count_in(object.extent) < object.area {
        // The view has come back, or a snapshot did not hold the pixels.
        for y in object.bounds.intersection(review.size().rect()).rows() {
            for run in views.mask.runs(y) {
                let run = run.start.max(object.bounds.x)..run.end.min(object.bounds.right());
                review.feedback.owned.fill_run(y, run, true);
            }
        }
    }
    let expired = settings.absorb_after.is_some_and(|limit| now.since(object.since) >= limit);
    if object.dismissed || object.evicted || expired {
        return if review.can_heal(object.bounds) { Fate::Absorbed } else { Fate::Stays };
    }
    review.reports.extend(alarms::raise_if_due(object, &review.input));
    Fate::Stays
}
