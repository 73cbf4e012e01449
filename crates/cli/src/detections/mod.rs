//! `--detections`: an object detector's boxes, from a file.

mod parse;

use crate::analysis::Recorder;
use crate::console;
use crate::output::Destination;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use parse::Looks;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use stillwatch::{Detector, Rect};

/// Gives the detector each frame's boxes, just before that frame.
pub struct DetectionFile {
    path: PathBuf,
    frames: BTreeMap<u64, Looks>,
    /// The frames that the detector had seen before this video.
    earlier: u64,
}

impl DetectionFile {
    pub fn read(path: &Path, detector: &Detector) -> Result<Self> {
        let frames = parse::read(path, detector.layout().size())?;
        if frames.is_empty() {
            console::note(format!("warning: {} holds no detections", path.display()));
        }
        Ok(Self { path: path.into(), frames, earlier: detector.frames() })
    }
}

impl Recorder for DetectionFile {
    fn prepare(&mut self, detector: &mut Detector) -> Result<()> {
        let frame = detector.frames() - self.earlier;
        for (area, found) in self.frames.remove(&frame).unwrap_or_default() {
            let area = area.map(|[x, y, width, height]| Rect::new(x, y, width, height));
            detector.add_detections(detector.frames(), area, found).with_context(|| {
                format!("{}, frame {frame} counted from 0", self.path.display())
            })?;
        }
        Ok(())
    }

    fn record(&mut self, _: &VideoFrame, _: &Detector) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(None)
    }
}
