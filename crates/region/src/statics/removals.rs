//! Telling a removed object from a passing ghost, and reporting it once.

use super::objects::{Ids, Object, Objects};
use super::{Input, Moment, Report, ReportKind, Review};
use crate::Outlines;
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::Rect;

pub const MAX_PENDING: usize = 16;
/// A ghost with more of its background unproven than this was never part of the scene.
const UNPROVEN_SHARE: f32 = 0.2;
/// An outline softer than this belongs to a patch of light, not to a thing.
const LEAST_SHARPNESS: f32 = 20.0;
/// A place can be uncovered piece by piece. It is reported when no piece has come for this long,
/// and no foreground touches it.
const QUIET: Duration = Duration::from_millis(500);
/// After this long without a piece, it is enough that little foreground covers it.
const LONGEST_WAIT: Duration = Duration::from_millis(8000);
/// The least box of a removal, in smallest regions: a ghost's outline says little at that size.
const LEAST_REGIONS: f32 = 5.0;
/// A place that stays covered for this long is given up.
const LONGEST_COVER: Duration = Duration::from_secs(600);
/// For this long after the report, further pieces are taken to be of the same object.
const AFTERMATH: Duration = Duration::from_millis(20_000);

#[derive(Clone, Copy, Debug, Default)]
struct Removal {
    bounds: Rect,
    area: usize,
    since: Moment,
    last_piece: Moment,
    reported: bool,
}

persist!(Removal { bounds, area, since, last_piece, reported });

#[derive(Debug)]
pub struct Removals {
    pending: Vec<Removal>,
}

persist!(Removals { pending });

impl Removals {
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        Ok(Self { pending: memory.list(MAX_PENDING)? })
    }

    pub fn clear(&mut self) {
        self.pending.clear();
    }

    /// Keeps quiet about what is uncovered around a known object that has gone, such as its shadow.
    pub fn expect(&mut self, bounds: Rect, now: Moment) {
        self.add_piece(
            Removal { bounds, area: 0, since: now, last_piece: now, reported: true },
            Rect::default(),
        );
    }

    fn add_piece(&mut self, mut piece: Removal, reach: Rect) {
        if self.pending.iter().any(|removal| removal.reported && removal.bounds.overlaps(reach)) {
            return;
        }
        for removal in self.pending.extract_if(.., |removal| removal.bounds.overlaps(reach)) {
            piece.bounds = piece.bounds.union(removal.bounds);
            piece.area = piece.area.saturating_add(removal.area);
            piece.since = piece.since.before(piece.since.since(removal.since));
        }
        if self.pending.len() == MAX_PENDING {
            let Some(oldest) = self.pending.iter().position(|removal| removal.reported) else {
                return;
            };
            self.pending.remove(oldest);
        }
        self.pending.push(piece);
    }

    pub fn review(&mut self, input: Input<'_>, ids: &mut Ids, reports: &mut Vec<Report>) {
        let (now, mask) = (input.now, input.views.mask);
        let too_small = |removal: &Removal| {
            (removal.bounds.area() as f32) < LEAST_REGIONS * input.settings.min_area as f32
        };
        self.pending.retain(|removal| {
            now.since(removal.last_piece)
                < if removal.reported || too_small(removal) { AFTERMATH } else { LONGEST_COVER }
        });
        for removal in self.pending.iter_mut().filter(|removal| !removal.reported) {
            let waited = now.since(removal.last_piece);
            let touched =
                || mask.count_in(removal.bounds.grown(2 * input.settings.reach, mask.size())) > 0;
            let covered = || 5 * mask.count_in(removal.bounds) > removal.area;
            if too_small(removal)
                || waited < QUIET
                || if waited < LONGEST_WAIT { touched() } else { covered() }
            {
                continue;
            }
            (removal.reported, removal.last_piece) = (true, now);
            if let Some((zone, _)) = input.policy.rule(removal.bounds, removal.area) {
                let (bounds, since) = (removal.bounds, removal.since.stream);
                reports.push(Report {
                    kind: ReportKind::Removed,
                    id: ids.take(),
                    bounds,
                    since,
                    zone,
                });
            }
        }
    }
}

impl Review<'_> {
    /// Whether region `index` lies where the background was lately healed. The place has then changed
    /// back: that healing was wrong, and nothing was taken.
    pub fn retract_if_changed_back(&mut self, index: usize) -> bool {
        let (region, changed_back) =
            (self.bench.region(index), self.bench.share(index, &self.standing.on_probation) > 0.5);
        let undone = |removal: &Removal| {
            changed_back && removal.bounds.overlaps(region.bounds) && 3 * region.area > removal.area
        };
        self.removals.pending.retain(|removal| removal.reported || !undone(removal));
        changed_back
    }
    /// Heals a region that holds no object, and notes it as a removal if it held part of the scene.
    pub fn heal_ghost(&mut self, index: usize, outlines: &Outlines, objects: &Objects) {
        let (bounds, area) = self.bench.heal_region(index, outlines);
        let now = self.input.now;
        let (bounds, size) = (bounds.intersection(outlines.core), self.bench.pixels.size());
        let reach = bounds.grown(2 * self.input.settings.reach, size);
        let around = |object: &Object| {
            object.extent.grown(object.extent.width.min(object.extent.height) / 2, size)
        };
        if self.retract_if_changed_back(index) {
            return;
        }
        // At a known object, a ghost is its own or its shadow's, and its clearance tells the story.
        if area == 0
            || self.input.frozen
            || outlines.whole.sharpness() < LEAST_SHARPNESS
            || objects.list.iter().any(|object| {
                object.abandoned && 2 * around(object).intersection(bounds).area() > bounds.area()
            })
            || self.bench.share(index, &self.standing.unproven) > UNPROVEN_SHARE
            || self.bench.share(index, objects.layer.owned()) > 0.3
            || self.is_only_light(index, self.bench.pattern(index, &self.input))
        {
            return;
        }
        let since = now.before(self.bench.age(index, self.rest));
        let piece = Removal { bounds, area, since, last_piece: now, reported: false };
        self.removals.add_piece(piece, reach);
    }
}
