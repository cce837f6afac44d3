//! Lloyd's k-means with greedy k-means++ initialisation (Arthur and Vassilvitskii, 2007).

use rand::RngExt;
use rayon::prelude::*;
use wide::f32x8;

use crate::Result;
use crate::linalg::dense::{
    DenseMatrix, LANES, ROWS_PER_TASK, compute_squared_distance, dot_product,
};
use crate::progress::{Progress, map_progress_step};
use crate::util::random::Rng;

/// The centres are fitted to a sample of at most this many points, or 100 per centre if that is
/// more.
const MAX_SAMPLE_SIZE: usize = 50_000;
/// The multiplications per iteration, summed over the restarts. It determines their number, from 1
/// to 10.
const RESTART_OPERATION_BUDGET: u64 = 8_000_000;
const MAX_ITERATIONS: usize = 100;
/// A run has converged when an iteration reduces the inertia by less than this fraction.
const TOLERANCE: f64 = 1e-4;
/// Smaller squared distances are rounding errors, and are treated as 0.
const MIN_SQUARED_DISTANCE: f32 = 1e-10;

/// Cluster centres, and the index of the nearest centre of each point.
#[derive(Clone)]
pub struct KMeansClustering {
    pub centres: DenseMatrix,
    pub labels: Vec<u32>,
    /// The sum of the squared distances from the points to their centres.
    pub inertia: f64,
}

impl KMeansClustering {
    /// Returns the result of one more Lloyd iteration on `points`.
    pub fn run_iteration(&self, points: &DenseMatrix) -> Self {
        assign_clusters(points, compute_centroids(points, self))
    }
}

/// Clusters the rows of `points` into `k` clusters, or fewer if there are fewer distinct points.
///
/// The last element is the result of the best restart. With `keep_history`, its earlier iterations
/// precede it.
///
/// # Errors
/// Returns the error of `progress`, if it cancels.
///
/// # Complexity
/// O(points × dimensions × `k`) per iteration.
pub fn fit_k_means(
    points: &DenseMatrix,
    k: usize,
    keep_history: bool,
    rng: &mut Rng,
    progress: &mut dyn Progress,
) -> Result<Vec<KMeansClustering>> {
    let max_sample_size = MAX_SAMPLE_SIZE.max(100 * k);
    if points.row_count() > max_sample_size {
        let sample: Vec<usize> = (0..max_sample_size).map(|_| sample_row(points, rng)).collect();
        let mut fitted = fit_k_means(&select_rows(points, &sample), k, false, rng, progress)?;
        return Ok(vec![assign_clusters(points, fitted.remove(0).centres)]);
    }
    let operation_count = points.row_count() as u64 * points.padded_width() as u64 * k as u64;
    let restart_count = (RESTART_OPERATION_BUDGET / operation_count).clamp(1, 10) as usize;
    let mut best: Vec<KMeansClustering> = Vec::new();
    for restart in 0..restart_count {
        let initial = assign_clusters(points, initialise_centres(points, k, rng));
        let history = run_lloyd_iterations(
            points,
            initial,
            keep_history,
            &mut map_progress_step(progress, restart, restart_count),
        )?;
        if best.last().is_none_or(|best| history[history.len() - 1].inertia < best.inertia) {
            best = history;
        }
    }
    Ok(best)
}

fn sample_row(points: &DenseMatrix, rng: &mut Rng) -> usize {
    rng.random_range(0..points.row_count() as u32) as usize
}

fn select_rows(points: &DenseMatrix, rows: &[usize]) -> DenseMatrix {
    DenseMatrix::from_fn(rows.len(), points.padded_width(), |row, column| {
        points.row(rows[row])[column]
    })
}

/// Chooses each centre as the best of a few candidates, sampled in proportion to their squared
/// distance from the nearest existing centre.
fn initialise_centres(points: &DenseMatrix, k: usize, rng: &mut Rng) -> DenseMatrix {
    let with_centre = |nearest: &[f32], centre: usize| {
        let centre = points.row_vectors(centre);
        let distances = nearest.iter().enumerate().map(|(row, &min_distance)| {
            let distance = compute_squared_distance(points.row_vectors(row), centre);
            if distance < MIN_SQUARED_DISTANCE { 0.0 } else { distance.min(min_distance) }
        });
        let distances: Vec<f32> = distances.collect();
        (distances.iter().map(|&distance| f64::from(distance)).sum::<f64>(), distances)
    };
    let mut chosen = vec![sample_row(points, rng)];
    let (mut total, mut nearest) = with_centre(&vec![f32::MAX; points.row_count()], chosen[0]);
    while chosen.len() < k && total > 0.0 {
        let candidates = (0..2 + k.ilog2() * 2 / 3).map(|_| {
            let mut remaining = rng.random::<f64>() * total;
            let row = nearest.iter().position(|&distance| {
                remaining -= f64::from(distance);
                remaining < 0.0
            });
            let row = row.unwrap_or_default();
            (row, with_centre(&nearest, row))
        });
        let best = candidates
            .min_by(|a, b| a.1.0.total_cmp(&b.1.0))
            .expect("there are at least two candidates");
        chosen.push(best.0);
        (total, nearest) = best.1;
    }
    select_rows(points, &chosen)
}

fn run_lloyd_iterations(
    points: &DenseMatrix,
    mut current: KMeansClustering,
    keep_history: bool,
    progress: &mut dyn Progress,
) -> Result<Vec<KMeansClustering>> {
    let mut history = Vec::new();
    for iteration in 1..=MAX_ITERATIONS {
        let next = current.run_iteration(points);
        let has_converged = next.inertia >= current.inertia * (1.0 - TOLERANCE);
        let previous = std::mem::replace(&mut current, next);
        history.extend(keep_history.then_some(previous));
        progress.report(iteration as f64 / MAX_ITERATIONS as f64)?;
        if has_converged {
            break;
        }
    }
    history.push(current);
    Ok(history)
}

/// Returns the centroid of each cluster. An empty cluster keeps its centre.
fn compute_centroids(
    points: &DenseMatrix,
    KMeansClustering { centres, labels, .. }: &KMeansClustering,
) -> DenseMatrix {
    let mut sums = DenseMatrix::zeros(centres.row_count(), centres.padded_width());
    let mut sizes = vec![0u32; centres.row_count()];
    for (row, &label) in labels.iter().enumerate() {
        sizes[label as usize] += 1;
        let sum = sums.row_vectors_mut(label as usize);
        sum.iter_mut().zip(points.row_vectors(row)).for_each(|(sum, &vector)| *sum += vector);
    }
    DenseMatrix::from_fn(centres.row_count(), centres.padded_width(), |row, column| {
        match sizes[row] {
            0 => centres.row(row)[column],
            size => sums.row(row)[column] / size as f32,
        }
    })
}

/// Assigns each point x to the centre c that minimises |c|² - 2 x·c, comparing eight centres at a
/// time.
fn assign_clusters(points: &DenseMatrix, centres: DenseMatrix) -> KMeansClustering {
    let k = centres.row_count();
    let scaled_transpose = DenseMatrix::from_fn(centres.padded_width(), k, |row, column| {
        -2.0 * centres.row(column)[row]
    });
    let squared_norms = DenseMatrix::from_fn(1, scaled_transpose.padded_width(), |_, index| {
        if index < k {
            dot_product(centres.row_vectors(index), centres.row_vectors(index))
        } else {
            f32::MAX
        }
    });
    let nearest = |row: usize| {
        let (mut min_scores, mut base_indexes) = (f32x8::splat(f32::MAX), f32x8::ZERO);
        scaled_transpose.sum_weighted_rows(
            points.row(row).iter().copied().enumerate(),
            |index, products| {
                let scores = squared_norms.row_vectors(0)[index] + products;
                let is_closer = scores.simd_lt(min_scores);
                min_scores = is_closer.select(scores, min_scores);
                base_indexes = is_closer.select(f32x8::splat((index * LANES) as f32), base_indexes);
            },
        );
        let min_scores = min_scores.to_array();
        let lane = (1..LANES)
            .fold(0, |best, index| if min_scores[index] < min_scores[best] { index } else { best });
        base_indexes.to_array()[lane] as usize + lane
    };
    let mut labels = vec![0; points.row_count()];
    let partial_sums = labels.par_chunks_mut(ROWS_PER_TASK).enumerate().map(|(task, labels)| {
        let distances = (task * ROWS_PER_TASK..).zip(labels).map(|(row, label)| {
            *label = nearest(row) as u32;
            f64::from(compute_squared_distance(
                points.row_vectors(row),
                centres.row_vectors(*label as usize),
            ))
        });
        distances.sum::<f64>()
    });
    let inertia = partial_sums.collect::<Vec<f64>>().into_iter().sum();
    KMeansClustering { centres, labels, inertia }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Communities;
    use crate::progress::Unwatched;
    use crate::util::random::create_rng;

    #[test]
    fn recovers_separated_clusters_with_and_without_sampling() {
        for count in [330, MAX_SAMPLE_SIZE + 1] {
            let mut rng = create_rng(3);
            let points = DenseMatrix::from_fn(count, 11, |row, column| {
                f32::from(row % 11 == column) + 0.1 * rng.random::<f32>()
            });
            let clusterings = fit_k_means(&points, 11, false, &mut rng, &mut Unwatched).unwrap();
            let blobs: Vec<u32> = (0..count as u32).map(|row| row % 11).collect();
            assert_eq!(
                Communities::from_labels(&clusterings[0].labels),
                Communities::from_labels(&blobs)
            );
        }
    }

    #[test]
    fn identical_points_share_one_cluster() {
        let points = DenseMatrix::from_fn(20, 2, |row, _| (row % 2) as f32);
        let clusterings =
            fit_k_means(&points, 5, false, &mut create_rng(0), &mut Unwatched).unwrap();
        assert_eq!(clusterings[0].centres.row_count(), 2);
    }
}
