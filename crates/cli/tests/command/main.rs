//! The command, run as a user runs it. Tests that need ffmpeg are marked as ignored.

mod archive;
mod detect;
mod eval;
#[cfg(target_os = "linux")]
mod failures;
mod files;
mod formats;
mod inputs;
#[cfg(target_os = "linux")]
mod live;
mod rules;
mod settings;
mod state;
mod summarize;
mod support;
mod tracks;
mod unattended;
mod version_1;
