//! Structs whose fields can be read and set by name.

use super::ConfigError;
use super::value::{self, Value};

/// A key of [`Config`](super::Config), or of a zone or line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// Its name, which is also the field's.
    pub key: &'static str,
    /// What it does.
    pub doc: &'static str,
    /// Whether it can change on a running detector.
    pub live: bool,
    /// The heading that it is listed under.
    pub group: &'static str,
}

pub const LIVE: bool = true;
pub const FIXED: bool = false;

pub trait Keyed {
    fn settings(&self) -> &'static [Setting];
    fn field(&self, key: &str) -> Option<&dyn Value>;
    fn field_mut(&mut self, key: &str) -> Option<&mut dyn Value>;
    fn range(&self, key: &str) -> Option<(f64, f64)>;
}

/// Declares a struct of settings, in groups under headings. Each setting is its doc comment and
/// then `LIVE|FIXED key: Type = default, low..=high;`. The fields after `beside` have no key.
macro_rules! keyed {
    (
        $(#[$meta:meta])*
        $name:ident beside { $($(#[$other_meta:meta])* $other:ident: $other_type:ty,)+ }
        $($group:literal:
            $($(#[doc = $doc:literal])+ $live:ident $key:ident: $type:ty = $default:expr $(, $low:literal..=$high:literal)?;)+
        )+
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($($(#[doc = $doc])+ pub $key: $type,)+)+
            $($(#[$other_meta])* pub $other: $other_type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($($key: $default,)+)+ $($other: Default::default(),)+ }
            }
        }

        impl $name {
            /// Its own keys, with those that most users need first.
            pub const SETTINGS: &[$crate::Setting] = &[$($($crate::Setting {
                key: stringify!($key),
                doc: concat!($($doc),+).trim_ascii(),
                live: $crate::config::keyed::$live,
                group: $group,
            },)+)+];
        }

        impl $crate::config::keyed::Keyed for $name {
            fn settings(&self) -> &'static [$crate::Setting] {
                Self::SETTINGS
            }

            fn field(&self, key: &str) -> Option<&dyn $crate::config::value::Value> {
                match key {
                    $($(stringify!($key) => Some(&self.$key),)+)+
                    _ => None,
                }
            }

            fn field_mut(&mut self, key: &str) -> Option<&mut dyn $crate::config::value::Value> {
                match key {
                    $($(stringify!($key) => Some(&mut self.$key),)+)+
                    _ => None,
                }
            }

            fn range(&self, key: &str) -> Option<(f64, f64)> {
                match key {
                    $($($(stringify!($key) => Some(($low as f64, $high as f64)),)?)+)+
                    _ => None,
                }
            }
        }
    };
}
pub(super) use keyed;

/// Sets a field from text, or leaves it as it was. Errors call the key `prefix` and then `key`.
pub fn set(keyed: &mut dyn Keyed, prefix: &str, key: &str, text: &str) -> Result<(), ConfigError> {
    let (range, known) = (keyed.range(key), keyed.settings());
    let field = keyed.field_mut(key).ok_or_else(|| ConfigError::unknown_key(prefix, key, known))?;
    value::assign(field, &[prefix, key].concat(), text, range)
}

/// A field as text.
pub fn get(
    keyed: &dyn Keyed,
    prefix: &str,
    key: &str,
) -> Result<alloc::string::String, ConfigError> {
    let unknown = || ConfigError::unknown_key(prefix, key, keyed.settings());
    keyed.field(key).map(Value::text).ok_or_else(unknown)
}
