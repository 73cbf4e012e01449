//! Times, boxes, zones and masks, to and from the terms of a snapshot.

use crate::pipeline::plan::Plan;
use crate::{Bitmap, Label, Rect};
use alloc::string::String;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory};
use stillwatch_frame::{Picture, Size};
use stillwatch_snapshot::{Bounds, Grid, Region, RegionBuilder};

/// The most pixels of a small snapshot's picture, which then leaves over half of the room to objects.
const SMALL_PICTURE: usize = 1 << 17;

pub fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

pub fn label_text(label: Option<Label>) -> Option<String> {
    label.map(|label| label.name().into())
}

pub fn label(text: &Option<String>) -> Option<Label> {
    Label::new(text.as_ref()?).ok()
}

pub fn bounds(Rect { x, y, width, height }: Rect) -> Bounds {
    Bounds { x: x as u32, y: y as u32, width: width as u32, height: height as u32 }
}

/// The cells of `grid` that a box covers.
pub fn rect(Bounds { x, y, width, height }: Bounds, grid: Grid) -> Rect {
    let span = |start: u32, len: u32, limit: usize| {
        let end = (start.saturating_add(len) as usize).div_ceil(grid.scale);
        (start as usize / grid.scale).min(limit)..end.min(limit)
    };
    Rect::spanning(span(x, width, grid.columns), span(y, height, grid.rows))
}

/// The pixels of `mask`, which lies on `grid`, with their `colours` if given.
pub fn region(mask: &Bitmap, colours: Option<&Picture>, grid: Grid) -> Region {
    let mut builder = RegionBuilder::new(grid);
    for y in 0..grid.rows {
        for x in mask.runs(y).flatten() {
            builder.push(x, y, colours.map(|colours| colours.pixel(x, y)));
        }
    }
    builder.finish()
}

/// The cells of `grid` that `region` covers. Their colours go into `picture`, if given.
pub fn bitmap(
    region: &Region,
    mut picture: Option<&mut Picture>,
    grid: Grid,
) -> Result<Bitmap, OutOfMemory> {
    let mut mask = Bitmap::new(&mut Memory::default(), Size::new(grid.columns, grid.rows))?;
    for span in region.resampled(grid).spans(grid) {
        mask.fill_run(span.y, span.columns.clone(), true);
        if let Some(picture) = &mut picture {
            span.columns
                .zip(span.colours)
                .for_each(|(x, &colour)| picture.set_pixel(x, span.y, colour));
        }
    }
    Ok(mask)
}

impl Plan {
    /// The cells of `scale` by `scale` input pixels.
    pub(super) fn grid_at(&self, scale: usize) -> Grid {
        Grid::new(self.layout.width, self.layout.height, scale)
    }

    /// Analysed pixels along each side of a cell of the reduced picture.
    pub(super) fn reduced_side(&self) -> usize {
        (1..).find(|&side| self.size.reduced(side).area() <= SMALL_PICTURE).unwrap_or(1)
    }

    /// The pixels that are analysed.
    pub(super) fn grid(&self) -> Grid {
        self.grid_at(self.scale)
    }

    /// The name of the zone with this id.
    pub(super) fn name_of_zone(&self, zone: Option<usize>) -> Option<String> {
        self.areas.all().find(|&(id, _)| Some(id) == zone).map(|(_, zone)| zone.name.clone())
    }

    /// The id of the zone with this name.
    pub(super) fn zone_named(&self, name: &Option<String>) -> Option<usize> {
        self.areas.all().find(|(_, zone)| Some(&zone.name) == name.as_ref()).map(|(id, _)| id)
    }
}
