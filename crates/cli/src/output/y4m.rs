//! Uncompressed video. The format has a rate, and no timestamps.

use super::Encoder;
use crate::colour::ColourTags;
use crate::video::{Rate, VideoFrame};
use anyhow::Result;
use std::io::Write;
use stillwatch::Layout;

pub struct Y4m<W> {
    out: W,
    /// The rate, until the header is written. That waits for the first frame's pixel aspect.
    rate: Option<Rate>,
    recoded: VideoFrame,
}

impl<W: Write> Y4m<W> {
    pub fn new(out: W, rate: Rate) -> Self {
        Self { out, rate: Some(rate), recoded: VideoFrame::default() }
    }
}

impl<W: Write> Encoder for Y4m<W> {
    fn write(&mut self, frame: &VideoFrame) -> Result<()> {
        let Layout { format, width, height } = frame.layout();
        if let Some(Rate { frames, seconds }) = self.rate.take() {
            let colour = match format.has_colour() {
                true => "420mpeg2 XCOLORRANGE=LIMITED",
                false => "mono XCOLORRANGE=FULL",
            };
            let (across, down) = frame.appearance.pixel_aspect.unwrap_or((1, 1));
            let size = format!("W{width} H{height}");
            writeln!(
                self.out,
                "YUV4MPEG2 {size} F{frames}:{seconds} Ip A{across}:{down} C{colour}"
            )?;
        }
        // The format has no tag for the matrix, and its readers assume BT.601.
        self.recoded.convert_to(frame, format, ColourTags::default())?;
        self.out.write_all(b"FRAME\n")?;
        self.out.write_all(self.recoded.data())?;
        // A program at the other end of a pipe wants each frame as it comes.
        Ok(self.out.flush()?)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        Ok(self.out.flush()?)
    }
}
