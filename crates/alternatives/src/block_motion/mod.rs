//! Foreground from two frames and no background.
//!
//! Blocks are matched with the last frame. Their commonest vector is the camera's motion. A block
//! moves if its own vector fits it clearly better than the camera's. The pixels that have changed,
//! and are joined to such a block, make the mask. Opening and closing by reconstruction then remove
//! specks and fill holes without moving any outline.

mod matching;
mod reconstruction;

use crate::{BackgroundModel, Tolerance};
use matching::{Matcher, SIDE};
use reconstruction::Reconstruction;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Picture, Rect, Size};

/// Opening removes the parts that hold no square of this radius.
const OPENING_RADIUS: usize = 1;
/// Closing fills the holes that hold no square of this radius.
const CLOSING_RADIUS: usize = 12;

/// Finds what moves against the dominant motion, from the second picture on.
///
/// Its probabilities are 0 and 255, and its background is the last picture.
#[derive(Debug)]
pub struct BlockMotion {
    last: Picture,
    matcher: Matcher,
    changed: Bitmap,
    mask: Bitmap,
    reconstruction: Reconstruction,
}

persist!(BlockMotion { last, matcher });

impl BlockMotion {
    /// A model that awaits its first [picture](BackgroundModel::restart).
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            last: Picture::new(memory, size, colour)?,
            matcher: Matcher::new(memory, size)?,
            changed: Bitmap::new(memory, size)?,
            mask: Bitmap::new(memory, size)?,
            reconstruction: Reconstruction::new(memory, size)?,
        })
    }

    /// Where the scene lay in the picture before, from where it lies now: pixels across and down.
    pub fn dominant_motion(&self) -> [i16; 2] {
        self.matcher.dominant
    }

    /// Marks the pixels that differ by over `limit` from where the camera's motion has put the last picture.
    fn find_changes(&mut self, engine: &Engine, picture: &Picture, limit: i16) {
        let (matcher, blocks, [across, down]) =
            (&self.matcher, picture.size().row_blocks(), self.matcher.dominant);
        // A moving camera is also off by part of a pixel, so values towards a neighbour's are unchanged.
        let neighbours: &[[i16; 2]] =
            if [across, down] == [0, 0] { &[] } else { &[[-1, 0], [1, 0], [0, -1], [0, 1]] };
        engine.for_each(self.changed.bands_mut().enumerate(), |(band, words)| {
            dispatch!(engine.level(), isa => {
                for (block, word) in (band * SIDE * blocks..).zip(words) {
                    let (x, y) = (block % blocks * LANES, block / blocks);
                    let centre = isa.widen(matcher.reference(x, y, [across, down]));
                    let (mut low, mut high) = (centre, centre);
                    for [right, below] in neighbours {
                        let halfway = (centre + isa.widen(matcher.reference(x, y, [across + right, down + below]))) >> 1;
                        (low, high) = (low.min(halfway), high.max(halfway));
                    }
                    let seen = isa.widen(&picture.luma()[block * LANES..]);
                    *word = (seen - high).max(low - seen).gt(limit).bits();
                }
            });
        });
        self.changed.trim();
    }
}

impl BackgroundModel for BlockMotion {
    /// Only a restart of every pixel has an effect, since each picture replaces the last anyway.
    fn restart(&mut self, _: &Engine, picture: &Picture, pixels: &Bitmap) {
        if pixels.count() == pixels.size().area() {
            copy(picture, &mut self.last);
            self.matcher.forget();
        }
    }

    fn classify(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        tolerance: Tolerance,
        out: &mut Picture,
    ) {
        let (size, area) = (picture.size(), (SIDE * SIDE) as f32);
        self.matcher.search(engine, &self.last, picture);
        let limit = 1.0 + tolerance.threshold * f32::from(self.matcher.noise) / area;
        self.find_changes(engine, picture, limit as i16);

        // What the camera has just brought into view has nothing to be compared with.
        let [across, down] = self.matcher.dominant.map(isize::from);
        let span = |shift: isize, len: usize| {
            (-shift).max(0) as usize..len.saturating_sub(shift.max(0) as usize)
        };
        self.mask.fill(false);
        self.mask.fill_rect(
            Rect::spanning(span(across, size.width), span(down, size.height))
                .intersection(size.rect()),
            true,
        );
        self.changed.combine(&self.mask, |changed, seen_before| changed & seen_before);

        self.mask.fill(false);
        for block in self.matcher.moving_blocks((limit * area / 2.0) as u16) {
            self.mask.fill_rect(block.intersection(size.rect()), true);
        }
        reconstruction::reconstruct(&mut self.mask, &self.changed);
        self.reconstruction.open(engine, &mut self.mask, OPENING_RADIUS);
        self.reconstruction.close(engine, &mut self.mask, CLOSING_RADIUS);

        let [out, ..] = out.planes_mut();
        dispatch!(engine.level(), isa => {
            for (out, &word) in out.as_chunks_mut::<LANES>().0.iter_mut().zip(self.mask.words()) {
                *out = isa.mask(word).select(255, 0).bytes();
            }
        });
        copy(picture, &mut self.last);
    }

    fn learn(&mut self, _: &Engine, _: &Picture, _: Tolerance, _: &Bitmap) {}

    fn background(&self) -> &Picture {
        &self.last
    }
}

fn copy(from: &Picture, to: &mut Picture) {
    to.planes_mut().into_iter().zip(from.planes()).for_each(|(to, from)| to.copy_from_slice(from));
}
