//! Why snapshots are refused.

use super::{MAX_SNAPSHOT_BYTES, SNAPSHOT_VERSION};
use crate::{ConfigError, Error};
use stillwatch_compute::OutOfMemory;
use stillwatch_snapshot::Error as Fault;

/// Why a snapshot was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum SnapshotError {
    #[error("this is not a Stillwatch snapshot")]
    NotASnapshot,
    #[error(
        "the snapshot has version {0}, but this build reads only versions 1 to {SNAPSHOT_VERSION}"
    )]
    Version(u32),
    #[error("the snapshot is truncated: it ends after {given} of at least {expected} bytes")]
    Truncated { expected: usize, given: usize },
    #[error("the snapshot says that it has {expected} bytes, but {given} were given")]
    Overlong { expected: usize, given: usize },
    #[error("a snapshot of {0} bytes is past the limit of {MAX_SNAPSHOT_BYTES}")]
    TooLarge(usize),
    #[error("the snapshot is corrupt: its checksum does not match")]
    Checksum,
    #[error("the snapshot is corrupt: {0}")]
    State(&'static str),
    #[error("the snapshot has a setting that this build refuses: {0}")]
    Setting(ConfigError),
}

/// A fault in the bytes, as users meet it.
pub fn refusal(fault: Fault) -> Error {
    Error::Snapshot(match fault {
        Fault::NotASnapshot => SnapshotError::NotASnapshot,
        Fault::Version(version) => SnapshotError::Version(version),
        Fault::Truncated { expected, given } => SnapshotError::Truncated { expected, given },
        Fault::Overlong { expected, given } => SnapshotError::Overlong { expected, given },
        Fault::TooLarge(length) => SnapshotError::TooLarge(length),
        Fault::Checksum => SnapshotError::Checksum,
        Fault::Corrupt(reason) => SnapshotError::State(reason),
        Fault::OutOfMemory(bytes) => return OutOfMemory { bytes }.into(),
    })
}
