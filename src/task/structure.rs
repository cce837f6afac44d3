//! Structural features of each node, which need neither communities nor labels.

use crate::graph::Graph;
use crate::measure::{compute_core_numbers, count_triangles_per_edge};
use crate::ml::pagerank::compute_pagerank;
use crate::task::divide_or_zero;

/// One value of each feature per node.
pub struct StructuralFeatures {
    /// The local clustering coefficient.
    pub clustering: Vec<f32>,
    /// The sum of the edge weights, which are scaled to a maximum of 1.
    ///
    /// In an unweighted graph, an edge's weight is the Jaccard similarity of its endpoints' closed
    /// neighbourhoods. That of open neighbourhoods would always be 0 in a tree or a bipartite
    /// graph.
    pub strength: Vec<f32>,
    /// The degree divided by [`Self::strength`].
    pub degree_over_weight: Vec<f32>,
    /// The mean degree of the neighbours.
    pub neighbour_degree: Vec<f32>,
    /// The largest k for which the node is in the k-core.
    pub core_numbers: Vec<u32>,
    /// The PageRank, with mean 1.
    pub pagerank: Vec<f32>,
}

/// Returns the mean degree of the neighbours of `node`, or 0 if it has none.
pub(super) fn compute_mean_neighbour_degree(graph: &Graph, node: u32) -> f64 {
    let degree_sum = graph.neighbours(node).iter().map(|&other| graph.degree(other) as f64).sum();
    divide_or_zero(degree_sum, graph.degree(node) as f64)
}

impl StructuralFeatures {
    /// Computes the features of every node of `graph`.
    pub fn new(graph: &Graph) -> Self {
        let triangles = count_triangles_per_edge(graph);
        let max_weight = graph.weights().map(|weights| weights.iter().copied().fold(0.0, f64::max));
        let measure_node = |node: u32| {
            let degree = graph.degree(node) as f64;
            let common = || {
                triangles[graph.adjacency().item_range(node)].iter().map(|&count| f64::from(count))
            };
            let jaccard =
                |(common, &other)| (common + 2.0) / (degree + graph.degree(other) as f64 - common);
            let weight: f64 = match max_weight {
                Some(max_weight) => divide_or_zero(graph.strength(node), max_weight),
                None => common().zip(graph.neighbours(node)).map(jaccard).sum(),
            };
            let clustering = divide_or_zero(common().sum(), degree * (degree - 1.0));
            let degree_over_weight = (divide_or_zero(degree, weight) as f32).min(f32::MAX);
            (
                clustering as f32,
                weight as f32,
                degree_over_weight,
                compute_mean_neighbour_degree(graph, node) as f32,
            )
        };
        let (clustering, strength, degree_over_weight, neighbour_degree) =
            graph.nodes().map(measure_node).collect();
        let (core_numbers, pagerank) = (compute_core_numbers(graph), compute_pagerank(graph));
        Self { clustering, strength, degree_over_weight, neighbour_degree, core_numbers, pagerank }
    }
}
