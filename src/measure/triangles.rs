//! Triangle counts and clustering coefficients, in O(m^1.5) time for m edges and any maximum
//! degree.

use crate::graph::{AdjacencyView, Csr, Graph, WeightedAdjacency};

/// Orients each edge from its lower-degree endpoint. No resulting list is longer than sqrt(2m).
pub(crate) fn orient_by_degree(edges: AdjacencyView) -> WeightedAdjacency {
    edges.filter_edges(edges.lists.offsets(), |a, b| has_lower_rank(edges.lists, a, b))
}

fn build_oriented_lists(lists: &Csr) -> Csr {
    orient_by_degree(AdjacencyView { lists, weights: None }).lists
}

fn has_lower_rank(adjacency: &Csr, a: u32, b: u32) -> bool {
    let rank = |node: u32| (adjacency.item_range(node).len() as u64) << 32 | u64::from(node);
    rank(a) < rank(b)
}

/// Returns the number of triangles that contain each edge of `oriented`.
fn count_oriented_triangles(oriented: &Csr) -> Vec<u32> {
    let mut counts = vec![0u32; oriented.items().len()];
    // `positions` holds a node's 1-based index in the current list, or 0. Misses go to element 0 of
    // `closing_counts`, which is faster than a branch.
    let (mut positions, mut closing_counts) = (vec![0u32; oriented.len()], Vec::new());
    for (node, successors) in
        (0..).zip(oriented.iter()).filter(|(_, successors)| successors.len() > 1)
    {
        (1..).zip(successors).for_each(|(position, &other)| positions[other as usize] = position);
        closing_counts.clear();
        closing_counts.resize(successors.len() + 1, 0u32);
        for (position, &second) in (1..).zip(successors) {
            let mut triangle_count = 0;
            for (count, &third) in
                counts[oriented.item_range(second)].iter_mut().zip(oriented.get(second))
            {
                let third_position = positions[third as usize];
                let hit = u32::from(third_position != 0);
                closing_counts[third_position as usize] += hit;
                *count += hit;
                triangle_count += hit;
            }
            closing_counts[position] += triangle_count;
        }
        counts[oriented.item_range(node)]
            .iter_mut()
            .zip(&closing_counts[1..])
            .for_each(|(sum, n)| *sum += n);
        successors.iter().for_each(|&other| positions[other as usize] = 0);
    }
    counts
}

/// Returns the number of common neighbours of each edge's endpoints, aligned with
/// `graph.adjacency().items()`.
#[allow(clippy::missing_panics_doc, reason = "both passes use the same orientation")]
pub fn count_triangles_per_edge(graph: &Graph) -> Vec<u32> {
    let adjacency = graph.adjacency();
    let mut counts = count_oriented_triangles(&build_oriented_lists(adjacency)).into_iter();
    let mut triangles = vec![0; adjacency.items().len()];
    for (entry, ((a, b), reverse_entry)) in
        adjacency.entries().zip(adjacency.iter_reverse_edge_indexes()).enumerate()
    {
        if has_lower_rank(adjacency, a, b) {
            let count = counts.next().expect("each edge has one oriented entry");
            (triangles[entry], triangles[reverse_entry as usize]) = (count, count);
        }
    }
    triangles
}

/// Returns the number of triangles that contain each node.
pub(crate) fn count_triangles_per_node(adjacency: &Csr) -> Vec<f64> {
    let (oriented, mut triangles) = (build_oriented_lists(adjacency), vec![0.0; adjacency.len()]);
    for ((a, b), count) in oriented.entries().zip(count_oriented_triangles(&oriented)) {
        triangles[a as usize] += f64::from(count) / 2.0;
        triangles[b as usize] += f64::from(count) / 2.0;
    }
    triangles
}

/// Returns each node's local clustering coefficient: the fraction of its neighbour pairs that are
/// adjacent, or 0 if its degree is below 2.
pub fn compute_clustering_coefficients(graph: &Graph) -> Vec<f64> {
    compute_local_clustering(graph.adjacency())
}

pub(crate) fn compute_local_clustering(adjacency: &Csr) -> Vec<f64> {
    let mut values = count_triangles_per_node(adjacency);
    for (value, neighbours) in values.iter_mut().zip(adjacency.iter()) {
        let degree = neighbours.len() as f64;
        *value /= (degree * (degree - 1.0) / 2.0).max(1.0);
    }
    values
}
