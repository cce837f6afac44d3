//! Small dense square matrices.
//!
//! Linear algebra libraries select kernels by CPU, which changes the rounding. These routines
//! determine communities, so they must be bit-identical on every target.

use std::ops::{Index, IndexMut};

/// A row-major square matrix.
#[derive(Clone)]
pub struct SquareMatrix {
    size: usize,
    entries: Vec<f64>,
}

impl Index<(usize, usize)> for SquareMatrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.entries[row * self.size + column]
    }
}

impl IndexMut<(usize, usize)> for SquareMatrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.entries[row * self.size + column]
    }
}

impl SquareMatrix {
    pub fn from_fn(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        Self {
            size,
            entries: (0..size * size).map(|index| entry(index / size, index % size)).collect(),
        }
    }

    fn identity(size: usize) -> Self {
        Self::from_fn(size, |row, column| f64::from(row == column))
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.size..][..self.size]
    }

    pub fn transpose(&self) -> Self {
        Self::from_fn(self.size, |row, column| self[(column, row)])
    }

    pub fn multiply(&self, other: &Self) -> Self {
        let mut entries = vec![0.0; self.entries.len()];
        for (row, sums) in entries.chunks_exact_mut(self.size).enumerate() {
            for (inner_index, factor) in self.row(row).iter().enumerate() {
                sums.iter_mut().zip(other.row(inner_index)).for_each(|(sum, x)| *sum += factor * x);
            }
        }
        Self { size: self.size, entries }
    }

    /// Returns a matrix W with W G Wᵀ = I, where `self` is the Gram matrix G of some vectors. The
    /// rows of W are the coefficients of an orthonormal basis. A vector that is linearly dependent
    /// on earlier ones within `tolerance` gets a norm below 1, so its rounding error is not
    /// amplified.
    pub fn compute_whitening_matrix(&self, tolerance: f64) -> Self {
        let (mut residual, mut transform) = (self.clone(), Self::identity(self.size));
        for pivot in 0..self.size {
            let squared_norm =
                residual[(pivot, pivot)].max(0.0) + tolerance * self[(pivot, pivot)] + 1e-100;
            for row in pivot + 1..self.size {
                let factor = residual[(row, pivot)] / squared_norm;
                for matrix in [&mut residual, &mut transform] {
                    let [upper, lower] = matrix.row_pair_mut(pivot, row);
                    lower.iter_mut().zip(upper).for_each(|(x, above)| *x -= factor * *above);
                }
            }
            (0..=pivot).for_each(|column| transform[(pivot, column)] /= squared_norm.sqrt());
        }
        transform
    }

    fn row_pair_mut(&mut self, upper: usize, lower: usize) -> [&mut [f64]; 2] {
        let (head, tail) = self.entries.split_at_mut(lower * self.size);
        [&mut head[upper * self.size..][..self.size], &mut tail[..self.size]]
    }

    /// Returns the eigenvalues of a symmetric matrix in descending order, and its eigenvectors as
    /// rows, to `f32` precision. It uses the Jacobi eigenvalue algorithm.
    ///
    /// # Complexity
    /// O(n³) per sweep for n rows.
    pub fn compute_eigenpairs(mut self) -> (Vec<f64>, Self) {
        const MAX_SWEEPS: usize = 50;
        let size = self.size;
        let tolerance = 1e-8 * self.entries.iter().fold(0.0, |max, x| x.abs().max(max));
        let mut vectors = Self::identity(size);
        for _ in 0..MAX_SWEEPS {
            let mut rotated = false;
            for (p, q) in (0..size).flat_map(|p| (p + 1..size).map(move |q| (p, q))) {
                if self[(p, q)].abs() > tolerance {
                    self.apply_jacobi_rotation(p, q, &mut vectors);
                    rotated = true;
                }
            }
            if !rotated {
                break;
            }
        }
        let mut order: Vec<usize> = (0..size).collect();
        order.sort_by(|&a, &b| self[(b, b)].total_cmp(&self[(a, a)]));
        let values = order.iter().map(|&index| self[(index, index)]).collect();
        (values, Self::from_fn(size, |row, column| vectors[(order[row], column)]))
    }

    /// Applies the rotation that zeroes the entry (`p`, `q`) to this matrix and to `vectors`.
    fn apply_jacobi_rotation(&mut self, p: usize, q: usize, vectors: &mut Self) {
        let (first, second, off_diagonal) = (self[(p, p)], self[(q, q)], self[(p, q)]);
        let cotangent = (second - first) / (2.0 * off_diagonal);
        let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let sine = tangent * cosine;
        for matrix in [&mut *self, vectors] {
            let [upper, lower] = matrix.row_pair_mut(p, q);
            for (a, b) in upper.iter_mut().zip(lower) {
                (*a, *b) = (cosine * *a - sine * *b, sine * *a + cosine * *b);
            }
        }
        (self[(p, p)], self[(q, q)]) =
            (first - tangent * off_diagonal, second + tangent * off_diagonal);
        (self[(p, q)], self[(q, p)]) = (0.0, 0.0);
        for other in 0..self.size {
            (self[(other, p)], self[(other, q)]) = (self[(p, other)], self[(q, other)]);
        }
    }
}
