//! From C's pointers to Rust's values, and back.
//!
//! Each unsafe function here relies on the header's conventions: a pointer is NULL, or is valid for
//! what it is said to hold until the exported function returns.

use crate::{Outcome, STILLWATCH_ERROR_BUFFER, STILLWATCH_ERROR_NULL, Stop};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::{ptr, slice};
use stillwatch_compute::Memory;

pub fn need<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| null(name))
}

fn null(name: &str) -> Stop {
    Stop::new(STILLWATCH_ERROR_NULL, &format_args!("`{name}` is NULL"))
}

/// The entry of `table` that a constant stands for.
pub fn choose<T: Copy>(table: &[T], index: u32, what: &str) -> Outcome<T> {
    let unknown = || Stop::argument(&format_args!("{index} is not a known {what}"));
    table.get(index as usize).copied().ok_or_else(unknown)
}

/// Gives C a new handle, which comes back as a `Box` to be freed.
pub fn hand_over<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Outcome<T>,
) -> Outcome {
    let out = need(out, "out")?;
    // Unlike `Box::new`, this can fail. A slice of one has the layout of its item.
    let mut place = Memory::default().list(1)?;
    place.push(make()?);
    out.write(Box::into_raw(place.into_boxed_slice()).cast());
    Ok(())
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    if pointer.is_null() {
        return Err(null(name));
    }
    // SAFETY: the caller passes text that ends in NUL.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|_| Stop::argument(&format_args!("`{name}` is not UTF-8")))
}

fn check_span(start: *const u8, size: usize, name: &str) -> Outcome {
    if start.is_null() {
        Err(null(name))
    } else if isize::try_from(size).is_err() || start.addr().checked_add(size).is_none() {
        let reason = format_args!("`{name}` cannot be {size} bytes long");
        Err(Stop::new(STILLWATCH_ERROR_BUFFER, &reason))
    } else {
        Ok(())
    }
}

pub unsafe fn bytes<'a>(start: *const u8, size: usize, name: &str) -> Outcome<&'a [u8]> {
    check_span(start, size, name)?;
    // SAFETY: the caller lends `size` readable bytes, and that span is possible.
    Ok(unsafe { slice::from_raw_parts(start, size) })
}

pub unsafe fn bytes_mut<'a>(start: *mut u8, size: usize) -> Outcome<&'a mut [u8]> {
    check_span(start, size, "out")?;
    // SAFETY: the caller lends `size` writable bytes that overlap no input.
    Ok(unsafe { slice::from_raw_parts_mut(start, size) })
}

/// A struct that may grow at its end.
///
/// # Safety
/// It is `repr(C)`, starts with its size as a `u32`, has no padding and is valid with any bytes.
pub unsafe trait Growable: Copy {
    /// Its size in the first header that had it. Pin this before adding a field.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// No struct will grow this large, so a greater `struct_size` was never set.
const LARGEST_STRUCT: usize = 4096;

unsafe fn stated_size<T: Growable>(pointer: *const T, name: &str) -> Outcome<usize> {
    // SAFETY: every version of the struct starts with this field.
    let size = *need(unsafe { pointer.cast::<u32>().as_ref() }, name)? as usize;
    if (T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size) {
        Ok(size)
    } else {
        Err(Stop::argument(&format_args!(
            "`{name}` has a struct_size of {size}; set it to its sizeof"
        )))
    }
}

/// Reads a struct of any version. Fields that an older caller lacks are zero.
pub unsafe fn read_struct<T: Growable>(pointer: *const T, name: &str) -> Outcome<T> {
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: the caller's struct has the size that it states, and any bytes are a valid `T`.
    unsafe {
        let given = bytes(pointer.cast(), stated_size(pointer, name)?, name)?;
        let (known, newer) = given.split_at(given.len().min(size_of::<T>()));
        if newer.iter().any(|&byte| byte != 0) {
            return Err(Stop::argument(&format_args!("`{name}` sets a field of a newer library")));
        }
        ptr::copy_nonoverlapping(known.as_ptr(), value.as_mut_ptr().cast(), known.len());
        Ok(value.assume_init())
    }
}

/// Fills a struct of any version, or ends a list if `make` gives `None`. Fields that a newer caller
/// has and this library lacks become zero.
pub unsafe fn write_struct<T: Growable>(
    out: *mut T,
    make: impl FnOnce() -> Outcome<Option<T>>,
) -> Outcome {
    // SAFETY: the caller's struct has the size that it states, and `value` is a local.
    unsafe {
        let size = stated_size(out, "out")?;
        let value = make()?.ok_or(Stop::END)?;
        out.cast::<u8>().write_bytes(0, size);
        out.cast::<u8>()
            .copy_from_nonoverlapping((&raw const value).cast(), size.min(size_of::<T>()));
        out.cast::<u32>().write(size as u32);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Grown([u32; 3]);

    // SAFETY: it is three plain numbers, of which the first is the size.
    unsafe impl Growable for Grown {
        const FIRST_SIZE: usize = 8;
    }

    #[test]
    fn an_older_struct_is_neither_read_nor_written_past_its_end() {
        let mut older = [8_u32, 5, 77];
        // SAFETY: the array is longer than the size that it states.
        unsafe {
            assert_eq!(read_struct(older.as_ptr().cast(), "older").ok(), Some(Grown([8, 5, 0])));
            assert!(write_struct(older.as_mut_ptr().cast(), || Ok(Some(Grown([0, 1, 2])))).is_ok());
        }
        assert_eq!(older, [8, 1, 77]);
    }
}
