//! Test cases must not leak into detection, features or training.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use commlab::Result;
use commlab::data::{Dataset, Ratings};
use commlab::detect::{Detection, Detector, Observer};
use commlab::graph::{Communities, Graph, Ids};
use commlab::internals::{
    EvaluationContext, Predictions, Split, create_rng, find_descriptor, prepare_task,
};
use commlab::progress::Unwatched;
use commlab::study::{Execution, Study};

use super::{assign_random_labels, build_small_dataset, get_mean_score, load_sample, run_study};

/// Returns one community per edge, and records its input graphs.
#[derive(Clone, Default)]
struct RecordingDetector(Arc<Mutex<Vec<Graph>>>);

impl Detector for RecordingDetector {
    fn detect(&self, graph: &Graph, _: u64, _: &mut dyn Observer) -> Result<Detection> {
        self.0.lock().unwrap().push(graph.clone());
        Communities::from_groups(graph.node_count(), graph.edges()).map(Detection::from)
    }
}

/// Returns the training graph of `task` on `fold`, and the predictions of its first variant.
fn predict_fold(task: &str, data: Arc<Dataset>, fold: u32) -> (Graph, Vec<Vec<f64>>) {
    let descriptor = find_descriptor(task).unwrap();
    let split = Split::from_index(0, 5, fold);
    let communities = data.truth.clone().unwrap();
    let settings = descriptor.about.validate_spec(&task.parse().unwrap()).unwrap();
    let prepared = prepare_task(descriptor, &settings, data, split).unwrap();
    let mut predictions = Predictions::new(descriptor);
    let variants = [descriptor.variants[0].name];
    let evaluators = prepared.build_evaluators(&communities, &variants, 0, &mut Unwatched).unwrap();
    evaluators[0].1(EvaluationContext {
        split,
        predictions: Some(&mut predictions),
        progress: &mut Unwatched,
    })
    .unwrap();
    (
        prepared.graph().clone(),
        predictions.collect_sorted_rows().into_iter().map(<[f64]>::to_vec).collect(),
    )
}

#[test]
fn detector_input_excludes_held_out_edges() {
    for task in ["trust", "link"] {
        let (recorder, study, data) =
            (RecordingDetector::default(), Study::new(task, &[]).unwrap(), build_small_dataset());
        Execution::new(&study, data.clone()).with_detector("spy", recorder.clone()).run().unwrap();
        let recorded_graphs = recorder.0.lock().unwrap();
        // Each fold passes its training graph, and the inner graph of the incremental model.
        assert_eq!(recorded_graphs.len(), 10);
        let (mut scored_edges, mut isolated_nodes) = (Vec::new(), BTreeSet::new());
        for fold in 0..5 {
            let (graph, scored) = predict_fold(task, data.clone(), fold);
            assert!(recorded_graphs.contains(&graph));
            assert!(scored.iter().all(|row| !graph.has_edge(row[0] as u32, row[1] as u32)));
            let is_inner = |other: &&Graph| {
                **other != graph && other.edges().all(|[a, b]| graph.has_edge(a, b))
            };
            assert_eq!(recorded_graphs.iter().filter(is_inner).count(), 1);
            let edges = scored.iter().filter(|row| row[2] == 1.0);
            scored_edges
                .extend(edges.map(|row| [row[0].min(row[1]) as u32, row[0].max(row[1]) as u32]));
            isolated_nodes.extend(graph.nodes().filter(|&node| graph.degree(node) == 0));
        }
        // Each edge is scored once, unless holding it out isolated an endpoint.
        let has_no_isolated_endpoint = |endpoints: &[u32; 2]| {
            !endpoints.iter().any(|endpoint| isolated_nodes.contains(endpoint))
        };
        scored_edges.retain(has_no_isolated_endpoint);
        scored_edges.sort_unstable();
        assert!(scored_edges.len() > 1000);
        assert_eq!(
            scored_edges,
            data.graph.edges().filter(has_no_isolated_endpoint).collect::<Vec<_>>()
        );
    }
}

#[test]
fn edge_memorisation_leaks_only_under_paper_protocol() {
    for (task, auc) in [("trust", 0.5), ("trust:protocol=paper", 1.0)] {
        let study = Study { variants: vec!["max-degree".into()], ..Study::new(task, &[]).unwrap() };
        let results = Execution::new(&study, build_small_dataset())
            .with_detector("spy", RecordingDetector::default())
            .run()
            .unwrap();
        assert_eq!(get_mean_score(&results, "baseline/same-community/spy"), auc);
        assert_eq!(results.format_title().contains("scored on seen edges"), auc == 1.0);
    }
}

#[test]
fn predictions_are_independent_of_held_out_ratings() {
    let data = build_small_dataset();
    let (_, before) = predict_fold("rating", data.clone(), 2);
    let held_out: BTreeSet<_> = before.iter().map(|row| (row[0] as u32, row[1] as u32)).collect();
    let ratings = data.ratings.as_ref().unwrap();
    let rows: Vec<_> = ratings
        .iter()
        .map(|(u, i, value)| (u, i, if held_out.contains(&(u, i)) { 99.0 } else { value }))
        .collect();
    let ratings = Ratings::new(data.ids.len(), ratings.item_ids().clone(), &rows).ok();
    let (_, after) = predict_fold("rating", Arc::new(Dataset { ratings, ..(*data).clone() }), 2);
    assert!(
        before.len() > 100 && before.iter().zip(&after).all(|(a, b)| a[3] == b[3] && b[2] == 99.0)
    );
}

#[test]
fn anomaly_auc_is_half_with_random_labels() {
    let data = assign_random_labels(load_sample("planted:nodes=3000,k=300"), 1);
    let results = run_study("anomaly:rounds=20", &["louvain:resolution=20"], data);
    for row in &results.rows {
        assert!(
            (get_mean_score(&results, &row.id) - 0.5).abs() < 0.04,
            "{}: {}",
            row.id,
            get_mean_score(&results, &row.id)
        );
    }
}

/// Generates an Erdős–Rényi graph with random ratings.
fn generate_random_dataset(node_count: u32, mean_degree: u32) -> Dataset {
    let mut rng = create_rng(5);
    let mut sample_below = |limit: u32| rand::RngExt::random_range(&mut rng, 0..limit);
    let pairs: Vec<_> = (0..node_count * mean_degree / 2)
        .map(|_| [sample_below(node_count), sample_below(node_count)])
        .collect();
    let rows: Vec<_> = (0..node_count * 5)
        .map(|_| (sample_below(node_count), sample_below(200), 1.0 + sample_below(5) as f32))
        .collect();
    let ratings = Ratings::new(node_count as usize, Ids::numbered(0, 200), &rows).ok();
    Dataset {
        ratings,
        ..Dataset::from_graph("noise", Graph::from_pairs(node_count as usize, pairs).unwrap())
    }
}

#[test]
fn edge_auc_is_half_on_dense_and_sparse_random_graphs() {
    let dense = Study { task: "link".parse().unwrap(), ..Study::default() }
        .run(generate_random_dataset(1000, 10))
        .unwrap();
    let sparse = ["link", "link:negatives=uniform", "trust"]
        .map(|task| run_study(task, &["louvain"], generate_random_dataset(6000, 2)));
    for results in sparse.iter().chain([&dense]) {
        for row in &results.rows {
            assert!(
                (get_mean_score(results, &row.id) - 0.5).abs() <= 0.03,
                "{}: {}",
                row.id,
                get_mean_score(results, &row.id)
            );
        }
        assert!(results.verdict.helps.is_empty(), "{}", results.verdict.text);
    }
}

#[test]
fn classifiers_do_not_exceed_majority_baseline_with_random_labels() {
    let data = assign_random_labels(load_sample("planted:nodes=3000,k=300"), 1);
    let results = run_study("classify", &["louvain:resolution=20"], data);
    let majority = get_mean_score(&results, "baseline/majority");
    for row in &results.rows {
        assert!(get_mean_score(&results, &row.id) < majority + 0.01, "{}", row.id);
    }
}

#[test]
fn edge_memorisation_does_not_improve_incremental_models() {
    for (task, variant) in [("trust", "stacked"), ("link", "boosted")] {
        let study = Study { variants: vec![variant.into()], ..Study::new(task, &[]).unwrap() };
        let results = Execution::new(&study, generate_random_dataset(1000, 10))
            .with_detector("spy", RecordingDetector::default())
            .run()
            .unwrap();
        let row = results.find_row(&format!("spy/{variant}")).unwrap();
        assert!((row.metric_mean("auc").unwrap() - 0.5).abs() < 0.03, "{task}");
        // Had the detector seen the training edges, this feature would separate them perfectly.
        let importance = row.find_detail_table("importance").unwrap();
        let index = importance.rows.iter().position(|name| name == "shared communities").unwrap();
        assert_eq!(importance.find_value(index, "importance"), Some(0.0), "{task}");
    }
}
