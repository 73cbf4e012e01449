//! The background models, and everything that changes them.

use crate::Alternative;
use crate::bands::optional;
use crate::input::UpdateInput;
use crate::short_term::ShortTermModel;
use crate::structure::{SlowPixels, Structure};
use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture};
use stillwatch_gmm_core::{
    DepthMixture, Gate, LightChange, Mixture, Observation, Params, Segmentation, Statistics, Turn,
    UpdateSchedule,
};

/// Frames that a pixel must have been foreground for, before this one, to be on a streak.
const STREAK: usize = 3;

/// A long-term mixture and, if asked for, a short-term model and a depth mixture that learn in step
/// with it. See the [crate](crate) for an example.
///
/// Every picture and mask that it is given must have its size.
#[derive(Debug)]
pub struct Models {
    /// The mixture that holds the background.
    pub long_term: Mixture,
    /// A model that classifies in its place. The mixture still learns, for the stages that read it.
    pub alternative: Option<Alternative>,
    /// The model that finds pixels at rest, if there is a state machine.
    pub short_term: Option<ShortTermModel>,
    /// The background of distances.
    pub depth: Option<DepthMixture>,
    /// The long-term mixture's heaviest means.
    pub background: Picture,
    /// The host's do-not-learn mask.
    pub protected: Bitmap,
    /// Watched time since the models were started.
    pub age: Duration,
    schedule: UpdateSchedule,
    slow_pixels: SlowPixels,
    /// The pixels that have been foreground for one frame, for two, and so on.
    streaks: Box<[Bitmap]>,
    slowed: Bitmap,
    /// The pixels that an update leaves as they are. Between updates, it is scratch space.
    held: Bitmap,
}

// Snapshots hold the modes of the long-term and the depth mixture apart, and `render` follows loading.
persist!(Models { long_term, protected, age, schedule, streaks } if_built { alternative, short_term, depth });

impl Models {
    /// Models that await their [first picture](Self::start).
    pub fn new(
        memory: &mut Memory,
        structure: Structure,
        params: Params,
    ) -> Result<Self, OutOfMemory> {
        let Structure { size, shape, state_machine, slow_pixels, depth } = structure;
        let streaks = if slow_pixels == SlowPixels::Streak { STREAK } else { 0 };
        let mut models = Self {
            long_term: Mixture::new(memory, size, shape, params)?,
            alternative: None,
            short_term: state_machine
                .map(|machine| ShortTermModel::new(memory, size, shape, params, machine))
                .transpose()?,
            depth: depth.then(|| DepthMixture::new(memory, size)).transpose()?,
            background: Picture::new(memory, size, shape.colour)?,
            protected: Bitmap::new(memory, size)?,
            age: Duration::ZERO,
            schedule: UpdateSchedule::default(),
            slow_pixels,
            streaks: (0..streaks)
                .map(|_| Bitmap::new(memory, size))
                .collect::<Result<Vec<_>, _>>()?
                .into(),
            slowed: Bitmap::new(memory, size)?,
            held: Bitmap::new(memory, size)?,
        };
        models.long_term.save_modes_apart();
        models.depth.iter_mut().for_each(|depth| depth.mixture.save_modes_apart());
        Ok(models)
    }

    /// Changes the settings and keeps what was learnt. The short-term mixture differs only in its
    /// learning time, in seconds.
    pub fn set_params(&mut self, params: Params, short_learning_time: f32) {
        self.long_term.set_params(params);
        self.alternative.iter_mut().for_each(|model| model.set_params(params));
        if let Some(short_term) = &mut self.short_term {
            short_term.set_params(params, short_learning_time);
        }
    }

    /// Forgets everything, and takes `picture` as the background.
    pub fn start(&mut self, engine: &Engine, picture: &Picture) {
        (self.age, self.schedule) = Default::default();
        self.streaks.iter_mut().for_each(|streak| streak.fill(false));
        self.long_term.start(engine, picture);
        if let Some(model) = &mut self.alternative {
            self.held.fill(true);
            model.restart(engine, picture, &self.held);
        }
        self.depth.iter_mut().for_each(DepthMixture::clear);
        if let Some(short_term) = &mut self.short_term {
            short_term.start(engine, picture);
        }
        self.render(engine);
    }

    /// Goes on from modes that have been [put](Mixture::set_modes) into the long-term and the depth
    /// mixture since the start. They were learnt over `age`, and new ones had this `sigma`.
    pub fn resume(&mut self, engine: &Engine, age: Duration, sigma: f32) {
        self.age = age;
        self.long_term.resume(engine, age, sigma);
        self.depth.iter_mut().for_each(|depth| depth.mixture.resume(engine, age, sigma));
        if let Some(ShortTermModel { mixture, .. }) = &mut self.short_term {
            mixture.resume(engine, age, sigma);
            self.held.fill(true);
            let bands = mixture.bands_mut(engine).zip(self.long_term.bands_mut(engine));
            for ((mut short_term, long_term), all) in bands.zip(self.held.bands_mut()) {
                short_term.copy_from(&long_term, all);
            }
        }
        self.render(engine);
    }

    /// Brings [`background`](Self::background) up to date with the long-term mixture.
    pub fn render(&mut self, engine: &Engine) {
        engine.for_each(
            self.long_term.bands_mut(engine).zip(self.background.bands_mut()),
            |(band, out)| band.render(out),
        );
    }

    /// Trusts the background as it is.
    pub fn end_training(&mut self) {
        self.age = Duration::from_secs(3600);
        self.long_term.end_training();
        if let Some(short_term) = &mut self.short_term {
            short_term.mixture.end_training();
        }
    }

    /// Makes `picture` the background at `pixels`.
    pub fn heal(&mut self, engine: &Engine, picture: &Picture, pixels: &Bitmap) {
        self.held.copy_from(pixels);
        self.restart_chosen(engine, picture);
        self.depth.iter_mut().for_each(|depth| depth.heal(engine, &self.held));
    }

    /// Restarts the pixels that have been put in `held`.
    fn restart_chosen(&mut self, engine: &Engine, picture: &Picture) {
        self.held.combine(&self.protected, |chosen, protected| chosen & !protected);
        self.alternative.iter_mut().for_each(|model| model.restart(engine, picture, &self.held));
        let short_terms =
            optional(self.short_term.as_mut().map(|short_term| short_term.bands_mut(engine)));
        let backgrounds = self.background.bands_mut();
        let bands = self
            .long_term
            .bands_mut(engine)
            .zip(short_terms)
            .zip(backgrounds)
            .zip(self.held.bands_mut());
        let chosen = bands.filter(|(_, pixels)| pixels.iter().any(|&word| word != 0));
        engine.for_each(chosen, |(((mut band, short_term), background), pixels)| {
            band.restart(picture, pixels);
            if let Some(mut short_term) = short_term {
                short_term.heal(&mut band, picture, pixels);
            }
            band.render(background);
        });
    }

    /// Applies a change of light, for each block of each band in turn. Where `picture` `shows` the
    /// background, that takes its colour.
    pub fn relight(
        &mut self,
        engine: &Engine,
        changes: &[LightChange],
        picture: &Picture,
        shows: &Bitmap,
    ) {
        let short_terms =
            optional(self.short_term.as_mut().map(|short_term| short_term.bands_mut(engine)));
        let bands =
            self.long_term.bands_mut(engine).zip(short_terms).zip(self.background.bands_mut());
        let changed = bands.zip(changes.chunks(picture.size().row_blocks()));
        let changed = changed.filter(|(_, changes)| changes.iter().any(LightChange::is_any));
        engine.for_each(changed, |(((mut band, short_term), background), changes)| {
            let shows = &shows.words()[band.blocks()];
            band.relight(changes, picture, shows);
            band.render(background);
            if let Some(mut short_term) = short_term {
                short_term.relight(engine, changes, picture, shows);
            }
        });
    }

    /// Writes the classes of what is `seen` to `masks`. An alternative model finds no shadows.
    pub fn classify(&mut self, engine: &Engine, seen: Observation<'_>, masks: &mut Segmentation) {
        let Some(model) = &mut self.alternative else {
            let seen = Observation { rendered: Some(&self.background), ..seen };
            return self.long_term.classify(engine, seen, masks);
        };
        model.classify(engine, seen, &mut masks.foreground);
        masks.shadow.fill(false);
        masks.highlight.fill(false);
    }

    /// [Corrects](DepthMixture::fuse) `masks` by the depth plane that was last imported.
    pub fn fuse_depth(
        &mut self,
        engine: &Engine,
        params: Params,
        seen: Observation<'_>,
        masks: &mut Segmentation,
    ) {
        let Self { depth: Some(depth), alternative, background, .. } = self else { return };
        depth.classify(engine, params, seen.ignored, &masks.foreground);
        if let Some(model) = alternative {
            let (levels, changed) = depth.verdict_mut();
            model.classify_depth(engine, levels, changed);
        }
        depth.correct([seen.picture, background], masks);
    }

    /// See [`Mixture::probability`].
    pub fn probability(
        &mut self,
        engine: &Engine,
        seen: Observation<'_>,
        classes: &Segmentation,
        within: Option<&Bitmap>,
        out: &mut Picture,
    ) {
        match &self.alternative {
            Some(model) => model.probability(engine, seen.ignored, &classes.foreground, out),
            None => self.long_term.probability(engine, seen, classes, within, out),
        }
    }

    /// The background colour of a pixel, by the model that classifies.
    pub fn background_at(&self, x: usize, y: usize) -> [u8; 3] {
        match &self.alternative {
            Some(model) => model.background().pixel(x, y),
            None => self.long_term.background(x, y),
        }
    }

    /// Classifies `picture` into `masks`, then learns from it as if it stood for `elapsed`: a whole
    /// frame's work, for a caller with no stages of its own in between.
    pub fn apply(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        elapsed: Duration,
        masks: &mut Segmentation,
    ) {
        let seen = Observation::of(picture);
        self.classify(engine, seen, masks);
        let turn = self.next_turn(elapsed, Duration::ZERO);
        self.learn(
            engine,
            UpdateInput { seen, turn, raw: masks, mask: &masks.foreground, owned: None },
        );
        if let Some(corrected) =
            self.short_term.as_mut().and_then(|model| model.corrected(&masks.foreground))
        {
            masks.foreground.copy_from(corrected);
            masks.shadow.combine(corrected, |shadow, foreground| shadow & !foreground);
            masks.highlight.combine(corrected, |highlight, foreground| highlight & !foreground);
        }
    }

    /// Moves time on, and says which bands are due to learn if each does so once in `interval`.
    pub fn next_turn(&mut self, elapsed: Duration, interval: Duration) -> Turn {
        self.age = self.age.saturating_add(elapsed);
        self.alternative.iter_mut().for_each(|model| model.advance(elapsed, self.age));
        self.schedule.advance(elapsed, interval)
    }

    /// One pass over the bands that are due, which all models and the state machine share.
    pub fn learn(&mut self, engine: &Engine, input: UpdateInput<'_>) {
        self.choose_gates(&input);
        let UpdateInput { seen, turn, .. } = input;
        if let Some(model) = &mut self.alternative {
            let levels = self.depth.as_mut().map(|depth| depth.verdict_mut().0);
            model.learn(engine, [Some(seen), levels], &self.slowed, &self.held);
        }
        if let Some(depth) = &mut self.depth {
            depth.learn(
                engine,
                turn,
                Gate { slowed: self.slowed.words(), held: self.held.words() },
            );
        }
        self.long_term.begin_learning(seen.picture, turn);
        if let Some(short_term) = &mut self.short_term {
            short_term.mixture.begin_learning(seen.picture, turn);
        }
        let (slowed, protected) = (self.slowed.words(), self.protected.words());
        let short_terms =
            optional(self.short_term.as_mut().map(|short_term| short_term.bands_mut(engine)));
        let backgrounds = self.background.bands_mut();
        let bands = self
            .long_term
            .bands_mut(engine)
            .zip(short_terms)
            .zip(backgrounds)
            .zip(self.held.bands_mut());
        let due = bands.enumerate().filter_map(|(index, parts)| Some((parts, turn.of(index)?)));
        let Pair(long_sums, short_sums) =
            engine.sum(due, |((((mut band, short_term), background), held), elapsed)| {
                let blocks = band.blocks();
                let short_term = short_term.map(|mut short_term| {
                    short_term.step(&mut band, &input, held);
                    short_term.mixture.learn(
                        seen,
                        elapsed,
                        Gate { slowed: &[], held: &protected[blocks.clone()] },
                    )
                });
                let long_term = band.learn(seen, elapsed, Gate { slowed: &slowed[blocks], held });
                band.render(background);
                Pair(long_term, short_term.unwrap_or_default())
            });
        self.long_term.end_learning(&long_sums, turn);
        if let Some(short_term) = &mut self.short_term {
            short_term.end_learning(&short_sums, turn);
        }
    }

    fn choose_gates(&mut self, input: &UpdateInput<'_>) {
        self.held.copy_from(&self.protected);
        let blind = self.short_term.as_ref().is_some_and(ShortTermModel::is_blind);
        if let Some(owned) = input.owned.filter(|_| !blind) {
            self.held.combine(owned, |held, owned| held | owned);
        }
        match self.slow_pixels {
            SlowPixels::None => {}
            SlowPixels::Mask => {
                self.slowed.copy_from(input.mask);
                self.slowed.combine(&input.raw.shadow, |mask, shadow| mask | shadow);
            }
            SlowPixels::Streak => {
                self.slowed.copy_from(&input.raw.foreground);
                for streak in &mut self.streaks {
                    core::mem::swap(streak, &mut self.slowed);
                    self.slowed
                        .combine(&input.raw.foreground, |streak, foreground| streak & foreground);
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
