//! The multilevel scheme of Louvain, Leiden, smart local moving and Infomap: local moving,
//! refinement and aggregation.

mod leaf_contraction;
mod level;
mod local_moving;
mod objective;

pub use leaf_contraction::{LeafContraction, try_contract_leaves};
pub use level::{LevelGraph, renumber_labels};
pub use local_moving::{GAIN_TOLERANCE, LocalMoveOptimizer};
pub use objective::{ObjectiveFunction, PottsObjective, compute_strengths_with_loops};

use super::{Observer, Step};
use crate::Result;
use crate::graph::Csr;
use crate::progress::{Progress, map_progress_range};
use crate::util::random::Rng;
use level::AggregatedGraph;

/// The refinement that determines the super-nodes of the next level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RefinementStrategy {
    /// Each community becomes one super-node, as in Louvain.
    None,
    /// One round of merging singletons within each community gives connected subcommunities, as in
    /// Leiden.
    SingletonMerging,
    /// Local moving from singletons within each community gives subcommunities, as in smart local
    /// moving.
    LocalMoving,
}

/// The result of one pass through all levels.
pub struct MultilevelResult {
    pub labels: Vec<u32>,
    pub level_count: u32,
    /// The total increase of the objective.
    pub gain: f64,
}

impl<O: ObjectiveFunction> LocalMoveOptimizer<O> {
    /// Alternates local moving and aggregation, starting from `labels`, until a level merges no
    /// nodes.
    pub fn optimize_levels(
        &mut self,
        base: LevelGraph<O::Summary>,
        labels: Vec<u32>,
        refinement: RefinementStrategy,
        rng: &mut Rng,
        observer: &mut dyn Observer,
    ) -> Result<MultilevelResult> {
        self.optimize_contracted_levels(
            base,
            base.edges.nodes().collect(),
            labels,
            refinement,
            rng,
            observer,
        )
    }

    /// Works as [`Self::optimize_levels`] on a contracted graph. `super_nodes` maps each original
    /// node to its node of `base`.
    pub fn optimize_contracted_levels(
        &mut self,
        base: LevelGraph<O::Summary>,
        mut super_nodes: Vec<u32>,
        mut labels: Vec<u32>,
        refinement: RefinementStrategy,
        rng: &mut Rng,
        observer: &mut dyn Observer,
    ) -> Result<MultilevelResult> {
        let emits_steps = observer.wants_steps();
        let mut aggregated: Option<AggregatedGraph<O::Summary>> = None;
        let (mut level_count, mut gain, mut progress_start) = (0, 0.0, 0.0);
        loop {
            let level = aggregated.as_ref().map_or(base, AggregatedGraph::as_level_graph);
            let progress_end = progress_start + 0.6 * (1.0 - progress_start);
            self.move_log = emits_steps.then(Vec::new);
            gain += self.move_nodes(
                level,
                &mut labels,
                rng,
                &mut map_progress_range(observer, progress_start, progress_end),
            )?;
            self.emit_moves(&super_nodes, observer);
            (level_count, progress_start) = (level_count + 1, progress_end);
            let (refined_labels, count) = self.refine_partition(
                level,
                &mut labels,
                refinement,
                rng,
                &mut map_progress_range(observer, progress_start, progress_start),
            )?;
            super_nodes.iter_mut().for_each(|node| *node = refined_labels[*node as usize]);
            if count == refined_labels.len() {
                return Ok(MultilevelResult { labels: super_nodes, level_count, gain });
            }
            aggregated =
                Some(level.aggregate_communities(&refined_labels, count, &mut self.objective));
            let mut inherited_labels = vec![0; count];
            refined_labels
                .iter()
                .zip(labels)
                .for_each(|(&super_node, label)| inherited_labels[super_node as usize] = label);
            labels = inherited_labels;
            if emits_steps {
                let labels = super_nodes.iter().map(|&node| labels[node as usize]).collect();
                observer.step(Step::Collapsed { super_nodes: super_nodes.clone(), labels });
            }
        }
    }

    /// Renumbers `labels`, and returns the super-node of each node and the number of super-nodes.
    fn refine_partition(
        &mut self,
        level: LevelGraph<O::Summary>,
        labels: &mut [u32],
        refinement: RefinementStrategy,
        rng: &mut Rng,
        progress: &mut dyn Progress,
    ) -> Result<(Vec<u32>, usize)> {
        let count = renumber_labels(labels);
        if refinement == RefinementStrategy::None || count == labels.len() {
            return Ok((labels.to_vec(), count));
        }
        let internal_edges =
            level.edges.filter_edges(labels, |a, b| labels[a as usize] == labels[b as usize]);
        let internal_level = LevelGraph { edges: internal_edges.as_view(), ..level };
        let mut refined_labels: Vec<u32> = level.edges.nodes().collect();
        if refinement == RefinementStrategy::SingletonMerging {
            self.merge_singletons(internal_level, &mut refined_labels, rng);
        } else {
            self.move_nodes(internal_level, &mut refined_labels, rng, progress)?;
        }
        let mut count = renumber_labels(&mut refined_labels);
        if count == refined_labels.len() {
            // Without a merge, aggregation would make no progress. Aggregating the communities'
            // connected components preserves Leiden's connectivity guarantee.
            count = internal_level.edges.label_components(&mut refined_labels);
        }
        Ok((refined_labels, count))
    }

    /// Emits the recorded moves, with each super-node expanded to its original nodes.
    fn emit_moves(&mut self, super_nodes: &[u32], observer: &mut dyn Observer) {
        let Some(moves) = self.move_log.take() else { return };
        let members = Csr::from_entries(super_nodes.len(), || super_nodes.iter().copied().zip(0..));
        for local_moving::NodeMove { node, from, to, gain } in moves {
            observer.step(Step::Moved { nodes: members.get(node).to_vec(), from, to, gain });
        }
    }
}
