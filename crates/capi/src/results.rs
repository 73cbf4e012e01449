//! A detector's events, objects and progress.

use crate::boundary::{Growable, need, write_struct};
use crate::{
    guard, nanos, stillwatch_detector, stillwatch_layout, stillwatch_rect, stillwatch_status,
};
use std::ffi::{CStr, c_char};
use std::ptr;
use stillwatch::EventKind;

/// What happened. Later versions may add kinds.
pub type stillwatch_event_kind = u32;
/// A new object has been at rest for its alarm time. It is sent once for each object.
pub const STILLWATCH_EVENT_ABANDONED: stillwatch_event_kind = 1;
/// An abandoned object has gone again.
pub const STILLWATCH_EVENT_CLEARED: stillwatch_event_kind = 2;
/// Something that was part of the scene has gone. It is sent once for each object.
pub const STILLWATCH_EVENT_REMOVED: stillwatch_event_kind = 3;
/// The lighting, the day or night mode, or the view has changed as a whole.
pub const STILLWATCH_EVENT_SCENE_CHANGE: stillwatch_event_kind = 4;
/// Something has begun to move, in a zone if there are any.
pub const STILLWATCH_EVENT_MOTION_START: stillwatch_event_kind = 5;
/// Nothing has moved there for `motion_hold`.
pub const STILLWATCH_EVENT_MOTION_END: stillwatch_event_kind = 6;

pub(crate) const EVENT_KINDS: &[(stillwatch_event_kind, EventKind, &CStr)] = &[
    (STILLWATCH_EVENT_ABANDONED, EventKind::Abandoned, c"abandoned"),
    (STILLWATCH_EVENT_CLEARED, EventKind::Cleared, c"cleared"),
    (STILLWATCH_EVENT_REMOVED, EventKind::Removed, c"removed"),
    (STILLWATCH_EVENT_SCENE_CHANGE, EventKind::SceneChange, c"scene_change"),
    (STILLWATCH_EVENT_MOTION_START, EventKind::MotionStart, c"motion_start"),
    (STILLWATCH_EVENT_MOTION_END, EventKind::MotionEnd, c"motion_end"),
];

/// The name of a kind in event files, such as "scene_change", or "unknown". The text is static.
/// Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_event_name(kind: stillwatch_event_kind) -> *const c_char {
    EVENT_KINDS.iter().find(|entry| entry.0 == kind).map_or(c"unknown", |entry| entry.2).as_ptr()
}

/// The zone that something is in.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_zone {
    /// Its name, or NULL for none. The detector owns the text, until its settings next change.
    pub name: *const c_char,
    /// Its place among the zones, from 0, or -1 for none.
    pub index: isize,
}

impl stillwatch_detector {
    fn zone(&self, index: Option<usize>) -> stillwatch_zone {
        let name = index.and_then(|index| self.zone_names.get(index));
        stillwatch_zone {
            name: name.map_or(ptr::null(), |name| name.as_ptr().cast()),
            index: name.and(index).map_or(-1, usize::cast_signed),
        }
    }
}

/// Something that happened in one frame. Times count from the first frame.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_event {
    /// sizeof(stillwatch_event).
    pub struct_size: u32,
    /// What happened.
    pub kind: stillwatch_event_kind,
    /// The object, from 1. An object's events share its id. Zero where there is no object.
    pub id: u64,
    /// The frame, from 0.
    pub frame: u64,
    /// That frame's time.
    pub time_ns: u64,
    /// When the object came to rest, its place was uncovered, or the motion started.
    pub since_ns: u64,
    /// The track that left the object, or zero.
    pub track: u64,
    /// The object's box, the box around the motion so far, or the whole frame.
    pub bounds: stillwatch_rect,
    /// Where it happened.
    pub zone: stillwatch_zone,
}

// SAFETY: it starts with its size, and holds only numbers and a raw pointer.
unsafe impl Growable for stillwatch_event {}

/// Gives event number `index` of the last frame. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_event(
    detector: Option<&stillwatch_detector>,
    index: usize,
    out: *mut stillwatch_event,
) -> stillwatch_status {
    let event = || {
        let detector = need(detector, "detector")?;
        Ok(detector.inner.events().get(index).map(|event| stillwatch_event {
            struct_size: 0,
            kind: EVENT_KINDS.iter().find(|entry| entry.1 == event.kind).map_or(0, |entry| entry.0),
            id: event.id,
            frame: event.frame,
            time_ns: nanos(event.time),
            since_ns: nanos(event.since),
            track: event.track.unwrap_or(0),
            bounds: event.bounds.into(),
            zone: detector.zone(event.zone),
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, event) })
}

/// An object that is at rest in the scene now.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_object {
    /// sizeof(stillwatch_object).
    pub struct_size: u32,
    /// 1 if it has been reported as abandoned, else 0.
    pub abandoned: u32,
    /// The id that its events carry.
    pub id: u64,
    /// When it came to rest.
    pub since_ns: u64,
    /// Its box.
    pub bounds: stillwatch_rect,
    /// Where it is.
    pub zone: stillwatch_zone,
}

// SAFETY: it starts with its size, and holds only numbers and a raw pointer.
unsafe impl Growable for stillwatch_object {}

/// Gives object number `index` of those at rest, oldest first. Returns STILLWATCH_END after the
/// last. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_object(
    detector: Option<&stillwatch_detector>,
    index: usize,
    out: *mut stillwatch_object,
) -> stillwatch_status {
    let object = || {
        let detector = need(detector, "detector")?;
        Ok(detector.inner.objects().nth(index).map(|object| stillwatch_object {
            struct_size: 0,
            abandoned: object.abandoned.into(),
            id: object.id,
            since_ns: nanos(object.since),
            bounds: object.bounds.into(),
            zone: detector.zone(object.zone),
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, object) })
}

/// Where a detector stands.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_info {
    /// sizeof(stillwatch_info).
    pub struct_size: u32,
    /// The format and size that frames must have.
    pub layout: stillwatch_layout,
    /// 1 once warm-up is over. Masks may hold ghosts until then.
    pub warm: u32,
    /// 1 while learning is stopped.
    pub frozen: u32,
    /// The number of frames so far.
    pub frames: u64,
    /// The time from the first frame to the last.
    pub time_ns: u64,
    /// The number of foreground pixels in the last mask.
    pub foreground: u64,
    /// The vector level in use: "avx512", "avx2", "sse2", "neon" or "portable".
    pub level: [c_char; 16],
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_info {}

/// Tells where the detector stands. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_info(
    detector: Option<&stillwatch_detector>,
    out: *mut stillwatch_info,
) -> stillwatch_status {
    let info = || {
        let detector = stillwatch_detector::get(detector)?;
        let mut level = detector.level().bytes();
        Ok(Some(stillwatch_info {
            struct_size: 0,
            layout: detector.layout().into(),
            warm: detector.is_warm().into(),
            frozen: detector.is_frozen().into(),
            frames: detector.frames(),
            time_ns: nanos(detector.time()),
            foreground: detector.mask().count() as u64,
            level: std::array::from_fn(|_| level.next().unwrap_or(0) as c_char),
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, info) })
}

#[cfg(test)]
mod tests {
    use crate::*;
    use stillwatch::Class::*;

    #[test]
    fn names_and_classes_are_those_of_the_detector() {
        for (_, kind, name) in EVENT_KINDS {
            assert_eq!(name.to_str(), Ok(kind.name()));
        }
        for (class, value) in [
            (Background, STILLWATCH_CLASS_BACKGROUND),
            (Ignored, STILLWATCH_CLASS_IGNORED),
            (Highlight, STILLWATCH_CLASS_HIGHLIGHT),
            (Shadow, STILLWATCH_CLASS_SHADOW),
            (Static, STILLWATCH_CLASS_STATIC),
            (Moving, STILLWATCH_CLASS_MOVING),
        ] {
            assert_eq!(class as u8, value);
        }
    }
}
