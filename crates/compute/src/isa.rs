//! The primitive operations that each instruction set provides.

use crate::lanes::{Block, LANES, Lanes, Mask};

/// An instruction set. Holding one proves that the CPU has it.
pub trait Isa: Primitives {
    /// The same value in every lane.
    #[inline(always)]
    fn splat(self, value: i16) -> Lanes<Self> {
        Lanes::new(self, self.raw_splat(value))
    }

    /// Lanes from stored values.
    #[inline(always)]
    fn load(self, block: &Block) -> Lanes<Self> {
        self.load_slice(&block.0)
    }

    /// Lanes from the first 32 values of a slice, at any alignment.
    #[inline(always)]
    fn load_slice(self, values: &[i16]) -> Lanes<Self> {
        Lanes::new(self, self.raw_load(values.first_chunk().expect("a whole block")))
    }

    /// Lanes from the first 32 bytes of a slice.
    #[inline(always)]
    fn widen(self, bytes: &[u8]) -> Lanes<Self> {
        Lanes::new(self, self.raw_widen(bytes.first_chunk().expect("a whole block")))
    }

    /// The first and the second byte of each of a slice's first 32 pairs.
    #[inline(always)]
    fn widen_pairs(self, bytes: &[u8]) -> [Lanes<Self>; 2] {
        let words: [i16; LANES] = bytemuck::pod_read_unaligned(&bytes[..2 * LANES]);
        let words = self.load_slice(&words);
        let high = (words.xor(i16::MIN) >> 8) + 128;
        let low = words - (high << 8);
        if cfg!(target_endian = "little") { [low, high] } else { [high, low] }
    }

    /// The first, second and third byte of each of a slice's first 32 triples.
    #[inline(always)]
    fn widen_triples(self, bytes: &[u8]) -> [Lanes<Self>; 3] {
        let [first, second, third] = self.raw_triples(bytes.first_chunk().expect("a whole block"));
        [Lanes::new(self, first), Lanes::new(self, second), Lanes::new(self, third)]
    }

    /// The mask whose lane `i` is bit `i`.
    #[inline(always)]
    fn mask(self, bits: u32) -> Mask<Self> {
        Mask::new(self, self.raw_mask(bits))
    }
}

impl<P: Primitives> Isa for P {}

pub trait Primitives: Copy {
    type Raw: Copy;
    type RawMask: Copy;

    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;
    fn raw_splat(self, value: i16) -> Self::Raw;
    fn raw_load(self, values: &[i16; LANES]) -> Self::Raw;
    fn raw_widen(self, bytes: &[u8; LANES]) -> Self::Raw;
    #[inline(always)]
    fn raw_triples(self, bytes: &[u8; 3 * LANES]) -> [Self::Raw; 3] {
        triples_by_loop(self, bytes)
    }
    fn raw_mask(self, bits: u32) -> Self::RawMask;
    fn values(self, a: Self::Raw) -> [i16; LANES];
    fn bytes(self, a: Self::Raw) -> [u8; LANES];
    fn add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn xor(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn and(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn or(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn shr_unsigned(self, a: Self::Raw, bits: u32) -> Self::Raw;
    fn min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn saturating_add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn saturating_sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul_round(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn abs(self, a: Self::Raw) -> Self::Raw;
    fn shl(self, a: Self::Raw, bits: u32) -> Self::Raw;
    fn shr(self, a: Self::Raw, bits: u32) -> Self::Raw;
    fn gt(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask;
    fn select(self, mask: Self::RawMask, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn both(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn either(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn not(self, a: Self::RawMask) -> Self::RawMask;
    fn any(self, a: Self::RawMask) -> bool;
    fn bits(self, a: Self::RawMask) -> u32;
}

#[inline(always)]
fn triples_by_loop<P: Primitives>(isa: P, bytes: &[u8; 3 * LANES]) -> [P::Raw; 3] {
    let mut planes = [[0; LANES]; 3];
    // A loop of known length would be unrolled into single loads. This one is vectorised.
    for lane in 0..core::hint::black_box(LANES).min(LANES) {
        (planes[0][lane], planes[1][lane], planes[2][lane]) =
            (bytes[3 * lane], bytes[3 * lane + 1], bytes[3 * lane + 2]);
    }
    [isa.raw_widen(&planes[0]), isa.raw_widen(&planes[1]), isa.raw_widen(&planes[2])]
}

/// Writes a list of methods, all inlined so that they take on the caller's CPU features.
macro_rules! inlined {
    ($(fn $name:ident($this:tt $(, $arg:ident: $ty:ty)*) -> $out:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($this $(, $arg: $ty)*) -> $out { $body })*
    };
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod native;
#[cfg_attr(feature = "nightly", path = "isa/core_simd.rs")]
mod portable;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub use native::Native;
pub use portable::Portable;
