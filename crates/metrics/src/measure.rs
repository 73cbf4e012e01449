//! The measures that follow from a confusion matrix, and their averages.

use crate::Confusion;
use core::ops::Index;

/// A measure of segmentation quality, from true and false positives and negatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// TP / (TP + FN), also called sensitivity.
    Recall,
    /// TN / (TN + FP).
    Specificity,
    /// FP / (FP + TN).
    FalsePositiveRate,
    /// FN / (TP + FN).
    FalseNegativeRate,
    /// The percentage of wrong classifications.
    PercentWrong,
    /// TP / (TP + FP).
    Precision,
    /// The harmonic mean of precision and recall.
    FMeasure,
    /// The mean of recall and specificity: the area under a one-point ROC curve.
    BalancedAccuracy,
    /// The geometric mean of recall and specificity.
    GeometricMean,
    /// The harmonic mean of recall and specificity.
    HarmonicMean,
    /// The percentage by which balanced accuracy falls short of 1.
    PercentBalancedError,
    /// TP / (TP + FP + FN), the Jaccard index.
    Similarity,
    /// The share of right classifications.
    Accuracy,
}

use Measure::*;

impl Measure {
    /// Every measure, CDnet's first.
    pub const ALL: [Self; 13] = [
        Recall,
        Specificity,
        FalsePositiveRate,
        FalseNegativeRate,
        PercentWrong,
        Precision,
        FMeasure,
        BalancedAccuracy,
        GeometricMean,
        HarmonicMean,
        PercentBalancedError,
        Similarity,
        Accuracy,
    ];

    /// The seven measures by which CDnet ranks methods.
    pub const CDNET: &[Self] = Self::ALL.split_at(7).0;

    /// The name in reports, such as `false_positive_rate`.
    pub const fn name(self) -> &'static str {
        match self {
            Recall => "recall",
            Specificity => "specificity",
            FalsePositiveRate => "false_positive_rate",
            FalseNegativeRate => "false_negative_rate",
            PercentWrong => "percent_wrong",
            Precision => "precision",
            FMeasure => "f_measure",
            BalancedAccuracy => "balanced_accuracy",
            GeometricMean => "geometric_mean",
            HarmonicMean => "harmonic_mean",
            PercentBalancedError => "percent_balanced_error",
            Similarity => "similarity",
            Accuracy => "accuracy",
        }
    }

    /// Whether the measure counts errors, so that less is better.
    pub const fn is_error(self) -> bool {
        matches!(self, FalsePositiveRate | FalseNegativeRate | PercentWrong | PercentBalancedError)
    }

    /// The value for `counts`. There is none where it would divide by zero.
    pub fn of(self, counts: &Confusion) -> Option<f64> {
        let &Confusion { true_positives, false_positives, false_negatives, true_negatives } =
            counts;
        let share =
            |part: u64, rest: u64| (part + rest > 0).then(|| part as f64 / (part + rest) as f64);
        let (right, wrong) = (true_positives + true_negatives, false_positives + false_negatives);
        let rates = || Recall.of(counts).zip(Specificity.of(counts));
        match self {
            Recall => share(true_positives, false_negatives),
            Specificity => share(true_negatives, false_positives),
            FalsePositiveRate => share(false_positives, true_negatives),
            FalseNegativeRate => share(false_negatives, true_positives),
            PercentWrong => Some(100.0 * share(wrong, right)?),
            Precision => share(true_positives, false_positives),
            FMeasure => share(2 * true_positives, wrong),
            BalancedAccuracy => rates().map(|(a, b)| a.midpoint(b)),
            GeometricMean => rates().map(|(a, b)| libm::sqrt(a * b)),
            HarmonicMean => rates().map(|(a, b)| 2.0 * a * b / (a + b).max(f64::MIN_POSITIVE)),
            PercentBalancedError => Some(100.0 * (1.0 - BalancedAccuracy.of(counts)?)),
            Similarity => share(true_positives, wrong),
            Accuracy => share(right, wrong),
        }
    }
}

/// Every [`Measure`] for one video, or their means over several. Index it by measure.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scores([Option<f64>; Measure::ALL.len()]);

impl Confusion {
    /// Every measure of these counts.
    pub fn scores(&self) -> Scores {
        Scores(Measure::ALL.map(|measure| measure.of(self)))
    }
}

impl Scores {
    /// Each measure's mean over the parts that have it.
    ///
    /// CDnet averages videos into categories, then categories into an overall score, so that a
    /// category weighs the same however many videos or pixels it has.
    pub fn mean(parts: &[Self]) -> Self {
        Self(Measure::ALL.map(|measure| {
            let values = parts.iter().filter_map(|part| part[measure]);
            let count = values.clone().count();
            (count > 0).then(|| values.sum::<f64>() / count as f64)
        }))
    }
}

impl Index<Measure> for Scores {
    type Output = Option<f64>;

    fn index(&self, measure: Measure) -> &Option<f64> {
        &self.0[measure as usize]
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Scores {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Measure::ALL.map(|measure| (measure.name(), self[measure])))
    }
}
