//! The graph in compressed sparse rows, node ids and communities.
//!
//! Nodes are the indexes `0..node_count`; [`Ids`] maps them to external ids.

mod adjacency;
mod build;
mod communities;
mod components;
mod convert;
mod csr;
mod degree_strata;
mod ids;
mod induced_subgraph;
#[expect(unsafe_code, reason = "a prefetch instruction; see the module's documentation")]
mod prefetch;
pub(crate) mod sparse_accumulator;
pub(crate) mod sparse_sums;

use serde::{Deserialize, Serialize};

pub(crate) use adjacency::{AdjacencyView, WeightedAdjacency};
pub use build::EdgeList;
pub(crate) use build::WEIGHT_RANGE;
pub use communities::Communities;
pub use csr::Csr;
pub use ids::Ids;
pub(crate) use induced_subgraph::InducedSubgraph;
pub(crate) use prefetch::{HAS_PREFETCH_INSTRUCTION, PREFETCH_NODE_THRESHOLD, prefetch_element};

/// The sentinel for a missing node, community or label in arrays of `u32`.
pub const NONE: u32 = u32::MAX;

/// Bit of [`Graph::directions`]: the input has an edge from the node to this neighbour.
pub const OUTGOING: u8 = 1;
/// Bit of [`Graph::directions`]: the input has an edge from this neighbour to the node.
pub const INCOMING: u8 = 2;

/// An undirected graph in compressed sparse rows, which also records the input's edge directions.
///
/// Each node's neighbours are sorted and distinct, and never include the node itself: self-loops
/// are stored separately because only modularity counts them. Weights are positive and finite.
/// Methods that take a node panic if it is not below [`Self::node_count`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    adjacency: Csr,
    weights: Option<Vec<f64>>,
    directions: Option<Vec<u8>>,
    loops: Vec<(u32, f64)>,
}

impl Graph {
    /// The number of nodes, isolated ones included.
    pub fn node_count(&self) -> usize {
        self.adjacency.len()
    }

    /// The number of undirected edges, excluding self-loops.
    pub fn edge_count(&self) -> usize {
        self.adjacency.items().len() / 2
    }

    /// The range of node indexes.
    pub fn nodes(&self) -> std::ops::Range<u32> {
        0..self.node_count() as u32
    }

    /// The neighbours of `node`, sorted.
    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        self.adjacency.get(node)
    }

    /// The number of neighbours of `node`.
    #[inline]
    pub fn degree(&self, node: u32) -> usize {
        self.adjacency.item_range(node).len()
    }

    /// The adjacency lists. Their ranges also index [`Self::weights`] and [`Self::directions`].
    #[inline]
    pub fn adjacency(&self) -> &Csr {
        &self.adjacency
    }

    /// The weight of each entry of [`Self::adjacency`]; `None` when all are 1.
    #[inline]
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// [`OUTGOING`] and [`INCOMING`] bits for each entry of [`Self::adjacency`]; `None` when every
    /// edge is undirected or reciprocated.
    #[inline]
    pub fn directions(&self) -> Option<&[u8]> {
        self.directions.as_deref()
    }

    /// The `(node, weight)` of each self-loop, sorted by node.
    pub fn loops(&self) -> &[(u32, f64)] {
        &self.loops
    }

    /// Iterates over the `(neighbour, weight)` pairs of `node`.
    #[inline]
    pub fn weighted_neighbours(&self, node: u32) -> impl Iterator<Item = (u32, f64)> + '_ {
        let weights = self.weights().map(|weights| &weights[self.adjacency.item_range(node)]);
        let neighbours = self.neighbours(node).iter().enumerate();
        neighbours.map(move |(index, &neighbour)| (neighbour, weights.map_or(1.0, |w| w[index])))
    }

    /// Returns the strength (weighted degree) of `node`, excluding a self-loop.
    pub fn strength(&self, node: u32) -> f64 {
        match self.weights() {
            Some(weights) => weights[self.adjacency.item_range(node)].iter().sum(),
            None => self.degree(node) as f64,
        }
    }

    /// Returns whether `a` and `b` are adjacent.
    pub fn has_edge(&self, a: u32, b: u32) -> bool {
        let (low_degree_node, other) =
            if self.degree(a) <= self.degree(b) { (a, b) } else { (b, a) };
        self.neighbours(low_degree_node).binary_search(&other).is_ok()
    }

    /// Iterates over the edges `[a, b]` with `a < b`, in sorted order.
    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> + '_ {
        self.nodes().flat_map(move |a| {
            let neighbours = self.neighbours(a);
            neighbours[neighbours.partition_point(|&b| b < a)..].iter().map(move |&b| [a, b])
        })
    }

    /// Returns a copy without `removed_edges`, which may have either orientation. Pairs that are
    /// not edges are ignored.
    pub fn without_edges(&self, removed_edges: &[[u32; 2]]) -> Self {
        let mut is_retained = vec![true; self.adjacency.items().len()];
        for (a, b) in removed_edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            if let Ok(index) = self.neighbours(a).binary_search(&b) {
                is_retained[self.adjacency.item_range(a).start + index] = false;
            }
        }
        fn filter_by_mask<T: Copy>(values: &[T], is_retained: &[bool]) -> Vec<T> {
            values
                .iter()
                .zip(is_retained)
                .filter(|(_, is_retained)| **is_retained)
                .map(|(value, _)| *value)
                .collect()
        }
        let mut adjacency = Csr::default();
        for node in self.nodes() {
            let entries = self.adjacency.item_range(node).filter(|&index| is_retained[index]);
            adjacency.push(entries.map(|index| self.adjacency.items()[index]));
        }
        Self {
            adjacency,
            weights: self.weights().map(|weights| filter_by_mask(weights, &is_retained)),
            directions: self
                .directions()
                .map(|directions| filter_by_mask(directions, &is_retained)),
            loops: self.loops.clone(),
        }
    }
}
