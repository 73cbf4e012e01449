//! The `Detector` class, which takes its size and format from the first frame.

use crate::arrays::{self, Bytes, Encoding, Pixels, USUAL_FORMATS, format_named, written};
use crate::errors::{Error, OrRaise};
use crate::{records, settings};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict};
use stillwatch::{Bitmap, Config, ConfigError, Layout, PixelFormat};

type Core = stillwatch::Detector;
type Records<'py> = PyResult<Vec<Bound<'py, PyAny>>>;
/// What pickle keeps beside the snapshot: the format, range, bit depth, shadows and a due restart.
type Options = (Option<String>, Option<bool>, Option<u32>, bool, bool);

/// Finds the foreground, and what moves, is left or is taken, in the frames of one fixed camera.
///
/// Further keyword arguments are settings, such as `alarm_after=10`. With `shadows`, masks have 127
/// for shadows. `format`, `full_range` and `bit_depth` describe arrays that are not OpenCV's usual
/// grey, BGR or BGRA.
#[pyclass(module = "stillwatch")]
pub struct Detector {
    core: Core,
    pub(crate) encoding: Encoding,
    shadows: bool,
}

impl Detector {
    fn set_mask(
        &mut self,
        mask: Option<&Bound<'_, PyAny>>,
        set: fn(&mut Core, Option<&Bitmap>) -> Result<(), stillwatch::Error>,
    ) -> PyResult<()> {
        let mask = mask.map(arrays::bitmap).transpose()?;
        set(&mut self.core, mask.as_ref()).or_raise()
    }

    pub(crate) fn started(&self) -> PyResult<&Core> {
        let refusal = || Error::new_err("the detector has not seen a frame yet");
        Some(&self.core).filter(|core| core.has_layout()).ok_or_else(refusal)
    }

    fn plane<'py>(
        &self,
        py: Python<'py>,
        write: fn(&Core, &mut [u8], usize) -> Result<(), stillwatch::Error>,
    ) -> PyResult<Bytes<'py>> {
        let (core, Layout { width, height, .. }) = (self.started()?, self.core.layout());
        written(py, &[height, width], None, |out| write(core, out, width))
    }
}

#[pymethods]
impl Detector {
    #[new]
    #[pyo3(signature = (preset = "default", threads = 1, *, shadows = false, format = None, full_range = None, bit_depth = None, **settings))]
    fn new(
        preset: &str,
        threads: u32,
        shadows: bool,
        format: Option<&str>,
        full_range: Option<bool>,
        bit_depth: Option<u32>,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let mut config = Config::preset(preset).or_raise()?;
        config.threads = threads;
        let encoding =
            Encoding { format: format.map(format_named).transpose()?, full_range, bit_depth };
        Ok(Self {
            core: Core::deferred(settings::changed(config, settings)?).or_raise()?,
            encoding,
            shadows,
        })
    }

    /// Analyses the next frame, and returns its mask: 255 for foreground and 0 for the rest.
    ///
    /// `fgmask` and `learningRate` are as in OpenCV. `timestamp` is in seconds, on any clock.
    /// `depth` is a uint16 distance for each pixel, and needs the setting `depth`.
    #[pyo3(signature = (image, fgmask = None, learningRate = -1.0, *, timestamp = None, depth = None))]
    #[pyo3(
        text_signature = "($self, image, fgmask=None, learningRate=-1.0, *, timestamp=None, depth=None)"
    )]
    #[allow(non_snake_case, reason = "OpenCV's name")]
    fn apply<'py>(
        &mut self,
        image: &Bound<'py, PyAny>,
        fgmask: Option<&Bound<'py, PyAny>>,
        learningRate: f64,
        timestamp: Option<f64>,
        depth: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bytes<'py>> {
        let pixels = Pixels::borrow(image, self.encoding.format)?;
        let depth = depth.map(|depth| arrays::words(depth, "depth")).transpose()?;
        let mut frame = pixels.frame(self.encoding)?;
        if let Some(seconds) = timestamp {
            frame = frame.with_timestamp(records::seconds(seconds, "timestamp")?);
        }
        if let Some(depth) = &depth {
            frame = frame.with_depth(depth.as_array()).or_raise()?;
        }
        let Layout { width, height, .. } = frame.layout();
        written(image.py(), &[height, width], fgmask, |out| {
            self.core.apply_with_rate(&frame, learningRate)?;
            match self.shadows {
                true => self.core.write_mask_and_shadows(out, width),
                false => self.core.mask().write_to(out, width),
            }
        })
    }

    /// The background, in the frames' format. 16-bit samples come back as 8-bit.
    #[pyo3(name = "getBackgroundImage", signature = (backgroundImage = None))]
    #[allow(non_snake_case, reason = "OpenCV's name")]
    fn background<'py>(
        &self,
        py: Python<'py>,
        backgroundImage: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bytes<'py>> {
        let mut layout = self.started()?.layout();
        layout.format = match layout.format {
            PixelFormat::Gray16 => PixelFormat::Gray8,
            PixelFormat::P010 => PixelFormat::Nv12,
            format => format,
        };
        let range = self.encoding.range(layout.format);
        written(py, &arrays::shape_of(layout), backgroundImage, |out| {
            self.core.write_background(layout.format, range, out, layout.packed_stride())
        })
    }

    /// Each pixel's `PixelClass` in the last frame.
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.plane(py, Core::write_classes)
    }

    /// Each pixel's probability of being foreground, from 0 to 255. It needs the setting `probability`.
    fn probability<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.plane(py, Core::write_probability)
    }

    /// The last frame's events.
    #[getter]
    fn events<'py>(&self, py: Python<'py>) -> Records<'py> {
        match self.core.events() {
            [] => Ok(Vec::new()),
            _ => records::events(py, &self.core.observation().events),
        }
    }

    /// The last frame's time, share of foreground and events, for an index or a summary.
    fn observation<'py>(&self, py: Python<'py>) -> records::Record<'py> {
        records::observation(py, &self.core.observation())
    }

    /// The objects that are at rest now, oldest first.
    #[getter]
    fn objects<'py>(&self, py: Python<'py>) -> Records<'py> {
        self.core.objects().map(|object| records::object(py, &self.core, object)).collect()
    }

    /// The last frame's blobs, the largest first.
    #[getter]
    fn blobs<'py>(&self, py: Python<'py>) -> Records<'py> {
        self.core.blobs().map(|blob| records::blob(py, blob)).collect()
    }

    /// The last frame's tracks. There are none without the setting `tracking`.
    #[getter]
    fn tracks<'py>(&self, py: Python<'py>) -> Records<'py> {
        self.core.tracks().map(|track| records::track(py, track)).collect()
    }

    /// The parts of the last frame that an object detector should examine, the most urgent first.
    /// There are none without the setting `detections`.
    #[getter]
    fn requests<'py>(&self, py: Python<'py>) -> Records<'py> {
        self.core.requests().map(|request| records::request(py, request)).collect()
    }

    /// Takes all that an object detector found in `area` of a frame, as `(box, label, score)` in the
    /// frame's pixels. By default that is the whole of the last frame. It needs the setting `detections`.
    #[pyo3(signature = (found, *, frame = None, area = None))]
    fn add_detections(
        &mut self,
        found: &Bound<'_, PyAny>,
        frame: Option<u64>,
        area: Option<[usize; 4]>,
    ) -> PyResult<()> {
        let last = self.started()?.frames().saturating_sub(1);
        // One more than the limit is enough to be refused.
        let found = found.try_iter()?.take(stillwatch::MAX_DETECTIONS + 1);
        let found = found.map(|it| records::read_detection(&it?)).collect::<PyResult<Vec<_>>>()?;
        let area = area.map(|[x, y, width, height]| stillwatch::Rect::new(x, y, width, height));
        self.core.add_detections(frame.unwrap_or(last), area, found).or_raise()
    }

    /// The grid of motion cells, with 255 where a moving blob is. None without the setting `motion`.
    #[getter]
    fn motion_cells<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray2<u8>>> {
        self.core.motion_cells().map(|cells| cells.to_array().into_pyarray(py))
    }

    /// Whether motion has started and not yet ended, in the zone of this name or anywhere.
    #[pyo3(signature = (zone = None))]
    fn in_motion(&self, zone: Option<&str>) -> PyResult<bool> {
        let place = |name: &str| {
            let found = self.core.config().zones.iter().position(|zone| zone.name == name);
            found.ok_or_else(|| ConfigError::UnknownZone(name.to_owned()))
        };
        Ok(self.core.in_motion(zone.map(place).transpose().or_raise()?))
    }

    /// Counts a frame that is not analysed, so that later frames keep their numbers and times.
    #[pyo3(signature = (*, timestamp = None))]
    fn skip(&mut self, timestamp: Option<f64>) -> PyResult<()> {
        self.started()?;
        self.core.skip(timestamp.map(|it| records::seconds(it, "timestamp")).transpose()?);
        Ok(())
    }

    /// How often the line of this name has been crossed each way.
    fn line_counts<'py>(&self, py: Python<'py>, name: &str) -> records::Record<'py> {
        let counts = self.core.line_counts(name).or_raise()?;
        records::make(py, "LineCounts", (counts.left_to_right, counts.right_to_left))
    }

    /// The tracks that are in the zone of this name, and those that have entered and left it.
    fn zone_counts<'py>(&self, py: Python<'py>, name: &str) -> records::Record<'py> {
        let counts = self.core.zone_counts(name).or_raise()?;
        records::make(py, "ZoneCounts", (counts.occupancy, counts.entered, counts.exited))
    }

    /// Sets the counts of crossings, entries and exits to zero. Occupancy stays.
    fn reset_counts(&mut self) {
        self.core.reset_counts();
    }

    /// Removes a zone. The next frame ends the motion, stays and alarms that were open in it.
    fn remove_zone(&mut self, name: &str) -> PyResult<()> {
        self.core.remove_zone(name).or_raise()
    }

    /// Removes a line and its counts.
    fn remove_line(&mut self, name: &str) -> PyResult<()> {
        self.core.remove_line(name).or_raise()
    }

    /// Makes a static object part of the scene as soon as it is in plain view, with no event.
    fn dismiss(&mut self, id: u64) -> PyResult<()> {
        self.core.dismiss(id).or_raise()
    }

    /// Sets the pixels that are never foreground: those of `mask` that are not zero.
    fn set_ignore_mask(&mut self, mask: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        self.set_mask(mask, Core::set_ignore_mask)
    }

    /// Sets the pixels whose background stays as it is: those of `mask` that are not zero.
    fn set_do_not_learn_mask(&mut self, mask: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        self.set_mask(mask, Core::set_do_not_learn_mask)
    }

    /// Takes a picture of the empty scene as the background. There is then no warm-up.
    fn set_empty_scene(&mut self, image: &Bound<'_, PyAny>) -> PyResult<()> {
        let pixels = Pixels::borrow(image, self.encoding.format)?;
        let picture = pixels.frame(self.encoding)?;
        image.py().detach(|| self.core.set_empty_scene(&picture)).or_raise()
    }

    /// Forgets the scene and its objects. Settings, masks, frame numbers, times and ids go on.
    fn reset(&mut self) {
        self.core.reset();
    }

    /// Starts again at the next frame, which may have any size and, if one is named, this format.
    #[pyo3(signature = (format = None))]
    fn restart(&mut self, format: Option<&str>) -> PyResult<()> {
        self.encoding.format = format.map(format_named).transpose()?.or(self.encoding.format);
        self.core.restart_at_next_frame();
        Ok(())
    }

    /// Changes live settings and zones, all or none, and keeps the model.
    #[pyo3(signature = (**settings))]
    fn configure(&mut self, settings: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        self.core.reconfigure(settings::changed(self.core.config().clone(), settings)?).or_raise()
    }

    /// Every setting, as text.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.core.config().entries().into_py_dict(py)
    }

    /// Whether learning is stopped. Frames are still classified.
    #[getter]
    fn frozen(&self) -> bool {
        self.core.is_frozen()
    }

    #[setter]
    fn set_frozen(&mut self, frozen: bool) {
        self.core.set_frozen(frozen);
    }

    /// Whether warm-up is over. Masks may hold ghosts until then.
    #[getter]
    fn warm(&self) -> bool {
        self.core.is_warm()
    }

    /// The number of frames so far.
    #[getter]
    fn frames(&self) -> u64 {
        self.core.frames()
    }

    /// Seconds from the first frame to the last.
    #[getter]
    fn time(&self) -> f64 {
        self.core.time().as_secs_f64()
    }

    /// The vector level in use.
    #[getter]
    fn level(&self) -> &'static str {
        self.core.level()
    }

    /// Everything that the detector knows, as bytes that Rust, C and the command can restore too.
    fn snapshot<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let core = self.started()?;
        Ok(PyBytes::new(py, &py.detach(|| core.snapshot()).or_raise()?))
    }

    /// Writes the same bytes to a binary file, a few rows at a time, and never has all in memory.
    fn write_snapshot(&self, file: &Bound<'_, PyAny>) -> PyResult<()> {
        crate::snapshot::write(self.started()?, file)
    }

    /// A snapshot of under 1 MB, which has only a reduced picture of the background.
    fn small_snapshot<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let core = self.started()?;
        Ok(PyBytes::new(py, &py.detach(|| core.small_snapshot()).or_raise()?))
    }

    /// The detector that made a snapshot. The options that describe arrays are not in snapshots.
    #[staticmethod]
    #[pyo3(signature = (snapshot, threads = None, *, shadows = false, full_range = None, bit_depth = None))]
    fn restore(
        py: Python<'_>,
        snapshot: &[u8],
        threads: Option<u32>,
        shadows: bool,
        full_range: Option<bool>,
        bit_depth: Option<u32>,
    ) -> PyResult<Self> {
        let core = py.detach(|| match threads {
            Some(threads) => Core::restore_with_threads(snapshot, threads),
            None => Core::restore(snapshot),
        });
        let core = core.or_raise()?;
        let format = Some(core.layout().format).filter(|format| !USUAL_FORMATS.contains(format));
        Ok(Self { core, encoding: Encoding { format, full_range, bit_depth }, shadows })
    }

    fn __getstate__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>, Options)> {
        let Encoding { format, full_range, bit_depth } = self.encoding;
        let format = format.map(|format| format.to_string());
        let options = (format, full_range, bit_depth, self.shadows, self.core.awaits_layout());
        Ok((PyBytes::new(py, &py.detach(|| self.core.snapshot()).or_raise()?), options))
    }

    fn __setstate__(&mut self, state: (Bound<'_, PyBytes>, Options)) -> PyResult<()> {
        let (snapshot, (format, full_range, bit_depth, shadows, awaits_layout)) = state;
        let format = format.as_deref().map(format_named).transpose()?;
        let mut core = Core::restore(snapshot.as_bytes()).or_raise()?;
        if awaits_layout {
            core.restart_at_next_frame();
        }
        *self = Self { core, encoding: Encoding { format, full_range, bit_depth }, shadows };
        Ok(())
    }
}
