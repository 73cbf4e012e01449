//! Saving a stage's state, and loading it back in place.
//!
//! State is loaded into a stage that was built from the same settings. Its buffers therefore keep
//! the sizes that they agree on, whatever the bytes say, and loading allocates nothing.

use crate::Block;
use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;

/// Saved state that ends early or holds an impossible value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Corrupt(pub &'static str);

/// The saved bytes that are still to be loaded.
#[derive(Debug)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// The next `len` bytes.
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Corrupt> {
        self.0.split_off(..len).ok_or(Corrupt("the state ends early"))
    }

    /// The next value.
    pub fn read<T: Persist + Default>(&mut self) -> Result<T, Corrupt> {
        let mut value = T::default();
        value.load(self).map(|()| value)
    }
}

/// State that can be saved, as little-endian bytes that are the same on every CPU.
pub trait Persist {
    /// Appends the state.
    fn save(&self, out: &mut Vec<u8>);

    /// Overwrites the state with what [`save`](Self::save) wrote.
    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt>;
}

/// Implements [`Persist`] for a struct through the listed fields, or for a `Copy` enum through the
/// position of its listed variants. `if_built` lists the `Option`s whose presence the settings
/// decide. `valid` rejects loaded values that the code cannot work with.
#[macro_export]
macro_rules! persist {
    (enum $type:ident { $($variant:ident),+ $(,)? }) => {
        impl $crate::Persist for $type {
            fn save(&self, out: &mut $crate::__private::Vec<u8>) {
                let position = [$(Self::$variant),+].iter().position(|variant| variant == self);
                out.push(position.expect("every variant is listed") as u8);
            }

            fn load(&mut self, input: &mut $crate::Reader<'_>) -> Result<(), $crate::Corrupt> {
                let variant = [$(Self::$variant),+].get(usize::from(input.read::<u8>()?)).copied();
                *self = variant.ok_or($crate::Corrupt(concat!("unknown ", stringify!($type))))?;
                Ok(())
            }
        }
    };
    ($type:ty { $($field:tt),+ $(,)? } $(if_built { $($stage:tt),+ $(,)? })? $(valid $check:expr)?) => {
        impl $crate::Persist for $type {
            fn save(&self, out: &mut $crate::__private::Vec<u8>) {
                $($crate::Persist::save(&self.$field, out);)+
                $($($crate::Persist::save(self.$stage.as_slice(), out);)+)?
            }

            fn load(&mut self, input: &mut $crate::Reader<'_>) -> Result<(), $crate::Corrupt> {
                $($crate::Persist::load(&mut self.$field, input)?;)+
                $($($crate::Persist::load(self.$stage.as_mut_slice(), input)?;)+)?
                $(
                    let valid: fn(&Self) -> bool = $check;
                    if !valid(self) {
                        return Err($crate::Corrupt(concat!("impossible ", stringify!($type))));
                    }
                )?
                Ok(())
            }
        }
    };
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Persist for $type {
            #[inline]
            fn save(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
                let bytes = input.take(size_of::<Self>())?;
                *self = Self::from_le_bytes(bytes.try_into().expect("as many bytes as were taken"));
                Ok(())
            }
        }
    )*};
}
numbers!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

/// Types that are saved as another: how to convert, and how to convert back or refuse.
macro_rules! saved_as {
    ($($type:ty as $saved:ty: $to:expr, $from:expr;)*) => {$(
        impl Persist for $type {
            fn save(&self, out: &mut Vec<u8>) {
                let convert: fn(Self) -> $saved = $to;
                convert(*self).save(out);
            }

            fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
                let convert: fn($saved) -> Option<Self> = $from;
                *self = convert(input.read()?).ok_or(Corrupt(concat!("impossible ", stringify!($type))))?;
                Ok(())
            }
        }
    )*};
}
saved_as! {
    bool as u8: u8::from, |byte| (byte <= 1).then_some(byte == 1);
    usize as u32: |value| value as u32, |value| value.try_into().ok();
    Duration as u64: |time| time.as_nanos().try_into().unwrap_or(u64::MAX), |nanos| Some(Duration::from_nanos(nanos));
}

persist!(Block { 0 });

impl<T: Persist> Persist for [T] {
    fn save(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.save(out));
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        self.iter_mut().try_for_each(|item| item.load(input))
    }
}

impl<T: Persist, const N: usize> Persist for [T; N] {
    fn save(&self, out: &mut Vec<u8>) {
        self[..].save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        self[..].load(input)
    }
}

/// A buffer, whose length is fixed by the settings and is not saved.
impl<T: Persist> Persist for Box<[T]> {
    fn save(&self, out: &mut Vec<u8>) {
        self[..].save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        self[..].load(input)
    }
}

/// A list, which may not outgrow the capacity that it was made with.
impl<T: Persist + Default> Persist for Vec<T> {
    fn save(&self, out: &mut Vec<u8>) {
        self.len().save(out);
        self[..].save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        let len = input.read()?;
        if len > self.capacity() {
            return Err(Corrupt("a list is too long"));
        }
        self.resize_with(len, T::default);
        self[..].load(input)
    }
}

impl<T: Persist + Default> Persist for Option<T> {
    fn save(&self, out: &mut Vec<u8>) {
        self.is_some().save(out);
        self.as_slice().save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        *self = input.read::<bool>()?.then(T::default);
        self.as_mut_slice().load(input)
    }
}
