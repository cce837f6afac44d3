//! DeepWalk and GEMSEC: learn node embeddings from random walks, and cluster them with k-means.
//!
//! DeepWalk uses negative sampling instead of the paper's hierarchical softmax. GEMSEC also moves
//! each embedding toward its cluster centre, with increasing weight; the centres are updated by one
//! k-means iteration per epoch instead of by gradient descent. Transition probabilities are
//! proportional to edge weights. More or longer walks reduce the variance of the embeddings.
//!
//! # Complexity
//! O(nodes × `walks` × `length` × `window` × `dimensions`).
//!
//! Sources: Perozzi, Al-Rfou and Skiena (2014); Rozemberczki, Davies, Sarkar and Sutton (2019).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let clique = |from: u32| (from..from + 6).flat_map(move |a| (from..a).map(move |b| [a, b]));
//! let graph = Graph::from_pairs(12, clique(0).chain(clique(6)).chain([[5, 6]]))?;
//! let found = detect::build(&"deepwalk:k=2".parse()?)?.detect(&graph, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.members(0), [0, 1, 2, 3, 4, 5]);
//! # Ok::<(), commlab::Error>(())
//! ```

use rand::RngExt;

use super::large_components::{
    LargeComponentSubgraph, define_k_setting, partition_large_components,
};
use super::{
    Detection, Detector, DetectorDescriptor, Observer, Step, build_cost_limit_error,
    create_detector_rng,
};
use crate::Result;
use crate::graph::{AdjacencyView, Graph};
use crate::linalg::dense::{DenseMatrix, dot_product};
use crate::ml::k_means::{KMeansClustering, fit_k_means};
use crate::ml::skip_gram::SkipGram;
use crate::progress::Unwatched;
use crate::settings::{Descriptor, Setting, SettingType, Settings};
use crate::util::random::{Rng, sample_permutation};
use crate::util::text::format_thousands;

const fn define_count_setting(
    name: &'static str,
    help: &'static str,
    max: u32,
    default: &'static str,
) -> Setting {
    Setting { name, help, kind: SettingType::Count { min: 2, max }, default }
}

const K_SETTING: Setting = define_k_setting(1000);
const WALKS_SETTING: Setting = define_count_setting(
    "walks",
    "The number of walks per node. More reduce the variance of the embeddings.",
    1000,
    "10",
);
const LENGTH_SETTING: Setting =
    define_count_setting("length", "The number of nodes per walk.", 1000, "40");
const WINDOW_SETTING: Setting = define_count_setting(
    "window",
    "The context window, in steps. Larger values capture larger communities.",
    100,
    "5",
);
const DIMENSIONS_SETTING: Setting = define_count_setting(
    "dimensions",
    "The embedding dimension. Graphs with many communities need more.",
    512,
    "32",
);

pub(super) const DEEPWALK_DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "deepwalk",
        title: "DeepWalk",
        summary: "Learns an embedding (a vector) for each node from random walks, as word2vec \
                  does from sentences, and clusters the embeddings with k-means.",
        source: "Perozzi, Al-Rfou and Skiena, KDD 2014",
        settings: &[K_SETTING, WALKS_SETTING, LENGTH_SETTING, WINDOW_SETTING, DIMENSIONS_SETTING],
    },
    overlapping: false,
    version: 2,
    build: |settings| Box::new(WalkEmbeddingDetector::new("deepwalk", settings, 0.0)),
};

pub(super) const GEMSEC_DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "gemsec",
        title: "GEMSEC",
        summary: "DeepWalk with a clustering cost that moves each embedding toward its cluster \
                  centre during training, which makes the clusters compact.",
        source: "Rozemberczki, Davies, Sarkar and Sutton, ASONAM 2019",
        settings: &[
            K_SETTING,
            WALKS_SETTING,
            LENGTH_SETTING,
            WINDOW_SETTING,
            DIMENSIONS_SETTING,
            Setting {
                name: "clustering",
                help: "The final weight of the clustering cost. 0 is DeepWalk.",
                kind: SettingType::Number { min: 0.0, max: 10.0 },
                default: "0.5",
            },
        ],
    },
    overlapping: false,
    version: 2,
    build: |settings| {
        Box::new(WalkEmbeddingDetector::new("gemsec", settings, settings.get("clustering")))
    },
};

/// The learning rate decays linearly from this to 0.
const INITIAL_LEARNING_RATE: f32 = 0.025;
/// The maximum of nodes × walks × length × window × dimensions: a million nodes at the defaults.
const MAX_COST: f64 = 6.4e10;

struct WalkEmbeddingDetector {
    name: &'static str,
    k: Option<usize>,
    walks_per_node: u32,
    walk_length: usize,
    window_size: u32,
    dimensions: usize,
    clustering_weight: f32,
}

impl Detector for WalkEmbeddingDetector {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let cost_per_node = f64::from(self.walks_per_node * self.window_size)
            * (self.walk_length * self.dimensions) as f64;
        if graph.node_count() as f64 * cost_per_node > MAX_COST {
            let [node_count, max_nodes] =
                [graph.node_count() as u64, (MAX_COST / cost_per_node) as u64]
                    .map(format_thousands);
            let limit = format!(
                "it has {node_count} nodes, and with these settings the limit is {max_nodes}"
            );
            return Err(build_cost_limit_error(
                self.name,
                &limit,
                "reduce walks or length, or use spectral",
            ));
        }
        partition_large_components(graph, self.k, observer, |subgraph, k, observer| {
            let rng = &mut create_detector_rng(seed);
            let points =
                self.train_embedding(subgraph, k, rng, observer)?.normalise_rows(self.dimensions);
            subgraph.emit_embedding(&points, &[], observer);
            Ok(subgraph.cluster_embedding(&points, k, rng, observer)?.into())
        })
    }
}

impl WalkEmbeddingDetector {
    fn new(name: &'static str, settings: &Settings, clustering_weight: f32) -> Self {
        Self {
            name,
            k: settings.get_optional("k"),
            walks_per_node: settings.get("walks"),
            walk_length: settings.get("length"),
            window_size: settings.get("window"),
            dimensions: settings.get("dimensions"),
            clustering_weight,
        }
    }

    fn train_embedding(
        &self,
        subgraph: &LargeComponentSubgraph,
        k: usize,
        rng: &mut Rng,
        observer: &mut dyn Observer,
    ) -> Result<DenseMatrix> {
        let (edges, node_count, emits_steps) =
            (subgraph.edges(), subgraph.nodes.len(), observer.wants_steps());
        let mut model =
            SkipGram::new(&edges.compute_strengths(), self.dimensions, self.window_size, rng);
        let (walker, mut walk, mut clusters) =
            (RandomWalker::new(edges), Vec::new(), None::<KMeansClustering>);
        for epoch in 0..self.walks_per_node {
            // Clustering starts after the first quarter of the epochs, when the embeddings have
            // structure.
            if self.clustering_weight > 0.0 && epoch > self.walks_per_node / 4 {
                let points = model.vectors.normalise_rows(self.dimensions);
                clusters = match clusters {
                    Some(previous) => Some(previous.run_iteration(&points)),
                    None => fit_k_means(&points, k, false, rng, &mut Unwatched)?.pop(),
                };
            }
            for (index, start) in sample_permutation(node_count, rng).into_iter().enumerate() {
                let progress =
                    (epoch as f32 + index as f32 / node_count as f32) / self.walks_per_node as f32;
                let learning_rate = INITIAL_LEARNING_RATE * (1.0 - progress);
                walker.sample_walk(start, self.walk_length, rng, &mut walk);
                model.train_sequence(&walk, learning_rate, rng);
                if let Some(clusters) = &clusters {
                    move_vectors_toward_centroids(
                        &mut model.vectors,
                        &walk,
                        clusters,
                        learning_rate * self.clustering_weight * progress,
                    );
                }
                if emits_steps {
                    observer.step(Step::Walked {
                        nodes: walk.iter().map(|&n| subgraph.nodes[n as usize]).collect(),
                    });
                }
                if index % 256 == 0 {
                    observer.report(0.8 * f64::from(progress))?;
                }
            }
        }
        Ok(model.vectors)
    }
}

/// Moves the embedding of each of `nodes` by the distance `step` toward its centroid, which is
/// rescaled to the embedding's norm.
fn move_vectors_toward_centroids(
    vectors: &mut DenseMatrix,
    nodes: &[u32],
    clusters: &KMeansClustering,
    step: f32,
) {
    for &node in nodes {
        let centre = clusters.centres.row_vectors(clusters.labels[node as usize] as usize);
        let vector = vectors.row_vectors_mut(node as usize);
        let squared_norm = dot_product(vector, vector);
        let scale = (squared_norm / dot_product(centre, centre).max(1e-12)).sqrt();
        let distance =
            (2.0 * (squared_norm - scale * dot_product(vector, centre))).max(1e-12).sqrt();
        let fraction = (step / distance).min(1.0);
        vector
            .iter_mut()
            .zip(centre)
            .for_each(|(lane, &centre)| *lane += (centre * scale - *lane) * fraction);
    }
}

/// Samples random walks on a graph without isolated nodes.
struct RandomWalker<'a> {
    edges: AdjacencyView<'a>,
    /// The prefix sums of each node's edge weights; empty for an unweighted graph.
    cumulative_weights: Vec<f64>,
}

impl<'a> RandomWalker<'a> {
    fn new(edges: AdjacencyView<'a>) -> Self {
        let mut cumulative_weights = Vec::new();
        for node in edges.nodes().filter(|_| edges.weights.is_some()) {
            let mut sum = 0.0;
            edges.for_each_neighbour(node, |_, weight| {
                sum += weight;
                cumulative_weights.push(sum);
            });
        }
        Self { edges, cumulative_weights }
    }

    fn sample_walk(&self, start: u32, walk_length: usize, rng: &mut Rng, walk: &mut Vec<u32>) {
        let steps = std::iter::successors(Some(start), |&node| {
            let range = self.edges.lists.item_range(node);
            let index = match self.cumulative_weights.get(range.clone()) {
                Some([preceding @ .., total]) => {
                    let sample = rng.random::<f64>() * total;
                    preceding.partition_point(|&sum| sum <= sample)
                }
                _ => rng.random_range(0..range.len() as u32) as usize,
            };
            Some(self.edges.lists.items()[range.start + index])
        });
        walk.clear();
        walk.extend(steps.take(walk_length));
    }
}
