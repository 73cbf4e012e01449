//! Block matching by the sum of absolute differences, and the dominant motion.

use alloc::boxed::Box;
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{BAND_ROWS, Picture, Rect, Size};

/// Pixels along a block's side. A band is one row of blocks.
pub const SIDE: usize = BAND_ROWS;
/// Blocks side by side in one vector.
const GROUP: usize = LANES / SIDE;
/// How far a block is sought from where the last dominant motion would put it.
const RANGE: i16 = 7;
const SPAN: usize = 2 * RANGE as usize + 1;
/// The fastest dominant motion, in pixels a frame.
const FASTEST: i16 = 24;
const MARGIN: usize = (FASTEST + RANGE) as usize + 1;

/// Where a block lay in the last picture, from where it lies now.
type Vector = [i16; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Match {
    vector: Vector,
    /// The sum of absolute differences with that vector, and with the dominant one.
    cost: u16,
    dominant_cost: u16,
    /// Whether the block has enough texture to tell one vector from another.
    is_distinct: bool,
}

#[derive(Debug)]
pub struct Matcher {
    pub dominant: Vector,
    /// The median cost of a block's best match.
    pub noise: u16,
    reference: Reference,
    matches: Box<[Match]>,
    costs: Box<[u16]>,
}

persist!(Matcher { dominant, noise } valid |matcher| matcher.dominant.iter().all(|it| (-FASTEST..=FASTEST).contains(it)));

/// The last picture's luma, with its edges repeated into a margin.
#[derive(Debug)]
struct Reference {
    size: Size,
    stride: usize,
    luma: Box<[u8]>,
}

impl Reference {
    fn fill(&mut self, picture: &Picture) {
        let Size { width, height } = self.size;
        for (y, out) in self.luma.chunks_exact_mut(self.stride).enumerate() {
            let row = &picture.luma()
                [y.saturating_sub(MARGIN).min(height - 1) * picture.stride()..][..width];
            out[..MARGIN].fill(row[0]);
            out[MARGIN..][..width].copy_from_slice(row);
            out[MARGIN + width..].fill(row[width - 1]);
        }
    }

    #[inline(always)]
    fn at(&self, x: usize, y: usize, [across, down]: Vector) -> &[u8] {
        let moved = |place: usize, by: i16| (place + MARGIN).wrapping_add_signed(by.into());
        &self.luma[moved(y, down) * self.stride + moved(x, across)..]
    }

    /// The costs of the blocks from `(x, y)` on. Rows below the picture's last repeat it.
    #[inline(always)]
    fn costs(
        &self,
        isa: impl Isa,
        picture: &Picture,
        x: usize,
        y: usize,
        vector: Vector,
    ) -> [u16; GROUP] {
        let mut columns = isa.splat(0);
        for y in y..y + SIDE {
            let y = y.min(self.size.height - 1);
            let seen = isa.widen(&picture.luma()[y * picture.stride() + x..]);
            columns = columns + (seen - isa.widen(self.at(x, y, vector))).abs();
        }
        let (columns, mut costs) = (columns.block(), [0; GROUP]);
        for (cost, columns) in costs.iter_mut().zip(columns.0.as_chunks::<SIDE>().0) {
            *cost = columns.iter().fold(0, |sum: u16, &column| sum.wrapping_add(column as u16));
        }
        costs
    }

    /// The best matches around `centre`. A block that costs no more than `floor` there stays there.
    #[inline(always)]
    fn search(
        &self,
        isa: impl Isa,
        picture: &Picture,
        [x, y]: [usize; 2],
        centre: Vector,
        floor: u16,
    ) -> [Match; GROUP] {
        let at_centre = self.costs(isa, picture, x, y, centre);
        let mut best = at_centre.map(|cost| Match { vector: centre, cost, ..Match::default() });
        if at_centre.iter().any(|&cost| cost > floor) {
            for index in 0..(SPAN * SPAN) as i16 {
                let vector = [
                    centre[0] + index % SPAN as i16 - RANGE,
                    centre[1] + index / SPAN as i16 - RANGE,
                ];
                let costs = self.costs(isa, picture, x, y, vector);
                for ((best, cost), at_centre) in best.iter_mut().zip(costs).zip(at_centre) {
                    if cost < best.cost && at_centre > floor {
                        (best.vector, best.cost) = (vector, cost);
                    }
                }
            }
        }
        let aside = self.costs(isa, picture, x, y, [centre[0] + 2, centre[1] + 2]);
        for ((best, at_centre), aside) in best.iter_mut().zip(at_centre).zip(aside) {
            best.is_distinct = at_centre.max(aside) > 2 * best.cost + (SIDE * SIDE) as u16;
        }
        best
    }
}

impl Matcher {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        let (stride, rows) = (size.row_blocks() * LANES + 2 * MARGIN, size.height.div_ceil(SIDE));
        Ok(Self {
            dominant: [0, 0],
            noise: 0,
            reference: Reference {
                size,
                stride,
                luma: memory.filled(stride * (size.height + 2 * MARGIN), 0)?,
            },
            matches: memory.filled(rows * size.row_blocks() * GROUP, Match::default())?,
            costs: memory.filled(size.reduced(SIDE).area(), 0)?,
        })
    }

    pub fn forget(&mut self) {
        (self.dominant, self.noise) = ([0, 0], 0);
    }

    /// The last picture's luma from `vector` away from `(x, y)` on.
    #[inline(always)]
    pub fn reference(&self, x: usize, y: usize, vector: Vector) -> &[u8] {
        self.reference.at(x, y, vector)
    }

    /// Matches every block of `picture` with `last`, and finds the dominant motion and the noise.
    pub fn search(&mut self, engine: &Engine, last: &Picture, picture: &Picture) {
        self.reference.fill(last);
        let (centre, floor, row) =
            (self.dominant, self.noise.saturating_mul(2), picture.size().row_blocks() * GROUP);
        let reference = &self.reference;
        engine.for_each(self.matches.chunks_mut(row).enumerate(), |(band, matches)| {
            dispatch!(engine.level(), isa => {
                for (group, matches) in matches.as_chunks_mut().0.iter_mut().enumerate() {
                    *matches = reference.search(isa, picture, [group * LANES, band * SIDE], centre, floor);
                }
            });
        });

        let mut votes = [[0_u32; SPAN]; SPAN];
        for ((_, found), cost) in blocks(&self.matches, reference.size).zip(&mut self.costs) {
            let [across, down] =
                [0, 1].map(|axis| (found.vector[axis] - centre[axis] + RANGE) as usize);
            votes[down][across] += u32::from(found.is_distinct);
            *cost = found.cost;
        }
        self.noise = *self.costs.select_nth_unstable(self.costs.len() / 2).1;
        // With next to no texture in view, the camera is taken to be still.
        let (winner, &most) =
            votes.as_flattened().iter().enumerate().max_by_key(|it| it.1).unwrap_or((0, &0));
        let vector = [
            centre[0] + (winner % SPAN) as i16 - RANGE,
            centre[1] + (winner / SPAN) as i16 - RANGE,
        ];
        let is_clear = most as usize > self.costs.len() / 16;
        self.dominant = vector.map(|it| if is_clear { it.clamp(-FASTEST, FASTEST) } else { 0 });

        let dominant = self.dominant;
        engine.for_each(self.matches.chunks_mut(row).enumerate(), |(band, matches)| {
            dispatch!(engine.level(), isa => {
                for (group, matches) in matches.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                    let costs = reference.costs(isa, picture, group * LANES, band * SIDE, dominant);
                    matches.iter_mut().zip(costs).for_each(|(found, cost)| found.dominant_cost = cost);
                }
            });
        });
    }

    /// The blocks that cost over `limit` with the dominant motion, and clearly less with their own.
    pub fn moving_blocks(&self, limit: u16) -> impl Iterator<Item = Rect> + '_ {
        let moves = move |it: &Match| {
            it.dominant_cost > limit && it.cost < it.dominant_cost - it.dominant_cost / 8
        };
        blocks(&self.matches, self.reference.size).filter(move |it| moves(it.1)).map(|it| it.0)
    }
}

/// Each block that lies in the picture, and its match.
fn blocks(matches: &[Match], size: Size) -> impl Iterator<Item = (Rect, &Match)> {
    matches.chunks(size.row_blocks() * GROUP).enumerate().flat_map(move |(y, row)| {
        let row = row[..size.width.div_ceil(SIDE)].iter().enumerate();
        row.map(move |(x, found)| (Rect::new(x * SIDE, y * SIDE, SIDE, SIDE), found))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use stillwatch_compute::Level;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn matches_are_those_of_a_plain_search(
            width in 1..50_usize, height in 1..20_usize, centre in [-FASTEST..=FASTEST, -FASTEST..=FASTEST],
            noise in 0..3500_u16, bytes in prop::collection::vec(any::<u8>(), 2000),
        ) {
            let (size, memory) = (Size::new(width, height), &mut Memory::default());
            let value = |frame: usize, x: isize, y: isize| {
                bytes[frame * 1000 + y.clamp(0, height as isize - 1) as usize * 50 + x.clamp(0, width as isize - 1) as usize]
            };
            let [last, picture] = [0, 1].map(|frame| {
                let mut picture = Picture::new(memory, size, false).unwrap();
                let stride = picture.stride();
                for (at, luma) in picture.planes_mut()[0].iter_mut().enumerate() {
                    *luma = value(frame, (at % stride) as isize, (at / stride) as isize);
                }
                picture
            });
            let cost = |block: Rect, [across, down]: Vector| -> u16 {
                let pixels = block.rows().flat_map(|y| block.columns().map(move |x| (x as isize, y.min(height - 1) as isize)));
                pixels.map(|(x, y)| u16::from(value(1, x, y).abs_diff(value(0, x + isize::from(across), y + isize::from(down))))).sum()
            };
            for level in Level::available() {
                let mut matcher = Matcher { dominant: centre, noise, ..Matcher::new(memory, size).unwrap() };
                matcher.search(&Engine::inline(level), &last, &picture);
                for (block, found) in blocks(&matcher.matches, size) {
                    let range = if cost(block, centre) > 2 * noise { RANGE } else { 0 };
                    let vectors = (-range..=range).flat_map(|y| (-range..=range).map(move |x| [centre[0] + x, centre[1] + y]));
                    prop_assert_eq!(Some(found.cost), vectors.map(|vector| cost(block, vector)).min());
                    prop_assert_eq!(found.cost, cost(block, found.vector));
                    prop_assert_eq!(found.dominant_cost, cost(block, matcher.dominant));
                }
            }
        }
    }
}
