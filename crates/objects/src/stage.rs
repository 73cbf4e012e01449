//! The stage as a whole: its memory, one frame's work, and what the host can do to it.

use crate::candidates::Candidates;
use crate::confidence::BackgroundConfidence;
use crate::patches::MAX_PATCHES;
use crate::place::{Heights, History};
use crate::region::{Region, State};
use crate::removals::{MAX_REMOVALS, Removals};
use crate::rest::{self, Rest};
use crate::review::{Feedback, Review};
use crate::{Input, Moment, REVIEW_INTERVAL, Report, alarms, objects};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Engine, Memory, OutOfMemory, Throttle, persist};
use stillwatch_event::ClearReason;
use stillwatch_frame::{BAND_ROWS, Bitmap, Rect, Size};
use stillwatch_gmm_core::LightChange;
use stillwatch_region::{RankFilter, Views};

/// The most objects that are followed at once.
pub const MAX_OBJECTS: usize = 64;
/// The most reports from one frame: an alarm or a clearance for each object, and the removals.
pub const MAX_REPORTS: usize = MAX_OBJECTS + MAX_REMOVALS;
/// The share of a window that shadow or highlight must fill to be timed with the foreground.
const WIDE_SHARE: f32 = 0.5;
/// This part of the reach around what is held is held too.
const HELD_PART: usize = 2;
/// The shares by which one place must be relit for that to leave traces, and for it to be a possible mistake.
const FAINT_LIGHT: f32 = 0.04;
const DOUBTFUL_LIGHT: f32 = 0.3;
/// Time between updates of the pixels' timers.
const TIMING_INTERVAL: Duration = Duration::from_millis(80);
/// A background this young still holds whatever moved in its first frame, so every update is reviewed.
const YOUNG: Duration = Duration::from_millis(9000);

/// Finds abandoned and removed objects in a stream of masks, and says where to mend the background.
#[derive(Debug)]
pub struct StaticObjects {
    pub(crate) rest: Rest,
    pub(crate) confidence: BackgroundConfidence,
    heights: Heights,
    history: History,
    /// Objects, oldest first, and then candidates.
    pub(crate) regions: Vec<Region>,
    removals: Removals,
    pub(crate) feedback: Feedback,
    pub(crate) last_id: u64,
    /// The time since the last review.
    waited: Duration,
    throttle: Throttle,
    candidates: Candidates,
    lit: Bitmap,
    widened: Bitmap,
    reports: Vec<Report>,
}

persist!(StaticObjects { rest, confidence, heights, history, regions, removals, feedback, last_id, waited, throttle }
valid |stage| {
    let candidates = stage.regions.iter().filter(|region| region.state == State::Candidate).count();
    candidates <= MAX_PATCHES && stage.regions.len() - candidates <= MAX_OBJECTS
});

impl StaticObjects {
    /// A stage for pictures of this size.
    #[inline(never)]
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            rest: Rest::new(memory, size, colour)?,
            confidence: BackgroundConfidence::new(memory, size)?,
            heights: Heights::default(),
            history: History::default(),
            regions: memory.list(MAX_OBJECTS + 2 * MAX_PATCHES)?,
            removals: Removals::new(memory)?,
            feedback: Feedback::new(memory, size)?,
            last_id: 0,
            waited: Duration::ZERO,
            throttle: Throttle::default(),
            candidates: Candidates::new(memory, size)?,
            lit: Bitmap::new(memory, size)?,
            widened: Bitmap::new(memory, size)?,
            reports: memory.list(MAX_REPORTS)?,
        })
    }

    /// Takes in one frame. The caller then does to the background what the [feedback](Self::feedback) asks.
    pub fn update(&mut self, engine: &Engine, input: Input<'_>) -> &[Report] {
        self.reports.clear();
        if core::mem::take(&mut self.feedback.any_healed) {
            self.feedback.healed.fill(false);
            self.feedback.uncovered.fill(false);
        }
        if input.unsettled {
            return &self.reports;
        }
        // The first frame's ghosts are best caught at once.
        let interval = if input.background_age < input.settings.warm_up {
            Duration::ZERO
        } else {
            TIMING_INTERVAL
        };
        let Some(elapsed) = self.throttle.due(input.elapsed, interval) else {
            return &self.reports;
        };
        let (foreground, input) = (input.views.mask, Input { elapsed, ..input });
        let Views { picture, background, .. } = input.views;
        self.lit.copy_from(foreground);
        input.lit.iter().for_each(|lit| self.lit.combine(lit, |mask, lit| mask | lit));
        RankFilter::sampled(input.settings.reach, WIDE_SHARE).vote(
            engine,
            &self.lit,
            &mut self.widened,
        );
        self.widened.combine(foreground, |widened, mask| widened | mask);
        let input = Input { views: Views { mask: &self.widened, ..input.views }, ..input };
        let tolerance = input.tolerance.min(255) as i16;
        self.rest.update(
            engine,
            rest::Step { picture, novel: &self.widened, elapsed: input.elapsed, tolerance },
        );

        self.waited = self.waited.saturating_add(input.elapsed);
        if self.waited < REVIEW_INTERVAL && input.background_age >= YOUNG {
            return &self.reports;
        }
        let interval = core::mem::take(&mut self.waited);
        self.confidence.update(engine, &self.widened, interval, input.settings.warm_up);
        self.heights.learn(input.trails, foreground.size());
        self.history.note_travellers(input.trails, foreground.size(), input.now.watched);
        let Self { rest, confidence, heights, history, feedback, last_id, reports, .. } = self;
        let mut review = Review {
            engine,
            input,
            foreground,
            interval,
            rest,
            confidence,
            heights,
            history,
            feedback,
            last_id,
            reports,
        };
        self.candidates.review(&mut review, &mut self.regions, &mut self.removals);
        objects::review(&mut review, &mut self.regions, &mut self.removals);
        self.removals.review(&mut review);
        let reach = input.settings.reach;
        if self.feedback.any_healed {
            // A rim of shadow or highlight is too thin to be a region, and would stay behind.
            RankFilter::any(reach).vote(engine, &self.feedback.healed, &mut self.widened);
            self.lit.combine(foreground, |lit, mask| lit & !mask);
            self.lit.combine(&self.feedback.held, |lit, held| lit & !held);
            self.widened.combine(&self.lit, |near, lit| near & lit);
            self.feedback.healed.combine(&self.widened, |healed, rim| healed | rim);
        }
        // A faint rim flickers out of the mask, and would be worn away.
        RankFilter::any(reach.div_ceil(HELD_PART)).vote(engine, &self.feedback.held, &mut self.lit);
        core::mem::swap(&mut self.feedback.held, &mut self.lit);
        if let Some(healed) = self.feedback.healed() {
            self.confidence.note_healing(background, healed, &self.feedback.uncovered);
            self.rest.forget(healed);
        }
        &self.reports
    }

    /// What the last frame asks of the background model.
    pub fn feedback(&self) -> &Feedback {
        &self.feedback
    }

    /// The share of `bounds` in which the light has lately changed.
    pub fn relit(&self, bounds: Rect, now: Moment) -> f32 {
        self.history.relit(bounds, self.lit.size(), now.watched)
    }

    /// The foreground pixels that have kept their colour.
    pub fn at_rest(&self) -> &Bitmap {
        &self.rest.still
    }

    /// The objects that are in their places, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = &Region> {
        self.regions.iter().filter(|region| region.is_object())
    }

    /// The objects, and those that have just gone but whose alarm is still open.
    pub fn listed(&self) -> impl Iterator<Item = &Region> {
        let open = |it: &Region| it.state == State::Gone && it.alarm.is_some() && !it.dismissed;
        self.regions.iter().filter(move |region| region.is_object() || open(region))
    }

    /// Makes an object part of the scene when it is next in plain view, with no report. False if there is none.
    pub fn dismiss(&mut self, id: u64) -> bool {
        let object = self
            .regions
            .iter_mut()
            .find(|region| region.state != State::Candidate && region.id == id);
        object.map(|object| object.dismissed = true).is_some()
    }

    /// Gives each alarm's zone its new number, after the zones have changed.
    pub fn renumber_zones(&mut self, renumber: impl Fn(usize) -> Option<usize>) {
        for alarm in self.regions.iter_mut().flat_map(|region| &mut region.alarm) {
            alarm.zone = alarm.zone.and_then(&renumber);
        }
    }

    /// The last id that was given out. Later ones are greater.
    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Gives out only ids greater than `id` from now on.
    pub fn skip_ids(&mut self, id: u64) {
        self.last_id = self.last_id.max(id);
    }

    /// Follows a change of light, with the `changes` that the background has just been given. Their mean
    /// gain is `overall`.
    pub fn relight(&mut self, engine: &Engine, changes: &[LightChange], overall: f32, now: Moment) {
        let size = self.lit.size();
        for (band, changes) in changes.chunks(size.row_blocks()).enumerate() {
            let gains = changes.iter().flat_map(|change| change.gain).enumerate();
            for (column, gain) in gains.filter(|&(_, gain)| gain != 0) {
                let gain = f32::from(gain) / f32::from(LightChange::ONE);
                // A change of exposure is the same everywhere, and leaves no traces.
                let local = (gain - 1.0).abs().min((gain - overall).abs());
                let cell = Rect::new(column * BAND_ROWS, band * BAND_ROWS, BAND_ROWS, BAND_ROWS);
                if local > FAINT_LIGHT {
                    self.history.note_light(cell.x, cell.y, size, now.watched);
                }
                if local > DOUBTFUL_LIGHT {
                    self.confidence.doubt(cell);
                }
            }
        }
        self.rest.relight(engine, changes);
    }

    /// Goes on with the same objects and timers on a background that has been taken from one frame again.
    pub fn doubt_background(&mut self) {
        self.confidence.reset(false);
        self.confidence.unproven.combine(&self.feedback.held, |unproven, held| unproven & !held);
        self.removals.clear();
    }

    /// Takes the background as proven, for one that is known to show the empty scene.
    pub fn trust_background(&mut self) {
        self.confidence.reset(true);
    }

    /// The clearances that are owed if the objects are forgotten now.
    pub fn pending_clears(&self) -> impl Iterator<Item = Report> + '_ {
        self.regions.iter().filter_map(|region| alarms::clearance(region, ClearReason::LostView))
    }

    /// Forgets everything, with no reports.
    pub fn clear(&mut self) {
        self.look_away(Moment::default());
        self.regions.clear();
    }

    /// Starts on another view. Its objects wait a while for the old one to [come back](Self::look_back).
    pub fn look_away(&mut self, now: Moment) {
        self.rest.clear();
        (self.heights, self.history) = Default::default();
        self.feedback.owned.fill(false);
        self.feedback.held.fill(false);
        self.doubt_background();
        self.regions.retain(|region| region.state != State::Candidate);
        for object in self.regions.iter_mut().filter(|region| region.is_object()) {
            (object.state, object.occupied) = (State::OutOfView, now);
        }
    }

    /// Whether any object is waiting for its view to come back.
    pub fn awaits_view(&self) -> bool {
        self.regions.iter().any(|region| region.state == State::OutOfView)
    }

    /// Goes on with the objects of the view before, and lets those of this one wait in turn.
    pub fn look_back(&mut self, now: Moment) {
        let waiting = self.regions.iter().take_while(|region| !region.is_object()).count();
        self.look_away(now);
        for object in
            self.regions.iter_mut().take(waiting).filter(|region| region.state == State::OutOfView)
        {
            (object.state, object.occupied) = (object.present_state(), now);
        }
    }
}
