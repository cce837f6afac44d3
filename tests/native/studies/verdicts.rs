//! The verdict detects real effects, and its text, tables and charts agree.

use commlab::internals::{ChartData, DetectorRanking, plot_gains};
use commlab::study::{Results, RowKind, Study, TestOutcome};

use super::{assign_random_labels, get_mean_score, load_sample, run_study};

#[test]
fn detects_gain_from_planted_communities_in_every_task() {
    for descriptor in commlab::task::CATALOGUE {
        let results =
            run_study(descriptor.about.name, &["louvain"], load_sample(descriptor.sample));
        let verdict = &results.verdict;
        assert_eq!(
            (verdict.outcome, &verdict.helps[..]),
            (TestOutcome::Helps, &["louvain".to_owned()][..]),
            "{}",
            verdict.text
        );
    }
}

#[test]
fn rating_rmse_is_below_both_controls_with_planted_preferences() {
    let results = run_study("rating", &["louvain"], load_sample("social-ratings"));
    for variant in &results.study.variants {
        let detector_score = get_mean_score(&results, &format!("louvain/{variant}"));
        assert!(
            detector_score < get_mean_score(&results, &format!("no-communities/{variant}")) - 0.05
        );
        assert!(
            detector_score
                < get_mean_score(&results, &format!("shuffled/louvain/{variant}")) - 0.05
        );
    }
}

#[test]
fn single_community_yields_no_difference_and_better_baseline() {
    let results = run_study("classify", &["spectral:k=1"], load_sample("planted"));
    let verdict = &results.verdict;
    assert_eq!((verdict.outcome, &verdict.recommended), (TestOutcome::NoDifference, &None));
    assert_eq!(verdict.better_baseline.as_deref(), Some("baseline/label-spreading"));
    assert!(
        verdict.text.starts_with("Communities do not help here; use label spreading."),
        "{}",
        verdict.text
    );
}

#[test]
fn recommends_baseline_over_low_scoring_or_high_variance_detector() {
    let data = load_sample("lfr:nodes=300,mixing=0.45,min-size=20,max-size=60,seed=7");
    for detectors in [&["spectral:k=5", "label-propagation"][..], &["label-propagation"]] {
        let results = run_study("classify", detectors, data.clone());
        assert_eq!(results.format_headline(), "Use label spreading; no detector reaches it alone");
        assert!(results.verdict.direct.tests.last().unwrap().varies_by_seed);
    }
}

#[test]
fn ignores_baseline_gain_below_margin() {
    let data = load_sample("lfr:nodes=300,mixing=0.45,min-size=20,max-size=60,seed=7");
    let study = Study { margin: Some(0.6), ..Study::new("classify", &["spectral:k=5"]).unwrap() };
    let verdict = study.run(data).unwrap().verdict;
    assert!(verdict.baseline.unwrap().effect.low > 0.0 && verdict.better_baseline.is_none());
    assert!(verdict.direct.tests[0].effect.low > 0.0 && verdict.helps.is_empty());
}

#[test]
fn headline_includes_equivalent_community_free_method() {
    let results = run_study("classify", &["louvain"], load_sample("planted"));
    assert!(results.verdict.incremental.helps.is_empty());
    assert!(results.format_headline().starts_with("Use Louvain, or "), "{}", results.verdict.text);
    let leaked =
        run_study("trust:protocol=paper", &["louvain"], load_sample("social-ratings:nodes=300"));
    assert!(
        leaked.verdict.recommended.is_none()
            && leaked.format_headline().starts_with("No recommendation")
    );
}

#[test]
fn detects_large_gain_on_karate_for_every_seed() {
    for seed in 0..10 {
        let study = Study { task: "classify".parse().unwrap(), seed, ..Study::default() };
        let verdict = study.run(load_sample("karate")).unwrap().verdict;
        assert_eq!(verdict.outcome, TestOutcome::Helps, "seed {seed}: {}", verdict.text);
    }
}

#[test]
fn fraud_recommendation_is_stable_across_seeds() {
    let run_with_seed = |seed| {
        Study { task: "anomaly".parse().unwrap(), seed, ..Study::default() }
            .run(load_sample("fraud"))
            .unwrap()
    };
    let studies: Vec<Results> = (0..10).map(run_with_seed).collect();
    for detector in ["louvain", "label-propagation"] {
        let helps = |results: &&Results| results.verdict.helps.iter().any(|name| name == detector);
        assert!(studies.iter().filter(helps).count() >= 9, "{detector}");
    }
    for results in &studies {
        assert_eq!(results.format_headline(), "Use Louvain");
        let best_rows = results
            .rows
            .iter()
            .filter(|row| row.comparison.is_some_and(|comparison| comparison.best));
        assert!(
            best_rows.clone().count() > 1
                && best_rows.into_iter().all(|row| !row.id.ends_with("linear"))
        );
    }
}

#[test]
fn sweep_counts_as_one_hypothesis_and_preserves_other_intervals() {
    let data = load_sample("lfr:nodes=300");
    let [single, swept] = ["louvain", "louvain:resolution=0.1,0.5,1,2,4,8,16,32,64"]
        .map(|spec| run_study("classify", &["spectral:k=3", spec], data.clone()).verdict.direct);
    assert_eq!((swept.tests.len(), swept.helps.len()), (2, 2));
    assert_eq!(single.tests[1].effect, swept.tests[1].effect);
}

#[test]
fn selects_variant_by_leave_one_fold_out_score() {
    let results = run_study("trust", &["louvain"], load_sample("null:seed=1"));
    let rows = results
        .filter_rows_by_kind(RowKind::Detector)
        .filter(|row| row.variant.as_deref() != Some("stacked"));
    let folds: Vec<Vec<f64>> =
        rows.map(|row| row.metrics["auc"].folds.iter().flatten().copied().collect()).collect();
    let select = |fold: usize| {
        let sum_other_folds = |scores: &&Vec<f64>| {
            (0..5).filter(|&other| other != fold).map(|other| scores[other]).sum::<f64>()
        };
        folds.iter().rev().max_by(|a, b| sum_other_folds(a).total_cmp(&sum_other_folds(b))).unwrap()
            [fold]
    };
    let test = &results.verdict.direct.tests[0];
    assert!((test.score - (0..5).map(select).sum::<f64>() / 5.0).abs() < 1e-12);
    assert!(
        test.score < get_mean_score(&results, &test.row),
        "the folds must disagree on the best variant"
    );
}

#[test]
fn verdict_is_consistent_across_chart_table_text_and_rows() {
    for (task, data) in [
        ("anomaly:rounds=20", "fraud:nodes=600"),
        ("link", "lfr:nodes=300"),
        ("classify", "karate"),
    ] {
        let results =
            run_study(task, &["louvain", "ego-splitting", "spectral:k=2"], load_sample(data));
        assert_eq!(results.verdict.list_questions().len(), 2);
        for question in results.verdict.list_questions() {
            let (analysis, table) = (
                results.verdict.question_result(question),
                commlab::internals::tabulate_question_result(&results, question),
            );
            let ChartData::DotPlot(chart) = plot_gains(&results, question).unwrap().chart else {
                panic!("not a dot plot")
            };
            assert!(
                analysis.tests.is_sorted_by(|a, b| a.score >= b.score) && table.rows.len() == 3
            );
            for ((test, cells), chart_row) in
                analysis.tests.iter().zip(&table.rows).zip(&chart.rows)
            {
                let (mark, helps) = (&chart_row.marks[0], analysis.helps.contains(&test.name));
                assert_eq!(
                    mark.interval.unwrap().0 > 0.0 && mark.value >= analysis.margin.unwrap(),
                    helps
                );
                assert_eq!(cells[5].to_string().starts_with("helps"), helps);
                assert!(mark.tooltip.contains(&cells[4].to_string()));
                let comparison = results.find_row(&test.row).unwrap().comparison.unwrap();
                assert_eq!((comparison.helps, comparison.p < 0.05), (helps, test.effect.low > 0.0));
            }
            assert!(
                table.rows.iter().any(|cells| results.verdict.text.contains(&cells[4].to_string()))
            );
        }
    }
}

#[test]
fn incremental_only_study_populates_top_level_verdict_keys() {
    let study =
        Study { variants: vec!["extended".into()], ..Study::new("anomaly", &["louvain"]).unwrap() };
    let verdict = study.run(load_sample("fraud")).unwrap().verdict;
    assert_eq!(
        (verdict.top.as_deref(), verdict.direct.outcome),
        (Some("louvain/extended"), TestOutcome::Untested)
    );
    assert_eq!(
        (verdict.helps, verdict.incremental.helps),
        (vec!["louvain".to_owned()], vec!["louvain".to_owned()])
    );
}

#[test]
fn excludes_significantly_lower_detector_from_best_set() {
    let verdict =
        run_study("classify", &["spectral:k=3", "louvain"], load_sample("planted")).verdict;
    assert_eq!(
        (verdict.helps, verdict.best),
        (vec!["louvain".to_owned(), "spectral".to_owned()], vec!["louvain".to_owned()])
    );
}

#[test]
fn small_sample_is_inconclusive_and_repeats_reduce_interval_width() {
    let data = assign_random_labels(load_sample("planted:nodes=120,k=4"), 3);
    let study =
        Study { variants: vec!["linear".into()], ..Study::new("anomaly", &["louvain"]).unwrap() };
    let [one_repeat, ten_repeats] =
        [1, 10].map(|repeats| Study { repeats, ..study.clone() }.run(data.clone()).unwrap());
    assert_eq!(one_repeat.verdict.outcome, TestOutcome::Inconclusive);
    assert!(one_repeat.verdict.text.contains("is not ruled out"));
    let [one_repeat, ten_repeats] = [one_repeat, ten_repeats]
        .map(|results| results.rows[0].comparison.unwrap().over_no_communities);
    assert!(ten_repeats.high - ten_repeats.low < one_repeat.high - one_repeat.low);
}

#[test]
fn modularity_correlates_with_accuracy_on_planted_labels() {
    let results =
        run_study("classify", &["spectral:k=1,2,3,4,5,6,7,8"], load_sample("planted:k=8"));
    let explanation = results.explanation.as_ref().unwrap();
    let find_correlation = |name: &str| {
        explanation.correlations.iter().find(|correlation| correlation.property == name)
    };
    assert!(
        find_correlation("modularity").unwrap().low > 0.5
            && find_correlation("largest_share").unwrap().high < 0.0
            && find_correlation("overlap").is_none()
    );
    assert!(explanation.text.contains("correlation, not cause"));
    assert_eq!(results.collect_observations("vote").len(), 8 * 5);
    assert_eq!(
        run_study("classify", &["spectral:k=2,3,4,5,6"], load_sample("planted")).explanation,
        None
    );
}

#[test]
fn ranks_detectors_by_mean_rank_across_graphs() {
    let run_with_seed = |seed| {
        run_study(
            "classify",
            &["spectral:k=2", "louvain"],
            load_sample(&format!("planted:nodes=300,seed={seed}")),
        )
    };
    let mut studies: Vec<_> = (0..8).map(run_with_seed).collect();
    studies.push(run_study(
        "classify",
        &["spectral:k=2", "louvain", "bigclam"],
        load_sample("lfr:nodes=300"),
    ));
    let ranking = DetectorRanking::from_results(&studies).unwrap();
    let mean_ranks: Vec<_> =
        ranking.entries.iter().map(|entry| (entry.name.as_str(), entry.mean_rank)).collect();
    assert_eq!(mean_ranks, [("louvain", 1.0), ("spectral", 2.0), ("no-communities", 3.0)]);
    assert!(
        ranking.p < 0.001
            && ranking.format_summary().contains("ahead of no-communities")
            && ranking.format_summary().contains("bigclam"),
        "{}",
        ranking.format_summary()
    );
    assert!(commlab::report::page::report(&studies).contains("critical difference"));
    assert_eq!(DetectorRanking::from_results(&[0, 0, 1].map(|index| studies[index].clone())), None);
}
