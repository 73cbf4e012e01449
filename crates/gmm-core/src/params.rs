//! The mixture's settings, in grey levels and seconds.

/// The most modes that a pixel can have.
pub const MAX_MODES: usize = 5;

/// What a mixture stores, which is fixed when it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Modes for each pixel, from 2 to [`MAX_MODES`].
    pub modes: usize,
    /// Whether pictures have chroma.
    pub colour: bool,
    /// A variance and a test for each channel, instead of one for the summed distance.
    pub per_channel: bool,
}

impl Default for Shape {
    fn default() -> Self {
        Self { modes: MAX_MODES, colour: true, per_channel: false }
    }
}

impl Shape {
    pub(crate) fn channels(self) -> usize {
        if self.colour { 3 } else { 1 }
    }

    pub(crate) fn variances(self) -> usize {
        if self.per_channel { self.channels() } else { 1 }
    }
}

/// The colours that a change of light can give a background mode: a cone from black through it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The lowest share of the mode's luma that counts as shadow.
    pub darkest: f32,
    /// The highest multiple of the mode's luma that counts as highlight, below 2.
    pub brightest: f32,
    /// The radius at the mode's mean, in its standard deviations.
    pub radius: f32,
    /// A further radius as a share of the luma, up to 0.35: a test of collinearity alone.
    pub slope: f32,
    /// Whether grey pictures are tested too. They have no colour to tell a shadow from a dark object.
    pub on_grey: bool,
}

/// Settings that may change at any time. Values past what the fixed point holds are clamped.
///
/// A standard deviation (σ) is that of the whole distance, luma and weighted chroma together,
/// unless [`Shape::per_channel`] is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Params {
    /// Seconds over which the past fades to 1/e: the inverse of the learning rate α.
    pub learning_time: f32,
    /// The same for [slowed](crate::Gate::slowed) pixels.
    pub slowed_learning_time: f32,
    /// Seconds from the start during which all frames so far count equally, if that is faster.
    pub training_time: f32,
    /// The share of the weight that the background modes hold (T).
    pub background_share: f32,
    /// Modes that match less than this share of the time are pruned.
    pub prior: f32,
    /// Standard deviations within which a pixel matches (τ), up to 5.6.
    pub threshold: f32,
    /// The same for each chroma channel, with [`Shape::per_channel`].
    pub chroma_threshold: f32,
    /// How many times a squared chroma difference counts in the summed distance.
    pub chroma_weight: u8,
    /// Noise that grows with brightness, as a share of the mode's luma, up to 0.17.
    pub brightness_noise: f32,
    /// The least σ.
    pub min_sigma: f32,
    /// The least σ of each chroma channel, with [`Shape::per_channel`].
    pub min_chroma_sigma: f32,
    /// The greatest σ, up to 45.
    pub max_sigma: f32,
    /// The σ of new modes. `None` estimates it from the noise and keeps it fitted to the scene.
    pub initial_sigma: Option<f32>,
    /// Modes split at this multiple of the initial σ, and shrink no further than its inverse (c).
    pub sigma_span: Option<f32>,
    /// The test for shadow and highlight.
    pub cone: Option<Cone>,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            learning_time: 40.0,
            slowed_learning_time: 400.0,
            training_time: 40.0,
            background_share: 0.7,
            prior: 0.05,
            threshold: 3.0,
            chroma_threshold: 3.0,
            chroma_weight: 2,
            brightness_noise: 0.0,
            min_sigma: 4.0,
            min_chroma_sigma: 4.0,
            max_sigma: 45.0,
            initial_sigma: None,
            sigma_span: Some(3.0),
            cone: Some(Cone {
                darkest: 0.85,
                brightest: 1.1,
                radius: 1.0,
                slope: 0.0,
                on_grey: false,
            }),
        }
    }
}
