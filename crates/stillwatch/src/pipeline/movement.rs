//! The blobs of the mask, and the two stages that read them: motion and tracking.

use super::Finding;
use super::camera::Camera;
use super::motion::Motion;
use super::plan::{Plan, seconds};
use super::tracking::Tracking;
use core::time::Duration;
use stillwatch_adapt::scaled_length;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture, Size};
use stillwatch_gmm_core::Segmentation;
use stillwatch_objects::{Moment, StaticObjects};
use stillwatch_track::{Blob, Blobs, Sight, Trail};

/// Blobs down to this part of the least area are found, as they may be pieces of an object.
const PIECES: usize = 4;
/// How far around a blob shadow and highlight are counted, at 320×240.
const LIT_MARGIN: f32 = 5.0;
/// A blob may be light if there are this many pixels of the background's hue for each of its own.
const LIT_SHARE: f32 = 0.7;
/// The same for one that has travelled.
const ALL_LIT_SHARE: f32 = 0.9;
/// The edge of a creeping shadow is no thicker than this, at 320×240.
const EDGE: f32 = 12.0;
/// For this long, only blobs that are older than a doubt about the view can move. By then it is
/// known to be a new view, or something close to the lens.
const DOUBT: Duration = Duration::from_millis(1200);

/// A frame, as the stages before have left it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub picture: &'a Picture,
    pub mask: &'a Bitmap,
    pub raw: &'a Segmentation,
    /// Foreground that has the background's hue.
    pub overruled: Option<&'a Bitmap>,
    pub probability: Option<&'a Picture>,
    pub camera: &'a Camera,
    pub statics: Option<&'a StaticObjects>,
    pub now: Moment,
    pub elapsed: Duration,
}

/// Whether a blob is too thick to be the edge of a creeping shadow.
pub fn is_thick(Blob { bounds, area, .. }: &Blob, size: Size) -> bool {
    *area > scaled_length(EDGE, size) * bounds.width.max(bounds.height)
}

impl View<'_> {
    /// Whether a blob may be what is left over at the hard edge of a change of light.
    fn may_be_light(&self, trail: &Trail) -> bool {
        let (Blob { bounds, area, .. }, size) = (trail.blob, self.mask.size());
        let around = bounds.grown(scaled_length(LIT_MARGIN, size), size);
        let lit = self.raw.shadow.count_in(around) + self.raw.highlight.count_in(around);
        let thick = is_thick(&trail.blob, size);
        let overruled = self.overruled.map_or(0, |pixels| pixels.count_in(around));
        let relit = self.statics.is_some_and(|statics| statics.relit(around, self.now) > 0.0);
        // A shadow's edge travels too, but all of it has the background's hue.
        let travels = trail.since_journey.is_some()
            && lit <= if thick { area } else { area / 3 }
            && !(relit && overruled as f32 > ALL_LIT_SHARE * area as f32);
        let solid = thick && (trail.creeps() || area > size.area() / 8);
        !travels && !solid && (relit || (lit + overruled) as f32 > LIT_SHARE * area as f32)
    }
}

#[derive(Debug)]
pub struct Movement {
    pub blobs: Blobs,
    pub motion: Option<Motion>,
    pub tracking: Option<Tracking>,
}

persist!(Movement { blobs } if_built { motion, tracking });

impl Movement {
    #[inline(never)]
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Option<Self>, OutOfMemory> {
        let config = &plan.config;
        if !config.motion && !config.tracking && config.static_model == crate::StaticModel::Off {
            return Ok(None);
        }
        Ok(Some(Self {
            blobs: Blobs::new(memory, plan.size)?,
            motion: config.motion.then(|| Motion::new(memory, plan)).transpose()?,
            tracking: config.tracking.then(|| Tracking::new(memory, plan)).transpose()?,
        }))
    }

    /// Forgets the scene. Motion that has started still gets its end.
    pub fn clear(&mut self) {
        self.blobs.clear();
        self.motion.iter_mut().for_each(|motion| motion.cells.fill(false));
        self.tracking.iter_mut().for_each(Tracking::clear);
    }

    /// Goes on from the stage of another frame size: with its ids, and its motion still to end.
    pub fn succeed(&mut self, old: &Self) {
        if let (Some(new), Some(old)) = (&mut self.motion, &old.motion) {
            new.zones = old.zones;
        }
        if let (Some(new), Some(old)) = (&mut self.tracking, &old.tracking) {
            new.tracker.skip_ids(old.tracker.last_id());
        }
    }

    /// Whether anything was on its way across the view in the last frame.
    pub fn has_travellers(&self) -> bool {
        self.blobs.trails().iter().any(|trail| trail.blob.moving && trail.since_journey.is_some())
    }

    pub fn follow(&mut self, plan: &Plan, view: View<'_>, report: &mut dyn FnMut(Finding)) {
        let Self { blobs, motion, tracking } = self;
        let View { picture, mask, probability, camera, statics, now, elapsed, .. } = view;
        let resting = statics.map(|statics| &statics.feedback().owned);
        blobs.find(mask, resting, (plan.least_region() / PIECES).max(4));
        let doubt =
            Some(camera.watch.in_doubt_for()).filter(|&doubt| doubt <= DOUBT).unwrap_or_default();
        blobs.follow(elapsed, seconds(plan.config.motion_delay).max(doubt));
        blobs.discount(|trail| view.may_be_light(trail));
        let now = now.stream;
        if let Some(motion) = motion {
            motion.update(plan, blobs, camera.shift, now, elapsed, report);
        }
        if let Some(tracking) = tracking {
            let picture = plan.config.track_colours.then_some(picture);
            let any_resting = statics.iter().any(|statics| statics.objects().next().is_some());
            let whole_mask = any_resting.then_some(mask);
            let sight = Sight { blobs, picture, probability, whole_mask };
            tracking.update(plan, &sight, statics, now, elapsed);
        }
    }
}
