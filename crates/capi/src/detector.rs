//! Making, feeding, steering and saving a detector.

use crate::boundary::{bytes, hand_over, need, text};
use crate::{
    Outcome, borrow_frame, give, guard, stillwatch_buffer, stillwatch_config, stillwatch_frame,
    stillwatch_layout, stillwatch_plane, stillwatch_status, stillwatch_zone,
};
use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;
use stillwatch::{Bitmap, Detector, Error};

/// Finds the foreground, and what moves, is left or is taken, in the frames of one fixed camera.
#[derive(Debug)]
pub struct stillwatch_detector {
    pub(crate) inner: Detector,
    /// The names of zones and lines, each ending in NUL, for results to point to.
    names: Vec<String>,
}

impl stillwatch_detector {
    fn new(inner: Detector) -> Self {
        let mut detector = Self { inner, names: Vec::new() };
        detector.copy_names();
        detector
    }

    fn copy_names(&mut self) {
        let zones = self.inner.zone_names().map(|(_, name)| name);
        let lines = self.inner.lines().iter().map(|line| line.name.as_str());
        self.names = zones.chain(lines).map(|name| [name, "\0"].concat()).collect();
    }

    /// The zone or line with this name and place, if there is one.
    pub(crate) fn place(
        &self,
        name: Option<&str>,
        index: Option<usize>,
    ) -> Option<stillwatch_zone> {
        let name = Some(name?);
        let held = self.names.iter().find(|held| held.strip_suffix('\0') == name)?;
        Some(stillwatch_zone {
            name: held.as_ptr().cast(),
            index: index.map_or(-1, usize::cast_signed),
        })
    }

    pub(crate) fn get(detector: Option<&Self>) -> Outcome<&Detector> {
        Ok(&need(detector, "detector")?.inner)
    }

    pub(crate) fn get_mut(detector: Option<&mut Self>) -> Outcome<&mut Detector> {
        Ok(&mut need(detector, "detector")?.inner)
    }
}

/// Gives the bytes of buffers that stillwatch_detector_new() would take, without taking them. A NULL
/// config is the default one. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_memory_needed(
    layout: stillwatch_layout,
    config: Option<&stillwatch_config>,
    out: Option<&mut MaybeUninit<usize>>,
) -> stillwatch_status {
    guard(|| {
        let config = stillwatch_config::or_default(config);
        need(out, "out")?.write(Detector::memory_needed(layout.checked()?, &config)?);
        Ok(())
    })
}

/// Makes a detector for frames of `layout`, and takes all of its memory. The config is copied, and
/// NULL is the default one. The caller owns the detector, until stillwatch_detector_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_new(
    layout: stillwatch_layout,
    config: Option<&stillwatch_config>,
    out: Option<&mut MaybeUninit<*mut stillwatch_detector>>,
) -> stillwatch_status {
    guard(|| {
        let config = stillwatch_config::or_default(config);
        hand_over(out, || Ok(stillwatch_detector::new(Detector::new(layout.checked()?, config)?)))
    })
}

/// The same for frames like the first that it is given, which is when it takes its memory. Zones,
/// lines and size limits are in that frame's pixels. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_new_deferred(
    config: Option<&stillwatch_config>,
    out: Option<&mut MaybeUninit<*mut stillwatch_detector>>,
) -> stillwatch_status {
    guard(|| {
        let config = stillwatch_config::or_default(config);
        hand_over(out, || Ok(stillwatch_detector::new(Detector::deferred(config)?)))
    })
}

/// Releases a detector, and tells its threads to end. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_free(detector: Option<Box<stillwatch_detector>>) {
    drop(detector);
}

/// Analyses the next frame. Its mask and events can be read until the next. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_apply(
    detector: Option<&mut stillwatch_detector>,
    frame: *const stillwatch_frame,
) -> stillwatch_status {
    // SAFETY: the two functions ask the same of their caller.
    unsafe { stillwatch_detector_apply_with_rate(detector, frame, -1.0) }
}

/// The same with OpenCV's learningRate for this frame: below 0 follows the settings, 0 learns
/// nothing, 1 starts again from this frame, and between them is the share forgotten. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_apply_with_rate(
    detector: Option<&mut stillwatch_detector>,
    frame: *const stillwatch_frame,
    learning_rate: f64,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the frame.
        let frame = unsafe { borrow_frame(frame, "frame") }?;
        stillwatch_detector::get_mut(detector)?.apply_with_rate(&frame, learning_rate)?;
        Ok(())
    })
}

/// Counts a frame that is not analysed, so that later frames keep their numbers and times. Timers
/// take it as a gap. `timestamp_ns` is NULL if frames have no timestamps. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_skip(
    detector: Option<&mut stillwatch_detector>,
    timestamp_ns: Option<&u64>,
) -> stillwatch_status {
    guard(|| {
        let timestamp = timestamp_ns.copied().map(std::time::Duration::from_nanos);
        stillwatch_detector::get_mut(detector)?.skip(timestamp);
        Ok(())
    })
}

/// Makes a static object part of the scene as soon as it is in plain view, with no event. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_dismiss(
    detector: Option<&mut stillwatch_detector>,
    id: u64,
) -> stillwatch_status {
    guard(|| Ok(stillwatch_detector::get_mut(detector)?.dismiss(id)?))
}

unsafe fn set_mask(
    detector: Option<&mut stillwatch_detector>,
    mask: Option<&stillwatch_plane>,
    set: fn(&mut Detector, Option<&Bitmap>) -> Result<(), Error>,
) -> stillwatch_status {
    guard(|| {
        let detector = stillwatch_detector::get_mut(detector)?;
        // SAFETY: the caller lends the mask's bytes.
        let mask = mask.map(|mask| unsafe { mask.to_bitmap(detector.layout().size()) });
        Ok(set(detector, mask.transpose()?.as_ref())?)
    })
}

/// Sets the pixels that are never foreground, such as a burnt-in clock: those whose byte in `mask`
/// is not zero. The mask has the frames' size and is copied. NULL is none. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_set_ignore_mask(
    detector: Option<&mut stillwatch_detector>,
    mask: Option<&stillwatch_plane>,
) -> stillwatch_status {
    // SAFETY: the caller lends the mask's bytes.
    unsafe { set_mask(detector, mask, Detector::set_ignore_mask) }
}

/// Sets, in the same way, the pixels whose background stays as it is. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_set_do_not_learn_mask(
    detector: Option<&mut stillwatch_detector>,
    mask: Option<&stillwatch_plane>,
) -> stillwatch_status {
    // SAFETY: the caller lends the mask's bytes.
    unsafe { set_mask(detector, mask, Detector::set_do_not_learn_mask) }
}

/// Stops all learning or, with 0, resumes it. Frames are still classified. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_set_frozen(
    detector: Option<&mut stillwatch_detector>,
    frozen: c_int,
) -> stillwatch_status {
    guard(|| {
        stillwatch_detector::get_mut(detector).map(|detector| detector.set_frozen(frozen != 0))
    })
}

/// Takes a picture of the empty scene as the background, with no warm-up. It has the frames' size,
/// and colour if they have. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_set_empty_scene(
    detector: Option<&mut stillwatch_detector>,
    picture: *const stillwatch_frame,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the picture.
        let picture = unsafe { borrow_frame(picture, "picture") }?;
        Ok(stillwatch_detector::get_mut(detector)?.set_empty_scene(&picture)?)
    })
}

/// Forgets the scene and its objects. Settings, masks, frame numbers, times and ids go on. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_reset(
    detector: Option<&mut stillwatch_detector>,
) -> stillwatch_status {
    guard(|| stillwatch_detector::get_mut(detector).map(Detector::reset))
}

/// Starts again for frames of another size or format, after STILLWATCH_ERROR_LAYOUT_CHANGED. The
/// next frame reports a scene change. Both models are in memory during the call. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_restart(
    detector: Option<&mut stillwatch_detector>,
    layout: stillwatch_layout,
) -> stillwatch_status {
    guard(|| Ok(stillwatch_detector::get_mut(detector)?.restart(layout.checked()?)?))
}

/// Has the next frame restart the detector, whatever its size and format. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_restart_at_next_frame(
    detector: Option<&mut stillwatch_detector>,
) -> stillwatch_status {
    guard(|| stillwatch_detector::get_mut(detector).map(Detector::restart_at_next_frame))
}

pub(crate) fn change_settings(
    detector: Option<&mut stillwatch_detector>,
    change: impl FnOnce(&mut Detector) -> Result<(), Error>,
) -> Outcome {
    let detector = need(detector, "detector")?;
    change(&mut detector.inner)?;
    detector.copy_names();
    Ok(())
}

/// Changes one live setting, and keeps the model. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_set(
    detector: Option<&mut stillwatch_detector>,
    key: *const c_char,
    value: *const c_char,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends both texts.
        let (key, value) = unsafe { (text(key, "key")?, text(value, "value")?) };
        change_settings(detector, |detector| detector.set(key, value))
    })
}

/// Replaces all settings with a copy of `config`, and keeps the model. Only live settings, zones
/// and lines may differ. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_reconfigure(
    detector: Option<&mut stillwatch_detector>,
    config: Option<&stillwatch_config>,
) -> stillwatch_status {
    guard(|| {
        let config = need(config, "config")?.0.clone();
        change_settings(detector, |detector| detector.reconfigure(config))
    })
}

/// Gives a copy of the settings, which the caller owns, until stillwatch_config_free(). Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_config(
    detector: Option<&stillwatch_detector>,
    out: Option<&mut MaybeUninit<*mut stillwatch_config>>,
) -> stillwatch_status {
    guard(|| {
        hand_over(out, || {
            Ok(stillwatch_config(stillwatch_detector::get(detector)?.config().clone()))
        })
    })
}

/// Gives everything that the detector knows, as bytes that are the same on every CPU and that the
/// caller owns. Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_detector_snapshot(
    detector: Option<&stillwatch_detector>,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| give(out, stillwatch_detector::get(detector)?.snapshot()?))
}

/// Makes the detector that a snapshot was taken of, with `threads` threads or, for 0, as many as it
/// had. The caller owns it, until stillwatch_detector_free(). Any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_detector_restore(
    snapshot: *const c_void,
    size: usize,
    threads: u32,
    out: Option<&mut MaybeUninit<*mut stillwatch_detector>>,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the bytes.
        let snapshot = unsafe { bytes(snapshot.cast(), size, "snapshot") }?;
        hand_over(out, || {
            Ok(stillwatch_detector::new(match threads {
                0 => Detector::restore(snapshot),
                _ => Detector::restore_with_threads(snapshot, threads),
            }?))
        })
    })
}
