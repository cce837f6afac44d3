//! Spectral clustering: k-means on the leading eigenvectors of the normalised adjacency matrix.
//!
//! Regularisation adds the mean degree to every degree. Without it, the eigenvectors of a social
//! graph localise on small, weakly attached subgraphs and leave one giant cluster. Eigenvectors
//! with a non-positive eigenvalue separate adjacent nodes, and are excluded.
//!
//! # Complexity
//! O(mk + nk²) time per iteration and O(nk) memory, for n nodes and m edges.
//!
//! Sources: Ng, Jordan and Weiss (2001); Qin and Rohe (2013) for regularisation.
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let pairs = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]];
//! let detector = detect::build(&"spectral:k=2".parse()?)?;
//! let found = detector.detect(&Graph::from_pairs(6, pairs)?, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.members(0), [0, 1, 2]);
//! # Ok::<(), commlab::Error>(())
//! ```

use super::large_components::{
    LargeComponentSubgraph, define_k_setting, partition_large_components,
};
use super::{
    Detection, Detector, DetectorDescriptor, Observer, build_cost_limit_error, create_detector_rng,
};
use crate::Result;
use crate::graph::{AdjacencyView, Graph};
use crate::linalg::dense::DenseMatrix;
use crate::linalg::eigenvectors::{EigenOptions, Eigenpairs, SparseSymmetricMatrix};
use crate::progress::{Progress, map_progress_range};
use crate::settings::{Descriptor, Setting, SettingType, Settings};
use crate::util::random::Rng;
use crate::util::text::format_thousands;

const NAME: &str = "spectral";

pub(super) const SETTINGS: &[Setting] = &[
    define_k_setting(256),
    Setting {
        name: "regularisation",
        help: "The multiple of the mean degree that is added to each degree. Higher values \
               suppress small, weakly attached subgraphs; 0 is the unregularised method.",
        kind: SettingType::Number { min: 0.0, max: 10.0 },
        default: "1",
    },
    Setting {
        name: "iterations",
        help: "The number of matrix products after which the eigensolver stops. Graphs with a \
               large diameter need more.",
        kind: SettingType::Count { min: 10, max: 100_000 },
        default: "300",
    },
];

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: NAME,
        title: "Spectral",
        summary: "Embeds the nodes by the leading eigenvectors of the normalised adjacency \
                  matrix, and clusters them with k-means.",
        source: "Ng, Jordan and Weiss, NIPS 2001; Qin and Rohe, NIPS 2013",
        settings: SETTINGS,
    },
    overlapping: false,
    version: 2,
    build: |settings| Box::new(SpectralClustering::new(NAME, settings, false)),
};

/// The residual norm at which an eigenvector is accurate enough for k-means.
const RESIDUAL_TOLERANCE: f64 = 1e-3;
/// The maximum of nodes × eigenvectors, which limits their memory to about 3 GB.
const MAX_MATRIX_ENTRIES: u64 = 250_000_000;
/// An eigenvalue below this fraction of the largest is treated as 0.
const ZERO_EIGENVALUE_TOLERANCE: f64 = 1e-3;

pub(super) struct SpectralClustering {
    name: &'static str,
    k: Option<usize>,
    regularisation: f64,
    max_iterations: u32,
    /// Whether the embedding has 2 dimensions instead of k.
    is_two_dimensional: bool,
}

impl Detector for SpectralClustering {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        partition_large_components(graph, self.k, observer, |subgraph, k, observer| {
            let rng = &mut create_detector_rng(seed);
            let eigenpairs = self.compute_eigenpairs(
                subgraph,
                if self.is_two_dimensional { 3 } else { k },
                rng,
                observer,
            )?;
            let Eigenpairs { values, vectors, residual, product_count } = eigenpairs;
            let positive_count =
                values.partition_point(|&value| value > ZERO_EIGENVALUE_TOLERANCE * values[0]);
            let (mut points, mut axis_eigenvalues) =
                (vectors.normalise_rows(positive_count), &values[..positive_count]);
            drop(vectors);
            if self.is_two_dimensional {
                points = DenseMatrix::from_fn(points.row_count(), 2, |row, axis| {
                    points.row(row)[axis + 1]
                });
                axis_eigenvalues = axis_eigenvalues.get(1..).unwrap_or_default();
            }
            subgraph.emit_embedding(&points, axis_eigenvalues, observer);
            let mut detection =
                Detection::from(subgraph.cluster_embedding(&points, k, rng, observer)?);
            if residual > RESIDUAL_TOLERANCE {
                detection.notes.push(format!(
                    "The eigenvectors are approximate (residual {residual:.4} after \
                     {product_count} iterations); increase iterations."
                ));
            }
            let detection = detection.with_diagnostic("iterations", product_count.into());
            Ok(detection.with_diagnostic("residual", residual).with_degeneracy_warnings(graph))
        })
    }
}

impl SpectralClustering {
    pub fn new(name: &'static str, settings: &Settings, is_two_dimensional: bool) -> Self {
        Self {
            name,
            k: settings.get_optional("k"),
            regularisation: settings.get("regularisation"),
            max_iterations: settings.get("iterations"),
            is_two_dimensional,
        }
    }

    /// Checks that `vector_count` eigenvectors of `node_count` nodes fit in [`MAX_MATRIX_ENTRIES`].
    fn check_matrix_size(&self, node_count: u64, vector_count: u64) -> Result<()> {
        if node_count * vector_count <= MAX_MATRIX_ENTRIES {
            return Ok(());
        }
        let nodes = format_thousands(node_count);
        let (limit, alternative) = if self.is_two_dimensional {
            // The number of eigenvectors does not depend on k.
            let max_nodes = format_thousands(MAX_MATRIX_ENTRIES / vector_count);
            (format!("it has {nodes} nodes, and the limit is {max_nodes}"), "use louvain or leiden")
        } else {
            let max_k = MAX_MATRIX_ENTRIES / node_count;
            (format!("with {nodes} nodes the limit on k is {max_k}"), "lower k, or use leiden")
        };
        Err(build_cost_limit_error(self.name, &limit, alternative))
    }

    fn compute_eigenpairs(
        &self,
        subgraph: &LargeComponentSubgraph,
        count: usize,
        rng: &mut Rng,
        progress: &mut dyn Progress,
    ) -> Result<Eigenpairs> {
        self.check_matrix_size(subgraph.nodes.len() as u64, count as u64)?;
        let options = EigenOptions {
            count,
            tolerance: RESIDUAL_TOLERANCE,
            max_products: self.max_iterations,
        };
        let matrix = build_normalised_adjacency(subgraph.edges(), self.regularisation);
        matrix.compute_leading_eigenpairs(options, rng, &mut map_progress_range(progress, 0.0, 0.8))
    }
}

/// Builds the matrix of edge weights divided by the geometric mean of their endpoints' regularised
/// strengths.
fn build_normalised_adjacency(edges: AdjacencyView, regularisation: f64) -> SparseSymmetricMatrix {
    const MIN_ENTRY_VALUE: f64 = 1e-15;
    let mut scales = edges.compute_strengths();
    let tau = regularisation * scales.iter().sum::<f64>() / scales.len() as f64;
    scales.iter_mut().for_each(|strength| *strength = 1.0 / (*strength + tau).sqrt());
    let mut values = Vec::with_capacity(edges.lists.items().len());
    for node in edges.nodes() {
        edges.for_each_neighbour(node, |other, weight| {
            let value = weight * (scales[node as usize] * scales[other as usize]);
            values.push(if value < MIN_ENTRY_VALUE { 0.0 } else { value as f32 });
        });
    }
    SparseSymmetricMatrix { pattern: edges.lists, values }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Spec;

    #[test]
    fn two_dimensional_cost_error_names_its_detector_and_node_limit() {
        let settings = DESCRIPTOR.about.validate_spec(&Spec::from_name(NAME)).unwrap();
        let detector = SpectralClustering::new("k-clustering", &settings, true);
        assert_eq!(detector.check_matrix_size(83_333_333, 3), Ok(()));
        assert_eq!(
            detector.check_matrix_size(83_333_334, 3).unwrap_err().to_string(),
            "k-clustering is too costly for this graph: it has 83,333,334 nodes, and the limit is \
             83,333,333; use louvain or leiden"
        );
    }
}
