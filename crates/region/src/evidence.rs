//! What the edges say about a region at rest.

use stillwatch_compute::persist;

/// Half a cell, added to both distances before they are compared. Neither a mask nor an edge is
/// placed better than that, so a ratio of smaller distances would be noise.
const UNCERTAINTY: f32 = 0.5;

/// Why a region differs from the background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    /// Something was put there: the outline shows in the frame.
    #[default]
    NewObject,
    /// Something was taken from there: the outline shows in the background.
    RemovedObject,
}

persist!(
    enum Verdict {
        NewObject,
        RemovedObject,
    }
);

/// How well one picture's edges fit a region's outline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fit {
    /// Cells on edges, in and just around the region's box.
    pub edges: usize,
    /// The mean distance from the outline to the nearest edge, in cells. No part of the outline
    /// counts for more than four, so that a stretch with no contrast cannot outweigh the rest.
    pub distance: f32,
}

/// The result of [`Chamfer::measure`](crate::Chamfer::measure).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The length of the outline, in sides of cells. With none, there is no verdict.
    pub outline: usize,
    /// The fit of the frame's edges.
    pub frame: Fit,
    /// The fit of the background's edges.
    pub background: Fit,
}

impl Evidence {
    /// The verdict, if only one picture has edges, or if one's are `ratio` times nearer to the
    /// outline than the other's (Heras Evangelio, 2014, test 5.4). `ratio` should exceed 1.
    pub fn verdict(&self, ratio: f32) -> Option<Verdict> {
        let (frame, background) = self.distances();
        match (self.frame.edges, self.background.edges) {
            _ if self.outline == 0 => None,
            (0, 0) => None,
            (_, 0) => Some(Verdict::NewObject),
            (0, _) => Some(Verdict::RemovedObject),
            _ if ratio * frame < background => Some(Verdict::NewObject),
            _ if ratio * background < frame => Some(Verdict::RemovedObject),
            _ => None,
        }
    }

    /// The greater distance over the lesser, minus one: positive for a new object, negative for a
    /// removed one, and at most 8 either way. An even match gives 0, so scores can be added up.
    pub fn score(&self) -> f32 {
        let (frame, background) = self.distances();
        (background - frame) / frame.min(background)
    }

    fn distances(&self) -> (f32, f32) {
        (self.frame.distance + UNCERTAINTY, self.background.distance + UNCERTAINTY)
    }
}
