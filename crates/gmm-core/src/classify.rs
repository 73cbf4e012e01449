//! Telling foreground from background, without changing the model.

use crate::band::specialise;
use crate::gaussian::{Gaussian, Sample};
use crate::rules::{MEAN_BITS, Rules};
use crate::{Band, MAX_MODES};
use stillwatch_compute::{Block, Isa, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Occupied, Picture, Size};

/// A picture, and how to look at it. All parts have the mixture's size.
#[derive(Clone, Copy, Debug)]
pub struct Observation<'a> {
    /// The pixels.
    pub picture: &'a Picture,
    /// Pixels that are neither classified nor learnt.
    pub ignored: Option<&'a Bitmap>,
    /// For each pixel, 16ths of a squared grey level that widen every mode when matching.
    pub variance_inflation: Option<&'a [Block]>,
    /// The mixture as [`Band::render`] last drew it, with no change since. Classifying then reads the
    /// modes only where a pixel is not plainly background, which saves most of its memory traffic.
    pub rendered: Option<&'a Picture>,
}

impl<'a> Observation<'a> {
    /// The whole picture, with no variance inflation.
    pub fn of(picture: &'a Picture) -> Self {
        Self { picture, ignored: None, variance_inflation: None, rendered: None }
    }

    /// For each block from `first` on, which starts a row, the pixels to look at.
    #[inline(always)]
    pub(crate) fn watched(&self, first: usize) -> impl Iterator<Item = u32> + use<'a> {
        let size = self.picture.size();
        let (row_blocks, ignored) =
            (size.row_blocks(), self.ignored.map_or(&[][..], Bitmap::words));
        let last = u32::MAX >> (row_blocks * 32 - size.width);
        let mut column = 0;
        (first..).map(move |block| {
            column = if column == row_blocks { 1 } else { column + 1 };
            (if column == row_blocks { last } else { u32::MAX }) & !ignored.get(block).unwrap_or(&0)
        })
    }
}

/// The pixels that match no background mode, in three classes that never overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segmentation {
    /// Something else than the background.
    pub foreground: Bitmap,
    /// The background in less light.
    pub shadow: Bitmap,
    /// The background in more light.
    pub highlight: Bitmap,
}

persist!(Segmentation { foreground, shadow, highlight });

impl Segmentation {
    /// All background.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            foreground: Bitmap::new(memory, size)?,
            shadow: Bitmap::new(memory, size)?,
            highlight: Bitmap::new(memory, size)?,
        })
    }

    /// The foreground, shadow and highlight words of each band.
    pub fn bands_mut(&mut self) -> impl Iterator<Item = [&mut [u32]; 3]> + Send {
        let bands = self
            .foreground
            .bands_mut()
            .zip(self.shadow.bands_mut())
            .zip(self.highlight.bands_mut());
        bands.map(|((foreground, shadow), highlight)| [foreground, shadow, highlight])
    }
}

impl Band<'_> {
    /// Fills the band's foreground, shadow and highlight words.
    pub fn classify(
        &self,
        seen: Observation<'_>,
        [foreground, shadow, highlight]: [&mut [u32]; 3],
    ) {
        specialise!(self.find_unmatched(seen, foreground));
        shadow.fill(0);
        highlight.fill(0);
        self.find_lighting(seen, [foreground, shadow, highlight]);
    }

    #[inline(always)]
    fn find_unmatched<I: Isa, const C: usize, const V: usize>(
        &self,
        isa: I,
        seen: Observation<'_>,
        out: &mut [u32],
    ) {
        let rules = *self.rules;
        for (block, (out, watched)) in
            out.iter_mut().zip(seen.watched(self.first_block)).enumerate()
        {
            *out = watched;
            if watched != 0
                && let Some(rendered) = seen.rendered
            {
                *out &= doubtful::<I, C, V>(
                    isa,
                    seen.picture,
                    rendered,
                    self.first_block + block,
                    &rules,
                );
            }
        }
        // Every pixel has a first mode, so this loop has no branch that noise could make erratic.
        let mut occupied = Occupied::default();
        while let Some(block) = occupied.next(out) {
            let sample = Sample::<I, C>::load(isa, &seen, self.first_block + block);
            out[block] &= self.gaussian::<I, C, V>(isa, block).misses(&sample, &rules).bits();
        }
        let mut occupied = Occupied::default();
        while let Some(block) = occupied.next(out) {
            let (unmatched, header) = (&mut out[block], &self.headers[block]);
            for mode in 1..self.shape.modes.min(MAX_MODES) {
                let background = header.background[mode];
                if *unmatched & background == 0 {
                    break;
                }
                let sample = Sample::<I, C>::load(isa, &seen, self.first_block + block);
                let misses =
                    self.gaussian::<I, C, V>(isa, self.slot(block, mode)).misses(&sample, &rules);
                *unmatched &= misses.bits() | !background;
            }
        }
    }
}

/// The pixels that might miss a mode of the least variance, whose mean rounds to `rendered`.
#[inline(always)]
fn doubtful<I: Isa, const C: usize, const V: usize>(
    isa: I,
    picture: &Picture,
    rendered: &Picture,
    block: usize,
    rules: &Rules,
) -> u32 {
    const HALF_LEVEL: i16 = 1 << (MEAN_BITS - 1);
    let mut sample = Sample::<I, C>::load(isa, &Observation::of(picture), block);
    let mut narrowest = Gaussian::<I, C, V> {
        mean: Sample::load(isa, &Observation::of(rendered), block).colour,
        variance: [isa.splat(0); V],
    };
    for (colour, mean) in sample.colour.iter_mut().zip(&mut narrowest.mean) {
        // The worst that rounding can hide: the darkest mean, and the longest way to it.
        let furthest = (*colour - *mean).abs() + HALF_LEVEL;
        *mean = *mean - HALF_LEVEL;
        *colour = *mean + furthest;
    }
    for (variance, floor) in narrowest.variance.iter_mut().zip(rules.least_variance) {
        *variance = isa.splat(floor);
    }
    narrowest.misses(&sample, rules).bits()
}
