//! The `CropStore` class.

use crate::arrays::{Pixels, written};
use crate::detector::Detector;
use crate::errors::OrRaise;
use crate::records;
use pyo3::prelude::*;
use stillwatch::{Crop, Layout, PixelFormat, Range, Size};

/// Keeps a few frames, reduced to at most `longest_side`, to show each `abandoned`, `cleared` and
/// `removed` event in three pictures.
#[pyclass(module = "stillwatch")]
pub struct CropStore(stillwatch::CropStore);

#[pymethods]
impl CropStore {
    #[new]
    #[pyo3(signature = (longest_side = 640))]
    fn new(longest_side: usize) -> PyResult<Self> {
        // The store takes the first frame's layout, as it does after any change.
        let layout = Layout::new(PixelFormat::Gray8, 1, 1);
        stillwatch::CropStore::new(layout, longest_side).map(Self).or_raise()
    }

    /// Takes the image that `detector` has just analysed. Call it for every frame.
    fn observe(&mut self, image: &Bound<'_, PyAny>, detector: &Detector) -> PyResult<()> {
        let pixels = Pixels::borrow(image, detector.encoding.format)?;
        let (frame, core) = (pixels.frame(detector.encoding)?, detector.started()?);
        image.py().detach(|| self.0.observe(&frame, core)).or_raise()
    }

    /// The crops for the last frame's event about the object `id`. There are none for other ids.
    fn crops<'py>(&self, py: Python<'py>, id: u64) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let record = |crop: Crop<'_>| {
            let Size { width, height } = crop.size();
            let image = written(py, &[height, width, 3], None, |out| {
                crop.write(PixelFormat::Bgr, Range::Full, out, 3 * width)
            })?;
            let bounds = records::bounds(py, crop.bounds)?;
            records::make(py, "Crop", (crop.kind.name(), crop.time.as_secs_f64(), bounds, image))
        };
        self.0.crops(id).map(record).collect()
    }
}
