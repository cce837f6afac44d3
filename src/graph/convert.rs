//! Conversions to and from petgraph.

use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeCompactIndexable};

use super::{EdgeList, Graph};
use crate::Result;

impl Graph {
    /// Converts a petgraph graph, ignoring its weights. Node indexes are preserved.
    ///
    /// # Errors
    /// Returns an error if the graph exceeds the size limits of [`Self::build`].
    pub fn from_petgraph<G>(graph: G) -> Result<Self>
    where
        G: IntoEdgeReferences + NodeCompactIndexable + GraphProp,
    {
        Self::build(graph.node_count(), &build_edge_list(graph))
    }

    /// Converts a petgraph graph, with `weight` mapping each edge's data to its weight.
    ///
    /// # Errors
    /// Returns an error if [`Self::build`] rejects a weight or the size of the graph.
    pub fn from_weighted_petgraph<G>(
        graph: G,
        weight: impl Fn(&G::EdgeWeight) -> f64,
    ) -> Result<Self>
    where
        G: IntoEdgeReferences + NodeCompactIndexable + GraphProp,
    {
        let weights = graph.edge_references().map(|edge| weight(edge.weight())).collect();
        Self::build(
            graph.node_count(),
            &EdgeList { weights: Some(weights), ..build_edge_list(graph) },
        )
    }

    /// Converts this graph to petgraph, including weights and self-loops.
    pub fn to_petgraph(&self) -> UnGraph<(), f64> {
        let mut graph = UnGraph::with_capacity(self.node_count(), self.edge_count());
        for _ in self.nodes() {
            graph.add_node(());
        }
        let edges = self.nodes().flat_map(|a| {
            self.weighted_neighbours(a).filter(move |&(b, _)| a < b).map(move |(b, w)| (a, b, w))
        });
        for (a, b, weight) in edges.chain(self.loops().iter().map(|&(a, weight)| (a, a, weight))) {
            graph.add_edge(NodeIndex::from(a), NodeIndex::from(b), weight);
        }
        graph
    }
}

fn build_edge_list<G: IntoEdgeReferences + NodeCompactIndexable + GraphProp>(graph: G) -> EdgeList {
    let endpoints = graph.edge_references().map(|edge| {
        let mut endpoints = [edge.source(), edge.target()].map(|node| graph.to_index(node) as u32);
        // Parallel undirected edges are summed regardless of their orientation.
        if !graph.is_directed() {
            endpoints.sort_unstable();
        }
        endpoints
    });
    EdgeList { endpoints: endpoints.collect(), weights: None, directed: graph.is_directed() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn petgraph_round_trip_preserves_graph() {
        let endpoints = vec![[0, 1], [2, 1], [2, 2]];
        let edges = EdgeList { endpoints, weights: Some(vec![2.0, 0.5, 3.0]), directed: false };
        let graph = Graph::build(4, &edges).unwrap();
        assert_eq!(Graph::from_weighted_petgraph(&graph.to_petgraph(), |&w| w).unwrap(), graph);
    }
}
