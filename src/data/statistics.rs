//! Summary statistics of a dataset, as `inspect` and the web app show them.

use serde::{Deserialize, Serialize};

use super::Dataset;

/// The maximum length of [`DatasetStatistics::class_sizes`].
const MAX_LISTED_CLASSES: usize = 100;

/// Counts of a dataset's contents. A count is 0 if the dataset lacks that part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetStatistics {
    /// The dataset's name.
    pub name: String,
    /// Whether a generator produced the dataset.
    pub synthetic: bool,
    /// Nodes, isolated ones included.
    #[serde(rename = "nodes")]
    pub node_count: usize,
    /// Distinct undirected pairs, without self-loops.
    #[serde(rename = "edges")]
    pub edge_count: usize,
    /// Nodes with a self-loop.
    #[serde(rename = "self_loops")]
    pub self_loop_count: usize,
    /// Whether some edge is not reciprocated.
    pub directed: bool,
    /// Whether some edge has a weight other than 1.
    pub weighted: bool,
    /// Nodes without a neighbour.
    #[serde(rename = "isolated_nodes")]
    pub isolated_node_count: usize,
    /// The maximum number of neighbours.
    pub max_degree: usize,
    /// Connected components, isolated nodes included.
    #[serde(rename = "components")]
    pub component_count: usize,
    /// Nodes in the largest component.
    #[serde(rename = "largest_component")]
    pub largest_component_size: usize,
    /// Distinct pairs of a user and an item.
    #[serde(rename = "ratings")]
    pub rating_count: usize,
    /// Nodes with a rating.
    #[serde(rename = "raters")]
    pub rater_count: usize,
    /// Rated items.
    #[serde(rename = "items")]
    pub item_count: usize,
    /// The lowest and the highest rating.
    pub rating_range: Option<[f32; 2]>,
    /// Nodes with a label.
    #[serde(rename = "labels")]
    pub labelled_node_count: usize,
    /// Distinct labels.
    #[serde(rename = "classes")]
    pub class_count: usize,
    /// The largest classes, up to 100, with their sizes.
    pub class_sizes: Vec<(String, usize)>,
    /// Ground-truth communities.
    #[serde(rename = "true_communities")]
    pub true_community_count: usize,
    /// Nodes in a ground-truth community.
    #[serde(rename = "true_community_nodes")]
    pub true_community_node_count: usize,
    /// The name and the community count of each imported result.
    pub imported: Vec<(String, usize)>,
    /// The dataset's [fingerprint](Dataset::fingerprint).
    pub fingerprint: String,
}

impl DatasetStatistics {
    /// Computes the statistics of `dataset`.
    pub fn from_dataset(dataset: &Dataset) -> Self {
        let Dataset { graph, ratings, labels, truth, .. } = dataset;
        let degrees = || graph.nodes().map(|node| graph.degree(node));
        let component_sizes = graph.compute_component_sizes();
        let values = || ratings.iter().flat_map(|ratings| ratings.values()).copied();
        let mut classes: Vec<(&str, usize)> =
            labels.iter().flat_map(|l| l.classes().iter().zip(l.class_sizes())).collect();
        classes.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        Self {
            name: dataset.name.clone(),
            synthetic: dataset.synthetic,
            node_count: graph.node_count(),
            edge_count: graph.edge_count(),
            self_loop_count: graph.loops().len(),
            directed: graph.directions().is_some(),
            weighted: graph.weights().is_some(),
            isolated_node_count: degrees().filter(|&degree| degree == 0).count(),
            max_degree: degrees().max().unwrap_or_default(),
            component_count: component_sizes.len(),
            largest_component_size: component_sizes.into_iter().max().unwrap_or_default() as usize,
            rating_count: ratings.as_ref().map_or(0, |ratings| ratings.len()),
            rater_count: ratings
                .iter()
                .flat_map(|r| r.rated_items().iter())
                .filter(|items| !items.is_empty())
                .count(),
            item_count: ratings.as_ref().map_or(0, |ratings| ratings.item_ids().len()),
            rating_range: values().reduce(f32::min).zip(values().reduce(f32::max)).map(Into::into),
            labelled_node_count: classes.iter().map(|class| class.1).sum(),
            class_count: classes.len(),
            class_sizes: classes
                .iter()
                .take(MAX_LISTED_CLASSES)
                .map(|&(name, size)| (name.to_owned(), size))
                .collect(),
            true_community_count: truth.as_ref().map_or(0, |truth| truth.len()),
            true_community_node_count: truth.as_ref().map_or(0, |truth| truth.covered_count()),
            imported: dataset
                .imported
                .iter()
                .map(|imported| (imported.name.clone(), imported.communities.len()))
                .collect(),
            fingerprint: dataset.fingerprint(),
        }
    }
}
