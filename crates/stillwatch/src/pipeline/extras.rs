//! The optional planes of a frame: depth coming in, and probability going out.

use super::plan::{Light, Plan};
use super::{Pipeline, observe};
use crate::Frame;
use stillwatch_adapt::Shift;
use stillwatch_compute::Engine;

impl Pipeline {
    /// Corrects the raw masks by the frame's depth plane.
    pub(super) fn fuse_depth(&mut self, engine: &Engine, plan: &Plan, frame: &Frame<'_>) {
        let Some(depth) = &mut self.models.depth else { return };
        let levels = depth.import(frame.depth(), plan.scale);
        if self.camera.shift != Shift::default() {
            self.camera.shift.align(levels);
        }
        let colours = [&self.picture, &self.models.background];
        depth.fuse(
            engine,
            plan.params(Light::default()),
            colours,
            self.camera.blind(),
            &mut self.raw,
        );
    }

    /// Fills the probability map: all of it for the host, or only what the tracker reads.
    pub(super) fn weigh(&mut self, engine: &Engine, plan: &Plan) {
        let Some(map) = &mut self.probability else { return };
        let seen = observe(&self.picture, &self.camera, &self.restlessness);
        let within = (!plan.config.probability).then_some(&self.mask);
        self.models.long_term.probability(engine, seen, &self.raw, within, map);
    }
}
