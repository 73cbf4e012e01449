//! What the camera does to a frame: it shakes, freezes, is covered or is turned away.

use super::plan::{Conditions, Plan, seconds};
use super::segmenter::Segmenter;
use super::{Finding, Reporter, Step};
use crate::{EventKind, Frame, Layout, PixelFormat, Range, Rect, Size, StaticModel};
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_adapt::{SceneWatch, Shift, SignalWatch, Signs, Stabiliser, Survey};
use stillwatch_compute::{Engine, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Picture, export};
use stillwatch_gmm_core::CubeFilter;

/// With less colour than this, a frame is as good as grey.
const COLOURLESS: f32 = 0.06;
/// The share by which the noise can rise or fall in a second.
const NOISE_RISE: f32 = 0.25;
/// For this long after a view's first frame, the noise can be anything.
const SETTLING: Duration = Duration::from_millis(1000);
/// An earlier view is back when this share of its pattern is recognised.
const SAME_VIEW: f32 = 0.7;

#[derive(Debug)]
pub struct Camera {
    /// The last frame, aligned with the background.
    pub picture: Picture,
    /// How far it had moved.
    pub shift: Shift,
    /// How it compared with the background, where light is followed.
    pub survey: Option<Survey>,
    /// Whether it has colour and the background none, or the other way round.
    pub recoloured: bool,
    /// Whether some of its rows are smeared, and so blind.
    pub smeared: bool,
    pub watch: SceneWatch,
    /// The host's ignore mask, which stays put in the frame when the scene moves.
    pub ignored: Bitmap,
    /// Pixels that are no longer ignored, and whose model is out of date.
    pub unignored: Bitmap,
    any_unignored: bool,
    /// Pixels of the aligned picture that cannot be judged.
    blind: Bitmap,
    any_blind: bool,
    pub colourless: bool,
    /// Whether the view is known to be another, which cannot be learnt yet.
    new_view: bool,
    stabiliser: Stabiliser,
    signal: Option<SignalWatch>,
    cube: Option<CubeFilter>,
    /// The background of the view before this one.
    last_view: Option<Box<[u8]>>,
    /// The most that the noise can be by now.
    most_noise: f32,
    /// The time since the view's first frame.
    watched: Duration,
}

persist!(Camera { shift, smeared, watch, ignored, unignored, any_unignored, blind, any_blind, new_view, stabiliser, most_noise, watched }
    if_built { signal, cube, last_view });

impl Camera {
    #[inline(never)]
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        let (config, size, colour) = (&plan.config, plan.size, plan.colour());
        let finds_objects = config.static_model != StaticModel::Off;
        Ok(Self {
            picture: Picture::new(memory, size, colour)?,
            shift: Shift::default(),
            survey: None,
            recoloured: false,
            smeared: false,
            watch: SceneWatch::default(),
            ignored: Bitmap::new(memory, size)?,
            unignored: Bitmap::new(memory, size)?,
            any_unignored: false,
            blind: Bitmap::new(memory, size)?,
            any_blind: false,
            colourless: false,
            new_view: false,
            stabiliser: Stabiliser::default(),
            signal: finds_objects.then(|| SignalWatch::new(memory, size)).transpose()?,
            cube: config.cube.then(|| CubeFilter::new(memory, size, colour)).transpose()?,
            last_view: (finds_objects && config.follow_light)
                .then(|| memory.filled(stored_layout(size, colour).packed_len(), 0))
                .transpose()?,
            most_noise: f32::MAX,
            watched: Duration::ZERO,
        })
    }

    pub fn blind(&self) -> Option<&Bitmap> {
        self.any_blind.then_some(&self.blind)
    }

    pub fn conditions(&self) -> Conditions {
        let exposure = self.survey.map(|survey| (survey.brightness, survey.noise));
        Conditions { colourless: self.colourless, steady_light: false, exposure }
    }

    /// Replaces the ignore mask with what `draw` makes of it.
    pub fn set_ignored(&mut self, draw: impl FnOnce(&mut Bitmap)) {
        self.unignored.combine(&self.ignored, |unignored, ignored| unignored | ignored);
        draw(&mut self.ignored);
        self.unignored.combine(&self.ignored, |unignored, ignored| unignored & !ignored);
        self.any_unignored = !self.unignored.is_empty();
        self.set_shift(self.shift);
    }

    /// Hands over, once, the picture and the pixels that have stopped being ignored.
    pub fn show_unignored(&mut self, learn: impl FnOnce(&Picture, &Bitmap)) {
        if core::mem::take(&mut self.any_unignored) {
            learn(&self.picture, &self.unignored);
            self.unignored.fill(false);
        }
    }

    pub fn set_shift(&mut self, shift: Shift) {
        (self.shift, self.smeared) = (shift, false);
        shift.blind_spots(Some(&self.ignored), &mut self.blind);
        // The background holds whatever was ignored where it lay in the first frame.
        self.blind.combine(&self.ignored, |blind, ignored| blind | ignored);
        self.any_blind = !self.blind.is_empty();
    }

    pub fn forget(&mut self) {
        self.watched = Duration::ZERO;
        self.show_unignored(|_, _| ());
        self.set_shift(Shift::default());
        (self.survey, self.colourless, self.new_view) = (None, false, false);
    }

    /// Takes in the first frame of a view.
    pub fn start(&mut self, engine: &Engine, plan: &Plan, frame: &Frame<'_>) {
        self.picture.import(engine, frame, plan.scale);
        self.signal.iter_mut().for_each(|signal| signal.start(&self.picture));
        if let Some(cube) = &mut self.cube {
            cube.apply(engine, &mut self.picture, true);
        }
    }

    /// Takes in a frame that came `interval` after one in which something was `moving` or not. False if it is frozen.
    pub fn receive(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        frame: &Frame<'_>,
        moving: bool,
        interval: Duration,
        report: &mut Reporter<'_>,
    ) -> bool {
        self.picture.import(engine, frame, plan.scale);
        let Some(signal) = &mut self.signal else { return true };
        if let Some(lost) = signal.update(engine, &self.picture, moving, interval) {
            report(Finding::Signal(if lost {
                EventKind::SignalLost
            } else {
                EventKind::SignalRestored
            }));
        }
        !signal.is_frozen()
    }

    /// Moves the picture onto the background, and compares them. False if it is blank.
    pub(super) fn inspect(
        &mut self,
        Step { engine, plan, elapsed, .. }: Step<'_>,
        background: &Picture,
        report: &mut Reporter<'_>,
    ) -> bool {
        self.watched = self.watched.saturating_add(elapsed);
        let young = self.watched < SETTLING;
        let smear = self
            .signal
            .as_mut()
            .and_then(|signal| signal.find_smear(engine, &self.picture, background, elapsed));
        let stabilising = plan.config.stabilise && smear.is_none();
        let shift = if stabilising {
            self.stabiliser.find_shift(engine, &self.picture, background)
        } else {
            self.shift
        };
        if shift != self.shift || self.smeared {
            self.set_shift(shift);
        }
        if shift != Shift::default() {
            shift.align(&mut self.picture);
        }
        if let Some(y) = smear {
            self.blind.fill_rect(Rect { y, ..plan.size.rect() }, true);
            (self.smeared, self.any_blind) = (true, true);
        }
        self.colourless = stillwatch_adapt::colourfulness(&self.picture, self.blind()) < COLOURLESS;
        self.survey = plan.config.follow_light.then(|| {
            Survey::take(engine, &self.picture, background, self.blind(), self.most_noise)
        });
        if let Some(survey) =
            self.survey.filter(|survey| !survey.blank && !self.watch.is_unsettled())
        {
            let risen = survey.noise * (1.0 + NOISE_RISE * elapsed.as_secs_f32());
            self.most_noise = if young {
                f32::MAX
            } else {
                risen.max(
                    self.most_noise.min(2.0 * risen) * (1.0 - NOISE_RISE * elapsed.as_secs_f32()),
                )
            };
        }
        self.recoloured = self.survey.is_some_and(|survey| self.watch.is_recoloured(&survey));
        let blank = self.survey.is_some_and(|survey| survey.blank);
        self.watch
            .note_blank(blank, elapsed)
            .into_iter()
            .for_each(|cause| report(Finding::SceneChange(cause)));
        if let Some(cube) = self.cube.as_mut().filter(|_| !blank) {
            cube.apply(engine, &mut self.picture, false);
        }
        !blank
    }

    /// Reports a change of the whole scene that this frame completes. True if the view is another.
    pub(super) fn notice_change(
        &mut self,
        Step { engine, plan, elapsed, .. }: Step<'_>,
        Segmenter { raw, mask, .. }: &Segmenter,
        background_age: Duration,
        brightening: f32,
        report: &mut Reporter<'_>,
    ) -> bool {
        let Some(survey) = self.survey.filter(|_| !self.new_view && !self.smeared) else {
            return self.new_view;
        };
        let count = |pixels: &Bitmap| dispatch!(engine.level(), _ => pixels.count());
        let watched = plan.size.area() - self.blind().map_or(0, count);
        let share = |pixels: usize| pixels as f32 / watched.max(1) as f32;
        let change = self.watch.update(&Signs {
            elapsed,
            young: background_age < seconds(plan.config.warm_up),
            hidden: survey.hidden_by(mask),
            size: plan.size,
            survey,
            brightening,
            recoloured: self.recoloured,
            shift: self.shift,
            foreground: share(count(mask)),
            unmatched: share(dispatch!(engine.level(), _ => raw.count())),
        });
        change.cause.into_iter().for_each(|cause| report(Finding::SceneChange(cause)));
        change.new_view
    }

    /// Keeps a new view in mind until the background may be learnt again.
    pub fn postpone_new_view(&mut self) {
        self.new_view = true;
    }

    /// Whether the picture is too doubtful for anything in it to be judged.
    pub fn is_unsettled(&self) -> bool {
        self.watch.is_unsettled() || self.smeared || self.new_view
    }

    pub fn remember_view(&mut self, background: &Picture) {
        let layout = stored_layout(background.size(), background.has_colour());
        if let Some(view) = &mut self.last_view {
            let pixel: &dyn Fn(usize, usize) -> [u8; 3] = &|x, y| background.pixel(x, y);
            export(layout, Range::Full, view, layout.packed_stride(), pixel)
                .expect("the buffer was sized for this layout");
        }
    }

    /// If the picture shows the view before, replaces it with that view's background. Draws on `scratch`.
    pub fn recall_view(&mut self, engine: &Engine, scratch: &mut Picture) -> bool {
        let layout = stored_layout(scratch.size(), scratch.has_colour());
        let Some(Ok(view)) = self.last_view.as_ref().map(|view| Frame::packed(layout, view)) else {
            return false;
        };
        scratch.import(engine, &view.with_range(Range::Full), 1);
        let survey = Survey::take(engine, &self.picture, scratch, self.blind(), self.most_noise);
        let is_back = survey.has_pattern && survey.recognised > SAME_VIEW && survey.partly_intact;
        if is_back {
            core::mem::swap(&mut self.picture, scratch);
        }
        is_back
    }
}

fn stored_layout(size: Size, colour: bool) -> Layout {
    Layout::new(
        if colour { PixelFormat::I420 } else { PixelFormat::Gray8 },
        size.width,
        size.height,
    )
}
