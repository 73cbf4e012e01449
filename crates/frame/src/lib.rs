//! Borrowed video frames, and the pictures, masks and boxes that Stillwatch's stages share.
//!
//! A [`Frame`] borrows the host's pixels in any [`PixelFormat`]. [`Picture::import`] brings it to
//! the one form that kernels read: planar, full-range YCbCr.
//!
//! ```
//! use stillwatch_compute::{Engine, Memory};
//! use stillwatch_frame::{Frame, Layout, Picture, PixelFormat};
//!
//! let layout = Layout::new(PixelFormat::Bgr, 2, 1);
//! let frame = Frame::packed(layout, &[0, 0, 0, 255, 255, 255])?;
//! let mut picture = Picture::new(&mut Memory::default(), layout.size(), true)?;
//! picture.import(&Engine::default(), &frame, 1);
//! assert_eq!(picture.pixel(1, 0), [255, 128, 128]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![no_std]

extern crate alloc;

mod bitmap;
mod error;
mod export;
mod frame;
mod geometry;
mod import;
mod layout;
mod occupied;
mod picture;
mod window;

pub use bitmap::Bitmap;
pub use error::FrameError;
pub use export::export;
pub use frame::{DepthPlane, Frame, PlaneRef};
pub use geometry::{BAND_ROWS, Point, Rect, Size};
pub use import::MAX_SCALE;
pub use layout::{Layout, MAX_PIXELS, MAX_SIDE, PixelFormat, Range};
pub use ndarray;
pub use occupied::Occupied;
pub use picture::Picture;
pub use window::Window;
