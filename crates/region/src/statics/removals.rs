//! Telling a removed object from a passing ghost, and reporting it once.

use super::objects::{Ids, Objects};
use super::{Input, Moment, Report, ReportKind, Review};
use crate::Outline;
use alloc::vec::Vec;
use core::time::Duration;
use stillwatch_compute::{Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Rect, Size};

pub const MAX_PENDING: usize = 16;
/// Healed pixels count as part of the scene after one to two times this.
const PROBATION: Duration = Duration::from_millis(10_000);
/// The share of a ghost that must have been part of the scene for it to be a removed object.
const ESTABLISHED_SHARE: f32 = 0.7;
/// An outline softer than this belongs to a patch of light, not to a thing.
const LEAST_SHARPNESS: f32 = 20.0;
/// A place can be uncovered piece by piece. It is reported when no piece has come for this long,
/// and no foreground touches it.
const QUIET: Duration = Duration::from_millis(500);
/// It is reported after this long without a piece, whatever touches it.
const LONGEST_WAIT: Duration = Duration::from_millis(3000);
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
    /// Pixels whose background has been seen since warm-up ended.
    established: Bitmap,
    /// Pixels healed in this period of probation, and in the one before.
    probation: [Bitmap; 2],
    period_start: Moment,
}

persist!(Removals { pending, established, probation, period_start });

impl Removals {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self {
            pending: memory.list(MAX_PENDING)?,
            established: Bitmap::new(memory, size)?,
            probation: [Bitmap::new(memory, size)?, Bitmap::new(memory, size)?],
            period_start: Moment::default(),
        })
    }

    pub fn clear(&mut self) {
        self.pending.clear();
        self.established.fill(false);
        self.probation.iter_mut().for_each(|healed| healed.fill(false));
    }

    pub fn note_healing(&mut self, healed: &Bitmap) {
        self.established.combine(healed, |established, healed| established & !healed);
        self.probation[0].combine(healed, |earlier, healed| earlier | healed);
    }

    fn add_piece(&mut self, piece: Removal, reach: Rect) {
        if let Some(removal) =
            self.pending.iter_mut().find(|removal| removal.bounds.overlaps(reach))
        {
            if !removal.reported {
                removal.bounds = removal.bounds.union(piece.bounds);
                removal.area = removal.area.saturating_add(piece.area);
                removal.last_piece = piece.last_piece;
            }
            return;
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
        if now.since(self.period_start) >= PROBATION {
            self.probation.swap(0, 1);
            self.probation[0].fill(false);
            self.period_start = now;
        }
        if input.background_age >= input.settings.warm_up {
            let doubts =
                mask.words().iter().zip(self.probation[0].words()).zip(self.probation[1].words());
            let blocks = mask.size().row_blocks();
            for (established, ((mask, recent), earlier)) in
                self.established.words_mut().iter_mut().zip(doubts)
            {
                *established |= !(mask | recent | earlier);
            }
            let last_word = mask.last_word_bits();
            self.established
                .words_mut()
                .chunks_exact_mut(blocks)
                .for_each(|row| row[blocks - 1] &= last_word);
        }

        self.pending.retain(|removal| now.since(removal.last_piece) < AFTERMATH);
        for removal in self.pending.iter_mut().filter(|removal| !removal.reported) {
            let waited = now.since(removal.last_piece);
            let touched =
                || mask.count_in(removal.bounds.grown(2 * input.settings.reach, mask.size())) > 0;
            if waited < QUIET
                || (waited < LONGEST_WAIT && touched())
                || removal.area < input.settings.min_area
            {
                continue;
            }
            removal.reported = true;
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
    /// Heals a region that holds no object, and notes it as a removal if it held part of the scene.
    pub fn heal_ghost(&mut self, index: usize, outline: &Outline, objects: &Objects) {
        self.bench.heal_region(index);
        // Where a known object was, its own clearance tells the story.
        if outline.sharpness() < LEAST_SHARPNESS
            || self.bench.share(index, objects.layer.owned()) > 0.3
            || self.bench.share(index, &self.removals.established) < ESTABLISHED_SHARE
        {
            return;
        }
        let (region, now) = (self.bench.region(index), self.input.now);
        let since = now.before(self.bench.age(index, self.rest));
        let piece = Removal {
            bounds: region.bounds,
            area: region.area,
            since,
            last_piece: now,
            reported: false,
        };
        self.removals.add_piece(
            piece,
            region.bounds.grown(2 * self.input.settings.reach, self.bench.pixels.size()),
        );
    }
}
