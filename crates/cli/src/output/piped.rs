//! Video that ffmpeg encodes: FFV1 for masks, and H.264 that browsers play for pictures.

use super::{Encoder, matroska};
use crate::ffmpeg::{self, Process};
use crate::video::{Rate, VideoFrame};
use anyhow::{Result, bail};
use std::io::Write;
use std::path::{self, Path};
use std::process::{ChildStdin, Stdio};
use std::time::Duration;
use stillwatch::Layout;

/// The least step between frames that a Matroska file, which counts milliseconds, keeps apart.
const MIN_STEP: Duration = Duration::from_millis(1);

pub struct Piped {
    pipe: ChildStdin,
    process: Process,
    earliest: Duration,
    /// The rate, until the header is sent. That waits for the first frame's appearance.
    rate: Option<Rate>,
}

impl Piped {
    pub fn new(path: &Path, container: &str, layout: Layout, rate: Rate) -> Result<Self> {
        let mut command = ffmpeg::command("error");
        command.args(["-f", "matroska", "-i", "pipe:0"]);
        command.args(["-fps_mode", "passthrough", "-enc_time_base", "1/90000"]);
        if layout.format.has_colour() {
            // H.264 in 4:2:0 has no odd sizes. B-frames would upset a variable rate's duration.
            command.args([
                "-vf",
                "scale=ceil(iw/2)*2:ceil(ih/2)*2:flags=neighbor",
                "-c:v",
                "libx264",
            ]);
            command.args(["-preset", "veryfast", "-crf", "21", "-bf", "0", "-g", "50"]);
        } else {
            command.args(["-c:v", "ffv1", "-color_range", "pc"]);
        }
        if container != "matroska" {
            command.args(["-movflags", "+faststart"]);
        }
        command.args(["-f", container, "-y"]).arg(path::absolute(path)?);
        let mut process =
            Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::null()), |_| ())?;
        Ok(Self { pipe: process.take_stdin(), process, earliest: Duration::ZERO, rate: Some(rate) })
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        if let Err(error) = self.pipe.write_all(bytes) {
            // The pipe breaks when ffmpeg ends, and ffmpeg knows why.
            bail!(self.process.finish()?.unwrap_or(format!("ffmpeg stopped reading: {error}")));
        }
        Ok(())
    }
}

impl Encoder for Piped {
    fn write(&mut self, frame: &VideoFrame) -> Result<()> {
        if let Some(rate) = self.rate.take() {
            self.send(&matroska::header(frame.layout(), frame.appearance, rate))?;
        }
        let time = frame.time.max(self.earliest);
        self.earliest = time + MIN_STEP;
        self.send(&matroska::frame_header(time, frame.data().len()))?;
        self.send(frame.data())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Self { pipe, mut process, .. } = *self;
        drop(pipe);
        // Some versions of ffmpeg succeed even though they could not write the file's end.
        process.finish()?.map_or(Ok(()), |complaints| bail!(complaints))
    }
}
