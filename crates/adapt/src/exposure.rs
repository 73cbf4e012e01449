//! A picture's overall brightness and colour.

use stillwatch_compute::{Engine, Isa, LANES, Lanes, dispatch};
use stillwatch_frame::{Bitmap, Picture};

/// Luma above this may have been cut off by the sensor.
const CLIPPED: i16 = 243;

/// Scales every colour by `gain`, up to 8, along its ray from black.
pub fn expose(engine: &Engine, picture: &mut Picture, gain: f32) {
    let gain = fixed(gain);
    engine.for_each(picture.bands_mut(), |planes| {
        for (plane, black) in planes.into_iter().zip([0, 128, 128]) {
            dispatch!(engine.level(), isa => scale(isa, plane, black, gain));
        }
    });
}

/// Undoes the `gain` that `picture` has over `background`.
pub fn level(engine: &Engine, picture: &mut Picture, background: &Picture, gain: f32) {
    let (gain, band_len) = (fixed(1.0 / gain), picture.size().band_blocks() * LANES);
    engine.for_each(picture.bands_mut().zip(background.luma().chunks(band_len)), |([luma, cb, cr], known)| {
        dispatch!(engine.level(), isa => {
            for (block, known) in luma.as_chunks_mut::<LANES>().0.iter_mut().zip(known.chunks_exact(LANES)) {
                let seen = isa.widen(block);
                let scaled = scaled(seen, 0, gain);
                // A clipped pixel is at least this bright, and may be as bright as the background.
                *block = seen.gt(CLIPPED).select(scaled.max(isa.widen(known)), scaled).bytes();
            }
            scale(isa, cb, 128, gain);
            scale(isa, cr, 128, gain);
        });
    });
}

/// Sets the pixels that are clipped in `background`, and that `picture` shows no darker than `gain`
/// would make them. Their true brightness was unknown, so the picture knows better.
pub fn find_unclipped(
    engine: &Engine,
    picture: &Picture,
    background: &Picture,
    gain: f32,
    out: &mut Bitmap,
) {
    let gain = fixed(gain);
    let blocks = picture
        .luma()
        .chunks_exact(LANES)
        .zip(background.luma().chunks_exact(LANES))
        .zip(out.words_mut());
    dispatch!(engine.level(), isa => for ((seen, known), out) in blocks {
        let known = isa.widen(known);
        *out = (known.gt(CLIPPED) & isa.widen(seen).gt(scaled(known, 0, gain))).bits();
    });
    out.trim();
}

fn fixed(gain: f32) -> i16 {
    libm::roundf(gain * 4096.0) as i16
}

#[inline(always)]
fn scaled<I: Isa>(values: Lanes<I>, black: i16, gain: i16) -> Lanes<I> {
    (((values - black) << 3).mul_round(gain) + black).clamp(0, 255)
}

#[inline(always)]
fn scale(isa: impl Isa, plane: &mut [u8], black: i16, gain: i16) {
    for block in plane.as_chunks_mut::<LANES>().0 {
        *block = scaled(isa.widen(block), black, gain).bytes();
    }
}

/// The share of a picture that has colour, from a sparse sample. Grey is 0 in whatever format it came.
pub fn colourfulness(picture: &Picture, ignored: Option<&Bitmap>) -> f32 {
    const CELLS: usize = 8;
    const SPAN: usize = 16;
    const LEAST_CHROMA: u32 = 3;
    let [_, cb, cr] = picture.planes();
    let (mut coloured, mut seen) = (0, 0);
    for (x, y) in picture
        .size()
        .grid(CELLS)
        .filter(|&(x, y)| !ignored.is_some_and(|ignored| ignored.get(x, y)))
    {
        // The mean over a few pixels keeps noise from passing for colour.
        let start = y * picture.stride() + x.min(picture.stride() - SPAN);
        let tint = |plane: &[u8]| {
            plane.get(start..start + SPAN).map_or(0, |span| {
                span.iter().map(|&value| u32::from(value)).sum::<u32>().abs_diff(128 * SPAN as u32)
            })
        };
        coloured += u32::from(tint(cb).max(tint(cr)) > LEAST_CHROMA * SPAN as u32);
        seen += 1;
    }
    coloured as f32 / seen.max(1) as f32
}
