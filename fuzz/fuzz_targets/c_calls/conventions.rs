//! What the header asks of every caller, and promises of every call.

use std::mem::{self, MaybeUninit};
use stillwatch_capi::*;

#[track_caller]
pub fn ok(status: stillwatch_status) -> bool {
    assert_ne!(status, STILLWATCH_ERROR_INTERNAL);
    status == STILLWATCH_OK
}

#[track_caller]
pub fn made<T>(make: impl FnOnce(Option<&mut MaybeUninit<T>>) -> stillwatch_status) -> Option<T> {
    let mut out = MaybeUninit::uninit();
    // SAFETY: a call that succeeds has written its output.
    ok(make(Some(&mut out))).then(|| unsafe { out.assume_init() })
}

#[track_caller]
pub fn owned<T>(
    make: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> stillwatch_status,
) -> Option<Box<T>> {
    // SAFETY: handles are freed as boxes.
    made(make).map(|handle| unsafe { Box::from_raw(handle) })
}

/// A zeroed struct with its `struct_size` set. `T` must be one that has the field.
pub unsafe fn sized<T>() -> T {
    // SAFETY: such structs hold only numbers and raw pointers, and start with that field.
    unsafe {
        let mut value: T = mem::zeroed();
        (&raw mut value).cast::<u32>().write(size_of::<T>() as u32);
        value
    }
}

/// Frees what a call has given, if it has.
#[track_caller]
pub fn discard(
    make: impl FnOnce(Option<&mut MaybeUninit<stillwatch_buffer>>) -> stillwatch_status,
) {
    // SAFETY: the buffer is the library's own.
    unsafe { stillwatch_buffer_free(made(make).as_mut()) };
}
