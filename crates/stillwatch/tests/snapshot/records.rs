//! Taking a snapshot apart and putting it together again, as `docs/snapshots.md` describes it.

use prost::Message;
use std::{fs::File, io::Read};
use stillwatch_snapshot::State;
use twox_hash::XxHash64;

pub const SIGNATURE_BYTES: usize = 12;
pub const STATE: u8 = 1;
pub const COLOUR_ROW: u8 = 2;
pub const REVISION: u8 = 4;
pub const CACHE: u8 = 5;

/// A snapshot that is committed beside these tests.
pub fn stored(name: &str) -> Vec<u8> {
    let path = format!("{}/tests/snapshot/{name}.snapshot.gz", env!("CARGO_MANIFEST_DIR"));
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

/// Makes the checksum, and the length that version 1 has, right again after `edit`.
pub fn resealed(mut snapshot: Vec<u8>, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    snapshot.truncate(snapshot.len() - 8);
    edit(&mut snapshot);
    if snapshot[8] == 1 {
        let length = snapshot.len() as u32 + 8;
        snapshot[SIGNATURE_BYTES..][..4].copy_from_slice(&length.to_le_bytes());
    }
    snapshot.extend(XxHash64::oneshot(0, &snapshot).to_le_bytes());
    snapshot
}

/// The snapshot after `edit` has had the list of its records, each a kind and a body.
pub fn with_records(snapshot: &[u8], edit: impl FnOnce(&mut Vec<(u8, Vec<u8>)>)) -> Vec<u8> {
    let (mut rest, mut records) = (&snapshot[SIGNATURE_BYTES..snapshot.len() - 8], Vec::new());
    while let Some((&[kind, length @ ..], tail)) = rest.split_first_chunk::<5>() {
        let body;
        (body, rest) = tail.split_at(u32::from_le_bytes(length) as usize);
        records.push((kind, body.to_vec()));
    }
    edit(&mut records);
    resealed(snapshot.to_vec(), |bytes| {
        bytes.truncate(SIGNATURE_BYTES);
        for (kind, body) in records {
            bytes.extend([&[kind][..], &(body.len() as u32).to_le_bytes(), &body].concat());
        }
    })
}

pub fn with_state(snapshot: &[u8], edit: impl FnOnce(&mut State)) -> Vec<u8> {
    with_records(snapshot, |records| {
        let mut state = State::decode(&records[0].1[..]).unwrap();
        edit(&mut state);
        records[0] = (STATE, state.encode_to_vec());
    })
}

/// The snapshot as a release with another algorithm would have written it.
pub fn of_another_revision(snapshot: &[u8]) -> Vec<u8> {
    with_records(snapshot, |records| {
        for (_, body) in records.iter_mut().filter(|(kind, _)| [REVISION, CACHE].contains(kind)) {
            body.reverse();
        }
    })
}
