//! Choosing a vector level, and running a kernel at it.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use crate::primitives::Native;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
use crate::primitives::Portable;
use crate::primitives::Primitives;

/// A vector level that this CPU supports.
#[derive(Clone, Copy, Debug)]
pub struct Level(#[doc(hidden)] pub Token);

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Token {
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Sse2(Native<fearless_simd::Sse2>),
    #[cfg(target_arch = "x86_64")]
    Sse42(Native<fearless_simd::Sse4_2>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Native<fearless_simd::Avx2>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Native<fearless_simd::Avx512>),
    #[cfg(target_arch = "aarch64")]
    Neon(Native<fearless_simd::Neon>),
}

impl Level {
    /// Every supported level, the fastest first. Without `std`, only those that the build enables.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        let cpu = fearless_simd::Level::try_detect().unwrap_or(fearless_simd::Level::baseline());
        [
            #[cfg(target_arch = "x86_64")]
            cpu.as_avx512().map(Native).map(Token::Avx512),
            #[cfg(target_arch = "x86_64")]
            cpu.as_avx2().map(Native).map(Token::Avx2),
            #[cfg(target_arch = "x86_64")]
            cpu.as_sse4_2().map(Native).map(Token::Sse42),
            #[cfg(target_arch = "x86_64")]
            cpu.as_sse2().map(Native).map(Token::Sse2),
            #[cfg(target_arch = "aarch64")]
            cpu.as_neon().map(Native).map(Token::Neon),
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            Some(Token::Portable(Portable)),
        ]
        .into_iter()
        .flatten()
        .map(Self)
        .filter(|level| {
            !cfg!(all(stillwatch_sse2_only, target_arch = "x86_64")) || level.name() == "sse2"
        })
    }

    /// The fastest supported level or, with `std`, the one that `STILLWATCH_LEVEL` names.
    pub fn best() -> Self {
        #[cfg(feature = "std")]
        if let Some(level) =
            std::env::var("STILLWATCH_LEVEL").ok().and_then(|name| Self::named(&name))
        {
            return level;
        }
        Self::available().next().expect("x86-64 has SSE2 and aarch64 has NEON")
    }

    /// The level of this name, if the CPU has it.
    pub fn named(name: &str) -> Option<Self> {
        Self::available().find(|level| level.name() == name)
    }

    /// `avx512`, `avx2`, `sse4.2`, `sse2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            Token::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Token::Sse2(_) => "sse2",
            #[cfg(target_arch = "x86_64")]
            Token::Sse42(_) => "sse4.2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
        }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn enter<R>(isa: impl Primitives, kernel: impl FnOnce() -> R) -> R {
        isa.enter(kernel)
    }
}

/// Runs `kernel` at a [`Level`], with `isa` bound to its [`Isa`](crate::Isa).
///
/// Whatever the kernel calls must be `#[inline(always)]` to be compiled for that level. Plain loops
/// in it are vectorised for the level too.
#[macro_export]
macro_rules! dispatch {
    (@at $token:ident, $isa:pat => $kernel:expr) => {{
        let $isa = $token;
        $crate::Level::enter($token, #[inline(always)] || $kernel)
    }};
    ($level:expr, $isa:pat => $kernel:expr) => {
        match $level.0 {
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            $crate::__private::Token::Portable(token) => $crate::dispatch!(@at token, $isa => $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::__private::Token::Sse2(token) => $crate::dispatch!(@at token, $isa => $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::__private::Token::Sse42(token) => $crate::above_sse2!(token, $isa => $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::__private::Token::Avx2(token) => $crate::above_sse2!(token, $isa => $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::__private::Token::Avx512(token) => $crate::above_sse2!(token, $isa => $kernel),
            #[cfg(target_arch = "aarch64")]
            $crate::__private::Token::Neon(token) => $crate::dispatch!(@at token, $isa => $kernel),
        }
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(stillwatch_sse2_only))]
macro_rules! above_sse2 {
    ($token:ident, $isa:pat => $kernel:expr) => {
        $crate::dispatch!(@at $token, $isa => $kernel)
    };
}

// Leaving the other levels out makes a build smaller and much quicker, with the same results.
#[doc(hidden)]
#[macro_export]
#[cfg(stillwatch_sse2_only)]
macro_rules! above_sse2 {
    ($token:ident, $isa:pat => $kernel:expr) => {
        unreachable!("{:?} is not in this build", $token)
    };
}
