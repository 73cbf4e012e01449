//! A mixture with everything that it needs to run.

use std::time::Duration;
use stillwatch_compute::{Engine, Memory, Persist};
use stillwatch_frame::{Picture, Size};
use stillwatch_gmm_core::{Gate, Mixture, Mode, Observation, Params, Segmentation, Shape, Turn};

pub const FRAME: Duration = Duration::from_millis(40);

pub struct Rig {
    pub engine: Engine,
    pub mixture: Mixture,
    pub picture: Picture,
    pub masks: Segmentation,
}

impl Rig {
    pub fn new(
        engine: Engine,
        size: Size,
        shape: Shape,
        params: Params,
        first: impl FnMut(usize, usize) -> [u8; 3],
    ) -> Self {
        let memory = &mut Memory::default();
        let mut rig = Self {
            engine,
            mixture: Mixture::new(memory, size, shape, params).unwrap(),
            picture: Picture::new(memory, size, shape.colour).unwrap(),
            masks: Segmentation::new(memory, size).unwrap(),
        };
        rig.paint(first);
        rig.mixture.start(&rig.engine, &rig.picture);
        rig
    }

    /// One row of 32 pixels that start at `colour`.
    pub fn row(params: Params, colour: [u8; 3]) -> Self {
        Self::new(Engine::default(), Size::new(32, 1), Shape::default(), params, |_, _| colour)
    }

    pub fn paint(&mut self, mut colour: impl FnMut(usize, usize) -> [u8; 3]) {
        let size = self.picture.size();
        (0..size.area()).for_each(|at| {
            self.picture.set_pixel(
                at % size.width,
                at / size.width,
                colour(at % size.width, at / size.width),
            )
        });
    }

    pub fn classify(&mut self) {
        self.mixture.classify(&self.engine, Observation::of(&self.picture), &mut self.masks);

        let (mut rendered, mut masks) = (self.picture.clone(), self.masks.clone());
        self.mixture
            .bands_mut(&self.engine)
            .zip(rendered.bands_mut())
            .for_each(|(band, out)| band.render(out));
        let seen = Observation { rendered: Some(&rendered), ..Observation::of(&self.picture) };
        self.mixture.classify(&self.engine, seen, &mut masks);
        assert!(masks == self.masks, "a rendered background changed the masks");
    }

    pub fn learn(&mut self, gate: Gate<'_>) {
        self.mixture.learn(&self.engine, Observation::of(&self.picture), Turn::whole(FRAME), gate);
    }

    pub fn show(&mut self, frames: usize, colour: [u8; 3]) {
        self.paint(|_, _| colour);
        (0..frames).for_each(|_| self.learn(Gate::default()));
        self.classify();
    }

    /// The modes of pixel `x` of the first block.
    pub fn modes(&mut self, x: usize) -> Vec<Mode> {
        self.mixture.bands_mut(&self.engine).next().unwrap().modes(0, x).collect()
    }

    pub fn state(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.mixture.save(&mut bytes);
        bytes
    }
}

/// Fixed settings with this learning rate for each frame.
pub fn at_rate(alpha: f64) -> Params {
    let learning_time = (-FRAME.as_secs_f64() / (1.0 - alpha).ln()) as f32;
    Params {
        learning_time,
        training_time: 0.0,
        initial_sigma: Some(6.0),
        min_sigma: 3.0,
        ..Params::default()
    }
}

/// Roughly Gaussian noise with a standard deviation of `sigma`.
pub fn noisy(level: u8, sigma: f64, keys: [usize; 4]) -> u8 {
    let bytes = stillwatch_scene::hash(keys.map(|key| key as u64)).to_le_bytes();
    let sum: f64 = bytes.iter().map(|&byte| f64::from(byte) - 127.5).sum();
    (f64::from(level) + sigma * sum / 209.0).round() as u8
}
