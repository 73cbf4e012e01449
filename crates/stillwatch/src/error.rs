//! What can go wrong.

use crate::{ConfigError, FrameError, Layout, Size, SnapshotError};
use stillwatch_compute::{EngineError, OutOfMemory};

/// Why a call was refused. The detector is as it was before the call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A buffer does not hold what it is said to.
    #[error(transparent)]
    Frame(#[from] FrameError),
    /// A setting is unknown or out of range.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The detector's memory could not be had.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    /// Its threads could not be started.
    #[error(transparent)]
    Threads(#[from] EngineError),
    /// A snapshot is damaged, or comes from a newer build.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// The stream has changed its size or format. [`restart`](crate::Detector::restart) follows it.
    #[error(
        "the detector takes {expected} frames, but this one is {given}; restart it to follow the change"
    )]
    LayoutChanged {
        /// What the detector was made for.
        expected: Layout,
        /// What came.
        given: Layout,
    },
    /// A mask is not of the frames' size.
    #[error("the mask is {given}, but frames are {expected}")]
    MaskSize {
        /// The frames' size.
        expected: Size,
        /// The mask's.
        given: Size,
    },
    /// Detections are impossible, or too many.
    #[error(transparent)]
    Detection(#[from] crate::DetectionError),
    /// No present object has this id.
    #[error("there is no static object with id {0}")]
    UnknownObject(u64),
    /// A probability map was asked for, or a depth plane given, without the setting that it needs.
    #[error("this needs a detector that was made with the setting `{0}` on")]
    SwitchedOff(&'static str),
    /// A time since 1970 is too far ahead to be a date.
    #[error("{} seconds after 1970 is past the year 9999", .0.as_secs())]
    Utc(core::time::Duration),
}
