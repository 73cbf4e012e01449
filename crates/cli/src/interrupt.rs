//! Stopping between two frames when the user asks.

use std::sync::atomic::{AtomicBool, Ordering};

/// The shell's status for a command that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C or a termination signal end the input. A second one exits at once.
pub fn catch() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(EXIT_STATUS.into());
        }
    })
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
