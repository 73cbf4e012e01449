//! `stillwatch index`: the index of an archive, for searches and summaries.

use crate::archive::{self, Archive, Stretch};
use crate::output::Destination;
use crate::{console, interrupt};
use anyhow::{Context, Result};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The index. One that is there already is finished, or extended with new recordings
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// For a cluster: a folder with the results of stretches, which are not analysed again
    #[arg(long, value_name = "DIR")]
    parts: Option<PathBuf>,
    /// For a cluster: print the stretches that --parts lacks as JSON Lines, and analyse none
    #[arg(long, requires = "parts")]
    plan: bool,
    #[command(flatten)]
    archive: archive::Args,
}

pub fn run(args: &Args) -> Result<()> {
    let mut config = args.archive.settings.config()?;
    // Nobody knows yet which lines will be asked about.
    config.tracking |= !args.archive.settings.names("tracking");
    let mut archive = Archive::open(&args.archive, &config, Some(&args.out), &[])?;
    let Some(parts) = args.parts.as_deref().filter(|_| args.plan) else {
        if archive.stretches(false)?.is_empty() {
            console::note(format!("{} is up to date", args.out.display()));
        }
        return archive.index(args.parts.as_deref()).map(drop);
    };
    for stretch in archive.stretches(true)?.iter().filter(|it| it.saved_in(parts).is_none()) {
        console::print(
            serde_json::json!({ "part": stretch.file_name(), "stretch": serde_json::to_value(stretch)? }),
        )?;
    }
    Ok(())
}

/// `stillwatch index-stretch`
pub fn run_stretch() -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Line {
        stretch: Stretch,
    }
    let line: Line = serde_json::from_reader(io::stdin().lock())
        .context("standard input is not one line of `stillwatch index --plan`")?;
    let (bytes, destination) = (line.stretch.save()?, Destination::file(Path::new("-"))?);
    if interrupt::requested() {
        return Ok(());
    }
    let mut out = destination.open()?;
    out.write_all(&bytes).and_then(|()| out.flush()).with_context(|| destination.failure())
}
