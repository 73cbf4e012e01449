//! What the host's object detector says about regions.

use crate::owner::gap;
use crate::{Moment, State, StaticObjects};
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_event::Label;
use stillwatch_frame::Rect;
use stillwatch_track::Look;

/// A box with a lower score says nothing.
const LEAST_SCORE: f32 = 0.5;
/// How long a person's box keeps a region from being luggage. It is asked about again before that ends.
const VETO: Duration = Duration::from_millis(20_000);
/// How long an alarm waits for an answer, and how old one may be.
const WAIT: Duration = Duration::from_millis(3000);
const FRESH: Duration = Duration::from_millis(8000);
/// Somebody who is beside a region within this time of its settling has brought it.
const ARRIVAL: Duration = Duration::from_millis(3000);

/// Times are stream times, as the detector's are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Opinion {
    examined: Option<Duration>,
    /// When its alarm began to wait for an answer.
    asked: Option<Duration>,
    /// When a person's box last covered the region.
    person: Option<Duration>,
    /// The box of whoever brought it, until they have been taken for its owner.
    pub owner: Option<Rect>,
}

persist!(Opinion { examined, asked, person, owner });

impl Opinion {
    /// How much longer the region is known to be a person.
    pub fn veto(&self, now: Moment) -> Duration {
        self.person
            .map_or(Duration::ZERO, |seen| seen.saturating_add(VETO).saturating_sub(now.stream))
    }

    /// Whether an alarm that could be raised `now` should still wait for the detector. The wait starts
    /// here, as what was taken for a person until now can be long overdue.
    pub fn is_awaited(&mut self, now: Moment) -> bool {
        let since = |time: Duration| now.stream.saturating_sub(time);
        if self.examined.is_some_and(|examined| since(examined) <= FRESH) {
            return false;
        }
        let asked = self.asked.filter(|&asked| self.examined < Some(asked)).unwrap_or(now.stream);
        self.asked = Some(asked);
        since(asked) < WAIT
    }
}

impl StaticObjects {
    /// Takes in what a detector found in a part of a frame. A person's box settles that a region is
    /// no luggage, or who brought it, and another box names it. Finding nothing proves nothing.
    pub fn consider(&mut self, look: Look<'_>) {
        for region in self.regions.iter_mut().filter(|region| region.since.stream <= look.time) {
            // A box on somebody who walks past in front says nothing of what is behind.
            let in_view = region.clear.stream + Duration::from_millis(500) >= look.time;
            if in_view && look.area.intersection(region.bounds) == region.bounds {
                region.opinion.examined = Some(look.time);
            }
            for found in look.detections.iter().filter(|found| found.score >= LEAST_SCORE) {
                let [x, y, width, height] = found.bounds;
                let side = |at: f32| (at as usize).min(stillwatch_frame::MAX_SIDE);
                let bounds = Rect::spanning(side(x)..side(x + width), side(y)..side(y + height));
                if found.label != Label::PERSON {
                    region.label =
                        (bounds.iou(region.bounds) > 0.5).then_some(found.label).or(region.label);
                } else if 2 * bounds.intersection(region.bounds).area() > region.bounds.area() {
                    region.opinion.person = in_view.then_some(look.time).or(region.opinion.person);
                } else if region.state != State::Alarmed
                    && look.time - region.since.stream <= ARRIVAL
                    && 2 * gap(bounds, region.bounds) <= bounds.height
                {
                    region.opinion.owner = Some(bounds);
                }
            }
        }
    }
}
