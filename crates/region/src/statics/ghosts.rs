//! The quick test for ghosts: foreground where the background, not the frame, is wrong.

use super::objects::Objects;
use super::watchlist::Watchlist;
use super::{Input, Review};
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};

/// A background this young still holds whatever moved in its first frame, so ghosts are likely.
const YOUNG: Duration = Duration::from_millis(9000);
/// Reviews that must agree, running, where the background is proven: a wrong verdict absorbs an object.
const VERDICTS: f32 = 4.0;
/// The same in a young background.
const YOUNG_VERDICTS: f32 = 3.0;
const LEAST_PROBES: u32 = 8;
/// The [evidence](crate::Outline::evidence) below which a region on a proven background is a ghost.
const PROVEN_LIMIT: f32 = -0.2;
/// The same for an outline less sharp than [`FAINT`], which the background's own edges can fake.
const FAINT_LIMIT: f32 = -0.5;
const FAINT: f32 = 45.0;
/// How much a blocked outline counts for an object there.
const PROVEN_DOUBT: f32 = 0.3;
/// The same two where the background is unproven.
const UNPROVEN_LIMIT: f32 = -0.1;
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

    /// Whether every frame is worth a review.
    pub fn in_a_hurry(input: &Input<'_>) -> bool {
        input.background_age < YOUNG
    }

    pub fn review(&mut self, review: &mut Review<'_>, objects: &Objects) {
        let input = review.input;
        review.bench.pixels.copy_from(&review.rest.still);
        review.bench.label(input.settings.min_area / 2);
        let suspects =
            self.suspects.update(review.bench.components.list(), input.now.watched, Duration::ZERO);
        for (index, suspect) in suspects.iter_mut().enumerate() {
            let outlines = review.bench.outline(index, &input);
            let outline = outlines.whole;
            let (limit, doubt, verdicts) =
                if review.bench.share(index, &review.standing.unproven) > 0.5 {
                    (UNPROVEN_LIMIT, UNPROVEN_DOUBT, 1.0)
                } else {
                    (
                        if outline.sharpness() < FAINT { FAINT_LIMIT } else { PROVEN_LIMIT },
                        PROVEN_DOUBT,
                        if Self::in_a_hurry(&input) { YOUNG_VERDICTS } else { VERDICTS },
                    )
                };
            let is_ghost = outline.free >= LEAST_PROBES && outline.evidence(doubt) < limit;
            suspect.score = if is_ghost { suspect.score + 1.0 } else { 0.0 };
            if suspect.score >= verdicts {
                suspect.score = 0.0;
                review.heal_ghost(index, &outlines, objects);
            }
        }
    }
}
