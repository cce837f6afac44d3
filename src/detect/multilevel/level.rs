//! One level of the hierarchy, and its aggregation into the next.

use std::ops::Range;

use rayon::prelude::*;

use super::ObjectiveFunction;
use crate::graph::sparse_accumulator::{PREFETCH_BATCH_SIZE, SparseAccumulator};
use crate::graph::{AdjacencyView, Csr, NONE, WeightedAdjacency};

/// A level with more adjacency entries than this is aggregated in parallel.
const PARALLEL_ENTRY_THRESHOLD: usize = 400_000;
/// The number of parallel chunks. More chunks balance the load, but each needs its own accumulator.
/// The result does not depend on it.
const PARALLEL_CHUNK_COUNT: usize = 8;

/// The edges of a level, and each node's summary as a singleton community.
#[derive(Clone, Copy)]
pub struct LevelGraph<'a, G> {
    pub edges: AdjacencyView<'a>,
    pub nodes: &'a [G],
}

/// An owned [`LevelGraph`].
pub struct AggregatedGraph<G> {
    pub(super) edges: WeightedAdjacency,
    pub(super) nodes: Vec<G>,
}

impl<G> AggregatedGraph<G> {
    pub fn as_level_graph(&self) -> LevelGraph<'_, G> {
        LevelGraph { edges: self.edges.as_view(), nodes: &self.nodes }
    }
}

impl<G: Copy + Default> LevelGraph<'_, G> {
    /// Calls `accumulate(objective, label, summary, link_weight)` for each node. `link_weight` is
    /// its weight to the earlier nodes with that label, or 0 if the objective does not use it.
    pub fn accumulate_summaries<O: ObjectiveFunction>(
        self,
        labels: &[u32],
        objective: &mut O,
        mut accumulate: impl FnMut(&mut O, u32, G, f64),
    ) {
        for ((node, &label), &summary) in (0..).zip(labels).zip(self.nodes) {
            let mut link_weight = 0.0;
            if O::USES_LINK_WEIGHTS {
                self.edges.for_each_neighbour(node, |other, weight| {
                    let is_internal = (other < node) & (labels[other as usize] == label);
                    link_weight += if is_internal { weight } else { 0.0 };
                });
            }
            accumulate(objective, label, summary, link_weight);
        }
    }

    /// Returns the graph with one super-node per label. `labels` must be below `community_count`.
    pub fn aggregate_communities<O: ObjectiveFunction<Summary = G>>(
        self,
        labels: &[u32],
        community_count: usize,
        objective: &mut O,
    ) -> AggregatedGraph<G> {
        let mut nodes = vec![G::default(); community_count];
        self.accumulate_summaries(labels, objective, |objective, label, node, link_weight| {
            objective.insert_node(node, &mut nodes[label as usize], link_weight);
        });
        let members = Csr::from_entries(community_count, || labels.iter().copied().zip(0..));
        let is_large = self.edges.lists.items().len() > PARALLEL_ENTRY_THRESHOLD;
        let chunk_count =
            if is_large && rayon::current_num_threads() > 1 { PARALLEL_CHUNK_COUNT } else { 1 };
        let first_community = |chunk_index: usize| {
            let preceding_node_count = labels.len() * chunk_index / chunk_count;
            members.offsets().partition_point(|&offset| (offset as usize) < preceding_node_count)
                as u32
        };
        let edges = self.edges;
        let chunks = (0..chunk_count).into_par_iter().map(|chunk_index| {
            aggregate_edges(
                edges,
                labels,
                &members,
                first_community(chunk_index)..first_community(chunk_index + 1),
            )
        });
        let mut chunks = chunks.collect::<Vec<_>>().into_iter();
        let (mut lists, mut weights) = chunks.next().unwrap_or_default();
        for (chunk_lists, chunk_weights) in chunks {
            lists.append(&chunk_lists);
            weights.extend(chunk_weights);
        }
        AggregatedGraph { edges: WeightedAdjacency { lists, weights: Some(weights) }, nodes }
    }
}

/// Returns the adjacent communities of each of `communities`, and the total edge weight to each.
fn aggregate_edges(
    edges: AdjacencyView,
    labels: &[u32],
    members: &Csr,
    communities: Range<u32>,
) -> (Csr, Vec<f64>) {
    let (mut lists, mut weights, mut accumulator) =
        (Csr::default(), Vec::new(), <SparseAccumulator>::default());
    accumulator.reset((0..members.len()).map(drop));
    let first = members.offsets()[communities.start as usize] as usize;
    let (mut batches, mut batch_offset) = (members.items()[first..].chunks(PREFETCH_BATCH_SIZE), 0);
    for community in communities {
        for &node in members.get(community) {
            if batch_offset == 0 {
                accumulator.prefetch_batch(edges, batches.next().unwrap_or_default(), labels);
            }
            batch_offset = (batch_offset + 1) % PREFETCH_BATCH_SIZE;
            accumulator.add_edges(edges, node, |other| labels[other as usize]);
        }
        accumulator.drain(|other, weight, ()| {
            if other != community {
                lists.push_item(other);
                weights.push(weight);
            }
        });
        lists.end_list();
    }
    (lists, weights)
}

/// Renumbers `labels` from 0 in order of first occurrence, and returns the number of distinct
/// labels.
pub fn renumber_labels(labels: &mut [u32]) -> usize {
    let (mut new_labels, mut count) = (vec![NONE; labels.len()], 0);
    for label in labels {
        let new_label = &mut new_labels[*label as usize];
        *new_label = (*new_label).min(count);
        count += u32::from(*new_label == count);
        *label = *new_label;
    }
    count as usize
}
