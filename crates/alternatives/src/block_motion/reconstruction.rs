//! Morphological reconstruction of masks, in which pixels are joined by their sides.

use stillwatch_compute::{Engine, Memory, OutOfMemory};
use stillwatch_frame::{Bitmap, Size};
use stillwatch_region::RankFilter;

/// Makes `marker` the parts of `mask` that it touches.
pub fn reconstruct(marker: &mut Bitmap, mask: &Bitmap) {
    marker.combine(mask, |marker, mask| marker & mask);
    let (height, mut has_grown) = (mask.size().height, !marker.is_empty());
    while core::mem::take(&mut has_grown) {
        for y in (0..height).chain((0..height).rev()) {
            if marker.row(y) == mask.row(y) {
                continue;
            }
            for run in mask.runs(y) {
                let marked =
                    |y: usize| if y < height { marker.count_run(y, run.clone()) } else { 0 };
                if marked(y) < run.len()
                    && marked(y.wrapping_sub(1)) + marked(y) + marked(y + 1) > 0
                {
                    marker.fill_run(y, run, true);
                    has_grown = true;
                }
            }
        }
    }
}

#[derive(Debug)]
pub struct Reconstruction {
    marker: Bitmap,
}

impl Reconstruction {
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        Ok(Self { marker: Bitmap::new(memory, size)? })
    }

    /// Keeps the whole of each part that survives an erosion.
    pub fn open(&mut self, engine: &Engine, mask: &mut Bitmap, radius: usize) {
        RankFilter::all(radius).vote(engine, mask, &mut self.marker);
        reconstruct(&mut self.marker, mask);
        core::mem::swap(mask, &mut self.marker);
    }

    /// The same for the background.
    pub fn close(&mut self, engine: &Engine, mask: &mut Bitmap, radius: usize) {
        if !mask.is_empty() {
            invert(mask);
            self.open(engine, mask, radius);
            invert(mask);
        }
    }
}

fn invert(mask: &mut Bitmap) {
    mask.words_mut().iter_mut().for_each(|word| *word = !*word);
    mask.trim();
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn reconstruction_is_dilation_within_the_mask_until_nothing_changes(
            width in 1..70_usize, height in 1..14_usize, bytes in prop::collection::vec(any::<u8>(), 1000),
        ) {
            let size = Size::new(width, height);
            let mask = Bitmap::from_fn(size, |x, y| bytes[y * 70 + x] > 100).unwrap();
            let mut marker = Bitmap::from_fn(size, |x, y| bytes[y * 70 + x] % 64 == 0).unwrap();
            let mut expected = Bitmap::from_fn(size, |x, y| marker.get(x, y) && mask.get(x, y)).unwrap();
            loop {
                let is_set = |(x, y): (usize, usize)| x < width && y < height && expected.get(x, y);
                let near = |x: usize, y: usize| [(x, y), (x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
                let grown = Bitmap::from_fn(size, |x, y| mask.get(x, y) && near(x, y).into_iter().any(is_set)).unwrap();
                if core::mem::replace(&mut expected, grown) == expected {
                    break;
                }
            }
            reconstruct(&mut marker, &mask);
            prop_assert_eq!(marker, expected);
        }
    }

    #[test]
    fn opening_and_closing_remove_specks_and_holes_and_keep_thin_limbs() {
        let (size, engine) = (Size::new(40, 30), Engine::default());
        let body = |x, y| {
            (10..20).contains(&x) && (10..20).contains(&y) || y == 12 && (20..30).contains(&x)
        };
        let mut mask =
            Bitmap::from_fn(size, |x, y| body(x, y) != [(3, 3), (15, 15)].contains(&(x, y)))
                .unwrap();
        let mut reconstruction = Reconstruction::new(&mut Memory::default(), size).unwrap();
        reconstruction.open(&engine, &mut mask, 1);
        reconstruction.close(&engine, &mut mask, 2);
        assert_eq!(mask, Bitmap::from_fn(size, body).unwrap());
    }
}
