//! Bringing the background to the light of each frame.

use super::Step;
use super::camera::Camera;
use super::movement::is_thick;
use super::plan::Plan;
use super::segmenter::Segmenter;
use core::time::Duration;
use stillwatch_adapt::{Illumination, Sighting, scaled_length};
use stillwatch_compute::{Engine, Memory, OutOfMemory, Throttle, dispatch, persist};
use stillwatch_frame::{Bitmap, Size};
use stillwatch_gmm_core::{LightChange, Segmentation};
use stillwatch_models::Models;
use stillwatch_region::RankFilter;
use stillwatch_track::Trail;

/// How far around the last mask the background is hidden at a switch to or from infrared, at 320×240.
const MARGIN: f32 = 3.0;
/// Time between estimates: while the light is steady, and while it changes.
const STEADY_INTERVAL: Duration = Duration::from_millis(120);
const CHANGING_INTERVAL: Duration = Duration::from_millis(80);
/// The light is estimated at once when this further share of the view is unexplained.
const SURGE: f32 = 0.03;
/// A visitor's box is no more than this share of the view. It hides the background, and so does this
/// share of its shorter side around it.
const LARGEST_VISITOR: f32 = 0.3;
const VISITOR_MARGIN: f32 = 0.3;

#[derive(Debug)]
pub struct Relighting {
    illumination: Illumination,
    /// The pixels that the light explains.
    pixels: Bitmap,
    /// Pixels at which the frame does not show the background.
    hidden: Bitmap,
    brightening: f32,
    throttle: Throttle,
    /// The pixels that the background did not explain after the last estimate.
    unexplained: usize,
}

persist!(Relighting { illumination, throttle, unexplained });

impl Relighting {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        Ok(Self {
            illumination: Illumination::new(memory, plan.size)?,
            pixels: Bitmap::new(memory, plan.size)?,
            hidden: Bitmap::new(memory, plan.size)?,
            brightening: 1.0,
            throttle: Throttle::default(),
            unexplained: 0,
        })
    }

    pub fn clear(&mut self) {
        self.illumination.clear();
    }

    pub fn is_steady(&self) -> bool {
        !self.illumination.is_changing()
    }

    /// How many times brighter the last frame made the background.
    pub fn brightening(&self) -> f32 {
        self.brightening
    }

    /// Finds the light of a frame that has just been classified. True if it has changed anywhere.
    pub(super) fn estimate(
        &mut self,
        step: Step<'_>,
        camera: &Camera,
        models: &Models,
        Segmenter { raw, mask: last_mask, .. }: &Segmenter,
        held: Option<&Bitmap>,
        trails: &[Trail],
    ) -> bool {
        self.brightening = 1.0;
        let Some(survey) = &camera.survey else { return false };
        let unexplained = dispatch!(step.engine.level(), _ => raw.count());
        self.unexplained = self.unexplained.min(unexplained);
        let surge = (unexplained - self.unexplained) as f32 > SURGE * step.plan.size.area() as f32;
        let interval = match self.is_steady() {
            _ if surge || camera.recoloured => Duration::ZERO,
            true => STEADY_INTERVAL,
            false => CHANGING_INTERVAL,
        };
        let Some(elapsed) = self.throttle.due(step.elapsed, interval) else { return false };
        self.unexplained = unexplained;
        let (picture, blind) = (&camera.picture, camera.blind());
        if camera.recoloured {
            RankFilter::any(scaled_length(MARGIN, step.plan.size)).vote(
                step.engine,
                last_mask,
                &mut self.hidden,
            );
        } else {
            self.hidden.fill(false);
        }
        for pixels in [Some(&models.protected), held, camera.blind()].into_iter().flatten() {
            self.hidden.combine(pixels, |hidden, pixels| hidden | pixels);
        }
        // Plain clothes can pass for a shadow, and a walker's own shadow goes with them.
        let size = step.plan.size;
        for Trail { blob, .. } in trails.iter().filter(|trail| is_visitor(trail, size)) {
            let margin = VISITOR_MARGIN * blob.bounds.width.min(blob.bounds.height) as f32;
            self.hidden.fill_rect(blob.bounds.grown(margin as usize, size), true);
        }
        let seen = Sighting {
            picture,
            blind,
            hidden: &self.hidden,
            survey,
            elapsed,
            recoloured: camera.recoloured,
        };
        if !self.illumination.estimate(step.engine, seen, &models.background, raw) {
            return false;
        }
        self.illumination.resolve(step.engine, seen, &models.background, &mut self.pixels);
        true
    }

    /// Gives the models the light that was found.
    pub fn apply(&mut self, engine: &Engine, camera: &Camera, models: &mut Models) {
        self.brightening = self.illumination.mean_gain();
        models.relight(engine, self.illumination.changes(), &camera.picture, &self.pixels);
    }

    /// Takes note of what the new light has left unexplained.
    pub fn note_rest(&mut self, engine: &Engine, raw: &Segmentation) {
        self.unexplained = dispatch!(engine.level(), _ => raw.count());
    }

    pub fn changes(&self) -> &[LightChange] {
        self.illumination.changes()
    }

    /// The pixels that show the background in the light that was found.
    pub fn explained(&self) -> &Bitmap {
        &self.pixels
    }
}

/// Whether a blob has come from elsewhere, and is not the edge of a creeping shadow.
fn is_visitor(Trail { blob, since_journey, .. }: &Trail, size: Size) -> bool {
    since_journey.is_some()
        && is_thick(blob, size)
        && (blob.bounds.area() as f32) < LARGEST_VISITOR * size.area() as f32
}
