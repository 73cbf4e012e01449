//! The values that version 1 was made of. Rows were padded to blocks of 32 pixels.

use super::settings::Settings;
use crate::cursor::Cursor;
use crate::error::Flaw;
use crate::{Bounds, Grid, Region};
use alloc::string::String;

pub const BLOCK: usize = 32;
pub const BAND_ROWS: usize = 8;
/// The bytes of a time, and of a box.
pub const TIME: usize = 8;
pub const BOX: usize = 16;

/// The bytes that are still to be read, and all that decides their layout.
pub struct Input<'a> {
    pub bytes: Cursor<'a>,
    /// The pixels that were analysed.
    pub grid: Grid,
    pub colour: bool,
    pub settings: Settings<'a>,
}

/// The place of a pixel in a padded plane.
pub fn place(grid: Grid, x: usize, y: usize) -> usize {
    y * grid.columns.next_multiple_of(BLOCK) + x
}

#[derive(Clone, Copy)]
pub struct Bitmap<'a>(Grid, &'a [u8]);

impl Bitmap<'_> {
    pub fn get(&self, x: usize, y: usize) -> bool {
        self.1[place(self.0, x, y) / 8] >> (x % 8) & 1 == 1
    }

    pub fn count(&self) -> usize {
        self.1.iter().map(|byte| byte.count_ones() as usize).sum()
    }

    pub fn region(&self) -> Region {
        Region::from_fn(self.0, &|x, y| self.get(x, y), None)
    }
}

#[derive(Clone, Copy)]
pub struct Picture<'a>(Grid, [&'a [u8]; 3]);

impl Picture<'_> {
    pub fn get(&self, x: usize, y: usize) -> [u8; 3] {
        self.1.map(|plane| plane.get(place(self.0, x, y)).copied().unwrap_or(128))
    }
}

impl<'a> Input<'a> {
    pub fn blocks(&self) -> usize {
        self.grid.columns.div_ceil(BLOCK) * self.grid.rows
    }

    pub fn bands(&self) -> usize {
        self.grid.rows.div_ceil(BAND_ROWS)
    }

    pub fn flag(&mut self) -> Result<bool, Flaw> {
        Ok(self.bytes.u8()? != 0)
    }

    pub fn optional_u64(&mut self) -> Result<Option<u64>, Flaw> {
        self.flag()?.then(|| self.bytes.u64()).transpose()
    }

    pub fn skip_optional(&mut self, len: usize) -> Result<(), Flaw> {
        if self.flag()? { self.bytes.skip(len) } else { Ok(()) }
    }

    /// The length of a list that could hold `most` items.
    pub fn list(&mut self, most: u32) -> Result<u32, Flaw> {
        Some(self.bytes.u32()?).filter(|&len| len <= most).ok_or(Flaw::LongList)
    }

    pub fn skip_list(&mut self, item_bytes: usize) -> Result<(), Flaw> {
        let len = self.bytes.u32()? as usize;
        self.bytes.skip(len.saturating_mul(item_bytes))
    }

    pub fn bitmap(&mut self) -> Result<Bitmap<'a>, Flaw> {
        Ok(Bitmap(self.grid, self.bytes.take(4 * self.blocks())?))
    }

    pub fn skip_bitmaps(&mut self, count: usize) -> Result<(), Flaw> {
        self.bytes.skip(count * 4 * self.blocks())
    }

    /// One byte for each pixel.
    pub fn plane(&mut self) -> Result<&'a [u8], Flaw> {
        self.bytes.take(BLOCK * self.blocks())
    }

    pub fn picture(&mut self) -> Result<Picture<'a>, Flaw> {
        let luma = self.plane()?;
        let [cb, cr] = if self.colour { [self.plane()?, self.plane()?] } else { [&[][..]; 2] };
        Ok(Picture(self.grid, [luma, cb, cr]))
    }

    /// A box whose unit is `scale` input pixels.
    pub fn bounds(&mut self, scale: usize) -> Result<Bounds, Flaw> {
        let mut side = || Ok(self.bytes.u32()?.saturating_mul(scale as u32));
        Ok(Bounds { x: side()?, y: side()?, width: side()?, height: side()? })
    }

    /// The name of a zone, which was known by its place in the list.
    pub fn zone(&mut self) -> Result<Option<String>, Flaw> {
        let place = self.flag()?.then(|| self.bytes.u32()).transpose()?;
        Ok(place.and_then(|place| self.settings.zone(place as usize)).map(String::from))
    }
}
