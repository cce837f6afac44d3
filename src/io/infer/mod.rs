//! Inference: from tables and options to an [`ImportPlan`](super::ImportPlan) for each table.
//!
//! No other module guesses. Evidence comes from whole columns and from a file's own name, so the
//! order of the rows and the file's directory change nothing. Weak evidence raises a question.

pub mod column_names;
mod dates;
mod dialect;
mod edges;
mod endpoints;
pub mod file_name;
pub mod file_role;
mod first_row;
mod graph_shape;
mod header;
mod loading;
mod memberships;
mod nodes;
mod planner;
mod profiles;
mod ratings;
pub mod table_roles;
mod values;
mod weights;

pub use edges::{parse_direction, plan_graph};
pub use loading::{CandidateTable, LoadedTable, load_table};
pub use memberships::plan_memberships;
pub use nodes::plan_node_table;
pub use planner::build_preview;
pub use profiles::has_role_by_name;
pub use ratings::{plan_ratings, resolve_pair_columns};
pub use values::R_MARKER;
pub use weights::extract_dict_weight;
