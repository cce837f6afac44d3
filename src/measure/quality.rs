//! Quality scores of communities, overall and per community.

use serde::{Deserialize, Serialize};

use super::community_totals::{CommunityTotals, GraphTotals, sum_modularity};
use super::metric_value::{
    MetricValue, NamedMetric, Undefined, average_defined_values, build_named_metrics,
};
use super::triangles::compute_local_clustering;
use crate::graph::{AdjacencyView, Communities, Csr, Graph, InducedSubgraph};
use crate::stats::estimates::compute_ratio;

/// The quality of one community.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommunityQuality {
    /// The number of members.
    pub size: usize,
    /// The number of edges with both endpoints in the community.
    #[serde(rename = "edges_inside")]
    pub internal_edge_count: usize,
    /// The number of edges with exactly one endpoint in the community.
    #[serde(rename = "edges_leaving")]
    pub cut_edge_count: usize,
    /// The number of connected components of its subgraph.
    #[serde(rename = "pieces")]
    pub component_count: usize,
    /// Its term of the modularity sum.
    pub modularity: MetricValue,
    /// The fraction of member pairs that are adjacent.
    pub density: MetricValue,
    /// The cut weight divided by the smaller of its volume and its complement's.
    pub conductance: MetricValue,
    /// The cut weight divided by its volume, plus the cut weight divided by its complement's
    /// volume.
    pub normalised_cut: MetricValue,
    /// The mean clustering coefficient of its members within its subgraph.
    pub clustering: f64,
}

impl CommunityQuality {
    /// Returns the scores with their JSON keys and display names.
    pub fn named_metrics(&self) -> [NamedMetric; 5] {
        build_named_metrics([
            ("modularity", "modularity", self.modularity),
            ("density", "density", self.density),
            ("conductance", "conductance", self.conductance),
            ("normalised_cut", "normalised cut", self.normalised_cut),
            ("clustering", "clustering", Ok(self.clustering)),
        ])
    }
}

/// The quality of a set of communities. Means exclude the communities whose score is undefined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// Newman's modularity or, if [`Self::overlapping`], Shen et al.'s EQ.
    pub modularity: MetricValue,
    /// Whether some node is in several communities.
    pub overlapping: bool,
    /// The mean of [`CommunityQuality::density`].
    pub density: MetricValue,
    /// The mean of [`CommunityQuality::conductance`].
    pub conductance: MetricValue,
    /// The mean of [`CommunityQuality::normalised_cut`].
    pub normalised_cut: MetricValue,
    /// The mean of [`CommunityQuality::clustering`].
    pub clustering: MetricValue,
    /// The fraction of edges whose endpoints share a community: NetworkX's coverage.
    pub edge_coverage: MetricValue,
    /// The fraction of nodes in at least one community.
    pub node_coverage: MetricValue,
    /// The fraction of nodes in more than one community.
    pub overlap: MetricValue,
    /// The fraction of nodes in the largest community.
    pub largest_share: MetricValue,
    /// The number of communities with more than one connected component.
    pub disconnected: usize,
    /// The quality of each community, in order.
    pub communities: Vec<CommunityQuality>,
}

impl Quality {
    /// Computes the quality of `communities` in `graph`.
    ///
    /// # Panics
    /// May panic if their node counts differ.
    ///
    /// # Complexity
    /// O(m^1.5) at worst for m edges, to count triangles.
    ///
    /// ```
    /// use commlab::graph::{Communities, Graph};
    /// use commlab::measure::{Quality, Undefined};
    /// let path = Graph::from_pairs(3, [[0, 1], [1, 2]])?;
    /// let quality = Quality::of(&path, &Communities::from_labels(&[0, 0, 1]));
    /// assert_eq!(quality.edge_coverage, Ok(0.5));
    /// assert_eq!(quality.communities[1].density, Err(Undefined::NoPairs));
    /// # Ok::<(), commlab::Error>(())
    /// ```
    pub fn of(graph: &Graph, communities: &Communities) -> Self {
        let graph_totals = GraphTotals::from_graph(graph);
        let community_totals: Vec<CommunityTotals> =
            CommunityTotals::compute_per_community(graph, communities).collect();
        let (qualities, internal_entry_count) =
            compute_community_qualities(graph, communities, &community_totals, graph_totals);
        let node_fraction = |count: usize| {
            compute_ratio(count as u64, graph.node_count() as u64).ok_or(Undefined::NoNodes)
        };
        let overlapping = communities.overlapping_count();
        Self {
            modularity: sum_modularity(community_totals.into_iter(), graph_totals, 1.0),
            overlapping: overlapping > 0,
            density: average_defined_values(qualities.iter().map(|quality| quality.density)),
            conductance: average_defined_values(
                qualities.iter().map(|quality| quality.conductance),
            ),
            normalised_cut: average_defined_values(
                qualities.iter().map(|quality| quality.normalised_cut),
            ),
            clustering: average_defined_values(
                qualities.iter().map(|quality| Ok(quality.clustering)),
            ),
            edge_coverage: compute_ratio(
                internal_entry_count as u64,
                2 * graph.edge_count() as u64,
            )
            .ok_or(Undefined::NoEdges),
            node_coverage: node_fraction(communities.covered_count()),
            overlap: node_fraction(overlapping),
            largest_share: node_fraction(qualities.first().map_or(0, |largest| largest.size)),
            disconnected: qualities.iter().filter(|quality| quality.component_count > 1).count(),
            communities: qualities,
        }
    }

    /// Returns the scores with their JSON keys and display names.
    pub fn named_metrics(&self) -> [NamedMetric; 9] {
        let modularity =
            if self.overlapping { "overlapping modularity (EQ)" } else { "modularity" };
        build_named_metrics([
            ("modularity", modularity, self.modularity),
            ("density", "mean density", self.density),
            ("conductance", "mean conductance", self.conductance),
            ("normalised_cut", "mean normalised cut", self.normalised_cut),
            ("clustering", "mean clustering", self.clustering),
            ("edge_coverage", "edges inside a community", self.edge_coverage),
            ("node_coverage", "nodes in a community", self.node_coverage),
            ("overlap", "overlapping nodes", self.overlap),
            ("largest_share", "nodes in the largest community", self.largest_share),
        ])
    }
}

/// Returns each community's quality, and the number of adjacency entries that are internal to any
/// community.
fn compute_community_qualities(
    graph: &Graph,
    communities: &Communities,
    community_totals: &[CommunityTotals],
    graph_totals: GraphTotals,
) -> (Vec<CommunityQuality>, usize) {
    let (mut induced, mut subgraph) = (InducedSubgraph::new(graph), Csr::default());
    let (mut components, mut local_indexes) = (Csr::default(), Vec::new());
    let mut is_internal = vec![false; graph.adjacency().items().len()];
    let qualities = communities.iter().zip(community_totals).map(|(members, totals)| {
        induced.set_members(members);
        induced.build_adjacency(&mut subgraph, |entry| is_internal[entry] = true);
        AdjacencyView { lists: &subgraph, weights: None }
            .find_components(&mut components, &mut local_indexes);
        let is_forest = totals.internal_degree_sum / 2 + components.len() == totals.size;
        let clustering =
            if is_forest { 0.0 } else { compute_local_clustering(&subgraph).iter().sum() };
        CommunityQuality {
            size: totals.size,
            internal_edge_count: totals.internal_degree_sum / 2,
            cut_edge_count: totals.degree_sum - totals.internal_degree_sum,
            component_count: components.len(),
            modularity: totals.compute_modularity_term(graph_totals, 1.0),
            density: totals.compute_density(),
            conductance: totals.compute_conductance(graph_totals),
            normalised_cut: totals.compute_normalised_cut(graph_totals),
            clustering: clustering / totals.size as f64,
        }
    });
    (qualities.collect(), is_internal.into_iter().filter(|&is_internal| is_internal).count())
}
