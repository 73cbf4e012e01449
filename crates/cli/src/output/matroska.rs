//! Just enough Matroska (RFC 9559) to hand ffmpeg raw frames with their timestamps.

use crate::video::{Appearance, Rate};
use std::time::Duration;
use stillwatch::Layout;

const EBML: &[u8] = &[0x1a, 0x45, 0xdf, 0xa3];
const DOC_TYPE: &[u8] = &[0x42, 0x82];
const SEGMENT: &[u8] = &[0x18, 0x53, 0x80, 0x67];
const INFO: &[u8] = &[0x15, 0x49, 0xa9, 0x66];
const TIMESTAMP_SCALE: &[u8] = &[0x2a, 0xd7, 0xb1];
const TRACKS: &[u8] = &[0x16, 0x54, 0xae, 0x6b];
const TRACK_ENTRY: &[u8] = &[0xae];
const TRACK_NUMBER: &[u8] = &[0xd7];
const TRACK_TYPE: &[u8] = &[0x83];
const CODEC_ID: &[u8] = &[0x86];
const DEFAULT_DURATION: &[u8] = &[0x23, 0xe3, 0x83];
const VIDEO: &[u8] = &[0xe0];
const PIXEL_WIDTH: &[u8] = &[0xb0];
const PIXEL_HEIGHT: &[u8] = &[0xba];
const DISPLAY_WIDTH: &[u8] = &[0x54, 0xb0];
const DISPLAY_HEIGHT: &[u8] = &[0x54, 0xba];
const COLOUR: &[u8] = &[0x55, 0xb0];
const MATRIX_COEFFICIENTS: &[u8] = &[0x55, 0xb1];
const TRANSFER_CHARACTERISTICS: &[u8] = &[0x55, 0xba];
const PRIMARIES: &[u8] = &[0x55, 0xbb];
const FOUR_CC: &[u8] = &[0x2e, 0xb5, 0x24];
const CLUSTER: &[u8] = &[0x1f, 0x43, 0xb6, 0x75];
const TIMESTAMP: &[u8] = &[0xe7];
const SIMPLE_BLOCK: &[u8] = &[0xa3];
const UNKNOWN_SIZE: &[u8] = &[0xff];

/// The start of an element whose body is `body` and then `more` bytes that the caller writes.
fn open_element(id: &[u8], body: &[u8], more: usize) -> Vec<u8> {
    let size = 1 << 56 | (body.len() + more) as u64;
    [id, &size.to_be_bytes(), body].concat()
}

fn element(id: &[u8], body: &[u8]) -> Vec<u8> {
    open_element(id, body, 0)
}

fn number(id: &[u8], value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

/// The start of a stream of grey or I420 frames, timed in microseconds.
pub fn header(layout: Layout, appearance: Appearance, rate: Rate) -> Vec<u8> {
    let (across, down) = appearance.pixel_aspect.unwrap_or((1, 1));
    let colour = [
        number(MATRIX_COEFFICIENTS, appearance.colour.matrix.into()),
        number(TRANSFER_CHARACTERISTICS, appearance.colour.transfer.into()),
        number(PRIMARIES, appearance.colour.primaries.into()),
    ];
    let video = [
        number(PIXEL_WIDTH, layout.width as u64),
        number(PIXEL_HEIGHT, layout.height as u64),
        number(DISPLAY_WIDTH, layout.width as u64 * u64::from(across)),
        number(DISPLAY_HEIGHT, layout.height as u64 * u64::from(down)),
        element(COLOUR, &colour.concat()),
        element(FOUR_CC, if layout.format.has_colour() { b"I420" } else { b"Y800" }),
    ];
    let track = [
        number(TRACK_NUMBER, 1),
        number(TRACK_TYPE, 1),
        element(CODEC_ID, b"V_UNCOMPRESSED"),
        number(DEFAULT_DURATION, u64::from(rate.seconds) * 1_000_000_000 / u64::from(rate.frames)),
        element(VIDEO, &video.concat()),
    ];
    [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        [SEGMENT, UNKNOWN_SIZE].concat(),
        element(INFO, &number(TIMESTAMP_SCALE, 1000)),
        element(TRACKS, &element(TRACK_ENTRY, &track.concat())),
    ]
    .concat()
}

/// What comes before the `len` bytes of a frame.
pub fn frame_header(time: Duration, len: usize) -> Vec<u8> {
    // Track 1, no offset from the cluster's time, a key frame.
    let block = open_element(SIMPLE_BLOCK, &[0x81, 0, 0, 0x80], len);
    open_element(CLUSTER, &[number(TIMESTAMP, time.as_micros() as u64), block].concat(), len)
}
