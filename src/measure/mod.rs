//! Quality of communities, agreement between them, and centralities inside them.

mod agreement;
mod centrality;
mod community_totals;
mod core_numbers;
mod metric_value;
mod properties;
mod quality;
pub(crate) mod triangles;

pub use agreement::{Agreement, Stability};
pub(crate) use centrality::DEFAULT_MAX_EXACT_NODES;
pub(crate) use centrality::compute_edge_betweenness;
pub use centrality::{Centrality, CentralityScores, Sampling, centralities, most_central};
pub use community_totals::modularity;
pub(crate) use core_numbers::compute_core_numbers;
pub use metric_value::NamedMetric;
pub use metric_value::{MetricValue, Undefined};
pub use properties::Properties;
pub use quality::{CommunityQuality, Quality};
pub(crate) use triangles::compute_local_clustering;
pub(crate) use triangles::{count_triangles_per_edge, count_triangles_per_node, orient_by_degree};
