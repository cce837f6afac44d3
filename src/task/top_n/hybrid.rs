//! The `hybrid` variant: collaborative filtering plus a weighted community term.

use super::TopNTask;
use super::collaborative::CollaborativeModels;
use super::interactions::Interactions;
use super::ranked_lists::RankedLists;
use super::validation::fit_weight;
use crate::Result;
use crate::graph::Communities;
use crate::graph::sparse_sums::SparseSums;
use crate::progress::{Progress, map_progress_step};

/// Returns the lists, and the weight of the community term, which is fitted on the validation
/// split.
pub fn recommend_items(
    task: TopNTask,
    test: &Interactions,
    models: &CollaborativeModels,
    communities: &Communities,
    progress: &mut dyn Progress,
) -> Result<(RankedLists, f32)> {
    let (validation, candidates) = (&models.validation, &models.validation_candidates);
    let term = compute_community_term(
        task,
        validation,
        candidates,
        communities,
        &mut map_progress_step(progress, 0, 3),
    )?;
    let weight = fit_weight(
        validation,
        candidates,
        &term,
        task.length,
        &mut map_progress_step(progress, 1, 3),
    )?;
    if weight == 0.0 {
        return Ok((models.candidates.to_truncated(task.length), weight));
    }
    let term = compute_community_term(
        task,
        test,
        &models.candidates,
        communities,
        &mut map_progress_step(progress, 2, 3),
    )?;
    Ok((models.candidates.rerank_items(&term, weight, task.length), weight))
}

/// Returns the community term of each candidate: the item's observed minus its expected count among
/// the other members of a community, divided by the community's active users plus `smoothing`. It
/// is averaged over the user's communities, and is 0 for an uncovered user.
///
/// The expected count is the global count times those members' fraction of the interactions. Thus a
/// community of very active users is no proxy for popularity, and one of all nodes gives exactly 0.
fn compute_community_term(
    task: TopNTask,
    interactions: &Interactions,
    candidates: &RankedLists,
    communities: &Communities,
    progress: &mut dyn Progress,
) -> Result<Vec<f32>> {
    let (user_items, item_counts) =
        (&interactions.feedback.user_items, &interactions.feedback.item_counts);
    let mut term = vec![0.0; candidates.items().len()];
    let mut counts = SparseSums::new(interactions.item_count());
    for (community, members) in communities.iter().enumerate() {
        progress.report(community as f64 / communities.len() as f64)?;
        if members.len() == communities.node_count() {
            continue;
        }
        counts.clear();
        let (mut interaction_count, mut active_count) = (0, 0);
        for items in members.iter().map(|&member| user_items.get(member)) {
            items.iter().for_each(|&item| counts.add(item, 1.0));
            interaction_count += items.len();
            active_count += usize::from(!items.is_empty());
        }
        for &user in members {
            let Ok(index) = interactions.users.binary_search(&user) else { continue };
            let user_count = user_items.get(user).len();
            let fraction = (interaction_count - user_count) as f32
                / (user_items.items().len() - user_count).max(1) as f32;
            let divisor =
                (active_count as f32 + task.smoothing) * communities.of_node(user).len() as f32;
            let values = &mut term[candidates.list_range(index)];
            for (value, &item) in values.iter_mut().zip(candidates.get(index).0) {
                let expected = fraction * item_counts[item as usize] as f32;
                *value += (counts.get(item) - expected) / divisor;
            }
        }
    }
    Ok(term)
}
