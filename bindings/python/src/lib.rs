//! The native half of the Python package. `python/stillwatch/_native.pyi` holds its types.

mod arrays;
mod crops;
mod detector;
mod errors;
mod onvif;
mod records;
mod settings;
mod snapshot;
mod summary;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::crops::CropStore;
    #[pymodule_export]
    use super::detector::Detector;
    #[pymodule_export]
    use super::errors::{DataError, Error, LayoutError};
    #[pymodule_export]
    use super::onvif::OnvifWriter;
    #[pymodule_export]
    use super::settings::{memory_needed, presets, settings};
    #[pymodule_export]
    use super::summary::{Index, IndexWriter, Scheduler};

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's name")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
