//! The portable primitives on `core::simd`, for the `nightly` feature.
//!
//! Stable Rust has no NEON intrinsics for 32-bit Arm, and there the compiler turns only part of the
//! plain arrays' loops into vector code. These types are vectors from the start.

use super::{LANES, Primitives};
use core::simd::prelude::*;

/// Vectors of whatever instructions the build enables.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

/// Each lane's bit within a half of a word.
const LANE_BIT: i16x16 = {
    let (mut bits, mut lane) = ([0; 16], 0);
    while lane < 16 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    i16x16::from_array(bits)
};

#[inline(always)]
fn halves(vector: i16x32) -> [i16x16; 2] {
    [vector.extract::<0, 16>(), vector.extract::<16, 16>()]
}

#[inline(always)]
fn all_bits(mask: mask16x32) -> i16x32 {
    mask.select(Simd::splat(-1), Simd::splat(0))
}

impl Primitives for Portable {
    type Raw = i16x32;
    type RawMask = i16x32;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    inlined! {
        fn raw_splat(self, value: i16) -> Self::Raw = Simd::splat(value);
        fn raw_load(self, values: &[i16; LANES]) -> Self::Raw = Simd::from_array(*values);
        fn raw_widen(self, bytes: &[u8; LANES]) -> Self::Raw = Simd::from_array(*bytes).cast();
        fn raw_mask(self, bits: u32) -> Self::RawMask = {
            let half = |bits: u32| (i16x16::splat(bits as i16) & LANE_BIT).to_array();
            let placed = Simd::from_array(bytemuck::cast([half(bits), half(bits >> 16)]));
            all_bits(placed.simd_ne(i16x32::splat(0)))
        };
        fn values(self, a: Self::Raw) -> [i16; LANES] = a.to_array();
        fn bytes(self, a: Self::Raw) -> [u8; LANES] = a.cast().to_array();
        fn add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a + b;
        fn sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a - b;
        fn mul(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a * b;
        fn xor(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a ^ b;
        fn min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.simd_min(b);
        fn max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.simd_max(b);
        fn saturating_add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.saturating_add(b);
        fn saturating_sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.saturating_sub(b);
        fn mul_round(self, a: Self::Raw, b: Self::Raw) -> Self::Raw =
            ((a.cast::<i32>() * b.cast::<i32>() + Simd::splat(1 << 14)) >> 15).cast();
        fn abs(self, a: Self::Raw) -> Self::Raw = a.abs();
        fn shl(self, a: Self::Raw, bits: u32) -> Self::Raw = a << bits as i16;
        fn shr(self, a: Self::Raw, bits: u32) -> Self::Raw = a >> bits as i16;
        fn shr_unsigned(self, a: Self::Raw, bits: u32) -> Self::Raw = (a.cast::<u16>() >> bits as u16).cast();
        fn and(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a & b;
        fn or(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a | b;
        fn gt(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask = all_bits(a.simd_gt(b));
        fn select(self, mask: Self::RawMask, a: Self::Raw, b: Self::Raw) -> Self::Raw = (a & mask) | (b & !mask);
        fn both(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask = a & b;
        fn either(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask = a | b;
        fn not(self, a: Self::RawMask) -> Self::RawMask = !a;
        fn any(self, a: Self::RawMask) -> bool = {
            let [low, high] = halves(a);
            let words: [u32; 8] = bytemuck::cast((low | high).to_array());
            Simd::from_array(words).reduce_or() != 0
        };
        fn bits(self, a: Self::RawMask) -> u32 = {
            let [low, high] = halves(a);
            u32::from((low & LANE_BIT).reduce_or() as u16) | u32::from((high & LANE_BIT).reduce_or() as u16) << 16
        };
    }
}
