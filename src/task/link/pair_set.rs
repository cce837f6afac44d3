//! Pairs of nodes with the graph from which they are predicted, and the baselines that score them.

use std::sync::Arc;

use super::features::{self, BasePairFeatures};
use crate::Result;
use crate::graph::Graph;
use crate::progress::Progress;
use crate::task::VariantInfo;
use crate::task::cache::LazyValue;
use crate::task::edge_sampling::LabelledPairs;

pub const ADAMIC_ADAR: VariantInfo = VariantInfo {
    name: "adamic-adar",
    title: "Adamic-Adar",
    summary: "Counts the neighbours that two nodes share; low-degree neighbours have the most \
        weight.",
};
pub const DEGREE_PRODUCT: VariantInfo = VariantInfo {
    name: "degree",
    title: "the degree product",
    summary: "The product of the two degrees. It shows how much degree alone explains.",
};
pub const PAGERANK: VariantInfo = VariantInfo {
    name: "pagerank",
    title: "personalised PageRank",
    summary: "Personalised PageRank: how often a random walk that restarts at one node visits the \
              other, divided by that node's degree.",
};

type PairScoreFn = fn(&BasePairFeatures) -> f32;

/// The name and the score function of each baseline that reads only the graph.
pub const STRUCTURAL_BASELINES: [(&str, PairScoreFn); 3] = [
    (ADAMIC_ADAR.name, |pair| pair.adamic_adar),
    (DEGREE_PRODUCT.name, |pair| pair.degrees[0] * pair.degrees[1]),
    (PAGERANK.name, |pair| pair.pagerank),
];

pub struct PairSet {
    /// The only graph from which features of the pairs may be computed.
    pub graph: Arc<Graph>,
    pub pairs: LabelledPairs,
    features: LazyValue<Vec<BasePairFeatures>>,
}

impl PairSet {
    pub fn new(graph: Arc<Graph>, pairs: LabelledPairs) -> Self {
        Self { graph, pairs, features: LazyValue::default() }
    }

    /// Returns the community-free features of each pair, which are computed once for all rows.
    pub fn load_base_features(
        &self,
        progress: &mut dyn Progress,
    ) -> Result<Arc<Vec<BasePairFeatures>>> {
        self.features.get_or_try_init(|| {
            features::compute_base_features(&self.graph, &self.pairs.endpoints, progress)
        })
    }
}
