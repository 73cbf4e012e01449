//! How sure a verdict is.

/// A confidence from 0 to 1, in hundredths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Confidence(u8);

impl Confidence {
    /// The nearest confidence to `share`. What is not a number gives 0.
    pub fn new(share: f32) -> Self {
        Self((share.clamp(0.0, 1.0) * 100.0 + 0.5) as u8)
    }

    /// From 0 to 1.
    pub fn get(self) -> f32 {
        f32::from(self.0) / 100.0
    }

    /// From 0 to 100.
    pub const fn percent(self) -> u8 {
        self.0
    }
}
