//! The short-term mixture, and the state machine that compares it with the long-term one.

use crate::bands::optional;
use crate::input::UpdateInput;
use crate::structure::StateMachine;
use alloc::boxed::Box;
use stillwatch_compute::{Engine, LANES, Memory, OutOfMemory, dispatch, persist, set_lanes};
use stillwatch_frame::{Bitmap, Picture, Size};
use stillwatch_fsm::{complementary, dual};
use stillwatch_gmm_core::{
    Band, LightChange, Mixture, Params, Segmentation, Shape, Statistics, Turn,
};

/// What the dual machine keeps beside its states.
#[derive(Debug)]
struct Dual {
    machines: Box<[dual::Machine]>,
    last_known: Picture,
    /// The pixels of objects, even those that both mixtures have absorbed.
    objects: Bitmap,
    /// Pixels that are known to show the scene, although the long-term mixture has lost it.
    released: Bitmap,
    /// This frame's foreground, with those corrections.
    foreground: Bitmap,
}

persist!(Dual { machines, last_known, objects, released });

/// A mixture that absorbs what stops within seconds, and a state machine for each pixel.
#[derive(Debug)]
pub struct ShortTermModel {
    pub(crate) mixture: Mixture,
    /// The pixels in a static state.
    pub at_rest: Bitmap,
    /// The short-term masks, whose words then carry the machine's actions.
    masks: Segmentation,
    complementary: Option<Box<[complementary::Machine]>>,
    dual: Option<Dual>,
    /// The greatest squared distance of a pixel that shows the last known background.
    tolerance: f32,
}

persist!(ShortTermModel { mixture, at_rest } if_built { complementary, dual });

enum Machines<'a> {
    Complementary(&'a mut [complementary::Machine]),
    Dual {
        machines: &'a mut [dual::Machine],
        last_known: [&'a mut [u8]; 3],
        objects: [&'a mut [u32]; 2],
    },
}

pub(crate) struct ShortTermBand<'a> {
    pub(crate) mixture: Band<'a>,
    at_rest: &'a mut [u32],
    masks: [&'a mut [u32]; 3],
    machines: Machines<'a>,
    tolerance: f32,
}

impl ShortTermModel {
    pub(crate) fn new(
        memory: &mut Memory,
        size: Size,
        shape: Shape,
        params: Params,
        machine: StateMachine,
    ) -> Result<Self, OutOfMemory> {
        let blocks = size.blocks();
        let (complementary, dual) = match machine {
            StateMachine::Complementary => (Some(memory.filled(blocks, Default::default())?), None),
            StateMachine::Dual => {
                let (machines, last_known) = (
                    memory.filled(blocks, Default::default())?,
                    Picture::new(memory, size, shape.colour)?,
                );
                (
                    None,
                    Some(Dual {
                        machines,
                        last_known,
                        objects: Bitmap::new(memory, size)?,
                        released: Bitmap::new(memory, size)?,
                        foreground: Bitmap::new(memory, size)?,
                    }),
                )
            }
        };
        Ok(Self {
            mixture: Mixture::new(memory, size, shape, params)?,
            at_rest: Bitmap::new(memory, size)?,
            masks: Segmentation::new(memory, size)?,
            complementary,
            dual,
            tolerance: 0.0,
        })
    }

    /// Whether the long-term mixture learns objects too, as the state machine remembers them.
    pub(crate) fn is_blind(&self) -> bool {
        self.dual.is_some()
    }

    /// Takes the long-term mixture's settings, but for its rate.
    pub(crate) fn set_params(&mut self, params: Params, learning_time: f32) {
        self.mixture.set_params(Params {
            learning_time,
            training_time: params.training_time.min(learning_time),
            ..params
        });
        let distance = params.threshold * self.mixture.initial_sigma();
        self.tolerance = distance * distance;
    }

    pub(crate) fn start(&mut self, engine: &Engine, picture: &Picture) {
        self.mixture.start(engine, picture);
        self.at_rest.fill(false);
        self.complementary.iter_mut().for_each(|machines| machines.fill(Default::default()));
        if let Some(dual) = &mut self.dual {
            dual.machines.fill(Default::default());
            dual.objects.fill(false);
            dual.released.fill(false);
            dual.last_known
                .planes_mut()
                .into_iter()
                .zip(picture.planes())
                .for_each(|(known, seen)| known.copy_from_slice(seen));
        }
    }

    /// Ends a pass over the bands, which gathered `sums`.
    pub(crate) fn end_learning(&mut self, sums: &Statistics, turn: Turn) {
        self.mixture.end_learning(sums, turn);
        // A forged snapshot can hold states past the width.
        self.at_rest.trim();
        self.dual.iter_mut().for_each(|dual| dual.objects.trim());
    }

    /// With dual models, `foreground` and the objects that the mixtures no longer tell from the scene.
    pub fn corrected(&mut self, foreground: &Bitmap) -> Option<&Bitmap> {
        let dual = self.dual.as_mut()?;
        dual.foreground.copy_from(foreground);
        dual.foreground.combine(&dual.objects, |foreground, objects| foreground | objects);
        dual.foreground.combine(&dual.released, |foreground, released| foreground & !released);
        Some(&dual.foreground)
    }

    /// With dual models, the pixels at which the state machine overrules the long-term mixture.
    pub fn overruled(&self) -> Option<Bitmap> {
        let dual = self.dual.as_ref()?;
        let mut pixels = dual.objects.clone();
        pixels.combine(&dual.released, |objects, released| objects | released);
        Some(pixels)
    }

    /// With dual models, the scene as it was before any object covered it.
    pub fn last_known_background(&self) -> Option<&Picture> {
        self.dual.as_ref().map(|dual| &dual.last_known)
    }

    pub(crate) fn bands_mut(
        &mut self,
        engine: &Engine,
    ) -> impl Iterator<Item = ShortTermBand<'_>> + Send + use<'_> {
        let (blocks, tolerance) = (self.at_rest.size().band_blocks(), self.tolerance);
        let complementary = self
            .complementary
            .as_mut()
            .map(|machines| machines.chunks_mut(blocks).map(Machines::Complementary));
        let dual = self.dual.as_mut().map(|dual| {
            let parts =
                dual.machines.chunks_mut(blocks).zip(dual.last_known.bands_mut()).zip(
                    dual.objects.bands_mut().zip(dual.released.bands_mut()).map(<[_; 2]>::from),
                );
            parts.map(|((machines, last_known), objects)| Machines::Dual {
                machines,
                last_known,
                objects,
            })
        });
        let machines = optional(complementary)
            .zip(optional(dual))
            .map_while(|(complementary, dual)| complementary.or(dual));
        let parts = self
            .mixture
            .bands_mut(engine)
            .zip(self.at_rest.bands_mut())
            .zip(self.masks.bands_mut())
            .zip(machines);
        parts.map(move |(((mixture, at_rest), masks), machines)| ShortTermBand {
            mixture,
            at_rest,
            masks,
            machines,
            tolerance,
        })
    }
}

/// The squared distance from the pixel at `at` of some planes to a colour.
fn distance(planes: [&[u8]; 3], at: usize, colour: [f32; 3]) -> f32 {
    let differences = planes
        .iter()
        .zip(colour)
        .filter_map(|(plane, value)| Some(f32::from(*plane.get(at)?) - value));
    differences.map(|difference| difference * difference).sum()
}

fn colour_at(picture: &Picture, at: usize) -> [f32; 3] {
    picture.planes().map(|plane| plane.get(at).map_or(128.0, |&value| value.into()))
}

fn store(planes: &mut [&mut [u8]; 3], at: usize, colour: [f32; 3]) {
    for (plane, value) in planes.iter_mut().zip(colour).filter(|(plane, _)| !plane.is_empty()) {
        plane[at] = (value + 0.5) as u8;
    }
}

impl ShortTermBand<'_> {
    /// Steps the machine and does what it asks. Pixels that the long-term mixture must not learn are
    /// added to `held`, and those that are there already are left as they are.
    pub(crate) fn step(
        &mut self,
        long_term: &mut Band<'_>,
        input: &UpdateInput<'_>,
        held: &mut [u32],
    ) {
        let blocks = long_term.blocks();
        self.mixture.classify(input.seen, self.masks.each_mut().map(|words| &mut **words));
        let (long_foreground, mask) =
            (&input.raw.foreground.words()[blocks.clone()], &input.mask.words()[blocks.clone()]);
        let [short_foreground, dropped, healed] = &mut self.masks;
        match &mut self.machines {
            Machines::Complementary(machines) => {
                for (block, machine) in machines.iter_mut().enumerate() {
                    let actions = machine.step(long_foreground[block], short_foreground[block]);
                    self.at_rest[block] = machine.pixels_in(complementary::State::Static);
                    // Specks that the clean-up removes form no region, so no verdict would thaw them.
                    (dropped[block], healed[block]) =
                        (actions.propagate_and_drop & mask[block] & !held[block], actions.heal);
                    held[block] |= self.at_rest[block] & mask[block];
                }
                long_term.propagate_and_drop(&self.mixture, input.seen, dropped);
                self.mixture.copy_from(long_term, healed);
            }
            Machines::Dual { machines, last_known, objects: [objects, released] } => {
                for (block, machine) in machines.iter_mut().enumerate() {
                    let shows_last_known = || {
                        let known = last_known.each_ref().map(|plane| &**plane);
                        let seen = |lane| {
                            colour_at(input.seen.picture, (blocks.start + block) * LANES + lane)
                        };
                        let near = (0..LANES).filter(|&lane| {
                            distance(known, block * LANES + lane, seen(lane)) <= self.tolerance
                        });
                        near.fold(0, |word, lane| word | 1 << lane)
                    };
                    let stores = machine.step(
                        long_foreground[block],
                        short_foreground[block],
                        shows_last_known,
                    );
                    remember(last_known, long_term, block, stores.from_long_term);
                    remember(last_known, &self.mixture, block, stores.from_short_term);
                    self.at_rest[block] = machine.at_rest();
                    objects[block] = machine.foreground() & machine.at_rest();
                    released[block] = long_foreground[block] & !machine.foreground();
                }
            }
        }
    }

    pub fn relight(
        &mut self,
        engine: &Engine,
        changes: &[LightChange],
        picture: &Picture,
        shows: &[u32],
    ) {
        self.mixture.relight(changes, picture, shows);
        if let Machines::Dual { last_known, .. } = &mut self.machines {
            let blocks = changes.iter().cycle().take(shows.len()).enumerate();
            dispatch!(engine.level(), isa => for (block, change) in blocks {
                change.paint(isa, last_known, block);
            });
        }
    }

    /// Makes `pixels`, which `long_term` has just restarted, background in all that is kept here.
    pub(crate) fn heal(&mut self, long_term: &mut Band<'_>, picture: &Picture, pixels: &[u32]) {
        let first = long_term.blocks().start;
        let seen = stillwatch_gmm_core::Observation::of(picture);
        self.mixture.classify(seen, self.masks.each_mut().map(|words| &mut **words));
        let [learnt, unlearnt, highlight] = &mut self.masks;
        for (block, &pixels) in pixels.iter().enumerate() {
            // The mixture may still hold an object that has only just gone.
            let unmatched = learnt[block] | unlearnt[block] | highlight[block];
            learnt[block] = pixels & self.at_rest[block] & !unmatched;
            unlearnt[block] = pixels & !learnt[block];
            self.at_rest[block] &= !pixels;
            match &mut self.machines {
                Machines::Complementary(machines) => machines[block].reset(pixels),
                Machines::Dual { machines, last_known, objects } => {
                    machines[block].reset(pixels);
                    objects.iter_mut().for_each(|words| words[block] &= !pixels);
                    for at in set_lanes(pixels).map(|lane| block * LANES + lane) {
                        store(last_known, at, colour_at(picture, first * LANES + at));
                    }
                }
            }
        }
        // Where the short-term mixture has learnt the uncovered scene, it knows more than one frame.
        self.mixture.restart(picture, unlearnt);
        long_term.copy_from(&self.mixture, learnt);
    }
}

/// Stores, for each of `pixels`, the background mode that is nearest to its last known background.
fn remember(last_known: &mut [&mut [u8]; 3], model: &Band<'_>, block: usize, pixels: u32) {
    for lane in set_lanes(pixels) {
        let (at, known) = (block * LANES + lane, last_known.each_ref().map(|plane| &**plane));
        let means = model.modes(block, lane).filter(|mode| mode.background).map(|mode| mode.mean);
        if let Some(nearest) =
            means.min_by(|a, b| distance(known, at, *a).total_cmp(&distance(known, at, *b)))
        {
            store(last_known, at, nearest);
        }
    }
}
