//! Indexes and summaries.

use crate::errors::{Error, OrRaise};
use crate::records::{self, Record, seconds};
use numpy::{PyArray1, ToPyArray};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use stillwatch::Size;
use stillwatch::summarize::{self, Observation, Pace, Query, Schedule, Source};

/// A value as text, with the items of any sequences in it joined by commas.
fn text_of(value: &Bound<'_, PyAny>, depth: usize) -> PyResult<String> {
    let items = value.try_iter().ok().filter(|_| depth > 0 && !value.is_instance_of::<PyString>());
    let Some(items) = items else { return value.str()?.extract() };
    Ok(items.map(|item| text_of(&item?, depth - 1)).collect::<PyResult<Vec<_>>>()?.join(","))
}

/// Settings from keyword arguments. `from` is a keyword, so it is written `from_`.
fn settings<T: Default>(
    keywords: Option<&Bound<'_, PyDict>>,
    set: fn(&mut T, &str, &str) -> Result<(), summarize::Error>,
) -> PyResult<T> {
    let mut settings = T::default();
    for (key, value) in keywords.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        set(&mut settings, key.str()?.to_str()?.trim_end_matches('_'), &text_of(&value, 2)?)
            .or_raise()?;
    }
    Ok(settings)
}

fn pace(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Pace> {
    settings(keywords, Pace::set)
}

/// Decides for each frame, as it arrives, whether a summary keeps it.
///
/// Keyword arguments set its pace, such as `max_speed=64`.
#[pyclass(module = "stillwatch")]
pub struct Scheduler {
    /// Cues need not be `Sync`, but a Python object must.
    inner: Mutex<summarize::Scheduler>,
    /// The bits of the speed that the caller gave for the frame that is being pushed.
    own_speed: Arc<AtomicU64>,
}

impl Scheduler {
    fn inner(&mut self) -> &mut summarize::Scheduler {
        self.inner.get_mut().expect("it is never locked")
    }
}

#[pymethods]
impl Scheduler {
    #[new]
    #[pyo3(signature = (**pace))]
    fn new(pace: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let own_speed = Arc::new(AtomicU64::default());
        let said = Arc::clone(&own_speed);
        let cue = move |_: &Observation| f64::from_bits(said.load(Relaxed));
        let inner = summarize::Scheduler::new(&self::pace(pace)?).or_raise()?.with(cue);
        Ok(Self { inner: Mutex::new(inner), own_speed })
    }

    /// Takes the next frame, and returns its place in the summary if it is kept.
    ///
    /// `max_speed` is a cue of the caller's own: the greatest speed that suits this frame.
    #[pyo3(signature = (observation, max_speed = None))]
    fn push<'py>(
        &mut self,
        observation: &Bound<'py, PyAny>,
        max_speed: Option<f64>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let speed = max_speed.unwrap_or(f64::INFINITY);
        if !(1.0..).contains(&speed) {
            return Err(Error::new_err(format!("`max_speed` must be 1 or more, not {speed}")));
        }
        self.own_speed.store(speed.to_bits(), Relaxed);
        let shot = self.inner().push(&records::read_observation(observation)?);
        let fields = shot.map(|shot| (shot.frame, shot.position, shot.speed));
        fields.map(|fields| records::make(observation.py(), "Shot", fields)).transpose()
    }

    /// The summary's seconds so far.
    #[getter]
    fn length(&mut self) -> f64 {
        self.inner().length().as_secs_f64()
    }
}

/// Makes the bytes of an index as the frames go by. Append what each method returns to a file.
///
/// `settings` are those of the analysis, such as `Detector.settings`.
#[pyclass(module = "stillwatch")]
pub struct IndexWriter(Option<summarize::IndexWriter>);

fn finished() -> PyErr {
    Error::new_err("the index has been finished")
}

impl IndexWriter {
    fn write(&mut self, add: impl FnOnce(&mut summarize::IndexWriter)) -> PyResult<Vec<u8>> {
        let writer = self.0.as_mut().ok_or_else(finished)?;
        add(writer);
        Ok(writer.take())
    }
}

#[pymethods]
impl IndexWriter {
    #[new]
    #[pyo3(signature = (settings = None))]
    fn new(settings: Option<&Bound<'_, PyDict>>) -> Self {
        let settings = settings.into_iter().flatten();
        let texts = settings.map(|(key, value)| (key.to_string(), value.to_string()));
        Self(Some(summarize::IndexWriter::new(texts)))
    }

    /// Notes that the next frames are of this recording. Their times go on from those before.
    ///
    /// `started` is its start in seconds since 1970, where clocks were `utc_offset` ahead of UTC.
    #[pyo3(signature = (name, width, height, frame_rate, fingerprint = "", *, started = None, utc_offset = 0))]
    #[expect(clippy::too_many_arguments, reason = "Python names them")]
    fn begin_source(
        &mut self,
        name: &str,
        width: u16,
        height: u16,
        frame_rate: f64,
        fingerprint: &str,
        started: Option<f64>,
        utc_offset: i32,
    ) -> PyResult<Vec<u8>> {
        let mut source = Source::new(name, Size::new(width.into(), height.into()), frame_rate);
        source.fingerprint = fingerprint.into();
        source.started = started.map(|started| seconds(started, "started")).transpose()?;
        source.utc_offset = utc_offset;
        self.write(|writer| writer.begin_source(&source))
    }

    /// Adds the next frame. Most frames return no bytes, and wait for a later one.
    fn push(&mut self, observation: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
        let observation = records::read_observation(observation)?;
        self.write(|writer| writer.push(&observation))
    }

    /// Returns the bytes of the frames that are waiting.
    fn flush(&mut self) -> PyResult<Vec<u8>> {
        self.write(summarize::IndexWriter::flush)
    }

    /// Returns the last bytes, which mark the index as complete.
    fn finish(&mut self) -> PyResult<Vec<u8>> {
        Ok(self.0.take().ok_or_else(finished)?.finish())
    }
}

/// Each frame's time and foreground share, and the events. It reads `data` as far as that is whole.
#[pyclass(module = "stillwatch", frozen)]
pub struct Index(summarize::Index);

#[pymethods]
impl Index {
    #[new]
    fn new(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        py.detach(|| summarize::Index::parse(data)).map(Self).or_raise()
    }

    /// False if a crash or damage cut it short.
    #[getter]
    fn complete(&self) -> bool {
        self.0.is_complete()
    }

    /// Each frame's time.
    #[getter]
    fn times<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        let times = (0..).map_while(|frame| self.0.time(frame));
        PyArray1::from_iter(py, times.map(|time| time.as_secs_f64()))
    }

    /// Each frame's share of foreground.
    #[getter]
    fn foreground<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.0.foreground().to_pyarray(py)
    }

    /// The events, in the order in which they were reported.
    #[getter]
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        records::events(py, self.0.events())
    }

    /// The recordings, in order.
    #[getter]
    fn sources<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let record = |source: &Source| {
            let Source { name, fingerprint, size, frame_rate, first_frame, utc_offset, .. } =
                source;
            let started = source.started.map(|time| time.as_secs_f64());
            let fields = (
                name,
                size.width,
                size.height,
                frame_rate,
                fingerprint,
                first_frame,
                started,
                utc_offset,
            );
            records::make(py, "Source", fields)
        };
        self.0.sources().iter().map(record).collect()
    }

    /// The analysis's settings.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.settings().iter().into_py_dict(py)
    }

    fn __len__(&self) -> usize {
        self.0.foreground().len()
    }

    /// A frame as the writer was given it.
    fn __getitem__<'py>(&self, py: Python<'py>, frame: i64) -> Record<'py> {
        let start = if frame < 0 { self.0.frames() } else { 0 };
        let observation =
            start.checked_add_signed(frame).and_then(|frame| self.0.observation(frame));
        records::observation(py, &observation.ok_or_else(|| PyIndexError::new_err(frame))?)
    }

    /// Finds activity in `box=(x, y, w, h)`, lasting changes there with `change=True`, or crossings
    /// of `line=((x1, y1), (x2, y2))`. It also takes `label`, `from_`, `to` and `margin`.
    #[pyo3(signature = (**query))]
    fn search<'py>(
        &self,
        py: Python<'py>,
        query: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let query = settings(query, Query::set)?;
        let hits = py.detach(|| self.0.search(&query)).or_raise()?;
        hits.iter().map(|hit| records::hit(py, hit, self.0.utc(hit.start))).collect()
    }

    /// Schedules a summary with hindsight, and fits it to `length` seconds if that is given.
    #[pyo3(signature = (length = None, **pace))]
    fn schedule<'py>(
        &self,
        py: Python<'py>,
        length: Option<f64>,
        pace: Option<&Bound<'_, PyDict>>,
    ) -> Record<'py> {
        let (length, pace) =
            (length.map(|length| seconds(length, "length")).transpose()?, self::pace(pace)?);
        let schedule = py.detach(|| match length {
            Some(length) => Schedule::fit(&self.0, &pace, length),
            None => Schedule::new(&self.0, &pace),
        });
        let schedule = schedule.or_raise()?;
        let shots = schedule.shots().iter();
        let frames = PyArray1::from_iter(py, shots.clone().map(|shot| shot.frame.cast_signed()));
        let positions =
            PyArray1::from_iter(py, shots.clone().map(|shot| shot.position.cast_signed()));
        let speeds = PyArray1::from_iter(py, shots.map(|shot| shot.speed));
        let (length, rate) = (schedule.length().as_secs_f64(), schedule.frame_rate());
        records::make(py, "Schedule", (frames, positions, speeds, length, rate))
    }
}
