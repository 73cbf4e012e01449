//! Dilation and erosion, which need no counting: one spreads set pixels, and the other clear ones.
//!
//! Rows are taken end to end, so that no lane is wasted on a narrow mask.

use super::{load, store, within};
use stillwatch_compute::{Isa, LANES, Lanes};
use stillwatch_frame::Bitmap;

/// Writes the rows from `top` on to `out`, with the pixels that differ from `outside` grown by `radius`.
#[inline(always)]
pub fn spread(
    isa: impl Isa,
    radius: usize,
    outside: i16,
    mask: &Bitmap,
    top: usize,
    out: &mut [i16],
) {
    let size = mask.size();
    let (halves, stride) = (bytemuck::cast_slice::<_, i16>(mask.words()), 2 * size.row_blocks());
    let (first, advance) = (top * stride, (LANES % stride) as i16);
    let first_columns = isa.load_slice(&core::array::from_fn::<_, LANES, _>(|lane| {
        (lane as u16 % stride as u16) as i16
    }));

    let mut columns = first_columns;
    for at in (0..out.len()).step_by(LANES) {
        let mut found = isa.splat(0);
        for row in -(radius as isize)..radius as isize + 1 {
            found = found
                .or(load(isa, halves, first + at, row * stride as isize, outside).xor(outside));
        }
        store(out, at, found.and(within(isa, columns, size.width)));
        columns = advanced(columns, advance, stride);
    }

    let (radius, mut columns, mut before) =
        (radius as u32, first_columns, load(isa, out, 0, -1, 0));
    for at in (0..out.len()).step_by(LANES) {
        let (middle, after) = (load(isa, out, at, 0, 0), load(isa, out, at, 1, 0));
        let mut leftward = middle.or(columns.gt(0).select(before.shr_unsigned(16 - radius), 0));
        let mut rightward =
            middle.or(columns.lt(stride as i16 - 1).select(after << (16 - radius), 0));
        let mut reached = 0;
        while reached < radius {
            let step = (reached + 1).min(radius - reached);
            (leftward, rightward) =
                (leftward.or(leftward.shr_unsigned(step)), rightward.or(rightward << step));
            reached += step;
        }
        // This is read before the lane that it starts with is overwritten.
        before = load(isa, out, at + LANES, -1, 0);
        store(out, at, leftward.or(rightward).xor(outside).and(within(isa, columns, size.width)));
        columns = advanced(columns, advance, stride);
    }
}

/// Each lane's column in the next vector.
#[inline(always)]
fn advanced<I: Isa>(columns: Lanes<I>, advance: i16, stride: usize) -> Lanes<I> {
    let columns = columns + advance;
    columns.lt(stride as i16).select(columns, columns - stride as i16)
}
