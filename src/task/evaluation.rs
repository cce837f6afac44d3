//! The traits and types through which a prepared task is evaluated on a split.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{DetailTable, Metric, Predictions, Split, TaskNote};
use crate::graph::{Communities, Graph};
use crate::progress::Progress;
use crate::stats::estimates::compute_mean;
use crate::stats::influence::InfluenceSums;
use crate::{Error, Result};

/// A task bound to a dataset: the graph that detectors receive, and the evaluators on it.
pub trait PreparedTask: Send + Sync {
    /// The only graph that a detector may read. It excludes any held-out edges.
    fn graph(&self) -> &Graph;

    /// Returns one evaluator for each name in `variants`. Work that does not depend on the split,
    /// such as computing centralities, is done here once.
    ///
    /// # Errors
    /// If a name is not a variant that needs only `communities`, or `progress` cancels.
    fn build_evaluators<'a>(
        &'a self,
        communities: &'a Communities,
        variants: &[&'static str],
        seed: u64,
        progress: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>>;

    /// A subgraph of [`Self::graph`] without the incremental model's training edges. If it exists,
    /// detectors run on it too, and [`Self::build_nested_evaluator`] gives the incremental variant.
    fn inner_graph(&self) -> Option<&Graph> {
        None
    }

    /// Returns the evaluator of the incremental variant, given the communities of [`Self::graph`]
    /// and of [`Self::inner_graph`].
    fn build_nested_evaluator<'a>(
        &'a self,
        _communities: [&'a Communities; 2],
    ) -> Option<Evaluator<'a>> {
        None
    }

    /// Returns a no-communities control that all variants share. With `None`, the control of each
    /// variant is that variant on a single community of all nodes.
    fn build_no_communities_evaluator(&self) -> Option<Evaluator<'_>> {
        None
    }

    /// Returns one evaluator for each of the descriptor's `baselines`.
    fn build_baseline_evaluators(&self) -> NamedEvaluators<'_>;

    /// Returns the evaluator of the descriptor's `detector_baseline`.
    fn build_detector_baseline_evaluator<'a>(
        &'a self,
        _communities: &'a Communities,
    ) -> Option<Evaluator<'a>> {
        None
    }
}

/// Trains a method on the training set of a split, and scores it on the test set.
pub type Evaluator<'a> = Box<dyn Fn(EvaluationContext) -> Result<FoldScore> + 'a>;

/// Evaluators with the names of their variants or baselines, in evaluation order.
pub type NamedEvaluators<'a> = Vec<(&'static str, Evaluator<'a>)>;

/// Returns the error for a `variant` that [`PreparedTask::build_evaluators`] cannot build.
pub(super) fn build_variant_error(variant: &str) -> Error {
    Error::Failed(format!("the task has no evaluator for the variant \"{variant}\""))
}

/// The arguments of one call to an [`Evaluator`].
pub struct EvaluationContext<'a> {
    /// The division into training and test sets.
    pub split: Split,
    /// The output for the predictions, if they are requested.
    pub predictions: Option<&'a mut Predictions>,
    /// Receives progress, and can cancel.
    pub progress: &'a mut dyn Progress,
}

/// The score of one method on one split.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FoldScore {
    /// The values by [`Metric::name`]. A metric that is undefined on this split is absent.
    pub values: BTreeMap<String, f64>,
    /// The test cases' influence on the primary metric, from which standard errors are computed.
    pub influence: InfluenceSums,
    /// The number of pairs, ratings, nodes or users that were scored.
    pub cases: u64,
    /// Task-specific tables, such as a ROC curve or a confusion matrix.
    pub details: Vec<DetailTable>,
    /// Caveats about this score.
    pub notes: Vec<TaskNote>,
}

/// Builds [`FoldScore::values`] from metrics and their values, omitting the undefined ones.
pub(super) fn collect_metric_values(
    values: impl IntoIterator<Item = (Metric, Option<f64>)>,
) -> BTreeMap<String, f64> {
    values
        .into_iter()
        .filter_map(|(metric, value)| Some((metric.name.to_owned(), value?)))
        .collect()
}

impl FoldScore {
    /// The value of the metric named `metric`; `None` if it is undefined.
    pub fn metric_value(&self, metric: &str) -> Option<f64> {
        self.values.get(metric).copied()
    }

    /// Returns the mean of one method's non-empty `scores` on the same test cases, without details.
    pub(crate) fn compute_mean(scores: &[&Self]) -> Self {
        let mut influence = InfluenceSums::default();
        for score in scores {
            influence.add_scaled_sums(&score.influence, 1.0 / scores.len() as f64);
        }
        let average_metric = |name: &String| {
            Some((
                name.clone(),
                compute_mean(scores.iter().filter_map(|score| score.metric_value(name)))?,
            ))
        };
        let names = scores.iter().flat_map(|score| score.values.keys());
        Self {
            values: names.filter_map(average_metric).collect(),
            influence,
            cases: scores[0].cases,
            details: Vec::new(),
            notes: scores[0].notes.clone(),
        }
    }
}
