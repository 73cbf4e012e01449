//! Events as JSON Lines, flushed as they happen.

use crate::analysis::Recorder;
use crate::evidence::folder_name;
use crate::output::Destination;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use stillwatch::{CropStore, Detector, Event, EventValue, NamedEvent, Rect};

/// The keys and values of an event's line. Times are seconds, to the millisecond.
fn to_json(event: &NamedEvent) -> Map<String, Value> {
    let fields = event.fields().map(|(key, value)| {
        let value = match value {
            EventValue::Text(text) => json!(text),
            EventValue::Number(number) => json!(number),
            EventValue::Time(time) => json!((time.as_secs_f64() * 1000.0).round() / 1000.0),
            EventValue::Share(share) => json!(share),
            EventValue::Box(Rect { x, y, width, height }) => json!([x, y, width, height]),
        };
        (key.to_owned(), value)
    });
    [("event".to_owned(), json!(event.kind))].into_iter().chain(fields).collect()
}

/// What a run adds to the detector's own record of an event.
#[derive(Clone, Default)]
pub struct EventFormat {
    pub camera: Option<String>,
    /// The folder of `--evidence`.
    pub evidence: Option<PathBuf>,
}

impl EventFormat {
    pub fn line(
        &self,
        event: &Event,
        utc: Option<Timestamp>,
        detector: &Detector,
    ) -> Map<String, Value> {
        let evidence = self.evidence.as_ref().filter(|_| CropStore::moment(event).is_some());
        let added = [
            ("utc", utc.map(|utc| format!("{utc:.3}"))),
            ("camera", self.camera.clone()),
            ("evidence", evidence.map(|it| it.join(folder_name(event, utc)).display().to_string())),
        ];
        let mut line = to_json(&detector.named(event));
        line.extend(added.into_iter().filter_map(|(key, text)| Some((key.into(), text?.into()))));
        line
    }
}

pub struct EventLog {
    format: EventFormat,
    out: BufWriter<Box<dyn Write>>,
    destination: Destination,
}

impl EventLog {
    pub fn create(path: &Path) -> Result<Self> {
        Self::new(Destination::live(path)?, EventFormat::default())
    }

    pub fn new(destination: Destination, format: EventFormat) -> Result<Self> {
        Ok(Self {
            out: destination.open().with_context(|| destination.failure())?,
            destination,
            format,
        })
    }
}

impl Recorder for EventLog {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        detector
            .events()
            .iter()
            .try_for_each(|event| self.record_signal(event, frame.utc, detector))
    }

    fn record_signal(
        &mut self,
        event: &Event,
        utc: Option<Timestamp>,
        detector: &Detector,
    ) -> Result<()> {
        let line = Value::from(self.format.line(event, utc, detector));
        writeln!(self.out, "{line}")
            .and_then(|()| self.out.flush())
            .with_context(|| self.destination.failure())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(Some(self.destination))
    }
}
