//! One detector's way through recordings. It can be paused at any place, and taken further.

use super::chain::{Chain, Position};
use super::outlook::Outlook;
use super::{Method, Recording};
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use stillwatch::Detector;
use stillwatch::summarize::{Observation, Source};

/// What an analysis gives, in order.
pub enum Finding {
    /// The next frame is the analysis's first from a recording, and is at this place.
    Recording(Position, Source),
    Frame(Observation),
}

/// Its positions count from the archive's first recording.
pub struct Pass {
    method: Method,
    chain: Chain,
    frame: VideoFrame,
    /// The place of `frame`, if that has been read and not analysed.
    held: Option<Position>,
    detector: Option<Detector>,
}

impl Pass {
    /// Starts at `from`, which is in the first of `recordings`.
    pub fn new(method: Method, recordings: Vec<Recording>, from: Position, is_alone: bool) -> Self {
        let chain = Chain::new(recordings, method.timing(), from, is_alone);
        let (frame, held, detector) = Default::default();
        Self { method, chain, frame, held, detector }
    }

    /// Adds those of `recordings` that it lacks. The first of them has the number `first`.
    pub fn extend(&mut self, first: usize, recordings: &[Recording]) {
        self.chain.extend(first, recordings);
    }

    /// Hands `report` what it finds before `to`, or until the end, Ctrl-C or an error.
    pub fn advance(
        &mut self,
        to: Option<Position>,
        mut report: impl FnMut(Finding) -> Result<()>,
    ) -> Result<Outlook> {
        loop {
            if self.held.is_none() {
                self.held = self.chain.next(&mut self.frame)?;
            }
            let Some(position) = self.held.take_if(|it| to.is_none_or(|to| *it < to)) else {
                return Ok(self.detector.as_ref().map(Outlook::of).unwrap_or_default());
            };
            let frame = &mut self.frame;
            let detector = match &mut self.detector {
                Some(detector) => detector,
                None => {
                    let stream = self.chain.stream().context("no recording is open")?;
                    self.detector.insert(self.method.detector(stream, frame)?)
                }
            };
            if let Some(source) = frame.recording.take() {
                report(Finding::Recording(position, *source))?;
            }
            if frame.layout() != detector.layout() || frame.source_changed {
                detector.restart(frame.layout())?;
            }
            detector.apply(&frame.borrowed())?;
            report(Finding::Frame(detector.observation()))?;
        }
    }
}
