//! What a region at rest is. Every cue adds evidence, and none is a gate.

use crate::parameters::*;
use stillwatch_adapt::Pattern;
use stillwatch_compute::persist;

/// What a region at rest is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Something has been put there.
    Object,
    /// The background holds something that has gone.
    Ghost,
    /// The background is there, in another light.
    Light,
    /// Somebody is waiting.
    Person,
    /// The place changes by itself, as a screen does.
    Scenery,
}

/// What one look at a region's pixels shows. The default says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cues {
    /// From 1, where the outline's contrast is all in the frame, to −1, where it is all in the background.
    pub presence: f32,
    /// The share of the outline that borders on other foreground, and so could not be measured.
    pub blocked: f32,
    /// The change across the outline, in multiples of the noise.
    pub contrast: f32,
    /// The shares of the outline that are an edge in the frame and in the background.
    pub closure: [f32; 2],
    /// See [`Evidence::score`](stillwatch_region::Evidence::score).
    pub chamfer: f32,
    /// How the pattern inside compares with the background's.
    pub pattern: Pattern,
    /// From 1, where the hue inside is the background's, to −1, where it plainly is not.
    pub hue: f32,
    /// From 0 to 1, how far the change in brightness goes beyond that of a shadow.
    pub depth: f32,
    /// How much gentler the outline is than a thing's: from 0.5 to −0.5.
    pub softness: f32,
    /// The share of the region whose background has not been seen for long.
    pub unproven: f32,
    /// The share of the region in which the light has lately changed.
    pub relit: f32,
    /// How often the place has changed before.
    pub history: f32,
    /// Whether something that had come from elsewhere was there when the region settled.
    pub carrier: bool,
}

/// A region's figure, which tells people from things. The default says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figure {
    /// Its height over its width.
    pub uprightness: Option<f32>,
    /// Its height over that of people who walk there.
    pub stature: Option<f32>,
    /// Its area over that of the mover that stopped there, or started from there.
    pub wholeness: Option<f32>,
    /// The share of its probes that change in a second.
    pub fidget: Option<f32>,
    /// Its area over that of the last mover to come there, while nothing has been seen to go on.
    pub unparted: Option<f32>,
}

persist!(Figure { uprightness, stature, wholeness, fidget, unparted });

/// From −1 to 1 as `value` goes from `middle` over `spread` to `middle` times `spread`.
fn ramp(value: Option<f32>, middle: f32, spread: f32) -> f32 {
    value.map_or(0.0, |value| {
        (libm::logf(value.max(1e-6) / middle) / libm::logf(spread)).clamp(-1.0, 1.0)
    })
}

impl Figure {
    /// The evidence that this is a person.
    pub fn person(&self) -> f32 {
        // A vehicle is a whole mover too, and as high as a person, but lies low.
        let low = -ramp(self.uprightness, UPRIGHT_RATIO / 2.0, 1.3).min(0.0);
        let shape = |cue: f32| cue.min(1.0 - low).max(PART * cue);
        // A mover that was far smaller than the region is not what came to rest.
        let comparable = |ratio: Option<f32>| ratio.filter(|&ratio| ratio < MOST_GROWTH);
        // A bag that was thrown has come by itself too, but it never stirs again.
        let alive = self.fidget.map_or(1.0, |fidget| (fidget / LEAST_FIDGET).min(1.0));
        // Things are still, but people can be too.
        FIDGET * ramp(self.fidget, FIDGET_SHARE, 2.5).max(-0.5)
            + UPRIGHT * shape(ramp(self.uprightness, UPRIGHT_RATIO, 1.5))
            + STATURE * shape(ramp(self.stature, STATURE_SHARE, 1.4))
            + WHOLE_MOVER * shape(ramp(comparable(self.wholeness), 0.5, 1.5))
            + UNPARTED
                * alive
                * shape(ramp(comparable(self.unparted), UNPARTED_SHARE, 1.5).max(0.0))
    }

    /// Whether it came by itself, lies low, and is larger than a person would be.
    pub fn is_vehicle(&self) -> bool {
        self.wholeness.is_some_and(|wholeness| wholeness > 0.55)
            && self.uprightness.is_some_and(|ratio| ratio < UPRIGHT_RATIO / 2.0)
            && self.stature.is_none_or(|stature| stature > STATURE_SHARE)
    }
}

/// The evidence on one region, summed over the looks at it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// That the outline is in the frame and not in the background.
    pub present: f32,
    /// That it is light.
    pub light: f32,
    /// That it is changing scenery.
    pub scenery: f32,
    /// The share whose background was unproven at the last look.
    pub unproven: f32,
    /// Whether it has once been sure that something is there.
    pub confirmed: bool,
}

persist!(Evidence { present, light, scenery, unproven, confirmed });

impl Cues {
    /// The evidence that this look gives for a thing in the frame, and against a ghost.
    pub fn present(&self) -> f32 {
        let outline = self.presence * (self.contrast / CLEAR_OUTLINE).min(1.0);
        // On a patterned floor the outline says little, and things are left more often than taken.
        let brought = f32::from(self.carrier) * (1.0 + self.presence / TAKEN).clamp(-1.0, 1.0);
        let prior = PROVEN * (brought * (1.0 - self.unproven) - self.unproven);
        (outline + prior) * (1.0 - self.blocked)
            + BLOCKED_OUTLINE * self.blocked
            + CHAMFER * self.chamfer
    }

    /// The evidence that this look gives for light.
    pub fn light(&self) -> f32 {
        let pattern = match self.pattern {
            Pattern::Same => PATTERN,
            Pattern::Plain => 0.0,
            Pattern::Other => -PATTERN / 2.0,
        };
        // Many things are as grey as the floor, so the same hue says less than another.
        pattern
            + HUE * (self.hue + self.hue.min(0.0) - 2.0 * self.depth)
            + SOFTNESS * self.softness
            + RELIT * self.relit
            - CARRIER * f32::from(self.carrier)
    }

    /// The evidence that this look at a ghost gives for a thing that was taken. A thing leaves a sharp,
    /// whole outline in a background that had long been as it was, and none in the frame.
    pub fn removal(&self) -> f32 {
        let light = Self { carrier: false, relit: 0.0, ..*self }.light();
        let faint = 2.0 * (CLEAR_OUTLINE - self.contrast).max(0.0) + light.max(0.0);
        let outlined =
            4.0 * (self.closure[1] - self.closure[0] - LEFT_OUTLINE) - faint * self.unexplained();
        // On a patterned floor no outline is plain. But no light changes the pattern within it.
        let fetched = self.carrier && self.pattern == Pattern::Other;
        let replaced = 4.0 * (-self.presence - LEFT_PATTERN).min(LOOK_LIMIT / 4.0);
        outlined.max(if fetched { replaced } else { f32::MIN }) - self.doubt()
    }

    /// The evidence that the background here is not that of the lasting scene.
    pub fn doubt(&self) -> f32 {
        // The edge of a shadow travels like a visitor, but what it leaves has the same hue and little contrast.
        let like_light = (self.hue - 2.0 * self.depth).max(0.0)
            * ((LIGHT_CONTRAST - self.contrast) / 2.0).clamp(0.0, 1.0);
        2.0 * (HISTORY * self.history + RELIT * self.relit) * self.unexplained()
            + RELIT * like_light * (2.0 * self.relit + f32::from(self.pattern != Pattern::Other))
            + 4.0 * SURE * self.unproven
    }

    /// How much other causes count. Whoever takes a thing also shades it and stands there.
    fn unexplained(&self) -> f32 {
        if self.carrier { EXPLAINED } else { 1.0 }
    }

    /// The evidence that this look gives for scenery: the place has changed before, or keeps its frame.
    pub fn scenery(&self) -> f32 {
        let framed = (4.0 * self.closure[0].min(self.closure[1]) - 2.0).max(0.0);
        HISTORY * (self.history.min(3.0) + framed - 1.0) - 2.0 * CARRIER * f32::from(self.carrier)
    }
}

impl Evidence {
    /// Adds a look that counts for `weight` usual ones.
    pub fn add(&mut self, cues: &Cues, weight: f32) {
        let sum = |sum: &mut f32, evidence: f32| {
            *sum += weight * (evidence.clamp(-LOOK_LIMIT, LOOK_LIMIT) - LEAK * *sum);
        };
        sum(&mut self.present, cues.present());
        sum(&mut self.light, cues.light() * LOOK_LIMIT / 2.0);
        sum(&mut self.scenery, cues.scenery() * LOOK_LIMIT / 2.0);
        self.unproven = cues.unproven;
        self.confirmed |= cues.carrier && self.verdict(0.0) == Some(Class::Object);
    }

    /// What is still known when the region has changed, and its boxes share this `overlap`.
    pub fn after_change(self, overlap: f32) -> Self {
        let [present, light, scenery] =
            [self.present, self.light, self.scenery].map(|sum| sum * overlap);
        Self { present, light, scenery, confirmed: self.confirmed && overlap > 0.5, ..self }
    }

    /// Whether the region may yet turn out to be an object or a person.
    pub fn may_be_a_thing(&self) -> bool {
        self.present > (self.unproven - 1.0) * SURE / 2.0 && self.light <= 0.0
    }

    /// The verdict, once it is sure. `person` is [the evidence for one](Figure::person).
    pub fn verdict(&self, person: f32) -> Option<Class> {
        // A background that was taken from one frame is wrong more often than things are left.
        let prior = self.unproven * (SURE - LOOK_LIMIT / 3.0);
        if self.light > SURE {
            Some(Class::Light)
        } else if self.present - prior < -SURE {
            Some(Class::Ghost)
        } else if self.present - prior > SURE && self.light.max(self.scenery) <= 0.0 {
            Some(if person > 0.0 { Class::Person } else { Class::Object })
        } else {
            None
        }
    }

    /// The likeliest class, for a region whose time to be judged has run out.
    pub fn best_guess(&self, person: f32) -> Class {
        // Healing somebody into the background costs their luggage too, and waiting costs nothing.
        let unproven = if self.confirmed { 0.0 } else { self.unproven };
        let needed = if self.confirmed { 0.0 } else { (2.0 * unproven + 1.0) * SURE / 2.0 };
        if person > SURE && self.present > unproven * SURE / 2.0 {
            Class::Person
        } else if self.light > 0.0 {
            Class::Light
        } else if self.scenery > 0.0 || self.present < needed {
            Class::Scenery
        } else if person > 0.0 {
            Class::Person
        } else {
            Class::Object
        }
    }

    /// From 0 to 1, how sure it is that the region is an object.
    pub fn confidence(&self, person: f32) -> f32 {
        [self.present, -self.light, -self.scenery, -person].map(probability).iter().product()
    }
}

pub fn probability(evidence: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-evidence))
}
