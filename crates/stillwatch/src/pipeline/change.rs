//! Changes of the whole scene: noticing one, and recovering from it.

use super::Pipeline;
use super::plan::{Plan, seconds};
use core::time::Duration;
use stillwatch_adapt::{Change, Signs, is_colourless};
use stillwatch_compute::{Engine, dispatch};
use stillwatch_frame::Bitmap;
use stillwatch_region::statics::StaticObjects;

impl Pipeline {
    /// The change that this frame completes, if any.
    pub(super) fn notice_change(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        elapsed: Duration,
        colourless: bool,
    ) -> Option<Change> {
        let (survey, brightening) = self.camera.take_survey()?;
        let share = |pixels: &Bitmap| {
            dispatch!(engine.level(), _ => pixels.count()) as f32 / plan.size.area() as f32
        };
        self.camera.watch.update(&Signs {
            elapsed,
            young: self.models.age < seconds(plan.config.warm_up),
            hidden: survey.hidden_by(&self.mask),
            size: plan.size,
            survey,
            brightening,
            shift: self.camera.shift,
            other_colour_mode: colourless != is_colourless(&self.models.background),
            foreground: share(&self.mask),
            unmatched: share(&self.raw.foreground)
                + share(&self.raw.shadow)
                + share(&self.raw.highlight),
        })
    }

    /// Learns the same view in another light, and keeps the objects in it.
    pub(super) fn relearn(&mut self, engine: &Engine) {
        let owned = self.statics.as_ref().map(StaticObjects::owned);
        self.models.relearn(engine, &self.picture, [owned, self.camera.blind()]);
        self.clear_masks();
        if let Some(statics) = &mut self.statics {
            statics.forget_regions();
            self.mask.copy_from(statics.owned());
        }
    }
}
