//! The input and output types of the recommenders for implicit feedback.

use crate::graph::Csr;

/// Added to each user's item count, and to the mean count, in [`ImplicitFeedback::user_weights`].
const ACTIVITY_SMOOTHING: f64 = 10.0;

/// A binary user-item matrix whose items are indexed from the most popular down. A lower index
/// thus wins a tie, and the ranking by global popularity is `0, 1, 2, ...`.
pub struct ImplicitFeedback {
    /// Each user's items, sorted.
    pub user_items: Csr,
    /// The number of users of each item that has any, in descending order.
    pub item_counts: Vec<u32>,
    /// The number of users with an item.
    pub active_user_count: usize,
    /// Each user's weight in co-occurrence counts: the inverse square root of their smoothed item
    /// count relative to the mean. Unweighted, a user's influence is quadratic in that count.
    pub user_weights: Vec<f32>,
}

impl ImplicitFeedback {
    /// Reindexes `user_items`, and also returns the original index of each of `item_count` items.
    pub fn new(user_items: &Csr, item_count: usize) -> (Self, Vec<u32>) {
        let item_users = user_items.transpose(item_count);
        let count_users = |item: u32| item_users.item_range(item).len() as u32;
        let mut keys: Vec<u64> = (0..item_count as u32)
            .map(|item| u64::from(!count_users(item)) << 32 | u64::from(item))
            .collect();
        keys.sort_unstable();
        let original_items: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let mut reindexed = Csr::default();
        original_items
            .iter()
            .for_each(|&item| reindexed.push(item_users.get(item).iter().copied()));

        let active_user_count = user_items.iter().filter(|items| !items.is_empty()).count();
        let mean_count = user_items.items().len() as f64 / active_user_count.max(1) as f64;
        let user_weights = user_items.iter().map(|items| {
            let smoothed_count = items.len() as f64 + ACTIVITY_SMOOTHING;
            ((mean_count + ACTIVITY_SMOOTHING) / smoothed_count).sqrt() as f32
        });
        let item_counts = original_items.iter().map(|&item| count_users(item));
        let feedback = Self {
            user_items: reindexed.transpose(user_items.len()),
            item_counts: item_counts.take_while(|&count| count > 0).collect(),
            active_user_count,
            user_weights: user_weights.collect(),
        };
        (feedback, original_items)
    }

    /// Returns the fraction of the active users who have `item`.
    #[inline]
    pub fn get_popularity(&self, item: u32) -> f32 {
        self.item_counts[item as usize] as f32 / self.active_user_count as f32
    }

    /// Counts the items with at least two users. They come first, and only they are modelled: an
    /// item with one user affects no other user's scores.
    pub fn count_shared_items(&self) -> usize {
        self.item_counts.partition_point(|&count| count >= 2)
    }
}

/// Returns the prefix of the sorted `items` that is below `limit`.
#[inline]
pub(super) fn take_items_below(items: &[u32], limit: usize) -> &[u32] {
    &items[..items.partition_point(|&item| (item as usize) < limit)]
}

/// A fitted model that scores items for a user.
pub trait Recommender {
    /// Adds to `scores` the scores for a user with the sorted `items`.
    fn score_items(&self, items: &[u32], scores: &mut ItemScores);
}

/// A reusable accumulator of scores: dense for a prefix of the items and sparse for the rest.
///
/// Unlike [`SparseSums`](crate::graph::sparse_sums::SparseSums), it exposes the prefix as a slice
/// for vectorised addition, and adds without branching.
pub struct ItemScores {
    sums: Vec<f32>,
    dense_count: usize,
    /// A buffer whose first `sparse_count` entries are the scored items beyond the dense prefix.
    sparse_items: Vec<u32>,
    sparse_count: usize,
}

impl ItemScores {
    /// Creates zero scores for `item_count` items.
    pub fn new(item_count: usize) -> Self {
        let (sums, sparse_items) = (vec![0.0; item_count], vec![0; item_count + 1]);
        Self { sums, dense_count: 0, sparse_items, sparse_count: 0 }
    }

    /// Returns the scores of the first `count` items. Call it before any [`Self::extend`].
    pub(super) fn get_dense_prefix(&mut self, count: usize) -> &mut [f32] {
        self.dense_count = count;
        &mut self.sums[..count]
    }

    /// Adds each `(item, amount)`. Beyond the dense prefix, amounts must be positive.
    #[inline]
    pub(super) fn extend(&mut self, amounts: impl Iterator<Item = (u32, f32)>) {
        let (sums, sparse_items) = (&mut self.sums[..], &mut self.sparse_items[..]);
        let (mut sparse_count, dense_count) = (self.sparse_count, self.dense_count);
        for (item, amount) in amounts {
            // The store is unconditional, because a branch on a new item is often mispredicted.
            let sum = &mut sums[item as usize];
            sparse_items[sparse_count] = item;
            sparse_count += usize::from((*sum == 0.0) & (item as usize >= dense_count));
            *sum += amount;
        }
        self.sparse_count = sparse_count;
    }

    /// Sets the score of `item` to 0, after the last [`Self::extend`].
    #[inline]
    pub fn reset_item(&mut self, item: u32) {
        self.sums[item as usize] = 0.0;
    }

    /// Returns the score of `item`.
    #[inline]
    pub fn get(&self, item: u32) -> f32 {
        self.sums[item as usize]
    }

    /// Iterates over the `(item, score)` pairs of the dense prefix.
    pub fn iter_dense(&self) -> impl Iterator<Item = (u32, f32)> + '_ {
        self.sums[..self.dense_count].iter().enumerate().map(|(item, &sum)| (item as u32, sum))
    }

    /// Iterates over the scored `(item, score)` pairs beyond the dense prefix.
    pub fn iter_sparse(&self) -> impl Iterator<Item = (u32, f32)> + '_ {
        let sums = &self.sums[..];
        self.sparse_items[..self.sparse_count].iter().map(move |&item| (item, sums[item as usize]))
    }

    /// Resets every score to 0.
    pub fn clear(&mut self) {
        self.sums[..self.dense_count].fill(0.0);
        for &item in &self.sparse_items[..self.sparse_count] {
            self.sums[item as usize] = 0.0;
        }
        (self.dense_count, self.sparse_count) = (0, 0);
    }
}
