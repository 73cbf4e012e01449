//! The detector: one stream's frames in, its masks and events out.

use crate::clock::Clock;
use crate::pipeline::plan::{Plan, seconds};
use crate::pipeline::{Finding, Pipeline};
use crate::snapshot::CoarseCells;
use crate::zoning::Zoning;
use crate::{
    Bitmap, Config, Error, Event, EventKind, Frame, Layout, Mask, SceneCause, StaticObject, ZoneId,
};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_frame::Window;
use stillwatch_objects::{MAX_OBJECTS, MAX_REPORTS, Report};

/// The most events that the stages give in one frame, beside one of motion for each zone.
const STAGE_EVENTS: usize = MAX_REPORTS + MAX_OBJECTS + 5;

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
    pub(crate) pending_clears: Vec<Report>,
    /// What of a restored background still lacks its detail.
    pub(crate) coarse: Option<CoarseCells>,
    pub(crate) zoning: Zoning,
    /// Whether the next frame decides the size and format.
    pub(crate) awaits_layout: bool,
    /// The samples of 16-bit grey that are analysed, once a frame has shown them.
    pub(crate) window: Option<Window>,
}

impl Detector {
    /// A detector for frames of `layout`. All of its memory is taken here.
    pub fn new(layout: Layout, config: Config) -> Result<Self, Error> {
        config.validate()?;
        config.check_places(layout.validate()?.size())?;
        Self::assemble(layout, config)
    }

    /// The same, wherever the zones and lines lie.
    pub(crate) fn assemble(layout: Layout, config: Config) -> Result<Self, Error> {
        let (plan, pipeline, zoning, events, pending_clears) =
            build(&mut Memory::default(), layout, config)?;
        let engine = Engine::new(Level::best(), plan.config.threads as usize)?;
        let mut detector = Self {
            engine,
            plan,
            clock: Clock::default(),
            pipeline,
            events,
            restarted: false,
            pending_clears,
            coarse: None,
            zoning,
            awaits_layout: false,
            window: None,
        };
        detector.change_ignore_mask(|_, _| ());
        Ok(detector)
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
        self.admit(frame)?;
        let frame = &frame.following(&mut self.window);
        self.sharpen_before(frame);
        let Self { engine, plan, clock, pipeline, events, restarted, pending_clears, .. } = self;
        clock.arrive(frame.timestamp(), plan.frame_period());
        let scene_change = Event {
            bounds: plan.layout.size().rect(),
            timestamp: frame.timestamp(),
            ..Event::new(EventKind::SceneChange, clock.frames - 1, clock.now.stream)
        };
        events.clear();
        if core::mem::take(restarted) {
            events.push(Event { cause: Some(SceneCause::Format), ..scene_change });
        }
        events.extend(pending_clears.drain(..).map(|report| object_event(report, scene_change)));
        let mut report = |finding| {
            events.push(match finding {
                Finding::SceneChange(cause) => Event { cause: Some(cause), ..scene_change },
                Finding::Signal(kind) => Event { kind, ..scene_change },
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
                Finding::Object(report) => object_event(report, scene_change),
            });
        };
        engine.with_threads_awake(|| pipeline.process(engine, plan, frame, clock, &mut report));
        self.sharpen();
        self.name_owners();
        self.apply_zoning(scene_change);
        self.retire_detections();
        Ok(self.mask())
    }

    /// Refuses a frame that does not fit, before anything has changed.
    pub(crate) fn admit(&mut self, frame: &Frame<'_>) -> Result<(), Error> {
        if frame.layout() != self.plan.layout && !self.awaits_layout {
            return Err(Error::LayoutChanged { expected: self.plan.layout, given: frame.layout() });
        }
        if frame.depth().is_some() && !self.plan.config.depth {
            return Err(Error::SwitchedOff("depth"));
        }
        self.adopt(frame.layout())
    }

    /// A `cleared` for each alarm that has not ended, with its zone by id, at the frame of `now`.
    pub(crate) fn open_alarms(&self, now: Event) -> impl Iterator<Item = Event> {
        self.pipeline
            .statics
            .iter()
            .flat_map(|statics| statics.pending_clears())
            .map(move |report| object_event(self.plan.in_frame(report), now))
    }

    /// Makes sure that the next frame's events need no allocation.
    pub(crate) fn make_room_for_events(&mut self) {
        let most = STAGE_EVENTS + self.zoning.most_events(&self.plan);
        self.events.reserve_exact(most.saturating_sub(self.events.len()));
    }

    /// The last frame's mask.
    pub fn mask(&self) -> Mask<'_> {
        self.view(&self.pipeline.segmenter.mask)
    }

    pub(crate) fn view<'a>(&'a self, bits: &'a Bitmap) -> Mask<'a> {
        Mask {
            engine: &self.engine,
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
        let (plan, settings) = (&self.plan, self.plan.object_settings());
        self.pipeline.statics.iter().flat_map(|statics| statics.listed()).filter_map(
            move |object| {
                Some(StaticObject {
                    id: object.id,
                    bounds: plan.to_frame(object.bounds, self.pipeline.camera.shift),
                    since: object.since.stream,
                    abandoned: object.alarm.is_some(),
                    zone: object.zone(plan, &settings)?.and_then(|id| plan.areas.place(ZoneId(id))),
                    label: object.label,
                    confidence: Some(object.confidence(&settings)),
                    owner_left: object.owner_left(),
                })
            },
        )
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

    /// A time such as [`StaticObject::since`] on the host's clock, counted back from the latest
    /// timestamp. `None` if no frame has had one.
    pub fn timestamp_at(&self, time: Duration) -> Option<Duration> {
        self.clock.timestamp_at(time)
    }

    /// The vector level in use: `avx512`, `avx2`, `sse4.2`, `sse2`, `neon` or `portable`.
    pub fn level(&self) -> &'static str {
        self.engine.level().name()
    }
}

type Parts = (Plan, Pipeline, Zoning, Vec<Event>, Vec<Report>);

pub(crate) fn build(memory: &mut Memory, layout: Layout, config: Config) -> Result<Parts, Error> {
    config.validate()?;
    let plan = Plan::new(layout.validate()?, config);
    let (pipeline, zoning) = (Pipeline::new(memory, &plan)?, Zoning::new(memory, &plan)?);
    let events = memory.list(STAGE_EVENTS + zoning.most_events(&plan))?;
    Ok((plan, pipeline, zoning, events, memory.list(MAX_OBJECTS)?))
}

/// The event for a report in input pixels, at the frame and time of `now`.
fn object_event(report: Report, now: Event) -> Event {
    let Report {
        kind,
        id,
        bounds,
        since,
        zone,
        label,
        confidence,
        owner_left,
        reason,
        taken_at,
        ..
    } = report;
    Event { kind, id, bounds, since, zone, label, confidence, owner_left, reason, taken_at, ..now }
}
