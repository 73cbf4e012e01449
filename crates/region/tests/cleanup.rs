//! Votes against counting by hand, and the steps of a clean-up.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_frame::{Bitmap, Rect, Size};
use stillwatch_region::{Cleaner, RankFilter, Recipe};

prop_compose! {
    fn masks()((width, height) in prop_oneof![(1..100_usize, 1..40_usize), (1..40_usize, 120..270_usize), (500..1100_usize, 1..9_usize)])
              (boxes in prop::collection::vec((0..width, 0..height, 1..12_usize, 1..12_usize), 0..width * height / 100 + 2),
               size in Just(Size::new(width, height))) -> Bitmap {
        let mut mask = Bitmap::new(&mut Memory::default(), size).unwrap();
        for (index, (x, y, width, height)) in boxes.into_iter().enumerate() {
            mask.fill_rect(Rect::new(x, y, width, height), index % 2 == 0);
        }
        mask
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_vote_counts_the_window_at_every_level(
        mask in masks(), radius in prop_oneof![8 => 0..5_usize, 1 => 5..16_usize], share in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0_f32],
    ) {
        let (size, side) = (mask.size(), 2 * radius + 1);
        let needed = (((side * side) as f32 * share) as usize + 1).min(side * side);
        let expected = Bitmap::from_fn(size, |x, y| {
            let is_set = |at: &usize| match (x + at % side).checked_sub(radius).filter(|&x| x < size.width) {
                Some(x) => mask.get(x, (y + at / side).saturating_sub(radius).min(size.height - 1)),
                None => needed == side * side,
            };
            (0..side * side).filter(is_set).count() >= needed
        }).unwrap();
        for level in Level::available() {
            let mut found = mask.clone();
            RankFilter::share(radius, share).vote(&Engine::inline(level), &mask, &mut found);
            prop_assert!(found == expected, "{}", level.name());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_sampled_vote_counts_a_grid_at_every_level(mask in masks(), radius in 0..16_usize, share in 0.0..0.95_f32) {
        let (size, spacing) = (mask.size(), radius.div_ceil(3).max(1));
        let (reach, side) = (radius / spacing * spacing, radius / spacing * 2 + 1);
        let needed = ((side * side) as f32 * share) as usize + 1;
        let expected = Bitmap::from_fn(size, |x, y| {
            let middle = y / spacing * spacing + spacing / 2;
            let is_set = |at: &usize| match (x + at % side * spacing).checked_sub(reach).filter(|&x| x < size.width) {
                Some(x) => mask.get(x, (middle + at / side * spacing).saturating_sub(reach).min(size.height - 1)),
                None => needed == side * side,
            };
            (0..side * side).filter(is_set).count() >= needed
        }).unwrap();
        for level in Level::available() {
            let mut found = mask.clone();
            RankFilter::sampled(radius, share).vote(&Engine::inline(level), &mask, &mut found);
            prop_assert!(found == expected, "{}", level.name());
        }
    }
}

fn cleaned(recipe: Recipe, raw: impl FnMut(usize, usize) -> bool) -> Bitmap {
    let (size, raw) = (Size::new(70, 50), Bitmap::from_fn(Size::new(70, 50), raw).unwrap());
    let mut out = raw.clone();
    Cleaner::new(&mut Memory::default(), size).unwrap().clean(
        &Engine::default(),
        &raw,
        recipe,
        &mut out,
    );
    out
}

#[test]
fn closing_bridges_narrow_gaps_only() {
    let bars = |x: usize, _| matches!(x, 10..20 | 24..30 | 35..40);
    let closed = cleaned(Recipe { closing_radius: 2, ..Recipe::default() }, bars);
    assert_eq!(closed.runs(20).collect::<Vec<_>>(), [10..30, 35..40]);
}

#[test]
fn only_small_enclosed_holes_are_filled() {
    let [small, large, open] =
        [Rect::new(5, 5, 6, 6), Rect::new(20, 5, 20, 20), Rect::new(50, 46, 4, 4)];
    let raw = |x, y| ![small, large, open].iter().any(|hole| hole.contains(x, y));
    let filled = cleaned(Recipe { largest_hole: 100, ..Recipe::default() }, raw);
    assert_eq!([small, large, open].map(|hole| filled.count_in(hole)), [36, 0, 0]);
}
