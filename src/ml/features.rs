//! A feature matrix with deduplicated rows.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_128;

/// Finite features of many cases. In a sparse graph, millions of nodes have only a few thousand
/// distinct rows, so models train on the distinct rows, weighted by frequency.
#[derive(Clone, Debug, Default)]
pub struct FeatureMatrix {
    width: usize,
    distinct_rows: Vec<f32>,
    case_row_indexes: Vec<u32>,
}

impl FeatureMatrix {
    /// Creates the features of `case_count` cases. `fill(case, row)` pushes the values of one case.
    ///
    /// # Panics
    /// If `fill` does not push exactly `width` values.
    pub fn from_fn(
        case_count: usize,
        width: usize,
        mut fill: impl FnMut(usize, &mut Vec<f32>),
    ) -> Self {
        // Collisions of a 128-bit hash are negligible.
        let mut row_by_hash: HashMap<u128, u32, foldhash::fast::FixedState> = HashMap::default();
        let mut distinct_rows = Vec::new();
        let rows = (0..case_count).map(|case| {
            let (start, next) = (distinct_rows.len(), row_by_hash.len() as u32);
            fill(case, &mut distinct_rows);
            assert_eq!(distinct_rows.len(), start + width, "fill must push {width} values");
            let row = *row_by_hash
                .entry(xxh3_128(bytemuck::cast_slice(&distinct_rows[start..])))
                .or_insert(next);
            if row != next {
                distinct_rows.truncate(start);
            }
            row
        });
        let case_row_indexes = rows.collect();
        distinct_rows.shrink_to_fit();
        Self { width, case_row_indexes, distinct_rows }
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Returns the features of `case`.
    pub fn case_features(&self, case: usize) -> &[f32] {
        self.row(self.case_row_indexes[case])
    }

    /// The number of distinct rows.
    pub(super) fn row_count(&self) -> usize {
        self.distinct_rows.len() / self.width
    }

    pub(super) fn row(&self, row: u32) -> &[f32] {
        &self.distinct_rows[row as usize * self.width..][..self.width]
    }

    /// Builds the training set from the cases for which `label_of` returns a label. Both classes
    /// get the same total weight, and the mean weight per case is 1.
    pub(super) fn build_balanced_examples(
        &self,
        label_of: impl Fn(usize) -> Option<bool>,
    ) -> Vec<TrainingExample> {
        let (mut counts, mut totals) = (vec![[0u32; 2]; self.row_count()], [0.0; 2]);
        for (case, &row) in self.case_row_indexes.iter().enumerate() {
            if let Some(positive) = label_of(case) {
                counts[row as usize][usize::from(positive)] += 1;
                totals[usize::from(positive)] += 1.0;
            }
        }
        let weights = totals.map(|total| (totals[0] + totals[1]) / 2.0 / total);
        let examples = (0..).zip(&counts).flat_map(|(row, counts)| {
            (0..2).filter(|&class| counts[class] > 0).map(move |class| TrainingExample {
                row,
                positive: class == 1,
                weight: f64::from(counts[class]) * weights[class],
            })
        });
        examples.collect()
    }
}

/// All training cases that share a feature row and a label.
#[derive(Clone, Copy)]
pub(super) struct TrainingExample {
    pub row: u32,
    pub positive: bool,
    pub weight: f64,
}

/// A binary classifier's predictions for the test cases.
#[derive(Clone, Debug)]
pub struct FitResult {
    /// The probability of the positive class for each test case, under equal class priors.
    pub probabilities: Vec<f32>,
    /// The importance of each feature. The sum is 1, or 0 if the model uses none.
    pub importance: Vec<f64>,
}

impl FitResult {
    /// Calls `predict_rows` once, for the log-odds of the distinct rows of `test_cases`.
    pub(super) fn new(
        features: &FeatureMatrix,
        test_cases: &[u32],
        predict_rows: impl FnOnce(&[u32]) -> Vec<f64>,
        feature_weights: &[f64],
    ) -> Self {
        let row_of = |&case: &u32| features.case_row_indexes[case as usize] as usize;
        let mut is_needed = vec![false; features.row_count()];
        test_cases.iter().for_each(|case| is_needed[row_of(case)] = true);
        let rows: Vec<u32> = (0..).zip(is_needed).filter(|row| row.1).map(|row| row.0).collect();
        let mut by_row = vec![0.0; features.row_count()];
        for (&row, log_odds) in rows.iter().zip(predict_rows(&rows)) {
            by_row[row as usize] = sigmoid(log_odds) as f32;
        }
        let total = feature_weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            probabilities: test_cases.iter().map(|case| by_row[row_of(case)]).collect(),
            importance: feature_weights.iter().map(|weight| weight / total).collect(),
        }
    }
}

pub(super) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}
