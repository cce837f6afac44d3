//! Scores, tests and boosting against scikit-learn, SciPy and XGBoost.

use commlab::data::Dataset;
use commlab::internals::{
    AnomalyFeatureExtractor, BoostingParams, FriedmanTest, InfluenceSums, MeanEstimate,
    MulticlassCounts, Rng, RocCurve, Runner, StructuralFeatures, compute_recall_and_ndcg,
    compute_spearman_correlation, create_rng,
};
use commlab::progress::Unwatched;
use commlab::study::Study;
use rand::RngExt;
use serde_json::{Value, json};

use super::{build_small_dataset, load_sample};
use crate::support::run_oracle;

/// Calls the oracle's `function` on each case, and asserts that the values agree within
/// `tolerance`.
pub fn assert_matches_oracle(function: &str, tolerance: f64, cases: Vec<(Value, Vec<f64>)>) {
    let (cases, actual): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let expected = run_oracle("learning", &json!({ "function": function, "cases": cases }));
    let expected: Vec<Vec<f64>> = serde_json::from_value(expected).unwrap();
    assert_eq!(actual.concat().len(), expected.concat().len());
    for (actual, expected) in actual.iter().zip(&expected) {
        assert!(
            actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
            "{function}: {actual:?}, {expected:?}"
        );
    }
}

pub fn generate_cases(
    generate_case: impl Fn(&mut Rng) -> (Value, Vec<f64>),
) -> Vec<(Value, Vec<f64>)> {
    (0..40).map(|seed| generate_case(&mut create_rng(seed))).collect()
}

#[test]
fn ranking_metrics_match_scikit_learn_with_ties() {
    let cases = generate_cases(|rng| {
        let levels = [2, 5, 1024][rng.random_range(0..3usize)];
        let scores: Vec<f32> =
            (0..60).map(|_| rng.random_range(-levels..levels) as f32 / 2.0).collect();
        let truth: Vec<bool> =
            (0..60).map(|index| index == 0 || index > 1 && rng.random_bool(0.3)).collect();
        let ranking = RocCurve::new(&scores, |index| truth[index]);
        let (best, fixed) = (
            ranking.compute_counts_at_threshold(ranking.find_best_threshold()),
            ranking.compute_counts_at_threshold(0.5),
        );
        let youden = best.recall().unwrap() - best.false_positive_rate().unwrap();
        let actual = [
            ranking.compute_auc(),
            ranking.compute_average_precision(),
            Some(youden),
            fixed.precision(),
            fixed.recall(),
            fixed.f1_score(),
        ];
        (json!({ "scores": scores, "truth": truth }), actual.map(Option::unwrap_or_default).into())
    });
    assert_matches_oracle("ranking", 1e-12, cases);
}

#[test]
fn auc_variance_matches_delong() {
    let cases = generate_cases(|rng| {
        let scores: Vec<f32> = (0..50).map(|_| rng.random_range(0..12) as f32).collect();
        let truth: Vec<bool> =
            (0..50).map(|index| index < 2 || index > 3 && rng.random_bool(0.3)).collect();
        let is_positive = |index: usize| truth[index];
        let influences =
            RocCurve::new(&scores, is_positive).compute_auc_influences(&scores, is_positive);
        let variance = influences.iter().map(|value| value * value).sum();
        (json!({ "scores": scores, "truth": truth }), vec![variance])
    });
    assert_matches_oracle("delong_variance", 1e-12, cases);
}

#[test]
fn cluster_robust_variances_match_oracle_on_average() {
    // Random groups make one estimate noisy, so the mean ratio over the cases is compared.
    let (requests, variances): (Vec<_>, Vec<_>) = generate_cases(|rng| {
        let node_effects: Vec<f64> = (0..400).map(|_| rng.random::<f64>() - 0.5).collect();
        let mut pairs: Vec<[u32; 2]> =
            (0..1500).map(|_| [rng.random_range(0..200), rng.random_range(200..400)]).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let add_effects = |pair: &[u32; 2]| {
            pair.map(|node| node_effects[node as usize]).iter().sum::<f64>() + rng.random::<f64>()
                - 0.5
        };
        let values: Vec<f64> = pairs.iter().map(add_effects).collect();
        let by_first_node = InfluenceSums::from_clusters(
            pairs.iter().map(|pair| pair[0]).zip(values.iter().copied()),
        );
        let variances = vec![
            by_first_node.compute_variance(),
            InfluenceSums::from_pairs(&pairs, &values).compute_variance(),
        ];
        (json!({ "pairs": pairs, "values": values }), variances)
    })
    .into_iter()
    .unzip();
    let exact =
        run_oracle("learning", &json!({ "function": "cluster_variances", "cases": requests }));
    for kind in 0..2 {
        let ratios = variances
            .iter()
            .enumerate()
            .map(|(case, actual)| actual[kind] / exact[case][kind].as_f64().unwrap());
        let mean_ratio = ratios.sum::<f64>() / variances.len() as f64;
        assert!((mean_ratio - 1.0).abs() < 0.05, "kind {kind}: {mean_ratio}");
    }
}

#[test]
fn classification_metrics_and_ndcg_match_scikit_learn() {
    let cases = generate_cases(|rng| {
        let cases: Vec<[u32; 2]> =
            (0..15).map(|_| [rng.random_range(0..6), rng.random_range(2..8)]).collect();
        let (truth, predicted): (Vec<_>, Vec<_>) =
            cases.iter().map(|case| (case[0], case[1])).unzip();
        let counts = MulticlassCounts::new(9, &cases);
        (
            json!({ "truth": truth, "predicted": predicted }),
            vec![counts.compute_accuracy().unwrap(), counts.compute_macro_f1().unwrap()],
        )
    });
    assert_matches_oracle("classes", 1e-12, cases);
    let cases = generate_cases(|rng| {
        let relevant: Vec<bool> =
            (0..30).map(|index| index == 29 || rng.random_bool(0.2)).collect();
        let count = relevant.iter().filter(|&&relevant| relevant).count();
        let (_, ndcg) = compute_recall_and_ndcg(relevant.iter().copied().take(5), count, 5);
        (json!({ "relevant": relevant, "length": 5 }), vec![ndcg])
    });
    assert_matches_oracle("ndcg", 1e-12, cases);
}

#[test]
fn error_metrics_match_exported_predictions() {
    let data = build_small_dataset();
    let folds = (2..20)
        .find(|folds| data.ratings.as_ref().unwrap().len().is_multiple_of(*folds as usize))
        .unwrap_or(2);
    let study = Study { folds, ..Study::new("rating", &["louvain"]).unwrap() };
    let results = study.run(data.clone()).unwrap();
    let row = results.find_row("louvain/degree").unwrap();
    let predictions =
        Runner::new(&study, data).unwrap().predict(&row.id, Vec::new(), &mut Unwatched).unwrap();
    let (truth, predicted): (Vec<_>, Vec<_>) =
        predictions.collect_sorted_rows().iter().map(|row| (row[2], row[3])).unzip();
    let mean_square =
        row.metrics["rmse"].folds.iter().flatten().map(|rmse| rmse * rmse).sum::<f64>()
            / f64::from(folds);
    let actual = vec![mean_square.sqrt(), row.metric_mean("mae").unwrap()];
    assert_matches_oracle(
        "errors",
        1e-4,
        vec![(json!({ "truth": truth, "predicted": predicted }), actual)],
    );
}

#[test]
fn corrected_t_test_matches_scipy() {
    let cases = generate_cases(|rng| {
        let folds = rng.random_range(2..11);
        let values: Vec<f64> =
            (0..folds * rng.random_range(1..4)).map(|_| rng.random::<f64>() - 0.3).collect();
        let estimate = MeanEstimate::from_fold_scores(&values, folds).unwrap();
        let (low, high) = estimate.compute_confidence_interval(1);
        (
            json!({ "values": values, "folds": folds }),
            vec![low, high, estimate.compute_one_sided_p_value()],
        )
    });
    assert_matches_oracle("corrected_t", 1e-7, cases);
}

#[test]
fn spearman_and_friedman_match_scipy_with_ties() {
    let cases = generate_cases(|rng| {
        let methods = rng.random_range(4..16);
        let block = |_| {
            (0..methods)
                .map(|index| f64::from(if index == 0 { 9 } else { rng.random_range(0..5) }))
                .collect()
        };
        let blocks: Vec<Vec<f64>> = (0..methods / 2).map(block).collect();
        let test = FriedmanTest::from_blocks(&blocks).unwrap();
        let actual = vec![
            compute_spearman_correlation(&blocks[0], &blocks[1]).unwrap(),
            test.statistic,
            test.critical_difference,
        ];
        (json!({ "blocks": blocks }), actual)
    });
    assert_matches_oracle("rank_tests", 1e-6, cases);
}

/// Trains both implementations on 80% of the nodes, with the paper's features of Louvain's
/// communities.
pub fn assert_boosting_matches_xgboost(data: &Dataset) {
    let louvain = commlab::detect::build(&"louvain".parse().unwrap()).unwrap();
    let communities = louvain.detect(&data.graph, 0, &mut Unwatched).unwrap().communities;
    let structure = StructuralFeatures::new(&data.graph);
    let features =
        AnomalyFeatureExtractor::new(&data.graph, &structure, &communities, &mut Unwatched)
            .unwrap()
            .compute_paper_features();
    let truth: Vec<bool> =
        data.labels.as_ref().unwrap().of_nodes().iter().map(|&class| class == 0).collect();
    let is_training: Vec<bool> = (0..truth.len()).map(|node| node % 5 != 0).collect();
    let boosting = BoostingParams { round_count: 100, max_depth: 4, learning_rate: 0.1 };
    let test_cases: Vec<u32> = (0..truth.len() as u32).step_by(5).collect();
    let fitted =
        boosting.fit(&features, |node| is_training[node].then_some(truth[node]), &test_cases);
    let auc = RocCurve::new(&fitted.probabilities, |index| truth[index * 5]).compute_auc().unwrap();
    assert!(auc > 0.65);
    let rows: Vec<_> = (0..truth.len()).map(|node| features.case_features(node)).collect();
    assert_matches_oracle(
        "boosted_auc",
        0.01,
        vec![(json!({ "features": rows, "truth": truth, "is_training": is_training }), vec![auc])],
    );
}

#[test]
fn boosting_auc_matches_xgboost() {
    assert_boosting_matches_xgboost(&load_sample("fraud:nodes=10000"));
}
