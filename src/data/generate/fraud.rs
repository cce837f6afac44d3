//! Planted fraud: nodes of ordinary degree whose edges ignore the community structure.
//!
//! Two effects make detection non-trivial. Each fraudulent node places a random fraction of its
//! edges in one community, and some honest nodes are brokers with many edges in a second community.

use rand::RngExt;

use super::block_model::{BlockModel, DEFAULT_ACTIVITY_SIGMA};
use super::{
    COMMUNITY_COUNT_SETTING, DatasetBuilder, SEED_SETTING, define_degree_setting,
    define_fraction_setting, define_mixing_setting, define_nodes_setting, estimate_graph_size,
    resolve_community_count,
};
use crate::Result;
use crate::data::{Dataset, Labels, SampleContents, SampleDescriptor};
use crate::graph::{Communities, Ids};
use crate::progress::Progress;
use crate::settings::{Descriptor, Setting, SettingType, Settings};
use crate::util::random::sample_permutation;

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "fraud",
        title: "Planted fraud",
        summary: "A synthetic network in which a few accounts are fraudulent. Their degrees are \
                  close to those of other accounts, but their edges span many communities.",
        source: "This project's own model.",
        settings: &[
            define_nodes_setting("1200"),
            COMMUNITY_COUNT_SETTING,
            define_degree_setting("12"),
            define_mixing_setting("0.06"),
            Setting {
                name: "fraud",
                help: "The fraction of nodes that are fraudulent.",
                kind: SettingType::Number { min: 0.0001, max: 0.5 },
                default: "0.08",
            },
            define_fraction_setting(
                "camouflage",
                "The maximum fraction of a fraudulent node's edges that are placed like an honest \
                 node's. Higher values make fraud harder to detect.",
                "0.8",
            ),
            SEED_SETTING,
        ],
    },
    contents: SampleContents::LABELS_AND_TRUTH,
    synthetic: true,
    estimate_size: estimate_graph_size,
    generate: generate_dataset,
};

/// The class names, in canonical order.
const CLASSES: [&str; 2] = ["fraud", "honest"];
const BROKER_FRACTION: f64 = 0.08;
/// The fraction of a broker's edges that go to its second community.
const BROKER_EDGE_FRACTION: f64 = 0.5;
/// The out-degree multiplier of fraudulent nodes, which makes degree a weak predictor.
const FRAUD_DEGREE_FACTOR: f64 = 1.3;

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let mut builder = DatasetBuilder::new(settings);
    let (k, rng) = (resolve_community_count(settings, 100)?, &mut builder.rng);
    let (node_count, degree): (u32, f64) = (settings.get("nodes"), settings.get("degree"));
    let (mixing, camouflage): (f64, f64) = (settings.get("mixing"), settings.get("camouflage"));
    let model = BlockModel::new(node_count, k, DEFAULT_ACTIVITY_SIGMA, rng);
    let fraud_count =
        ((f64::from(node_count) * settings.get::<f64>("fraud")).round() as u32).max(1);
    let ranks = sample_permutation(node_count as usize, rng);
    let is_honest = |node: u32| ranks[node as usize] >= fraud_count;

    let mut endpoints = Vec::new();
    model.for_each_node(progress, |node, community| {
        let second_community = rng.random_range(0..k);
        let (degree, node_mixing, broker_edge_fraction) = match is_honest(node) {
            true if rng.random::<f64>() < BROKER_FRACTION => (degree, mixing, BROKER_EDGE_FRACTION),
            true => (degree, mixing, 0.0),
            false => {
                let camouflaged_fraction = camouflage * rng.random::<f64>();
                (degree * FRAUD_DEGREE_FACTOR, 1.0 - camouflaged_fraction * (1.0 - mixing), 0.0)
            }
        };
        for _ in 0..model.sample_out_degree(node, degree, rng) {
            let target_community = if rng.random::<f64>() < broker_edge_fraction {
                second_community
            } else {
                community
            };
            endpoints.push([node, model.sample_neighbour(target_community, node_mixing, rng)]);
        }
    })?;
    let classes = builder.permute_values((0..node_count).map(|node| is_honest(node).into()));
    Ok(Dataset {
        labels: Some(Labels::new(Ids::arrange(&CLASSES).0, classes)?),
        truth: Some(Communities::from_labels(
            &builder.permute_values(model.iter_node_communities()),
        )),
        ..builder.build_dataset(endpoints, false)?
    })
}
