//! The place of objects at rest in the pipeline.

use super::plan::{Plan, seconds};
use super::{Finding, Pipeline, Reporter, Step};
use crate::StaticModel;
use core::time::Duration;
use stillwatch_adapt::{DynamicBackground, scaled_length};
use stillwatch_objects::{Input, Report, Settings, Tests};
use stillwatch_region::Views;

/// Standard deviations of a new mode, and further grey levels, within which a colour is unchanged.
const REST_SIGMAS: f32 = 3.0;
const REST_MARGIN: f32 = 6.0;
/// How far to either side of an outline its contrast is measured, at 320×240.
const OUTLINE_REACH: f32 = 2.0;
/// How long classifying a region may take where no state machine sets the pace.
const PATIENCE: Duration = Duration::from_secs(8);

impl Pipeline {
    pub(super) fn find_objects(
        &mut self,
        Step { engine, plan, now, elapsed }: Step<'_>,
        report: &mut Reporter<'_>,
    ) {
        let Self { camera, models, segmenter, movement, statics: Some(statics), .. } = self else {
            return;
        };
        let detections =
            movement.as_ref().and_then(|movement| movement.tracking.as_ref()?.detections());
        detections
            .iter()
            .flat_map(|found| found.arrived(now.stream))
            .for_each(|look| statics.consider(look));
        let short_term = models.short_term.as_ref();
        let background = short_term
            .and_then(|model| model.last_known_background())
            .unwrap_or(&models.background);
        let margin = REST_MARGIN * camera.conditions().dimness();
        let input = Input {
            views: Views { picture: &camera.picture, background, mask: &segmenter.mask },
            lit: [&segmenter.raw.shadow, &segmenter.raw.highlight],
            trails: movement.as_ref().map_or(&[], |movement| movement.blobs.trails()),
            dynamic: segmenter.dynamic.as_ref().map(DynamicBackground::area),
            eligible: short_term.map(|model| &model.at_rest),
            now,
            shift: camera.shift,
            elapsed,
            background_age: models.age,
            tolerance: (margin + REST_SIGMAS * models.long_term.initial_sigma()) as u32,
            noise: camera
                .survey
                .map_or(models.long_term.initial_sigma() / 2.0, |survey| survey.noise),
            colourless: camera.colourless,
            unsettled: camera.is_unsettled(),
            learning_paused: self.learning_paused,
            protected: &models.protected,
            settings: &plan.object_settings(),
            policy: plan,
        };
        statics
            .update(engine, input)
            .iter()
            .for_each(|&found| report(Finding::Object(plan.in_frame(found))));
        if let Some(healed) = statics.feedback().healed() {
            models.heal(engine, &camera.picture, healed);
        }
    }
}

impl Plan {
    /// A report with its box in the input's pixels.
    pub fn in_frame(&self, report: Report) -> Report {
        Report { bounds: self.to_frame(report.bounds, report.shift), ..report }
    }

    pub fn object_settings(&self) -> Settings {
        let config = &self.config;
        let (rest_time, patience) = match config.static_model {
            StaticModel::Off | StaticModel::Timers => (Duration::ZERO, PATIENCE),
            StaticModel::Complementary | StaticModel::Dual => {
                (self.static_time(), self.static_time())
            }
        };
        Settings {
            min_area: self.least_region(),
            reach: scaled_length(OUTLINE_REACH, self.size),
            rest_time,
            patience,
            warm_up: seconds(config.warm_up),
            chamfer_ratio: config.chamfer_test.then_some(config.chamfer_ratio),
            tests: Tests {
                outline: config.ghost_test,
                light: config.light_test,
                scenery: config.scenery_test,
                people: config.excuse_people,
            },
            second_opinion: cfg!(feature = "detections") && config.detections,
            owner_distance: config.owner_distance,
            absorb_after: Some(seconds(config.absorb_after)).filter(|limit| !limit.is_zero()),
        }
    }
}
