//! Several recordings, read as one video.

use super::Recording;
use super::times::Timeline;
use crate::input::{Decoded, Decoder, Header, Input, Stream, Timing};
use crate::video::VideoFrame;
use crate::{console, ffmpeg, interrupt};
use anyhow::Result;
use jiff::Timestamp;
use std::time::Duration;

/// A place in a list of recordings.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Position {
    pub recording: usize,
    /// From that recording's start.
    pub time: Duration,
}

/// The time from the start of `recordings` to their end, if they state their lengths.
pub fn length(recordings: &[Recording]) -> Option<Duration> {
    let mut timeline = Timeline::default();
    for recording in recordings {
        let start = timeline.begin(recording.start.map(|it| it.utc));
        timeline.pass(start, recording.duration);
    }
    Some(timeline.begin(None)).filter(|length| !length.is_zero())
}

pub struct Chain {
    recordings: Vec<Recording>,
    timing: Timing,
    /// This is in the first of `recordings`, and so gives their numbers. Earlier frames are passed over.
    from: Position,
    /// The recording that is being read or is next, and its start on the timeline.
    number: usize,
    input: Option<(Input, Duration)>,
    timeline: Timeline,
    /// The last recording that has given a frame.
    begun: Option<usize>,
    /// An error in the archive's only recording ends the run. One among several is passed over.
    is_alone: bool,
}

impl Chain {
    pub fn new(recordings: Vec<Recording>, timing: Timing, from: Position, is_alone: bool) -> Self {
        let (input, timeline, begun) = Default::default();
        Self { recordings, timing, from, number: from.recording, input, timeline, begun, is_alone }
    }

    /// Adds those of `recordings` that it lacks. The first of them has the number `first`.
    pub fn extend(&mut self, first: usize, recordings: &[Recording]) {
        let end = self.from.recording + self.recordings.len();
        self.recordings.extend_from_slice(&recordings[end - first..]);
    }

    /// That of the recording that is being read.
    pub fn stream(&self) -> Option<Stream> {
        self.input.as_ref().map(|(input, _)| input.stream())
    }

    /// Puts the next frame in `frame` and returns its place, unless there are no more. Its time has
    /// the gaps between recordings in it, and the first from each recording names that.
    pub fn next(&mut self, frame: &mut VideoFrame) -> Result<Option<Position>> {
        while let Some(recording) = self.recordings.get(self.number - self.from.recording) {
            let (input, start) = match &mut self.input {
                _ if interrupt::requested() => break,
                Some(open) => open,
                None => {
                    let is_first = self.number == self.from.recording;
                    let from = if is_first { self.from.time } else { Duration::ZERO };
                    let input = match recording.open(self.timing, from) {
                        Err(_) if interrupt::requested() => break,
                        input => input?,
                    };
                    self.input
                        .insert((input, self.timeline.begin(recording.start.map(|it| it.utc))))
                }
            };
            let damage = match input.swap_next(frame) {
                Ok(true) => {
                    let position = Position { recording: self.number, time: frame.time };
                    frame.time += *start;
                    self.timeline.pass(frame.time, input.stream().rate.interval());
                    if position < self.from {
                        continue;
                    }
                    let is_first = self.begun.replace(self.number) != Some(self.number);
                    frame.recording = is_first.then(|| recording.source().into());
                    let since_1970 = recording.start.map(|start| start.utc + position.time);
                    frame.utc =
                        since_1970.and_then(|it| Timestamp::UNIX_EPOCH.checked_add(it).ok());
                    return Ok(Some(position));
                }
                Ok(false) => input.damage(),
                Err(error) if self.is_alone || error.is::<ffmpeg::Killed>() => {
                    return Err(error);
                }
                Err(error) => Some(format!("{error:#}; passing over the rest of it")),
            };
            damage.inspect(|damage| console::note(format!("warning: {damage}")));
            (self.input, self.number) = (None, self.number + 1);
        }
        Ok(None)
    }
}

impl Decoder for Chain {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        let found = self.next(frame)?;
        Ok(found.map_or(Decoded::End, |_| Decoded::Frame(frame.time.as_micros().try_into().ok())))
    }

    fn header(&self) -> Header {
        let (stream, duration) = (self.stream(), length(&self.recordings));
        let levels = stream.map(|stream| stream.levels).unwrap_or_default();
        Header { rate: stream.map(|stream| stream.rate), duration, levels, ..Header::default() }
    }
}
