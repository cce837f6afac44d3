//! Model selection and weight fitting on the inner validation split.

use super::interactions::Interactions;
use super::ranked_lists::RankedLists;
use crate::Result;
use crate::progress::Progress;

/// The weights that are tried besides 0.
const CANDIDATE_WEIGHTS: [f32; 10] = [0.03125, 0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// A gain counts only if it exceeds this many standard errors.
const MIN_Z_SCORE: f64 = 2.0;

/// The validation objective: a user's recall plus their NDCG, which is a sum over their hits.
struct ValidationObjective {
    /// The NDCG discount of each rank below the list length.
    discounts: Vec<f64>,
}

impl ValidationObjective {
    fn new(length: usize) -> Self {
        Self { discounts: (0..length).map(|rank| 1.0 / libm::log2(rank as f64 + 2.0)).collect() }
    }

    /// Returns the objective of a user with `target_count` targets, some of which are at the
    /// 0-based `ranks`.
    fn evaluate_ranks(&self, ranks: &[usize], target_count: usize) -> f64 {
        let ideal: f64 = self.discounts.iter().take(target_count).sum();
        let discounts = ranks.iter().filter_map(|&rank| self.discounts.get(rank));
        discounts.map(|discount| 1.0 / target_count as f64 + discount / ideal).sum()
    }
}

/// Returns the ranks of the targets in list `index`.
fn find_target_ranks(validation: &Interactions, lists: &RankedLists, index: usize) -> Vec<usize> {
    let (user, items) = (validation.users[index], lists.get(index).0);
    (0..items.len()).filter(|&rank| validation.is_target(user, items[rank])).collect()
}

/// Returns the rank that entry `index` would have if the list were sorted by `scores`, then
/// `items`.
fn compute_rank(items: &[u32], scores: &[f32], index: usize) -> usize {
    let (item, score) = (items[index], scores[index]);
    let precedes = items.iter().zip(scores).map(|(&other_item, &other_score)| {
        u32::from((other_score > score) | ((other_score == score) & (other_item < item)))
    });
    precedes.fold(0, u32::wrapping_add) as usize
}

/// Accumulates the per-user differences between an alternative and the default.
#[derive(Clone, Copy, Default)]
struct PairedGain {
    sum: f64,
    sum_of_squares: f64,
}

impl PairedGain {
    fn add_difference(&mut self, difference: f64) {
        self.sum += difference;
        self.sum_of_squares += difference * difference;
    }

    /// Under random sign flips the variance of the sum is the sum of squares, so users with a
    /// difference of 0 may be skipped, and fewer than five users are never significant.
    fn is_significant(&self) -> bool {
        self.sum > MIN_Z_SCORE * self.sum_of_squares.sqrt()
    }
}

/// Whether `alternative` is significantly better than `default` at `length`.
pub fn is_significantly_better(
    validation: &Interactions,
    alternative: &RankedLists,
    default: &RankedLists,
    length: usize,
) -> bool {
    let (mut gain, objective) = (PairedGain::default(), ValidationObjective::new(length));
    for (index, &user) in validation.users.iter().enumerate() {
        let target_count = validation.targets.get(user).len();
        let evaluate = |lists| {
            objective.evaluate_ranks(&find_target_ranks(validation, lists, index), target_count)
        };
        gain.add_difference(evaluate(alternative) - evaluate(default));
    }
    gain.is_significant()
}

/// Returns the weight of `term` with the largest significant gain at `length`, or 0 if there is
/// none.
pub fn fit_weight(
    validation: &Interactions,
    candidates: &RankedLists,
    term: &[f32],
    length: usize,
    progress: &mut dyn Progress,
) -> Result<f32> {
    let (mut gains, objective) =
        ([PairedGain::default(); CANDIDATE_WEIGHTS.len()], ValidationObjective::new(length));
    let (mut new_scores, mut new_ranks) = (Vec::new(), Vec::new());
    for (index, &user) in validation.users.iter().enumerate() {
        if index % 256 == 0 {
            progress.report(index as f64 / validation.users.len() as f64)?;
        }
        let ranks = find_target_ranks(validation, candidates, index);
        if ranks.is_empty() {
            continue;
        }
        let ((items, scores), values) =
            (candidates.get(index), &term[candidates.list_range(index)]);
        let target_count = validation.targets.get(user).len();
        let unweighted = objective.evaluate_ranks(&ranks, target_count);
        for (gain, weight) in gains.iter_mut().zip(CANDIDATE_WEIGHTS) {
            new_scores.clear();
            new_scores
                .extend(scores.iter().zip(values).map(|(score, value)| score + weight * value));
            new_ranks.clear();
            new_ranks.extend(ranks.iter().map(|&rank| compute_rank(items, &new_scores, rank)));
            // A fixed order of summation makes the gain exactly 0 if targets only swap ranks.
            new_ranks.sort_unstable();
            gain.add_difference(objective.evaluate_ranks(&new_ranks, target_count) - unweighted);
        }
    }
    let (mut best_weight, mut best_sum) = (0.0, 0.0);
    for (gain, weight) in gains.into_iter().zip(CANDIDATE_WEIGHTS) {
        if gain.is_significant() && gain.sum > best_sum {
            (best_weight, best_sum) = (weight, gain.sum);
        }
    }
    Ok(best_weight)
}
