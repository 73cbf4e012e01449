//! Moving objects in a stream of foreground masks. Each part works alone, on masks from anywhere.
//!
//! | Part | Gives |
//! |---|---|
//! | [`Blobs`] | the regions of a mask, and which of them move |
//! | [`Debounce`] | the start and end of motion in one zone |
//! | [`mark_cells`] | a coarse grid of the cells with motion |
//! | [`Tracker`] | boxes with lasting ids, from the four parts below and any detector's boxes |
//! | [`Kalman`] | an object's position and velocity along one axis |
//! | [`fit_clusters`] | the places of objects whose blobs have merged |
//! | [`ColourModel`] | an object's colours |
//! | [`Perspective`] | the usual size of a person at each row |
//! | [`Footprints`] | which track was at a place, a while ago |
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_compute::Memory;
//! use stillwatch_frame::Size;
//! use stillwatch_scene::{Actor, Scene};
//! use stillwatch_track::{Blobs, Kind, Options, Sight, Tracker};
//!
//! let (memory, size) = (&mut Memory::default(), Size::new(160, 120));
//! let scene = Scene::new(size, 1).with(Actor::walker(18, 48).path([(0.0, 0, 60), (4.0, 140, 60)]));
//! let (mut blobs, mut tracker) = (Blobs::new(memory, size)?, Tracker::new(memory, size)?);
//!
//! let step = Duration::from_millis(100);
//! for frame in 0..20 {
//!     blobs.find(&scene.truth(f64::from(frame) / 10.0), None, 20);
//!     tracker.update(&Sight::of(&blobs), step * frame, step, Options::default());
//! }
//! let tracks: Vec<_> = tracker.tracks().map(|track| (track.id, track.kind)).collect();
//! assert_eq!(tracks, [(1, Kind::Pedestrian)]);
//! # Ok::<(), stillwatch_compute::OutOfMemory>(())
//! ```
#![no_std]

extern crate alloc;

mod blobs;
mod cells;
mod clusters;
mod colour;
mod debounce;
mod extent;
mod footprints;
mod gaussian;
mod kalman;
mod perspective;
mod tracker;

pub use blobs::{Blob, Blobs, MAX_BLOBS, Trail, translation};
pub use cells::mark_cells;
pub use clusters::{Cluster, MAX_CLUSTERS, Sample, fit_clusters};
pub use colour::{ColourModel, Tint};
pub use debounce::{Debounce, Switch};
pub use footprints::Footprints;
pub use kalman::Kalman;
pub use perspective::{Build, Perspective};
pub use stillwatch_event::Label;
pub use tracker::{
    Detection, Kind, Look, MAX_TRACKS, Options, Reason, Sight, Track, TrackState, Tracker,
};
