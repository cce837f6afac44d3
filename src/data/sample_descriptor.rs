//! The registry entry of a built-in sample.

use super::Dataset;
use crate::Result;
use crate::progress::Progress;
use crate::settings::{Descriptor, Settings};

/// Describes a classic graph or a generator, and builds its dataset.
pub struct SampleDescriptor {
    /// The name, summary, source and settings.
    pub about: &'static Descriptor,
    /// The optional parts of the dataset that it fills.
    pub contents: SampleContents,
    /// Whether the data is generated.
    pub synthetic: bool,
    /// Estimates the total number of nodes, edges and ratings, which is checked against the limits.
    pub(super) estimate_size: fn(&Settings) -> f64,
    pub(super) generate: fn(&Settings, &mut dyn Progress) -> Result<Dataset>,
}

/// The optional parts of a sample's [`Dataset`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleContents {
    /// Whether it has item ratings.
    pub ratings: bool,
    /// Whether it has class labels.
    pub labels: bool,
    /// Whether it has ground-truth communities.
    pub truth: bool,
}

impl SampleContents {
    pub(super) const GRAPH_ONLY: Self = Self { ratings: false, labels: false, truth: false };
    pub(super) const LABELS_AND_TRUTH: Self = Self { ratings: false, labels: true, truth: true };
}
