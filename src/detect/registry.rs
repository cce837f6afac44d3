//! The list of built-in detectors, and lookup by name.

use super::{
    Detector, DetectorDescriptor, agglomerative, bigclam, clique_percolation, deepwalk, divisive,
    ego_splitting, game_theoretic, infomap, k_clustering, label_propagation, leiden, louvain,
    spectral,
};
use crate::Result;
use crate::settings::{Spec, find_registry_entry};

/// Every built-in detector.
pub static REGISTRY: &[DetectorDescriptor] = &[
    louvain::DESCRIPTOR,
    spectral::DESCRIPTOR,
    label_propagation::DESCRIPTOR,
    ego_splitting::DESCRIPTOR,
    bigclam::DESCRIPTOR,
    leiden::LEIDEN_DESCRIPTOR,
    infomap::DESCRIPTOR,
    leiden::SMART_LOCAL_MOVING_DESCRIPTOR,
    clique_percolation::DESCRIPTOR,
    game_theoretic::DESCRIPTOR,
    agglomerative::DESCRIPTOR,
    divisive::DESCRIPTOR,
    k_clustering::DESCRIPTOR,
    deepwalk::DEEPWALK_DESCRIPTOR,
    deepwalk::GEMSEC_DESCRIPTOR,
];

/// The names of the five detectors that the paper compares, which are a study's default.
pub const PAPER_DETECTORS: [&str; 5] =
    ["louvain", "spectral", "label-propagation", "ego-splitting", "bigclam"];

/// The order in which a verdict prefers statistically tied detectors: by typical run time, except
/// that label propagation follows the modularity methods because it can collapse to one community.
pub(crate) const PREFERENCE_ORDER: [&str; 15] = [
    "louvain",
    "leiden",
    "label-propagation",
    "smart-local-moving",
    "infomap",
    "ego-splitting",
    "k-clustering",
    "game-theoretic",
    "spectral",
    "clique-percolation",
    "agglomerative",
    "bigclam",
    "deepwalk",
    "gemsec",
    "divisive",
];

/// Finds the descriptor of the detector `name` in the [`REGISTRY`].
pub(crate) fn find_descriptor(name: &str) -> Result<&'static DetectorDescriptor> {
    find_registry_entry("detector", name, REGISTRY, |descriptor| descriptor.about.name)
}

/// Creates the detector that `spec` describes.
///
/// # Errors
/// Returns [`Error::Setting`](crate::Error::Setting) for an unknown detector or an invalid setting.
pub fn build(spec: &Spec) -> Result<Box<dyn Detector>> {
    let descriptor = find_descriptor(spec.name())?;
    Ok((descriptor.build)(&descriptor.about.validate_spec(spec)?))
}
