//! Tasks, studies, verdicts and reports.

mod baseline_models;
mod calibration;
mod command_line;
mod engine;
mod leakage;
mod oracles;
mod predictions;
mod real_data;
mod reports;
mod top_n;
mod verdicts;

use std::path::Path;
use std::sync::Arc;

use commlab::data::{Dataset, Files, Labels, Limits, Request};
use commlab::internals::create_rng;
use commlab::progress::Unwatched;
use commlab::study::{Results, Study};
use rand::RngExt;

use crate::support::resolve_real_data_path;

fn load_sample(spec: &str) -> Dataset {
    commlab::data::sample(&spec.parse().unwrap(), &Limits::NATIVE, &mut Unwatched).unwrap()
}

/// Builds a small dataset that supports every task.
fn build_small_dataset() -> Arc<Dataset> {
    let data = load_sample("social-ratings:nodes=300");
    let labels: Vec<_> =
        data.graph.nodes().map(|node| Some(if node % 4 == 0 { "bad" } else { "good" })).collect();
    Arc::new(Dataset { labels: Some(Labels::from_names(&labels)), ..data })
}

/// Returns `data` with labels that are independent of the graph.
fn assign_random_labels(data: Dataset, seed: u64) -> Dataset {
    let mut rng = create_rng(seed);
    let labels: Vec<_> = data
        .graph
        .nodes()
        .map(|_| Some(if rng.random_bool(0.4) { "fraud" } else { "normal" }))
        .collect();
    Dataset { labels: Some(Labels::from_names(&labels)), ..data }
}

/// Loads a dataset under `COMMLAB_DATA`.
fn load_real_data(name: &str) -> Dataset {
    let (request, files) = (Request::new(resolve_real_data_path(name)), Files::Disk(Path::new("")));
    commlab::data::load(&request, files, &Limits::NATIVE, &mut Unwatched).unwrap().dataset
}

fn run_study(task: &str, detectors: &[&str], data: impl Into<Arc<Dataset>>) -> Results {
    Study::new(task, detectors).unwrap().run(data).unwrap()
}

/// Returns the mean of the primary metric in row `id`.
fn get_mean_score(results: &Results, id: &str) -> f64 {
    results
        .find_row(id)
        .unwrap_or_else(|| panic!("no row {id}"))
        .metric_mean(results.primary_metric().name)
        .unwrap()
}

/// Clears the timings, the only fields that may differ between two runs.
fn strip_timings(mut results: Results) -> Results {
    results.rows.iter_mut().for_each(|row| row.seconds = None);
    results
        .detectors
        .iter_mut()
        .flat_map(|detector| &mut detector.runs)
        .for_each(|run| run.seconds = 0.0);
    results
}
