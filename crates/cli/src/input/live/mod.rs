//! Network sources, which may stall, close, come back, or outrun the analysis.

mod backlog;
mod connection;

use super::address::Address;
use super::{Decoded, Decoder, Header, Timing};
use crate::console;
use crate::ffmpeg::Process;
use crate::video::VideoFrame;
use anyhow::{Result, bail, ensure};
use backlog::Taken;
use connection::{Connection, Facts};
use jiff::Timestamp;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, thread};

const DEFAULT_TIMEOUT: u32 = 30;
/// The wait before the next attempt doubles from the first of these to the second.
const BACK_OFF: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(10)];
/// The least time between two warnings about dropped frames.
const WARNING_PERIOD: Duration = Duration::from_secs(60);

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Live streams")]
#[group(skip)]
pub struct Options {
    /// End with an error when a live stream is lost
    #[arg(long)]
    no_reconnect: bool,
    /// A stream that sends no frame for this long is lost
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT,
          value_parser = clap::value_parser!(u32).range(1..=1800))]
    timeout: u32,
}

impl Options {
    /// For work that needs an end.
    pub const ONE_CONNECTION: Self = Self { no_reconnect: true, timeout: DEFAULT_TIMEOUT };

    /// The wait for a frame. The first takes longer, since ffmpeg studies the stream.
    fn timeout(self, is_first: bool) -> Duration {
        Duration::from_secs(self.timeout.max(if is_first { DEFAULT_TIMEOUT } else { 0 }).into())
    }
}

/// The news that a live stream has stopped.
pub struct Outage {
    /// The time since its last frame.
    pub silence: Duration,
    pub utc: Timestamp,
    pub cause: String,
}

#[derive(Default)]
struct Shared {
    process: Option<Process>,
    dropped: u64,
    is_stopped: bool,
}

/// The main thread's hold on a source. Dropping it stops ffmpeg.
pub struct Handle {
    shared: Arc<Mutex<Shared>>,
    facts: Arc<OnceLock<Facts>>,
}

impl Handle {
    pub fn is_live(&self) -> bool {
        self.facts.get().is_some_and(|facts| facts.is_live)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let stopped = Shared { is_stopped: true, ..Shared::default() };
        let Shared { dropped, .. } = mem::replace(&mut *lock(&self.shared), stopped);
        if dropped > 0 {
            console::note(format!("warning: {dropped} frames were dropped in all"));
        }
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The frames of one connection after another, on one clock.
pub struct Live {
    address: Address,
    timing: Timing,
    options: Options,
    shared: Arc<Mutex<Shared>>,
    facts: Arc<OnceLock<Facts>>,
    connection: Option<Connection>,
    /// The time of this connection's first frame, once that has come.
    offset: Option<Duration>,
    /// The last frame's time, and when it arrived.
    last: Option<(Duration, Instant)>,
    /// Why the stream was lost, until it is back.
    lost: Option<String>,
    back_off: Duration,
    last_warning: Option<Instant>,
}

impl Live {
    pub fn new(address: Address, timing: Timing, options: Options) -> (Self, Handle) {
        let handle = Handle { shared: Arc::default(), facts: Arc::default() };
        let live = Self {
            address,
            timing,
            options,
            shared: handle.shared.clone(),
            facts: handle.facts.clone(),
            connection: None,
            offset: None,
            last: None,
            lost: None,
            back_off: BACK_OFF[0],
            last_warning: None,
        };
        (live, handle)
    }

    fn connect(&mut self) -> Result<Connection> {
        if let Some(cause) = &self.lost {
            ensure!(!self.options.no_reconnect, "the stream was lost: {cause}");
            thread::sleep(self.back_off);
            self.back_off = BACK_OFF[1].min(2 * self.back_off);
        }
        let mut shared = lock(&self.shared);
        ensure!(!shared.is_stopped, "it was stopped");
        // Our own limit comes first. This one ends an ffmpeg that has outlived us.
        let limit = self.options.timeout(true) + Duration::from_secs(1);
        let (connection, process) =
            Connection::open(&self.address, self.timing, limit, &self.facts)?;
        (shared.process, self.offset) = (Some(process), None);
        Ok(connection)
    }

    /// The next frame of this connection, or how that has ended.
    fn read(&mut self, connection: Connection, frame: &mut VideoFrame) -> Result<Decoded> {
        let timeout = self.options.timeout(self.offset.is_none());
        let taken = connection.backlog.take(frame, timeout);
        let Taken::Frame { arrived, dropped } = taken else {
            connection.backlog.close();
            let process = lock(&self.shared).process.take();
            let (Taken::Closed, Some(mut process)) = (taken, process) else {
                bail!("no frame came for {} s", timeout.as_secs());
            };
            let cut = connection.ending()?;
            return Ok(process.finish()?.or(cut).map_or(Decoded::End, Decoded::CutShort));
        };
        self.connection = Some(connection);
        self.count(dropped);
        // A stream that closes at once each time is no reason to hurry.
        if frame.time >= BACK_OFF[1].min(self.back_off) {
            self.back_off = BACK_OFF[0];
        }
        let outage = |(time, earlier): (Duration, Instant)| time + arrived.duration_since(earlier);
        let time =
            frame.time + *self.offset.get_or_insert(self.last.map(outage).unwrap_or_default());
        (self.last, self.lost) = (Some((time, arrived)), None);
        Ok(Decoded::Frame(time.as_micros().try_into().ok()))
    }

    fn count(&mut self, dropped: u64) {
        let mut shared = lock(&self.shared);
        shared.dropped += dropped;
        if dropped > 0 && self.last_warning.is_none_or(|it| it.elapsed() >= WARNING_PERIOD) {
            console::note(format!(
                "warning: the analysis cannot keep up with the stream; {} frames were dropped so far",
                shared.dropped
            ));
            self.last_warning = Some(Instant::now());
        }
    }
}

impl Decoder for Live {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        loop {
            let connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
            let outcome = self.read(connection, frame);
            // A source that never gave a frame is more likely mistyped than down.
            let facts = self.facts.get().filter(|facts| facts.is_live);
            let Some((facts, (_, arrived))) = facts.zip(self.last) else { return outcome };
            let cause = match outcome {
                Ok(Decoded::Frame(_)) => return outcome,
                // A server that answers one request at a time could not say earlier that it has a file.
                Ok(_) if facts.is_guess && self.address.has_length() == Some(true) => {
                    return outcome;
                }
                Ok(Decoded::End) if self.address.is_playlist() => return outcome,
                Ok(Decoded::CutShort(cause)) => cause,
                Ok(_) => "it has closed".into(),
                Err(error) => format!("{error:#}"),
            };
            match self.lost.replace(cause.clone()) {
                None => {
                    let (silence, utc) = (arrived.elapsed(), Timestamp::now());
                    return Ok(Decoded::Lost(Outage { silence, utc, cause }));
                }
                Some(earlier) if earlier != cause => console::note(format!("still lost: {cause}")),
                Some(_) => {}
            }
        }
    }

    fn header(&self) -> Header {
        self.facts.get().map(|facts| facts.header).unwrap_or_default()
    }
}
