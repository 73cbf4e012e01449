//! Rust's errors as Python's exceptions.

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::{PyErr, PyResult, create_exception};
use stillwatch::{ConfigError, FrameError, summarize};
use stillwatch_compute::OutOfMemory;

create_exception!(stillwatch, Error, PyValueError, "A call was refused, and changed nothing.");
create_exception!(stillwatch, LayoutError, Error, "The stream's size or format has changed.");
create_exception!(
    stillwatch,
    DataError,
    Error,
    "A snapshot or index is corrupt, truncated or too new."
);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Cause> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| error.exception()(error.to_string()))
    }
}

/// An error, and the exception that it raises.
trait Cause: ToString {
    fn exception(&self) -> fn(String) -> PyErr {
        Error::new_err
    }
}

impl Cause for ConfigError {}
impl Cause for FrameError {}

impl Cause for OutOfMemory {
    fn exception(&self) -> fn(String) -> PyErr {
        PyMemoryError::new_err
    }
}

impl Cause for stillwatch::Error {
    fn exception(&self) -> fn(String) -> PyErr {
        match self {
            Self::LayoutChanged { .. } => LayoutError::new_err,
            Self::Snapshot(_) => DataError::new_err,
            Self::OutOfMemory(cause) => cause.exception(),
            _ => Error::new_err,
        }
    }
}

impl Cause for summarize::Error {
    fn exception(&self) -> fn(String) -> PyErr {
        if self.is_in_a_setting() { Error::new_err } else { DataError::new_err }
    }
}
