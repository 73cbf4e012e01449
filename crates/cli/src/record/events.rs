//! Events as JSON Lines, flushed as they happen.

use crate::analysis::Recorder;
use crate::output::Destination;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use serde::Serialize;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;
use stillwatch::{Config, Detector, Event, Rect};

#[derive(Serialize)]
struct Line<'a> {
    event: &'static str,
    id: u64,
    frame: u64,
    time: f64,
    since: f64,
    #[serde(rename = "box")]
    bounds: [usize; 4],
    #[serde(skip_serializing_if = "Option::is_none")]
    zone: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    track: Option<u64>,
}

impl<'a> Line<'a> {
    fn new(event: &Event, config: &'a Config) -> Self {
        let seconds = |time: Duration| (time.as_secs_f64() * 1000.0).round() / 1000.0;
        let Rect { x, y, width, height } = event.bounds;
        Self {
            event: event.kind.name(),
            id: event.id,
            frame: event.frame,
            time: seconds(event.time),
            since: seconds(event.since),
            bounds: [x, y, width, height],
            zone: event.zone.and_then(|zone| Some(config.zones.get(zone)?.name.as_str())),
            track: event.track,
        }
    }
}

pub struct EventLog {
    out: BufWriter<Box<dyn Write>>,
    destination: Destination,
}

impl EventLog {
    pub fn create(path: &Path) -> Result<Self> {
        let destination = Destination::live(path)?;
        Ok(Self { out: destination.open().with_context(|| destination.failure())?, destination })
    }
}

impl Recorder for EventLog {
    fn record(&mut self, _: &VideoFrame, detector: &Detector) -> Result<()> {
        for event in detector.events() {
            let line = serde_json::to_string(&Line::new(event, detector.config()))?;
            writeln!(self.out, "{line}")
                .and_then(|()| self.out.flush())
                .with_context(|| self.destination.failure())?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(Some(self.destination))
    }
}
