//! Undoing what the camera does to a frame: shake, flicker and changes of exposure.

use super::plan::Plan;
use stillwatch_adapt::{SceneWatch, Shift, Stabiliser, Survey, level};
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture};

/// A gain nearer to 1 than this is left alone, and learnt.
const NEGLIGIBLE_GAIN: f32 = 0.012;
/// A gain further from 1 than this factor is applied to the models, so that frames keep their range.
const LARGE_GAIN: f32 = 1.15;

#[derive(Debug)]
pub struct Camera {
    /// How far the last frame had moved.
    pub shift: Shift,
    /// How many times brighter than the models it was.
    pub gain: f32,
    pub watch: SceneWatch,
    /// The host's ignore mask, which stays put in the frame when the scene moves.
    pub ignored: Bitmap,
    /// Pixels of the aligned picture that cannot be judged.
    pub blind: Bitmap,
    pub any_blind: bool,
    stabiliser: Stabiliser,
    survey: Option<(Survey, f32)>,
}

persist!(Camera { shift, gain, watch, ignored, blind, any_blind, stabiliser } valid |camera| (0.01..100.0).contains(&camera.gain));

impl Camera {
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        Ok(Self {
            shift: Shift::default(),
            gain: 1.0,
            watch: SceneWatch::default(),
            ignored: Bitmap::new(memory, plan.size)?,
            blind: Bitmap::new(memory, plan.size)?,
            any_blind: false,
            stabiliser: Stabiliser::default(),
            survey: None,
        })
    }

    pub fn blind(&self) -> Option<&Bitmap> {
        self.any_blind.then_some(&self.blind)
    }

    /// How the frame that was last aligned compared with the background.
    pub fn survey(&self) -> Option<Survey> {
        self.survey.map(|(survey, _)| survey)
    }

    pub fn set_shift(&mut self, shift: Shift) {
        self.shift = shift;
        shift.blind_spots(Some(&self.ignored), &mut self.blind);
        // The background holds whatever was ignored where it lay in the first frame.
        self.blind.combine(&self.ignored, |blind, ignored| blind | ignored);
        self.any_blind = !self.blind.is_empty();
    }

    /// Moves `picture` onto the background, and measures its gain.
    pub fn align(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        picture: &mut Picture,
        background: &Picture,
    ) {
        let shift = if plan.config.stabilise {
            self.stabiliser.find_shift(engine, picture, background)
        } else {
            self.shift
        };
        if shift != self.shift {
            self.set_shift(shift);
        }
        if shift != Shift::default() {
            shift.align(picture);
        }
        if plan.config.follow_light {
            let survey = Survey::take(engine, picture, background, self.blind(), self.gain);
            let gain = survey.gain.clamp(0.125, 7.9);
            self.survey = Some((survey, gain / self.gain));
            self.gain = gain;
        }
    }

    /// The gain, if it is large enough that the models should take it on. It is then 1 again.
    pub fn take_large_gain(&mut self) -> Option<f32> {
        (self.gain.max(1.0 / self.gain) > LARGE_GAIN)
            .then(|| core::mem::replace(&mut self.gain, 1.0))
    }

    /// Brings `picture` to the models' exposure.
    pub fn level(&self, engine: &Engine, picture: &mut Picture, background: &Picture) {
        if (self.gain - 1.0).abs() > NEGLIGIBLE_GAIN {
            level(engine, picture, background, self.gain);
        }
    }

    /// The survey of the frame that was last aligned, and how much brighter it was than the one before.
    pub fn take_survey(&mut self) -> Option<(Survey, f32)> {
        self.survey.take()
    }
}
