//! Caveats that a task reports about its data or a score. `report` renders them as text.

use serde::{Deserialize, Serialize};

/// A caveat about a task's data or one of its scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TaskNote {
    /// The class that the anomaly task treats as positive, with its label and node count.
    AnomalyClass { label: String, size: u64, labelled_count: u64, reason: TargetClassReason },
    /// The `(label, size)` of the classes with fewer than `fold_count` nodes.
    SmallClasses { classes: Vec<(String, u64)>, fold_count: u32 },
    /// Of `total` ratings, a number within `count_bounds` is below `min_rating` (`None` is `auto`).
    ExcludedRatings { min_rating: Option<f32>, count_bounds: (u64, u64), total: u64 },
    /// The graph is undirected, so the in-degree and out-degree centres equal the degree centres.
    UndirectedGraph,
    /// More than `min_fraction` of the test edges have an endpoint without a training edge.
    DroppedTestEdges { min_fraction: f64 },
    /// Centralities were sampled in communities of more than `max_exact_nodes` nodes.
    SampledCentrality { max_exact_nodes: usize },
    /// Some user has more than `max_centres` centres, and only the most similar ones were used.
    TruncatedCentres { max_centres: usize },
}

/// Why a class was selected as the anomaly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetClassReason {
    /// The `label` setting names it.
    Setting,
    /// Its label is a known anomaly name, such as `fraud`.
    Name,
    /// It is clearly the rarest class.
    Rarity,
}
