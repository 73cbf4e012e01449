//! Reading little-endian values from the front of a slice.

use crate::error::Flaw;

pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Flaw> {
        self.0.split_off(..len).ok_or(Flaw::EndsEarly)
    }

    pub fn skip(&mut self, len: usize) -> Result<(), Flaw> {
        self.take(len).map(drop)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Flaw> {
        let (&bytes, rest) = self.0.split_first_chunk().ok_or(Flaw::EndsEarly)?;
        self.0 = rest;
        Ok(bytes)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Flaw> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16, Flaw> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, Flaw> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Flaw> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32, Flaw> {
        self.array().map(f32::from_le_bytes)
    }

    /// Bytes that follow their own 4-byte length.
    pub fn counted(&mut self) -> Result<&'a [u8], Flaw> {
        let len = self.u32()?;
        self.take(len as usize)
    }

    pub fn end(self) -> Result<(), Flaw> {
        if self.0.is_empty() { Ok(()) } else { Err(Flaw::TooLong) }
    }
}
