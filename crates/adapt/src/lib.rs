//! Stages that keep a background model right when the camera, the light or the scenery will not hold still.
//!
//! | Stage | Deals with |
//! |---|---|
//! | [`SignalWatch`] | a frozen or smeared picture |
//! | [`Stabiliser`] | a camera that shakes |
//! | [`Survey`] and [`SceneWatch`] | a camera that is turned, covered or out of focus |
//! | [`Illumination`] | sun, shade, lamps, exposure, white balance and infrared |
//! | [`TextureCheck`] | cast shadows, and dark objects that pass for them |
//! | [`DisplacementCheck`] | scenery that has moved by a pixel or two |
//! | [`DynamicBackground`] | leaves, water and noise |
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_adapt::{Illumination, Sighting, Survey};
//! use stillwatch_compute::{Engine, Memory};
//! use stillwatch_frame::{Bitmap, Picture, Size};
//! use stillwatch_gmm_core::Segmentation;
//! use stillwatch_scene::Scene;
//!
//! let (engine, memory, size) = (Engine::default(), &mut Memory::default(), Size::new(160, 120));
//! let day = Scene::new(size, 1).render_clean(0.0);
//! let (mut background, mut dusk) = (Picture::new(memory, size, true)?, Picture::new(memory, size, true)?);
//! background.import(&engine, &day.i420().frame(), 1);
//! dusk.import(&engine, &day.gain(0.5).i420().frame(), 1);
//!
//! let survey = &Survey::take(&engine, &dusk, &background, None, f32::MAX);
//! let hidden = &Bitmap::new(memory, size)?;
//! let seen = Sighting { picture: &dusk, blind: None, hidden, survey, elapsed: Duration::ZERO, recoloured: false };
//! let mut illumination = Illumination::new(memory, size)?;
//! assert!(illumination.estimate(&engine, seen, &background, &Segmentation::new(memory, size)?));
//! assert!((illumination.mean_gain() - 0.5).abs() < 0.02);
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```
#![no_std]

extern crate alloc;

mod colourfulness;
mod displacement;
mod dynamic;
mod light;
mod patch;
mod scene_change;
mod shake;
mod signal;
mod survey;
mod texture;

pub use colourfulness::colourfulness;
pub use displacement::DisplacementCheck;
pub use dynamic::DynamicBackground;
pub use light::{Illumination, Sighting};
pub use patch::{Patch, Pattern};
pub use scene_change::{Change, SceneWatch, Signs};
pub use shake::{Shift, Stabiliser};
pub use signal::SignalWatch;
pub use survey::Survey;
pub use texture::TextureCheck;

use stillwatch_frame::Size;

/// How many times larger filters are than at 320×240: the cube root of the ratio of areas. More
/// pixels bring more distant objects into view as well as more detail, so the ratio of sides is too much.
#[inline]
pub fn magnification(size: Size) -> f32 {
    libm::cbrtf(area_ratio(size))
}

#[inline]
fn area_ratio(size: Size) -> f32 {
    size.area() as f32 / (320.0 * 240.0)
}

/// A length of `pixels` at 320×240, in a picture of `size`. It is never less than one pixel.
#[inline]
pub fn scaled_length(pixels: f32, size: Size) -> usize {
    ((pixels * magnification(size) + 0.5) as usize).max(1)
}
