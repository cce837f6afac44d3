//! The external ids of nodes, items and classes, in canonical order.

use serde::{Deserialize, Serialize};

/// Distinct ids in canonical order, which makes results independent of the input's row order.
///
/// Non-negative integers without leading zeros come first, in numeric order; all other ids follow
/// in byte order. Ids are opaque strings: `007` and `7` are different.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ids {
    text: String,
    end_offsets: Vec<u32>,
}

/// Returns the key of the canonical order. Integers compare by length first, which is numeric
/// order.
fn compute_sort_key(id: &str) -> (usize, &str) {
    let is_numeric = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit());
    let is_canonical_integer = is_numeric && (id.len() == 1 || !id.starts_with('0'));
    (if is_canonical_integer { id.len() } else { usize::MAX }, id)
}

impl Ids {
    /// Sorts and deduplicates `ids`. Also returns the index of each input id in the result.
    pub fn arrange<S: AsRef<str>>(ids: &[S]) -> (Self, Vec<u32>) {
        let mut order: Vec<_> =
            ids.iter().map(|id| compute_sort_key(id.as_ref())).zip(0u32..).collect();
        order.sort_unstable();
        let (mut sorted, mut positions) = (Self::default(), vec![0; ids.len()]);
        for duplicates in order.chunk_by(|a, b| a.0 == b.0) {
            duplicates
                .iter()
                .for_each(|&(_, index)| positions[index as usize] = sorted.len() as u32);
            sorted.push(duplicates[0].0.1);
        }
        (sorted, positions)
    }

    /// Creates the `count` consecutive ids `first`, `first + 1`, and so on.
    pub fn numbered(first: u64, count: usize) -> Self {
        let mut ids = Self::default();
        (first..).take(count).for_each(|number| ids.push(&number.to_string()));
        ids
    }

    /// Appends `id`, which must sort after all existing ids.
    pub(crate) fn push(&mut self, id: &str) {
        debug_assert!(
            self.is_empty()
                || compute_sort_key(self.get(self.len() as u32 - 1)) < compute_sort_key(id)
        );
        self.text.push_str(id);
        self.end_offsets.push(self.text.len() as u32);
    }

    /// The number of ids.
    pub fn len(&self) -> usize {
        self.end_offsets.len()
    }

    /// Returns whether there are no ids.
    pub fn is_empty(&self) -> bool {
        self.end_offsets.is_empty()
    }

    /// Returns the id at index `position`.
    ///
    /// # Panics
    /// If `position` is not below [`Self::len`].
    pub fn get(&self, position: u32) -> &str {
        let start = position
            .checked_sub(1)
            .map_or(0, |previous_index| self.end_offsets[previous_index as usize]);
        &self.text[start as usize..self.end_offsets[position as usize] as usize]
    }

    /// Finds the index of `id` by binary search.
    pub fn position(&self, id: &str) -> Option<u32> {
        let (target_key, mut low, mut high) = (compute_sort_key(id), 0, self.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            match compute_sort_key(self.get(middle)).cmp(&target_key) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// Returns the index of each of `others` in these ids, or [`NONE`](super::NONE) if it is
    /// absent.
    pub fn positions_of(&self, others: &Self) -> Vec<u32> {
        if self == others {
            return (0..self.len() as u32).collect();
        }
        let mut remaining = self.iter().map(compute_sort_key).zip(0..).peekable();
        let positions = others.iter().map(compute_sort_key).map(|target_key| {
            while remaining.next_if(|(key, _)| *key < target_key).is_some() {}
            remaining
                .next_if(|(key, _)| *key == target_key)
                .map_or(super::NONE, |(_, position)| position)
        });
        positions.collect()
    }

    /// Returns the union of these ids and `others`.
    #[must_use]
    pub fn union(self, others: &Self) -> Self {
        if self == *others {
            return self;
        }
        let (mut merged, mut remaining) = (Self::default(), self.iter().peekable());
        for id in others.iter() {
            while let Some(smaller_id) =
                remaining.next_if(|candidate| compute_sort_key(candidate) < compute_sort_key(id))
            {
                merged.push(smaller_id);
            }
            remaining.next_if_eq(&id);
            merged.push(id);
        }
        remaining.for_each(|id| merged.push(id));
        merged
    }

    /// Iterates over the ids in canonical order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as u32).map(|position| self.get(position))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_integers_numerically_before_text_and_zero_padded_ids() {
        let input_ids = ["b", "10", "007", "9", "7", "É", "10"];
        let (ids, positions) = Ids::arrange(&input_ids);
        assert_eq!(ids.iter().collect::<Vec<_>>(), ["7", "9", "10", "007", "b", "É"]);
        for (id, position) in input_ids.iter().zip(positions) {
            assert_eq!((ids.get(position), ids.position(id)), (*id, Some(position)));
        }
        assert_eq!(ids.position("8"), None);
    }
}
