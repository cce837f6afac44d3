//! `sample:null` has heavy-tailed degrees, no communities, and labels that depend on degree only.

use commlab::data::Dataset;
use commlab::internals::{compute_clustering_coefficients, compute_spearman_correlation};

use super::{load_dataset_from_disk, load_sample};
use crate::support::{TempDirectory, run_commlab_text};

fn collect_degrees(dataset: &Dataset) -> Vec<f64> {
    dataset.graph.nodes().map(|node| dataset.graph.degree(node) as f64).collect()
}

/// Returns 1 for each `fraud` node and 0 for each `normal` node.
fn collect_fraud_indicators(dataset: &Dataset) -> Vec<f64> {
    let labels = dataset.labels.as_ref().unwrap();
    assert_eq!(Vec::from_iter(labels.classes().iter()), ["fraud", "normal"]);
    labels.of_nodes().iter().map(|&class| f64::from(class == 0)).collect()
}

fn compute_mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn degrees_match_requested_mean_and_tail_exponent() {
    let degrees = collect_degrees(&load_sample("null"));
    assert_eq!(degrees.len(), 600);
    assert!((compute_mean(&degrees) - 8.0).abs() < 0.4, "{}", compute_mean(&degrees));
    assert!(degrees.iter().all(|&degree| degree >= 1.0));
    for exponent in [2.2, 2.5, 3.0] {
        let degrees =
            collect_degrees(&load_sample(&format!("null:nodes=30000,exponent={exponent}")));
        // The Hill estimator, on degrees of at least 25.
        let tail = degrees.iter().filter(|&&degree| degree >= 25.0);
        let log_ratios: Vec<f64> = tail.map(|degree| (degree / 24.5).ln()).collect();
        let estimate = 1.0 + 1.0 / compute_mean(&log_ratios);
        assert!((estimate - exponent).abs() < 0.25, "exponent {exponent}: estimate {estimate}");
    }
}

#[test]
fn clustering_coefficient_is_below_planted_partition() {
    let [null, planted] = ["null:nodes=5000", "planted:nodes=5000,degree=8"]
        .map(|spec| compute_mean(&compute_clustering_coefficients(&load_sample(spec).graph)));
    assert!(null < 0.03 && null < planted / 3.0, "null {null}, planted {planted}");
}

#[test]
fn labels_depend_on_degree_and_not_on_neighbours() {
    let dataset = load_sample("null:nodes=5000");
    let (degrees, fraud) = (collect_degrees(&dataset), collect_fraud_indicators(&dataset));
    assert!((0.15..0.3).contains(&compute_mean(&fraud)), "{}", compute_mean(&fraud));
    assert!(compute_spearman_correlation(&degrees, &fraud).unwrap() > 0.45);
    let (sources, targets): (Vec<f64>, Vec<f64>) =
        dataset.graph.edges().map(|[a, b]| (fraud[a as usize], fraud[b as usize])).unzip();
    let assortativity = compute_spearman_correlation(&sources, &targets).unwrap();
    assert!(assortativity.abs() < 0.03, "{assortativity}");
}

#[test]
fn rating_counts_depend_on_degree_and_values_do_not() {
    let temp_directory = TempDirectory::new();
    let directory = temp_directory.join_path("null");
    run_commlab_text(&["generate", "null:nodes=3000", "--folder", &directory]);
    let dataset = load_sample("null:nodes=3000");
    let reloaded = load_dataset_from_disk(&directory, &[]).dataset;
    assert_eq!((&reloaded.graph, &reloaded.labels), (&dataset.graph, &dataset.labels));

    let mut values_by_user = vec![Vec::new(); 3000];
    for line in std::fs::read_to_string(directory + "/ratings.csv").unwrap().lines().skip(1) {
        let fields: Vec<&str> = line.split(',').collect();
        let value: f64 = fields[2].parse().unwrap();
        assert!([1.0, 2.0, 3.0, 4.0, 5.0].contains(&value), "{line}");
        values_by_user[dataset.ids.position(fields[0]).unwrap() as usize].push(value);
    }
    let (counts, means): (Vec<f64>, Vec<f64>) =
        values_by_user.iter().map(|values| (values.len() as f64, compute_mean(values))).unzip();
    let degrees = collect_degrees(&dataset);
    assert!(compute_spearman_correlation(&degrees, &counts).unwrap() > 0.6);
    assert!(compute_spearman_correlation(&degrees, &means).unwrap().abs() < 0.06);
}
