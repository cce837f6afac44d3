//! Rating prediction with ConSVD, as in section 4 of the paper. Each community has a latent vector,
//! which is added to each member's in proportion to their centrality.

use std::sync::Arc;

use rand::seq::SliceRandom;

use super::cache::SplitCache;
use super::evaluation::{build_variant_error, collect_metric_values};
use super::predictions::{MISSING_VALUE, encode_index};
use super::shared_settings::{self, MAX_EXACT_NODES_SETTING};
use super::split::check_case_count;
use super::{
    DataSummary, DetailTable, EquivalenceMargin, EvaluationContext, Evaluator, FoldScore, Metric,
    NamedEvaluators, PredictionColumnKind, PredictionTarget, PreparedTask, RequiredData, Split,
    Task, TaskDescriptor, TaskNote, VariantInfo, divide_or_zero,
};
use crate::data::{Dataset, Ratings};
use crate::graph::{Communities, Csr, Graph, NONE};
use crate::measure::{Centrality, Sampling, centralities};
use crate::ml::matrix_factorisation::{
    FactorisationParams, MAX_FACTORS, TrainingRatings, UserGroups,
};
use crate::progress::Progress;
use crate::settings::{Descriptor, Setting, SettingType, Settings};
use crate::stats::estimates::compute_mean;
use crate::stats::influence::{InfluenceSums, compute_residual_scale};
use crate::{Error, Result};

const PENALTY_TYPE: SettingType = SettingType::Number { min: 0.0, max: 1e6 };
const NO_COLD_USER_REASON: &str = "every user has at least 5 training ratings";
const RMSE: Metric =
    Metric::new_error("rmse", "RMSE", "The root mean squared error, in rating units.");
const MAE: Metric = Metric::new_error("mae", "MAE", "The mean absolute error, in rating units.");
const COLD_RMSE: Metric =
    Metric::new_error("cold_rmse", "cold RMSE", "RMSE for users with under 5 training ratings.")
        .with_undefined_when(NO_COLD_USER_REASON);
const COLD_MAE: Metric =
    Metric::new_error("cold_mae", "cold MAE", "MAE for users with under 5 training ratings.")
        .with_undefined_when(NO_COLD_USER_REASON);

/// The task's registry entry.
pub static DESCRIPTOR: TaskDescriptor = TaskDescriptor {
    about: &Descriptor {
        name: "rating",
        title: "Rating prediction",
        summary: "Predicts how a user would rate an item. Besides a latent vector for each user, \
            it learns one for each community, which has the most weight for central members.",
        source: "ConSVD by Liang and others, as section 4 of the paper describes it",
        settings: &[
            Setting {
                name: "factors",
                help: "The dimension of each latent vector. More factors model more preferences \
                    and take longer.",
                kind: SettingType::Count { min: 1, max: MAX_FACTORS },
                default: "16",
            },
            Setting {
                name: "epochs",
                help: "Passes over the training ratings.",
                kind: SettingType::Count { min: 1, max: 1000 },
                default: "20",
            },
            Setting {
                name: "learning-rate",
                help: "The step size of the first epoch; it then decays toward 0.",
                kind: SettingType::Number { min: 0.0001, max: 0.1 },
                default: "0.05",
            },
            Setting {
                name: "bias-penalty",
                help: "The L2 penalty on each bias: the number of average ratings in each user's \
                    and item's prior.",
                kind: PENALTY_TYPE,
                default: "5",
            },
            Setting {
                name: "vector-penalty",
                help: "The L2 penalty on each latent vector. A higher one needs more ratings to \
                    fit a preference.",
                kind: PENALTY_TYPE,
                default: "15",
            },
            Setting {
                name: "community-penalty",
                help: "The L2 penalty that each rating adds to its user's communities. If it is \
                    too low, they overfit.",
                kind: PENALTY_TYPE,
                default: "0.04",
            },
            MAX_EXACT_NODES_SETTING,
        ],
    },
    required_data: RequiredData::Ratings,
    sample: "social-ratings",
    variant_label: "propensity",
    variants: &[
        VariantInfo {
            name: "degree",
            title: "matrix factorisation",
            summary: "Weights the community's vector by the member's number of neighbours in it.",
        },
        VariantInfo {
            name: "betweenness",
            title: "matrix factorisation",
            summary: "Weights the community's vector by the number of shortest paths through the \
                member.",
        },
        VariantInfo {
            name: "closeness",
            title: "matrix factorisation",
            summary: "Weights the community's vector by the member's closeness to the other \
                members.",
        },
    ],
    has_incremental_variant: false,
    baselines: &[
        VariantInfo {
            name: "mean",
            title: "the mean rating",
            summary: "Always predicts the mean training rating.",
        },
        VariantInfo {
            name: "biases",
            title: "the bias model",
            summary: "The mean rating, plus a user bias and an item bias.",
        },
    ],
    detector_baseline: None,
    metrics: &[RMSE, MAE, COLD_RMSE, COLD_MAE],
    margin: EquivalenceMargin::Relative(0.01),
    prediction_target: PredictionTarget::UserItemPairs,
    columns: &[
        ("user", PredictionColumnKind::Node),
        ("item", PredictionColumnKind::Item),
        ("rating", PredictionColumnKind::Number),
        ("predicted", PredictionColumnKind::Number),
    ],
    version: 2,
    build: |settings| Box::new(RatingTask::new(settings)),
};

/// Returns the centrality that `variant` uses as the propensity.
fn find_propensity_centrality(variant: &str) -> Result<Centrality> {
    match variant {
        "degree" => Ok(Centrality::Degree),
        "betweenness" => Ok(Centrality::Betweenness),
        "closeness" => Ok(Centrality::Closeness),
        _ => Err(build_variant_error(variant)),
    }
}

/// The `(name, minimum)` of each bin of training ratings per user. The first holds the cold users.
const ACTIVITY_BINS: [(&str, usize); 5] =
    [("0–4", 0), ("5–9", 5), ("10–29", 10), ("30–99", 30), ("100+", 100)];

#[derive(Clone, Copy)]
struct RatingTask {
    factorisation: FactorisationParams,
    max_exact_nodes: usize,
}

impl RatingTask {
    fn new(settings: &Settings) -> Self {
        let factorisation = FactorisationParams {
            factor_count: settings.get("factors"),
            epoch_count: settings.get("epochs"),
            learning_rate: settings.get("learning-rate"),
            bias_penalty: settings.get("bias-penalty"),
            vector_penalty: settings.get("vector-penalty"),
            group_penalty: settings.get("community-penalty"),
        };
        Self { factorisation, max_exact_nodes: shared_settings::read_max_exact_nodes(settings) }
    }
}

impl Task for RatingTask {
    fn check_data(&self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>> {
        if !data.ratings_vary {
            let message = "every rating has the same value, so there is nothing to predict. Use \
                the top-n task, which uses only who rated what, or check that the right column \
                holds the ratings";
            return Err(Error::Data(message.to_owned()));
        }
        let [minimum, p1, median, p75, p90, p95, p99, maximum] = [0, 1, 50, 75, 90, 95, 99, 100]
            .map(|percentile| data.find_rating_percentile(percentile).unwrap_or(0.0));
        // Counts have a long right tail that grows steadily from one percentile to the next.
        // Outliers on a rating scale, such as a code of 99, make a single jump instead.
        let is_skewed = p1 >= 0.0 && p95 >= 3.0 * median && p95 - median >= 3.0 * (p75 - median);
        let has_smooth_tail = p90 < p95 && 1.25 * p95 <= p99 && p99 <= 20.0 * p95;
        let exceeds_scales = p99 > 100.0 || (p99 > 10.0 && maximum >= 2.0 * p99);
        if is_skewed && has_smooth_tail && exceeds_scales {
            let [minimum, median, p99, maximum] =
                [minimum, median, p99, maximum].map(|value| value as f32);
            return Err(Error::Data(format!(
                "the ratings look like counts, not a rating scale: they range from {minimum} to \
                 {maximum} and are right-skewed (median {median}, 99th percentile {p99}), so a \
                 few values would dominate RMSE. Use the top-n task, which uses only who rated \
                 what, or replace the counts by their logarithms"
            )));
        }
        check_case_count(data.ratings, "ratings", fold_count).map(|()| Vec::new())
    }
}

pub(super) fn prepare_task(
    settings: &Settings,
    data: Arc<Dataset>,
    _: Split,
) -> Result<Box<dyn PreparedTask>> {
    let task = RatingTask::new(settings);
    Ok(Box::new(PreparedRatingTask { task, data, folds: SplitCache::default() }))
}

/// The ratings of one split.
pub(super) struct RatingSplit {
    /// Each user's training ratings, in random order.
    pub training: TrainingRatings,
    /// The held-out `(user, item, rating)`, by user and then by item.
    pub test_ratings: Vec<(u32, u32, f32)>,
}

impl RatingSplit {
    pub fn new(ratings: &Ratings, split: Split) -> Self {
        let is_held_out = split.compute_test_mask(ratings.len());
        let (mut rng, mut rating_indices) = (split.derive_rng("order"), Vec::new());
        // One extra item without ratings represents every item that is absent from the data.
        let mut training = TrainingRatings {
            item_count: ratings.item_ids().len() + 1,
            ..TrainingRatings::default()
        };
        for user in 0..ratings.rated_items().len() as u32 {
            rating_indices.clear();
            rating_indices.extend(
                ratings.rated_items().item_range(user).filter(|&index| !is_held_out[index]),
            );
            rating_indices.shuffle(&mut rng);
            training
                .items
                .push(rating_indices.iter().map(|&index| ratings.rated_items().items()[index]));
            training.values.extend(rating_indices.iter().map(|&index| ratings.values()[index]));
        }
        let test_ratings = ratings
            .iter()
            .zip(is_held_out)
            .filter(|&(_, is_held_out)| is_held_out)
            .map(|(rating, _)| rating);
        Self { training, test_ratings: test_ratings.collect() }
    }
}

struct PreparedRatingTask {
    task: RatingTask,
    data: Arc<Dataset>,
    folds: SplitCache<RatingSplit>,
}

impl PreparedRatingTask {
    fn fit_and_score_model(
        &self,
        factorisation: FactorisationParams,
        groups: Option<UserGroups>,
        context: EvaluationContext,
    ) -> Result<FoldScore> {
        let ratings = self.data.ratings.as_ref().expect("the plan checked the required data");
        let fold = self
            .folds
            .get_or_insert_with(context.split, || RatingSplit::new(ratings, context.split));
        let model = factorisation.fit(
            &fold.training,
            groups,
            context.split.derive_seed("start"),
            context.progress,
        )?;
        if let Some(predictions) = context.predictions {
            let unknown_item = ratings.item_ids().len() as u32;
            let test_pairs = fold.test_ratings.iter().map(|&(user, item, _)| [user, item]);
            for [user, item] in test_pairs.chain(predictions.requested_pairs.clone()) {
                let (items, values) = ratings.user_ratings(user);
                let true_rating =
                    items.binary_search(&item).map_or(MISSING_VALUE, |index| values[index].into());
                let predicted = model.predict(user, if item == NONE { unknown_item } else { item });
                predictions.push_row([
                    ("user", user.into()),
                    ("item", encode_index(item)),
                    ("rating", true_rating),
                    ("predicted", predicted.into()),
                ]);
            }
        }
        let mut errors = [const { Vec::new() }; ACTIVITY_BINS.len()];
        let mut squared_errors = Vec::with_capacity(fold.test_ratings.len());
        for &(user, item, rating) in &fold.test_ratings {
            let bin = ACTIVITY_BINS
                .partition_point(|bin| bin.1 <= fold.training.items.get(user).len())
                - 1;
            let error = f64::from(model.predict(user, item) - rating);
            errors[bin].push(error);
            squared_errors.push(([user, self.data.ids.len() as u32 + item], error * error));
        }
        Ok(compute_error_metrics(&errors, &squared_errors))
    }

    fn build_community_free_evaluator(&self, factorisation: FactorisationParams) -> Evaluator<'_> {
        Box::new(move |context| self.fit_and_score_model(factorisation, None, context))
    }
}

impl PreparedTask for PreparedRatingTask {
    fn graph(&self) -> &Graph {
        &self.data.graph
    }

    fn build_evaluators<'a>(
        &'a self,
        communities: &'a Communities,
        variants: &[&'static str],
        seed: u64,
        progress: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>> {
        let requested: Vec<Centrality> = variants
            .iter()
            .map(|variant| find_propensity_centrality(variant))
            .collect::<Result<_>>()?;
        let sampling = Sampling { exact_up_to: self.task.max_exact_nodes, seed };
        let computed = centralities(self.graph(), communities, &requested, sampling, progress)?;
        let evaluators = computed.iter().map(|scores| -> Evaluator<'a> {
            let weights = compute_propensities(communities, &scores.values);
            let notes =
                Vec::from_iter(shared_settings::build_sampling_note(scores, sampling.exact_up_to));
            Box::new(move |context| {
                let user_memberships = communities.membership_lists();
                let groups = UserGroups {
                    count: communities.len(),
                    memberships: user_memberships,
                    weights: &weights,
                };
                Ok(FoldScore {
                    notes: notes.clone(),
                    ..self.fit_and_score_model(self.task.factorisation, Some(groups), context)?
                })
            })
        });
        Ok(variants.iter().copied().zip(evaluators).collect())
    }

    fn build_no_communities_evaluator(&self) -> Option<Evaluator<'_>> {
        Some(self.build_community_free_evaluator(self.task.factorisation))
    }

    fn build_baseline_evaluators(&self) -> NamedEvaluators<'_> {
        let biases = FactorisationParams { factor_count: 0, ..self.task.factorisation };
        let mean = FactorisationParams { epoch_count: 0, ..biases };
        vec![
            ("mean", self.build_community_free_evaluator(mean)),
            ("biases", self.build_community_free_evaluator(biases)),
        ]
    }
}

/// Returns each member's centrality divided by its community's maximum, in the order of
/// `Communities::membership_lists`.
fn compute_propensities(communities: &Communities, centrality: &[f64]) -> Vec<f32> {
    let members = communities.member_lists();
    let scaled = (0..members.len() as u32).flat_map(|community| {
        let values = &centrality[members.item_range(community)];
        let max_value = values.iter().copied().fold(0.0, f64::max);
        values.iter().map(move |&value| divide_or_zero(value, max_value) as f32)
    });
    let scaled: Vec<f32> = scaled.collect();
    let by_node =
        Csr::from_entries(communities.node_count(), || members.items().iter().copied().zip(0..));
    by_node.items().iter().map(|&index| scaled[index as usize]).collect()
}

/// Scores the `errors` of each of [`ACTIVITY_BINS`]. `squared_errors` pairs each squared error with
/// its user and item, which are both variance clusters; items are numbered after the users.
fn compute_error_metrics(errors: &[Vec<f64>], squared_errors: &[([u32; 2], f64)]) -> FoldScore {
    let rmse = |bins: &[Vec<f64>]| {
        compute_mean(bins.iter().flatten().map(|error| error * error)).map(f64::sqrt)
    };
    let mae = |bins: &[Vec<f64>]| compute_mean(bins.iter().flatten().map(|error| error.abs()));
    let mut activity = DetailTable::new(DetailTable::ACTIVITY, &["rmse", "ratings"]);
    for (index, (bin, _)) in ACTIVITY_BINS.iter().enumerate() {
        activity.push_row(bin, [rmse(&errors[index..=index]), Some(errors[index].len() as f64)]);
    }
    let (overall_rmse, cold_errors) = (rmse(errors), &errors[..1]);
    let values = collect_metric_values([
        (RMSE, overall_rmse),
        (MAE, mae(errors)),
        (COLD_RMSE, rmse(cold_errors)),
        (COLD_MAE, mae(cold_errors)),
    ]);
    let cases = errors.iter().map(|bin| bin.len() as u64).sum();
    // The derivative of the square root turns influence on the mean square into influence on RMSE.
    let root_mean_square = overall_rmse.unwrap_or_default();
    let scale =
        divide_or_zero(0.5, root_mean_square) * compute_residual_scale(squared_errors.len() as f64);
    let (pairs, influences): (Vec<_>, Vec<_>) = squared_errors
        .iter()
        .map(|&(pair, square)| (pair, (square - root_mean_square * root_mean_square) * scale))
        .unzip();
    let influence = InfluenceSums::from_pairs(&pairs, &influences);
    FoldScore { values, influence, cases, details: vec![activity], notes: Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalises_centrality_by_community_maximum() {
        let communities =
            Communities::from_groups(5, [vec![0, 1, 3], vec![1, 2], vec![4]]).unwrap();
        let weights = compute_propensities(&communities, &[4.0, 2.0, 1.0, 3.0, 3.0, 0.0]);
        assert_eq!(weights, [1.0, 0.5, 1.0, 1.0, 0.25, 0.0]);
    }
}
