//! Agreement between two sets of communities, computed without a dense table of all pairs.

mod covers;
mod intersections;
mod omega;
mod partitions;
mod stability;

use serde::{Deserialize, Serialize};

use intersections::IntersectionCounter;
pub use stability::Stability;

use super::metric_value::{
    MAX_OPERATIONS, MetricValue, NamedMetric, Undefined, build_named_metrics,
};
use crate::graph::{Communities, NONE};

/// Agreement scores, each of which is 1 for identical communities.
///
/// NMI, AMI and ARI require partitions, and treat an uncovered node as a singleton community.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    /// The number of nodes that were scored.
    pub nodes: usize,
    /// Normalised mutual information: divided by the arithmetic mean of the two entropies.
    pub nmi: MetricValue,
    /// Adjusted mutual information, whose expectation is 0 for random partitions.
    pub ami: MetricValue,
    /// The adjusted Rand index: agreement on node pairs, with expectation 0 for random partitions.
    pub ari: MetricValue,
    /// Overlapping NMI by Lancichinetti, Fortunato and Kertész.
    pub onmi_lfk: MetricValue,
    /// Overlapping NMI by McDaid, Greene and Hurley, normalised by the larger entropy.
    pub onmi_mcdaid: MetricValue,
    /// The Omega index of Collins and Dent, which extends ARI to overlapping communities.
    pub omega: MetricValue,
    /// The F1 of each community with its best match, averaged over each side and then both.
    pub f1: MetricValue,
}

impl Agreement {
    /// Computes the agreement of `a` and `b` on all nodes. It is symmetric.
    ///
    /// # Panics
    /// If `a` and `b` have different node counts.
    ///
    /// ```
    /// use commlab::{graph::Communities, measure::Agreement};
    /// let a = Communities::from_groups(6, [vec![0, 1], vec![2, 4], vec![3], vec![5]])?;
    /// let b = Communities::from_groups(6, [vec![0, 2], vec![3, 4], vec![1], vec![5]])?;
    /// let agreement = Agreement::between(&a, &b);
    /// assert!((agreement.onmi_lfk.unwrap() - 0.470025).abs() < 1e-6);
    /// assert!((agreement.onmi_mcdaid.unwrap() - 0.423228).abs() < 1e-6);
    /// # Ok::<(), commlab::Error>(())
    /// ```
    pub fn between(a: &Communities, b: &Communities) -> Self {
        assert_eq!(a.node_count(), b.node_count(), "the node counts must be equal");
        let comparable = check_comparability(a, b);
        let partitions = comparable.and_then(|()| partitions::compute_partition_scores(a, b));
        let covers = comparable.and_then(|()| covers::compute_cover_scores(a, b));
        Self {
            nodes: a.node_count(),
            nmi: partitions.map(|scores| scores.nmi),
            ami: partitions.map(|scores| scores.ami),
            ari: partitions.map(|scores| scores.ari),
            onmi_lfk: covers.map(|scores| scores.lfk),
            onmi_mcdaid: covers.map(|scores| scores.mcdaid),
            omega: comparable.and_then(|()| omega::compute_omega_index(a, b)),
            f1: covers.map(|scores| scores.f1),
        }
    }

    /// Computes the agreement of `detected` with the ground `truth`, on the nodes that `truth`
    /// covers.
    ///
    /// If the node counts differ, a node that one side lacks is uncovered on that side.
    #[expect(clippy::missing_panics_doc, reason = "both sides get the same valid node range")]
    pub fn with_truth(detected: &Communities, truth: &Communities) -> Self {
        let mut count = 0;
        let local_indexes = truth.membership_lists().iter().map(|memberships| {
            count += u32::from(!memberships.is_empty());
            if memberships.is_empty() { NONE } else { count - 1 }
        });
        let local_indexes: Vec<u32> = local_indexes.collect();
        let restricted = |communities: &Communities| {
            let groups = communities.iter().map(|members| {
                let local_indexes =
                    members.iter().filter_map(|&node| local_indexes.get(node as usize).copied());
                local_indexes.filter(|&local_index| local_index != NONE).collect::<Vec<_>>()
            });
            Communities::from_groups(count as usize, groups).expect("local indexes are below count")
        };
        Self::between(&restricted(detected), &restricted(truth))
    }

    /// Returns the scores with their JSON keys and display names.
    pub fn named_metrics(&self) -> [NamedMetric; 7] {
        build_named_metrics([
            ("nmi", "NMI", self.nmi),
            ("ami", "AMI", self.ami),
            ("ari", "ARI", self.ari),
            ("onmi_lfk", "overlapping NMI (LFK)", self.onmi_lfk),
            ("onmi_mcdaid", "overlapping NMI (McDaid)", self.onmi_mcdaid),
            ("omega", "Omega", self.omega),
            ("f1", "average F1", self.f1),
        ])
    }
}

/// Checks that there are nodes, and that counting the intersections needs at most
/// [`MAX_OPERATIONS`].
fn check_comparability(a: &Communities, b: &Communities) -> Result<(), Undefined> {
    let memberships = a.membership_lists().iter().zip(b.membership_lists().iter());
    match memberships.map(|(a, b)| a.len() as u64 * b.len() as u64).sum::<u64>() {
        _ if a.node_count() == 0 => Err(Undefined::NoNodes),
        0..=MAX_OPERATIONS => Ok(()),
        _ => Err(Undefined::TooCostly),
    }
}

/// Returns -p ln p, or 0 for p = 0.
fn compute_entropy_term(probability: f64) -> f64 {
    if probability > 0.0 { -probability * libm::log(probability) } else { 0.0 }
}

fn count_pairs(count: usize) -> u64 {
    count as u64 * (count as u64).saturating_sub(1) / 2
}

/// Returns (`observed` - `expected`) / (`maximum` - `expected`), or 1 if the denominator is 0
/// within rounding error.
fn adjust_for_chance(observed: f64, expected: f64, maximum: f64) -> f64 {
    if maximum - expected > 1e-13 * maximum {
        (observed - expected) / (maximum - expected)
    } else {
        1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_truth_treats_missing_nodes_as_uncovered() {
        let [short, padded, long] = [&[0, 0, 1][..], &[0, 0, 1, NONE, NONE], &[0, 0, 1, 1, 1]]
            .map(Communities::from_labels);
        assert_eq!(Agreement::with_truth(&long, &short), Agreement::with_truth(&long, &padded));
        assert_eq!(Agreement::with_truth(&short, &long), Agreement::with_truth(&padded, &long));
    }
}
