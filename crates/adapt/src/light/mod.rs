//! The illumination estimate: a gain and a tint for each cell of 8×8 pixels.
//!
//! Only cells that the background model does not explain are measured, so a steady scene costs
//! almost nothing. Then:
//!
//! 1. A cell has *changed* if its brightness or tint has and its pattern has not, or if it is plain and
//!    has changed only a little since the last frame. It *conflicts* if its pattern is another.
//! 2. Touching cells form groups. A group is believed if its changed cells outweigh its conflicting
//!    ones. A walker and their shadow are not.
//! 3. Conflicting cells, which lie behind objects and on the hard edges of shadows, borrow the light of
//!    their neighbours.
//! 4. That light is [resolved](Illumination::resolve) into a change for the background model.

mod cell;
mod pixels;

pub use cell::Sighting;

use crate::patch::{BLOCK_CELLS, CELL, baseline, column, compare};
use alloc::{boxed::Box, vec::Vec};
use cell::{ALIKE, Cell, LEAST_SHARE, Light, Reading, Votes};
use core::time::Duration;
use stillwatch_compute::{Engine, Isa, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Picture, Size};
use stillwatch_gmm_core::{LightChange, Segmentation};

/// A cell is measured when this many of its pixels are unexplained.
const UNEXPLAINED: usize = 12;
/// The changed cells that a group needs: at first, and where the light has just been changing.
const SUPPORT: f32 = 8.0;
const CONTINUED_SUPPORT: f32 = 3.0;
/// How many changed cells each conflicting one outweighs, in the same two cases.
const CONFLICT_WEIGHT: f32 = 4.0;
const CONTINUED_CONFLICT_WEIGHT: f32 = 1.5;
/// The recent change, beyond that of the whole view, by which the light counts as having been changing.
const CHANGING: f32 = 0.15;
/// Milliseconds for which a sudden shade must stay to count. A passing car's does not.
const SHADE_TIME: f32 = 500.0;
/// A conflicting cell holds an object if this many of its pixels are no shadow or highlight.
const SOLID: usize = 8;
/// A cell with this many hidden pixels says nothing of the light.
const HIDDEN: usize = 16;
/// The share of the view from which on a change is believed whatever conflicts with it.
const WIDESPREAD: f32 = 0.2;
/// Milliseconds for which a cell that was relit goes on being measured.
const ATTENTION: f32 = 600.0;
/// Seconds over which the changes that a cell has been given are remembered.
const MEMORY: f32 = 3.0;

/// Follows the light, cell by cell. See the [crate](crate) for an example.
#[derive(Debug)]
pub struct Illumination {
    /// Columns and rows of cells that hold pixels.
    size: Size,
    /// Cells from one row to the next. There is a ring of spare cells around the picture.
    stride: usize,
    cells: Box<[Cell]>,
    /// For each cell, the milliseconds for which it is still measured.
    attention: Box<[u16]>,
    /// For each cell, the milliseconds for which it has differed from the background.
    dwell: Box<[u16]>,
    /// For each cell, all the changes of the last few seconds together.
    recent: Box<[Light]>,
    /// The time since those were last faded.
    idle: Duration,
    /// Their mean strength over the view.
    unrest: f32,
    /// The cells that are relit in this frame, in the order in which they were reached.
    reached: Vec<u32>,
    group: Vec<u32>,
    changes: Box<[LightChange]>,
}

persist!(Illumination { attention, dwell, recent, idle, unrest });

/// A cell of the picture and the eight around it.
#[inline]
fn around(cell: usize, stride: usize) -> [usize; 9] {
    let (up, down) = (cell - stride, cell + stride);
    [up - 1, up, up + 1, cell - 1, cell, cell + 1, down - 1, down, down + 1]
}

impl Illumination {
    /// An estimate for pictures of this size.
    pub fn new(memory: &mut Memory, pixels: Size) -> Result<Self, OutOfMemory> {
        let (size, stride) = (pixels.reduced(CELL), pixels.row_blocks() * BLOCK_CELLS + 2);
        let cells = stride * (size.height + 2);
        Ok(Self {
            size,
            stride,
            cells: memory.filled(cells, Cell { reading: Reading::Outside, ..Cell::STEADY })?,
            attention: memory.filled(cells, 0)?,
            dwell: memory.filled(cells, 0)?,
            recent: memory.filled(cells, Light::UNCHANGED)?,
            idle: Duration::ZERO,
            unrest: 0.0,
            reached: memory.list(size.area())?,
            group: memory.list(size.area())?,
            changes: memory.filled(pixels.row_blocks() * size.height, LightChange::default())?,
        })
    }

    /// Forgets where the light was changing.
    pub fn clear(&mut self) {
        self.attention.fill(0);
        self.recent.fill(Light::UNCHANGED);
        self.unrest = 0.0;
    }

    /// Finds how the light differs from that of `background`, by whose model the frame has been
    /// sorted into `masks`. True if it has changed anywhere.
    pub fn estimate(
        &mut self,
        engine: &Engine,
        seen: Sighting<'_>,
        background: &Picture,
        masks: &Segmentation,
    ) -> bool {
        let (stride, size) = (self.stride, self.size);
        let rows = self
            .cells
            .chunks_mut(stride)
            .zip(self.attention.chunks_mut(stride).zip(self.dwell.chunks_mut(stride)));
        let changed = engine.sum(rows.skip(1).take(size.height).enumerate(), |(band, (cells, (attention, dwell)))| {
            let (cells, timers) = (&mut cells[1..=size.width], [attention, dwell].map(|timer| &mut timer[1..=size.width]));
            dispatch!(engine.level(), isa => measure(isa, seen, background, masks, band, cells, timers))
        });
        self.reached.clear();
        self.idle = self.idle.saturating_add(seen.elapsed);
        if changed.cells >= CONTINUED_SUPPORT {
            // A cloud can darken one half while the exposure brightens the other.
            let widespread =
                changed.agreeing().max(changed.cells / 2.5) > WIDESPREAD * size.area() as f32;
            for cell in 0..self.cells.len() {
                if matches!(
                    self.cells[cell],
                    Cell { reading: Reading::Changed | Reading::Shaded, grouped: false, .. }
                ) {
                    self.judge_group(cell, widespread);
                }
            }
        }
        if self.reached.is_empty() {
            return seen.recoloured;
        }
        self.spread_belief();
        self.remember();
        self.lend_light();
        for &cell in &self.reached {
            around(cell as usize, stride)
                .into_iter()
                .for_each(|near| self.attention[near] = ATTENTION as u16);
        }
        true
    }

    /// The share of the recent changes that is still remembered.
    fn fading(&self) -> f32 {
        libm::expf(-self.idle.as_secs_f32() / MEMORY)
    }

    /// Gathers the group of a changed cell, and believes its changed cells if they outweigh the others.
    fn judge_group(&mut self, first: usize, widespread: bool) {
        let (mut changed, mut conflicts, mut recent, mut next) =
            (Votes::default(), 0.0, 0.0_f32, 0);
        let mut fresh = 0.0;
        self.group.clear();
        self.group.push(first as u32);
        self.cells[first].grouped = true;
        while let Some(cell) = self.group.get(next).map(|&cell| cell as usize) {
            let Cell { light, reading, solid, .. } = self.cells[cell];
            // A shade that undoes a brightening is cast by nothing in the view.
            let lasting =
                || f32::from(self.dwell[cell]) >= SHADE_TIME || self.recent[cell].gain > ALIKE;
            if reading == Reading::Changed || reading == Reading::Shaded && lasting() {
                changed = changed + Votes::of(light);
            } else {
                conflicts += f32::from(solid);
                fresh += f32::from(reading == Reading::Shaded);
            }
            (next, recent) = (next + 1, recent.max(self.recent[cell].strength() - self.unrest));
            for near in around(cell, self.stride) {
                let near_cell = &mut self.cells[near];
                let joins = matches!(
                    near_cell.reading,
                    Reading::Changed | Reading::Shaded | Reading::Doubtful | Reading::Conflicting
                ) || near_cell.solid;
                if joins && !core::mem::replace(&mut near_cell.grouped, true) {
                    self.group.push(near as u32);
                }
            }
        }
        let (support, least, weight) = match recent * self.fading() > CHANGING {
            true => (changed.cells, CONTINUED_SUPPORT, CONTINUED_CONFLICT_WEIGHT),
            false => (changed.agreeing(), SUPPORT, CONFLICT_WEIGHT),
        };
        if widespread || support >= least && support >= weight * conflicts + 2.0 * fresh {
            for at in 0..self.group.len() {
                let cell = self.group[at] as usize;
                if self.cells[cell].reading == Reading::Changed
                    || self.cells[cell].reading == Reading::Shaded && self.has_company(cell)
                {
                    self.reach(cell, Reading::Believed);
                }
            }
        }
    }

    /// Whether most cells around one have changed like it, so that it is no chance likeness in an object.
    fn has_company(&self, cell: usize) -> bool {
        let alike =
            around(cell, self.stride).into_iter().map(|near| &self.cells[near]).filter(|near| {
                near.reading != Reading::Conflicting && near.light.is_like(self.cells[cell].light)
            });
        alike.count() >= 4
    }

    fn reach(&mut self, cell: usize, reading: Reading) {
        self.cells[cell].reading = reading;
        self.reached.push(cell as u32);
    }

    /// Believes the cells that have changed like a believed neighbour.
    fn spread_belief(&mut self) {
        let mut next = 0;
        while let Some(&cell) = self.reached.get(next) {
            let light = self.cells[cell as usize].light;
            for near in around(cell as usize, self.stride) {
                let Cell { light: theirs, reading, .. } = self.cells[near];
                if matches!(reading, Reading::Shaded | Reading::Doubtful) && theirs.is_like(light) {
                    self.reach(near, Reading::Believed);
                }
            }
            next += 1;
        }
    }

    /// Fades the recent changes, and adds those that are believed.
    fn remember(&mut self) {
        let kept = self.fading();
        // Rounding to zero keeps the arithmetic off slow, subnormal numbers.
        let fade = |value: f32| if value.abs() > 1e-4 { kept * value } else { 0.0 };
        for light in &mut self.recent {
            *light = Light {
                gain: 1.0 + fade(light.gain - 1.0),
                tint: [fade(light.tint[0]), fade(light.tint[1])],
            };
        }
        for cell in self.reached.iter().map(|&cell| cell as usize) {
            self.recent[cell] = self.recent[cell].then(self.cells[cell].light);
        }
        self.unrest =
            self.recent.iter().map(|light| light.strength()).sum::<f32>() / self.size.area() as f32;
        self.idle = Duration::ZERO;
    }

    /// Works inwards from the believed cells, so that the light behind an object is that around it.
    fn lend_light(&mut self) {
        let mut next = 0;
        while let Some(&cell) = self.reached.get(next) {
            next += 1;
            let Cell { light, reading, .. } = self.cells[cell as usize];
            if reading == Reading::Borrowed && light.strength() < LEAST_SHARE / 2.0 {
                continue;
            }
            for near in around(cell as usize, self.stride) {
                if !self.cells[near].is_known() && self.cells[near].reading != Reading::Outside {
                    let recent = self.recent_light_around(near);
                    self.cells[near].light =
                        recent.less(core::mem::replace(&mut self.recent[near], recent));
                    self.reach(near, Reading::Borrowed);
                }
            }
        }
    }

    /// The mean recent change of the known cells around `cell`, of which there is one at least. The
    /// change in one frame would add up behind a car, as one cell after another falls into its shadow.
    fn recent_light_around(&self, cell: usize) -> Light {
        let (mut sum, mut count) = ([0.0; 3], 0.0);
        for near in
            around(cell, self.stride).into_iter().filter(|&near| self.cells[near].is_known())
        {
            let Light { gain, tint: [cb, cr] } = self.recent[near];
            (sum, count) = ([sum[0] + gain, sum[1] + cb, sum[2] + cr], count + 1.0);
        }
        Light { gain: sum[0] / count, tint: [sum[1] / count, sum[2] / count] }
    }

    /// Whether the light has lately changed over much of the view.
    pub fn is_changing(&self) -> bool {
        self.unrest * self.fading() > WIDESPREAD * CHANGING
    }

    /// The mean gain over the whole view, by the last estimate.
    pub fn mean_gain(&self) -> f32 {
        let reached = self.reached.iter().map(|&cell| self.cells[cell as usize].light.gain - 1.0);
        1.0 + reached.sum::<f32>() / self.size.area() as f32
    }
}

/// Reads one row of cells, and counts those that have changed.
#[inline(always)]
fn measure(
    isa: impl Isa,
    seen: Sighting<'_>,
    background: &Picture,
    masks: &Segmentation,
    band: usize,
    cells: &mut [Cell],
    [attention, dwell]: [&mut [u16]; 2],
) -> Votes {
    let everywhere = seen.recoloured || (seen.survey.gain - 1.0).abs() > 1.5 * LEAST_SHARE;
    let elapsed =
        seen.elapsed.as_millis().try_into().unwrap_or(u16::MAX).clamp(1, ATTENTION as u16 / 3);
    attention.iter_mut().for_each(|left| *left = left.saturating_sub(elapsed));
    cells.fill(Cell::STEADY);
    let (mut changed, across) = (Votes::default(), baseline(background.size()));
    for (block, (cells, attention)) in
        cells.chunks_mut(BLOCK_CELLS).zip(attention.chunks(BLOCK_CELLS)).enumerate()
    {
        let foreground = || column(&masks.foreground, band, block);
        let lit = || column(&masks.shadow, band, block).zip(column(&masks.highlight, band, block));
        let open = || {
            foreground()
                .zip(lit())
                .map(|(foreground, (shadow, highlight))| foreground | shadow | highlight)
        };
        let wanted = || {
            open().fold(0, |any, row| any | row) != 0
                && count_by_cells(open()).iter().any(|&pixels| usize::from(pixels) >= UNEXPLAINED)
        };
        if everywhere || attention.iter().any(|&left| left > 0) || wanted() {
            let patches = compare(isa, [seen.picture, background], seen.blind, across, band, block);
            let counts = count_by_cells(foreground()).into_iter().zip(count_by_cells(column(
                seen.hidden,
                band,
                block,
            )));
            for ((cell, patch), (foreground, hidden)) in cells.iter_mut().zip(patches).zip(counts) {
                let patch = patch.filter(|_| usize::from(hidden) < HIDDEN);
                let unknown = Cell { reading: Reading::Unknown, ..Cell::STEADY };
                *cell = Cell {
                    solid: usize::from(foreground) >= SOLID || usize::from(hidden) >= HIDDEN,
                    ..patch.map_or(unknown, |patch| seen.read(&patch))
                };
                if matches!(cell.reading, Reading::Changed | Reading::Shaded) {
                    // A large shadow can fall at once too.
                    changed = changed
                        + Votes::of(cell.light).weighted(if cell.reading == Reading::Shaded {
                            0.5
                        } else {
                            1.0
                        });
                }
            }
        }
    }
    for (dwell, cell) in dwell.iter_mut().zip(cells) {
        *dwell = if cell.reading == Reading::Steady { 0 } else { dwell.saturating_add(elapsed) };
    }
    changed
}

/// The number of set pixels in each cell of a block, from the words of its rows.
#[inline(always)]
fn count_by_cells(rows: impl Iterator<Item = u32>) -> [u8; BLOCK_CELLS] {
    let by_bytes = |word: u32| {
        let pairs = word - (word >> 1 & 0x5555_5555);
        let fours = (pairs & 0x3333_3333) + (pairs >> 2 & 0x3333_3333);
        (fours + (fours >> 4)) & 0x0f0f_0f0f
    };
    rows.map(by_bytes).sum::<u32>().to_le_bytes()
}
