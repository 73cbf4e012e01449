//! What every part of a review reads and writes.

use crate::confidence::BackgroundConfidence;
use crate::owner::{Owner, Surroundings, gap};
use crate::place::{Heights, History};
use crate::region::Region;
use crate::rest::Rest;
use crate::{Input, Report};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Rect, Size};
use stillwatch_track::Trail;

/// A blob is passing by for this long after it has last travelled.
const PASSING: Duration = Duration::from_millis(2000);
/// A blob that holds a region holds its owner too if it is this many times as large.
const BYSTANDER: f32 = 2.5;

/// What the stage wants of the background model.
#[derive(Debug)]
pub struct Feedback {
    /// The pixels of objects.
    pub owned: Bitmap,
    /// Pixels that must not be learnt: those of objects, and of what may turn out to be one.
    pub held: Bitmap,
    pub(crate) healed: Bitmap,
    /// Those of them that were plainly a ghost.
    pub(crate) uncovered: Bitmap,
    pub(crate) any_healed: bool,
}

persist!(Feedback { owned, held });

impl Feedback {
    pub(crate) fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        let mut bitmap = || Bitmap::new(memory, size);
        Ok(Self {
            owned: bitmap()?,
            held: bitmap()?,
            healed: bitmap()?,
            uncovered: bitmap()?,
            any_healed: false,
        })
    }

    /// The pixels at which the last frame shows the background, if the model has any wrong.
    pub fn healed(&self) -> Option<&Bitmap> {
        self.any_healed.then_some(&self.healed)
    }
}

pub struct Review<'a> {
    pub engine: &'a Engine,
    /// Its mask is widened by shadows and highlights, which may be the faint parts of an object.
    pub input: Input<'a>,
    /// The mask itself.
    pub foreground: &'a Bitmap,
    /// The time since the last review.
    pub interval: Duration,
    pub rest: &'a mut Rest,
    pub confidence: &'a mut BackgroundConfidence,
    pub heights: &'a Heights,
    pub history: &'a mut History,
    pub feedback: &'a mut Feedback,
    pub last_id: &'a mut u64,
    pub reports: &'a mut Vec<Report>,
}

impl Review<'_> {
    pub fn size(&self) -> Size {
        self.foreground.size()
    }

    pub fn next_id(&mut self) -> u64 {
        *self.last_id = self.last_id.wrapping_add(1);
        *self.last_id
    }

    /// Whether the background within `bounds` may be changed now.
    pub fn can_heal(&self, bounds: Rect) -> bool {
        !self.input.learning_paused && self.input.protected.count_in(bounds) == 0
    }

    /// The movers that touch `bounds`, or nearly, the largest first.
    pub fn movers_at(&self, bounds: Rect) -> impl Iterator<Item = &Trail> {
        self.input.trails.iter().filter(move |trail| {
            (trail.blob.moving || trail.since_journey.is_some())
                && 5 * gap(trail.blob.bounds, bounds) <= 2 * trail.blob.bounds.height
        })
    }

    /// Whether something that reaches well beyond a region is moving across it.
    pub fn is_crossed(&self, region: &Region) -> bool {
        let around = region.extent.grown(self.input.settings.reach, self.size());
        self.input.trails.iter().any(|Trail { blob, since_journey, .. }| {
            let inside = blob.bounds.intersection(around).area();
            since_journey.is_some_and(|since| since < PASSING)
                && inside > 0
                && 2 * blob.bounds.area() > 3 * inside
        })
    }

    fn surroundings(&self, region: &Region) -> Surroundings<'_> {
        Surroundings {
            picture: self.input.views.picture,
            mask: self.foreground,
            still: &self.rest.still,
            owned: &self.feedback.owned,
            object: region.extent,
        }
    }

    /// The mover that is with a region now, if there is more to it than the region.
    pub fn find_owner(&self, region: &Region) -> Option<Owner> {
        // Somebody who has long stood there no longer counts as a mover.
        let beside = self.input.trails.iter().filter(|Trail { blob, .. }| {
            blob.bounds.overlaps(region.extent) && blob.area as f32 > BYSTANDER * region.area as f32
        });
        self.find_owner_among(region, self.movers_at(region.extent).chain(beside))
    }

    /// The same among `trails`, whether they have been seen to move or not.
    pub fn find_owner_among<'a>(
        &self,
        region: &Region,
        trails: impl Iterator<Item = &'a Trail>,
    ) -> Option<Owner> {
        let height = self.heights.at(region.bounds, self.size());
        // A blob may join the owner to a crowd or a train.
        let reach = region
            .extent
            .grown(height.map_or(self.size().width, |height| height as usize), self.size());
        let least = self.input.settings.min_area.max(region.area / 3);
        trails
            .filter(|trail| gap(trail.blob.bounds, region.extent) <= trail.blob.bounds.height / 2)
            .find_map(|trail| {
                Owner::find(
                    self.surroundings(region),
                    trail.blob.bounds.intersection(reach),
                    least,
                    height,
                )
            })
    }

    /// Follows a region's owner, who stops its timer while they are near.
    pub fn attend(&self, region: &mut Region) {
        let arrival = self.history.last_arrival(region.extent, region.area, self.size());
        let parted = region.figure.unparted.is_some() && arrival.is_none();
        if parted && region.is_object() && region.person(self.input.settings) > 0.0 {
            // What made it seem a person may have been its owner, who has now walked off.
            region.forget_fidgeting();
            region.attended = self.input.now;
        }
        region.figure.unparted = arrival.map(|usual| region.area as f32 / usual);
        let (around, distance) = (self.surroundings(region), self.input.settings.owner_distance);
        if let Some(person) = region.opinion.owner.take() {
            region.owner = Owner::find(
                around,
                person.intersection(self.size().rect()),
                1,
                Some(person.height as f32),
            )
            .or(region.owner);
        }
        if let Some(owner) = region.owner.as_mut().filter(|_| distance > 0.0) {
            owner.follow(around, distance, self.input.now.since(region.attended), self.interval);
            if owner.near {
                region.attended = self.input.now;
            }
        }
    }

    /// Lets go of the pixels within `extent`, but for those within the boxes that are `kept`. If they
    /// are `absorbed`, they become background.
    pub fn release(
        &mut self,
        extent: Rect,
        kept: impl Iterator<Item = Rect> + Clone,
        absorbed: bool,
    ) {
        let (extent, Feedback { owned, healed, any_healed, .. }) =
            (extent.intersection(self.size().rect()), &mut *self.feedback);
        let blind = self.input.eligible.is_some() && !self.input.learning_paused;
        let kept = kept.filter(|kept| kept.overlaps(extent));
        for y in extent.rows() {
            for x in extent.columns() {
                if owned.get(x, y) && !kept.clone().any(|kept| kept.contains(x, y)) {
                    owned.fill_run(y, x..x + 1, false);
                    self.rest.restart(x, y);
                    // Blind models have learnt the object, and would not see it come back.
                    if absorbed || blind && !self.foreground.get(x, y) {
                        healed.fill_run(y, x..x + 1, true);
                        *any_healed = true;
                    }
                }
            }
        }
    }
}
