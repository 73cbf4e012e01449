//! Background models that can stand in for the Gaussian mixture, behind one [interface](BackgroundModel).
//!
//! ```
//! use stillwatch_alternatives::{BackgroundModel, KernelDensity, Tolerance};
//! use stillwatch_compute::{Engine, Memory};
//! use stillwatch_frame::{Bitmap, Picture, Size};
//!
//! let (engine, memory, size) = (Engine::default(), &mut Memory::default(), Size::new(64, 48));
//! let (mut picture, mut probability) = (Picture::new(memory, size, true)?, Picture::new(memory, size, false)?);
//! let mut model = KernelDensity::new(memory, size, true)?;
//! model.restart(&engine, &picture, &Bitmap::from_fn(size, |_, _| true)?);
//!
//! picture.set_pixel(3, 4, [200, 128, 128]);
//! model.classify(&engine, &picture, Tolerance::default(), &mut probability);
//! assert_eq!((probability.pixel(3, 4)[0], probability.pixel(4, 4)[0]), (255, 0));
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```
#![no_std]

extern crate alloc;

mod block_motion;
mod histogram;
mod kde;
mod kernel;

pub use block_motion::BlockMotion;
pub use histogram::Histogram;
pub use kde::KernelDensity;

use stillwatch_compute::Engine;
use stillwatch_frame::{Bitmap, Picture};

/// The number of pictures that [`KernelDensity`] keeps, and over which [`Histogram`] forgets.
pub const WINDOW: usize = 100;
/// The least probability of a foreground pixel, out of 255.
pub const FOREGROUND: u8 = 128;

/// How far a pixel may be from the background.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// In standard deviations of the noise, which the model measures.
    pub threshold: f32,
    /// The least standard deviation, in grey levels.
    pub min_sigma: f32,
    /// The greatest.
    pub max_sigma: f32,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { threshold: 4.0, min_sigma: 4.0, max_sigma: 16.0 }
    }
}

/// What the pipeline asks of a background model. All pictures and masks have the model's size.
pub trait BackgroundModel {
    /// Forgets `pixels`, and takes `picture` as their background.
    fn restart(&mut self, engine: &Engine, picture: &Picture, pixels: &Bitmap);

    /// Fills the grey picture `out` with each pixel's probability of being foreground, which it is
    /// from [`FOREGROUND`] up.
    fn classify(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        tolerance: Tolerance,
        out: &mut Picture,
    );

    /// Takes one more sample of `pixels` from `picture`.
    fn learn(&mut self, engine: &Engine, picture: &Picture, tolerance: Tolerance, pixels: &Bitmap);

    /// The model's picture of the scene.
    fn background(&self) -> &Picture;
}
