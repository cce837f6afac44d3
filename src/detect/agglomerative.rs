//! Greedy agglomerative clustering: repeatedly merges the two adjacent clusters with the largest
//! modularity gain.
//!
//! It is deterministic: among equal gains, the newest cluster merges first. The dendrogram is cut
//! at its maximum modularity, or at `k`.
//!
//! # Complexity
//! O(n²) at worst for n nodes, because each merge scans the merged cluster's neighbours.
//!
//! Source: Clauset, Newman and Moore (2004).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let pairs = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]];
//! let detector = detect::build(&"agglomerative".parse()?)?;
//! let found = detector.detect(&Graph::from_pairs(6, pairs)?, 0, &mut Unwatched)?;
//! assert_eq!(found.dendrogram.unwrap().cut(2), found.communities);
//! # Ok::<(), commlab::Error>(())
//! ```

use std::collections::BinaryHeap;

use super::dendrogram::{CUT_SETTING, Dendrogram};
use super::multilevel::compute_strengths_with_loops;
use super::{Detection, Detector, DetectorDescriptor, Observer, build_cost_limit_error};
use crate::Result;
use crate::graph::Graph;
use crate::settings::Descriptor;
use crate::util::sort_key::encode_sort_key;
use crate::util::text::format_thousands;

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "agglomerative",
        title: "Agglomerative",
        summary: "Starts from singletons and repeatedly merges the two clusters with the largest \
                  modularity gain. The result is a dendrogram that can be cut at any level.",
        source: "Clauset, Newman and Moore, Physical Review E 70, 2004",
        settings: &[CUT_SETTING],
    },
    overlapping: false,
    version: 1,
    build: |settings| Box::new(AgglomerativeDetector { k: settings.get_optional("k") }),
};

const MAX_NODES: usize = 100_000;

struct AgglomerativeDetector {
    k: Option<usize>,
}

impl Detector for AgglomerativeDetector {
    fn detect(&self, graph: &Graph, _seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let node_count = graph.node_count();
        if node_count > MAX_NODES {
            let [node_count, max_nodes] =
                [node_count, MAX_NODES].map(|count| format_thousands(count as u64));
            let limit = format!("it has {node_count} nodes, and the limit is {max_nodes}");
            return Err(build_cost_limit_error(
                DESCRIPTOR.about.name,
                &limit,
                "use louvain or leiden",
            ));
        }
        let (mut clusters, mut merge_edges) = (AgglomerationState::new(graph), Vec::new());
        while let Some((_, cluster, partner)) = clusters.merge_candidates.pop() {
            if clusters.parents[cluster as usize] != cluster {
                continue;
            }
            if clusters.parents[partner as usize] == partner {
                merge_edges.push(clusters.merge_clusters(cluster, partner));
                observer.report(merge_edges.len() as f64 / node_count as f64)?;
            } else {
                clusters.push_best_merge(cluster);
            }
        }
        Ok(Detection::from_dendrogram(Dendrogram::from_merge_edges(graph, merge_edges), self.k))
    }
}

/// Clusters indexed in order of creation. A pair's gain is constant until either cluster merges, so
/// each cluster queues its best merge with an older one, and recomputes it only if that partner has
/// merged.
struct AgglomerationState {
    /// The cluster that each one was merged into, or its own index.
    parents: Vec<u32>,
    /// The edge weights to other clusters, which may have been merged since.
    neighbour_weights: Vec<Vec<(u32, f64)>>,
    strengths: Vec<f64>,
    /// One node of each cluster.
    representatives: Vec<u32>,
    volume: f64,
    /// `(gain, cluster, partner)`.
    merge_candidates: BinaryHeap<(i64, u32, u32)>,
    /// A zeroed buffer for summing the weights per cluster. `neighbour_weights` is compacted in
    /// place and serves as the list of touched keys, so a `SparseSums` would add a copy.
    weight_sums: Vec<f64>,
}

impl AgglomerationState {
    fn new(graph: &Graph) -> Self {
        let strengths = compute_strengths_with_loops(graph);
        let mut clusters = Self {
            parents: graph.nodes().collect(),
            neighbour_weights: graph
                .nodes()
                .map(|node| graph.weighted_neighbours(node).collect())
                .collect(),
            volume: strengths.iter().sum(),
            strengths,
            representatives: graph.nodes().collect(),
            merge_candidates: BinaryHeap::new(),
            weight_sums: vec![0.0; 2 * graph.node_count()],
        };
        graph.nodes().for_each(|node| clusters.push_best_merge(node));
        clusters
    }

    fn find_root(&mut self, mut cluster: u32) -> u32 {
        while self.parents[cluster as usize] != cluster {
            let grandparent = self.parents[self.parents[cluster as usize] as usize];
            self.parents[cluster as usize] = grandparent;
            cluster = grandparent;
        }
        cluster
    }

    fn push_best_merge(&mut self, cluster: u32) {
        let mut neighbour_weights = std::mem::take(&mut self.neighbour_weights[cluster as usize]);
        neighbour_weights.retain_mut(|(other, weight)| {
            *other = self.find_root(*other);
            let is_new = self.weight_sums[*other as usize] == 0.0;
            self.weight_sums[*other as usize] += *weight;
            is_new && *other != cluster
        });
        self.weight_sums[cluster as usize] = 0.0;
        let (volume_fraction, mut best) = (self.strengths[cluster as usize] / self.volume, None);
        for (other, weight) in &mut neighbour_weights {
            *weight = std::mem::take(&mut self.weight_sums[*other as usize]);
            let gain = *weight - volume_fraction * self.strengths[*other as usize];
            best = best.max((*other < cluster).then_some((encode_sort_key(gain), cluster, *other)));
        }
        self.merge_candidates.extend(best);
        self.neighbour_weights[cluster as usize] = neighbour_weights;
    }

    /// Merges two clusters, and returns a node of each.
    fn merge_clusters(&mut self, a: u32, b: u32) -> [u32; 2] {
        let (merged, children) = (self.parents.len() as u32, [a as usize, b as usize]);
        let mut neighbour_weights =
            children.map(|child| std::mem::take(&mut self.neighbour_weights[child]));
        neighbour_weights.sort_by_key(Vec::len);
        let [shorter, mut longer] = neighbour_weights;
        longer.extend(shorter);
        self.neighbour_weights.push(longer);
        self.parents.push(merged);
        children.iter().for_each(|&child| self.parents[child] = merged);
        self.strengths.push(self.strengths[children[0]] + self.strengths[children[1]]);
        self.representatives.push(self.representatives[children[0]]);
        self.push_best_merge(merged);
        children.map(|child| self.representatives[child])
    }
}
