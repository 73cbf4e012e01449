//! Why a buffer cannot be taken as a frame.

use crate::{Layout, MAX_PIXELS, MAX_SIDE, PixelFormat};

/// A buffer or array that does not hold the frame that it is said to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum FrameError {
    #[error("a {width}×{height} frame is empty")]
    Empty { width: usize, height: usize },
    #[error(
        "a {width}×{height} frame is past the limit of {MAX_SIDE} pixels a side and {MAX_PIXELS} in all"
    )]
    TooLarge { width: usize, height: usize },
    #[error("{format} has {needed} planes, but {given} were given")]
    PlaneCount { format: PixelFormat, needed: usize, given: usize },
    #[error("plane {plane} has a stride of {stride} bytes, but its rows take {row}")]
    ShortStride { plane: usize, stride: usize, row: usize },
    #[error("plane {plane} has a stride of {stride} bytes, which overflows the address space")]
    HugeStride { plane: usize, stride: usize },
    #[error("plane {plane} needs {needed} bytes, but the buffer holds {given}")]
    ShortBuffer { plane: usize, needed: usize, given: usize },
    #[error("a packed {layout} frame takes {needed} bytes, but the buffer holds {given}")]
    PackedLength { layout: Layout, needed: usize, given: usize },
    #[error("an array with {channels} channels cannot hold {format} pixels")]
    Channels { format: PixelFormat, channels: usize },
    #[error("the bit depth of 16-bit samples must be 8 to 16, not {0}")]
    BitDepth(u32),
    #[error("the depth plane is {width}×{height}, but the frame is {layout}")]
    DepthSize { width: usize, height: usize, layout: Layout },
}
