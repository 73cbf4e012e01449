//! Areas that are watched by their own rules, or ignored.

use super::ConfigError;
use super::keyed::keyed;
use super::shape::{Anchor, Shape};
use crate::{Label, Point, Size, geometry};
use alloc::{borrow::ToOwned, string::String, vec::Vec};

/// The most zones of one detector.
pub const MAX_ZONES: usize = 32;
/// The most corners of a zone, and points of a line.
pub const MAX_ZONE_CORNERS: usize = 256;

keyed! {
    /// An area of the frame. An object belongs to the first zone that holds the middle of its box and
    /// accepts its size. Its keys are `zone.NAME.polygon`, `zone.NAME.alarm_after` and so on.
    Zone beside {
        /// Any text of up to 256 bytes. A zone is the same zone for as long as it keeps its name.
        name: String,
    }

    "Zone":
    /// The corners, in input pixels unless `frame_size` says otherwise.
    LIVE polygon: Vec<Point> = Vec::new(), 3..=256;
    /// Replaces the detector's `alarm_after`, unless it is zero.
    LIVE alarm_after: f32 = 0.0, 0..=1e7;
    /// Replaces the detector's `min_area`, unless it is zero. A track's box must have this area too.
    LIVE min_area: u32 = 0, 0..=1e8;
    /// Replaces the detector's `max_area`, unless it is zero. A track's box may not exceed it.
    LIVE max_area: u32 = 0, 0..=1e8;
    /// Nothing in the zone is foreground, and the zone gives no events.
    LIVE ignore: bool = false;
    /// Replaces the detector's `sensitivity` for the zone's pixels, unless it is `none`.
    LIVE sensitivity: Option<f32> = None, 0..=1;
    /// Seconds that a track stays before it is reported as loitering. Zero is never. It turns `tracking` on.
    LIVE loiter_after: f32 = 0.0, 0..=1e7;
    /// Only tracks with one of these labels enter, leave and loiter. With none, all do.
    LIVE labels: Vec<Label> = Vec::new(), 0..=32;
    /// The point of a track that counts: its `feet`, or its `centre` for a view from above.
    LIVE anchor: Anchor = Anchor::Feet;
    /// The width and height of the picture that the corners were drawn on, or `none`. `1,1` makes them fractions.
    LIVE frame_size: Option<Size> = None;
}

impl Zone {
    /// A zone with the detector's own alarm time and size limits.
    pub fn new(name: &str, corners: impl IntoIterator<Item = (f32, f32)>) -> Self {
        let polygon = corners.into_iter().map(|(x, y)| Point { x, y }).collect();
        Self { name: name.to_owned(), polygon, ..Self::default() }
    }

    /// Whether `point` is inside, by the even-odd rule.
    pub fn contains(&self, point: Point) -> bool {
        geometry::row_crossings(&self.polygon, point.y).filter(|&x| point.x < x).count() % 2 == 1
    }
}

impl Shape for Zone {
    const NOUN: &str = "zone";
    const MOST: usize = MAX_ZONES;
    const TOO_MANY: ConfigError = ConfigError::TooManyZones;
    const UNKNOWN: fn(String) -> ConfigError = ConfigError::UnknownZone;
    const REPEATED: fn(String) -> ConfigError = ConfigError::RepeatedZone;

    fn named(name: &str) -> Self {
        Self::new(name, [])
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn points(&self) -> (&[Point], Option<Size>) {
        (&self.polygon, self.frame_size)
    }

    fn geometry_mut(&mut self) -> (&mut [Point], &mut Option<Size>, [&mut u32; 2]) {
        (&mut self.polygon, &mut self.frame_size, [&mut self.min_area, &mut self.max_area])
    }

    fn reaches(&self, size: Size) -> bool {
        self.contains(size.rect().centre())
            || geometry::sides(&self.polygon).any(|side| geometry::runs_through(side, size))
    }
}
