//! Rank statistics: Spearman's correlation, and Friedman's test with Nemenyi's critical difference.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::estimates::SIGNIFICANCE_LEVEL;
use super::friedman_distribution::compute_p_value;

/// Returns the rank of each value, from 1 for the smallest. Ties get the mean of their ranks.
pub fn compute_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut lower_count) = (vec![0.0; values.len()], 0.0);
    for ties in order.chunk_by(|&a, &b| values[a] == values[b]) {
        ties.iter().for_each(|&index| ranks[index] = lower_count + (ties.len() as f64 + 1.0) / 2.0);
        lower_count += ties.len() as f64;
    }
    ranks
}

/// Returns the ranks minus their mean.
fn compute_centred_ranks(values: &[f64]) -> Vec<f64> {
    compute_ranks(values).into_iter().map(|rank| rank - (values.len() as f64 + 1.0) / 2.0).collect()
}

fn compute_dot_product(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Returns Spearman's rank correlation, or `None` if `x` or `y` is constant.
pub fn compute_spearman_correlation(x: &[f64], y: &[f64]) -> Option<f64> {
    let (x, y) = (compute_centred_ranks(x), compute_centred_ranks(y));
    let scale = (compute_dot_product(&x, &x) * compute_dot_product(&y, &y)).sqrt();
    (scale > 0.0).then(|| compute_dot_product(&x, &y) / scale)
}

/// Returns the 95% confidence interval of a rank correlation, or `None` if `sample_size` is below
/// 4. It uses Fisher's transformation with Bonett and Wright's (2000) variance.
pub fn compute_spearman_interval(correlation: f64, sample_size: usize) -> Option<(f64, f64)> {
    let cases = Some(sample_size as f64).filter(|&cases| cases > 3.0)?;
    // A correlation of ±1 occurs by chance in small samples, and would give an interval of width 0.
    let max_correlation = 1.0 - 12.0 / (cases * (cases * cases - 1.0));
    let centre = libm::atanh(correlation.clamp(-max_correlation, max_correlation));
    let half_width = Normal::standard().inverse_cdf(1.0 - SIGNIFICANCE_LEVEL / 2.0)
        * ((1.0 + correlation * correlation / 2.0) / (cases - 3.0)).sqrt();
    Some((
        libm::tanh(centre - half_width).min(correlation),
        libm::tanh(centre + half_width).max(correlation),
    ))
}

/// Friedman's test of whether some methods rank consistently above others across blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct FriedmanTest {
    /// Each method's mean rank, from 1 for the smallest values.
    pub mean_ranks: Vec<f64>,
    /// The chi-squared statistic, corrected for ties.
    pub statistic: f64,
    /// The p-value for the null hypothesis that the methods are exchangeable within each block. It
    /// is exact for small designs, a seeded Monte Carlo estimate for medium ones, and the
    /// chi-squared approximation for large ones.
    pub p_value: f64,
    /// The smallest significant difference in mean rank, by Nemenyi's test.
    pub critical_difference: f64,
}

impl FriedmanTest {
    /// Runs the test on `blocks`, each with one value per method. Returns `None` for fewer than two
    /// blocks or methods.
    pub fn from_blocks(blocks: &[Vec<f64>]) -> Option<Self> {
        let method_count = blocks.get(1).map(Vec::len).filter(|&method_count| method_count > 1)?;
        let centred: Vec<Vec<f64>> =
            blocks.iter().map(|block| compute_centred_ranks(block)).collect();
        let sums: Vec<f64> = (0..method_count)
            .map(|method| centred.iter().map(|block| block[method]).sum())
            .collect();
        let sum_of_squares: f64 =
            centred.iter().map(|block| compute_dot_product(block, block)).sum();
        let (count, k) = (blocks.len() as f64, method_count as f64);
        let statistic = if sum_of_squares > 0.0 {
            (k - 1.0) * compute_dot_product(&sums, &sums) / sum_of_squares
        } else {
            0.0
        };
        Some(Self {
            mean_ranks: sums.iter().map(|sum| sum / count + (k + 1.0) / 2.0).collect(),
            statistic,
            p_value: compute_p_value(&centred, statistic),
            critical_difference: compute_normal_range_quantile(method_count)
                * (k * (k + 1.0) / (12.0 * count)).sqrt(),
        })
    }
}

/// Returns the 95% quantile of the range of `count` independent standard normal values.
fn compute_normal_range_quantile(count: usize) -> f64 {
    const INTEGRATION_STEP: f64 = 0.1;
    let normal = Normal::standard();
    // Any of the values can be the minimum, and the others must then be within `range` above it.
    let range_cdf = |range: f64| {
        let density = |low: f64| {
            normal.pdf(low) * (normal.cdf(low + range) - normal.cdf(low)).powi(count as i32 - 1)
        };
        count as f64
            * INTEGRATION_STEP
            * (-80..80).map(|step| density(f64::from(step) * INTEGRATION_STEP)).sum::<f64>()
    };
    let (mut low, mut high) = (0.0_f64, 16.0);
    while high - low > 1e-9 {
        let middle = low.midpoint(high);
        *if range_cdf(middle) < 1.0 - SIGNIFICANCE_LEVEL { &mut low } else { &mut high } = middle;
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn perfect_correlation_in_small_sample_is_not_significant() {
        assert!(compute_spearman_interval(1.0, 5).unwrap().0 < 0.0);
        assert!(compute_spearman_interval(1.0, 12).unwrap().0 > 0.9);
        assert_eq!(compute_spearman_interval(0.5, 3), None);
        assert_eq!(compute_spearman_correlation(&[1.0, 1.0], &[1.0, 2.0]), None);
    }
}
