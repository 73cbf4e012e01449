//! Telling foreground from background, without changing the model.

use crate::Band;
use crate::band::specialise;
use crate::gaussian::{Gaussian, Sample, Samples};
use crate::rules::{MEAN_BITS, Rules};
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

    /// The number of pixels in all three classes.
    #[inline(always)]
    pub fn count(&self) -> usize {
        let lit = self.shadow.words().iter().zip(self.highlight.words());
        let mut count = 0_u32;
        for (foreground, (shadow, highlight)) in self.foreground.words().iter().zip(lit) {
            count = count.wrapping_add((foreground | shadow | highlight).count_ones());
        }
        count as usize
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
        let (rules, samples) = (*self.rules, Samples::<C>::of(seen, self.blocks()));
        for (out, watched) in out.iter_mut().zip(seen.watched(self.first_block)) {
            *out = watched;
        }
        if let Some(rendered) = seen.rendered {
            let rendered = Samples::of(Observation::of(rendered), self.blocks());
            for (block, out) in out.iter_mut().enumerate().filter(|(_, watched)| **watched != 0) {
                *out &= doubtful::<I, C, V>(isa, &samples, &rendered, block, &rules);
            }
        }
        // Every pixel has a first mode, so this loop has no branch that noise could make erratic.
        let mut occupied = Occupied::default();
        while let Some(block) = occupied.next(out) {
            let sample = samples.load(isa, block);
            out[block] &= self.gaussian::<I, C, V>(isa, block).misses(&sample, &rules).bits();
        }
        let mut occupied = Occupied::default();
        while let Some(block) = occupied.next(out) {
            let (unmatched, header) = (&mut out[block], &self.headers[block]);
            for (mode, &background) in (1..self.shape.modes).zip(&header.background[1..]) {
                if *unmatched & background == 0 {
                    break;
                }
                let gaussian = self.gaussian::<I, C, V>(isa, self.slot(block, mode));
                *unmatched &=
                    gaussian.misses(&samples.load(isa, block), &rules).bits() | !background;
            }
        }
    }
}

/// The pixels that might miss a mode of the least variance, whose mean rounds to `rendered`.
#[inline(always)]
fn doubtful<I: Isa, const C: usize, const V: usize>(
    isa: I,
    samples: &Samples<'_, C>,
    rendered: &Samples<'_, C>,
    block: usize,
    rules: &Rules,
) -> u32 {
    const HALF_LEVEL: i16 = 1 << (MEAN_BITS - 1);
    // The worst that rounding can hide: the darkest mean, and the longest way to it.
    let mut narrowest =
        Gaussian::<I, C, V> { mean: [isa.splat(0); C], variance: [isa.splat(0); V] };
    narrowest.mean[0] = (isa.widen(&rendered.bytes(0, block).0) << MEAN_BITS) - HALF_LEVEL;
    let mut sample = Sample { colour: narrowest.mean, variance_inflation: isa.splat(0) };
    for (channel, colour) in sample.colour.iter_mut().enumerate() {
        let levels = samples.bytes(channel, block).abs_diff(rendered.bytes(channel, block));
        *colour = *colour + (isa.widen(&levels.0) << MEAN_BITS) + HALF_LEVEL;
    }
    for (variance, floor) in narrowest.variance.iter_mut().zip(rules.least_variance) {
        *variance = isa.splat(floor);
    }
    narrowest.misses(&sample, rules).bits()
}
