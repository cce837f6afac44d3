//! Evaluation of ranked lists against the held-out items.

use super::interactions::Interactions;
use super::ranked_lists::RankedLists;
use super::{NDCG_AT_N, RECALL_AT_N};
use crate::ml::confusion::compute_recall_and_ndcg;
use crate::stats::estimates::compute_mean;
use crate::stats::influence::InfluenceSums;
use crate::task::evaluation::collect_metric_values;
use crate::task::{FoldScore, Predictions};

/// Scores one method's `lists` on one split. All methods use this function, and have the same users
/// in the same order: [`Interactions::users`].
pub fn evaluate_lists(
    test: &Interactions,
    lists: &RankedLists,
    length: usize,
    mut predictions: Option<&mut Predictions>,
) -> FoldScore {
    let (mut user_recalls, mut ndcgs) = (Vec::<(u32, f64)>::new(), Vec::new());
    for (index, &user) in test.users.iter().enumerate() {
        let (items, scores) = lists.get(index);
        let hits = items.iter().map(|&item| test.is_target(user, item));
        let (recall, ndcg) = compute_recall_and_ndcg(hits, test.targets.get(user).len(), length);
        user_recalls.push((user, recall));
        ndcgs.push(ndcg);
        if let Some(predictions) = &mut predictions {
            for ((rank, &item), &score) in (1..).zip(items).zip(scores) {
                let item = test.original_items[item as usize];
                predictions.push_row([
                    ("user", user.into()),
                    ("rank", f64::from(rank)),
                    ("item", item.into()),
                    ("score", score.into()),
                ]);
            }
        }
    }
    let values = collect_metric_values([
        (RECALL_AT_N, compute_mean(user_recalls.iter().map(|&(_, recall)| recall))),
        (NDCG_AT_N, compute_mean(ndcgs)),
    ]);
    let influence = InfluenceSums::from_mean(&user_recalls);
    FoldScore { values, influence, cases: user_recalls.len() as u64, ..FoldScore::default() }
}
