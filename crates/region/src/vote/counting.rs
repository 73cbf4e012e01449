//! Votes that count the window's pixels.
//!
//! Counts are bit-sliced: each binary digit of 512 pixels' counts is one vector, and adding is a
//! few logical operations. A strip of that width walks down the mask, adding the count of the row
//! that enters its window and taking away that of the row that leaves.

use super::{RankFilter, load, store, within};
use stillwatch_compute::{Isa, LANES, Lanes};
use stillwatch_frame::Bitmap;

/// Writes the vote on the rows from `top` on to `out`.
#[inline(always)]
pub fn count<I: Isa, const ROW: usize, const TOTAL: usize, const RING: usize>(
    isa: I,
    RankFilter { radius, needed, spacing }: RankFilter,
    outside: i16,
    mask: &Bitmap,
    top: usize,
    out: &mut [i16],
) {
    let (size, side) = (mask.size(), 2 * radius + 1);
    let (halves, stride) = (bytemuck::cast_slice::<_, i16>(mask.words()), 2 * size.row_blocks());
    let (zero, rows) = (isa.splat(0), out.len() / stride);
    // A strip's last lanes spill into the next row, so those to its left are written later.
    for left in (0..stride).step_by(LANES).rev() {
        let inside = [
            inside(isa, left, -1, size.width),
            inside(isa, left, 0, size.width),
            inside(isa, left, 1, size.width),
        ];
        let mut counts = [[zero; ROW]; RING];
        // The total starts at minus what is needed, so that its sign is the vote.
        let mut total = [zero; TOTAL];
        for (digit, total) in total.iter_mut().enumerate() {
            *total = isa.splat(-(-needed >> digit & 1));
        }
        let (mut empty_rows, mut counted) = (0, 0_usize);
        for step in 0..rows.div_ceil(spacing) + side - 1 {
            let y = (top + step * spacing + spacing / 2).saturating_sub(radius * spacing);
            let at = y.min(size.height - 1) * stride + left;
            let mut row = [
                load(isa, halves, at, -1, 0).and(inside[0]),
                load(isa, halves, at, 0, 0).and(inside[1]),
                load(isa, halves, at, 1, 0).and(inside[2]),
            ];
            let occupied = row[0].or(row[1]).or(row[2]).nonzero().any();
            empty_rows = if occupied { 0 } else { empty_rows + 1 };
            // Once the whole window holds empty rows, more of them change nothing.
            if empty_rows <= side {
                for (row, inside) in row.iter_mut().zip(inside) {
                    *row = row.or(inside.xor(-1).and(outside));
                }
                let entering = count_row::<I, ROW>(isa, row, radius, spacing as u32);
                slide(isa, &mut total, entering, counts[counted.wrapping_sub(side) % RING]);
                counts[counted % RING] = entering;
                counted += 1;
            }
            if let Some(done) = (step + 1).checked_sub(side) {
                for y in done * spacing..rows.min((done + 1) * spacing) {
                    store(out, y * stride + left, total[TOTAL - 1].xor(-1).and(inside[1]));
                }
            }
        }
    }
}

/// The bits within a row of `width` pixels, for the 32 lanes from `left + offset` on.
#[inline(always)]
fn inside<I: Isa>(isa: I, left: usize, offset: i16, width: usize) -> Lanes<I> {
    let columns = isa.indices() + (left as i16 + offset);
    columns.lt(0).select(0, within(isa, columns, width))
}

/// The sum and the carry of three digits.
#[inline(always)]
fn add<I: Isa>(a: Lanes<I>, b: Lanes<I>, c: Lanes<I>) -> (Lanes<I>, Lanes<I>) {
    (a.xor(b).xor(c), a.and(b).or(a.xor(b).and(c)))
}

/// For each pixel of `middle`, the set ones among the samples within `radius` along its row.
#[inline(always)]
fn count_row<I: Isa, const ROW: usize>(
    isa: I,
    [before, middle, after]: [Lanes<I>; 3],
    radius: usize,
    spacing: u32,
) -> [Lanes<I>; ROW] {
    let mut count = [isa.splat(0); ROW];
    count[0] = middle;
    // Each step moves the row one more sample each way, taking in bits from the next lane.
    let (mut before, mut rightward, mut leftward, mut after) = (before, middle, middle, after);
    for _ in 0..radius {
        (rightward, before) =
            ((rightward << spacing).or(before.shr_unsigned(16 - spacing)), before << spacing);
        (leftward, after) = (
            leftward.shr_unsigned(spacing).or(after << (16 - spacing)),
            after.shr_unsigned(spacing),
        );
        let (sum, mut carry) = add(count[0], rightward, leftward);
        count[0] = sum;
        for digit in &mut count[1..] {
            (*digit, carry) = (digit.xor(carry), digit.and(carry));
        }
    }
    count
}

/// Adds `entering - leaving` to `total`, in two's complement.
#[inline(always)]
fn slide<I: Isa, const ROW: usize, const TOTAL: usize>(
    isa: I,
    total: &mut [Lanes<I>; TOTAL],
    entering: [Lanes<I>; ROW],
    leaving: [Lanes<I>; ROW],
) {
    let (mut no_borrow, mut carry) = (isa.splat(-1), isa.splat(0));
    for digit in 0..TOTAL {
        let mut change = no_borrow.xor(-1);
        if digit < ROW {
            (change, no_borrow) = add(entering[digit], leaving[digit].xor(-1), no_borrow);
        }
        (total[digit], carry) = add(total[digit], change, carry);
    }
}
