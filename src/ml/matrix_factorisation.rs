//! Matrix factorisation in which groups of users share a latent vector.
//!
//! A prediction is `mean + b_u + b_i + q_i · (p_u + Σ α_uc p_c)`. Here `b_u` and `b_i` are the
//! biases, `q_i`, `p_u` and `p_c` the vectors of the item, the user and a group, and `α_uc` the
//! membership weight. The term in parentheses is `user_vector` in the code.

use bytemuck::cast_slice_mut;
use rand::RngExt;
use rand::seq::SliceRandom;
use wide::f32x8;

use crate::graph::{Csr, HAS_PREFETCH_INSTRUCTION, PREFETCH_NODE_THRESHOLD, prefetch_element};
use crate::linalg::dense::{LANES, dot_product};
use crate::progress::Progress;
use crate::stats::estimates::compute_mean;
use crate::util::random::{Rng, create_rng};
use crate::{Error, Result};

/// The maximum number of latent factors.
pub const MAX_FACTORS: u32 = 256;

/// Factors are initialised uniformly within ± this. Ratings are standardised, so it suits any
/// scale.
const INITIAL_SCALE: f32 = 0.1;
/// Errors are clipped to this many standard deviations, so that an outlier such as a huge play
/// count cannot make gradient descent diverge.
const MAX_ERROR: f32 = 4.0;
const USER_PREFETCH_BATCH_SIZE: usize = 8;
/// The number of a user's items that are prefetched with the batch, and the lookahead for the
/// others.
const ITEM_PREFETCH_DISTANCE: usize = if HAS_PREFETCH_INSTRUCTION { 12 } else { 0 };
/// The number of items per prefetch within a user's list.
const ITEM_PREFETCH_BATCH_SIZE: usize = if HAS_PREFETCH_INSTRUCTION { 1 } else { 64 };

/// Training ratings, grouped by user.
#[derive(Clone, Debug, Default)]
pub struct TrainingRatings {
    /// Each user's items, in training order.
    pub items: Csr,
    /// The rating of each entry of `items`.
    pub values: Vec<f32>,
    /// The number of items, including unrated ones.
    pub item_count: usize,
}

/// The groups that each user belongs to.
#[derive(Clone, Copy, Debug)]
pub struct UserGroups<'a> {
    /// The number of groups.
    pub count: usize,
    /// Each user's groups.
    pub memberships: &'a Csr,
    /// The weight of each entry of `memberships`.
    pub weights: &'a [f32],
}

impl UserGroups<'_> {
    fn iter_memberships(&self, user: u32) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.memberships
            .item_range(user)
            .map(|index| (self.memberships.items()[index] as usize, self.weights[index]))
    }
}

/// The hyperparameters for fitting a [`FactorisationModel`] by stochastic gradient descent on the
/// squared error.
///
/// `bias_penalty` and `vector_penalty` are L2 penalties per parameter, not per rating. They
/// therefore act as a prior, which shrinks an item with one rating toward 0 and barely affects an
/// item with hundreds.
#[derive(Clone, Copy, Debug)]
pub struct FactorisationParams {
    /// The number of latent factors, at most [`MAX_FACTORS`]; 0 fits only the biases.
    pub factor_count: usize,
    /// The number of passes over the ratings.
    pub epoch_count: usize,
    /// The learning rate of the first epoch. It decays linearly toward 0.
    pub learning_rate: f32,
    /// The penalty on each bias.
    pub bias_penalty: f32,
    /// The penalty on each user's, item's and group's vector.
    pub vector_penalty: f32,
    /// An additional penalty on a group's vector, per member rating and times the squared
    /// membership weight. A larger group can fit more noise, so its penalty must grow with its
    /// size.
    pub group_penalty: f32,
}

/// Latent vectors in row-major order.
#[derive(Clone, Debug, PartialEq)]
struct FactorMatrix {
    vectors_per_row: usize,
    values: Vec<f32x8>,
}

impl FactorMatrix {
    fn zeros(count: usize, factor_count: usize) -> Self {
        let vectors_per_row =
            if factor_count == 0 { 0 } else { factor_count.div_ceil(LANES).next_power_of_two() };
        Self { vectors_per_row, values: vec![f32x8::ZERO; count * vectors_per_row] }
    }

    /// Initialises the rows for which `is_observed` yields true with small random values. The other
    /// rows, and the lanes beyond `factor_count`, are 0.
    fn with_random_rows(
        is_observed: impl ExactSizeIterator<Item = bool>,
        factor_count: usize,
        rng: &mut Rng,
    ) -> Self {
        let mut vectors = Self::zeros(is_observed.len(), factor_count);
        for (row, _) in is_observed.enumerate().filter(|&(_, is_observed)| is_observed) {
            let lanes: &mut [f32] = cast_slice_mut(vectors.row_mut(row));
            lanes[..factor_count].fill_with(|| (2.0 * rng.random::<f32>() - 1.0) * INITIAL_SCALE);
        }
        vectors
    }

    #[inline]
    fn prefetch_row(&self, row: u32) {
        (0..self.vectors_per_row).for_each(|index| {
            prefetch_element(&self.values, row as usize * self.vectors_per_row + index)
        });
    }

    #[inline]
    fn row(&self, row: usize) -> &[f32x8] {
        &self.values[row * self.vectors_per_row..][..self.vectors_per_row]
    }

    #[inline]
    fn row_mut(&mut self, row: usize) -> &mut [f32x8] {
        &mut self.values[row * self.vectors_per_row..][..self.vectors_per_row]
    }
}

/// A bias, with the fraction of the user's or item's penalty that applies per rating.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct BiasTerm {
    value: f32,
    penalty_fraction: f32,
}

/// Fitted biases and latent vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct FactorisationModel {
    mean: f32,
    standard_deviation: f32,
    range: (f32, f32),
    user_biases: Vec<BiasTerm>,
    item_biases: Vec<BiasTerm>,
    users: FactorMatrix,
    items: FactorMatrix,
}

impl FactorisationModel {
    #[inline]
    fn prefetch_item(&self, item: u32) {
        self.items.prefetch_row(item);
        prefetch_element(&self.item_biases, item as usize);
    }

    /// Predicts the rating of `item` by `user`, clamped to the observed range. An unseen item falls
    /// back to the user's bias, and an unseen user to the item's bias and the user's groups.
    pub fn predict(&self, user: u32, item: u32) -> f32 {
        let (user, item) = (user as usize, item as usize);
        let biases = self.user_biases[user].value + self.item_biases[item].value;
        let standardised = biases + dot_product(self.users.row(user), self.items.row(item));
        (self.mean + self.standard_deviation * standardised).clamp(self.range.0, self.range.1)
    }
}

impl FactorisationParams {
    /// Fits a model to `ratings`, which must not be empty.
    ///
    /// Users are processed in random order. A user's group vectors are summed before that user's
    /// ratings and updated after them, so overlap adds no cost per rating.
    ///
    /// # Errors
    /// Returns [`Error::Setting`] if `factor_count` exceeds [`MAX_FACTORS`], or the error of
    /// `progress`.
    ///
    /// # Complexity
    /// O(`epoch_count` × `factor_count` × (ratings + memberships)).
    pub fn fit(
        &self,
        ratings: &TrainingRatings,
        groups: Option<UserGroups>,
        seed: u64,
        progress: &mut dyn Progress,
    ) -> Result<FactorisationModel> {
        let mut rng = create_rng(seed);
        let mut model = self.initialise_model(ratings, &mut rng);
        let mut group_factors = GroupFactors::new(groups, ratings, self.factor_count);
        let mut users: Vec<u32> = (0..ratings.items.len() as u32).collect();
        users.retain(|&user| !ratings.items.get(user).is_empty());
        // With a compile-time length, the user vector stays in registers.
        let train_user = match model.users.vectors_per_row {
            0 => Self::train_user::<0>,
            1 => Self::train_user::<1>,
            2 => Self::train_user::<2>,
            4 => Self::train_user::<4>,
            8 => Self::train_user::<8>,
            16 => Self::train_user::<16>,
            32 => Self::train_user::<32>,
            _ => {
                let count = self.factor_count;
                return Err(Error::Setting(format!(
                    "factors is {count}, but the maximum is {MAX_FACTORS}"
                )));
            }
        };
        for epoch in 0..self.epoch_count {
            let completed_fraction = epoch as f32 / self.epoch_count as f32;
            progress.report(completed_fraction.into())?;
            users.shuffle(&mut rng);
            for batch in users.chunks(USER_PREFETCH_BATCH_SIZE) {
                if users.len() + ratings.item_count >= PREFETCH_NODE_THRESHOLD {
                    prefetch_users(&model, &group_factors, ratings, batch);
                }
                for &user in batch {
                    train_user(
                        self,
                        &mut model,
                        &mut group_factors,
                        ratings,
                        user,
                        self.learning_rate * (1.0 - completed_fraction),
                    );
                }
            }
        }
        for user in 0..ratings.items.len() {
            group_factors.add_group_vectors(model.users.row_mut(user), user as u32);
        }
        Ok(model)
    }

    fn initialise_model(&self, ratings: &TrainingRatings, rng: &mut Rng) -> FactorisationModel {
        let values = || ratings.values.iter().map(|&value| f64::from(value));
        let mean = compute_mean(values()).unwrap_or(0.0);
        let variance = compute_mean(values().map(|value| (value - mean).powi(2)));
        let mut item_counts = vec![0; ratings.item_count];
        ratings.items.items().iter().for_each(|&item| item_counts[item as usize] += 1);
        let user_counts: Vec<usize> = ratings.items.iter().map(<[u32]>::len).collect();
        let bias =
            |&count: &usize| BiasTerm { value: 0.0, penalty_fraction: 1.0 / count.max(1) as f32 };
        let (low, high) = values().fold((mean, mean), |(low, high), v| (low.min(v), high.max(v)));
        FactorisationModel {
            mean: mean as f32,
            standard_deviation: (variance.unwrap_or(0.0).sqrt() as f32).max(f32::MIN_POSITIVE),
            range: (low as f32, high as f32),
            user_biases: user_counts.iter().map(bias).collect(),
            item_biases: item_counts.iter().map(bias).collect(),
            users: FactorMatrix::with_random_rows(
                user_counts.iter().map(|&count| count > 0),
                self.factor_count,
                rng,
            ),
            items: FactorMatrix::with_random_rows(
                item_counts.iter().map(|&count| count > 0),
                self.factor_count,
                rng,
            ),
        }
    }

    /// Takes one gradient step for each rating of `user`.
    fn train_user<const VECTORS_PER_ROW: usize>(
        &self,
        model: &mut FactorisationModel,
        group_factors: &mut GroupFactors,
        ratings: &TrainingRatings,
        user: u32,
        learning_rate: f32,
    ) {
        let user_factors = model.users.row(user as usize);
        let mut initial_vector: [f32x8; VECTORS_PER_ROW] =
            std::array::from_fn(|index| user_factors[index]);
        group_factors.add_group_vectors(&mut initial_vector, user);
        let (mut user_vector, mut user_bias) = (initial_vector, model.user_biases[user as usize]);
        let (bias_step, vector_step) =
            (learning_rate * self.bias_penalty, learning_rate * self.vector_penalty);
        let (bias_decay, scale) =
            (compute_decay(bias_step * user_bias.penalty_fraction), 1.0 / model.standard_deviation);
        let values = &ratings.values[ratings.items.item_range(user)];
        let items = ratings.items.get(user);
        for (index, (&item, &value)) in items.iter().zip(values).enumerate() {
            if index.is_multiple_of(ITEM_PREFETCH_BATCH_SIZE) {
                let upcoming_items = items
                    .iter()
                    .skip(index + ITEM_PREFETCH_DISTANCE)
                    .take(ITEM_PREFETCH_BATCH_SIZE);
                upcoming_items.for_each(|&item| model.prefetch_item(item));
            }
            let item_bias = &mut model.item_biases[item as usize];
            let vector =
                &mut model.items.values[item as usize * VECTORS_PER_ROW..][..VECTORS_PER_ROW];
            let error = (value - model.mean) * scale
                - item_bias.value
                - user_bias.value
                - dot_product(&user_vector, vector);
            let step = learning_rate * error.clamp(-MAX_ERROR, MAX_ERROR);
            user_bias.value = (user_bias.value + step) * bias_decay;
            item_bias.value =
                (item_bias.value + step) * compute_decay(bias_step * item_bias.penalty_fraction);
            let item_decay = compute_decay(vector_step * item_bias.penalty_fraction);
            for (user_vector, item) in user_vector.iter_mut().zip(vector) {
                (*user_vector, *item) =
                    (*user_vector + *item * step, (*item + *user_vector * step) * item_decay);
            }
        }
        let delta: [f32x8; VECTORS_PER_ROW] =
            std::array::from_fn(|index| user_vector[index] - initial_vector[index]);
        let user_factors = model.users.row_mut(user as usize);
        user_factors
            .iter_mut()
            .zip(delta)
            .for_each(|(factor, delta)| *factor = (*factor + delta) * compute_decay(vector_step));
        group_factors.update_group_vectors(
            &delta,
            user,
            values.len() as f32,
            vector_step,
            learning_rate * self.group_penalty,
        );
        model.user_biases[user as usize] = user_bias;
    }
}

/// Prefetches the memory that training on `users` will read. Each loop reads what the previous one
/// prefetched.
fn prefetch_users(
    model: &FactorisationModel,
    group_factors: &GroupFactors,
    ratings: &TrainingRatings,
    users: &[u32],
) {
    for &user in users {
        model.users.prefetch_row(user);
        prefetch_element(&model.user_biases, user as usize);
        prefetch_element(ratings.items.offsets(), user as usize);
        group_factors
            .groups
            .inspect(|groups| prefetch_element(groups.memberships.offsets(), user as usize));
    }
    for &user in users {
        prefetch_element(ratings.items.items(), ratings.items.item_range(user).start);
        prefetch_element(&ratings.values, ratings.items.item_range(user).start);
        if let Some(groups) = group_factors.groups {
            prefetch_element(groups.memberships.items(), groups.memberships.item_range(user).start);
            prefetch_element(groups.weights, groups.memberships.item_range(user).start);
        }
    }
    for &user in users {
        for &item in ratings.items.get(user).iter().take(ITEM_PREFETCH_DISTANCE) {
            model.prefetch_item(item);
        }
        for &group in group_factors.groups.map_or(&[][..], |groups| groups.memberships.get(user)) {
            group_factors.vectors.prefetch_row(group);
            prefetch_element(&group_factors.value_counts, group as usize);
        }
    }
}

/// Returns the weight decay factor for `penalty_step`. Unlike the subtraction of plain gradient
/// descent, the division cannot overshoot 0 under a large penalty.
#[inline]
fn compute_decay(penalty_step: f32) -> f32 {
    1.0 / (1.0 + penalty_step)
}

/// The group vectors. They start at 0, so zero membership weights give plain matrix factorisation.
struct GroupFactors<'a> {
    groups: Option<UserGroups<'a>>,
    vectors: FactorMatrix,
    value_counts: Vec<f32>,
}

impl<'a> GroupFactors<'a> {
    fn new(groups: Option<UserGroups<'a>>, ratings: &TrainingRatings, factor_count: usize) -> Self {
        let count = groups.map_or(0, |groups| groups.count);
        let mut value_counts = vec![0.0; count];
        for (user, group) in groups.iter().flat_map(|groups| groups.memberships.entries()) {
            value_counts[group as usize] += ratings.items.get(user).len() as f32;
        }
        Self { groups, vectors: FactorMatrix::zeros(count, factor_count), value_counts }
    }

    fn add_group_vectors(&self, user_vector: &mut [f32x8], user: u32) {
        for (group, weight) in self.groups.iter().flat_map(|groups| groups.iter_memberships(user)) {
            user_vector
                .iter_mut()
                .zip(self.vectors.row(group))
                .for_each(|(sum, group_vector)| *sum += *group_vector * weight);
        }
    }

    /// Adds the weighted `delta` to the groups of `user`, and applies their penalty for
    /// `value_count` ratings.
    fn update_group_vectors(
        &mut self,
        delta: &[f32x8],
        user: u32,
        value_count: f32,
        vector_penalty_step: f32,
        group_penalty_step: f32,
    ) {
        let Some(groups) = &self.groups else { return };
        // Without damping, a user in many groups would receive the update many times, and diverge.
        let damping =
            groups.iter_memberships(user).map(|(_, weight)| weight * weight).sum::<f32>().max(1.0);
        for (group, weight) in groups.iter_memberships(user) {
            let decay = compute_decay(
                value_count
                    * (vector_penalty_step / self.value_counts[group]
                        + group_penalty_step * weight * weight),
            );
            for (value, delta) in self.vectors.row_mut(group).iter_mut().zip(delta) {
                *value = (*value + *delta * (weight / damping)) * decay;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Unwatched;

    const USER_COUNT: u32 = 200;
    const TEST_PARAMS: FactorisationParams = FactorisationParams {
        factor_count: 5,
        epoch_count: 30,
        learning_rate: 0.05,
        bias_penalty: 5.0,
        vector_penalty: 3.0,
        group_penalty: 0.01,
    };

    /// Generates ratings that are high if user and item have equal parity. The last two users have
    /// none.
    fn generate_two_group_ratings(scale: f32) -> TrainingRatings {
        let mut rng = create_rng(1);
        let mut ratings = TrainingRatings { item_count: 40, ..TrainingRatings::default() };
        for user in 0..USER_COUNT {
            let items: Vec<u32> =
                (0..40).filter(|_| user < USER_COUNT - 2 && rng.random_bool(0.3)).collect();
            ratings.values.extend(
                items.iter().map(|item| scale * if item % 2 == user % 2 { 5.0 } else { 1.0 }),
            );
            ratings.items.push(items);
        }
        ratings
    }

    fn fit_model_with_groups(ratings: &TrainingRatings, weight: f32) -> FactorisationModel {
        let memberships =
            Csr::from_entries(USER_COUNT as usize, || (0..USER_COUNT).map(|user| (user, user % 2)));
        let groups = UserGroups {
            count: 2,
            memberships: &memberships,
            weights: &[weight; USER_COUNT as usize],
        };
        TEST_PARAMS.fit(ratings, Some(groups), 7, &mut Unwatched).unwrap()
    }

    #[test]
    fn zero_group_weights_match_model_without_groups() {
        let ratings = generate_two_group_ratings(1.0);
        assert_eq!(
            fit_model_with_groups(&ratings, 0.0),
            TEST_PARAMS.fit(&ratings, None, 7, &mut Unwatched).unwrap()
        );
    }

    #[test]
    fn cold_start_user_inherits_group_factors_at_any_scale() {
        for scale in [1.0, 1e6] {
            let model = fit_model_with_groups(&generate_two_group_ratings(scale), 1.0);
            assert!(
                model.predict(USER_COUNT - 2, 0) > 4.5 * scale
                    && model.predict(USER_COUNT - 2, 1) < 1.5 * scale
            );
        }
    }

    #[test]
    fn predicts_constant_ratings_exactly() {
        let mut ratings = generate_two_group_ratings(1.0);
        ratings.values.fill(3.0);
        assert_eq!(fit_model_with_groups(&ratings, 1.0).predict(0, 0), 3.0);
    }
}
