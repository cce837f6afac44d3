//! Quantile binning of the training rows.

use crate::ml::features::{FeatureMatrix, TrainingExample};

/// The maximum number of bins per feature.
pub const MAX_BINS: usize = 64;
/// Quantiles are estimated from at most this many rows.
const MAX_QUANTILE_SAMPLE: usize = 10_000;

/// A feature that varies among the training rows.
pub struct BinnedColumn {
    /// The feature's index in [`FeatureMatrix`].
    pub feature: usize,
    /// A value is in bin `i` if it exceeds exactly `i` of these ascending thresholds.
    pub thresholds: Vec<f32>,
}

/// The bin of each training example in each column, in row-major order.
pub struct BinnedMatrix {
    pub columns: Vec<BinnedColumn>,
    pub row_count: usize,
    bins: Vec<u8>,
}

impl BinnedMatrix {
    /// Bins `examples`. The thresholds depend on no other row of `features`.
    pub fn new(features: &FeatureMatrix, examples: &[TrainingExample]) -> Self {
        let stride = examples.len().div_ceil(MAX_QUANTILE_SAMPLE);
        let bin_column = |feature: usize| {
            let sample = examples.iter().step_by(stride);
            let mut values: Vec<f32> =
                sample.map(|example| features.row(example.row)[feature]).collect();
            values.sort_unstable_by(f32::total_cmp);
            let thresholds = compute_bin_thresholds(&values);
            (!thresholds.is_empty()).then_some(BinnedColumn { feature, thresholds })
        };
        let columns: Vec<BinnedColumn> = (0..features.width()).filter_map(bin_column).collect();
        let mut bins = Vec::with_capacity(examples.len() * columns.len());
        for example in examples {
            let row = features.row(example.row);
            bins.extend(columns.iter().map(|column| {
                column.thresholds.partition_point(|&threshold| threshold < row[column.feature])
                    as u8
            }));
        }
        Self { columns, row_count: examples.len(), bins }
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[u8] {
        &self.bins[row as usize * self.columns.len()..][..self.columns.len()]
    }
}

/// Returns thresholds that divide `sorted` into bins of about equal size, or one bin per distinct
/// value if there are at most [`MAX_BINS`].
fn compute_bin_thresholds(sorted: &[f32]) -> Vec<f32> {
    let runs = || sorted.chunk_by(|a, b| a == b);
    let (mut remaining_runs, mut thresholds) = (runs().count(), Vec::new());
    let (mut bin_start, mut bin_end) = (0, 0);
    for run in runs() {
        (bin_end, remaining_runs) = (bin_end + run.len(), remaining_runs - 1);
        let remaining_bins = MAX_BINS - thresholds.len();
        let is_full = (bin_end - bin_start) * remaining_bins >= sorted.len() - bin_start;
        if remaining_runs > 0 && (is_full || remaining_runs < remaining_bins) {
            // The midpoint of two adjacent floats can round up to the larger one.
            let next = sorted[bin_end];
            thresholds.push(Some(run[0].midpoint(next)).filter(|&x| x < next).unwrap_or(run[0]));
            bin_start = bin_end;
        }
    }
    thresholds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uses_midpoints_for_low_cardinality_and_quantiles_otherwise() {
        assert_eq!(compute_bin_thresholds(&[0.0, 0.0, 0.0, 0.0, 1.0, 4.0]), [0.5, 2.5]);
        assert!(compute_bin_thresholds(&[3.0; 5]).is_empty());
        let uniform: Vec<f32> = (0..6400).map(|value| value as f32).collect();
        let expected: Vec<f32> = (1..64).map(|bin| bin as f32 * 100.0 - 0.5).collect();
        assert_eq!(compute_bin_thresholds(&uniform), expected);
    }
}
