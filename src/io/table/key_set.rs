//! The distinct values of one or more columns.

use foldhash::HashSet;

use super::{CellKey, CellStore};

/// A set of the non-empty cells of one [`CellStore`].
///
/// Stored values and small integers take one bit each, and large integers are hashed.
pub struct KeySet {
    bits: Vec<u64>,
    large_integers: HashSet<u32>,
    value_count: usize,
    /// The distinct keys in order of first occurrence.
    keys: Vec<CellKey>,
    has_duplicate: bool,
}

impl KeySet {
    pub fn from_keys(cells: &CellStore, keys: impl Iterator<Item = CellKey>) -> Self {
        let value_count = cells.value_count();
        let mut set = Self {
            bits: vec![0; value_count / 64 + cells.row_count() / 2 + 1024],
            large_integers: HashSet::default(),
            value_count,
            keys: Vec::new(),
            has_duplicate: false,
        };
        keys.filter(|&key| key != CellKey::EMPTY).for_each(|key| set.insert(key));
        set
    }

    #[inline]
    fn get_bit_index(&self, key: CellKey) -> usize {
        key.value_index()
            .unwrap_or_else(|| self.value_count + key.as_integer().unwrap_or(0) as usize)
    }

    #[inline]
    fn insert(&mut self, key: CellKey) {
        let index = self.get_bit_index(key);
        let is_new = match self.bits.get_mut(index / 64) {
            Some(word) => std::mem::replace(word, *word | 1 << (index % 64)) != *word,
            None => self.large_integers.insert(index as u32),
        };
        if is_new {
            self.keys.push(key);
        } else {
            self.has_duplicate = true;
        }
    }

    #[inline]
    pub fn contains(&self, key: CellKey) -> bool {
        let index = self.get_bit_index(key);
        match self.bits.get(index / 64) {
            Some(word) => word >> (index % 64) & 1 == 1,
            None => self.large_integers.contains(&(index as u32)),
        }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether some key was inserted more than once.
    pub fn has_duplicate(&self) -> bool {
        self.has_duplicate
    }

    pub fn iter(&self) -> impl Iterator<Item = CellKey> + Clone {
        self.keys.iter().copied()
    }

    pub fn count_common_keys(&self, other: &Self) -> usize {
        self.iter().filter(|&key| other.contains(key)).count()
    }

    /// Returns the Jaccard index: the size of the intersection over the size of the union.
    pub fn compute_jaccard(&self, other: &Self) -> f64 {
        let shared_count = self.count_common_keys(other);
        shared_count as f64 / (self.len() + other.len() - shared_count).max(1) as f64
    }
}
