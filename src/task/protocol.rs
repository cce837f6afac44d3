//! The trait through which a task validates a study before any job runs.

use super::{DataSummary, TaskNote};
use crate::Result;

/// How a task treats the edges of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeProtocol {
    /// Edges are input only, and the graph is the same in every fold.
    Input,
    /// Edges are the prediction targets, and each fold's graph excludes its test edges.
    HeldOut,
    /// Edges are the prediction targets, but detectors receive all of them.
    Leaked,
}

/// A task with its settings.
pub trait Task: Send + Sync {
    /// How the task treats the edges.
    fn edge_protocol(&self) -> EdgeProtocol {
        EdgeProtocol::Input
    }

    /// Whether these settings allow the incremental variant.
    fn supports_incremental_variant(&self) -> bool {
        true
    }

    /// Checks that `data` supports the task with `fold_count` folds, and returns any caveats.
    ///
    /// # Errors
    /// If the data is too small for `fold_count`, or otherwise unsuitable.
    fn check_data(&self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>>;
}
