//! Tracks against the truth.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use stillwatch_metrics::Bounds;
use stillwatch_metrics::tracks::{Error, Score, Sighting, score, without_distractors};

fn seen(frame: u64, id: i64, x: f64) -> Sighting {
    Sighting { frame, id, bounds: Bounds([x, 0.0, 12.0, 30.0]) }
}

#[test]
fn an_object_keeps_its_track_though_another_fits_better() {
    let truth = [seen(1, 1, 0.0), seen(2, 1, 0.0)];
    let reported = [seen(1, 7, 0.0), seen(2, 8, 0.0), seen(2, 7, 3.0)];
    let expected = Score { matched: 2, missed: 0, spurious: 1, switches: 0, identified: 2 };
    assert_eq!(score(&reported, &truth), Ok(expected));
    assert_eq!((expected.mota(), expected.idf1()), (Some(0.5), Some(0.8)));
}

#[test]
fn boxes_match_from_half_overlap() {
    let matched = |x| score(&[seen(1, 7, x)], &[seen(1, 1, 0.0)]).unwrap().matched;
    assert_eq!([matched(4.0), matched(4.1)], [1, 0]);
}

#[test]
fn identities_go_to_the_longest_overlap_and_not_to_the_most_pairs() {
    let (objects, tracks) = ([1, 1, 1, 1, 2], [7, 7, 7, 8, 7]);
    let rows =
        |ids: [i64; 5]| (0..).zip(ids).map(|(frame, id)| seen(frame, id, 0.0)).collect::<Vec<_>>();
    assert_eq!(score(&rows(tracks), &rows(objects)).unwrap().identified, 3);
}

#[test]
fn nothing_reported_misses_everything() {
    let score = score(&[], &[seen(1, 1, 0.0)]).unwrap();
    assert_eq!((score.mota(), score.idf1()), (Some(0.0), Some(0.0)));
}

#[test]
fn a_pairing_that_lapses_for_a_frame_loses_its_claim() {
    let truth = [seen(1, 1, 0.0), seen(2, 1, 0.0), seen(3, 1, 0.0)];
    let reported = [seen(1, 7, 0.0), seen(2, 7, 50.0), seen(3, 7, 3.0), seen(3, 8, 0.0)];
    assert_eq!(score(&reported, &truth).unwrap().switches, 1);
}

#[test]
fn an_id_twice_in_a_frame_is_refused() {
    let (once, twice) = ([seen(4, 1, 0.0)], [seen(4, 7, 0.0), seen(4, 7, 1.0)]);
    assert_eq!(score(&twice, &once), Err(Error::RepeatedId { side: "result", frame: 4, id: 7 }));
    assert_eq!(score(&[], &twice), Err(Error::RepeatedId { side: "truth", frame: 4, id: 7 }));
}

#[test]
fn only_the_box_that_is_paired_with_a_distractor_is_dropped() {
    let annotated = [seen(1, 1, 0.0), seen(1, 2, 3.0)];
    let reported = [seen(1, 7, 0.0), seen(1, 8, 3.0), seen(2, 8, 3.0)];
    let kept = without_distractors(&reported, &annotated, |it| it.id == 2);
    assert_eq!(kept, Ok(vec![reported[0], reported[2]]));
}

#[test]
fn a_chain_of_15_000_tracks_is_scored() {
    let rows = |lag| Vec::from_iter((0..45_000).map(|at| seen(at, (at as i64 + lag) / 3, 0.0)));
    let score = score(&rows(1), &rows(0)).unwrap();
    assert_eq!((score.switches, score.identified), (15_000, 30_000));
}

#[test]
fn a_heap_of_boxes_in_one_place_is_refused() {
    let heap = Vec::from_iter((0..1001).map(|id| seen(3, id, 0.0)));
    assert_eq!(score(&heap, &heap), Err(Error::TooManyOverlaps(3)));
}

proptest! {
    #![proptest_config(Config {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn the_truth_under_other_names_is_perfect(
        boxes in prop::collection::btree_map((0..9_u64, 0..6_i64), 0.0..40.0, 1..40),
    ) {
        let truth: Vec<_> = boxes.into_iter().map(|((frame, id), x)| seen(frame, id, x)).collect();
        let renamed: Vec<_> = truth.iter().rev().map(|&it| Sighting { id: 99 - it.id, ..it }).collect();
        let score = score(&renamed, &truth).unwrap();
        prop_assert_eq!((score.mota(), score.idf1()), (Some(1.0), Some(1.0)));
    }
}
