//! The classifier on generated scenes.

use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_compute::Memory;
use stillwatch_frame::{Bitmap, Picture, Rect, Size};
use stillwatch_region::{Chamfer, Evidence, Fit, Verdict};

const SIZE: Size = Size::new(330, 250);
const RATIO: f32 = 1.5;

/// A tiled grey floor with sensor noise, and `colour` wherever `object` is set.
fn scene(object: Option<(&Bitmap, [u8; 3])>, tile_contrast: u8) -> Picture {
    let mut picture = Picture::new(&mut Memory::default(), SIZE, true).unwrap();
    let mut state = 1 + u32::from(object.is_some());
    for (x, y) in (0..SIZE.height).flat_map(|y| (0..SIZE.width).map(move |x| (x, y))) {
        let floor = [120 + tile_contrast * ((x / 9 + y / 7) % 2) as u8, 128, 128];
        let pixel = object.filter(|(mask, _)| mask.get(x, y)).map_or(floor, |(_, colour)| colour);
        picture.set_pixel(
            x,
            y,
            pixel.map(|value| {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                value - 2 + ((state >> 24) % 5) as u8
            }),
        );
    }
    picture
}

fn mask_of(rect: Rect) -> Bitmap {
    Bitmap::from_fn(SIZE, |x, y| rect.contains(x, y)).unwrap()
}

fn measure(frame: &Picture, background: &Picture, mask: &Bitmap, bounds: Rect) -> Evidence {
    Chamfer::new(&mut Memory::default(), 64).unwrap().measure(frame, background, mask, bounds)
}

/// Checks that the object is new, and that it is removed when the pictures change places.
fn assert_told_apart(object: &Bitmap, colour: [u8; 3], tiles: u8, mask: &Bitmap, bounds: Rect) {
    let (with, without) = (scene(Some((object, colour)), tiles), scene(None, tiles));
    let (put, taken) =
        (measure(&with, &without, mask, bounds), measure(&without, &with, mask, bounds));
    assert_eq!(put.verdict(RATIO), Some(Verdict::NewObject), "{put:?}");
    assert_eq!(taken.verdict(RATIO), Some(Verdict::RemovedObject), "{taken:?}");
    assert!(put.score() > 0.0);
    assert_eq!(put.score(), -taken.score());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn ellipses_of_any_size_are_told_apart_on_a_tiled_floor(
        x in 0..300_usize, y in 0..220_usize, width in 6..260_usize, height in 7..200_usize,
    ) {
        let bounds = Rect::new(x, y, width, height);
        let mask = Bitmap::from_fn(SIZE, |x, y| {
            let (pixel, centre) = (Rect::new(x, y, 1, 1).centre(), bounds.centre());
            ((pixel.x - centre.x) / width as f32).hypot((pixel.y - centre.y) / height as f32) < 0.5
        }).unwrap();
        assert_told_apart(&mask, [40, 128, 128], 16, &mask, bounds);
    }
}

#[test]
fn a_tiny_cup_is_seen_by_its_colour_alone() {
    let cup = Rect::new(100, 100, 6, 7);
    assert_told_apart(&mask_of(cup), [120, 112, 160], 0, &mask_of(cup), cup);
}

#[test]
fn a_mask_that_is_a_pixel_too_wide_still_fits() {
    let bag = Rect::new(100, 100, 30, 20);
    let wide = bag.grown(1, SIZE);
    assert_told_apart(&mask_of(bag), [40, 128, 128], 16, &mask_of(wide), wide);
}

#[test]
fn the_border_of_the_frame_is_no_outline() {
    for corner in [Rect::new(0, 0, 20, 12), Rect::new(310, 238, 20, 12)] {
        let (mask, colour) = (mask_of(corner), [40, 128, 128]);
        let evidence = measure(&scene(Some((&mask, colour)), 16), &scene(None, 16), &mask, corner);
        assert_eq!(evidence.outline, 20 + 12);
        assert_told_apart(&mask, colour, 16, &mask, corner);
    }
}

#[test]
fn a_neighbour_outside_the_bounds_is_no_outline() {
    let (bag, floor) = (Rect::new(50, 50, 40, 10), scene(None, 0));
    let mut mask = mask_of(bag);
    mask.fill_rect(Rect::new(91, 50, 10, 10), true);
    assert_eq!(measure(&floor, &floor, &mask, bag).outline, 2 * (40 + 10));
}

#[test]
fn without_an_outline_or_a_difference_there_is_no_verdict() {
    let (bag, all) = (Rect::new(50, 50, 40, 10), SIZE.rect());
    let (plain, tiled) = (scene(None, 0), scene(None, 30));
    for evidence in [
        measure(&plain, &tiled, &mask_of(all), all),
        measure(&plain, &tiled, &mask_of(Rect::default()), bag),
        measure(&plain, &tiled, &mask_of(bag), Rect::new(400, 400, 5, 5)),
        measure(&plain, &plain, &mask_of(bag), bag),
        measure(&tiled, &tiled, &mask_of(bag), bag),
    ] {
        assert_eq!((evidence.verdict(RATIO), evidence.score()), (None, 0.0));
    }
}

#[test]
fn the_ratio_decides_only_when_both_pictures_have_edges() {
    let frame = Fit { edges: 9, distance: 0.5 };
    let both = Evidence { outline: 20, frame, background: Fit { edges: 9, distance: 1.5 } };
    assert_eq!([1.9, 2.1].map(|ratio| both.verdict(ratio)), [Some(Verdict::NewObject), None]);
    let one = Evidence { background: Fit { edges: 0, distance: 4.0 }, ..both };
    assert_eq!(one.verdict(100.0), Some(Verdict::NewObject));
}
