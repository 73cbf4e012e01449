//! Thirty-two 16-bit integers, and the arithmetic that kernels are written in.

use crate::primitives::{LANES, Primitives};
use bytemuck::{Pod, Zeroable};
use core::ops::{Add, BitAnd, BitOr, Mul, Not, Shl, Shr, Sub};

/// One stored value for each of 32 pixels: a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [i16; LANES]);

/// Thirty-two values in registers. `+`, `-` and `*` wrap; `>>` keeps the sign.
#[derive(Clone, Copy)]
pub struct Lanes<I: Primitives> {
    isa: I,
    raw: I::Raw,
}

/// One truth value for each lane.
#[derive(Clone, Copy)]
pub struct Mask<I: Primitives> {
    isa: I,
    raw: I::RawMask,
}

/// An instruction set. Holding one proves that the CPU has it.
pub trait Isa: Primitives {
    /// The same value in every lane.
    #[inline(always)]
    fn splat(self, value: i16) -> Lanes<Self> {
        Lanes::new(self, self.raw_splat(value))
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    fn indices(self) -> Lanes<Self> {
        self.load(&Block(core::array::from_fn(|lane| lane as i16)))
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

/// Lanes, or one number that stands for all of them.
pub trait Operand<I: Primitives> {
    fn raw(self, isa: I) -> I::Raw;
}

impl<I: Isa> Operand<I> for Lanes<I> {
    #[inline(always)]
    fn raw(self, _: I) -> I::Raw {
        self.raw
    }
}

impl<I: Isa> Operand<I> for i16 {
    #[inline(always)]
    fn raw(self, isa: I) -> I::Raw {
        isa.raw_splat(self)
    }
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self, other: impl Operand<I>) -> Self {
            Self::new(self.isa, self.isa.$name(self.raw, other.raw(self.isa)))
        }
    )*};
}

impl<I: Isa> Lanes<I> {
    #[inline(always)]
    fn new(isa: I, raw: I::Raw) -> Self {
        Self { isa, raw }
    }

    binary! {
        /// The lesser value in each lane.
        min;
        /// The greater value in each lane.
        max;
        /// The sum, held within 16 bits.
        saturating_add;
        /// The difference, held within 16 bits.
        saturating_sub;
        /// The product divided by 32,768, to the nearest. Only one factor may be `i16::MIN`.
        mul_round;
        /// Bitwise exclusive or.
        xor;
        /// Bitwise and.
        and;
        /// Bitwise or.
        or;
    }

    /// A shift to the right that brings in zeros.
    #[inline(always)]
    pub fn shr_unsigned(self, bits: u32) -> Self {
        Self::new(self.isa, self.isa.shr_unsigned(self.raw, bits))
    }

    /// The magnitude.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.isa, self.isa.abs(self.raw))
    }

    /// Each value, held between two bounds.
    #[inline(always)]
    pub fn clamp(self, low: impl Operand<I>, high: impl Operand<I>) -> Self {
        self.max(low).min(high)
    }

    /// The product divided by 32,768, plus `dither` 65,536ths, to the nearest.
    ///
    /// Varying `dither` evenly over time makes the rounding unbiased, so that tiny steps add up
    /// instead of vanishing.
    #[inline(always)]
    pub fn mul_dithered(self, other: Self, dither: i16) -> Self {
        // What rounding left over, in 65,536ths. Adding the dither carries if that overflows.
        let (nearest, left_over) = (self.mul_round(other), self * (other << 1));
        let sign = dither >> 15;
        left_over
            .xor(sign)
            .gt((i16::MAX ^ sign).wrapping_sub(dither) ^ sign)
            .select(nearest + (sign | 1), nearest)
    }

    /// `self / divisor` in 64ths, rounded down and held below 2. Both lie in `0..=255`.
    #[inline(always)]
    pub fn ratio(self, divisor: Self) -> Self {
        let (mut remainder, mut quotient) = (self, self.isa.splat(0));
        for bit in (0..7).rev() {
            let short = divisor.gt(remainder);
            quotient = short.select(quotient, quotient + (1 << bit));
            remainder = short.select(remainder, remainder - divisor) << 1;
        }
        quotient
    }

    /// Where this is the greater.
    #[inline(always)]
    pub fn gt(self, other: impl Operand<I>) -> Mask<I> {
        Mask::new(self.isa, self.isa.gt(self.raw, other.raw(self.isa)))
    }

    /// Where this is the lesser.
    #[inline(always)]
    pub fn lt(self, other: impl Operand<I>) -> Mask<I> {
        Mask::new(self.isa, self.isa.gt(other.raw(self.isa), self.raw))
    }

    /// Where any bit is set.
    #[inline(always)]
    pub fn nonzero(self) -> Mask<I> {
        self.xor(i16::MIN).gt(i16::MIN)
    }

    /// The values, for storing.
    #[inline(always)]
    pub fn block(self) -> Block {
        Block(self.isa.values(self.raw))
    }

    /// The values as bytes. They must lie in `0..=255`.
    #[inline(always)]
    pub fn bytes(self) -> [u8; LANES] {
        self.isa.bytes(self.raw)
    }

    /// The sum of all lanes.
    #[inline(always)]
    pub fn sum(self) -> i32 {
        self.block().0.iter().fold(0, |sum, &value| sum.wrapping_add(value.into()))
    }
}

macro_rules! arithmetic {
    ($($trait:ident $name:ident),*) => {$(
        impl<I: Isa, O: Operand<I>> $trait<O> for Lanes<I> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: O) -> Self {
                Self::new(self.isa, self.isa.$name(self.raw, other.raw(self.isa)))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul);

macro_rules! shifts {
    ($($trait:ident $name:ident),*) => {$(
        impl<I: Isa> $trait<u32> for Lanes<I> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, bits: u32) -> Self {
                Self::new(self.isa, self.isa.$name(self.raw, bits))
            }
        }
    )*};
}
shifts!(Shl shl, Shr shr);

impl<I: Isa> Mask<I> {
    #[inline(always)]
    fn new(isa: I, raw: I::RawMask) -> Self {
        Self { isa, raw }
    }

    /// `chosen` where the mask is set, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn select(self, chosen: impl Operand<I>, otherwise: impl Operand<I>) -> Lanes<I> {
        let isa = self.isa;
        Lanes::new(isa, isa.select(self.raw, chosen.raw(isa), otherwise.raw(isa)))
    }

    /// Whether any lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.isa.any(self.raw)
    }

    /// The mask as a word, with lane `i` in bit `i`.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.isa.bits(self.raw)
    }
}

macro_rules! logic {
    ($($trait:ident $name:ident $primitive:ident),*) => {$(
        impl<I: Isa> $trait for Mask<I> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self::new(self.isa, self.isa.$primitive(self.raw, other.raw))
            }
        }
    )*};
}
logic!(BitAnd bitand both, BitOr bitor either);

impl<I: Isa> Not for Mask<I> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self::new(self.isa, self.isa.not(self.raw))
    }
}

/// The lanes that are set in `word`.
#[inline]
pub fn set_lanes(word: u32) -> impl Iterator<Item = usize> {
    let rests = core::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// Lanes that hold each of four values eight times.
#[inline(always)]
pub fn spread<I: Isa>(isa: I, values: [i16; 4]) -> Lanes<I> {
    isa.load(&Block(bytemuck::cast(values.map(|value| [value; LANES / 4]))))
}
