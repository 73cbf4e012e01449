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

/// What can be wrong with a single value. It fits a register, which keeps the many checks of the
/// version 1 reader small in firmware.
#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    EndsEarly,
    TooLong,
    LongList,
    Setting,
}

impl From<Flaw> for Error {
    fn from(flaw: Flaw) -> Self {
        Self::Corrupt(match flaw {
            Flaw::EndsEarly => "the state ends early",
            Flaw::TooLong => "the state is too long",
            Flaw::LongList => "a list is too long",
            Flaw::Setting => "impossible setting",
        })
    }
}
