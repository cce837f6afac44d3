//! Symmetric features of a pair of nodes.

use super::block_model;
use crate::Result;
use crate::graph::{Communities, Csr, Graph};
use crate::ml::pagerank::compute_pair_pagerank;
use crate::progress::Progress;
use crate::task::divide_or_zero;
use crate::task::edge_sampling::for_each_common_value;
use crate::task::neighbour_counts::NeighbourCommunityCounts;
use crate::task::structure::compute_mean_neighbour_degree;

/// The community-free features of a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BasePairFeatures {
    common_neighbours: f32,
    pub adamic_adar: f32,
    resource_allocation: f32,
    /// The smaller and the larger degree.
    pub degrees: [f32; 2],
    /// The mean degree of the neighbours of each node, in the order of [`Self::degrees`].
    neighbour_degrees: [f32; 2],
    /// The personalised PageRank of one node from the other, divided by its degree.
    pub pagerank: f32,
}

impl BasePairFeatures {
    pub const NAMES: [&str; 10] = [
        "common neighbours",
        "Adamic-Adar",
        "resource allocation",
        "Jaccard",
        "smaller degree",
        "larger degree",
        "neighbours' degree, smaller node",
        "neighbours' degree, larger node",
        "personalised PageRank over degree",
        "personalised PageRank",
    ];

    /// Returns the values of [`Self::NAMES`].
    pub fn to_array(self) -> [f32; Self::NAMES.len()] {
        let degree_sum = self.degrees[0] + self.degrees[1];
        [
            self.common_neighbours,
            self.adamic_adar,
            self.resource_allocation,
            self.common_neighbours / (degree_sum - self.common_neighbours).max(1.0),
            self.degrees[0],
            self.degrees[1],
            self.neighbour_degrees[0],
            self.neighbour_degrees[1],
            self.pagerank,
            self.pagerank * degree_sum,
        ]
    }
}

pub const COMMUNITY_FEATURES: [&str; 7] = [
    "shared communities",
    "smallest shared community",
    "lesser share of neighbours in the other's community",
    "greater share of neighbours in the other's community",
    "smaller own community",
    "larger own community",
    "block-model density",
];

/// Returns the community-free features of each of `pairs`.
pub fn compute_base_features(
    graph: &Graph,
    pairs: &[[u32; 2]],
    progress: &mut dyn Progress,
) -> Result<Vec<BasePairFeatures>> {
    let pageranks = compute_pair_pagerank(graph, pairs, progress)?;
    let compute_node_features = |node: u32| {
        let degree = graph.degree(node) as f64;
        [degree, compute_mean_neighbour_degree(graph, node), 1.0 / libm::log(degree.max(2.0))]
            .map(|x| x as f32)
    };
    // For each node: its degree, its neighbours' mean degree, and its Adamic-Adar weight.
    let nodes: Vec<[f32; 3]> = graph.nodes().map(compute_node_features).collect();
    let compute_pair_features = |(&[a, b], pagerank): (&[u32; 2], f32)| {
        let (mut common_neighbours, mut adamic_adar, mut resource_allocation) = (0.0, 0.0, 0.0);
        for_each_common_value(graph.neighbours(a), graph.neighbours(b), |node| {
            let [degree, _, weight] = nodes[node as usize];
            common_neighbours += 1.0;
            adamic_adar += weight;
            resource_allocation += 1.0 / degree;
        });
        let [a, b] = [a, b].map(|node| nodes[node as usize]);
        let [smaller, larger] = if a <= b { [a, b] } else { [b, a] };
        BasePairFeatures {
            common_neighbours,
            adamic_adar,
            resource_allocation,
            degrees: [smaller[0], larger[0]],
            neighbour_degrees: [smaller[1], larger[1]],
            pagerank,
        }
    };
    Ok(pairs.iter().zip(pageranks).map(compute_pair_features).collect())
}

/// Returns the [`COMMUNITY_FEATURES`] of each of `pairs`.
pub fn compute_community_features(
    graph: &Graph,
    communities: &Communities,
    pairs: &[[u32; 2]],
) -> Vec<[f32; COMMUNITY_FEATURES.len()]> {
    // Counting a node's neighbours once for all its pairs avoids quadratic time at hubs.
    let endpoints = pairs.as_flattened();
    let endpoints_by_node =
        Csr::from_entries(graph.node_count(), || endpoints.iter().copied().zip(0..));
    let mut fractions = vec![0.0; endpoints.len()];
    let paired_nodes =
        graph.nodes().filter(|&node| !endpoints_by_node.get(node).is_empty()).collect();
    NeighbourCommunityCounts::for_each_node(
        graph,
        communities,
        paired_nodes,
        &mut |node, neighbour_counts| {
            for &endpoint in endpoints_by_node.get(node) {
                let max_count = neighbour_counts.find_max_count(endpoints[endpoint as usize ^ 1]);
                fractions[endpoint as usize] =
                    divide_or_zero(max_count.into(), graph.degree(node) as f64) as f32;
            }
        },
    );
    let size = |community: u32| communities.members(community).len() as f32;
    let compute_pair_features = |((pair, fractions), density): ((&[u32; 2], &[f32]), f32)| {
        let [memberships_a, memberships_b] = pair.map(|node| communities.of_node(node));
        // Communities are numbered by size, so the last is the smallest.
        let (mut shared_count, mut min_shared_size) = (0.0, 0.0);
        for_each_common_value(memberships_a, memberships_b, |community| {
            (shared_count, min_shared_size) = (shared_count + 1.0, size(community))
        });
        let [a, b] = [memberships_a, memberships_b]
            .map(|memberships| memberships.last().map_or(0.0, |&community| size(community)));
        let (min_fraction, max_fraction) =
            (fractions[0].min(fractions[1]), fractions[0].max(fractions[1]));
        [shared_count, min_shared_size, min_fraction, max_fraction, a.min(b), a.max(b), density]
    };
    let densities = block_model::score_pairs(graph, communities, pairs);
    pairs.iter().zip(fractions.chunks(2)).zip(densities).map(compute_pair_features).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn computes_symmetric_base_and_community_features() {
        let graph = Graph::from_pairs(5, [[0, 1], [1, 2], [2, 3], [3, 0], [2, 4]]).unwrap();
        let communities = Communities::from_groups(5, [vec![0, 1, 2], vec![2, 4]]).unwrap();
        let pairs = [[0, 2], [2, 0], [3, 4]];
        let base = compute_base_features(&graph, &pairs, &mut crate::progress::Unwatched).unwrap();
        let diagonal =
            [2.0, 2.0 / std::f32::consts::LN_2, 1.0, 2.0 / 3.0, 2.0, 3.0, 2.0, 5.0 / 3.0];
        assert_eq!((&base[0].to_array()[..8], base[1]), (&diagonal[..], base[0]));
        let community = compute_community_features(&graph, &communities, &pairs);
        assert_eq!(community[0][..6], [1.0, 3.0, 1.0 / 3.0, 0.5, 2.0, 3.0]);
        assert_eq!(community[1], community[0]);
        assert_eq!(community[2][..6], [0.0, 0.0, 0.0, 0.5, 0.0, 2.0]);
    }
}
