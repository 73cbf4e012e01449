//! Counting right and wrong pixels.

/// The grey levels of CDnet's truth (Goyette et al., 2012).
pub mod label {
    /// Static background.
    pub const BACKGROUND: u8 = 0;
    /// A hard shadow. It counts as background, as does every level below it.
    pub const SHADOW: u8 = 50;
    /// Outside the region of interest, and not scored.
    pub const OUTSIDE: u8 = 85;
    /// Too blurred to tell, usually at an outline, and not scored.
    pub const UNKNOWN: u8 = 170;
    /// Foreground.
    pub const FOREGROUND: u8 = 255;
}

/// How many scored pixels a method got right and wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Confusion {
    /// Foreground that was found.
    pub true_positives: u64,
    /// Background that was taken for foreground.
    pub false_positives: u64,
    /// Foreground that was missed.
    pub false_negatives: u64,
    /// Background that was left alone.
    pub true_negatives: u64,
}

impl Confusion {
    /// Counts pixels of `mask`, where 128 and up is foreground, against their [`label`]s.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn add(&mut self, mask: &[u8], truth: &[u8]) {
        assert_eq!(mask.len(), truth.len(), "each pixel needs one label");
        // Counts that fit a byte let the loop take a whole vector of pixels at a time.
        for (mask, truth) in mask.chunks(128).zip(truth.chunks(128)) {
            let mut counts = [0_u8; 4];
            for (&value, &label) in mask.iter().zip(truth) {
                let found = value >= 128;
                let (wanted, unwanted) = (label == label::FOREGROUND, label <= label::SHADOW);
                let cases = [found & wanted, found & unwanted, !found & wanted, !found & unwanted];
                for (count, case) in counts.iter_mut().zip(cases) {
                    *count = count.wrapping_add(case.into());
                }
            }
            self.true_positives += u64::from(counts[0]);
            self.false_positives += u64::from(counts[1]);
            self.false_negatives += u64::from(counts[2]);
            self.true_negatives += u64::from(counts[3]);
        }
    }

    /// The number of scored pixels.
    pub fn total(&self) -> u64 {
        self.true_positives + self.false_positives + self.false_negatives + self.true_negatives
    }
}
