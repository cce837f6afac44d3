//! Classification and ranking metrics: precision, recall, F1, accuracy and NDCG.

use crate::stats::estimates::{compute_mean, compute_ratio};

/// The confusion matrix of a binary classifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the field names are self-explanatory")]
pub struct ConfusionCounts {
    pub true_positives: u64,
    pub false_positives: u64,
    pub false_negatives: u64,
    pub true_negatives: u64,
}

impl ConfusionCounts {
    /// The number of actual positives.
    pub fn support(&self) -> u64 {
        self.true_positives + self.false_negatives
    }

    /// The fraction of predicted positives that are actual positives.
    pub fn precision(&self) -> Option<f64> {
        compute_ratio(self.true_positives, self.true_positives + self.false_positives)
    }

    /// The fraction of actual positives that are predicted positive.
    pub fn recall(&self) -> Option<f64> {
        compute_ratio(self.true_positives, self.support())
    }

    /// The fraction of actual negatives that are predicted positive.
    pub fn false_positive_rate(&self) -> Option<f64> {
        compute_ratio(self.false_positives, self.false_positives + self.true_negatives)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1_score(&self) -> Option<f64> {
        compute_ratio(
            2 * self.true_positives,
            self.true_positives + self.false_positives + self.support(),
        )
    }
}

impl std::ops::Add for ConfusionCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            true_positives: self.true_positives + other.true_positives,
            false_positives: self.false_positives + other.false_positives,
            false_negatives: self.false_negatives + other.false_negatives,
            true_negatives: self.true_negatives + other.true_negatives,
        }
    }
}

/// The one-versus-rest confusion counts of each class of a multiclass classifier.
#[derive(Clone, Debug)]
pub struct MulticlassCounts(Vec<ConfusionCounts>);

impl MulticlassCounts {
    /// Counts `[true class, predicted class]` cases.
    pub fn new(class_count: usize, cases: &[[u32; 2]]) -> Self {
        let mut classes = vec![ConfusionCounts::default(); class_count];
        for &[truth, predicted] in cases {
            if truth == predicted {
                classes[truth as usize].true_positives += 1;
            } else {
                classes[truth as usize].false_negatives += 1;
                classes[predicted as usize].false_positives += 1;
            }
        }
        for class in &mut classes {
            class.true_negatives = cases.len() as u64 - class.support() - class.false_positives;
        }
        Self(classes)
    }

    /// The counts of each class.
    pub fn per_class_counts(&self) -> &[ConfusionCounts] {
        &self.0
    }

    /// Returns the fraction of cases that are classified correctly.
    pub fn compute_accuracy(&self) -> Option<f64> {
        compute_ratio(
            self.0.iter().map(|c| c.true_positives).sum(),
            self.0.iter().map(ConfusionCounts::support).sum(),
        )
    }

    /// Returns the mean F1 of the classes that occur or are predicted.
    pub fn compute_macro_f1(&self) -> Option<f64> {
        compute_mean(self.0.iter().filter_map(ConfusionCounts::f1_score))
    }
}

/// Returns the recall and NDCG of a ranking of at most `cutoff` items. `hits` yields whether each
/// ranked item is relevant. `relevant_count` is the total number of relevant items, at least 1.
pub fn compute_recall_and_ndcg(
    hits: impl Iterator<Item = bool>,
    relevant_count: usize,
    cutoff: usize,
) -> (f64, f64) {
    let gain = |rank: usize| 1.0 / libm::log2(rank as f64 + 2.0);
    let ranks = hits.enumerate().filter(|&(_, hit)| hit);
    let (hit_count, dcg) =
        ranks.fold((0.0, 0.0), |(n, sum), (rank, _)| (n + 1.0, sum + gain(rank)));
    if hit_count == 0.0 {
        return (0.0, 0.0);
    }
    (
        hit_count / relevant_count as f64,
        dcg / (0..relevant_count.min(cutoff)).map(gain).sum::<f64>(),
    )
}
