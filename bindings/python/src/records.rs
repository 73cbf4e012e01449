//! Results as the data classes of `python/stillwatch/records.py`.

use crate::errors::Error;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::time::Duration;
use stillwatch::summarize::{Event, Hit, Observation, Sighting};
use stillwatch::{
    Blob, ClearReason, Confidence, Detector, Direction, EventValue, Label, Rect, SceneCause, Size,
    StaticObject, Track,
};

pub type Record<'py> = PyResult<Bound<'py, PyAny>>;

pub fn make<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> Record<'py> {
    py.import("stillwatch.records")?.call_method1(class, fields)
}

pub fn bounds(py: Python<'_>, Rect { x, y, width, height }: Rect) -> Record<'_> {
    make(py, "Box", (x, y, width, height))
}

pub fn events<'py>(py: Python<'py>, events: &[Event]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let record = |event: &Event| {
        let keywords = PyDict::new(py);
        for (key, value) in event.fields() {
            match value {
                EventValue::Text(text) => keywords.set_item(key, text),
                EventValue::Number(number) => keywords.set_item(key, number),
                EventValue::Time(time) => keywords.set_item(key, time.as_secs_f64()),
                EventValue::Share(share) => keywords.set_item(key, share),
                EventValue::Box(rect) => keywords.set_item(key, bounds(py, rect)?),
            }?;
        }
        py.import("stillwatch.records")?.call_method("Event", (&event.kind,), Some(&keywords))
    };
    events.iter().map(record).collect()
}

pub fn observation<'py>(py: Python<'py>, seen: &Observation) -> Record<'py> {
    let sighting = |it: &Sighting| {
        make(py, "Sighting", (it.id, bounds(py, it.bounds)?, it.label.as_ref().map(Label::name)))
    };
    let fields = (
        seen.time.as_secs_f64(),
        seen.foreground,
        events(py, &seen.events)?,
        (seen.size.width, seen.size.height),
        seen.activity.iter().map(|&it| bounds(py, it)).collect::<PyResult<Vec<_>>>()?,
        seen.tracks.iter().map(sighting).collect::<PyResult<Vec<_>>>()?,
    );
    make(py, "Observation", fields)
}

pub fn hit<'py>(py: Python<'py>, hit: &Hit, utc: Option<Duration>) -> Record<'py> {
    let fields = (
        hit.kind.name(),
        hit.start.as_secs_f64(),
        hit.end.as_secs_f64(),
        utc.map(|time| time.as_secs_f64()),
        hit.id,
        bounds(py, hit.bounds)?,
        hit.label.as_ref().map(Label::name),
        hit.direction.map(Direction::name),
    );
    make(py, "Hit", fields)
}

fn read_box(record: &Bound<'_, PyAny>) -> PyResult<Rect> {
    let [x, y, width, height] = record.extract::<[u16; 4]>()?.map(usize::from);
    Ok(Rect::new(x, y, width, height))
}

pub fn seconds(seconds: f64, name: &str) -> PyResult<Duration> {
    let refusal = |_| Error::new_err(format!("`{name}` must be seconds from 0 up, not {seconds}"));
    Duration::try_from_secs_f64(seconds).map_err(refusal)
}

pub fn read_observation(record: &Bound<'_, PyAny>) -> PyResult<Observation> {
    let time = seconds(record.getattr("time")?.extract()?, "time")?;
    let mut observation = Observation::new(time, record.getattr("foreground")?.extract()?);
    for record in record.getattr("events")?.try_iter()? {
        observation.events.push(read_event(&record?, time)?);
    }
    let [width, height] = record.getattr("size")?.extract::<[u16; 2]>()?.map(usize::from);
    observation.size = Size::new(width, height);
    for bounds in record.getattr("activity")?.try_iter()? {
        observation.activity.push(read_box(&bounds?)?);
    }
    for track in record.getattr("tracks")?.try_iter()? {
        let track = track?;
        observation.tracks.push(Sighting {
            id: track.getattr("id")?.extract()?,
            bounds: read_box(&track.getattr("box")?)?,
            label: read_word(&track, "label", |text| Label::new(text).ok())?,
        });
    }
    Ok(observation)
}

fn read_event(record: &Bound<'_, PyAny>, time: Duration) -> PyResult<Event> {
    let time_of = |key| {
        let value: Option<f64> = record.getattr(key)?.extract()?;
        value.map(|value| seconds(value, key)).transpose()
    };
    Ok(Event {
        id: record.getattr("id")?.extract()?,
        since: seconds(record.getattr("since")?.extract()?, "since")?,
        bounds: read_box(&record.getattr("box")?)?,
        zone: record.getattr("zone")?.extract()?,
        track: record.getattr("track")?.extract()?,
        timestamp: time_of("timestamp")?,
        label: read_word(record, "label", |text| Label::new(text).ok())?,
        confidence: record.getattr("confidence")?.extract::<Option<f32>>()?.map(Confidence::new),
        owner_left: time_of("owner_left")?,
        taken_at: time_of("taken_at")?,
        reason: read_word(record, "reason", ClearReason::from_name)?,
        cause: read_word(record, "cause", SceneCause::from_name)?,
        line: record.getattr("line")?.extract()?,
        direction: read_word(record, "direction", Direction::from_name)?,
        count: record.getattr("count")?.extract()?,
        occupancy: record.getattr("occupancy")?.extract()?,
        ..Event::new(record.getattr("kind")?.extract::<String>()?, 0, time)
    })
}

fn read_word<T>(
    record: &Bound<'_, PyAny>,
    key: &str,
    parse: fn(&str) -> Option<T>,
) -> PyResult<Option<T>> {
    let text: Option<String> = record.getattr(key)?.extract()?;
    let refusal = |text| Error::new_err(format!("an event's `{key}` cannot be `{text}`"));
    text.map(|text| parse(&text).ok_or_else(|| refusal(text))).transpose()
}

pub fn object<'py>(py: Python<'py>, detector: &Detector, object: StaticObject) -> Record<'py> {
    let StaticObject { id, since, abandoned, .. } = object;
    let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
    let fields = (
        id,
        bounds(py, object.bounds)?,
        since.as_secs_f64(),
        abandoned,
        object.zone.and_then(|zone| Some(&detector.config().zones.get(zone)?.name)),
        object.label.as_ref().map(Label::name),
        object.confidence.map(|confidence| f64::from(confidence.percent()) / 100.0),
        seconds(object.owner_left),
        seconds(detector.timestamp_at(since)),
    );
    make(py, "StaticObject", fields)
}

pub fn blob(py: Python<'_>, blob: Blob) -> Record<'_> {
    let centroid = (blob.centroid.x, blob.centroid.y);
    make(py, "Blob", (bounds(py, blob.bounds)?, blob.area, centroid, blob.moving))
}

pub fn track(py: Python<'_>, track: Track) -> Record<'_> {
    let (velocity, since) = ((track.velocity.x, track.velocity.y), track.since.as_secs_f64());
    let (kind, state) = (track.kind.name(), track.state.name());
    make(
        py,
        "Track",
        (
            track.id,
            bounds(py, track.bounds)?,
            velocity,
            kind,
            state,
            since,
            track.label.as_ref().map(stillwatch::Label::name),
        ),
    )
}

pub fn request(py: Python<'_>, request: stillwatch::Request) -> Record<'_> {
    let (area, subject) = (bounds(py, request.area)?, bounds(py, request.subject)?);
    make(py, "Request", (area, request.frame, request.reason.name(), request.id, subject))
}

pub fn read_detection(record: &Bound<'_, PyAny>) -> PyResult<stillwatch::Detection> {
    let (bounds, label, score): ([f32; 4], String, f32) = record.extract()?;
    let label =
        stillwatch::Label::new(&label).map_err(|error| Error::new_err(error.to_string()))?;
    Ok(stillwatch::Detection { bounds, label, score })
}
