//! The second pass: the recordings are read again, for the frames that a schedule or a report needs.

use super::video::SummaryVideo;
use crate::console::{self, Progress};
use crate::input::Input;
use crate::output::{Destination, VideoWriter};
use crate::report::Report;
use crate::video::{Rate, VideoFrame};
use crate::{analysis, interrupt};
use anyhow::{Result, ensure};
use std::{ops::Range, path::Path, time::Duration};
use stillwatch::Size;
use stillwatch::summarize::{Index, Pace, Schedule};

/// The rate for a summary of a video with `source` frames a second: a whole multiple or part of it,
/// so that normal speed looks even, and high enough to show a slow camera's frames at speed.
pub fn summary_rate(source: f64) -> Rate {
    let source = if source > 0.0 { source.clamp(0.001, 1000.0) } else { 25.0 };
    Rate::from_per_second(source * (23.9 / source).ceil() / (source / 60.1).ceil())
}

/// Starting a decoder anew is quicker than decoding this much that is not needed.
const WORTH_A_SEEK: Duration = Duration::from_secs(60);
/// A seek aims this much early, since a file's own clock may start before its first frame.
const SEEK_MARGIN: Duration = Duration::from_secs(2);

/// The recordings of an index, by their numbers.
pub trait Footage {
    /// Opens one at about `from`, or at its start. Its frames' times count from its start.
    fn open(&self, recording: usize, from: Duration) -> Result<Input>;

    fn can_seek(&self, recording: usize) -> bool;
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

    /// The last frame at or before `time`, or else the first.
    pub fn frame_by(&self, time: Duration) -> u64 {
        let next = self.frame_at(time);
        next.saturating_sub((self.time_of(next) > time).into())
    }

    /// The number of the recording that holds `frame`.
    pub fn recording_of(&self, frame: u64) -> usize {
        self.index.sources().partition_point(|source| source.first_frame <= frame) - 1
    }

    pub fn size_at(&self, frame: u64) -> Size {
        self.index.size_at(frame).unwrap_or(self.index.sources()[self.recording_of(frame)].size)
    }

    /// From the first frame of each recording to its last.
    pub fn spans(&self) -> impl Iterator<Item = Range<Duration>> {
        let starts = self.index.sources().iter().map(|source| source.first_frame);
        let ends = starts.clone().skip(1).chain([self.index.frames()]);
        starts
            .zip(ends)
            .map(|(start, end)| self.time_of(start)..self.time_of(end.saturating_sub(1)))
    }

    /// The time that the summary covers, less the gaps between recordings.
    pub fn recorded(&self) -> Duration {
        let covered = |it: Range<Duration>| {
            it.end.min(self.pace.to).saturating_sub(it.start.max(self.pace.from))
        };
        self.spans().map(covered).sum()
    }

    /// Writes the video, which will have the given name, and the report. After Ctrl-C or an error,
    /// earlier files stay as they were.
    pub fn write(
        self,
        footage: &impl Footage,
        video: Option<(VideoWriter, &Path)>,
        report: Option<Destination>,
    ) -> Result<()> {
        let (writer, video_name) = video.unzip();
        let mut video = writer.map(|writer| SummaryVideo::new(self, writer));
        let mut report = report.map(|destination| Report::create(self, destination)).transpose()?;
        let shots = video.iter().flat_map(|_| self.schedule.shots()).map(|shot| shot.frame);
        let mut needed = Vec::from_iter(shots.chain(report.iter().flat_map(Report::frames_needed)));
        needed.sort_unstable();
        needed.dedup();
        self.read(&needed, footage, |number, frame| {
            video.iter_mut().try_for_each(|video| video.show(number, frame))?;
            report.iter_mut().try_for_each(|report| report.show(number, frame))
        })?;
        if interrupt::requested() {
            console::note("stopped as asked, with no summary written");
            return Ok(());
        }
        let video = video.map(SummaryVideo::finish).transpose()?;
        let files = video.as_ref().map(Destination::working_path).zip(video_name);
        let report = report.map(|report| report.finish(files)).transpose()?;
        video.into_iter().chain(report).try_for_each(analysis::commit)
    }

    /// Hands each of the `needed` frames, which are in order, to `show` with its number.
    fn read(
        &self,
        needed: &[u64],
        footage: &impl Footage,
        mut show: impl FnMut(u64, &VideoFrame) -> Result<()>,
    ) -> Result<()> {
        let progress = Progress::new(needed.last().map(|&last| self.time_of(last)));
        let is_one_read = |&a: &u64, &b: &u64| {
            let is_far = self.time_of(b) - self.time_of(a) > WORTH_A_SEEK;
            let recording = self.recording_of(a);
            recording == self.recording_of(b) && !(is_far && footage.can_seek(recording))
        };
        for mut run in needed.chunk_by(is_one_read) {
            let recording = self.recording_of(run[0]);
            let first_frame = self.index.sources()[recording].first_frame;
            let start = self.time_of(first_frame);
            let from = (self.time_of(run[0]) - start).saturating_sub(SEEK_MARGIN);
            let (mut input, mut next) = (footage.open(recording, from)?, None);
            while let [wanted, rest @ ..] = run {
                let Some(frame) = input.next()? else {
                    ensure!(interrupt::requested(), "{} ends before its index does", input.name());
                    return Ok(());
                };
                // After a seek, the first frame is known by its time, and the others by counting.
                let found = || self.frame_by(start + frame.time + Duration::from_millis(1));
                let number = next
                    .unwrap_or_else(|| if frame.time.is_zero() { first_frame } else { found() });
                next = Some(number + 1);
                if number >= *wanted {
                    show(*wanted, frame)?;
                    run = rest;
                }
                progress.advance_to(self.time_of(number));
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
