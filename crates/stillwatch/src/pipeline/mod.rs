//! The stages that a frame goes through, in order. A preset only switches some of them off.
//!
//! Each stage reads what earlier ones made, and writes only its own output. What the objects want of
//! the background goes back as one [`Feedback`].

pub mod areas;
mod camera;
mod detections;
mod light;
mod models;
mod motion;
mod movement;
mod objects;
pub mod plan;
mod policy;
mod segmenter;
mod tracking;
pub mod zone_sensitivity;

pub use detections::{Detections, MAX_DETECTION_DELAY, MAX_DETECTIONS, MAX_LOOKS};
pub use movement::Movement;
pub use tracking::Tracking;

use crate::clock::Clock;
use crate::{EventKind, Frame, SceneCause, StaticModel};
use camera::Camera;
use core::time::Duration;
use light::Relighting;
use movement::View;
use plan::{Conditions, Plan, seconds};
use segmenter::Segmenter;
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_models::{Models, UpdateInput};
use stillwatch_objects::{Feedback, Moment, Report, StaticObjects};

/// While objects are sought, one frame teaches no more than this much time would. With a frame a
/// minute, a bag would otherwise be background before it had been seen twice.
const LONGEST_UPDATE: Duration = Duration::from_secs(4);

/// What a frame gave rise to.
pub enum Finding {
    Object(Report),
    SceneChange(SceneCause),
    /// The picture has frozen, or goes on.
    Signal(EventKind),
    /// In the zone of this id, or in a frame without zones.
    Motion(Option<usize>, stillwatch_track::Switch),
}

pub type Reporter<'a> = dyn FnMut(Finding) + Send + 'a;

#[derive(Debug)]
pub struct Pipeline {
    pub camera: Camera,
    pub models: Models,
    light: Option<Relighting>,
    pub segmenter: Segmenter,
    pub movement: Option<Movement>,
    pub statics: Option<StaticObjects>,
    pub started: bool,
    /// Whether the host has stopped all learning.
    pub learning_paused: bool,
}

persist!(Pipeline { camera, models, segmenter, started, learning_paused } if_built { light, movement, statics });

/// One frame's place in time, and what it is analysed with.
#[derive(Clone, Copy)]
struct Step<'a> {
    engine: &'a Engine,
    plan: &'a Plan,
    now: Moment,
    elapsed: Duration,
}

impl Pipeline {
    // The stages' constructors are not inlined, which keeps the firmware small.
    #[inline(never)]
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        let finds_objects = plan.config.static_model != StaticModel::Off;
        Ok(Self {
            models: plan.models(memory)?,
            camera: Camera::new(memory, plan)?,
            light: plan.config.follow_light.then(|| Relighting::new(memory, plan)).transpose()?,
            segmenter: Segmenter::new(memory, plan)?,
            movement: Movement::new(memory, plan)?,
            statics: finds_objects
                .then(|| StaticObjects::new(memory, plan.size, plan.colour()))
                .transpose()?,
            started: false,
            learning_paused: false,
        })
    }

    /// Forgets the scene, and takes `frame` as its background.
    pub fn start(&mut self, engine: &Engine, plan: &Plan, frame: &Frame<'_>) {
        self.forget_view();
        self.camera.start(engine, plan, frame);
        plan.tune(&mut self.models, self.camera.conditions());
        self.models.start(engine, &self.camera.picture);
        self.segmenter.fuse_depth(engine, plan, frame, &self.camera, &mut self.models);
        self.started = true;
    }

    /// Drops all that was learnt but the models, which the next frame starts again.
    pub fn forget(&mut self) {
        self.forget_view();
        self.camera.watch = Default::default();
        self.statics.iter_mut().for_each(StaticObjects::clear);
    }

    fn forget_view(&mut self) {
        self.started = false;
        self.camera.forget();
        self.light.iter_mut().for_each(Relighting::clear);
        self.segmenter.forget();
        self.movement.iter_mut().for_each(Movement::clear);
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
            self.forget();
            return self.start(engine, plan, frame);
        }
        let moving = self.movement.as_ref().is_some_and(Movement::has_travellers);
        if !self.camera.receive(engine, plan, frame, moving, clock.interval, report) {
            // Motion still comes to its end, though no timer of an object runs.
            let elapsed = clock.interval;
            return self.pass(Step { engine, plan, now: clock.now, elapsed }, report);
        }
        let elapsed = clock.watch();
        let step = Step { engine, plan, now: clock.now, elapsed };
        if !self.camera.inspect(step, &self.models.background, report) {
            return self.pass(step, report);
        }
        self.classify(step);
        self.segmenter.make_mask(step, frame, &self.camera, &mut self.models);
        let brightening = self.light.as_ref().map_or(1.0, Relighting::brightening);
        if self.camera.notice_change(step, &self.segmenter, self.models.age, brightening, report) {
            return self.change_view(step, frame);
        }
        let learning = !self.learning_paused && !self.camera.watch.is_obstructed();
        self.follow_and_learn(step, learning, report);
        self.find_objects(step, report);
    }

    /// Goes on over a frame that shows nothing of the scene.
    fn pass(&mut self, step: Step<'_>, report: &mut Reporter<'_>) {
        self.segmenter.clear_masks();
        self.follow_and_learn(step, false, report);
    }

    /// Compares the picture with the background, in the picture's light.
    fn classify(&mut self, step: Step<'_>) {
        let Self { camera, models, light, segmenter, movement, statics, learning_paused, .. } =
            self;
        if !*learning_paused {
            camera.show_unignored(|picture, pixels| models.heal(step.engine, picture, pixels));
        }
        let steady_light = light.as_ref().is_some_and(Relighting::is_steady);
        step.plan.tune(models, Conditions { steady_light, ..camera.conditions() });
        segmenter.classify(step.engine, camera, models);
        let Some(light) = light else { return };
        let held = feedback(statics).map(|feedback| &feedback.held);
        let trails = movement.as_ref().map_or(&[][..], |movement| movement.blobs.trails());
        if !light.estimate(step, camera, models, segmenter, held, trails) {
            return;
        }
        if *learning_paused {
            segmenter.excuse(light.explained());
            return;
        }
        light.apply(step.engine, camera, models);
        let changes = light.changes();
        if let Some(statics) = statics {
            statics.relight(step.engine, changes, light.brightening(), step.now);
            if camera.recoloured {
                statics.doubt_background();
            }
        }
        segmenter.reclassify(step.engine, camera, models, changes);
        light.note_rest(step.engine, &segmenter.raw);
    }

    /// Starts on another view, or goes back to the one whose objects are waiting for it.
    fn change_view(&mut self, Step { engine, plan, now, .. }: Step<'_>, frame: &Frame<'_>) {
        if self.learning_paused {
            return self.camera.postpone_new_view();
        }
        let awaited = self.statics.as_ref().is_some_and(StaticObjects::awaits_view);
        if !awaited {
            self.camera.remember_view(&self.models.background);
        }
        self.start(engine, plan, frame);
        let Some(statics) = &mut self.statics else { return };
        if awaited && self.camera.recall_view(engine, &mut self.models.background) {
            self.models.start(engine, &self.camera.picture);
            statics.look_back(now);
        } else {
            self.models.render(engine);
            statics.look_away(now);
        }
    }

    /// Follows what moves and, if `learning`, updates the models. Neither needs the other.
    fn follow_and_learn(&mut self, step: Step<'_>, learning: bool, report: &mut Reporter<'_>) {
        let Self { camera, models, segmenter, movement, statics, .. } = self;
        let Step { engine, plan, now, elapsed } = step;
        let Segmenter { raw, mask, probability, dynamic, texture, .. } = segmenter;
        let (probability, statics) = (probability.as_ref(), &*statics);
        let overruled = texture.as_ref().map(stillwatch_adapt::TextureCheck::overruled);
        let view = View {
            picture: &camera.picture,
            mask,
            raw,
            overruled,
            probability,
            camera,
            statics: statics.as_ref(),
            now,
            elapsed,
        };
        let follow =
            || movement.iter_mut().for_each(|movement| movement.follow(plan, view, report));
        let learn = || {
            if !learning {
                return;
            }
            let boost = dynamic
                .as_ref()
                .map_or(1.0, |_| stillwatch_adapt::DynamicBackground::boost(models.age));
            let learnt = if statics.is_some() { elapsed.min(LONGEST_UPDATE) } else { elapsed };
            let turn = models.next_turn(learnt, seconds(plan.config.learning_interval / boost));
            let (seen, owned) = (
                segmenter::observe(camera, dynamic),
                feedback(statics).map(|feedback| &feedback.held),
            );
            models.learn(engine, UpdateInput { seen, turn, raw, mask, owned });
            if let Some(dynamic) = dynamic {
                dynamic.update(engine, &raw.foreground, mask, turn, boost);
            }
        };
        engine.join(follow, learn);
    }
}

fn feedback(statics: &Option<StaticObjects>) -> Option<&Feedback> {
    statics.as_ref().map(StaticObjects::feedback)
}
