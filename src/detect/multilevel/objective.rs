//! Objective functions of the multilevel methods.

use crate::graph::{AdjacencyView, Graph};

/// A quality function of a partition whose change can be computed from a summary of each community.
///
/// `link_weight` is always the edge weight between `node` and the other members of `community`.
pub trait ObjectiveFunction {
    /// The summary of a community or of a single node. The default is the empty community.
    type Summary: Copy + Default;

    /// Whether [`Self::insert_node`] reads `link_weight`.
    const USES_LINK_WEIGHTS: bool;

    /// Resets any global state for the partition with the given community summaries.
    fn init_partition(&mut self, _communities: impl Iterator<Item = Self::Summary>) {}

    /// Removes `node` from `community`, which makes it a singleton.
    fn remove_node(&mut self, node: Self::Summary, community: &mut Self::Summary, link_weight: f64);

    /// Inserts the singleton `node` into `community`.
    fn insert_node(&mut self, node: Self::Summary, community: &mut Self::Summary, link_weight: f64);

    /// Returns the gain of [`Self::insert_node`], in units of edge weight. It is 0 for an empty
    /// community.
    fn compute_gain(&self, node: Self::Summary, community: &Self::Summary, link_weight: f64)
    -> f64;

    /// The factor that converts a gain to the objective's conventional units.
    fn gain_scale(&self) -> f64;
}

/// The internal weight of the communities, minus `penalty` times the product of the node weights of
/// each pair in a community. The node weights are the strengths for modularity, and 1 for the
/// constant Potts model.
pub struct PottsObjective {
    penalty: f64,
    gain_scale: f64,
}

impl PottsObjective {
    /// Creates an objective whose gains are scaled by the total edge weight, which is half of
    /// `volume`.
    pub fn new(penalty: f64, volume: f64) -> Self {
        Self { penalty, gain_scale: 2.0 / volume.max(f64::MIN_POSITIVE) }
    }

    /// Creates the modularity objective for nodes with these `strengths`.
    pub fn for_modularity(strengths: &[f64], resolution: f64) -> Self {
        let volume: f64 = strengths.iter().sum();
        Self::new(if volume > 0.0 { resolution / volume } else { 0.0 }, volume)
    }
}

/// Returns each node's strength, with a self-loop counted twice.
pub fn compute_strengths_with_loops(graph: &Graph) -> Vec<f64> {
    let mut strengths = AdjacencyView::from(graph).compute_strengths();
    graph.loops().iter().for_each(|&(node, weight)| strengths[node as usize] += 2.0 * weight);
    strengths
}

impl ObjectiveFunction for PottsObjective {
    type Summary = f64;

    const USES_LINK_WEIGHTS: bool = false;

    #[inline]
    fn remove_node(&mut self, node: f64, community: &mut f64, _link_weight: f64) {
        *community -= node;
    }

    #[inline]
    fn insert_node(&mut self, node: f64, community: &mut f64, _link_weight: f64) {
        *community += node;
    }

    #[inline]
    fn compute_gain(&self, node: f64, community: &f64, link_weight: f64) -> f64 {
        link_weight - self.penalty * node * community
    }

    fn gain_scale(&self) -> f64 {
        self.gain_scale
    }
}
