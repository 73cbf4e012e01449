//! The blobs of the mask, and the two stages that read them: motion and tracking.

use super::Finding;
use super::camera::Camera;
use super::motion::Motion;
use super::plan::{Plan, seconds};
use super::tracking::Tracking;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture};
use stillwatch_region::statics::StaticObjects;
use stillwatch_track::{Blobs, Sight};

/// Blobs down to this part of the least area are found, as they may be pieces of an object.
const PIECES: usize = 4;
/// For this long, only blobs that are older than a doubt about the view can move. By then it is
/// known to be a new view, or something close to the lens.
const DOUBT: Duration = Duration::from_millis(1200);

/// A frame, as the stages before have left it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub picture: &'a Picture,
    pub mask: &'a Bitmap,
    pub probability: Option<&'a Picture>,
    pub camera: &'a Camera,
    pub statics: Option<&'a StaticObjects>,
    pub now: Duration,
    pub elapsed: Duration,
}

#[derive(Debug)]
pub struct Movement {
    pub blobs: Blobs,
    pub motion: Option<Motion>,
    pub tracking: Option<Tracking>,
    in_doubt_for: Duration,
}

persist!(Movement { blobs, in_doubt_for } if_built { motion, tracking });

impl Movement {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Option<Self>, OutOfMemory> {
        let config = &plan.config;
        if !config.motion && !config.tracking {
            return Ok(None);
        }
        Ok(Some(Self {
            blobs: Blobs::new(memory, plan.size)?,
            motion: config.motion.then(|| Motion::new(memory, plan)).transpose()?,
            tracking: config.tracking.then(|| Tracking::new(memory, plan)).transpose()?,
            in_doubt_for: Duration::ZERO,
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

    pub fn follow(&mut self, plan: &Plan, view: View<'_>, report: &mut dyn FnMut(Finding)) {
        let Self { blobs, motion, tracking, in_doubt_for } = self;
        let View { picture, mask, probability, camera, statics, now, elapsed } = view;
        let resting = statics.map(StaticObjects::owned);
        blobs.find(mask, resting, (plan.static_settings().min_area / PIECES).max(4));
        *in_doubt_for = match camera.watch.is_unsettled() {
            true => in_doubt_for.saturating_add(elapsed),
            false => Duration::ZERO,
        };
        let doubt = if *in_doubt_for <= DOUBT { *in_doubt_for } else { Duration::ZERO };
        blobs.follow(elapsed, seconds(plan.config.motion_delay).max(doubt));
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
