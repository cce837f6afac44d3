//! The general-purpose sparse accumulator: sums by integer key, without hashing.

use std::ops::AddAssign;

/// Sums for the keys `0..key_count`. Iteration and clearing visit only the touched keys.
pub struct SparseSums<T = f32> {
    sums: Vec<T>,
    active_keys: Vec<u32>,
}

impl SparseSums {
    /// Creates `f32` sums. It is not generic, so that a float literal cannot select `f64`.
    pub fn new(key_count: usize) -> Self {
        Self::with_key_count(key_count)
    }
}

impl<T: Copy + Default + PartialEq + AddAssign> SparseSums<T> {
    /// Creates sums of any numeric type.
    pub fn with_key_count(key_count: usize) -> Self {
        Self { sums: vec![T::default(); key_count], active_keys: Vec::new() }
    }

    /// Adds `value`, which must be positive, to the sum of `key`.
    #[inline]
    pub fn add(&mut self, key: u32, value: T) {
        let sum = &mut self.sums[key as usize];
        if *sum == T::default() {
            self.active_keys.push(key);
        }
        *sum += value;
    }

    /// Returns the sum of `key`, or 0 if it is untouched.
    #[inline]
    pub fn get(&self, key: u32) -> T {
        self.sums[key as usize]
    }

    /// The touched keys, in order of first use.
    pub fn keys(&self) -> &[u32] {
        &self.active_keys
    }

    /// Iterates over `(key, sum)` for the touched keys, in order of first use.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (u32, T)> + '_ {
        self.active_keys.iter().map(|&key| (key, self.get(key)))
    }

    /// Resets every sum to 0.
    pub fn clear(&mut self) {
        self.active_keys.drain(..).for_each(|key| self.sums[key as usize] = T::default());
    }
}
