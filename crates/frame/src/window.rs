//! Which 256 levels of 16-bit samples are analysed.

/// Samples that a window is fitted to. They are sorted on the stack.
const PROBES: usize = 1024;
/// The brightest and the darkest one in this many samples may be faulty pixels.
const OUTLIERS: usize = 100;
/// A scene that spans fewer levels than this is magnified.
const LEAST_CONTRAST: u16 = 32;
/// Magnifying stops when neighbouring pixels typically differ by this many levels.
const MOST_GRAIN: u16 = 2;

/// The range of 16-bit samples that becomes the levels 0 to 255. Others are black or white.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    black: u16,
    shift: u8,
}

impl Default for Window {
    /// All 16 bits.
    fn default() -> Self {
        Self { black: 0, shift: 8 }
    }
}

impl Window {
    /// The window from `black` on, in which a level is `1 << shift` wide. A shift is at most 8.
    pub fn new(black: u16, shift: u32) -> Option<Self> {
        (shift <= 8).then_some(Self { black, shift: shift as u8 })
    }

    /// The values that [`new`](Self::new) takes.
    pub fn parts(self) -> (u16, u32) {
        (self.black, self.shift.into())
    }

    /// The level of a sample.
    #[inline(always)]
    pub fn level(self, sample: u16) -> u8 {
        sample.saturating_sub(self.black).wrapping_shr(self.shift.into()).min(255) as u8
    }

    /// A sample that has this level. Black and white are the ends of the window.
    pub fn sample(self, level: u8) -> u16 {
        self.black.saturating_add((u16::from(level) * 0x101) >> (8 - self.shift))
    }

    /// The window for the next frame of a stream, which has `len` samples.
    ///
    /// The `current` window is kept unless a quarter of the frame lies outside it. A new one covers
    /// the 8, 10, 12, 14 or 16 bits that are in use, or less if the scene spans only a small part
    /// of them, as a thermal camera's does. A black frame does not tell, and gives none.
    pub fn follow(current: Option<Self>, len: usize, at: impl Fn(usize) -> u16) -> Option<Self> {
        let count = len.min(PROBES);
        // Steps of the golden ratio cover the frame evenly, whatever its width.
        let places = (0..count as u32).map(|probe| match len > PROBES {
            true => ((u64::from(probe.wrapping_mul(0x9e37_79b9)) * len as u64) >> 32) as usize,
            false => probe as usize,
        });
        let outside = |window: Self| places.clone().filter(|&it| !window.holds(at(it))).count();
        if count == 0 || current.is_some_and(|window| 4 * outside(window) < count) {
            return current;
        }
        let (mut samples, mut steps) = ([0; PROBES], [0; PROBES]);
        for (probe, place) in places.enumerate() {
            samples[probe] = at(place);
            steps[probe] = at(place).abs_diff(at(place.saturating_sub(1)));
        }
        let samples = &mut samples[..count];
        samples.sort_unstable();
        steps[..count].sort_unstable();
        let (low, high) = (samples[count / OUTLIERS], samples[count - 1 - count / OUTLIERS]);
        let is_widened_byte = |&sample: &u16| sample % 0x100 == 0 || sample % 0x101 == 0;
        match high {
            0 => current,
            _ if samples.iter().all(is_widened_byte) => Some(Self::default()),
            _ => Some(Self::around(low, high, steps[count / 2])),
        }
    }

    fn holds(self, sample: u16) -> bool {
        sample.checked_sub(self.black).is_some_and(|above| above >> self.shift < 256)
    }

    /// The window for a scene from `low` to `high`, whose neighbouring pixels differ by `grain`.
    fn around(low: u16, high: u16, grain: u16) -> Self {
        let whole = (high.ilog2() + 1).next_multiple_of(2).saturating_sub(8) as u8;
        let is_enough =
            |shift: &u8| (high - low) >> shift >= LEAST_CONTRAST || grain >> shift >= MOST_GRAIN;
        let shift = (0..=whole).rev().find(is_enough).unwrap_or(0);
        // A flat picture shows no scale to magnify to.
        if shift == whole || low == high {
            return Self { black: 0, shift: whole };
        }
        Self { black: low.midpoint(high).saturating_sub(128 << shift), shift }
    }
}
