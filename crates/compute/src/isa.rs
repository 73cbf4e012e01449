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
    fn raw_mask(self, bits: u32) -> Self::RawMask;
    fn values(self, a: Self::Raw) -> [i16; LANES];
    fn bytes(self, a: Self::Raw) -> [u8; LANES];
    fn add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn xor(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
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
    fn and(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn or(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn not(self, a: Self::RawMask) -> Self::RawMask;
    fn any(self, a: Self::RawMask) -> bool;
    fn bits(self, a: Self::RawMask) -> u32;
}

/// Writes a list of methods, all inlined so that they take on the caller's CPU features.
macro_rules! inlined {
    ($(fn $name:ident($this:tt $(, $arg:ident: $ty:ty)*) -> $out:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($this $(, $arg: $ty)*) -> $out { $body })*
    };
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod native;
mod portable;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub use native::Native;
pub use portable::Portable;
