//! Ego-splitting: splits each node into one persona per cluster of its ego-net (the subgraph of its
//! neighbours), partitions the persona graph, and assigns each node to the communities of its
//! personas.
//!
//! The paper truncates ego-nets at 2,000 nodes; here they are complete. A higher `min-size` leaves
//! more nodes uncovered.
//!
//! # Complexity
//! O(m^1.5) for m edges to list all ego-nets, using edges oriented by degree, plus the
//! partitioning.
//!
//! Source: Epasto, Lattanzi and Paes Leme (2017).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let bow_tie = Graph::from_pairs(5, [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 2]])?;
//! let found = detect::build(&"ego-splitting".parse()?)?.detect(&bow_tie, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.of_node(2), [0, 1]);
//! # Ok::<(), commlab::Error>(())
//! ```

use rayon::prelude::*;

use super::label_propagation::PropagationState;
use super::multilevel::renumber_labels;
use super::{
    Detection, Detector, DetectorDescriptor, Observer, ProgressOnlyObserver, Step,
    create_detector_rng, louvain,
};
use crate::Result;
use crate::graph::sparse_accumulator::PREFETCH_BATCH_SIZE;
use crate::graph::{
    AdjacencyView, Communities, Csr, Graph, PREFETCH_NODE_THRESHOLD, WeightedAdjacency,
    prefetch_element,
};
use crate::measure::orient_by_degree;
use crate::progress::{Progress, Unwatched, map_progress_range};
use crate::settings::{AUTO, Descriptor, Setting, SettingType};
use crate::util::random::{Rng, create_rng, derive_seed};

const METHOD_CHOICES: SettingType =
    SettingType::Choice(&["label-propagation", "components", "louvain"]);

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "ego-splitting",
        title: "Ego-splitting",
        summary: "Splits each node into one persona for each cluster of its neighbours, and \
                  partitions the personas, so a node can be in several communities.",
        source: "Epasto, Lattanzi and Paes Leme, KDD 2017",
        settings: &[
            Setting {
                name: "local",
                help: "The method that clusters each ego-net. Components gives the fewest \
                       personas.",
                kind: METHOD_CHOICES,
                default: "label-propagation",
            },
            Setting {
                name: "global",
                help: "The method that partitions the persona graph.",
                kind: METHOD_CHOICES,
                default: "label-propagation",
            },
            Setting {
                name: "min-size",
                help: "Smaller communities are dropped. Automatic is 5, or the size of the \
                       largest if none has 5 nodes.",
                kind: SettingType::Count { min: 1, max: 1_000_000 },
                default: AUTO,
            },
        ],
    },
    overlapping: true,
    version: 2,
    build: |settings| {
        Box::new(EgoSplitting {
            local: PartitionMethod::from_name(settings.get_text("local")),
            global: PartitionMethod::from_name(settings.get_text("global")),
            min_size: settings.get_optional("min-size"),
        })
    },
};

const DEFAULT_MIN_SIZE: usize = 5;
const MAX_PROPAGATION_ROUNDS: u32 = 100;
/// The total degree of the egos in one parallel task.
const ENTRIES_PER_TASK: u32 = 1 << 14;

#[derive(Clone, Copy)]
enum PartitionMethod {
    LabelPropagation,
    Components,
    Louvain,
}

impl PartitionMethod {
    fn from_name(name: &str) -> Self {
        match name {
            "components" => Self::Components,
            "louvain" => Self::Louvain,
            _ => Self::LabelPropagation,
        }
    }

    /// Partitions `edges`, and stores each node's label in `propagation.labels`.
    fn partition_graph(
        self,
        edges: AdjacencyView,
        propagation: &mut PropagationState,
        rng: &mut Rng,
        progress: &mut dyn Progress,
    ) -> Result<()> {
        let observer = &mut ProgressOnlyObserver(progress);
        match self {
            Self::LabelPropagation => {
                _ = propagation.propagate_labels(edges, MAX_PROPAGATION_ROUNDS, rng, observer)?
            }
            Self::Louvain => {
                propagation.labels = louvain::optimize_modularity(
                    edges,
                    &edges.compute_strengths(),
                    1.0,
                    rng,
                    observer,
                )?
                .labels;
            }
            Self::Components => _ = edges.label_components(&mut propagation.labels),
        }
        Ok(())
    }
}

struct EgoSplitting {
    local: PartitionMethod,
    global: PartitionMethod,
    min_size: Option<usize>,
}

impl Detector for EgoSplitting {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let groups =
            self.partition_ego_nets(graph, seed, &mut map_progress_range(observer, 0.0, 0.7))?;
        let personas = PersonaGraph::new(graph, groups);
        let mut propagation = PropagationState::default();
        let (edges, rng) = (personas.adjacency.as_view(), &mut create_detector_rng(seed));
        self.global.partition_graph(
            edges,
            &mut propagation,
            rng,
            &mut map_progress_range(observer, 0.7, 1.0),
        )?;
        let mut labels = std::mem::take(&mut propagation.labels);
        drop(propagation);
        let count = renumber_labels(&mut labels);
        if observer.wants_steps() {
            personas.emit_steps(&labels, observer);
        }
        let owners = personas.owners;
        drop(personas.adjacency);
        let groups =
            Csr::from_entries(count, || labels.iter().copied().zip(owners.iter().copied()));
        let count_nodes = |owners: &[u32]| owners.chunk_by(u32::eq).count();
        let largest_size = groups.iter().map(count_nodes).max().unwrap_or(0);
        let min_size = self.min_size.unwrap_or(DEFAULT_MIN_SIZE.min(largest_size));
        let retained = groups.iter().filter(|owners| count_nodes(owners) >= min_size);
        let mut detection =
            Detection::from(Communities::from_groups(graph.node_count(), retained)?);
        if largest_size == 2 && graph.edge_count() > 1 {
            let note = "The graph has no triangles, so each edge is a separate community.";
            detection.notes.push(note.to_owned());
        }
        let detection = detection.with_diagnostic("personas", owners.len() as f64);
        Ok(detection.with_diagnostic("min_size", min_size as f64).with_degeneracy_warnings(graph))
    }
}

impl EgoSplitting {
    /// Returns, for each adjacency entry, the neighbour's cluster in the node's ego-net.
    fn partition_ego_nets(
        &self,
        graph: &Graph,
        seed: u64,
        progress: &mut dyn Progress,
    ) -> Result<Vec<u32>> {
        let oriented = orient_by_degree(graph.into());
        let offsets = graph.adjacency().offsets();
        let mut splitters: Vec<EgoNetSplitter> = Vec::new();
        splitters.resize_with(rayon::current_num_threads(), EgoNetSplitter::default);
        let (mut groups, mut next_node) = (Vec::with_capacity(graph.adjacency().items().len()), 0);
        while next_node < graph.node_count() {
            let tasks = splitters.iter_mut().map(|splitter| {
                let (first, limit) =
                    (next_node, offsets[next_node].saturating_add(ENTRIES_PER_TASK));
                next_node = offsets.partition_point(|&start| start < limit).min(graph.node_count());
                (splitter, first as u32..next_node as u32)
            });
            let results = tasks.collect::<Vec<_>>().into_par_iter().map(|(splitter, egos)| {
                let mut groups = Vec::new();
                for ego in egos {
                    if graph.node_count() >= PREFETCH_NODE_THRESHOLD
                        && (ego as usize).is_multiple_of(PREFETCH_BATCH_SIZE)
                    {
                        splitter.prefetch_ego_nets(graph, &oriented.lists, ego as usize);
                    }
                    groups.extend(splitter.partition_ego_net(
                        graph,
                        oriented.as_view(),
                        ego,
                        self.local,
                        seed,
                    )?);
                }
                Ok(groups)
            });
            groups.extend(results.collect::<Result<Vec<Vec<u32>>>>()?.into_iter().flatten());
            progress.report(groups.len() as f64 / graph.adjacency().items().len().max(1) as f64)?;
        }
        Ok(groups)
    }
}

/// Per-thread buffers that are reused between ego-nets.
#[derive(Default)]
struct EgoNetSplitter {
    /// Each node's 1-based index among the ego's neighbours, or 0 if it is not one.
    local_indexes: Vec<u32>,
    /// The ego-net's edges: both local indexes, and the entry in the oriented adjacency.
    local_edges: Vec<[u32; 3]>,
    propagation: PropagationState,
}

impl EgoNetSplitter {
    /// Prefetches the memory for splitting the batch of egos that starts at `first`.
    fn prefetch_ego_nets(&self, graph: &Graph, oriented: &Csr, first: usize) {
        /// On a dense graph, further entries would be evicted before they are read.
        const MAX_PREFETCH_ENTRIES: usize = 512;
        let (offsets, end) = (graph.adjacency().offsets(), first + PREFETCH_BATCH_SIZE);
        let entries = offsets[first] as usize..offsets[end.min(graph.node_count())] as usize;
        let neighbours = graph.adjacency().items()[entries].iter().take(MAX_PREFETCH_ENTRIES);
        for &node in neighbours.clone() {
            prefetch_element(oriented.offsets(), node as usize);
            prefetch_element(&self.local_indexes, node as usize);
        }
        for &node in neighbours.clone() {
            prefetch_element(oriented.items(), oriented.offsets()[node as usize] as usize);
        }
        for &node in neighbours {
            let start = oriented.offsets()[node as usize] as usize;
            // Always reading two entries, even beyond this node's list, avoids a branch.
            let successors = oriented.items()[start..].iter().take(2);
            successors.for_each(|&other| prefetch_element(&self.local_indexes, other as usize));
        }
    }

    /// Returns the cluster of each neighbour of `ego`, numbered from 0.
    fn partition_ego_net(
        &mut self,
        graph: &Graph,
        oriented: AdjacencyView,
        ego: u32,
        method: PartitionMethod,
        seed: u64,
    ) -> Result<&[u32]> {
        let neighbours = graph.neighbours(ego);
        let count = if neighbours.len() > 1 {
            self.collect_local_edges(oriented.lists, neighbours)
        } else {
            0
        };
        if count == 0 {
            self.propagation.labels.clear();
            self.propagation.labels.extend(0..neighbours.len() as u32);
            return Ok(&self.propagation.labels);
        }
        let local_edges = &self.local_edges[..count];
        let build_symmetric_lists = |item: fn([u32; 3]) -> [u32; 2]| {
            Csr::from_entries(neighbours.len(), || {
                local_edges
                    .iter()
                    .flat_map(move |&edge| [edge[0], edge[1]].into_iter().zip(item(edge)))
            })
        };
        let weights: Option<Vec<f64>> = oriented.weights.map(|weights| {
            build_symmetric_lists(|[.., entry]| [entry, entry])
                .items()
                .iter()
                .map(|&entry| weights[entry as usize])
                .collect()
        });
        let edges = AdjacencyView {
            lists: &build_symmetric_lists(|[a, b, _]| [b, a]),
            weights: weights.as_deref(),
        };
        let rng = &mut create_rng(derive_seed(seed, "ego", ego.into()));
        method.partition_graph(edges, &mut self.propagation, rng, &mut Unwatched)?;
        renumber_labels(&mut self.propagation.labels);
        Ok(&self.propagation.labels)
    }

    /// Writes the edges among `neighbours` to the start of `local_edges`, and returns their count.
    fn collect_local_edges(&mut self, oriented: &Csr, neighbours: &[u32]) -> usize {
        self.local_indexes.resize(oriented.len(), 0);
        (1..)
            .zip(neighbours)
            .for_each(|(local_index, &node)| self.local_indexes[node as usize] = local_index);
        let mut count = 0;
        for (source_index, &node) in (0..).zip(neighbours) {
            let (start, successors) = (oriented.item_range(node).start as u32, oriented.get(node));
            if self.local_edges.len() < count + successors.len() {
                self.local_edges.resize(count + successors.len(), [0; 3]);
            }
            let (local_edges, local_indexes) = (&mut self.local_edges[..], &self.local_indexes[..]);
            for (entry, &other) in (start..).zip(successors) {
                let local_index = local_indexes[other as usize];
                local_edges[count] = [source_index, local_index.wrapping_sub(1), entry];
                count += usize::from(local_index != 0);
            }
        }
        neighbours.iter().for_each(|&node| self.local_indexes[node as usize] = 0);
        count
    }
}

/// The graph in which each original edge connects one persona of each endpoint.
struct PersonaGraph {
    /// The original node of each persona, in ascending order.
    owners: Vec<u32>,
    adjacency: WeightedAdjacency,
}

impl PersonaGraph {
    fn new(graph: &Graph, mut groups: Vec<u32>) -> Self {
        let mut owners = Vec::new();
        for node in graph.nodes() {
            let groups = &mut groups[graph.adjacency().item_range(node)];
            let (first, last_group) = (owners.len() as u32, groups.iter().max().unwrap_or(&0));
            owners.extend((0..=*last_group).map(|_| node));
            groups.iter_mut().for_each(|group| *group += first);
        }
        let reverse_entries: Vec<u32> = graph.adjacency().iter_reverse_edge_indexes().collect();
        let entries = Csr::from_entries(owners.len(), || groups.iter().copied().zip(0..));
        let weights = graph
            .weights()
            .map(|weights| entries.items().iter().map(|&entry| weights[entry as usize]).collect());
        let lists = entries.map_items(|entry| groups[reverse_entries[entry as usize] as usize]);
        Self { owners, adjacency: WeightedAdjacency { lists, weights } }
    }

    fn emit_steps(&self, labels: &[u32], observer: &mut dyn Observer) {
        let mut lists = self.adjacency.lists.iter();
        for ego_personas in self.owners.chunk_by(u32::eq) {
            let owners_of = |list: &[u32]| list.iter().map(|&p| self.owners[p as usize]).collect();
            let groups = lists.by_ref().take(ego_personas.len()).map(owners_of).collect();
            observer.step(Step::Split { ego: ego_personas[0], groups });
        }
        let edges = self.adjacency.lists.entries().filter(|(a, b)| a < b).map(Into::into).collect();
        observer.step(Step::Personas {
            owners: self.owners.clone(),
            edges,
            labels: labels.to_vec(),
        });
    }
}
