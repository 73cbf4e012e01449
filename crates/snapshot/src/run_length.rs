//! Run-length coding for the cache, most of which is empty.
//!
//! The code is a series of groups: a count of bytes and a count of repeats, in two bytes each; those
//! bytes; and so many repeats of their last eight. No library's output is sure to be the same on
//! every CPU, as a snapshot's must be.

use crate::Error;
use crate::cursor::Cursor;
use alloc::vec::Vec;

const WORD: usize = 8;
/// The most bytes that are coded at a time.
pub const CHUNK: usize = 1 << 15;

pub fn encode(mut bytes: &[u8], out: &mut Vec<u8>) {
    while !bytes.is_empty() {
        let words = bytes.as_chunks::<WORD>().0;
        let (literal, repeats) = match words.windows(2).position(|pair| pair[0] == pair[1]) {
            Some(at) => {
                let repeats = words[at + 1..].iter().take_while(|&word| *word == words[at]);
                ((at + 1) * WORD, repeats.count())
            }
            None => (bytes.len(), 0),
        };
        out.extend_from_slice(
            [literal, repeats].map(|count| (count as u16).to_le_bytes()).as_flattened(),
        );
        out.extend_from_slice(&bytes[..literal]);
        bytes = &bytes[literal + repeats * WORD..];
    }
}

/// Gives `sink` the bytes that `code` stands for: some, and how many times they come.
pub fn decode(code: &[u8], sink: &mut dyn FnMut(&[u8], usize)) -> Result<(), Error> {
    let mut code = Cursor(code);
    while !code.0.is_empty() {
        let (len, repeats) = (code.u16()?, code.u16()?);
        let literal = code.take(len.into())?;
        sink(literal, 1);
        sink(&literal[literal.len().saturating_sub(WORD)..], repeats.into());
    }
    Ok(())
}
