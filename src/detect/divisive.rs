//! The Girvan-Newman algorithm: repeatedly removes the edge with the highest betweenness.
//!
//! It is deterministic: among tied edges, the first is removed. Shortest paths ignore weights, and
//! an edge's betweenness is divided by its weight. The dendrogram is cut at its maximum modularity,
//! or at `k`.
//!
//! # Complexity
//! O(nm²) for each connected component of n nodes and m edges.
//!
//! Sources: Girvan and Newman (2002); Newman (2004) for weights.
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let pairs = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]];
//! let detector = detect::build(&"divisive:k=2".parse()?)?;
//! let found = detector.detect(&Graph::from_pairs(6, pairs)?, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.members(0), [0, 1, 2]);
//! # Ok::<(), commlab::Error>(())
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dendrogram::{CUT_SETTING, Dendrogram};
use super::{Detection, Detector, DetectorDescriptor, Observer, build_cost_limit_error};
use crate::Result;
use crate::graph::{AdjacencyView, Csr, Graph, WeightedAdjacency};
use crate::measure::{compute_edge_betweenness, most_central};
use crate::settings::Descriptor;
use crate::util::sort_key::encode_sort_key;
use crate::util::text::format_thousands;

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "divisive",
        title: "Divisive",
        summary: "Repeatedly removes the edge that most shortest paths cross. The result is a \
                  dendrogram that can be cut at any level. For small graphs only.",
        source: "Girvan and Newman, PNAS 99, 2002",
        settings: &[CUT_SETTING],
    },
    overlapping: false,
    version: 1,
    build: |settings| Box::new(DivisiveDetector { k: settings.get_optional("k") }),
};

/// The maximum of nodes × edges², summed over the connected components.
const MAX_COST: f64 = 5e10;

struct DivisiveDetector {
    k: Option<usize>,
}

impl Detector for DivisiveDetector {
    fn detect(&self, graph: &Graph, _seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let mut components =
            ComponentSubgraph::split_into_components(graph.into(), &Vec::from_iter(graph.nodes()));
        let cost: f64 = components.iter().map(ComponentSubgraph::estimate_cost).sum();
        if cost > MAX_COST {
            const EXAMPLE_NODE_COUNT: u64 = 1000;
            let max_edge_count = (MAX_COST as u64 / EXAMPLE_NODE_COUNT).isqrt();
            let [node_count, edge_count] =
                [EXAMPLE_NODE_COUNT, max_edge_count / 1000 * 1000].map(format_thousands);
            let limit = format!(
                "nodes times edges squared is {cost:.1e}, and the limit is {MAX_COST:e}, \
                 about {node_count} nodes with {edge_count} edges"
            );
            return Err(build_cost_limit_error(
                DESCRIPTOR.about.name,
                &limit,
                "use agglomerative for a dendrogram, or leiden",
            ));
        }
        let (mut candidates, mut removed_edges, mut queued_count) =
            (BinaryHeap::new(), Vec::new(), 0);
        loop {
            for (index, component) in components.iter().enumerate().skip(queued_count) {
                let (betweenness, endpoints) = component.find_max_betweenness_edge()?;
                candidates.push((encode_sort_key(betweenness), Reverse(index), endpoints));
            }
            queued_count = components.len();
            let Some((_, Reverse(index), endpoints)) = candidates.pop() else { break };
            let component = std::mem::take(&mut components[index]);
            removed_edges.push(endpoints.map(|endpoint| component.nodes[endpoint as usize]));
            let remaining = component
                .adjacency
                .as_view()
                .filter_edges(&[], |a, b| [a.min(b), a.max(b)] != endpoints);
            components.extend(ComponentSubgraph::split_into_components(
                remaining.as_view(),
                &component.nodes,
            ));
            // The cost per removal falls as the components shrink, so progress is cubic.
            let remaining_fraction = 1.0 - removed_edges.len() as f64 / graph.edge_count() as f64;
            observer.report(1.0 - remaining_fraction * remaining_fraction * remaining_fraction)?;
        }
        let dendrogram = Dendrogram::from_merge_edges(graph, removed_edges.into_iter().rev());
        Ok(Detection::from_dendrogram(dendrogram, self.k))
    }
}

/// A connected component of the remaining graph, with at least one edge.
#[derive(Default)]
struct ComponentSubgraph {
    /// The original index of each node.
    nodes: Vec<u32>,
    adjacency: WeightedAdjacency,
}

impl ComponentSubgraph {
    fn split_into_components(edges: AdjacencyView, original_nodes: &[u32]) -> Vec<Self> {
        let (mut components, mut local_indexes) = (Csr::default(), Vec::new());
        edges.find_components(&mut components, &mut local_indexes);
        let subgraphs = components.iter().filter(|nodes| nodes.len() > 1).map(|nodes| Self {
            nodes: nodes.iter().map(|&node| original_nodes[node as usize]).collect(),
            adjacency: edges.relabel_nodes(nodes, &local_indexes),
        });
        subgraphs.collect()
    }

    fn estimate_cost(&self) -> f64 {
        let edge_count = self.adjacency.lists.items().len() as f64 / 2.0;
        self.nodes.len() as f64 * edge_count * edge_count
    }

    /// Returns the maximum of betweenness divided by weight, and that edge's endpoints in ascending
    /// order.
    fn find_max_betweenness_edge(&self) -> Result<(f64, [u32; 2])> {
        let mut scores = compute_edge_betweenness(&self.adjacency.lists)?;
        scores
            .iter_mut()
            .zip(self.adjacency.weights.iter().flatten())
            .for_each(|(betweenness, w)| *betweenness /= w);
        let entry = most_central(&scores);
        let (a, b) = self.adjacency.lists.entries().nth(entry).expect("the component has an edge");
        Ok((scores[entry], [a.min(b), a.max(b)]))
    }
}
