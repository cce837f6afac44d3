//! Logistic regression on binary indicators, each of which compares one feature with a threshold.

use super::features::{FeatureMatrix, FitResult, sigmoid};
use super::roc::RocCurve;

/// Full-batch steps of logistic regression. There are at most `2^(width + 1)` distinct examples.
const ITERATION_COUNT: usize = 1000;
/// Keeps the weights finite when the indicators separate the classes.
const L2_PENALTY: f64 = 1e-3;

/// Trains on those of the `case_count` cases for which `label_of` returns a label, and predicts
/// `test_cases`.
///
/// Each threshold maximises the magnitude of Youden's J for its feature alone. The weights come
/// from logistic regression on the indicators, with balanced class weights.
pub fn fit_threshold_model(
    features: &FeatureMatrix,
    case_count: usize,
    label_of: impl Fn(usize) -> Option<bool>,
    test_cases: &[u32],
) -> FitResult {
    let training: Vec<(usize, bool)> =
        (0..case_count).filter_map(|c| Some((c, label_of(c)?))).collect();
    let thresholds: Vec<f32> = (0..features.width())
        .map(|feature| {
            let values: Vec<f32> =
                training.iter().map(|&(c, _)| features.case_features(c)[feature]).collect();
            RocCurve::new(&values, |index| training[index].1).find_two_sided_threshold()
        })
        .collect();
    let indicators = FeatureMatrix::from_fn(case_count, features.width(), |case, row| {
        let comparisons = features
            .case_features(case)
            .iter()
            .zip(&thresholds)
            .map(|(value, threshold)| value >= threshold);
        // Centred indicators give an equivalent model, and gradient descent converges faster.
        row.extend(comparisons.map(|is_above| if is_above { 0.5 } else { -0.5 }));
    });

    let examples = indicators.build_balanced_examples(label_of);
    let total: f64 = examples.iter().map(|example| example.weight).sum();
    let (mut intercept, mut weights) = (0.0, vec![0.0; features.width()]);
    let log_odds = |intercept: f64, weights: &[f64], row: u32| {
        intercept
            + weights.iter().zip(indicators.row(row)).map(|(w, &x)| w * f64::from(x)).sum::<f64>()
    };
    // The curvature of the loss is at most a quarter of a row's squared norm, so this step size
    // cannot overshoot.
    let step_size = 4.0 / (1.0 + 0.25 * features.width() as f64);
    for _ in 0..ITERATION_COUNT {
        let mut gradients: Vec<f64> = weights.iter().map(|weight| L2_PENALTY * weight).collect();
        let mut intercept_gradient = 0.0;
        for example in &examples {
            let probability = sigmoid(log_odds(intercept, &weights, example.row));
            let residual =
                (probability - f64::from(u8::from(example.positive))) * example.weight / total;
            intercept_gradient += residual;
            gradients
                .iter_mut()
                .zip(indicators.row(example.row))
                .for_each(|(s, &x)| *s += residual * f64::from(x));
        }
        intercept -= step_size * intercept_gradient;
        weights
            .iter_mut()
            .zip(&gradients)
            .for_each(|(weight, gradient)| *weight -= step_size * gradient);
    }

    let predict_rows =
        |rows: &[u32]| rows.iter().map(|&row| log_odds(intercept, &weights, row)).collect();
    let magnitudes: Vec<f64> = weights.iter().map(|weight| weight.abs()).collect();
    FitResult::new(&indicators, test_cases, predict_rows, &magnitudes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learns_informative_feature_and_threshold_direction() {
        let features = FeatureMatrix::from_fn(200, 2, |case, row| {
            row.extend([(case % 7) as f32, case as f32])
        });
        let result = fit_threshold_model(
            &features,
            200,
            |case| (case % 2 == 0).then_some(case < 40),
            &Vec::from_iter(0..200),
        );
        assert!(result.importance[1] > 0.9);
        assert!(
            (0..200)
                .filter(|&case| case != 39)
                .all(|case| (result.probabilities[case] > 0.5) == (case < 40))
        );
    }
}
