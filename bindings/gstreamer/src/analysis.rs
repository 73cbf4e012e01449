//! A detector that follows a stream's caps and segments.

use crate::{formats, regions};
use anyhow::{Context, Result};
use gst::{ClockTime, FormattedSegment};
use gst_video::{VideoFrameRef, VideoInfo};
use stillwatch::{Config, Detector, NamedEvent};

/// A new segment that starts within this time after the last frame goes on with the same scene.
const LONGEST_STEP: ClockTime = ClockTime::SECOND;

pub struct Analysis {
    pub detector: Detector,
    video: VideoInfo,
    pub masks: VideoInfo,
    /// The last frame's position in the stream.
    position: Option<ClockTime>,
}

impl Analysis {
    pub fn new(video: VideoInfo, config: Config) -> Result<Self> {
        let layout = formats::layout(&video).context("the pixel format is not supported")?;
        let (detector, masks) = (Detector::new(layout, config)?, formats::mask_info(&video)?);
        Ok(Self { detector, video, masks, position: None })
    }

    /// Takes new caps. Only another size or format makes the detector start again.
    pub fn follow(&mut self, video: VideoInfo) -> Result<()> {
        let layout = formats::layout(&video).context("the pixel format is not supported")?;
        if layout != self.detector.layout() {
            self.detector.restart(layout)?;
        }
        (self.masks, self.video) = (formats::mask_info(&video)?, video);
        Ok(())
    }

    /// Analyses a buffer, adds its regions to it, and returns its events.
    ///
    /// With `may_jump`, it is a recording's first buffer since a flush or a new segment.
    pub fn apply(
        &mut self,
        buffer: &mut gst::Buffer,
        segment: &FormattedSegment<ClockTime>,
        may_jump: bool,
    ) -> Result<Vec<NamedEvent>> {
        let position = segment.to_stream_time(buffer.pts());
        let step = position.zip(self.position).and_then(|(now, last)| now.checked_sub(last));
        // After a seek, neither the background nor the timers hold.
        if may_jump && self.detector.frames() > 0 && step.is_none_or(|step| step > LONGEST_STEP) {
            self.detector.reset();
        }
        self.position = position;

        regions::read(buffer, &mut self.detector)?;
        let video = VideoFrameRef::from_buffer_ref_readable(buffer.as_ref(), &self.video)?;
        let frame = formats::frame(&video, self.detector.layout())?;
        self.detector.apply(&position.map_or(frame, |it| frame.with_timestamp(it.into())))?;
        drop(video);
        regions::attach(buffer, &self.detector);
        Ok(self.detector.events().iter().map(|event| self.detector.named(event)).collect())
    }

    /// The last frame's mask, with the times of its buffer.
    pub fn mask(&self, source: &gst::BufferRef) -> Result<gst::Buffer> {
        let mut pixels = vec![0; self.masks.size()];
        self.detector.mask().write_to(&mut pixels, self.masks.stride()[0] as usize)?;
        let mut mask = gst::Buffer::from_mut_slice(pixels);
        source.copy_into(mask.make_mut(), gst::BufferCopyFlags::TIMESTAMPS, ..)?;
        Ok(mask)
    }
}
