//! Bytes and text that the library makes and the caller owns.

use crate::Outcome;
use crate::boundary::need;
use std::ffi::c_char;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;
use stillwatch_compute::OutOfMemory;

/// Bytes or text that the caller owns, until stillwatch_buffer_free(). Do not change the fields.
#[repr(C)]
#[derive(Debug)]
pub struct stillwatch_buffer {
    /// The bytes, with a NUL after them.
    pub data: *mut c_char,
    /// How many there are, without that NUL.
    pub size: usize,
    /// For the library's use.
    pub capacity: usize,
}

/// Releases a buffer's bytes and zeroes it. NULL or a zeroed buffer does nothing. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_buffer_free(buffer: Option<&mut stillwatch_buffer>) {
    if let Some(buffer) = buffer.filter(|buffer| !buffer.data.is_null()) {
        // SAFETY: `give` took these parts from a `Vec`, and they are zeroed below.
        drop(unsafe { Vec::from_raw_parts(buffer.data.cast::<u8>(), 0, buffer.capacity) });
        *buffer = stillwatch_buffer { data: ptr::null_mut(), size: 0, capacity: 0 };
    }
}

pub(crate) fn give(
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
    bytes: impl Into<Vec<u8>>,
) -> Outcome {
    let (out, mut bytes) = (need(out, "out")?, bytes.into());
    let size = bytes.len();
    bytes.try_reserve_exact(1).map_err(|_| OutOfMemory { bytes: size + 1 })?;
    bytes.push(0);
    let mut bytes = ManuallyDrop::new(bytes);
    out.write(stillwatch_buffer {
        data: bytes.as_mut_ptr().cast(),
        size,
        capacity: bytes.capacity(),
    });
    Ok(())
}
