//! What a detector makes of the scene at one moment, to compare it with another detector's.

use serde::{Deserialize, Serialize};
use std::time::Duration;
use stillwatch::{Detector, Rect};

/// Two detectors report one thing within this time of each other.
pub const SLACK: Duration = Duration::from_secs(5);
/// Their masks' areas differ by at most this share of the greater, plus that share of the frame.
const MASK_SLACK: f32 = 0.25;
const FRAME_SLACK: f32 = 0.001;

pub fn is_same_place(a: Rect, b: Rect) -> bool {
    3 * a.intersection(b).area() >= a.area().max(b.area())
}

#[derive(Clone, Serialize, Deserialize)]
struct Object {
    bounds: [usize; 4],
    age: Duration,
    abandoned: bool,
}

impl Object {
    fn is(&self, other: &Self) -> bool {
        let rect = |[x, y, width, height]: [usize; 4]| Rect::new(x, y, width, height);
        is_same_place(rect(self.bounds), rect(other.bounds))
            && self.age.abs_diff(other.age) <= SLACK
            && self.abandoned == other.abandoned
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outlook {
    objects: Vec<Object>,
    /// Its share of the frame. People who keep still are in it, but are not objects.
    foreground: f32,
}

impl Outlook {
    pub fn of(detector: &Detector) -> Self {
        let objects = detector.objects().map(|object| {
            let Rect { x, y, width, height } = object.bounds;
            let age = detector.time().saturating_sub(object.since);
            Object { bounds: [x, y, width, height], age, abandoned: object.abandoned }
        });
        Self { objects: objects.collect(), foreground: detector.observation().foreground }
    }

    /// Whether one detector can go on in place of the other. A detector that started late takes
    /// whatever was there by then for scenery, and would report the wrong events for it.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let knows_all = |a: &Self, b: &Self| {
            b.objects.iter().all(|object| a.objects.iter().any(|it| it.is(object)))
        };
        let slack = MASK_SLACK * self.foreground.max(other.foreground) + FRAME_SLACK;
        knows_all(self, other)
            && knows_all(other, self)
            && (self.foreground - other.foreground).abs() <= slack
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outlook(objects: &[(usize, u64, bool)], foreground: f32) -> Outlook {
        let objects = objects.iter().map(|&(x, age, abandoned)| Object {
            bounds: [x, 5, 20, 20],
            age: Duration::from_secs(age),
            abandoned,
        });
        Outlook { objects: objects.collect(), foreground }
    }

    #[test]
    fn detectors_agree_only_on_the_same_objects_and_about_the_same_mask() {
        let one = outlook(&[(5, 60, true)], 0.02);
        let others = [
            (outlook(&[(7, 58, true)], 0.018), true),
            (outlook(&[], 0.02), false),
            (outlook(&[(50, 60, true)], 0.02), false),
            (outlook(&[(5, 40, true)], 0.02), false),
            (outlook(&[(5, 60, false)], 0.02), false),
            (outlook(&[(5, 60, true)], 0.04), false),
        ];
        for (other, agrees) in others {
            assert_eq!([one.agrees_with(&other), other.agrees_with(&one)], [agrees; 2]);
        }
    }
}
