//! A branch-free sparse accumulator of the edge weight from a node to each neighbouring label.
//!
//! It serves the inner loops of local moving, aggregation and label propagation. For other sums,
//! use [`SparseSums`](super::sparse_sums::SparseSums).

use std::hint::select_unpredictable;
use std::mem::take;

use crate::graph::{AdjacencyView, PREFETCH_NODE_THRESHOLD, prefetch_element};

/// The maximum number of nodes per call of [`SparseAccumulator::prefetch_batch`].
pub const PREFETCH_BATCH_SIZE: usize = 64;
/// The entry count from which adjacency lists are prefetched. Below it, they fit in the cache.
const LIST_PREFETCH_THRESHOLD: usize = 100_000;

/// A community's summary, stored next to its link weight so that one cache line holds both.
#[derive(Clone, Copy, Default)]
pub struct AccumulatorSlot<G, S> {
    /// The edge count if the edges are unweighted; otherwise the label's index in `sums`, or 0 if
    /// it is untouched. Most neighbours share a label, and repeated addition to one address is
    /// several times faster for integers than for floats.
    count_or_index: u32,
    /// The community's node count. It occupies what would be padding before a summary of `f64`s.
    pub size: S,
    pub summary: G,
}

/// One slot per label, and the labels with a non-zero link weight in order of first use.
#[derive(Default)]
pub struct SparseAccumulator<G = (), S = ()> {
    pub slots: Vec<AccumulatorSlot<G, S>>,
    /// Has one extra element, so that a label can be stored before it is known to be new.
    touched: Vec<u32>,
    /// For weighted edges, the sums that `count_or_index` refers to. Element 0 stays 0.
    sums: Vec<f64>,
    touched_count: usize,
    weighted: bool,
    prefetch_buffer: Vec<u32>,
}

impl<G: Copy, S: Copy + Default> SparseAccumulator<G, S> {
    /// Resets the accumulator to one slot for each of `summaries`.
    pub fn reset(&mut self, summaries: impl Iterator<Item = G>) {
        self.slots.clear();
        self.slots.extend(summaries.map(|summary| AccumulatorSlot {
            count_or_index: 0,
            size: S::default(),
            summary,
        }));
        if self.touched.len() <= self.slots.len() {
            // Zeroed pages use no physical memory until they are written, and few are.
            (self.touched, self.sums) =
                (vec![0; self.slots.len() + 1], vec![0.0; self.slots.len() + 1]);
        }
        self.touched_count = 0;
    }

    /// Prefetches the memory that [`Self::add_edges`] will read for `nodes`.
    #[inline]
    pub fn prefetch_batch(&mut self, edges: AdjacencyView, nodes: &[u32], labels: &[u32]) {
        if labels.len() >= PREFETCH_NODE_THRESHOLD {
            self.prefetch_labels_and_slots(edges, nodes, labels);
        } else if edges.lists.items().len() >= LIST_PREFETCH_THRESHOLD {
            prefetch_neighbour_lists(edges, nodes);
        }
    }

    fn prefetch_labels_and_slots(&mut self, edges: AdjacencyView, nodes: &[u32], labels: &[u32]) {
        // A fixed-length copy avoids most variable-length loops. The loads of a long list overlap
        // without prefetching, so it is truncated.
        const FIXED_COPY_LENGTH: usize = 16;
        const MAX_NEIGHBOURS_PER_NODE: usize = 128;
        let (items, prefetch_buffer) = (edges.lists.items(), &mut self.prefetch_buffer);
        prefetch_buffer.resize(PREFETCH_BATCH_SIZE * (MAX_NEIGHBOURS_PER_NODE + 1), 0);
        prefetch_buffer[..nodes.len()].copy_from_slice(nodes);
        let mut count = nodes.len();
        nodes.iter().for_each(|&node| prefetch_element(edges.lists.offsets(), node as usize));
        prefetch_neighbour_lists(edges, nodes);
        for &node in nodes {
            let range = edges.lists.item_range(node);
            let length = range.len().min(MAX_NEIGHBOURS_PER_NODE);
            match items[range.start..].first_chunk::<FIXED_COPY_LENGTH>() {
                Some(first) if length <= FIXED_COPY_LENGTH => {
                    prefetch_buffer[count..][..FIXED_COPY_LENGTH].copy_from_slice(first)
                }
                _ => prefetch_buffer[count..][..length].copy_from_slice(&items[range][..length]),
            }
            count += length;
        }
        let prefetch_buffer = &prefetch_buffer[..count];
        prefetch_buffer.iter().for_each(|&node| prefetch_element(labels, node as usize));
        prefetch_buffer
            .iter()
            .for_each(|&node| prefetch_element(&self.slots, labels[node as usize] as usize));
    }

    /// Adds the weight of each edge of `node` to the slot `label_of(neighbour)`.
    #[inline(always)]
    pub fn add_edges(&mut self, edges: AdjacencyView, node: u32, label_of: impl Fn(u32) -> u32) {
        let (slots, touched, mut count) =
            (&mut self.slots[..], &mut self.touched[..], self.touched_count);
        let (sums, weighted) = (&mut self.sums[..], edges.weights.is_some());
        edges.for_each_neighbour(node, |other, weight| {
            let label = label_of(other);
            let count_or_index = &mut slots[label as usize].count_or_index;
            touched[count] = label;
            let is_new = *count_or_index == 0;
            count += usize::from(is_new);
            if weighted {
                *count_or_index = select_unpredictable(is_new, count as u32, *count_or_index);
                sums[*count_or_index as usize] += weight;
            } else {
                *count_or_index += 1;
            }
        });
        (self.touched_count, self.weighted) = (count, weighted);
    }

    /// Returns the weight accumulated for `label`.
    #[inline(always)]
    pub fn link_weight(&self, label: u32) -> f64 {
        let count_or_index = self.slots[label as usize].count_or_index;
        if self.weighted { self.sums[count_or_index as usize] } else { count_or_index.into() }
    }

    /// The labels with a non-zero link weight, in order of first use.
    #[inline]
    pub fn touched_labels(&self) -> &[u32] {
        &self.touched[..self.touched_count]
    }

    /// Calls `visit(label, link_weight, summary)` for each touched label, and resets the link
    /// weights to 0.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(u32, f64, &G)) {
        for &label in &self.touched[..take(&mut self.touched_count)] {
            let slot = &mut self.slots[label as usize];
            let count_or_index = take(&mut slot.count_or_index);
            let weight = if self.weighted {
                take(&mut self.sums[count_or_index as usize])
            } else {
                count_or_index.into()
            };
            visit(label, weight, &slot.summary);
        }
    }
}

/// Prefetches both ends of each node's adjacency list. The hardware prefetcher covers long lists.
fn prefetch_neighbour_lists(edges: AdjacencyView, nodes: &[u32]) {
    for &node in nodes {
        let range = edges.lists.item_range(node);
        prefetch_element(edges.lists.items(), range.start);
        prefetch_element(edges.lists.items(), range.end);
        edges.weights.inspect(|weights| prefetch_element(weights, range.start));
    }
}
