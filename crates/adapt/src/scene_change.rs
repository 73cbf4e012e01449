//! Noticing that the scene has changed as a whole.

use crate::{Shift, Survey, scaled_length};
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::Size;

/// A gain that changes by this factor within about [`LIGHT_MEMORY`] is a change of lighting.
const LIGHT_STEP: f32 = 1.4;
const LIGHT_MEMORY: f32 = 1.5;
/// Seconds over which what is usual is averaged.
const USUAL_MEMORY: f32 = 2.0;
/// Changes this close together are one.
const EPISODE: Duration = Duration::from_millis(1500);
/// The share of the picture in the mask at which a lighting change has beaten the gain.
const FLOODED: f32 = 0.25;
const FLOODED_TIME: Duration = Duration::from_millis(400);
/// The share of recognised patches that must be lit anew to call it a change of lighting.
const RELIT: f32 = 0.4;
/// The view has moved if it is recognised less than this share of the usual, with little in the way.
const UNFAMILIAR: f32 = 0.75;
/// How much more of the picture than usual must then differ from the background.
const NEW_VIEW_SHARE: f32 = 0.08;
/// The view is covered if it is recognised less than this share of the usual, whatever is in the way.
const COVERED: f32 = 0.35;
const NEW_VIEW_TIME: Duration = Duration::from_millis(1000);
/// The same, where part of the old view still shows: something has come to stay before the lens.
const BLOCKED_VIEW_TIME: Duration = Duration::from_millis(30_000);
/// Something is in the way when the mask covers this share of the unrecognised patches.
const IN_THE_WAY: f32 = 0.45;
/// With this share of the picture in the mask, the background is of no use, patterned or not. In a
/// young one that is the fault of the first frame, which cameras often send black.
const WHITE_OUT: f32 = 0.9;
/// A shift of this many pixels at 320×240 that holds for [`MOVED_TIME`] is no longer shake.
const MOVED: f32 = 3.0;
const MOVED_TIME: Duration = Duration::from_millis(2000);
/// A switch between colour and grey changes the colourfulness by this factor, from this much or to twice it.
const MODE_FACTOR: f32 = 8.0;
const MODE_COLOUR: f32 = 0.15;
/// A blank picture that lasts this long is no glitch.
const BLANK_TIME: Duration = Duration::from_millis(400);
/// A switch between colour and grey must last this long.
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
    /// How many times brighter it was than the last frame.
    pub brightening: f32,
    /// How far it had moved.
    pub shift: Shift,
    /// Its [`colourfulness`](crate::colourfulness).
    pub colourfulness: f32,
    /// The share of the picture that was foreground.
    pub foreground: f32,
    /// The share that matched no background mode: specks, shadows and highlights too.
    pub unmatched: f32,
}

/// What must be done about a change of the whole scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The light has changed, and the gain makes up for it.
    Exposure,
    /// The view is the same, but its colours must be learnt again.
    Lighting,
    /// The view is another.
    View,
}

/// Watches the [`Signs`] of each frame for a [`Change`].
#[derive(Clone, Debug, Default)]
pub struct SceneWatch {
    /// The logarithm of the recent change in gain.
    recent_light: f32,
    usually_recognised: f32,
    usually_unmatched: f32,
    usual_colourfulness: Option<f32>,
    in_doubt_for: Duration,
    moved_for: Duration,
    moved_to: Shift,
    other_mode_for: Duration,
    flooded_for: Duration,
    blank_for: Duration,
    /// How much longer the present episode lasts.
    episode: Duration,
    announce: bool,
}

persist!(SceneWatch {
    recent_light,
    usually_recognised,
    usually_unmatched,
    usual_colourfulness,
    in_doubt_for,
    moved_for,
    moved_to,
    other_mode_for,
    flooded_for,
    blank_for,
    episode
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

impl SceneWatch {
    /// Takes note of whether a frame is [blank](Survey::blank). True if a lasting blank begins or ends.
    pub fn note_blank(&mut self, blank: bool, elapsed: Duration) -> bool {
        let was_lasting = self.blank_for >= BLANK_TIME;
        let turned = was_lasting != (lasted(&mut self.blank_for, blank, elapsed) >= BLANK_TIME);
        let news = turned && self.episode.is_zero();
        if turned && !blank {
            self.episode = EPISODE;
        } else if blank {
            self.episode = self.episode.saturating_sub(elapsed);
        }
        news
    }
    /// The change that this frame completes, if any.
    pub fn update(&mut self, signs: &Signs) -> Option<Change> {
        let (survey, seconds) = (signs.survey, signs.elapsed.as_secs_f32());
        let lasted = |timer: &mut Duration, holds: bool| lasted(timer, holds, signs.elapsed);
        self.recent_light =
            self.recent_light * libm::expf(-seconds / LIGHT_MEMORY) + libm::logf(signs.brightening);
        let stepped = self.recent_light.abs() > libm::logf(LIGHT_STEP);

        let familiar = survey.recognised / self.usually_recognised.max(0.01);
        let turned = familiar < UNFAMILIAR
            && signs.hidden < IN_THE_WAY
            && signs.unmatched > self.usually_unmatched + NEW_VIEW_SHARE;
        let white_out = signs.foreground
            > if signs.young && !survey.has_pattern { WHITE_OUT / 2.0 } else { WHITE_OUT };
        let covered = familiar < COVERED && signs.foreground > FLOODED;
        let lost = turned || covered || white_out && (signs.young || !survey.has_pattern);
        let following = (seconds / USUAL_MEMORY).min(1.0);
        if !lost {
            self.usually_recognised += (survey.recognised - self.usually_recognised) * following;
            self.usually_unmatched += (signs.unmatched - self.usually_unmatched) * following;
        }
        let blocked = survey.partly_intact && !turned;
        let patience = if signs.young && white_out {
            Duration::ZERO
        } else if blocked {
            BLOCKED_VIEW_TIME
        } else {
            NEW_VIEW_TIME
        };
        let new_view = lasted(&mut self.in_doubt_for, lost) > patience;

        let drift = Shift {
            x: signs.shift.x.saturating_sub(self.moved_to.x),
            y: signs.shift.y.saturating_sub(self.moved_to.y),
        };
        let held =
            drift.length() <= 1 && signs.shift.length() >= scaled_length(MOVED, signs.size).max(2);
        self.moved_to = if held { self.moved_to } else { signs.shift };
        let moved = lasted(&mut self.moved_for, held) >= MOVED_TIME;

        let usual_colour = self.usual_colourfulness.get_or_insert(signs.colourfulness);
        let (greyer, brighter) =
            (usual_colour.min(signs.colourfulness), usual_colour.max(signs.colourfulness));
        // A colourful visitor in a grey scene hides its pattern, and a change of mode does not.
        let least =
            if signs.colourfulness > *usual_colour { 2.0 * MODE_COLOUR } else { MODE_COLOUR };
        let other_mode = brighter > least
            && greyer < brighter / MODE_FACTOR
            && (familiar > UNFAMILIAR || signs.colourfulness == 0.0 && !survey.partly_intact);
        if !other_mode {
            *usual_colour += (signs.colourfulness - *usual_colour) * following;
        }
        let other_mode = lasted(&mut self.other_mode_for, other_mode) >= MODE_TIME;
        // Shadows and highlights are ordinary, except as what a sudden change of light has left over.
        let share = if self.episode.is_zero() { signs.foreground } else { signs.unmatched };
        let flooded = share > FLOODED && !lost && (survey.relit > RELIT || white_out);
        let flooded = lasted(&mut self.flooded_for, flooded) >= FLOODED_TIME;
        let change = if new_view || moved {
            Change::View
        } else if other_mode || flooded {
            Change::Lighting
        } else if stepped {
            Change::Exposure
        } else {
            self.episode = self.episode.saturating_sub(signs.elapsed);
            return None;
        };
        let usually_recognised = if change == Change::View { 0.0 } else { self.usually_recognised };
        let usual_colourfulness = self.usual_colourfulness.filter(|_| change == Change::Exposure);
        *self = Self {
            usually_recognised,
            usual_colourfulness,
            episode: EPISODE,
            announce: self.episode.is_zero(),
            ..Self::default()
        };
        Some(change)
    }

    /// Whether the last change was the first of its episode, and so the one to report.
    pub fn is_news(&self) -> bool {
        self.announce
    }

    /// Whether a change came so lately that a further one would be part of it.
    pub fn is_recovering(&self) -> bool {
        !self.episode.is_zero()
    }

    /// Whether the scene may be changing, so that its foreground says little about objects.
    pub fn is_unsettled(&self) -> bool {
        !self.in_doubt_for.is_zero() || self.is_relighting()
    }

    /// Whether a change of [lighting](Change::Lighting) seems to be under way.
    pub fn is_relighting(&self) -> bool {
        !self.other_mode_for.is_zero() || !self.flooded_for.is_zero()
    }
}
