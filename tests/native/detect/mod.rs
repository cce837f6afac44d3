//! Tests of detectors and measures, and their shared fixtures.

mod algorithms;
mod cli;
mod conformance;
mod docs;
mod measures;
mod real_data;
mod steps;

use commlab::data::{self, Dataset, Limits};
use commlab::detect::{self, Detection};
use commlab::graph::{Communities, EdgeList, Graph, OUTGOING};
use commlab::internals::Rng;
use commlab::progress::Unwatched;
use rand::RngExt;
use serde_json::{Value, json};

fn run_detector(spec: &str, graph: &Graph, seed: u64) -> Detection {
    let detector = detect::build(&spec.parse().unwrap()).unwrap();
    detector.detect(graph, seed, &mut Unwatched).unwrap_or_else(|error| panic!("{spec}: {error}"))
}

fn load_sample(spec: &str) -> Dataset {
    data::sample(&spec.parse().unwrap(), &Limits::NATIVE, &mut Unwatched).unwrap()
}

fn build_graph(node_count: u32, pairs: impl IntoIterator<Item = [u32; 2]>) -> Graph {
    Graph::from_pairs(node_count as usize, pairs).unwrap()
}

fn build_weighted_graph(
    node_count: u32,
    endpoints: Vec<[u32; 2]>,
    weight: impl FnMut(&[u32; 2]) -> f64,
) -> Graph {
    let weights = Some(endpoints.iter().map(weight).collect());
    Graph::build(node_count as usize, &EdgeList { endpoints, weights, directed: false }).unwrap()
}

fn generate_clique_edges(nodes: std::ops::Range<u32>) -> impl Iterator<Item = [u32; 2]> {
    nodes.clone().flat_map(move |a| (nodes.start..a).map(move |b| [a, b]))
}

/// Generates a small directed graph with self-loops, from sparse and disconnected to dense.
fn generate_random_graph(rng: &mut Rng, with_weights: bool) -> Graph {
    let node_count = rng.random_range(5..45u32);
    let edge_count = rng.random_range(node_count / 2..5 * node_count);
    let endpoints: Vec<[u32; 2]> =
        (0..edge_count).map(|_| [(); 2].map(|()| rng.random_range(0..node_count))).collect();
    let weights =
        with_weights.then(|| endpoints.iter().map(|_| rng.random_range(0.1..5.0)).collect());
    Graph::build(node_count as usize, &EdgeList { endpoints, weights, directed: true }).unwrap()
}

fn generate_random_partition(node_count: usize, rng: &mut Rng) -> Communities {
    let count = rng.random_range(1..=node_count.min(7) as u32);
    Communities::from_labels(&Vec::from_iter((0..node_count).map(|_| rng.random_range(0..count))))
}

/// Generates overlapping communities of very different sizes that leave some nodes uncovered.
fn generate_random_cover(node_count: usize, rng: &mut Rng) -> Communities {
    let groups = (0..rng.random_range(2..8)).map(|first| {
        let probability = rng.random::<f64>().powi(2) * 0.9;
        Vec::from_iter(
            (1..node_count as u32)
                .filter(|&node| node == first + 1 || rng.random_bool(probability)),
        )
    });
    Communities::from_groups(node_count, groups).unwrap()
}

fn serialize_communities(communities: &Communities) -> Value {
    json!(Vec::from_iter(communities.iter()))
}

fn deserialize_communities(node_count: usize, member_lists: &Value) -> Communities {
    Communities::from_groups(
        node_count,
        serde_json::from_value::<Vec<Vec<u32>>>(member_lists.clone()).unwrap(),
    )
    .unwrap()
}

/// Serializes `graph` for the oracle, as weighted arcs.
fn serialize_graph(graph: &Graph) -> Value {
    let entries = graph.adjacency().entries().enumerate();
    let outgoing = entries.filter(|(index, _)| {
        graph.directions().is_none_or(|values| values[*index] & OUTGOING != 0)
    });
    let arcs =
        outgoing.map(|(index, (a, b))| (a, b, graph.weights().map_or(1.0, |values| values[index])));
    let loops = graph.loops().iter().map(|&(node, weight)| (node, node, weight));
    json!({ "nodes": graph.node_count(), "arcs": Vec::from_iter(arcs.chain(loops)) })
}

/// Calls the oracle's function `function_name` on each of `cases`.
fn query_oracle(function_name: &str, cases: impl Iterator<Item = Value>) -> Vec<Value> {
    let request = json!({ "question": function_name, "cases": Vec::from_iter(cases) });
    serde_json::from_value(crate::support::run_oracle("communities", &request)).unwrap()
}

#[track_caller]
fn assert_close(actual: Option<f64>, expected: &Value, tolerance: f64, context: &str) {
    let is_close = match (actual, expected.as_f64()) {
        (Some(actual), Some(expected)) => (actual - expected).abs() <= tolerance,
        (actual, expected) => actual == expected,
    };
    assert!(is_close, "{context}: {actual:?}, expected {expected}");
}

fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn run_in_thread_pool<T: Send>(thread_count: usize, operation: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(operation)
}
