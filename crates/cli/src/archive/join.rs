//! From the findings of overlapping stretches to the frames of one index.

use super::chain::Position;
use super::handover::Handover;
use super::pass::Finding;
use super::times::Timeline;
use crate::record::IndexLog;
use crate::video::Rate;
use anyhow::Result;
use std::time::Duration;
use stillwatch::summarize::{Observation, Source};

pub struct Joiner {
    log: IndexLog,
    timeline: Timeline,
    /// When each recording so far starts.
    starts: Vec<Duration>,
    /// The time of the last frame that was written.
    latest: Option<Duration>,
    /// A recording whose first frame is awaited.
    coming: Option<(Position, Source)>,
    /// The recording that frames are coming from, and the time between them.
    recording: usize,
    interval: Duration,
    /// One instant on the stretch's clock and on the index's.
    anchor: (Duration, Duration),
    /// Whether the stretch is still within frames that an earlier one has given.
    is_overlapping: bool,
    handover: Handover,
}

impl Joiner {
    pub fn new(log: IndexLog) -> Self {
        let (timeline, starts, latest, coming, recording, interval, anchor, handover) =
            Default::default();
        let is_overlapping = false;
        Self {
            log,
            timeline,
            starts,
            latest,
            coming,
            recording,
            interval,
            anchor,
            is_overlapping,
            handover,
        }
    }

    /// Notes that the next findings are of the next stretch.
    pub fn begin_stretch(&mut self) {
        self.is_overlapping = self.latest.is_some();
        if self.is_overlapping {
            self.handover.begin_stretch();
        }
    }

    /// The time of the last frame so far.
    pub fn time(&self) -> Duration {
        self.latest.unwrap_or_default()
    }

    pub fn take(&mut self, finding: Finding) -> Result<()> {
        match finding {
            Finding::Recording(position, source) => self.coming = Some((position, source)),
            Finding::Frame(seen) => self.take_frame(seen)?,
        }
        Ok(())
    }

    fn take_frame(&mut self, mut seen: Observation) -> Result<()> {
        let mut is_new = false;
        if let Some((Position { recording, time }, source)) = self.coming.take() {
            is_new = recording >= self.starts.len();
            if is_new {
                self.starts.resize(recording + 1, self.timeline.begin(source.started));
                self.log.begin_source(&source);
            }
            self.recording = recording;
            self.interval = Rate::from_per_second(source.frame_rate).interval();
            self.anchor = (seen.time, self.starts[recording] + time);
        }
        self.retime(&mut seen);

        if self.is_overlapping {
            // The two stretches' times for one frame may differ by their rounding.
            let is_later = seen.time > self.time() + Duration::from_millis(1);
            if !is_new && (!is_later || self.recording + 1 < self.starts.len()) {
                self.handover.overhear(seen);
                return Ok(());
            }
            self.is_overlapping = false;
            self.handover.take_over(self.time(), &mut seen);
        } else {
            self.handover.pass(&mut seen);
        }
        self.latest = Some(seen.time);
        self.timeline.pass(seen.time, self.interval);
        self.log.push(&seen)
    }

    fn retime(&self, seen: &mut Observation) {
        let (theirs, ours) = self.anchor;
        let shift = |time: &mut Duration| *time = (*time + ours).saturating_sub(theirs);
        shift(&mut seen.time);
        for event in &mut seen.events {
            let optional = [&mut event.owner_left, &mut event.taken_at].into_iter().flatten();
            [&mut event.time, &mut event.since].into_iter().chain(optional).for_each(shift);
            event.timestamp = event.timestamp.map(|_| event.time);
        }
    }

    pub fn finish(self) -> IndexLog {
        self.log
    }
}
