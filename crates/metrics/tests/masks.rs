//! Pixel measures, their averages and the ranking.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use stillwatch_metrics::{Confusion, Measure, Scores, average_ranks, ranks_across_categories};

fn counts(
    [true_positives, false_positives, false_negatives, true_negatives]: [u64; 4],
) -> Confusion {
    Confusion { true_positives, false_positives, false_negatives, true_negatives }
}

#[test]
fn every_measure_matches_a_worked_example() {
    let scores = counts([6, 4, 2, 16]).scores();
    let expected = [
        0.75, 0.8, 0.2, 0.25, 21.428_571, 0.6, 0.666_667, 0.775, 0.774_597, 0.774_194, 22.5, 0.5,
        0.785_714,
    ];
    for (measure, expected) in Measure::ALL.into_iter().zip(expected) {
        assert!((scores[measure].unwrap() - expected).abs() < 1e-6, "{measure:?}");
    }
}

#[test]
fn a_video_without_foreground_has_no_recall_and_stays_out_of_its_mean() {
    let empty = counts([0, 0, 0, 9]).scores();
    assert_eq!(empty[Measure::Recall], None);
    let mean = Scores::mean(&[empty, counts([1, 1, 1, 1]).scores()]);
    assert_eq!((mean[Measure::Recall], mean[Measure::Specificity]), (Some(0.5), Some(0.75)));
}

#[test]
fn ranks_average_the_seven_measures_then_the_categories() {
    let [perfect, eager, shy] =
        [[10, 0, 0, 90], [10, 10, 0, 80], [4, 0, 6, 90]].map(|it| counts(it).scores());
    assert_eq!(average_ranks(&[perfect, eager, shy]), [1.0, 16.0 / 7.0, 2.0]);
    assert_eq!(ranks_across_categories(&[[perfect, shy], [shy, shy]])[1], (11.0 / 7.0 + 1.0) / 2.0);
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn counts_follow_the_labels(
        pixels in prop::collection::vec((any::<u8>(), prop::sample::select(&[0, 50, 85, 170, 255_u8][..])), 0..600),
    ) {
        let mut expected = [0; 4];
        for pixel in &pixels {
            match pixel {
                (128.., 255) => expected[0] += 1,
                (128.., 0 | 50) => expected[1] += 1,
                (_, 255) => expected[2] += 1,
                (_, 0 | 50) => expected[3] += 1,
                _ => {}
            }
        }
        let (mask, truth): (Vec<u8>, Vec<u8>) = pixels.into_iter().unzip();
        let mut confusion = Confusion::default();
        confusion.add(&mask, &truth);
        prop_assert_eq!(confusion, counts(expected));
    }
}
