//! An affiliation model: some nodes join a second community, and edges are sampled per community.

use rand::RngExt;

use super::block_model::{BlockModel, DEFAULT_ACTIVITY_SIGMA, WeightedSampler};
use super::{
    COMMUNITY_COUNT_SETTING, DatasetBuilder, SEED_SETTING, apply_stochastic_rounding,
    define_degree_setting, define_fraction_setting, define_mixing_setting, define_nodes_setting,
    estimate_graph_size, resolve_community_count,
};
use crate::Result;
use crate::data::{Dataset, SampleContents, SampleDescriptor};
use crate::graph::Communities;
use crate::progress::Progress;
use crate::settings::{Descriptor, Settings};

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "overlapping",
        title: "Overlapping affiliations",
        summary: "A synthetic graph in which some nodes belong to two communities, with as many \
                  neighbours in each as a node that belongs to only one.",
        source: "After J. Yang and J. Leskovec, Community-affiliation graph model for overlapping \
                 network community detection, 2012.",
        settings: &[
            define_nodes_setting("400"),
            COMMUNITY_COUNT_SETTING,
            define_degree_setting("18"),
            define_fraction_setting(
                "overlap",
                "The fraction of nodes that belong to two communities.",
                "0.15",
            ),
            define_mixing_setting("0.02"),
            SEED_SETTING,
        ],
    },
    contents: SampleContents { truth: true, ..SampleContents::GRAPH_ONLY },
    synthetic: true,
    estimate_size: estimate_graph_size,
    generate: generate_dataset,
};

/// The maximum index distance from a node's first community to its second. A small value makes
/// several nodes share each overlap.
const MAX_COMMUNITY_OFFSET: u32 = 2;

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let mut builder = DatasetBuilder::new(settings);
    let (k, rng) = (resolve_community_count(settings, 45)?, &mut builder.rng);
    let (overlap, mixing): (f64, f64) = (settings.get("overlap"), settings.get("mixing"));
    let model = BlockModel::new(settings.get("nodes"), k, DEFAULT_ACTIVITY_SIGMA * 0.7, rng);
    let mut groups: Vec<Vec<u32>> =
        (0..k).map(|community| model.members(community).collect()).collect();
    for (node, community) in (0..).zip(model.iter_node_communities()) {
        if k > 1 && rng.random::<f64>() < overlap {
            let second_community =
                (community + rng.random_range(1..=MAX_COMMUNITY_OFFSET.min(k - 1))) % k;
            groups[second_community as usize].push(node);
        }
    }

    let edges_per_membership = settings.get::<f64>("degree") / (1.0 + overlap) / 2.0;
    let mut endpoints = Vec::new();
    for (community, group) in (0..).zip(&groups) {
        progress.report(f64::from(community) / f64::from(k))?;
        let member_sampler =
            WeightedSampler::new(group.iter().map(|&node| model.activity.weight(node)));
        for &node in group {
            for _ in 0..apply_stochastic_rounding(
                edges_per_membership * model.activity.weight(node),
                rng,
            )
            .max(1)
            {
                let neighbour = match rng.random::<f64>() < mixing {
                    true => {
                        model.activity.sample_index_outside_range(model.members(community), rng)
                    }
                    false => group[member_sampler.sample_index(rng) as usize],
                };
                endpoints.push([node, neighbour]);
            }
        }
    }
    let truth = Communities::from_groups(builder.node_permutation.len(), groups)?
        .permuted(&builder.node_permutation);
    Ok(Dataset { truth: Some(truth), ..builder.build_dataset(endpoints, false)? })
}
