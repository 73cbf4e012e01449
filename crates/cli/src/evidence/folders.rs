//! The names of alarms' folders, and the limit on their size.

use jiff::Timestamp;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};
use stillwatch::Event;

/// Only these are ever deleted.
const FILES: [&str; 5] = ["before.jpg", "person.jpg", "alarm.jpg", "clip.mp4", "event.json"];
const KINDS: [&str; 3] = ["abandoned", "cleared", "removed"];

/// Like `20260301T142233Z-abandoned-7`, or `frame0000142-abandoned-7` if the time of day is unknown.
pub fn folder_name(event: &Event, utc: Option<Timestamp>) -> String {
    let when = match utc {
        Some(utc) => utc.strftime("%Y%m%dT%H%M%SZ").to_string(),
        None => format!("frame{:07}", event.frame),
    };
    format!("{when}-{}-{}", event.kind, event.id)
}

fn is_folder_name(name: &str) -> bool {
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    let [when, kind, id] = name.split('-').collect::<Vec<_>>()[..] else { return false };
    let digits = when.strip_prefix("frame").map_or(when.replace(['T', 'Z'], ""), String::from);
    is_number(&digits) && KINDS.contains(&kind) && is_number(id)
}

/// Deletes the oldest alarms until the rest fit in `max_bytes`. The newest always stays.
pub fn trim(root: &Path, max_bytes: u64) -> io::Result<()> {
    let mut alarms: Vec<(SystemTime, PathBuf, u64)> = Vec::new();
    for entry in root.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() && entry.file_name().to_str().is_some_and(is_folder_name) {
            let files = FILES.map(|name| fs::metadata(entry.path().join(name)).ok());
            let written = files.iter().flatten().filter_map(|file| file.modified().ok()).min();
            let bytes = files.iter().flatten().map(fs::Metadata::len).sum();
            alarms.extend(written.map(|written| (written, entry.path(), bytes)));
        }
    }
    alarms.sort();
    let mut total = alarms.pop().map_or(0, |(.., bytes)| bytes);
    for (_, folder, bytes) in alarms.iter().rev() {
        total += bytes;
        if total > max_bytes {
            let files = FILES.iter().map(|name| folder.join(name));
            files.filter(|file| file.exists()).try_for_each(fs::remove_file)?;
            // This fails if somebody has put files of their own there, which stay.
            let _ = fs::remove_dir(folder);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn the_oldest_alarms_go_first_and_other_files_stay() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            "holiday/clip.mp4",
            "frame0000009-removed-1/clip.mp4",
            "20260301T142233Z-cleared-7/notes.txt",
            "20260301T142233Z-cleared-7/alarm.jpg",
            "frame0000002-abandoned-2/alarm.jpg",
            "frame0000001-abandoned-3/clip.mp4",
        ]
        .map(|name| root.path().join(name));
        for (path, age) in files.iter().zip(0..) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            let file = fs::File::create(path).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        }
        let left_under = |max_bytes| {
            trim(root.path(), max_bytes).unwrap();
            files.each_ref().map(|path| path.exists())
        };
        assert_eq!(left_under(400), [true; 6]);
        assert_eq!(left_under(299), [true, false, true, false, true, true]);
        assert_eq!(left_under(1), [true, false, true, false, false, true]);
        assert!(!files[1].parent().unwrap().exists());
    }
}
