//! The leading eigenvectors of a sparse symmetric matrix, by Chebyshev-filtered subspace iteration
//! (Zhou, Saad, Tiago and Chelikowsky, 2006).
//!
//! A block method needs no special handling of repeated eigenvalues or disconnected graphs. It
//! stores two blocks of vectors.

use rand::RngExt;
use wide::f32x8;

use super::dense::{DenseMatrix, LANES};
use super::square_matrix::SquareMatrix;
use crate::Result;
use crate::graph::Csr;
use crate::progress::Progress;
use crate::util::random::Rng;

/// The maximum ratio by which a filter amplifies one eigenvector over another. `f32` has the
/// precision to orthogonalise the result.
const MAX_AMPLIFICATION: f64 = 300.0;
const MAX_FILTER_DEGREE: u32 = 24;
/// Long rows are summed in chunks of this size, which limits the `f32` rounding error.
const TERMS_PER_SUM: usize = 1024;
/// The relative rounding error in an inner product.
const ROUNDING_ERROR: f64 = 1e-7;
/// Entries below this magnitude are set to 0, because subnormal arithmetic is slow.
const FLUSH_THRESHOLD: f32 = 1e-18;

/// A symmetric matrix whose eigenvalues lie between -1 and 1.
pub struct SparseSymmetricMatrix<'a> {
    /// The column indexes of each row's non-zero entries.
    pub pattern: &'a Csr,
    pub values: Vec<f32>,
}

/// The options of [`SparseSymmetricMatrix::compute_leading_eigenpairs`].
#[derive(Clone, Copy)]
pub struct EigenOptions {
    pub count: usize,
    /// The iteration has converged when the norm of each residual, Mx - λx, is at most this.
    pub tolerance: f64,
    /// The iteration stops after this many matrix products, even without convergence.
    pub max_products: u32,
}

pub struct Eigenpairs {
    /// The eigenvalues, in descending order.
    pub values: Vec<f64>,
    /// The eigenvectors, as columns. Columns from `values.len()` on are unspecified.
    pub vectors: DenseMatrix,
    pub residual: f64,
    pub product_count: u32,
}

impl SparseSymmetricMatrix<'_> {
    /// Computes the `options.count` largest eigenvalues and their eigenvectors.
    ///
    /// # Errors
    /// Returns the error of `progress`, if it cancels.
    ///
    /// # Complexity
    /// O(mk + nk²) per iteration for n rows, m non-zero entries and k eigenvectors.
    pub fn compute_leading_eigenpairs(
        &self,
        options: EigenOptions,
        rng: &mut Rng,
        progress: &mut dyn Progress,
    ) -> Result<Eigenpairs> {
        // Extra vectors widen the eigengap between the requested and the damped part of the
        // spectrum.
        let width = (options.count + 4 + options.count / 8).next_multiple_of(LANES);
        let size = self.pattern.len();
        if size <= 2 * width {
            return Ok(self.compute_dense_eigenpairs(options.count));
        }
        let mut vectors = DenseMatrix::from_fn(size, width, |_, _| rng.random::<f32>() - 0.5);
        let mut scratch = DenseMatrix::zeros(size, width);
        let (mut filter, mut product_count) =
            (ChebyshevFilter::new(0.0, 1.0, MAX_FILTER_DEGREE), 0);
        self.multiply_add(&vectors, &mut scratch, [1.0, 0.0, 0.0]);
        loop {
            filter.filter_vectors(self, &mut vectors, &mut scratch, &mut |degree: f64| {
                progress.report(
                    ((product_count as f64 + degree) / options.max_products as f64).min(1.0),
                )
            })?;
            let mut values = self.rotate_to_ritz_vectors(&mut vectors, &mut scratch);
            self.multiply_add(&vectors, &mut scratch, [1.0, 0.0, 0.0]);
            product_count += filter.degree + 1;
            // The Ritz values may still underestimate the largest eigenvalue. Its eigenvector has
            // then been amplified little, so a degree of at most the sum of all earlier degrees
            // cannot amplify it too much.
            filter = ChebyshevFilter::new(
                values[width - 1],
                values[0],
                product_count.min(MAX_FILTER_DEGREE),
            );
            values.truncate(options.count);
            let residual = compute_max_residual(&values, &vectors, &scratch);
            if residual <= options.tolerance || product_count >= options.max_products {
                return Ok(Eigenpairs { values, vectors, residual, product_count });
            }
        }
    }

    /// Sets `output` to a·M·`input` + b·`input` + c·`output`.
    fn multiply_add(&self, input: &DenseMatrix, output: &mut DenseMatrix, factors: [f64; 3]) {
        let [a, b, c] = factors.map(|factor| f32x8::splat(factor as f32));
        output.update_rows(|row, out| {
            out.iter_mut()
                .zip(input.row_vectors(row))
                .for_each(|(out, &entry)| *out = b * entry + c * *out);
            let range = self.pattern.item_range(row as u32);
            let columns = self.pattern.items()[range.clone()].chunks(TERMS_PER_SUM);
            for (columns, values) in columns.zip(self.values[range].chunks(TERMS_PER_SUM)) {
                let terms =
                    columns.iter().zip(values).map(|(&index, &value)| (index as usize, value));
                input.sum_weighted_rows(terms, |index, sum| out[index] += a * sum);
            }
        });
    }

    /// Replaces `vectors` by the orthonormal Ritz vectors of their span, and returns the Ritz
    /// values (the Rayleigh-Ritz procedure).
    fn rotate_to_ritz_vectors(
        &self,
        vectors: &mut DenseMatrix,
        scratch: &mut DenseMatrix,
    ) -> Vec<f64> {
        let width = vectors.padded_width();
        let symmetric = |entries: Vec<f64>| {
            SquareMatrix::from_fn(width, |a, b| {
                entries[a * width + b].midpoint(entries[b * width + a])
            })
        };
        self.multiply_add(vectors, scratch, [1.0, 0.0, 0.0]);
        let whitening =
            symmetric(vectors.transpose_mul(vectors)).compute_whitening_matrix(ROUNDING_ERROR);
        let projected = whitening.multiply(&symmetric(vectors.transpose_mul(scratch)));
        let (values, coefficients) =
            projected.multiply(&whitening.transpose()).compute_eigenpairs();
        let coefficients = coefficients.multiply(&whitening);
        let rotation =
            DenseMatrix::from_fn(width, width, |row, column| coefficients[(column, row)] as f32);
        scratch.update_rows(|row, out| {
            rotation.sum_weighted_rows(
                vectors.row(row).iter().copied().enumerate(),
                |index, sum| {
                    out[index] = sum & sum.abs().simd_gt(f32x8::splat(FLUSH_THRESHOLD));
                },
            );
        });
        std::mem::swap(vectors, scratch);
        values
    }

    fn compute_dense_eigenpairs(&self, count: usize) -> Eigenpairs {
        let size = self.pattern.len();
        let mut dense = SquareMatrix::from_fn(size, |_, _| 0.0);
        for ((row, column), &value) in self.pattern.entries().zip(&self.values) {
            dense[(row as usize, column as usize)] = value.into();
        }
        let (mut values, rows) = dense.compute_eigenpairs();
        values.truncate(count);
        let vectors =
            DenseMatrix::from_fn(size, values.len(), |row, column| rows[(column, row)] as f32);
        Eigenpairs { values, vectors, residual: 0.0, product_count: 0 }
    }
}

/// A Chebyshev polynomial that is bounded by ±1 from -1 to a cutoff, and grows rapidly above it.
struct ChebyshevFilter {
    centre: f64,
    radius: f64,
    degree: u32,
}

impl ChebyshevFilter {
    /// Chooses the highest degree, up to `max_degree`, that amplifies `max_eigenvalue` by at most
    /// [`MAX_AMPLIFICATION`].
    fn new(cutoff: f64, max_eigenvalue: f64, max_degree: u32) -> Self {
        let cutoff = cutoff.clamp(-0.5, 1.0);
        let (centre, radius) = ((cutoff - 1.0) / 2.0, (cutoff + 1.0) / 2.0);
        let x = (max_eigenvalue - centre) / radius;
        let (mut degree, mut previous, mut value) = (1, x, 2.0 * x * x - 1.0);
        while value <= MAX_AMPLIFICATION && degree < max_degree {
            (degree, previous, value) = (degree + 1, value, 2.0 * x * value - previous);
        }
        Self { centre, radius, degree }
    }

    /// Filters `vectors`, given their `product` with the matrix, which is overwritten.
    fn filter_vectors(
        &self,
        matrix: &SparseSymmetricMatrix,
        vectors: &mut DenseMatrix,
        product: &mut DenseMatrix,
        report_degree: &mut dyn Progress,
    ) -> Result<()> {
        let (scale, shift) = (1.0 / self.radius, -self.centre / self.radius);
        product.update_rows(|row, out| {
            for (out, &entry) in out.iter_mut().zip(vectors.row_vectors(row)) {
                *out = *out * scale as f32 + entry * shift as f32;
            }
        });
        std::mem::swap(vectors, product);
        for degree in 1..self.degree {
            matrix.multiply_add(vectors, product, [2.0 * scale, 2.0 * shift, -1.0]);
            std::mem::swap(vectors, product);
            report_degree.report(degree.into())?;
        }
        Ok(())
    }
}

fn compute_max_residual(values: &[f64], vectors: &DenseMatrix, product: &DenseMatrix) -> f64 {
    let mut squares = vec![0.0; values.len()];
    for row in 0..vectors.row_count() {
        let entries = vectors.row(row).iter().zip(product.row(row));
        for ((square, value), (&x, &image)) in squares.iter_mut().zip(values).zip(entries) {
            let error = f64::from(image) - value * f64::from(x);
            *square += error * error;
        }
    }
    squares.into_iter().fold(0.0, f64::max).sqrt()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::graph::Graph;
    use crate::progress::Unwatched;
    use crate::util::random::create_rng;

    #[test]
    fn finds_repeated_eigenvalues_of_three_disjoint_cycles() {
        // One size is solved densely and the other by iteration.
        for cycle_length in [10, 40] {
            let pairs = (0..3 * cycle_length)
                .map(|node| [node, node / cycle_length * cycle_length + (node + 1) % cycle_length]);
            let graph = Graph::from_pairs(3 * cycle_length as usize, pairs).unwrap();
            let matrix = SparseSymmetricMatrix {
                pattern: graph.adjacency(),
                values: vec![0.5; 6 * cycle_length as usize],
            };
            let options = EigenOptions { count: 9, tolerance: 1e-5, max_products: 1000 };
            let eigenpairs = matrix
                .compute_leading_eigenpairs(options, &mut create_rng(1), &mut Unwatched)
                .unwrap();

            assert!(eigenpairs.residual <= 1e-5);
            let gram = eigenpairs.vectors.transpose_mul(&eigenpairs.vectors);
            for (a, value) in eigenpairs.values.iter().enumerate() {
                let expected = if a < 3 { 1.0 } else { (TAU / f64::from(cycle_length)).cos() };
                assert!((value - expected).abs() < 1e-5, "{:?}", eigenpairs.values);
                for b in 0..9 {
                    let product = gram[a * eigenpairs.vectors.padded_width() + b];
                    assert!((product - f64::from(a == b)).abs() < 1e-4);
                }
            }
        }
    }
}
