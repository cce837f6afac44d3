//! Selection of the highest-scoring items from a stream.

use crate::util::sort_key::{decode_ranking_key, encode_ranking_key};

/// Retains the `k` highest scores. Of equal scores, the lower item index ranks first.
pub struct TopKSelector {
    k: usize,
    /// A buffer whose first `key_count` entries are in use.
    keys: Vec<u64>,
    key_count: usize,
    /// Keys at or above this cannot be selected.
    cutoff: u64,
    initial_cutoff: u64,
}

impl TopKSelector {
    /// Creates an empty selection of at most `k` items.
    pub fn new(k: usize) -> Self {
        let keys = vec![0; 3 * k + 128];
        Self { k, keys, key_count: 0, cutoff: u64::MAX, initial_cutoff: u64::MAX }
    }

    /// Creates an empty selection of at most `k` items, which ignores scores of 0 or less.
    pub fn with_positive_scores(k: usize) -> Self {
        let cutoff = encode_ranking_key(0, 0.0);
        Self { cutoff, initial_cutoff: cutoff, ..Self::new(k) }
    }

    /// Adds candidate `(item, score)` pairs, in amortised constant time each.
    #[inline]
    pub fn extend(&mut self, pairs: impl Iterator<Item = (u32, f32)>) {
        let (mut key_count, mut cutoff, keys) = (self.key_count, self.cutoff, &mut self.keys[..]);
        for (item, score) in pairs {
            // The store is unconditional, because a branch on the cutoff is often mispredicted.
            let key = encode_ranking_key(item, score);
            keys[key_count] = key;
            key_count += usize::from(key < cutoff);
            if key_count == keys.len() {
                (key_count, cutoff) = (self.k, partition_keys(keys, self.k));
            }
        }
        (self.key_count, self.cutoff) = (key_count, cutoff);
    }

    fn take_keys(&mut self) -> &mut [u64] {
        let key_count = std::mem::take(&mut self.key_count);
        self.cutoff = self.initial_cutoff;
        if key_count > self.k {
            partition_keys(&mut self.keys[..key_count], self.k);
        }
        &mut self.keys[..key_count.min(self.k)]
    }

    /// Removes the selected `(item, score)` pairs, best first, and resets the selection.
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> + '_ {
        let keys = self.take_keys();
        keys.sort_unstable();
        keys.iter().copied().map(decode_ranking_key)
    }

    /// Works as [`Self::drain`], in an unspecified order that may differ between targets.
    pub fn drain_unsorted(&mut self) -> impl Iterator<Item = (u32, f32)> + '_ {
        self.take_keys().iter().copied().map(decode_ranking_key)
    }
}

/// Moves the `k` lowest keys to the front, and returns the next lowest.
fn partition_keys(keys: &mut [u64], k: usize) -> u64 {
    *keys.select_nth_unstable(k).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selection_matches_prefix_of_stable_descending_sort() {
        let pairs: Vec<_> = (0..200).map(|item| (item, (item * 37 % 23) as f32 - 20.0)).collect();
        let mut expected = pairs.clone();
        expected.sort_by(|a, b| b.1.total_cmp(&a.1));
        for k in [1, 7, 50, 300] {
            let mut top = TopKSelector::new(k);
            for _ in 0..2 {
                top.extend(pairs.iter().rev().copied());
                assert_eq!(top.drain().collect::<Vec<_>>(), expected[..k.min(200)]);
            }
        }
    }
}
