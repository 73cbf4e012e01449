//! Which objects are reported, and how soon.

use super::plan::{Plan, seconds, unless_zero};
use crate::{Rect, Size};
use core::time::Duration;
use stillwatch_objects::Policy;

const DEFAULT_MIN_AREA_SHARE: f32 = 0.0005;
/// Something this small at the frame's edge is most likely part of somebody outside it.
const CUT_OFF_AREA_SHARE: f32 = 0.005;
const DEFAULT_MAX_AREA_SHARE: f32 = 1.0 / 3.0;

impl Plan {
    fn share_of_frame(&self, share: f32) -> usize {
        (share * self.layout.size().area() as f32) as usize
    }

    /// The fewest input pixels of an object outside zones that say otherwise.
    pub fn min_area(&self) -> usize {
        unless_zero(self.config.min_area as usize, self.share_of_frame(DEFAULT_MIN_AREA_SHARE))
    }

    /// The fewest analysed pixels of a region. Things too small to report are still told from ghosts.
    pub fn least_region(&self) -> usize {
        let zones =
            self.config.zones.iter().map(|zone| unless_zero(zone.min_area as usize, usize::MAX));
        let smallest = zones
            .fold(self.min_area(), usize::min)
            .min(self.share_of_frame(DEFAULT_MIN_AREA_SHARE));
        (smallest / (self.scale * self.scale)).max(6)
    }

    /// Whether a box reaches the frame's edge, or the black margins that analogue video has at its sides.
    fn is_cut_off(&self, bounds: Rect) -> bool {
        let (margin, Size { width, height }) = (self.size.width / 40, self.size);
        bounds.x <= margin
            || bounds.right() + margin >= width
            || bounds.y == 0
            || bounds.bottom() >= height
    }
}

impl Policy for Plan {
    fn rule(&self, bounds: Rect, area: usize) -> Option<(Option<usize>, Duration)> {
        let (config, area) = (&self.config, area.saturating_mul(self.scale * self.scale));
        let usual_max =
            unless_zero(config.max_area as usize, self.share_of_frame(DEFAULT_MAX_AREA_SHARE));
        let fits = |min: u32, max: u32| {
            (unless_zero(min as usize, self.min_area())..=unless_zero(max as usize, usual_max))
                .contains(&area)
        };
        let slivers = self.share_of_frame(CUT_OFF_AREA_SHARE);
        if config.min_area == 0
            && area < slivers
            && self.is_cut_off(bounds)
            && config.zones.iter().all(|zone| zone.min_area == 0)
        {
            return None;
        }
        if self.areas.is_whole_frame() {
            return fits(0, 0).then(|| (None, seconds(config.alarm_after)));
        }
        let centre = self.to_input(bounds).centre();
        let (id, zone) = self
            .areas
            .watched()
            .find(|(_, zone)| fits(zone.min_area, zone.max_area) && zone.contains(centre))?;
        Some((Some(id), seconds(unless_zero(zone.alarm_after, config.alarm_after))))
    }
}
