//! Events as JSON Lines, flushed as they happen.

use crate::analysis::Recorder;
use crate::output::Destination;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use std::io::{BufWriter, Write};
use std::path::Path;
use stillwatch::{Detector, EventValue, NamedEvent, Rect};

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

pub struct EventLog {
    out: BufWriter<Box<dyn Write>>,
    destination: Destination,
}

impl EventLog {
    pub fn create(path: &Path) -> Result<Self> {
        Self::new(Destination::live(path)?)
    }

    pub fn new(destination: Destination) -> Result<Self> {
        Ok(Self { out: destination.open().with_context(|| destination.failure())?, destination })
    }
}

impl Recorder for EventLog {
    fn record(&mut self, _: &VideoFrame, detector: &Detector) -> Result<()> {
        for event in detector.events() {
            let line = Value::from(to_json(&detector.named(event)));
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
