//! The statistics of a dataset that planning a study needs.

use serde::{Deserialize, Serialize};

use crate::data::Dataset;
use crate::graph::NONE;

/// Counts and hashes of a [`Dataset`], with which the web app can plan a study without the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// The dataset's display name.
    pub name: String,
    /// Whether a generator produced the data.
    pub synthetic: bool,
    /// The fingerprint of the ids, edges, ratings and labels.
    pub hash: String,
    /// The number of nodes.
    pub nodes: u64,
    /// The number of nodes with an edge.
    pub nodes_with_edge: u64,
    /// The number of distinct undirected pairs, without self-loops.
    pub edges: u64,
    /// Whether some edge has no reverse edge.
    pub directed: bool,
    /// The number of ratings.
    pub ratings: u64,
    /// Whether the ratings have more than one distinct value.
    pub ratings_vary: bool,
    /// The number of users with a rating.
    pub raters: u64,
    /// The number of users with a rating and an edge.
    pub raters_with_edge: u64,
    /// The number of nodes with a label and an edge.
    pub labelled_with_edge: u64,
    /// The name and size of each non-empty class.
    pub classes: Vec<(String, u64)>,
    /// The name and hash of each imported set of communities.
    pub imported: Vec<(String, String)>,
    /// The distribution of the ratings, in ascending order: every distinct value if there are at
    /// most 101, and otherwise the percentiles and the two values around the boundary above 0.
    #[serde(default)]
    pub rating_values: Vec<RatingFrequency>,
}

/// One distinct rating value, with its position in the distribution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RatingFrequency {
    /// The rating. It is an `f32` widened, so that every JSON round trip is exact.
    pub value: f64,
    /// The number of ratings with a lower value.
    pub count_below: u64,
    /// The number of ratings with this value.
    pub count: u64,
}

/// Returns the 0-based rank of `percentile` among `count` sorted values.
fn compute_percentile_rank(percentile: u64, count: u64) -> u64 {
    count.saturating_sub(1) * percentile / 100
}

fn summarise_ratings(values: &[f32]) -> Vec<RatingFrequency> {
    // Adding 0 turns -0 into +0.
    let mut sorted: Vec<f32> = values.iter().map(|value| value + 0.0).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let runs = || sorted.chunk_by(|a, b| a == b);
    let (is_complete, total) = (runs().nth(101).is_none(), sorted.len() as u64);
    let first_positive = sorted.partition_point(|&value| value < f32::MIN_POSITIVE) as u64;
    let (mut summary, mut count_below, mut percentile) = (Vec::new(), 0, 0);
    for run in runs() {
        let (count, first_percentile) = (run.len() as u64, percentile);
        let end = count_below + count;
        while percentile <= 100 && compute_percentile_rank(percentile, total) < end {
            percentile += 1;
        }
        let is_boundary = first_positive == count_below || first_positive == end;
        if is_complete || is_boundary || percentile > first_percentile {
            summary.push(RatingFrequency { value: run[0].into(), count_below, count });
        }
        count_below = end;
    }
    summary
}

impl DataSummary {
    /// Computes the summary of `data`.
    pub fn from_dataset(data: &Dataset) -> Self {
        let graph = &data.graph;
        let count = |predicate: &dyn Fn(u32) -> bool| {
            graph.nodes().filter(|&node| predicate(node)).count() as u64
        };
        let has_edge = |node| graph.degree(node) > 0;
        let has_rating =
            |node| data.ratings.as_ref().is_some_and(|r| !r.rated_items().get(node).is_empty());
        let has_label =
            |node| data.labels.as_ref().is_some_and(|l| l.of_nodes()[node as usize] != NONE);
        let classes = data.labels.iter().flat_map(|l| l.classes().iter().zip(l.class_sizes()));
        let imported = data.imported.iter().map(|imported| {
            let lists = imported.communities.member_lists();
            let [offsets, members] = [lists.offsets(), lists.items()]
                .map(|array| xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(array)));
            (imported.name.clone(), format!("{offsets:016x}{members:016x}"))
        });
        Self {
            name: data.name.clone(),
            synthetic: data.synthetic,
            hash: data.fingerprint(),
            nodes: graph.node_count() as u64,
            nodes_with_edge: count(&has_edge),
            edges: graph.edge_count() as u64,
            directed: graph.directions().is_some(),
            ratings: data.ratings.as_ref().map_or(0, |ratings| ratings.len() as u64),
            ratings_vary: data
                .ratings
                .iter()
                .flat_map(|r| r.values().windows(2))
                .any(|pair| pair[0] != pair[1]),
            raters: count(&has_rating),
            raters_with_edge: count(&|node| has_rating(node) && has_edge(node)),
            labelled_with_edge: count(&|node| has_label(node) && has_edge(node)),
            classes: classes
                .filter(|c| c.1 > 0)
                .map(|(name, size)| (name.into(), size as u64))
                .collect(),
            imported: imported.collect(),
            rating_values: summarise_ratings(data.ratings.as_ref().map_or(&[], |r| r.values())),
        }
    }

    /// Returns the rating at `percentile`, from 0 to 100; `None` without [`Self::rating_values`].
    pub(crate) fn find_rating_percentile(&self, percentile: u64) -> Option<f64> {
        let rank = compute_percentile_rank(percentile, self.ratings);
        let entry = self.rating_values.iter().find(|entry| rank < entry.count_below + entry.count);
        entry.map(|entry| entry.value)
    }

    /// Returns a lower and an upper bound on the number of ratings below `threshold`. They are
    /// equal unless [`Self::rating_values`] omits values next to `threshold`.
    pub fn count_ratings_below(&self, threshold: f32) -> (u64, u64) {
        let (values, threshold) = (&self.rating_values, f64::from(threshold));
        let (below, above) = values.split_at(values.partition_point(|v| v.value < threshold));
        let lower = below.last().map_or(0, |entry| entry.count_below + entry.count);
        match above.first() {
            Some(entry) if entry.value == threshold => (entry.count_below, entry.count_below),
            Some(entry) => (lower, entry.count_below),
            None => (lower, lower),
        }
    }

    /// Returns the number of labelled nodes.
    pub fn count_labelled_nodes(&self) -> u64 {
        self.classes.iter().map(|(_, size)| size).sum()
    }
}
