//! Dense `f32` matrices with many rows and few columns.
//!
//! There are always eight SIMD lanes, sums have a fixed order and there is no fused multiply-add,
//! so results are bit-identical on every target and at any thread count.

use rayon::prelude::*;
use wide::f32x8;

/// Rows are padded with zeros to a multiple of this many columns.
pub const LANES: usize = 8;
/// The number of rows per parallel task.
pub const ROWS_PER_TASK: usize = 1024;

/// A row-major matrix.
#[derive(Clone)]
pub struct DenseMatrix {
    data: Vec<f32x8>,
    vectors_per_row: usize,
}

impl DenseMatrix {
    pub fn zeros(row_count: usize, column_count: usize) -> Self {
        let vectors_per_row = column_count.div_ceil(LANES).max(1);
        Self { data: vec![f32x8::ZERO; row_count * vectors_per_row], vectors_per_row }
    }

    /// Creates a matrix by calling `entry(row, column)` in row-major order.
    pub fn from_fn(
        row_count: usize,
        column_count: usize,
        mut entry: impl FnMut(usize, usize) -> f32,
    ) -> Self {
        let mut matrix = Self::zeros(row_count, column_count);
        for row in 0..row_count {
            let entries = matrix.row_mut(row)[..column_count].iter_mut().enumerate();
            entries.for_each(|(column, value)| *value = entry(row, column));
        }
        matrix
    }

    pub fn row_count(&self) -> usize {
        self.data.len() / self.vectors_per_row
    }

    /// The number of columns, padding included.
    pub fn padded_width(&self) -> usize {
        self.vectors_per_row * LANES
    }

    #[inline]
    pub fn row_vectors(&self, row: usize) -> &[f32x8] {
        &self.data[row * self.vectors_per_row..][..self.vectors_per_row]
    }

    #[inline]
    pub fn row_vectors_mut(&mut self, row: usize) -> &mut [f32x8] {
        &mut self.data[row * self.vectors_per_row..][..self.vectors_per_row]
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        bytemuck::cast_slice(self.row_vectors(row))
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        bytemuck::cast_slice_mut(self.row_vectors_mut(row))
    }

    /// Calls `update(row_index, row)` on each row, in parallel.
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [f32x8]) + Sync) {
        let stride = self.vectors_per_row;
        self.data.par_chunks_mut(ROWS_PER_TASK * stride).enumerate().for_each(|(task, rows)| {
            for (index, row) in rows.chunks_exact_mut(stride).enumerate() {
                update(task * ROWS_PER_TASK + index, row);
            }
        });
    }

    /// Computes the weighted sum of the `(row, weight)` `terms`, and calls `store(index, vector)`
    /// with each SIMD vector of the sum.
    #[inline(always)]
    pub fn sum_weighted_rows(
        &self,
        terms: impl Iterator<Item = (usize, f32)> + Clone,
        mut store: impl FnMut(usize, f32x8),
    ) {
        // At most three accumulators fit in the registers of every target.
        let mut first = 0;
        while first < self.vectors_per_row {
            first += match self.vectors_per_row - first {
                1 => self.sum_weighted_strip::<1>(first, terms.clone(), &mut store),
                2 | 4 => self.sum_weighted_strip::<2>(first, terms.clone(), &mut store),
                _ => self.sum_weighted_strip::<3>(first, terms.clone(), &mut store),
            };
        }
    }

    #[inline(always)]
    fn sum_weighted_strip<const N: usize>(
        &self,
        first: usize,
        terms: impl Iterator<Item = (usize, f32)>,
        store: &mut impl FnMut(usize, f32x8),
    ) -> usize {
        let mut sums = [f32x8::ZERO; N];
        for (row, weight) in terms {
            let start = row * self.vectors_per_row + first;
            for (sum, vector) in sums.iter_mut().zip(&self.data[start..start + N]) {
                *sum += *vector * f32x8::splat(weight);
            }
        }
        sums.into_iter().enumerate().for_each(|(index, sum)| store(first + index, sum));
        N
    }

    /// Returns `self`ᵀ × `other` in row-major order, including the padding columns.
    pub fn transpose_mul(&self, other: &Self) -> Vec<f64> {
        const ROWS_PER_BLOCK: usize = 128;
        const MAX_TASKS: usize = 16;
        let (width, other_width) = (self.padded_width(), other.padded_width());
        let starts: Vec<usize> = (0..self.row_count()).step_by(ROWS_PER_BLOCK).collect();
        let entries: &[f32] = bytemuck::cast_slice(&self.data);
        let partial_sums =
            starts.par_chunks(starts.len().div_ceil(MAX_TASKS).max(8)).map(|starts| {
                let mut sums = vec![0.0; width * other_width];
                for &start in starts {
                    let rows = start..(start + ROWS_PER_BLOCK).min(self.row_count());
                    for (column, sums) in sums.chunks_exact_mut(other_width).enumerate() {
                        let terms = rows.clone().map(|row| (row, entries[row * width + column]));
                        other.sum_weighted_rows(terms, |index, partial_sum| {
                            let sums = sums[index * LANES..][..LANES].iter_mut();
                            sums.zip(partial_sum.to_array())
                                .for_each(|(sum, x)| *sum += f64::from(x));
                        });
                    }
                }
                sums
            });
        let mut sums = vec![0.0; width * other_width];
        for partial_sum in partial_sums.collect::<Vec<_>>() {
            sums.iter_mut().zip(partial_sum).for_each(|(sum, value)| *sum += value);
        }
        sums
    }

    /// Returns the first `column_count` columns, with each non-zero row scaled to unit norm.
    pub fn normalise_rows(&self, column_count: usize) -> Self {
        let mut normalised = Self::zeros(self.row_count(), column_count);
        normalised.update_rows(|row, scaled| {
            let entries = self.row(row)[..column_count].iter().map(|&entry| f64::from(entry));
            let norm = entries.clone().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
            let scaled: &mut [f32] = bytemuck::cast_slice_mut(scaled);
            scaled.iter_mut().zip(entries).for_each(|(target, x)| *target = (x / norm) as f32);
        });
        normalised
    }
}

/// Sums the lanes in a fixed order. The order of `wide`'s `reduce_add` depends on the target.
#[inline]
pub fn sum_lanes(vector: f32x8) -> f32 {
    let [a, b, c, d, e, f, g, h] = vector.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline]
pub fn dot_product(a: &[f32x8], b: &[f32x8]) -> f32 {
    sum_lanes(a.iter().zip(b).fold(f32x8::ZERO, |sum, (&a, &b)| sum + a * b))
}

#[inline]
pub fn compute_squared_distance(a: &[f32x8], b: &[f32x8]) -> f32 {
    sum_lanes(a.iter().zip(b).fold(f32x8::ZERO, |sum, (&a, &b)| sum + (a - b) * (a - b)))
}
