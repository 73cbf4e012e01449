//! Noticing that the scene has changed as a whole, and why.

use crate::{Shift, Survey, scaled_length};
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_event::SceneCause;
use stillwatch_frame::Size;

/// A gain that changes by this factor within about [`LIGHT_MEMORY`] is a change of lighting.
const LIGHT_STEP: f32 = 1.4;
const LIGHT_MEMORY: f32 = 1.5;
/// Seconds over which what is usual is averaged.
const USUAL_MEMORY: f32 = 2.0;
/// Changes this close together are one.
const EPISODE: Duration = Duration::from_millis(1500);
/// The view has moved if it is recognised less than this share of the usual, with little in the way.
const UNFAMILIAR: f32 = 0.7;
/// How much more of the picture than usual must then differ from the background.
const NEW_VIEW_SHARE: f32 = 0.08;
/// The view is lost if it is recognised less than this share of the usual, whatever is in the way,
/// and this share of it is in the mask.
const UNRECOGNISED: f32 = 0.35;
const FLOODED: f32 = 0.25;
const NEW_VIEW_TIME: Duration = Duration::from_millis(1000);
/// Something is in the way when the mask covers this share of the unrecognised cells.
const IN_THE_WAY: f32 = 0.45;
/// With this share of the picture in the mask, the background is of no use, patterned or not. In a
/// young one that is the fault of the first frame, which cameras often send black.
const WHITE_OUT: f32 = 0.9;
/// The share of the view that a cover hides, and for how long. A visitor may stand that close for less.
const COVERED: f32 = 0.25;
const COVERED_TIME: Duration = Duration::from_millis(8000);
/// The share of the pattern that a lens out of focus loses.
const DEFOCUSED: f32 = 0.35;
/// The part of either share that is enough once it has been reached.
const HYSTERESIS: f32 = 0.7;
/// How many times as fast either's timer runs back.
const RUNNING_BACK: u32 = 8;
/// Neither puts another pattern in place of more than this share beyond the usual.
const FOREIGN: f32 = 0.2;
/// A view that stays blocked or blurred for this long is learnt as it is.
const OBSTRUCTED_TIME: Duration = Duration::from_millis(30_000);
/// A shift of this many pixels at 320×240 that holds for [`MOVED_TIME`] is no longer shake.
const MOVED: f32 = 3.0;
const MOVED_TIME: Duration = Duration::from_millis(2000);
/// A switch between colour and grey changes the colourfulness by this factor, from this much or to twice it.
const MODE_FACTOR: f32 = 8.0;
const MODE_COLOUR: f32 = 0.15;
/// A blank picture that lasts this long is no glitch.
const BLANK_TIME: Duration = Duration::from_millis(400);
/// A switch between colour and grey must last this long to be reported.
const MODE_TIME: Duration = Duration::from_millis(80);

/// What one frame showed.
#[derive(Clone, Copy, Debug)]
pub struct Signs {
    /// Time since the last frame.
    pub elapsed: Duration,
    /// Whether the background is still warming up.
    pub young: bool,
    /// See [`Survey::hidden_by`].
    pub hidden: f32,
    /// The picture's size.
    pub size: Size,
    /// How the frame compared with the background.
    pub survey: Survey,
    /// How many times brighter the background has just been made.
    pub brightening: f32,
    /// Whether it has just been changed between colour and grey.
    pub recoloured: bool,
    /// How far the frame had moved.
    pub shift: Shift,
    /// The share of the picture that was foreground.
    pub foreground: f32,
    /// The share that matched no background mode: specks, shadows and highlights too.
    pub unmatched: f32,
}

/// What a frame means for the scene as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// The change to report, if this frame completes one.
    pub cause: Option<SceneCause>,
    /// Whether the view is another, and must be learnt from the start.
    pub new_view: bool,
}

/// Watches the [`Signs`] of each frame for a [`Change`].
#[derive(Clone, Debug, Default)]
pub struct SceneWatch {
    /// The logarithm of the recent change in gain.
    recent_light: f32,
    usually_recognised: f32,
    usually_unmatched: f32,
    usually_foreign: f32,
    in_doubt_for: Duration,
    covered_for: Duration,
    blurred_for: Duration,
    moved_for: Duration,
    moved_to: Shift,
    /// How long the camera has been in the other mode than the last that was reported.
    other_mode_for: Duration,
    blank_for: Duration,
    /// How much longer the present episode lasts.
    episode: Duration,
    /// Whether the present obstruction has been reported.
    obstructed: bool,
}

persist!(SceneWatch {
    recent_light,
    usually_recognised,
    usually_unmatched,
    usually_foreign,
    in_doubt_for,
    covered_for,
    blurred_for,
    moved_for,
    moved_to,
    other_mode_for,
    blank_for,
    episode,
    obstructed
});

/// How long something has held. One frame alone is no time, however long it was waited for.
fn lasted(timer: &mut Duration, holds: bool, elapsed: Duration) -> Duration {
    *timer = match holds {
        true if timer.is_zero() => Duration::from_nanos(1),
        true => timer.saturating_add(elapsed),
        false => Duration::ZERO,
    };
    *timer
}

/// The same for a timer that runs back when it does not hold, quickly and from no more than `needed`.
fn mostly_lasted(
    timer: &mut Duration,
    holds: bool,
    elapsed: Duration,
    needed: Duration,
) -> Duration {
    if holds {
        return lasted(timer, true, elapsed);
    }
    *timer = needed.min(*timer).saturating_sub(elapsed.saturating_mul(RUNNING_BACK));
    *timer
}

impl SceneWatch {
    /// Takes note of whether a frame is [blank](Survey::blank). A lasting blank begins as a cover, and
    /// ends as a change of light.
    pub fn note_blank(&mut self, blank: bool, elapsed: Duration) -> Option<SceneCause> {
        let was_lasting = self.blank_for >= BLANK_TIME;
        let turned = was_lasting != (lasted(&mut self.blank_for, blank, elapsed) >= BLANK_TIME);
        let news = turned && self.episode.is_zero() && !self.obstructed;
        if turned && !blank {
            self.episode = EPISODE;
        } else if blank {
            self.episode = self.episode.saturating_sub(elapsed);
        }
        news.then_some(if blank { SceneCause::Covered } else { SceneCause::Light })
    }

    fn familiarity(&self, survey: &Survey) -> f32 {
        survey.recognised / self.usually_recognised.max(0.01)
    }

    /// Whether the frame has colour and the background none, or the other way round.
    pub fn is_recoloured(&self, survey: &Survey) -> bool {
        let [frame, known] = survey.colourfulness;
        // A colourful visitor in a grey scene hides its pattern, and a change of mode does not.
        let least = if frame > known { 2.0 * MODE_COLOUR } else { MODE_COLOUR };
        frame.max(known) > least
            && frame.min(known) < frame.max(known) / MODE_FACTOR
            && (self.familiarity(survey) > UNFAMILIAR || frame == 0.0 && !survey.partly_intact)
    }

    /// The change that this frame completes, if any.
    pub fn update(&mut self, signs: &Signs) -> Change {
        let obstruction = self.watch_lens(signs);
        let new_view = self.watch_view(signs) | self.watch_shift(signs);
        let light = self.watch_light(signs);
        let mut cause = obstruction.filter(|_| !core::mem::replace(&mut self.obstructed, true));
        if cause.is_none() && !self.obstructed {
            cause =
                new_view.then_some(SceneCause::Moved).or(light).filter(|_| self.episode.is_zero());
        }
        self.obstructed &= obstruction.is_some() || self.is_unsettled();
        self.episode = match new_view || light.is_some() {
            true => EPISODE,
            false => self.episode.saturating_sub(signs.elapsed),
        };
        if new_view {
            *self = Self { episode: EPISODE, ..Self::default() };
        }
        Change { cause, new_view }
    }

    fn watch_lens(
        &mut self,
        &Signs { survey, foreground, elapsed, .. }: &Signs,
    ) -> Option<SceneCause> {
        // Leaves and crowds are foreign too, but a turned camera leaves nothing intact.
        let same_view = survey.foreign
            < FOREIGN + if survey.partly_intact { self.usually_foreign } else { 0.0 };
        // A survey is sparse and noisy. So what has begun goes on for less, and outlasts a few odd frames.
        let least =
            |timer: Duration, share: f32| if timer.is_zero() { share } else { HYSTERESIS * share };
        let is_covered =
            same_view && survey.covered.min(foreground) > least(self.covered_for, COVERED);
        let is_blurred = same_view && survey.blurred > least(self.blurred_for, DEFOCUSED);
        let covered = mostly_lasted(&mut self.covered_for, is_covered, elapsed, COVERED_TIME);
        let blurred = mostly_lasted(&mut self.blurred_for, is_blurred, elapsed, NEW_VIEW_TIME);
        if covered > if survey.partly_intact { COVERED_TIME } else { NEW_VIEW_TIME } {
            Some(SceneCause::Covered)
        } else {
            (blurred > NEW_VIEW_TIME).then_some(SceneCause::Defocused)
        }
    }

    fn watch_view(&mut self, signs: &Signs) -> bool {
        let (survey, familiar) = (signs.survey, self.familiarity(&signs.survey));
        let turned = familiar < UNFAMILIAR
            && signs.hidden < IN_THE_WAY
            && signs.unmatched > self.usually_unmatched + NEW_VIEW_SHARE;
        let white_out = signs.foreground
            > if signs.young && !survey.has_pattern { WHITE_OUT / 2.0 } else { WHITE_OUT };
        let spoilt = !self.covered_for.is_zero() || !self.blurred_for.is_zero();
        let lost = turned
            || spoilt
            || familiar < UNRECOGNISED && signs.foreground > FLOODED
            || white_out && (signs.young || !survey.has_pattern);
        if !lost {
            let following = (signs.elapsed.as_secs_f32() / USUAL_MEMORY).min(1.0);
            self.usually_recognised += (survey.recognised - self.usually_recognised) * following;
            self.usually_unmatched += (signs.unmatched - self.usually_unmatched) * following;
            self.usually_foreign += (survey.foreign - self.usually_foreign) * following;
        }
        let patience = if signs.young && white_out {
            Duration::ZERO
        } else if spoilt || survey.partly_intact && !turned {
            OBSTRUCTED_TIME
        } else {
            NEW_VIEW_TIME
        };
        lasted(&mut self.in_doubt_for, lost, signs.elapsed) > patience
    }

    fn watch_shift(&mut self, signs: &Signs) -> bool {
        let drift = Shift {
            x: signs.shift.x.saturating_sub(self.moved_to.x),
            y: signs.shift.y.saturating_sub(self.moved_to.y),
        };
        let held =
            drift.length() <= 1 && signs.shift.length() >= scaled_length(MOVED, signs.size).max(2);
        self.moved_to = if held { self.moved_to } else { signs.shift };
        lasted(&mut self.moved_for, held, signs.elapsed) >= MOVED_TIME
    }

    fn watch_light(&mut self, signs: &Signs) -> Option<SceneCause> {
        let other_mode = signs.recoloured == self.other_mode_for.is_zero();
        if lasted(&mut self.other_mode_for, other_mode, signs.elapsed) >= MODE_TIME {
            (self.other_mode_for, self.recent_light) = (Duration::ZERO, 0.0);
            return Some(SceneCause::Infrared);
        }
        self.recent_light *= libm::expf(-signs.elapsed.as_secs_f32() / LIGHT_MEMORY);
        self.recent_light += libm::logf(signs.brightening);
        let stepped = !other_mode && self.recent_light.abs() > libm::logf(LIGHT_STEP);
        if stepped {
            self.recent_light = 0.0;
        }
        stepped.then_some(SceneCause::Light)
    }

    /// How long the view has been in doubt. Its foreground then says little about objects.
    pub fn in_doubt_for(&self) -> Duration {
        self.in_doubt_for
    }

    /// Whether the lens is known to be covered or out of focus. What it shows is then not worth learning.
    pub fn is_obstructed(&self) -> bool {
        self.obstructed
    }

    /// Whether the view is in doubt.
    pub fn is_unsettled(&self) -> bool {
        !self.in_doubt_for.is_zero()
    }
}
