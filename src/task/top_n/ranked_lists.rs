//! Ranked lists of items with their scores, one for each user of a split.

use std::ops::Range;

use super::interactions::{Interactions, set_flags};
use crate::Result;
use crate::graph::Csr;
use crate::ml::implicit::{ItemScores, Recommender};
use crate::ml::top_k::TopKSelector;
use crate::progress::Progress;

/// Lists of `(item, score)`, best first. List `index` is for user `Interactions::users[index]`.
#[derive(Clone, Default)]
pub struct RankedLists {
    items: Csr,
    scores: Vec<f32>,
}

impl RankedLists {
    /// Lists each user's best `model_count` unseen items under `model`, padded to `length` with the
    /// most popular other unseen items. A user without training items is scored by popularity.
    pub fn from_model(
        model: &dyn Recommender,
        interactions: &Interactions,
        model_count: usize,
        length: usize,
        progress: &mut dyn Progress,
    ) -> Result<Self> {
        let (feedback, item_count) = (&interactions.feedback, interactions.item_count());
        let (mut scores, mut is_excluded) = (ItemScores::new(item_count), vec![false; item_count]);
        let (mut model_top, mut top) =
            (TopKSelector::with_positive_scores(model_count), TopKSelector::new(length));
        let (mut lists, mut selected) = (Self::default(), Vec::new());
        for (index, &user) in interactions.users.iter().enumerate() {
            if index % 64 == 0 {
                progress.report(index as f64 / interactions.users.len() as f64)?;
            }
            let items = feedback.user_items.get(user);
            model.score_items(items, &mut scores);
            set_flags(&mut is_excluded, interactions.seen.get(user), true);
            interactions.seen.get(user).iter().for_each(|&item| scores.reset_item(item));
            model_top.extend(scores.iter_dense());
            model_top.extend(scores.iter_sparse());
            selected.clear();
            selected.extend(model_top.drain_unsorted().map(|(item, _)| item));
            set_flags(&mut is_excluded, &selected, true);
            let popular = (0..feedback.item_counts.len() as u32)
                .filter(|&item| !is_excluded[item as usize])
                .take(length - selected.len());
            top.extend(selected.iter().copied().chain(popular).map(|item| {
                let is_cold = items.is_empty();
                (item, if is_cold { feedback.get_popularity(item) } else { scores.get(item) })
            }));
            lists.push_list(&mut top.drain());
            set_flags(&mut is_excluded, &selected, false);
            set_flags(&mut is_excluded, interactions.seen.get(user), false);
            scores.clear();
        }
        Ok(lists)
    }

    /// Appends a list.
    pub fn push_list(&mut self, list: &mut dyn Iterator<Item = (u32, f32)>) {
        self.items.push(list.map(|(item, score)| {
            self.scores.push(score);
            item
        }));
    }

    /// The number of lists.
    pub fn list_count(&self) -> usize {
        self.items.len()
    }

    /// The items of all lists, concatenated. A *term* is a slice of values aligned with these.
    pub fn items(&self) -> &[u32] {
        self.items.items()
    }

    /// The range of list `index` in [`Self::items`].
    pub fn list_range(&self, index: usize) -> Range<usize> {
        self.items.item_range(index as u32)
    }

    /// The items and scores of list `index`.
    pub fn get(&self, index: usize) -> (&[u32], &[f32]) {
        (self.items.get(index as u32), &self.scores[self.list_range(index)])
    }

    /// Returns the first `length` entries of each list.
    pub fn to_truncated(&self, length: usize) -> Self {
        let mut lists = Self::default();
        for (items, scores) in (0..self.list_count()).map(|index| self.get(index)) {
            lists.push_list(&mut items.iter().copied().zip(scores.iter().copied()).take(length));
        }
        lists
    }

    /// Returns the best `length` entries of each list after adding `weight` times `term` to the
    /// scores.
    pub fn rerank_items(&self, term: &[f32], weight: f32, length: usize) -> Self {
        let (mut lists, mut top) = (Self::default(), TopKSelector::new(length));
        for index in 0..self.list_count() {
            let (items, scores) = self.get(index);
            let entries = items.iter().zip(scores).zip(&term[self.list_range(index)]);
            top.extend(entries.map(|((&item, score), value)| (item, score + weight * value)));
            lists.push_list(&mut top.drain());
        }
        lists
    }
}
