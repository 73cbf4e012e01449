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

/// Where saved bytes go.
pub trait Sink {
    /// Takes the next bytes.
    fn write(&mut self, bytes: &[u8]);
}

impl Sink for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// A [`Persist::LAYOUT`] for something named `name` that is made of `parts`.
pub const fn layout(name: &str, parts: &[u64]) -> u64 {
    const fn mix(hash: u64, value: u64) -> u64 {
        (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    }
    let (mut hash, mut name, mut parts) = (1, name.as_bytes(), parts);
    while let [byte, rest @ ..] = name {
        (hash, name) = (mix(hash, *byte as u64), rest);
    }
    while let [part, rest @ ..] = parts {
        (hash, parts) = (mix(hash, *part), rest);
    }
    hash
}

/// The layout of a field, whose type a macro can learn only from a function that returns it.
pub const fn field_layout<S, T: Persist + ?Sized>(name: &str, _: fn(&S) -> &T) -> u64 {
    layout(name, &[T::LAYOUT])
}

/// State that can be saved, as little-endian bytes that are the same on every CPU.
pub trait Persist {
    /// A hash of the names, order and types of all that is saved. Bytes that were saved under another
    /// layout must not be loaded.
    const LAYOUT: u64;

    /// Appends the state.
    fn save(&self, out: &mut dyn Sink);

    /// Overwrites the state with what [`save`](Self::save) wrote.
    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt>;

    /// Saves each of `items`. Numbers do so in one piece.
    fn save_all(items: &[Self], out: &mut dyn Sink)
    where
        Self: Sized,
    {
        items.iter().for_each(|item| item.save(out));
    }

    /// Loads each of `items`.
    fn load_all(items: &mut [Self], input: &mut Reader<'_>) -> Result<(), Corrupt>
    where
        Self: Sized,
    {
        items.iter_mut().try_for_each(|item| item.load(input))
    }
}

/// Implements [`Persist`] for a struct through the listed fields, or for a `Copy` enum through the
/// position of its listed variants. `if_built` lists the `Option`s whose presence the settings
/// decide. `valid` rejects loaded values that the code cannot work with.
#[macro_export]
macro_rules! persist {
    (enum $type:ident { $($variant:ident),+ $(,)? }) => {
        impl $crate::Persist for $type {
            const LAYOUT: u64 = $crate::layout("enum", &[$($crate::layout(stringify!($variant), &[])),+]);

            fn save(&self, out: &mut dyn $crate::Sink) {
                let position = [$(Self::$variant),+].iter().position(|variant| variant == self);
                out.write(&[position.expect("every variant is listed") as u8]);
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
            const LAYOUT: u64 = $crate::layout("struct", &[
                $($crate::__private::field_layout(stringify!($field), |it: &Self| &it.$field),)+
                $($($crate::__private::field_layout(stringify!($stage), |it: &Self| it.$stage.as_slice()),)+)?
            ]);

            fn save(&self, out: &mut dyn $crate::Sink) {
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
            const LAYOUT: u64 = layout(stringify!($type), &[]);

            fn save(&self, out: &mut dyn Sink) {
                out.write(&self.to_le_bytes());
            }

            #[cfg(target_endian = "little")]
            fn save_all(items: &[Self], out: &mut dyn Sink) {
                out.write(bytemuck::cast_slice(items));
            }

            #[cfg(target_endian = "little")]
            fn load_all(items: &mut [Self], input: &mut Reader<'_>) -> Result<(), Corrupt> {
                let bytes: &mut [u8] = bytemuck::cast_slice_mut(items);
                bytes.copy_from_slice(input.take(bytes.len())?);
                Ok(())
            }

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
            const LAYOUT: u64 = layout(stringify!($type), &[]);

            fn save(&self, out: &mut dyn Sink) {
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
    const LAYOUT: u64 = layout("slice", &[T::LAYOUT]);

    fn save(&self, out: &mut dyn Sink) {
        T::save_all(self, out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        T::load_all(self, input)
    }
}

impl<T: Persist, const N: usize> Persist for [T; N] {
    const LAYOUT: u64 = layout("array", &[T::LAYOUT, N as u64]);

    fn save(&self, out: &mut dyn Sink) {
        self[..].save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        self[..].load(input)
    }
}

/// A buffer, whose length is fixed by the settings and is not saved.
impl<T: Persist> Persist for Box<[T]> {
    const LAYOUT: u64 = <[T]>::LAYOUT;

    fn save(&self, out: &mut dyn Sink) {
        self[..].save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        self[..].load(input)
    }
}

/// A list, which may not outgrow the capacity that it was made with.
impl<T: Persist + Default> Persist for Vec<T> {
    const LAYOUT: u64 = layout("list", &[T::LAYOUT]);

    fn save(&self, out: &mut dyn Sink) {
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
    const LAYOUT: u64 = layout("option", &[T::LAYOUT]);

    fn save(&self, out: &mut dyn Sink) {
        self.is_some().save(out);
        self.as_slice().save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        *self = input.read::<bool>()?.then(T::default);
        self.as_mut_slice().load(input)
    }
}
