//! The index's bytes: a signature, then Protocol Buffers records, each with a length and a checksum.
//!
//! This is a released format, described in `docs/index-format.md`. Add fields under new tags, which
//! older readers skip. Never change what a tag means.

use crate::Error;
use alloc::{string::String, vec::Vec};
use core::time::Duration;
use prost::Message;
use twox_hash::XxHash64;

/// The first bytes of every index.
pub const INDEX_MAGIC: [u8; 8] = *b"SWINDEX\0";
/// The version of the format. It changes only if older readers would misread an index.
pub const INDEX_VERSION: u32 = 2;

#[derive(Message)]
pub struct Record {
    #[prost(message, repeated, tag = "1")]
    pub settings: Vec<Setting>,
    /// A recording that starts before this record's frames.
    #[prost(message, optional, tag = "2")]
    pub source: Option<Source>,
    /// For each frame, the nanoseconds since the one before.
    #[prost(uint64, repeated, tag = "3")]
    pub steps: Vec<u64>,
    #[prost(float, repeated, tag = "4")]
    pub foreground: Vec<f32>,
    /// Those of this record's last frame.
    #[prost(message, repeated, tag = "5")]
    pub events: Vec<Event>,
    #[prost(bool, tag = "6")]
    pub is_last: bool,
    /// More frames, in place of `steps` and `foreground`.
    #[prost(bytes, tag = "7")]
    pub packed_frames: Vec<u8>,
    /// That of the frames from this record on.
    #[cfg(feature = "search")]
    #[prost(message, optional, tag = "8")]
    pub size: Option<Size>,
    #[cfg(feature = "search")]
    #[prost(bytes, tag = "9")]
    pub activity: Vec<u8>,
    #[cfg(feature = "search")]
    #[prost(bytes, tag = "10")]
    pub tracks: Vec<u8>,
    /// Those that `tracks` refers to.
    #[cfg(feature = "search")]
    #[prost(string, repeated, tag = "11")]
    pub labels: Vec<String>,
}

#[cfg(feature = "search")]
#[derive(Clone, Copy, Message)]
pub struct Size {
    #[prost(uint32, tag = "1")]
    pub width: u32,
    #[prost(uint32, tag = "2")]
    pub height: u32,
}

#[derive(Message)]
pub struct Setting {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct Source {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub fingerprint: String,
    #[prost(uint32, tag = "3")]
    pub width: u32,
    #[prost(uint32, tag = "4")]
    pub height: u32,
    #[prost(double, tag = "5")]
    pub frame_rate: f64,
    #[prost(uint64, optional, tag = "6")]
    pub started: Option<u64>,
    #[prost(sint32, tag = "7")]
    pub utc_offset: i32,
}

#[derive(Message)]
pub struct Event {
    #[prost(string, tag = "1")]
    pub kind: String,
    #[prost(uint64, tag = "2")]
    pub id: u64,
    #[prost(uint64, tag = "3")]
    pub since: u64,
    #[prost(uint32, tag = "4")]
    pub x: u32,
    #[prost(uint32, tag = "5")]
    pub y: u32,
    #[prost(uint32, tag = "6")]
    pub width: u32,
    #[prost(uint32, tag = "7")]
    pub height: u32,
    #[prost(string, optional, tag = "8")]
    pub zone: Option<String>,
    #[prost(uint64, optional, tag = "9")]
    pub track: Option<u64>,
    #[prost(uint64, optional, tag = "10")]
    pub timestamp: Option<u64>,
    #[prost(string, optional, tag = "11")]
    pub label: Option<String>,
    #[prost(float, optional, tag = "12")]
    pub confidence: Option<f32>,
    #[prost(uint64, optional, tag = "13")]
    pub owner_left: Option<u64>,
    #[prost(uint64, optional, tag = "14")]
    pub taken_at: Option<u64>,
    #[prost(string, optional, tag = "15")]
    pub reason: Option<String>,
    #[prost(string, optional, tag = "16")]
    pub cause: Option<String>,
    #[prost(string, optional, tag = "17")]
    pub line: Option<String>,
    #[prost(string, optional, tag = "18")]
    pub direction: Option<String>,
    #[prost(uint64, optional, tag = "19")]
    pub count: Option<u64>,
    #[prost(uint64, optional, tag = "20")]
    pub occupancy: Option<u64>,
}

pub fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

pub fn signature() -> Vec<u8> {
    [&INDEX_MAGIC[..], &INDEX_VERSION.to_le_bytes()].concat()
}

/// What follows the signature.
pub fn after_signature(bytes: &[u8]) -> Result<&[u8], Error> {
    let rest = bytes.strip_prefix(&INDEX_MAGIC).and_then(<[u8]>::split_first_chunk);
    let (&version, rest) = rest.ok_or(Error::NotAnIndex)?;
    match u32::from_le_bytes(version) {
        1..=INDEX_VERSION => Ok(rest),
        version => Err(Error::Version(version)),
    }
}

fn checksum(body: &[u8]) -> [u8; 4] {
    (XxHash64::oneshot(0, body) as u32).to_le_bytes()
}

pub fn append(record: &Record, out: &mut Vec<u8>) {
    let body = record.encode_to_vec();
    out.extend((body.len() as u32).to_le_bytes());
    out.extend(checksum(&body));
    out.extend(body);
}

/// The first record's body and what follows it, unless it is cut short or damaged.
pub fn split_record(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (&length, rest) = bytes.split_first_chunk()?;
    let (&stated, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
    (checksum(body) == stated).then_some((body, rest))
}
