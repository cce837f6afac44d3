//! Item-based nearest neighbours with cosine similarity (Deshpande and Karypis, 2004).

use super::implicit::{ImplicitFeedback, ItemScores, Recommender, take_items_below};
use super::top_k::TopKSelector;
use crate::Result;
use crate::graph::Csr;
use crate::progress::Progress;

/// A user with more items contributes an evenly spaced sample of this many to the similarities,
/// which bounds the work per interaction.
const MAX_ITEMS_PER_USER: usize = 500;
/// Added to the cosine's denominator, so that a similarity based on few users counts less.
const SHRINKAGE: f32 = 10.0;

/// Each item's most similar items. An item's score is the sum of its similarities to the user's.
pub struct ItemKnn {
    neighbours: Csr,
    /// The similarity of each entry of `neighbours`.
    similarities: Vec<f32>,
    /// The Euclidean norm of each item's vector of users.
    norms: Vec<f32>,
}

impl ItemKnn {
    /// Finds up to `neighbour_count` neighbours for each item with at least two users.
    ///
    /// # Errors
    /// Returns the error of `progress`, if it cancels.
    ///
    /// # Complexity
    /// O(interactions × `MAX_ITEMS_PER_USER`) at worst.
    pub fn fit(
        feedback: &ImplicitFeedback,
        neighbour_count: usize,
        progress: &mut dyn Progress,
    ) -> Result<Self> {
        let item_count = feedback.count_shared_items();
        let (mut user_items, mut norms) = (Csr::default(), vec![0.0; item_count]);
        for (items, weight) in feedback.user_items.iter().zip(&feedback.user_weights) {
            let items = take_items_below(items, item_count);
            items.iter().for_each(|&item| norms[item as usize] += weight);
            let (count, sample_size) = (items.len(), items.len().min(MAX_ITEMS_PER_USER));
            let indices = (0..sample_size as u64).map(|i| i * count as u64 / sample_size as u64);
            user_items.push(indices.map(|index| items[index as usize]));
        }
        norms.iter_mut().for_each(|norm: &mut f32| *norm = norm.sqrt());

        let item_users = user_items.transpose(item_count);
        let (mut neighbours, mut similarities) = (Csr::default(), Vec::new());
        let (mut cooccurrences, mut top) =
            (ItemScores::new(item_count), TopKSelector::with_positive_scores(neighbour_count));
        for (item, users) in (0..).zip(item_users.iter()) {
            if item < 256 || item % 256 == 0 {
                let completed_count = item_users.item_range(item).start;
                progress.report(completed_count as f64 / item_users.items().len() as f64)?;
            }
            for &user in users {
                let weight = feedback.user_weights[user as usize];
                cooccurrences.extend(user_items.get(user).iter().map(|&other| (other, weight)));
            }
            let norm = norms[item as usize];
            cooccurrences.reset_item(item);
            top.extend(
                cooccurrences.iter_sparse().map(|(other, count)| {
                    (other, count / (norm * norms[other as usize] + SHRINKAGE))
                }),
            );
            cooccurrences.clear();
            // An item occurs once in a list, so the order within a list changes no sum.
            neighbours.push(top.drain_unsorted().map(|(other, similarity)| {
                similarities.push(similarity);
                other
            }));
        }
        Ok(Self { neighbours, similarities, norms })
    }

    /// The number of modelled items.
    pub(super) fn item_count(&self) -> usize {
        self.norms.len()
    }

    /// Returns the total weight of the users of `item`.
    pub(super) fn get_weighted_count(&self, item: u32) -> f32 {
        self.norms[item as usize] * self.norms[item as usize]
    }

    fn iter_similarities(&self, item: u32) -> impl Iterator<Item = (u32, f32)> + '_ {
        let similarities = &self.similarities[self.neighbours.item_range(item)];
        self.neighbours.get(item).iter().copied().zip(similarities.iter().copied())
    }

    /// Yields each neighbour of `item`, with the total weight of the users who have both.
    pub(super) fn iter_cooccurrences(&self, item: u32) -> impl Iterator<Item = (u32, f32)> + '_ {
        let norm = self.norms[item as usize];
        self.iter_similarities(item).map(move |(other, similarity)| {
            (other, similarity * (norm * self.norms[other as usize] + SHRINKAGE))
        })
    }
}

impl Recommender for ItemKnn {
    fn score_items(&self, items: &[u32], scores: &mut ItemScores) {
        for &item in take_items_below(items, self.item_count()) {
            scores.extend(self.iter_similarities(item));
        }
    }
}
