//! The static-object stage's place in the pipeline, and its verdicts' way back to the models.

use super::plan::Plan;
use super::tracking::Excusing;
use super::{Finding, Pipeline};
use core::time::Duration;
use stillwatch_adapt::Restlessness;
use stillwatch_compute::Engine;
use stillwatch_region::Views;
use stillwatch_region::statics::{self, Moment, Object, Report};

/// Standard deviations of a new mode within which a pixel at rest has kept its colour.
const REST_SIGMAS: f32 = 3.0;
const REST_MARGIN: f32 = 6.0;

impl Pipeline {
    /// The clearances that are owed if the objects are forgotten now.
    pub fn farewells(&self) -> impl Iterator<Item = Report> + '_ {
        self.statics.iter().flat_map(|statics| statics.objects()).filter_map(Object::farewell)
    }
    pub(super) fn find_objects(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        now: Moment,
        elapsed: Duration,
        report: &mut dyn FnMut(Finding),
    ) {
        let Some(statics) = &mut self.statics else { return };
        let (settings, short_term) = (plan.static_settings(), self.models.short_term.as_ref());
        let background = short_term.and_then(|short_term| short_term.last_known_background());
        let input = statics::Input {
            views: Views {
                picture: &self.picture,
                background: background.unwrap_or(&self.models.background),
                mask: &self.mask,
            },
            lit: [&self.raw.shadow, &self.raw.highlight],
            restless: self.restlessness.as_ref().map(Restlessness::area),
            eligible: short_term.map(|short_term| &short_term.at_rest),
            now,
            elapsed,
            background_age: self.models.age,
            tolerance: (REST_MARGIN + REST_SIGMAS * self.models.long_term.initial_sigma()) as u8,
            unsettled: self.camera.watch.is_unsettled(),
            frozen: self.frozen,
            protected: &self.models.protected,
            settings: &settings,
            policy: &Excusing::new(plan, self.movement.as_ref()),
        };
        statics.update(engine, input).iter().for_each(|&found| report(Finding::Object(found)));
        if let Some(watch) = &mut self.freeze_watch {
            watch.note(
                statics.changed_pixels() > settings.min_area / 4 && !input.unsettled,
                [&self.mask, &self.last_mask],
            );
        }
        if let Some(healed) = statics.healed() {
            self.models.heal(engine, &self.picture, healed);
            for mask in [&mut self.mask, &mut self.raw.foreground] {
                mask.combine(healed, |mask, healed| mask & !healed);
            }
        }
    }
}
