//! The [`Detector`] trait and its result type.

use serde::{Deserialize, Serialize};

use super::{Dendrogram, Observer};
use crate::graph::{Communities, Graph};
use crate::util::random::{Rng, create_rng, derive_seed};
use crate::util::text::format_thousands;
use crate::{Error, Result};

/// A community detection algorithm. Implement it to use a custom detector in a study.
pub trait Detector: Send + Sync {
    /// Detects the communities of `graph`. The result must be a deterministic function of `graph`
    /// and `seed`.
    ///
    /// # Errors
    /// Returns the error of `observer` if it cancels, or [`Error::Data`] if `graph` exceeds the
    /// detector's cost limit.
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection>;
}

/// A detector's result with its diagnostics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// The detected communities.
    pub communities: Communities,
    /// Named values about the run, such as the chosen `k` or the number of rounds.
    pub diagnostics: Vec<(String, f64)>,
    /// Warnings and remarks to show with the result.
    pub notes: Vec<String>,
    /// The dendrogram that the communities were cut from, if the detector builds one.
    pub dendrogram: Option<Dendrogram>,
}

impl From<Communities> for Detection {
    fn from(communities: Communities) -> Self {
        Self { communities, ..Self::default() }
    }
}

impl Detection {
    /// Cuts `dendrogram` into `k` communities, or at its maximum modularity if `k` is `None`.
    pub(super) fn from_dendrogram(dendrogram: Dendrogram, k: Option<usize>) -> Self {
        let communities =
            dendrogram.cut(k.unwrap_or_else(|| dendrogram.find_best_community_count()));
        let (count, mut notes) = (communities.len(), Vec::new());
        if k.is_some_and(|k| k != count) {
            let [min_count, max_count] = [dendrogram.min_community_count(), dendrogram.leaf_count]
                .map(|count| format_thousands(count as u64));
            notes.push(format!(
                "The dendrogram has cuts of {min_count} to {max_count} communities; k was clamped \
                 to that range."
            ));
        }
        Self { notes, dendrogram: Some(dendrogram), ..communities.into() }
            .with_diagnostic("k", count as f64)
    }

    /// Returns this result with the diagnostic `name` appended.
    #[must_use]
    pub fn with_diagnostic(mut self, name: &str, value: f64) -> Self {
        self.diagnostics.push((name.to_owned(), value));
        self
    }

    /// Returns the value of the diagnostic `name`, if the detector reported it.
    pub fn diagnostic(&self, name: &str) -> Option<f64> {
        self.diagnostics.iter().find(|(key, _)| key == name).map(|(_, value)| *value)
    }

    /// Adds a note if most of the non-isolated nodes are in one community, or in none.
    pub(super) fn with_degeneracy_warnings(mut self, graph: &Graph) -> Self {
        const WARNING_THRESHOLD_PERCENT: f64 = 80.0;
        let (mut non_isolated_count, mut uncovered_count) = (0, 0);
        for (neighbours, memberships) in
            graph.adjacency().iter().zip(self.communities.membership_lists().iter())
        {
            non_isolated_count += usize::from(!neighbours.is_empty());
            uncovered_count += usize::from(!neighbours.is_empty() & memberships.is_empty());
        }
        let largest_size = self.communities.iter().next().map_or(0, <[u32]>::len);
        for (count, prefix) in [
            (largest_size, "The result is degenerate: one community contains"),
            (uncovered_count, "Coverage is low: the communities exclude"),
        ] {
            let percent = 100.0 * count as f64 / non_isolated_count as f64;
            if non_isolated_count > 0 && percent >= WARNING_THRESHOLD_PERCENT {
                self.notes.push(format!("{prefix} {percent:.1}% of the non-isolated nodes."));
            }
        }
        self
    }
}

/// Returns the detector's RNG, derived from `seed`. Its stream must differ from that of a graph
/// generator with the same seed, or the visit order would undo the generator's shuffle and follow
/// the planted communities.
pub(super) fn create_detector_rng(seed: u64) -> Rng {
    create_rng(derive_seed(seed, "detector", 0))
}

/// Creates the error for a graph that exceeds the cost `limit` of the detector `name`.
pub(super) fn build_cost_limit_error(name: &str, limit: &str, alternative: &str) -> Error {
    Error::Data(format!("{name} is too costly for this graph: {limit}; {alternative}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dendrogram_is_cut_at_k_or_at_maximum_modularity() {
        let graph = Graph::from_pairs(4, [[0, 1], [2, 3], [1, 2]]).unwrap();
        let dendrogram = Dendrogram::from_merge_edges(&graph, [[0, 1], [2, 3], [1, 2]]);
        for (k, expected, note_count) in [(None, 2, 0), (Some(3), 3, 0), (Some(9), 4, 1)] {
            let detection = Detection::from_dendrogram(dendrogram.clone(), k);
            assert_eq!(
                (detection.communities.len(), detection.notes.len()),
                (expected, note_count)
            );
        }
    }
}
