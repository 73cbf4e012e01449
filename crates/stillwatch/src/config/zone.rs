//! Areas with their own alarm times and size limits.

use super::value::{self, Value};
use super::{ConfigError, error};
use crate::Point;
use alloc::{borrow::ToOwned, format, string::String, string::ToString, vec::Vec};
use core::fmt;

/// The most zones of one detector.
pub const MAX_ZONES: usize = 32;
/// The most corners of a zone.
pub const MAX_ZONE_CORNERS: usize = 256;
const MAX_NAME_BYTES: usize = 256;
pub const PREFIX: &str = "zone.";
const FIELDS: [(&str, Option<(f64, f64)>); 4] = [
    ("polygon", None),
    ("alarm_after", Some((0.0, 1e7))),
    ("min_area", Some((0.0, 1e8))),
    ("max_area", Some((0.0, 1e8))),
];

/// An area of the frame. An object belongs to the first zone that holds the middle of its box and
/// accepts its size. Its keys are `zone.NAME.polygon`, `zone.NAME.alarm_after` and so on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Zone {
    /// Any text of up to 256 bytes.
    pub name: String,
    /// The corners, in input pixels. As text: `x,y x,y x,y`.
    pub polygon: Vec<Point>,
    /// Replaces [`Config::alarm_after`](super::Config::alarm_after), unless it is zero.
    pub alarm_after: f32,
    /// Replaces [`Config::min_area`](super::Config::min_area), unless it is zero.
    pub min_area: u32,
    /// Replaces [`Config::max_area`](super::Config::max_area), unless it is zero.
    pub max_area: u32,
}

impl Zone {
    /// A zone with the detector's own alarm time and size limits.
    pub fn new(name: &str, corners: impl IntoIterator<Item = (f32, f32)>) -> Self {
        let polygon = corners.into_iter().map(|(x, y)| Point { x, y }).collect();
        Self { name: name.to_owned(), polygon, ..Self::default() }
    }

    /// Whether `point` is inside, by the even-odd rule.
    pub fn contains(&self, point: Point) -> bool {
        let sides = self.polygon.iter().zip(self.polygon.iter().cycle().skip(1));
        let crossed = sides.filter(|(a, b)| {
            (a.y > point.y) != (b.y > point.y)
                && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        });
        crossed.count() % 2 == 1
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = String> + '_ {
        FIELDS.iter().map(|(field, _)| format!("{PREFIX}{}.{field}", self.name))
    }

    /// Runs `action` on the value of the `index`th of [`FIELDS`].
    fn with_field<T>(&mut self, index: usize, action: impl FnOnce(&mut dyn Value) -> T) -> T {
        match index {
            0 => action(&mut Polygon(&mut self.polygon)),
            1 => action(&mut self.alarm_after),
            2 => action(&mut self.min_area),
            _ => action(&mut self.max_area),
        }
    }
}

struct Polygon<'a>(&'a mut Vec<Point>);

impl fmt::Display for Polygon<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut corners = self.0.iter().enumerate();
        corners.try_for_each(|(index, Point { x, y })| {
            write!(f, "{}{x},{y}", if index == 0 { "" } else { " " })
        })
    }
}

impl Value for Polygon<'_> {
    fn read(&mut self, text: &str) -> Option<()> {
        let words = text
            .split(|c: char| c.is_whitespace() || ",;()[]".contains(c))
            .filter(|word| !word.is_empty());
        let numbers = words
            .take(2 * MAX_ZONE_CORNERS + 1)
            .map(|word| word.parse().ok().filter(|value: &f32| value.abs() <= 1e6));
        let numbers: Vec<f32> = numbers.collect::<Option<_>>()?;
        let (corners @ [_, _, _, ..], []) = numbers.as_chunks() else { return None };
        *self.0 = corners.iter().map(|&[x, y]| Point { x, y }).collect();
        Some(())
    }

    fn kind(&self) -> &'static str {
        "3 to 256 corners, as in `0,0 100,0 100,80`"
    }
}

/// The zone's name and the field's place in [`FIELDS`], from a key without its prefix.
fn split(key: &str) -> Result<(&str, usize), ConfigError> {
    let (name, field) = key.rsplit_once('.').unwrap_or((key, ""));
    let index = FIELDS.iter().position(|&(known, _)| known == field).ok_or_else(|| {
        let nearest = error::nearest(field, FIELDS.iter().map(|&(known, _)| known));
        ConfigError::UnknownKey {
            key: format!("{PREFIX}{key}"),
            nearest: format!("{PREFIX}{name}.{nearest}"),
        }
    })?;
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        let expected = format!("1 to {MAX_NAME_BYTES} bytes long");
        return Err(ConfigError::BadValue {
            key: "a zone's name".to_owned(),
            value: name.to_owned(),
            expected,
        });
    }
    Ok((name, index))
}

pub fn set(zones: &mut Vec<Zone>, key: &str, text: &str) -> Result<(), ConfigError> {
    let (name, index) = split(key)?;
    let at = zones.iter().position(|zone| zone.name == name);
    let mut zone = at.map_or_else(|| Zone::new(name, []), |at| zones[at].clone());
    zone.with_field(index, |field| {
        value::assign(field, &format!("{PREFIX}{key}"), text, FIELDS[index].1)
    })?;
    match at {
        Some(at) => zones[at] = zone,
        None if zones.len() < MAX_ZONES => zones.push(zone),
        None => return Err(ConfigError::TooManyZones),
    }
    Ok(())
}

pub fn get(zones: &[Zone], key: &str) -> Result<String, ConfigError> {
    let (name, index) = split(key)?;
    let zone = zones
        .iter()
        .find(|zone| zone.name == name)
        .ok_or_else(|| ConfigError::UnknownZone(name.to_owned()))?;
    Ok(zone.clone().with_field(index, |field| field.to_string()))
}

pub fn areas_in_order(prefix: &str, min_area: u32, max_area: u32) -> Result<(), ConfigError> {
    let max_area = if max_area == 0 { u32::MAX } else { max_area };
    error::ordered(
        (&format!("{prefix}min_area"), min_area.into()),
        (&format!("{prefix}max_area"), max_area.into()),
    )
}

/// Zones that were built directly are held to the rules of those that come from text.
pub fn validate(zones: &[Zone]) -> Result<(), ConfigError> {
    let mut checked = Vec::new();
    for zone in zones {
        if checked.iter().any(|earlier: &Zone| earlier.name == zone.name) {
            return Err(ConfigError::RepeatedZone(zone.name.clone()));
        }
        for key in zone.keys() {
            set(&mut checked, &key[PREFIX.len()..], &get(zones, &key[PREFIX.len()..])?)?;
        }
        areas_in_order(&format!("{PREFIX}{}.", zone.name), zone.min_area, zone.max_area)?;
    }
    Ok(())
}
