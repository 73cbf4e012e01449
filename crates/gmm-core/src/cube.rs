//! Space-time means: each pixel becomes the mean of a cube of 5 by 5 pixels and 5 frames.

use alloc::{boxed::Box, vec::Vec};
use stillwatch_compute::{Engine, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{BAND_ROWS, Picture, Size};

const SIDE: usize = 5;
/// Columns summed at a time, which bounds the scratch space on the stack.
const SPAN: usize = 512;

/// Averages away the fast, small motion of water and leaves before a mixture sees it.
#[derive(Debug)]
pub struct CubeFilter {
    /// The spatial means of the last frames.
    history: Box<[Picture]>,
    oldest: usize,
}

persist!(CubeFilter { history, oldest } valid |filter| filter.oldest < SIDE);

impl CubeFilter {
    /// A filter for pictures of this size.
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        let history: Result<Vec<_>, _> =
            (0..SIDE).map(|_| Picture::new(memory, size, colour)).collect();
        Ok(Self { history: history?.into(), oldest: 0 })
    }

    /// Replaces `picture` with its cube means. A `first` picture stands for earlier frames too.
    pub fn apply(&mut self, engine: &Engine, picture: &mut Picture, first: bool) {
        let (size, stride, level) = (picture.size(), picture.stride(), engine.level());
        for _ in 0..if first { SIDE } else { 1 } {
            engine.for_each(self.history[self.oldest].bands_mut().enumerate(), |(band, planes)| {
                for (out, plane) in planes.into_iter().zip(picture.planes()) {
                    for (out, y) in out.chunks_exact_mut(stride).zip(band * BAND_ROWS..) {
                        let row = |at: usize| {
                            &plane
                                [(y + at).saturating_sub(SIDE / 2).min(size.height - 1) * stride..]
                                [..stride]
                        };
                        dispatch!(level, _ => spatial_means(core::array::from_fn(row), out));
                    }
                }
            });
            self.oldest = (self.oldest + 1) % SIDE;
        }
        engine.for_each(picture.bands_mut().enumerate(), |(band, planes)| {
            for (channel, out) in planes.into_iter().enumerate().filter(|(_, out)| !out.is_empty())
            {
                let frames = core::array::from_fn(|age| {
                    &self.history[age].planes()[channel][band * BAND_ROWS * stride..]
                });
                dispatch!(level, _ => temporal_means(frames, out));
            }
        });
    }
}

#[inline(always)]
fn rounded_mean(sum: u16, count: u32) -> u8 {
    (u32::from(sum.wrapping_add(count as u16 / 2)).wrapping_mul(65_536_u32.div_ceil(count)) >> 16)
        as u8
}

#[inline(always)]
fn column_sums<'a>(rows: [&'a [u8]; SIDE]) -> impl Iterator<Item = u16> + 'a {
    let [a, b, c, d, e] = rows;
    a.iter().zip(b).zip(c).zip(d).zip(e).map(|((((&a, &b), &c), &d), &e)| {
        [a, b, c, d, e].into_iter().fold(0_u16, |sum, value| sum.wrapping_add(value.into()))
    })
}

#[inline(always)]
fn spatial_means(rows: [&[u8]; SIDE], out: &mut [u8]) {
    let last = out.len() - 1;
    let column = |x: usize| rows.iter().map(|row| u16::from(row[x.min(last)])).sum::<u16>();
    let mut sums = [0_u16; SPAN + SIDE - 1];
    for (out, x) in out.chunks_mut(SPAN).zip((0_usize..).step_by(SPAN)) {
        for (sum, column) in
            sums[2..2 + out.len()].iter_mut().zip(column_sums(rows.map(|row| &row[x..])))
        {
            *sum = column;
        }
        for edge in 0..2 {
            sums[edge] = column((x + edge).saturating_sub(2));
            sums[2 + out.len() + edge] = column(x + out.len() + edge);
        }
        for (out, window) in out.iter_mut().zip(sums.windows(SIDE)) {
            *out = rounded_mean(
                window.iter().fold(0, |sum, &column| sum.wrapping_add(column)),
                (SIDE * SIDE) as u32,
            );
        }
    }
}

#[inline(always)]
fn temporal_means(frames: [&[u8]; SIDE], out: &mut [u8]) {
    for (out, sum) in out.iter_mut().zip(column_sums(frames)) {
        *out = rounded_mean(sum, SIDE as u32);
    }
}
