//! Boxes that may lie between pixels and outside the frame, with the same code for both axes.

use crate::Blob;
use core::array;
use stillwatch_frame::{Rect, Size};

pub const X: usize = 0;
pub const Y: usize = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub centre: [f32; 2],
    pub size: [f32; 2],
}

/// A box, and the number of pixels in it that belong to an object.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub extent: Extent,
    pub area: f32,
}

impl From<&Blob> for Region {
    fn from(blob: &Blob) -> Self {
        Self { extent: blob.bounds.into(), area: blob.area as f32 }
    }
}

impl From<Rect> for Extent {
    fn from(rect: Rect) -> Self {
        let centre = rect.centre();
        Self { centre: [centre.x, centre.y], size: [rect.width as f32, rect.height as f32] }
    }
}

impl Extent {
    pub fn low(&self, axis: usize) -> f32 {
        self.centre[axis] - self.size[axis] / 2.0
    }

    pub fn high(&self, axis: usize) -> f32 {
        self.centre[axis] + self.size[axis] / 2.0
    }

    pub fn area(&self) -> f32 {
        self.size[X] * self.size[Y]
    }

    /// The side of a square of the same area: the unit of an object's speeds and errors.
    pub fn length(&self) -> f32 {
        libm::sqrtf(self.area())
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self { size: self.size.map(|side| side * factor), ..self }
    }

    /// The share of this box that lies in `other`.
    pub fn share_in(&self, other: &Self) -> f32 {
        let shared = |axis| {
            (self.high(axis).min(other.high(axis)) - self.low(axis).max(other.low(axis))).max(0.0)
        };
        shared(X) * shared(Y) / self.area()
    }

    pub fn contains(&self, point: [f32; 2]) -> bool {
        [X, Y].into_iter().all(|axis| (self.low(axis)..self.high(axis)).contains(&point[axis]))
    }

    /// The shared area over the area that either covers.
    pub fn iou(&self, other: &Self) -> f32 {
        let shared = self.share_in(other) * self.area();
        shared / (self.area() + other.area() - shared)
    }

    /// This box after the least move that, on each axis, puts the shorter of the two within the longer.
    pub fn nested_with(self, other: &Self) -> Self {
        let centre = array::from_fn(|axis| {
            let play = (self.size[axis] - other.size[axis]).abs() / 2.0;
            self.centre[axis].max(other.centre[axis] - play).min(other.centre[axis] + play)
        });
        Self { centre, ..self }
    }

    /// The share of the smaller box that lies in the larger.
    pub fn containment(&self, other: &Self) -> f32 {
        self.share_in(other).max(other.share_in(self))
    }

    /// This box, moved as far as it is from `from` to `to`.
    pub fn moved(self, from: Self, to: Self) -> Self {
        let centre = [X, Y].map(|axis| self.centre[axis] + to.centre[axis] - from.centre[axis]);
        Self { centre, ..self }
    }

    /// Whether the box reaches the frame's edge, so that the object may go on beyond it.
    pub fn touches_border(&self, frame: Size) -> bool {
        let limits = [frame.width, frame.height];
        [X, Y]
            .into_iter()
            .any(|axis| self.low(axis) < 1.5 || self.high(axis) > limits[axis] as f32 - 1.5)
    }

    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.size[X] / self.size[Y]
    }

    /// The pixels of a frame that the box covers.
    pub fn within(&self, frame: Size) -> Rect {
        let span = |axis, limit: usize| {
            let pixel = |at: f32| ((at + 0.5) as usize).min(limit);
            pixel(self.low(axis))..pixel(self.high(axis))
        };
        Rect::spanning(span(X, frame.width), span(Y, frame.height))
    }
}
