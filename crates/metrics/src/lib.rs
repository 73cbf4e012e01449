//! Scores for foreground masks, [events] and [tracks], against labels.
//!
//! ```
//! use stillwatch_metrics::{Confusion, Measure, label};
//!
//! let mut confusion = Confusion::default();
//! let truth = [label::FOREGROUND, label::FOREGROUND, label::SHADOW, label::UNKNOWN];
//! confusion.add(&[255, 0, 0, 255], &truth);
//! assert_eq!(confusion.scores()[Measure::Recall], Some(0.5));
//! assert_eq!(confusion.scores()[Measure::Precision], Some(1.0));
//! ```
#![no_std]

extern crate alloc;

mod bounds;
mod confusion;
pub mod events;
mod matching;
mod measure;
mod ranking;
pub mod tracks;

pub use bounds::Bounds;
pub use confusion::{Confusion, label};
pub use measure::{Measure, Scores};
pub use ranking::{average_ranks, ranks_across_categories};
