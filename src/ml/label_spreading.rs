//! Label spreading (Zhou and others, 2004): F = Y + α S F, where Y holds the known labels and S is
//! the symmetrically normalised, weighted adjacency matrix.
//!
//! It is solved by local push, eight classes at a time, so memory does not grow with the number of
//! classes and a small class costs only its neighbourhood.

use std::collections::VecDeque;

use wide::f32x8;

use crate::Result;
use crate::graph::{Csr, Graph, NONE};
use crate::progress::Progress;

/// The number of classes that are retained for each node.
pub const TOP_CLASS_COUNT: usize = 3;
/// The weight of the neighbours against a node's own label.
pub const ALPHA: f32 = 0.8;
/// A node is pushed while a residual exceeds this, times the fraction of nodes that are labelled.
const TOLERANCE: f32 = 5e-3;

/// The highest-scoring classes of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopClasses {
    /// `(class, score)` in descending order of score, padded with `(NONE, 0)`.
    pub classes: [(u32, f32); TOP_CLASS_COUNT],
    /// The sum of the scores of all classes.
    pub total: f32,
}

impl TopClasses {
    fn insert(&mut self, class: u32, score: f32) {
        self.total += score;
        if let Some(index) = self.classes.iter().position(|entry| score > entry.1) {
            self.classes[index..].rotate_right(1);
            self.classes[index] = (class, score);
        }
    }

    /// Returns the fraction of the total score that `class` has; 0 if it is not retained.
    pub fn get_score_fraction(&self, class: u32) -> f32 {
        let entry = self.classes.iter().find(|entry| entry.0 == class && entry.1 > 0.0);
        entry.map_or(0.0, |entry| entry.1 / self.total)
    }
}

/// The transition weights α S of a graph.
pub struct LabelSpreading {
    /// Aligned with the graph's adjacency.
    weights: Vec<f32>,
}

impl LabelSpreading {
    /// Normalises the weights of `graph`.
    pub fn new(graph: &Graph) -> Self {
        let sqrt_strengths: Vec<f64> =
            graph.nodes().map(|node| graph.strength(node).sqrt()).collect();
        let mut weights = Vec::with_capacity(graph.adjacency().items().len());
        for node in graph.nodes() {
            weights.extend(graph.weighted_neighbours(node).map(|(other, weight)| {
                ALPHA
                    * (weight / sqrt_strengths[node as usize] / sqrt_strengths[other as usize])
                        as f32
            }));
        }
        Self { weights }
    }

    /// Spreads `labels` ([`NONE`] where unknown) over `graph`, which is the one given to
    /// [`Self::new`], and returns the result for each of the distinct `queried_nodes`.
    ///
    /// # Errors
    /// If `progress` cancels.
    pub fn spread_labels(
        &self,
        graph: &Graph,
        labels: &[u32],
        queried_nodes: &[u32],
        progress: &mut dyn Progress,
    ) -> Result<Vec<TopClasses>> {
        let labelled = || labels.iter().copied().zip(0..).filter(|&(class, _)| class != NONE);
        let batch_count = labelled().map(|(class, _)| class as usize / 8 + 1).max().unwrap_or(0);
        let batches =
            Csr::from_entries(batch_count, || labelled().map(|(class, node)| (class / 8, node)));
        let tolerance =
            f32x8::splat(TOLERANCE * batches.items().len() as f32 / labels.len() as f32);
        let mut query_indexes = vec![NONE; labels.len()];
        (0..).zip(queried_nodes).for_each(|(index, &node)| query_indexes[node as usize] = index);
        let empty = TopClasses { classes: [(NONE, 0.0); TOP_CLASS_COUNT], total: 0.0 };
        let mut results = vec![empty; queried_nodes.len()];
        let mut scores = vec![f32x8::ZERO; queried_nodes.len()];
        let mut residuals = vec![f32x8::ZERO; labels.len()];
        let (mut is_queued, mut is_reached) =
            (vec![false; labels.len()], vec![false; labels.len()]);
        let (mut queue, mut reached_nodes) = (VecDeque::new(), Vec::new());
        for (batch, seeds) in (0..).zip(batches.iter()) {
            for &node in seeds {
                let mut one_hot = [0.0; 8];
                one_hot[labels[node as usize] as usize % 8] = 1.0;
                (residuals[node as usize], is_queued[node as usize]) =
                    (f32x8::from_array(one_hot), true);
                queue.push_back(node);
            }
            let mut pop_count = 0u32;
            while let Some(node) = queue.pop_front() {
                pop_count = pop_count.wrapping_add(1);
                if pop_count % (1 << 16) == 1 {
                    progress.report(f64::from(batch) / batch_count as f64)?;
                }
                is_queued[node as usize] = false;
                if !std::mem::replace(&mut is_reached[node as usize], true) {
                    reached_nodes.push(node);
                }
                if residuals[node as usize].simd_gt(tolerance).none() {
                    continue;
                }
                let mass = std::mem::take(&mut residuals[node as usize]);
                if let Some(score) = scores.get_mut(query_indexes[node as usize] as usize) {
                    *score += mass;
                }
                let weights = &self.weights[graph.adjacency().item_range(node)];
                for (&neighbour, &weight) in graph.neighbours(node).iter().zip(weights) {
                    residuals[neighbour as usize] += mass * weight;
                    if !std::mem::replace(&mut is_queued[neighbour as usize], true) {
                        queue.push_back(neighbour);
                    }
                }
            }
            for node in reached_nodes.drain(..) {
                is_reached[node as usize] = false;
                let residual = std::mem::take(&mut residuals[node as usize]);
                let index = query_indexes[node as usize] as usize;
                if let Some(result) = results.get_mut(index) {
                    let lanes = (std::mem::take(&mut scores[index]) + residual).to_array();
                    (8 * batch..).zip(lanes).for_each(|(class, score)| result.insert(class, score));
                }
            }
        }
        Ok(results)
    }
}
