//! The ROC curve and metrics derived from it. Ties are handled as in scikit-learn.

use super::confusion::ConfusionCounts;
use crate::stats::influence::compute_residual_scale;
use crate::util::sort_key::encode_ranking_key;

/// Cumulative class counts in descending order of score, with one point per distinct score.
#[derive(Clone, Debug)]
pub struct RocCurve {
    points: Vec<ThresholdCounts>,
}

/// The numbers of positive and negative cases with a score of at least `threshold`.
#[derive(Clone, Copy, Debug)]
struct ThresholdCounts {
    threshold: f32,
    positives: u32,
    negatives: u32,
}

const ROC_ORIGIN: ThresholdCounts =
    ThresholdCounts { threshold: f32::INFINITY, positives: 0, negatives: 0 };

/// Returns the indexes of `scores` in descending order of score. The sort is stable.
pub fn argsort_descending(scores: &[f32]) -> Vec<u32> {
    // Sorting integer keys is several times faster than comparing floats through an index.
    let mut keys: Vec<u64> =
        (0..).zip(scores).map(|(index, &s)| encode_ranking_key(index, s)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}

impl RocCurve {
    /// Builds the curve of `scores`. `is_positive(index)` returns the true label of a case.
    pub fn new(scores: &[f32], is_positive: impl Fn(usize) -> bool) -> Self {
        let order = argsort_descending(scores);
        Self::from_sorted(
            order.iter().map(|&index| (scores[index as usize], is_positive(index as usize))),
        )
    }

    /// Builds the curve of `(score, is_positive)` cases in descending order of score.
    pub fn from_sorted(cases: impl Iterator<Item = (f32, bool)>) -> Self {
        let (mut points, mut point) = (Vec::new(), ROC_ORIGIN);
        for (score, positive) in cases {
            if score != point.threshold {
                points.push(point);
                point.threshold = score;
            }
            point.positives += u32::from(positive);
            point.negatives += u32::from(!positive);
        }
        points.push(point);
        Self { points }
    }

    fn totals(&self) -> ThresholdCounts {
        self.points[self.points.len() - 1]
    }

    /// Returns the area under the curve, or `None` unless both classes occur.
    pub fn compute_auc(&self) -> Option<f64> {
        let pairs = f64::from(self.totals().positives) * f64::from(self.totals().negatives);
        let doubled_area = self.points.windows(2).map(|segment| {
            f64::from(segment[1].negatives - segment[0].negatives)
                * f64::from(segment[0].positives + segment[1].positives)
        });
        (pairs > 0.0).then(|| doubled_area.sum::<f64>() / 2.0 / pairs)
    }

    /// Returns each case's influence on [`Self::compute_auc`]: DeLong's placement value, centred
    /// and divided by the size of the case's class. The arguments are those of [`Self::new`].
    pub fn compute_auc_influences(
        &self,
        scores: &[f32],
        is_positive: impl Fn(usize) -> bool,
    ) -> Vec<f64> {
        let Some(auc) = self.compute_auc() else { return vec![0.0; scores.len()] };
        let [positives, negatives] =
            [self.totals().positives, self.totals().negatives].map(f64::from);
        let [positive_scale, negative_scale] = [positives, negatives].map(compute_residual_scale);
        let influence = |(index, &score): (usize, &f32)| {
            let point_index = self.points.partition_point(|point| point.threshold > score).max(1);
            let (above, inclusive) = (self.points[point_index - 1], self.points[point_index]);
            if is_positive(index) {
                let outranking = f64::from(above.negatives + inclusive.negatives) / 2.0;
                (1.0 - outranking / negatives - auc) * positive_scale
            } else {
                let outranking = f64::from(above.positives + inclusive.positives) / 2.0;
                (outranking / positives - auc) * negative_scale
            }
        };
        scores.iter().enumerate().map(influence).collect()
    }

    /// Returns the mean, over the positives, of the precision at each one's score.
    pub fn compute_average_precision(&self) -> Option<f64> {
        let weighted = self.points.windows(2).map(|segment| {
            let precision = f64::from(segment[1].positives)
                / f64::from(segment[1].positives + segment[1].negatives);
            f64::from(segment[1].positives - segment[0].positives) * precision
        });
        (self.totals().positives > 0)
            .then(|| weighted.sum::<f64>() / f64::from(self.totals().positives))
    }

    /// Returns Youden's J (recall minus false-positive rate), scaled to an integer so that ties are
    /// exact.
    fn compute_youden_index(&self, point: &ThresholdCounts) -> i64 {
        i64::from(point.positives) * i64::from(self.totals().negatives)
            - i64::from(point.negatives) * i64::from(self.totals().positives)
    }

    /// Returns the threshold that maximises Youden's J; the lowest one in a tie.
    pub fn find_best_threshold(&self) -> f32 {
        self.points
            .iter()
            .max_by_key(|point| self.compute_youden_index(point))
            .map_or(0.0, |point| point.threshold)
    }

    /// Returns the threshold that maximises the magnitude of Youden's J, so positives may be on
    /// either side.
    pub fn find_two_sided_threshold(&self) -> f32 {
        self.points
            .iter()
            .max_by_key(|point| self.compute_youden_index(point).abs())
            .map_or(0.0, |point| point.threshold)
    }

    fn to_confusion_counts(&self, point: ThresholdCounts) -> ConfusionCounts {
        ConfusionCounts {
            true_positives: point.positives.into(),
            false_positives: point.negatives.into(),
            false_negatives: (self.totals().positives - point.positives).into(),
            true_negatives: (self.totals().negatives - point.negatives).into(),
        }
    }

    /// Returns the confusion counts when scores of at least `threshold` are predicted positive.
    pub fn compute_counts_at_threshold(&self, threshold: f32) -> ConfusionCounts {
        let end_index = self.points.partition_point(|point| point.threshold >= threshold);
        self.to_confusion_counts(self.points[end_index.saturating_sub(1)])
    }

    /// Returns the highest threshold that predicts at least `fraction` of the cases positive, and
    /// its confusion counts.
    pub fn compute_counts_at_fraction(&self, fraction: f64) -> (f32, ConfusionCounts) {
        let predicted_count =
            |point: &ThresholdCounts| f64::from(point.positives + point.negatives);
        let index = self.points.partition_point(|point| {
            predicted_count(point) < fraction * predicted_count(&self.totals())
        });
        let point = self.points[index.min(self.points.len() - 1)];
        (point.threshold, self.to_confusion_counts(point))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn argsort_descending_treats_signed_zeros_as_equal() {
        assert_eq!(argsort_descending(&[-0.0, 2.0, -3.0, 0.0, 0.5, -1.0]), [1, 4, 0, 3, 5, 2]);
    }

    #[test]
    fn tied_scores_predict_all_cases_positive() {
        let curve = RocCurve::new(&[1.0; 6], |index| index < 4);
        assert_eq!(curve.compute_auc(), Some(0.5));
        assert_eq!(
            curve.compute_counts_at_threshold(curve.find_best_threshold()).f1_score(),
            Some(0.8)
        );
    }

    #[test]
    fn best_threshold_splits_separable_classes() {
        let curve = RocCurve::new(&[0.9, 0.7, 0.3, 0.1], |index| index < 2);
        assert_eq!(curve.find_best_threshold(), 0.7);
        assert_eq!(
            RocCurve::new(&[0.9, 0.7, 0.3, 0.1], |index| index == 3).find_two_sided_threshold(),
            0.3
        );
        assert_eq!(RocCurve::new(&[0.9], |_| true).compute_auc(), None);
    }
}
