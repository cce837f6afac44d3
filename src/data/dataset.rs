//! A graph with its node ids, ratings, labels and ground truth.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Labels, Ratings};
use crate::graph::{Communities, Csr, Graph, Ids};

/// The name that selects the ground-truth communities in place of a detector.
pub const GROUND_TRUTH_NAME: &str = "truth";

/// The input of a study. All fields index nodes in the order of [`Self::ids`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    /// The display name, used in headings.
    pub name: String,
    /// Whether the data is generated. Every result on it is then marked as synthetic.
    pub synthetic: bool,
    /// The external id of each node.
    pub ids: Ids,
    /// The display name of each node, if the input has any. An empty name falls back to the id.
    pub names: Option<Vec<String>>,
    /// The graph.
    pub graph: Graph,
    /// Item ratings, whose users are the nodes.
    pub ratings: Option<Ratings>,
    /// The class labels of some or all nodes.
    pub labels: Option<Labels>,
    /// The ground-truth communities, if known.
    pub truth: Option<Communities>,
    /// Communities computed by other programs, which each comparison evaluates like a detector's.
    pub imported: Vec<ImportedCommunities>,
}

/// Communities computed by another program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedCommunities {
    /// The name of their rows in the results.
    pub name: String,
    /// The communities.
    pub communities: Communities,
}

/// Returns `name`, followed by " (synthetic)" if `is_synthetic` is set.
pub(crate) fn add_synthetic_suffix(name: &str, is_synthetic: bool) -> String {
    format!("{name}{}", if is_synthetic { " (synthetic)" } else { "" })
}

impl Dataset {
    /// Creates a dataset that has only `graph`. Each node's id is its index.
    pub fn from_graph(name: &str, graph: Graph) -> Self {
        let ids = Ids::numbered(0, graph.node_count());
        Self { name: name.to_owned(), ids, graph, ..Self::default() }
    }

    /// Returns the display name of `node`, or its id if it has none.
    ///
    /// # Panics
    ///
    /// Panics if `node` is out of range.
    pub fn display_name(&self, node: u32) -> &str {
        let name = self.names.as_ref().map(|names| names[node as usize].as_str());
        name.filter(|name| !name.is_empty()).unwrap_or_else(|| self.ids.get(node))
    }

    /// Returns a hash (128-bit XXH3, in hexadecimal) of the ids, edges, ratings and labels. It does
    /// not depend on the format, name or row order of the input files.
    pub fn fingerprint(&self) -> String {
        let mut hasher = FingerprintHasher(Xxh3Default::new());
        hasher.hash_ids(&self.ids);
        hasher.hash_csr(self.graph.adjacency());
        hasher.hash_slice(self.graph.weights().unwrap_or_default());
        hasher.hash_slice(self.graph.directions().unwrap_or_default());
        for &(node, weight) in self.graph.loops() {
            hasher.hash_slice(&[node.into(), weight]);
        }
        if let Some(ratings) = &self.ratings {
            hasher.hash_ids(ratings.item_ids());
            hasher.hash_csr(ratings.rated_items());
            hasher.hash_slice(ratings.values());
        }
        if let Some(labels) = &self.labels {
            hasher.hash_ids(labels.classes());
            hasher.hash_slice(labels.of_nodes());
        }
        format!("{:032x}", hasher.0.digest128())
    }
}

struct FingerprintHasher(Xxh3Default);

impl FingerprintHasher {
    fn hash_slice<T: bytemuck::NoUninit>(&mut self, values: &[T]) {
        self.0.update(&(values.len() as u64).to_le_bytes());
        self.0.update(bytemuck::cast_slice(values));
    }

    fn hash_csr(&mut self, lists: &Csr) {
        self.hash_slice(lists.offsets());
        self.hash_slice(lists.items());
    }

    fn hash_ids(&mut self, ids: &Ids) {
        ids.iter().for_each(|id| self.hash_slice(id.as_bytes()));
    }
}
