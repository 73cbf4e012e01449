//! Two mixtures that learn at different rates, and so tell pixels at rest from those that move
//! (Heras Evangelio, 2014, chapters 4 and 5).
//!
//! What has stopped is soon background to the short-term mixture, while it is still foreground to
//! the long-term one. A [`StateMachine`] for each pixel follows the two. With none, [`Models`] is
//! the long-term mixture alone.
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_compute::{Engine, Memory};
//! use stillwatch_frame::{Picture, Size};
//! use stillwatch_gmm_core::{Params, Segmentation};
//! use stillwatch_models::{Models, StateMachine, Structure};
//!
//! let (engine, memory, size) = (Engine::default(), &mut Memory::default(), Size::new(64, 48));
//! for machine in [StateMachine::Complementary, StateMachine::Dual] {
//!     let (mut picture, mut masks) = (Picture::new(memory, size, true)?, Segmentation::new(memory, size)?);
//!     let mut models = Models::new(memory, Structure::new(size, machine), Params::default())?;
//!     models.set_params(Params::default(), 2.0);
//!     models.start(&engine, &picture);
//!     models.end_training();
//!
//!     picture.set_pixel(3, 4, [200, 128, 128]); // something stops here
//!     let mut at_rest = Vec::new();
//!     for _ in 0..30 {
//!         models.apply(&engine, &picture, Duration::from_millis(100), &mut masks);
//!         at_rest.extend(models.short_term.as_ref().map(|model| model.at_rest.count()));
//!     }
//!     assert!(masks.foreground.get(3, 4) && at_rest[0] == 0 && at_rest[29] == 1);
//! }
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```
#![no_std]

extern crate alloc;

mod alternative;
mod bands;
mod input;
mod models;
mod short_term;
mod structure;

pub use alternative::{Alternative, AlternativeKind};
pub use input::UpdateInput;
pub use models::Models;
pub use short_term::ShortTermModel;
pub use structure::{SlowPixels, StateMachine, Structure};
