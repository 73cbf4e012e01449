//! The primitive operations that each instruction set provides.

/// Pixels that a kernel handles at once, at every vector level: one word of a bit mask.
pub const LANES: usize = 32;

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
#[cfg_attr(feature = "nightly", path = "primitives/core_simd.rs")]
mod portable;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub use native::Native;
pub use portable::Portable;
