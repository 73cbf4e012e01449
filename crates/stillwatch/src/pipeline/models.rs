//! The background models that a config asks for.

use super::plan::{Conditions, Plan};
use crate::{BackgroundModel, Config, Error, Layout, SlowLearning, StaticModel};
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_models::{
    Alternative, AlternativeKind, Models, SlowPixels, StateMachine, Structure,
};

impl Plan {
    pub fn models(&self, memory: &mut Memory) -> Result<Models, OutOfMemory> {
        let structure = Structure {
            size: self.size,
            shape: self.shape(),
            state_machine: match self.config.static_model {
                StaticModel::Off | StaticModel::Timers => None,
                StaticModel::Complementary => Some(StateMachine::Complementary),
                StaticModel::Dual => Some(StateMachine::Dual),
            },
            slow_pixels: match self.config.slow_learning {
                SlowLearning::None => SlowPixels::None,
                SlowLearning::Mask => SlowPixels::Mask,
                SlowLearning::Streak => SlowPixels::Streak,
            },
            depth: self.config.depth,
        };
        let mut models = Models::new(memory, structure, self.params(Conditions::default()))?;
        let kind = match self.config.background_model {
            BackgroundModel::Mixture => None,
            BackgroundModel::Kde => Some(AlternativeKind::KernelDensity),
            BackgroundModel::Histogram => Some(AlternativeKind::Histogram),
            BackgroundModel::BlockMotion => Some(AlternativeKind::BlockMotion),
        };
        if let Some(kind) = kind.filter(|_| cfg!(feature = "alternatives")) {
            models.alternative =
                Some(Alternative::new(memory, kind, self.size, self.colour(), self.config.depth)?);
        }
        Ok(models)
    }

    /// Gives `models` their settings for a frame in these `conditions`.
    pub fn tune(&self, models: &mut Models, conditions: Conditions) {
        models.set_params(self.params(conditions), self.short_learning_time());
    }
}

impl Config {
    /// The background models of these settings, to be used alone on pictures of the frames' full size.
    pub fn models(&self, layout: Layout) -> Result<Models, Error> {
        self.validate()?;
        let full_size = Self { reduction: 1, analysis_pixels: 0, ..self.clone() };
        let plan = Plan::new(layout.validate()?, full_size);
        let mut models = plan.models(&mut Memory::default())?;
        plan.tune(&mut models, Conditions::default());
        Ok(models)
    }
}
