//! The inverse of a dense symmetric positive definite matrix, by Cholesky factorisation.
//!
//! Every sum has a fixed order and no multiplication is fused with an addition, so the result has
//! the same bits on every target.

use std::array;
use std::ops::Range;

use wide::f32x4;

use crate::Result;
use crate::progress::Progress;

/// The side of a tile, which is also the number of SIMD lanes.
const TILE_SIZE: usize = 4;
/// Factor entries below this magnitude are set to 0, because subnormal products are slow.
const FLUSH_THRESHOLD: f32 = 1e-15;

type MatrixTile = [[f32; TILE_SIZE]; TILE_SIZE];

/// A row-major square matrix, padded to a multiple of [`TILE_SIZE`] rows and columns.
pub struct TiledMatrix {
    vectors: Vec<f32x4>,
    tile_count: usize,
}

impl TiledMatrix {
    /// Creates an identity matrix with at least `size` rows.
    pub fn identity(size: usize) -> Self {
        let tile_count = size.div_ceil(TILE_SIZE);
        let vectors = vec![f32x4::ZERO; TILE_SIZE * tile_count * tile_count];
        let mut matrix = Self { vectors, tile_count };
        (0..TILE_SIZE * tile_count).for_each(|index| matrix.row_mut(index)[index] = 1.0);
        matrix
    }

    #[inline]
    fn row_vectors(&self, row: usize) -> &[f32x4] {
        &self.vectors[row * self.tile_count..][..self.tile_count]
    }

    /// One row, with its padding.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        bytemuck::cast_slice(self.row_vectors(row))
    }

    /// One row, with its padding.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.vectors[row * self.tile_count..][..self.tile_count])
    }

    fn get_tile(&self, row: usize, column: usize) -> MatrixTile {
        array::from_fn(|offset| self.row_vectors(TILE_SIZE * row + offset)[column].to_array())
    }

    fn set_tile(&mut self, row: usize, column: usize, tile: MatrixTile) {
        for (offset, values) in tile.into_iter().enumerate() {
            self.vectors[(TILE_SIZE * row + offset) * self.tile_count + column] = values.into();
        }
    }

    /// Returns the dot products of the rows of tile row `row` with those of `other`'s tile row
    /// `other_row`, over the tile columns `columns`.
    fn multiply_rows(
        &self,
        row: usize,
        other: &Self,
        other_row: usize,
        columns: Range<usize>,
    ) -> MatrixTile {
        let length = columns.len();
        let right: [_; TILE_SIZE] = array::from_fn(|offset| {
            &other.row_vectors(TILE_SIZE * other_row + offset)[columns.start..][..length]
        });
        let mut tile = MatrixTile::default();
        // Two rows at a time need eight accumulators, which fit the registers of every target.
        for first in [0, 2] {
            let upper = &self.row_vectors(TILE_SIZE * row + first)[columns.start..][..length];
            let lower = &self.row_vectors(TILE_SIZE * row + first + 1)[columns.start..][..length];
            let mut sums = [[f32x4::ZERO; TILE_SIZE]; 2];
            let rows = upper.iter().zip(lower).zip(right[0]).zip(right[1]).zip(right[2]);
            for (((((&x, &y), &a), &b), &c), &d) in rows.zip(right[3]) {
                let [s, t] = sums;
                sums = [
                    [s[0] + x * a, s[1] + x * b, s[2] + x * c, s[3] + x * d],
                    [t[0] + y * a, t[1] + y * b, t[2] + y * c, t[3] + y * d],
                ];
            }
            for (values, sums) in tile[first..].iter_mut().zip(sums) {
                for (value, sum) in values.iter_mut().zip(sums) {
                    let [a, b, c, d] = sum.to_array();
                    *value = (a + b) + (c + d);
                }
            }
        }
        tile
    }

    /// Inverts a positive definite matrix, of which only the lower triangle is read.
    ///
    /// # Errors
    /// Returns the error of `progress`, if it cancels.
    ///
    /// # Complexity
    /// O(n³) time and O(n²) memory for n rows.
    pub fn invert(mut self, progress: &mut dyn Progress) -> Result<Self> {
        let tile_count = self.tile_count;
        let mut report_row = |phase: usize, row: usize| {
            progress.report((phase * tile_count + row) as f64 / (3 * tile_count) as f64)
        };
        // A = L Lᵀ, with L in place of A.
        for row in 0..tile_count {
            report_row(0, row)?;
            for column in 0..=row {
                let product = self.multiply_rows(row, &self, column, 0..column);
                let residual = subtract_tiles(self.get_tile(row, column), product);
                let tile = if column == row {
                    factorise_tile(residual)
                } else {
                    solve_tile(residual, self.get_tile(column, column))
                };
                self.set_tile(row, column, tile);
            }
        }
        // U Lᵀ = I, with the upper triangular U in place of I.
        let mut upper = Self::identity(TILE_SIZE * tile_count);
        for row in 0..tile_count {
            report_row(1, row)?;
            for column in row..tile_count {
                let product = upper.multiply_rows(row, &self, column, row..column);
                let residual = subtract_tiles(upper.get_tile(row, column), product);
                upper.set_tile(row, column, solve_tile(residual, self.get_tile(column, column)));
            }
        }
        // A⁻¹ = U Uᵀ, in place of L.
        for row in 0..tile_count {
            report_row(2, row)?;
            for column in 0..=row {
                let tile = upper.multiply_rows(row, &upper, column, row..tile_count);
                self.set_tile(row, column, tile);
                self.set_tile(column, row, array::from_fn(|i| array::from_fn(|j| tile[j][i])));
            }
        }
        Ok(self)
    }
}

fn subtract_tiles(left: MatrixTile, right: MatrixTile) -> MatrixTile {
    array::from_fn(|i| array::from_fn(|j| left[i][j] - right[i][j]))
}

/// Returns the lower triangular Cholesky factor of `tile`.
fn factorise_tile(tile: MatrixTile) -> MatrixTile {
    let mut factor = MatrixTile::default();
    for i in 0..TILE_SIZE {
        for j in 0..=i {
            let residual = (0..j).fold(tile[i][j], |sum, k| sum - factor[i][k] * factor[j][k]);
            factor[i][j] = if i == j { residual.sqrt() } else { residual / factor[j][j] };
        }
    }
    factor
}

/// Solves X `factor`ᵀ = `tile` for X, given a lower triangular `factor`.
fn solve_tile(mut tile: MatrixTile, factor: MatrixTile) -> MatrixTile {
    for j in 0..TILE_SIZE {
        for row in &mut tile {
            let value = (0..j).fold(row[j], |sum, k| sum - row[k] * factor[j][k]) / factor[j][j];
            row[j] = if value.abs() < FLUSH_THRESHOLD { 0.0 } else { value };
        }
    }
    tile
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Unwatched;

    #[test]
    fn product_with_inverse_is_identity_for_every_padding() {
        let get_entry = |i: usize, j: usize| 1.0 / (1 + i.abs_diff(j)) as f32;
        for size in [0, 1, 2, 3, 4, 5, 38] {
            let mut matrix = TiledMatrix::identity(size);
            for i in 0..size {
                (0..=i).for_each(|j| matrix.row_mut(i)[j] = get_entry(i, j));
            }
            let inverse = matrix.invert(&mut Unwatched).unwrap();
            for (i, j) in (0..size * size).map(|index| (index / size, index % size)) {
                let product: f32 = (0..size).map(|k| get_entry(i, k) * inverse.row(k)[j]).sum();
                assert!((product - f32::from(i == j)).abs() < 1e-5, "size {size}: {product}");
            }
        }
    }
}
