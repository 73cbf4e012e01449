//! The mixtures of a whole picture.

mod saving;

pub use saving::FixedMode;

use crate::band::{Header, ModeWeights};
use crate::noise::NoiseEstimate;
use crate::rules::{MEAN_BITS, Rules};
use crate::{Band, Gate, MAX_MODES, Observation, Params, Segmentation, Shape, Statistics, Turn};
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Block, Engine, LANES, Memory, OutOfMemory};
use stillwatch_frame::{BAND_ROWS, Picture, Size};

/// The noise estimate gives way to variance control after this long, converged or not.
const NOISE_ESTIMATION_TIME: Duration = Duration::from_secs(1);

/// A splitting Gaussian mixture for each pixel. See the [crate](crate) for an example.
///
/// Every picture and mask that it is given must have its size, and colour if its shape has.
#[derive(Debug)]
pub struct Mixture {
    size: Size,
    shape: Shape,
    params: Params,
    rules: Rules,
    sigma: f32,
    noise: NoiseEstimate,
    age: Duration,
    visits: Box<[u16]>,
    headers: Box<[Header]>,
    gaussians: Box<[Block]>,
    mode_weights: Box<[ModeWeights]>,
    modes_saved_apart: bool,
}

impl Mixture {
    /// A mixture that awaits its [first picture](Self::start). `shape.modes` is held to its range.
    pub fn new(
        memory: &mut Memory,
        size: Size,
        shape: Shape,
        params: Params,
    ) -> Result<Self, OutOfMemory> {
        let shape = Shape { modes: shape.modes.clamp(2, MAX_MODES), ..shape };
        let slots = size.blocks() * shape.modes;
        Ok(Self {
            size,
            shape,
            params,
            rules: Rules::new(&params, params.min_sigma),
            sigma: params.min_sigma,
            noise: NoiseEstimate::new(memory)?,
            age: Duration::ZERO,
            visits: memory.filled(size.height.div_ceil(BAND_ROWS), 0)?,
            headers: memory.filled(size.blocks(), Header::default())?,
            gaussians: memory
                .filled(slots * (shape.channels() + shape.variances()), Block::default())?,
            mode_weights: memory.filled(slots, ModeWeights::default())?,
            modes_saved_apart: false,
        })
    }

    /// The settings.
    pub fn params(&self) -> Params {
        self.params
    }

    /// Changes the settings and keeps what was learnt.
    pub fn set_params(&mut self, params: Params) {
        self.params = params;
    }

    /// The σ that new modes get.
    pub fn initial_sigma(&self) -> f32 {
        self.params
            .initial_sigma
            .unwrap_or(self.sigma.min(self.params.max_sigma).max(self.params.min_sigma))
    }

    /// Forgets everything, and takes `picture` as the background.
    pub fn start(&mut self, engine: &Engine, picture: &Picture) {
        (self.sigma, self.age) = (self.params.min_sigma, Duration::ZERO);
        self.visits.fill(0);
        self.noise.start(picture);
        engine.for_each(self.bands_mut(engine), |mut band| {
            (0..band.headers.len()).for_each(|block| band.restart_block(picture, block, u32::MAX));
        });
    }

    /// Learns as fast as at the start again, for a background that has been restarted.
    pub fn resume_training(&mut self) {
        self.age = Duration::ZERO;
    }

    /// Ends training at once, for a start from a picture that is known to show the empty scene.
    pub fn end_training(&mut self) {
        self.age = Duration::try_from_secs_f32(self.params.training_time).unwrap_or(self.age);
    }

    /// Sorts each pixel into background, foreground, shadow or highlight.
    pub fn classify(&mut self, engine: &Engine, seen: Observation<'_>, out: &mut Segmentation) {
        engine.for_each(self.bands_mut(engine).zip(out.bands_mut()), |(band, out)| {
            band.classify(seen, out)
        });
    }

    /// Updates the bands whose `turn` it is.
    pub fn learn(&mut self, engine: &Engine, seen: Observation<'_>, turn: Turn, gate: Gate<'_>) {
        self.begin_learning(seen.picture, turn);
        let due = self
            .bands_mut(engine)
            .enumerate()
            .filter_map(|(index, band)| Some((band, turn.of(index)?)));
        let statistics = engine.sum(due, |(mut band, elapsed)| {
            let gate = gate.within(&band);
            band.learn(seen, elapsed, gate)
        });
        self.end_learning(&statistics, turn);
    }

    /// The first part of [`learn`](Self::learn), for callers that drive the [`Band`]s themselves.
    pub fn begin_learning(&mut self, picture: &Picture, turn: Turn) {
        let estimating = self.age < NOISE_ESTIMATION_TIME;
        self.age = self.age.saturating_add(turn.frame_time());
        let chroma =
            if self.shape.per_channel { 0.0 } else { f32::from(self.params.chroma_weight) };
        if estimating && let Some(sigma) = self.noise.refine(picture, [1.0, chroma, chroma]) {
            self.sigma = sigma;
        }
    }

    /// The last part of [`learn`](Self::learn), given the sum of what the bands returned.
    pub fn end_learning(&mut self, statistics: &Statistics, turn: Turn) {
        self.sigma = statistics.control(self.initial_sigma(), turn.frame_time().as_secs_f32());
    }

    /// The bands, from the top.
    pub fn bands_mut(
        &mut self,
        engine: &Engine,
    ) -> impl Iterator<Item = Band<'_>> + Send + use<'_> {
        self.rules = Rules::new(&self.params, self.initial_sigma());
        let (level, shape, params, rules, age) =
            (engine.level(), self.shape, &self.params, &self.rules, self.age);
        let blocks = self.size.band_blocks();
        let slots = blocks * shape.modes;
        let gaussians = self.gaussians.chunks_mut(slots * (shape.channels() + shape.variances()));
        let parts =
            self.headers.chunks_mut(blocks).zip(gaussians).zip(self.mode_weights.chunks_mut(slots));
        parts.zip(&mut self.visits).enumerate().map(
            move |(index, (((headers, gaussians), mode_weights), visits))| Band {
                level,
                shape,
                params,
                rules,
                age,
                first_block: index * blocks,
                visits,
                headers,
                gaussians,
                mode_weights,
            },
        )
    }

    /// Y, Cb and Cr of one pixel's heaviest mode.
    pub fn background(&self, x: usize, y: usize) -> [u8; 3] {
        let (channels, row_blocks) = (self.shape.channels(), self.size.row_blocks());
        let band_start = y / BAND_ROWS * self.size.band_blocks() * self.shape.modes;
        let first = (band_start + y % BAND_ROWS * row_blocks + x / LANES)
            * (channels + self.shape.variances());
        let mean = |channel: usize| {
            self.gaussians[first + channel].0[x % LANES].saturating_add(1 << (MEAN_BITS - 1))
        };
        core::array::from_fn(|channel| {
            if channel < channels { (mean(channel) >> MEAN_BITS) as u8 } else { 128 }
        })
    }
}
