//! The first clean look at an object and at the background behind it, kept at a few probes.
//!
//! The background model follows the light, so its brightness at the probes says how the object's has
//! changed.

use stillwatch_compute::persist;
use stillwatch_frame::{Bitmap, Rect};
use stillwatch_region::{Views, contrast};

const PROBES: usize = 128;
/// The correlation from which a place shows the background's pattern.
const SAME_PATTERN: f32 = 0.6;

#[derive(Clone, Copy, Debug, Default)]
struct Probe {
    colour: [u8; 3],
    behind: u8,
    /// Whether it lies on the object, and not beside it or on its shadow.
    inside: bool,
}

persist!(Probe { colour, behind, inside });

#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// The box over which the probes are spread.
    area: Rect,
    probes: [Probe; PROBES],
    /// Half of the object's usual contrast with the background.
    pub bold: u32,
}

persist!(Look { area, probes, bold });

impl Default for Look {
    fn default() -> Self {
        Self { area: Rect::default(), probes: [Probe::default(); PROBES], bold: 0 }
    }
}

/// What has become of an object, as shares of the probes on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Visibility {
    /// These show the object.
    pub shown: f32,
    /// These show the background. The rest are hidden, or too dark to tell.
    pub vacant: f32,
    /// These show it, or what may be it in another light.
    pub vacant_or_lit: f32,
    /// A bit for each probe, on the object or beside it, that shows something else than it did.
    pub changed: [u64; 2],
}

impl Visibility {
    /// The share of all probes that differ from an earlier visibility's `changed`.
    pub fn change_since(&self, earlier: [u64; 2]) -> f32 {
        let flips = (self.changed[0] ^ earlier[0]).count_ones()
            + (self.changed[1] ^ earlier[1]).count_ones();
        flips as f32 / PROBES as f32
    }
}

/// Places that cover `area` evenly at any scale, with no rows or columns to miss an edge: the R2 sequence.
fn places(area: Rect) -> impl Iterator<Item = (usize, usize)> {
    let along =
        |index: usize, step: usize, len: usize| (index * step + 0x8000) % 0x10000 * len / 0x10000;
    (0..if area.area() == 0 { 0 } else { PROBES }).map(move |index| {
        (area.x + along(index, 49_472, area.width), area.y + along(index, 37_345, area.height))
    })
}

fn correlation(pairs: impl Iterator<Item = (u8, u8)>) -> f32 {
    let mut sums = [0.0; 6];
    for (a, b) in pairs.map(|(a, b)| (f32::from(a), f32::from(b))) {
        sums.iter_mut().zip([1.0, a, b, a * a, b * b, a * b]).for_each(|(sum, term)| *sum += term);
    }
    let [_, a, b, a_squared, b_squared, product] = sums.map(|sum| sum / sums[0].max(1.0));
    (product - a * b) / libm::sqrtf(((a_squared - a * a) * (b_squared - b * b)).max(1.0))
}

impl Look {
    /// Looks at the object that has these `pixels` within `bounds`, and at a margin of `reach` around it.
    pub fn take(views: Views<'_>, pixels: &Bitmap, bounds: Rect, reach: usize, bold: u32) -> Self {
        let mut look = Self { area: bounds.grown(reach, pixels.size()), bold, ..Self::default() };
        for (probe, (x, y)) in look.probes.iter_mut().zip(places(look.area)) {
            let (colour, behind) = (views.picture.pixel(x, y), views.background.pixel(x, y));
            let inside = pixels.get(x, y) && contrast(colour, behind) >= bold;
            *probe = Probe { colour, behind: behind[0], inside };
        }
        look
    }

    pub fn is_taken(&self) -> bool {
        self.area.area() > 0
    }

    /// The object's mean colour.
    pub fn colour(&self) -> [u8; 3] {
        let inside = || self.probes.iter().filter(|probe| probe.inside);
        let sum = |channel: usize| {
            inside().map(|probe| usize::from(probe.colour[channel])).sum::<usize>()
        };
        [0, 1, 2].map(|channel| (sum(channel) / inside().count().max(1)) as u8)
    }

    /// The correlation of the frame's brightness with the look's, which no change of light undoes.
    pub fn likeness(&self, views: Views<'_>) -> f32 {
        let probes =
            self.probes.iter().zip(places(self.area.intersection(views.mask.size().rect())));
        correlation(probes.map(|(probe, (x, y))| (probe.colour[0], views.picture.pixel(x, y)[0])))
    }

    /// Compares a frame with the look. Differences up to `noise` are none. `solid` is the part of the
    /// mask that is no shadow or highlight.
    pub fn compare(&self, views: Views<'_>, solid: &Bitmap, noise: u32) -> Visibility {
        let probes =
            || self.probes.iter().zip(places(self.area.intersection(views.mask.size().rect())));
        let (now, then) = probes().filter(|(probe, _)| !probe.inside).fold(
            (1, 1),
            |(now, then), (probe, (x, y))| {
                (now + i32::from(views.background.pixel(x, y)[0]), then + i32::from(probe.behind))
            },
        );
        let gain = (now * 256 / then).min(4096);
        let limit = (self.bold.min(1024) * gain as u32 / 256).max(noise);
        // The background behind an object has not learnt the light's drift, but it keeps its pattern.
        let lumas = probes()
            .filter(|(probe, _)| probe.inside)
            .map(|(_, (x, y))| (views.picture.pixel(x, y)[0], views.background.pixel(x, y)[0]));
        let same_pattern = correlation(lumas) > SAME_PATTERN;
        let (mut inside, mut shown, mut vacant, mut lit, mut changed) =
            (0_u16, 0_u16, 0_u16, 0_u16, [0; 2]);
        for (index, (probe, (x, y))) in probes().enumerate() {
            let relit = |channel: usize, black: i32| {
                (black + (i32::from(probe.colour[channel]) - black) * gain / 256).clamp(0, 255)
                    as u8
            };
            let expected = [relit(0, 0), relit(1, 128), relit(2, 128)];
            let (seen, behind) = (views.picture.pixel(x, y), views.background.pixel(x, y));
            let (to_object, to_background) = (contrast(seen, expected), contrast(seen, behind));
            let foreground = views.mask.get(x, y);
            if to_object > limit.max(3 * noise / 2) && (probe.inside || foreground) {
                changed[index / 64] |= 1 << (index % 64);
            }
            if probe.inside {
                inside += 1;
                shown += u16::from(to_object <= limit && to_object < to_background);
                vacant += u16::from(!foreground && to_object > 2 * to_background + noise / 4);
                let is_lit = !solid.get(x, y) || same_pattern;
                lit += u16::from(foreground && is_lit && to_object > limit.max(to_background));
            }
        }
        let share = |probes: u16| f32::from(probes) / f32::from(inside.max(1));
        Visibility {
            shown: share(shown),
            vacant: share(vacant),
            vacant_or_lit: share(vacant + lit),
            changed,
        }
    }
}
