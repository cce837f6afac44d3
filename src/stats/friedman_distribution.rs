//! The null distribution of Friedman's statistic, under which each block's ranks are permuted
//! uniformly and independently.
//!
//! Permutations keep a block's ties, so the statistic is an increasing function of the sum of the
//! squared rank sums. Ranks are centred and doubled here, which makes that sum an exact integer.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::util::random::create_rng;

/// The maximum method count of the exact distribution, which is the length of its state vectors.
const MAX_EXACT_METHODS: usize = 8;
/// The maximum number of state transitions of the exact distribution: a few milliseconds.
const MAX_TRANSITIONS: usize = 40_000;
/// The chi-squared approximation needs this many blocks, and this many distinct ranks in all blocks
/// together beyond the first of each. Its error near p = 0.05 is then below that of Monte Carlo.
const MIN_CHI_SQUARED_BLOCKS: usize = 15;
const MIN_CHI_SQUARED_RANKS: usize = 200;
/// Monte Carlo shuffles about this many ranks in total, within the bounds on resamples.
const MONTE_CARLO_RANK_BUDGET: usize = 600_000;
const MIN_RESAMPLES: usize = 1_999;
const MAX_RESAMPLES: usize = 19_999;

/// Returns the p-value of Friedman's `statistic`, given each block's ranks minus their mean.
pub fn compute_p_value(centred_ranks: &[Vec<f64>], statistic: f64) -> f64 {
    let double_ranks = |block: &Vec<f64>| block.iter().map(|rank| (2.0 * rank) as i32).collect();
    let mut blocks: Vec<Vec<i32>> = centred_ranks.iter().map(double_ranks).collect();
    // A block in which all methods tie affects no rank sum.
    blocks.retain(|block| block.iter().any(|&rank| rank != 0));
    let Some(method_count) = blocks.first().map(Vec::len) else { return 1.0 };
    let observed = sum_squared_rank_sums(&blocks, &mut vec![0; method_count]);
    // Sorting makes the result independent of the order of the methods and of the blocks.
    blocks.iter_mut().for_each(|block| block.sort_unstable());
    blocks.sort_unstable();
    compute_exact_p_value(&blocks, observed).unwrap_or_else(|| {
        let rank_count: usize =
            blocks.iter().map(|block| block.chunk_by(i32::eq).count() - 1).sum();
        if blocks.len() >= MIN_CHI_SQUARED_BLOCKS && rank_count >= MIN_CHI_SQUARED_RANKS {
            let distribution = ChiSquared::new(method_count as f64 - 1.0);
            distribution.expect("a block that is not all ties has two methods").sf(statistic)
        } else {
            estimate_monte_carlo_p_value(blocks, observed)
        }
    })
}

fn sum_squares(values: &[i32]) -> i64 {
    values.iter().map(|&value| i64::from(value).pow(2)).sum()
}

fn add_ranks(rank_sums: &mut [i32], ranks: &[i32]) {
    rank_sums.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
}

/// `rank_sums` is a buffer with one element per method.
fn sum_squared_rank_sums(blocks: &[Vec<i32>], rank_sums: &mut [i32]) -> i64 {
    rank_sums.fill(0);
    blocks.iter().for_each(|block| add_ranks(rank_sums, block));
    sum_squares(rank_sums)
}

/// Advances `values` to the next distinct permutation in lexicographic order. After the last one,
/// it restores the first and returns false.
fn advance_permutation(values: &mut [i32]) -> bool {
    let Some(pivot) = values.windows(2).rposition(|pair| pair[0] < pair[1]) else {
        values.reverse();
        return false;
    };
    let larger_count = values[pivot + 1..].partition_point(|&value| value > values[pivot]);
    values.swap(pivot, pivot + larger_count);
    values[pivot + 1..].reverse();
    true
}

/// Returns the number of distinct permutations of the sorted `block`.
fn count_permutations(block: &[i32]) -> usize {
    let factorial = |count: usize| (1..=count).product::<usize>();
    block
        .chunk_by(i32::eq)
        .fold(factorial(block.len()), |count, ties| count / factorial(ties.len()))
}

/// Returns the exact p-value by dynamic programming over the sorted `blocks`, or `None` if that
/// needs more than [`MAX_TRANSITIONS`].
///
/// A state is the vector of rank sums so far. It is kept sorted, since methods are exchangeable.
fn compute_exact_p_value(blocks: &[Vec<i32>], observed: i64) -> Option<f64> {
    let method_count = Some(blocks[0].len()).filter(|&count| count <= MAX_EXACT_METHODS)?;
    let mut initial_state = [0; MAX_EXACT_METHODS];
    add_ranks(&mut initial_state, &blocks[0]);
    let mut probabilities = BTreeMap::from([(initial_state, 1.0)]);
    let mut pending_count: usize = blocks[1..].iter().map(|block| count_permutations(block)).sum();
    let mut transition_count = 0;
    for block in &blocks[1..] {
        // The number of states never falls, so this is a lower bound on the total.
        if transition_count + probabilities.len().saturating_mul(pending_count) > MAX_TRANSITIONS {
            return None;
        }
        let permutation_count = count_permutations(block);
        transition_count += probabilities.len() * permutation_count;
        pending_count -= permutation_count;
        let mut ranks = block.clone();
        for (state, probability) in std::mem::take(&mut probabilities) {
            loop {
                let mut next_state = state;
                add_ranks(&mut next_state, &ranks);
                next_state[..method_count].sort_unstable();
                *probabilities.entry(next_state).or_default() +=
                    probability / permutation_count as f64;
                if !advance_permutation(&mut ranks) {
                    break;
                }
            }
        }
    }
    let tail = probabilities.iter().filter(|(state, _)| sum_squares(*state) >= observed);
    Some(tail.map(|(_, probability)| probability).sum::<f64>().min(1.0))
}

/// Estimates the p-value from random permutations with a fixed seed. The observed data counts as
/// one resample, so the estimate is never 0.
fn estimate_monte_carlo_p_value(mut blocks: Vec<Vec<i32>>, observed: i64) -> f64 {
    let (mut rng, mut rank_sums) = (create_rng(0), vec![0; blocks[0].len()]);
    let resample_count = (MONTE_CARLO_RANK_BUDGET / (blocks.len() * rank_sums.len()))
        .clamp(MIN_RESAMPLES, MAX_RESAMPLES);
    let tail = (0..resample_count).filter(|_| {
        // Only the order relative to the first block matters.
        blocks[1..].iter_mut().for_each(|block| block.shuffle(&mut rng));
        sum_squared_rank_sums(&blocks, &mut rank_sums) >= observed
    });
    (tail.count() + 1) as f64 / (resample_count + 1) as f64
}
