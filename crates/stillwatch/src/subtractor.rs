//! The detector as a plain background subtractor: OpenCV's conventions, and the mixture alone.

use crate::pipeline::plan::{Conditions, Plan};
use crate::{Class, Config, Detector, Error, Frame, Layout, Mask, mask};
use stillwatch_gmm_core::{Params, Shape};

/// The limits of [`Config::learning_time`].
const SHORTEST_LEARNING: f32 = 0.01;
const LONGEST_LEARNING: f32 = 1e6;

impl Detector {
    /// [`apply`](Self::apply) with OpenCV's `learningRate`, which holds for this frame alone.
    ///
    /// | `rate` | The model |
    /// |---|---|
    /// | Below 0, or NaN | Learns as the settings say |
    /// | 0 | Stays as it is |
    /// | Between 0 and 1 | Forgets this share of its past in each [`frame_rate`](Config::frame_rate) period |
    /// | 1 or more | Starts again from this frame |
    ///
    /// ```
    /// use stillwatch::{Config, Detector, Frame, Layout, PixelFormat};
    ///
    /// let layout = Layout::new(PixelFormat::Gray8, 64, 48);
    /// let mut detector = Detector::new(layout, Config::default())?;
    /// let mut pixels = vec![90; 64 * 48];
    /// detector.apply(&Frame::packed(layout, &pixels)?)?;
    /// pixels[..64 * 8].fill(200);
    /// assert_eq!(detector.apply_with_rate(&Frame::packed(layout, &pixels)?, 1.0)?.count(), 0);
    /// # Ok::<(), stillwatch::Error>(())
    /// ```
    pub fn apply_with_rate(&mut self, frame: &Frame<'_>, rate: f64) -> Result<Mask<'_>, Error> {
        self.admit(frame)?;
        let (frozen, config) = (self.is_frozen(), &mut self.plan.config);
        let usual = (config.learning_time, config.foreground_learning_time, config.training_time);
        if rate == 0.0 {
            self.set_frozen(true);
        } else if rate > 0.0 && rate < 1.0 {
            let held = |time: f32| time.clamp(SHORTEST_LEARNING, LONGEST_LEARNING);
            config.learning_time = held(1.0 / (rate as f32 * config.frame_rate));
            config.foreground_learning_time = held(config.learning_time * usual.1 / usual.0);
            config.training_time = 0.0;
        } else if rate >= 1.0 {
            self.reset();
        }
        let outcome = self.apply(frame).map(drop);
        self.set_frozen(frozen);
        let config = &mut self.plan.config;
        (config.learning_time, config.foreground_learning_time, config.training_time) = usual;
        outcome.map(|()| self.mask())
    }

    /// Writes the last frame's mask as OpenCV's subtractors do: 255 for foreground, 127 for shadow
    /// and 0 for the rest, in rows `stride` bytes apart.
    pub fn write_mask_and_shadows(&self, out: &mut [u8], stride: usize) -> Result<(), Error> {
        mask::clear(self.layout().size(), out, stride)?;
        self.view(&self.pipeline.segmenter.raw.shadow).paint(Class::Shadow as u8, out, stride);
        self.mask().paint(Class::Moving as u8, out, stride);
        Ok(())
    }
}

impl Config {
    /// These settings in the terms of a [`Mixture`](crate::mixture::Mixture) that is used alone.
    ///
    /// ```
    /// use stillwatch::mixture::{Params, Shape};
    /// use stillwatch::{Config, Layout, PixelFormat};
    ///
    /// let layout = Layout::new(PixelFormat::Gray8, 64, 48);
    /// let (shape, _): (Shape, Params) = Config::default().mixture(layout)?;
    /// assert!(!shape.colour);
    /// # Ok::<(), stillwatch::Error>(())
    /// ```
    pub fn mixture(&self, layout: Layout) -> Result<(Shape, Params), Error> {
        self.validate()?;
        let plan = Plan::new(layout.validate()?, self.clone());
        Ok((plan.shape(), plan.params(Conditions::default())))
    }
}
