//! The detector: one stream's frames in, its masks and events out.

use crate::clock::Clock;
use crate::pipeline::plan::{Plan, seconds};
use crate::pipeline::{Finding, Pipeline};
use crate::{
    Bitmap, Class, Config, ConfigError, Error, Event, EventKind, Frame, Layout, Mask, Range, Rect,
    StaticObject, mask,
};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_adapt::Shift;
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_region::statics::{MAX_OBJECTS, MAX_REPORTS, Policy, Report, ReportKind};

/// Finds the foreground, and what is left or taken, in the frames of one fixed camera.
///
/// ```
/// use stillwatch::{Config, Detector, EventKind};
/// use stillwatch_scene::{Actor, Scene};
///
/// let scene = Scene::new(stillwatch::Size::new(160, 120), 1).with(Actor::bag(16, 14).at(70, 90).during(3.0..60.0));
/// let mut config = Config::default();
/// config.alarm_after = 5.0;
/// let mut detector = Detector::new(scene.render(0.0).i420().layout(), config)?;
///
/// let mut events = Vec::new();
/// for frame in 0..100 {
///     detector.apply(&scene.render(f64::from(frame) / 10.0).i420().frame())?;
///     events.extend(detector.events().iter().map(|event| event.kind));
/// }
/// assert_eq!(events, [EventKind::Abandoned]);
/// # Ok::<(), stillwatch::Error>(())
/// ```
#[derive(Debug)]
pub struct Detector {
    pub(crate) engine: Engine,
    pub(crate) plan: Plan,
    pub(crate) clock: Clock,
    pub(crate) pipeline: Pipeline,
    pub(crate) events: Vec<Event>,
    /// Whether the next frame is the first after a restart, and so a change of scene.
    pub(crate) restarted: bool,
    /// Clearances, in input pixels, for objects that were forgotten since the last frame.
    pub(crate) farewells: Vec<Report>,
}

impl Detector {
    /// A detector for frames of `layout`. All of its memory is taken here.
    pub fn new(layout: Layout, config: Config) -> Result<Self, Error> {
        let (plan, pipeline, events, farewells) = build(&mut Memory::default(), layout, config)?;
        let engine = Engine::new(Level::best(), plan.config.threads as usize)?;
        Ok(Self {
            engine,
            plan,
            clock: Clock::default(),
            pipeline,
            events,
            restarted: false,
            farewells,
        })
    }

    /// The bytes of buffers that [`new`](Self::new) would allocate, found without allocating them.
    pub fn memory_needed(layout: Layout, config: &Config) -> Result<usize, Error> {
        let mut memory = Memory::rehearsal();
        build(&mut memory, layout, config.clone())?;
        Ok(memory.bytes())
    }

    /// Analyses the next frame, and returns its mask. Its events are in [`events`](Self::events).
    ///
    /// Time follows the frames' timestamps. A frame with none, or with none later than the last,
    /// comes one [`frame_rate`](Config::frame_rate) period after it. A gap counts on timers for
    /// no more than a second, or twice the step before. A frozen picture is such a gap.
    pub fn apply(&mut self, frame: &Frame<'_>) -> Result<Mask<'_>, Error> {
        if frame.layout() != self.plan.layout {
            return Err(Error::LayoutChanged { expected: self.plan.layout, given: frame.layout() });
        }
        if frame.depth().is_some() && !self.plan.config.depth {
            return Err(Error::SwitchedOff("depth"));
        }
        let Self { engine, plan, clock, pipeline, events, restarted, farewells } = self;
        clock.arrive(frame.timestamp(), plan.frame_period());
        let scene_change = Event {
            kind: EventKind::SceneChange,
            id: 0,
            frame: clock.frames - 1,
            time: clock.now.stream,
            since: clock.now.stream,
            bounds: plan.layout.size().rect(),
            zone: None,
            track: None,
        };
        events.clear();
        events.extend(core::mem::take(restarted).then_some(scene_change));
        events.extend(farewells.drain(..).map(|report| object_event(report, scene_change)));
        pipeline.process(engine, plan, frame, clock, &mut |finding| {
            events.push(match finding {
                Finding::SceneChange => scene_change,
                Finding::Motion(zone, switch) => Event {
                    kind: if switch.started {
                        EventKind::MotionStart
                    } else {
                        EventKind::MotionEnd
                    },
                    since: switch.since,
                    bounds: switch.bounds.intersection(scene_change.bounds),
                    zone,
                    ..scene_change
                },
                Finding::Object(report) => object_event(
                    Report { bounds: plan.to_input(report.bounds), ..report },
                    scene_change,
                ),
            });
        });
        self.name_bearers();
        Ok(self.mask())
    }

    /// The last frame's mask.
    pub fn mask(&self) -> Mask<'_> {
        self.view(&self.pipeline.mask)
    }

    pub(crate) fn view<'a>(&self, bits: &'a Bitmap) -> Mask<'a> {
        Mask {
            bits,
            shift: self.pipeline.camera.shift,
            scale: self.plan.scale,
            size: self.plan.layout.size(),
        }
    }

    /// The last frame's events.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The objects that are at rest now, and that a zone and the size limits accept, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = StaticObject> + '_ {
        self.pipeline.statics.iter().flat_map(|statics| statics.objects()).filter_map(|object| {
            let zone = if object.abandoned {
                object.zone
            } else {
                self.plan.rule(object.bounds, object.area)?.0
            };
            let bounds = self.plan.to_input(object.bounds);
            Some(StaticObject {
                id: object.id,
                bounds,
                since: object.since.stream,
                abandoned: object.abandoned,
                zone,
            })
        })
    }

    /// Makes an object part of the scene as soon as it is in plain view. No event is sent about it.
    pub fn dismiss(&mut self, id: u64) -> Result<(), Error> {
        let found = self.pipeline.statics.as_mut().is_some_and(|statics| statics.dismiss(id));
        if found { Ok(()) } else { Err(Error::UnknownObject(id)) }
    }

    /// Writes each pixel's [`Class`] for the last frame, in rows `stride` bytes apart.
    pub fn write_classes(&self, out: &mut [u8], stride: usize) -> Result<(), Error> {
        let (pipeline, mask) = (&self.pipeline, self.mask());
        mask::clear(mask.size(), out, stride)?;
        self.view(&pipeline.raw.shadow).paint(Class::Shadow as u8, out, stride);
        self.view(&pipeline.raw.highlight).paint(Class::Highlight as u8, out, stride);
        mask.paint(Class::Moving as u8, out, stride);
        for at_rest in pipeline.statics.iter().flat_map(|statics| statics.at_rest()) {
            for (y, row) in out.chunks_mut(stride).enumerate().take(mask.size().height) {
                for run in self.view(at_rest).runs(y) {
                    let foreground =
                        row[run].iter_mut().filter(|class| **class == Class::Moving as u8);
                    foreground.for_each(|class| *class = Class::Static as u8);
                }
            }
        }
        Mask { shift: Shift::default(), ..self.view(&pipeline.camera.ignored) }.paint(
            Class::Ignored as u8,
            out,
            stride,
        );
        Ok(())
    }

    /// Writes the background as a frame of the detector's size, laid out as for [`Frame::strided`].
    pub fn write_background(
        &self,
        format: crate::PixelFormat,
        range: Range,
        out: &mut [u8],
        stride: usize,
    ) -> Result<(), Error> {
        let (scale, gain) = (self.plan.scale, self.pipeline.camera.gain);
        Ok(stillwatch_frame::export(
            Layout { format, ..self.plan.layout },
            range,
            out,
            stride,
            |x, y| {
                let [luma, cb, cr] =
                    self.pipeline.models.long_term.background(x / scale, y / scale);
                let expose =
                    |value: u8, black: f32| (black + (f32::from(value) - black) * gain + 0.5) as u8;
                [expose(luma, 0.0), expose(cb, 128.0), expose(cr, 128.0)]
            },
        )?)
    }

    /// Sets the pixels that are never foreground and cost almost nothing, such as a burnt-in clock.
    /// Those that stop being ignored take their background from the next frame.
    pub fn set_ignore_mask(&mut self, mask: Option<&Bitmap>) -> Result<(), Error> {
        check_size(&self.plan, mask)?;
        let Pipeline { camera, stale, any_stale, .. } = &mut self.pipeline;
        stale.combine(&camera.ignored, |stale, ignored| stale | ignored);
        reduce(&self.plan, mask, &mut camera.ignored);
        stale.combine(&camera.ignored, |stale, ignored| stale & !ignored);
        *any_stale = stale.count() > 0;
        camera.set_shift(camera.shift);
        Ok(())
    }

    /// Sets the pixels whose background stays as it is, such as the boxes of the host's own detector.
    pub fn set_do_not_learn_mask(&mut self, mask: Option<&Bitmap>) -> Result<(), Error> {
        check_size(&self.plan, mask)?;
        reduce(&self.plan, mask, &mut self.pipeline.models.protected);
        Ok(())
    }

    /// Stops or resumes all learning. Frames are still classified and abandoned objects reported.
    /// Removals and scene changes, which need the background to change, wait.
    pub fn set_frozen(&mut self, frozen: bool) {
        if frozen && !self.pipeline.frozen {
            self.pipeline.camera.watch = Default::default();
        }
        self.pipeline.frozen = frozen;
    }

    /// Whether learning is stopped.
    pub fn is_frozen(&self) -> bool {
        self.pipeline.frozen
    }

    /// Forgets the scene, and takes a picture of it with nothing in it as the background. There is
    /// then no warm-up. The picture has the frames' size, and colour if they have.
    pub fn set_empty_scene(&mut self, picture: &Frame<'_>) -> Result<(), Error> {
        let (expected, given) = (self.plan.layout, picture.layout());
        if given.size() != expected.size()
            || given.format.has_colour() != expected.format.has_colour()
        {
            return Err(Error::LayoutChanged { expected, given });
        }
        self.reset();
        self.pipeline.start(&self.engine, &self.plan, picture);
        self.pipeline.models.end_training();
        self.pipeline.statics.iter_mut().for_each(|statics| statics.trust_background());
        Ok(())
    }

    /// Forgets the scene and its objects. Settings, masks, frame numbers, times and ids go on.
    /// The next frame reports `cleared` for each abandoned object.
    pub fn reset(&mut self) {
        self.bid_farewell();
        self.pipeline.forget();
        self.pipeline.camera.watch = Default::default();
    }

    fn bid_farewell(&mut self) {
        let in_input =
            |report: Report| Report { bounds: self.plan.to_input(report.bounds), ..report };
        self.farewells.extend(self.pipeline.farewells().map(in_input));
    }

    /// Starts again for frames of another size or format. The next frame reports a scene change.
    /// Frame numbers, times and ids go on. Masks, zones and size limits are stretched to fit.
    pub fn restart(&mut self, layout: Layout) -> Result<(), Error> {
        let (plan, mut pipeline, ..) = build(
            &mut Memory::default(),
            layout,
            self.plan.config.stretched(self.plan.layout.size(), layout.validate()?.size()),
        )?;
        self.bid_farewell();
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
        pipeline.frozen = old.frozen;
        if let (Some(new), Some(old)) = (&mut pipeline.movement, &old.movement) {
            new.succeed(old);
        }
        if let (Some(new), Some(old)) = (&mut pipeline.statics, &old.statics) {
            new.skip_ids(old.last_id());
        }
        (self.plan, self.pipeline, self.restarted) = (plan, pipeline, self.clock.frames > 0);
        Ok(())
    }

    /// Changes settings, and keeps the model. Only [live](crate::Setting::live) ones may differ.
    /// Unlike a frame, this makes a few small allocations.
    pub fn reconfigure(&mut self, config: Config) -> Result<(), Error> {
        config.validate()?;
        if let Some(key) = self.plan.config.fixed_difference(&config) {
            return Err(ConfigError::Fixed(key).into());
        }
        let old_zones = &self.plan.config.zones;
        let renumber = |old: usize| {
            config
                .zones
                .iter()
                .position(|zone| old_zones.get(old).is_some_and(|old| old.name == zone.name))
        };
        self.pipeline.statics.iter_mut().for_each(|statics| statics.renumber_zones(renumber));
        self.farewells.iter_mut().for_each(|report| report.zone = report.zone.and_then(renumber));
        self.plan.config = config;
        Ok(())
    }

    /// Changes one setting by its key, and keeps the model.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let mut config = self.plan.config.clone();
        config.set(key, value)?;
        self.reconfigure(config)
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        &self.plan.config
    }

    /// The size and format that frames must have.
    pub fn layout(&self) -> Layout {
        self.plan.layout
    }

    /// Whether warm-up is over. Masks are given from the start, but may hold ghosts until then.
    /// It starts again when a scene change has the background relearnt.
    pub fn is_warm(&self) -> bool {
        self.pipeline.started && self.pipeline.models.age >= seconds(self.plan.config.warm_up)
    }

    /// The number of frames so far.
    pub fn frames(&self) -> u64 {
        self.clock.frames
    }

    /// The time from the first frame to the last.
    pub fn time(&self) -> Duration {
        self.clock.now.stream
    }

    /// The vector level in use: `avx512`, `avx2`, `sse2`, `neon` or `portable`.
    pub fn level(&self) -> &'static str {
        self.engine.level().name()
    }
}

fn build(
    memory: &mut Memory,
    layout: Layout,
    config: Config,
) -> Result<(Plan, Pipeline, Vec<Event>, Vec<Report>), Error> {
    config.validate()?;
    let plan = Plan::new(layout.validate()?, config);
    let pipeline = Pipeline::new(memory, &plan)?;
    Ok((
        plan,
        pipeline,
        memory.list(MAX_REPORTS + crate::MAX_ZONES + 3)?,
        memory.list(MAX_OBJECTS)?,
    ))
}

/// The event for a report in input pixels, at the frame and time of `now`.
fn object_event(Report { kind, id, bounds, since, zone }: Report, now: Event) -> Event {
    let kind = match kind {
        ReportKind::Abandoned => EventKind::Abandoned,
        ReportKind::Cleared => EventKind::Cleared,
        ReportKind::Removed => EventKind::Removed,
    };
    Event { kind, id, bounds, since, zone, ..now }
}

fn check_size(plan: &Plan, mask: Option<&Bitmap>) -> Result<(), Error> {
    match (plan.layout.size(), mask.map(Bitmap::size)) {
        (expected, Some(given)) if given != expected => Err(Error::MaskSize { expected, given }),
        _ => Ok(()),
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
