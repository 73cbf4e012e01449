//! Allocation that can fail, and can be rehearsed.

use alloc::{boxed::Box, vec::Vec};

/// The allocator could not supply a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("could not allocate {bytes} bytes")]
pub struct OutOfMemory {
    /// The size of the buffer that was refused.
    pub bytes: usize,
}

/// The source of every buffer that a stage owns.
///
/// A stage takes all of its memory in its constructor, and does not touch the buffers there. So
/// running the same constructor on [`Memory::rehearsal`] tells its size without allocating.
#[derive(Debug, Default)]
pub struct Memory {
    bytes: usize,
    rehearsal: bool,
}

impl Memory {
    /// Counts requests and answers them with empty buffers. What is built from it is unusable.
    pub fn rehearsal() -> Self {
        Self { bytes: 0, rehearsal: true }
    }

    /// Whether its buffers are empty, and so must not be touched.
    pub fn is_rehearsal(&self) -> bool {
        self.rehearsal
    }

    /// The bytes asked for so far.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// An empty list with room for `capacity` items. Its owner never lets it outgrow that.
    pub fn list<T>(&mut self, capacity: usize) -> Result<Vec<T>, OutOfMemory> {
        let bytes = capacity.saturating_mul(size_of::<T>());
        self.bytes = self.bytes.saturating_add(bytes);
        let mut list = Vec::new();
        if !self.rehearsal {
            list.try_reserve_exact(capacity).map_err(|_| OutOfMemory { bytes })?;
        }
        Ok(list)
    }

    /// A buffer of `len` copies of `value`.
    pub fn filled<T: Clone>(&mut self, len: usize, value: T) -> Result<Box<[T]>, OutOfMemory> {
        let mut buffer = self.list(len)?;
        if !self.rehearsal {
            buffer.resize(len, value);
        }
        Ok(buffer.into_boxed_slice())
    }
}
