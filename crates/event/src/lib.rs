//! The record of an event, and the words and labels in it.
//!
//! A detector gives an [`Event`], which allocates nothing. Indexes and files hold a [`NamedEvent`].
//! Both are one [`Record`], and [`NamedEvent::fields`] lists it for any format of keys and values.
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_event::{ClearReason, NamedEvent, Value};
//!
//! let mut event = NamedEvent::new("cleared", 250, Duration::from_secs(10));
//! event.reason = Some(ClearReason::Taken);
//! assert_eq!(event.fields().last(), Some(("reason", Value::Text("taken"))));
//! ```
#![no_std]

extern crate alloc;

mod confidence;
pub mod geometry;
mod label;
mod named;
mod record;
mod words;

pub use confidence::Confidence;
pub use label::{Label, LabelError};
pub use named::{NamedEvent, Value};
pub use record::{Event, Record, ZoneId};
pub use words::{ClearReason, Direction, EventKind, SceneCause};
