//! Stages that keep a background model right when the camera or the scenery will not hold still.
//!
//! | Stage | Deals with |
//! |---|---|
//! | [`Stabiliser`] | a camera that shakes |
//! | [`DisplacementCheck`] | scenery that has moved by a pixel or two |
//! | [`Survey`] and [`expose`] | flicker and changes of exposure |
//! | [`SceneWatch`] | lights, infrared and a knocked camera |
//! | [`TextureCheck`] | shadows and highlights, and dark objects that pass for them |
//! | [`Restlessness`] | leaves, water and noise |
//!
//! ```
//! use stillwatch_adapt::{Survey, expose};
//! use stillwatch_compute::{Engine, Memory};
//! use stillwatch_frame::{Picture, Size};
//! use stillwatch_scene::Scene;
//!
//! let (engine, scene) = (Engine::default(), Scene::new(Size::new(160, 120), 1));
//! let mut background = Picture::new(&mut Memory::default(), scene.size(), true)?;
//! background.import(&engine, &scene.render_clean(0.0).i420().frame(), 1);
//! let mut dusk = background.clone();
//! expose(&engine, &mut dusk, 0.5);
//! let gain = Survey::take(&engine, &dusk, &background, None, 1.0).gain;
//! assert!((gain - 0.5).abs() < 0.01);
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```
#![no_std]

extern crate alloc;

mod displacement;
mod exposure;
mod restlessness;
mod scene_change;
mod shake;
mod survey;
mod texture;

pub use displacement::DisplacementCheck;
pub use exposure::{colourfulness, expose, find_unclipped, level};
pub use restlessness::Restlessness;
pub use scene_change::{Change, SceneWatch, Signs};
pub use shake::{Shift, Stabiliser};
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
