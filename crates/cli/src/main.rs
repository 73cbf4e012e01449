//! The `stillwatch` command.

mod analysis;
mod archive;
mod canvas;
mod colour;
mod console;
mod demo;
mod detect;
mod detections;
mod eval;
mod evidence;
mod ffmpeg;
mod fingerprint;
mod index;
mod input;
mod interrupt;
mod mot;
mod output;
mod pictures;
mod record;
mod report;
mod search;
mod settings;
mod setup;
mod signal;
mod span;
mod state;
mod summarize;
mod text;
mod video;

use clap::Parser;
use std::process::ExitCode;

/// Foreground masks and abandoned objects from a fixed camera's video
#[derive(Parser)]
#[command(name = "stillwatch", version)]
enum Command {
    /// Find a bag that is left in a generated scene, and write an animation of it
    Demo(demo::Args),
    /// Find the foreground and events in a video
    Detect(Box<detect::Args>),
    /// Write a page in which zones, lines and ignored areas are drawn on the camera's picture
    Setup(setup::Args),
    /// Index recordings on all cores, for searches and summaries
    Index(Box<index::Args>),
    /// For a cluster: read one line of `index --plan`, and write its result to standard output
    IndexStretch,
    /// Find when something moved, came, went or crossed a line in a place, from indexes
    Search(Box<search::Args>),
    /// Shorten hours of video to minutes, and report the events in it
    Summarize(Box<summarize::Args>),
    /// Score masks, events or tracks against the truth
    Eval(eval::Args),
    /// Print every setting with its meaning and value, as a config file
    Settings(settings::Args),
    /// List the presets, and the settings in which they differ
    Presets,
}

fn run(command: Command) -> anyhow::Result<()> {
    interrupt::catch()?;
    match command {
        Command::Demo(args) => demo::run(&args),
        Command::Detect(args) => detect::run(&args),
        Command::Setup(args) => setup::run(&args),
        Command::Index(args) => index::run(&args),
        Command::IndexStretch => index::run_stretch(),
        Command::Search(args) => search::run(&args),
        Command::Summarize(args) => summarize::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Settings(args) => settings::print(&args),
        Command::Presets => settings::print_presets(),
    }
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) if interrupt::requested() => interrupt::EXIT_STATUS.into(),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
