//! The community-free models of one split, which every row of that split shares.

use super::interactions::Interactions;
use super::ranked_lists::RankedLists;
use super::validation::{fit_weight, is_significantly_better};
use crate::Result;
use crate::ml::ease::EaseModel;
use crate::ml::implicit::Recommender;
use crate::ml::item_knn::ItemKnn;
use crate::progress::{Progress, map_progress_range, map_progress_step};

/// The number of neighbours of each item.
const NEIGHBOUR_COUNT: usize = 100;
/// The number of most popular items among which EASE is exact. Its time is cubic in this.
const HEAD_SIZE: usize = 1500;
/// How many candidates beyond the list length a model supplies for reranking.
const EXTRA_CANDIDATES: usize = 60;

/// The lists of the collaborative-filtering models, and the candidates that `hybrid` reranks.
pub struct CollaborativeModels {
    /// The lists of the `item-knn` baseline.
    pub knn_lists: RankedLists,
    /// The lists of the `ease` baseline.
    pub ease_lists: RankedLists,
    /// The fitted weight of global popularity in the `ease` baseline.
    pub popularity_weight: f32,
    /// Whether the candidates are from `item-knn`, because it beat `ease` on the validation split.
    pub uses_knn: bool,
    /// The candidates of the selected model. They start with that model's baseline list.
    pub candidates: RankedLists,
    /// The inner split of the training ratings.
    pub validation: Interactions,
    /// The candidates of the selected model when it is fitted on the inner split.
    pub validation_candidates: RankedLists,
}

impl CollaborativeModels {
    /// Selects a model on `validation`, and refits it on all training ratings of `test`.
    pub fn fit(
        test: &Interactions,
        validation: Interactions,
        length: usize,
        progress: &mut dyn Progress,
    ) -> Result<Self> {
        let (knn, ease) =
            fit_models(&validation, length, &mut map_progress_range(progress, 0.0, 0.4))?;
        let term = compute_popularity_term(&validation, &ease);
        let popularity_weight = fit_weight(
            &validation,
            &ease,
            &term,
            length,
            &mut map_progress_range(progress, 0.4, 0.42),
        )?;
        let ease = add_popularity_term(&validation, ease, popularity_weight, length);
        let knn_lists = list_top_items(
            &knn,
            &validation,
            length,
            &mut map_progress_range(progress, 0.42, 0.46),
        )?;
        let uses_knn = is_significantly_better(&validation, &knn_lists, &ease, length);
        let validation_candidates = match uses_knn {
            true => list_candidates(
                &knn,
                &validation,
                length,
                &mut map_progress_range(progress, 0.46, 0.5),
            )?,
            false => ease,
        };
        drop((knn, knn_lists, term));

        let (knn, ease) = fit_models(test, length, &mut map_progress_range(progress, 0.5, 0.9))?;
        let ease = add_popularity_term(test, ease, popularity_weight, length);
        let knn_lists =
            list_top_items(&knn, test, length, &mut map_progress_range(progress, 0.9, 0.95))?;
        let ease_lists = ease.to_truncated(length);
        let candidates = match uses_knn {
            true => {
                list_candidates(&knn, test, length, &mut map_progress_range(progress, 0.95, 1.0))?
            }
            false => ease,
        };
        Ok(Self {
            knn_lists,
            ease_lists,
            popularity_weight,
            uses_knn,
            candidates,
            validation,
            validation_candidates,
        })
    }
}

/// Returns the item-kNN model and the candidates of EASE.
fn fit_models(
    interactions: &Interactions,
    length: usize,
    progress: &mut dyn Progress,
) -> Result<(ItemKnn, RankedLists)> {
    let feedback = &interactions.feedback;
    let knn = ItemKnn::fit(feedback, NEIGHBOUR_COUNT, &mut map_progress_step(progress, 0, 3))?;
    let ease = EaseModel::fit(feedback, &knn, HEAD_SIZE, &mut map_progress_step(progress, 1, 3))?;
    let candidates =
        list_candidates(&ease, interactions, length, &mut map_progress_step(progress, 2, 3))?;
    Ok((knn, candidates))
}

/// Returns the best `length` items of `model` for each user.
fn list_top_items(
    model: &dyn Recommender,
    interactions: &Interactions,
    length: usize,
    progress: &mut dyn Progress,
) -> Result<RankedLists> {
    RankedLists::from_model(model, interactions, length, length, progress)
}

/// Returns the candidates of `model` for each user, and `length` more items by global popularity.
fn list_candidates(
    model: &dyn Recommender,
    interactions: &Interactions,
    length: usize,
    progress: &mut dyn Progress,
) -> Result<RankedLists> {
    let model_count = length + EXTRA_CANDIDATES;
    RankedLists::from_model(model, interactions, model_count, model_count + length, progress)
}

/// Reranks `candidates` after adding `weight` times each item's global popularity.
fn add_popularity_term(
    interactions: &Interactions,
    candidates: RankedLists,
    weight: f32,
    length: usize,
) -> RankedLists {
    if weight == 0.0 {
        return candidates;
    }
    let term = compute_popularity_term(interactions, &candidates);
    candidates.rerank_items(&term, weight, 2 * length + EXTRA_CANDIDATES)
}

fn compute_popularity_term(interactions: &Interactions, candidates: &RankedLists) -> Vec<f32> {
    candidates.items().iter().map(|&item| interactions.feedback.get_popularity(item)).collect()
}
