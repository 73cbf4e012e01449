//! What surrounds the content: the signature, the framing of records, and the checksum.

use crate::Error;
use crate::cursor::Cursor;
use twox_hash::XxHash64;

/// The version that is written, and the newest that is read.
pub const VERSION: u32 = 2;
/// The greatest length of a snapshot, which is the most that a 32-bit CPU can hold in one buffer.
pub const MAX_BYTES: usize = i32::MAX as usize;

pub const MAGIC: &[u8; 8] = b"STLWSNAP";
/// The magic and the version.
pub const SIGNATURE_BYTES: usize = 12;
/// A record's kind and length.
pub const RECORD_HEADER_BYTES: usize = 5;
const CHECKSUM_BYTES: usize = 8;

/// The kinds of record. Readers skip those that they do not know.
pub mod kind {
    pub const END: u8 = 0;
    pub const STATE: u8 = 1;
    pub const COLOUR_ROW: u8 = 2;
    pub const DEPTH_ROW: u8 = 3;
    pub const REVISION: u8 = 4;
    pub const CACHE: u8 = 5;
}

/// The version of a snapshot whose length and checksum are right.
pub fn check(snapshot: &[u8]) -> Result<u32, Error> {
    let given = snapshot.len();
    let rest = |at: usize, needed: usize| {
        let truncated = Error::Truncated { expected: at + needed, given };
        snapshot.get(at..).filter(|rest| rest.len() >= needed).map(Cursor).ok_or(truncated)
    };
    let limited = |length: u64| match usize::try_from(length).unwrap_or(usize::MAX) {
        length @ ..=MAX_BYTES => Ok(length),
        length => Err(Error::TooLarge(length)),
    };
    if !snapshot.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
        return Err(Error::NotASnapshot);
    }
    let mut header = rest(MAGIC.len(), 8 + CHECKSUM_BYTES)?;
    let version = header.u32()?;
    let expected = match version {
        1 => limited(header.u32()?.into())?,
        VERSION => {
            let mut at = SIGNATURE_BYTES;
            loop {
                let mut record = rest(at, RECORD_HEADER_BYTES + CHECKSUM_BYTES)?;
                let (kind, len) = (record.u8()?, record.u32()?);
                at = limited((at + RECORD_HEADER_BYTES) as u64 + u64::from(len))?;
                if kind == kind::END {
                    break at + CHECKSUM_BYTES;
                }
            }
        }
        _ => return Err(Error::Version(version)),
    };
    let (sealed, checksum) = snapshot.split_at(given - CHECKSUM_BYTES);
    if given < expected {
        Err(Error::Truncated { expected, given })
    } else if given > expected {
        Err(Error::Overlong { expected, given })
    } else if XxHash64::oneshot(0, sealed).to_le_bytes() != checksum {
        Err(Error::Checksum)
    } else {
        Ok(version)
    }
}

/// What lies between the signature and the checksum of a snapshot that has been checked.
pub fn content(snapshot: &[u8]) -> Cursor<'_> {
    Cursor(&snapshot[SIGNATURE_BYTES..snapshot.len() - CHECKSUM_BYTES])
}
