//! Choosing the pixels that become background.
//!
//! One region can join a ghost and the thing that has left it, or a person and their shadow. So it is
//! healed slab by slab, and a mistake can be undone.

use crate::classifier::Class;
use crate::parameters::{CLEAR_OUTLINE, LOOK_LIMIT, SURE, TAKEN};
use crate::patches::{Shape, outline_cues};
use crate::region::Region;
use crate::review::Review;
use stillwatch_frame::{Bitmap, Rect};
use stillwatch_region::{Outline, Outlines};

/// A region is partly shadow or highlight if less than this share of it is neither.
const SOLID_SHARE: f32 = 0.75;

/// Heals a region that is of a `class` that belongs to the background, but for the things in it.
/// Returns the box and the number of the healed pixels.
pub fn heal_region(
    review: &mut Review<'_>,
    region: &Region,
    class: Class,
    shape: Shape<'_>,
    outlines: &Outlines,
) -> (Rect, usize) {
    let (tolerance, tests_outline) = (review.input.tolerance, review.input.settings.tests.outline);
    // Light and screens have outlines of their own, so a thing in them must be plainer.
    let outlined =
        class == Class::Light || class == Class::Scenery && region.evidence.scenery > 0.0;
    let is_thing = |slab: &Outline| {
        let slab = outline_cues(slab, tolerance);
        let least = if outlined { 1.5 } else { 0.75 } * CLEAR_OUTLINE;
        tests_outline
            && slab.presence > LOOK_LIMIT
            && slab.contrast > least
            && (region.carrier || !outlined)
    };
    // Where the class is only a guess, the parts that look like a ghost go first.
    let is_ghost = |slab: &Outline| slab.presence() < -TAKEN;
    let guessed = class == Class::Scenery && !outlined && region.carrier;
    let healed = if guessed && outlines.slabs.iter().any(|(_, slab)| is_ghost(slab)) {
        heal(review, shape, outlines, is_ghost)
    } else {
        heal(review, shape, outlines, |slab| !is_thing(slab))
    };
    // A carrier's shadow can outweigh the thing in it, which is then judged by itself.
    if class == Class::Light && region.carrier && shape.share(review.foreground) < SOLID_SHARE {
        review.feedback.healed.combine(review.foreground, |healed, solid| healed & !solid);
    }
    if class == Class::Ghost && region.evidence.present < -SURE / 2.0 {
        shape.paint(healed.0, &mut review.feedback.uncovered);
    }
    healed
}

/// Heals those parts of a region that are plainly a ghost.
pub fn heal_ghostly_parts(review: &mut Review<'_>, shape: Shape<'_>, outlines: &Outlines) {
    let tolerance = review.input.tolerance;
    heal(review, shape, outlines, |slab| {
        let slab = outline_cues(slab, tolerance);
        slab.present() < -LOOK_LIMIT && slab.contrast > 1.25 * CLEAR_OUTLINE
    });
}

/// Heals, and takes out of `resting`, the pixels that show again what was once healed over.
pub fn restore(
    Review { engine, confidence, feedback, input, .. }: &mut Review<'_>,
    resting: &mut Bitmap,
) {
    if input.settings.tests.outline && !input.learning_paused {
        let (picture, tolerance) = (input.views.picture, input.tolerance.min(255) as i16);
        feedback.any_healed |=
            confidence.restore(engine, picture, tolerance, resting, &mut feedback.healed);
    }
}

fn heal(
    review: &mut Review<'_>,
    shape: Shape<'_>,
    outlines: &Outlines,
    chosen: impl Fn(&Outline) -> bool,
) -> (Rect, usize) {
    let (mut bounds, mut area) = (None::<Rect>, 0);
    for &(slab, _) in outlines.slabs.iter().filter(|(_, outline)| chosen(outline)) {
        area += shape.paint(slab, &mut review.feedback.healed);
        bounds = Some(bounds.map_or(slab, |bounds| bounds.union(slab)));
    }
    review.feedback.any_healed |= area > 0;
    (bounds.unwrap_or_default().intersection(outlines.core), area)
}
