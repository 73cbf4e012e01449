//! Distances between colours, in units of each pixel's noise.

use crate::Tolerance;
use stillwatch_compute::{Block, Isa, LANES, Lanes, Mask};

/// The squared [`distance`] at the edge of what a pixel tolerates.
pub const EDGE: i16 = 64 * 64;

/// Y, Cb and Cr of one block. Grey has neutral chroma.
pub type Colour<I> = [Lanes<I>; 3];

#[inline(always)]
pub fn load<I: Isa>(isa: I, planes: [&[u8]; 3], block: usize) -> Colour<I> {
    let [luma, cb, cr] = planes;
    let (at, neutral) = (block * LANES, isa.splat(128));
    match cb.is_empty() {
        true => [isa.widen(&luma[at..]), neutral, neutral],
        false => [isa.widen(&luma[at..]), isa.widen(&cb[at..]), isa.widen(&cr[at..])],
    }
}

/// Writes `colour` to the `chosen` pixels of a block.
#[inline(always)]
pub fn store<I: Isa>(
    isa: I,
    planes: &mut [&mut [u8]],
    block: usize,
    chosen: Mask<I>,
    colour: Colour<I>,
) {
    for (plane, values) in planes.iter_mut().zip(colour) {
        if let Some(bytes) = plane.as_chunks_mut::<LANES>().0.get_mut(block) {
            *bytes = chosen.select(values, isa.widen(bytes)).bytes();
        }
    }
}

/// Moves `deviation`, in eighths of a level, one step towards the median distance of a pixel's luma
/// from its background's.
#[inline(always)]
pub fn follow_noise<I: Isa>(isa: I, deviation: &mut Block, chosen: Mask<I>, luma: [Lanes<I>; 2]) {
    let old = isa.load(deviation);
    let step = (((luma[0] - luma[1]).abs() << 3) - old).clamp(-1, 1);
    *deviation = chosen.select(old + step, old).block();
}

/// 16,384 over the radius that each pixel tolerates, in levels.
#[inline(always)]
pub fn reciprocal_radius<I: Isa>(isa: I, deviation: &Block, tolerance: Tolerance) -> Lanes<I> {
    // Adding 2²³ leaves the rounded value in the low bits. Unlike a cast, this vectorises.
    const ROUNDER: f32 = 8_388_608.0;
    // A normal distribution's standard deviation is 1.48 times its median deviation.
    const SIGMA_PER_EIGHTH: f32 = 1.48 / 8.0;
    let mut reciprocals = *deviation;
    for lane in &mut reciprocals.0 {
        let sigma =
            (f32::from(*lane) * SIGMA_PER_EIGHTH).max(tolerance.min_sigma).min(tolerance.max_sigma);
        *lane = (16_384.0 / (sigma * tolerance.threshold).max(1.0) + ROUNDER).to_bits() as i16;
    }
    isa.load(&reciprocals)
}

/// The squared distance in 64ths of the radius, with each channel's held to one and a half radii.
/// Chroma is less noisy than luma, and counts twice.
#[inline(always)]
pub fn distance<I: Isa>(a: &Colour<I>, b: &Colour<I>, reciprocal: Lanes<I>) -> Lanes<I> {
    let luma = ((a[0] - b[0]).abs() << 7).mul_round(reciprocal).min(96);
    let cb = (((a[1] - b[1]).abs() << 7).mul_round(reciprocal) << 1).min(96);
    let cr = (((a[2] - b[2]).abs() << 7).mul_round(reciprocal) << 1).min(96);
    luma * luma + cb * cb + cr * cr
}
