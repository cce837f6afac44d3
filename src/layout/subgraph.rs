//! Reduced graphs to draw when the full graph is too large.

use crate::Result;
use crate::graph::{Communities, Csr, EdgeList, Graph, InducedSubgraph};

/// Returns the unweighted subgraph induced by the distinct `members`. Its node `i` is `members[i]`.
pub fn extract_subgraph(graph: &Graph, members: &[u32]) -> Result<Graph> {
    let (mut induced, mut lists) = (InducedSubgraph::new(graph), Csr::default());
    induced.set_members(members);
    induced.build_adjacency(&mut lists, drop);
    let pairs = lists.entries().filter(|(a, b)| b < a).map(Into::into);
    Graph::from_pairs(members.len(), pairs)
}

/// Returns the graph with one node for each of the `max_communities` largest communities, weighted
/// by the number of edges between them. A node in several communities counts for its largest.
pub fn build_quotient_graph(
    graph: &Graph,
    communities: &Communities,
    max_communities: usize,
) -> Result<Graph> {
    let count = communities.len().min(max_communities);
    let primary_community =
        |node: u32| communities.of_node(node).first().filter(|&&c| (c as usize) < count);
    let endpoints: Vec<[u32; 2]> = graph
        .edges()
        .filter_map(|[a, b]| primary_community(a).zip(primary_community(b)).filter(|(a, b)| a != b))
        .map(|(&a, &b)| [a.min(b), a.max(b)])
        .collect();
    let weights = Some(vec![1.0; endpoints.len()]);
    Graph::build(count, &EdgeList { endpoints, weights, directed: false })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotient_graph_counts_cut_edges_and_subgraph_retains_internal_edges() {
        let graph = Graph::from_pairs(5, [[0, 2], [2, 4], [1, 3], [0, 1], [3, 4]]).unwrap();
        let communities = Communities::from_labels(&[0, 1, 0, 1, 0]);
        let quotient = build_quotient_graph(&graph, &communities, 9).unwrap();
        assert_eq!(quotient.weighted_neighbours(0).collect::<Vec<_>>(), [(1, 2.0)]);
        let induced = extract_subgraph(&graph, communities.members(0)).unwrap();
        assert_eq!(induced.edges().collect::<Vec<_>>(), [[0, 1], [1, 2]]);
    }
}
