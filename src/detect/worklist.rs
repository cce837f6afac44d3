//! A work queue that visits every node in random order, and afterwards only requeued nodes.

use rand::seq::SliceRandom;

use crate::util::random::Rng;

/// Up to this node count the order is uniformly random. Larger graphs are visited in this many
/// shuffled blocks of consecutive nodes, so that memory access is sequential.
const MAX_BLOCK_COUNT: u32 = 4096;

/// The nodes to visit, in rounds.
#[derive(Default)]
pub struct Worklist {
    pending: Vec<bool>,
    block_starts: Vec<u32>,
    block_length: u32,
    /// The nodes queued for the next round, with one extra element for branch-free appends.
    queue: Vec<u32>,
    queue_length: usize,
}

impl Worklist {
    /// Queues all `node_count` nodes, in a new random order.
    pub fn reset(&mut self, node_count: usize, rng: &mut Rng) {
        self.pending.clear();
        self.pending.resize(node_count, true);
        self.block_length = (node_count as u32).div_ceil(MAX_BLOCK_COUNT).max(1);
        self.block_starts.clear();
        self.block_starts.extend((0..node_count as u32).step_by(self.block_length as usize));
        self.block_starts.shuffle(rng);
        self.queue.resize(node_count + 1, 0);
        self.queue_length = node_count;
    }

    /// Fills `round` with the pending nodes, and returns whether there are any.
    pub fn start_next_round(&mut self, round: &mut Vec<u32>) -> bool {
        let (count, node_count) = (std::mem::take(&mut self.queue_length), self.pending.len());
        if count > node_count / 32 {
            let mut write_index = 0;
            for &start in &self.block_starts {
                for node in start..(start + self.block_length).min(node_count as u32) {
                    self.queue[write_index] = node;
                    write_index += usize::from(self.pending[node as usize]);
                }
            }
        }
        self.queue[..count].clone_into(round);
        count > 0
    }

    /// Marks `node` as visited.
    #[inline]
    pub fn mark_visited(&mut self, node: u32) {
        self.pending[node as usize] = false;
    }

    /// Queues each of `nodes` for which `is_affected` is true, unless it is already pending.
    #[inline]
    pub fn enqueue(&mut self, nodes: &[u32], is_affected: impl Fn(u32) -> bool) {
        let (queue, pending) = (&mut self.queue[..], &mut self.pending[..]);
        let mut count = self.queue_length;
        for &node in nodes {
            let (is_affected, is_pending) = (is_affected(node), &mut pending[node as usize]);
            queue[count] = node;
            count += usize::from(is_affected & !*is_pending);
            *is_pending |= is_affected;
        }
        self.queue_length = count;
    }
}

/// The number of node visits between progress reports.
pub const PROGRESS_NODE_INTERVAL: usize = 1 << 14;

/// Estimates the completed fraction after `visit_count` visits to `node_count` nodes. It is a
/// heuristic, because the number of rounds is unknown in advance.
pub fn estimate_progress(visit_count: usize, node_count: usize) -> f64 {
    visit_count as f64 / (visit_count as f64 + 1.5 * node_count as f64)
}
