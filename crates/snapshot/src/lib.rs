//! The bytes of a snapshot, as `docs/snapshots.md` describes them.
//!
//! This crate depends on no other part of Stillwatch, so no change to the algorithm can change what
//! a stored snapshot means.
//!
//! ```
//! use stillwatch_snapshot::{Snapshot, State, Writer};
//!
//! let (state, mut bytes) = (State { width: 64, height: 48, scale: 1, frames: 9, ..State::default() }, Vec::new());
//! Writer::new(&state, &mut |part| bytes.extend_from_slice(part)).finish()?;
//! assert_eq!(Snapshot::open(&bytes)?.state, state);
//! # Ok::<(), stillwatch_snapshot::Error>(())
//! ```
#![no_std]

extern crate alloc;

mod cursor;
mod envelope;
mod error;
mod modes;
mod reader;
mod region;
mod run_length;
mod state;
mod version_1;
mod writer;
pub mod zoning;

pub use envelope::{MAX_BYTES, VERSION};
pub use error::Error;
pub use modes::{MAX_MODES, Mixture, Mode, Pixel};
pub use reader::Snapshot;
pub use region::{Grid, Region, RegionBuilder, Span};
pub use state::{Background, Bounds, Motion, Object, Setting, State, Track};
pub use writer::Writer;
