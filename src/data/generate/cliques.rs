//! A ring of cliques.

use super::{DatasetBuilder, SEED_SETTING, define_nodes_setting};
use crate::data::{Dataset, SampleContents, SampleDescriptor};
use crate::progress::Progress;
use crate::settings::{Descriptor, Setting, SettingType, Settings};
use crate::{Error, Result};

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "cliques",
        title: "Ring of cliques",
        summary: "A synthetic ring of cliques, each joined to the next by one edge. In a long \
                  ring, maximising modularity merges adjacent cliques: the resolution limit.",
        source: "After S. Fortunato and M. Barthélemy, Resolution limit in community detection, \
                 2007.",
        settings: &[
            define_nodes_setting("150"),
            Setting {
                name: "size",
                help: "The number of nodes per clique. Remaining nodes make some cliques larger.",
                kind: SettingType::Count { min: 3, max: 1000 },
                default: "5",
            },
            Setting { help: "The random seed, which only permutes the node ids.", ..SEED_SETTING },
        ],
    },
    contents: SampleContents::LABELS_AND_TRUTH,
    synthetic: true,
    estimate_size: |settings| {
        settings.get::<f64>("nodes") * (1.0 + settings.get::<f64>("size") / 2.0)
    },
    generate: generate_dataset,
};

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let (node_count, clique_size): (u32, u32) = (settings.get("nodes"), settings.get("size"));
    let clique_count = node_count / clique_size;
    if clique_count < 2 {
        return Err(Error::Setting(format!(
            "{node_count} nodes form fewer than 2 cliques of size {clique_size}; decrease size or \
             increase nodes"
        )));
    }
    let get_clique_start =
        |clique: u32| (u64::from(clique) * u64::from(node_count) / u64::from(clique_count)) as u32;
    let (mut endpoints, mut node_communities) = (Vec::new(), Vec::new());
    for clique in 0..clique_count {
        progress.report(f64::from(clique) / f64::from(clique_count))?;
        let next_start = get_clique_start(clique + 1);
        for node in get_clique_start(clique)..next_start {
            endpoints.extend((node + 1..next_start).map(|other| [node, other]));
            node_communities.push(clique);
        }
        endpoints.push([next_start - 1, next_start % node_count]);
    }
    let builder = DatasetBuilder::new(settings);
    builder.attach_ground_truth(builder.build_dataset(endpoints, false)?, node_communities)
}
