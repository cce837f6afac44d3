//! Boosted trees on features of node pairs: the incremental model of `link` and `trust`.
//!
//! The training edges must be absent from the graph that their features are computed on, as test
//! edges are. So an inner split holds out some of the fold's edges, and the detector runs again on
//! the remaining graph.

use std::sync::{Arc, OnceLock};

use super::features::{self, BasePairFeatures, COMMUNITY_FEATURES};
use super::pair_set::PairSet;
use crate::Result;
use crate::graph::{Communities, Graph};
use crate::ml::boost::BoostingParams;
use crate::ml::features::FeatureMatrix;
use crate::progress::{Progress, map_progress_step};
use crate::settings::{Setting, SettingType, Settings};
use crate::task::edge_sampling::{self, NegativeSampling, PairSampler};
use crate::task::{DetailTable, Split, shared_settings};

pub const TRAINING_FRACTION_SETTING: Setting = Setting {
    name: "training-share",
    help: "The fraction of each fold's remaining edges that the boosted trees train on, up to \
        50,000 edges. More gives the trees more examples, and their features a sparser graph.",
    kind: SettingType::Number { min: 0.01, max: 0.5 },
    default: "0.15",
};

/// With under twenty features, more training edges than this do not improve the model.
const MAX_TRAINING_EDGES: usize = 50_000;

#[derive(Clone, Copy)]
pub struct PairModelParams {
    training_fraction: f64,
    boosting: BoostingParams,
}

impl PairModelParams {
    pub fn new(settings: &Settings) -> Self {
        let training_fraction = settings.get(TRAINING_FRACTION_SETTING.name);
        Self { training_fraction, boosting: shared_settings::read_boosting_params(settings) }
    }
}

/// Returns one column per feature, for a set of pairs and the communities of its graph.
type FeatureColumnsFn<'a> = dyn Fn(&PairSet, &Communities) -> Result<Vec<Vec<f32>>> + 'a;

/// Features that a task adds to the model.
pub struct ExtraFeatures<'a> {
    pub names: &'a [&'a str],
    pub compute: &'a FeatureColumnsFn<'a>,
}

pub struct PairModel {
    params: PairModelParams,
    negatives: NegativeSampling,
    split: Split,
    /// The graph without the fold's test edges.
    graph: Arc<Graph>,
    training_set: OnceLock<PairSet>,
}

impl PairModel {
    pub fn new(
        params: PairModelParams,
        negatives: NegativeSampling,
        split: Split,
        graph: Arc<Graph>,
    ) -> Self {
        Self { params, negatives, split, graph, training_set: OnceLock::new() }
    }

    /// Returns the training pairs and the inner graph. Neither depends on the fold's test edges.
    pub fn training_set(&self) -> &PairSet {
        self.training_set.get_or_init(|| {
            let (graph, rng) = (&*self.graph, &mut self.split.derive_rng("training pairs"));
            let count = (graph.edge_count() as f64 * self.params.training_fraction).ceil() as usize;
            let edges = edge_sampling::sample_edges(graph, count.min(MAX_TRAINING_EDGES), rng);
            let inner_graph = graph.without_edges(&edges);
            let sampler = PairSampler {
                training_graph: &inner_graph,
                full_graph: graph,
                negatives: self.negatives,
                negative_ratio: 1.0,
            };
            let pairs = sampler.sample_pairs(&edges, rng);
            PairSet::new(Arc::new(inner_graph), pairs)
        })
    }

    /// Trains with `inner_communities` and predicts `test_set` with `communities`. Returns the
    /// probability of an edge for each test pair, and the features' importance.
    pub fn predict_pairs(
        &self,
        test_set: &PairSet,
        [communities, inner_communities]: [&Communities; 2],
        extra: &ExtraFeatures,
        progress: &mut dyn Progress,
    ) -> Result<(Vec<f32>, DetailTable)> {
        let training_set = self.training_set();
        let names = [&BasePairFeatures::NAMES[..], &COMMUNITY_FEATURES, extra.names].concat();
        let mut values = Vec::new();
        let levels = [(training_set, inner_communities), (test_set, communities)];
        for (level, (set, communities)) in levels.into_iter().enumerate() {
            let base = set.load_base_features(&mut map_progress_step(progress, level, 3))?;
            let community =
                features::compute_community_features(&set.graph, communities, &set.pairs.endpoints);
            let columns = (extra.compute)(set, communities)?;
            for (index, (base, community)) in base.iter().zip(community).enumerate() {
                values.extend(base.to_array().into_iter().chain(community));
                values.extend(columns.iter().map(|column| column[index]));
            }
        }
        let (width, training) = (names.len(), &training_set.pairs);
        let case_count = values.len() / width;
        let table = FeatureMatrix::from_fn(case_count, width, |case, row| {
            row.extend(&values[case * width..][..width]);
        });
        drop(values);
        let label_of = |case| (case < training.endpoints.len()).then(|| training.is_edge(case));
        let test_cases: Vec<u32> = (training.endpoints.len() as u32..case_count as u32).collect();
        let fitted = self.params.boosting.fit(&table, label_of, &test_cases);
        Ok((fitted.probabilities, DetailTable::from_importances(names, &fitted.importance)))
    }
}
