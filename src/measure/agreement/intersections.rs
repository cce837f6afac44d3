//! Intersection sizes between node sets and communities: one row of a contingency table at a time.

use crate::graph::Communities;
use crate::graph::sparse_sums::SparseSums;

/// The sizes of the intersections of the current node set with each of `communities`.
pub struct IntersectionCounter<'a> {
    communities: &'a Communities,
    sizes: SparseSums<u32>,
}

impl<'a> IntersectionCounter<'a> {
    pub fn new(communities: &'a Communities) -> Self {
        Self { communities, sizes: SparseSums::with_key_count(communities.len()) }
    }

    /// Replaces the current node set by `members`.
    pub fn count_intersections(&mut self, members: &[u32]) {
        self.sizes.clear();
        for &community in members.iter().flat_map(|&node| self.communities.of_node(node)) {
            self.sizes.add(community, 1);
        }
    }

    /// Iterates over the communities with a non-empty intersection.
    pub fn iter_intersecting_communities(&self) -> impl Iterator<Item = u32> + '_ {
        self.sizes.keys().iter().copied()
    }

    /// Returns the size of the intersection with `community`, and the size of `community`.
    pub fn get_sizes(&self, community: u32) -> (f64, f64) {
        (self.sizes.get(community).into(), self.communities.members(community).len() as f64)
    }
}
