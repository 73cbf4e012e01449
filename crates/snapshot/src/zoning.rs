//! What a detector knows of its zones and lines. The rules of `state.rs` hold here too.

use crate::Bounds;
use alloc::{string::String, vec::Vec};
use prost::Message;

/// The identity of zones, and what is owed to those that have gone.
#[derive(Clone, PartialEq, Message)]
pub struct Zoning {
    /// The zones of the settings.
    #[prost(message, repeated, tag = "1")]
    pub zones: Vec<ZoneName>,
    /// Zones that have been removed, and that events still refer to.
    #[prost(message, repeated, tag = "2")]
    pub removed: Vec<ZoneName>,
    /// Every id that a zone has had is less than this.
    #[prost(uint32, tag = "3")]
    pub next_id: u32,
    /// Events for the next frame, which end what was open in zones that have gone.
    #[prost(message, repeated, tag = "4")]
    pub closings: Vec<Closing>,
    /// An encoded [`Rules`], so that a build without rules needs no code for it.
    #[prost(bytes, tag = "5")]
    pub rules: Vec<u8>,
}

/// A zone's id and name.
#[derive(Clone, PartialEq, Message)]
pub struct ZoneName {
    /// Its id.
    #[prost(uint32, tag = "1")]
    pub id: u32,
    /// Its name.
    #[prost(string, tag = "2")]
    pub name: String,
}

/// An event that ends something in a zone that has gone.
#[derive(Clone, PartialEq, Message)]
pub struct Closing {
    /// `motion_end`, `exited` or `cleared`.
    #[prost(string, tag = "1")]
    pub kind: String,
    /// The zone's id.
    #[prost(uint32, tag = "2")]
    pub zone: u32,
    /// The object, or zero.
    #[prost(uint64, tag = "3")]
    pub object: u64,
    /// The stream time at which it began.
    #[prost(uint64, tag = "4")]
    pub since: u64,
    /// Its box.
    #[prost(message, required, tag = "5")]
    pub bounds: Bounds,
    /// The track.
    #[prost(uint64, optional, tag = "6")]
    pub track: Option<u64>,
    /// The label of the object or track.
    #[prost(string, optional, tag = "7")]
    pub label: Option<String>,
    /// The tracks that remain in the zone.
    #[prost(uint64, optional, tag = "8")]
    pub occupancy: Option<u64>,
}

/// Counts, and the tracks that may yet change them.
#[derive(Clone, PartialEq, Message)]
pub struct Rules {
    /// The tracks that have been seen lately.
    #[prost(message, repeated, tag = "1")]
    pub subjects: Vec<Subject>,
    /// One for each line of the settings, in their order.
    #[prost(message, repeated, tag = "2")]
    pub lines: Vec<LineRule>,
    /// The same for zones.
    #[prost(message, repeated, tag = "3")]
    pub zones: Vec<ZoneRule>,
}

impl Rules {
    /// The bytes for [`Zoning::rules`].
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode_to_vec()
    }

    /// The rules in those bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, crate::Error> {
        Self::decode(bytes).map_err(|_| crate::Error::Corrupt("impossible rules"))
    }
}

/// A track as it was last seen.
#[derive(Clone, PartialEq, Message)]
pub struct Subject {
    /// Its id.
    #[prost(uint64, tag = "1")]
    pub id: u64,
    /// Its box.
    #[prost(message, required, tag = "2")]
    pub bounds: Bounds,
    /// Its label.
    #[prost(string, optional, tag = "3")]
    pub label: Option<String>,
    /// The watched time of that sighting.
    #[prost(uint64, tag = "4")]
    pub seen: u64,
    /// Whether it is known to have ended.
    #[prost(bool, tag = "5")]
    pub ended: bool,
}

/// What has crossed a line.
#[derive(Clone, PartialEq, Message)]
pub struct LineRule {
    /// The count of crossings from left to right.
    #[prost(uint64, tag = "1")]
    pub left_to_right: u64,
    /// The count of the others.
    #[prost(uint64, tag = "2")]
    pub right_to_left: u64,
    /// Crossings that have not been counted yet.
    #[prost(message, repeated, tag = "3")]
    pub pending: Vec<Crossing>,
}

/// A crossing that its track may yet take back.
#[derive(Clone, PartialEq, Message)]
pub struct Crossing {
    /// The track.
    #[prost(uint64, tag = "1")]
    pub track: u64,
    /// Its direction.
    #[prost(bool, tag = "2")]
    pub left_to_right: bool,
    /// Its stream time.
    #[prost(uint64, tag = "3")]
    pub time: u64,
}

/// Who has been in a zone.
#[derive(Clone, PartialEq, Message)]
pub struct ZoneRule {
    /// The count of entries.
    #[prost(uint64, tag = "1")]
    pub entered: u64,
    /// The count of exits.
    #[prost(uint64, tag = "2")]
    pub exited: u64,
    /// The stays that have not ended.
    #[prost(message, repeated, tag = "3")]
    pub stays: Vec<Stay>,
}

/// A track's stay in a zone.
#[derive(Clone, PartialEq, Message)]
pub struct Stay {
    /// The track.
    #[prost(uint64, tag = "1")]
    pub track: u64,
    /// Whether its entry has been reported.
    #[prost(bool, tag = "2")]
    pub entered: bool,
    /// Whether it has been reported as loitering.
    #[prost(bool, tag = "3")]
    pub loitering: bool,
    /// The stream time of its start.
    #[prost(uint64, tag = "4")]
    pub since: u64,
    /// The watched time of its start.
    #[prost(uint64, tag = "5")]
    pub first_inside: u64,
    /// The watched time at which the track was last inside.
    #[prost(uint64, tag = "6")]
    pub last_inside: u64,
}
