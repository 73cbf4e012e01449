//! CDnet's ranking of methods (Heras Evangelio, 2014, appendix B).

use crate::{Measure, Scores};
use alloc::{vec, vec::Vec};

/// Each method's rank, averaged over CDnet's seven measures (equation B.11).
///
/// The best rank is 1. Equal methods share the better rank, and one that lacks a measure comes last.
pub fn average_ranks(methods: &[Scores]) -> Vec<f64> {
    let merit = |scores: &Scores, measure: Measure| {
        scores[measure].map(|value| if measure.is_error() { -value } else { value })
    };
    let average_rank = |method| {
        let rank = |&measure: &Measure| {
            1 + methods
                .iter()
                .filter(|rival| merit(rival, measure) > merit(method, measure))
                .count()
        };
        Measure::CDNET.iter().map(rank).sum::<usize>() as f64 / Measure::CDNET.len() as f64
    };
    methods.iter().map(average_rank).collect()
}

/// The mean over categories of each method's [average rank](average_ranks) (equation B.12).
///
/// # Panics
/// If the categories do not all list the same number of methods.
pub fn ranks_across_categories(categories: &[impl AsRef<[Scores]>]) -> Vec<f64> {
    let mut sums = vec![0.0; categories.first().map_or(0, |methods| methods.as_ref().len())];
    for methods in categories.iter().map(AsRef::as_ref) {
        assert_eq!(methods.len(), sums.len(), "each category needs every method");
        sums.iter_mut().zip(average_ranks(methods)).for_each(|(sum, rank)| *sum += rank);
    }
    sums.into_iter().map(|sum| sum / categories.len() as f64).collect()
}
