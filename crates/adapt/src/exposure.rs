//! A picture's overall brightness and colour.

use stillwatch_compute::{Engine, Isa, LANES, dispatch};
use stillwatch_frame::{Picture, Size};

/// Scales every colour by `gain`, up to 8, along its ray from black.
pub fn expose(engine: &Engine, picture: &mut Picture, gain: f32) {
    let gain = libm::roundf(gain * 4096.0) as i16;
    engine.for_each(picture.bands_mut(), |planes| {
        for (plane, black) in planes.into_iter().zip([0, 128, 128]) {
            dispatch!(engine.level(), isa => scale(isa, plane, black, gain));
        }
    });
}

#[inline(always)]
fn scale(isa: impl Isa, plane: &mut [u8], black: i16, gain: i16) {
    for block in plane.as_chunks_mut::<LANES>().0 {
        *block = (((isa.widen(block) - black) << 3).mul_round(gain) + black).clamp(0, 255).bytes();
    }
}

/// Whether a picture is grey, or as good as grey, in whatever format it came.
pub fn is_colourless(picture: &Picture) -> bool {
    const GRID: usize = 8;
    let Size { width, height } = picture.size();
    let along = |step: usize, side: usize| (2 * step + 1) * side / (2 * GRID);
    let pixels = (0..GRID * GRID)
        .map(|cell| picture.pixel(along(cell % GRID, width), along(cell / GRID, height)));
    pixels.filter(|[_, cb, cr]| cb.abs_diff(128).max(cr.abs_diff(128)) > 2).count() < GRID / 2
}
