//! Centralities of each community's members in its unweighted induced subgraph.

mod betweenness;
mod closeness;

use std::str::FromStr;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use betweenness::compute_edge_betweenness;

use crate::graph::{AdjacencyView, Communities, Csr, Graph, INCOMING, InducedSubgraph, OUTGOING};
use crate::linalg::lanczos::compute_leading_eigenpair;
use crate::progress::{Progress, map_progress_range};
use crate::settings::find_registry_entry;
use crate::util::random::{create_rng, derive_seed};
use crate::{Error, Result};

/// The default of [`Sampling::exact_up_to`].
pub const DEFAULT_MAX_EXACT_NODES: usize = 2000;
/// Values within this relative difference of the maximum are tied with it.
const TIE_TOLERANCE: f64 = 1e-7;

/// A centrality measure. Its values equal those of NetworkX on the community's subgraph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Centrality {
    /// The number of neighbours in the community.
    Degree,
    /// The number of incoming edges from members.
    InDegree,
    /// The number of outgoing edges to members.
    OutDegree,
    /// The fraction of shortest paths between other members that pass through the node.
    Betweenness,
    /// The reciprocal of the mean distance to the reachable members, times the fraction of members
    /// that are reachable.
    Closeness,
    /// The node's entry in the leading eigenvector of the component with the largest eigenvalue.
    Eigenvector,
}

impl Centrality {
    /// Every centrality.
    pub const ALL: [Self; 6] = [
        Self::Degree,
        Self::InDegree,
        Self::OutDegree,
        Self::Betweenness,
        Self::Closeness,
        Self::Eigenvector,
    ];

    /// The name in arguments and output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Degree => "degree",
            Self::InDegree => "in-degree",
            Self::OutDegree => "out-degree",
            Self::Betweenness => "betweenness",
            Self::Closeness => "closeness",
            Self::Eigenvector => "eigenvector",
        }
    }

    /// The edge directions that a degree centrality counts; `None` for other centralities.
    fn direction_mask(self) -> Option<u8> {
        match self {
            Self::Degree => Some(INCOMING | OUTGOING),
            Self::InDegree => Some(INCOMING),
            Self::OutDegree => Some(OUTGOING),
            _ => None,
        }
    }
}

impl FromStr for Centrality {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_registry_entry("centrality", name, &Self::ALL, |centrality| centrality.name()).copied()
    }
}

/// The parameters for estimating betweenness and closeness from a sample of source nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sampling {
    /// The maximum node count of a connected component for which they are exact.
    pub exact_up_to: usize,
    /// The seed for sampling the sources in larger components.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { exact_up_to: DEFAULT_MAX_EXACT_NODES, seed: 0 }
    }
}

impl Sampling {
    /// Returns the sorted sources: all nodes of `component`, or a sample of 64 to 512, fewer as the
    /// edge count grows.
    fn select_sources(self, component: &Csr, first_node: u32) -> Vec<u32> {
        const EDGE_VISIT_BUDGET: usize = 1 << 29;
        let mut sources: Vec<u32> = (0..component.len() as u32).collect();
        let count = (EDGE_VISIT_BUDGET / component.items().len()).clamp(64, 512);
        if component.len() > self.exact_up_to.max(count) {
            let mut rng = create_rng(derive_seed(self.seed, "sources", first_node.into()));
            sources = sources.partial_shuffle(&mut rng, count).0.to_vec();
            sources.sort_unstable();
        }
        sources
    }
}

/// One centrality of every member of every community.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CentralityScores {
    /// Aligned with `communities.member_lists().items()`. A member without an internal edge has 0.
    pub values: Vec<f64>,
    /// Whether some values are estimates.
    pub sampled: bool,
}

/// Returns the index of the first of `values` that is within a relative 1e-7 of the maximum, or 0
/// if `values` is empty.
pub fn most_central(values: &[f64]) -> usize {
    let threshold = values.iter().copied().fold(0.0, f64::max) * (1.0 - TIE_TOLERANCE);
    values.iter().position(|&value| value >= threshold).unwrap_or(0)
}

/// Computes each of the `requested` centralities within each community.
///
/// # Errors
/// Returns the error of `progress`, if it cancels.
///
/// # Complexity
/// For a community with m internal edges: O(m) for degrees, O(m) per source for betweenness and
/// closeness, and O(m) per Lanczos step for the eigenvector.
///
/// ```
/// use commlab::graph::{Communities, Graph};
/// use commlab::measure::{Centrality, Sampling, centralities, most_central};
/// use commlab::progress::Unwatched;
/// let path = Graph::from_pairs(3, [[0, 1], [1, 2]])?;
/// let (all, requested) = (Communities::single(3), [Centrality::Betweenness]);
/// let scores = centralities(&path, &all, &requested, Sampling::default(), &mut Unwatched)?;
/// assert_eq!(scores[0].values, [0.0, 1.0, 0.0]);
/// assert_eq!(most_central(&scores[0].values), 1);
/// # Ok::<(), commlab::Error>(())
/// ```
pub fn centralities(
    graph: &Graph,
    communities: &Communities,
    requested: &[Centrality],
    sampling: Sampling,
    progress: &mut dyn Progress,
) -> Result<Vec<CentralityScores>> {
    let lists = communities.member_lists();
    let zeros = || CentralityScores { values: vec![0.0; lists.items().len()], sampled: false };
    let mut scores: Vec<CentralityScores> = requested.iter().map(|_| zeros()).collect();
    let needs_paths = requested.iter().any(|centrality| centrality.direction_mask().is_none());
    let (mut induced, mut subgraph) = (InducedSubgraph::new(graph), CommunitySubgraph::default());
    for (community, members) in (0..).zip(lists.iter()).take_while(|(_, m)| m.len() > 1) {
        induced.set_members(members);
        if needs_paths {
            subgraph.rebuild_from(&induced);
        }
        let range = lists.item_range(community);
        let to_fraction =
            |members: f64| (range.start as f64 + members) / lists.items().len() as f64;
        let members_per_centrality = members.len() as f64 / requested.len() as f64;
        for (index, (centrality, scores)) in requested.iter().zip(&mut scores).enumerate() {
            let values = &mut scores.values[range.clone()];
            if let Some(directions) = centrality.direction_mask() {
                count_degrees(graph, &induced, members, directions, values);
            } else if *centrality == Centrality::Eigenvector {
                subgraph.compute_eigenvector_centrality(values);
            } else {
                let (from, to) = (
                    to_fraction(index as f64 * members_per_centrality),
                    to_fraction((index + 1) as f64 * members_per_centrality),
                );
                let progress = &mut map_progress_range(progress, from, to);
                scores.sampled |=
                    subgraph.compute_path_centrality(*centrality, sampling, values, progress)?;
            }
        }
        if community % 256 == 0 || members.len() > 256 {
            progress.report(to_fraction(members.len() as f64))?;
        }
    }
    Ok(scores)
}

fn count_degrees(
    graph: &Graph,
    induced: &InducedSubgraph,
    members: &[u32],
    directions: u8,
    values: &mut [f64],
) {
    for (&node, value) in members.iter().zip(values) {
        let mut count = 0;
        induced.for_each_internal_edge(node, |entry, _| {
            count +=
                u32::from(graph.directions().is_none_or(|flags| flags[entry] & directions != 0));
        });
        *value = count.into();
    }
}

/// One community's subgraph, split into connected components.
#[derive(Default)]
struct CommunitySubgraph {
    adjacency: Csr,
    components: Csr,
    local_indexes: Vec<u32>,
    component: Csr,
}

impl CommunitySubgraph {
    fn rebuild_from(&mut self, induced: &InducedSubgraph) {
        induced.build_adjacency(&mut self.adjacency, drop);
        let edges = AdjacencyView { lists: &self.adjacency, weights: None };
        edges.find_components(&mut self.components, &mut self.local_indexes);
    }

    /// Returns the nodes and adjacency lists of component `index`, or `None` for a singleton. Nodes
    /// are renumbered in breadth-first order, which improves memory locality.
    fn extract_component(&mut self, index: u32) -> Option<(&[u32], &Csr)> {
        let nodes = Some(self.components.get(index)).filter(|nodes| nodes.len() > 1)?;
        self.component.clear();
        for &node in nodes {
            self.component
                .push(self.adjacency.get(node).iter().map(|&n| self.local_indexes[n as usize]));
        }
        Some((nodes, &self.component))
    }

    /// Writes betweenness or closeness to `values`, and returns whether any sources were sampled.
    fn compute_path_centrality(
        &mut self,
        centrality: Centrality,
        sampling: Sampling,
        values: &mut [f64],
        progress: &mut dyn Progress,
    ) -> Result<bool> {
        let (size, mut sampled) = (values.len() as f64, false);
        for index in 0..self.components.len() as u32 {
            let node_range = self.components.item_range(index);
            let Some((nodes, component)) = self.extract_component(index) else { continue };
            let sources = sampling.select_sources(component, nodes[0]);
            sampled |= sources.len() < nodes.len();
            let progress = &mut map_progress_range(
                progress,
                node_range.start as f64 / size,
                node_range.end as f64 / size,
            );
            let (partial_values, scale) = if centrality == Centrality::Betweenness {
                let pairs = ((size - 1.0) * (size - 2.0)).max(1.0);
                (betweenness::compute_node_betweenness(component, &sources, progress)?, 1.0 / pairs)
            } else {
                let reachable_fraction = (nodes.len() - 1) as f64 / (size - 1.0);
                (closeness::compute_closeness(component, &sources, progress)?, reachable_fraction)
            };
            nodes
                .iter()
                .zip(partial_values)
                .for_each(|(&node, x)| values[node as usize] = x * scale);
        }
        Ok(sampled)
    }

    fn compute_eigenvector_centrality(&mut self, values: &mut [f64]) {
        let (mut threshold, mut best) = (0.0, None);
        for index in 0..self.components.len() as u32 {
            // No eigenvalue exceeds the largest degree.
            let degrees =
                self.components.get(index).iter().map(|&n| self.adjacency.item_range(n).len());
            if degrees.max().unwrap_or(0) as f64 <= threshold {
                continue;
            }
            let Some((nodes, component)) = self.extract_component(index) else { continue };
            let (value, vector) = compute_leading_eigenpair(nodes.len(), |vector, product| {
                for (sum, neighbours) in product.iter_mut().zip(component.iter()) {
                    *sum = sum_node_values(neighbours, vector);
                }
            });
            if value > threshold {
                (threshold, best) = (value * (1.0 + TIE_TOLERANCE), Some((index, vector)));
            }
        }
        if let Some((index, vector)) = best {
            let nodes = self.components.get(index);
            nodes.iter().zip(vector).for_each(|(&node, entry)| values[node as usize] = entry);
        }
    }
}

/// Sums `values` at the indexes `nodes`. Two accumulators allow instruction-level parallelism.
#[inline]
fn sum_node_values(nodes: &[u32], values: &[f64]) -> f64 {
    let (pairs, last) = nodes.as_chunks::<2>();
    let mut sums = [last.first().map_or(0.0, |&node| values[node as usize]), 0.0];
    for &[a, b] in pairs {
        sums = [sums[0] + values[a as usize], sums[1] + values[b as usize]];
    }
    sums[0] + sums[1]
}

/// Calls `search` on each batch of `batch_size` sources, and sums the results elementwise. Batches
/// run in parallel and are summed in order, so the result does not depend on the thread count.
fn sum_batch_results<S: Sync>(
    sources: &[S],
    batch_size: usize,
    progress: &mut dyn Progress,
    search: impl Fn(&[S]) -> Vec<f64> + Sync,
) -> Result<Vec<f64>> {
    if sources.len() <= batch_size {
        return Ok(search(sources));
    }
    let mut sums: Vec<f64> = Vec::new();
    let rounds = sources.chunks(batch_size * 2 * rayon::current_num_threads());
    let round_count = rounds.len() as f64;
    for (round, sources) in (1..).zip(rounds) {
        for partial_values in sources.par_chunks(batch_size).map(&search).collect::<Vec<_>>() {
            sums.resize(partial_values.len(), 0.0);
            sums.iter_mut().zip(partial_values).for_each(|(sum, value)| *sum += value);
        }
        progress.report(f64::from(round) / round_count)?;
    }
    Ok(sums)
}
