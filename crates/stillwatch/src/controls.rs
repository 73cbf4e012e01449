//! What the host can change on a running detector.

use crate::detector::build;
use crate::pipeline::plan::Plan;
use crate::rules::Rules;
use crate::{Bitmap, Config, ConfigError, Detector, Error, Frame, Layout, Rect};
use stillwatch_compute::Memory;
use stillwatch_objects::Report;

impl Detector {
    /// Makes an object part of the scene as soon as it is in plain view. No event is sent about it.
    pub fn dismiss(&mut self, id: u64) -> Result<(), Error> {
        let found = self.pipeline.statics.as_mut().is_some_and(|statics| statics.dismiss(id));
        if found { Ok(()) } else { Err(Error::UnknownObject(id)) }
    }

    /// Sets the pixels that are never foreground and cost almost nothing, such as a burnt-in clock.
    /// Those that stop being ignored take their background from the next frame.
    pub fn set_ignore_mask(&mut self, mask: Option<&Bitmap>) -> Result<(), Error> {
        self.admit_mask(mask)?;
        self.change_ignore_mask(|plan, ignored| reduce(plan, mask, ignored));
        Ok(())
    }

    /// Has `change` leave the host's mask in the bitmap that it is given, and adds the ignored zones.
    pub(crate) fn change_ignore_mask(&mut self, change: impl FnOnce(&Plan, &mut Bitmap)) {
        let Self { plan, pipeline, zoning, .. } = self;
        pipeline.camera.set_ignored(|ignored| {
            change(plan, ignored);
            zoning.ignored.iter_mut().for_each(|zones| zones.add_to(ignored));
        });
    }

    fn admit_mask(&mut self, mask: Option<&Bitmap>) -> Result<(), Error> {
        let Some(given) = mask.map(Bitmap::size) else { return Ok(()) };
        self.make_room_for_mask(given)?;
        let expected = self.layout().size();
        if given == expected { Ok(()) } else { Err(Error::MaskSize { expected, given }) }
    }

    /// Sets the pixels whose background stays as it is, such as the boxes of the host's own detector.
    pub fn set_do_not_learn_mask(&mut self, mask: Option<&Bitmap>) -> Result<(), Error> {
        self.admit_mask(mask)?;
        reduce(&self.plan, mask, &mut self.pipeline.models.protected);
        Ok(())
    }

    /// Stops or resumes all learning. Frames are still classified, and abandoned objects and scene
    /// changes reported. Removals and new views, which need the background to change, wait.
    pub fn set_frozen(&mut self, frozen: bool) {
        self.pipeline.learning_paused = frozen;
    }

    /// Counts a frame that is not analysed, so that later frames keep their numbers and times.
    /// Timers take it as a gap. It has no events, and the mask stays as it was.
    pub fn skip(&mut self, timestamp: Option<core::time::Duration>) {
        self.clock.arrive(timestamp, self.plan.frame_period());
        self.events.clear();
    }

    /// Whether learning is stopped.
    pub fn is_frozen(&self) -> bool {
        self.pipeline.learning_paused
    }

    /// Forgets the scene, and takes a picture of it with nothing in it as the background. There is
    /// then no warm-up. The picture has the frames' size, and colour if they have.
    pub fn set_empty_scene(&mut self, picture: &Frame<'_>) -> Result<(), Error> {
        self.adopt(picture.layout())?;
        let (expected, given) = (self.plan.layout, picture.layout());
        if given.size() != expected.size()
            || given.format.has_colour() != expected.format.has_colour()
        {
            return Err(Error::LayoutChanged { expected, given });
        }
        self.reset();
        self.pipeline.start(&self.engine, &self.plan, &picture.following(&mut self.window));
        self.pipeline.models.end_training();
        self.pipeline.statics.iter_mut().for_each(|statics| statics.trust_background());
        Ok(())
    }

    /// Forgets the scene and its objects. Settings, masks, frame numbers, times and ids go on.
    /// The next frame reports `cleared` for each abandoned object.
    pub fn reset(&mut self) {
        self.clear_alarms();
        self.zoning.rules.iter_mut().for_each(Rules::lose_tracks);
        self.pipeline.forget();
    }

    fn clear_alarms(&mut self) {
        (self.coarse, self.window) = (None, None);
        let in_input = |report: Report| self.plan.in_frame(report);
        self.pending_clears.extend(
            self.pipeline.statics.iter().flat_map(|statics| statics.pending_clears()).map(in_input),
        );
    }

    /// Starts again for frames of another size or format. The next frame reports a scene change.
    /// Frame numbers, times, ids and counts go on. Masks, zones, lines and size limits are stretched to fit.
    pub fn restart(&mut self, layout: Layout) -> Result<(), Error> {
        let size = layout.validate()?.size();
        let config = if self.has_layout() {
            self.plan.config.stretched(self.plan.layout.size(), size)
        } else {
            self.plan.config.check_places(size)?;
            self.plan.config.clone()
        };
        self.replace_stages(layout, config)?;
        self.awaits_layout = false;
        Ok(())
    }

    /// Replaces the stages, and keeps all that outlives the scene.
    pub(crate) fn replace_stages(&mut self, layout: Layout, config: Config) -> Result<(), Error> {
        let (mut plan, mut pipeline, mut zoning, ..) =
            build(&mut Memory::default(), layout, config)?;
        plan.areas.inherit_ids(&self.plan.areas);
        self.clear_alarms();
        self.zoning.ignored.iter().for_each(|it| it.take_from(&mut self.pipeline.camera.ignored));
        zoning.succeed(&plan, &mut self.zoning, &self.plan);
        zoning.rules.iter_mut().for_each(Rules::lose_tracks);
        let (old, from, to) = (&self.pipeline, self.plan.size, plan.size);
        for (new, old) in [
            (&mut pipeline.camera.ignored, &old.camera.ignored),
            (&mut pipeline.models.protected, &old.models.protected),
        ] {
            new.fill_with(|x, y| {
                old.get(
                    (2 * x + 1) * from.width / (2 * to.width),
                    (2 * y + 1) * from.height / (2 * to.height),
                )
            });
        }
        pipeline.learning_paused = old.learning_paused;
        if let (Some(new), Some(old)) = (&mut pipeline.movement, &old.movement) {
            new.succeed(old);
        }
        if let (Some(new), Some(old)) = (&mut pipeline.statics, &old.statics) {
            new.skip_ids(old.last_id());
        }
        (self.plan, self.pipeline, self.restarted) = (plan, pipeline, self.clock.frames > 0);
        self.zoning = zoning;
        self.change_ignore_mask(|_, _| ());
        Ok(())
    }

    /// Changes settings, and keeps the model. Only [live](crate::Setting::live) ones may differ.
    /// Zones and lines may come and go; see [`remove_zone`](Self::remove_zone). Unlike a frame,
    /// this allocates.
    pub fn reconfigure(&mut self, mut config: Config) -> Result<(), Error> {
        config.validate()?;
        let old = &self.plan.config;
        if self.has_layout() {
            config.check_new_places(self.plan.layout.size(), old)?;
        }
        let starts_tracking = config.needs_tracking() && !old.tracking;
        if config.needs_tracking() || old.needs_tracking() || old.detections {
            // Rules decide this one. Tracking that a rule has turned on outlives the rule.
            config.tracking = old.tracking;
        }
        if let Some(key) = old.fixed_difference(&config) {
            return Err(ConfigError::Fixed(key).into());
        }
        if cfg!(feature = "rules") && starts_tracking {
            self.start_tracking()?;
        }
        Ok(self.replan(Plan::new(self.plan.layout, config))?)
    }

    /// Changes one setting by its key, and keeps the model.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let mut config = self.plan.config.clone();
        config.set(key, value)?;
        self.reconfigure(config)
    }
}

/// Sets each analysed pixel that covers any of the host's `mask`.
fn reduce(plan: &Plan, mask: Option<&Bitmap>, out: &mut Bitmap) {
    out.fill(false);
    let Some(mask) = mask else { return };
    for y in 0..mask.size().height {
        for run in mask.runs(y) {
            out.fill_rect(
                Rect::spanning(
                    run.start / plan.scale..run.end.div_ceil(plan.scale),
                    y / plan.scale..y / plan.scale + 1,
                ),
                true,
            );
        }
    }
}
