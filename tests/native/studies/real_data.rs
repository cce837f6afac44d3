//! The tasks on real data, against reference values from an independent Python prototype.

use commlab::data::Dataset;
use commlab::internals::{AnomalyFeatureExtractor, StructuralFeatures};
use commlab::progress::Unwatched;
use commlab::study::{Results, RowKind, Study, TestOutcome};

use super::{get_mean_score, load_real_data, run_study};
use crate::support::{assert_rejected, resolve_real_data_path};

fn run_paper_detectors(task: &str, data: Dataset) -> Results {
    Study { task: task.parse().unwrap(), ..Study::default() }.run(data).unwrap()
}

fn assert_scores_near(results: &Results, tolerance: f64, references: &[(&str, f64)]) {
    for (id, reference) in references {
        let actual = get_mean_score(results, id);
        assert!(
            (actual - reference).abs() <= tolerance,
            "{id} on {}: {actual}, not {reference}",
            results.data.name
        );
    }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn trust_on_ciao_recommends_louvain_over_bigclam() {
    let ciao = run_paper_detectors("trust", load_real_data("ciao"));
    assert_eq!(
        ciao.filter_rows_by_kind(RowKind::Detector).filter(|row| row.error.is_none()).count(),
        35
    );
    let references = [
        ("louvain/max-degree", 0.754),
        ("ego-splitting/max-degree", 0.679),
        ("shuffled/louvain/max-degree", 0.499),
        ("shuffled/bigclam/max-degree", 0.512),
        ("baseline/degree", 0.529),
    ];
    assert_scores_near(&ciao, 0.02, &references);
    assert!(
        get_mean_score(&ciao, "bigclam/max-degree")
            < get_mean_score(&ciao, "louvain/max-degree") - 0.08
    );
    assert_eq!(ciao.verdict.recommended.as_deref(), Some("louvain"));
    assert_eq!(ciao.verdict.best, ["louvain", "spectral"]);
    assert_eq!(ciao.verdict.better_baseline.as_deref(), Some("no-communities/stacked"));
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn louvain_gain_on_filmtrust_is_significant_with_multiple_comparisons() {
    let variants = vec!["max-degree".to_owned(), "random".to_owned(), "eigenvector".to_owned()];
    for detectors in ["all", "louvain:resolution=0.25,0.5,1,2,4,8,16,32"] {
        let study =
            Study { variants: variants.clone(), ..Study::new("trust", &[detectors]).unwrap() };
        let verdict = study.run(load_real_data("filmtrust")).unwrap().verdict;
        assert!(verdict.helps.iter().any(|name| name.starts_with("louvain")), "{}", verdict.text);
    }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn bitcoin_otc_requires_anomaly_label_and_has_no_significant_gain() {
    let data = resolve_real_data_path("bitcoin-otc");
    assert_rejected(
        &["compare", "anomaly", &data, "--weights", "positive"],
        &["clearly rare", "label="],
    );
    let arguments = ["compare", "anomaly:label=-1", &data, "--weights", "positive"];
    let results: Results =
        serde_json::from_value(crate::support::run_commlab_json(&arguments)).unwrap();
    assert_ne!(results.verdict.outcome, TestOutcome::Helps);
    assert!(
        results.rows.iter().all(|row| row.comparison.is_none_or(|comparison| !comparison.helps))
    );
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn trust_auc_with_uniform_negatives_matches_references() {
    let run_max_degree = |task: &str, dataset: &str| {
        let study = Study {
            variants: vec!["max-degree".into()],
            ..Study::new(task, &["louvain"]).unwrap()
        };
        study.run(load_real_data(dataset)).unwrap()
    };
    let ciao = run_max_degree("trust:negatives=uniform", "ciao");
    assert_scores_near(
        &ciao,
        0.02,
        &[
            ("louvain/max-degree", 0.78),
            ("no-communities/max-degree", 0.66),
            ("baseline/rating-cosine", 0.71),
            ("baseline/adamic-adar", 0.91),
            ("baseline/degree", 0.91),
            ("baseline/same-community/louvain", 0.75),
        ],
    );
    assert!(ciao.verdict.better_baseline.is_some());
    assert_scores_near(
        &run_max_degree("trust:protocol=paper", "ciao"),
        0.02,
        &[("louvain/max-degree", 0.81)],
    );
    let epinions = run_max_degree("trust:negatives=uniform", "epinions");
    assert_scores_near(
        &epinions,
        0.02,
        &[("louvain/max-degree", 0.69), ("baseline/adamic-adar", 0.92)],
    );
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn rating_rmse_is_within_upper_bound() {
    for (name, bound, mean) in [("ciao", 0.965, 1.064), ("epinions", 1.045, 1.170)] {
        let results = run_paper_detectors("rating", load_real_data(name));
        assert!(
            results
                .filter_rows_by_kind(RowKind::Detector)
                .all(|row| get_mean_score(&results, &row.id) <= bound),
            "{name}"
        );
        assert_scores_near(&results, 0.01, &[("baseline/mean", mean)]);
    }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn anomaly_auc_matches_tolokers_references_and_reddit_features_are_finite() {
    let tolokers = run_study("anomaly", &["louvain"], load_real_data("tolokers"));
    assert!(
        get_mean_score(&tolokers, "louvain/paper") >= 0.70
            && get_mean_score(&tolokers, "louvain/extended") >= 0.79
    );
    assert_scores_near(
        &tolokers,
        0.02,
        &[("no-communities/paper", 0.68), ("shuffled/louvain/paper", 0.68)],
    );
    super::oracles::assert_boosting_matches_xgboost(&load_real_data("tolokers"));

    let reddit = load_real_data("reddit");
    let structure = StructuralFeatures::new(&reddit.graph);
    for name in commlab::detect::PAPER_DETECTORS {
        let detection = commlab::detect::build(&name.parse().unwrap())
            .unwrap()
            .detect(&reddit.graph, 0, &mut Unwatched)
            .unwrap();
        let extractor = AnomalyFeatureExtractor::new(
            &reddit.graph,
            &structure,
            &detection.communities,
            &mut Unwatched,
        );
        let features = extractor.unwrap().compute_paper_features();
        assert!(
            (0..reddit.ids.len())
                .flat_map(|node| features.case_features(node))
                .all(|value| value.is_finite())
        );
    }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn classify_accuracy_matches_references() {
    for (name, louvain, majority) in
        [("football", 0.87, 0.11), ("email-eu-core", 0.45, 0.11), ("lastfm-asia", 0.77, 0.21)]
    {
        let results = run_study("classify", &["louvain"], load_real_data(name));
        assert_scores_near(
            &results,
            0.03,
            &[("louvain/vote", louvain), ("no-communities/vote", majority)],
        );
    }
}
