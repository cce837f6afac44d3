//! Per-node features derived from community membership.
//!
//! H is the subgraph of a node and its neighbours in one of its communities. A node has one
//! auxiliary community for each other community that contains a neighbour.

use crate::Result;
use crate::graph::{Communities, Csr, Graph, InducedSubgraph, NONE};
use crate::measure::compute_local_clustering;
use crate::ml::features::FeatureMatrix;
use crate::progress::Progress;
use crate::task::neighbour_counts::NeighbourCommunityCounts;
use crate::task::{StructuralFeatures, divide_or_zero};

/// The names of the paper's features (a) to (f).
pub const PAPER_FEATURES: [&str; 6] = [
    "communities",
    "communities per neighbour",
    "1 - clustering",
    "degree over weight",
    "cliqueness",
    "starkness",
];

/// The names of the features that the `extended` variant adds.
pub(super) const STRUCTURE_FEATURES: [&str; 26] = [
    "degree",
    "strength",
    "neighbours' degree",
    "neighbours' 1 - clustering",
    "neighbours' degree over weight",
    "neighbours' inverse degree",
    "core number",
    "neighbours' core number",
    "PageRank",
    "neighbours' PageRank",
    "community size",
    "share of edges inside",
    "community density",
    "community's share of edges inside",
    "community's mean degree",
    "neighbours' community size",
    "neighbours' share of edges inside",
    "spread over communities",
    "neighbours in community 1",
    "neighbours in community 2",
    "neighbours in community 3",
    "neighbours in community 4",
    "neighbours in community 5",
    "neighbours in community 6",
    "neighbours in community 7",
    "neighbours in community 8",
];
/// How many of the largest communities have their own feature.
const TOP_COMMUNITY_COUNT: u32 = 8;

/// Statistics of one node within its communities.
#[derive(Clone, Copy)]
struct MembershipStatistics {
    cliqueness_sum: f32,
    starkness_sum: f32,
    /// Its community that contains the most of its neighbours; [`NONE`] if it is uncovered.
    primary_community: u32,
    internal_degree: u32,
    /// The number of its communities, auxiliary ones included.
    community_count: u32,
    /// The Gini-Simpson index of its neighbours' memberships: the probability that two random ones
    /// are different communities.
    neighbour_diversity: f32,
}

/// The sums of the internal and the total degrees of a community's members.
#[derive(Clone, Copy)]
struct CommunityVolume {
    internal: f64,
    total: f64,
}

/// Computes node features from a graph and one set of communities.
pub struct AnomalyFeatureExtractor<'a> {
    graph: &'a Graph,
    structure: &'a StructuralFeatures,
    communities: &'a Communities,
    node_statistics: Vec<MembershipStatistics>,
    volumes: Vec<CommunityVolume>,
}

impl<'a> AnomalyFeatureExtractor<'a> {
    /// Computes the membership statistics from each community's induced subgraph.
    ///
    /// # Errors
    /// If `progress` cancels.
    ///
    /// # Complexity
    /// Dominated by counting the triangles of each induced subgraph.
    pub fn new(
        graph: &'a Graph,
        structure: &'a StructuralFeatures,
        communities: &'a Communities,
        progress: &mut dyn Progress,
    ) -> Result<Self> {
        let uncovered = MembershipStatistics {
            cliqueness_sum: 0.0,
            starkness_sum: 0.0,
            primary_community: NONE,
            internal_degree: 0,
            community_count: 0,
            neighbour_diversity: 0.0,
        };
        let (mut node_statistics, mut volumes) = (vec![uncovered; graph.node_count()], Vec::new());
        let (mut induced, mut subgraph) = (InducedSubgraph::new(graph), Csr::default());
        let member_lists = communities.member_lists();
        for (community, members) in (0..).zip(communities.iter()) {
            if community % 1024 == 0 || members.len() > 1024 {
                progress.report(
                    member_lists.item_range(community).start as f64
                        / member_lists.items().len() as f64,
                )?;
            }
            induced.set_members(members);
            induced.build_adjacency(&mut subgraph, drop);
            let clustering = compute_local_clustering(&subgraph);
            for ((&node, internal_neighbours), clustering) in
                members.iter().zip(subgraph.iter()).zip(clustering)
            {
                let internal_degree = internal_neighbours.len() as f64;
                let neighbour_edge_endpoints =
                    (clustering * internal_degree * (internal_degree - 1.0)).round();
                let statistics = &mut node_statistics[node as usize];
                statistics.cliqueness_sum += divide_or_zero(
                    2.0 * internal_degree + neighbour_edge_endpoints,
                    (internal_degree + 1.0) * internal_degree,
                ) as f32;
                statistics.starkness_sum +=
                    (internal_degree / (1.0 + internal_degree + neighbour_edge_endpoints)) as f32;
                if statistics.primary_community == NONE
                    || internal_neighbours.len() as u32 > statistics.internal_degree
                {
                    (statistics.primary_community, statistics.internal_degree) =
                        (community, internal_neighbours.len() as u32);
                }
            }
            let total = members.iter().map(|&node| graph.degree(node) as f64).sum();
            volumes.push(CommunityVolume { internal: subgraph.items().len() as f64, total });
        }
        NeighbourCommunityCounts::for_each_node(
            graph,
            communities,
            graph.nodes().collect(),
            &mut |node, neighbour_counts| {
                let (totals, statistics) =
                    (neighbour_counts.compute_totals(), &mut node_statistics[node as usize]);
                let without_neighbours = communities
                    .of_node(node)
                    .iter()
                    .filter(|&&c| neighbour_counts.count_neighbours(c) == 0);
                statistics.community_count =
                    totals.community_count as u32 + without_neighbours.count() as u32;
                let squared_total = (totals.count_sum as f64).powi(2);
                statistics.neighbour_diversity =
                    (1.0 - divide_or_zero(totals.squared_count_sum as f64, squared_total)) as f32;
            },
        );
        Ok(Self { graph, structure, communities, node_statistics, volumes })
    }

    /// Returns the community of `node` that contains the most of its neighbours.
    fn find_primary_community_index(&self, node: u32) -> Option<usize> {
        Some(self.node_statistics[node as usize].primary_community)
            .filter(|&primary_community| primary_community != NONE)
            .map(|primary_community| primary_community as usize)
    }

    /// Returns the [`PAPER_FEATURES`] of each node.
    pub fn compute_paper_features(&self) -> FeatureMatrix {
        self.compute_features(0, |_, _| {})
    }

    /// Returns the [`PAPER_FEATURES`] and then the [`STRUCTURE_FEATURES`] of each node.
    pub(super) fn compute_extended_features(&self) -> FeatureMatrix {
        self.compute_features(STRUCTURE_FEATURES.len(), |node, row| {
            self.push_structural_features(node, row)
        })
    }

    /// Returns the paper's features, followed by `extra_count` features from `push_extra`.
    fn compute_features(
        &self,
        extra_count: usize,
        push_extra: impl Fn(u32, &mut Vec<f32>),
    ) -> FeatureMatrix {
        FeatureMatrix::from_fn(
            self.graph.node_count(),
            PAPER_FEATURES.len() + extra_count,
            |index, row| {
                let (node, statistics) = (index as u32, self.node_statistics[index]);
                let (memberships, count) =
                    (self.communities.of_node(node), f64::from(statistics.community_count));
                row.extend([
                    count as f32,
                    divide_or_zero(count, self.graph.degree(node) as f64) as f32,
                    1.0 - self.structure.clustering[index],
                    self.structure.degree_over_weight[index],
                    divide_or_zero(statistics.cliqueness_sum.into(), memberships.len() as f64)
                        as f32,
                    divide_or_zero(statistics.starkness_sum.into(), memberships.len() as f64)
                        as f32,
                ]);
                push_extra(node, row);
            },
        )
    }

    fn push_structural_features(&self, node: u32, row: &mut Vec<f32>) {
        let degree = |node: u32| self.graph.degree(node) as f64;
        let primary_community_size = |node: u32| {
            self.find_primary_community_index(node)
                .map_or(0.0, |c| self.communities.members(c as u32).len() as f64)
        };
        let internal_fraction = |node: u32| {
            divide_or_zero(self.node_statistics[node as usize].internal_degree.into(), degree(node))
        };
        let neighbour_mean = |value: &dyn Fn(u32) -> f64| {
            divide_or_zero(
                self.graph.neighbours(node).iter().map(|&other| value(other)).sum(),
                degree(node),
            )
        };
        let volume = self
            .find_primary_community_index(node)
            .map_or(CommunityVolume { internal: 0.0, total: 0.0 }, |primary_community| {
                self.volumes[primary_community]
            });
        let size = primary_community_size(node);
        let values = [
            degree(node),
            self.structure.strength[node as usize].into(),
            self.structure.neighbour_degree[node as usize].into(),
            neighbour_mean(&|other| 1.0 - f64::from(self.structure.clustering[other as usize])),
            neighbour_mean(&|other| self.structure.degree_over_weight[other as usize].into()),
            neighbour_mean(&|other| 1.0 / degree(other)),
            self.structure.core_numbers[node as usize].into(),
            neighbour_mean(&|other| self.structure.core_numbers[other as usize].into()),
            self.structure.pagerank[node as usize].into(),
            neighbour_mean(&|other| self.structure.pagerank[other as usize].into()),
            size,
            internal_fraction(node),
            divide_or_zero(volume.internal, size * (size - 1.0)),
            divide_or_zero(volume.internal, volume.total),
            divide_or_zero(volume.total, size),
            neighbour_mean(&primary_community_size),
            neighbour_mean(&internal_fraction),
            self.node_statistics[node as usize].neighbour_diversity.into(),
        ];
        let mut top_community_counts = [0.0; TOP_COMMUNITY_COUNT as usize];
        for &other in self.graph.neighbours(node) {
            let memberships =
                self.communities.of_node(other).iter().take_while(|&&c| c < TOP_COMMUNITY_COUNT);
            memberships.for_each(|&community| top_community_counts[community as usize] += 1.0);
        }
        let top_community_fractions =
            top_community_counts.map(|count| divide_or_zero(count, degree(node)));
        row.extend(values.into_iter().chain(top_community_fractions).map(|value| value as f32));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::EdgeList;
    use crate::progress::Unwatched;

    fn assert_features(graph: &Graph, groups: &[&[u32]], expected: &[(usize, [f32; 6])]) {
        let (structure, communities) = (
            StructuralFeatures::new(graph),
            Communities::from_groups(graph.node_count(), groups).unwrap(),
        );
        let features =
            AnomalyFeatureExtractor::new(graph, &structure, &communities, &mut Unwatched)
                .unwrap()
                .compute_paper_features();
        for (node, values) in expected {
            let actual = features.case_features(*node);
            assert!(
                actual.iter().zip(values).all(|(a, b)| (a - b).abs() < 1e-6),
                "node {node}: {actual:?}"
            );
        }
    }

    #[test]
    fn computes_features_of_covered_uncovered_and_isolated_nodes() {
        let graph = Graph::from_pairs(7, [[0, 1], [0, 2], [1, 2], [2, 3], [3, 4], [4, 5]]).unwrap();
        assert_features(
            &graph,
            &[&[0, 1, 2], &[3, 4], &[6]],
            &[
                (0, [1.0, 0.5, 0.0, 2.0 / (1.0 + 0.75), 1.0, 2.0 / 5.0]),
                (2, [2.0, 2.0 / 3.0, 2.0 / 3.0, 3.0 / (0.75 + 0.75 + 0.4), 1.0, 2.0 / 5.0]),
                (3, [2.0, 1.0, 1.0, 2.0 / (0.4 + 0.5), 1.0, 0.5]),
                (5, [1.0, 1.0, 1.0, 1.5, 0.0, 0.0]),
                (6, [1.0, 0.0, 1.0, 0.0, 0.0, 0.0]),
            ],
        );
    }

    #[test]
    fn averages_features_over_memberships_and_uses_edge_weights() {
        let endpoints = vec![[0, 1], [0, 2], [1, 2], [0, 3], [0, 4], [0, 5]];
        let weights = Some(vec![1.0, 2.0, 1.0, 3.0, 3.0, 1.0]);
        let graph = Graph::build(6, &EdgeList { endpoints, weights, directed: false }).unwrap();
        assert_features(
            &graph,
            &[&[0, 1, 2], &[0, 3, 4, 5]],
            &[
                (0, [2.0, 0.4, 0.9, 1.5, (1.0 + 0.5) / 2.0, (0.4 + 0.75) / 2.0]),
                (3, [2.0, 2.0, 1.0, 1.0, 1.0, 0.5]),
            ],
        );
    }
}
