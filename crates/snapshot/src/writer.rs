//! Writing a snapshot a record at a time, so that it is never whole in memory.

use crate::envelope::{MAGIC, MAX_BYTES, RECORD_HEADER_BYTES, VERSION, kind};
use crate::run_length::{self, CHUNK};
use crate::{Error, Grid, Mixture, Pixel, State, modes};
use alloc::vec::Vec;
use core::hash::Hasher;
use prost::Message;
use twox_hash::XxHash64;

/// Gives a sink the bytes of a snapshot, in order.
pub struct Writer<'a> {
    sink: &'a mut dyn FnMut(&[u8]),
    grid: Grid,
    checksum: XxHash64,
    written: usize,
    /// Records that the sink has not had yet.
    records: Vec<u8>,
    /// Bytes of the cache that are in no record yet.
    cache: Vec<u8>,
}

impl<'a> Writer<'a> {
    /// Starts a snapshot of `state`.
    pub fn new(state: &State, sink: &'a mut dyn FnMut(&[u8])) -> Self {
        let mut writer = Self {
            sink,
            grid: state.grid(state.scale as usize),
            checksum: XxHash64::with_seed(0),
            written: 0,
            records: [&MAGIC[..], &VERSION.to_le_bytes()].concat(),
            cache: Vec::new(),
        };
        writer.record(kind::STATE, &mut |out| state.encode_raw(out));
        writer
    }

    /// Adds a mixture. `read` fills in the modes of pixel `(x, y)`, and returns how many there are.
    pub fn mixture(&mut self, which: Mixture, read: &dyn Fn(usize, usize, &mut Pixel) -> usize) {
        let Grid { columns, rows, .. } = self.grid;
        for y in 0..rows {
            self.record(which as u8, &mut |out| {
                modes::encode(columns, &mut |x, pixel| read(x, y, pixel), out)
            });
        }
    }

    /// Starts the cache, which only a reader with the same `revision` uses.
    pub fn begin_cache(&mut self, revision: u64) {
        self.record(kind::REVISION, &mut |out| out.extend(revision.to_le_bytes()));
    }

    /// Adds to the cache.
    #[inline]
    pub fn cache(&mut self, mut bytes: &[u8]) {
        while let Some(part) = bytes.split_off(..CHUNK - self.cache.len()) {
            self.cache.extend_from_slice(part);
            self.end_chunk();
        }
        self.cache.extend_from_slice(bytes);
    }

    /// Ends the snapshot. One that has grown too large to be read is an error.
    pub fn finish(mut self) -> Result<(), Error> {
        if !self.cache.is_empty() {
            self.end_chunk();
        }
        self.record(kind::END, &mut |_| ());
        self.flush();
        self.records.extend(self.checksum.finish().to_le_bytes());
        self.flush();
        if self.written <= MAX_BYTES { Ok(()) } else { Err(Error::TooLarge(self.written)) }
    }

    fn end_chunk(&mut self) {
        let mut chunk = core::mem::take(&mut self.cache);
        self.record(kind::CACHE, &mut |out| run_length::encode(&chunk, out));
        chunk.clear();
        self.cache = chunk;
    }

    fn record(&mut self, kind: u8, fill: &mut dyn FnMut(&mut Vec<u8>)) {
        let start = self.records.len() + RECORD_HEADER_BYTES;
        self.records.extend([kind, 0, 0, 0, 0]);
        fill(&mut self.records);
        let len = (self.records.len() - start) as u32;
        self.records[start - size_of::<u32>()..start].copy_from_slice(&len.to_le_bytes());
        if self.records.len() >= CHUNK {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.checksum.write(&self.records);
        self.written = self.written.saturating_add(self.records.len());
        (self.sink)(&self.records);
        self.records.clear();
    }
}
