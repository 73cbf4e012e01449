//! Bitmaps and boxes against sets of pixels.

use proptest::{prelude::*, test_runner::RngSeed};
use std::collections::BTreeSet;
use stillwatch_compute::{Memory, Persist, Reader};
use stillwatch_frame::{Bitmap, MAX_SIDE, Rect, Size};

fn pixels(rect: Rect) -> BTreeSet<(usize, usize)> {
    (0..rect.height).flat_map(|y| (0..rect.width).map(move |x| (rect.x + x, rect.y + y))).collect()
}

fn rects() -> impl Strategy<Value = Rect> {
    (0..80_usize, 0..6_usize, 0..80_usize, 0..6_usize)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_bitmap_holds_the_pixels_that_were_filled(
        width in prop_oneof![1..130_usize, Just(32), Just(64)], height in 1..8_usize, start: bool,
        fills in prop::collection::vec((rects(), any::<bool>()), 0..8), probe in rects(),
    ) {
        let size = Size::new(width, height);
        let mut bitmap = Bitmap::new(&mut Memory::default(), size).unwrap();
        bitmap.fill(start);
        let mut model = pixels(if start { size.rect() } else { Rect::default() });
        for (rect, value) in fills {
            bitmap.fill_rect(rect, value);
            model = if value { &model | &(&pixels(rect) & &pixels(size.rect())) } else { &model - &pixels(rect) };
        }
        prop_assert_eq!(&bitmap, &Bitmap::from_fn(size, |x, y| model.contains(&(x, y))).unwrap());
        prop_assert_eq!(&bitmap, &Bitmap::from_array(bitmap.to_array().view()).unwrap());
        prop_assert_eq!((bitmap.count(), bitmap.count_in(probe)), (model.len(), (&model & &pixels(probe)).len()));
        prop_assert!(pixels(probe).iter().all(|&(x, y)| bitmap.get(x, y) == model.contains(&(x, y))));
        for y in 0..height {
            let columns: Vec<_> = (0..width).filter(|&x| model.contains(&(x, y))).collect();
            let runs = columns.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len());
            prop_assert!(bitmap.runs(y).eq(runs));
        }
        let mut other = Bitmap::from_fn(size, |x, y| probe.contains(x, y)).unwrap();
        other.combine(&bitmap, |mine, theirs| theirs & !mine);
        prop_assert_eq!(other.count(), (&model - &pixels(probe)).len());
    }

    #[test]
    fn boxes_meet_and_join_as_their_pixels_do(a in rects(), b in rects()) {
        let (shared, either) = (&pixels(a) & &pixels(b), &pixels(a) | &pixels(b));
        prop_assert_eq!(&pixels(a.intersection(b)), &shared);
        prop_assert_eq!(a.overlaps(b), !shared.is_empty());
        prop_assert_eq!(a.iou(b), shared.len() as f32 / either.len().max(1) as f32);
        prop_assert!(pixels(a.union(b)).is_superset(&either));
    }
}

#[test]
fn boxes_grow_only_up_to_the_image() {
    let (rect, size) = (Rect::new(1, 4, 3, 2), Size::new(10, 7));
    assert_eq!(rect.union(Rect::new(6, 0, 1, 1)), Rect::new(1, 0, 6, 6));
    assert_eq!(rect.grown(2, size), Rect::new(0, 2, 6, 5));
    assert_eq!(rect.enlarged(3, Size::new(10, 20)), Rect::new(3, 12, 7, 6));
    assert_eq!(size.reduced(3), Size::new(4, 3));
}

#[test]
fn saved_bits_past_the_width_and_huge_boxes_are_refused() {
    let mut bitmap = Bitmap::new(&mut Memory::default(), Size::new(3, 1)).unwrap();
    assert!(bitmap.load(&mut Reader(&[0b0111, 0, 0, 0])).is_ok());
    assert!(bitmap.load(&mut Reader(&[0b1000, 0, 0, 0])).is_err());
    let mut bytes = Vec::new();
    Rect::new(0, 0, MAX_SIDE + 1, 1).save(&mut bytes);
    assert!(Reader(&bytes).read::<Rect>().is_err());
}
