//! A detector's blobs, motion and tracks.

use crate::boundary::{Growable, bytes_mut, need, text, write_struct};
use crate::{guard, nanos, stillwatch_detector, stillwatch_rect, stillwatch_status, write_bitmaps};
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;
use stillwatch::{ConfigError, Error, TrackKind, TrackState};

/// A connected piece of the foreground.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_blob {
    /// sizeof(stillwatch_blob).
    pub struct_size: u32,
    /// 1 if it has lasted and has lately moved, else 0.
    pub moving: u32,
    /// The number of its pixels.
    pub area: u64,
    /// The smallest box around it.
    pub bounds: stillwatch_rect,
    /// The mean column of its pixels' centres.
    pub centroid_x: f32,
    /// Their mean row.
    pub centroid_y: f32,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_blob {}

/// Gives blob number `index` of the last frame, the largest first. Returns STILLWATCH_END after the
/// last. There are none with both `motion` and `tracking` off. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_blob(
    detector: Option<&stillwatch_detector>,
    index: usize,
    out: *mut stillwatch_blob,
) -> stillwatch_status {
    let blob = || {
        Ok(stillwatch_detector::get(detector)?.blobs().nth(index).map(|blob| stillwatch_blob {
            struct_size: 0,
            moving: blob.moving.into(),
            area: blob.area as u64,
            bounds: blob.bounds.into(),
            centroid_x: blob.centroid.x,
            centroid_y: blob.centroid.y,
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, blob) })
}

/// Gives 1 if motion has started and not yet ended in the zone of this name or, for NULL, anywhere.
/// Else it gives 0. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_in_motion(
    detector: Option<&stillwatch_detector>,
    zone: *const c_char,
    out: Option<&mut MaybeUninit<c_int>>,
) -> stillwatch_status {
    guard(|| {
        let detector = stillwatch_detector::get(detector)?;
        // SAFETY: the caller lends the text.
        let name = (!zone.is_null()).then(|| unsafe { text(zone, "zone") }).transpose()?;
        let zone = name.map(|name| {
            let found = detector.config().zones.iter().position(|zone| zone.name == name);
            found.ok_or_else(|| ConfigError::UnknownZone(name.to_owned()))
        });
        need(out, "out")?.write(detector.in_motion(zone.transpose()?).into());
        Ok(())
    })
}

/// Writes a byte for each of the `motion_columns` by `motion_rows` cells, in rows `stride` apart: 255
/// where a moving blob is, and 0 elsewhere. It needs the setting `motion`. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_write_motion_cells(
    detector: Option<&stillwatch_detector>,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    guard(|| {
        let cells = stillwatch_detector::get(detector)?.motion_cells();
        let cells = cells.ok_or(Error::SwitchedOff("motion"))?;
        // SAFETY: the caller lends the buffer.
        write_bitmaps(cells.size(), &[(cells, 255)], unsafe { bytes_mut(out, size) }?, stride)
    })
}

/// The broad class of a track's label.
pub type stillwatch_track_kind = u32;
/// Something else, or there is too little evidence to say.
pub const STILLWATCH_TRACK_UNKNOWN: stillwatch_track_kind = 0;
/// A person.
pub const STILLWATCH_TRACK_PEDESTRIAN: stillwatch_track_kind = 1;
/// A vehicle of any sort.
pub const STILLWATCH_TRACK_VEHICLE: stillwatch_track_kind = 2;

/// How a track's box was found in the last frame.
pub type stillwatch_track_state = u32;
/// From blobs of its own.
pub const STILLWATCH_STATE_VISIBLE: stillwatch_track_state = 0;
/// Within a blob that it shares with other tracks.
pub const STILLWATCH_STATE_MERGED: stillwatch_track_state = 1;
/// By prediction alone.
pub const STILLWATCH_STATE_HIDDEN: stillwatch_track_state = 2;
/// It has stopped for so long that it is a static object.
pub const STILLWATCH_STATE_RESTING: stillwatch_track_state = 3;

/// A moving object that is followed from frame to frame.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_track {
    /// sizeof(stillwatch_track).
    pub struct_size: u32,
    /// What it seems to be.
    pub kind: stillwatch_track_kind,
    /// From 1, and never given out again. Static objects have ids of their own.
    pub id: u64,
    /// When it was first seen.
    pub since_ns: u64,
    /// Its box.
    pub bounds: stillwatch_rect,
    /// Pixels a second to the right.
    pub velocity_x: f32,
    /// Pixels a second down.
    pub velocity_y: f32,
    /// How its box was found.
    pub state: stillwatch_track_state,
    /// Zero.
    pub reserved: u32,
    /// What a detector has called it, or "person" or "vehicle" where the mask shows that, or "".
    pub label: [c_char; 32],
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_track {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, label);
}

/// Gives track number `index` of the last frame. Returns STILLWATCH_END after the last. There are
/// none without the setting `tracking`. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_track(
    detector: Option<&stillwatch_detector>,
    index: usize,
    out: *mut stillwatch_track,
) -> stillwatch_status {
    let track = || {
        Ok(stillwatch_detector::get(detector)?.tracks().nth(index).map(|track| stillwatch_track {
            struct_size: 0,
            kind: match track.kind {
                TrackKind::Unknown => STILLWATCH_TRACK_UNKNOWN,
                TrackKind::Pedestrian => STILLWATCH_TRACK_PEDESTRIAN,
                TrackKind::Vehicle => STILLWATCH_TRACK_VEHICLE,
            },
            id: track.id,
            since_ns: nanos(track.since),
            bounds: track.bounds.into(),
            velocity_x: track.velocity.x,
            velocity_y: track.velocity.y,
            state: match track.state {
                TrackState::Visible => STILLWATCH_STATE_VISIBLE,
                TrackState::Merged => STILLWATCH_STATE_MERGED,
                TrackState::Hidden => STILLWATCH_STATE_HIDDEN,
                TrackState::Resting => STILLWATCH_STATE_RESTING,
            },
            reserved: 0,
            label: crate::label_text(track.label),
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, track) })
}
