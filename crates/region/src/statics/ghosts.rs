//! The quick test for ghosts: foreground where the background, not the frame, is wrong.

use super::Review;
use super::objects::Objects;
use super::watchlist::Watchlist;
use crate::Outline;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};

/// A background this young still holds whatever moved in its first frame, so ghosts are likely.
const YOUNG: Duration = Duration::from_millis(9000);
/// Reviews that must agree, running, where the background is proven: a wrong verdict absorbs an object.
const VERDICTS: f32 = 4.0;
/// The same in a young background.
const YOUNG_VERDICTS: f32 = 2.0;
/// The largest regions, which are all that a frame between reviews tests.
const HURRIED_REGIONS: usize = 6;
const LEAST_PROBES: u32 = 8;
/// The [evidence](Outline::evidence) below which a region on a proven background is a ghost.
const PROVEN_LIMIT: f32 = -0.2;
/// The same for an outline less sharp than [`FAINT`], which the background's own edges can fake.
const FAINT_LIMIT: f32 = -0.5;
const FAINT: f32 = 45.0;
/// How much a blocked outline counts for an object there.
const PROVEN_DOUBT: f32 = 0.3;
/// The same two where the background is unproven.
const UNPROVEN_LIMIT: f32 = -0.2;
const UNPROVEN_DOUBT: f32 = 0.1;

#[derive(Debug)]
pub struct Ghosts {
    suspects: Watchlist,
}

persist!(Ghosts { suspects });

impl Ghosts {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self { suspects: Watchlist::new(memory)? })
    }

    pub fn clear(&mut self) {
        self.suspects.clear();
    }

    /// Heals ghosts on a young, unproven background. That is cheap enough to do in every frame.
    pub fn hurry(review: &mut Review<'_>, objects: &Objects) {
        if review.input.background_age >= YOUNG {
            return;
        }
        review.bench.pixels.copy_from(&review.rest.still);
        review.bench.pixels.combine(&review.standing.unproven, |still, unproven| still & unproven);
        review.bench.label(review.input.settings.min_area / 2);
        for index in 0..review.bench.components.list().len().min(HURRIED_REGIONS) {
            let outlines = review.bench.outline(index, &review.input);
            if is_ghost(&outlines.whole, false) {
                review.heal_ghost(index, &outlines, objects);
            }
        }
    }

    pub fn review(&mut self, review: &mut Review<'_>, objects: &Objects) {
        let input = review.input;
        review.bench.pixels.copy_from(&review.rest.still);
        review.bench.label(input.settings.min_area / 2);
        let verdicts = if input.background_age < YOUNG { YOUNG_VERDICTS } else { VERDICTS };
        let suspects =
            self.suspects.update(review.bench.components.list(), input.now.watched, Duration::ZERO);
        for (index, suspect) in suspects.iter_mut().enumerate() {
            let outlines = review.bench.outline(index, &input);
            let proven = review.bench.share(index, &review.standing.unproven) <= 0.5;
            suspect.score =
                if is_ghost(&outlines.whole, proven) { suspect.score + 1.0 } else { 0.0 };
            if suspect.score >= if proven { verdicts } else { 1.0 } {
                suspect.score = 0.0;
                review.heal_ghost(index, &outlines, objects);
            }
        }
    }
}

fn is_ghost(outline: &Outline, proven: bool) -> bool {
    let (limit, doubt) = match proven {
        true if outline.sharpness() < FAINT => (FAINT_LIMIT, PROVEN_DOUBT),
        true => (PROVEN_LIMIT, PROVEN_DOUBT),
        false => (UNPROVEN_LIMIT, UNPROVEN_DOUBT),
    };
    outline.free >= LEAST_PROBES && outline.evidence(doubt) < limit
}
