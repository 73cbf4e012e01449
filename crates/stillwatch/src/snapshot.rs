//! Saving a whole detector as bytes, and making it again from them.
//!
//! A snapshot is a header, a body and a checksum of both. The body holds the layout, the settings
//! as text and the state of each stage. `docs/snapshots.md` has the details.

use crate::{Config, ConfigError, Detector, Error, Layout};
use alloc::vec::Vec;
use core::ops::Range;
use stillwatch_compute::{Corrupt, OutOfMemory, Persist, Reader};
use twox_hash::XxHash64;

/// The version of the snapshots that this build writes, and the newest that it reads.
pub const SNAPSHOT_VERSION: u32 = 1;
/// The greatest length of a snapshot, which is the most that a 32-bit CPU can hold in one buffer.
pub const MAX_SNAPSHOT_BYTES: usize = i32::MAX as usize;

const MAGIC: &[u8; 8] = b"STLWSNAP";
/// Where the header holds the length of the whole snapshot, after the magic and the version.
const LENGTH: Range<usize> = 12..16;
const CHECKSUM_BYTES: usize = size_of::<u64>();
/// Scratch buffers are not saved, so a detector is larger than its state: by at most this factor
/// and this constant. A header that asks for more cannot be true.
const MEMORY_PER_SAVED_BYTE: usize = 8;
const FIXED_MEMORY: usize = 4 << 20;

/// Why a snapshot was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum SnapshotError {
    #[error("this is not a Stillwatch snapshot")]
    NotASnapshot,
    #[error("the snapshot has version {0}, but this build reads only version {SNAPSHOT_VERSION}")]
    Version(u32),
    #[error("the snapshot is truncated: it ends after {given} of at least {expected} bytes")]
    Truncated { expected: usize, given: usize },
    #[error("the snapshot says that it has {expected} bytes, but {given} were given")]
    Overlong { expected: usize, given: usize },
    #[error("a snapshot of {0} bytes is past the limit of {MAX_SNAPSHOT_BYTES}")]
    TooLarge(usize),
    #[error("the snapshot is corrupt: its checksum does not match")]
    Checksum,
    #[error("the snapshot is corrupt: {saved} bytes cannot fill a detector of {memory} bytes")]
    Hollow { saved: usize, memory: usize },
    #[error("the snapshot is corrupt: {0}")]
    State(&'static str),
    #[error("the snapshot has a setting that this build refuses: {0}")]
    Setting(ConfigError),
}

impl From<Corrupt> for SnapshotError {
    fn from(Corrupt(reason): Corrupt) -> Self {
        Self::State(reason)
    }
}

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
        let mut out = MAGIC.to_vec();
        SNAPSHOT_VERSION.save(&mut out);
        out.resize(LENGTH.end, 0);
        self.layout().save(&mut out);
        save_settings(self.config(), &mut out);

        // No value is larger saved than in memory, so this is the last time that `out` grows.
        let bytes = Self::memory_needed(self.layout(), self.config())? + size_of::<Self>();
        out.try_reserve_exact(bytes).map_err(|_| OutOfMemory { bytes })?;
        self.clock.save(&mut out);
        self.restarted.save(&mut out);
        self.farewells.save(&mut out);
        self.pipeline.save(&mut out);

        let length = out.len() + CHECKSUM_BYTES;
        if length > MAX_SNAPSHOT_BYTES {
            return Err(SnapshotError::TooLarge(length).into());
        }
        out[LENGTH].copy_from_slice(&(length as u32).to_le_bytes());
        XxHash64::oneshot(0, &out).save(&mut out);
        Ok(out)
    }

    /// The detector that made a [`snapshot`](Self::snapshot). It gives the masks and events that
    /// the original would have, but does not repeat the events of the last frame.
    pub fn restore(snapshot: &[u8]) -> Result<Self, Error> {
        restore(snapshot, None)
    }

    /// The same, with another number of [`threads`](Config::threads), which changes no result.
    pub fn restore_with_threads(snapshot: &[u8], threads: u32) -> Result<Self, Error> {
        restore(snapshot, Some(threads))
    }
}

fn restore(snapshot: &[u8], threads: Option<u32>) -> Result<Detector, Error> {
    let mut body = unseal(snapshot)?;
    let (layout, mut config) = load_description(&mut body)?;
    config.threads = threads.unwrap_or(config.threads);

    let (saved, memory) = (body.0.len(), Detector::memory_needed(layout, &config)?);
    if memory.saturating_sub(FIXED_MEMORY) / MEMORY_PER_SAVED_BYTE > saved {
        return Err(SnapshotError::Hollow { saved, memory }.into());
    }
    let mut detector = Detector::new(layout, config)?;
    load_state(&mut detector, body).map_err(SnapshotError::from)?;
    Ok(detector)
}

fn load_state(detector: &mut Detector, mut body: Reader<'_>) -> Result<(), Corrupt> {
    detector.clock.load(&mut body)?;
    detector.restarted.load(&mut body)?;
    detector.farewells.load(&mut body)?;
    detector.pipeline.load(&mut body)?;
    if body.0.is_empty() { Ok(()) } else { Err(Corrupt("the state is too long")) }
}

/// The body of a snapshot whose header and checksum are right.
fn unseal(snapshot: &[u8]) -> Result<Reader<'_>, SnapshotError> {
    let (given, least) = (snapshot.len(), LENGTH.end + CHECKSUM_BYTES);
    if !snapshot.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
        return Err(SnapshotError::NotASnapshot);
    }
    if given < least {
        return Err(SnapshotError::Truncated { expected: least, given });
    }
    let mut header = Reader(&snapshot[MAGIC.len()..]);
    let (version, expected) = (header.read::<u32>()?, header.read::<usize>()?);
    let (sealed, checksum) = snapshot.split_at(given - CHECKSUM_BYTES);
    if version != SNAPSHOT_VERSION {
        Err(SnapshotError::Version(version))
    } else if expected > MAX_SNAPSHOT_BYTES {
        Err(SnapshotError::TooLarge(expected))
    } else if given < expected {
        Err(SnapshotError::Truncated { expected, given })
    } else if given > expected {
        Err(SnapshotError::Overlong { expected, given })
    } else if XxHash64::oneshot(0, sealed).to_le_bytes() != checksum {
        Err(SnapshotError::Checksum)
    } else {
        Ok(Reader(&sealed[LENGTH.end..]))
    }
}

/// Settings travel by name, so that one which a later build adds takes its default.
fn save_settings(config: &Config, out: &mut Vec<u8>) {
    config.entries().count().save(out);
    for text in config.entries().flat_map(<[_; 2]>::from) {
        text.into_bytes().save(out);
    }
}

fn load_description(body: &mut Reader<'_>) -> Result<(Layout, Config), SnapshotError> {
    let layout = body.read::<Layout>()?.validate().map_err(|_| Corrupt("impossible frame size"))?;
    let mut config = Config::default();
    for _ in 0..body.read::<usize>()? {
        config.set(load_text(body)?, load_text(body)?).map_err(SnapshotError::Setting)?;
    }
    config.validate().map_err(SnapshotError::Setting)?;
    Ok((layout, config))
}

fn load_text<'a>(body: &mut Reader<'a>) -> Result<&'a str, Corrupt> {
    let len = body.read()?;
    str::from_utf8(body.take(len)?).map_err(|_| Corrupt("a setting is not UTF-8"))
}
