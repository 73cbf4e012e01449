//! Where an object has lately been, for detections that come late.

use stillwatch_compute::persist;

const SAMPLES: usize = 16;
/// Seconds between samples.
const INTERVAL: f32 = 0.2;
/// The seconds that a history is sure to cover.
pub const SPAN: f32 = INTERVAL * (SAMPLES - 1) as f32;

#[derive(Clone, Copy, Debug, Default)]
pub struct History {
    /// The newest first.
    centres: [[f32; 2]; SAMPLES],
    /// Seconds since the newest.
    age: f32,
}

persist!(History { centres, age });

fn between(from: [f32; 2], to: [f32; 2], share: f32) -> [f32; 2] {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

impl History {
    pub fn new(centre: [f32; 2]) -> Self {
        Self { centres: [centre; SAMPLES], age: 0.0 }
    }

    /// Notes that the object is at `centre`, `seconds` after the last call.
    pub fn advance(&mut self, centre: [f32; 2], seconds: f32) {
        self.age = (self.age + seconds).min(SPAN);
        while self.age >= INTERVAL {
            let next = between(self.centres[0], centre, INTERVAL / self.age);
            self.centres.rotate_right(1);
            (self.centres[0], self.age) = (next, self.age - INTERVAL);
        }
    }

    /// Where the object that is now at `centre` was, `seconds` ago.
    pub fn before(&self, centre: [f32; 2], seconds: f32) -> [f32; 2] {
        if seconds < self.age {
            return between(centre, self.centres[0], seconds / self.age);
        }
        let place = (seconds - self.age).min(SPAN) / INTERVAL;
        let newer = (place as usize).min(SAMPLES - 2);
        between(self.centres[newer], self.centres[newer + 1], place - newer as f32)
    }

    /// Moves the whole path, so that the next late detection does not correct the same error again.
    pub fn shift(&mut self, by: [f32; 2]) {
        self.centres = self.centres.map(|[x, y]| [x + by[0], y + by[1]]);
    }
}
