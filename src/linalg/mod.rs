//! Dense and sparse linear algebra with a fixed order of summation.

pub mod cholesky;
pub mod dense;
pub mod eigenvectors;
pub mod lanczos;
pub mod simd_math;
pub mod square_matrix;
