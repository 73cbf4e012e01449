//! Anything that ffmpeg can decode, as raw frames through a pipe.

use super::showinfo::{self, FrameInfo, Parser};
use super::{Decoded, Decoder, Header};
use crate::ffmpeg::{self, Process};
use crate::video::VideoFrame;
use anyhow::{Context, Result, ensure};
use std::io::{self, BufRead, BufReader, IsTerminal, PipeReader, Read};
use std::path::{self, Path};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use stillwatch::MAX_PIXELS;

/// How long a network source may be silent before it counts as gone.
const NETWORK_TIMEOUT: Duration = Duration::from_secs(30);
/// A frame is logged before it is sent, so only an ffmpeg with another log format takes this long.
const LOG_TIMEOUT: Duration = Duration::from_secs(60);

pub enum Source<'a> {
    File(&'a Path),
    Url(&'a str),
    StandardInput,
}

pub struct Piped {
    pixels: BufReader<PipeReader>,
    infos: Receiver<FrameInfo>,
    header: Header,
}

pub fn open(source: Source<'_>) -> Result<(Piped, Process)> {
    let mut command = ffmpeg::command("verbose");
    command.args(["-max_error_rate", "1", "-max_pixels", &MAX_PIXELS.to_string()]);
    let timeout = NETWORK_TIMEOUT.as_micros().to_string();
    match source {
        // An absolute path is never taken for an option or a protocol.
        Source::File(file) => command.arg("-i").arg(path::absolute(file)?),
        Source::Url(url) if url.starts_with("rtsp") => {
            command.args(["-rtsp_flags", "prefer_tcp", "-timeout", &timeout, "-i", url])
        }
        Source::Url(url) => command.args(["-rw_timeout", &timeout, "-i", url]),
        Source::StandardInput => {
            ensure!(!io::stdin().is_terminal(), "it is a terminal; pipe a video into it");
            command.args(["-i", "pipe:0"])
        }
    };
    // Left alone, ffmpeg would repeat or drop frames to fit a rate, and scale to the first size.
    command.args([
        "-map",
        "0:V:0",
        "-vf",
        showinfo::FILTERS,
        "-fps_mode",
        "passthrough",
        "-noautoscale",
    ]);
    // Raw output needs no timestamps, but ffmpeg reports an error for each one that repeats.
    command.args(["-bsf:v", "setts=ts=N", "-f", "rawvideo", "-avioflags", "direct", "pipe:1"]);

    let ((sender, infos), mut parser) = (mpsc::channel(), Parser::default());
    let (pixels, output) = ffmpeg::frame_channel()?;
    let process = Process::spawn(command.stdout(output), move |line| {
        // The log is drained to its end even when nobody wants frames any more.
        let _ = parser.line(line).map(|info| sender.send(info));
    })?;
    Ok((Piped { pixels: BufReader::new(pixels), infos, header: Header::default() }, process))
}

impl Decoder for Piped {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        if self.pixels.fill_buf()?.is_empty() {
            return Ok(Decoded::End);
        }
        let info = self
            .infos
            .recv_timeout(LOG_TIMEOUT)
            .context("ffmpeg's log does not describe a frame")?;
        (self.header, frame.source_changed) = (info.header, info.source_changed);
        Ok(match self.pixels.read_exact(frame.reshape(info.layout, info.range)?) {
            Ok(()) => Decoded::Frame(info.timestamp),
            Err(error) => Decoded::CutShort(format!("ffmpeg sent part of a frame: {error}")),
        })
    }

    fn header(&self) -> Header {
        self.header
    }
}
