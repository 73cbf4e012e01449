//! Pictures that show what an alarm is about.

use crate::boundary::{Growable, bytes_mut, hand_over, need, write_struct};
use crate::{
    Stop, borrow_frame, guard, nanos, pixel_format, pixel_range, stillwatch_detector,
    stillwatch_format, stillwatch_frame, stillwatch_layout, stillwatch_range, stillwatch_rect,
    stillwatch_status,
};
use std::mem::MaybeUninit;
use stillwatch::{CropKind, CropStore};

/// Keeps a few reduced frames, to show each abandoned, cleared and removed event in three pictures.
/// Its functions are not in a library that was built without the feature `crops`.
#[derive(Debug)]
pub struct stillwatch_crop_store(CropStore);

/// What a crop shows.
pub type stillwatch_crop_kind = u32;
/// The place before the object was left or taken.
pub const STILLWATCH_CROP_BEFORE: stillwatch_crop_kind = 0;
/// Whoever left or took the object. If nobody was seen, the place at that moment.
pub const STILLWATCH_CROP_PERSON: stillwatch_crop_kind = 1;
/// The place in the event's own frame.
pub const STILLWATCH_CROP_ALARM: stillwatch_crop_kind = 2;

/// A part of a kept frame. All crops of an event show the same part.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_crop {
    /// sizeof(stillwatch_crop).
    pub struct_size: u32,
    /// What it shows.
    pub kind: stillwatch_crop_kind,
    /// Its frame's time.
    pub time_ns: u64,
    /// The part of the frame.
    pub bounds: stillwatch_rect,
    /// The picture's columns, which are fewer than those of `bounds` if frames are reduced.
    pub width: u32,
    /// Its rows.
    pub height: u32,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_crop {}

/// Makes a store for frames of `layout`, which it reduces by a whole factor until neither side is
/// over `longest_side`. It takes 75 bytes for each pixel of a reduced frame. The caller owns it,
/// until stillwatch_crop_store_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_crop_store_new(
    layout: stillwatch_layout,
    longest_side: u32,
    out: Option<&mut MaybeUninit<*mut stillwatch_crop_store>>,
) -> stillwatch_status {
    let make =
        || Ok(stillwatch_crop_store(CropStore::new(layout.checked()?, longest_side as usize)?));
    guard(|| hand_over(out, make))
}

/// Releases a store. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_crop_store_free(store: Option<Box<stillwatch_crop_store>>) {
    drop(store);
}

/// Takes the frame that `detector` has just analysed. Call it for every frame. It allocates only
/// after the detector has restarted with another layout. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_crop_store_observe(
    store: Option<&mut stillwatch_crop_store>,
    frame: *const stillwatch_frame,
    detector: Option<&stillwatch_detector>,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the frame.
        let frame = unsafe { borrow_frame(frame, "frame") }?;
        Ok(need(store, "store")?.0.observe(&frame, stillwatch_detector::get(detector)?)?)
    })
}

/// Gives crop number `index` for the last frame's event about the object `id`. Returns
/// STILLWATCH_END after the last, and at once for any other id. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_crop_store_crop(
    store: Option<&stillwatch_crop_store>,
    id: u64,
    index: usize,
    out: *mut stillwatch_crop,
) -> stillwatch_status {
    let crop = || {
        Ok(need(store, "store")?.0.crops(id).nth(index).map(|crop| stillwatch_crop {
            struct_size: 0,
            kind: match crop.kind {
                CropKind::Before => STILLWATCH_CROP_BEFORE,
                CropKind::Person => STILLWATCH_CROP_PERSON,
                CropKind::Alarm => STILLWATCH_CROP_ALARM,
            },
            time_ns: nanos(crop.time),
            bounds: crop.bounds.into(),
            width: crop.size().width as u32,
            height: crop.size().height as u32,
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, crop) })
}

/// Writes that crop's picture, laid out as a frame in one buffer. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_crop_store_write(
    store: Option<&stillwatch_crop_store>,
    id: u64,
    index: usize,
    format: stillwatch_format,
    range: stillwatch_range,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    guard(|| {
        let missing = || Stop::argument(&format_args!("object {id} has no crop number {index}"));
        let crop = need(store, "store")?.0.crops(id).nth(index).ok_or_else(missing)?;
        let format = pixel_format(format)?;
        // SAFETY: the caller lends the buffer.
        let out = unsafe { bytes_mut(out, size) }?;
        Ok(crop.write(format, pixel_range(range, format)?, out, stride)?)
    })
}
