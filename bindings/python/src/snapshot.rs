//! Writing a snapshot to a Python file.

use crate::errors::OrRaise;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use stillwatch::{Detector, Error};

enum Failure {
    Detector(Error),
    File(PyErr),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Detector(error)
    }
}

pub fn write(detector: &Detector, file: &Bound<'_, PyAny>) -> PyResult<()> {
    match detector.write_snapshot(|part| write_all(file, part).map_err(Failure::File)) {
        Ok(()) => Ok(()),
        Err(Failure::Detector(error)) => Err(error).or_raise(),
        Err(Failure::File(error)) => Err(error),
    }
}

fn write_all(file: &Bound<'_, PyAny>, mut bytes: &[u8]) -> PyResult<()> {
    while !bytes.is_empty() {
        let taken = file.call_method1("write", (PyBytes::new(file.py(), bytes),))?;
        // An unbuffered file may take only a part. A writer that returns no count takes all.
        bytes = bytes.get(taken.extract().unwrap_or(bytes.len())..).unwrap_or_default();
    }
    Ok(())
}
