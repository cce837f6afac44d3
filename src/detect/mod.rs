//! Community detectors: one module each, and the registry that lists them.

mod agglomerative;
mod bigclam;
mod clique_percolation;
mod deepwalk;
mod dendrogram;
mod descriptor;
mod detector;
mod divisive;
mod ego_splitting;
mod game_theoretic;
mod infomap;
mod k_clustering;
mod label_propagation;
mod large_components;
mod leiden;
mod louvain;
mod multilevel;
mod observer;
mod registry;
mod seed_stability;
mod spectral;
mod worklist;

pub use dendrogram::{ClusterMerge, Dendrogram};
pub use descriptor::DetectorDescriptor;
pub use detector::{Detection, Detector};
use detector::{build_cost_limit_error, create_detector_rng};
pub use observer::{Observer, ProgressOnlyObserver, Step};
pub use registry::{PAPER_DETECTORS, REGISTRY, build};
pub(crate) use registry::{PREFERENCE_ORDER, find_descriptor};
pub use seed_stability::stability;
