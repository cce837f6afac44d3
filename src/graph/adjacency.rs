//! Adjacency lists with optional weights: the common input of algorithms that run on graphs,
//! subgraphs and aggregated graphs.

use super::{Csr, Graph, PREFETCH_NODE_THRESHOLD, prefetch_element};

/// Symmetric adjacency lists in any order, without self-loops.
#[derive(Clone, Copy)]
pub(crate) struct AdjacencyView<'a> {
    pub lists: &'a Csr,
    /// Aligned with the items of `lists`; `None` when all are 1.
    pub weights: Option<&'a [f64]>,
}

impl<'a> From<&'a Graph> for AdjacencyView<'a> {
    fn from(graph: &'a Graph) -> Self {
        Self { lists: graph.adjacency(), weights: graph.weights() }
    }
}

impl AdjacencyView<'_> {
    pub fn node_count(self) -> usize {
        self.lists.len()
    }

    pub fn nodes(self) -> std::ops::Range<u32> {
        0..self.lists.len() as u32
    }

    /// Calls `visit(neighbour, weight)` for each edge of `node`. Weighted and unweighted graphs
    /// have separate loops.
    #[inline(always)]
    pub fn for_each_neighbour(self, node: u32, mut visit: impl FnMut(u32, f64)) {
        let range = self.lists.item_range(node);
        let neighbours = self.lists.items()[range.clone()].iter();
        match self.weights {
            None => neighbours.for_each(|&neighbour| visit(neighbour, 1.0)),
            Some(weights) => neighbours.zip(&weights[range]).for_each(|(&n, &w)| visit(n, w)),
        }
    }

    pub fn compute_strength(self, node: u32) -> f64 {
        let range = self.lists.item_range(node);
        self.weights.map_or(range.len() as f64, |weights| weights[range].iter().sum())
    }

    pub fn compute_strengths(self) -> Vec<f64> {
        self.nodes().map(|node| self.compute_strength(node)).collect()
    }

    /// Returns the edges `(a, b)` for which `predicate(a, b)` is true. `prefetched_values` is the
    /// per-node array that `predicate` reads; its entry for `b` is prefetched.
    pub fn filter_edges(
        self,
        prefetched_values: &[u32],
        predicate: impl Fn(u32, u32) -> bool,
    ) -> WeightedAdjacency {
        const PREFETCH_DISTANCE: usize = 32;
        let lookahead = self
            .lists
            .items()
            .get(PREFETCH_DISTANCE..)
            .filter(|_| prefetched_values.len() >= PREFETCH_NODE_THRESHOLD);
        let mut lookahead = lookahead.unwrap_or_default().iter();
        // The store is unconditional, which avoids a branch on the predicate.
        let capacity = self.lists.items().len();
        let (mut items, mut weights) =
            (vec![0; capacity], self.weights.map(|_| vec![0.0; capacity]));
        let (mut offsets, mut count) = (Vec::with_capacity(self.node_count() + 1), 0);
        offsets.push(0);
        for node in self.nodes() {
            self.for_each_neighbour(node, |neighbour, weight| {
                lookahead.next().inspect(|&&upcoming_node| {
                    prefetch_element(prefetched_values, upcoming_node as usize)
                });
                items[count] = neighbour;
                weights.iter_mut().for_each(|weights| weights[count] = weight);
                count += usize::from(predicate(node, neighbour));
            });
            offsets.push(count as u32);
        }
        items.truncate(count);
        weights.iter_mut().for_each(|weights| weights.truncate(count));
        WeightedAdjacency { lists: Csr::from_parts(offsets, items), weights }
    }

    /// Returns the subgraph on `nodes`, which must be a union of connected components, with each
    /// node renumbered to `local_indexes[node]`.
    pub fn relabel_nodes(self, nodes: &[u32], local_indexes: &[u32]) -> WeightedAdjacency {
        let mut lists = Csr::default();
        for &node in nodes {
            lists.push(
                self.lists.get(node).iter().map(|&neighbour| local_indexes[neighbour as usize]),
            );
        }
        let weights = self.weights.map(|weights| {
            nodes.iter().flat_map(|&node| &weights[self.lists.item_range(node)]).copied().collect()
        });
        WeightedAdjacency { lists, weights }
    }
}

/// Owned [`AdjacencyView`].
#[derive(Clone, Default)]
pub(crate) struct WeightedAdjacency {
    pub lists: Csr,
    pub weights: Option<Vec<f64>>,
}

impl WeightedAdjacency {
    pub fn as_view(&self) -> AdjacencyView<'_> {
        AdjacencyView { lists: &self.lists, weights: self.weights.as_deref() }
    }
}
