//! Objects that come to rest, and places that objects have left.
//!
//! Each frame, every foreground pixel's colour is timed. A few times a second, a review groups the
//! pixels that have settled into [regions](Region) and moves each through its [states](State):
//!
//! 1. A candidate gathers [`Evidence`] until it is sure to be of one [`Class`]. Ghosts, light and
//!    changing scenery are healed into the background. People stay candidates.
//! 2. An object owns its pixels, and keeps its first clean look. So a second object beside or in
//!    front of it is a new region, and no occlusion is too long.
//! 3. Its alarm is raised when its owner has been away for the time that the [`Policy`] gives.
#![no_std]

extern crate alloc;

mod alarms;
mod candidates;
mod classifier;
mod colour;
mod confidence;
mod healing;
mod look;
mod objects;
mod opinion;
mod owner;
mod parameters;
mod patches;
mod place;
mod record;
mod region;
mod removals;
mod rest;
mod review;
mod settings;
mod stage;

pub use classifier::{Class, Cues, Evidence, Figure};
pub use record::{Record, Records};
pub use region::{Alarm, Region, State};
pub use review::Feedback;
pub use settings::{Input, Moment, Policy, Report, Settings, Tests};
pub use stage::{MAX_OBJECTS, MAX_REPORTS, StaticObjects};

/// Time between reviews.
const REVIEW_INTERVAL: core::time::Duration = core::time::Duration::from_millis(160);
