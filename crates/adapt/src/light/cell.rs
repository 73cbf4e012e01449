//! What one cell says about the light.

use crate::Survey;
use crate::patch::{Patch, Pattern};
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Bitmap, Picture};

/// The least change of light: in grey levels, in multiples of the noise, and as a share of the brightness.
const LEAST_LEVELS: f32 = 1.2;
const LEAST_NOISE: f32 = 0.4;
pub const LEAST_SHARE: f32 = 0.02;
/// The greatest change that is taken for light with no pattern to show it, in multiples of the
/// noise and as a share of the brightness.
const GRADUAL_NOISE: f32 = 5.0;
const GRADUAL_SHARE: f32 = 0.12;
/// The further share for each second between two frames, up to a longest step.
const GRADUAL_RATE: f32 = 0.35;
const LONGEST_STEP: f32 = 0.25;
/// The greatest tint that goes with such a change, in grey levels.
const GRADUAL_TINT: f32 = 5.0;
/// No lamp or white balance tints by more than this share of the luma, which counts as at least dark.
const MOST_TINT: f32 = 0.2;
const DARK: f32 = 8.0;
/// What darkens one place to less than this at once is more likely a dark coat than a shadow.
const DEEPEST: f32 = 0.4;
/// Two cells are lit alike when their gains are within this factor.
pub const ALIKE: f32 = 1.15;
/// The gains that fixed point can apply in one frame.
const GAINS: (f32, f32) = (0.05, 7.9);

/// A change of light.
#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub gain: f32,
    /// Added to Cb and Cr, as shares of the new luma.
    pub tint: [f32; 2],
}

persist!(Light { gain, tint });

impl Light {
    pub const UNCHANGED: Self = Self { gain: 1.0, tint: [0.0; 2] };

    /// This change followed by `other`.
    pub fn then(self, other: Self) -> Self {
        Self {
            gain: self.gain * other.gain,
            tint: [0, 1].map(|axis| self.tint[axis] + other.tint[axis]),
        }
    }

    /// The change that leads from `other` to this.
    pub fn less(self, other: Self) -> Self {
        let gain = (self.gain / other.gain).clamp(GAINS.0, GAINS.1);
        Self { gain, tint: [0, 1].map(|axis| self.tint[axis] - other.tint[axis]) }
    }

    /// How far it is from no change.
    pub fn strength(self) -> f32 {
        (self.gain - 1.0).abs() / self.gain.min(1.0) + self.tint[0].abs() + self.tint[1].abs()
    }

    pub fn is_like(self, other: Self) -> bool {
        let tint = (self.tint[0] - other.tint[0]).abs() + (self.tint[1] - other.tint[1]).abs();
        self.gain < ALIKE * other.gain
            && other.gain < ALIKE * self.gain
            && tint < (ALIKE - 1.0) / 2.0
    }
}

/// A count of changed cells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Votes {
    pub cells: f32,
    /// For the gain and each tint, the cells in which it has risen less those in which it has fallen.
    net: [f32; 3],
}

impl Votes {
    pub fn of(light: Light) -> Self {
        let vote = |change: f32, least: f32| f32::from(change > least) - f32::from(change < -least);
        let [cb, cr] = light.tint.map(|tint| vote(tint, LEAST_SHARE / 2.0));
        Self { cells: 1.0, net: [vote(light.gain - 1.0, LEAST_SHARE), cb, cr] }
    }

    /// The same cells, each with this `weight`.
    pub fn weighted(self, weight: f32) -> Self {
        Self { net: self.net.map(|net| net * weight), ..self }
    }

    /// How many more cells have changed one way than the other. Leaves and water change both ways.
    pub fn agreeing(self) -> f32 {
        self.net.into_iter().map(f32::abs).fold(0.0, f32::max)
    }
}

impl core::ops::Add for Votes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            cells: self.cells + other.cells,
            net: [0, 1, 2].map(|axis| self.net[axis] + other.net[axis]),
        }
    }
}

/// What a cell says about the light, or has been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The light is as it was.
    Steady,
    /// The light seems to have changed.
    Changed,
    /// The same, but it has darkened at once, as under a passing car's shadow.
    Shaded,
    /// A plain cell has changed too much for that to be evident.
    Doubtful,
    /// The patterns differ.
    Conflicting,
    /// The cell is blind, or burnt out.
    Unknown,
    /// The cell lies around the picture.
    Outside,
    /// The change is believed.
    Believed,
    /// The light is that of the neighbours.
    Borrowed,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub light: Light,
    pub reading: Reading,
    /// Whether it has been put in a group.
    pub grouped: bool,
    /// Whether it holds foreground that is no shadow or highlight.
    pub solid: bool,
}

impl Cell {
    pub const STEADY: Self =
        Self { light: Light::UNCHANGED, reading: Reading::Steady, grouped: false, solid: false };

    pub fn is_known(&self) -> bool {
        matches!(self.reading, Reading::Steady | Reading::Believed | Reading::Borrowed)
    }
}

/// A frame, and what is known of it before its light is.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    /// The frame.
    pub picture: &'a Picture,
    /// Pixels that say nothing.
    pub blind: Option<&'a Bitmap>,
    /// Pixels at which the frame is known not to show the background.
    pub hidden: &'a Bitmap,
    /// Its comparison with the background.
    pub survey: &'a Survey,
    /// The time since the last frame.
    pub elapsed: Duration,
    /// Whether the camera has just changed between colour and infrared, so that all looks different.
    pub recoloured: bool,
}

impl Sighting<'_> {
    /// The share by which light can change between the last frame and this one.
    pub(super) fn drift(&self) -> f32 {
        GRADUAL_RATE * self.elapsed.as_secs_f32().min(LONGEST_STEP)
    }

    pub(super) fn read(&self, patch: &Patch) -> Cell {
        let (tint, known) = (patch.tint(), patch.background[0]);
        let light = Light {
            gain: patch.gain.clamp(GAINS.0, GAINS.1),
            tint: tint.map(|tint| tint / (patch.frame[0] + DARK)),
        };
        let (step, tint) = ((patch.frame[0] - known).abs(), tint[0].abs().max(tint[1].abs()));
        let least = LEAST_LEVELS.max(LEAST_NOISE * self.survey.noise);
        let steady = step < least + LEAST_SHARE * known && tint < least;
        let gradual = step
            < GRADUAL_NOISE * self.survey.noise.min(2.0) + (GRADUAL_SHARE + self.drift()) * known
            && tint < GRADUAL_TINT;
        let overall = Light { gain: self.survey.gain, ..Light::UNCHANGED };
        let reading = match patch.pattern(self.survey.noise) {
            _ if patch.is_clipped() && !gradual => {
                return Cell { reading: Reading::Unknown, ..Cell::STEADY };
            }
            Pattern::Other => Reading::Conflicting,
            _ if light.tint[0].abs().max(light.tint[1].abs()) > MOST_TINT && !self.recoloured => {
                Reading::Doubtful
            }
            _ if steady => Reading::Steady,
            Pattern::Plain if !(gradual || self.recoloured || light.is_like(overall)) => {
                Reading::Doubtful
            }
            _ if light.gain < DEEPEST
                && !(gradual || self.recoloured || light.is_like(overall)) =>
            {
                Reading::Doubtful
            }
            _ if !gradual && patch.gain < 1.0 && !self.recoloured => Reading::Shaded,
            _ => Reading::Changed,
        };
        Cell { light, reading, grouped: false, solid: false }
    }
}
