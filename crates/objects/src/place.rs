//! What has been seen at each place: how tall people are there, and how often it changes.

use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{BAND_ROWS, Rect, Size};
use stillwatch_gmm_core::LightChange;
use stillwatch_track::Trail;

const ROWS: usize = 16;
const COLUMNS: usize = 24;
/// A walker's box is between these many times as high as wide.
const WALKER_SHAPE: core::ops::Range<f32> = 1.8..4.5;
/// The least share by which one sighting moves a height towards itself, which finds the median.
const STEP: f32 = 0.03;
/// Sightings after which a height is known.
const KNOWN: u8 = 6;
/// Changes within this many seconds are one, and are forgotten over this many.
const ONE_CHANGE: u32 = 5;
const CHANGE_MEMORY: f32 = 600.0;

/// A change of light leaves its traces for this many seconds.
const RELIT_MEMORY: u32 = 15;
/// A smaller one, in 4,096ths, leaves none.
const FAINT_LIGHT: u16 = 160;

/// The usual height of the walkers whose feet are in each row of the view.
#[derive(Clone, Debug, Default)]
pub struct Heights {
    heights: [f32; ROWS],
    sightings: [u8; ROWS],
}

persist!(Heights { heights, sightings });

fn row(bounds: Rect, size: Size) -> usize {
    (bounds.bottom() * ROWS / (size.height + 1)).min(ROWS - 1)
}

impl Heights {
    pub fn learn(&mut self, trails: &[Trail], size: Size) {
        for trail in
            trails.iter().filter(|trail| trail.blob.moving && trail.since_journey.is_some())
        {
            let bounds = trail.blob.bounds;
            let whole = bounds.grown(1, size).area() == (bounds.width + 2) * (bounds.height + 2);
            if whole && WALKER_SHAPE.contains(&(bounds.height as f32 / bounds.width as f32)) {
                let (row, seen) = (row(bounds, size), bounds.height as f32);
                let (height, sightings) = (&mut self.heights[row], &mut self.sightings[row]);
                let step = seen * (1.0 / (1.0 + f32::from(*sightings))).max(STEP);
                *height += (seen - *height).min(step).max(-step);
                *sightings = sightings.saturating_add(1);
            }
        }
    }

    /// The height of somebody who stands where `bounds` does.
    pub fn at(&self, bounds: Rect, size: Size) -> Option<f32> {
        let row = row(bounds, size);
        let (mut sum, mut sightings) = (0.0, 0.0);
        for near in row.saturating_sub(1)..(row + 2).min(ROWS) {
            let weight = f32::from(self.sightings[near].min(4 * KNOWN));
            (sum, sightings) = (sum + weight * self.heights[near], sightings + weight);
        }
        (sightings >= KNOWN.into()).then(|| sum / sightings)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Changes {
    /// The number before the last, when the last came.
    earlier: f32,
    /// The second of the last, counted from 1.
    last: u32,
    /// The same for the last change of light.
    relit: u32,
}

persist!(Changes { earlier, last, relit });

impl Changes {
    fn count(self, second: u32) -> f32 {
        let since = second.wrapping_sub(self.last);
        let last = f32::from(self.last > 0 && since > ONE_CHANGE);
        (self.earlier + last) * libm::expf(-(since as f32 / CHANGE_MEMORY).min(20.0))
    }
}

/// How often each cell of the view has settled into another look.
#[derive(Clone, Debug)]
pub struct History([Changes; ROWS * COLUMNS]);

persist!(History { 0 });

impl Default for History {
    fn default() -> Self {
        Self([Changes::default(); ROWS * COLUMNS])
    }
}

fn cell(x: usize, y: usize, size: Size) -> usize {
    let along = |at: usize, cells: usize, side: usize| (at * cells / side).min(cells - 1);
    along(y, ROWS, size.height) * COLUMNS + along(x, COLUMNS, size.width)
}

/// The cells of nine points across `bounds`.
fn cells(bounds: Rect, size: Size) -> impl Iterator<Item = usize> {
    Size::new(bounds.width, bounds.height)
        .grid(3)
        .map(move |(x, y)| cell(bounds.x + x, bounds.y + y, size))
}

fn second(now: Duration) -> u32 {
    (now.as_secs() as u32).wrapping_add(1)
}

impl History {
    pub fn note(&mut self, bounds: Rect, size: Size, now: Duration) {
        for cell in cells(bounds, size) {
            self.0[cell] = Changes {
                earlier: self.0[cell].count(second(now)),
                last: second(now),
                ..self.0[cell]
            };
        }
    }

    /// Notes the `changes` of light, for each block of each band in turn.
    pub fn note_light(&mut self, changes: &[LightChange], size: Size, now: Duration) {
        for (band, changes) in changes.chunks(size.row_blocks()).enumerate() {
            for (column, gain) in changes.iter().flat_map(|change| change.gain).enumerate() {
                if gain != 0 && gain.abs_diff(LightChange::ONE) > FAINT_LIGHT {
                    self.0[cell(column * BAND_ROWS, band * BAND_ROWS, size)].relit = second(now);
                }
            }
        }
    }

    /// Notes that the pixels within `bounds` were found to be in another light.
    pub fn note_lit(&mut self, bounds: Rect, size: Size, now: Duration) {
        cells(bounds, size).for_each(|cell| self.0[cell].relit = second(now));
    }

    /// The share of `bounds` in which the light has lately changed.
    pub fn relit(&self, bounds: Rect, size: Size, now: Duration) -> f32 {
        let lately = |&cell: &usize| {
            self.0[cell].relit > 0 && second(now).wrapping_sub(self.0[cell].relit) < RELIT_MEMORY
        };
        cells(bounds, size).filter(lately).count() as f32 / 9.0
    }

    /// The mean number of changes within `bounds`, but for one that is still going on.
    pub fn changes(&self, bounds: Rect, size: Size, now: Duration) -> f32 {
        cells(bounds, size).map(|cell| self.0[cell].count(second(now))).sum::<f32>() / 9.0
    }
}
