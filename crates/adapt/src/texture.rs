//! Checking shadows and highlights by their texture.
//!
//! A shadow dims the background's fine detail by as much as its brightness. A dark object has
//! detail of its own, or hides the background's.

use crate::scaled_length;
use stillwatch_compute::{Engine, Isa, LANES, Lanes, Memory, OutOfMemory, dispatch};
use stillwatch_frame::{Bitmap, Occupied, Picture, Size};
use stillwatch_gmm_core::Segmentation;
use stillwatch_region::RankFilter;

/// Grey levels by which second derivatives may differ through noise alone.
const NOISE: i16 = 17;

/// The further 16ths of the background's own second derivatives by which they may differ.
const BLUR: i16 = 4;
/// Where the background's second derivatives exceed this, the frame must keep some of them...
const LEAST_DETAIL: i16 = 4;
/// ...namely this many 16ths. Noise raises an error, but leaves this sum as it is on average.
const KEPT: i16 = 5;
/// In noisy video, these multiples of the noise replace the two floors.
const NOISE_SIGMAS: f32 = 4.5;
const DETAIL_SIGMAS: f32 = 4.0;
/// The window that votes, at 320×240.
const RADIUS: f32 = 2.0;
/// The share of a window that must differ for its middle to be an object.
const DIFFERING_SHARE: f32 = 0.35;

/// Moves shadow and highlight pixels whose texture is not the background's to the foreground.
#[derive(Debug)]
pub struct TextureCheck {
    differing: Bitmap,
    verdicts: Bitmap,
}

impl TextureCheck {
    /// A check for pictures of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self { differing: Bitmap::new(memory, size)?, verdicts: Bitmap::new(memory, size)? })
    }

    /// The pixels that the last [check](Self::apply) moved to the foreground. They have the
    /// background's hue.
    pub fn overruled(&self) -> &Bitmap {
        &self.verdicts
    }

    /// Corrects `masks`, which came from comparing `picture` with a model of `background`.
    /// `noise` is [that between the two](crate::Survey::noise), and `dimness` scales the least limits.
    pub fn apply(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        background: &Picture,
        noise: f32,
        dimness: f32,
        masks: &mut Segmentation,
    ) {
        let floors = [
            (f32::from(NOISE) * dimness).max(NOISE_SIGMAS * noise) as i16,
            (f32::from(LEAST_DETAIL) * dimness).max(DETAIL_SIGMAS * noise) as i16,
        ]
        .map(|floor| floor.min(127));
        let (size, across) = (picture.size(), scaled_length(1.0, picture.size()));
        engine.for_each(self.differing.bands_mut().enumerate(), |(band, out)| {
            dispatch!(engine.level(), isa => find_differing(isa, [picture, background], floors, across, masks, band * size.band_blocks(), out));
        });
        let filter = RankFilter::sampled(scaled_length(RADIUS, size), DIFFERING_SHARE);
        filter.vote(engine, &self.differing, &mut self.verdicts);
        let lit = masks.shadow.words_mut().iter_mut().zip(masks.highlight.words_mut());
        for ((foreground, (shadow, highlight)), objects) in
            masks.foreground.words_mut().iter_mut().zip(lit).zip(self.verdicts.words_mut())
        {
            *objects &= *shadow | *highlight;
            *foreground |= *objects;
            *shadow &= !*objects;
            *highlight &= !*objects;
        }
    }
}

#[inline(always)]
fn find_differing<I: Isa>(
    isa: I,
    [picture, background]: [&Picture; 2],
    [least_error, least_detail]: [i16; 2],
    across: usize,
    masks: &Segmentation,
    first: usize,
    out: &mut [u32],
) {
    let (down, len) = (across * picture.stride(), picture.luma().len());
    let (picture, background) = (picture.luma(), &background.luma()[..len]);
    let lit = masks.shadow.words()[first..].iter().zip(&masks.highlight.words()[first..]);
    for (out, (shadow, highlight)) in out.iter_mut().zip(lit) {
        *out = shadow | highlight;
    }
    let mut occupied = Occupied::default();
    while let Some(block) = occupied.next(out) {
        let (at, lit) = ((first + block) * LANES, core::mem::take(&mut out[block]));
        if at < down || at + down >= len {
            continue;
        }
        let (seen, known) = (isa.widen(&picture[at..]), isa.widen(&background[at..]));
        // Each derivative is scaled by the other picture's brightness, in quarters, to save dividing.
        let (mut error, mut detail, mut kept) = (isa.splat(0), isa.splat(0), isa.splat(0));
        for step in [across, down] {
            let expected = curvature(isa, background, at, step, known).mul_round(seen << 7);
            let found = curvature(isa, picture, at, step, seen).mul_round(known << 7);
            error = error.saturating_add(found.saturating_sub(expected).abs());
            detail = detail.saturating_add(expected.abs());
            kept = kept.saturating_add(expected.lt(0).select(isa.splat(0) - found, found));
        }
        // The scaling has scaled the noise too.
        let brighter = known.max(seen);
        let allowed = ((brighter * least_error) >> 2).saturating_add((detail >> 4) * BLUR);
        let hidden = detail.gt((brighter * least_detail) >> 2) & kept.lt((detail >> 4) * KEPT);
        out[block] =
            (error.gt(allowed) | hidden).bits() & (lit | masks.foreground.words()[first + block]);
    }
}

/// The second derivative over `step` bytes, times 64.
#[inline(always)]
fn curvature<I: Isa>(isa: I, luma: &[u8], at: usize, step: usize, middle: Lanes<I>) -> Lanes<I> {
    (isa.widen(&luma[at - step..]) + isa.widen(&luma[at + step..]) - middle - middle) << 6
}
