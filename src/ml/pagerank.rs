//! PageRank on the unweighted graph: global, and personalised for pairs of nodes.

use std::collections::VecDeque;

use crate::Result;
use crate::graph::{Csr, Graph};
use crate::progress::Progress;

/// The probability that the random walk restarts at each step.
const RESTART_PROBABILITY: f32 = 0.15;
/// Power iterations of the global PageRank; the remaining error is at most 0.85 to this power.
const ITERATION_COUNT: usize = 30;
/// Local push stops at this residual per edge, on graphs of up to [`MAX_FULL_PRECISION_NODES`]
/// nodes.
const MIN_RESIDUAL: f32 = 2e-4;
/// On larger graphs the residual grows with the node count, which bounds the total time and memory.
const MAX_FULL_PRECISION_NODES: f32 = 20_000.0;

/// Returns each node's PageRank, scaled so that the mean over the nodes with an edge is 1.
pub fn compute_pagerank(graph: &Graph) -> Vec<f32> {
    let mut ranks = vec![1.0; graph.node_count()];
    let mut outflows = ranks.clone();
    for _ in 0..ITERATION_COUNT {
        for node in graph.nodes() {
            outflows[node as usize] = ranks[node as usize] / graph.degree(node).max(1) as f32;
        }
        for (rank, neighbours) in ranks.iter_mut().zip(graph.adjacency().iter()) {
            let inflow: f64 = neighbours.iter().map(|&n| f64::from(outflows[n as usize])).sum();
            *rank = RESTART_PROBABILITY + (1.0 - RESTART_PROBABILITY) * inflow as f32;
        }
    }
    ranks
}

/// The state of local push (Andersen, Chung and Lang, 2006) from one source.
struct LocalPushState<'a> {
    graph: &'a Graph,
    /// For each node: its residual, and the threshold at which it is pushed.
    residuals: Vec<[f32; 2]>,
    estimates: Vec<f32>,
    pushed_nodes: Vec<u32>,
    queue: VecDeque<u32>,
}

impl<'a> LocalPushState<'a> {
    fn new(graph: &'a Graph, tolerance: f32) -> Self {
        let residuals = graph.nodes().map(|node| [0.0, tolerance * graph.degree(node) as f32]);
        Self {
            graph,
            residuals: residuals.collect(),
            estimates: vec![0.0; graph.node_count()],
            pushed_nodes: Vec::new(),
            queue: VecDeque::new(),
        }
    }

    /// Replaces the state by that of `source`, which has an edge.
    fn push_from_source(&mut self, source: u32) {
        for node in self.pushed_nodes.drain(..) {
            self.estimates[node as usize] = 0.0;
            self.graph.neighbours(node).iter().for_each(|&n| self.residuals[n as usize][0] = 0.0);
        }
        self.residuals[source as usize][0] = 1.0;
        self.queue.push_back(source);
        while let Some(node) = self.queue.pop_front() {
            let mass = std::mem::take(&mut self.residuals[node as usize][0]);
            if self.estimates[node as usize] == 0.0 {
                self.pushed_nodes.push(node);
            }
            self.estimates[node as usize] += RESTART_PROBABILITY * mass;
            let neighbours = self.graph.neighbours(node);
            let outflow = (1.0 - RESTART_PROBABILITY) * mass / neighbours.len() as f32;
            for &neighbour in neighbours {
                let [residual, threshold] = &mut self.residuals[neighbour as usize];
                let previous = std::mem::replace(residual, *residual + outflow);
                if *residual >= *threshold && previous < *threshold {
                    self.queue.push_back(neighbour);
                }
            }
        }
    }
}

/// Returns, for each pair `[a, b]`, the personalised PageRank of `b` from `a` over the degree of
/// `b`. On an undirected graph that is symmetric in `a` and `b`.
///
/// It pushes from both endpoints and joins one's residuals with the other's estimates (Lofgren,
/// Banerjee and Goel, 2015). A pair's value does not depend on the other pairs. Each distinct
/// endpoint costs its degree plus a bounded number of edge visits.
///
/// # Errors
/// If `progress` cancels.
pub fn compute_pair_pagerank(
    graph: &Graph,
    pairs: &[[u32; 2]],
    progress: &mut dyn Progress,
) -> Result<Vec<f32>> {
    let scale = (graph.node_count() as f32 / MAX_FULL_PRECISION_NODES).max(1.0);
    let pairs_by_last_node =
        Csr::from_entries(graph.node_count(), || pairs.iter().map(|&[a, b]| a.max(b)).zip(0..));
    let mut is_first_node = vec![false; graph.node_count()];
    pairs.iter().for_each(|&[a, b]| is_first_node[a.min(b) as usize] = true);
    let (mut push, mut scores) =
        (LocalPushState::new(graph, MIN_RESIDUAL * scale), vec![0.0; pairs.len()]);
    // For each first node: the nodes with an estimate, and each estimate over that node's degree.
    let (mut supports, mut densities) = (Csr::default(), Vec::new());
    for source in graph.nodes() {
        if source % 256 == 0 {
            progress.report(f64::from(source) / graph.node_count() as f64)?;
        }
        let (is_first, source_pairs) =
            (is_first_node[source as usize], pairs_by_last_node.get(source));
        if graph.degree(source) == 0 || !is_first && source_pairs.is_empty() {
            supports.push([]);
            continue;
        }
        push.push_from_source(source);
        let density = |node: u32| push.estimates[node as usize] / graph.degree(node).max(1) as f32;
        let support = if is_first { &push.pushed_nodes[..] } else { &[] };
        supports.push(support.iter().copied());
        densities.extend(support.iter().map(|&node| density(node)));
        for &index in source_pairs {
            let [a, b] = pairs[index as usize];
            let other = a.min(b);
            let terms = supports.get(other).iter().zip(&densities[supports.item_range(other)]);
            let joined = terms.map(|(&node, density)| push.residuals[node as usize][0] * density);
            scores[index as usize] = joined.fold(density(other), |sum, term| sum + term);
        }
    }
    Ok(scores)
}
