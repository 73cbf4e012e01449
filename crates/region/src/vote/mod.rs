//! Square-window votes on a mask: median, dilation, erosion and everything between.
//!
//! Counts are bit-sliced: each binary digit of 512 pixels' counts is one vector, and adding is a
//! few logical operations. A strip of that width walks down the mask, adding the count of the row
//! that enters its window and taking away that of the row that leaves.

use stillwatch_compute::{Engine, Isa, LANES, Lanes, dispatch};
use stillwatch_frame::Bitmap;

const _: () = assert!(cfg!(target_endian = "little"), "mask words are read as pairs of halves");

/// The greatest radius of a window: its row reaches no further than the next lane.
pub const MAX_RADIUS: usize = 15;
const LANE_PIXELS: usize = 16;
/// Rows that one thread takes at a time. Each piece first sums a window's height.
const PIECE_ROWS: usize = 128;

/// A window of `2 * radius + 1` pixels each way, and how many of them must be set.
///
/// Above and below the mask, its outermost rows repeat. To its sides, pixels count as clear, or as
/// set for [`RankFilter::all`].
///
/// ```
/// use stillwatch_compute::Engine;
/// use stillwatch_frame::{Bitmap, Size};
/// use stillwatch_region::RankFilter;
///
/// let speckled = Bitmap::from_fn(Size::new(40, 30), |x, y| x < 10 || (x, y) == (30, 20))?;
/// let mut clean = speckled.clone();
/// RankFilter::majority(2).vote(&Engine::default(), &speckled, &mut clean);
/// assert_eq!(clean.count(), 10 * 30);
/// # Ok::<(), stillwatch_compute::OutOfMemory>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankFilter {
    radius: usize,
    needed: i16,
}

impl RankFilter {
    /// More than `share` of the window, but one pixel at least and all at most. The radius is held
    /// to [`MAX_RADIUS`].
    pub fn share(radius: usize, share: f32) -> Self {
        let radius = radius.min(MAX_RADIUS);
        let pixels = (2 * radius as i16 + 1).pow(2);
        Self { radius, needed: ((f32::from(pixels) * share) as i16).clamp(0, pixels - 1) + 1 }
    }

    /// Most of the window: the median.
    pub fn majority(radius: usize) -> Self {
        Self::share(radius, 0.5)
    }

    /// Any pixel of the window: dilation.
    pub fn any(radius: usize) -> Self {
        Self::share(radius, 0.0)
    }

    /// The whole window: erosion.
    pub fn all(radius: usize) -> Self {
        Self::share(radius, 1.0)
    }

    /// Sets each pixel of `out` by the vote of those around it in `mask`, which has the same size.
    pub fn vote(self, engine: &Engine, mask: &Bitmap, out: &mut Bitmap) {
        if self.radius == 0 {
            return out.copy_from(mask);
        }
        let pieces = out.words_mut().chunks_mut(PIECE_ROWS * mask.size().row_blocks());
        engine.for_each(pieces.enumerate(), |(piece, out)| {
            let (top, out) = (piece * PIECE_ROWS, bytemuck::cast_slice_mut(out));
            // Digits of a row's count, digits of the window's with its sign, and rows remembered.
            if self.radius <= 3 {
                dispatch!(engine.level(), isa => self.vote_piece::<_, 3, 7, 8>(isa, mask, top, out));
            } else {
                dispatch!(engine.level(), isa => self.vote_piece::<_, 5, 11, 32>(isa, mask, top, out));
            }
        });
    }

    #[inline(always)]
    fn vote_piece<I: Isa, const ROW: usize, const TOTAL: usize, const RING: usize>(
        self,
        isa: I,
        mask: &Bitmap,
        top: usize,
        out: &mut [i16],
    ) {
        let (size, side) = (mask.size(), 2 * self.radius + 1);
        let (halves, stride) =
            (bytemuck::cast_slice::<_, i16>(mask.words()), 2 * size.row_blocks());
        let outside = -i16::from(self.needed as usize == side * side);
        let zero = isa.splat(0);
        // A strip's last lanes spill into the next row, so those to its left are written later.
        for left in (0..stride).step_by(LANES).rev() {
            let inside = [
                inside(isa, left, -1, size.width),
                inside(isa, left, 0, size.width),
                inside(isa, left, 1, size.width),
            ];
            let mut counts = [[zero; ROW]; RING];
            // The total starts at minus the filter, so that its sign is the vote.
            let mut total = [zero; TOTAL];
            for (digit, total) in total.iter_mut().enumerate() {
                *total = isa.splat(-(-self.needed >> digit & 1));
            }
            let (mut empty_rows, mut counted) = (0, 0_usize);
            for step in 0..out.len() / stride + side - 1 {
                let at =
                    (top + step).saturating_sub(self.radius).min(size.height - 1) * stride + left;
                let mut row =
                    [load(isa, halves, at, -1), load(isa, halves, at, 0), load(isa, halves, at, 1)];
                for (row, inside) in row.iter_mut().zip(inside) {
                    *row = row.and(inside);
                }
                let occupied = row[0].or(row[1]).or(row[2]).xor(i16::MIN).gt(i16::MIN).any();
                empty_rows = if occupied { 0 } else { empty_rows + 1 };
                // Once the whole window holds empty rows, more of them change nothing.
                if empty_rows <= side {
                    for (row, inside) in row.iter_mut().zip(inside) {
                        *row = row.or(inside.xor(-1).and(outside));
                    }
                    let entering = count_row::<I, ROW>(isa, row, self.radius);
                    slide(isa, &mut total, entering, counts[counted.wrapping_sub(side) % RING]);
                    counts[counted % RING] = entering;
                    counted += 1;
                }
                if let Some(y) = (step + 1).checked_sub(side) {
                    store(out, y * stride + left, total[TOTAL - 1].xor(-1).and(inside[1]));
                }
            }
        }
    }
}

/// The bits within a row of `width` pixels, for the 32 lanes from `left + offset` on.
#[inline(always)]
fn inside<I: Isa>(isa: I, left: usize, offset: isize, width: usize) -> Lanes<I> {
    let mut bits = [0; LANES];
    for (lane, bits) in (left..).zip(&mut bits) {
        let pixels = lane
            .checked_add_signed(offset)
            .map_or(0, |lane| width.saturating_sub(lane * LANE_PIXELS));
        *bits = ((1_u32 << pixels.min(LANE_PIXELS)) - 1) as i16;
    }
    isa.load_slice(&bits)
}

/// The lanes from `at + offset` on. Those outside `halves` are zero.
#[inline(always)]
fn load<I: Isa>(isa: I, halves: &[i16], at: usize, offset: isize) -> Lanes<I> {
    #[cold]
    fn padded(halves: &[i16], start: usize) -> [i16; LANES] {
        core::array::from_fn(|lane| halves.get(start.wrapping_add(lane)).copied().unwrap_or(0))
    }
    let start = at.wrapping_add_signed(offset);
    match halves.get(start..start.wrapping_add(LANES)) {
        Some(whole) => isa.load_slice(whole),
        None => isa.load_slice(&padded(halves, start)),
    }
}

#[inline(always)]
fn store<I: Isa>(out: &mut [i16], at: usize, lanes: Lanes<I>) {
    let (out, values) = (&mut out[at..], lanes.block().0);
    match out.first_chunk_mut() {
        Some(whole) => *whole = values,
        None => out.copy_from_slice(&values[..out.len()]),
    }
}

/// The sum and the carry of three digits.
#[inline(always)]
fn add<I: Isa>(a: Lanes<I>, b: Lanes<I>, c: Lanes<I>) -> (Lanes<I>, Lanes<I>) {
    (a.xor(b).xor(c), a.and(b).or(a.xor(b).and(c)))
}

/// For each pixel of `middle`, the set pixels within `radius` along its row.
#[inline(always)]
fn count_row<I: Isa, const ROW: usize>(
    isa: I,
    [before, middle, after]: [Lanes<I>; 3],
    radius: usize,
) -> [Lanes<I>; ROW] {
    let mut count = [isa.splat(0); ROW];
    count[0] = middle;
    // Each step moves the row one more pixel each way, taking in a bit from the next lane.
    let (mut before, mut rightward, mut leftward, mut after) = (before, middle, middle, after);
    for _ in 0..radius {
        (rightward, before) = ((rightward << 1).or(before.shr_unsigned(15)), before << 1);
        (leftward, after) = (leftward.shr_unsigned(1).or(after << 15), after.shr_unsigned(1));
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
