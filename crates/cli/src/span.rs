//! `--from` and `--to`: analysing a part of a video.

use anyhow::{Context, Result, ensure};
use std::ops::Range;
use std::time::Duration;
use stillwatch::summarize::parse_time;

/// Times from the input's first frame.
pub type Span = Range<Duration>;

pub const WHOLE: Span = Duration::ZERO..Duration::MAX;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Start the analysis at this time, such as 90, 1:30 or 5m. Times and frame numbers still count
    /// from the video's start
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "index")]
    from: Option<Duration>,
    /// Stop at this time
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "index")]
    to: Option<Duration>,
}

impl Args {
    pub fn span(&self) -> Result<Span> {
        let span = self.from.unwrap_or(WHOLE.start)..self.to.unwrap_or(WHOLE.end);
        ensure!(!span.is_empty(), "--to must be later than --from, or than the start");
        Ok(span)
    }
}

pub fn time(text: &str) -> Result<Duration> {
    parse_time(text).context("a time is written like 90, 1:30 or 5m")
}
