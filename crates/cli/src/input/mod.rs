//! Video from files, folders and streams, decoded on a thread of its own.

mod address;
mod clock;
mod deep;
mod images;
mod live;
mod piped;
mod rate;
mod showinfo;
mod stdin;
mod tiff;
mod y4m;

pub use deep::Levels;
pub use images::{frames_place, is_image, list_images, natural_key, read_image};
pub use live::{Options as LiveOptions, Outage};

use crate::ffmpeg::{self, Process};
use crate::interrupt;
use crate::video::{Appearance, Rate, VideoFrame};
use address::Address;
use anyhow::{Context, Result, anyhow, bail, ensure};
use clock::Clock;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{fs, thread};
use stillwatch::Layout;

/// Frames in flight between the two threads: one at each end, and slack for slow key frames.
const BUFFERS: usize = 4;
/// How soon a stalled stream notices Ctrl-C.
const POLL: Duration = Duration::from_millis(100);

/// What a source says about itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub rate: Option<Rate>,
    pub duration: Option<Duration>,
    pub frames: Option<u64>,
    pub levels: Levels,
}

/// The outcome of asking for the next frame.
pub enum Decoded {
    /// The buffer holds a frame, with this timestamp in microseconds if it has one.
    Frame(Option<i64>),
    /// A frame is lost, for this reason, but more may follow.
    Unreadable(String),
    /// A live stream has stopped, but may come back.
    Lost(Outage),
    End,
    /// The source ended in the middle of a frame, for this reason.
    CutShort(String),
}

/// One kind of source.
pub trait Decoder: Send + 'static {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded>;

    /// Asked after the first frame.
    fn header(&self) -> Header;
}

/// Where frames get their times from.
#[derive(Clone, Copy, Debug)]
pub enum Timing {
    /// From the source, or from this rate if it states none.
    Own(Rate),
    /// From this rate, whatever the source says.
    Fixed(Rate),
}

impl Timing {
    /// The nominal rate of a source with this header.
    fn rate(self, header: Header) -> Rate {
        match self {
            Self::Own(fallback) => header.rate.unwrap_or(fallback),
            Self::Fixed(rate) => rate,
        }
    }
}

impl Default for Timing {
    fn default() -> Self {
        Self::Own(Rate::DEFAULT)
    }
}

/// What is known of a video once its first frame has come.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    /// That of the first frame. Later ones may differ.
    pub layout: Layout,
    /// The nominal rate. Timestamps may depart from it.
    pub rate: Rate,
    pub duration: Option<Duration>,
    pub appearance: Appearance,
    /// How its samples of more than 8 bits became levels.
    pub levels: Levels,
    /// That of the first frame, in microseconds.
    pub first_timestamp: Option<i64>,
}

enum Message {
    Opened(Stream),
    Frame(VideoFrame),
    Lost(Outage),
    End(Result<Option<String>>),
}

/// An open video with at least one frame.
pub struct Input {
    name: String,
    stream: Stream,
    messages: Receiver<Message>,
    spare: Sender<VideoFrame>,
    current: VideoFrame,
    process: Option<Process>,
    /// With the name of its camera.
    network: Option<(live::Handle, Option<String>)>,
    delay: Duration,
    has_ended: bool,
    damage: Option<String>,
}

impl Input {
    /// Opens a Y4M file, an image or a folder of them; or through ffmpeg any other file, a URL, or
    /// `-` for standard input.
    pub fn open(path: &Path, timing: Timing) -> Result<Self> {
        Self::open_with(path, timing, LiveOptions::ONE_CONNECTION)
    }

    /// The same, with a choice of what happens when a live stream is lost.
    pub fn open_with(path: &Path, timing: Timing, options: LiveOptions) -> Result<Self> {
        let name = match path.to_string_lossy().as_ref() {
            "-" => "standard input".to_owned(),
            name => ffmpeg::without_passwords(name),
        };
        if let Some(address) = Address::of(path).with_context(|| format!("cannot read {name}"))? {
            let stem =
                path.file_stem().filter(|_| path.exists()).map(|it| it.display().to_string());
            let camera = stem.or(address.host().map(String::from));
            let (decoder, handle) = live::Live::new(address, timing, options);
            // It gives each frame a time, with a fixed rate too.
            let input = Self::start(name, Box::new(decoder), None, Timing::default())?;
            return Ok(Self { network: Some((handle, camera)), ..input });
        }
        let source = open_source(path).with_context(|| format!("cannot read {name}"))?;
        Self::start(name, source.0, source.1, timing)
    }

    /// Opens a file that ffmpeg can seek in, from about `time` after its start.
    pub fn open_at(path: &Path, timing: Timing, time: Duration) -> Result<Self> {
        let (decoder, process) = piped::open(piped::Source::FileFrom(path, time))?;
        Self::start(path.display().to_string(), Box::new(decoder), Some(process), timing)
    }

    /// Takes frames from any decoder.
    pub fn from_decoder(name: &str, decoder: impl Decoder) -> Result<Self> {
        Self::start(name.to_owned(), Box::new(decoder), None, Timing::default())
    }

    fn start(
        name: String,
        mut decoder: Box<dyn Decoder>,
        process: Option<Process>,
        timing: Timing,
    ) -> Result<Self> {
        let ((sender, messages), (spare, buffers)) = (mpsc::channel(), mpsc::channel());
        (1..BUFFERS).try_for_each(|_| spare.send(VideoFrame::default()))?;
        // The thread is never joined, since it may be stuck in a read when we are asked to stop.
        thread::spawn(move || {
            let ending = decode_all(&mut *decoder, timing, &buffers, &sender);
            sender.send(Message::End(ending))
        });
        let stream = describe(&VideoFrame::default(), Header::default(), timing);
        let current = VideoFrame::default();
        let mut input = Self {
            name,
            stream,
            messages,
            spare,
            current,
            process,
            network: None,
            delay: Duration::ZERO,
            has_ended: false,
            damage: None,
        };
        match input.receive()? {
            Some(Message::Opened(stream)) => input.stream = stream,
            _ if interrupt::requested() => bail!("stopped before {} gave a frame", input.name),
            _ => {
                let cause = input.damage.map(|cause| format!(": {cause}")).unwrap_or_default();
                bail!("{} has no frames{cause}", input.name)
            }
        }
        Ok(input)
    }

    /// The source as messages name it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A name for the camera, if it is a live one.
    pub fn camera(&self) -> Option<&str> {
        self.network.as_ref().filter(|(handle, _)| handle.is_live())?.1.as_deref()
    }

    pub fn stream(&self) -> Stream {
        self.stream
    }

    /// Makes its times start at `time`, as those of a recording that follows another.
    pub fn start_at(&mut self, time: Duration) {
        self.delay = time;
        self.stream.duration = self.stream.duration.map(|it| it.saturating_add(time));
    }

    /// The next frame, or `None` at the end or after Ctrl-C.
    pub fn next(&mut self) -> Result<Option<&VideoFrame>> {
        self.next_or(|_| Ok(()))
    }

    /// The same, telling `on_outage` at once when a live stream stops on the way.
    pub fn next_or(
        &mut self,
        mut on_outage: impl FnMut(Outage) -> Result<()>,
    ) -> Result<Option<&VideoFrame>> {
        let mut frame = loop {
            match self.receive()? {
                Some(Message::Frame(frame)) => break frame,
                Some(Message::Lost(outage)) => on_outage(outage)?,
                _ => return Ok(None),
            }
        };
        frame.time = frame.time.saturating_add(self.delay);
        // A decoder that has reached the end takes no more buffers.
        let _ = self.spare.send(std::mem::replace(&mut self.current, frame));
        Ok(Some(&self.current))
    }

    /// Puts the next frame in `frame` without a copy, and returns whether there was one.
    pub fn swap_next(&mut self, frame: &mut VideoFrame) -> Result<bool> {
        let has_come = self.next()?.is_some();
        Ok(has_come.then(|| std::mem::swap(frame, &mut self.current)).is_some())
    }

    /// A warning, once the end is reached, if the source was truncated or partly unreadable.
    pub fn damage(&self) -> Option<String> {
        self.damage.as_ref().map(|cause| {
            format!(
                "{} is truncated or damaged, and was read as far as possible: {cause}",
                self.name
            )
        })
    }

    fn receive(&mut self) -> Result<Option<Message>> {
        while !self.has_ended && !interrupt::requested() {
            let ending = match self.messages.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => Err(anyhow!("the decoder crashed")),
                Ok(Message::End(ending)) => ending,
                Ok(message) => return Ok(Some(message)),
            };
            self.has_ended = true;
            let ending = match (ending, self.process.take()) {
                (Ok(cut), Some(mut process)) => process.finish().map(|said| said.or(cut)),
                (ending, _) => ending,
            };
            self.damage = ending.with_context(|| format!("cannot read {}", self.name))?;
        }
        Ok(None)
    }
}

fn open_source(path: &Path) -> Result<(Box<dyn Decoder>, Option<Process>)> {
    let through_ffmpeg = |source| {
        piped::open(source).map(|(decoder, process)| (Box::new(decoder) as _, Some(process)))
    };
    let metadata = match (path.to_str(), fs::metadata(path)) {
        (Some("-"), _) => return stdin::open(),
        (_, metadata) => metadata?,
    };
    ensure!(!metadata.is_file() || metadata.len() > 0, "the file is empty");
    if metadata.is_dir() || is_image(path) && !images::is_animation(path) {
        Ok((Box::new(images::Images::open(path)?), None))
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("y4m")) {
        Ok((Box::new(y4m::Y4m::open(path)?), None))
    } else {
        through_ffmpeg(piped::Source::File(path))
    }
}

/// Fills buffers until the source ends or nobody listens. Returns how it was damaged, if it was.
fn decode_all(
    decoder: &mut dyn Decoder,
    timing: Timing,
    buffers: &Receiver<VideoFrame>,
    messages: &Sender<Message>,
) -> Result<Option<String>> {
    let (mut clock, mut first_loss, mut losses) = (None::<Clock>, None, 0);
    'frames: for mut frame in buffers {
        let timestamp = loop {
            match decoder.decode(&mut frame)? {
                Decoded::Frame(timestamp) => {
                    break timestamp.filter(|_| matches!(timing, Timing::Own(_)));
                }
                Decoded::Lost(outage) => messages.send(Message::Lost(outage))?,
                Decoded::End => break 'frames,
                Decoded::CutShort(cause) => return Ok(Some(cause)),
                Decoded::Unreadable(cause) => {
                    (first_loss, losses) = (first_loss.or(Some(cause)), losses + 1);
                    // Later frames keep their times.
                    clock.as_mut().map(|clock| clock.tick(None));
                }
            }
        };
        let clock = match &mut clock {
            Some(clock) => clock,
            None => {
                let stream = describe(&frame, decoder.header(), timing);
                messages.send(Message::Opened(Stream { first_timestamp: timestamp, ..stream }))?;
                clock.insert(Clock::new(stream.rate))
            }
        };
        frame.time = clock.tick(timestamp);
        messages.send(Message::Frame(frame))?;
    }
    Ok(first_loss
        .map(|cause| if losses > 1 { format!("{cause} (and {} more)", losses - 1) } else { cause }))
}

fn describe(first: &VideoFrame, header: Header, timing: Timing) -> Stream {
    let (rate, duration) =
        (timing.rate(header), header.duration.filter(|_| matches!(timing, Timing::Own(_))));
    let duration = header.frames.map(|frames| rate.time_of(frames)).or(duration);
    Stream {
        layout: first.layout(),
        rate,
        duration,
        appearance: first.appearance,
        levels: header.levels,
        first_timestamp: None,
    }
}
