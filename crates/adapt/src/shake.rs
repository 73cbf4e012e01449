//! Camera shake: finding how far a frame has moved, and moving it back.

use crate::area_ratio;
use stillwatch_compute::{Engine, Isa, LANES, dispatch, persist};
use stillwatch_frame::{Bitmap, Picture, Rect};

const COLUMNS: usize = 6;
const ROWS: usize = 16;
/// The search's first step, at 320×240. It reaches four such steps each way.
const STEP: f32 = 4.0;
const STEPS: isize = 4;
/// No one pixel costs more than this, so that foreground cannot steer the search.
const WORST: i16 = 24;
/// Nor more than this many times the background's own gradient: a plain wall favours no shift.
const WORST_SHARE: i16 = 4;
/// A shift must cost less than this share of what no shift costs.
const IMPROVEMENT: f32 = 0.94;
/// A nearby shift is taken without a search if it costs no more than this times the usual.
const AS_GOOD_AS_USUAL: f32 = 1.15;
/// After this many frames in place, so is any frame that costs no more there than this times the usual.
const CALM_FRAMES: u8 = 10;
const UNMOVED: f32 = 1.06;
/// How far the usual cost moves towards a lower and a higher one in each frame.
const FALL: f32 = 0.1;
const RISE: f32 = 0.03;
/// The strips that the coarse search compares.
const COARSE_STRIPS: usize = 40;
/// The best places of the coarse search that are refined. Regular patterns fit in several.
const STARTS: usize = 3;

/// How far a frame's content lies to the right of and below its place in the background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shift {
    /// Pixels to the right.
    pub x: i16,
    /// Pixels down.
    pub y: i16,
}

persist!(Shift { x, y });

impl Shift {
    /// The greater of the two distances.
    pub fn length(self) -> usize {
        self.x.unsigned_abs().max(self.y.unsigned_abs()).into()
    }

    /// Moves a frame's content back to its place. What the frame does not cover is left as rubbish.
    pub fn align(self, picture: &mut Picture) {
        let offset = isize::from(self.y) * picture.stride() as isize + isize::from(self.x);
        for plane in picture.planes_mut() {
            let distance = offset.unsigned_abs().min(plane.len());
            if offset > 0 {
                plane.copy_within(distance.., 0);
            } else {
                plane.copy_within(..plane.len() - distance, distance);
            }
        }
    }

    /// Sets the pixels of an [aligned](Self::align) picture that are rubbish, or that are `ignored`
    /// in the frame.
    pub fn blind_spots(self, ignored: Option<&Bitmap>, out: &mut Bitmap) {
        let back = |at: usize, by: i16| at.saturating_add_signed(-isize::from(by));
        let size = out.size();
        out.fill(true);
        let covered = Rect::spanning(
            back(0, self.x)..back(size.width, self.x),
            back(0, self.y)..back(size.height, self.y),
        );
        out.fill_rect(covered, false);
        let Some(ignored) = ignored else { return };
        for y in covered.intersection(size.rect()).rows() {
            for columns in ignored.runs(y.wrapping_add_signed(self.y.into())) {
                out.fill_run(y, back(columns.start, self.x)..back(columns.end, self.x), true);
            }
        }
    }
}

/// Follows a camera's shake from frame to frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stabiliser {
    last: Shift,
    usual_cost: f32,
    /// Frames since the last one that had moved.
    calm: u8,
}

persist!(Stabiliser { last, usual_cost, calm });

impl Stabiliser {
    /// The shift at which a frame's gradients best match the background's, up to 5% of a 4:3 frame's width.
    pub fn find_shift(
        &mut self,
        engine: &Engine,
        picture: &Picture,
        background: &Picture,
    ) -> Shift {
        let size = picture.size();
        let step = libm::roundf(STEP * libm::sqrtf(area_ratio(size))).max(1.0) as isize;
        let margin = ((STEPS + 1) * step) as usize;
        let (Some(width), Some(height)) =
            (size.width.checked_sub(2 * margin + LANES), size.height.checked_sub(2 * margin + 1))
        else {
            return Shift::default();
        };
        let stride = picture.stride();
        let strips: [(usize, usize); COLUMNS * ROWS] = core::array::from_fn(|place| {
            // In this order, the first few are spread over the whole picture too.
            let index = place * 37 % (COLUMNS * ROWS);
            // Rows are staggered, so that every strip lies on a row of its own.
            let (x, y) =
                (index % COLUMNS * width / (COLUMNS - 1), index * height / (COLUMNS * ROWS - 1));
            let (start, step) = ((margin + y) * stride + margin + x, step as usize);
            let below = start + step * stride;
            (
                start,
                if (index + index / COLUMNS).is_multiple_of(2) {
                    below + step
                } else {
                    below - step
                },
            )
        });
        let reach = STEPS * step;
        let cost_of = |strips: &[(usize, usize)], (x, y): (isize, isize)| {
            if x.abs().max(y.abs()) > reach {
                return i32::MAX;
            }
            let offset = y * stride as isize + x;
            dispatch!(engine.level(), isa => mismatch(isa, picture.luma(), background.luma(), strips, offset))
        };
        let cost = |shift| cost_of(&strips, shift);

        let unmoved = cost((0, 0));
        let (last, mut best) = ((self.last.x.into(), self.last.y.into()), (unmoved, (0, 0)));
        self.calm = self.calm.saturating_add(1);
        if self.calm < CALM_FRAMES || unmoved as f32 > UNMOVED * self.usual_cost {
            best = descend(&cost, best.min((cost(last), last)), 1);
        }
        // A second grid, between the points of the first, is for fine patterns that slip through it.
        for offset in [0, step / 2] {
            if best.0 as f32 <= AS_GOOD_AS_USUAL * self.usual_cost {
                break;
            }
            let mut starts = [(i32::MAX, (0, 0)); STARTS];
            for shift in (-STEPS..=STEPS)
                .flat_map(|y| (-STEPS..=STEPS).map(move |x| (x * step + offset, y * step + offset)))
            {
                let start = (cost_of(&strips[..COARSE_STRIPS], shift), shift);
                if start < starts[STARTS - 1] {
                    starts[STARTS - 1] = start;
                    starts.sort_unstable();
                }
            }
            best = starts
                .into_iter()
                .map(|(_, start)| descend(&cost, (cost(start), start), (step / 2).max(1)))
                .fold(best, Ord::min);
        }
        let (least, (x, y)) = (best.0 as f32, best.1);
        if self.usual_cost == 0.0 {
            self.usual_cost = least;
        }
        self.usual_cost +=
            (least - self.usual_cost) * if least < self.usual_cost { FALL } else { RISE };
        self.last = if least < IMPROVEMENT * unmoved as f32 {
            self.calm = 0;
            Shift { x: x as i16, y: y as i16 }
        } else {
            Shift::default()
        };
        self.last
    }
}

type Candidate = (i32, (isize, isize));

/// Walks downhill in steps that halve.
fn descend(
    cost: &impl Fn((isize, isize)) -> i32,
    mut best: Candidate,
    mut step: isize,
) -> Candidate {
    while step > 0 {
        let (x, y) = best.1;
        let around = [(x - step, y), (x + step, y), (x, y - step), (x, y + step)];
        match around.into_iter().map(|shift| (cost(shift), shift)).min() {
            Some(nearest) if nearest.0 < best.0 => best = nearest,
            _ => step /= 2,
        }
    }
    best
}

/// How far the background's gradients are from the frame's at `offset`.
#[inline(always)]
fn mismatch(
    isa: impl Isa,
    frame: &[u8],
    background: &[u8],
    strips: &[(usize, usize)],
    offset: isize,
) -> i32 {
    let mut total = isa.splat(0);
    for &(from, to) in strips {
        let known = isa.widen(&background[to..]) - isa.widen(&background[from..]);
        let seen = isa.widen(&frame[to.wrapping_add_signed(offset)..])
            - isa.widen(&frame[from.wrapping_add_signed(offset)..]);
        total = total + (seen - known).abs().min((known.abs() * WORST_SHARE).min(WORST));
    }
    total.sum()
}
