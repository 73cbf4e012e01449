//! Another kind of model that classifies in the long-term mixture's place.

use alloc::boxed::Box;
use core::{fmt::Debug, time::Duration};
use stillwatch_alternatives::{
    BackgroundModel, BlockMotion, FOREGROUND, Histogram, KernelDensity, Tolerance, WINDOW,
};
use stillwatch_compute::{
    Corrupt, Engine, Isa, LANES, Memory, OutOfMemory, Persist, Reader, Sink, dispatch, layout,
    persist,
};
use stillwatch_frame::{Bitmap, Picture, Size};
use stillwatch_gmm_core::{DEPTH_SIGMAS, Observation, Params};

/// The kinds of [`Alternative`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlternativeKind {
    /// See [`KernelDensity`].
    KernelDensity,
    /// See [`Histogram`].
    Histogram,
    /// See [`BlockMotion`]. It has no background, so depth stays with its mixture.
    BlockMotion,
}

/// A model that can be saved. Only [`Alternative::new`] names the types behind it, so a program that
/// never calls that leaves them out.
trait Model: BackgroundModel + Debug + Send + Sync {
    fn save_to(&self, out: &mut dyn Sink);
    fn load_from(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt>;
}

impl<T: BackgroundModel + Persist + Debug + Send + Sync> Model for T {
    fn save_to(&self, out: &mut dyn Sink) {
        self.save(out);
    }

    fn load_from(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        self.load(input)
    }
}

impl Persist for Box<dyn Model> {
    const LAYOUT: u64 =
        layout("Model", &[KernelDensity::LAYOUT, Histogram::LAYOUT, BlockMotion::LAYOUT]);

    fn save(&self, out: &mut dyn Sink) {
        (**self).save_to(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        (**self).load_from(input)
    }
}

/// The same kind of model for the levels of a depth plane.
#[derive(Debug)]
struct Depth {
    model: Box<dyn Model>,
    /// The pixels whose background it has been given.
    known: Bitmap,
    probability: Picture,
}

persist!(Depth { model, known });

/// A [`BackgroundModel`], and when each pixel gives it a sample.
#[derive(Debug)]
pub struct Alternative {
    model: Box<dyn Model>,
    depth: Option<Depth>,
    params: Params,
    probability: Picture,
    chosen: Bitmap,
    /// The share of a sample that is due, from most pixels and from those that learn slowly.
    due: [f32; 2],
}

persist!(Alternative { model, due } if_built { depth });

impl Alternative {
    /// A model that awaits its first picture.
    pub fn new(
        memory: &mut Memory,
        kind: AlternativeKind,
        size: Size,
        colour: bool,
        depth: bool,
    ) -> Result<Self, OutOfMemory> {
        let model = |memory: &mut Memory, colour| -> Result<Box<dyn Model>, OutOfMemory> {
            Ok(match kind {
                AlternativeKind::KernelDensity => {
                    Box::new(KernelDensity::new(memory, size, colour)?)
                }
                AlternativeKind::Histogram => Box::new(Histogram::new(memory, size, colour)?),
                AlternativeKind::BlockMotion => Box::new(BlockMotion::new(memory, size, colour)?),
            })
        };
        let depth = (depth && kind != AlternativeKind::BlockMotion).then(|| {
            let (known, probability) =
                (Bitmap::new(memory, size)?, Picture::new(memory, size, false)?);
            Ok(Depth { model: model(memory, false)?, known, probability })
        });
        Ok(Self {
            depth: depth.transpose()?,
            model: model(memory, colour)?,
            params: Params::default(),
            probability: Picture::new(memory, size, false)?,
            chosen: Bitmap::new(memory, size)?,
            due: [0.0; 2],
        })
    }

    /// The model's picture of the scene.
    pub fn background(&self) -> &Picture {
        self.model.background()
    }

    pub(crate) fn set_params(&mut self, params: Params) {
        self.params = params;
    }

    fn tolerances(&self) -> [Tolerance; 2] {
        let Params { threshold, min_sigma, max_sigma, .. } = self.params;
        [[min_sigma, max_sigma], DEPTH_SIGMAS].map(|[min_sigma, max_sigma]| Tolerance {
            threshold,
            min_sigma,
            max_sigma,
        })
    }

    pub(crate) fn restart(&mut self, engine: &Engine, picture: &Picture, pixels: &Bitmap) {
        self.model.restart(engine, picture, pixels);
        if let Some(depth) = &mut self.depth {
            depth.known.combine(pixels, |known, restarted| known & !restarted);
        }
    }

    pub(crate) fn classify(
        &mut self,
        engine: &Engine,
        seen: Observation<'_>,
        foreground: &mut Bitmap,
    ) {
        self.model.classify(engine, seen.picture, self.tolerances()[0], &mut self.probability);
        threshold(engine, &self.probability, seen.ignored, foreground);
    }

    /// Overwrites `changed`, the depth mixture's verdict on the levels that are `seen`.
    pub(crate) fn classify_depth(
        &mut self,
        engine: &Engine,
        seen: Observation<'_>,
        changed: &mut Bitmap,
    ) {
        let tolerance = self.tolerances()[1];
        let Some(depth) = &mut self.depth else { return };
        fill_watched(&mut self.chosen, seen);
        self.chosen.combine(&depth.known, |watched, known| watched & !known);
        depth.known.combine(&self.chosen, |known, new| known | new);
        depth.model.restart(engine, seen.picture, &self.chosen);
        depth.model.classify(engine, seen.picture, tolerance, &mut depth.probability);
        threshold(engine, &depth.probability, seen.ignored, changed);
    }

    /// The last probabilities, made to agree with `foreground`, which later stages may have changed.
    pub(crate) fn probability(
        &self,
        engine: &Engine,
        ignored: Option<&Bitmap>,
        foreground: &Bitmap,
        out: &mut Picture,
    ) {
        let ([out, ..], even) = (out.planes_mut(), i16::from(FOREGROUND));
        let ignored = ignored.map_or(&[][..], Bitmap::words);
        dispatch!(engine.level(), isa => {
            for (block, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let own = isa.widen(&self.probability.luma()[block * LANES..]);
                let value = isa.mask(foreground.words()[block]).select(own.max(even), own.min(even - 1));
                *out = isa.mask(*ignored.get(block).unwrap_or(&0)).select(0, value).bytes();
            }
        });
    }

    /// Spreads the window over the learning time, or over the model's `age` while that is less.
    pub(crate) fn advance(&mut self, elapsed: Duration, age: Duration) {
        let (params, age) = (self.params, age.as_secs_f32());
        let usual = params.learning_time.min(age).max(f32::MIN_POSITIVE);
        let slowed = if age < params.training_time { usual } else { params.slowed_learning_time };
        for (due, time) in self.due.iter_mut().zip([usual, slowed]) {
            *due += (elapsed.as_secs_f32() * WINDOW as f32 / time).min(1.0);
        }
    }

    /// Takes the samples that are due, of the picture and of the depth levels.
    pub(crate) fn learn(
        &mut self,
        engine: &Engine,
        seen: [Option<Observation<'_>>; 2],
        slowed: &Bitmap,
        held: &Bitmap,
    ) {
        // Slowed pixels wait for the others' turn, which keeps a frame to one pass.
        if self.due[0] < 1.0 {
            return;
        }
        let slowed_too = self.due[1] >= 1.0;
        self.due = self.due.map(|due| if due >= 1.0 { (due - 1.0).min(1.0) } else { due });
        let tolerances = self.tolerances();
        let models = [Some(&mut self.model), self.depth.as_mut().map(|depth| &mut depth.model)];
        for ((model, seen), tolerance) in models.into_iter().zip(seen).zip(tolerances) {
            let (Some(model), Some(seen)) = (model, seen) else { continue };
            fill_watched(&mut self.chosen, seen);
            self.chosen.combine(held, |chosen, held| chosen & !held);
            if !slowed_too {
                self.chosen.combine(slowed, |chosen, slowed| chosen & !slowed);
            }
            model.learn(engine, seen.picture, tolerance, &self.chosen);
        }
    }
}

fn fill_watched(pixels: &mut Bitmap, seen: Observation<'_>) {
    pixels.fill(true);
    seen.ignored.iter().for_each(|ignored| pixels.combine(ignored, |all, ignored| all & !ignored));
}

fn threshold(engine: &Engine, probability: &Picture, ignored: Option<&Bitmap>, out: &mut Bitmap) {
    dispatch!(engine.level(), isa => {
        for (word, values) in out.words_mut().iter_mut().zip(probability.luma().as_chunks::<LANES>().0) {
            *word = isa.widen(values).gt(i16::from(FOREGROUND) - 1).bits();
        }
    });
    out.trim();
    ignored.iter().for_each(|ignored| out.combine(ignored, |found, ignored| found & !ignored));
}
