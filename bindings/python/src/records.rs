//! Results as the data classes of `python/stillwatch/records.py`.

use crate::errors::Error;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use std::time::Duration;
use stillwatch::summarize::{Event, Observation};
use stillwatch::{Blob, Config, Rect, StaticObject, Track};

pub type Record<'py> = PyResult<Bound<'py, PyAny>>;

pub fn make<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> Record<'py> {
    py.import("stillwatch.records")?.call_method1(class, fields)
}

fn bounds(py: Python<'_>, Rect { x, y, width, height }: Rect) -> Record<'_> {
    make(py, "Box", (x, y, width, height))
}

fn zone_name(config: &Config, zone: Option<usize>) -> Option<&str> {
    Some(&config.zones.get(zone?)?.name)
}

pub fn events<'py>(py: Python<'py>, events: &[Event]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let record = |event: &Event| {
        let Event { kind, id, frame, zone, track, .. } = event;
        let (time, since) = (event.time.as_secs_f64(), event.since.as_secs_f64());
        make(py, "Event", (kind, id, frame, time, since, bounds(py, event.bounds)?, zone, track))
    };
    events.iter().map(record).collect()
}

pub fn observation<'py>(py: Python<'py>, seen: &Observation) -> Record<'py> {
    make(py, "Observation", (seen.time.as_secs_f64(), seen.foreground, events(py, &seen.events)?))
}

pub fn seconds(seconds: f64, name: &str) -> PyResult<Duration> {
    let refusal = |_| Error::new_err(format!("`{name}` must be seconds from 0 up, not {seconds}"));
    Duration::try_from_secs_f64(seconds).map_err(refusal)
}

pub fn read_observation(record: &Bound<'_, PyAny>) -> PyResult<Observation> {
    let time = seconds(record.getattr("time")?.extract()?, "time")?;
    let mut observation = Observation::new(time, record.getattr("foreground")?.extract()?);
    for record in record.getattr("events")?.try_iter()? {
        let record = record?;
        let mut event = Event::new(record.getattr("kind")?.extract::<String>()?, 0, time);
        let [x, y, width, height] = record.getattr("box")?.extract::<[u16; 4]>()?.map(usize::from);
        event.bounds = Rect::new(x, y, width, height);
        event.id = record.getattr("id")?.extract()?;
        event.since = seconds(record.getattr("since")?.extract()?, "since")?;
        event.zone = record.getattr("zone")?.extract()?;
        event.track = record.getattr("track")?.extract()?;
        observation.events.push(event);
    }
    Ok(observation)
}

pub fn object<'py>(py: Python<'py>, config: &Config, object: StaticObject) -> Record<'py> {
    let (bounds, zone) = (bounds(py, object.bounds)?, zone_name(config, object.zone));
    make(
        py,
        "StaticObject",
        (object.id, bounds, object.since.as_secs_f64(), object.abandoned, zone),
    )
}

pub fn blob(py: Python<'_>, blob: Blob) -> Record<'_> {
    let centroid = (blob.centroid.x, blob.centroid.y);
    make(py, "Blob", (bounds(py, blob.bounds)?, blob.area, centroid, blob.moving))
}

pub fn track(py: Python<'_>, track: Track) -> Record<'_> {
    let (velocity, since) = ((track.velocity.x, track.velocity.y), track.since.as_secs_f64());
    let (kind, state) = (track.kind.name(), track.state.name());
    make(py, "Track", (track.id, bounds(py, track.bounds)?, velocity, kind, state, since))
}
