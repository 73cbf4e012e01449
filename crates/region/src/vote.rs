//! Square-window votes on a mask: median, dilation, erosion and everything between.

use alloc::boxed::Box;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch};
use stillwatch_frame::{Bitmap, Size};

/// The greatest radius of a window.
pub const MAX_RADIUS: usize = LANES - 1;
/// Strips of rows that threads can take. Each first sums a window's height, so they are few.
const MAX_STRIPS: usize = 16;
const LEAST_STRIP_ROWS: usize = 128;

/// A window of `2 * radius + 1` pixels each way, and how many of them must be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quorum {
    radius: usize,
    needed: i16,
}

impl Quorum {
    /// More than `share` of the window, but one pixel at least and all at most.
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
}

/// Sets each pixel by a vote of those around it. Past the border, the outermost pixels repeat.
///
/// ```
/// use stillwatch_compute::{Engine, Memory};
/// use stillwatch_frame::{Bitmap, Size};
/// use stillwatch_region::{Quorum, Vote};
///
/// let size = Size::new(40, 30);
/// let speckled = Bitmap::from_fn(size, |x, y| x < 10 || (x, y) == (30, 20))?;
/// let mut clean = speckled.clone();
/// Vote::new(&mut Memory::default(), size)?.apply(&Engine::default(), &speckled, Quorum::majority(2), &mut clean);
/// assert_eq!(clean.count(), 10 * 30);
/// # Ok::<(), stillwatch_compute::OutOfMemory>(())
/// ```
#[derive(Debug)]
pub struct Vote {
    strip_rows: usize,
    /// For each strip, the set pixels in each column of the window, with a block of margin each side.
    columns: Box<[i16]>,
    /// For each strip and block, margins included, whether any column could carry a vote.
    promising: Box<[bool]>,
}

impl Vote {
    /// A filter for masks of this size.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        let strips = (size.height / LEAST_STRIP_ROWS).clamp(1, MAX_STRIPS);
        let blocks = strips * (size.row_blocks() + 2);
        Ok(Self {
            strip_rows: size.height.div_ceil(strips),
            columns: memory.filled(blocks * LANES, 0)?,
            promising: memory.filled(blocks, false)?,
        })
    }

    /// Writes the result of the vote on `mask` to `out`.
    pub fn apply(&mut self, engine: &Engine, mask: &Bitmap, quorum: Quorum, out: &mut Bitmap) {
        if quorum.radius == 0 {
            return out.copy_from(mask);
        }
        let (blocks, rows) = (mask.size().row_blocks(), self.strip_rows);
        let scratch = self
            .columns
            .chunks_mut((blocks + 2) * LANES)
            .zip(self.promising.chunks_mut(blocks + 2));
        let strips = out.words_mut().chunks_mut(rows * blocks).zip(scratch).enumerate();
        engine.for_each(strips, |(index, (out, (columns, promising)))| {
            let mut strip = Strip { mask, quorum, columns, promising };
            dispatch!(engine.level(), isa => strip.vote(isa, index * rows, out));
        });
    }
}

struct Strip<'a> {
    mask: &'a Bitmap,
    quorum: Quorum,
    columns: &'a mut [i16],
    promising: &'a mut [bool],
}

impl Strip<'_> {
    #[inline(always)]
    fn vote(&mut self, isa: impl Isa, top: usize, out: &mut [u32]) {
        let (mask, radius) = (self.mask, self.quorum.radius);
        let row = |y: usize| mask.row(y.saturating_sub(radius).min(mask.size().height - 1));
        self.columns.fill(0);
        self.promising.fill(false);
        for y in top..top + 2 * radius {
            self.slide(isa, row(y), &[]);
        }
        for (out, y) in out.chunks_exact_mut(mask.size().row_blocks()).zip(top..) {
            self.slide(isa, row(y + 2 * radius), if y == top { &[] } else { row(y - 1) });
            self.count_row(isa, out);
        }
    }

    /// Moves the window's columns down by one row.
    #[inline(always)]
    fn slide(&mut self, isa: impl Isa, entering: &[u32], leaving: &[u32]) {
        // A window cannot reach its quorum unless some column holds more than this.
        let fair_share = (self.quorum.needed - 1) / (2 * self.quorum.radius as i16 + 1);
        let blocks =
            self.columns.as_chunks_mut::<LANES>().0[1..].iter_mut().zip(&mut self.promising[1..]);
        for (index, ((columns, promising), &entering)) in blocks.zip(entering).enumerate() {
            let leaving = *leaving.get(index).unwrap_or(&0);
            if entering != leaving {
                let counts = isa.load_slice(columns) + isa.mask(entering).select(1, 0)
                    - isa.mask(leaving).select(1, 0);
                *columns = counts.block().0;
                *promising = counts.gt(fair_share).any();
            }
        }
    }

    #[inline(always)]
    fn count_row(&mut self, isa: impl Isa, out: &mut [u32]) {
        let (radius, end) = (self.quorum.radius, LANES + self.mask.size().width);
        let mut margins_filled = false;
        for (block, (out, near)) in out.iter_mut().zip(self.promising.windows(3)).enumerate() {
            *out = 0;
            if !(near[0] | near[1] | near[2]) {
                continue;
            }
            if !margins_filled && (block == 0 || (block + 2) * LANES + radius > end) {
                let (first, last) = (self.columns[LANES], self.columns[end - 1]);
                self.columns[..LANES].fill(first);
                self.columns[end..end + LANES].fill(last);
                margins_filled = true;
            }
            let window = &self.columns[(block + 1) * LANES - radius..][..LANES + 2 * radius];
            let mut total = isa.load_slice(window);
            for pair in 0..radius {
                total = total
                    + (isa.load_slice(&window[2 * pair + 1..])
                        + isa.load_slice(&window[2 * pair + 2..]));
            }
            *out = total.gt(self.quorum.needed - 1).bits();
        }
        if margins_filled {
            self.columns[end..end + LANES].fill(0);
        }
        if let Some(last) = out.last_mut() {
            *last &= self.mask.last_word_bits();
        }
    }
}
