//! The zones and lines of a detector, in the pixels of its frames.

use crate::config::shape::Shape;
use crate::{Bitmap, Config, Line, Size, Zone, ZoneId, geometry};
use alloc::vec::Vec;

/// Stages know a zone only by its id, which stays when other zones come and go.
#[derive(Clone, Debug)]
pub struct Areas {
    /// In the order of the settings, as are `ids` and `lines`.
    pub zones: Vec<Zone>,
    pub ids: Vec<usize>,
    /// Every id that has been given out is less than this.
    pub next_id: usize,
    pub lines: Vec<Line>,
}

impl Areas {
    pub fn new(config: &Config, size: Size) -> Self {
        Self {
            zones: config.zones.iter().map(|zone| zone.in_pixels(size)).collect(),
            ids: (0..config.zones.len()).collect(),
            next_id: config.zones.len(),
            lines: config.lines.iter().map(|line| line.in_pixels(size)).collect(),
        }
    }

    /// Gives each zone the id that its name had in `old`, or else a new one.
    pub fn inherit_ids(&mut self, old: &Self) {
        self.next_id = old.next_id;
        for (id, zone) in self.ids.iter_mut().zip(&self.zones) {
            let same = old.all().find(|(_, old)| old.name == zone.name);
            *id = same.map_or(self.next_id, |(id, _)| id);
            self.next_id = self.next_id.saturating_add(same.is_none().into());
        }
    }

    /// Every zone, with its id.
    pub fn all(&self) -> impl Iterator<Item = (usize, &Zone)> {
        self.ids.iter().copied().zip(&self.zones)
    }

    /// The zones that give events.
    pub fn watched(&self) -> impl Iterator<Item = (usize, &Zone)> {
        self.all().filter(|(_, zone)| !zone.ignore)
    }

    /// Whether there are none, so that events come from the whole frame.
    pub fn is_whole_frame(&self) -> bool {
        self.watched().next().is_none()
    }

    /// Where the zone with this id is in the list.
    pub fn place(&self, ZoneId(id): ZoneId) -> Option<usize> {
        self.ids.iter().position(|&known| known == id)
    }
}

/// Sets each pixel of `out` that covers any of the zone. It stands for `scale` by `scale` input pixels.
pub fn paint(zone: &Zone, scale: usize, out: &mut Bitmap) {
    let (size, mut crossings) = (out.size(), Vec::new());
    for y in 0..size.height * scale {
        crossings.clear();
        // An input pixel is in the zone if its centre is.
        let columns = geometry::row_crossings(&zone.polygon, y as f32 + 0.5)
            .map(|x| (libm::ceilf(x - 0.5) as usize).min(size.width * scale));
        for column in columns {
            crossings.insert(crossings.partition_point(|&earlier| earlier < column), column);
        }
        for &[start, end] in crossings.as_chunks().0.iter().filter(|[start, end]| start < end) {
            out.fill_run(y / scale, start / scale..end.div_ceil(scale), true);
        }
    }
}
