//! From a detector to what its snapshot means.

use super::settings;
use super::values::{nanoseconds, region};
use crate::Detector;
use stillwatch_snapshot::State;

impl Detector {
    pub(super) fn describe(&self) -> State {
        let Self { plan, clock, pipeline, .. } = self;
        let (preset, settings) = settings::split(&plan.config);
        let (black, shift) = self.window.unwrap_or_default().parts();
        let mut state = State {
            black_sample: black.into(),
            unused_bits: 8 - shift,
            awaits_samples: self.window.is_none(),
            format: plan.layout.format as u32,
            width: plan.layout.width as u32,
            height: plan.layout.height as u32,
            scale: plan.scale as u32,
            preset: preset.into(),
            settings,
            frames: clock.frames,
            time: nanoseconds(clock.now.stream),
            watched: nanoseconds(clock.now.watched),
            last_timestamp: clock.last_timestamp.map(nanoseconds),
            learning_paused: self.is_frozen(),
            restarted: self.restarted,
            ignored: region(&pipeline.camera.ignored, None, plan.grid()),
            unignored: region(&pipeline.camera.unignored, None, plan.grid()),
            protected: region(&pipeline.models.protected, None, plan.grid()),
            background: pipeline.started.then(|| self.describe_background()),
            ..State::default()
        };
        self.describe_objects(&mut state);
        self.describe_movement(&mut state);
        self.describe_zoning(&mut state);
        state
    }
}
