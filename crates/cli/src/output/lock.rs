//! Keeping two runs from writing one output.

use anyhow::{Result, bail};
use same_file::Handle;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use twox_hash::XxHash64;

/// A claim on an output. The system releases it when the process ends, however that happens.
///
/// It is held on a hidden file of its own, because outputs are replaced by renaming.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// Claims the file `target`, whose path has no links in it.
    pub fn of_file(target: &Path) -> Result<Self> {
        let name = target.file_name().unwrap_or_default().as_encoded_bytes();
        // A hash keeps the name short enough for any file system.
        let name = format!(".stillwatch-{:016x}.lock", XxHash64::oneshot(0, name));
        Self::take(target.with_file_name(name))
    }

    /// Claims a folder, and makes it if need be.
    pub fn of_folder(target: &Path) -> Result<Self> {
        fs::create_dir_all(target)?;
        Self::take(target.join(".stillwatch.lock"))
    }

    fn take(path: PathBuf) -> Result<Self> {
        loop {
            let file = File::options().create(true).append(true).open(&path)?;
            // Other errors come from file systems that have no locks, which can still be written.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!("another run of stillwatch is writing it");
            }
            // The last holder may have removed the file between our opening and our locking it.
            let file = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|named| named == file) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays behind holds no lock, and the next run takes it over.
        let _ = fs::remove_file(&self.path);
    }
}
