//! Status codes, and the message that goes with the last one.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use stillwatch::{ConfigError, Error, FrameError, summarize};
use stillwatch_compute::OutOfMemory;

/// How a call ended. Failures are negative, and later versions may add more.
pub type stillwatch_status = i32;
/// The call did its work.
pub const STILLWATCH_OK: stillwatch_status = 0;
/// The index is past the end of the list. This is no failure, and sets no message.
pub const STILLWATCH_END: stillwatch_status = 1;
/// A pointer that is needed is NULL.
pub const STILLWATCH_ERROR_NULL: stillwatch_status = -1;
/// An unknown constant, a wrong struct_size, a number out of range, or text that is not UTF-8.
pub const STILLWATCH_ERROR_ARGUMENT: stillwatch_status = -2;
/// A size is empty or past the limits, a stride is impossible, or a buffer is too short.
pub const STILLWATCH_ERROR_BUFFER: stillwatch_status = -3;
/// A preset or setting is unknown, out of range, off but needed, or fixed on a running detector.
pub const STILLWATCH_ERROR_CONFIG: stillwatch_status = -4;
/// The frame has another size or format than the handle was made for.
pub const STILLWATCH_ERROR_LAYOUT_CHANGED: stillwatch_status = -5;
/// Memory could not be had.
pub const STILLWATCH_ERROR_MEMORY: stillwatch_status = -6;
/// Threads could not be started.
pub const STILLWATCH_ERROR_THREADS: stillwatch_status = -7;
/// A snapshot or index is corrupt, truncated or too new.
pub const STILLWATCH_ERROR_DATA: stillwatch_status = -8;
/// No present object has this id.
pub const STILLWATCH_ERROR_NOT_FOUND: stillwatch_status = -9;
/// A fault in the library. The handle's results can no longer be trusted: free it.
pub const STILLWATCH_ERROR_INTERNAL: stillwatch_status = -10;
/// The caller's sink gave up. What it has had so far is incomplete.
pub const STILLWATCH_ERROR_SINK: stillwatch_status = -11;

const MESSAGE_BYTES: usize = 512;

thread_local! {
    // A plain array can report that memory has run out, and leaves nothing to run at thread exit.
    static MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// Why the last call that failed on this thread did so, or "". The text belongs to the library, and
/// lasts until this thread's next failure. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

/// A status other than success, whose message has been recorded.
pub(crate) struct Stop(stillwatch_status);

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

impl Stop {
    pub(crate) const END: Self = Self(STILLWATCH_END);

    pub(crate) fn new(status: stillwatch_status, reason: &dyn Display) -> Self {
        let mut message = [0; MESSAGE_BYTES];
        let text = &mut message[..MESSAGE_BYTES - 1];
        if write!(&mut *text, "{reason}").is_err() {
            // Only a quoted value can be this long. Cut it between characters.
            let whole = text.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
            text[whole..].fill(0);
        }
        MESSAGE.set(message);
        Self(status)
    }

    pub(crate) fn argument(reason: &dyn Display) -> Self {
        Self::new(STILLWATCH_ERROR_ARGUMENT, reason)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Frame(_) | Error::MaskSize { .. } => STILLWATCH_ERROR_BUFFER,
            Error::Config(_) | Error::SwitchedOff(_) => STILLWATCH_ERROR_CONFIG,
            Error::LayoutChanged { .. } => STILLWATCH_ERROR_LAYOUT_CHANGED,
            Error::OutOfMemory(_) => STILLWATCH_ERROR_MEMORY,
            Error::Threads(_) => STILLWATCH_ERROR_THREADS,
            Error::Snapshot(_) => STILLWATCH_ERROR_DATA,
            Error::UnknownObject(_) => STILLWATCH_ERROR_NOT_FOUND,
            _ => STILLWATCH_ERROR_ARGUMENT,
        };
        Self::new(status, &error)
    }
}

impl From<summarize::Error> for Stop {
    fn from(error: summarize::Error) -> Self {
        let is_setting = error.is_in_a_setting();
        Self::new(if is_setting { STILLWATCH_ERROR_CONFIG } else { STILLWATCH_ERROR_DATA }, &error)
    }
}

macro_rules! through_error {
    ($($cause:ty),+) => {$(
        impl From<$cause> for Stop {
            fn from(cause: $cause) -> Self {
                Error::from(cause).into()
            }
        }
    )+};
}
through_error!(FrameError, ConfigError, OutOfMemory);

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> stillwatch_status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => STILLWATCH_OK,
        Ok(Err(Stop(status))) => status,
        Err(panic) => report_panic(panic),
    }
}

#[cold]
fn report_panic(panic: Box<dyn std::any::Any + Send>) -> stillwatch_status {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let reason = formatted.or(panic.downcast_ref().copied()).unwrap_or_default();
    Stop::new(STILLWATCH_ERROR_INTERNAL, &format_args!("internal error: {reason}")).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    fn message() -> String {
        CStr::from_bytes_until_nul(&MESSAGE.get()).unwrap().to_str().unwrap().to_owned()
    }

    #[test]
    fn a_panic_becomes_a_status_with_its_text() {
        assert_eq!(guard(|| panic!("plain")), STILLWATCH_ERROR_INTERNAL);
        assert_eq!(message(), "internal error: plain");
        assert_eq!(guard(|| panic!("{}", message().len())), STILLWATCH_ERROR_INTERNAL);
        assert_eq!(message(), "internal error: 21");
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        Stop::argument(&"é".repeat(400));
        assert_eq!(message(), "é".repeat(255));
    }
}
