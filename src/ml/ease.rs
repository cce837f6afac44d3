//! EASE (Steck, 2019): a ridge regression of each item on all the other items, in closed form.
//!
//! The solution needs the inverse of the items' Gram matrix, so it is exact only among the most
//! popular items, the head. Any other pair of items gets the coefficient of a regression on one
//! item alone, and only if the two are nearest neighbours.

use super::implicit::{ImplicitFeedback, ItemScores, Recommender, take_items_below};
use super::item_knn::ItemKnn;
use crate::Result;
use crate::linalg::cholesky::TiledMatrix;
use crate::progress::{Progress, map_progress_range};

/// The part of the L2 penalty that is the same for every item.
const BASE_PENALTY: f32 = 100.0;
/// The part of an item's L2 penalty per user. It makes the penalty grow with the data, and at 1
/// equals dropout of half the inputs (Steck, 2020).
const PENALTY_PER_USER: f32 = 1.0;
/// Scales the single-item coefficients of target items outside the head. They ignore the
/// correlation between a user's items, so their sum overestimates.
const TAIL_DAMPING: f32 = 0.5;

/// The fitted coefficients.
pub struct EaseModel<'a> {
    /// The coefficient of each head item (row) in the regression of each head item (column).
    coefficients: TiledMatrix,
    head_size: usize,
    knn: &'a ItemKnn,
}

impl<'a> EaseModel<'a> {
    /// Fits the model with at most `max_head_size` head items. `knn` was fitted on `feedback`.
    ///
    /// # Errors
    /// Returns the error of `progress`, if it cancels.
    ///
    /// # Complexity
    /// O(h³) for h head items, plus the squared number of head items of each user.
    pub fn fit(
        feedback: &ImplicitFeedback,
        knn: &'a ItemKnn,
        max_head_size: usize,
        progress: &mut dyn Progress,
    ) -> Result<Self> {
        let head_size = knn.item_count().min(max_head_size);
        let mut gram = TiledMatrix::identity(head_size);
        for (user, items) in feedback.user_items.iter().enumerate() {
            if user % 1024 == 0 {
                progress.report(0.2 * user as f64 / feedback.user_items.len() as f64)?;
            }
            let (items, weight) = (take_items_below(items, head_size), feedback.user_weights[user]);
            for (index, &item) in items.iter().enumerate() {
                let row = gram.row_mut(item as usize);
                items[..index].iter().for_each(|&other| row[other as usize] += weight);
            }
        }
        for item in 0..head_size {
            gram.row_mut(item)[item] = compute_diagonal_entry(knn, item as u32);
        }
        let mut coefficients = gram.invert(&mut map_progress_range(progress, 0.2, 1.0))?;
        let scales: Vec<f32> =
            (0..head_size).map(|item| -1.0 / coefficients.row(item)[item]).collect();
        for item in 0..head_size {
            let row = coefficients.row_mut(item);
            row.iter_mut().zip(&scales).for_each(|(value, scale)| *value *= scale);
            row[item] = 0.0;
        }
        Ok(Self { coefficients, head_size, knn })
    }
}

impl Recommender for EaseModel<'_> {
    fn score_items(&self, items: &[u32], scores: &mut ItemScores) {
        let head_scores = scores.get_dense_prefix(self.head_size);
        for &item in take_items_below(items, self.head_size) {
            let row = self.coefficients.row(item as usize);
            head_scores.iter_mut().zip(row).for_each(|(score, coefficient)| *score += coefficient);
        }
        for &item in take_items_below(items, self.knn.item_count()) {
            let scale = 1.0 / compute_diagonal_entry(self.knn, item);
            // The dense rows above already hold the coefficients between two head items.
            let head_scale = if (item as usize) < self.head_size { 0.0 } else { scale };
            let scales = [TAIL_DAMPING * scale, head_scale];
            scores.extend(self.knn.iter_cooccurrences(item).map(|(other, count)| {
                (other, scales[usize::from((other as usize) < self.head_size)] * count)
            }));
        }
    }
}

/// Returns the diagonal entry of `item` in the Gram matrix, including its penalty.
fn compute_diagonal_entry(knn: &ItemKnn, item: u32) -> f32 {
    (1.0 + PENALTY_PER_USER) * knn.get_weighted_count(item) + BASE_PENALTY
}
