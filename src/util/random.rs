//! Seeded random number generation, identical on native targets and in WebAssembly.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// The random number generator of the whole crate.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Creates a generator from `seed`.
pub fn create_rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// Derives an independent seed for `purpose` and `index`, so that draws for one purpose do not
/// affect those for another.
pub fn derive_seed(seed: u64, purpose: &str, index: u64) -> u64 {
    use xxhash_rust::xxh3::xxh3_64_with_seed;
    xxh3_64_with_seed(&index.to_le_bytes(), xxh3_64_with_seed(purpose.as_bytes(), seed))
}

/// Returns a uniformly random permutation of `0..count`.
pub fn sample_permutation(count: usize, rng: &mut Rng) -> Vec<u32> {
    let mut order: Vec<u32> = (0..count as u32).collect();
    order.shuffle(rng);
    order
}

/// Samples a standard normal value by the Box-Muller transform. `libm` makes it bit-identical on
/// all targets.
pub fn sample_standard_normal(rng: &mut Rng) -> f64 {
    let radius = (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
    radius * libm::cos(std::f64::consts::TAU * rng.random::<f64>())
}
