//! People and things, and where they are when.

use crate::figure::{Figure, Material, Pose};
use crate::image::{Image, lit, ycbcr};
use crate::random::mottle;
use libm::{hypot, round, sin};
use std::ops::Range;
use stillwatch_frame::Size;

/// A person or thing in a scene. Positions are those of its box's top left corner, in pixels, and
/// may lie outside the view. Times are in seconds.
#[derive(Clone, Debug)]
pub struct Actor {
    figure: Figure,
    size: Size,
    colour: [u8; 3],
    keyframes: Vec<(f64, i32, i32)>,
    life: Range<f64>,
    shadow: Option<f32>,
    fidgets: bool,
    /// The brightness of each pixel of the box, so that the texture moves with the actor.
    weave: Vec<f32>,
}

/// Where an actor is at one moment.
#[derive(Clone, Copy)]
struct Stance {
    x: isize,
    y: isize,
    pose: Pose,
}

impl Actor {
    fn new(figure: Figure, width: usize, height: usize, colour: [u8; 3]) -> Self {
        let actor = Self {
            figure,
            size: Size::new(width, height),
            colour,
            keyframes: vec![(0.0, 0, 0)],
            life: 0.0..f64::INFINITY,
            shadow: None,
            fidgets: false,
            weave: Vec::new(),
        };
        actor.texture(if figure == Figure::Car { 0.08 } else { 0.2 })
    }

    /// A person in a blue coat, whose legs swing while they move. Three eighths as wide as high
    /// looks right.
    pub fn walker(width: usize, height: usize) -> Self {
        Self::new(Figure::Walker, width, height, [44, 72, 150])
    }

    /// A red bag with straps and a handle.
    pub fn bag(width: usize, height: usize) -> Self {
        Self::new(Figure::Bag, width, height, [168, 36, 40])
    }

    /// A teal car from the side.
    pub fn car(width: usize, height: usize) -> Self {
        Self::new(Figure::Car, width, height, [24, 104, 124])
    }

    /// A purple, textured rectangle that fills its box.
    pub fn block(width: usize, height: usize) -> Self {
        Self::new(Figure::Block, width, height, [104, 44, 132])
    }

    /// Sets the main colour, as red, green and blue.
    pub fn colour(self, colour: [u8; 3]) -> Self {
        Self { colour, ..self }
    }

    /// Sets how far the surface's brightness varies: 0 is flat, and 0.2 is up to a fifth.
    pub fn texture(self, depth: f32) -> Self {
        let Size { width, height } = self.size;
        let grain = (width.min(height) as f32 / 8.0).clamp(2.0, 5.0);
        let at = |x: usize, y: usize| mottle(width as u64, x as f32 / grain, y as f32 / grain);
        let weave = (0..width * height).map(|i| 1.0 + depth * at(i % width, i / width)).collect();
        Self { weave, ..self }
    }

    /// Stays in one place.
    pub fn at(self, x: i32, y: i32) -> Self {
        self.path([(0.0, x, y)])
    }

    /// Moves in straight lines through keyframes of `(time, x, y)`, and rests before the first
    /// and after the last.
    ///
    /// # Panics
    /// If there are no keyframes, or their times go backwards.
    pub fn path(self, keyframes: impl IntoIterator<Item = (f64, i32, i32)>) -> Self {
        let keyframes: Vec<_> = keyframes.into_iter().collect();
        assert!(!keyframes.is_empty(), "a path needs a keyframe");
        assert!(keyframes.is_sorted_by_key(|keyframe| keyframe.0), "a path's times go backwards");
        Self { keyframes, ..self }
    }

    /// Exists only for these times, and not for ever.
    pub fn during(self, life: Range<f64>) -> Self {
        Self { life, ..self }
    }

    /// Casts a soft shadow to the lower right, in whose middle `light` of the light is left.
    pub fn shadow(self, light: f32) -> Self {
        Self { shadow: Some(light), ..self }
    }

    /// Makes a walker sway and move their arms, as someone who waits does.
    pub fn fidgeting(self) -> Self {
        Self { fidgets: true, ..self }
    }

    fn stance(&self, time: f64) -> Option<Stance> {
        if !self.life.contains(&time) {
            return None;
        }
        let next = self.keyframes.partition_point(|keyframe| keyframe.0 <= time);
        let (start, x, y) = self.keyframes[next.saturating_sub(1)];
        let (end, to_x, to_y) = self.keyframes[next.min(self.keyframes.len() - 1)];
        let share = if end > start { (time - start) / (end - start) } else { 0.0 };
        let (right, down) = (f64::from(to_x - x) * share, f64::from(to_y - y) * share);
        // A step is about two fifths of a person's height.
        let stride = sin(hypot(right, down) / self.size.height as f64 * 8.0) as f32;
        let sway = if self.fidgets { 0.6 * sin(time * 1.9) + 0.4 * sin(time * 4.3) } else { 0.0 };
        Some(Stance {
            x: x as isize + round(right) as isize,
            y: y as isize + round(down) as isize,
            pose: Pose { stride, sway: sway as f32 },
        })
    }

    /// Calls `visit` with each pixel of `view` that the actor covers, its material and its weave.
    pub(crate) fn cover(
        &self,
        time: f64,
        view: Size,
        mut visit: impl FnMut(usize, usize, Material, f32),
    ) {
        let Some(stance) = self.stance(time) else { return };
        let Size { width, height } = self.size;
        for (y, row) in visible(stance.y, height, view.height) {
            for (x, column) in visible(stance.x, width, view.width) {
                let material =
                    self.figure.material(share(column, width), share(row, height), stance.pose);
                if let Some(material) = material {
                    visit(x, y, material, self.weave[row * width + column]);
                }
            }
        }
    }

    pub(crate) fn draw(&self, time: f64, image: &mut Image) {
        let main = ycbcr(self.colour);
        self.cover(time, image.size(), |x, y, material, weave| {
            let colour = match material {
                Material::Main => main,
                Material::Trim => lit(main, 0.55),
                Material::Skin => [164, 104, 156],
                Material::Dark => [32, 126, 130],
                Material::Glass => [62, 142, 118],
            };
            image.set_pixel(x, y, lit(colour, weave));
        });
    }

    pub(crate) fn cast_shadow(&self, time: f64, image: &mut Image) {
        let (Some(stance), Some(light)) = (self.stance(time), self.shadow) else { return };
        let (width, height) = (self.size.width + self.size.height * 2 / 3, self.size.height / 4);
        let top = stance.y + (self.size.height - height / 2) as isize;
        for (y, row) in visible(top, height, image.size().height) {
            for (x, column) in visible(stance.x, width, image.size().width) {
                let (right, down) =
                    (2.0 * share(column, width) - 1.0, 2.0 * share(row, height) - 1.0);
                let depth = (2.5 * (1.0 - right * right - down * down)).clamp(0.0, 1.0);
                image.set_pixel(x, y, lit(image.pixel(x, y), 1.0 - (1.0 - light) * depth));
            }
        }
    }
}

/// How far along `len` pixels the middle of pixel `index` is, from 0 to 1.
fn share(index: usize, len: usize) -> f32 {
    (index as f32 + 0.5) / len as f32
}

/// Of the `len` pixels from `start`, those below `limit`: each one's place and its offset.
fn visible(start: isize, len: usize, limit: usize) -> impl Iterator<Item = (usize, usize)> {
    (start.max(0)..(start + len as isize).min(limit as isize))
        .map(move |at| (at as usize, (at - start) as usize))
}
