//! A degree-corrected block model, and the weighted sampler that draws its nodes.

use std::ops::Range;

use rand::RngExt;

use super::apply_stochastic_rounding;
use crate::Result;
use crate::progress::Progress;
use crate::util::random::{Rng, sample_standard_normal};

/// The log-normal sigma of node activity that gives a few hubs and many low-degree nodes.
pub const DEFAULT_ACTIVITY_SIGMA: f64 = 0.7;

/// Samples indexes with probability proportional to their weights, in O(log n) time.
pub struct WeightedSampler {
    /// Prefix sums of the weights, from 0 to the total.
    cumulative_weights: Vec<f64>,
}

impl WeightedSampler {
    pub fn new(weights: impl Iterator<Item = f64>) -> Self {
        let mut cumulative_weights = vec![0.0];
        weights.for_each(|weight| {
            cumulative_weights.push(cumulative_weights[cumulative_weights.len() - 1] + weight)
        });
        Self { cumulative_weights }
    }

    /// Samples `count` log-normal weights with mean 1. With `sigma` 0, all weights are equal.
    pub fn with_log_normal_weights(count: u32, sigma: f64, rng: &mut Rng) -> Self {
        Self::new(
            (0..count).map(|_| libm::exp(sigma * (sample_standard_normal(rng) - sigma / 2.0))),
        )
    }

    pub fn len(&self) -> u32 {
        self.cumulative_weights.len() as u32 - 1
    }

    pub fn weight(&self, index: u32) -> f64 {
        self.sum_weights(&(index..index + 1))
    }

    fn sum_weights(&self, range: &Range<u32>) -> f64 {
        self.cumulative_weights[range.end as usize] - self.cumulative_weights[range.start as usize]
    }

    pub fn sample_index(&self, rng: &mut Rng) -> u32 {
        self.sample_index_in_range(0..self.len(), rng)
    }

    pub fn sample_index_in_range(&self, range: Range<u32>, rng: &mut Rng) -> u32 {
        let cumulative_weights = &self.cumulative_weights[range.start as usize..range.end as usize];
        let threshold = cumulative_weights[0] + rng.random::<f64>() * self.sum_weights(&range);
        range.start + cumulative_weights[1..].partition_point(|&sum| sum <= threshold) as u32
    }

    /// Samples an index outside `range`, or any index if `range` covers all of them.
    pub fn sample_index_outside_range(&self, range: Range<u32>, rng: &mut Rng) -> u32 {
        let (before, after) = (0..range.start, range.end..self.len());
        let threshold =
            rng.random::<f64>() * (self.sum_weights(&before) + self.sum_weights(&after));
        match (threshold < self.sum_weights(&before), after.is_empty()) {
            (true, _) => self.sample_index_in_range(before, rng),
            (false, false) => self.sample_index_in_range(after, rng),
            (false, true) => self.sample_index(rng),
        }
    }
}

/// Communities that are contiguous ranges of node indexes, with an activity weight per node.
pub struct BlockModel {
    /// The first node of each community, followed by the node count.
    offsets: Vec<u32>,
    pub activity: WeightedSampler,
}

impl BlockModel {
    /// Creates `community_count` non-empty communities. `sigma` is the log-normal parameter of node
    /// activity; community sizes use half of it.
    pub fn new(node_count: u32, community_count: u32, sigma: f64, rng: &mut Rng) -> Self {
        let size_weights =
            WeightedSampler::with_log_normal_weights(community_count, sigma / 2.0, rng);
        let (unassigned_count, total_weight) = (
            f64::from(node_count - community_count),
            size_weights.cumulative_weights[community_count as usize],
        );
        let offsets = (0..)
            .zip(&size_weights.cumulative_weights)
            .map(|(index, sum)| index + (sum / total_weight * unassigned_count) as u32);
        Self {
            offsets: offsets.collect(),
            activity: WeightedSampler::with_log_normal_weights(node_count, sigma, rng),
        }
    }

    pub fn community_count(&self) -> u32 {
        self.offsets.len() as u32 - 1
    }

    pub fn members(&self, community: u32) -> Range<u32> {
        self.offsets[community as usize]..self.offsets[community as usize + 1]
    }

    /// Returns the community of each node, in node order.
    pub fn iter_node_communities(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.community_count())
            .flat_map(|community| self.members(community).map(move |_| community))
    }

    /// Samples the number of edges that `node` initiates, for a mean degree of about `degree`.
    pub fn sample_out_degree(&self, node: u32, degree: f64, rng: &mut Rng) -> u32 {
        apply_stochastic_rounding(self.activity.weight(node) * degree / 2.0, rng).max(1)
    }

    /// Samples a node outside `community` with probability `mixing`, and otherwise a member.
    pub fn sample_neighbour(&self, community: u32, mixing: f64, rng: &mut Rng) -> u32 {
        if rng.random::<f64>() < mixing {
            self.activity.sample_index_outside_range(self.members(community), rng)
        } else {
            self.activity.sample_index_in_range(self.members(community), rng)
        }
    }

    /// Calls `visit` with each node and its community, and reports progress.
    pub fn for_each_node(
        &self,
        progress: &mut dyn Progress,
        mut visit: impl FnMut(u32, u32),
    ) -> Result<()> {
        for (node, community) in (0..).zip(self.iter_node_communities()) {
            if node % 4096 == 0 {
                progress.report(f64::from(node) / f64::from(self.activity.len()))?;
            }
            visit(node, community);
        }
        Ok(())
    }

    /// Samples the edges of a degree-corrected planted partition.
    pub fn sample_edges(
        &self,
        degree: f64,
        mixing: f64,
        rng: &mut Rng,
        progress: &mut dyn Progress,
    ) -> Result<Vec<[u32; 2]>> {
        let mut endpoints = Vec::new();
        self.for_each_node(progress, |node, community| {
            for _ in 0..self.sample_out_degree(node, degree, rng) {
                endpoints.push([node, self.sample_neighbour(community, mixing, rng)]);
            }
        })?;
        Ok(endpoints)
    }
}
