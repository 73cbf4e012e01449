//! The tracker's parts, each alone.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::time::Duration;
use stillwatch_compute::Memory;
use stillwatch_frame::{Bitmap, Point, Rect, Size};
use stillwatch_track::*;

const STEP: Duration = Duration::from_millis(100);

fn coat(pixel: [u8; 3]) -> Vec<Tint> {
    (0..40).map(|row| Tint::new(pixel, row as f32 / 40.0)).collect()
}

#[test]
fn colours_follow_a_slow_change_that_a_fixed_model_would_lose() {
    let at = |step: u8| coat([90, 100 + step / 2, 190 - step / 2]);
    let mut model = ColourModel::default();
    model.adapt(&at(0), 0.1);
    let fixed = model;
    assert!((1..120).all(|step| model.adapt(&at(step), 0.5)));
    assert!(model.mismatch(&at(120)) < 0.5 && fixed.mismatch(&at(120)) > 3.0);
}

#[test]
fn colours_do_not_learn_a_passing_occluder_but_do_learn_a_lasting_change() {
    let (red, blue, mut model) =
        (coat([80, 105, 195]), coat([70, 170, 110]), ColourModel::default());
    assert!((0..50).all(|_| model.adapt(&red, 0.1)));
    let before = model.density(red[20]);
    assert!((0..15).all(|_| !model.adapt(&blue, 0.1)));
    assert_eq!(model.density(red[20]), before);
    assert!((0..200).filter(|_| model.adapt(&blue, 0.1)).count() > 150);
    assert!(model.density(blue[20]) > model.density(red[20]));
}

#[test]
fn clusters_go_by_probability_and_by_affinity() {
    let row = |weigh: fn(f32) -> (f32, [f32; 2])| {
        let sample = |x: u8| {
            let (probability, [first, second]) = weigh(x.into());
            let mut affinity = [second; MAX_CLUSTERS];
            affinity[0] = first;
            Sample { at: [x.into(), 0.0], probability, affinity }
        };
        let mut pair = [Cluster { centre: [10.0, 0.0], spread: [5.0, 5.0], mass: 0.0 }; 2];
        fit_clusters(&mut pair, &Vec::from_iter((0..=20).map(sample)), 10);
        pair.map(|cluster| cluster.centre[0].round())
    };
    assert_eq!(row(|x| (f32::from(x <= 8.0), [1.0, 1.0])), [4.0, 4.0]);
    assert_eq!(row(|x| (1.0, if x < 11.0 { [0.01, 1.0] } else { [1.0, 0.01] })), [15.0, 5.0]);
}

#[test]
fn perspective_is_not_misled_by_a_few_giants() {
    let mut perspective = Perspective::default();
    for sighting in 0..400_u16 {
        let row = f32::from(100 + sighting * 37 % 200);
        let height = if sighting > 30 && sighting % 5 == 0 { row } else { row / 4.0 };
        perspective.learn(
            row,
            Build { width: height / 3.0, height, area: height * height / 5.0 },
            0.1,
        );
    }
    assert!((perspective.at(200.0).unwrap().height - 50.0).abs() < 2.0);
}

#[test]
fn footprints_name_who_was_there_at_the_time() {
    let mut footprints = Footprints::new(&mut Memory::default()).unwrap();
    let (kind, state, since) = (Kind::Pedestrian, TrackState::Visible, Duration::ZERO);
    for step in 0..200 {
        // One walker after another takes the same way, ten seconds apart.
        let (id, bounds) = (1 + step as u64 / 100, Rect::new(step % 100 * 3, 50, 20, 50));
        let track =
            Track { id, bounds, velocity: Point::default(), kind, label: None, state, since };
        footprints.record(STEP * step as u32, [track].into_iter());
    }
    let nearest =
        |y, seconds| footprints.nearest(Rect::new(150, y, 10, 10), Duration::from_secs(seconds));
    assert_eq!(
        [nearest(95, 5), nearest(95, 15), nearest(95, 10), nearest(150, 5)],
        [Some(1), Some(2), None, None]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn one_prediction_equals_many_shorter_ones(
        steps in 1..20_u8, seconds in 0.01..2.0_f32, agility in 0.0..50.0_f32,
    ) {
        let mut once = Kalman::new(5.0, 2.0, 10.0);
        let mut often = once;
        once.predict(seconds, agility);
        (0..steps).for_each(|_| often.predict(seconds / f32::from(steps), agility));
        [&mut once, &mut often].into_iter().for_each(|filter| filter.correct(20.0, 3.0));
        prop_assert!((once.position - often.position).abs() < 0.01);
        prop_assert!((once.velocity - often.velocity).abs() < 0.01);
    }

    #[test]
    fn exactly_the_cells_under_a_moving_blob_are_marked(
        columns in 1..90_usize, rows in 1..60_usize, radius in 4..14_usize,
    ) {
        let (size, grid) = (Size::new(70, 45), Size::new(columns, rows));
        let mut blobs = Blobs::new(&mut Memory::default(), size).unwrap();
        for middle in [20, 24, 28, 32] {
            let from_middle = |x: usize, y: usize| x.abs_diff(middle) + y.abs_diff(22);
            let ring = |x, y| (radius - 2..=radius).contains(&from_middle(x, y));
            blobs.find(&Bitmap::from_fn(size, ring).unwrap(), None, 1);
            blobs.follow(STEP, Duration::ZERO);
        }
        let span = |cell: usize, cells: usize, pixels: usize| {
            cell * pixels / cells..((cell + 1) * pixels).div_ceil(cells)
        };
        let under = |x, y| Rect::spanning(span(x, columns, size.width), span(y, rows, size.height));
        let expected = Bitmap::from_fn(grid, |x, y| blobs.mask().count_in(under(x, y)) > 0).unwrap();
        let mut cells = Bitmap::from_fn(grid, |_, _| true).unwrap();
        mark_cells(&blobs, 1, &mut cells);
        prop_assert_eq!(cells, expected);
    }

    #[test]
    fn motion_is_on_from_a_moving_frame_until_a_hold_time_after_the_last(
        moving in prop::collection::vec(prop::bool::weighted(0.2), 0..100),
    ) {
        let (mut debounce, mut on) = (Debounce::default(), false);
        for (frame, &moves) in moving.iter().enumerate() {
            let motion = moves.then_some(Rect::new(0, 0, 1, 1));
            let switch = debounce.update(motion, STEP * frame as u32, STEP, STEP * 4);
            let lately = moving[frame.saturating_sub(3)..=frame].contains(&true);
            prop_assert_eq!(switch.map(|switch| switch.started), (lately != on).then_some(lately));
            on = lately;
        }
    }
}
