//! The metadata and constructor of a built-in detector.

use super::Detector;
use crate::settings::{Descriptor, Settings};

/// An entry of the [`REGISTRY`](super::REGISTRY).
#[derive(Debug)]
pub struct DetectorDescriptor {
    /// Its name, summary, source and settings.
    pub about: &'static Descriptor,
    /// Whether a node can be in several of its communities.
    pub overlapping: bool,
    /// Incremented whenever the result for a given seed changes, which invalidates cached outputs.
    pub version: u32,
    /// Creates the detector from validated settings.
    pub build: fn(&Settings) -> Box<dyn Detector>,
}
