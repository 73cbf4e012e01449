//! The `OnvifWriter` class.

use crate::detector::Detector;
use crate::errors::OrRaise;
use crate::records::seconds;
use pyo3::prelude::*;

/// Describes each frame of one detector as an ONVIF `tt:MetadataStream` document.
///
/// `source` is the token by which its events name the video source.
#[pyclass(module = "stillwatch")]
pub struct OnvifWriter(stillwatch::OnvifWriter);

#[pymethods]
impl OnvifWriter {
    #[new]
    fn new(source: &str) -> Self {
        Self(stillwatch::OnvifWriter::new(source))
    }

    /// The document for the detector's last frame. `utc` is that frame's time, as `time.time()`
    /// gives it. Call it once for every frame.
    fn write(&mut self, detector: &Detector, utc: f64) -> PyResult<String> {
        self.0.write(detector.started()?, seconds(utc, "utc")?).or_raise()
    }

    /// A document which says that the host has lost the stream, or has it again.
    fn write_signal(&mut self, lost: bool, utc: f64) -> PyResult<String> {
        self.0.write_signal(lost, seconds(utc, "utc")?).or_raise()
    }
}
