//! What the user reads: results on standard output, and all else on standard error.

use crate::video::timecode;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

/// Prints a result. Unlike `println!`, it does not panic at a closed pipe.
pub fn print(text: impl Display) -> Result<()> {
    writeln!(io::stdout(), "{text}").context("cannot write to standard output")
}

/// Prints a remark, if anybody is listening.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Rows of cells as aligned columns.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| cell.chars().count())
            .max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// How far through a video the work is. It shows only on a terminal, and leaves no trace.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(duration: Option<Duration>) -> Self {
        let (bar, template) = match duration {
            Some(duration) => (
                ProgressBar::new(duration.as_millis() as u64),
                "{msg} {wide_bar} {percent}%, {eta} left",
            ),
            None => (ProgressBar::no_length(), "{msg} {spinner}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(bar.with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn advance_to(&self, time: Duration) {
        if time.as_secs() != self.0.position() / 1000 {
            self.0.set_message(timecode(time));
        }
        self.0.set_position(time.as_millis() as u64);
    }

    /// Prints a remark above the bar.
    pub fn note(&self, text: impl Display) {
        self.0.suspend(|| note(text));
    }
}
