//! From what a snapshot means to a detector that goes on from it, without the cache.

use super::values::bitmap;
use crate::{Detector, Error};
use core::time::Duration;
use stillwatch_snapshot::Snapshot;

impl Detector {
    /// Fills a new detector.
    pub(super) fn rebuild(&mut self, snapshot: &Snapshot<'_>) -> Result<(), Error> {
        let state = &snapshot.state;
        self.clock.frames = state.frames;
        self.clock.now.stream = Duration::from_nanos(state.time);
        self.clock.now.watched = Duration::from_nanos(state.watched);
        self.clock.last_timestamp = state.last_timestamp.map(Duration::from_nanos);
        self.restarted = state.restarted;
        if let Some(background) = &state.background {
            self.rebuild_background(snapshot, background)?;
        }
        self.rebuild_objects(state);
        self.rebuild_movement(state);

        // As the host would have set them.
        let mask = |region| bitmap(region, None, state.grid(1));
        self.set_ignore_mask(Some(&mask(&state.unignored)?))?;
        self.set_ignore_mask(Some(&mask(&state.ignored)?))?;
        self.set_do_not_learn_mask(Some(&mask(&state.protected)?))?;
        self.set_frozen(state.learning_paused);
        Ok(())
    }
}
