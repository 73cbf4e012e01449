//! Why settings are refused.

use super::{Config, MAX_LINES, MAX_ZONES, Setting};
use crate::Size;
use alloc::{borrow::ToOwned, string::String, vec::Vec};

/// A setting that is unknown, malformed or out of range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum ConfigError {
    #[error("there is no preset `{0}`; the presets are {presets}", presets = Config::PRESETS.join(", "))]
    UnknownPreset(String),
    #[error("there is no setting `{key}`; the nearest is `{nearest}`")]
    UnknownKey { key: String, nearest: String },
    #[error("`{key}` must be {expected}, not `{value}`")]
    BadValue { key: String, value: String, expected: String },
    #[error("`{low}` may not exceed `{high}`")]
    OutOfOrder { low: String, high: String },
    #[error("there is no zone `{0}`")]
    UnknownZone(String),
    #[error("two zones are named `{0}`")]
    RepeatedZone(String),
    #[error("there may be at most {MAX_ZONES} zones")]
    TooManyZones,
    #[error(
        "`background_model` must be `mixture`, since this build lacks the `alternatives` feature"
    )]
    BuiltWithoutAlternatives,
    #[error(
        "`follow_light`, and a zone's own `sensitivity`, need `background_model` to be `mixture`"
    )]
    NeedsMixture,
    #[error("`{0}` cannot change on a running detector; make a new one")]
    Fixed(&'static str),
    #[error("there is no line `{0}`")]
    UnknownLine(String),
    #[error("two lines are named `{0}`")]
    RepeatedLine(String),
    #[error("there may be at most {MAX_LINES} lines")]
    TooManyLines,
    #[error(
        "{noun} `{name}` covers nothing of the {size} picture; if it was drawn on one of another size, give that as its `frame_size`"
    )]
    OutsidePicture { noun: &'static str, name: String, size: Size },
    #[error(
        "{noun} `{name}` lies within one pixel; if its points are fractions of the picture, set its `frame_size` to [1, 1]"
    )]
    Fractions { noun: &'static str, name: String },
    #[error(
        "lines, counts, `loiter_after` and a zone's `sensitivity` need a build with the `rules` feature"
    )]
    NoRules,
}

impl ConfigError {
    pub(super) fn unknown_key(prefix: &str, key: &str, known: &[Setting]) -> Self {
        let nearest = nearest(key, known.iter().map(|setting| setting.key));
        Self::UnknownKey { key: [prefix, key].concat(), nearest: [prefix, nearest].concat() }
    }
}

pub fn ordered(low: (&str, f64), high: (&str, f64)) -> Result<(), ConfigError> {
    if low.1 <= high.1 {
        Ok(())
    } else {
        Err(ConfigError::OutOfOrder { low: low.0.to_owned(), high: high.0.to_owned() })
    }
}

/// The known key that the fewest edits turn `key` into.
pub fn nearest<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    let edits = |known: &&str| {
        let mut row: Vec<usize> = (0..=known.len()).collect();
        // No key is nearly this long, and the cut bounds the work.
        for (done, typed) in key.bytes().take(64).enumerate() {
            let mut diagonal = core::mem::replace(&mut row[0], done + 1);
            for (at, wanted) in known.bytes().enumerate() {
                let least = (diagonal + usize::from(typed.to_ascii_lowercase() != wanted))
                    .min(row[at].min(row[at + 1]) + 1);
                diagonal = core::mem::replace(&mut row[at + 1], least);
            }
        }
        (!known.contains(key), row[known.len()])
    };
    known.min_by_key(edits).unwrap_or_default()
}
