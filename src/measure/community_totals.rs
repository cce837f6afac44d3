//! Per-community edge sums, from which modularity, density and the cut scores are derived.

use super::metric_value::{MetricValue, Undefined};
use crate::graph::{Communities, Graph, InducedSubgraph};

/// Sums over the whole graph.
#[derive(Clone, Copy)]
pub(super) struct GraphTotals {
    /// Twice the number of edges.
    degree_sum: usize,
    /// Twice the total edge weight, excluding self-loops.
    volume: f64,
    /// The volume including self-loops, which only modularity counts.
    volume_with_loops: f64,
}

impl GraphTotals {
    pub fn from_graph(graph: &Graph) -> Self {
        let volume: f64 = graph.nodes().map(|node| graph.strength(node)).sum();
        let loops: f64 = graph.loops().iter().map(|&(_, weight)| weight).sum();
        Self { degree_sum: 2 * graph.edge_count(), volume, volume_with_loops: volume + 2.0 * loops }
    }

    /// Returns the denominator of modularity, which is undefined without edges.
    fn modularity_volume(self) -> MetricValue {
        if self.volume_with_loops > 0.0 {
            Ok(self.volume_with_loops)
        } else {
            Err(Undefined::NoEdges)
        }
    }
}

/// Sums over one community.
#[derive(Clone, Copy, Default)]
pub(super) struct CommunityTotals {
    pub size: usize,
    /// The sum of the members' degrees.
    pub degree_sum: usize,
    /// Twice the number of internal edges.
    pub internal_degree_sum: usize,
    /// The sum of the members' strengths.
    volume: f64,
    /// The total weight of the edges with exactly one endpoint in the community.
    cut: f64,
    /// Twice the internal weight, and below it the volume. Both include self-loops, and weight each
    /// node by 1 / its number of communities.
    fractional_internal_weight: f64,
    fractional_volume: f64,
}

impl CommunityTotals {
    /// Yields the totals of each community, in order.
    pub fn compute_per_community<'a>(
        graph: &'a Graph,
        communities: &'a Communities,
    ) -> impl Iterator<Item = Self> + 'a {
        let mut induced = InducedSubgraph::new(graph);
        let mut fractions = Vec::new();
        communities.iter().map(move |members| {
            induced.set_members(members);
            fractions.clear();
            fractions
                .extend(members.iter().map(|&node| 1.0 / communities.of_node(node).len() as f64));
            let mut totals = Self { size: members.len(), ..Self::default() };
            for (&node, fraction) in members.iter().zip(&fractions) {
                let (mut internal_weight, mut fractional_weight) = (0.0, 0.0);
                induced.for_each_internal_edge(node, |entry, local_index| {
                    let weight = graph.weights().map_or(1.0, |weights| weights[entry]);
                    totals.internal_degree_sum += 1;
                    internal_weight += weight;
                    fractional_weight += weight * fractions[local_index as usize];
                });
                let loop_index = graph.loops().binary_search_by_key(&node, |&(node, _)| node);
                let loop_weight = loop_index.map_or(0.0, |index| 2.0 * graph.loops()[index].1);
                let strength = graph.strength(node);
                totals.degree_sum += graph.degree(node);
                totals.volume += strength;
                totals.cut += strength - internal_weight;
                totals.fractional_internal_weight +=
                    fraction * (fractional_weight + fraction * loop_weight);
                totals.fractional_volume += fraction * (strength + loop_weight);
            }
            totals
        })
    }

    /// Returns the community's term of the modularity sum.
    pub fn compute_modularity_term(
        &self,
        graph_totals: GraphTotals,
        resolution: f64,
    ) -> MetricValue {
        let volume = graph_totals.modularity_volume()?;
        let volume_fraction = self.fractional_volume / volume;
        Ok(self.fractional_internal_weight / volume
            - resolution * volume_fraction * volume_fraction)
    }

    pub fn compute_density(&self) -> MetricValue {
        let pairs = self.size as f64 * (self.size as f64 - 1.0);
        if pairs > 0.0 {
            Ok(self.internal_degree_sum as f64 / pairs)
        } else {
            Err(Undefined::NoPairs)
        }
    }

    pub fn compute_conductance(&self, graph_totals: GraphTotals) -> MetricValue {
        self.compute_cut_ratios(graph_totals)
            .map(|(community_ratio, complement_ratio)| community_ratio.max(complement_ratio))
    }

    pub fn compute_normalised_cut(&self, graph_totals: GraphTotals) -> MetricValue {
        self.compute_cut_ratios(graph_totals)
            .map(|(community_ratio, complement_ratio)| community_ratio + complement_ratio)
    }

    /// Returns the cut divided by the community's volume, and by the volume of its complement.
    fn compute_cut_ratios(&self, graph_totals: GraphTotals) -> Result<(f64, f64), Undefined> {
        // The complement's volume is at least the cut, but rounding could make it smaller.
        let complement_volume =
            (graph_totals.volume - self.volume).max(self.cut).max(f64::MIN_POSITIVE);
        match self.degree_sum {
            0 => Err(Undefined::NoEdgeInside),
            degree_sum if degree_sum == graph_totals.degree_sum => Err(Undefined::NoEdgeOutside),
            _ => Ok((self.cut / self.volume, self.cut / complement_volume)),
        }
    }
}

/// Returns Newman's modularity at `resolution` (1 is standard), or `None` if the graph has no
/// edges.
///
/// For overlapping communities it is the extension EQ of Shen et al., which divides a node equally
/// among its communities. An uncovered node contributes 0.
///
/// # Panics
/// May panic if `communities` and `graph` have different node counts.
///
/// # Complexity
/// O(n + m) for a partition of n nodes and m edges.
///
/// ```
/// use commlab::graph::{Communities, Graph};
/// let graph = Graph::from_pairs(5, [[0, 0], [0, 1], [0, 2], [0, 3], [1, 3], [2, 4]])?;
/// let communities = Communities::from_labels(&[0, 0, 1, 0, 1]);
/// let modularity = commlab::measure::modularity(&graph, &communities, 1.0).unwrap();
/// assert!((modularity - 0.208333).abs() < 1e-6);
/// # Ok::<(), commlab::Error>(())
/// ```
pub fn modularity(graph: &Graph, communities: &Communities, resolution: f64) -> Option<f64> {
    sum_modularity(
        CommunityTotals::compute_per_community(graph, communities),
        GraphTotals::from_graph(graph),
        resolution,
    )
    .ok()
}

pub(super) fn sum_modularity(
    mut community_totals: impl Iterator<Item = CommunityTotals>,
    graph_totals: GraphTotals,
    resolution: f64,
) -> MetricValue {
    graph_totals.modularity_volume()?;
    community_totals.try_fold(0.0, |sum, totals| {
        Ok(sum + totals.compute_modularity_term(graph_totals, resolution)?)
    })
}
