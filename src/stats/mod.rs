//! Estimates, standard errors and hypothesis tests.

pub mod estimates;
pub mod friedman_distribution;
pub mod influence;
pub mod rank_tests;
