//! What zones and lines share: keys with a name in them, and coordinates that must fit the frames.

use super::keyed::{self, Keyed};
use super::value::choice;
use super::{ConfigError, error};
use crate::{Point, Size};
use alloc::{borrow::ToOwned, format, string::String, vec::Vec};

const MAX_NAME_BYTES: usize = 256;

choice! {
    /// The point of a track's box that crosses lines and enters zones.
    Anchor {
        /// The middle of the box, just above its bottom, which is where it touches the ground.
        Feet = "feet",
        /// The middle of the box.
        Centre = "centre",
    }
}

/// A zone or a line.
pub trait Shape: Keyed + Clone + PartialEq {
    /// The first word of its keys.
    const NOUN: &str;
    const MOST: usize;
    const TOO_MANY: ConfigError;
    const UNKNOWN: fn(String) -> ConfigError;
    const REPEATED: fn(String) -> ConfigError;

    fn named(name: &str) -> Self;
    fn name(&self) -> &str;
    /// Its points, and the size of the picture that they were drawn on.
    fn points(&self) -> (&[Point], Option<Size>);
    /// The same, and its least and greatest area.
    fn geometry_mut(&mut self) -> (&mut [Point], &mut Option<Size>, [&mut u32; 2]);
    /// Whether some of it lies in a picture of `size`.
    fn reaches(&self, size: Size) -> bool;

    /// What its keys start with.
    fn prefix(&self) -> String {
        format!("{}.{}.", Self::NOUN, self.name())
    }

    /// The same shape in the pixels of frames of `size`.
    fn in_pixels(&self, size: Size) -> Self {
        let mut shape = self.clone();
        let (points, drawn_on, _) = shape.geometry_mut();
        if let Some(drawn_on) = drawn_on.take() {
            stretch_points(points, drawn_on, size);
        }
        shape
    }

    /// Follows a change in the frames' size. Points that have a size of their own need no change.
    fn stretch(&mut self, from: Size, to: Size) {
        let (points, drawn_on, areas) = self.geometry_mut();
        areas.into_iter().for_each(|area| stretch_area(area, from, to));
        if drawn_on.is_none() {
            stretch_points(points, from, to);
        }
    }

    /// Refuses a shape that could give no events in frames of `size`.
    fn check_place(&self, size: Size) -> Result<(), ConfigError> {
        let (noun, name, (points, drawn_on)) = (Self::NOUN, self.name().to_owned(), self.points());
        let are_fractions = points.iter().all(|point| point.x.abs().max(point.y.abs()) <= 1.0);
        if are_fractions && drawn_on.unwrap_or(size).area() > 1 {
            Err(ConfigError::Fractions { noun, name })
        } else if !self.in_pixels(size).reaches(size) {
            Err(ConfigError::OutsidePicture { noun, name, size: drawn_on.unwrap_or(size) })
        } else {
            Ok(())
        }
    }
}

fn factors(from: Size, to: Size) -> (f32, f32) {
    (to.width as f32 / from.width as f32, to.height as f32 / from.height as f32)
}

fn stretch_points(points: &mut [Point], from: Size, to: Size) {
    let (across, down) = factors(from, to);
    points.iter_mut().for_each(|point| *point = Point { x: point.x * across, y: point.y * down });
}

pub fn stretch_area(area: &mut u32, from: Size, to: Size) {
    let (across, down) = factors(from, to);
    *area = libm::ceil(f64::from(*area) * f64::from(across * down)).min(1e8) as u32;
}

/// The name and the field in one of `T`'s keys, or `None` for any other key.
pub fn split<T: Shape>(key: &str) -> Option<(&str, &str)> {
    let rest = key.strip_prefix(T::NOUN)?.strip_prefix('.')?;
    Some(rest.rsplit_once('.').unwrap_or((rest, "")))
}

pub fn place<T: Shape>(shapes: &[T], name: &str) -> Result<usize, ConfigError> {
    shapes.iter().position(|shape| shape.name() == name).ok_or_else(|| T::UNKNOWN(name.to_owned()))
}

/// Sets a field of the shape with this name, which is added if it is new.
pub fn set<T: Shape>(
    shapes: &mut Vec<T>,
    (name, field): (&str, &str),
    text: &str,
) -> Result<(), ConfigError> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        return Err(ConfigError::BadValue {
            key: format!("a {}'s name", T::NOUN),
            value: name.to_owned(),
            expected: format!("1 to {MAX_NAME_BYTES} bytes long"),
        });
    }
    let at = place(shapes, name).ok();
    let mut shape = at.map_or_else(|| T::named(name), |at| shapes[at].clone());
    let prefix = shape.prefix();
    keyed::set(&mut shape, &prefix, field, text)?;
    match at {
        Some(at) => shapes[at] = shape,
        None if shapes.len() < T::MOST => shapes.push(shape),
        None => return Err(T::TOO_MANY),
    }
    Ok(())
}

pub fn get<T: Shape>(shapes: &[T], (name, field): (&str, &str)) -> Result<String, ConfigError> {
    let shape = &shapes[place(shapes, name)?];
    keyed::get(shape, &shape.prefix(), field)
}

pub fn keys<T: Shape>(shape: &T) -> impl Iterator<Item = String> + '_ {
    shape.settings().iter().map(|setting| shape.prefix() + setting.key)
}

pub fn areas_in_order(prefix: &str, min_area: u32, max_area: u32) -> Result<(), ConfigError> {
    let max_area = if max_area == 0 { u32::MAX } else { max_area };
    error::ordered(
        (&format!("{prefix}min_area"), min_area.into()),
        (&format!("{prefix}max_area"), max_area.into()),
    )
}

/// Shapes that were built directly are held to the rules of those that come from text.
pub fn validate<T: Shape>(shapes: &[T]) -> Result<(), ConfigError> {
    let mut checked = Vec::<T>::new();
    for (at, shape) in shapes.iter().enumerate() {
        if place(&checked, shape.name()).is_ok() {
            return Err(T::REPEATED(shape.name().to_owned()));
        }
        for setting in shape.settings() {
            set(&mut checked, (shape.name(), setting.key), &keyed::get(shape, "", setting.key)?)?;
        }
        let [least, most] = checked[at].geometry_mut().2;
        areas_in_order(&shape.prefix(), *least, *most)?;
    }
    Ok(())
}
