//! Thirty-two bytes, for kernels that need no more than comparing levels.

use crate::LANES;

/// One byte for each of 32 pixels. These are half the work of [`Lanes`](crate::Lanes), and the compiler
/// vectorises them for the level of the kernel that they are in.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub [u8; LANES]);

macro_rules! lane_by_lane {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(mut self, other: Self) -> Self {
            for lane in 0..LANES {
                self.0[lane] = self.0[lane].$name(other.0[lane]);
            }
            self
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
        min;
        /// The greater value in each lane.
        max;
        /// The sum, held within a byte.
        saturating_add;
        /// The difference, or zero.
        saturating_sub;
        /// The distance between the two.
        abs_diff;
    }
}
