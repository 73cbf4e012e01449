//! The stages that a frame goes through, in order. A preset only switches some of them off.

pub mod areas;
mod camera;
mod change;
mod detections;
mod extras;
mod freeze;
mod models;
mod motion;
mod movement;
mod objects;
pub mod plan;
mod tracking;
pub mod zone_sensitivity;

pub use detections::{Detections, MAX_DETECTION_DELAY, MAX_DETECTIONS, MAX_LOOKS};
pub use movement::Movement;
pub use tracking::Tracking;

use crate::clock::Clock;
use crate::{Frame, StaticModel};
use camera::Camera;
use core::time::Duration;
use freeze::FreezeWatch;
use movement::View;
use plan::{Light, Plan, seconds};
use stillwatch_adapt::{
    Change, DisplacementCheck, Restlessness, Shift, TextureCheck, colourfulness, expose,
};
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture};
use stillwatch_gmm_core::{CubeFilter, Observation, Segmentation};
use stillwatch_models::{Models, UpdateInput};
use stillwatch_region::Cleaner;
use stillwatch_region::statics::{Report, StaticObjects};
use zone_sensitivity::ZoneSensitivity;

/// With less colour than this, a frame is as good as grey.
const COLOURLESS: f32 = 0.06;

/// What a frame gave rise to.
pub enum Finding {
    Object(Report),
    SceneChange,
    /// In the zone of this id, or in a frame without zones.
    Motion(Option<usize>, stillwatch_track::Switch),
}

pub type Reporter<'a> = dyn FnMut(Finding) + Send + 'a;

#[derive(Debug)]
pub struct Pipeline {
    /// The last frame, aligned with the models and at their exposure.
    pub picture: Picture,
    pub camera: Camera,
    pub models: Models,
    pub raw: Segmentation,
    pub mask: Bitmap,
    pub statics: Option<StaticObjects>,
    pub movement: Option<Movement>,
    pub probability: Option<Picture>,
    pub started: bool,
    /// Whether the host has frozen learning.
    pub frozen: bool,
    /// Pixels that are no longer ignored, and whose model is out of date.
    pub stale: Bitmap,
    pub any_stale: bool,
    pub zone_sensitivity: Option<ZoneSensitivity>,
    freeze_watch: Option<FreezeWatch>,
    cube: Option<CubeFilter>,
    texture: Option<TextureCheck>,
    displacement: Option<DisplacementCheck>,
    pub restlessness: Option<Restlessness>,
    cleaner: Cleaner,
    last_mask: Bitmap,
    /// The last mask before the scene began to change, and the pixels of confirmed objects.
    settled_mask: Bitmap,
}

persist!(Pipeline { camera, models, raw, mask, settled_mask, started, frozen, stale, any_stale }
    if_built { statics, movement, probability, freeze_watch, cube, restlessness });

impl Pipeline {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        let (config, size, colour) = (&plan.config, plan.size, plan.colour());
        let finds_objects = config.static_model != StaticModel::Off;
        Ok(Self {
            models: plan.models(memory)?,
            picture: Picture::new(memory, size, colour)?,
            camera: Camera::new(memory, plan)?,
            raw: Segmentation::new(memory, size)?,
            mask: Bitmap::new(memory, size)?,
            statics: finds_objects.then(|| StaticObjects::new(memory, size, colour)).transpose()?,
            movement: Movement::new(memory, plan)?,
            probability: (config.probability || config.tracking)
                .then(|| Picture::new(memory, size, false))
                .transpose()?,
            started: false,
            frozen: false,
            stale: Bitmap::new(memory, size)?,
            any_stale: false,
            zone_sensitivity: ZoneSensitivity::new(memory, plan)?,
            freeze_watch: finds_objects.then(|| FreezeWatch::new(memory, size)).transpose()?,
            cube: config.cube.then(|| CubeFilter::new(memory, size, colour)).transpose()?,
            texture: config.texture_check.then(|| TextureCheck::new(memory, size)).transpose()?,
            displacement: config
                .displacement_check
                .then(|| DisplacementCheck::new(memory, size))
                .transpose()?,
            restlessness: config
                .follow_restlessness
                .then(|| Restlessness::new(memory, size))
                .transpose()?,
            cleaner: Cleaner::new(memory, size)?,
            last_mask: Bitmap::new(memory, size)?,
            settled_mask: Bitmap::new(memory, size)?,
        })
    }

    /// Forgets the scene, and takes `frame` as its background.
    pub fn start(&mut self, engine: &Engine, plan: &Plan, frame: &Frame<'_>) {
        self.picture.import(engine, frame, plan.scale);
        if let Some(watch) = &mut self.freeze_watch {
            watch.is_frozen(&self.picture);
        }
        if let Some(cube) = &mut self.cube {
            cube.apply(engine, &mut self.picture, true);
        }
        self.forget();
        plan.tune(&mut self.models, Light::default());
        self.models.start(engine, &self.picture);
        self.fuse_depth(engine, plan, frame);
        self.started = true;
    }

    /// Drops all that was learnt but the models, which the next frame starts again.
    pub fn forget(&mut self) {
        (self.started, self.any_stale, self.camera.gain) = (false, false, 1.0);
        self.camera.set_shift(Shift::default());
        self.stale.fill(false);
        self.settled_mask.fill(false);
        self.freeze_watch.iter_mut().for_each(FreezeWatch::calm);
        self.clear_masks();
        self.statics.iter_mut().for_each(StaticObjects::clear);
        self.movement.iter_mut().for_each(Movement::clear);
        self.probability.iter_mut().for_each(|map| map.planes_mut()[0].fill(0));
        self.restlessness.iter_mut().for_each(Restlessness::clear);
    }

    fn clear_masks(&mut self) {
        for mask in [
            &mut self.mask,
            &mut self.raw.foreground,
            &mut self.raw.shadow,
            &mut self.raw.highlight,
        ] {
            mask.fill(false);
        }
    }

    pub fn process(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        frame: &Frame<'_>,
        clock: &mut Clock,
        report: &mut Reporter<'_>,
    ) {
        if !self.started {
            clock.watch();
            return self.start(engine, plan, frame);
        }
        self.picture.import(engine, frame, plan.scale);
        if self.freeze_watch.as_mut().is_some_and(|watch| watch.is_frozen(&self.picture)) {
            return;
        }
        let elapsed = clock.watch();
        let colourfulness = colourfulness(&self.picture, self.camera.blind());
        self.camera.align(engine, plan, &mut self.picture, &self.models.background);
        if self.is_blank(elapsed, report) {
            self.clear_masks();
            return self.conclude(engine, plan, clock.now.stream, elapsed, false, report);
        }
        self.prepare(engine);
        let even = self.camera.survey().map(|survey| survey.has_even_light());
        plan.tune(
            &mut self.models,
            Light {
                colourless: colourfulness < COLOURLESS,
                even: even == Some(true),
                uneven: even == Some(false),
            },
        );
        self.segment(engine, plan, frame);

        if !self.frozen
            && let Some(change) = self.notice_change(engine, plan, elapsed, colourfulness)
        {
            if self.camera.watch.is_news() {
                report(Finding::SceneChange);
            }
            match change {
                Change::Exposure => {}
                Change::Lighting => return self.relearn(engine),
                Change::View => {
                    self.farewells().for_each(|farewell| report(Finding::Object(farewell)));
                    return self.start(engine, plan, frame);
                }
            }
        }
        self.find_objects(engine, plan, clock.now, elapsed, report);
        self.weigh(engine, plan);
        self.conclude(engine, plan, clock.now.stream, elapsed, !self.frozen, report);
    }

    /// Makes the aligned picture comparable with the models.
    fn prepare(&mut self, engine: &Engine) {
        if !self.frozen
            && let Some(gain) = self.camera.take_large_gain()
        {
            self.models.expose(engine, gain, &self.picture);
            self.statics
                .iter_mut()
                .flat_map(StaticObjects::colours_mut)
                .for_each(|colours| expose(engine, colours, gain));
        }
        self.camera.level(engine, &mut self.picture, &self.models.background);
        if let Some(cube) = &mut self.cube {
            cube.apply(engine, &mut self.picture, false);
        }
        if self.any_stale && !self.frozen {
            self.models.heal(engine, &self.picture, &self.stale);
            self.stale.fill(false);
            self.any_stale = false;
        }
    }

    fn segment(&mut self, engine: &Engine, plan: &Plan, frame: &Frame<'_>) {
        let seen = Observation {
            rendered: Some(&self.models.background),
            ..observe(&self.picture, &self.camera, &self.restlessness)
        };
        self.models.long_term.classify(engine, seen, &mut self.raw);
        if let Some(zones) = &mut self.zone_sensitivity {
            zones.reclassify(engine, &mut self.models.long_term, seen, &mut self.raw);
        }
        if let Some(texture) = &mut self.texture {
            texture.apply(
                engine,
                &self.picture,
                &self.models.background,
                self.camera.survey(),
                &mut self.raw,
            );
        }
        self.fuse_depth(engine, plan, frame);
        let held = self
            .models
            .short_term
            .as_mut()
            .and_then(|short_term| short_term.corrected(&self.raw.foreground));
        core::mem::swap(&mut self.mask, &mut self.last_mask);
        let mut foreground = held.unwrap_or(&self.raw.foreground);
        if let Some(check) = &mut self.displacement {
            foreground = check.apply(engine, &self.picture, &self.models.background, foreground);
        }
        if let Some(depth) = &mut self.models.depth {
            foreground = depth.with_nearer(foreground);
        }
        let sifted =
            self.restlessness.as_mut().map(|restlessness| restlessness.sift(engine, foreground));
        self.cleaner.clean(engine, sifted.unwrap_or(foreground), plan.recipe(), &mut self.mask);
        if let Some(blind) = self.camera.blind() {
            self.mask.combine(blind, |mask, blind| mask & !blind);
        }
    }

    /// Follows what moves and, if `learning`, updates the models. Neither needs the other.
    fn conclude(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        now: Duration,
        elapsed: Duration,
        learning: bool,
        report: &mut Reporter<'_>,
    ) {
        let Self {
            picture,
            camera,
            models,
            raw,
            mask,
            statics,
            movement,
            probability,
            restlessness,
            ..
        } = self;
        let (statics, probability) = (statics.as_ref(), probability.as_ref());
        let view = View { picture, mask, probability, camera, statics, now, elapsed };
        let follow =
            || movement.iter_mut().for_each(|movement| movement.follow(plan, view, report));
        let learn = || {
            if !learning {
                return;
            }
            let haste = restlessness.as_ref().map_or(1.0, |_| Restlessness::haste(models.age));
            let turn = models.next_turn(elapsed, seconds(plan.config.learning_interval / haste));
            let input = UpdateInput {
                seen: observe(picture, camera, restlessness),
                turn,
                raw,
                mask,
                owned: statics.map(StaticObjects::owned),
            };
            models.learn(engine, input);
            if let Some(restlessness) = restlessness {
                restlessness.update(engine, &raw.foreground, mask, turn, haste);
            }
        };
        engine.join(follow, learn);
    }
}

fn observe<'a>(
    picture: &'a Picture,
    camera: &'a Camera,
    restlessness: &'a Option<Restlessness>,
) -> Observation<'a> {
    let variance_inflation = restlessness.as_ref().map(Restlessness::slack);
    Observation { picture, ignored: camera.blind(), variance_inflation, rendered: None }
}
