//! Noise and texture that depend on a seed alone.

/// Well-mixed bits that depend on every one of `keys`: a random number that needs no state.
pub fn hash<const N: usize>(keys: [u64; N]) -> u64 {
    keys.into_iter().fold(0, |state: u64, key| {
        // The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
        let mixed = (state ^ key).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    })
}

/// A value from -1 to 1 for one cell of a grid.
pub(crate) fn cell(seed: u64, column: f32, row: f32) -> f32 {
    let index = |value: f32| libm::floorf(value) as i64 as u64;
    (hash([seed, index(column), index(row)]) >> 48) as f32 / 32_768.0 - 1.0
}

/// A value from -1 to 1 that changes smoothly over a distance of 1.
pub(crate) fn mottle(seed: u64, x: f32, y: f32) -> f32 {
    let blend = |from: f32, to: f32, at: f32| from + (to - from) * (at - libm::floorf(at));
    let row = |y| blend(cell(seed, x, y), cell(seed, x + 1.0, y), x);
    blend(row(y), row(y + 1.0), y)
}

/// Gaussian noise, drawn once. Each row of a frame reads it from a random place.
#[derive(Clone, Debug)]
pub(crate) struct Noise(Vec<i16>);

impl Noise {
    const PLACES: usize = 1 << 16;

    pub fn new(seed: u64, sigma: f32, width: usize) -> Self {
        let sample = |index: usize| {
            let bytes = hash([seed, index as u64]).to_le_bytes();
            let sum: i32 = bytes.into_iter().map(i32::from).sum();
            // Eight uniform bytes add up to a mean of 1020 and a deviation of 209.
            libm::roundf((sum - 1020) as f32 * sigma / 209.0).clamp(-255.0, 255.0) as i16
        };
        Self((0..Self::PLACES + width).map(sample).collect())
    }

    pub fn add_to(&self, row: &mut [u8], key: u64) {
        for (value, noise) in row.iter_mut().zip(&self.0[(key % Self::PLACES as u64) as usize..]) {
            *value = i16::from(*value).wrapping_add(*noise).clamp(0, 255) as u8;
        }
    }
}
