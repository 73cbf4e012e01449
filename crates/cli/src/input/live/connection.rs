//! One ffmpeg that reads a URL, and the thread that takes its frames as they come.

use super::backlog::Backlog;
use crate::ffmpeg::{Process, level_and_message};
use crate::input::address::Address;
use crate::input::clock::Clock;
use crate::input::piped::{self, Piped};
use crate::input::{Decoded, Decoder, Header, Timing};
use crate::video::VideoFrame;
use anyhow::{Result, anyhow};
use jiff::Timestamp;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// What is known of a source once its first frame has come.
#[derive(Clone, Copy)]
pub struct Facts {
    pub header: Header,
    /// Whether it is a camera and not a recording.
    pub is_live: bool,
    /// Whether that is a guess, because the server was busy.
    pub is_guess: bool,
}

/// What only ffmpeg's log tells.
#[derive(Default)]
struct Hints {
    is_mjpeg: AtomicBool,
    /// Whether an RTSP server describes a recording. Its duration is hidden by a script.
    has_end: AtomicBool,
}

impl Hints {
    fn read(&self, line: &str) {
        let message = level_and_message(line).map_or(line, |(_, message)| message).trim();
        if message.starts_with("Stream #") && message.contains("Video: mjpeg") {
            self.is_mjpeg.store(true, Ordering::Relaxed);
        }
        let end = message.strip_prefix("a=range:").and_then(|range| range.split_once('-'));
        if end.is_some_and(|(_, end)| end.contains(|digit| ('1'..='9').contains(&digit))) {
            self.has_end.store(true, Ordering::Relaxed);
        }
    }
}

pub struct Connection {
    pub backlog: Arc<Backlog>,
    reader: JoinHandle<Result<Option<String>>>,
}

impl Connection {
    /// The first connection that gives a frame sets `facts`. Frames' times start at zero.
    pub fn open(
        address: &Address,
        timing: Timing,
        timeout: Duration,
        facts: &Arc<OnceLock<Facts>>,
    ) -> Result<(Self, Process)> {
        let hints = Arc::new(Hints::default());
        let reader = Reader {
            address: address.clone(),
            timing,
            hints: hints.clone(),
            facts: facts.clone(),
            backlog: Arc::default(),
        };
        let source = piped::Source::Address { address, timeout, knows_rate: facts.get().is_some() };
        let (decoder, process) = piped::open_watched(source, move |line| hints.read(line))?;
        let backlog = reader.backlog.clone();
        Ok((Self { backlog, reader: thread::spawn(move || reader.run(decoder)) }, process))
    }

    /// Why its last frame was cut short, if it was. The backlog must have closed.
    pub fn ending(self) -> Result<Option<String>> {
        self.reader.join().map_err(|_| anyhow!("the decoder crashed"))?
    }
}

struct Reader {
    address: Address,
    timing: Timing,
    hints: Arc<Hints>,
    facts: Arc<OnceLock<Facts>>,
    backlog: Arc<Backlog>,
}

impl Reader {
    fn run(&self, mut decoder: Piped) -> Result<Option<String>> {
        let (mut frame, mut pace) = (VideoFrame::default(), None);
        loop {
            let timestamp = match decoder.decode(&mut frame)? {
                Decoded::Frame(timestamp) => timestamp,
                Decoded::CutShort(cause) => return Ok(Some(cause)),
                _ => return Ok(None),
            };
            let Facts { header, is_live, .. } =
                *self.facts.get_or_init(|| self.judge(decoder.header()));
            let pace = pace.get_or_insert_with(|| Pace::new(Clock::new(self.timing.rate(header))));
            // Motion JPEG over HTTP has no timestamps, and ffmpeg makes some up.
            let is_untimed = is_live
                && self.address.may_be_file()
                && self.hints.is_mjpeg.load(Ordering::Relaxed);
            frame.time = pace.tick(match self.timing {
                Timing::Fixed(_) => None,
                Timing::Own(_) if is_untimed => Some(pace.started.elapsed().as_micros() as i64),
                Timing::Own(_) => timestamp,
            });
            frame.utc = is_live.then(Timestamp::now);
            let patience = if is_live { pace.lead() } else { Duration::MAX };
            let Some(spare) = self.backlog.add(frame, patience) else { return Ok(None) };
            frame = spare;
        }
    }

    fn judge(&self, header: Header) -> Facts {
        let header = Header { rate: Some(self.timing.rate(header)), ..header };
        let is_recording = header.duration.is_some_and(|it| !it.is_zero())
            || self.hints.has_end.load(Ordering::Relaxed);
        let is_recording = if is_recording { Some(true) } else { self.address.has_length() };
        Facts { header, is_live: is_recording != Some(true), is_guess: is_recording.is_none() }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.backlog.close();
    }
}

/// How a stream's time compares with the wall clock. Streams come in bursts, at their start and with
/// each segment of HLS. Frames that are early can wait for the analysis without being late.
struct Pace {
    clock: Clock,
    started: Instant,
    latest: Duration,
    /// Stream time without its jumps.
    played: Duration,
}

impl Pace {
    fn new(clock: Clock) -> Self {
        Self { clock, started: Instant::now(), latest: Duration::ZERO, played: Duration::ZERO }
    }

    fn tick(&mut self, timestamp: Option<i64>) -> Duration {
        let time = self.clock.tick(timestamp);
        self.played += (time - self.latest).min(Duration::from_secs(1));
        self.latest = time;
        time
    }

    /// How early the last frame is. The discount keeps a camera's fast clock from building up a lead.
    fn lead(&self) -> Duration {
        (self.played * 19 / 20).saturating_sub(self.started.elapsed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_range_with_an_end_is_a_recording() {
        let has_end = |line| {
            let hints = Hints::default();
            hints.read(line);
            hints.has_end.into_inner()
        };
        assert!(
            has_end("a=range:npt=0-12.5\r") && has_end("a=range:clock=20260301T1Z-20260301T2Z")
        );
        assert!(
            !["a=range:npt=now-", "a=range:npt=0.000-", "a=range:npt=0-0"].into_iter().any(has_end)
        );
    }
}
