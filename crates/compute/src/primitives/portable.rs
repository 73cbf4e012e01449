//! The primitives on plain arrays, for every other CPU.

use super::{LANES, Primitives};

/// Plain arrays, which the compiler vectorises where it can: this is how 32-bit Arm gets NEON.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

macro_rules! each_lane {
    (|$i:ident| $value:expr) => {{
        let mut lanes = [0; LANES];
        for ($i, lane) in lanes.iter_mut().enumerate() {
            *lane = $value;
        }
        lanes
    }};
}

/// Each lane's bit within its half of a word. A table keeps the loops in 16-bit lanes.
const LANE_BIT: [i16; LANES] = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << (lane % 16);
        lane += 1;
    }
    bits
};

impl Primitives for Portable {
    type Raw = [i16; LANES];
    type RawMask = [i16; LANES];

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    inlined! {
        fn raw_splat(self, value: i16) -> Self::Raw = [value; LANES];
        fn raw_load(self, values: &[i16; LANES]) -> Self::Raw = *values;
        fn raw_widen(self, bytes: &[u8; LANES]) -> Self::Raw = each_lane!(|i| i16::from(bytes[i]));
        fn raw_mask(self, bits: u32) -> Self::RawMask = {
            let mut halves = [bits as i16; LANES];
            halves[16..].fill((bits >> 16) as i16);
            each_lane!(|i| -i16::from(halves[i] & LANE_BIT[i] != 0))
        };
        fn values(self, a: Self::Raw) -> [i16; LANES] = a;
        fn bytes(self, a: Self::Raw) -> [u8; LANES] = each_lane!(|i| a[i] as u8);
        fn add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].wrapping_add(b[i]));
        fn sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].wrapping_sub(b[i]));
        fn mul(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].wrapping_mul(b[i]));
        fn xor(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i] ^ b[i]);
        fn and(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i] & b[i]);
        fn or(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i] | b[i]);
        fn shr_unsigned(self, a: Self::Raw, bits: u32) -> Self::Raw = each_lane!(|i| (a[i] as u16).wrapping_shr(bits) as i16);
        fn min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].min(b[i]));
        fn max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].max(b[i]));
        fn saturating_add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].saturating_add(b[i]));
        fn saturating_sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].saturating_sub(b[i]));
        fn mul_round(self, a: Self::Raw, b: Self::Raw) -> Self::Raw =
            each_lane!(|i| (i32::from(a[i]).wrapping_mul(b[i].into()).wrapping_add(1 << 14) >> 15) as i16);
        fn abs(self, a: Self::Raw) -> Self::Raw = each_lane!(|i| a[i].wrapping_abs());
        fn shl(self, a: Self::Raw, bits: u32) -> Self::Raw = each_lane!(|i| a[i].wrapping_shl(bits));
        fn shr(self, a: Self::Raw, bits: u32) -> Self::Raw = each_lane!(|i| a[i].wrapping_shr(bits));
        fn gt(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask = each_lane!(|i| -i16::from(a[i] > b[i]));
        fn select(self, mask: Self::RawMask, a: Self::Raw, b: Self::Raw) -> Self::Raw =
            each_lane!(|i| (a[i] & mask[i]) | (b[i] & !mask[i]));
        fn both(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask = each_lane!(|i| a[i] & b[i]);
        fn either(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask = each_lane!(|i| a[i] | b[i]);
        fn not(self, a: Self::RawMask) -> Self::RawMask = each_lane!(|i| !a[i]);
        fn any(self, a: Self::RawMask) -> bool = a.iter().fold(0, |any, lane| any | lane) != 0;
        fn bits(self, a: Self::RawMask) -> u32 = {
            let placed = each_lane!(|i| a[i] & LANE_BIT[i]);
            let gather = |half: &[i16]| u32::from(half.iter().fold(0, |all, bit| all | bit) as u16);
            gather(&placed[..16]) | gather(&placed[16..]) << 16
        };
    }
}
