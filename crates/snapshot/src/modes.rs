//! Rows of a Gaussian mixture.
//!
//! Neighbours often share a weight, a count or a variance, so each mode stores only the values that
//! differ from those of the last mode of the same rank in its row.

use crate::Error;
use crate::cursor::Cursor;
use crate::envelope::kind;
use alloc::vec::Vec;

/// The most modes of a pixel.
pub const MAX_MODES: usize = 8;

/// One mode, in fixed point.
///
/// | Place | Value | One is |
/// |---|---|---|
/// | 0 | The weight, which is zero for a free slot | 16,384 |
/// | 1 | The inverse of the number of observations, the next one included | 32,768 |
/// | 2 to 4 | The means of full-range Y, Cb and Cr. Grey has the first alone | 128 |
/// | 5 to 7 | Their variances. If only the first is given, it is that of the whole distance | 16 |
pub type Mode = [i16; 8];

/// Room for the modes of one pixel, heaviest first.
pub type Pixel = [Mode; MAX_MODES];

/// The mixtures that a snapshot can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Mixture {
    /// The background's colours.
    Colour = kind::COLOUR_ROW,
    /// Its distances, as grey levels.
    Depth = kind::DEPTH_ROW,
}

/// Appends a row. `read` fills in the modes of a column, and returns how many there are.
pub fn encode(columns: usize, read: &mut dyn FnMut(usize, &mut Pixel) -> usize, out: &mut Vec<u8>) {
    let (mut pixel, mut last) = (Pixel::default(), Pixel::default());
    let mut bytes = [0; 1 + MAX_MODES * (1 + size_of::<Mode>())];
    for x in 0..columns {
        let (count, mut len) = (read(x, &mut pixel), 1);
        bytes[0] = count as u8;
        for (mode, last) in pixel[..count].iter().zip(&mut last) {
            let (flags_at, mut flags) = (len, 0);
            len += 1;
            // Noise would defeat a branch, so every value is written, and a repeat is overwritten.
            for place in 0..mode.len() {
                let differs = mode[place] != last[place];
                bytes[len..len + 2].copy_from_slice(&mode[place].to_le_bytes());
                flags |= u8::from(differs) << place;
                len += 2 * usize::from(differs);
            }
            (bytes[flags_at], *last) = (flags, *mode);
        }
        out.extend_from_slice(&bytes[..len]);
    }
}

/// Gives `write` each column of a row, and its modes.
pub fn decode(
    row: &[u8],
    columns: usize,
    write: &mut dyn FnMut(usize, &[Mode]),
) -> Result<(), Error> {
    let (mut row, mut last) = (Cursor(row), Pixel::default());
    for x in 0..columns {
        let modes = last.get_mut(..row.u8()?.into()).ok_or(Error::Corrupt("too many modes"))?;
        for mode in &mut *modes {
            let flags = row.u8()?;
            for (_, value) in
                mode.iter_mut().enumerate().filter(|(place, _)| flags >> place & 1 == 1)
            {
                *value = row.u16()? as i16;
            }
        }
        write(x, modes);
    }
    Ok(row.end()?)
}
