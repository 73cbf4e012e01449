//! What a search asks for.

use crate::pace::A_TIME;
use crate::{Error, parse_time};
use alloc::{borrow::ToOwned, string::ToString, vec::Vec};
use core::time::Duration;
use stillwatch_event::Label;
use stillwatch_frame::{MAX_SIDE, Point, Rect};

/// A question for [`Index::search`](crate::Index::search). Places are in input pixels.
///
/// It finds activity, unless it has `change` or a `line`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Where to look. `None` is the whole frame.
    pub bounds: Option<Rect>,
    /// Finds only lasting changes: something came to rest, or went.
    pub change: bool,
    /// Finds the tracks that cross the line between these two points.
    pub line: Option<[Point; 2]>,
    /// Finds only what has this label, such as `person`.
    pub label: Option<Label>,
    /// Leaves out what ended before this.
    pub from: Duration,
    /// Leaves out what started after this.
    pub to: Duration,
    /// The time that a hit includes on each side of what was found.
    pub margin: Duration,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            bounds: None,
            change: false,
            line: None,
            label: None,
            from: Duration::ZERO,
            to: Duration::MAX,
            margin: Duration::from_secs(1),
        }
    }
}

/// Four numbers, each within the largest frame.
fn four_numbers(text: &str) -> Option<[f32; 4]> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    let number = |word: &str| word.parse().ok().filter(|it| (0.0..=MAX_SIDE as f32).contains(it));
    words.map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

impl Query {
    /// The keys of [`set`](Self::set). `box` is the field `bounds`.
    pub const KEYS: &[&str] = &["box", "change", "line", "label", "from", "to", "margin"];

    /// Changes one setting. A box is `X,Y,W,H`, a line is `X1,Y1,X2,Y2`, and times are as for
    /// [`parse_time`]. After an error nothing has changed.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let known = Self::KEYS.iter().find(|&&known| known == key);
        let key = *known.ok_or_else(|| Error::UnknownSearchKey(key.to_owned()))?;
        let refusal = |expected| Error::Value { key, value: value.to_owned(), expected };
        let time = || parse_time(value).ok_or_else(|| refusal(A_TIME));
        let mut query = self.clone();
        match key {
            "box" => {
                let numbers = four_numbers(value).filter(|it| it[2] >= 1.0 && it[3] >= 1.0);
                let numbers = numbers.ok_or_else(|| refusal("X,Y,W,H in pixels, and not empty"))?;
                let [x, y, width, height] = numbers.map(|it| it as usize);
                query.bounds = Some(Rect::new(x, y, width, height));
            }
            "line" => {
                let numbers = four_numbers(value).filter(|it| it[..2] != it[2..]);
                let numbers =
                    numbers.ok_or_else(|| refusal("two points as X1,Y1,X2,Y2 in pixels"))?;
                query.line = Some([0, 2].map(|at| Point { x: numbers[at], y: numbers[at + 1] }));
            }
            "change" => {
                let truth = value.trim().to_ascii_lowercase().parse();
                query.change = truth.map_err(|_| refusal("true or false"))?;
            }
            "label" => {
                query.label =
                    Some(Label::new(value.trim()).map_err(|_| refusal("a label such as person"))?)
            }
            "from" => query.from = time()?,
            "to" => query.to = time()?,
            _ => query.margin = time()?,
        }
        query.validate().map(|()| *self = query)
    }

    /// Checks that the settings go together.
    pub fn validate(&self) -> Result<(), Error> {
        if self.to <= self.from {
            let value = self.to.as_secs_f64().to_string();
            return Err(Error::Value { key: "to", value, expected: "later than `from`" });
        }
        if self.line.is_some() && (self.change || self.bounds.is_some()) {
            return Err(Error::Unanswerable("a search for a line takes no `box` and no `change`"));
        }
        Ok(())
    }
}
