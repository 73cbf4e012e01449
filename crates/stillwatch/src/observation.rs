//! From a detector's findings to what indexes and summaries take.

use crate::summarize::Observation;
use crate::{Detector, Event, NamedEvent};

impl Detector {
    /// The last frame's time, foreground share, events and places, for an index or a summary. It
    /// allocates if there are events, or if anything moves.
    ///
    /// ```
    /// use stillwatch::summarize::{Pace, Scheduler};
    /// use stillwatch::{Config, Detector, Frame, Layout, PixelFormat};
    ///
    /// let layout = Layout::new(PixelFormat::Gray8, 64, 48);
    /// let mut detector = Detector::new(layout, Config::default())?;
    /// let mut scheduler = Scheduler::new(&Pace::default())?;
    /// let mut kept = Vec::new();
    /// for _ in 0..100 {
    ///     detector.apply(&Frame::packed(layout, &[90; 64 * 48])?)?;
    ///     kept.extend(scheduler.push(&detector.observation()).map(|shot| shot.frame));
    /// }
    /// assert_eq!(kept, [0, 32, 64, 96]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn observation(&self) -> Observation {
        let share = self.mask().count() as f32 / self.layout().size().area() as f32;
        let mut observation = Observation::new(self.time(), share);
        observation.events.extend(self.events().iter().map(|event| self.named(event)));
        #[cfg(feature = "search")]
        self.add_places(&mut observation);
        observation
    }

    #[cfg(feature = "search")]
    fn add_places(&self, observation: &mut Observation) {
        use crate::{Track, TrackState, summarize::Sighting};
        observation.size = self.layout().size();
        observation.activity.extend(self.blobs().filter(|it| it.moving).map(|it| it.bounds));
        let in_sight =
            self.tracks().filter(|it| matches!(it.state, TrackState::Visible | TrackState::Merged));
        observation.tracks.extend(in_sight.map(|Track { id, bounds, label, .. }| Sighting {
            id,
            bounds,
            label,
        }));
    }

    /// One of the last frame's events, with its kind, zone and line by name. It allocates.
    pub fn named(&self, event: &Event) -> NamedEvent {
        let line = event.line.and_then(|line| Some(self.lines().get(line)?.name.clone()));
        event.renamed(event.kind.name().into(), self.zone_name(event).map(Into::into), line)
    }
}
