//! Indexes of surveillance video, and summaries that slow down where something happens
//! (Heras Evangelio, 2014, chapter 6). No pixel and no file is touched here.
//!
//! Each [`Cue`] proposes a speed for each frame, and the slowest wins. A [`Scheduler`] decides as
//! frames arrive. An [`IndexWriter`] turns the same [`Observation`]s into bytes, from which any
//! [`Schedule`] can be made later, with hindsight and without the video, and in which a
//! place can be searched.
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_summarize::{Event, Index, IndexWriter, Observation, Pace, Schedule};
//!
//! // Ten minutes in which a bag is put down at 4:30, and reported at 5:00.
//! let mut writer = IndexWriter::new([("camera", "hall")]);
//! for frame in 0..15_000 {
//!     let mut observation = Observation::new(Duration::from_millis(frame * 40), 0.0);
//!     if frame == 7500 {
//!         let mut event = Event::new("abandoned", frame, observation.time);
//!         event.since = Duration::from_secs(270);
//!         observation.events.push(event);
//!     }
//!     writer.push(&observation);
//! }
//! let index = Index::parse(&writer.finish())?;
//!
//! let schedule = Schedule::fit(&index, &Pace::default(), Duration::from_secs(10))?;
//! assert_eq!(schedule.length().as_secs_f64().round(), 10.0);
//! assert_eq!(schedule.shot_at(270 * 25).unwrap().speed, 1.0);
//! # Ok::<(), stillwatch_summarize::Error>(())
//! ```
#![no_std]

extern crate alloc;

mod cue;
mod error;
mod fit;
mod index;
mod observation;
mod pace;
mod schedule;
mod scheduler;
#[cfg(feature = "search")]
mod search;

pub use cue::{Cue, EventCue, ForegroundCue, MaxSpeed, MotionCue};
pub use error::Error;
#[cfg(feature = "search")]
pub use index::{Activity, Cells};
pub use index::{INDEX_MAGIC, INDEX_VERSION, Index, IndexWriter, Source};
pub use observation::{Event, Observation, Sighting};
pub use pace::{Pace, parse_time};
pub use schedule::Schedule;
pub use scheduler::{Scheduler, Shot};
#[cfg(feature = "search")]
pub use search::{Hit, HitKind, Query};
