//! A directed trust network whose communities share item preferences.
//!
//! A rating is the sum of a mean, a user bias, an item bias, the dot product of user and item
//! latent factors, and noise. A user's factors mix a community vector with an individual one. Each
//! community also has a pool of items that its members are more likely to rate.

use std::array;

use rand::RngExt;

use super::block_model::{BlockModel, DEFAULT_ACTIVITY_SIGMA, WeightedSampler};
use super::{
    COMMUNITY_COUNT_SETTING, DatasetBuilder, MAX_NODES, SEED_SETTING, apply_stochastic_rounding,
    build_ratings, define_degree_setting, define_fraction_setting, define_mixing_setting,
    define_nodes_setting, estimate_graph_size, resolve_community_count,
};
use crate::Result;
use crate::data::{Dataset, Ratings, SampleContents, SampleDescriptor};
use crate::progress::{Progress, map_progress_step};
use crate::settings::{AUTO, Descriptor, Setting, SettingType, Settings};
use crate::util::random::{Rng, sample_standard_normal};

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "social-ratings",
        title: "Social ratings",
        summary: "A synthetic trust network whose users each rate a few items from 1 to 5. Users \
                  in one community rate similar items and give them similar ratings.",
        source: "This project's own model.",
        settings: &[
            define_nodes_setting("1000"),
            COMMUNITY_COUNT_SETTING,
            define_degree_setting("12"),
            define_mixing_setting("0.1"),
            Setting {
                name: "items",
                help: "The number of items. With auto, a quarter of the number of users.",
                kind: SettingType::Count { min: 2, max: MAX_NODES },
                default: AUTO,
            },
            Setting {
                name: "ratings",
                help: "The approximate mean number of ratings per user.",
                kind: SettingType::Number { min: 1.0, max: 1000.0 },
                default: "14",
            },
            define_fraction_setting(
                "taste",
                "The weight of the community in a user's preferences. At 0, ratings are \
                 independent of the communities.",
                "0.9",
            ),
            SEED_SETTING,
        ],
    },
    contents: SampleContents { ratings: true, ..SampleContents::LABELS_AND_TRUTH },
    synthetic: true,
    estimate_size: |settings| {
        estimate_graph_size(settings)
            + settings.get::<f64>("nodes") * settings.get::<f64>("ratings")
            + f64::from(resolve_item_count(settings))
    },
    generate: generate_dataset,
};

const LATENT_FACTOR_COUNT: usize = 3;
const ITEM_POOL_SIZE: usize = 70;
/// The probability that a rated item is drawn from the community's pool, when `taste` is 1.
const ITEM_POOL_PROBABILITY: f64 = 0.7;
const RECIPROCITY_PROBABILITY: f64 = 0.3;
const MEAN_RATING: f64 = 3.2;
const BIAS_DEVIATION: f64 = 0.3;
const NOISE_DEVIATION: f64 = 0.35;

type LatentVector = [f64; LATENT_FACTOR_COUNT];

fn resolve_item_count(settings: &Settings) -> u32 {
    settings.get_optional("items").unwrap_or((settings.get::<u32>("nodes") / 4).max(20))
}

/// Samples a uniformly distributed unit vector.
fn sample_unit_vector(rng: &mut Rng) -> LatentVector {
    let vector: LatentVector = array::from_fn(|_| sample_standard_normal(rng));
    let norm = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
    vector.map(|value| value / norm.max(f64::MIN_POSITIVE))
}

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let mut builder = DatasetBuilder::new(settings);
    let (k, rng) = (resolve_community_count(settings, 110)?, &mut builder.rng);
    let model = BlockModel::new(settings.get("nodes"), k, DEFAULT_ACTIVITY_SIGMA, rng);
    let (degree, mixing) = (settings.get("degree"), settings.get("mixing"));
    let mut endpoints =
        model.sample_edges(degree, mixing, rng, &mut map_progress_step(progress, 0, 2))?;
    for index in 0..endpoints.len() {
        if rng.random::<f64>() < RECIPROCITY_PROBABILITY {
            endpoints.push([endpoints[index][1], endpoints[index][0]]);
        }
    }
    let ratings =
        sample_ratings(settings, &model, &mut builder, &mut map_progress_step(progress, 1, 2))?;
    let dataset = Dataset { ratings: Some(ratings), ..builder.build_dataset(endpoints, true)? };
    builder.attach_ground_truth(dataset, model.iter_node_communities())
}

fn sample_ratings(
    settings: &Settings,
    model: &BlockModel,
    DatasetBuilder { rng, node_permutation }: &mut DatasetBuilder,
    progress: &mut dyn Progress,
) -> Result<Ratings> {
    let (item_count, community_weight) =
        (resolve_item_count(settings), settings.get::<f64>("taste"));
    let mean_count: f64 = settings.get("ratings");
    let popularity_sampler =
        WeightedSampler::with_log_normal_weights(item_count, DEFAULT_ACTIVITY_SIGMA, rng);
    let items: Vec<(f64, LatentVector)> = (0..item_count)
        .map(|_| {
            (
                BIAS_DEVIATION * sample_standard_normal(rng),
                array::from_fn(|_| sample_standard_normal(rng)),
            )
        })
        .collect();
    let pool_sampler =
        WeightedSampler::new((0..ITEM_POOL_SIZE).map(|rank| 1.0 / (rank as f64 + 10.0)));
    let communities: Vec<(LatentVector, [u32; ITEM_POOL_SIZE])> = (0..model.community_count())
        .map(|_| (sample_unit_vector(rng), array::from_fn(|_| rng.random_range(0..item_count))))
        .collect();

    let (mut rows, mut sampled_items) = (Vec::new(), Vec::new());
    model.for_each_node(progress, |user, community| {
        let (community_factors, item_pool) = &communities[community as usize];
        let (individual_factors, user_bias) =
            (sample_unit_vector(rng), BIAS_DEVIATION * sample_standard_normal(rng));
        let user_factors: LatentVector = array::from_fn(|index| {
            community_weight.sqrt() * community_factors[index]
                + (1.0 - community_weight).sqrt() * individual_factors[index]
        });
        sampled_items.clear();
        for _ in 0..apply_stochastic_rounding(mean_count * model.activity.weight(user), rng).max(1)
        {
            sampled_items.push(
                match rng.random::<f64>() < ITEM_POOL_PROBABILITY * community_weight {
                    true => item_pool[pool_sampler.sample_index(rng) as usize],
                    false => popularity_sampler.sample_index(rng),
                },
            );
        }
        sampled_items.sort_unstable();
        sampled_items.dedup();
        for &item in &sampled_items {
            let (item_bias, item_factors) = &items[item as usize];
            let affinity: f64 = user_factors.iter().zip(item_factors).map(|(a, b)| a * b).sum();
            let value = MEAN_RATING
                + user_bias
                + item_bias
                + affinity
                + NOISE_DEVIATION * sample_standard_normal(rng);
            rows.push((
                node_permutation[user as usize],
                item,
                value.round().clamp(1.0, 5.0) as f32,
            ));
        }
    })?;
    build_ratings(node_permutation.len(), rows)
}
