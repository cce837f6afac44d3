//! The largest eigenvalue of a symmetric matrix and its eigenvector, by the Lanczos method.
//!
//! A second pass recomputes the basis instead of storing it, so memory is four vectors.

/// The convergence tolerance on the residual, relative to the eigenvalue.
const TOLERANCE: f64 = 1e-11;
/// The iteration limit. Long paths and grids reach it, because their eigengap is nearly 0.
const MAX_STEPS: usize = 1500;

/// Returns the leading eigenvalue and unit eigenvector of the matrix that `multiply(vector,
/// product)` applies. The matrix must be non-negative and irreducible, like the adjacency matrix of
/// a connected graph, so the eigenvector is positive.
///
/// # Complexity
/// At most 2 × [`MAX_STEPS`] calls of `multiply`.
pub fn compute_leading_eigenpair(
    size: usize,
    multiply: impl Fn(&[f64], &mut [f64]),
) -> (f64, Vec<f64>) {
    let mut basis = LanczosBasis::new(size);
    let (mut diagonal, mut off_diagonal) = (Vec::new(), Vec::new());
    let mut next_check = 4;
    let (value, coefficients) = loop {
        let (alpha, beta) = basis.compute_next_vector(&multiply);
        diagonal.push(alpha);
        let exhausted = beta <= TOLERANCE * diagonal[0] || diagonal.len() == MAX_STEPS;
        if exhausted || diagonal.len() == next_check {
            let (value, coefficients) = compute_tridiagonal_eigenpair(&diagonal, &off_diagonal);
            if exhausted || beta * coefficients[coefficients.len() - 1] <= TOLERANCE * value {
                break (value, coefficients);
            }
            next_check += 2 + next_check / 8;
        }
        off_diagonal.push(beta);
    };
    let (mut basis, mut vector) = (LanczosBasis::new(size), vec![0.0; size]);
    for (step, coefficient) in coefficients.iter().enumerate() {
        if step > 0 {
            basis.compute_next_vector(&multiply);
        }
        vector.iter_mut().zip(&basis.current).for_each(|(sum, entry)| *sum += coefficient * entry);
    }
    vector.iter_mut().for_each(|entry| *entry = entry.abs());
    normalise_vector(&mut vector);
    (value, vector)
}

struct LanczosBasis {
    previous: Vec<f64>,
    current: Vec<f64>,
    product: Vec<f64>,
    beta: f64,
}

impl LanczosBasis {
    fn new(size: usize) -> Self {
        let current = vec![1.0 / (size as f64).sqrt(); size];
        Self { previous: vec![0.0; size], current, product: vec![0.0; size], beta: 0.0 }
    }

    /// Advances to the next basis vector, and returns the next diagonal and off-diagonal entries of
    /// the tridiagonal matrix.
    fn compute_next_vector(&mut self, multiply: &impl Fn(&[f64], &mut [f64])) -> (f64, f64) {
        multiply(&self.current, &mut self.product);
        let alpha: f64 = self.product.iter().zip(&self.current).map(|(a, b)| a * b).sum();
        for ((next, current), product) in
            self.previous.iter_mut().zip(&self.current).zip(&self.product)
        {
            *next = product - alpha * current - self.beta * *next;
        }
        std::mem::swap(&mut self.previous, &mut self.current);
        self.beta = normalise_vector(&mut self.current);
        (alpha, self.beta)
    }
}

/// Scales a non-zero `vector` to unit norm, and returns its previous norm.
fn normalise_vector(vector: &mut [f64]) -> f64 {
    let norm = vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    if norm > 0.0 {
        let scale = 1.0 / norm;
        vector.iter_mut().for_each(|entry| *entry *= scale);
    }
    norm
}

/// Returns the leading eigenpair of the symmetric tridiagonal matrix T, whose `off_diagonal`
/// entries are positive. Bisection finds the smallest shift s for which sI - T is positive
/// definite, and inverse iteration with that matrix finds the eigenvector.
fn compute_tridiagonal_eigenpair(diagonal: &[f64], off_diagonal: &[f64]) -> (f64, Vec<f64>) {
    let size = diagonal.len();
    let mut pivots = vec![0.0; size];
    let mut factorise = |shift: f64| {
        (0..size).all(|row| {
            let above = if row == 0 {
                0.0
            } else {
                off_diagonal[row - 1] * off_diagonal[row - 1] / pivots[row - 1]
            };
            pivots[row] = shift - diagonal[row] - above;
            pivots[row] > 0.0
        })
    };
    let max_of = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
    let mut low = max_of(diagonal);
    let mut high = (low + 2.0 * max_of(off_diagonal)) * (1.0 + 1e-14) + f64::MIN_POSITIVE.sqrt();
    while high - low > 2e-14 * high.max(1e-100) {
        let middle = low.midpoint(high);
        *(if factorise(middle) { &mut high } else { &mut low }) = middle;
    }
    factorise(high);
    let mut vector = vec![0.0; size];
    vector[0] = 1.0;
    for _ in 0..3 {
        for row in 1..size {
            vector[row] += off_diagonal[row - 1] / pivots[row - 1] * vector[row - 1];
        }
        for row in (0..size).rev() {
            let below = vector.get(row + 1).map_or(0.0, |below| off_diagonal[row] * below);
            vector[row] = (vector[row] + below) / pivots[row];
        }
        normalise_vector(&mut vector);
    }
    (high, vector)
}
