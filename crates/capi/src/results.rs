//! A detector's events, objects and progress.

use crate::boundary::{Growable, need, write_struct};
use crate::{
    STILLWATCH_HAS_CONFIDENCE, STILLWATCH_HAS_OWNER_LEFT, STILLWATCH_HAS_TIMESTAMP, guard, has,
    label_text, nanos, stillwatch_detector, stillwatch_event, stillwatch_has, stillwatch_layout,
    stillwatch_rect, stillwatch_status, stillwatch_zone,
};
use std::ffi::c_char;
use std::mem::offset_of;
use stillwatch::Confidence;

/// Gives event number `index` of the last frame. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_event(
    detector: Option<&stillwatch_detector>,
    index: usize,
    out: *mut stillwatch_event,
) -> stillwatch_status {
    let event = || {
        let detector = need(detector, "detector")?;
        let Some(event) = detector.inner.events().get(index) else { return Ok(None) };
        let zone = detector.place(detector.inner.zone_name(event), event.zone);
        let line = event.line.map(|line| detector.inner.lines()[line].name.as_str());
        Ok(Some(event.renamed(Some(event.kind), zone, detector.place(line, event.line)).into()))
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
    /// Which of the numbers below have a value. The others are zero.
    pub has: stillwatch_has,
    /// How sure it is that this is an object, from 0 to 1.
    pub confidence: f32,
    /// `since_ns` on the host's clock, counted back from the latest timestamp.
    pub since_timestamp_ns: u64,
    /// When its owner went away from it.
    pub owner_left_ns: u64,
    /// What it is, such as "vehicle", or "".
    pub label: [c_char; 32],
}

// SAFETY: it starts with its size, and holds only numbers and a raw pointer.
unsafe impl Growable for stillwatch_object {
    const FIRST_SIZE: usize = offset_of!(Self, has);
}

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
        let Some(object) = detector.inner.objects().nth(index) else { return Ok(None) };
        let zone = object.zone.map(|zone| detector.inner.zones()[zone].name.as_str());
        let since_timestamp = detector.inner.timestamp_at(object.since);
        Ok(Some(stillwatch_object {
            struct_size: 0,
            abandoned: object.abandoned.into(),
            id: object.id,
            since_ns: nanos(object.since),
            bounds: object.bounds.into(),
            zone: detector.place(zone, object.zone).unwrap_or(stillwatch_zone::NONE),
            has: has(STILLWATCH_HAS_TIMESTAMP, since_timestamp)
                | has(STILLWATCH_HAS_CONFIDENCE, object.confidence)
                | has(STILLWATCH_HAS_OWNER_LEFT, object.owner_left),
            confidence: object.confidence.map_or(0.0, Confidence::get),
            since_timestamp_ns: since_timestamp.map_or(0, nanos),
            owner_left_ns: object.owner_left.map_or(0, nanos),
            label: label_text(object.label),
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
    /// The vector level in use: "avx512", "avx2", "sse4.2", "sse2", "neon" or "portable".
    pub level: [c_char; 16],
    /// 1 while the next frame may have any format and size.
    pub awaits_layout: u32,
    /// Zero.
    pub reserved: u32,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_info {
    const FIRST_SIZE: usize = offset_of!(Self, awaits_layout);
}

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
            awaits_layout: detector.awaits_layout().into(),
            reserved: 0,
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
    fn classes_are_those_of_the_detector() {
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
