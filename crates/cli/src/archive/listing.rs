//! From the inputs that a user names to the files of recordings.

use crate::input::{frames_place, is_image, natural_key};
use crate::{console, fingerprint};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const VIDEO_EXTENSIONS: &[&str] = &[
    "264", "265", "3gp", "asf", "avi", "dav", "flv", "h264", "h265", "hevc", "m2ts", "m4v",
    "mjpeg", "mjpg", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "ogv", "ts", "webm", "wmv", "y4m",
];
/// A folder with more images than this for each video is a sequence of frames. With fewer, they are
/// the videos' thumbnails.
const THUMBNAILS: usize = 2;

/// A file, or a folder of images.
pub struct Entry {
    pub path: PathBuf,
    /// Its own name, or its path within the folder of recordings. A report is passed on, and the
    /// other folders of its maker are nobody's business.
    pub name: String,
    pub is_from_folder: bool,
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|it| extension.eq_ignore_ascii_case(it))
}

pub fn is_video(path: &Path) -> bool {
    has_extension(path, VIDEO_EXTENSIONS)
}

/// The videos in `folder` and below it, by name. There are none if it is a sequence of frames.
fn videos_in(folder: &Path) -> Result<Vec<Entry>> {
    let is_shown =
        |it: &walkdir::DirEntry| it.depth() == 0 || it.file_name().as_encoded_bytes()[0] != b'.';
    let mut videos = Vec::new();
    for found in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
        match found {
            Ok(it) if it.file_type().is_file() && is_video(it.path()) => {
                let parts = it.path().strip_prefix(folder)?.iter().map(|it| it.to_string_lossy());
                let name = Vec::from_iter(parts).join("/");
                videos.push(Entry { path: it.into_path(), name, is_from_folder: true });
            }
            Ok(_) => {}
            Err(error) => console::note(format!("warning: {error}; passing over it")),
        }
    }
    let images = frames_place(folder).read_dir()?.flatten().filter(|it| is_image(&it.path()));
    if images.count() > THUMBNAILS * videos.len() {
        videos.clear();
    }
    videos.sort_by_cached_key(|video| natural_key(&video.name));
    Ok(videos)
}

/// Each input, with a folder of videos replaced by those.
pub fn list(inputs: &[PathBuf]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for path in inputs {
        let failure = || format!("cannot read {}", path.display());
        if path != Path::new("-") && !path.to_string_lossy().contains("://") {
            path.metadata().with_context(failure)?;
        }
        ensure!(
            fingerprint::is_stored(path),
            "this reads its input twice, which a stream does not allow; save it to a file first"
        );
        let videos =
            if path.is_dir() { videos_in(path).with_context(failure)? } else { Vec::new() };
        if videos.is_empty() {
            let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
            entries.push(Entry { path: path.clone(), name, is_from_folder: false });
        }
        entries.extend(videos);
    }
    Ok(entries)
}
