//! Histogram-based gradient boosting for binary classification, with balanced class weights.
//!
//! The objective and the regularisation are XGBoost's defaults (Chen and Guestrin, 2016). Sums have
//! a fixed order, so the model is the same on every target.

mod bins;
mod tree;

use wide::f32x8;

use self::bins::BinnedMatrix;
use self::tree::{RegressionTree, TreeBuilder};
use super::features::{FeatureMatrix, FitResult, TrainingExample};
use crate::linalg::simd_math::sigmoid;

/// Larger classes are subsampled to this many distinct rows. With a few dozen features, more rows
/// no longer improve the model.
const MAX_EXAMPLES_PER_CLASS: usize = 100_000;
/// The number of rows that pass through a tree together, which keeps them in the L1 cache.
const PREDICTION_BATCH_SIZE: usize = 64;

/// The hyperparameters of a boosted model.
#[derive(Clone, Copy, Debug)]
pub struct BoostingParams {
    /// The number of trees.
    pub round_count: usize,
    /// The maximum depth of each tree.
    pub max_depth: usize,
    /// The learning rate: the factor on each tree's leaf values.
    pub learning_rate: f32,
}

impl BoostingParams {
    /// Trains on the cases for which `label_of` returns a label, and predicts `test_cases`.
    ///
    /// # Complexity
    /// O(`round_count` × `max_depth` × rows × features).
    pub fn fit(
        &self,
        features: &FeatureMatrix,
        label_of: impl Fn(usize) -> Option<bool>,
        test_cases: &[u32],
    ) -> FitResult {
        let all_examples = features.build_balanced_examples(label_of);
        let examples = [false, true].map(|label| subsample_class(&all_examples, label));
        drop(all_examples);
        let mut split_gains = vec![0.0; features.width()];
        let trees = match examples.iter().any(Vec::is_empty) {
            true => Vec::new(),
            false => self.train_trees(features, &examples.concat(), &mut split_gains),
        };
        let predict_rows = |rows: &[u32]| {
            let mut log_odds = vec![0.0; rows.len()];
            let batches = rows.chunks(PREDICTION_BATCH_SIZE);
            for (batch, sums) in batches.zip(log_odds.chunks_mut(PREDICTION_BATCH_SIZE)) {
                let batch: Vec<&[f32]> = batch.iter().map(|&row| features.row(row)).collect();
                trees.iter().for_each(|tree| tree.add_predictions(&batch, sums));
            }
            log_odds
        };
        FitResult::new(features, test_cases, predict_rows, &split_gains)
    }

    fn train_trees(
        &self,
        features: &FeatureMatrix,
        examples: &[TrainingExample],
        split_gains: &mut [f64],
    ) -> Vec<RegressionTree> {
        let matrix = BinnedMatrix::new(features, examples);
        let to_lanes = |value: fn(&TrainingExample) -> f32| {
            let mut lanes = vec![f32x8::ZERO; examples.len().div_ceil(8)];
            let values = bytemuck::cast_slice_mut::<_, f32>(&mut lanes).iter_mut();
            values.zip(examples).for_each(|(slot, example)| *slot = value(example));
            lanes
        };
        let labels = to_lanes(|example| f32::from(u8::from(example.positive)));
        let weights = to_lanes(|example| example.weight as f32);
        // Balanced classes make the prior log-odds 0.
        let mut log_odds = to_lanes(|_| 0.0);
        let mut derivatives = vec![[0.0; 2]; 8 * log_odds.len()];
        let mut builder = TreeBuilder::new(&matrix, *self, split_gains);
        let train_tree = |_| {
            let inputs = log_odds.iter().zip(&labels).zip(&weights);
            for (((&score, &label), &weight), output) in inputs.zip(derivatives.chunks_mut(8)) {
                let clamped = score.fast_max(f32x8::splat(-16.0)).fast_min(f32x8::splat(16.0));
                let probability = sigmoid(clamped);
                let gradients = ((probability - label) * weight).to_array();
                let hessians = (probability * (1.0 - probability) * weight).to_array();
                (0..8).for_each(|lane| output[lane] = [gradients[lane], hessians[lane]]);
            }
            builder.build_tree(&derivatives, bytemuck::cast_slice_mut(&mut log_odds))
        };
        (0..self.round_count).map(train_tree).collect()
    }
}

/// Returns the examples with `label`. Above [`MAX_EXAMPLES_PER_CLASS`] they are a systematic
/// sample, proportional to weight, with the same total weight.
fn subsample_class(examples: &[TrainingExample], label: bool) -> Vec<TrainingExample> {
    let class = || examples.iter().filter(move |example| example.positive == label);
    if class().count() <= MAX_EXAMPLES_PER_CLASS {
        return class().copied().collect();
    }
    let step = class().map(|example| example.weight).sum::<f64>() / MAX_EXAMPLES_PER_CLASS as f64;
    let mut remainder = step / 2.0;
    let sample = class().filter_map(|example| {
        remainder += example.weight;
        let weight = (remainder / step).floor() * step;
        remainder -= weight;
        (weight > 0.0).then_some(TrainingExample { weight, ..*example })
    });
    sample.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST_PARAMS: BoostingParams =
        BoostingParams { round_count: 30, max_depth: 3, learning_rate: 0.3 };

    #[test]
    fn learns_interaction_and_ignores_constant_feature() {
        let features = FeatureMatrix::from_fn(400, 3, |case, row| {
            row.extend([(case % 20) as f32, 7.0, (case / 20) as f32]);
        });
        let label = |case: usize| case % 20 >= 5 && case / 20 < 12;
        let test_cases: Vec<u32> = (0..400).step_by(7).collect();
        let result =
            TEST_PARAMS.fit(&features, |case| (case % 7 != 0).then(|| label(case)), &test_cases);
        for (&case, &probability) in test_cases.iter().zip(&result.probabilities) {
            assert_eq!(probability > 0.5, label(case as usize), "case {case}");
        }
        assert_eq!(result.importance[1], 0.0);
    }

    #[test]
    fn single_class_predicts_probability_one_half() {
        let features = FeatureMatrix::from_fn(9, 1, |case, row| row.push(case as f32));
        assert_eq!(TEST_PARAMS.fit(&features, |_| Some(true), &[0, 8]).probabilities, [0.5; 2]);
    }

    #[test]
    fn subsampling_preserves_class_weight_and_high_weight_examples() {
        let example = |row| TrainingExample {
            row,
            positive: true,
            weight: [1.0, 5e4][usize::from(row == 9)],
        };
        let examples: Vec<TrainingExample> = (0..250_000).map(example).collect();
        let sample = subsample_class(&examples, true);
        let total: f64 = sample.iter().map(|example| example.weight).sum();
        assert!(sample.len() <= MAX_EXAMPLES_PER_CLASS && (total - 299_999.0).abs() < 3.0);
        assert!(sample.iter().any(|example| example.row == 9 && example.weight > 4.9e4));
    }
}
