//! ONVIF metadata, with one document on a line for each frame.

use crate::analysis::Recorder;
use crate::output::Destination;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::io::{BufWriter, Write};
use std::time::Duration;
use stillwatch::{Detector, Event, EventKind, OnvifWriter};

pub struct OnvifLog {
    writer: OnvifWriter,
    out: BufWriter<Box<dyn Write>>,
    destination: Destination,
}

/// ONVIF needs a date. A file has none, so it is taken to start with 1970.
fn since_1970(utc: Option<Timestamp>, time: Duration) -> Duration {
    utc.map_or(time, |utc| utc.as_duration().unsigned_abs())
}

impl OnvifLog {
    pub fn new(destination: Destination, camera: Option<&str>) -> Result<Self> {
        let writer = OnvifWriter::new(camera.unwrap_or("camera"));
        Ok(Self {
            writer,
            out: destination.open().with_context(|| destination.failure())?,
            destination,
        })
    }

    fn write(&mut self, document: &str) -> Result<()> {
        writeln!(self.out, "{document}")
            .and_then(|()| self.out.flush())
            .with_context(|| self.destination.failure())
    }
}

impl Recorder for OnvifLog {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        let document = self.writer.write(detector, since_1970(frame.utc, detector.time()))?;
        self.write(&document)
    }

    fn record_signal(&mut self, event: &Event, utc: Option<Timestamp>, _: &Detector) -> Result<()> {
        let lost = event.kind == EventKind::SignalLost;
        let document = self.writer.write_signal(lost, since_1970(utc, event.time))?;
        self.write(&document)
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(Some(self.destination))
    }
}
