//! Standard errors of cross-validated scores, from the test cases instead of the few fold means.
//!
//! A metric is, to first order, a sum of one *influence value* per test case. Cases that share a
//! node or user are dependent, so their values are summed per cluster. Clusters are hashed into a
//! fixed number of groups (the random groups estimator), which makes the record of a fold small
//! and lets two methods be paired by subtracting their records.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::estimates::{MeanEstimate, compute_mean, compute_sample_variance};

/// The number of random groups, which bounds the degrees of freedom.
const GROUP_COUNT: usize = 256;

/// The factor on the test cases' variance.
///
/// In cross-validation each test case is also a training case for the others. If A's label
/// influences B's prediction, B's influences A's (Bengio and Grandvalet, 2004). That covariance is
/// between 0, for a stable model, and the variance itself, for one that fits only noise. The
/// midpoint keeps the simulated coverage nearest to 95% over all tasks.
const CROSS_VALIDATION_INFLATION: f64 = 1.5;

/// The influence values of one score, summed per random group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InfluenceSums {
    /// Sums by cluster. A case that is a pair, of two nodes or a user and an item, counts for both.
    by_cluster: Vec<f32>,
    /// Sums by pair; empty unless the cases are pairs.
    by_pair: Vec<f32>,
}

/// Returns the factor that turns a residual from the mean of `count` values into an influence
/// value, including Bessel's correction.
pub fn compute_residual_scale(count: f64) -> f64 {
    if count > 1.0 { 1.0 / (count * (count - 1.0)).sqrt() } else { 0.0 }
}

fn compute_group_sums(values: impl Iterator<Item = (u64, f64)>) -> Vec<f32> {
    let mut sums = vec![0.0; GROUP_COUNT];
    for (key, value) in values {
        sums[(xxh3_64(&key.to_le_bytes()) % GROUP_COUNT as u64) as usize] += value;
    }
    sums.into_iter().map(|sum| sum as f32).collect()
}

fn sum_powers(values: &[f32], exponent: i32) -> f64 {
    values.iter().map(|&value| f64::from(value).powi(exponent)).sum()
}

impl InfluenceSums {
    /// Records `(cluster, influence value)` for each case.
    pub fn from_clusters(cases: impl Iterator<Item = (u32, f64)>) -> Self {
        let by_cluster = compute_group_sums(cases.map(|(cluster, value)| (cluster.into(), value)));
        Self { by_cluster, by_pair: Vec::new() }
    }

    /// Records the influence on the mean of the values of `(cluster, value)` cases.
    pub fn from_mean(cases: &[(u32, f64)]) -> Self {
        let mean = compute_mean(cases.iter().map(|case| case.1)).unwrap_or_default();
        let scale = compute_residual_scale(cases.len() as f64);
        Self::from_clusters(cases.iter().map(|&(cluster, value)| (cluster, (value - mean) * scale)))
    }

    /// Records the influence `values` of cases that are unordered `pairs` of clusters.
    pub fn from_pairs(pairs: &[[u32; 2]], values: &[f64]) -> Self {
        let cases = || pairs.iter().zip(values.iter().copied());
        let endpoints = cases().flat_map(|(pair, value)| pair.map(|node| (node.into(), value)));
        let pair_key = |&[a, b]: &[u32; 2]| u64::from(a.max(b)) << 32 | u64::from(a.min(b));
        Self {
            by_cluster: compute_group_sums(endpoints),
            by_pair: compute_group_sums(cases().map(|(pair, value)| (pair_key(pair), value))),
        }
    }

    /// Adds `factor` times `other`.
    pub fn add_scaled_sums(&mut self, other: &Self, factor: f64) {
        for (sums, added) in
            [(&mut self.by_cluster, &other.by_cluster), (&mut self.by_pair, &other.by_pair)]
        {
            sums.resize(sums.len().max(added.len()), 0.0);
            sums.iter_mut().zip(added).for_each(|(sum, value)| *sum += factor as f32 * value);
        }
    }

    /// Returns the cluster-robust variance of the score. For pairs it is the dyadic-robust variance
    /// (Aronow, Samii and Assenova, 2015), and at least that of independent pairs.
    pub fn compute_variance(&self) -> f64 {
        let independent = sum_powers(&self.by_pair, 2);
        (sum_powers(&self.by_cluster, 2) - independent).max(independent)
    }

    /// Returns the degrees of freedom of [`Self::compute_variance`], which are few if few groups
    /// dominate it.
    fn compute_degrees_of_freedom(&self) -> f64 {
        let group_count = self.by_cluster.iter().filter(|&&sum| sum != 0.0).count() as f64;
        // For n normal values this ratio is about n.
        let effective_count = 3.0 * sum_powers(&self.by_cluster, 2).powi(2)
            / sum_powers(&self.by_cluster, 4).max(f64::MIN_POSITIVE);
        (effective_count.min(group_count) - 1.0).max(1.0)
    }
}

/// A score, or a paired difference of scores, on one fold.
#[derive(Clone, Debug, Default)]
pub struct FoldValue {
    /// The score or difference.
    pub value: f64,
    /// Its influence values.
    pub influence: InfluenceSums,
    /// Folds with the same number share one run of the detector. Equal numbers are adjacent.
    pub run: u32,
}

fn average_folds(folds: &[FoldValue]) -> FoldValue {
    let (mut average, weight) = (FoldValue::default(), 1.0 / folds.len() as f64);
    for fold in folds {
        average.value += weight * fold.value;
        average.influence.add_scaled_sums(&fold.influence, weight);
    }
    average
}

/// Returns the mean of two or more `folds` with its standard error.
///
/// The variance has three terms, combined with Satterthwaite's degrees of freedom: that of the
/// test cases; the variance between runs that the test cases do not explain, which is the
/// detector's seed variance; and the square of `resolution`, the change that one case can make,
/// since few cases can agree by chance.
pub fn estimate_mean(folds: &[FoldValue], resolution: f64) -> Option<MeanEstimate> {
    let mut runs: Vec<FoldValue> =
        folds.chunk_by(|a, b| a.run == b.run).map(average_folds).collect();
    if runs.len() == 1 {
        runs = folds.to_vec();
    }
    let observed_variance =
        compute_sample_variance(&Vec::from_iter(runs.iter().map(|run| run.value)))?;
    let (overall, run_count) = (average_folds(folds), runs.len() as f64);
    let deviation_variance = |mut run: FoldValue| {
        run.influence.add_scaled_sums(&overall.influence, -1.0);
        run.influence.compute_variance()
    };
    let explained_variance =
        runs.into_iter().map(deviation_variance).sum::<f64>() / (run_count - 1.0);
    let seed_variance = (observed_variance - explained_variance).max(0.0) / run_count;
    let case_variance = CROSS_VALIDATION_INFLATION * overall.influence.compute_variance();
    let variance = case_variance + seed_variance + resolution * resolution;
    let uncertainty = case_variance.powi(2) / overall.influence.compute_degrees_of_freedom()
        + seed_variance.powi(2) / (run_count - 1.0);
    let degrees_of_freedom = (variance * variance / uncertainty).min(GROUP_COUNT as f64).max(1.0);
    let between_run_fraction = seed_variance / variance;
    Some(MeanEstimate {
        mean: overall.value,
        standard_error: variance.sqrt(),
        degrees_of_freedom,
        between_run_fraction,
    })
}
