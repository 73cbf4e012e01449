//! What can go wrong.

use crate::{INDEX_VERSION, Pace};
use alloc::string::String;

/// Why an index cannot be read or searched, or a summary cannot be scheduled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as an index does.
    #[error("it is not a Stillwatch index")]
    NotAnIndex,
    /// The index is of a version that this library cannot read.
    #[error("it is an index of version {0}, and this release reads up to version {INDEX_VERSION}")]
    Version(u32),
    /// The record at this byte has a right checksum, but breaks the format's rules.
    #[error("the index has a malformed record at byte {0}")]
    Malformed(usize),
    /// [`Pace`] has no such key.
    #[error("`{0}` is not a summary setting; they are {keys}", keys = Pace::KEYS.join(", "))]
    UnknownKey(String),
    /// [`Query`](crate::Query) has no such key.
    #[cfg(feature = "search")]
    #[error("`{0}` is not a search setting; they are {keys}", keys = crate::Query::KEYS.join(", "))]
    UnknownSearchKey(String),
    /// The box or line of a search is outside the frames, which have this size.
    #[cfg(feature = "search")]
    #[error("the place to search is outside the picture, which is {width}×{height}")]
    OutsideFrame {
        /// In pixels.
        width: usize,
        /// In pixels.
        height: usize,
    },
    /// A search cannot be answered, for this reason.
    #[cfg(feature = "search")]
    #[error("{0}")]
    Unanswerable(&'static str),
    /// A setting has a value that it cannot take.
    #[error("{key} must be {expected}, not `{value}`")]
    Value {
        /// The setting.
        key: &'static str,
        /// What it was given.
        value: String,
        /// What it takes.
        expected: &'static str,
    },
}

impl Error {
    /// Whether the cause is a key or a value that the caller gave, and not the index.
    pub fn is_in_a_setting(&self) -> bool {
        match self {
            #[cfg(feature = "search")]
            Self::UnknownSearchKey(_) | Self::OutsideFrame { .. } => true,
            _ => matches!(self, Self::UnknownKey(_) | Self::Value { .. }),
        }
    }
}
