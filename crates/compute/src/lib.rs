//! What every Stillwatch stage runs on: vector lanes, threads, memory and saved state.
//!
//! A kernel is an `#[inline(always)]` function, generic over an [`Isa`], that works on 32 pixels at
//! a time. [`dispatch!`] compiles it for each vector level and runs the chosen one. All operations
//! are on integers, so every level gives the same bits.
//!
//! ```
//! use stillwatch_compute::{Isa, Level, dispatch};
//!
//! #[inline(always)]
//! fn bright(isa: impl Isa, pixels: &[u8; 32]) -> u32 {
//!     isa.widen(pixels).gt(200).bits()
//! }
//!
//! let mut pixels = [0; 32];
//! pixels[3] = 255;
//! assert_eq!(dispatch!(Level::best(), isa => bright(isa, &pixels)), 1 << 3);
//! ```
#![no_std]
#![cfg_attr(feature = "nightly", feature(portable_simd))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bytes;
mod engine;
mod lanes;
mod level;
mod memory;
mod persist;
mod primitives;
#[cfg(feature = "threads")]
mod thread_pool;
mod throttle;

pub use bytes::Bytes;
pub use engine::{Engine, EngineError};
pub use lanes::{Block, Isa, Lanes, Mask, set_lanes, spread};
pub use level::Level;
pub use memory::{Memory, OutOfMemory};
pub use persist::{Corrupt, Persist, Reader, Sink, layout};
pub use primitives::LANES;
pub use throttle::Throttle;

#[doc(hidden)]
pub mod __private {
    pub use crate::level::Token;
    pub use crate::persist::field_layout;
    pub use crate::primitives::Portable;
}
