//! Every stage's own fields, which only the build that wrote them can read.

use super::error::refusal;
use crate::{Config, Detector, Error};
use core::hash::Hasher;
use stillwatch_compute::{Persist, Reader, Sink, persist};
use stillwatch_snapshot::{Snapshot, Writer};
use twox_hash::XxHash64;

persist!(Detector { clock, restarted, pending_clears, pipeline });

/// Differs between releases, whenever any `persist!` list does, and whenever a preset does. So there
/// is no number that a change must remember to raise.
pub fn revision(config: &Config) -> u64 {
    let mut hash = XxHash64::with_seed(Detector::LAYOUT);
    hash.write(env!("CARGO_PKG_VERSION").as_bytes());
    for (key, value) in config.entries().filter(|(key, _)| key != "threads") {
        hash.write(key.as_bytes());
        hash.write(value.as_bytes());
    }
    hash.finish()
}

struct CacheSink<'a, 'b>(&'a mut Writer<'b>);

impl Sink for CacheSink<'_, '_> {
    fn write(&mut self, bytes: &[u8]) {
        self.0.cache(bytes);
    }
}

impl Detector {
    pub(super) fn write_cache(&self, writer: &mut Writer<'_>) {
        writer.begin_cache(revision(self.config()));
        self.save(&mut CacheSink(writer));
    }

    /// False if the cache does not fit this detector, which is then of no use.
    pub(super) fn load_cache(&mut self, snapshot: &Snapshot<'_>) -> Result<bool, Error> {
        // Saved state is about as large as it is in memory, or smaller.
        let limit = Self::memory_needed(self.layout(), self.config())?.saturating_mul(2);
        let cache = snapshot.cache(limit).map_err(refusal)?;
        let same_scale = snapshot.state.scale as usize == self.plan.scale;
        let Some(cache) = cache.filter(|_| same_scale) else { return Ok(false) };
        self.read_modes(snapshot)?;
        let mut input = Reader(&cache);
        if self.load(&mut input).is_err() || !input.0.is_empty() {
            return Ok(false);
        }
        self.pipeline.models.render(&self.engine);
        if let Some(background) = &snapshot.state.background {
            self.resume_sharpening(&background.coarse, background.awaits_frame)?;
        }
        Ok(true)
    }
}
