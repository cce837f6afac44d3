//! Seeded generators of synthetic datasets, one per module.
//!
//! Generators sample only `u32` and `f64` values and use `libm` for transcendental functions, so
//! that the same settings give bit-identical data natively and in WebAssembly.

mod block_model;
mod cliques;
mod contacts;
mod fraud;
mod lfr;
mod null_model;
mod overlapping;
mod planted;
mod social_ratings;

use rand::RngExt;

use super::{Dataset, Labels, Ratings, SampleDescriptor};
use crate::graph::{Communities, EdgeList, Graph, Ids};
use crate::settings::{AUTO, Setting, SettingType, Settings};
use crate::util::random::{Rng, create_rng, sample_permutation};
use crate::{Error, Result};

/// The registry of generators.
pub static GENERATORS: &[SampleDescriptor] = &[
    planted::SAMPLE,
    lfr::SAMPLE,
    overlapping::SAMPLE,
    cliques::SAMPLE,
    social_ratings::SAMPLE,
    fraud::SAMPLE,
    contacts::SAMPLE,
    null_model::SAMPLE,
];

const MAX_NODES: u32 = 50_000_000;

const SEED_SETTING: Setting = Setting {
    name: "seed",
    help: "The random seed. Each seed gives a different graph from the same model.",
    kind: SettingType::Count { min: 0, max: u32::MAX },
    default: "0",
};

const COMMUNITY_COUNT_SETTING: Setting = Setting {
    name: "k",
    help: "The number of communities. With auto, it grows with the number of nodes.",
    kind: SettingType::Count { min: 1, max: MAX_NODES },
    default: AUTO,
};

const fn define_nodes_setting(default: &'static str) -> Setting {
    let kind = SettingType::Count { min: 10, max: MAX_NODES };
    Setting { name: "nodes", help: "The number of nodes.", kind, default }
}

const fn define_degree_setting(default: &'static str) -> Setting {
    let help = "The approximate mean degree.";
    Setting { name: "degree", help, kind: SettingType::Number { min: 1.0, max: 1000.0 }, default }
}

const fn define_mixing_setting(default: &'static str) -> Setting {
    let help = "The fraction of edges between communities. Higher values make detection harder.";
    define_fraction_setting("mixing", help, default)
}

const fn define_fraction_setting(
    name: &'static str,
    help: &'static str,
    default: &'static str,
) -> Setting {
    Setting { name, help, kind: SettingType::Number { min: 0.0, max: 1.0 }, default }
}

/// Returns the expected sum of the node and edge counts for the settings `nodes` and `degree`.
fn estimate_graph_size(settings: &Settings) -> f64 {
    settings.get::<f64>("nodes") * (1.0 + settings.get::<f64>("degree") / 2.0)
}

/// Returns the setting `k`, or by default the count that gives communities of about `default_size`
/// nodes. Fails if it exceeds half the node count.
fn resolve_community_count(settings: &Settings, default_size: u32) -> Result<u32> {
    let node_count: u32 = settings.get("nodes");
    match settings.get_optional("k").unwrap_or((node_count / default_size).max(2)) {
        k if k > node_count / 2 => Err(Error::Setting(format!(
            "k is {k}, but {node_count} nodes allow at most {} communities; decrease k or increase \
             nodes",
            node_count / 2
        ))),
        k => Ok(k),
    }
}

/// Rounds `value` up or down at random, so that the expected result equals `value`.
fn apply_stochastic_rounding(value: f64, rng: &mut Rng) -> u32 {
    (value + rng.random::<f64>()) as u32
}

/// Builds ratings from `(user, item, value)` rows. Items without a rating are removed and the rest
/// renumbered, because a ratings file cannot represent them.
fn build_ratings(user_count: usize, mut rows: Vec<(u32, u32, f32)>) -> Result<Ratings> {
    let mut rated_items: Vec<u32> = rows.iter().map(|row| row.1).collect();
    rated_items.sort_unstable();
    rated_items.dedup();
    rows.iter_mut()
        .for_each(|row| row.1 = rated_items.partition_point(|&item| item < row.1) as u32);
    Ratings::new(user_count, Ids::numbered(0, rated_items.len()), &rows)
}

/// A generator's RNG and a random permutation of the nodes. Generators create communities as
/// contiguous index ranges; the permutation prevents node order from leaking the ground truth.
struct DatasetBuilder {
    rng: Rng,
    node_permutation: Vec<u32>,
}

impl DatasetBuilder {
    fn new(settings: &Settings) -> Self {
        let mut rng = create_rng(settings.get("seed"));
        Self { node_permutation: sample_permutation(settings.get("nodes"), &mut rng), rng }
    }

    /// Reorders `values`, one per node, from generation order to permuted order.
    fn permute_values(&self, values: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut permuted = vec![0; self.node_permutation.len()];
        self.node_permutation
            .iter()
            .zip(values)
            .for_each(|(&target_index, value)| permuted[target_index as usize] = value);
        permuted
    }

    /// Builds a dataset that has only a graph, with self-loops removed and nodes permuted.
    fn build_dataset(&self, mut endpoints: Vec<[u32; 2]>, directed: bool) -> Result<Dataset> {
        endpoints.retain(|[a, b]| a != b);
        endpoints
            .as_flattened_mut()
            .iter_mut()
            .for_each(|node| *node = self.node_permutation[*node as usize]);
        let edges = EdgeList { endpoints, weights: None, directed };
        Ok(Dataset::from_graph("", Graph::build(self.node_permutation.len(), &edges)?))
    }

    /// Returns `dataset` with `node_communities` as both its ground truth and its labels.
    fn attach_ground_truth(
        &self,
        dataset: Dataset,
        node_communities: impl IntoIterator<Item = u32>,
    ) -> Result<Dataset> {
        let truth = Communities::from_labels(&self.permute_values(node_communities));
        let classes = truth.membership_lists().items().to_vec();
        let labels = Labels::new(Ids::numbered(0, truth.len()), classes)?;
        Ok(Dataset { labels: Some(labels), truth: Some(truth), ..dataset })
    }
}
