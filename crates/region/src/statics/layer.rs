//! The pixels of confirmed objects: which object owns each, and what it looks like.

use super::colour::{Colours, allowance, distance};
use crate::Views;
use alloc::boxed::Box;
use core::ops::Range;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist, set_lanes};
use stillwatch_frame::{Bitmap, Occupied, Picture, Rect, Size};

/// How much of an object a frame shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    /// Owned pixels in the mask, whether they show the object or something in front of it.
    pub solid: usize,
    /// Owned pixels that have the object's colour.
    pub alike: usize,
    /// Owned pixels that are both.
    pub visible: usize,
    /// The box around the bolder of the visible pixels.
    pub bounds: Option<Rect>,
}

#[derive(Debug)]
pub struct Layer {
    owned: Bitmap,
    /// The owner of each owned pixel.
    labels: Box<[u8]>,
    appearance: Picture,
    /// Owned pixels that showed background at the last review.
    missing: Bitmap,
    /// Owned pixels that have their object's colour in this frame, and not the background's.
    alike: Bitmap,
}

persist!(Layer { owned, labels, appearance, missing });

impl Layer {
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            owned: Bitmap::new(memory, size)?,
            labels: memory.filled(size.blocks() * LANES, 0)?,
            appearance: Picture::new(memory, size, colour)?,
            missing: Bitmap::new(memory, size)?,
            alike: Bitmap::new(memory, size)?,
        })
    }

    pub fn clear(&mut self) {
        self.owned.fill(false);
    }

    pub fn owned(&self) -> &Bitmap {
        &self.owned
    }

    pub fn alike(&self) -> &Bitmap {
        &self.alike
    }

    pub fn appearance_mut(&mut self) -> &mut Picture {
        &mut self.appearance
    }

    /// The owner of pixel `(x, y)`.
    pub fn owner(&self, x: usize, y: usize) -> Option<u8> {
        self.owned.get(x, y).then(|| self.labels[y * self.appearance.stride() + x])
    }

    /// The colour that an owned pixel should have.
    pub fn colour(&self, x: usize, y: usize) -> [u8; 3] {
        self.appearance.pixel(x, y)
    }

    /// Finds the foreground that no object explains.
    pub fn explain(
        &mut self,
        engine: &Engine,
        views: Views<'_>,
        tolerance: i16,
        novel: &mut Bitmap,
    ) {
        novel.copy_from(views.mask);
        self.alike.fill(false);
        let (appearance, seen) = (self.appearance.planes(), views.picture.planes());
        let (owned, alike, novel) = (self.owned.words(), self.alike.words_mut(), novel.words_mut());
        let mut occupied = Occupied::default();
        dispatch!(engine.level(), isa => while let Some(block) = occupied.next(owned) {
            let (held, seen) = (Colours::load(isa, appearance, block), Colours::load(isa, seen, block));
            let unchanged = !distance(&held, &seen).gt(allowance(isa, views.picture, block, tolerance));
            let faint = distance(&Colours::load(isa, views.background.planes(), block), &seen).gt(tolerance / 2);
            alike[block] = owned[block] & unchanged.bits() & (novel[block] | faint.bits());
            novel[block] &= !alike[block];
        });
    }

    /// Lets appearances drift with the light, and gives up pixels that show background twice running.
    pub fn refresh(&mut self, engine: &Engine, views: Views<'_>) {
        let mut appearance = self.appearance.planes_mut();
        let blocks =
            self.owned.words_mut().iter_mut().enumerate().filter(|(_, owned)| **owned != 0);
        let (missing, alike, mask) =
            (self.missing.words_mut(), self.alike.words(), views.mask.words());
        dispatch!(engine.level(), isa => for (block, owned) in blocks {
            let held = Colours::load(isa, appearance.each_ref().map(|plane| &**plane), block);
            let seen = Colours::load(isa, views.picture.planes(), block);
            held.follow(&seen, isa.mask(alike[block]), isa.mask(0)).store(&mut appearance, block);
            let absent = *owned & !mask[block] & !alike[block];
            *owned &= !(absent & missing[block]);
            missing[block] = absent;
        });
    }

    /// Gives `label` the pixels of `runs` that no other object owns, as `picture` shows them.
    /// Returns how many it did not have before.
    pub fn claim(
        &mut self,
        label: u8,
        runs: impl Iterator<Item = (usize, Range<usize>)>,
        picture: &Picture,
    ) -> usize {
        let mut gained = 0;
        for (y, columns) in runs {
            let row = y * picture.stride();
            let taken = self.owned.count_run(y, columns.clone());
            gained += columns.len() - taken;
            if taken == 0 {
                let span = row + columns.start..row + columns.end;
                self.labels[span.clone()].fill(label);
                let planes = self.appearance.planes_mut().into_iter().zip(picture.planes());
                for (held, seen) in planes.filter(|(held, _)| !held.is_empty()) {
                    held[span.clone()].copy_from_slice(&seen[span.clone()]);
                }
            } else {
                for x in columns.clone() {
                    if self.owner(x, y).is_none_or(|owner| owner == label) {
                        self.labels[row + x] = label;
                        self.appearance.set_pixel(x, y, picture.pixel(x, y));
                    }
                }
            }
            self.owned.fill_run(y, columns.clone(), true);
            self.missing.fill_run(y, columns.clone(), false);
            self.alike.fill_run(y, columns, true);
        }
        gained
    }

    /// Writes the pixels of `label`, which lie within `extent`, to the rows of `out` that it spans.
    pub fn select(&self, engine: &Engine, label: u8, extent: Rect, out: &mut Bitmap) {
        let (size, label) = (self.owned.size(), i16::from(label));
        let rows = extent.intersection(size.rect()).rows();
        let blocks = rows.start * size.row_blocks()..rows.end * size.row_blocks();
        let (out, owned) = (out.words_mut(), self.owned.words());
        dispatch!(engine.level(), isa => for block in blocks {
            out[block] = owned[block];
            if owned[block] != 0 {
                out[block] &= isa.widen(&self.labels[block * LANES..]).xor(label).lt(1).bits();
            }
        });
    }

    /// Counts the [selected](Self::select) `pixels`. Only those that differ from the background by
    /// more than `bold` make up the box, which leaves out the object's shadow and reflection.
    pub fn census(
        &self,
        engine: &Engine,
        pixels: &Bitmap,
        extent: Rect,
        views: Views<'_>,
        bold: i16,
    ) -> Census {
        let (size, mut census, mut bounds) = (pixels.size(), Census::default(), None::<Rect>);
        let extent = extent.intersection(size.rect());
        dispatch!(engine.level(), isa => for y in extent.rows() {
            for word in extent.x / LANES..extent.right().div_ceil(LANES) {
                let block = y * size.row_blocks() + word;
                let own = pixels.words()[block];
                let (solid, alike) = (own & views.mask.words()[block], own & self.alike.words()[block]);
                census.solid += solid.count_ones() as usize;
                census.alike += alike.count_ones() as usize;
                census.visible += (solid & alike).count_ones() as usize;
                let held = Colours::load(isa, self.appearance.planes(), block);
                let known = Colours::load(isa, views.background.planes(), block);
                let boxed = solid & alike & distance(&held, &known).gt(bold).bits();
                // A lone pixel or two should not stretch the box.
                if boxed.count_ones() > 2 {
                    let (first, last) = (boxed.trailing_zeros() as usize, boxed.ilog2() as usize);
                    let span = Rect::new(word * LANES + first, y, last + 1 - first, 1);
                    bounds = Some(bounds.map_or(span, |bounds| bounds.union(span)));
                }
            }
        });
        Census { bounds, ..census }
    }

    /// Takes the frame's colour for the `chosen` ones of the [selected](Self::select) `pixels` that
    /// are foreground and unlike their object.
    pub fn renew(
        &mut self,
        pixels: &Bitmap,
        extent: Rect,
        views: Views<'_>,
        chosen: impl Fn(usize, usize) -> bool,
    ) {
        for y in extent.intersection(pixels.size().rect()).rows() {
            for word in extent.x / LANES..pixels.row(y).len().min(extent.right().div_ceil(LANES)) {
                let unlike =
                    pixels.row(y)[word] & views.mask.row(y)[word] & !self.alike.row(y)[word];
                for x in set_lanes(unlike).map(|lane| word * LANES + lane).filter(|&x| chosen(x, y))
                {
                    self.appearance.set_pixel(x, y, views.picture.pixel(x, y));
                }
            }
        }
    }

    /// Gives up the [selected](Self::select) `pixels`, except those in `kept`.
    pub fn release(&mut self, pixels: &Bitmap, extent: Rect, kept: Option<&Bitmap>) {
        for y in extent.intersection(pixels.size().rect()).rows() {
            for (word, (owned, own)) in
                self.owned.row_mut(y).iter_mut().zip(pixels.row(y)).enumerate()
            {
                *owned &= !own | kept.map_or(0, |kept| kept.row(y)[word]);
            }
        }
    }
}
