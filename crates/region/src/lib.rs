//! From masks to regions, and from a region at rest to a verdict on it.
//!
//! [`Components`] finds the regions of a mask, [`assignment`] pairs them with those of earlier
//! frames, and [`Chamfer`] tells an object that was put down from the place where one was taken
//! (Heras Evangelio, 2014, sections 5.3.3 and 5.3.4). Each works alone, on masks from anywhere.
#![no_std]

extern crate alloc;

pub mod assignment;
mod chamfer;
mod cleanup;
mod components;
mod distance;
mod edges;
mod evidence;
mod outline;
mod projection;
mod runs;
mod vote;
mod window;

pub use chamfer::Chamfer;
pub use cleanup::{Cleaner, Recipe};
pub use components::{Component, Components};
pub use distance::Distances;
pub use edges::Edges;
pub use evidence::{Evidence, Fit, Verdict};
pub use outline::{Outline, Outlines, Views, contrast};
pub use projection::deepest_valley;
pub use vote::{MAX_RADIUS, RankFilter};
pub use window::Window;
