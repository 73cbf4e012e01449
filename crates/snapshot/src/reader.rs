//! Reading a snapshot of any version.

use crate::envelope::{self, kind};
use crate::{Error, Grid, Mixture, Mode, State, modes, run_length, version_1};
use alloc::{borrow::Cow, vec::Vec};
use prost::Message;

/// A snapshot whose checksum is right, and whose regions lie within its frame.
#[derive(Debug)]
pub struct Snapshot<'a> {
    /// What it means.
    pub state: State,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Snapshot<'a> {
    /// Opens a snapshot. One of version 1 reads as one that has no cache.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let bytes = match envelope::check(bytes)? {
            1 => version_1::upgrade(envelope::content(bytes))?.into(),
            _ => bytes.into(),
        };
        let mut snapshot = Self { state: State::default(), bytes };
        let state = snapshot.records(kind::STATE).next().unwrap_or_default();
        snapshot.state = State::decode(state).map_err(|_| Error::Corrupt("malformed fields"))?;
        snapshot.state.check()?;
        Ok(snapshot)
    }

    /// Whether it holds this mixture.
    pub fn has(&self, which: Mixture) -> bool {
        self.records(which as u8).next().is_some()
    }

    /// Gives `write` each pixel `(x, y)` of a mixture in raster order, and its modes.
    pub fn mixture(
        &self,
        which: Mixture,
        write: &mut dyn FnMut(usize, usize, &[Mode]),
    ) -> Result<(), Error> {
        let Grid { columns, rows, .. } = self.state.grid(self.state.scale as usize);
        if self.records(which as u8).count() != rows {
            return Err(Error::Corrupt("a mixture has the wrong number of rows"));
        }
        let mut rows = self.records(which as u8).enumerate();
        rows.try_for_each(|(y, row)| {
            modes::decode(row, columns, &mut |x, modes| write(x, y, modes))
        })
    }

    /// Whether it has a cache of this revision.
    pub fn has_cache(&self, revision: u64) -> bool {
        self.records(kind::REVISION).any(|saved| saved == revision.to_le_bytes())
    }

    /// The cache, unless it is longer than `limit`.
    pub fn cache(&self, limit: usize) -> Result<Option<Vec<u8>>, Error> {
        let decode = |sink: &mut dyn FnMut(&[u8], usize)| {
            self.records(kind::CACHE).try_for_each(|chunk| run_length::decode(chunk, sink))
        };
        let (mut len, mut cache) = (0_usize, Vec::new());
        decode(&mut |bytes, times| len = len.saturating_add(bytes.len() * times))?;
        if len > limit {
            return Ok(None);
        }
        cache.try_reserve_exact(len).map_err(|_| Error::OutOfMemory(len))?;
        decode(&mut |bytes, times| (0..times).for_each(|_| cache.extend_from_slice(bytes)))?;
        Ok(Some(cache))
    }

    fn records(&self, wanted: u8) -> impl Iterator<Item = &[u8]> {
        let mut content = envelope::content(&self.bytes);
        let all = core::iter::from_fn(move || Some((content.u8().ok()?, content.counted().ok()?)));
        all.filter_map(move |(kind, body)| (kind == wanted).then_some(body))
    }
}
