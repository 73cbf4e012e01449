//! Telling one recording from another, whatever it is called. Indexes keep these, so they must
//! never change.

use crate::input::{frames_place, is_image};
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use twox_hash::XxHash64;

/// A recording is sampled in this many places, so that a day of video is checked at once.
const PIECES: u64 = 64;
const PIECE_BYTES: u64 = 256 << 10;
const FRAME_PREFIX: &str = "frame:";

/// The fingerprint of a file or a folder of images.
pub fn of_path(path: &Path) -> Result<String> {
    let mut hasher = XxHash64::default();
    if path.is_dir() {
        hash_folder(&frames_place(path), &mut hasher)
    } else {
        hash_file(path, PIECES, &mut hasher)
    }
    .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(format!("bytes:{:016x}", hasher.finish()))
}

/// The fingerprint of a stream, which has no bytes to go back to.
pub fn of_first_frame(frame: &VideoFrame) -> String {
    let mut hasher = XxHash64::default();
    hasher.write(frame.data());
    format!("{FRAME_PREFIX}{:016x}", hasher.finish())
}

pub fn is_of_first_frame(fingerprint: &str) -> bool {
    fingerprint.starts_with(FRAME_PREFIX)
}

/// Whether `path` can be read more than once.
pub fn is_stored(path: &Path) -> bool {
    path != "-" && (path.is_file() || path.is_dir())
}

/// Hashes the length, and evenly spread pieces that cover a small file whole.
fn hash_file(path: &Path, pieces: u64, hasher: &mut XxHash64) -> io::Result<()> {
    let (mut file, mut piece) = (File::open(path)?, Vec::new());
    let length = file.metadata()?.len();
    hasher.write(&length.to_le_bytes());
    for start in (0..length).step_by(length.div_ceil(pieces).max(PIECE_BYTES) as usize) {
        piece.clear();
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)?;
        hasher.write(&piece);
    }
    Ok(())
}

fn hash_folder(folder: &Path, hasher: &mut XxHash64) -> io::Result<()> {
    let mut images: Vec<_> =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
    images.retain(|path| is_image(path) && !is_hidden(path) && path.is_file());
    images.sort();
    hasher.write(&(images.len() as u64).to_le_bytes());
    let step = images.len().div_ceil(PIECES as usize).max(1);
    images.iter().step_by(step).try_for_each(|image| hash_file(image, 4, hasher))
}
