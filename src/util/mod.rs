//! General utilities: seeded random number generation, text formatting and an LRU cache.

pub mod csv;
pub mod random;
pub mod sort_key;
pub mod text;
