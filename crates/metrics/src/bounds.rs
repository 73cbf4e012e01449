//! Boxes as labels give them.

/// An upright box as `[x, y, width, height]`. It may lie between pixels or outside the image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Bounds(pub [f64; 4]);

impl Bounds {
    fn span(self, axis: usize) -> (f64, f64) {
        (self.0[axis], self.0[axis] + self.0[axis + 2])
    }

    /// The shared area over the area that either covers.
    pub fn iou(self, other: Self) -> f64 {
        let overlap = |axis| {
            let ((start, end), (other_start, other_end)) = (self.span(axis), other.span(axis));
            (end.min(other_end) - start.max(other_start)).max(0.0)
        };
        let area = |Self([.., width, height]): Self| width * height;
        let shared = overlap(0) * overlap(1);
        if shared > 0.0 { shared / (area(self) + area(other) - shared) } else { 0.0 }
    }

    /// Whether the middle of `other` lies in this box.
    pub fn holds_centre_of(self, other: Self) -> bool {
        (0..2).all(|axis| {
            let ((start, end), (other_start, other_end)) = (self.span(axis), other.span(axis));
            (start..=end).contains(&other_start.midpoint(other_end))
        })
    }
}
