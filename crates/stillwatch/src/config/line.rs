//! Lines whose crossings are reported and counted.

use super::ConfigError;
use super::keyed::keyed;
use super::shape::{Anchor, Shape};
use crate::{Direction, Label, Point, Size, geometry};
use alloc::{borrow::ToOwned, string::String, vec::Vec};

/// The most lines of one detector.
pub const MAX_LINES: usize = 32;

keyed! {
    /// A line that tracks cross. It turns [`tracking`](crate::Config::tracking) on. Its keys are
    /// `line.NAME.points`, `line.NAME.direction` and so on.
    Line beside {
        /// Any text of up to 256 bytes. A line keeps its counts for as long as it keeps its name.
        name: String,
    }

    "Line":
    /// Two or more points, in input pixels unless `frame_size` says otherwise.
    LIVE points: Vec<Point> = Vec::new(), 2..=256;
    /// Only crossings `left_to_right` or `right_to_left` count, with the line running downwards. With `none`, both do.
    LIVE direction: Option<Direction> = None;
    /// Only tracks with one of these labels count. With none, all do.
    LIVE labels: Vec<Label> = Vec::new(), 0..=32;
    /// The fewest input pixels in the box of a track that counts.
    LIVE min_area: u32 = 0, 0..=1e8;
    /// The most. Zero is no limit.
    LIVE max_area: u32 = 0, 0..=1e8;
    /// The point of a track that counts: its `feet`, or its `centre` for a view from above.
    LIVE anchor: Anchor = Anchor::Feet;
    /// The width and height of the picture that the points were drawn on, or `none`. `1,1` makes them fractions.
    LIVE frame_size: Option<Size> = None;
}

impl Line {
    /// A line that counts every track, both ways.
    pub fn new(name: &str, points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        let points = points.into_iter().map(|(x, y)| Point { x, y }).collect();
        Self { name: name.to_owned(), points, ..Self::default() }
    }
}

impl Shape for Line {
    const NOUN: &str = "line";
    const MOST: usize = MAX_LINES;
    const TOO_MANY: ConfigError = ConfigError::TooManyLines;
    const UNKNOWN: fn(String) -> ConfigError = ConfigError::UnknownLine;
    const REPEATED: fn(String) -> ConfigError = ConfigError::RepeatedLine;

    fn named(name: &str) -> Self {
        Self::new(name, [])
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn points(&self) -> (&[Point], Option<Size>) {
        (&self.points, self.frame_size)
    }

    fn geometry_mut(&mut self) -> (&mut [Point], &mut Option<Size>, [&mut u32; 2]) {
        (&mut self.points, &mut self.frame_size, [&mut self.min_area, &mut self.max_area])
    }

    fn reaches(&self, size: Size) -> bool {
        geometry::segments(&self.points).any(|segment| geometry::runs_through(segment, size))
    }
}
