//! The stability of a detector's result across seeds.

use serde::{Deserialize, Serialize};

use super::{Agreement, IntersectionCounter, check_comparability};
use crate::graph::Communities;
use crate::measure::metric_value::{MetricValue, average_defined_values};
use crate::stats::estimates::compute_mean;
use crate::{Error, Result};

/// The agreement between runs of one detector with different seeds.
///
/// Each run is compared with the next, and the last with the first. That estimates the mean over
/// all pairs without bias, in time that is linear in the number of runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stability {
    /// The number of runs.
    pub runs: usize,
    /// The mean of each score.
    pub agreement: Agreement,
    /// For each node, from 0 to 1: the mean Jaccard similarity of its communities in two runs. With
    /// several communities, each is compared with its best match. An uncovered node scores 1 if it
    /// is uncovered in both runs, and 0 if in only one.
    pub nodes: Vec<f64>,
}

impl Stability {
    /// Computes the stability of `runs` on one graph.
    /// [`detect::stability`](crate::detect::stability) also runs the detector.
    ///
    /// # Errors
    /// Returns [`Error::Setting`] for fewer than two runs. Returns [`Error::Data`] if their node
    /// counts differ or are 0, or if they overlap too heavily to compare.
    pub fn from_runs(runs: &[Communities]) -> Result<Self> {
        let pair_count = match runs.len() {
            0 | 1 => return Err(Error::Setting("stability needs at least 2 runs".into())),
            2 => 1,
            count => count,
        };
        let node_count = runs[0].node_count();
        if let Some(run) = runs.iter().find(|run| run.node_count() != node_count) {
            return Err(Error::Data(format!(
                "stability needs runs with equal node counts, found {node_count} and {}",
                run.node_count()
            )));
        }
        let mut nodes = vec![0.0; node_count];
        let mut agreements = Vec::new();
        for (a, b) in runs.iter().zip(runs.iter().cycle().skip(1)).take(pair_count) {
            check_comparability(a, b)
                .map_err(|reason| Error::Data(format!("stability is undefined: {reason}")))?;
            agreements.push(Agreement::between(a, b));
            add_jaccard_scores(a, b, &mut nodes);
            add_jaccard_scores(b, a, &mut nodes);
        }
        nodes.iter_mut().for_each(|sum| *sum = (*sum / (2 * pair_count) as f64).min(1.0));
        let mean_of = |score: fn(&Agreement) -> MetricValue| {
            average_defined_values(agreements.iter().map(score))
        };
        let agreement = Agreement {
            nodes: nodes.len(),
            nmi: mean_of(|agreement| agreement.nmi),
            ami: mean_of(|agreement| agreement.ami),
            ari: mean_of(|agreement| agreement.ari),
            onmi_lfk: mean_of(|agreement| agreement.onmi_lfk),
            onmi_mcdaid: mean_of(|agreement| agreement.onmi_mcdaid),
            omega: mean_of(|agreement| agreement.omega),
            f1: mean_of(|agreement| agreement.f1),
        };
        Ok(Self { runs: runs.len(), agreement, nodes })
    }

    /// Returns the mean of [`Self::nodes`].
    pub fn compute_mean(&self) -> f64 {
        compute_mean(self.nodes.iter().copied()).unwrap_or(f64::NAN)
    }
}

/// Adds to `sums[node]` the mean Jaccard similarity of the node's `communities` with their best
/// matches among its communities in `others`.
fn add_jaccard_scores(communities: &Communities, others: &Communities, sums: &mut [f64]) {
    let mut intersections = IntersectionCounter::new(others);
    for members in communities.iter() {
        intersections.count_intersections(members);
        for &node in members {
            let matches = others.of_node(node).iter().map(|&other| intersections.get_sizes(other));
            let overlaps = matches.map(|(intersection_size, size)| {
                intersection_size / (members.len() as f64 + size - intersection_size)
            });
            sums[node as usize] +=
                overlaps.fold(0.0, f64::max) / communities.of_node(node).len() as f64;
        }
    }
    for (node, sum) in (0..).zip(sums) {
        *sum += f64::from(communities.of_node(node).is_empty() && others.of_node(node).is_empty());
    }
}
