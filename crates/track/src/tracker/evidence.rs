//! How often an object has been recognised, and how often it was looked for in vain.

use stillwatch_compute::persist;

/// The most seconds that one look stands for.
const LONGEST_LOOK: f32 = 0.5;
/// Seconds after which a miss says nothing of the present.
const STALE: f32 = 1.0;

/// What recognises objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The host's object detector.
    Detector,
    /// The search for heads and shoulders in the mask.
    Outline,
}

/// The record of one [`Source`] on one object. Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    pub hits: u32,
    pub looks: u32,
    /// The time that the hits stand for.
    pub hit_for: f32,
    /// The time that the looks since the last hit stand for.
    pub missed_for: f32,
    pub since_hit: f32,
    pub since_look: f32,
}

persist!(Evidence { hits, looks, hit_for, missed_for, since_hit, since_look });

impl Evidence {
    pub fn advance(&mut self, seconds: f32) {
        self.since_hit += seconds;
        self.since_look += seconds;
    }

    /// Notes a look that found the object, and returns the time that it stands for.
    pub fn hit(&mut self) -> f32 {
        let seconds = self.look();
        self.hits = self.hits.saturating_add(1);
        (self.hit_for, self.missed_for, self.since_hit) = (self.hit_for + seconds, 0.0, 0.0);
        seconds
    }

    /// Notes a look that did not find the object, of which this share was in view.
    pub fn miss(&mut self, visible: f32) {
        self.missed_for += visible * self.look();
    }

    fn look(&mut self) -> f32 {
        self.looks = self.looks.saturating_add(1);
        core::mem::take(&mut self.since_look).min(LONGEST_LOOK)
    }

    /// Whether it is being looked for, and has been missed for longer than `seconds`.
    pub fn is_missing(&self, seconds: f32) -> bool {
        self.missed_for > seconds && self.since_look < STALE
    }

    pub fn hit_within(&self, seconds: f32) -> bool {
        self.hits > 0 && self.since_hit <= seconds
    }
}
