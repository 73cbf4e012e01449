//! What has been seen at each place: how tall people are there, who last passed, and how often it changes.

use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Rect, Size};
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

/// A blob is travelling for this long after it has last made way.
const TRAVELLING: Duration = Duration::from_millis(300);
/// A change of light leaves its traces for this many seconds.
const RELIT_MEMORY: u32 = 15;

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

/// Whether `bounds` keeps this `margin` from every edge of the picture.
fn is_inside(bounds: Rect, margin: usize, size: Size) -> bool {
    bounds.grown(margin, size).area() == (bounds.width + 2 * margin) * (bounds.height + 2 * margin)
}

impl Heights {
    pub fn learn(&mut self, trails: &[Trail], size: Size) {
        for trail in
            trails.iter().filter(|trail| trail.blob.moving && trail.since_journey.is_some())
        {
            let bounds = trail.blob.bounds;
            if is_inside(bounds, 1, size)
                && WALKER_SHAPE.contains(&(bounds.height as f32 / bounds.width as f32))
            {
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
    /// When something last travelled through the cell, and its usual area.
    crossed: Duration,
    traveller: f32,
}

persist!(Changes { earlier, last, relit, crossed, traveller });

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

/// Every cell that `bounds` touches.
fn cells_under(bounds: Rect, size: Size) -> impl Iterator<Item = usize> {
    let first = cell(bounds.x, bounds.y, size);
    let last = cell(bounds.right().saturating_sub(1), bounds.bottom().saturating_sub(1), size);
    (first / COLUMNS..last / COLUMNS + 1)
        .flat_map(move |row| row * COLUMNS + first % COLUMNS..row * COLUMNS + last % COLUMNS + 1)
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

    /// Notes the cells through which anything is travelling.
    pub fn note_travellers(&mut self, trails: &[Trail], size: Size, now: Duration) {
        for trail in trails
            .iter()
            .filter(|trail| trail.since_journey.is_some_and(|since| since < TRAVELLING))
        {
            for cell in cells_under(trail.blob.bounds, size) {
                (self.0[cell].crossed, self.0[cell].traveller) = (now, trail.usual_area);
            }
        }
    }

    /// The usual area of what last travelled to a region of this `area` within `bounds`, unless anything
    /// has been seen to go on from there.
    pub fn last_arrival(&self, bounds: Rect, area: usize, size: Size) -> Option<f32> {
        let latest = |bounds| {
            cells_under(bounds, size).map(|cell| self.0[cell]).max_by_key(|cell| cell.crossed)
        };
        let arrival = latest(bounds).filter(|arrival| arrival.traveller > 0.0)?;
        let stayed =
            latest(bounds.grown(bounds.width.max(bounds.height), size))?.crossed <= arrival.crossed;
        // At the picture's edge, whatever the region does not account for can have left unseen.
        let accounted = 3 * area > 2 * arrival.traveller as usize;
        (stayed && (accounted || is_inside(bounds, size.width / COLUMNS, size)))
            .then_some(arrival.traveller)
    }

    /// Notes that the light has changed at this pixel.
    pub fn note_light(&mut self, x: usize, y: usize, size: Size, now: Duration) {
        self.0[cell(x, y, size)].relit = second(now);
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
