//! Changes of the whole scene: noticing one, and recovering from it.

use super::freeze::FreezeWatch;
use super::plan::{Plan, seconds};
use super::{Finding, Pipeline};
use core::time::Duration;
use stillwatch_adapt::{Change, Signs, scaled_length};
use stillwatch_compute::{Engine, dispatch};
use stillwatch_frame::{Bitmap, Picture};
use stillwatch_region::Quorum;

/// How far around the mask the background is guessed, at 320×240.
const MARGIN: f32 = 3.0;

impl Pipeline {
    /// Whether the frame shows nothing, so that all waits for the picture to come back.
    pub(super) fn is_blank(&mut self, elapsed: Duration, report: &mut dyn FnMut(Finding)) -> bool {
        let blank = self.camera.survey().is_some_and(|survey| survey.blank);
        if self.camera.watch.note_blank(blank, elapsed) {
            report(Finding::SceneChange);
        }
        if blank {
            self.freeze_watch.iter_mut().for_each(FreezeWatch::calm);
        }
        blank
    }
    /// The change that this frame completes, if any.
    pub(super) fn notice_change(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        elapsed: Duration,
        colourfulness: f32,
    ) -> Option<Change> {
        let (survey, brightening) = self.camera.take_survey()?;
        let count = |pixels: &Bitmap| dispatch!(engine.level(), _ => pixels.count());
        let watched = plan.size.area() - self.camera.blind().map_or(0, count);
        let share = |pixels: &Bitmap| count(pixels) as f32 / watched.max(1) as f32;
        let change = self.camera.watch.update(&Signs {
            elapsed,
            young: self.models.age < seconds(plan.config.warm_up),
            hidden: survey.hidden_by(&self.mask),
            size: plan.size,
            survey,
            brightening,
            shift: self.camera.shift,
            colourfulness,
            foreground: share(&self.mask),
            unmatched: share(&self.raw.foreground)
                + share(&self.raw.shadow)
                + share(&self.raw.highlight),
        });
        if change.is_none()
            && !self.camera.watch.is_unsettled()
            && !self.camera.watch.is_recovering()
        {
            self.settled_mask.copy_from(&self.mask);
        } else if self.camera.watch.is_relighting() {
            // Nearly all of this mask is the new light.
            self.mask.copy_from(&self.settled_mask);
        }
        change
    }

    /// Learns the same view in another light, and guesses at what objects and people hide.
    pub(super) fn relearn(&mut self, engine: &Engine) {
        if let Some(statics) = &mut self.statics {
            self.settled_mask.combine(statics.owned(), |mask, owned| mask | owned);
            statics.relight(&self.picture);
        }
        // A margin takes in rims that the mask missed, and what has moved since.
        Quorum::any(scaled_length(MARGIN, self.mask.size())).vote(
            engine,
            &self.settled_mask,
            &mut self.mask,
        );
        paint_over(&mut self.picture, &self.models.background, &self.mask);
        self.models.relearn(engine, &self.picture);
        self.clear_masks();
        self.mask.copy_from(&self.settled_mask);
    }
}

/// Fills each run of `hidden` with a blend of the pixels at its two ends. Its luma also keeps the
/// detail that the `old` background had there.
fn paint_over(picture: &mut Picture, old: &Picture, hidden: &Bitmap) {
    let (width, stride) = (picture.size().width, picture.stride());
    for (channel, plane) in
        picture.planes_mut().into_iter().enumerate().filter(|(_, plane)| !plane.is_empty())
    {
        for y in hidden.occupied_rows() {
            let (row, old) =
                (&mut plane[y * stride..][..width], &old.luma()[y * stride..][..width]);
            let detail = |x: usize| if channel == 0 { i32::from(old[x]) } else { 0 };
            for run in hidden.runs(y) {
                let change = |x: usize| row.get(x).map(|&value| i32::from(value) - detail(x));
                let (left, right) = (change(run.start.wrapping_sub(1)), change(run.end));
                let Some((left, right)) = left.or(right).zip(right.or(left)) else { continue };
                for (step, x) in (0..).zip(run.clone()) {
                    row[x] = (detail(x) + left + (right - left) * step / run.len() as i32)
                        .clamp(0, 255) as u8;
                }
            }
        }
    }
}
