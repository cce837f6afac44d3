//! Clique percolation: a community is the union of the cliques of `size` nodes that are connected
//! through cliques differing in one node.
//!
//! A larger `size` gives smaller, denser communities and covers fewer nodes. Weights and the seed
//! are ignored. A union-find joins each clique's faces, which are its subcliques with one node
//! fewer.
//!
//! # Complexity
//! Time and memory grow with the number of cliques.
//!
//! Source: exactly the communities of Palla, Derényi, Farkas and Vicsek (2005), by the algorithm of
//! Kumpula et al. (2008).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let bow_tie = Graph::from_pairs(5, [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 2]])?;
//! let detector = detect::build(&"clique-percolation:size=3".parse()?)?;
//! assert_eq!(detector.detect(&bow_tie, 0, &mut Unwatched)?.communities.of_node(2), [0, 1]);
//! # Ok::<(), commlab::Error>(())
//! ```

use petgraph::unionfind::UnionFind;

use super::worklist::PROGRESS_NODE_INTERVAL;
use super::{Detection, Detector, DetectorDescriptor, Observer, build_cost_limit_error};
use crate::graph::{AdjacencyView, Communities, Csr, Graph};
use crate::measure::orient_by_degree;
use crate::progress::{Progress, map_progress_range};
use crate::settings::{AUTO, Descriptor, Setting, SettingType};
use crate::util::text::format_thousands;
use crate::{Error, Result};

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "clique-percolation",
        title: "Clique percolation",
        summary: "Joins cliques of one size that share all nodes but one. Nodes can be in \
                  several communities, and those in no such clique are in none.",
        source: "Palla, Derényi, Farkas and Vicsek, Nature 435, 2005",
        settings: &[Setting {
            name: "size",
            help: "The clique size. Larger values give smaller, denser communities. Automatic is \
                   4, or the size of the largest clique if none has 4 nodes.",
            kind: SettingType::Count { min: 2, max: 20 },
            default: AUTO,
        }],
    },
    overlapping: true,
    version: 1,
    build: |settings| Box::new(CliquePercolation { size: settings.get_optional("size") }),
};

const DEFAULT_CLIQUE_SIZE: usize = 4;
/// The maximum number of comparisons for extending all cliques of one size by a node.
const MAX_COMPARISONS: u64 = 4_000_000_000;
/// The maximum number of stored cliques of one size, times that size.
const MAX_STORED_ENTRIES: usize = 60_000_000;

struct CliquePercolation {
    size: Option<usize>,
}

impl Detector for CliquePercolation {
    fn detect(&self, graph: &Graph, _seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let mut size = self.size.unwrap_or(DEFAULT_CLIQUE_SIZE);
        let mut communities =
            percolate_cliques(graph, size, &mut map_progress_range(observer, 0.0, 1.0))?;
        while communities.is_empty() && self.size.is_none() && size > 2 {
            size -= 1;
            communities =
                percolate_cliques(graph, size, &mut map_progress_range(observer, 1.0, 1.0))?;
        }
        let mut detection = Detection::from(communities);
        if detection.communities.is_empty() {
            detection.notes.push(format!("The graph has no clique of {size} nodes."));
        }
        Ok(detection.with_diagnostic("size", size as f64).with_degeneracy_warnings(graph))
    }
}

fn percolate_cliques(
    graph: &Graph,
    size: usize,
    progress: &mut dyn Progress,
) -> Result<Communities> {
    let edges = AdjacencyView { lists: graph.adjacency(), weights: None };
    if size == 2 {
        let mut components = Csr::default();
        edges.find_components(&mut components, &mut Vec::new());
        return Communities::from_groups(
            graph.node_count(),
            components.iter().filter(|c| c.len() > 1),
        );
    }
    let mut cliques = CliqueTable::from_oriented_edges(orient_by_degree(edges).lists);
    while cliques.size < size - 1 {
        cliques = cliques.extend_cliques(&mut map_progress_range(progress, 0.0, 0.0))?;
    }
    let count = cliques.extensions.items().len();
    let (mut sets, mut used) = (UnionFind::<u32>::new(count), vec![false; count]);
    cliques.for_each_extended_clique(progress, |_, faces| {
        for &face in faces {
            sets.union(faces[0], face);
            used[face as usize] = true;
        }
        Ok(())
    })?;
    let labels = sets.into_labeling();
    let faces = Csr::from_entries(count, || {
        labels.iter().copied().zip(0..).filter(|&(_, face)| used[face as usize])
    });
    let groups = faces.iter().filter(|faces| !faces.is_empty()).map(|faces| {
        faces.iter().flat_map(|&face| cliques.clique_nodes(face)).copied().collect::<Vec<u32>>()
    });
    Communities::from_groups(graph.node_count(), groups)
}

/// All cliques of one size. Nodes are ranked by degree, and a clique's extension is its
/// highest-ranked node.
struct CliqueTable {
    size: usize,
    /// For each clique with one node fewer, the sorted nodes that extend it. A clique's index is
    /// its index among these items.
    extensions: Csr,
    /// The indexes of each clique's `size` faces.
    faces: Vec<u32>,
    /// Each clique's `size` nodes.
    nodes: Vec<u32>,
}

impl CliqueTable {
    fn from_oriented_edges(oriented: Csr) -> Self {
        let endpoints: Vec<u32> = oriented.entries().flat_map(<[u32; 2]>::from).collect();
        Self { size: 2, extensions: oriented, faces: endpoints.clone(), nodes: endpoints }
    }

    fn clique_nodes(&self, clique: u32) -> &[u32] {
        &self.nodes[clique as usize * self.size..][..self.size]
    }

    fn build_limit_error(&self, limit: &str) -> Error {
        let limit = format!("listing its cliques of {} nodes {limit}", self.size + 1);
        build_cost_limit_error(
            DESCRIPTOR.about.name,
            &limit,
            "choose a smaller size, or use ego-splitting",
        )
    }

    /// Calls `visit(extension, faces)` for each clique with one more node, in the order of
    /// `faces[0]`, which is the face without the extension.
    fn for_each_extended_clique(
        &self,
        progress: &mut dyn Progress,
        mut visit: impl FnMut(u32, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let face_lists = self.faces.chunks_exact(self.size);
        let comparisons = face_lists
            .clone()
            .flat_map(|faces| &faces[..2])
            .map(|&f| self.extensions.item_range(f).len() as u64);
        if comparisons.sum::<u64>() > MAX_COMPARISONS {
            let limit = format_thousands(MAX_COMPARISONS);
            return Err(
                self.build_limit_error(&format!("exceeds the limit of {limit} comparisons"))
            );
        }
        let (count, mut extended_faces, mut common) = (face_lists.len(), Vec::new(), Vec::new());
        for (clique, faces) in face_lists.enumerate() {
            // Two faces cover all nodes of a clique, so a node that extends both extends the
            // clique.
            intersect_sorted_lists(&self.extensions, [faces[0], faces[1]], &mut common);
            for &[first, second] in &common {
                let extension = self.extensions.items()[first as usize];
                extended_faces.clear();
                extended_faces.extend([clique as u32, first, second]);
                extended_faces.extend(faces[2..].iter().map(|&face| {
                    let offset =
                        self.extensions.get(face).partition_point(|&other| other < extension);
                    (self.extensions.item_range(face).start + offset) as u32
                }));
                visit(extension, &extended_faces)?;
            }
            if clique % PROGRESS_NODE_INTERVAL == 0 {
                progress.report(clique as f64 / count as f64)?;
            }
        }
        Ok(())
    }

    fn extend_cliques(&self, progress: &mut dyn Progress) -> Result<Self> {
        let (size, mut extensions) = (self.size + 1, Csr::default());
        let (mut faces, mut nodes) = (Vec::new(), Vec::new());
        self.for_each_extended_clique(progress, |extension, clique_faces| {
            if faces.len() > MAX_STORED_ENTRIES {
                return Err(self.build_limit_error(&format!(
                    "exceeds the limit of {} cliques",
                    format_thousands((MAX_STORED_ENTRIES / size) as u64)
                )));
            }
            (extensions.len()..clique_faces[0] as usize).for_each(|_| extensions.end_list());
            extensions.push_item(extension);
            faces.extend(clique_faces);
            nodes.extend(self.clique_nodes(clique_faces[0]).iter().chain([&extension]));
            Ok(())
        })?;
        (extensions.len()..self.extensions.items().len()).for_each(|_| extensions.end_list());
        Ok(Self { size, extensions, faces, nodes })
    }
}

/// Fills `common` with the two entry indexes of each item that occurs in both sorted lists of
/// `pair`.
fn intersect_sorted_lists(lists: &Csr, pair: [u32; 2], common: &mut Vec<[u32; 2]>) {
    let ([mut a, mut b], items) = (pair.map(|list| lists.item_range(list)), lists.items());
    common.resize(a.len().min(b.len()), [0; 2]);
    let mut count = 0;
    while !a.is_empty() && !b.is_empty() {
        let (x, y) = (items[a.start], items[b.start]);
        common[count] = [a.start as u32, b.start as u32];
        count += usize::from(x == y);
        a.start += usize::from(x <= y);
        b.start += usize::from(y <= x);
    }
    common.truncate(count);
}
