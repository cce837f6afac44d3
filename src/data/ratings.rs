//! A sparse user-item rating matrix.

use serde::{Deserialize, Serialize};

use crate::graph::{Csr, Ids};
use crate::{Error, Result};

/// At most one rating per user and item. Users are the graph's nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratings {
    item_ids: Ids,
    rated_items: Csr,
    values: Vec<f32>,
}

impl Ratings {
    /// The maximum absolute rating. It admits play counts, and its square is a finite `f32`.
    pub const MAX_VALUE: f32 = 1e15;

    /// Creates ratings from `(user, item, value)` rows in any order. Duplicates of a user-item pair
    /// are averaged, since they would otherwise leak between folds.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Data`] if a user or item index is out of range, or if a value is NaN or
    /// its magnitude exceeds [`Self::MAX_VALUE`].
    pub fn new(user_count: usize, item_ids: Ids, rows: &[(u32, u32, f32)]) -> Result<Self> {
        let is_valid = |&(user, item, value): &(u32, u32, f32)| {
            (user as usize) < user_count
                && (item as usize) < item_ids.len()
                && value.abs() <= Self::MAX_VALUE
        };
        if let Some((user, item, value)) = rows.iter().find(|row| !is_valid(row)) {
            return Err(Error::Data(format!(
                "invalid rating {value} of item {item} by user {user}: expected a user index below \
                 {user_count}, an item index below {} and a value within ±{:e}",
                item_ids.len(),
                Self::MAX_VALUE
            )));
        }
        let rows_by_user = Csr::from_entries(user_count, || rows.iter().map(|row| row.0).zip(0..));
        let (mut rated_items, mut values, mut user_rows) = (Csr::default(), Vec::new(), Vec::new());
        for row_indexes in rows_by_user.iter() {
            user_rows.clear();
            user_rows.extend(row_indexes.iter().map(|&index| rows[index as usize]));
            user_rows.sort_unstable_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)));
            rated_items.push(user_rows.chunk_by(|a, b| a.1 == b.1).map(|duplicates| {
                let sum: f64 = duplicates.iter().map(|row| f64::from(row.2)).sum();
                values.push((sum / duplicates.len() as f64) as f32);
                duplicates[0].1
            }));
        }
        Ok(Self { item_ids, rated_items, values })
    }

    /// The number of ratings.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no ratings.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The external id of each item.
    pub fn item_ids(&self) -> &Ids {
        &self.item_ids
    }

    /// The items that each user rated, in ascending order.
    pub fn rated_items(&self) -> &Csr {
        &self.rated_items
    }

    /// The value of each entry of [`Self::rated_items`].
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Returns the items that `user` rated, in ascending order, and their ratings.
    ///
    /// # Panics
    ///
    /// Panics if `user` is out of range.
    #[inline]
    pub fn user_ratings(&self, user: u32) -> (&[u32], &[f32]) {
        (self.rated_items.get(user), &self.values[self.rated_items.item_range(user)])
    }

    /// Returns every `(user, item, value)`, ordered by user and then by item.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, f32)> + '_ {
        self.rated_items
            .entries()
            .zip(&self.values)
            .map(|((user, item), &value)| (user, item, value))
    }
}
