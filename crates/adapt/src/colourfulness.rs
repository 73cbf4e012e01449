//! Telling grey video from colour, in whatever format it came.

use stillwatch_frame::{Bitmap, Picture};

/// The share of a picture that has colour, from a sparse sample.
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
