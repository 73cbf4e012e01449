//! Zones that are ignored, as part of the ignore mask.

use crate::Bitmap;
use crate::pipeline::{areas::paint, plan::Plan};
use stillwatch_compute::{Memory, OutOfMemory};

#[derive(Debug)]
pub struct IgnoredZones {
    pixels: Bitmap,
    /// Those of them that the host's own mask has too, and that stay ignored if a zone goes.
    shared: Bitmap,
}

impl IgnoredZones {
    /// `None` if no zone is ignored.
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Option<Self>, OutOfMemory> {
        let mut zones = plan.areas.zones.iter().filter(|zone| zone.ignore).peekable();
        if zones.peek().is_none() {
            return Ok(None);
        }
        let mut pixels = Bitmap::new(memory, plan.size)?;
        if !memory.is_rehearsal() {
            zones.for_each(|zone| paint(zone, plan.scale, &mut pixels));
        }
        Ok(Some(Self { pixels, shared: Bitmap::new(memory, plan.size)? }))
    }

    /// Adds the zones to the host's mask.
    pub fn add_to(&mut self, mask: &mut Bitmap) {
        self.shared.copy_from(mask);
        self.shared.combine(&self.pixels, |host, zones| host & zones);
        mask.combine(&self.pixels, |host, zones| host | zones);
    }

    /// Makes it the host's mask again.
    pub fn take_from(&self, mask: &mut Bitmap) {
        mask.combine(&self.pixels, |all, zones| all & !zones);
        mask.combine(&self.shared, |host, shared| host | shared);
    }
}
