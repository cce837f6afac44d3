//! Jobs, seeds, caching, cancellation and failures.

use std::sync::Arc;

use commlab::data::{Dataset, ImportedCommunities, Labels, Ratings};
use commlab::detect::{Detection, Detector, Observer};
use commlab::graph::{Communities, Graph, Ids};
use commlab::internals::{Runner, Scheduler};
use commlab::progress::Unwatched;
use commlab::study::{Execution, MemoryJobCache, RowKind, Study, StudyProgress, TestOutcome};
use commlab::{Error, Result, task};

use super::{build_small_dataset, get_mean_score, load_sample, run_study, strip_timings};

struct FunctionDetector(fn(&Graph) -> Result<Communities>);

impl Detector for FunctionDetector {
    fn detect(&self, graph: &Graph, _: u64, _: &mut dyn Observer) -> Result<Detection> {
        self.0(graph).map(Detection::from)
    }
}

#[test]
fn results_are_complete_and_independent_of_thread_count() {
    let single_thread_pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for descriptor in task::CATALOGUE {
        let study = Study {
            folds: 3,
            ..Study::new(descriptor.about.name, &["louvain", "ego-splitting"]).unwrap()
        };
        let results = strip_timings(study.run(build_small_dataset()).unwrap());
        assert_eq!(
            results,
            strip_timings(single_thread_pool.install(|| study.run(build_small_dataset())).unwrap())
        );
        let count = |kind| results.filter_rows_by_kind(kind).count();
        let variants = descriptor.variants.len();
        assert_eq!(
            [RowKind::Detector, RowKind::Shuffled, RowKind::NoCommunities].map(count),
            [2 * variants, 2 * variants, variants]
        );
        for row in &results.rows {
            let summary = &row.metrics[&results.verdict.metric];
            assert!(
                summary.low <= summary.mean
                    && summary.mean <= summary.high
                    && summary.low.is_some(),
                "{}",
                row.id
            );
            assert_eq!((summary.folds.len(), results.find_row(&row.id)), (3, Some(row)));
        }
    }
}

#[test]
fn row_metrics_are_independent_of_other_rows() {
    let all = run_study("trust", &["label-propagation", "louvain"], build_small_dataset());
    let single =
        Study { variants: vec!["random".into()], ..Study::new("trust", &["louvain"]).unwrap() };
    let single = single.run(build_small_dataset()).unwrap();
    for id in ["louvain/random", "shuffled/louvain/random", "baseline/same-community/louvain"] {
        assert_eq!(all.find_row(id).unwrap().metrics, single.find_row(id).unwrap().metrics);
    }
    let reseeded = Study { seed: 1, ..single.study.clone() }.run(build_small_dataset()).unwrap();
    assert_ne!(
        get_mean_score(&reseeded, "louvain/random"),
        get_mean_score(&single, "louvain/random")
    );
}

#[test]
fn cancelled_study_resumes_from_cached_jobs() {
    let (study, mut cache) =
        (Study::new("rating", &["louvain"]).unwrap(), MemoryJobCache::new(1 << 24));
    let mut last_status = StudyProgress::default();
    let mut execute = |study: &Study, cancel_after: usize| {
        let callback = |status: &StudyProgress| {
            last_status = status.clone();
            if status.finished_count >= cancel_after { Err(Error::Cancelled) } else { Ok(()) }
        };
        let results = Execution::new(study, build_small_dataset())
            .with_store(&mut cache)
            .with_watcher(callback)
            .run();
        (results, last_status.clone())
    };
    let (cancelled, cancelled_status) = execute(&study, 9);
    assert_eq!(cancelled, Err(Error::Cancelled));
    let (resumed, final_status) = execute(&study, usize::MAX);
    assert_eq!(
        (final_status.cached_count, final_status.finished_count, final_status.fraction),
        (cancelled_status.finished_count, 25, 1.0)
    );
    assert_eq!(
        strip_timings(resumed.unwrap()),
        strip_timings(study.run(build_small_dataset()).unwrap())
    );

    // Another task shares only the detections, other detector settings only the controls, and
    // another seed nothing.
    assert_eq!(execute(&Study::new("top-n", &["louvain"]).unwrap(), usize::MAX).1.cached_count, 5);
    assert_eq!(
        execute(&Study::new("rating", &["louvain:resolution=2"]).unwrap(), usize::MAX)
            .1
            .cached_count,
        10
    );
    assert_eq!(execute(&Study { seed: 1, ..study }, usize::MAX).1.cached_count, 0);
}

#[test]
fn partial_results_use_complete_folds_and_omit_hypothesis_tests() {
    let mut runner =
        Runner::new(&Study::new("trust", &["louvain", "spectral"]).unwrap(), build_small_dataset())
            .unwrap();
    let mut scheduler = Scheduler::new(runner.plan().clone());
    let jobs_per_fold = scheduler.compute_progress().job_count / 5;
    while let Some(assignment) = scheduler.assign_next_job(&mut ()) {
        let results = scheduler.build_results();
        let complete_folds = scheduler.compute_progress().finished_count / jobs_per_fold;
        for row in &results.rows {
            assert_eq!(row.metrics.get("auc").map_or(0, |auc| auc.folds.len()), complete_folds);
            assert!(row.comparison.is_none());
        }
        assert!(results.verdict.direct.tests.is_empty() && results.verdict.recommended.is_none());
        assert!(results.notes.last().unwrap().contains(&format!("{complete_folds} of 5 folds")));
        scheduler.finish_job(assignment.job, runner.run_job(assignment, &mut Unwatched), &mut ());
    }
    assert_eq!(scheduler.build_results().verdict.direct.tests.len(), 2);
}

#[test]
fn breaks_recommendation_ties_by_preference_order() {
    let data = load_sample("cliques:nodes=60,size=20");
    let imported_truth =
        ImportedCommunities { name: "truth".into(), communities: data.truth.clone().unwrap() };
    let data = Arc::new(Dataset { imported: vec![imported_truth], ..data });
    let verdict = run_study("classify", &["infomap", "leiden", "label-propagation"], data).verdict;
    assert_eq!((verdict.best.len(), verdict.recommended.as_deref()), (4, Some("leiden")));
}

#[test]
fn reports_failed_job_as_error_row() {
    let study = Study::new("classify", &["louvain"]).unwrap();
    let results = Execution::new(&study, load_sample("lfr:nodes=300"))
        .with_detector("fails", FunctionDetector(|_| Err(Error::Data("too large".into()))))
        .with_detector("panics", FunctionDetector(|_| panic!("injected panic")))
        .with_detector("wrong-node-count", FunctionDetector(|_| Ok(Communities::single(3))))
        .run()
        .unwrap();
    for (name, reason) in
        [("fails", "too large"), ("panics", "injected panic"), ("wrong-node-count", "for 3 nodes")]
    {
        let row = results.find_row(&format!("{name}/vote")).unwrap();
        assert!(row.metrics.is_empty() && row.error.as_ref().unwrap().contains(reason), "{row:?}");
    }
    assert_eq!(results.verdict.helps, ["louvain"]);
}

#[test]
fn reports_failed_task_preparation_as_error_rows() {
    // The data summary holds only percentiles, so it cannot show that just one rating remains.
    let rows: Vec<_> = (0..2000).map(|index| (index / 50, index % 50, index as f32)).collect();
    let ratings = Ratings::new(300, Ids::numbered(0, 50), &rows).ok();
    let data = Arc::new(Dataset { ratings, ..(*build_small_dataset()).clone() });
    let single_thread_pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let run = || run_study("top-n:min-rating=1998.5", &["louvain"], data.clone());
    for results in [single_thread_pool.install(run), run()] {
        assert_eq!(results.verdict.outcome, TestOutcome::Untested);
        for row in &results.rows {
            assert!(row.error.as_ref().unwrap().contains("1,999 of the 2,000"), "{row:?}");
        }
    }
}

#[test]
fn detector_limit_includes_imported_communities() {
    let data = load_sample("karate");
    let imported =
        ImportedCommunities { name: "truth".into(), communities: data.truth.clone().unwrap() };
    let study = Study::new("classify", &["louvain"]).unwrap();
    let plan_study = |count| {
        Runner::new(
            &study,
            Arc::new(Dataset { imported: vec![imported.clone(); count], ..data.clone() }),
        )
        .map(drop)
    };
    assert_eq!(plan_study(199), Ok(()));
    assert!(plan_study(200).unwrap_err().to_string().contains("at most 200 detectors"));
}

#[test]
fn reuses_detection_only_across_folds_with_identical_graph() {
    for (task, runs) in [("rating", 1), ("trust:protocol=paper", 1), ("trust", 10)] {
        let study =
            Study { detector_runs: Some(1), repeats: 2, ..Study::new(task, &["louvain"]).unwrap() };
        let results = study.run(build_small_dataset()).unwrap();
        assert_eq!(results.detectors[0].runs.len(), runs);
        assert!(
            results.rows.iter().all(|row| row.metrics[&results.verdict.metric].folds.len() == 10)
        );
    }
}

#[test]
fn excludes_imported_communities_with_leakage_from_verdict() {
    let data = load_sample("lfr:nodes=300");
    let imported =
        ImportedCommunities { name: "louvain".into(), communities: data.truth.clone().unwrap() };
    let data = Arc::new(Dataset { imported: vec![imported], ..data });
    let link = run_study("link", &["louvain"], data.clone());
    let row = link.find_row("louvain (2)/boosted").unwrap();
    assert!(row.has_leakage && row.comparison.is_none() && row.metric_mean("auc").is_some());
    assert_eq!(link.verdict.best, ["louvain"]);
    assert!(
        run_study("classify", &["louvain"], data).verdict.helps.contains(&"louvain (2)".to_owned())
    );
}

#[test]
fn sweep_produces_one_row_per_value_and_is_reproducible() {
    let results = run_study(
        "classify",
        &["louvain:resolution=0.5,1,20", "louvain", "spectral:k=4"],
        load_sample("lfr:nodes=300"),
    );
    let names: Vec<_> = results.detectors.iter().map(|detector| detector.name.as_str()).collect();
    assert_eq!(names, ["louvain:resolution=0.5", "louvain", "louvain:resolution=20", "spectral"]);
    assert_eq!(results.sweeps[0].names, names[..3]);
    let count = |index: usize| results.detectors[index].runs[0].properties.count;
    assert!(count(0) < count(2));
    assert_eq!(
        strip_timings(results.study.run(load_sample("lfr:nodes=300")).unwrap()),
        strip_timings(results)
    );
}

#[test]
fn every_task_succeeds_on_degenerate_graphs() {
    let star: Vec<_> = (1..8).map(|leaf| [0, leaf]).collect();
    let matching = vec![[0, 1], [2, 3], [4, 5], [6, 6]];
    let near_clique = (0..5).flat_map(|a| (a + 1..5).map(move |b| [a, b])).skip(1).collect();
    for edges in [star, matching, near_clique, vec![[0, 1], [1, 2]]] {
        let data = Dataset {
            ratings: Ratings::new(9, Ids::numbered(0, 2), &[(0, 0, 0.0), (1, 0, 3.0), (8, 1, 3.0)])
                .ok(),
            labels: Some(Labels::from_names(
                &[0, 1, 0, 1, 9, 9, 9, 9, 9].map(|class| ["normal", "fraud"].get(class)),
            )),
            ..Dataset::from_graph("tiny", Graph::from_pairs(9, edges).unwrap())
        };
        for descriptor in task::CATALOGUE {
            let study = Study {
                task: descriptor.about.name.parse().unwrap(),
                folds: 2,
                ..Study::default()
            };
            let results = study.run(data.clone()).unwrap();
            assert!(
                results.rows.iter().all(|row| row.error.is_none()),
                "{}: {}",
                descriptor.about.name,
                results.verdict.text
            );
            let html = commlab::report::page::report(&[results]);
            assert!(!html.contains("NaN") && !html.contains("inf<"), "{}", descriptor.about.name);
        }
    }
}
