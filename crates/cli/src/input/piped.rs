//! Anything that ffmpeg can decode, as raw frames through a pipe.

use super::address::Address;
use super::showinfo::{FrameInfo, Parser};
use super::{Decoded, Decoder, Header, rate};
use crate::ffmpeg::{self, Process};
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, PipeReader, Read};
use std::path::{self, Path};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use stillwatch::{Layout, MAX_PIXELS, PixelFormat};

/// A frame is logged before it is sent, so only an ffmpeg with another log format takes this long.
const LOG_TIMEOUT: Duration = Duration::from_secs(60);
/// The most bytes of frames that wait while the rate is measured.
const READ_AHEAD: usize = 128 << 20;

pub enum Source<'a> {
    File(&'a Path),
    /// A file, from this time after its start.
    FileFrom(&'a Path, Duration),
    /// It may be silent for `timeout`. With `knows_rate`, the rate is not measured.
    Address {
        address: &'a Address,
        timeout: Duration,
        knows_rate: bool,
    },
    StandardInput,
}

pub struct Piped {
    pixels: BufReader<PipeReader>,
    infos: Receiver<FrameInfo>,
    header: Header,
    /// The first frames, which were read to measure the rate.
    ahead: Option<VecDeque<(Decoded, VideoFrame)>>,
    deep: Vec<u8>,
}

pub fn open(source: Source<'_>) -> Result<(Piped, Process)> {
    open_watched(source, |_| ())
}

/// The same, showing each line of ffmpeg's log to `watch`.
pub fn open_watched(
    source: Source<'_>,
    watch: impl Fn(&str) + Send + 'static,
) -> Result<(Piped, Process)> {
    let mut command = ffmpeg::command("verbose");
    command.args(["-max_error_rate", "1", "-max_pixels", &MAX_PIXELS.to_string()]);
    // Without this, ffmpeg closes the gaps in a transport stream.
    command.arg("-copyts");
    // Cover art is not video.
    command.args(["-discard:v", "all", "-discard:V", "default"]);
    match source {
        // An absolute path is never taken for an option or a protocol.
        Source::File(file) => _ = command.arg("-i").arg(path::absolute(file)?),
        Source::FileFrom(file, time) => {
            command.args(["-ss", &format!("{}us", time.as_micros())]);
            command.arg("-i").arg(path::absolute(file)?);
        }
        Source::Address { address, timeout, knows_rate } => {
            address.add_to(&mut command, timeout, knows_rate)?
        }
        Source::StandardInput => _ = command.args(["-i", "pipe:0"]).stdin(Stdio::piped()),
    }
    // With no `-map`, ffmpeg takes the default video stream, or else the largest.
    let mut parser = Parser::new();
    command.args(["-an", "-sn", "-dn"]).args(parser.options());
    // Left alone, ffmpeg would repeat or drop frames to fit a rate, and scale to the first size.
    command.args(["-fps_mode", "passthrough", "-noautoscale"]);
    // Raw output needs no timestamps, but ffmpeg reports an error for each one that repeats.
    command.args(["-bsf:v", "setts=ts=N", "-f", "rawvideo", "-avioflags", "direct", "pipe:1"]);

    let (sender, infos) = mpsc::channel();
    let (pixels, output) = ffmpeg::frame_channel()?;
    let process = Process::spawn(command.stdout(output), move |line| {
        watch(line);
        // The log is drained to its end even when nobody wants frames any more.
        let _ = parser.line(line).map(|info| sender.send(info).ok());
    })?;
    let (pixels, header) = (BufReader::new(pixels), Header::default());
    let ahead = matches!(source, Source::Address { knows_rate: true, .. }).then(VecDeque::new);
    Ok((Piped { pixels, infos, header, ahead, deep: Vec::new() }, process))
}

impl Piped {
    fn read(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        if self.pixels.fill_buf()?.is_empty() {
            return Ok(Decoded::End);
        }
        let info = self
            .infos
            .recv_timeout(LOG_TIMEOUT)
            .context("ffmpeg's log does not describe a frame")?;
        self.header = Header { levels: self.header.levels, ..info.header };
        (frame.source_changed, frame.appearance) = (info.source_changed, info.appearance);
        let read = if info.layout.format == PixelFormat::Gray16 {
            let out =
                frame.reshape(Layout { format: PixelFormat::Gray8, ..info.layout }, info.range)?;
            self.deep.resize(2 * out.len(), 0);
            let read = self.pixels.read_exact(&mut self.deep);
            read.map(|()| self.header.levels.narrow_bytes(&self.deep, out))
        } else {
            self.pixels.read_exact(frame.reshape(info.layout, info.range)?)
        };
        Ok(match read {
            Ok(()) => Decoded::Frame(info.timestamp),
            Err(error) => Decoded::CutShort(format!("ffmpeg sent part of a frame: {error}")),
        })
    }

    /// Reads frames until their timestamps settle the rate.
    fn read_ahead(&mut self) -> Result<VecDeque<(Decoded, VideoFrame)>> {
        let (mut ahead, mut timestamps, mut bytes) = (VecDeque::new(), Vec::new(), 0);
        while !rate::is_settled(self.header.rate, &timestamps) && bytes < READ_AHEAD {
            let mut frame = VideoFrame::default();
            let decoded = self.read(&mut frame)?;
            timestamps.push(if let Decoded::Frame(timestamp) = decoded { timestamp } else { None });
            bytes += frame.data().len();
            ahead.push_back((decoded, frame));
        }
        self.header.rate = rate::measure(self.header.rate, &timestamps);
        Ok(ahead)
    }
}

impl Decoder for Piped {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        if self.ahead.is_none() {
            self.ahead = Some(self.read_ahead()?);
        }
        let Some((decoded, early)) = self.ahead.as_mut().and_then(VecDeque::pop_front) else {
            return self.read(frame);
        };
        *frame = early;
        Ok(decoded)
    }

    fn header(&self) -> Header {
        self.header
    }
}
