//! Means, ratios, confidence intervals and t-tests for cross-validation scores.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The significance level of every test. The confidence level of intervals is 1 minus this.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// Smaller differences are rounding errors, and are treated as 0.
const ROUNDING_TOLERANCE: f64 = 1e-12;

/// Returns `numerator / denominator`, or `None` if `denominator` is 0.
pub fn compute_ratio(numerator: u64, denominator: u64) -> Option<f64> {
    (denominator > 0).then(|| numerator as f64 / denominator as f64)
}

/// Returns the arithmetic mean, or `None` if `values` is empty.
pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (count, sum) =
        values.into_iter().fold((0.0, 0.0), |(count, sum), v| (count + 1.0, sum + v));
    (count > 0.0).then(|| sum / count)
}

/// Returns the unbiased variance, which is undefined for fewer than two values.
pub fn compute_sample_variance(values: &[f64]) -> Option<f64> {
    let mean = compute_mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    Some(values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}

/// A mean with its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeanEstimate {
    /// The mean.
    pub mean: f64,
    /// The standard error of the mean.
    pub standard_error: f64,
    /// The degrees of freedom of the standard error.
    pub degrees_of_freedom: f64,
    /// The fraction of the squared error that comes from variation between runs.
    pub between_run_fraction: f64,
}

impl MeanEstimate {
    /// Returns the mean of two or more scores from repeats of `fold_count`-fold cross-validation.
    ///
    /// Folds share most of their training data, so their scores are not independent. Nadeau and
    /// Bengio (2003) add the ratio of test to training size to the `1 / count` that scales the
    /// variance.
    pub fn from_fold_scores(values: &[f64], fold_count: u32) -> Option<Self> {
        let count = values.len() as f64;
        let variance =
            compute_sample_variance(values)? * (1.0 / count + 1.0 / f64::from(fold_count - 1));
        Some(Self {
            mean: compute_mean(values.iter().copied())?,
            standard_error: variance.sqrt(),
            degrees_of_freedom: count - 1.0,
            between_run_fraction: 1.0,
        })
    }

    fn t_distribution(&self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.degrees_of_freedom)
            .expect("degrees_of_freedom must be positive")
    }

    /// Returns the two-sided confidence interval, with Bonferroni's correction: `interval_count`
    /// such intervals all cover their true values with probability 95%.
    pub fn compute_confidence_interval(&self, interval_count: usize) -> (f64, f64) {
        let tail = SIGNIFICANCE_LEVEL / 2.0 / interval_count as f64;
        let half_width = self.t_distribution().inverse_cdf(1.0 - tail) * self.standard_error;
        (self.mean - half_width, self.mean + half_width)
    }

    /// Returns the one-sided p-value for the null hypothesis that the mean is at most 0. A tie in
    /// every fold gives 0.5 or more.
    pub fn compute_one_sided_p_value(&self) -> f64 {
        if self.standard_error > ROUNDING_TOLERANCE {
            self.t_distribution().sf(self.mean / self.standard_error)
        } else if self.mean > ROUNDING_TOLERANCE {
            0.0
        } else {
            1.0
        }
    }
}

/// Adjusts `p_values` by Holm's method, which controls the family-wise error rate.
pub fn apply_holm_correction(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut running_max) = (vec![0.0; p_values.len()], 0.0_f64);
    for (rank, index) in order.into_iter().enumerate() {
        running_max = running_max.max(p_values[index] * (p_values.len() - rank) as f64).min(1.0);
        corrected[index] = running_max;
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_correction_preserves_p_value_order() {
        assert_eq!(
            apply_holm_correction(&[0.04, 0.01, 0.03125, 0.9]),
            [0.09375, 0.04, 0.09375, 0.9]
        );
    }

    #[test]
    fn zero_variance_gives_p_value_of_zero_or_one() {
        let tie = MeanEstimate::from_fold_scores(&[0.0, 1e-17, 0.0, 0.0, 1e-17], 5).unwrap();
        assert_eq!(tie.compute_one_sided_p_value(), 1.0);
        assert_eq!(
            MeanEstimate::from_fold_scores(&[0.25; 5], 5).unwrap().compute_one_sided_p_value(),
            0.0
        );
        assert_eq!(MeanEstimate::from_fold_scores(&[0.25], 5), None);
    }
}
