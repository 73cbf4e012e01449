//! `signal_lost` and `signal_restored` for a stream that stops. The detector itself reports a
//! picture that freezes, and one outage must not be reported by both.

use crate::input::Outage;
use std::time::Duration;
use stillwatch::{Detector, Event, EventKind};

#[derive(Default)]
pub struct Signal {
    is_frozen: bool,
    /// The time of the last frame before an outage that we have reported.
    lost_since: Option<Duration>,
}

impl Signal {
    /// The event for an outage, unless the signal counts as lost already.
    pub fn lose(&mut self, outage: &Outage, detector: &Detector) -> Option<Event> {
        let since = detector.time();
        self.lost_since = (!self.is_frozen).then_some(since);
        self.lost_since.map(|_| event(EventKind::SignalLost, since, outage.silence, detector))
    }

    /// The event for the frame that `detector` has just analysed, if that ends an outage.
    pub fn follow(&mut self, detector: &Detector) -> Option<Event> {
        for event in detector.events() {
            self.is_frozen |= event.kind == EventKind::SignalLost;
            self.is_frozen &= event.kind != EventKind::SignalRestored;
        }
        let since = self.lost_since.take()?;
        Some(event(EventKind::SignalRestored, since, Duration::ZERO, detector))
    }
}

fn event(kind: EventKind, since: Duration, after_frame: Duration, detector: &Detector) -> Event {
    let mut event =
        Event::new(kind, detector.frames().saturating_sub(1), detector.time() + after_frame);
    (event.since, event.bounds) = (since, detector.layout().size().rect());
    event
}
