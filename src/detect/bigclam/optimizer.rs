//! Block coordinate ascent on the log-likelihood, one node's row at a time.
//!
//! In Yang and Leskovec's symbols, `affiliations` is F, `background_rate` is ε, and an edge's
//! `rate` is ε + Fu·Fv, so its probability is 1 - exp(-rate). A row's log-likelihood is the sum of
//! the log-probabilities of its edges, minus Fu·Fv for each non-neighbour v.

use bytemuck::cast_slice_mut;
use wide::{f32x4, f32x8};

use super::affiliation_matrix::{Affiliation, AffiliationMatrix};
use crate::graph::AdjacencyView;
use crate::linalg::dense::{LANES, sum_lanes};
use crate::linalg::simd_math::{exp_m1, ln};

/// The strengths in a clique would grow without bound. At this strength, edge probabilities are
/// nearly 1.
const MAX_STRENGTH: f32 = 4.0;
const MAX_RATE: f32 = 16.0;
/// Weaker affiliations are dropped, which keeps rows sparse.
const MIN_STRENGTH: f32 = 1e-6;
/// The maximum number of communities that a node joins per update. They explain the same edges, so
/// joining many at once overshoots.
const MAX_NEW_AFFILIATIONS: usize = 3;
/// The maximum number of step halvings in the line search.
const MAX_STEP_HALVINGS: usize = 8;

/// The proposed change of one entry of a row, with the other entries fixed.
#[derive(Clone, Copy)]
struct CoordinateUpdate {
    community: u32,
    current: f32,
    delta: f32,
    /// The total strength of the community's members that are not neighbours.
    non_neighbour_strength: f32,
    /// The first-order estimate of the gain in log-likelihood.
    predicted_gain: f32,
}

pub struct AffiliationOptimizer<'a> {
    edges: AdjacencyView<'a>,
    /// The factor that normalises the mean edge weight to 1.
    weight_scale: f64,
    background_rate: f32,
    pub affiliations: AffiliationMatrix,
    /// A dense copy of the current row, and later of its update.
    dense_row: Vec<f32>,
    /// Per community, summed over the neighbours: `[gradient, curvature, strength, 0]`. With
    /// `touched` it is a branch-free SIMD accumulator, which `SparseSums` is not.
    neighbour_sums: Vec<f32x4>,
    touched: Vec<u32>,
    updates: Vec<CoordinateUpdate>,
    // For each edge of the node, padded with weight 0.
    weights: Vec<f32x8>,
    rates: Vec<f32x8>,
    odds_against: Vec<f32x8>,
    rate_deltas: Vec<f32x8>,
}

impl<'a> AffiliationOptimizer<'a> {
    pub fn new(edges: AdjacencyView<'a>, affiliations: AffiliationMatrix) -> Self {
        let k = affiliations.column_sums.len();
        Self {
            edges,
            weight_scale: edges.weights.map_or(1.0, |w| w.len() as f64 / w.iter().sum::<f64>()),
            background_rate: 1.0 / edges.node_count() as f32,
            affiliations,
            dense_row: vec![0.0; k],
            neighbour_sums: vec![f32x4::ZERO; k],
            touched: vec![0; k + 1],
            updates: Vec::new(),
            weights: Vec::new(),
            rates: Vec::new(),
            odds_against: Vec::new(),
            rate_deltas: Vec::new(),
        }
    }

    /// Returns the log-likelihood of the whole graph, to which a non-adjacent pair contributes
    /// -Fu·Fv.
    pub fn compute_log_likelihood(&mut self) -> f64 {
        let all_pairs_rate: f64 = self.affiliations.column_sums.iter().map(|sum| sum * sum).sum();
        let mut doubled_likelihood = -all_pairs_rate;
        for node in self.edges.nodes() {
            self.load_row(node);
            doubled_likelihood += self
                .affiliations
                .row(node)
                .iter()
                .map(|c| f64::from(c.strength * c.strength))
                .sum::<f64>();
            for ((&weight, &rate), &odds) in
                self.weights.iter().zip(&self.rates).zip(&self.odds_against)
            {
                doubled_likelihood +=
                    f64::from(sum_lanes(rate - self.background_rate - weight * ln(odds + 1.0)));
            }
            self.affiliations
                .row(node)
                .iter()
                .for_each(|entry| self.dense_row[entry.community as usize] = 0.0);
        }
        doubled_likelihood / 2.0
    }

    /// Updates the row of `node`, and returns the gain in log-likelihood.
    pub fn update_row(&mut self, node: u32) -> f32 {
        self.load_row(node);
        self.compute_updates(node);
        if self.updates.is_empty() {
            return 0.0;
        }
        self.updates
            .iter()
            .for_each(|update| self.dense_row[update.community as usize] = update.delta);
        compute_dot_products(
            &self.affiliations,
            self.edges.lists.get(node),
            &self.dense_row,
            0.0,
            &mut self.rate_deltas,
        );
        self.updates.iter().for_each(|update| self.dense_row[update.community as usize] = 0.0);
        let Some((step, gain)) = self.run_line_search() else { return 0.0 };
        self.affiliations.clear_row(node);
        for &CoordinateUpdate { community, current, delta, .. } in &self.updates {
            let strength = current + step * delta;
            if strength >= MIN_STRENGTH {
                self.affiliations.push(node, Affiliation { community, strength });
            }
        }
        gain
    }

    /// Fills `dense_row` and the per-edge arrays for `node`.
    fn load_row(&mut self, node: u32) {
        self.affiliations
            .row(node)
            .iter()
            .for_each(|c| self.dense_row[c.community as usize] = c.strength);
        let neighbours = self.edges.lists.get(node);
        compute_dot_products(
            &self.affiliations,
            neighbours,
            &self.dense_row,
            self.background_rate,
            &mut self.rates,
        );
        self.odds_against.clear();
        self.odds_against.extend(self.rates.iter().map(|&rate| compute_inverse_odds(rate)));
        self.weights.clear();
        self.weights.resize(self.rates.len(), f32x8::ZERO);
        let weights = &mut cast_slice_mut::<_, f32>(&mut self.weights)[..neighbours.len()];
        match self.edges.weights {
            None => weights.fill(1.0),
            Some(edge_weights) => (weights
                .iter_mut()
                .zip(&edge_weights[self.edges.lists.item_range(node)]))
            .for_each(|(scaled_weight, weight)| {
                *scaled_weight = (weight * self.weight_scale).max(1e-12) as f32
            }),
        }
    }

    /// Accumulates the neighbours' rows in `neighbour_sums`, and returns the number of touched
    /// communities.
    fn sum_neighbour_rows(&mut self, node: u32) -> usize {
        let (neighbour_sums, touched, mut count) =
            (&mut self.neighbour_sums[..], &mut self.touched[..], 0);
        let odds: &[f32] = bytemuck::cast_slice(&self.odds_against);
        let weights: &[f32] = bytemuck::cast_slice(&self.weights);
        for ((&other, &odds), &weight) in self.edges.lists.get(node).iter().zip(odds).zip(weights) {
            let linear = f32x4::from([weight * odds, 0.0, 1.0, 0.0]);
            let quadratic = f32x4::from([0.0, weight * odds * (odds + 1.0), 0.0, 0.0]);
            for entry in self.affiliations.row(other) {
                let (sum, strength) =
                    (&mut neighbour_sums[entry.community as usize], f32x4::splat(entry.strength));
                touched[count] = entry.community;
                count += usize::from(sum.as_array()[2].to_bits() == 0);
                *sum += (linear + quadratic * strength) * strength;
            }
        }
        count
    }

    /// Fills `updates` for the existing entries of the row and for the new ones with the largest
    /// predicted gain. Clears `dense_row` and `neighbour_sums`.
    fn compute_updates(&mut self, node: u32) {
        let count = self.sum_neighbour_rows(node);
        let compute_update = |community: u32, current: f32| {
            let [gradient, curvature, neighbour_strength, _] =
                self.neighbour_sums[community as usize].to_array();
            let column_sum = self.affiliations.column_sums[community as usize];
            let non_neighbour_strength =
                ((column_sum - f64::from(current + neighbour_strength)) as f32).max(MIN_STRENGTH);
            // Newton's step, scaled so that it is exact if the edge term is a single logarithm.
            let delta = if gradient > 0.0 {
                (gradient / non_neighbour_strength - 1.0) * (gradient / curvature)
            } else {
                -current
            };
            let delta = delta.clamp(-current, MAX_STRENGTH - current);
            CoordinateUpdate {
                community,
                current,
                delta,
                non_neighbour_strength,
                predicted_gain: delta * (gradient - non_neighbour_strength),
            }
        };
        let row = self.affiliations.row(node);
        self.updates.clear();
        self.updates
            .extend(row.iter().map(|entry| compute_update(entry.community, entry.strength)));
        let candidates =
            self.touched[..count].iter().filter(|&&c| self.dense_row[c as usize] == 0.0);
        self.updates.extend(
            candidates.map(|&c| compute_update(c, 0.0)).filter(|candidate| candidate.delta > 0.0),
        );
        let max_update_count =
            self.affiliations.row_capacity(node).min(row.len() + MAX_NEW_AFFILIATIONS);
        if self.updates.len() > max_update_count {
            let by_predicted_gain = |a: &CoordinateUpdate, b: &CoordinateUpdate| {
                b.predicted_gain.total_cmp(&a.predicted_gain)
            };
            self.updates[row.len()..].sort_by(by_predicted_gain);
            self.updates.truncate(max_update_count);
        }
        row.iter().for_each(|entry| self.dense_row[entry.community as usize] = 0.0);
        self.touched[..count].iter().for_each(|&c| self.neighbour_sums[c as usize] = f32x4::ZERO);
    }

    /// Returns `(step, gain)` for the largest of the steps 1, 1/2, 1/4, ... along `updates` that
    /// satisfies the Armijo condition.
    fn run_line_search(&self) -> Option<(f32, f32)> {
        const ARMIJO_CONSTANT: f32 = 0.01;
        let cost: f32 =
            self.updates.iter().map(|update| update.delta * update.non_neighbour_strength).sum();
        let predicted_gain: f32 = self.updates.iter().map(|update| update.predicted_gain).sum();
        let steps = (0..=MAX_STEP_HALVINGS).map(|halvings| 1.0 / (1 << halvings) as f32);
        let mut gains = steps.map(|step| {
            let mut gain = f32x8::ZERO;
            for (index, &rate) in self.rates.iter().enumerate() {
                let rate =
                    (rate + self.rate_deltas[index] * step).fast_max(self.background_rate.into());
                let ratio = (self.odds_against[index] + 1.0) / (compute_inverse_odds(rate) + 1.0);
                gain += self.weights[index] * ln(ratio);
            }
            (step, sum_lanes(gain) - step * cost)
        });
        // The objective is concave along the line, so once the gain decreases, no smaller step is
        // better.
        let mut best = gains.next()?;
        while best.1 <= ARMIJO_CONSTANT * best.0 * predicted_gain {
            let next = gains.next()?;
            if best.1 > 0.0 && next.1 <= best.1 {
                break;
            }
            best = next;
        }
        Some(best)
    }
}

/// Returns the odds against an edge with this `rate`, which equal the derivative of its
/// log-probability.
#[inline]
fn compute_inverse_odds(rate: f32x8) -> f32x8 {
    f32x8::ONE / exp_m1(rate.fast_min(MAX_RATE.into()))
}

/// Fills `out` with `offset` plus the product of `dense_row` with each neighbour's row.
fn compute_dot_products(
    affiliations: &AffiliationMatrix,
    neighbours: &[u32],
    dense_row: &[f32],
    offset: f32,
    out: &mut Vec<f32x8>,
) {
    out.clear();
    out.resize(neighbours.len().div_ceil(LANES), f32x8::splat(offset));
    for (sum, &other) in cast_slice_mut::<_, f32>(out).iter_mut().zip(neighbours) {
        *sum = (affiliations.row(other).iter())
            .fold(offset, |sum, entry| sum + entry.strength * dense_row[entry.community as usize]);
    }
}
