//! Uncompressed video. The format has a rate, and no timestamps.

use super::Encoder;
use crate::video::{Rate, VideoFrame};
use anyhow::Result;
use std::io::Write;
use stillwatch::Layout;

pub struct Y4m<W>(W);

impl<W: Write> Y4m<W> {
    pub fn new(mut out: W, layout: Layout, Rate { frames, seconds }: Rate) -> Result<Self> {
        let Layout { format, width, height } = layout;
        let colour = if format.has_colour() {
            "420mpeg2 XCOLORRANGE=LIMITED"
        } else {
            "mono XCOLORRANGE=FULL"
        };
        writeln!(out, "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C{colour}")?;
        Ok(Self(out))
    }
}

impl<W: Write> Encoder for Y4m<W> {
    fn write(&mut self, frame: &VideoFrame) -> Result<()> {
        self.0.write_all(b"FRAME\n")?;
        self.0.write_all(frame.data())?;
        // A program at the other end of a pipe wants each frame as it comes.
        Ok(self.0.flush()?)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        Ok(self.0.flush()?)
    }
}
