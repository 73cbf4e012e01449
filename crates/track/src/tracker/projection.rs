//! Projection split: telling from the sums of its columns and rows that one box holds two objects.

use super::sight::Sight;
use crate::Build;
use crate::extent::{Extent, Region, X, Y};
use core::{array, ops::Range};

/// Samples along each side of a box.
const SIDE: usize = 24;
/// Width over height, of one person and of two abreast.
const PERSON_ASPECT: Range<f32> = 0.2..0.65;
const PAIR_ASPECT: Range<f32> = 0.45..1.4;
/// The area of two people, in that of the usual one.
const PAIR_BULK: Range<f32> = 1.3..3.0;
/// The sides of the largest person, in those of the usual one.
const LARGEST_PERSON: [f32; 2] = [1.6, 1.25];
/// The floor of the valley between two people: where their bulk speaks for two, and elsewhere.
const SHALLOW_VALLEY: f32 = 0.7;
const DEEP_VALLEY: f32 = 0.4;
/// The least share of the whole that one of two people has, and that a piece has.
const PERSON_SHARE: f32 = 0.25;
const PIECE_SHARE: f32 = 0.05;
/// Pieces have drifted apart when the gap between them is this share of the whole.
const WIDE_GAP: f32 = 0.2;
/// Or when they fill less than this share of a box that is too wide for a person.
const SPARSE: f32 = 0.5;

/// How a box holds more than one object.
#[derive(Clone, Copy, Debug)]
pub enum Split {
    /// Two people, the larger first.
    Abreast([Region; 2]),
    /// Pieces that have drifted away from this one.
    Apart(Region),
}

/// Which samples of a box are probably foreground, by column and by row.
struct Grid {
    extent: Extent,
    lines: [[u32; SIDE]; 2],
}

impl Grid {
    fn read(extent: Extent, sight: &Sight<'_>) -> Self {
        let [columns, rows] = [X, Y].map(|axis| {
            let at =
                |index| extent.low(axis) + (index as f32 + 0.5) / SIDE as f32 * extent.size[axis];
            array::from_fn::<_, SIDE, _>(|index| at(index) as usize)
        });
        let mut lines = [[0; SIDE]; 2];
        for (row, &y) in rows.iter().enumerate() {
            for (column, &x) in columns.iter().enumerate() {
                let set = u32::from(sight.is_probable(x, y));
                lines[X][column] |= set << row;
                lines[Y][row] |= set << column;
            }
        }
        Self { extent, lines }
    }

    /// The samples of `lines` along `axis`.
    fn part(&self, axis: usize, lines: Range<usize>) -> Region {
        let (mut sets, mut count) = ([0_u32; 2], 0);
        for line in lines {
            let samples = self.lines[axis][line];
            sets[axis] |= u32::from(samples != 0) << line;
            sets[1 - axis] |= samples;
            count += samples.count_ones();
        }
        let cell = self.extent.size.map(|side| side / SIDE as f32);
        let spans =
            sets.map(|set| [set.trailing_zeros(), 32 - set.leading_zeros()].map(|at| at as f32));
        let extent = Extent {
            centre: [X, Y].map(|axis| {
                self.extent.low(axis) + cell[axis] * (spans[axis][0] + spans[axis][1]) / 2.0
            }),
            size: [X, Y].map(|axis| cell[axis] * (spans[axis][1] - spans[axis][0])),
        };
        Region { extent, area: count as f32 * cell[X] * cell[Y] }
    }

    /// The parts on either side of the deepest valley along `axis`, and the valley's floor as a share
    /// of the lower peak. Each part has `least` of the samples or more.
    fn valley(&self, axis: usize, least: f32) -> Option<([Region; 2], f32)> {
        let counts = self.lines[axis].map(u32::count_ones);
        let least = (least * counts.iter().sum::<u32>() as f32).max(1.0) as u32;
        let (cut, floor) = stillwatch_region::deepest_valley(&counts, least)?;
        let [first, second] = [0..cut, cut + 1..SIDE].map(|lines| self.part(axis, lines));
        Some((if first.area >= second.area { [first, second] } else { [second, first] }, floor))
    }
}

/// Looks for two objects in `seen`, which is the blob `own` and any loose pieces. `usual` is
/// a person's build there.
pub fn find(seen: Region, own: Region, usual: Option<Build>, sight: &Sight<'_>) -> Option<Split> {
    let Region { extent, area } = seen;
    // An unknown bulk does not rule a pair out, and does not speak for one.
    let bulk = usual.map_or(f32::INFINITY, |usual| area / usual.area);
    let maybe_pair = PAIR_ASPECT.contains(&extent.aspect()) && bulk >= PAIR_BULK.start;
    // Something may well hide the middle of a person, but it leaves them no larger.
    let one_person = usual.is_some_and(|usual| {
        extent.size[X] < LARGEST_PERSON[X] * usual.width
            && extent.size[Y] < LARGEST_PERSON[Y] * usual.height
    });
    let maybe_apart = area > own.area && !one_person;
    if maybe_apart && extent.aspect() > PERSON_ASPECT.end && area < SPARSE * extent.area() {
        return Some(Split::Apart(own));
    }
    if !maybe_pair && !maybe_apart {
        return None;
    }
    let grid = Grid::read(extent, sight);
    if maybe_pair && let Some((parts, floor)) = grid.valley(X, PERSON_SHARE) {
        let deep = floor < if PAIR_BULK.contains(&bulk) { SHALLOW_VALLEY } else { DEEP_VALLEY };
        if deep && parts.iter().all(|part| PERSON_ASPECT.contains(&part.extent.aspect())) {
            return Some(Split::Abreast(parts));
        }
    }
    [X, Y].into_iter().filter(|_| maybe_apart).find_map(|axis| {
        let (parts, _) = grid.valley(axis, PIECE_SHARE)?;
        let gap = extent.size[axis] - parts[0].extent.size[axis] - parts[1].extent.size[axis];
        (gap > WIDE_GAP * extent.size[axis]).then_some(Split::Apart(parts[0]))
    })
}
