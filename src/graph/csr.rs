//! Compressed sparse rows: many short lists stored in two flat arrays.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Lists of `u32` in compressed sparse rows: neighbours, members, memberships, rated items.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Csr {
    offsets: Vec<u32>,
    items: Vec<u32>,
}

impl Default for Csr {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl Csr {
    /// Groups `(list, item)` entries into `count` lists by a stable counting sort. `entries` is
    /// called twice and must yield the same entries both times.
    pub(crate) fn from_entries<I: Iterator<Item = (u32, u32)>>(
        count: usize,
        entries: impl Fn() -> I,
    ) -> Self {
        // With the counts shifted by two, the offsets serve as write cursors and end at their final
        // values.
        let mut offsets = vec![0u32; count + 2];
        entries().for_each(|(list, _)| offsets[list as usize + 2] += 1);
        for list in 2..offsets.len() {
            offsets[list] += offsets[list - 1];
        }
        let mut items = vec![0; offsets[count + 1] as usize];
        entries().for_each(|(list, item)| {
            let cursor = &mut offsets[list as usize + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        });
        offsets.pop();
        Self { offsets, items }
    }

    /// Works as [`Self::from_entries`], but is faster for entries in random order. With millions of
    /// lists each entry would cause two cache misses, so the entries are first partitioned into a
    /// few hundred buckets of consecutive lists.
    pub(super) fn from_scattered_entries<I: Iterator<Item = (u32, u32)>>(
        count: usize,
        entries: impl Fn() -> I,
    ) -> Self {
        const MAX_SINGLE_PASS_LISTS: usize = 1 << 16;
        if count <= MAX_SINGLE_PASS_LISTS {
            return Self::from_entries(count, entries);
        }
        let shift = (count.ilog2() - 8).min(u16::BITS);
        let mut cursors = vec![0; count.div_ceil(1 << shift)];
        entries().for_each(|(list, _)| cursors[list as usize >> shift] += 1);
        let mut total = 0;
        cursors.iter_mut().for_each(|size| (*size, total) = (total, total + *size));
        let (mut items, mut local_indexes) = (vec![0u32; total], vec![0u16; total]);
        entries().for_each(|(list, item)| {
            let cursor = &mut cursors[list as usize >> shift];
            (items[*cursor], local_indexes[*cursor]) = (item, (list & ((1 << shift) - 1)) as u16);
            *cursor += 1;
        });
        let (mut offsets, mut start) = (vec![0], 0);
        for end in cursors {
            let local_indexes =
                local_indexes[start..end].iter().map(|&local_index| u32::from(local_index));
            let bucket = Self::from_entries(1 << shift, || {
                local_indexes.clone().zip(items[start..end].iter().copied())
            });
            items[start..end].copy_from_slice(&bucket.items);
            offsets.extend(bucket.offsets[1..].iter().map(|offset| start as u32 + offset));
            start = end;
        }
        offsets.truncate(count + 1);
        Self { offsets, items }
    }

    /// Appends a list.
    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.offsets.push(self.items.len() as u32);
    }

    /// Creates lists from `items` and `offsets`: the start of each list, and the end of the last.
    pub(crate) fn from_parts(offsets: Vec<u32>, items: Vec<u32>) -> Self {
        debug_assert!(offsets.is_sorted() && offsets.last() == Some(&(items.len() as u32)));
        Self { offsets, items }
    }

    /// Returns the arguments of [`Self::from_parts`].
    pub(super) fn into_parts(self) -> (Vec<u32>, Vec<u32>) {
        (self.offsets, self.items)
    }

    /// Returns these lists with `replace` applied to each item.
    pub(crate) fn map_items(mut self, replace: impl Fn(u32) -> u32) -> Self {
        self.items.iter_mut().for_each(|item| *item = replace(*item));
        self
    }

    /// Yields the index of the entry `(b, a)` for each entry `(a, b)`. The lists must be sorted and
    /// symmetric.
    pub(crate) fn iter_reverse_edge_indexes(&self) -> impl Iterator<Item = u32> + '_ {
        // The entries that refer to a list occur in the order of that list's own items.
        let mut cursors = self.offsets.clone();
        self.items.iter().map(move |&item| {
            cursors[item as usize] += 1;
            cursors[item as usize] - 1
        })
    }

    /// Appends the lists of `other`.
    pub(crate) fn append(&mut self, other: &Self) {
        let shift = self.items.len() as u32;
        self.offsets.extend(other.offsets[1..].iter().map(|end| end + shift));
        self.items.extend(&other.items);
    }

    /// Removes every list and retains the capacity.
    pub(crate) fn clear(&mut self) {
        self.offsets.truncate(1);
        self.items.clear();
    }

    /// Adds an item to the list that the next [`Self::end_list`] completes.
    #[inline]
    pub(crate) fn push_item(&mut self, item: u32) {
        self.items.push(item);
    }

    /// Completes the list of the items pushed since the previous list.
    #[inline]
    pub(crate) fn end_list(&mut self) {
        self.offsets.push(self.items.len() as u32);
    }

    /// The number of lists.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Returns whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the index range of `list` in [`Self::items`], and in any array aligned with it.
    ///
    /// # Panics
    /// If `list` is not below [`Self::len`].
    #[inline]
    pub fn item_range(&self, list: u32) -> Range<usize> {
        self.offsets[list as usize] as usize..self.offsets[list as usize + 1] as usize
    }

    /// Returns the items of `list`.
    ///
    /// # Panics
    /// If `list` is not below [`Self::len`].
    #[inline]
    pub fn get(&self, list: u32) -> &[u32] {
        &self.items[self.item_range(list)]
    }

    /// Iterates over the lists.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.offsets.windows(2).map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }

    /// Iterates over every `(list, item)`.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        (0..).zip(self.iter()).flat_map(|(list, items)| items.iter().map(move |&item| (list, item)))
    }

    /// The start offset of each list, followed by the end offset of the last.
    #[inline]
    pub(crate) fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// The concatenation of all lists.
    #[inline]
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    /// Sorts `list_indexes` lexicographically by the lists' items, so that lists with a common
    /// prefix are adjacent.
    pub(crate) fn sort_indexes_by_list(&self, list_indexes: &mut [u32]) {
        list_indexes.sort_by_key(|&list| self.get(list));
    }

    /// Returns, for each of `item_count` items, the sorted indexes of the lists that contain it.
    pub(crate) fn transpose(&self, item_count: usize) -> Self {
        Self::from_entries(item_count, || self.entries().map(|(list, item)| (item, list)))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn from_scattered_entries_matches_from_entries() {
        let mut rng = crate::util::random::create_rng(0);
        for count in [65_537, 1 << 17, 300_001] {
            let entries: Vec<(u32, u32)> =
                (0..200_000).map(|item| (rng.random_range(0..count), item)).collect();
            let entries = || entries.iter().copied().chain([(count - 1, 7)]);
            assert!(
                Csr::from_scattered_entries(count as usize, entries)
                    == Csr::from_entries(count as usize, entries)
            );
        }
    }
}
