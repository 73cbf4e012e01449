//! Whoever came with an object, followed by their colours for as long as they stay near it.

use crate::parameters::OWNER_SHARE;
use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::{Bitmap, Picture, Rect};

/// Samples along each side of a box.
const SAMPLES: usize = 16;
/// Four brightnesses by three tints on each axis of chroma.
const BINS: usize = 36;
const NEUTRAL: u8 = 6;
/// How far an owner is sought around their last place, in heights, and the further heights a second.
const SEARCH: f32 = 0.15;
const SPEED: f32 = 1.2;
/// What a pixel of another colour counts. Light changes, and people turn round.
const STRANGE: f32 = 0.25;
/// Whoever is followed is still the owner while this share of their colours agrees.
const KEPT_LIKENESS: f32 = 0.45;
/// Somebody is the owner come back if this share of their colours agrees, and they stay for this long:
/// just after the owner was lost, which may have been a slip, and later, when strangers stop there too.
const LIKENESS: f32 = 0.65;
const SLIP: Duration = Duration::from_millis(2000);
const RETURN: Duration = Duration::from_millis(20_000);

/// The pixels among which an owner is sought.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub picture: &'a Picture,
    pub mask: &'a Bitmap,
    /// Foreground that has kept its colour.
    pub still: &'a Bitmap,
    /// The pixels of objects.
    pub owned: &'a Bitmap,
    /// The box of the owner's own object.
    pub object: Rect,
}

#[derive(Clone, Copy, Debug)]
pub struct Owner {
    /// Whether they are near the object now.
    pub near: bool,
    pub bounds: Rect,
    /// Their height when upright.
    height: usize,
    area: f32,
    /// The share of each colour, in 255ths.
    colours: [u8; BINS],
    /// How long somebody like them has been back.
    back_for: Duration,
}

persist!(Owner { near, bounds, height, area, colours, back_for });

impl Default for Owner {
    fn default() -> Self {
        let (bounds, colours) = (Rect::default(), [0; BINS]);
        Self { near: false, bounds, height: 0, area: 0.0, colours, back_for: Duration::ZERO }
    }
}

fn bin([luma, cb, cr]: [u8; 3]) -> usize {
    let tint =
        |chroma: u8| usize::from(chroma > 128 - NEUTRAL) + usize::from(chroma > 128 + NEUTRAL);
    (usize::from(luma / 64) * 3 + tint(cb)) * 3 + tint(cr)
}

/// The distance between the nearest sides of two boxes.
pub fn gap(a: Rect, b: Rect) -> usize {
    let between = |a: core::ops::Range<usize>, b: core::ops::Range<usize>| {
        a.start.max(b.start).saturating_sub(a.end.min(b.end))
    };
    (between(a.columns(), b.columns()).pow(2) + between(a.rows(), b.rows()).pow(2)).isqrt()
}

/// The weighted pixels of a box.
struct Mass {
    area: f32,
    centre: (usize, usize),
    bounds: Rect,
    colours: [f32; BINS],
}

impl Surroundings<'_> {
    fn weigh(&self, within: Rect, among: &Bitmap, weight: impl Fn(usize) -> f32) -> Mass {
        let (mut total, mut sums, mut bounds, mut colours) = (0.0, [0.0; 2], None, [0.0; BINS]);
        let size = stillwatch_frame::Size::new(within.width, within.height);
        for (x, y) in size.grid(SAMPLES).map(|(x, y)| (within.x + x, within.y + y)) {
            if among.get(x, y) && !self.owned.get(x, y) && !self.object.contains(x, y) {
                let (colour, point) = (bin(self.picture.pixel(x, y)), Rect::new(x, y, 1, 1));
                let weight = weight(colour);
                (total, sums) =
                    (total + weight, [sums[0] + weight * x as f32, sums[1] + weight * y as f32]);
                bounds = Some(bounds.map_or(point, |bounds: Rect| bounds.union(point)));
                colours[colour] += weight;
            }
        }
        let mean = |sum: f32| sum / total.max(f32::MIN_POSITIVE);
        Mass {
            area: total * within.area() as f32 / (SAMPLES * SAMPLES) as f32,
            centre: (mean(sums[0]) as usize, mean(sums[1]) as usize),
            bounds: bounds.unwrap_or_default(),
            colours: colours.map(mean),
        }
    }
}

impl Owner {
    /// Takes the foreground `within` a box for the owner, if it has `least` pixels. People there are
    /// `usual_height` high, if that is known.
    pub fn find(
        around: Surroundings<'_>,
        within: Rect,
        least: usize,
        usual_height: Option<f32>,
    ) -> Option<Self> {
        let Mass { area, bounds, colours, .. } = around.weigh(within, around.mask, |_| 1.0);
        (area >= least as f32).then(|| Self {
            near: true,
            bounds,
            height: bounds.height.max(usual_height.unwrap_or(0.0) as usize),
            area,
            colours: colours.map(|share| (255.0 * share) as u8),
            back_for: Duration::ZERO,
        })
    }

    /// Whether no more is known than that there was somebody.
    pub fn is_unseen(&self) -> bool {
        self.area == 0.0
    }

    /// Whether they have gone from the object.
    // Inlined, it is tested before the `Option` around it, and a host's valgrind reports that.
    #[inline(never)]
    pub fn has_left(&self) -> bool {
        !self.near
    }

    /// Whether somebody has stopped by who may turn out to be the owner.
    pub fn may_be_back(&self) -> bool {
        self.back_for >= SLIP
    }

    /// The share of the colours that `mass` has in common with the owner.
    fn likeness(&self, mass: &Mass) -> f32 {
        let shares = mass.colours.iter().zip(self.colours);
        shares.map(|(seen, own)| seen.min(f32::from(own) / 255.0)).sum()
    }

    /// Follows the owner over the `elapsed` time. They are near within `distance` of their heights, and have
    /// been `away` for some time.
    pub fn follow(
        &mut self,
        around: Surroundings<'_>,
        distance: f32,
        away: Duration,
        elapsed: Duration,
    ) {
        let (size, reach) = (around.mask.size(), (distance * self.height as f32) as usize);
        let mass = if self.near {
            let margin = (SEARCH + SPEED * elapsed.as_secs_f32()).min(1.0) * self.height as f32;
            let own = |colour: usize| if self.colours[colour] > 4 { 1.0 } else { STRANGE };
            let mass = around.weigh(self.bounds.grown(margin as usize, size), around.mask, own);
            // A passer-by who crosses the owner's path does not take their place.
            Mass {
                area: if self.likeness(&mass) > KEPT_LIKENESS { mass.area } else { 0.0 },
                ..mass
            }
        } else {
            // Passers-by keep no pixel still for long.
            let mass = around.weigh(
                around.object.grown(reach.min(size.width), size),
                around.still,
                |_| 1.0,
            );
            let back = self.likeness(&mass) > LIKENESS && mass.area > 2.0 * OWNER_SHARE * self.area;
            self.back_for =
                if back { self.back_for.saturating_add(elapsed) } else { Duration::ZERO };
            if self.back_for < if away < 3 * SLIP { SLIP } else { RETURN } {
                return;
            }
            mass
        };
        let (x, y) = mass.centre;
        self.bounds.x = x.saturating_sub(self.bounds.width / 2);
        self.bounds.y = y.saturating_sub(self.bounds.height / 2);
        self.near =
            mass.area >= OWNER_SHARE * self.area && gap(self.bounds, around.object) <= reach;
        self.back_for = Duration::ZERO;
    }
}
