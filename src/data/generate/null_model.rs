//! A null model: heavy-tailed degrees and no communities.
//!
//! Labels and rating counts depend on degree only, and rating values on user and item biases only,
//! so any gain from communities beyond what degree explains is a false positive.

use rand::RngExt;

use super::block_model::WeightedSampler;
use super::{
    DatasetBuilder, SEED_SETTING, apply_stochastic_rounding, define_degree_setting,
    define_nodes_setting, estimate_graph_size,
};
use crate::Result;
use crate::data::{Dataset, Labels, Ratings, SampleContents, SampleDescriptor};
use crate::graph::Graph;
use crate::progress::{Progress, map_progress_step};
use crate::settings::{Descriptor, Setting, SettingType, Settings};
use crate::util::random::{Rng, sample_standard_normal};

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "null",
        title: "Null model",
        summary: "A synthetic random graph with heavy-tailed degrees and no communities. Labels \
                  and rating counts depend on degree only, so no detector should help.",
        source: "F. Chung and L. Lu, Connected components in random graphs with given expected \
                 degree sequences, 2002.",
        settings: &[
            define_nodes_setting("600"),
            define_degree_setting("8"),
            Setting {
                name: "exponent",
                help: "The power-law exponent of the degrees. Lower values give larger hubs.",
                kind: SettingType::Number { min: 2.0, max: 10.0 },
                default: "2.5",
            },
            SEED_SETTING,
        ],
    },
    contents: SampleContents { ratings: true, labels: true, truth: false },
    synthetic: true,
    estimate_size: |settings| {
        let ratings_per_user = BASE_RATING_COUNT + settings.get::<f64>("degree");
        estimate_graph_size(settings) + settings.get::<f64>("nodes") * ratings_per_user
    },
    generate: generate_dataset,
};

/// Added to each rank in a power law, which limits the largest weights.
const RANK_OFFSET: f64 = 3.0;
/// The degree at which the probability of `fraud` is 0.5, as a multiple of the mean degree.
const FRAUD_MIDPOINT: f64 = 1.3;
/// A user draws this many items plus one per neighbour.
const BASE_RATING_COUNT: f64 = 6.0;
const MEAN_RATING: f64 = 3.4;
const BIAS_DEVIATION: f64 = 0.5;
const NOISE_DEVIATION: f64 = 0.7;
/// The number of nodes between progress updates.
const PROGRESS_INTERVAL: u32 = 4096;

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let mut builder = DatasetBuilder::new(settings);
    let expected_degrees = compute_expected_degrees(settings);
    let edges =
        sample_edges(&expected_degrees, &mut builder.rng, &mut map_progress_step(progress, 0, 2))?;
    let dataset = builder.build_dataset(edges, false)?;
    let labels = sample_labels(&dataset.graph, &mut builder.rng);
    let ratings =
        sample_ratings(&dataset.graph, &mut builder.rng, &mut map_progress_step(progress, 1, 2))?;
    Ok(Dataset { labels: Some(labels), ratings: Some(ratings), ..dataset })
}

/// Returns power-law weights in descending order, whose mean is the setting `degree`.
fn compute_expected_degrees(settings: &Settings) -> Vec<f64> {
    let node_count: u32 = settings.get("nodes");
    let power = -1.0 / (settings.get::<f64>("exponent") - 1.0);
    let mut weights: Vec<f64> =
        (0..node_count).map(|rank| libm::pow(f64::from(rank) + RANK_OFFSET, power)).collect();
    let scale = settings.get::<f64>("degree") * f64::from(node_count) / weights.iter().sum::<f64>();
    weights.iter_mut().for_each(|weight| *weight *= scale);
    weights
}

/// Joins each pair with probability `min(1, product of weights / total weight)`, then gives each
/// isolated node one neighbour. `weights` must be in descending order.
///
/// Geometric skips over the rejected pairs make it linear in the number of edges (Miller and
/// Hagberg, 2011).
fn sample_edges(
    weights: &[f64],
    rng: &mut Rng,
    progress: &mut dyn Progress,
) -> Result<Vec<[u32; 2]>> {
    let (node_count, total_weight) = (weights.len() as u32, weights.iter().sum::<f64>());
    let neighbour_sampler = WeightedSampler::new(weights.iter().copied());
    let (mut edges, mut has_edge) = (Vec::new(), vec![false; weights.len()]);
    for source in 0..node_count {
        if source % PROGRESS_INTERVAL == 0 {
            progress.report(f64::from(source) / f64::from(node_count))?;
        }
        // `upper_bound` is at least the edge probability of every remaining target.
        let (mut target, mut upper_bound) = (source, 1.0);
        loop {
            let skipped = libm::log(1.0 - rng.random::<f64>()) / libm::log1p(-upper_bound);
            target = (target + 1).saturating_add(skipped as u32);
            let Some(target_weight) = weights.get(target as usize) else { break };
            let probability = (weights[source as usize] * target_weight / total_weight).min(1.0);
            if rng.random::<f64>() * upper_bound < probability {
                edges.push([source, target]);
                (has_edge[source as usize], has_edge[target as usize]) = (true, true);
            }
            upper_bound = probability;
        }
        // An edge list cannot represent an isolated node.
        if !has_edge[source as usize] {
            let target = neighbour_sampler.sample_index_outside_range(source..source + 1, rng);
            edges.push([source, target]);
            has_edge[target as usize] = true;
        }
    }
    Ok(edges)
}

/// Labels each node `fraud` with odds proportional to the cube of its degree, else `normal`.
fn sample_labels(graph: &Graph, rng: &mut Rng) -> Labels {
    let midpoint = FRAUD_MIDPOINT * 2.0 * graph.edge_count() as f64 / graph.node_count() as f64;
    let names = graph.nodes().map(|node| {
        let ratio = graph.degree(node) as f64 / midpoint;
        let odds = ratio * ratio * ratio;
        Some(if rng.random::<f64>() * (1.0 + odds) < odds { "fraud" } else { "normal" })
    });
    Labels::from_names(&names.collect::<Vec<_>>())
}

/// Every user draws items from the same Zipf distribution. A rating is the sum of a mean, a user
/// bias, an item bias and noise, rounded to an integer from 1 to 5.
fn sample_ratings(graph: &Graph, rng: &mut Rng, progress: &mut dyn Progress) -> Result<Ratings> {
    let user_count = graph.node_count() as u32;
    let item_count = (user_count / 2).max(20);
    let item_sampler =
        WeightedSampler::new((0..item_count).map(|rank| 1.0 / (f64::from(rank) + RANK_OFFSET)));
    let item_biases: Vec<f64> =
        (0..item_count).map(|_| BIAS_DEVIATION * sample_standard_normal(rng)).collect();
    let (mut rows, mut items) = (Vec::new(), Vec::new());
    for user in graph.nodes() {
        if user % PROGRESS_INTERVAL == 0 {
            progress.report(f64::from(user) / f64::from(user_count))?;
        }
        let mean_count = BASE_RATING_COUNT + graph.degree(user) as f64;
        let draw_count = apply_stochastic_rounding(mean_count * (0.5 + rng.random::<f64>()), rng);
        items.clear();
        items.extend((0..draw_count).map(|_| item_sampler.sample_index(rng)));
        items.sort_unstable();
        items.dedup();
        let user_mean = MEAN_RATING + BIAS_DEVIATION * sample_standard_normal(rng);
        for &item in &items {
            let value = user_mean
                + item_biases[item as usize]
                + NOISE_DEVIATION * sample_standard_normal(rng);
            rows.push((user, item, value.round().clamp(1.0, 5.0) as f32));
        }
    }
    super::build_ratings(graph.node_count(), rows)
}
