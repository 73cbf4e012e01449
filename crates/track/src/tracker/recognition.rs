//! Giving recognised boxes to targets, whether a detector found them or the search for heads did.

use super::evidence::Source;
use super::sight::MAX_TINTS;
use super::target::Target;
use super::{Step, TrackState, Tracker, figures};
use crate::extent::{Extent, Region, X, Y};
use crate::{Label, MAX_BLOBS, Tint};

/// The most boxes that are matched at once.
pub const MAX_CANDIDATES: usize = MAX_BLOBS;
/// The share of its box that a person's pixels fill.
pub const USUAL_FILL: f32 = 0.5;

/// The spread of a box about its target's: of its centre in lengths, and of the logarithm of its sides.
const OFFSET_X: f32 = 0.1;
const OFFSET_Y: f32 = 0.13;
const GROWTH_X: f32 = 0.4;
const GROWTH_Y: f32 = 0.11;
/// The most by which doubt of a target's place adds to the variance of the offset.
const GREATEST_VARIANCE: f32 = 0.13;
/// The negative log-likelihood at which a box is another object's. Outlines are less to be trusted.
const DETECTOR_GATE: f32 = 9.8;
const OUTLINE_GATE: f32 = 3.0;
/// A box is a blob's own track when their overlap, and this share of their containment, exceed this.
const CONTAINMENT_WEIGHT: f32 = 0.22;
const LEAST_OVERLAP: f32 = 0.55;
const TENTATIVE_WEIGHT: f32 = 0.4;
const COLOUR_WEIGHT: f32 = 0.2;
/// How much a box of another label counts. Detectors waver between `car` and `truck`.
const OTHER_LABEL_WEIGHT: f32 = 0.5;
/// A target was examined if this share of it was.
const EXAMINED_SHARE: f32 = 0.9;
/// A miss counts this much, even of an object that is wholly behind another.
const LEAST_VISIBLE: f32 = 0.3;
/// Colours are learnt from a member of a group that is less hidden than this.
const PLAIN_VIEW: f32 = 0.18;

/// A box that scores less may continue a track, but starts none.
const STARTING_SCORE: f32 = 0.7;
/// A box with a smaller share of foreground is on scenery.
pub const LEAST_FOREGROUND: f32 = 0.02;
/// Nor does a box start a track if it overlaps a recognised one by this much.
const DETECTOR_OVERLAP: f32 = 0.4;
const OUTLINE_OVERLAP: f32 = 0.29;
/// A box with this share of itself in a blob is a part of it.
const PART_SHARE: f32 = 0.7;
/// A box that also holds this share of another track is around both, and gives no place or size.
const SPANNING_SHARE: f32 = 0.45;
/// The logarithm of the most by which a new person is taller or shorter than is usual there.
pub const GREATEST_ODDNESS: f32 = 0.43;

/// A box around one object of a known kind.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub extent: Extent,
    pub label: Label,
    pub score: f32,
    /// Whether it is around all of the object, and no other.
    pub whole: bool,
}

impl Tracker {
    pub(super) fn find_figures(&mut self, step: &Step<'_>) {
        let person = |extent| Candidate { extent, label: Label::PERSON, score: 1.0, whole: true };
        self.candidates.clear();
        self.candidates.extend(figures::find(step.sight.blobs).take(MAX_CANDIDATES).map(person));
        self.recognise(Source::Outline, self.size.rect().into(), 0.0, step);
    }

    /// Takes in the candidates that `source` found in `area`, in the frame of `delay` seconds ago.
    pub(super) fn recognise(&mut self, source: Source, area: Extent, delay: f32, step: &Step<'_>) {
        let mut tints = [Tint::default(); MAX_TINTS];
        for (target, gains) in self.targets.iter().zip(&mut *self.association.gains) {
            let then = target.extent_before(delay);
            for (found, gain) in self.candidates.iter().zip(gains) {
                *gain = affinity(target, then, found, source).max(0.0);
                if *gain > 0.0 {
                    let tints =
                        step.sight.tints(found.extent.moved(then, target.extent()), &mut tints);
                    *gain /= 1.0 + COLOUR_WEIGHT * target.colours.mismatch(tints);
                }
            }
        }
        let matched = self.association.assign(self.targets.len(), self.candidates.len());
        let (frame, known) = (Extent::from(self.size.rect()), self.targets.len());
        for at in (0..self.candidates.len()).filter(|&at| !matched.contains(&Some(at))) {
            self.start_from(self.candidates[at], source, delay, step);
        }
        for (index, found) in matched.into_iter().enumerate().take(known) {
            let found = found.map(|at| {
                let mut found = self.candidates[at];
                found.whole &= !self.spans_another(found.extent, index, delay);
                (found, self.oddness(&found, step))
            });
            let target = &mut self.targets[index];
            let then = target.extent_before(delay);
            if let Some((found, oddness)) = found {
                target.observe_box(&found, source, delay, oddness);
                if target.state == TrackState::Merged && target.occlusion < PLAIN_VIEW {
                    target
                        .colours
                        .adapt(step.sight.tints(target.extent(), &mut tints), step.seconds);
                }
            } else if then.share_in(&area) >= EXAMINED_SHARE * then.share_in(&frame) {
                let occlusion = if target.is_confirmed() && target.is_recognised() {
                    target.occlusion
                } else {
                    0.0
                };
                target.evidence(source).miss((1.0 - occlusion).max(LEAST_VISIBLE));
            }
        }
    }

    fn start_from(&mut self, found: Candidate, source: Source, delay: f32, step: &Step<'_>) {
        let extent = found.extent;
        let most = if source == Source::Detector { DETECTOR_OVERLAP } else { OUTLINE_OVERLAP };
        let has_it = |it: &Target| it.is_anchored() && it.extent_before(delay).iou(&extent) > most;
        if found.whole
            && found.score >= STARTING_SCORE
            && self.oddness(&found, step) <= GREATEST_ODDNESS
            && step.sight.foreground_in(extent) >= LEAST_FOREGROUND
            && !self.targets.iter().any(has_it)
        {
            let mut target =
                Target::new(Region { extent, area: USUAL_FILL * extent.area() }, step.now);
            target.observe_box(&found, source, delay, 0.0);
            // A part of a moving blob has moved with it since the box's frame.
            let whole = self.targets.iter().find(|it| {
                it.is_proven()
                    && !it.is_recognised()
                    && extent.share_in(&it.extent_before(delay)) > PART_SHARE
            });
            if let Some(whole) = whole {
                let centre = extent.moved(whole.extent_before(delay), whole.extent()).centre;
                for axis in [X, Y] {
                    target.axes[axis].position = centre[axis];
                    target.axes[axis].velocity = whole.axes[axis].velocity;
                }
                target.history = whole.history;
                target.history.shift([X, Y].map(|axis| centre[axis] - whole.axes[axis].position));
            }
            self.add(target);
        }
    }

    fn spans_another(&self, extent: Extent, own: usize, delay: f32) -> bool {
        let mut others = self.targets.iter().enumerate().filter(|&(index, _)| index != own);
        others.any(|(_, it)| {
            it.is_proven()
                && it.is_clean()
                && it.extent_before(delay).share_in(&extent) > SPANNING_SHARE
        })
    }

    /// How far a person's height is from the usual one at their row, as a logarithm.
    fn oddness(&self, found: &Candidate, step: &Step<'_>) -> f32 {
        let usual = self.usual(found.extent, step).filter(|_| found.label == Label::PERSON);
        usual.map_or(0.0, |usual| usual.oddness(found.extent.size[Y]))
    }
}

/// How much speaks for `found` being `target`, whose box in that frame was `then`.
fn affinity(target: &Target, then: Extent, found: &Candidate, source: Source) -> f32 {
    let seen = found.extent;
    let other_label = target.label.is_some_and(|label| label != found.label);
    if seen.share_in(&then.scaled(3.0)) == 0.0 || other_label && source == Source::Outline {
        return 0.0;
    }
    let weight = if target.is_confirmed() { 1.0 } else { TENTATIVE_WEIGHT }
        * if other_label { OTHER_LABEL_WEIGHT } else { 1.0 };
    if !target.is_recognised() || !found.whole {
        let overlap = then.iou(&seen) + CONTAINMENT_WEIGHT * then.containment(&seen);
        return weight * (overlap - LEAST_OVERLAP);
    }
    let mut cost = 0.0;
    for (axis, sigma, growth_sigma) in [(X, OFFSET_X, GROWTH_X), (Y, OFFSET_Y, GROWTH_Y)] {
        let offset = (seen.centre[axis] - then.centre[axis]) / then.length();
        let doubt = (target.axes[axis].variance() / then.area()).min(GREATEST_VARIANCE);
        let (variance, least) = (doubt + sigma * sigma, sigma * sigma);
        let growth = libm::logf(seen.size[axis] / then.size[axis]) / growth_sigma;
        cost += (offset * offset / variance + libm::logf(variance / least) + growth * growth) / 2.0;
    }
    weight * (1.0 - cost / if source == Source::Detector { DETECTOR_GATE } else { OUTLINE_GATE })
}
