//! The primitives in the vector registers of x86-64 and aarch64.

use super::{LANES, Primitives, triples_by_loop};
use fearless_simd::{i16x32, mask16x32, prelude::*, u8x16, u8x32, u8x64, u16x32};

/// The vector registers of one `fearless_simd` level.
#[derive(Clone, Copy, Debug)]
pub struct Native<S>(pub(crate) S);

impl<S: Simd + Extras> Primitives for Native<S> {
    type Raw = i16x32<S>;
    type RawMask = mask16x32<S>;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.0.vectorize(kernel)
    }

    #[inline(always)]
    fn raw_triples(self, bytes: &[u8; 3 * LANES]) -> [Self::Raw; 3] {
        match self.shuffles() {
            Shuffles::None => triples_by_loop(self, bytes),
            Shuffles::Within16Bytes => {
                // Eight lanes need 24 bytes, so take the first 16 of those and the last 16.
                let windows = [self.windows(bytes), self.windows(&bytes[8..])];
                [
                    self.pick(windows, const { picks(0) }),
                    self.pick(windows, const { picks(1) }),
                    self.pick(windows, const { picks(2) }),
                ]
            }
            Shuffles::Anywhere => {
                [self.third(bytes, 0), self.third(bytes, 1), self.third(bytes, 2)]
            }
        }
    }

    inlined! {
        fn raw_splat(self, value: i16) -> Self::Raw = i16x32::splat(self.0, value);
        fn raw_load(self, values: &[i16; LANES]) -> Self::Raw = i16x32::from_slice(self.0, values);
        fn raw_widen(self, bytes: &[u8; LANES]) -> Self::Raw = {
            let (low, high) = self.0.widen_u8x32(u8x32::from_slice(self.0, bytes));
            low.combine(high).bitcast()
        };
        fn raw_mask(self, bits: u32) -> Self::RawMask = mask16x32::from_bitmask(self.0, bits.into());
        fn values(self, a: Self::Raw) -> [i16; LANES] = a.to_array();
        fn bytes(self, a: Self::Raw) -> [u8; LANES] = {
            if let Shuffles::Anywhere = self.shuffles() {
                let even = u8x64::from_fn(self.0, |byte| (2 * byte % 64) as u8);
                return self.0.swizzle_dyn_u8x64(a.bitcast(), even).split().0.to_array();
            }
            let (low, high) = a.bitcast::<u16x32<S>>().split();
            self.0.relaxed_narrow_u16x16(low, high).to_array()
        };
        fn add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a + b;
        fn sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a - b;
        fn mul(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a * b;
        fn xor(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a ^ b;
        fn and(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a & b;
        fn or(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a | b;
        fn shr_unsigned(self, a: Self::Raw, bits: u32) -> Self::Raw = (a.bitcast::<u16x32<S>>() >> bits).bitcast();
        fn min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.min(b);
        fn max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.max(b);
        fn saturating_add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.saturating_add(b);
        fn saturating_sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = a.saturating_sub(b);
        fn mul_round(self, a: Self::Raw, b: Self::Raw) -> Self::Raw = self.0.mul_round(a, b);
        fn abs(self, a: Self::Raw) -> Self::Raw = a.abs();
        fn shl(self, a: Self::Raw, bits: u32) -> Self::Raw = a << bits;
        fn shr(self, a: Self::Raw, bits: u32) -> Self::Raw = a >> bits;
        fn gt(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask = a.simd_gt(b);
        fn select(self, mask: Self::RawMask, a: Self::Raw, b: Self::Raw) -> Self::Raw = mask.select(a, b);
        fn both(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask = a & b;
        fn either(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask = a | b;
        fn not(self, a: Self::RawMask) -> Self::RawMask = !a;
        fn any(self, a: Self::RawMask) -> bool = a.any_true();
        fn bits(self, a: Self::RawMask) -> u32 = self.0.bits(a);
    }
}

/// How far one instruction can move a byte.
#[cfg_attr(target_arch = "aarch64", expect(dead_code, reason = "there is one level"))]
enum Shuffles {
    None,
    Within16Bytes,
    Anywhere,
}

impl<S: Simd> Native<S> {
    /// A constant for each level.
    #[inline(always)]
    fn shuffles(self) -> Shuffles {
        #[cfg(target_arch = "x86_64")]
        if self.0.level().as_avx512().is_some() {
            return Shuffles::Anywhere;
        } else if self.0.level().as_sse4_2().is_none() {
            return Shuffles::None;
        }
        Shuffles::Within16Bytes
    }

    /// Byte `at` of each triple.
    #[inline(always)]
    fn third(self, bytes: &[u8; 3 * LANES], at: u8) -> i16x32<S> {
        let rest = u8x32::from_slice(self.0, &bytes[64..]).combine(u8x32::splat(self.0, 0));
        // The high byte of each lane comes from the zeros that end the table.
        let indices = u16x32::from_fn(self.0, |lane| 127 << 8 | (3 * lane as u16 + u16::from(at)));
        self.0
            .concat_swizzle_dyn_u8x64(
                u8x64::from_slice(self.0, &bytes[..64]),
                rest,
                indices.bitcast(),
            )
            .bitcast()
    }

    /// The first 16 of every 24 bytes.
    #[inline(always)]
    fn windows(self, bytes: &[u8]) -> u8x64<S> {
        let low = u8x16::from_slice(self.0, &bytes[..16])
            .combine(u8x16::from_slice(self.0, &bytes[24..40]));
        let high = u8x16::from_slice(self.0, &bytes[48..64])
            .combine(u8x16::from_slice(self.0, &bytes[72..88]));
        low.combine(high)
    }

    #[inline(always)]
    fn pick(self, windows: [u8x64<S>; 2], picks: [[u8; 64]; 2]) -> i16x32<S> {
        let early = self
            .0
            .swizzle_dyn_within_blocks_u8x64(windows[0], u8x64::from_slice(self.0, &picks[0]));
        let late = self
            .0
            .swizzle_dyn_within_blocks_u8x64(windows[1], u8x64::from_slice(self.0, &picks[1]));
        (early | late).bitcast()
    }
}

/// For each of two windows, the shuffle that moves byte `at` of each triple into its lane.
const fn picks(at: usize) -> [[u8; 64]; 2] {
    // Both `pshufb` and `tbl` answer this index with zero.
    const ZERO: u8 = 0x80;
    let (mut picks, mut lane) = ([[ZERO; 64]; 2], 0);
    while lane < LANES {
        let byte = lane % 8 * 3 + at;
        picks[byte / 16][2 * lane] = (byte - byte / 16 * 8) as u8;
        lane += 1;
    }
    picks
}

/// What `fearless_simd` lacks, or does slowly.
pub trait Extras: Simd {
    /// A rounded fixed-point product. The plain high product will not do: the compiler rewrites it in
    /// 32-bit lanes, and often fails to turn it back.
    fn mul_round(self, a: i16x32<Self>, b: i16x32<Self>) -> i16x32<Self>;

    #[inline(always)]
    fn bits(self, mask: mask16x32<Self>) -> u32 {
        mask.to_bitmask() as u32
    }
}

/// Applies `$register` to each register of two vectors that split in two once per `halves`.
macro_rules! by_register {
    ($register:ident, $token:expr, $a:expr, $b:expr;) => { $register($token, $a, $b) };
    ($register:ident, $token:expr, $a:expr, $b:expr; halves $($rest:ident)*) => {{
        let (a, b) = ($a.split(), $b.split());
        by_register!($register, $token, a.0, b.0; $($rest)*)
            .combine(by_register!($register, $token, a.1, b.1; $($rest)*))
    }};
}

macro_rules! extras {
    ($level:ident, $vector:ident, [$($halves:ident)*], |$a:ident, $b:ident| $product:expr $(, $more:item)?) => {
        impl Extras for fearless_simd::$level {
            $($more)?

            #[inline(always)]
            fn mul_round(self, a: i16x32<Self>, b: i16x32<Self>) -> i16x32<Self> {
                type Register = fearless_simd::$vector<fearless_simd::$level>;
                fearless_simd::kernel!(
                    #[inline(always)]
                    fn register(token: $level, $a: Register, $b: Register) -> Register {
                        let ($a, $b) = ($a.into(), $b.into());
                        $product.simd_into(token)
                    }
                );
                by_register!(register, self, a, b; $($halves)*)
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::*;
    use core::arch::x86_64::*;
    use fearless_simd::{Avx2, i16x16};

    fearless_simd::kernel!(
        #[inline(always)]
        fn packed_bits(_token: Avx2, low: i16x16<Avx2>, high: i16x16<Avx2>) -> u32 {
            let bytes = _mm256_packs_epi16(low.into(), high.into());
            _mm256_movemask_epi8(_mm256_permute4x64_epi64::<0b11_01_10_00>(bytes)) as u32
        }
    );

    extras!(Sse2, i16x8, [halves halves], |a, b| {
        // SSE2 lacks the instruction. The low half's top two bits give the last bit and the rounding.
        let (low, high) = (_mm_mullo_epi16(a, b), _mm_mulhi_epi16(a, b));
        let rounded = _mm_srli_epi16::<14>(_mm_avg_epu16(low, _mm_set1_epi16(0x3FFF)));
        // A plain doubling would be compiled in 32-bit lanes.
        _mm_add_epi16(_mm_adds_epi16(high, high), rounded)
    });
    extras!(Sse4_2, i16x8, [halves halves], |a, b| _mm_mulhrs_epi16(a, b));
    extras!(
        Avx2,
        i16x16,
        [halves],
        |a, b| _mm256_mulhrs_epi16(a, b),
        // The library uses `pext`, which takes over a hundred cycles on AMD's CPUs before Zen 3.
        #[inline(always)]
        fn bits(self, mask: mask16x32<Self>) -> u32 {
            let (low, high) = mask.select(i16x32::splat(self, -1), i16x32::splat(self, 0)).split();
            packed_bits(self, low, high)
        }
    );
    extras!(Avx512, i16x32, [], |a, b| _mm512_mulhrs_epi16(a, b));
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use super::*;
    use core::arch::aarch64::*;

    extras!(Neon, i16x8, [halves halves], |a, b| vqrdmulhq_s16(a, b));
}
