//! The kinds of value that settings have, to and from text.

use super::ConfigError;
use alloc::{borrow::ToOwned, format, string::String, string::ToString};
use core::fmt::{self, Display};

pub trait Value: Display {
    /// Takes the value of `text`, if it is of the right kind.
    fn read(&mut self, text: &str) -> Option<()>;

    /// The kind, to follow "must be".
    fn kind(&self) -> &'static str;

    fn number(&self) -> Option<f64> {
        None
    }
}

impl Value for f32 {
    fn read(&mut self, text: &str) -> Option<()> {
        text.parse().ok().map(|value| *self = value)
    }

    fn kind(&self) -> &'static str {
        "a number"
    }

    fn number(&self) -> Option<f64> {
        Some((*self).into())
    }
}

impl Value for u32 {
    fn read(&mut self, text: &str) -> Option<()> {
        text.strip_suffix(".0").unwrap_or(text).parse().ok().map(|value| *self = value)
    }

    fn kind(&self) -> &'static str {
        "a whole number"
    }

    fn number(&self) -> Option<f64> {
        Some((*self).into())
    }
}

/// The value that goes with the name in `text`, in any case.
fn named<T: Copy>(text: &str, names: &[(&str, T)]) -> Option<T> {
    names.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value)
}

impl Value for bool {
    fn read(&mut self, text: &str) -> Option<()> {
        let names = [
            ("true", true),
            ("on", true),
            ("1", true),
            ("false", false),
            ("off", false),
            ("0", false),
        ];
        named(text, &names).map(|value| *self = value)
    }

    fn kind(&self) -> &'static str {
        "true or false"
    }
}

macro_rules! choice {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)+
        }

        impl Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $name,)+
                })
            }
        }

        impl Value for $type {
            fn read(&mut self, text: &str) -> Option<()> {
                named(text, &[$(($name, Self::$variant)),+]).map(|value| *self = value)
            }

            fn kind(&self) -> &'static str {
                concat!("one of", $(" `", $name, "`",)+)
            }
        }
    };
}

choice! {
    /// Which pixels learn at [`foreground_learning_time`](super::Config::foreground_learning_time).
    SlowLearning {
        /// No pixel.
        None = "none",
        /// Those of the cleaned mask, and shadows.
        Mask = "mask",
        /// Those that have been foreground for four frames running.
        Streak = "streak",
    }
}

choice! {
    /// How pixels at rest are found.
    StaticModel {
        /// They are not, and no object is reported.
        Off = "off",
        /// By how long each foreground pixel has kept its colour.
        Timers = "timers",
        /// By that, and by a blind short-term mixture beside the selective long-term one.
        Complementary = "complementary",
        /// By that, and by the history of two blind mixtures.
        Dual = "dual",
    }
}

fn refusal(field: &dyn Value, key: &str, value: String, range: Option<(f64, f64)>) -> ConfigError {
    let kind = field.kind();
    let expected = range.map_or(kind.to_owned(), |(low, high)| {
        format!("{kind} from {} to {}", low as f32, high as f32)
    });
    ConfigError::BadValue { key: key.to_owned(), value, expected }
}

pub fn check(field: &dyn Value, key: &str, range: Option<(f64, f64)>) -> Result<(), ConfigError> {
    match (field.number(), range) {
        // Bounds such as 0.2 are compared as the settings hold them.
        (Some(number), Some((low, high)))
            if !(low as f32..=high as f32).contains(&(number as f32)) =>
        {
            Err(refusal(field, key, field.to_string(), range))
        }
        _ => Ok(()),
    }
}

/// Sets `field` from `text`, or leaves it as it was.
pub fn assign(
    field: &mut dyn Value,
    key: &str,
    text: &str,
    range: Option<(f64, f64)>,
) -> Result<(), ConfigError> {
    let before = field.to_string();
    if field.read(text).is_some() && check(field, key, range).is_ok() {
        return Ok(());
    }
    field.read(&before);
    Err(refusal(field, key, text.to_owned(), range))
}
