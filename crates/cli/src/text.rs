//! Text files, however an editor saved them.

use anyhow::{Context, Result, ensure};
use std::{fs::File, io::Read, path::Path};

/// The text of a UTF-8 or UTF-16 file of at most `max_megabytes`, with plain line ends and
/// no byte-order mark.
pub fn read(path: &Path, max_megabytes: u64) -> Result<String> {
    let (name, limit, mut bytes) = (path.display(), max_megabytes << 20, Vec::new());
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= limit, "{name} is past the limit of {max_megabytes} MB");
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "{name} is not UTF-8 text; save it as UTF-8");
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads each line of `path` that is not blank, an empty row or a `#` comment with `parse`, and
/// names the line that it refuses.
pub fn parse_lines<T>(path: &Path, mut parse: impl FnMut(&str) -> Result<T>) -> Result<Vec<T>> {
    read(path, 256)?
        .lines()
        .zip(1..)
        .filter(|(line, _)| line.contains(|c: char| !c.is_whitespace() && c != ',' && c != ';'))
        .filter(|(line, _)| !line.starts_with('#'))
        .map(|(line, number)| {
            parse(line.trim()).with_context(|| format!("{}, line {number}", path.display()))
        })
        .collect()
}
