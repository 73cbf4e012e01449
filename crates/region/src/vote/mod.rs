//! Square-window votes on a mask: median, dilation, erosion and everything between.
//!
//! The kernels read a mask as 16-bit lanes, so that one vector holds 512 pixels.

mod counting;
mod spreading;

use counting::count;
use spreading::spread;
use stillwatch_compute::{Engine, Isa, LANES, Lanes, dispatch};
use stillwatch_frame::Bitmap;

const _: () = assert!(cfg!(target_endian = "little"), "mask words are read as pairs of halves");

/// The greatest radius of a window: its row reaches no further than the next lane.
pub const MAX_RADIUS: usize = 15;
const LANE_PIXELS: usize = 16;
/// Up to this radius, a row's count has three binary digits.
const SMALL_RADIUS: usize = 3;
/// Rows that one thread takes at a time. Every spacing of samples divides it.
const PIECE_ROWS: usize = 120;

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
    /// Pixels from one sample of the window to the next. The radius counts samples.
    spacing: usize,
}

impl RankFilter {
    /// More than `share` of the window, but one pixel at least and all at most. The radius is held
    /// to [`MAX_RADIUS`].
    pub fn share(radius: usize, share: f32) -> Self {
        let radius = radius.min(MAX_RADIUS);
        let pixels = (2 * radius as i16 + 1).pow(2);
        let needed = ((f32::from(pixels) * share) as i16).clamp(0, pixels - 1) + 1;
        Self { radius, needed, spacing: 1 }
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

    /// Nearly the same vote for a fraction of the work. A window wider than 7 pixels is sampled on a
    /// grid of at most 7 by 7, and as many rows as lie between two samples share a verdict.
    pub fn sampled(radius: usize, share: f32) -> Self {
        let radius = radius.min(MAX_RADIUS);
        let spacing = radius.div_ceil(SMALL_RADIUS).max(1);
        Self { spacing, ..Self::share(radius / spacing, share) }
    }

    /// Sets each pixel of `out` by the vote of those around it in `mask`, which has the same size.
    pub fn vote(self, engine: &Engine, mask: &Bitmap, out: &mut Bitmap) {
        if self.radius == 0 {
            return out.copy_from(mask);
        }
        let unanimous = self.needed as usize == (2 * self.radius + 1).pow(2);
        // What a pixel beside the mask counts as.
        let outside = -i16::from(unanimous);
        let pieces = out.words_mut().chunks_mut(PIECE_ROWS * mask.size().row_blocks());
        engine.for_each(pieces.enumerate(), |(piece, out)| {
            let (top, out) = (piece * PIECE_ROWS, bytemuck::cast_slice_mut(out));
            // The constants are a row's digits, the window's with its sign, and the rows remembered.
            if self.spacing == 1 && (unanimous || self.needed == 1) {
                dispatch!(engine.level(), isa => spread(isa, self.radius, outside, mask, top, out));
            } else if self.radius <= SMALL_RADIUS {
                dispatch!(engine.level(), isa => count::<_, 3, 7, 8>(isa, self, outside, mask, top, out));
            } else {
                dispatch!(engine.level(), isa => count::<_, 5, 11, 32>(isa, self, outside, mask, top, out));
            }
        });
    }
}

/// The bits that lie within a row of `width` pixels, for lanes in these `columns` of the row.
#[inline(always)]
fn within<I: Isa>(isa: I, columns: Lanes<I>, width: usize) -> Lanes<I> {
    let (whole, rest) =
        ((width / LANE_PIXELS) as i16, ((1_u16 << (width % LANE_PIXELS)) - 1) as i16);
    columns.lt(whole).select(-1, columns.gt(whole).select(0, isa.splat(rest)))
}

/// The lanes from `at + offset` on. Those beyond the ends of `halves` are `outside`.
#[inline(always)]
fn load<I: Isa>(isa: I, halves: &[i16], at: usize, offset: isize, outside: i16) -> Lanes<I> {
    #[cold]
    fn padded(halves: &[i16], start: isize, outside: i16) -> [i16; LANES] {
        let mut lanes = [outside; LANES];
        let there = halves.get(start.max(0) as usize..).unwrap_or_default();
        let here = lanes.get_mut((-start).max(0) as usize..).unwrap_or_default();
        let len = here.len().min(there.len());
        here[..len].copy_from_slice(&there[..len]);
        lanes
    }
    let start = at.wrapping_add_signed(offset);
    match halves.get(start..start.wrapping_add(LANES)) {
        Some(whole) => isa.load_slice(whole),
        None => isa.load_slice(&padded(halves, start as isize, outside)),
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
