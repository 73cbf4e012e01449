//! How probable it is that each pixel is foreground.

use crate::band::specialise;
use crate::gaussian::Samples;
use crate::{Band, Mixture, Observation, Segmentation};
use stillwatch_compute::{Engine, Isa, LANES};
use stillwatch_frame::{Bitmap, Picture};

/// The least value of a foreground pixel, and one more than the greatest of any other.
const EVEN: i16 = 128;

impl Mixture {
    /// Fills the grey picture `out` with each pixel's probability of being foreground, from 0 to 255.
    ///
    /// It is r⁴ / (1 + r⁴), where r is the distance to the nearest background mode over the distance
    /// that still matches. It is then made to agree with `classes`, which later stages may have
    /// changed: exactly their foreground has 128 or more, and shadows and highlights keep a quarter.
    /// With `within`, blocks of 32 pixels that hold none of its pixels are skipped, and left as they are.
    pub fn probability(
        &mut self,
        engine: &Engine,
        seen: Observation<'_>,
        classes: &Segmentation,
        within: Option<&Bitmap>,
        out: &mut Picture,
    ) {
        let within = within.map_or(&[][..], Bitmap::words);
        engine.for_each(self.bands_mut(engine).zip(out.bands_mut()), |(band, [out, ..])| {
            specialise!(band.weigh(seen, classes, within, out));
        });
    }
}

impl Band<'_> {
    #[inline(always)]
    fn weigh<I: Isa, const C: usize, const V: usize>(
        &self,
        isa: I,
        seen: Observation<'_>,
        classes: &Segmentation,
        within: &[u32],
        out: &mut [u8],
    ) {
        let blocks = out.as_chunks_mut::<LANES>().0.iter_mut().zip(seen.watched(self.first_block));
        for (block, (out, watched)) in blocks.enumerate() {
            let word = self.first_block + block;
            if within.get(word) == Some(&0) {
                continue;
            }
            let sample = Samples::<C>::of(seen, self.blocks()).load(isa, block);
            let mut nearest = isa.splat(255);
            for mode in 0..self.shape.modes {
                let background = if mode == 0 { !0 } else { self.headers[block].background[mode] };
                if background == 0 {
                    break;
                }
                let gaussian = self.gaussian::<I, C, V>(isa, self.slot(block, mode));
                let distances = gaussian.distances(&sample, self.rules);
                let mut furthest = isa.splat(0);
                for (distance, limit) in distances.iter().zip(gaussian.limits(&sample, self.rules))
                {
                    let (mut odds, limit) = (distance.block(), limit.block());
                    for (lane, limit) in odds.0.iter_mut().zip(limit.0) {
                        *lane = squash(*lane, limit);
                    }
                    furthest = furthest.max(isa.load(&odds));
                }
                nearest = isa.mask(background).select(nearest.min(furthest), nearest);
            }
            let pixels = |class: &Bitmap| class.words()[word];
            let lit = isa.mask(pixels(&classes.shadow) | pixels(&classes.highlight));
            let unlikely = lit.select(nearest >> 2, nearest.min(EVEN - 1));
            let value = isa.mask(pixels(&classes.foreground)).select(nearest.max(EVEN), unlikely);
            *out = isa.mask(watched).select(value, 0).bytes();
        }
    }
}

/// 255 d² / (d² + l²), rounded, for a squared distance d and its limit l.
#[inline(always)]
fn squash(distance: i16, limit: i16) -> i16 {
    // Adding 2²³ leaves the rounded value in the low bits. Unlike a cast, this vectorises.
    const ROUNDER: f32 = 8_388_608.0;
    let (distance, limit) = (f32::from(distance), f32::from(limit));
    let share = distance * distance / (distance * distance + limit * limit + 0.25);
    (255.0 * share + ROUNDER).to_bits() as i16
}
