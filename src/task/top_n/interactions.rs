//! The ratings of one split as implicit feedback: training interactions and test targets.

use rand::RngExt;

use crate::data::Ratings;
use crate::graph::Csr;
use crate::ml::implicit::ImplicitFeedback;
use crate::task::Split;

/// The fraction of a validation user's training ratings that become validation targets.
const VALIDATION_FRACTION: f64 = 0.2;
/// With more users than this, the validation users are a random sample of about this size.
const MAX_VALIDATION_USERS: f64 = 10_000.0;

/// The role of a rating in a split.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RatingRole {
    Training,
    Target,
    Ignored,
}

/// The interactions of a split. All item indices are those of [`ImplicitFeedback`].
pub struct Interactions {
    /// The training ratings at or above the minimum.
    pub feedback: ImplicitFeedback,
    /// Each user's training items, whatever the rating. They are never recommended to that user.
    pub seen: Csr,
    /// Each user's held-out items with a rating at or above the minimum, sorted.
    pub targets: Csr,
    /// The users who get a list, sorted: those with a target, or all if the split has no test set.
    pub users: Vec<u32>,
    /// The dataset's index of each item.
    pub original_items: Vec<u32>,
}

impl Interactions {
    /// Builds the outer split, whose targets are the held-out ratings of `split`.
    pub fn from_test_split(ratings: &Ratings, min_rating: f32, split: Split) -> Self {
        let is_held_out = split.compute_test_mask(ratings.len());
        let to_usage =
            |&is_held_out| if is_held_out { RatingRole::Target } else { RatingRole::Training };
        let usages: Vec<_> = is_held_out.iter().map(to_usage).collect();
        Self::new(ratings, min_rating, &usages, split.has_no_test_set())
    }

    /// Builds an inner split of the training ratings of `split`, ignoring its held-out ratings.
    pub fn from_validation_split(ratings: &Ratings, min_rating: f32, split: Split) -> Self {
        let (is_held_out, mut rng) =
            (split.compute_test_mask(ratings.len()), split.derive_rng("validation"));
        let rater_count = ratings.rated_items().iter().filter(|items| !items.is_empty()).count();
        let mut usages = vec![RatingRole::Ignored; ratings.len()];
        for user in 0..ratings.rated_items().len() as u32 {
            let is_sampled = rng.random::<f64>() * (rater_count as f64) < MAX_VALIDATION_USERS;
            for index in ratings.rated_items().item_range(user).filter(|&index| !is_held_out[index])
            {
                let is_target = is_sampled && rng.random::<f64>() < VALIDATION_FRACTION;
                usages[index] = if is_target { RatingRole::Target } else { RatingRole::Training };
            }
        }
        Self::new(ratings, min_rating, &usages, false)
    }

    fn new(
        ratings: &Ratings,
        min_rating: f32,
        usages: &[RatingRole],
        lists_all_users: bool,
    ) -> Self {
        let (rated, item_count) = (ratings.rated_items(), ratings.item_ids().len());
        let select_items = |usage: RatingRole, min_rating: f32| {
            let mut lists = Csr::default();
            let is_selected = |&i: &usize| usages[i] == usage && ratings.values()[i] >= min_rating;
            for user in 0..rated.len() as u32 {
                lists.push(rated.item_range(user).filter(is_selected).map(|i| rated.items()[i]));
            }
            lists
        };
        let (feedback, original_items) =
            ImplicitFeedback::new(&select_items(RatingRole::Training, min_rating), item_count);
        let mut new_indices = vec![0; item_count];
        (0..).zip(&original_items).for_each(|(index, &item)| new_indices[item as usize] = index);
        let reindex = |lists: Csr| lists.map_items(|item| new_indices[item as usize]);
        let seen = reindex(select_items(RatingRole::Training, f32::NEG_INFINITY));
        // Transposing twice sorts each list.
        let targets = reindex(select_items(RatingRole::Target, min_rating))
            .transpose(item_count)
            .transpose(rated.len());
        let has_list = |&user: &u32| lists_all_users || !targets.get(user).is_empty();
        let users = (0..rated.len() as u32).filter(has_list).collect();
        Self { feedback, seen, targets, users, original_items }
    }

    /// The number of items in the dataset.
    pub fn item_count(&self) -> usize {
        self.original_items.len()
    }

    /// Whether `item` is a target of `user`.
    #[inline]
    pub fn is_target(&self, user: u32, item: u32) -> bool {
        self.targets.get(user).binary_search(&item).is_ok()
    }
}

/// Sets `flags[item]` to `value` for each of `items`.
pub fn set_flags(flags: &mut [bool], items: &[u32], value: bool) {
    items.iter().for_each(|&item| flags[item as usize] = value);
}
