//! Metric values that may be undefined, with the reason.

use serde::{Deserialize, Serialize};

use crate::stats::estimates::compute_mean;
use crate::util::text::format_thousands;

/// An agreement score that needs more operations than this is [`Undefined::TooCostly`].
pub(super) const MAX_OPERATIONS: u64 = 4_000_000_000;

/// A metric's value, or the reason that it is undefined. It is never NaN.
pub type MetricValue = Result<f64, Undefined>;

/// The reason that a [`MetricValue`] is undefined. It displays as a phrase that can follow
/// "undefined:".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the error messages document the variants")]
#[non_exhaustive]
pub enum Undefined {
    #[error("there are no nodes to score")]
    NoNodes,
    #[error("the graph has no edges")]
    NoEdges,
    #[error("there are no communities")]
    NoCommunities,
    #[error("there are fewer than 2 nodes")]
    NoPairs,
    #[error("the community has volume 0")]
    NoEdgeInside,
    #[error("the rest of the graph has volume 0")]
    NoEdgeOutside,
    #[error("it requires partitions, but the communities overlap")]
    Overlapping,
    #[error("the overlap exceeds the limit of {} operations", format_thousands(MAX_OPERATIONS))]
    TooCostly,
}

/// A metric value with its names for JSON and tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedMetric {
    /// The JSON key.
    pub key: &'static str,
    /// The display name.
    pub title: &'static str,
    /// The value.
    pub value: MetricValue,
}

pub(super) fn build_named_metrics<const N: usize>(
    rows: [(&'static str, &'static str, MetricValue); N],
) -> [NamedMetric; N] {
    rows.map(|(key, title, value)| NamedMetric { key, title, value })
}

/// Returns the mean of the defined `scores`. If there are none, returns the first score's reason.
pub(super) fn average_defined_values(scores: impl Iterator<Item = MetricValue>) -> MetricValue {
    let mut first_reason = None;
    let values = scores.filter_map(|score| {
        first_reason = first_reason.or(score.err());
        score.ok()
    });
    compute_mean(values).ok_or(first_reason.unwrap_or(Undefined::NoCommunities))
}
