//! The complementary and dual models by themselves.

use crate::boundary::{bytes_mut, hand_over, need};
use crate::{
    STILLWATCH_CLASS_HIGHLIGHT, STILLWATCH_CLASS_MOVING, STILLWATCH_CLASS_SHADOW,
    STILLWATCH_CLASS_STATIC, borrow_frame_of, guard, pixel_format, pixel_range, stillwatch_config,
    stillwatch_format, stillwatch_frame, stillwatch_layout, stillwatch_range, stillwatch_rect,
    stillwatch_status, write_bitmaps,
};
use ::stillwatch_frame::{Picture, export};
use std::mem::MaybeUninit;
use std::time::Duration;
use stillwatch::models::Models;
use stillwatch::{Bitmap, ConfigError, Error, Layout};
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_gmm_core::Segmentation;

/// A long-term and a short-term mixture, which tell pixels at rest from those that move. There is
/// no clean-up of their masks, and there are no events.
#[derive(Debug)]
pub struct stillwatch_models {
    layout: Layout,
    engine: Engine,
    picture: Picture,
    models: Models,
    masks: Segmentation,
    absorbed: Bitmap,
    started: bool,
}

/// Makes the models for frames of `layout`. The `static_model` of `config` is `complementary` or
/// `dual`, as in the presets `sgmm-sod` and `dual`. The caller owns them, until
/// stillwatch_models_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_models_new(
    layout: stillwatch_layout,
    config: Option<&stillwatch_config>,
    out: Option<&mut MaybeUninit<*mut stillwatch_models>>,
) -> stillwatch_status {
    let models = || {
        let (layout, config) = (layout.checked()?, &need(config, "config")?.0);
        let (models, memory) = (config.models(layout)?, &mut Memory::default());
        if models.short_term.is_none() {
            Err(Error::from(ConfigError::BadValue {
                key: "static_model".into(),
                value: config.static_model.to_string(),
                expected: "`complementary` or `dual`".into(),
            }))?;
        }
        Ok(stillwatch_models {
            layout,
            models,
            picture: Picture::new(memory, layout.size(), layout.format.has_colour())?,
            masks: Segmentation::new(memory, layout.size())?,
            absorbed: Bitmap::new(memory, layout.size())?,
            engine: Engine::new(Level::best(), config.threads as usize).map_err(Error::from)?,
            started: false,
        })
    };
    guard(|| hand_over(out, models))
}

/// Releases the models. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_models_free(models: Option<Box<stillwatch_models>>) {
    drop(models);
}

/// Classifies a frame and learns from it, as stillwatch_mixture_apply() does. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_models_apply(
    models: Option<&mut stillwatch_models>,
    frame: *const stillwatch_frame,
    elapsed_ns: u64,
) -> stillwatch_status {
    guard(|| {
        let stillwatch_models { layout, engine, picture, models, masks, started, .. } =
            need(models, "models")?;
        // SAFETY: the caller lends the frame.
        picture.import(engine, &unsafe { borrow_frame_of(*layout, frame, "frame") }?, 1);
        match std::mem::replace(started, true) {
            false => models.start(engine, picture),
            true => models.apply(engine, picture, Duration::from_nanos(elapsed_ns), masks),
        }
        Ok(())
    })
}

/// Makes what the last frame showed within `bounds` the background. Until then, what has come to
/// rest stays in the foreground. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_models_absorb(
    models: Option<&mut stillwatch_models>,
    bounds: stillwatch_rect,
) -> stillwatch_status {
    guard(|| {
        let stillwatch_models { engine, picture, models, absorbed, .. } = need(models, "models")?;
        absorbed.fill(false);
        absorbed.fill_rect(bounds.within(picture.size()), true);
        models.heal(engine, picture, absorbed);
        Ok(())
    })
}

/// Writes STILLWATCH_CLASS_BACKGROUND, _HIGHLIGHT, _SHADOW, _STATIC or _MOVING for each pixel of the
/// last frame, as stillwatch_detector_write_classes() does. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_models_write_classes(
    models: Option<&stillwatch_models>,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    guard(|| {
        let stillwatch_models { layout, models, masks, .. } = need(models, "models")?;
        let short_term = models.short_term.as_ref().expect("checked when they were made");
        let classes = [
            (&masks.foreground, STILLWATCH_CLASS_MOVING),
            (&masks.shadow, STILLWATCH_CLASS_SHADOW),
            (&masks.highlight, STILLWATCH_CLASS_HIGHLIGHT),
            (&short_term.at_rest, STILLWATCH_CLASS_STATIC),
        ];
        // SAFETY: the caller lends the buffer.
        write_bitmaps(layout.size(), &classes, unsafe { bytes_mut(out, size) }?, stride)
    })
}

/// Writes the long-term background, as stillwatch_detector_write_background() does. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_models_write_background(
    models: Option<&stillwatch_models>,
    format: stillwatch_format,
    range: stillwatch_range,
    out: *mut u8,
    size: usize,
    stride: usize,
) -> stillwatch_status {
    guard(|| {
        let (handle, format) = (need(models, "models")?, pixel_format(format)?);
        // SAFETY: the caller lends the buffer.
        let out = unsafe { bytes_mut(out, size) }?;
        let (layout, range) = (Layout { format, ..handle.layout }, pixel_range(range, format)?);
        Ok(export(layout, range, out, stride, |x, y| handle.models.background.pixel(x, y))?)
    })
}
