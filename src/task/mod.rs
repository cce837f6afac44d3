//! Downstream tasks: one module each, and the registry [`CATALOGUE`].
//!
//! Internally, a `Task` validates a study, and `prepare_task` binds it to a dataset as a
//! `PreparedTask`: the graph that detectors receive, and whatever is computed from it once. That
//! turns communities into one `Evaluator` per variant, which returns a `FoldScore` for each
//! `Split`.

pub(crate) mod anomaly;
mod cache;
pub(crate) mod classify;
mod descriptor;
mod detail_table;
mod edge_sampling;
pub(crate) mod evaluation;
pub(crate) mod link;
mod metric;
mod neighbour_counts;
mod note;
pub(crate) mod predictions;
pub(crate) mod protocol;
pub(crate) mod rating;
pub(crate) mod registry;
mod shared_settings;
pub(crate) mod split;
pub(crate) mod structure;
mod summary;
pub(crate) mod top_n;
pub(crate) mod trust;

pub(crate) use descriptor::{PredictionColumnKind, PredictionTarget};
pub use descriptor::{RequiredData, TaskDescriptor, VariantInfo};
pub use detail_table::DetailTable;
pub(crate) use evaluation::{
    EvaluationContext, Evaluator, FoldScore, NamedEvaluators, PreparedTask,
};
pub use metric::{EquivalenceMargin, Metric};
pub(crate) use note::{TargetClassReason, TaskNote};
pub(crate) use predictions::{NamedPredictionRow, Predictions};
pub(crate) use protocol::{EdgeProtocol, Task};
pub use registry::CATALOGUE;
pub(crate) use registry::{choose_default_task, find_descriptor, prepare_task};
pub(crate) use split::Split;
pub(crate) use structure::StructuralFeatures;
pub use summary::{DataSummary, RatingFrequency};

/// Returns `numerator / denominator`, or 0 if `denominator` is 0, as features and propensities
/// define a ratio.
fn divide_or_zero(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}
