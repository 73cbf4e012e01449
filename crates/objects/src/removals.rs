//! Telling a thing that was taken from the other ghosts, and reporting it once.

use crate::classifier::{Cues, Figure, probability};
use crate::parameters::{CARRIER, PART, SURE};
use crate::patches::Shape;
use crate::region::Region;
use crate::review::Review;
use crate::{Input, Moment, Report};
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_event::{Confidence, EventKind};
use stillwatch_frame::Rect;
use stillwatch_region::contrast;

pub const MAX_REMOVALS: usize = 16;
/// A place can be uncovered piece by piece. It is judged when no piece has come for the first time
/// and no foreground touches it, or for the second and little covers it.
const QUIET: [Duration; 2] = [Duration::from_millis(700), Duration::from_millis(5000)];
/// For this long after that, further pieces are taken to be of the same thing.
const AFTERMATH: Duration = Duration::from_millis(20_000);

/// A place whose background has been healed.
#[derive(Clone, Copy, Debug, Default)]
struct Removal {
    bounds: Rect,
    area: usize,
    /// The mean colour of what was there.
    colour: [u8; 3],
    /// The evidence that a thing was there, as a mean over the pixels.
    evidence: f32,
    carrier: bool,
    /// The usual area of a mover that started from here.
    leaver: Option<f32>,
    since: Moment,
    last_piece: Moment,
    judged: bool,
}

persist!(Removal { bounds, area, colour, evidence, carrier, leaver, since, last_piece, judged });

#[derive(Debug)]
pub struct Removals(Vec<Removal>);

persist!(Removals { 0 });

impl Removals {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        memory.list(MAX_REMOVALS).map(Self)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Keeps quiet about what is uncovered around a known object that has gone, such as its shadow.
    pub fn expect(&mut self, bounds: Rect, now: Moment) {
        self.push(Removal { bounds, last_piece: now, judged: true, ..Removal::default() });
    }

    fn push(&mut self, removal: Removal) {
        if self.0.len() == MAX_REMOVALS {
            let least = (0..MAX_REMOVALS).min_by_key(|&at| (!self.0[at].judged, self.0[at].area));
            self.0.remove(least.unwrap_or(0));
        }
        self.0.push(removal);
    }

    /// Takes note of a ghost of which this box and this many pixels were `healed`.
    pub fn add(
        &mut self,
        review: &Review<'_>,
        ghost: &Region,
        shape: Shape<'_>,
        cues: &Cues,
        healed: (Rect, usize),
        regions: &[Region],
    ) {
        let evidence = if review.input.settings.tests.outline { cues.removal() } else { SURE };
        if cues.unproven < 0.5 {
            self.add_piece(review, ghost, shape, evidence, healed, regions);
        }
    }

    /// Takes note of a new object whose outline is in the background too: it has replaced another.
    pub fn add_swap(
        &mut self,
        review: &Review<'_>,
        object: &Region,
        shape: Shape<'_>,
        cues: &Cues,
        regions: &[Region],
    ) {
        let evidence = -cues.doubt();
        self.add_piece(review, object, shape, evidence, (object.bounds, object.area), regions);
    }

    fn add_piece(
        &mut self,
        review: &Review<'_>,
        region: &Region,
        shape: Shape<'_>,
        evidence: f32,
        (bounds, area): (Rect, usize),
        regions: &[Region],
    ) {
        let Input { now, settings, views, .. } = review.input;
        let reach = bounds.grown(2 * settings.reach, review.size());
        // At a known object, a ghost is its own or its shadow's, and its clearance tells the story.
        let at_object = regions.iter().filter(|known| known.is_object()).any(|known| {
            2 * known.extent.grown(2 * settings.reach, review.size()).intersection(bounds).area()
                > bounds.area()
        });
        let told = |removal: &Removal| {
            removal.judged
                && removal.bounds.overlaps(reach)
                && now.since(removal.last_piece) < AFTERMATH
                && (removal.area == 0 || removal.evidence > 0.0)
        };
        if area == 0 || at_object || self.0.iter().any(told) {
            return;
        }
        let [luma, cb, cr] = shape.interior(views, settings.reach).0.background;
        let colour = [luma, cb + 128.0, cr + 128.0].map(|level| level as u8);
        let (since, carrier) = (region.since, region.visitor);
        let mut piece = Removal {
            bounds,
            area,
            colour,
            evidence,
            carrier,
            leaver: None,
            since,
            last_piece: now,
            ..Removal::default()
        };
        for earlier in
            self.0.extract_if(.., |removal| !removal.judged && removal.bounds.overlaps(reach))
        {
            let area = piece.area.saturating_add(earlier.area);
            let larger = if earlier.area > piece.area { earlier } else { piece };
            piece = Removal {
                bounds: piece.bounds.union(earlier.bounds),
                area,
                evidence: piece.evidence
                    + (earlier.evidence - piece.evidence) * earlier.area as f32 / area as f32,
                carrier: earlier.carrier,
                leaver: earlier.leaver.or(piece.leaver),
                since: piece.since.before(piece.since.since(earlier.since)),
                last_piece: now,
                ..larger
            };
        }
        self.push(piece);
    }

    /// Whether a new object is what was taken from its place. It is then part of the scene again.
    pub fn is_put_back(&mut self, review: &Review<'_>, object: &Region) -> bool {
        let same = |removal: &mut Removal| {
            removal.area > 0
                && removal.bounds.iou(object.bounds) > 0.6
                && contrast(removal.colour, object.look.colour())
                    < review.input.tolerance + object.look.bold / 2
        };
        self.0.extract_if(.., same).count() > 0
    }

    pub fn review(&mut self, review: &mut Review<'_>) {
        let Input { now, settings, policy, .. } = review.input;
        for removal in self.0.iter_mut().filter(|removal| !removal.judged) {
            let Removal { bounds, area, .. } = *removal;
            let started_here = review
                .input
                .trails
                .iter()
                .find(|trail| trail.since_journey.is_some() && trail.origin.overlaps(bounds));
            removal.leaver = started_here.map(|trail| trail.usual_area).or(removal.leaver);
            let waited = now.since(removal.last_piece);
            let touched =
                || review.foreground.count_in(bounds.grown(2 * settings.reach, review.size())) > 0;
            let covered = || 5 * review.foreground.count_in(bounds) > area;
            let swapped = review.feedback.owned.count_in(bounds) > area / 2;
            if waited < QUIET[0]
                || !swapped && if waited < QUIET[1] { touched() } else { covered() }
            {
                continue;
            }
            let figure = Figure {
                uprightness: Some(bounds.height as f32 / bounds.width.max(1) as f32),
                stature: review
                    .heights
                    .at(bounds, review.size())
                    .map(|usual| bounds.height as f32 / usual),
                wholeness: removal
                    .leaver
                    .filter(|_| !removal.carrier)
                    .map(|usual| area as f32 / usual.max(1.0)),
                ..Figure::default()
            };
            let person = if settings.tests.people { figure.person().max(0.0) } else { 0.0 };
            let size = if settings.tests.outline {
                libm::log2f(area as f32 / (3 * settings.min_area) as f32).min(0.0)
            } else {
                0.0
            };
            // People leave by themselves, and things are fetched.
            let leaving =
                if removal.carrier { CARRIER / 2.0 - PART * person } else { -2.0 * person };
            removal.evidence += leaving + size;
            (removal.judged, removal.last_piece) = (true, now);
            if let Some((zone, _)) = policy.rule(bounds, area).filter(|_| removal.evidence > 0.0) {
                let (id, confidence) =
                    (review.next_id(), Some(Confidence::new(probability(removal.evidence))));
                let report = Report::new(EventKind::Removed, bounds, removal.since.stream);
                review.reports.push(Report {
                    id,
                    shift: review.input.shift,
                    zone,
                    confidence,
                    ..report
                });
            }
        }
    }
}
