//! Thirty-two bytes, for kernels that need no more than comparing levels.

use crate::LANES;

/// One byte for each of 32 pixels. These are half the work of [`Lanes`](crate::Lanes), and the compiler
/// vectorises them for the level of the kernel that they are in.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub [u8; LANES]);

macro_rules! lane_by_lane {
    ($($(#[$doc:meta])* $name:ident $vector:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self, other: Self) -> Self {
            cfg_select! {
                // A build for size vectorises no loop.
                feature = "nightly" => {
                    use core::simd::prelude::*;
                    Self(u8x32::from_array(self.0).$vector(u8x32::from_array(other.0)).to_array())
                }
                _ => {
                    let mut lanes = self.0;
                    for lane in 0..LANES {
                        lanes[lane] = lanes[lane].$name(other.0[lane]);
                    }
                    Self(lanes)
                }
            }
        }
    )*};
}

impl Bytes {
    /// Zero in every lane.
    pub const ZERO: Self = Self([0; LANES]);

    /// The first 32 bytes of a slice.
    #[inline(always)]
    pub fn load(bytes: &[u8]) -> Self {
        Self(*bytes.first_chunk().expect("a whole block"))
    }

    lane_by_lane! {
        /// The lesser value in each lane.
        min simd_min;
        /// The greater value in each lane.
        max simd_max;
        /// The sum, held within a byte.
        saturating_add saturating_add;
        /// The difference, or zero.
        saturating_sub saturating_sub;
        /// The distance between the two.
        abs_diff abs_diff;
    }
}
