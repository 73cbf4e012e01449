//! The C ABI of Stillwatch. `include/stillwatch.h` is generated from this crate, and starts with the
//! conventions for errors, ownership, threads and structs that every function keeps.
//!
//! Pointers that may be NULL arrive as `Option`s of references. The rest are turned into Rust values
//! in one module, and every function body runs inside one guard, which turns a panic into a status.
#![allow(unsafe_code, reason = "this crate is the boundary with C")]
#![allow(non_camel_case_types, reason = "items have the names that C sees")]
#![allow(clippy::missing_safety_doc, reason = "the header states the conventions once")]

mod boundary;
mod buffer;
#[cfg(feature = "stages")]
mod chamfer;
mod config;
#[cfg(feature = "crops")]
mod crops;
mod detector;
mod event;
mod image;
#[cfg(feature = "summaries")]
mod index;
#[cfg(feature = "summaries")]
mod index_writer;
#[cfg(feature = "stages")]
mod mixture;
#[cfg(feature = "stages")]
mod models;
mod moving;
#[cfg(feature = "summaries")]
mod named_event;
#[cfg(feature = "onvif")]
mod onvif;
mod pixels;
mod results;
mod rules;
#[cfg(feature = "search")]
mod search;
#[cfg(feature = "detections")]
mod second_opinion;
mod snapshot;
mod status;
#[cfg(feature = "summaries")]
mod summary;

pub use buffer::*;
#[cfg(feature = "stages")]
pub use chamfer::*;
pub use config::*;
#[cfg(feature = "crops")]
pub use crops::*;
pub use detector::*;
pub use event::*;
pub use image::*;
#[cfg(feature = "summaries")]
pub use index::*;
#[cfg(feature = "summaries")]
pub use index_writer::*;
#[cfg(feature = "stages")]
pub use mixture::*;
#[cfg(feature = "stages")]
pub use models::*;
pub use moving::*;
#[cfg(feature = "onvif")]
pub use onvif::*;
pub use pixels::*;
pub use results::*;
pub use rules::*;
#[cfg(feature = "search")]
pub use search::*;
#[cfg(feature = "detections")]
pub use second_opinion::*;
pub use snapshot::*;
pub use status::*;
#[cfg(feature = "summaries")]
pub use summary::*;

use std::ffi::c_char;

/// The number in the shared library's name. It changes only when old programs would break.
pub const STILLWATCH_ABI_VERSION: u32 = 1;

/// The library's version, such as "0.1.0". The text is static. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The STILLWATCH_ABI_VERSION that the library was built with. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_abi_version() -> u32 {
    STILLWATCH_ABI_VERSION
}
