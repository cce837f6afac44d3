//! k-clustering: k-means on a two-dimensional spectral embedding.
//!
//! Each node's entries in the three leading eigenvectors, normalised to unit length, lie on a
//! hemisphere, which is projected onto the second and third axes. Two dimensions separate only a
//! few communities; [`spectral`](super::spectral) is the same method with k dimensions.
//!
//! # Complexity
//! O(m + nk) per iteration for n nodes and m edges.
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let pairs = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]];
//! let detector = detect::build(&"k-clustering:k=2".parse()?)?;
//! let found = detector.detect(&Graph::from_pairs(6, pairs)?, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.members(0), [0, 1, 2]);
//! # Ok::<(), commlab::Error>(())
//! ```

use super::DetectorDescriptor;
use super::spectral::{SETTINGS, SpectralClustering};
use crate::settings::Descriptor;

const NAME: &str = "k-clustering";

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: NAME,
        title: "k-clustering",
        summary: "Embeds the graph in two dimensions, by its second and third eigenvectors, and \
                  clusters the points with k-means.",
        source: "Fortunato, Physics Reports 486, 2010, on partitional clustering",
        settings: SETTINGS,
    },
    overlapping: false,
    version: 2,
    build: |settings| Box::new(SpectralClustering::new(NAME, settings, true)),
};
