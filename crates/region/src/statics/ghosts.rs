//! The quick test for ghosts: foreground where the background, not the frame, is wrong.

use super::objects::Objects;
use super::watchlist::Watchlist;
use super::{Input, Review};
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};

/// A background this young still holds whatever moved in its first frame, so ghosts are likely.
const YOUNG: Duration = Duration::from_millis(9000);
/// An outline with less [presence](crate::Outline::presence) than this is a ghost's.
const GHOST_PRESENCE: f32 = -0.35;
/// The same in a young background.
const YOUNG_GHOST_PRESENCE: f32 = -0.3;
/// The least share of an outline that must border on background.
const LEAST_FREEDOM: f32 = 0.5;
/// The same in a young background.
const YOUNG_LEAST_FREEDOM: f32 = 0.2;
const LEAST_PROBES: u32 = 8;
/// Reviews running that must agree in an old background, since one wrong verdict absorbs an object.
const VERDICTS: f32 = 3.0;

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
        let (presence, freedom, verdicts) = if Self::in_a_hurry(&input) {
            (YOUNG_GHOST_PRESENCE, YOUNG_LEAST_FREEDOM, 1.0)
        } else {
            (GHOST_PRESENCE, LEAST_FREEDOM, VERDICTS)
        };
        let suspects =
            self.suspects.update(review.bench.components.list(), input.now.watched, Duration::ZERO);
        for (index, suspect) in suspects.iter_mut().enumerate() {
            let outline = review.bench.outline(index, &input);
            let is_ghost = outline.free >= LEAST_PROBES
                && outline.freedom() >= freedom
                && outline.presence() < presence;
            suspect.score = if is_ghost { suspect.score + 1.0 } else { 0.0 };
            if suspect.score >= verdicts {
                suspect.score = 0.0;
                review.heal_ghost(index, &outline, objects);
            }
        }
    }
}
