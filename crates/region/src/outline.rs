//! The contrast across a region's outline, in the frame and in the background.
//!
//! An object's outline shows in the frame. A ghost's shows in the background, which still holds
//! what has gone. This costs a hundred or so probes, whatever the region's size.

use core::ops::Range;
use stillwatch_frame::{Bitmap, Picture, Rect};

/// Probes along each of a region's four sides.
const PROBES_A_SIDE: usize = 32;
const SLABS: usize = 4;
/// How far in a bold pixel is sought.
const HALO_REACHES: isize = 6;
/// No one probe counts for more than this, so that a single strong edge cannot decide.
const STRONGEST: u32 = 80;

/// The pictures that an outline is looked for in.
#[derive(Clone, Copy, Debug)]
pub struct Views<'a> {
    /// The frame.
    pub picture: &'a Picture,
    /// The long-term background.
    pub background: &'a Picture,
    /// The cleaned foreground mask.
    pub mask: &'a Bitmap,
}

/// Sums over probes that straddle an outline.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outline {
    /// Probes that end on background. Only these are measured.
    pub free: u32,
    /// Probes that end on other foreground.
    pub blocked: u32,
    /// The contrast in the frame.
    pub frame: u32,
    /// The contrast in the background.
    pub background: u32,
    /// How much the difference between the two pictures changes across the outline.
    pub jump: u32,
    /// Free probes that cross an edge in the frame, and those that do in the background.
    pub edges: [u32; 2],
}

/// A region's outline as a whole, and in slabs across its longer side. One region can join an object
/// and a ghost, and the slabs tell its ends apart.
#[derive(Clone, Copy, Debug)]
pub struct Outlines {
    /// The whole outline.
    pub whole: Outline,
    /// The box around the bold part.
    pub core: Rect,
    /// Each slab's box and its part of the outline.
    pub slabs: [(Rect, Outline); SLABS],
}

impl Outlines {
    /// Probes `reach` pixels to either side of the outline of the `region` made of `runs`. Where
    /// its edge differs from the background by less than `bold`, the outline is sought further in.
    /// A step of more than `noise` is an edge.
    pub fn probe(
        views: Views<'_>,
        region: &Bitmap,
        bounds: Rect,
        runs: impl Iterator<Item = (usize, Range<usize>)> + Clone,
        reach: usize,
        [bold, noise]: [u32; 2],
    ) -> Self {
        let mut slabs: [_; SLABS] = core::array::from_fn(|slab| {
            let cut = |start: usize, len: usize| {
                start + len * slab / SLABS..start + len * (slab + 1) / SLABS
            };
            let slab = if bounds.height > bounds.width {
                Rect::spanning(bounds.columns(), cut(bounds.y, bounds.height))
            } else {
                Rect::spanning(cut(bounds.x, bounds.width), bounds.rows())
            };
            (slab, Outline::default())
        });
        // One spacing for all sides weighs each by its length.
        let spacing = (bounds.width + runs.clone().count()).div_ceil(2 * PROBES_A_SIDE);
        let mut core = None::<Rect>;
        let mut probe = |(x, y), outwards| {
            if let Some((_, outline)) = slabs.iter_mut().find(|(slab, _)| slab.contains(x, y))
                && let Some((x, y)) =
                    outline.add(views, region, (x, y), outwards, reach as isize, [bold, noise])
            {
                let point = Rect::new(x, y, 1, 1);
                core = Some(core.map_or(point, |core| core.union(point)));
            }
        };
        for (y, columns) in runs {
            if (y - bounds.y).is_multiple_of(spacing) {
                probe((columns.start, y), (-1, 0));
                probe((columns.end - 1, y), (1, 0));
            }
            for (neighbours, outwards) in [(y.wrapping_sub(1), -1), (y + 1, 1)] {
                if neighbours < region.size().height
                    && region.count_run(neighbours, columns.clone()) < columns.len()
                {
                    let along =
                        (columns.start.next_multiple_of(spacing)..columns.end).step_by(spacing);
                    along
                        .filter(|&x| !region.get(x, neighbours))
                        .for_each(|x| probe((x, y), (0, outwards)));
                }
            }
        }
        let whole = slabs.iter().fold(Outline::default(), |sum, (_, slab)| Outline {
            free: sum.free + slab.free,
            blocked: sum.blocked + slab.blocked,
            frame: sum.frame + slab.frame,
            background: sum.background + slab.background,
            jump: sum.jump + slab.jump,
            edges: [0, 1].map(|side| sum.edges[side] + slab.edges[side]),
        });
        Self {
            whole,
            slabs,
            core: core.map_or(bounds, |core| core.grown(reach, region.size()).intersection(bounds)),
        }
    }
}

impl Outline {
    /// Probes one place, and returns the bold pixel that it found.
    fn add(
        &mut self,
        views: Views<'_>,
        region: &Bitmap,
        (x, y): (usize, usize),
        (dx, dy): (isize, isize),
        reach: isize,
        [bold, noise]: [u32; 2],
    ) -> Option<(usize, usize)> {
        let at =
            |steps: isize| (x.wrapping_add_signed(dx * steps), y.wrapping_add_signed(dy * steps));
        let on = |bitmap: &Bitmap, (x, y)| bitmap.get(x, y);
        let is_bold =
            |(x, y)| contrast(views.picture.pixel(x, y), views.background.pixel(x, y)) >= bold;
        // A halo of shadow has no outline, and the model beside it has learnt some of it.
        let first = (1 - reach..0).find(|&steps| on(region, at(steps))).unwrap_or(0);
        let mut depth = first;
        while !is_bold(at(depth)) {
            depth -= reach;
            if depth <= first - HALO_REACHES * reach || !on(region, at(depth)) {
                return None;
            }
        }
        let inside = at(depth);

        // A flickering rim belongs to the mask but not to the region, so step over a thin one.
        let rim = (1..=reach + 1).find(|&steps| !on(views.mask, at(steps)));
        let beyond = at(rim.unwrap_or(reach) + reach - 1);
        if !region.size().rect().contains(beyond.0, beyond.1) {
            return Some(inside);
        }
        let in_halo = depth < first - reach;
        if !in_halo && (rim.is_none() || on(views.mask, beyond)) {
            self.blocked += 1;
            return Some(inside);
        }
        let outside = if in_halo { at(depth + 2 * reach) } else { beyond };
        let across = |picture: &Picture| {
            let (inside, outside) =
                (picture.pixel(inside.0, inside.1), picture.pixel(outside.0, outside.1));
            [0, 1, 2].map(|channel| i32::from(inside[channel]) - i32::from(outside[channel]))
        };
        let size = |step: [i32; 3]| {
            step.iter().map(|channel| channel.unsigned_abs()).sum::<u32>().min(STRONGEST)
        };
        let (frame, background) = (across(views.picture), across(views.background));
        self.free += 1;
        for (edges, step) in self.edges.iter_mut().zip([frame, background]) {
            *edges += u32::from(size(step) > noise.max(bold / 2).min(STRONGEST / 2));
        }
        self.frame += size(frame);
        self.background += size(background);
        self.jump += size([0, 1, 2].map(|channel| frame[channel] - background[channel]));
        Some(inside)
    }

    /// The share of the outline that borders on background.
    pub fn freedom(&self) -> f32 {
        self.free as f32 / (self.free + self.blocked).max(1) as f32
    }

    /// From 1, where the outline is all in the frame, to −1, where it is all in the background.
    pub fn presence(&self) -> f32 {
        (self.frame as f32 - self.background as f32) / self.jump.max(1) as f32
    }

    /// The shares of the free outline that are an edge in the frame and in the background.
    pub fn closure(&self) -> [f32; 2] {
        self.edges.map(|edges| edges as f32 / self.free.max(1) as f32)
    }

    /// The mean jump across the outline, which is small for the soft edge of a patch of light.
    pub fn sharpness(&self) -> f32 {
        self.jump as f32 / self.free.max(1) as f32
    }
}

/// The summed absolute differences of two colours' channels.
#[inline]
pub fn contrast(a: [u8; 3], b: [u8; 3]) -> u32 {
    a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
}
