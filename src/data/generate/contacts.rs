//! A very sparse directed contact network modelled on DGraph-Fin, for benchmarks.
//!
//! Nodes are added sequentially to small clusters. Each links to an earlier member of its cluster,
//! or to any earlier node if it is the cluster's first; a few add a second contact. The result is
//! nearly a tree, with 1.16 directed edges per node as in the real data.

use rand::RngExt;

use super::{DatasetBuilder, SEED_SETTING, define_nodes_setting};
use crate::Result;
use crate::data::{Dataset, Labels, SampleContents, SampleDescriptor};
use crate::graph::Ids;
use crate::progress::Progress;
use crate::settings::{Descriptor, Settings};

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "contacts",
        title: "Sparse contacts",
        summary: "A synthetic, nearly tree-like network with four classes, one of them rare. With \
                  nodes=3700550 it has the size of DGraph-Fin, but its scores do not predict \
                  scores on that dataset.",
        source: "This project's own model.",
        settings: &[define_nodes_setting("1500"), SEED_SETTING],
    },
    contents: SampleContents { labels: true, ..SampleContents::GRAPH_ONLY },
    synthetic: true,
    estimate_size: |settings| 2.2 * settings.get::<f64>("nodes"),
    generate: generate_dataset,
};

const MEAN_CLUSTER_SIZE: f64 = 40.0;
/// The probability that a node links to a second contact.
const SECOND_CONTACT_PROBABILITY: f64 = 0.08;
/// The probability that a contact links back.
const RECIPROCITY_PROBABILITY: f64 = 0.075;
/// The probability that a second contact is drawn from all earlier nodes, not only the cluster.
const EXTERNAL_CONTACT_PROBABILITY: f64 = 0.4;
/// The relative frequencies of classes 0 to 3, for nodes of degree 1 and of higher degree.
const CLASS_WEIGHTS: [[f64; 4]; 2] = [[0.25, 0.008, 0.442, 0.3], [0.39, 0.002, 0.438, 0.17]];
/// The rare class is scaled up to about this size in small graphs, so that every fold contains it.
const MIN_RARE_CLASS_SIZE: f64 = 60.0;

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let mut builder = DatasetBuilder::new(settings);
    let (node_count, rng) = (settings.get::<u32>("nodes"), &mut builder.rng);
    let (mut endpoints, mut cluster_start) = (Vec::new(), 0);
    for node in 1..node_count {
        if node % 65_536 == 0 {
            progress.report(f64::from(node) / f64::from(node_count))?;
        }
        if rng.random::<f64>() * MEAN_CLUSTER_SIZE < 1.0 {
            cluster_start = node;
        }
        for contact_index in 0..1 + u32::from(rng.random::<f64>() < SECOND_CONTACT_PROBABILITY) {
            let is_external = cluster_start == node
                || (contact_index == 1 && rng.random::<f64>() < EXTERNAL_CONTACT_PROBABILITY);
            let contact = rng.random_range(if is_external { 0 } else { cluster_start }..node);
            endpoints.push([node, contact]);
            if rng.random::<f64>() < RECIPROCITY_PROBABILITY {
                endpoints.push([contact, node]);
            }
        }
    }
    let dataset = builder.build_dataset(endpoints, true)?;
    let rare_class_scale = (MIN_RARE_CLASS_SIZE / (f64::from(node_count) * 0.005)).max(1.0);
    let classes = dataset.graph.nodes().map(|node| {
        let mut weights = CLASS_WEIGHTS[usize::from(dataset.graph.degree(node) > 1)];
        weights[1] *= rare_class_scale;
        let threshold = builder.rng.random::<f64>() * weights.iter().sum::<f64>();
        (1..4).filter(|&class| weights[..class].iter().sum::<f64>() <= threshold).count() as u32
    });
    Ok(Dataset { labels: Some(Labels::new(Ids::numbered(0, 4), classes.collect())?), ..dataset })
}
