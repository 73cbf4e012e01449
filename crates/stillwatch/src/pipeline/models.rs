//! The background models, and everything that changes them.

use super::companion::Companion;
use super::plan::{Light, Plan, seconds};
use crate::{SlowLearning, StaticModel};
use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;
use stillwatch_adapt::find_unclipped;
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture};
use stillwatch_gmm_core::{
    DepthMixture, Gate, Mixture, Observation, Rota, Segmentation, Statistics, Turn,
};

/// Frames that a pixel must have been foreground for, before this one, to be on a streak.
const STREAK: usize = 3;

/// What one frame has to teach.
#[derive(Clone, Copy)]
pub struct Lesson<'a> {
    pub seen: Observation<'a>,
    pub turn: Turn,
    pub raw: &'a Segmentation,
    pub mask: &'a Bitmap,
    /// The pixels of confirmed objects.
    pub owned: Option<&'a Bitmap>,
}

#[derive(Debug)]
pub struct Models {
    pub long_term: Mixture,
    pub companion: Option<Companion>,
    pub depth: Option<DepthMixture>,
    /// The long-term mixture's heaviest means.
    pub background: Picture,
    /// The host's do-not-learn mask.
    pub protected: Bitmap,
    /// Watched time since the models were started.
    pub age: Duration,
    rota: Rota,
    /// The pixels that have been foreground for one frame, for two, and so on.
    streaks: Box<[Bitmap]>,
    slowed: Bitmap,
    frozen: Bitmap,
}

persist!(Models { long_term, background, protected, age, rota, streaks } if_built { companion, depth });

/// Each of `items`, and then `None` for ever: bands of a stage that may be absent.
pub fn optional<T>(items: Option<impl Iterator<Item = T>>) -> impl Iterator<Item = Option<T>> {
    items.into_iter().flatten().map(Some).chain(core::iter::repeat_with(|| None))
}

impl Models {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        let streaks = if plan.config.slow_learning == SlowLearning::Streak { STREAK } else { 0 };

        Ok(Self {
            long_term: Mixture::new(
                memory,
                plan.size,
                plan.shape(),
                plan.params(Light::default()),
            )?,
            companion: Companion::new(memory, plan)?,
            depth: plan.config.depth.then(|| DepthMixture::new(memory, plan.size)).transpose()?,
            background: Picture::new(memory, plan.size, plan.colour())?,
            protected: Bitmap::new(memory, plan.size)?,
            age: Duration::ZERO,
            rota: Rota::default(),
            streaks: (0..streaks)
                .map(|_| Bitmap::new(memory, plan.size))
                .collect::<Result<Vec<_>, _>>()?
                .into(),
            slowed: Bitmap::new(memory, plan.size)?,
            frozen: Bitmap::new(memory, plan.size)?,
        })
    }

    pub fn follow(&mut self, plan: &Plan, light: Light) {
        let params = plan.params(light);
        self.long_term.set_params(params);
        if let Some(companion) = &mut self.companion {
            companion.follow(plan, params);
        }
    }

    /// Forgets everything, and takes `picture` as the background.
    pub fn start(&mut self, engine: &Engine, picture: &Picture) {
        (self.age, self.rota) = Default::default();
        self.streaks.iter_mut().for_each(|streak| streak.fill(false));
        self.long_term.start(engine, picture);
        self.depth.iter_mut().for_each(DepthMixture::clear);
        if let Some(companion) = &mut self.companion {
            companion.start(engine, picture);
        }
        engine.for_each(
            self.long_term.bands_mut(engine).zip(self.background.bands_mut()),
            |(band, out)| band.render(out),
        );
    }

    /// Trusts the background as it is.
    pub fn end_training(&mut self) {
        self.age = Duration::from_secs(3600);
        self.long_term.end_training();
        if let Some(companion) = &mut self.companion {
            companion.short_term.end_training();
        }
    }

    /// Starts again from `picture`, except where the host protects the background.
    pub fn relearn(&mut self, engine: &Engine, picture: &Picture) {
        self.frozen.fill(true);
        self.restart_chosen(engine, picture);
        self.age = Duration::ZERO;
        self.long_term.resume_training();
        if let Some(companion) = &mut self.companion {
            companion.short_term.resume_training();
        }
    }

    /// Makes `picture` the background at `pixels`.
    pub fn heal(&mut self, engine: &Engine, picture: &Picture, pixels: &Bitmap) {
        self.frozen.copy_from(pixels);
        self.restart_chosen(engine, picture);
        self.depth.iter_mut().for_each(|depth| depth.heal(engine, &self.frozen));
    }

    /// Restarts the pixels that `frozen`, which is free between lessons, holds.
    fn restart_chosen(&mut self, engine: &Engine, picture: &Picture) {
        self.frozen.combine(&self.protected, |chosen, protected| chosen & !protected);
        let companions =
            optional(self.companion.as_mut().map(|companion| companion.bands_mut(engine)));
        let backgrounds = self.background.bands_mut();
        let bands = self
            .long_term
            .bands_mut(engine)
            .zip(companions)
            .zip(backgrounds)
            .zip(self.frozen.bands_mut());
        let chosen = bands.filter(|(_, pixels)| pixels.iter().any(|&word| word != 0));
        engine.for_each(chosen, |(((mut band, companion), background), pixels)| {
            band.restart(picture, pixels);
            if let Some(mut companion) = companion {
                companion.heal(&mut band, picture, pixels);
            }
            band.render(background);
        });
    }

    /// Scales the models' colours by `gain`, which `picture` already has.
    pub fn expose(&mut self, engine: &Engine, gain: f32, picture: &Picture) {
        find_unclipped(engine, picture, &self.background, gain, &mut self.frozen);
        engine.for_each(
            self.long_term.bands_mut(engine).zip(self.background.bands_mut()),
            |(mut band, out)| {
                band.expose(gain);
                band.render(out);
            },
        );
        if let Some(companion) = &mut self.companion {
            companion.expose(engine, gain);
        }
        self.restart_chosen(engine, picture);
    }

    /// Moves time on, and says which bands are due to learn if they do so `haste` times as often.
    pub fn next_turn(&mut self, plan: &Plan, elapsed: Duration, haste: f32) -> Turn {
        self.age = self.age.saturating_add(elapsed);
        self.rota.advance(elapsed, seconds(plan.config.learning_interval / haste))
    }

    /// One pass over the bands that are due, which all models and the state machine share.
    pub fn learn(&mut self, engine: &Engine, plan: &Plan, lesson: Lesson<'_>) {
        self.choose_gates(plan, &lesson);
        let Lesson { seen, turn, .. } = lesson;
        if let Some(depth) = &mut self.depth {
            depth.learn(
                engine,
                turn,
                Gate { slowed: self.slowed.words(), frozen: self.frozen.words() },
            );
        }
        self.long_term.begin_learning(seen.picture, turn);
        if let Some(companion) = &mut self.companion {
            companion.short_term.begin_learning(seen.picture, turn);
        }
        let (slowed, protected) = (self.slowed.words(), self.protected.words());
        let companions =
            optional(self.companion.as_mut().map(|companion| companion.bands_mut(engine)));
        let backgrounds = self.background.bands_mut();
        let bands = self
            .long_term
            .bands_mut(engine)
            .zip(companions)
            .zip(backgrounds)
            .zip(self.frozen.bands_mut());
        let due = bands.enumerate().filter_map(|(index, parts)| Some((parts, turn.of(index)?)));
        let Pair(long_term, short_term) =
            engine.sum(due, |((((mut band, companion), background), frozen), elapsed)| {
                let blocks = band.blocks();
                let short_term = companion.map(|mut companion| {
                    companion.step(&mut band, &lesson, frozen);
                    companion.short_term.learn(
                        seen,
                        elapsed,
                        Gate { slowed: &[], frozen: &protected[blocks.clone()] },
                    )
                });
                let long_term = band.learn(seen, elapsed, Gate { slowed: &slowed[blocks], frozen });
                band.render(background);
                Pair(long_term, short_term.unwrap_or_default())
            });
        self.long_term.end_learning(&long_term, turn);
        if let Some(companion) = &mut self.companion {
            companion.end_learning(&short_term, turn);
        }
    }

    fn choose_gates(&mut self, plan: &Plan, lesson: &Lesson<'_>) {
        self.frozen.copy_from(&self.protected);
        // The dual models are blind: their state machine remembers the objects that they absorb.
        if let Some(owned) = lesson.owned.filter(|_| plan.config.static_model != StaticModel::Dual)
        {
            self.frozen.combine(owned, |frozen, owned| frozen | owned);
        }
        match plan.config.slow_learning {
            SlowLearning::None => {}
            SlowLearning::Mask => {
                self.slowed.copy_from(lesson.mask);
                self.slowed.combine(&lesson.raw.shadow, |mask, shadow| mask | shadow);
            }
            SlowLearning::Streak => {
                self.slowed.copy_from(&lesson.raw.foreground);
                for streak in &mut self.streaks {
                    core::mem::swap(streak, &mut self.slowed);
                    self.slowed
                        .combine(&lesson.raw.foreground, |streak, foreground| streak & foreground);
                }
            }
        }
    }
}

/// The statistics of the long-term and the short-term mixture.
#[derive(Default)]
struct Pair(Statistics, Statistics);

impl core::ops::Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}
