//! The figure kinds other than `steps`, one per module.

pub mod communities;
pub mod compare;
pub mod prediction;
pub mod sandbox;
