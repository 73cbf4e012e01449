//! Where output goes, such that a failed run damages no earlier file.

use super::Lock;
use super::images::is_frame_name;
use crate::input::is_image;
use anyhow::{Context, Result, bail, ensure};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use tempfile::{Builder, TempDir, TempPath};

/// Whether `path` is standard output, a pipe or a device, which can only be written in place.
pub fn is_stream(path: &Path) -> bool {
    path == "-"
        || path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The absolute path without links, as far as it exists.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    match (fs::canonicalize(&path), path.parent(), path.file_name()) {
        // A link to a file that is yet to be written. A loop of links gives another error.
        (Err(error), Some(parent), _)
            if error.kind() == io::ErrorKind::NotFound && path.is_symlink() =>
        {
            resolved(&parent.join(path.read_link()?))
        }
        (Err(_), Some(parent), Some(name)) => Ok(resolved(parent)?.join(name)),
        (canonical, ..) => canonical,
    }
}

/// Refuses outputs that are an input or each other, under any name.
pub fn refuse_clashes(inputs: &[&Path], outputs: &[&Path]) -> Result<()> {
    let is_same = |a: &Path, b: &Path| match (is_stream(a), is_stream(b)) {
        (false, false) => same_file::is_same_file(a, b)
            .unwrap_or_else(|_| resolved(a).is_ok_and(|a| resolved(b).is_ok_and(|b| a == b))),
        _ => a == b && a != "/dev/null",
    };
    let is_frame_of = |file: &Path, folder: &Path| {
        let parent = || Some(fs::canonicalize(file).ok()?.parent()?.to_owned());
        let is_frame = file.file_name().is_some_and(|name| {
            if inputs.contains(&folder) { is_image(file) } else { is_frame_name(name) }
        });
        is_frame && parent().is_some_and(|parent| is_same(&parent, folder))
    };
    let is_input = |output: &Path, input: &Path| match input.to_str() {
        Some("-") => {
            let handles = || {
                Ok::<_, io::Error>((
                    same_file::Handle::stdin()?,
                    same_file::Handle::from_path(output)?,
                ))
            };
            output.is_file() && handles().is_ok_and(|(input, output)| input == output)
        }
        _ => is_same(output, input) || is_frame_of(output, input) || is_frame_of(input, output),
    };
    for (index, output) in outputs.iter().enumerate() {
        if let Some(input) = inputs.iter().find(|input| is_input(output, input)) {
            bail!("the output {} would overwrite the input {}", output.display(), input.display());
        }
        let is_repeated = outputs[..index].iter().any(|earlier| is_same(earlier, output));
        ensure!(!is_repeated, "{} is named for two outputs", output.display());
    }
    Ok(())
}

enum Work {
    InPlace,
    /// Written beside the target.
    File(TempPath),
    /// Written inside the target, whose files that pass the test are an earlier run's.
    Folder(TempDir, fn(&OsStr) -> bool),
    /// Written in place, with the earlier file moved aside.
    Live(Earlier),
}

/// A file that was moved aside. Dropping it moves it back.
struct Earlier {
    aside: PathBuf,
    home: PathBuf,
}

impl Drop for Earlier {
    fn drop(&mut self) {
        // After a commit there is nothing to move. After another failure it is safe where it lies.
        let _ = fs::rename(&self.aside, &self.home);
    }
}

/// An output in the making. It takes the place of an earlier one when it is committed, and is
/// discarded when it is dropped.
pub struct Destination {
    name: PathBuf,
    target: PathBuf,
    work: Work,
    lock: Option<Arc<Lock>>,
}

impl Destination {
    /// A file that appears once it is whole.
    pub fn file(path: &Path) -> Result<Self> {
        Self::new(path, lock_file, |target| Ok(Work::File(sibling(target, "partial")?)))
    }

    /// A maker of one version after another of a file, which stays claimed between them.
    pub fn versions(path: &Path) -> Result<impl Fn() -> Result<Self> + use<'_>> {
        let lock = Self::file(path)?.lock.context("it is not a file")?;
        Ok(move || {
            Self::new(path, |_| Ok(lock.clone()), |it| Ok(Work::File(sibling(it, "partial")?)))
        })
    }

    /// A file of lines that goes on from an earlier run's, if there is one.
    pub fn appended(path: &Path) -> Result<Self> {
        Self::new(path, lock_file, |target| {
            let mut file = File::options().create(true).read(true).append(true).open(target)?;
            let mut last = *b"\n";
            if file.metadata()?.len() > 0 {
                file.seek(SeekFrom::End(-1))?;
                file.read_exact(&mut last)?;
            }
            // A power cut can leave part of a line, which must not spoil the next one.
            if last != *b"\n" {
                writeln!(file)?;
            }
            Ok(Work::InPlace)
        })
    }

    /// A file that others can follow as it grows.
    pub fn live(path: &Path) -> Result<Self> {
        Self::new(path, lock_file, |target| {
            if !target.exists() {
                return Ok(Work::InPlace);
            }
            let aside = sibling(target, "earlier")?;
            fs::rename(target, &aside)?;
            Ok(Work::Live(Earlier { aside: aside.keep()?, home: target.to_owned() }))
        })
    }

    /// A folder in which the files whose names pass `is_ours` are replaced, and others are kept.
    pub fn folder(path: &Path, is_ours: fn(&OsStr) -> bool) -> Result<Self> {
        let lock = |target: &Path| Ok(Lock::of_folder(target)?.into());
        Self::new(path, lock, |target| {
            Ok(Work::Folder(Builder::new().prefix("partial-").tempdir_in(target)?, is_ours))
        })
    }

    fn new(
        path: &Path,
        lock: impl FnOnce(&Path) -> Result<Arc<Lock>>,
        prepare: impl FnOnce(&Path) -> Result<Work>,
    ) -> Result<Self> {
        let mut destination =
            Self { name: path.into(), target: path.into(), work: Work::InPlace, lock: None };
        if !is_stream(path) {
            destination.target = resolved(path).with_context(|| destination.failure())?;
            destination.lock =
                Some(lock(&destination.target).with_context(|| destination.failure())?);
            destination.work =
                prepare(&destination.target).with_context(|| destination.failure())?;
        }
        Ok(destination)
    }

    /// The start of a message about an error in writing.
    pub fn failure(&self) -> String {
        match self.name.to_str() {
            Some("-") => "cannot write to standard output".into(),
            _ => format!("cannot write {}", self.name.display()),
        }
    }

    /// Where to write now.
    pub fn working_path(&self) -> &Path {
        match &self.work {
            Work::File(path) => path,
            Work::Folder(folder, _) => folder.path(),
            Work::InPlace | Work::Live(_) => &self.target,
        }
    }

    /// Opens the working file.
    pub fn open(&self) -> Result<BufWriter<Box<dyn Write>>> {
        Ok(BufWriter::new(match self.working_path() {
            path if path == "-" => Box::new(io::stdout()),
            path => Box::new(OpenOptions::new().create(true).append(true).open(path)?),
        }))
    }

    /// Puts the output in its place, and returns its name unless it is a stream.
    pub fn commit(self) -> Result<Option<PathBuf>> {
        let failure = self.failure();
        match self.work {
            Work::InPlace => Ok(()),
            Work::File(path) => path.persist(&self.target).map_err(|failed| failed.error),
            Work::Live(earlier) => fs::remove_file(&earlier.aside),
            Work::Folder(folder, is_ours) => replace_files(folder.path(), &self.target, is_ours),
        }
        .context(failure)?;
        Ok(Some(self.name).filter(|name| !is_stream(name)))
    }

    /// Keeps the output of a run that failed, beside an earlier one if there is one. Returns where.
    pub fn salvage(self) -> Result<Option<PathBuf>> {
        match self.work {
            Work::File(path) if self.target.exists() => Ok(Some(path.keep()?)),
            Work::Folder(folder, is_ours) if !names(&self.target, is_ours)?.is_empty() => {
                Ok(Some(folder.keep()))
            }
            Work::Live(_earlier) => {
                let partial = sibling(&self.target, "partial")?;
                fs::rename(&self.target, &partial)?;
                Ok(Some(partial.keep()?))
            }
            _ => self.commit(),
        }
    }
}

fn lock_file(target: &Path) -> Result<Arc<Lock>> {
    folder_of(target)?;
    Ok(Lock::of_file(target)?.into())
}

fn folder_of(target: &Path) -> Result<&Path> {
    target.parent().filter(|it| it.is_dir()).context("its folder does not exist")
}

/// A new, empty file beside `target`, named like `masks.partial-Ab12Cd.mkv`.
fn sibling(target: &Path, role: &str) -> Result<TempPath> {
    let folder = folder_of(target)?;
    let earlier = fs::metadata(target).ok();
    ensure!(earlier.as_ref().is_none_or(|it| it.is_file()), "it is a folder");
    ensure!(earlier.as_ref().is_none_or(|it| !it.permissions().readonly()), "it is read-only");
    let stem: String =
        target.file_stem().unwrap_or_default().to_string_lossy().chars().take(50).collect();
    let extension = target.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    // Unlike a temporary file, an output has the usual permissions, or those of the earlier one.
    let file = Builder::new()
        .prefix(&format!("{stem}.{role}-"))
        .suffix(&extension)
        .make_in(folder, |path| File::create_new(path))?;
    earlier.map(|it| file.as_file().set_permissions(it.permissions())).transpose()?;
    Ok(file.into_temp_path())
}

fn names(folder: &Path, wanted: fn(&OsStr) -> bool) -> io::Result<Vec<OsString>> {
    let names = folder.read_dir()?.map(|entry| Ok(entry?.file_name()));
    names.filter(|name| name.as_deref().map_or(true, wanted)).collect()
}

fn replace_files(from: &Path, to: &Path, is_ours: fn(&OsStr) -> bool) -> io::Result<()> {
    names(to, is_ours)?.iter().try_for_each(|name| fs::remove_file(to.join(name)))?;
    names(from, is_ours)?.iter().try_for_each(|name| fs::rename(from.join(name), to.join(name)))
}
