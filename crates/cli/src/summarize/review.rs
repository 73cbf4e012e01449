//! The second pass: the recordings are read again, for the frames that a schedule or a report needs.

use super::video::SummaryVideo;
use crate::console::{self, Progress};
use crate::input::Input;
use crate::output::{Destination, VideoWriter};
use crate::report::Report;
use crate::video::{Rate, VideoFrame};
use crate::{analysis, interrupt};
use anyhow::{Result, ensure};
use std::{path::Path, time::Duration};
use stillwatch::summarize::{Index, Pace, Schedule};

/// The rate for a summary of a video with `source` frames a second: a whole multiple or part of it,
/// so that normal speed looks even, and high enough to show a slow camera's frames at speed.
pub fn summary_rate(source: f64) -> Rate {
    let source = if source > 0.0 { source.clamp(0.001, 1000.0) } else { 25.0 };
    Rate::from_per_second(source * (23.9 / source).ceil() / (source / 60.1).ceil())
}

/// Where a frame of the index is in the recordings.
pub struct Place {
    /// Which recording, from 0.
    pub recording: usize,
    /// The time from that recording's start.
    pub time: Duration,
}

/// A summary that has been planned.
#[derive(Clone, Copy)]
pub struct Review<'a> {
    /// It has a frame, and a source for each.
    pub index: &'a Index,
    pub pace: &'a Pace,
    pub schedule: &'a Schedule,
}

impl Review<'_> {
    /// The first frame at or after `time`, or else the last.
    pub fn frame_at(&self, time: Duration) -> u64 {
        self.index.frame_at(time).min(self.index.frames() - 1)
    }

    pub fn time_of(&self, frame: u64) -> Duration {
        self.index.time(frame).unwrap_or(self.index.duration())
    }

    pub fn place_of(&self, frame: u64) -> Place {
        let sources = self.index.sources();
        let recording = sources.partition_point(|source| source.first_frame <= frame) - 1;
        Place {
            recording,
            time: self.time_of(frame) - self.time_of(sources[recording].first_frame),
        }
    }

    /// Writes the video, which will have the given name, and the report. `open` opens a recording
    /// by its number. After Ctrl-C or an error, earlier files stay as they were.
    pub fn write(
        self,
        open: impl Fn(usize) -> Result<Input>,
        video: Option<(VideoWriter, &Path)>,
        report: Option<Destination>,
    ) -> Result<()> {
        let (writer, video_name) = video.unzip();
        let mut video = writer.map(|writer| SummaryVideo::new(self, writer));
        let mut report = report.map(|destination| Report::create(self, destination)).transpose()?;
        let last_shot = video.as_ref().and(self.schedule.shots().last()).map(|shot| shot.frame);
        if let Some(last) = last_shot.max(report.as_ref().and_then(Report::last_frame_needed)) {
            self.read_through(last, open, |number, frame| {
                video.iter_mut().try_for_each(|video| video.show(number, frame))?;
                report.iter_mut().try_for_each(|report| report.show(number, frame))
            })?;
        }
        if interrupt::requested() {
            console::note("stopped as asked, with no summary written");
            return Ok(());
        }
        let video = video.map(SummaryVideo::finish).transpose()?;
        let files = video.as_ref().map(Destination::working_path).zip(video_name);
        let report = report.map(|report| report.finish(files)).transpose()?;
        video.into_iter().chain(report).try_for_each(analysis::commit)
    }

    /// Hands each frame up to `last` to `show`, with its number in the index.
    fn read_through(
        &self,
        last: u64,
        open: impl Fn(usize) -> Result<Input>,
        mut show: impl FnMut(u64, &VideoFrame) -> Result<()>,
    ) -> Result<()> {
        let starts = self.index.sources().iter().map(|source| source.first_frame.min(last + 1));
        let ends = starts.clone().skip(1).chain([last + 1]);
        for (recording, (start, end)) in starts.zip(ends).enumerate().filter(|(_, it)| it.0 < it.1)
        {
            let mut input = open(recording)?;
            let progress = Progress::new(input.stream().duration);
            for number in start..end {
                let Some(frame) = input.next()? else {
                    let (name, found) = (input.name(), number - start);
                    ensure!(
                        interrupt::requested(),
                        "{name} ends after {found} frames, before its index"
                    );
                    return Ok(());
                };
                show(number, frame)?;
                progress.advance_to(frame.time);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_have_an_ordinary_rate_that_fits_the_source_s() {
        let rates = [1.0, 10.0, 12.5, 23.976, 29.97, 60.0, 100.0, f64::NAN];
        let expected = [24.0, 30.0, 25.0, 23.976, 29.97, 60.0, 50.0, 25.0];
        assert_eq!(rates.map(|rate| summary_rate(rate).per_second()), expected);
    }
}
