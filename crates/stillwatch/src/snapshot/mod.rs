//! Saving a whole detector as bytes, and making it again from them.
//!
//! A snapshot has two parts. What it means is a `State` and the mixtures' modes, which `describe`
//! makes and `rebuild` goes on from. The `cache` is every stage's own fields, and makes a restored
//! detector exact if the same build reads it. `docs/snapshots.md` has the details.

mod background;
mod cache;
mod coarse;
mod describe;
mod error;
mod fluctuation;
mod movement;
mod objects;
mod rebuild;
mod rules;
mod settings;
mod values;
mod zoning;

pub use coarse::CoarseCells;
pub use error::SnapshotError;

use crate::{Config, Detector, Error, Layout, PixelFormat};
use alloc::vec::Vec;
use error::refusal;
use stillwatch_compute::OutOfMemory;
use stillwatch_frame::Window;
use stillwatch_snapshot::{Snapshot, Writer};

/// The version of the snapshots that this build writes, and the newest that it reads.
pub const SNAPSHOT_VERSION: u32 = stillwatch_snapshot::VERSION;
/// The greatest length of a snapshot, which is the most that a 32-bit CPU can hold in one buffer.
pub const MAX_SNAPSHOT_BYTES: usize = stillwatch_snapshot::MAX_BYTES;
/// Every [small snapshot](Detector::small_snapshot) is shorter than this.
pub const MAX_SMALL_SNAPSHOT_BYTES: usize = 1_000_000;
/// More than the bytes that surround the state.
const ENVELOPE_BYTES: usize = 64;

impl Detector {
    /// Everything that the detector knows, as bytes that are the same on every CPU.
    ///
    /// ```
    /// use stillwatch::{Config, Detector, Frame, Layout, PixelFormat};
    ///
    /// let layout = Layout::new(PixelFormat::Gray8, 64, 48);
    /// let mut detector = Detector::new(layout, Config::default())?;
    /// detector.apply(&Frame::packed(layout, &[90; 64 * 48])?)?;
    ///
    /// let restored = Detector::restore(&detector.snapshot()?)?;
    /// assert_eq!((restored.layout(), restored.frames()), (layout, 1));
    /// # Ok::<(), stillwatch::Error>(())
    /// ```
    pub fn snapshot(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.write_snapshot(|part| {
            bytes
                .try_reserve(part.len())
                .map_err(|_| OutOfMemory { bytes: bytes.len() + part.len() })?;
            bytes.extend_from_slice(part);
            Ok::<_, Error>(())
        })?;
        Ok(bytes)
    }

    /// Gives `sink` the bytes of a [`snapshot`](Self::snapshot) in order, a few rows at a time, so
    /// that they are never all in memory. After its first error, `sink` is not called again.
    ///
    /// ```
    /// use std::{error::Error, io::Write};
    /// use stillwatch::{Config, Detector, Layout, PixelFormat};
    ///
    /// let detector = Detector::new(Layout::new(PixelFormat::Gray8, 64, 48), Config::default())?;
    /// let mut file = Vec::new();
    /// detector.write_snapshot(|part| file.write_all(part).map_err(Box::<dyn Error>::from))?;
    /// assert_eq!(file, detector.snapshot()?);
    /// # Ok::<(), Box<dyn Error>>(())
    /// ```
    pub fn write_snapshot<E: From<Error>>(
        &self,
        mut sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut outcome = Ok(());
        self.write_whole(&mut |part| {
            if outcome.is_ok() {
                outcome = sink(part);
            }
        })?;
        outcome
    }

    fn write_whole(&self, sink: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        let mut writer = Writer::new(&self.describe(), sink);
        self.write_modes(&mut writer);
        self.write_cache(&mut writer);
        writer.finish().map_err(refusal)
    }

    /// A snapshot for a camera's flash: under 1 MB at any size of frame. It keeps the settings,
    /// masks, objects, tracks and ids, but only a reduced picture of the background. The detector
    /// that is restored from it takes the detail from the frames that follow, and is not exact.
    pub fn small_snapshot(&self) -> Result<Vec<u8>, Error> {
        let (mut state, mut bytes) = (self.describe(), Vec::new());
        self.add_reduced_background(&mut state);
        state.shrink_to(MAX_SMALL_SNAPSHOT_BYTES - ENVELOPE_BYTES);
        Writer::new(&state, &mut |part| bytes.extend_from_slice(part)).finish().map_err(refusal)?;
        Ok(bytes)
    }

    /// The detector that made a snapshot of any form or version. It does not repeat the events of
    /// the last frame. If this release wrote the snapshot, and in full, it gives exactly the masks
    /// and events that the original would have.
    pub fn restore(snapshot: &[u8]) -> Result<Self, Error> {
        restore(snapshot, &|_| ())
    }

    /// The same, with another number of [`threads`](Config::threads), which changes no result.
    pub fn restore_with_threads(snapshot: &[u8], threads: u32) -> Result<Self, Error> {
        restore(snapshot, &|config| config.threads = threads)
    }

    /// Gains the tracking stage, by going on from its own snapshot as it would after an upgrade.
    pub(crate) fn start_tracking(&mut self) -> Result<(), Error> {
        let mut tracking = restore(&self.snapshot()?, &|config| config.tracking = true)?;
        core::mem::swap(&mut tracking.events, &mut self.events);
        *self = tracking;
        Ok(())
    }
}

fn restore(bytes: &[u8], adjust: &dyn Fn(&mut Config)) -> Result<Detector, Error> {
    let snapshot = Snapshot::open(bytes).map_err(refusal)?;
    let state = &snapshot.state;
    let format = PixelFormat::ALL.get(state.format as usize);
    let format = *format.ok_or(SnapshotError::State("unknown pixel format"))?;
    let layout = Layout::new(format, state.width as usize, state.height as usize);
    let mut config =
        settings::join(&state.preset, &state.settings).map_err(SnapshotError::Setting)?;
    adjust(&mut config);

    // Where zones lie is not checked, as earlier releases took any.
    let blank = || {
        let mut detector = Detector::assemble(layout, config.clone())?;
        detector.restore_zoning(state)?;
        Ok::<_, Error>(detector)
    };
    let mut detector = blank()?;
    let has_cache = snapshot.has_cache(cache::revision(&config));
    // A buffer whose length has changed shows only on loading, which spoils the detector.
    if !has_cache || !detector.load_cache(&snapshot)? {
        if has_cache {
            drop(detector);
            detector = blank()?;
        }
        detector.rebuild(&snapshot)?;
    }
    detector.awaits_layout = state.awaits_layout;
    let window = Window::new(state.black_sample as u16, 8_u32.wrapping_sub(state.unused_bits));
    let window = window.ok_or(SnapshotError::State("too many unused bits"))?;
    detector.window = (format == PixelFormat::Gray16 && !state.awaits_samples).then_some(window);
    Ok(detector)
}
