//! Snapshots that need little memory, or little room.

use crate::boundary::need;
use crate::{
    STILLWATCH_ERROR_SINK, Stop, give, guard, stillwatch_buffer, stillwatch_detector,
    stillwatch_status,
};
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

/// Takes the next `size` bytes, which last for the call alone. Returns 0, or else to give up. It
/// may not throw, jump, or make an Exclusive call on the handle.
pub type stillwatch_sink =
    Option<unsafe extern "C" fn(context: *mut c_void, data: *const c_void, size: usize) -> c_int>;

/// Gives `sink` the bytes of stillwatch_detector_snapshot() in order, a few rows at a time, so that
/// they are never all in memory. `context` is passed on, and may be NULL. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_write_snapshot(
    detector: Option<&stillwatch_detector>,
    sink: stillwatch_sink,
    context: *mut c_void,
) -> stillwatch_status {
    guard(|| {
        let (detector, sink) = (stillwatch_detector::get(detector)?, need(sink, "sink")?);
        detector.write_snapshot(|part| {
            // SAFETY: the caller's function takes its own context, and bytes that last for the call.
            match unsafe { sink(context, part.as_ptr().cast(), part.len()) } {
                0 => Ok(()),
                code => {
                    Err(Stop::new(STILLWATCH_ERROR_SINK, &format_args!("the sink returned {code}")))
                }
            }
        })
    })
}

/// Gives a snapshot of under 1 MB, for a camera's flash, which the caller owns. It has only a reduced
/// picture of the background. stillwatch_detector_restore() takes it as it takes any other. Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_small_snapshot(
    detector: Option<&stillwatch_detector>,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| give(out, stillwatch_detector::get(detector)?.small_snapshot()?))
}
