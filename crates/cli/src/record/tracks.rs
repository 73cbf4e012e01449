//! Tracks as MOTChallenge text, flushed with each frame.

use crate::analysis::Recorder;
use crate::output::Destination;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use stillwatch::{Detector, Rect};

pub struct TrackLog {
    out: BufWriter<Box<dyn Write>>,
    destination: Destination,
}

impl TrackLog {
    pub fn create(path: &Path) -> Result<Self> {
        Self::new(Destination::live(path)?)
    }

    pub fn new(destination: Destination) -> Result<Self> {
        Ok(Self { out: destination.open().with_context(|| destination.failure())?, destination })
    }

    fn write(&mut self, detector: &Detector) -> io::Result<()> {
        for track in detector.tracks() {
            let (frame, id, Rect { x, y, width, height }) =
                (detector.frames(), track.id, track.bounds);
            // The format counts pixels from 1. It ends with a confidence and a place in the world.
            let (x, y) = (x + 1, y + 1);
            writeln!(self.out, "{frame},{id},{x},{y},{width},{height},1,-1,-1,-1")?;
        }
        self.out.flush()
    }
}

impl Recorder for TrackLog {
    fn record(&mut self, _: &VideoFrame, detector: &Detector) -> Result<()> {
        self.write(detector).with_context(|| self.destination.failure())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(Some(self.destination))
    }
}
