//! Local moving: moves one node at a time to the community with the largest gain.

use super::{LevelGraph, ObjectiveFunction};
use crate::Result;
use crate::detect::worklist::{PROGRESS_NODE_INTERVAL, Worklist, estimate_progress};
use crate::graph::sparse_accumulator::{PREFETCH_BATCH_SIZE, SparseAccumulator};
use crate::graph::{PREFETCH_NODE_THRESHOLD, prefetch_element};
use crate::progress::Progress;
use crate::util::random::Rng;

/// A move must gain more than this fraction of the node's strength, so that rounding errors cannot
/// cause a cycle.
pub const GAIN_TOLERANCE: f64 = 1e-10;
/// Guarantees termination even if rounding errors, with weights of very different magnitudes, keep
/// nodes moving.
const MAX_ROUNDS: usize = 1000;

/// A move, in the node indexes and labels of its level.
pub struct NodeMove {
    pub node: u32,
    pub from: u32,
    pub to: u32,
    pub gain: f64,
}

/// The state of local moving. Its buffers are reused between levels.
pub struct LocalMoveOptimizer<O: ObjectiveFunction> {
    pub objective: O,
    /// A level ends after the first round that gains at most this.
    pub tolerance: f64,
    /// The recorded moves; `None` unless the observer requests steps.
    pub move_log: Option<Vec<NodeMove>>,
    accumulator: SparseAccumulator<O::Summary, u32>,
    worklist: Worklist,
    unused_labels: Vec<u32>,
}

impl<O: ObjectiveFunction> LocalMoveOptimizer<O> {
    pub fn new(objective: O, tolerance: f64) -> Self {
        Self {
            objective,
            tolerance,
            move_log: None,
            accumulator: SparseAccumulator::default(),
            worklist: Worklist::default(),
            unused_labels: Vec::new(),
        }
    }

    /// Moves nodes by updating `labels` until convergence, and returns the total gain.
    pub fn move_nodes(
        &mut self,
        level: LevelGraph<O::Summary>,
        labels: &mut [u32],
        rng: &mut Rng,
        progress: &mut dyn Progress,
    ) -> Result<f64> {
        self.load_partition(level, labels);
        self.worklist.reset(labels.len(), rng);
        let (mut round, mut visit_count, mut total_gain) = (Vec::new(), 0, 0.0);
        for _ in 0..MAX_ROUNDS {
            self.worklist.start_next_round(&mut round);
            let mut gain = 0.0;
            for nodes in round.chunks(PROGRESS_NODE_INTERVAL) {
                for nodes in nodes.chunks(PREFETCH_BATCH_SIZE) {
                    self.prefetch_nodes(level, labels, nodes);
                    nodes.iter().for_each(|&node| gain += self.visit_node(level, labels, node));
                }
                visit_count += nodes.len();
                progress.report(estimate_progress(visit_count, labels.len()))?;
            }
            total_gain += gain * self.objective.gain_scale();
            if gain * self.objective.gain_scale() <= self.tolerance {
                break;
            }
        }
        Ok(total_gain)
    }

    /// Visits each node once, and lets it join a neighbour's community if it is still a singleton.
    /// No node leaves a larger community, so every community is connected.
    pub fn merge_singletons(
        &mut self,
        level: LevelGraph<O::Summary>,
        labels: &mut [u32],
        rng: &mut Rng,
    ) {
        self.load_partition(level, labels);
        self.worklist.reset(labels.len(), rng);
        let mut round = Vec::new();
        self.worklist.start_next_round(&mut round);
        for nodes in round.chunks(PREFETCH_BATCH_SIZE) {
            self.prefetch_nodes(level, labels, nodes);
            for &node in nodes {
                if self.accumulator.slots[labels[node as usize] as usize].size == 1 {
                    self.move_node(level, labels, node);
                }
            }
        }
    }

    /// Initialises the community summaries and sizes from `labels`.
    fn load_partition(&mut self, level: LevelGraph<O::Summary>, labels: &[u32]) {
        self.accumulator.reset(labels.iter().map(|_| O::Summary::default()));
        let slots = &mut self.accumulator.slots;
        level.accumulate_summaries(
            labels,
            &mut self.objective,
            |objective, label, node, link_weight| {
                let slot = &mut slots[label as usize];
                slot.size += 1;
                objective.insert_node(node, &mut slot.summary, link_weight);
            },
        );
        self.objective.init_partition(slots.iter().map(|slot| slot.summary));
        self.unused_labels.clear();
        self.unused_labels.extend(level.edges.nodes().filter(|&l| slots[l as usize].size == 0));
    }

    /// Prefetches the memory that visiting `nodes` will read.
    fn prefetch_nodes(&mut self, level: LevelGraph<O::Summary>, labels: &[u32], nodes: &[u32]) {
        if labels.len() >= PREFETCH_NODE_THRESHOLD {
            nodes.iter().for_each(|&node| prefetch_element(level.nodes, node as usize));
        }
        self.accumulator.prefetch_batch(level.edges, nodes, labels);
    }

    /// Moves `node`, and requeues its neighbours outside its new community.
    #[inline]
    fn visit_node(&mut self, level: LevelGraph<O::Summary>, labels: &mut [u32], node: u32) -> f64 {
        self.worklist.mark_visited(node);
        let gain = self.move_node(level, labels, node);
        if gain > 0.0 {
            let to = labels[node as usize];
            self.worklist
                .enqueue(level.edges.lists.get(node), |other| labels[other as usize] != to);
        }
        gain
    }

    /// Moves `node` to the best community, and returns the gain, or 0 if it stays. In a tie it
    /// stays, or else joins the community of the first tied neighbour.
    #[inline(always)]
    fn move_node(&mut self, level: LevelGraph<O::Summary>, labels: &mut [u32], node: u32) -> f64 {
        let (from, node_summary) = (labels[node as usize], level.nodes[node as usize]);
        self.accumulator.add_edges(level.edges, node, |other| labels[other as usize]);
        let current_link_weight = self.accumulator.link_weight(from);
        let current_slot = &mut self.accumulator.slots[from as usize];
        self.objective.remove_node(node_summary, &mut current_slot.summary, current_link_weight);
        let current_gain =
            self.objective.compute_gain(node_summary, &current_slot.summary, current_link_weight);
        let (mut best_gain, mut to, mut link_weight, mut strength) =
            (current_gain, from, current_link_weight, 0.0);
        self.accumulator.drain(|label, weight, summary| {
            let gain = self.objective.compute_gain(node_summary, summary, weight);
            strength += weight;
            if gain > best_gain {
                (best_gain, to, link_weight) = (gain, label, weight);
            }
        });
        if best_gain < 0.0
            && self.accumulator.slots[from as usize].size > 1
            && let Some(&unused_label) = self.unused_labels.last()
        {
            (best_gain, to, link_weight) = (0.0, unused_label, 0.0);
        }
        if best_gain - current_gain <= GAIN_TOLERANCE * strength {
            self.objective.insert_node(
                node_summary,
                &mut self.accumulator.slots[from as usize].summary,
                current_link_weight,
            );
            return 0.0;
        }
        self.objective.insert_node(
            node_summary,
            &mut self.accumulator.slots[to as usize].summary,
            link_weight,
        );
        labels[node as usize] = to;
        self.record_move(NodeMove {
            node,
            from,
            to,
            gain: (best_gain - current_gain) * self.objective.gain_scale(),
        });
        best_gain - current_gain
    }

    #[inline]
    fn record_move(&mut self, node_move: NodeMove) {
        let to = &mut self.accumulator.slots[node_move.to as usize];
        if to.size == 0 {
            self.unused_labels.pop();
        }
        to.size += 1;
        let from = &mut self.accumulator.slots[node_move.from as usize];
        from.size -= 1;
        if from.size == 0 {
            from.summary = O::Summary::default();
            self.unused_labels.push(node_move.from);
        }
        if let Some(log) = &mut self.move_log {
            log.push(node_move);
        }
    }
}
