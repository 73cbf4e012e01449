//! Comparing colours, one at a time or 32 at a time.

use stillwatch_compute::{Isa, LANES, Lanes, Mask};
use stillwatch_frame::Picture;

/// The share of an edge's contrast, in 32,768ths, by which it may change and be at rest.
const TREMBLE: i16 = 8192;

/// Y, Cb and Cr of a block. A grey picture's chroma is zero.
#[derive(Clone, Copy)]
pub struct Colours<I: Isa>([Lanes<I>; 3]);

impl<I: Isa> Colours<I> {
    #[inline(always)]
    pub fn load(isa: I, planes: [&[u8]; 3], block: usize) -> Self {
        let mut channels = [isa.splat(0); 3];
        for (channel, plane) in channels.iter_mut().zip(planes) {
            if !plane.is_empty() {
                *channel = isa.widen(&plane[block * LANES..]);
            }
        }
        Self(channels)
    }

    #[inline(always)]
    pub fn store(self, planes: &mut [&mut [u8]; 3], block: usize) {
        for (channel, plane) in self.0.into_iter().zip(planes) {
            if !plane.is_empty() {
                plane[block * LANES..][..LANES].copy_from_slice(&channel.bytes());
            }
        }
    }

    /// These colours, moved an eighth of the way to `seen` where `nudged`, and the whole way where
    /// `replaced`. Rounding leaves differences within the noise alone.
    #[inline(always)]
    pub fn follow(mut self, seen: &Self, nudged: Mask<I>, replaced: Mask<I>) -> Self {
        for (held, seen) in self.0.iter_mut().zip(seen.0) {
            *held = replaced.select(seen, nudged.select(*held + ((seen - *held + 4) >> 3), *held));
        }
        self
    }
}

/// The distance that is no change in a block of `picture`: `noise`, and more on edges, which tremble.
#[inline(always)]
pub fn allowance<I: Isa>(isa: I, picture: &Picture, block: usize, noise: i16) -> Lanes<I> {
    let (luma, at, stride) = (picture.luma(), block * LANES, picture.stride());
    if at < stride || at + stride >= luma.len() {
        return isa.splat(noise);
    }
    let across = (isa.widen(&luma[at + 1..]) - isa.widen(&luma[at - 1..])).abs();
    let down = (isa.widen(&luma[at + stride..]) - isa.widen(&luma[at - stride..])).abs();
    (across + down).mul_round(TREMBLE) + noise
}

/// The summed absolute differences of the channels.
#[inline(always)]
pub fn distance<I: Isa>(a: &Colours<I>, b: &Colours<I>) -> Lanes<I> {
    (a.0[0] - b.0[0]).abs() + (a.0[1] - b.0[1]).abs() + (a.0[2] - b.0[2]).abs()
}
