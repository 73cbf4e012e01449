//! Settings by key and value.

use crate::boundary::{hand_over, need, text};
use crate::{Stop, give, guard, stillwatch_buffer, stillwatch_status};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use stillwatch::Config;

/// Settings, with the keys and values of the command's --set.
#[derive(Debug)]
pub struct stillwatch_config(pub(crate) Config);

impl stillwatch_config {
    pub(crate) fn or_default(config: Option<&Self>) -> Config {
        config.map_or_else(Config::default, |config| config.0.clone())
    }
}

/// Makes the settings of a preset, such as "default" or "embedded". The caller owns them, until
/// stillwatch_config_free(). Any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_config_new(
    preset: *const c_char,
    out: Option<&mut MaybeUninit<*mut stillwatch_config>>,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the text.
        let preset = unsafe { text(preset, "preset") }?;
        hand_over(out, || Ok(stillwatch_config(Config::preset(preset)?)))
    })
}

/// Releases settings. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_config_free(config: Option<Box<stillwatch_config>>) {
    drop(config);
}

/// Sets one key, such as "alarm_after" or "zone.door.polygon", from text. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_config_set(
    config: Option<&mut stillwatch_config>,
    key: *const c_char,
    value: *const c_char,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends both texts.
        let (key, value) = unsafe { (text(key, "key")?, text(value, "value")?) };
        Ok(need(config, "config")?.0.set(key, value)?)
    })
}

/// Removes the zone of this name. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_config_remove_zone(
    config: Option<&mut stillwatch_config>,
    name: *const c_char,
) -> stillwatch_status {
    // SAFETY: the caller lends the text.
    guard(|| Ok(need(config, "config")?.0.remove_zone(unsafe { text(name, "name") }?)?))
}

/// Removes the line of this name. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_config_remove_line(
    config: Option<&mut stillwatch_config>,
    name: *const c_char,
) -> stillwatch_status {
    // SAFETY: the caller lends the text.
    guard(|| Ok(need(config, "config")?.0.remove_line(unsafe { text(name, "name") }?)?))
}

/// Gives the value of one key as text, which the caller owns. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_config_get(
    config: Option<&stillwatch_config>,
    key: *const c_char,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    // SAFETY: the caller lends the text.
    guard(|| give(out, need(config, "config")?.0.get(unsafe { text(key, "key") }?)?))
}

/// Gives key number `index`, those of zones and lines included, as text that the caller owns.
/// Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_config_key(
    config: Option<&stillwatch_config>,
    index: usize,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| give(out, need(config, "config")?.0.entries().nth(index).ok_or(Stop::END)?.0))
}

/// Gives the name of preset number `index`, as text that the caller owns. Returns STILLWATCH_END
/// after the last. Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_preset_name(
    index: usize,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| give(out, *Config::PRESETS.get(index).ok_or(Stop::END)?))
}
