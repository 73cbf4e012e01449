//! Why bytes are not a snapshot that can be read.

/// What is wrong with a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("not a snapshot")]
    NotASnapshot,
    #[error("unknown version {0}")]
    Version(u32),
    #[error("{given} of at least {expected} bytes")]
    Truncated { expected: usize, given: usize },
    #[error("{given} bytes instead of {expected}")]
    Overlong { expected: usize, given: usize },
    #[error("{0} bytes are too many")]
    TooLarge(usize),
    #[error("wrong checksum")]
    Checksum,
    #[error("{0}")]
    Corrupt(&'static str),
    #[error("could not allocate {0} bytes")]
    OutOfMemory(usize),
}
