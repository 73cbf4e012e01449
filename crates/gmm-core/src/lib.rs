//! A splitting Gaussian mixture (SGMM; Heras Evangelio, 2014) for each pixel of a fixed view.
//!
//! Each pixel keeps a few *modes*, heaviest first: a mean colour, a variance and a weight. The
//! heaviest modes, up to a share of the total weight, are its background. [`Mixture::classify`]
//! calls a pixel foreground when it matches none of those. [`Mixture::learn`] moves the first mode
//! that matches towards the pixel, splits it if it has grown too wide, and starts a new mode where
//! none matches.
//!
//! The arithmetic is 16-bit fixed point on 32 pixels at a time, and gives the same bits at every
//! vector level and thread count.
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_compute::{Engine, Memory};
//! use stillwatch_frame::{Picture, Size};
//! use stillwatch_gmm_core::{Gate, Mixture, Observation, Params, Segmentation, Shape, Turn};
//!
//! let (engine, memory, size) = (Engine::default(), &mut Memory::default(), Size::new(64, 48));
//! let mut picture = Picture::new(memory, size, true)?;
//! let mut mixture = Mixture::new(memory, size, Shape::default(), Params::default())?;
//! let mut masks = Segmentation::new(memory, size)?;
//!
//! mixture.start(&engine, &picture);
//! picture.set_pixel(3, 4, [200, 128, 128]);
//! mixture.classify(&engine, Observation::of(&picture), &mut masks);
//! mixture.learn(&engine, Observation::of(&picture), Turn::whole(Duration::from_millis(40)), Gate::default());
//! assert!(masks.foreground.get(3, 4) && masks.foreground.count() == 1);
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```
#![no_std]

extern crate alloc;

mod band;
mod classify;
mod cube;
mod depth;
mod edit;
mod gaussian;
mod learn;
mod lighting;
mod mixture;
mod noise;
mod params;
mod probability;
mod relight;
mod rules;
mod schedule;
mod variance_control;
mod weights;

pub use band::{Band, Mode};
pub use classify::{Observation, Segmentation};
pub use cube::CubeFilter;
pub use depth::{DEPTH_SIGMAS, DepthMixture};
pub use learn::Gate;
pub use mixture::{FixedMode, Mixture};
pub use params::{Cone, MAX_MODES, Params, Shape};
pub use relight::LightChange;
pub use schedule::{Turn, UpdateSchedule};
pub use variance_control::Statistics;
