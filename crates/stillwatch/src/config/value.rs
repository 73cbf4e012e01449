//! The kinds of value that settings have, to and from text.

use super::{ConfigError, MAX_ZONE_CORNERS};
use crate::{Direction, Label, MAX_SIDE, Point, Size};
use alloc::{borrow::ToOwned, format, string::String, string::ToString, vec::Vec};

pub trait Value {
    /// Text that [`read`](Self::read) accepts.
    fn text(&self) -> String;

    /// Takes the value of `text`, if it is of the right kind.
    fn read(&mut self, text: &str) -> Option<()>;

    /// The kind, to follow "must be".
    fn kind(&self) -> &'static str;

    /// What its range applies to: a number, or the length of a list.
    fn number(&self) -> Option<f64> {
        None
    }
}

impl Value for f32 {
    fn text(&self) -> String {
        self.to_string()
    }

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
    fn text(&self) -> String {
        self.to_string()
    }

    fn read(&mut self, text: &str) -> Option<()> {
        text.trim_suffix(".0").parse().ok().map(|value| *self = value)
    }

    fn kind(&self) -> &'static str {
        "a whole number"
    }

    fn number(&self) -> Option<f64> {
        Some((*self).into())
    }
}

/// The value that goes with the name in `text`, in any case.
pub fn named<T: Copy>(text: &str, names: &[(&str, T)]) -> Option<T> {
    names.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value)
}

impl Value for bool {
    fn text(&self) -> String {
        self.to_string()
    }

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

/// The numbers in text such as `1,2 3,4` or `[(1, 2), (3, 4)]`, up to one more than `most`.
fn numbers(text: &str, most: usize) -> Option<Vec<f32>> {
    let words = text.split(|c: char| c.is_whitespace() || ",;()[]x×".contains(c));
    let words = words.filter(|word| !word.is_empty()).take(most + 1);
    words.map(|word| word.parse().ok().filter(|value: &f32| value.abs() <= 1e6)).collect()
}

impl Value for Vec<Point> {
    fn text(&self) -> String {
        self.iter().map(|Point { x, y }| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
    }

    fn read(&mut self, text: &str) -> Option<()> {
        let numbers = numbers(text, 2 * MAX_ZONE_CORNERS)?;
        let (points, []) = numbers.as_chunks() else { return None };
        *self = points.iter().map(|&[x, y]| Point { x, y }).collect();
        Some(())
    }

    fn kind(&self) -> &'static str {
        "corners or points, as in `0,0 100,0 100,80`, that number"
    }

    fn number(&self) -> Option<f64> {
        Some(self.len() as f64)
    }
}

impl Value for Vec<Label> {
    fn text(&self) -> String {
        self.iter().map(Label::name).collect::<Vec<_>>().join(",")
    }

    /// Brackets and quotes are dropped, so that a list reads as Python prints it.
    fn read(&mut self, text: &str) -> Option<()> {
        let is_padding = |c: char| c.is_whitespace() || "[]()'\"".contains(c);
        let words = text.split(',').map(|word| word.trim_matches(is_padding));
        let labels = words.filter(|word| !word.is_empty()).map(|word| Label::new(word).ok());
        labels.collect::<Option<_>>().map(|labels| *self = labels)
    }

    fn kind(&self) -> &'static str {
        "labels of up to 31 bytes, as in `person,vehicle`, that number"
    }

    fn number(&self) -> Option<f64> {
        Some(self.len() as f64)
    }
}

/// A value that a setting may leave out, with the text `none`.
pub trait Optional: Sized {
    const KIND: &str;
    fn to_text(&self) -> String;
    fn parse(text: &str) -> Option<Self>;

    fn to_number(&self) -> Option<f64> {
        None
    }
}

impl<T: Optional> Value for Option<T> {
    fn text(&self) -> String {
        self.as_ref().map_or("none".to_owned(), T::to_text)
    }

    fn read(&mut self, text: &str) -> Option<()> {
        *self = if text.eq_ignore_ascii_case("none") { None } else { Some(T::parse(text)?) };
        Some(())
    }

    fn kind(&self) -> &'static str {
        T::KIND
    }

    fn number(&self) -> Option<f64> {
        self.as_ref()?.to_number()
    }
}

impl Optional for f32 {
    const KIND: &str = "`none` or a number";

    fn to_text(&self) -> String {
        self.to_string()
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn to_number(&self) -> Option<f64> {
        self.number()
    }
}

impl Optional for Size {
    const KIND: &str = "`none`, or a width and a height as in `1920,1080`";

    fn to_text(&self) -> String {
        format!("{},{}", self.width, self.height)
    }

    fn parse(text: &str) -> Option<Self> {
        let side = |side: f32| {
            Some(side as usize).filter(|&it| it as f32 == side && (1..=MAX_SIDE).contains(&it))
        };
        let [width, height] = numbers(text, 2)?[..] else { return None };
        Some(Self::new(side(width)?, side(height)?))
    }
}

impl Optional for Direction {
    const KIND: &str = "`none`, `left_to_right` or `right_to_left`";

    fn to_text(&self) -> String {
        self.name().to_owned()
    }

    fn parse(text: &str) -> Option<Self> {
        Self::from_name(text)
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

        impl core::fmt::Display for $type {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $name,)+
                })
            }
        }

        impl $crate::config::value::Value for $type {
            fn text(&self) -> alloc::string::String {
                alloc::string::ToString::to_string(self)
            }

            fn read(&mut self, text: &str) -> Option<()> {
                $crate::config::value::named(text, &[$(($name, Self::$variant)),+]).map(|value| *self = value)
            }

            fn kind(&self) -> &'static str {
                concat!("one of", $(" `", $name, "`",)+)
            }
        }
    };
}
pub(super) use choice;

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
    /// What finds the foreground.
    BackgroundModel {
        /// A Gaussian mixture for each pixel.
        Mixture = "mixture",
        /// Kernel density over a window of 100 samples.
        Kde = "kde",
        /// Distance from each pixel's most frequent value.
        Histogram = "histogram",
        /// Block matching with the last frame, and no background.
        BlockMotion = "block-motion",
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
            Err(refusal(field, key, field.text(), range))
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
    let before = field.text();
    if field.read(text).is_some() && check(field, key, range).is_ok() {
        return Ok(());
    }
    field.read(&before);
    Err(refusal(field, key, text.to_owned(), range))
}
