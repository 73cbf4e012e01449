//! The plane geometry of zones and lines, which a detector's rules and an index's search share.

use crate::Direction;
use stillwatch_frame::{Point, Rect, Size};

/// How far down its box a track's feet are. At the very bottom, a box that the frame cuts off would
/// pass below a line that is drawn to the frame's edge.
const FEET: f32 = 0.95;
/// A track is clear of a boundary at this share of the root of its box's area. For a person that is
/// about half a metre.
const CLEARANCE: f32 = 0.5;

/// A straight piece of a line, from one point to another.
pub type Segment = [Point; 2];

/// The segments that join `points` in order.
pub fn segments(points: &[Point]) -> impl Iterator<Item = Segment> + '_ {
    points.windows(2).map(|pair| [pair[0], pair[1]])
}

/// The same, and one from the last back to the first.
pub fn sides(corners: &[Point]) -> impl Iterator<Item = Segment> + '_ {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

/// Where the sides of a polygon meet the row at `y`, in no order.
pub fn row_crossings(corners: &[Point], y: f32) -> impl Iterator<Item = f32> + '_ {
    let crossing = sides(corners).filter(move |[a, b]| (a.y > y) != (b.y > y));
    crossing.map(move |[a, b]| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x))
}

/// Whether `point` is to the right of a segment that is turned to run downwards. On it is left.
fn is_right_of([a, b]: Segment, point: Point) -> bool {
    let product = |a: f32, b: f32| f64::from(a) * f64::from(b);
    product(point.x - a.x, b.y - a.y) > product(point.y - a.y, b.x - a.x)
}

/// 1 if `step` crosses `segment` from left to right, -1 if it does so the other way, or else 0.
/// A step through the joint of two segments crosses only one of them.
fn crossing(step: Segment, segment: Segment) -> i32 {
    let [before, after] = step.map(|point| i32::from(is_right_of(segment, point)));
    let is_between_ends = is_right_of(step, segment[0]) != is_right_of(step, segment[1]);
    if is_between_ends { after - before } else { 0 }
}

/// The way in which `step` crosses the line through `points`, unless it ends on the side where it began.
pub fn crossing_direction(step: Segment, points: &[Point]) -> Option<Direction> {
    match segments(points).map(|segment| crossing(step, segment)).sum::<i32>() {
        0 => None,
        1.. => Some(Direction::LeftToRight),
        _ => Some(Direction::RightToLeft),
    }
}

/// Where a track with this box stands.
pub fn feet(bounds: Rect) -> Point {
    Point { x: bounds.centre().x, y: bounds.y as f32 + FEET * bounds.height as f32 }
}

/// Whether a track with this box, which counts as being `at` a point, is too far from `segment` for
/// jitter or a shuffle to bring it back.
pub fn is_clear_of(segment: Segment, bounds: Rect, at: Point) -> bool {
    squared_distance(segment, at) >= CLEARANCE * CLEARANCE * bounds.area() as f32
}

/// The square of the distance from `point` to the nearest point of a segment.
fn squared_distance([a, b]: Segment, point: Point) -> f32 {
    let (along_x, along_y, x, y) = (b.x - a.x, b.y - a.y, point.x - a.x, point.y - a.y);
    let squared_length = (along_x * along_x + along_y * along_y).max(f32::MIN_POSITIVE);
    let share = ((x * along_x + y * along_y) / squared_length).clamp(0.0, 1.0);
    let (x, y) = (x - share * along_x, y - share * along_y);
    x * x + y * y
}

/// Whether some length of a segment lies within a picture of `size`, and not only on its edge
/// (Liang and Barsky's clipping).
pub fn runs_through([a, b]: Segment, size: Size) -> bool {
    let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
    for (start, step, side) in [(a.x, b.x - a.x, size.width), (a.y, b.y - a.y, size.height)] {
        if step != 0.0 {
            let (near, far) = (-start / step, (side as f32 - start) / step);
            (enters, leaves) = (enters.max(near.min(far)), leaves.min(near.max(far)));
        } else if start <= 0.0 || start >= side as f32 {
            return false;
        }
    }
    enters < leaves && a != b
}
