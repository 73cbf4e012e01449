//! One mask for each frame.

use crate::analysis::Recorder;
use crate::output::{Destination, VideoWriter};
use crate::video::VideoFrame;
use anyhow::Result;
use stillwatch::{Detector, Layout, PixelFormat, Range};

/// Makes `out` the detector's last mask: 255 for foreground, and 0 for the rest.
pub fn mask_frame(detector: &Detector, out: &mut VideoFrame) -> Result<()> {
    let layout = Layout { format: PixelFormat::Gray8, ..detector.layout() };
    Ok(detector.mask().write_to(out.reshape(layout, Range::Full)?, layout.width)?)
}

pub struct MaskVideo {
    writer: VideoWriter,
    mask: VideoFrame,
}

impl MaskVideo {
    pub fn new(writer: VideoWriter) -> Self {
        Self { writer, mask: VideoFrame::default() }
    }
}

impl Recorder for MaskVideo {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        mask_frame(detector, &mut self.mask)?;
        self.mask.time = frame.time;
        self.mask.appearance.pixel_aspect = frame.appearance.pixel_aspect;
        self.writer.write(&self.mask)
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        self.writer.finish().map(Some)
    }
}
