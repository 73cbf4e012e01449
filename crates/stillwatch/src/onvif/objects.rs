//! Tracks and objects at rest, as the objects of ONVIF's scene description.

use crate::{Detector, EventKind, Label, Rect, TrackState};
use alloc::{string::String, vec::Vec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    Idle,
    Removed,
}

#[derive(Debug)]
pub struct Object {
    pub id: u64,
    pub bounds: Rect,
    pub label: Option<Label>,
    pub behaviour: Option<Behaviour>,
}

/// ONVIF has one series of ids, so tracks take the even ones and objects at rest the odd ones.
pub fn track_id(track: u64) -> u64 {
    track.wrapping_mul(2)
}

pub fn static_id(object: u64) -> u64 {
    object.wrapping_mul(2) | 1
}

/// ONVIF's word for a label. It has no spaces, as lists are parted by them.
pub fn class(label: Label) -> String {
    if label == Label::PERSON {
        return "Human".into();
    }
    let mut class = label.name().replace(char::is_whitespace, "_");
    class.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    class
}

pub fn in_frame(detector: &Detector) -> Vec<Object> {
    let tracks = detector.tracks().map(|track| Object {
        id: track_id(track.id),
        bounds: track.bounds,
        label: track.label,
        behaviour: (track.state == TrackState::Resting).then_some(Behaviour::Idle),
    });
    let at_rest = detector.objects().map(|object| Object {
        id: static_id(object.id),
        bounds: object.bounds,
        label: object.label,
        behaviour: Some(Behaviour::Idle),
    });
    let removals = detector.events().iter().filter(|event| event.kind == EventKind::Removed);
    let removed = removals.map(|event| Object {
        id: static_id(event.id),
        bounds: event.bounds,
        label: event.label,
        behaviour: Some(Behaviour::Removed),
    });
    tracks.chain(at_rest).chain(removed).collect()
}
