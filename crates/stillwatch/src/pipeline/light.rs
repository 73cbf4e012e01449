//! Bringing the background to the light of each frame.

use super::Step;
use super::camera::Camera;
use super::plan::Plan;
use super::segmenter::Segmenter;
use stillwatch_adapt::{Illumination, Sighting, scaled_length};
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::Bitmap;
use stillwatch_gmm_core::LightChange;
use stillwatch_models::Models;
use stillwatch_region::RankFilter;

/// How far around the last mask the background is hidden at a switch to or from infrared, at 320×240.
const MARGIN: f32 = 3.0;

#[derive(Debug)]
pub struct Relighting {
    illumination: Illumination,
    /// The pixels that the light explains.
    pixels: Bitmap,
    /// Pixels at which the frame does not show the background.
    hidden: Bitmap,
    brightening: f32,
}

persist!(Relighting { illumination });

impl Relighting {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        Ok(Self {
            illumination: Illumination::new(memory, plan.size)?,
            pixels: Bitmap::new(memory, plan.size)?,
            hidden: Bitmap::new(memory, plan.size)?,
            brightening: 1.0,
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
    ) -> bool {
        self.brightening = 1.0;
        let Some(survey) = &camera.survey else { return false };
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
        let seen = Sighting {
            picture,
            blind,
            hidden: &self.hidden,
            survey,
            elapsed: step.elapsed,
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

    pub fn changes(&self) -> &[LightChange] {
        self.illumination.changes()
    }

    /// The pixels that show the background in the light that was found.
    pub fn explained(&self) -> &Bitmap {
        &self.pixels
    }
}
