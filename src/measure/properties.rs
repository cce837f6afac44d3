//! Summary statistics of a set of communities that need only one pass over the edges.

use serde::{Deserialize, Serialize};

use super::community_totals::{CommunityTotals, GraphTotals, sum_modularity};
use super::metric_value::average_defined_values;
use crate::graph::{Communities, Graph};
use crate::stats::estimates::compute_ratio;

/// Summary statistics of a set of communities. A value is `None` if its denominator is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Properties {
    /// The number of communities.
    pub count: usize,
    /// The fraction of nodes in the largest community.
    pub largest_share: Option<f64>,
    /// See [`modularity`](super::modularity).
    pub modularity: Option<f64>,
    /// The mean conductance of the communities for which it is defined.
    pub conductance: Option<f64>,
    /// The mean density of the communities of two or more nodes.
    pub density: Option<f64>,
    /// The fraction of nodes in more than one community.
    pub overlap: Option<f64>,
    /// The fraction of nodes in at least one community.
    pub coverage: Option<f64>,
}

impl Properties {
    /// Computes the properties of `communities` in `graph`.
    ///
    /// # Panics
    /// May panic if their node counts differ.
    ///
    /// # Complexity
    /// O(n + m) for a partition of n nodes and m edges.
    pub fn of(graph: &Graph, communities: &Communities) -> Self {
        let community_totals: Vec<CommunityTotals> =
            CommunityTotals::compute_per_community(graph, communities).collect();
        let (graph_totals, node_count) = (GraphTotals::from_graph(graph), graph.node_count());
        let node_fraction = |count: usize| compute_ratio(count as u64, node_count as u64);
        Self {
            count: community_totals.len(),
            largest_share: node_fraction(
                community_totals.first().map_or(0, |largest| largest.size),
            ),
            modularity: sum_modularity(community_totals.iter().copied(), graph_totals, 1.0).ok(),
            conductance: average_defined_values(
                community_totals.iter().map(|totals| totals.compute_conductance(graph_totals)),
            )
            .ok(),
            density: average_defined_values(
                community_totals.iter().map(CommunityTotals::compute_density),
            )
            .ok(),
            overlap: node_fraction(communities.overlapping_count()),
            coverage: node_fraction(communities.covered_count()),
        }
    }
}
