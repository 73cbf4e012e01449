//! Telling scenery that has moved by a pixel or two from objects.
//!
//! Leaves, and edges after a shake, take colours from the background beside them. An object's pixel
//! may do so by chance, but not all of its neighbours too.

use crate::scaled_length;
use stillwatch_compute::{Bytes, Engine, Isa, LANES, Memory, OutOfMemory, dispatch};
use stillwatch_frame::{Bitmap, Occupied, Picture, Size};
use stillwatch_region::RankFilter;

/// How far scenery may have moved, at 320×240.
const REACH: f32 = 1.5;
/// Grey levels by which a colour may lie outside those of its neighbourhood.
const MARGIN: i16 = 12;
/// The 32,768ths of their range by which it may, if that is less: a flat surface explains nothing.
const SPREAD_SHARE: i16 = 16_384;
/// The window that votes, at 320×240.
const NEAR_RADIUS: f32 = 4.0;
/// The share of a window that must have new colours for its foreground to be believed.
const NOVEL_SHARE: f32 = 0.2;

/// Drops foreground that the background beside it explains, unless it lies among some that it cannot.
#[derive(Debug)]
pub struct DisplacementCheck {
    novel: Bitmap,
    believed: Bitmap,
}

impl DisplacementCheck {
    /// A check for pictures of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self { novel: Bitmap::new(memory, size)?, believed: Bitmap::new(memory, size)? })
    }

    /// The part of `foreground` that is believed.
    pub fn apply(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        background: &Picture,
        foreground: &Bitmap,
    ) -> &Bitmap {
        let (size, across) = (picture.size(), scaled_length(REACH, picture.size()).min(LANES));
        self.novel.copy_from(foreground);

        engine.for_each(self.novel.bands_mut().enumerate(), |(band, words)| {
            dispatch!(engine.level(), isa => keep_novel(isa, picture, background, across, band * size.band_blocks(), words));
        });
        RankFilter::sampled(scaled_length(NEAR_RADIUS, size), NOVEL_SHARE).vote(
            engine,
            &self.novel,
            &mut self.believed,
        );
        self.believed.combine(foreground, |believed, foreground| believed & foreground);
        &self.believed
    }
}

#[inline(always)]
fn keep_novel(
    isa: impl Isa,
    picture: &Picture,
    background: &Picture,
    across: usize,
    first: usize,
    words: &mut [u32],
) {
    let (planes, channels) =
        ([picture, background].map(Picture::planes), if picture.has_colour() { 3 } else { 1 });
    let (down, len) = (across * picture.stride(), picture.luma().len());
    let mut occupied = Occupied::default();
    while let Some(block) = occupied.next(words) {
        let at = (first + block) * LANES;
        if at < LANES || at + 2 * LANES > len {
            continue;
        }
        let neighbours = [
            at - across,
            at + across,
            at.checked_sub(down).unwrap_or(at),
            if at + down < len { at + down } else { at },
        ];
        let (mut outside, mut spread) = (Bytes::ZERO, Bytes::ZERO);
        for (seen, known) in planes[0].iter().zip(planes[1]).take(channels) {
            let known = &known[..len];
            let (seen, middle) = (Bytes::load(&seen[at..]), Bytes::load(&known[at..]));
            let (mut low, mut high) = (middle, middle);
            for neighbour in neighbours {
                let value = Bytes::load(&known[neighbour..]);
                (low, high) = (low.min(value), high.max(value));
            }
            spread = spread.saturating_add(high.saturating_sub(low));
            outside =
                outside.saturating_add(low.saturating_sub(seen).max(seen.saturating_sub(high)));
        }
        let (outside, spread) = (isa.widen(&outside.0), isa.widen(&spread.0));
        words[block] &= outside.gt(spread.mul_round(SPREAD_SHARE).min(MARGIN)).bits();
    }
}
