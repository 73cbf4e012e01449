//! Requests to the host's object detector, and its answers.

use crate::boundary::{Growable, bytes, write_struct};
use crate::{Stop, guard, stillwatch_detector, stillwatch_rect, stillwatch_status};
use std::ffi::c_char;
use stillwatch::{Detection, DetectionError, Error, Label, MAX_DETECTIONS, Rect, RequestReason};

/// An object that the host's detector has found.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::AnyBitPattern)]
pub struct stillwatch_detection {
    /// Its left edge, in the pixels of the whole frame.
    pub x: f32,
    /// Its top edge.
    pub y: f32,
    /// Its width.
    pub width: f32,
    /// Its height.
    pub height: f32,
    /// The detector's confidence, from 0 to 1.
    pub score: f32,
    /// What it is, ending in NUL. People must be "person".
    pub label: [c_char; 32],
}

/// Gives all that an object detector found in `area` of the frame of this index, or in all of it for
/// NULL. The frame is the next, or one of the last 512. Call it with a `count` of 0 if nothing was
/// found; `found` may then be NULL. Up to 1024 detections from 64 calls take effect with the next
/// frame. It needs the setting `detections`, and a library built with that feature. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_add_detections(
    detector: Option<&mut stillwatch_detector>,
    frame: u64,
    area: Option<&stillwatch_rect>,
    found: *const stillwatch_detection,
    count: usize,
) -> stillwatch_status {
    guard(|| {
        let detector = stillwatch_detector::get_mut(detector)?;
        const SIZE: usize = size_of::<stillwatch_detection>();
        let found = match count {
            0 => &[],
            // SAFETY: the caller lends `count` detections.
            1..=MAX_DETECTIONS => unsafe { bytes(found.cast(), count * SIZE, "found") }?,
            _ => return Err(Error::from(DetectionError::TooMany).into()),
        };
        let found = found.chunks(SIZE).map(|bytes| {
            let stillwatch_detection { x, y, width, height, score, label } =
                bytemuck::pod_read_unaligned(bytes);
            let label = Label::from_bytes(bytemuck::cast_slice(&label));
            label.map(|label| Detection { bounds: [x, y, width, height], label, score })
        });
        found.clone().try_for_each(|it| it.map(drop)).map_err(|error| Stop::argument(&error))?;
        let area = area.map(|it| {
            Rect::new(it.x as usize, it.y as usize, it.width as usize, it.height as usize)
        });
        Ok(detector.add_detections(frame, area, found.flatten())?)
    })
}

/// Why a part of a frame is worth a look.
pub type stillwatch_request_reason = u32;
/// An object is about to raise an alarm.
pub const STILLWATCH_REQUEST_ALARM: stillwatch_request_reason = 0;
/// No detector has named a track.
pub const STILLWATCH_REQUEST_NEW: stillwatch_request_reason = 1;
/// A track shares its blob with others.
pub const STILLWATCH_REQUEST_MERGED: stillwatch_request_reason = 2;

/// A part of the last frame that the host's object detector should examine.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_request {
    /// sizeof(stillwatch_request).
    pub struct_size: u32,
    /// Why.
    pub reason: stillwatch_request_reason,
    /// The index of the frame.
    pub frame: u64,
    /// The id of the static object for an alarm, and otherwise of the track.
    pub id: u64,
    /// The part to examine. It is square if the frame allows.
    pub area: stillwatch_rect,
    /// The box of the object or track.
    pub subject: stillwatch_rect,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_request {}

/// Gives request number `index` of up to 8, the most urgent first. Returns STILLWATCH_END after the
/// last. A request leaves the list when it is answered. There are none without the setting
/// `detections`. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_request(
    detector: Option<&stillwatch_detector>,
    index: usize,
    out: *mut stillwatch_request,
) -> stillwatch_status {
    let request = || {
        Ok(stillwatch_detector::get(detector)?.requests().nth(index).map(|request| {
            stillwatch_request {
                struct_size: 0,
                reason: match request.reason {
                    RequestReason::Alarm => STILLWATCH_REQUEST_ALARM,
                    RequestReason::New => STILLWATCH_REQUEST_NEW,
                    RequestReason::Merged => STILLWATCH_REQUEST_MERGED,
                },
                frame: request.frame,
                id: request.id,
                area: request.area.into(),
                subject: request.subject.into(),
            }
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, request) })
}
