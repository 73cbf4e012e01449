//! The per-pixel mixture by itself.

use crate::boundary::{bytes_mut, hand_over, need};
use crate::{
    STILLWATCH_CLASS_HIGHLIGHT, STILLWATCH_CLASS_MOVING, STILLWATCH_CLASS_SHADOW, borrow_frame_of,
    guard, pixel_format, pixel_range, stillwatch_config, stillwatch_format, stillwatch_frame,
    stillwatch_layout, stillwatch_range, stillwatch_status, write_bitmaps,
};
use ::stillwatch_frame::{Picture, export};
use std::mem::MaybeUninit;
use std::time::Duration;
use stillwatch::{Error, Layout};
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_gmm_core::{Gate, Mixture, Observation, Segmentation, Turn};

/// A Gaussian mixture for each pixel, with no clean-up of its masks and no events.
#[derive(Debug)]
pub struct stillwatch_mixture {
    layout: Layout,
    engine: Engine,
    picture: Picture,
    model: Mixture,
    masks: Segmentation,
    started: bool,
}

/// Makes a mixture for frames of `layout`, from the mixture's, the shadows' and the threads' keys of
/// `config`. NULL is the default config. The caller owns it, until stillwatch_mixture_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_mixture_new(
    layout: stillwatch_layout,
    config: Option<&stillwatch_config>,
    out: Option<&mut MaybeUninit<*mut stillwatch_mixture>>,
) -> stillwatch_status {
    let mixture = || {
        let (layout, config) = (layout.checked()?, stillwatch_config::or_default(config));
        let ((shape, params), memory) = (config.mixture(layout)?, &mut Memory::default());
        Ok(stillwatch_mixture {
            layout,
            model: Mixture::new(memory, layout.size(), shape, params)?,
            picture: Picture::new(memory, layout.size(), shape.colour)?,
            masks: Segmentation::new(memory, layout.size())?,
            engine: Engine::new(Level::best(), config.threads as usize).map_err(Error::from)?,
            started: false,
        })
    };
    guard(|| hand_over(out, mixture))
}

/// Releases a mixture. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_mixture_free(mixture: Option<Box<stillwatch_mixture>>) {
    drop(mixture);
}

/// Classifies a frame, then learns from it as if it stood for `elapsed_ns`. Zero learns nothing. The
/// first frame becomes the background. Its timestamp and depth are not used. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_mixture_apply(
    mixture: Option<&mut stillwatch_mixture>,
    frame: *const stillwatch_frame,
    elapsed_ns: u64,
) -> stillwatch_status {
    guard(|| {
        let stillwatch_mixture { layout, engine, picture, model, masks, started } =
            need(mixture, "mixture")?;
        // SAFETY: the caller lends the frame.
        picture.import(engine, &unsafe { borrow_frame_of(*layout, frame, "frame") }?, 1);
        if !std::mem::replace(started, true) {
            model.start(engine, picture);
            return Ok(());
        }
        model.classify(engine, Observation::of(picture), masks);
        if elapsed_ns > 0 {
            let turn = Turn::whole(Duration::from_nanos(elapsed_ns));
            model.learn(engine, Observation::of(picture), turn, Gate::default());
        }
        Ok(())
    })
}

/// Writes STILLWATCH_CLASS_BACKGROUND, _HIGHLIGHT, _SHADOW or _MOVING for each pixel of the last
/// frame, as stillwatch_detector_write_classes() does. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_mixture_write_classes(
    mixture: Option<&stillwatch_mixture>,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    guard(|| {
        let stillwatch_mixture { layout, masks, .. } = need(mixture, "mixture")?;
        let classes = [
            (&masks.foreground, STILLWATCH_CLASS_MOVING),
            (&masks.shadow, STILLWATCH_CLASS_SHADOW),
            (&masks.highlight, STILLWATCH_CLASS_HIGHLIGHT),
        ];
        // SAFETY: the caller lends the buffer.
        write_bitmaps(layout.size(), &classes, unsafe { bytes_mut(out, size) }?, stride)
    })
}

/// Writes each pixel's heaviest mode, as stillwatch_detector_write_background() does. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_mixture_write_background(
    mixture: Option<&stillwatch_mixture>,
    format: stillwatch_format,
    range: stillwatch_range,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    guard(|| {
        let (mixture, format) = (need(mixture, "mixture")?, pixel_format(format)?);
        // SAFETY: the caller lends the buffer.
        let out = unsafe { bytes_mut(out, size) }?;
        let (layout, range) = (Layout { format, ..mixture.layout }, pixel_range(range, format)?);
        Ok(export(layout, range, out, stride, |x, y| mixture.model.background(x, y))?)
    })
}
