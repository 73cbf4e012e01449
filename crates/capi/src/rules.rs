//! Zones and lines on a running detector: removing them, and their counts.

use crate::boundary::{Growable, need, text, write_struct};
use crate::{change_settings, guard, stillwatch_detector, stillwatch_status};
use std::ffi::c_char;

/// Removes a zone. The next frame ends what was open in it, with `motion_end`, `exited` and
/// `cleared`, and the objects that it had reported become part of the scene. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_remove_zone(
    detector: Option<&mut stillwatch_detector>,
    name: *const c_char,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the text. It is copied, as it may be the detector's own.
        let name = unsafe { text(name, "name") }?.to_owned();
        change_settings(detector, |detector| detector.remove_zone(&name))
    })
}

/// Removes a line and its counts. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_remove_line(
    detector: Option<&mut stillwatch_detector>,
    name: *const c_char,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the text. It is copied, as it may be the detector's own.
        let name = unsafe { text(name, "name") }?.to_owned();
        change_settings(detector, |detector| detector.remove_line(&name))
    })
}

/// How often a line has been crossed each way.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_line_counts {
    /// sizeof(stillwatch_line_counts).
    pub struct_size: u32,
    /// Zero.
    pub reserved: u32,
    /// Crossings in the direction STILLWATCH_DIRECTION_LEFT_TO_RIGHT.
    pub left_to_right: u64,
    /// Those the other way.
    pub right_to_left: u64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_line_counts {}

/// Gives the counts of the line of this name. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_line_counts(
    detector: Option<&stillwatch_detector>,
    name: *const c_char,
    out: *mut stillwatch_line_counts,
) -> stillwatch_status {
    let counts = || {
        // SAFETY: the caller lends the text.
        let name = unsafe { text(name, "name") }?;
        let counts = stillwatch_detector::get(detector)?.line_counts(name)?;
        Ok(Some(stillwatch_line_counts {
            struct_size: 0,
            reserved: 0,
            left_to_right: counts.left_to_right,
            right_to_left: counts.right_to_left,
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, counts) })
}

/// The tracks that are in a zone, and those that have come and gone.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_zone_counts {
    /// sizeof(stillwatch_zone_counts).
    pub struct_size: u32,
    /// Zero.
    pub reserved: u32,
    /// Those that are in it now.
    pub occupancy: u64,
    /// Entries so far.
    pub entered: u64,
    /// Exits so far.
    pub exited: u64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_zone_counts {}

/// Gives the counts of the zone of this name. It needs the setting `tracking`. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_zone_counts(
    detector: Option<&stillwatch_detector>,
    name: *const c_char,
    out: *mut stillwatch_zone_counts,
) -> stillwatch_status {
    let counts = || {
        // SAFETY: the caller lends the text.
        let name = unsafe { text(name, "name") }?;
        let counts = stillwatch_detector::get(detector)?.zone_counts(name)?;
        Ok(Some(stillwatch_zone_counts {
            struct_size: 0,
            reserved: 0,
            occupancy: counts.occupancy,
            entered: counts.entered,
            exited: counts.exited,
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, counts) })
}

/// Sets the counts of crossings, entries and exits to zero. Occupancy stays. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_reset_counts(
    detector: Option<&mut stillwatch_detector>,
) -> stillwatch_status {
    guard(|| need(detector, "detector").map(|detector| detector.inner.reset_counts()))
}
