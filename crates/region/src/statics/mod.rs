//! Objects that come to rest, and places that objects have left.
//!
//! Each frame, `rest` times how long every foreground pixel has kept its colour. A few times a
//! second, three reviews take turns, so that no one frame pays for all of them:
//!
//! 1. `ghosts` heals regions that have just settled and whose outline is only in the background.
//! 2. `arrivals` classifies regions that have rested for longer, and confirms new objects.
//! 3. `objects` follows confirmed objects, raises their alarms and notices when they go.
//!
//! A confirmed object's pixels move to a `layer` of their own, where they count as explained. So
//! a second object beside or in front of it is a new region, and no occlusion is too long.

mod arrivals;
mod colour;
mod ghosts;
mod layer;
mod necks;
mod objects;
mod record;
mod removals;
mod rest;
mod settings;
mod standing;
mod watchlist;
mod workbench;

pub use objects::{MAX_OBJECTS, Object};
pub use record::{Record, Records};
pub use settings::{Moment, Policy, Report, ReportKind, Settings};

use crate::{Quorum, Views};
use alloc::vec::Vec;
use arrivals::Arrivals;
use core::time::Duration;
use ghosts::Ghosts;
use objects::Objects;
use removals::Removals;
use rest::Rest;
use standing::Standing;
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture, Size};
use workbench::{Pattern, Workbench};

/// Time between reviews of one kind.
const REVIEW_INTERVAL: Duration = Duration::from_millis(160);
/// How long a colour must show for its pixel to be still.
const SETTLE: Duration = Duration::from_millis(200);
/// The share of a window that shadow or highlight must fill to be timed with the foreground.
const WIDE_SHARE: f32 = 0.5;
/// A region with less of itself than this in the mask is only light, and no object.
const LEAST_FOREGROUND: f32 = 0.2;
/// The most reports from one frame: an alarm and a clearance for each object, and the removals.
pub const MAX_REPORTS: usize = 2 * MAX_OBJECTS + removals::MAX_PENDING;

/// One frame, as the static-object stage sees it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The frame, the background and the mask.
    pub views: Views<'a>,
    /// Pixels that were taken for shadow and for highlight. They may be the faint parts of an object.
    pub lit: [&'a Bitmap; 2],
    /// Where leaves or water keep the picture restless. Small things at rest there are part of that.
    pub restless: Option<&'a Bitmap>,
    /// If given, only these pixels can make up an object: those that a state machine calls static.
    pub eligible: Option<&'a Bitmap>,
    /// When the frame was taken.
    pub now: Moment,
    /// Watched time since the last frame.
    pub elapsed: Duration,
    /// Watched time since the background was started from one frame.
    pub background_age: Duration,
    /// The greatest summed difference of Y, Cb and Cr that is only noise.
    pub tolerance: u8,
    /// Whether the view as a whole is in doubt. No region is judged while it is.
    pub unsettled: bool,
    /// Whether the background is frozen, so that objects must wait to become part of it.
    pub frozen: bool,
    /// The pixels at which the same holds.
    pub protected: &'a Bitmap,
    /// Sizes and times.
    pub settings: &'a Settings,
    /// Which objects matter, and how soon.
    pub policy: &'a dyn Policy,
}

/// What a review reads and writes, besides its own state.
struct Review<'a> {
    engine: &'a Engine,
    input: Input<'a>,
    /// The mask itself. The one in `input` is widened by shadows and highlights.
    foreground: &'a Bitmap,
    rest: &'a Rest,
    standing: &'a Standing,
    bench: &'a mut Workbench,
    removals: &'a mut Removals,
    reports: &'a mut Vec<Report>,
}

impl Review<'_> {
    /// Whether region `index` is the background in another light: classed so, or of the same pattern.
    fn is_only_light(&self, index: usize, pattern: Pattern) -> bool {
        match pattern {
            Pattern::Same => true,
            Pattern::Other => false,
            Pattern::Unclear => self.bench.share(index, self.foreground) < LEAST_FOREGROUND,
        }
    }
}

impl Input<'_> {
    /// The time between reviews of one kind.
    fn interval(&self) -> Duration {
        self.elapsed.max(REVIEW_INTERVAL)
    }
}

/// Finds abandoned and removed objects in a stream of masks, and says where to mend the background.
#[derive(Debug)]
pub struct StaticObjects {
    rest: Rest,
    standing: Standing,
    ghosts: Ghosts,
    arrivals: Arrivals,
    objects: Objects,
    removals: Removals,
    /// How far into the cycle of reviews the last frame was.
    phase: Duration,
    widened: Bitmap,
    novel: Bitmap,
    bench: Workbench,
    reports: Vec<Report>,
    changed_pixels: u32,
}

persist!(StaticObjects { rest, standing, ghosts, arrivals, objects, removals, phase, changed_pixels }
    valid |statics| statics.phase < REVIEW_INTERVAL);

impl StaticObjects {
    /// A stage for pictures of this size.
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            rest: Rest::new(memory, size, colour)?,
            ghosts: Ghosts::new(memory)?,
            arrivals: Arrivals::new(memory)?,
            objects: Objects::new(memory, size, colour)?,
            standing: Standing::new(memory, size)?,
            removals: Removals::new(memory)?,
            phase: Duration::ZERO,
            widened: Bitmap::new(memory, size)?,
            novel: Bitmap::new(memory, size)?,
            bench: Workbench::new(memory, size)?,
            reports: memory.list(MAX_REPORTS)?,
            changed_pixels: 0,
        })
    }

    /// Takes in one frame. The caller then makes the frame's colours the background wherever
    /// [`healed`](Self::healed) says so, and keeps [`owned`](Self::owned) pixels from learning.
    pub fn update(&mut self, engine: &Engine, input: Input<'_>) -> &[Report] {
        self.reports.clear();
        self.bench.forget_healing();
        let foreground = input.views.mask;
        self.novel.copy_from(foreground);
        input.lit.iter().for_each(|lit| self.novel.combine(lit, |mask, lit| mask | lit));
        Quorum::share(input.settings.reach, WIDE_SHARE).vote(
            engine,
            &self.novel,
            &mut self.widened,
        );
        self.widened.combine(foreground, |widened, mask| widened | mask);
        let input = Input { views: Views { mask: &self.widened, ..input.views }, ..input };

        let (picture, tolerance) = (input.views.picture, input.tolerance.into());
        self.objects.layer.explain(engine, input.views, tolerance, &mut self.novel);
        let step = rest::Step {
            picture,
            novel: &self.novel,
            elapsed: input.elapsed,
            tolerance,
            settle: SETTLE,
        };
        self.changed_pixels = self.rest.update(engine, step);

        let before = self.phase;
        let reached = before + input.elapsed.min(REVIEW_INTERVAL);
        self.phase = reached.checked_sub(REVIEW_INTERVAL).unwrap_or(reached);
        let due = |third: u32| {
            let mark = REVIEW_INTERVAL * third / 3;
            [mark, mark + REVIEW_INTERVAL].iter().any(|&mark| before < mark && mark <= reached)
        };
        if input.unsettled {
            return &self.reports;
        }
        if due(2) {
            self.standing.update(
                engine,
                input.views.mask,
                input.interval(),
                input.settings.warm_up,
            );
        }
        let Self { rest, standing, bench, removals, reports, .. } = self;
        let mut review =
            Review { engine, input, foreground, rest, standing, bench, removals, reports };
        match (input.settings.ghost_test, due(1)) {
            (true, true) => self.ghosts.review(&mut review, &self.objects),
            (true, false) => Ghosts::hurry(&mut review, &self.objects),
            (false, _) => {}
        }
        if due(2) {
            self.arrivals.review(&mut review, &self.novel, &mut self.objects);
        }
        if due(3) {
            self.objects.review(&mut review, &self.novel);
            review.removals.review(input, &mut self.objects.ids, review.reports);
        }
        if input.frozen {
            self.bench.forget_healing();
        }
        if let Some(healed) = self.bench.healed() {
            self.standing.note_healing(healed);
        }
        &self.reports
    }

    /// The pixels that the last frame showed to be background after all, if any.
    pub fn healed(&self) -> Option<&Bitmap> {
        self.bench.healed()
    }

    /// The pixels of confirmed objects.
    pub fn owned(&self) -> &Bitmap {
        self.objects.layer.owned()
    }

    /// The pixels at rest: those that show a confirmed object, and others that have kept their colour.
    pub fn at_rest(&self) -> [&Bitmap; 2] {
        [self.objects.layer.alike(), &self.rest.still]
    }

    /// How many foreground pixels took a new colour in the last frame.
    pub fn changed_pixels(&self) -> usize {
        self.changed_pixels as usize
    }

    /// The confirmed objects, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.list.iter()
    }

    /// Makes an object part of the scene at the next review, with no report. False if there is none.
    pub fn dismiss(&mut self, id: u64) -> bool {
        self.objects.list.iter_mut().find(|object| object.id == id).map(Object::dismiss).is_some()
    }

    /// The last id that was given out. Later ones are greater.
    pub fn last_id(&self) -> u64 {
        self.objects.ids.last
    }

    /// Gives out only ids greater than `id` from now on.
    pub fn skip_ids(&mut self, id: u64) {
        self.objects.ids.last = self.objects.ids.last.max(id);
    }

    /// Goes on with the same objects and timers in the new light of `picture`, for a background that
    /// starts again in the same view.
    pub fn relight(&mut self, picture: &Picture) {
        for colours in self.colours_mut() {
            colours
                .planes_mut()
                .into_iter()
                .zip(picture.planes())
                .for_each(|(held, seen)| held.copy_from_slice(seen));
        }
        self.forget_verdicts();
    }

    fn forget_verdicts(&mut self) {
        self.standing.reset(false);
        self.ghosts.clear();
        self.arrivals.clear();
        self.removals.clear();
    }

    /// Takes the background as proven, for one that is known to show the empty scene.
    pub fn trust_background(&mut self) {
        self.standing.reset(true);
    }

    /// Forgets everything, with no reports.
    pub fn clear(&mut self) {
        self.forget_verdicts();
        self.rest.clear();
        self.objects.clear();
    }

    /// The colours that the stage remembers, so that a change of exposure can be applied to them.
    pub fn colours_mut(&mut self) -> [&mut Picture; 2] {
        [self.rest.colours_mut(), self.objects.layer.appearance_mut()]
    }
}
