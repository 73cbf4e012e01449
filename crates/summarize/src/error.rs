//! What can go wrong.

use crate::{INDEX_VERSION, Pace};
use alloc::string::String;

/// Why an index cannot be read, or a summary cannot be scheduled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as an index does.
    #[error("it is not a Stillwatch index")]
    NotAnIndex,
    /// The index is of a version that this library cannot read.
    #[error("it is an index of version {0}, and this release reads version {INDEX_VERSION}")]
    Version(u32),
    /// The record at this byte has a right checksum, but breaks the format's rules.
    #[error("the index has a malformed record at byte {0}")]
    Malformed(usize),
    /// [`Pace`] has no such key.
    #[error("`{0}` is not a summary setting; they are {keys}", keys = Pace::KEYS.join(", "))]
    UnknownKey(String),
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
