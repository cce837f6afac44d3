//! The degree-corrected planted partition model.

use super::block_model::BlockModel;
use super::{
    COMMUNITY_COUNT_SETTING, DatasetBuilder, SEED_SETTING, define_degree_setting,
    define_mixing_setting, define_nodes_setting, estimate_graph_size, resolve_community_count,
};
use crate::Result;
use crate::data::{Dataset, SampleContents, SampleDescriptor};
use crate::progress::Progress;
use crate::settings::{Descriptor, Setting, SettingType, Settings};

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "planted",
        title: "Planted partition",
        summary: "A synthetic graph in which most edges lie within communities. With k=1 and \
                  spread=0 it is a random graph without communities.",
        source: "After B. Karrer and M. Newman, Stochastic blockmodels and community structure in \
                 networks, 2011.",
        settings: &[
            define_nodes_setting("600"),
            COMMUNITY_COUNT_SETTING,
            define_degree_setting("12"),
            define_mixing_setting("0.1"),
            Setting {
                name: "spread",
                help: "The heterogeneity of degrees and community sizes. At 0 both are uniform.",
                kind: SettingType::Number { min: 0.0, max: 2.0 },
                default: "0.7",
            },
            SEED_SETTING,
        ],
    },
    contents: SampleContents::LABELS_AND_TRUTH,
    synthetic: true,
    estimate_size: estimate_graph_size,
    generate: generate_dataset,
};

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let mut builder = DatasetBuilder::new(settings);
    let (k, rng) = (resolve_community_count(settings, 75)?, &mut builder.rng);
    let model = BlockModel::new(settings.get("nodes"), k, settings.get("spread"), rng);
    let endpoints =
        model.sample_edges(settings.get("degree"), settings.get("mixing"), rng, progress)?;
    builder.attach_ground_truth(
        builder.build_dataset(endpoints, false)?,
        model.iter_node_communities(),
    )
}
