//! Components against a flood fill.

use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_compute::Memory;
use stillwatch_frame::{Bitmap, Rect, Size};
use stillwatch_region::Components;

/// Each component's pixels as `(y, x)` in reading order, the largest component first.
fn flood_fill(mask: &Bitmap) -> Vec<Vec<(usize, usize)>> {
    let (mut left, mut found) = (mask.clone(), Vec::new());
    for y in 0..mask.size().height {
        for x in 0..mask.size().width {
            let (mut stack, mut pixels) = (vec![(y, x)], Vec::new());
            while let Some((y, x)) = stack.pop() {
                if left.get(x, y) {
                    left.fill_run(y, x..x + 1, false);
                    pixels.push((y, x));
                    let around = Rect::new(x, y, 1, 1).grown(1, mask.size());
                    stack.extend(around.rows().flat_map(|y| around.columns().map(move |x| (y, x))));
                }
            }
            pixels.sort();
            found.extend((!pixels.is_empty()).then_some(pixels));
        }
    }
    found.sort_by_key(|pixels| std::cmp::Reverse(pixels.len()));
    found
}

fn masks() -> impl Strategy<Value = Bitmap> {
    (1..140_usize, 1..28_usize, prop_oneof![0.0..1.0, 0.97..1.0]).prop_flat_map(
        |(width, height, density)| {
            prop::collection::vec(prop::bool::weighted(density), width * height).prop_map(
                move |bits| {
                    Bitmap::from_fn(Size::new(width, height), |x, y| bits[y * width + x]).unwrap()
                },
            )
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_largest_components_are_those_of_a_flood_fill(mask in masks(), min_area in 0..6_usize, most in 0..40_usize) {
        let mut components = Components::new(&mut Memory::default(), mask.size(), most).unwrap();
        components.label(&Bitmap::from_fn(mask.size(), |x, y| (x + y) % 3 == 0).unwrap(), 1);
        components.label(&mask, min_area);
        let expected: Vec<_> = flood_fill(&mask).into_iter().filter(|pixels| pixels.len() >= min_area).take(most).collect();
        prop_assert!(components.is_exact());
        prop_assert_eq!(components.list().len(), expected.len());
        for (index, (component, pixels)) in components.list().iter().zip(expected).enumerate() {
            let listed: Vec<_> = components.runs(index).flat_map(|(y, columns)| columns.map(move |x| (y, x))).collect();
            prop_assert_eq!(&listed, &pixels);
            prop_assert_eq!(component.area, pixels.len());
            let cells = pixels.iter().map(|&(y, x)| Rect::new(x, y, 1, 1));
            prop_assert_eq!(Some(component.bounds), cells.clone().reduce(Rect::union));
            let (x, y) = cells.map(Rect::centre).fold((0.0, 0.0), |sum, centre| (sum.0 + centre.x, sum.1 + centre.y));
            prop_assert!((component.centroid.x - x / pixels.len() as f32).abs() < 0.01);
            prop_assert!((component.centroid.y - y / pixels.len() as f32).abs() < 0.01);
        }
    }
}

#[test]
fn an_object_below_more_runs_than_fit_is_still_the_largest() {
    let (size, object) = (Size::new(321, 240), Rect::new(290, 215, 20, 20));
    let mut components = Components::new(&mut Memory::default(), size, 8).unwrap();
    for period in 2..=7 {
        let stripes =
            |x, y| x % period != 0 && y % 12 != 0 && !object.grown(2, size).contains(x, y);
        let mask = Bitmap::from_fn(size, |x, y| object.contains(x, y) || stripes(x, y)).unwrap();
        components.label(&mask, 1);
        assert!(!components.is_exact());
        assert_eq!((components.list()[0].bounds, components.list()[0].area), (object, 400));
    }
}

#[test]
fn memory_is_about_a_byte_and_a_half_a_pixel() {
    let (mut memory, size) = (Memory::rehearsal(), Size::new(640, 480));
    Components::new(&mut memory, size, 64).unwrap();
    assert!(memory.bytes() < size.area() * 155 / 100);
}
